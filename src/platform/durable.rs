//! The two Durable Object classes, as shells around the logic, and the ports that they give it.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use worker::{
    DurableObject, Env, Method, Request, RequestInit, Response, SqlStorageValue, State, Storage,
    durable_object,
};

use super::host;
use crate::base::one_line;
use crate::jobs::{AccountObject, JobObject};
use crate::ports::{Alarm, Class, Objects, Store, StoreError};
use crate::research::Step;

impl From<worker::Error> for StoreError {
    fn from(error: worker::Error) -> Self {
        Self(one_line(&error.to_string(), 200))
    }
}

#[durable_object]
pub struct Account(AccountObject);

impl DurableObject for Account {
    fn new(state: State, env: Env) -> Self {
        let rows = Rows::new(&state);
        Self(AccountObject { host: host(&env), store: rows.clone(), alarm: rows })
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        Response::ok(self.0.handle(&request.text().await?).await)
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.0.wake().await;
        Response::empty()
    }
}

#[durable_object]
pub struct Job(JobObject<Step>);

impl DurableObject for Job {
    fn new(state: State, env: Env) -> Self {
        let rows = Rows::new(&state);
        Self(JobObject::new(host(&env), rows.clone(), rows))
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        Response::ok(self.0.handle(&request.text().await?).await)
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.0.wake().await;
        Response::empty()
    }
}

pub struct Namespaces(pub Env);

#[async_trait(?Send)]
impl Objects for Namespaces {
    async fn call(&self, class: Class, name: &str, message: String) -> Result<String, StoreError> {
        let binding = match class {
            Class::Account => "ACCOUNT",
            Class::Job => "JOB",
        };
        let mut init = RequestInit::new();
        init.with_method(Method::Post).with_body(Some(message.into()));
        let object = self.0.durable_object(binding)?.get_by_name(name)?;
        Ok(object.fetch_with_request(Request::new_with_init("https://object/", &init)?).await?.text().await?)
    }
}

/// An object's one table. It is made on the first write, so that asking for an unknown job stores nothing.
struct Rows {
    storage: Storage,
    has_table: Cell<bool>,
}

impl Rows {
    fn new(state: &State) -> Rc<Self> {
        Rc::new(Self { storage: state.storage(), has_table: Cell::new(false) })
    }

    /// The first column of each row.
    fn run(&self, statement: &str, values: Vec<SqlStorageValue>) -> Result<Vec<String>, StoreError> {
        let mut texts = Vec::new();
        for row in self.storage.sql().exec(statement, values)?.raw() {
            if let Some(SqlStorageValue::String(text)) = row?.into_iter().next() {
                texts.push(text);
            }
        }
        Ok(texts)
    }

    fn run_on_table(&self, statement: &str, values: Vec<SqlStorageValue>) -> Result<Vec<String>, StoreError> {
        if !self.has_table.get() {
            let tables = self.run("SELECT name FROM sqlite_master WHERE name = 'entries'", Vec::new())?;
            self.has_table.set(!tables.is_empty());
        }
        if self.has_table.get() { self.run(statement, values) } else { Ok(Vec::new()) }
    }
}

/// The bounds of the keys that start with `prefix`. Keys are ASCII.
fn bounds(prefix: &str) -> Vec<SqlStorageValue> {
    vec![prefix.into(), format!("{prefix}\u{7f}").into()]
}

impl Store for Rows {
    fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        Ok(self.run_on_table("SELECT value FROM entries WHERE key = ?", vec![key.into()])?.pop())
    }

    fn put(&self, key: &str, value: &str) -> Result<(), StoreError> {
        if !self.has_table.get() {
            self.run("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID", Vec::new())?;
            self.has_table.set(true);
        }
        self.run("INSERT OR REPLACE INTO entries VALUES (?, ?)", vec![key.into(), value.into()]).map(drop)
    }

    fn list(&self, prefix: &str, skip: usize, limit: usize) -> Result<Vec<String>, StoreError> {
        let mut values = bounds(prefix);
        values.extend([limit, skip].map(|count| i32::try_from(count).unwrap_or(i32::MAX).into()));
        let query = "SELECT value FROM entries WHERE key >= ? AND key < ? ORDER BY key LIMIT ? OFFSET ?";
        self.run_on_table(query, values)
    }

    fn remove(&self, prefix: &str) -> Result<(), StoreError> {
        self.run_on_table("DELETE FROM entries WHERE key >= ? AND key < ?", bounds(prefix)).map(drop)
    }
}

#[async_trait(?Send)]
impl Alarm for Rows {
    async fn set(&self, delay: Duration) -> Result<(), StoreError> {
        self.storage.set_alarm(delay).await?;
        Ok(self.storage.sync().await?)
    }

    async fn clear(&self) -> Result<(), StoreError> {
        Ok(self.storage.delete_alarm().await?)
    }
}
