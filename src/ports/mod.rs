//! The traits through which the logic sees the world. `platform` implements them for Workers.

mod in_process;
pub mod task;

use std::ops::Range;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use http::{HeaderMap, Method};
use serde::{Deserialize, Serialize};
use url::Url;

pub use in_process::{MemoryStore, Unguarded};
pub use task::{Parsed, STRIDE, Task, TextIndex};

/// The most that a host reads of a body at once.
pub const LARGEST_CHUNK: usize = 64 << 10;

/// An outside request.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    pub body: Option<String>,
    /// The address came from a user or a page, so it must not resolve to a private network.
    pub public_only: bool,
}

/// A reply whose headers have arrived.
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Box<dyn Body>,
}

/// Why a request or its body did not get through.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum HttpError {
    #[error("the connection failed ({0})")]
    Connection(String),
    #[error("the connection failed (the host was not found)")]
    UnknownHost,
    #[error("the connection failed (it went silent)")]
    Silent,
    /// For a [`Request`] that is `public_only`.
    #[error("its name resolves to a private address. To read it, add it to ALLOW_PRIVATE_HOSTS")]
    Private,
    #[error("the reply is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error("the call has used up the outside requests that it may make")]
    Exhausted,
}

impl HttpError {
    /// Whether another attempt may get through.
    pub(crate) fn may_pass(&self) -> bool {
        matches!(self, Self::Connection(_) | Self::UnknownHost | Self::Silent)
    }
}

/// Sends requests. Dropping a future or a body must abandon its request.
#[async_trait(?Send)]
pub trait Http {
    /// Sends one request and follows no redirect, since each hop has to pass the address guard.
    async fn send(&self, request: Request) -> Result<Response, HttpError>;
}

/// The unread, decompressed body of a [`Response`].
#[async_trait(?Send)]
pub trait Body {
    /// The next bytes, or `None` at the end.
    async fn chunk(&mut self) -> Result<Option<Vec<u8>>, HttpError>;

    /// The whole body, unless it has more than `limit` bytes.
    async fn bytes(&mut self, limit: usize) -> Result<Vec<u8>, HttpError> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            bytes.extend(chunk);
            if bytes.len() > limit {
                return Err(HttpError::TooLarge(limit));
            }
        }
        Ok(bytes)
    }

    /// Like [`Body::chunk`], for a reader who would rather wait than be given a few bytes at a time.
    async fn large_chunk(&mut self) -> Result<Option<Vec<u8>>, HttpError> {
        self.chunk().await
    }
}

/// A body that is already in memory.
#[async_trait(?Send)]
impl Body for Vec<u8> {
    async fn chunk(&mut self) -> Result<Option<Vec<u8>>, HttpError> {
        Ok(Some(std::mem::take(self)).filter(|bytes| !bytes.is_empty()))
    }
}

/// Works on bodies and texts of any size. In a Worker it does so in a sandbox, where a crash harms nothing else.
pub trait Parser {
    fn buffer(&self) -> Box<dyn Buffer>;
}

/// Bytes that a [`Parser`] holds until this is dropped.
pub trait Buffer {
    fn push(&mut self, bytes: &[u8]);
    fn read(&self, range: Range<usize>) -> Vec<u8>;
    /// Drops the first `count` bytes, which were pushed as whole pieces.
    fn discard(&mut self, count: usize);
    /// Runs a task on the first `input` bytes. Gives its answer and how much it wrote, or `None` after a crash.
    fn run(&mut self, task: &[u8], input: usize) -> Option<(Vec<u8>, usize)>;
    /// Appends what the task wrote, which lasts only until the next await.
    fn push_written(&mut self);
}

/// Tells the time and waits.
pub trait Clock {
    /// Time since the Unix epoch.
    fn now(&self) -> Duration;
    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()>;
}

/// Durable storage failed. A write that reports this may still have happened.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

impl StoreError {
    pub(crate) fn no_answer() -> Self {
        Self("no answer in time".to_owned())
    }
}

/// Durable rows of text in key order. Each job has a store of its own.
pub trait Store {
    fn get(&self, key: &str) -> Result<Option<String>, StoreError>;
    fn put(&self, key: &str, value: &str) -> Result<(), StoreError>;
    /// The values of the keys that start with `prefix`: `limit` at most, after the first `skip`.
    fn list(&self, prefix: &str, skip: usize, limit: usize) -> Result<Vec<String>, StoreError>;
    /// Removes every key that starts with `prefix`.
    fn remove(&self, prefix: &str) -> Result<(), StoreError>;
}

/// Wakes the object that owns a [`Store`], also after a crash.
#[async_trait(?Send)]
pub trait Alarm {
    /// Replaces the alarm, and returns once it and all earlier writes are durable.
    async fn set(&self, delay: Duration) -> Result<(), StoreError>;
    async fn clear(&self) -> Result<(), StoreError>;
}

/// A cache that may lag, forget or fail.
#[async_trait(?Send)]
pub trait KeyValue {
    /// One entry for each key, fetched in one round trip.
    async fn get(&self, keys: &[&str]) -> Result<Vec<Option<String>>, StoreError>;
    /// Copies `value` now and writes it when the future is polled.
    fn put(&self, key: &str, value: &str, ttl: Duration) -> LocalBoxFuture<'static, Result<(), StoreError>>;
}

/// The two kinds of durable object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Account,
    Job,
}

/// Delivers a message to a named durable object.
#[async_trait(?Send)]
pub trait Objects {
    async fn call(&self, class: Class, name: &str, message: String) -> Result<String, StoreError>;
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
    Off,
}

pub trait Log {
    fn write(&self, level: Level, line: &str);
}
