//! The ports and settings that the logic runs on, in one bundle.

use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use futures::future::{Either, select};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::memory::Memory;
use crate::base::{Failure, failure};
use crate::ports::{Class, Clock, Http, KeyValue, Level, Log, Objects, Parser, StoreError};
use crate::settings::Settings;

const OBJECT_DEADLINE: Duration = Duration::from_secs(30);

pub struct Host {
    pub settings: Settings,
    pub http: Rc<dyn Http>,
    pub clock: Rc<dyn Clock>,
    pub parser: Rc<dyn Parser>,
    pub memory: Rc<Memory>,
    pub kv: Option<Rc<dyn KeyValue>>,
    pub objects: Option<Rc<dyn Objects>>,
    pub log: Option<Rc<dyn Log>>,
}

impl Host {
    /// The outcome of `work`, or `None` if it takes longer than `limit`.
    pub async fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        match select(pin!(work), self.clock.sleep(limit)).await {
            Either::Left((outcome, _)) => Some(outcome),
            Either::Right(_) => None,
        }
    }

    /// The time left until `deadline`.
    pub fn until(&self, deadline: Duration) -> Duration {
        deadline.saturating_sub(self.clock.now())
    }

    /// Writes one JSON line. Queries, topics and addresses stay out of `fields`.
    pub fn log(&self, level: Level, event: &str, fields: Value) {
        if let Some(log) = self.log.as_ref().filter(|_| level >= self.settings.log_level) {
            let mut line = json!({ "level": level, "event": event });
            if let (Some(line), Value::Object(fields)) = (line.as_object_mut(), fields) {
                line.extend(fields);
            }
            log.write(level, &self.settings.redact(&line.to_string()));
        }
    }

    pub async fn ask_account<R: DeserializeOwned>(
        &self,
        owner: &str,
        call: &impl Serialize,
    ) -> Result<R, Failure> {
        self.ask(Class::Account, owner, call).await
    }

    pub async fn ask_job<R: DeserializeOwned>(&self, id: &str, call: &impl Serialize) -> Result<R, Failure> {
        self.ask(Class::Job, id, call).await
    }

    /// Sends `call`, and decodes what `answer` made of the outcome.
    async fn ask<R: DeserializeOwned>(
        &self,
        class: Class,
        name: &str,
        call: &impl Serialize,
    ) -> Result<R, Failure> {
        let Some(objects) = &self.objects else {
            return Err(failure!(Misconfigured, "This host keeps no jobs or accounts."));
        };
        let sent = objects.call(class, name, serde_json::to_string(call)?);
        serde_json::from_str(&self.within(OBJECT_DEADLINE, sent).await.ok_or_else(StoreError::no_answer)??)?
    }
}
