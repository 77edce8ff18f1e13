//! An account's durable object: one key's ledger, its index of jobs and its browser sessions.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::json;

use super::session::SessionCall;
use crate::failure::Failure;
use crate::host::Host;
use crate::ledger::{Ledger, LedgerCall};
use crate::objects::answer;
use crate::ports::{Alarm, Level, Store};
use crate::research::{Index, IndexCall};

#[derive(Deserialize)]
#[serde(untagged)]
enum AccountCall {
    Ledger(LedgerCall),
    Index(IndexCall),
    Session(SessionCall),
}

pub struct Account {
    pub host: Rc<Host>,
    pub store: Rc<dyn Store>,
    pub alarm: Rc<dyn Alarm>,
}

impl Account {
    fn index(&self) -> Index<'_> {
        Index { host: &self.host, store: &*self.store, alarm: &*self.alarm }
    }

    pub async fn handle(&self, message: &str) -> String {
        match serde_json::from_str(message) {
            Ok(AccountCall::Ledger(call)) => {
                Ledger { store: &*self.store, now: self.host.clock.now() }.handle(call)
            }
            Ok(AccountCall::Index(call)) => self.index().handle(call).await,
            Ok(AccountCall::Session(call)) => answer(call.apply(&*self.store)),
            Err(error) => answer(Err::<(), Failure>(error.into())),
        }
    }

    pub async fn wake(&self) {
        if let Err(error) = self.index().wake().await {
            self.host.log(Level::Warn, "queue_check_failed", json!({ "error": error }));
        }
    }
}
