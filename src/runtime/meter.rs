//! Spending: reserved before a call and settled after it, and reported as usage.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::host::Host;
use super::ledger::{LedgerCall, Receipt};
use crate::base::{Failure, Spend};
use crate::ports::Level;
use crate::settings::LOCAL;

/// How long a local server gathers its counts before it stores them.
const TALLY_PERIOD: Duration = Duration::from_secs(5);

/// What a call or a job used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub searches: u64,
    pub pages_read: u64,
    pub llm_calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Known only when the model's provider reports it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
}

impl Usage {
    pub(crate) fn add(&mut self, more: Self) {
        self.searches += more.searches;
        self.pages_read += more.pages_read;
        self.llm_calls += more.llm_calls;
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.cost_usd = self.cost_usd.into_iter().chain(more.cost_usd).reduce(|sum, cost| sum + cost);
    }

    /// Replaces the `estimate` of a model call with what it `used`.
    pub(crate) fn correct(&mut self, estimate: Self, used: Self) {
        self.llm_calls = self.llm_calls.saturating_sub(estimate.llm_calls);
        self.input_tokens = self.input_tokens.saturating_sub(estimate.input_tokens);
        self.output_tokens = self.output_tokens.saturating_sub(estimate.output_tokens);
        self.add(used);
    }
}

#[async_trait(?Send)]
pub trait Meter {
    async fn reserve(&self, amount: Spend) -> Result<Receipt, Failure>;
    /// A reservation that is never settled stays spent.
    async fn settle(&self, receipt: Receipt, used: Spend);
    /// Stores a model call's usage in place of its estimate, for work that outlives its invocation.
    fn count(&self, _estimate: Usage, _used: Usage) -> Result<(), Failure> {
        Ok(())
    }
}

/// The meter for `owner`: a quota on a shared server, a plain count on a local one.
pub fn for_owner(host: &Rc<Host>, owner: &str) -> Rc<dyn Meter> {
    if host.settings.is_shared() {
        Rc::new(Quota { host: Rc::clone(host), owner: owner.to_owned() })
    } else {
        Rc::new(Tally(Rc::clone(host)))
    }
}

struct Quota {
    host: Rc<Host>,
    owner: String,
}

#[async_trait(?Send)]
impl Meter for Quota {
    async fn reserve(&self, amount: Spend) -> Result<Receipt, Failure> {
        let limits = Some(self.host.settings.daily_limits);
        self.host.ask_account(&self.owner, &LedgerCall::Reserve { amount, limits }).await
    }

    async fn settle(&self, receipt: Receipt, used: Spend) {
        if let Err(error) =
            self.host.ask_account::<()>(&self.owner, &LedgerCall::Settle { receipt, used }).await
        {
            self.host.log(Level::Warn, "settle_failed", json!({ "error": error.message }));
        }
    }
}

/// Counts in memory, since a local caller has no limit that would be worth a storage write on each call.
struct Tally(Rc<Host>);

#[async_trait(?Send)]
impl Meter for Tally {
    async fn reserve(&self, amount: Spend) -> Result<Receipt, Failure> {
        // Tokens are counted once they are known.
        self.0.memory.tally.update(|tally| tally.plus(Spend { tokens: 0, ..amount }));
        Ok(Receipt { day: 0, reserved: amount })
    }

    async fn settle(&self, receipt: Receipt, used: Spend) {
        self.0.memory.tally.update(|tally| tally.settled(Spend { tokens: 0, ..receipt.reserved }, used));
    }
}

/// Stores a local server's counts if they are due.
pub async fn store_tally_when_due(host: &Host) {
    if host.clock.now() >= host.memory.tally_stored.get() + TALLY_PERIOD {
        store_tally(host).await;
    }
}

pub async fn store_tally(host: &Host) {
    let amount = host.memory.tally.take();
    if amount != Spend::default() {
        host.memory.tally_stored.set(host.clock.now());
        // The count is only shown, so losing a few seconds of it harms nothing.
        let _ = host.ask_account::<Receipt>(LOCAL, &LedgerCall::Reserve { amount, limits: None }).await;
    }
}
