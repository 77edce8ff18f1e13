//! `Http` on the runtime's `fetch`. A page's bytes stay in JavaScript until the sandbox takes them, in one copy.

use async_trait::async_trait;
use wasm_bindgen::prelude::*;
use worker::js_sys::{self, Array, Promise, Uint8Array};
use worker::wasm_bindgen_futures::JsFuture;
use worker::web_sys::{self, AbortController, ReadableStream};

use super::backlog::Share;
use super::{headers, message, object, sandbox};
use crate::extract::{self, Source};
use crate::ports::{Body, Http, HttpError, Parsed, Request, Response};

/// Each read fills its buffer, and the next is larger, so a body takes few trips through the event loop.
const FIRST_READ: u32 = 32 << 10;
const LARGEST_READ: u32 = 1 << 20;
/// A few events of a streamed reply, so that its reader can tell a slow stream from a silent one.
const LEAST_CHUNK: u32 = 2 << 10;
const LARGEST_CHUNK: u32 = 16 << 10;
/// Enough of a body to tell a PDF from text.
const OPENING: u32 = 1024;

#[wasm_bindgen]
extern "C" {
    /// The global scope or a service binding.
    type Fetcher;
    #[wasm_bindgen(method, catch)]
    fn fetch(this: &Fetcher, url: &str, init: &JsValue) -> Result<Promise, JsValue>;

    type ByteStream;
    #[wasm_bindgen(method, catch, js_name = getReader)]
    fn reader(this: &ByteStream, options: &JsValue) -> Result<ByteReader, JsValue>;

    type ByteReader;
    #[wasm_bindgen(method, catch, js_name = readAtLeast)]
    fn read_at_least(this: &ByteReader, bytes: u32, into: &Uint8Array) -> Result<Promise, JsValue>;

    type Read;
    #[wasm_bindgen(method, getter)]
    fn value(this: &Read) -> Option<Uint8Array>;
}

pub struct Fetch {
    /// Local runtimes bind a network that refuses private addresses. Cloudflare's own does that anyway.
    pub public_network: Option<JsValue>,
}

/// Abandons its request when dropped.
struct Abort {
    controller: AbortController,
    /// Aborting builds an exception, which is not worth its cost once the body has been read.
    is_over: bool,
}

impl Drop for Abort {
    fn drop(&mut self) {
        if !self.is_over {
            self.controller.abort();
        }
    }
}

fn broken(error: JsValue) -> HttpError {
    match message(&error) {
        said if said.contains("connecting to") && said.ends_with("is not allowed") => HttpError::Private,
        // All that the runtime says of a name that does not resolve.
        said if said.starts_with("internal error") => {
            HttpError::Connection("the host was not found".to_owned())
        }
        said => HttpError::Connection(said.trim_end_matches('.').to_owned()),
    }
}

#[async_trait(?Send)]
impl Http for Fetch {
    async fn send(&self, request: Request) -> Result<Response, HttpError> {
        let abort = Abort { controller: AbortController::new().map_err(broken)?, is_over: false };
        let sent: Vec<_> = request.headers.iter().map(|(name, value)| (*name, value.into())).collect();
        let init = object(&[
            ("method", request.method.as_str().into()),
            ("headers", object(&sent)),
            ("body", request.body.into()),
            ("redirect", "manual".into()),
            ("signal", abort.controller.signal().into()),
        ]);
        let network = self
            .public_network
            .clone()
            .filter(|_| request.public_only)
            .unwrap_or_else(|| js_sys::global().into());
        let pending =
            network.unchecked_ref::<Fetcher>().fetch(request.url.as_str(), &init).map_err(broken)?;
        let response: web_sys::Response = JsFuture::from(pending).await.map_err(broken)?.unchecked_into();
        Ok(Response {
            status: response.status(),
            headers: headers(&response.headers(), &["content-type", "location", "retry-after"]),
            body: Box::new(Stream { abort: Some(abort), ..Stream::new(response.body()) }),
        })
    }

    fn parse(&self, source: Source) -> Parsed {
        sandbox::parse(source.url, source.content_type, &Array::of1(&Uint8Array::from(source.bytes)))
    }
}

pub struct Stream {
    unread: Option<ReadableStream>,
    reader: Option<ByteReader>,
    next_read: u32,
    abort: Option<Abort>,
}

impl Stream {
    pub fn new(stream: Option<ReadableStream>) -> Self {
        Self { unread: stream, reader: None, next_read: FIRST_READ, abort: None }
    }

    /// Waits for `least` bytes, or for a full buffer.
    async fn read(&mut self, least: Option<u32>) -> Result<Option<Uint8Array>, HttpError> {
        if let Some(stream) = self.unread.take() {
            self.reader = Some(
                stream
                    .unchecked_ref::<ByteStream>()
                    .reader(&object(&[("mode", "byob".into())]))
                    .map_err(broken)?,
            );
        }
        let Some(reader) = &self.reader else { return Ok(None) };
        let size = if least.is_some() { LARGEST_CHUNK } else { self.next_read };
        let pending = reader
            .read_at_least(least.unwrap_or(size), &Uint8Array::new_with_length(size))
            .map_err(broken)?;
        let read: Read = JsFuture::from(pending).await.map_err(broken)?.unchecked_into();
        let bytes = read.value().filter(|bytes| bytes.length() > 0);
        if least.is_none() {
            // A buffer that was not filled means that only the end is left to read.
            let is_full = bytes.as_ref().is_some_and(|bytes| bytes.length() == size);
            self.next_read = if is_full { (size * 2).min(LARGEST_READ) } else { LEAST_CHUNK };
        }
        if let Some(abort) = &mut self.abort {
            abort.is_over = bytes.is_none();
        }
        Ok(bytes)
    }
}

#[async_trait(?Send)]
impl Body for Stream {
    async fn chunk(&mut self) -> Result<Option<Vec<u8>>, HttpError> {
        Ok(self.read(Some(LEAST_CHUNK)).await?.map(|bytes| bytes.to_vec()))
    }

    async fn document(&mut self, url: &str, content_type: &str) -> Result<Parsed, HttpError> {
        let (chunks, mut share, mut limit) = (Array::new(), Share::default(), None);
        while let Some(chunk) = self.read(None).await? {
            let limit = *limit.get_or_insert_with(|| {
                extract::size_limit(content_type, &chunk.subarray(0, OPENING).to_vec())
            });
            share.grow(chunk.length() as usize).await;
            if share.bytes > limit {
                return Err(HttpError::TooLarge(limit));
            }
            chunks.push(&chunk);
        }
        Ok(sandbox::parse(url, content_type, &chunks))
    }
}
