//! An account's durable object: one key's ledger, its queue of jobs and its browser sessions.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::json;

use super::messages::QueueCall;
use super::queue::Queue;
use crate::ports::{Alarm, Level, Store};
use crate::runtime::{Host, LedgerCall, SessionCall, answer, refuse};

#[derive(Deserialize)]
#[serde(untagged)]
enum AccountCall {
    Ledger(LedgerCall),
    Queue(QueueCall),
    Session(SessionCall),
}

pub struct AccountObject {
    pub host: Rc<Host>,
    pub store: Rc<dyn Store>,
    pub alarm: Rc<dyn Alarm>,
}

impl AccountObject {
    fn queue(&self) -> Queue<'_> {
        Queue { host: &self.host, store: &*self.store, alarm: &*self.alarm }
    }

    pub async fn handle(&self, message: &str) -> String {
        match serde_json::from_str(message) {
            Ok(AccountCall::Ledger(call)) => self.queue().ledger().handle(call),
            Ok(AccountCall::Queue(call)) => self.queue().handle(call).await,
            Ok(AccountCall::Session(call)) => answer(call.apply(&*self.store)),
            Err(error) => refuse(error.into()),
        }
    }

    pub async fn wake(&self) {
        if let Err(error) = self.queue().wake().await {
            self.host.log(Level::Warn, "queue_check_failed", json!({ "error": error.message }));
        }
    }
}
