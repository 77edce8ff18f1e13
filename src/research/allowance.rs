//! What a job may still spend.

use std::cell::Cell;
use std::rc::Rc;

use async_trait::async_trait;

use super::record::{Phase, Record};
use super::steps::target_words;
use crate::base::{Failure, Spend, failure};
use crate::jobs::Runner;
use crate::runtime::{Meter, Receipt, Usage, meter};

/// What the job may still reserve. Until it writes, the cost of writing and judging is held back.
fn tokens_available(record: &Record, cap: u64) -> u64 {
    let writing = 15_000 + 24 * target_words(record) as u64 + 300 * record.notes.len() as u64;
    let held =
        if matches!(record.state.phase, Phase::Outline | Phase::Write) { 0 } else { writing.min(cap / 2) };
    (cap - held).saturating_sub(record.state.tokens_charged)
}

/// Holds a job to its token cap on top of its owner's quota. Reservations are stored, so a crash cannot lift the cap.
pub struct JobMeter {
    runner: Rc<Runner<Record>>,
    account: Rc<dyn Meter>,
    /// Tokens that are reserved and not yet settled.
    in_flight: Cell<u64>,
}

impl JobMeter {
    pub fn new(runner: &Rc<Runner<Record>>, owner: &str) -> Self {
        Self {
            runner: Rc::clone(runner),
            account: meter::for_owner(&runner.host, owner),
            in_flight: Cell::new(0),
        }
    }

    fn charge(&self, refund: u64, tokens: u64) -> Result<(), Failure> {
        self.in_flight.update(|reserved| reserved.saturating_sub(refund));
        self.runner.update(|record| {
            record.state.tokens_charged =
                record.state.tokens_charged.saturating_sub(refund).saturating_add(tokens);
        })
    }
}

#[async_trait(?Send)]
impl Meter for JobMeter {
    async fn reserve(&self, amount: Spend) -> Result<Receipt, Failure> {
        let cap = self.runner.host.settings.research_max_tokens;
        if amount.tokens > 0 {
            while amount.tokens > self.runner.read(|record| tokens_available(record, cap))? {
                // Calls in flight usually give most of their reservations back.
                if self.in_flight.get() == 0 {
                    return Err(failure!(
                        OverLimit,
                        "The job reached its budget of {cap} tokens (RESEARCH_MAX_TOKENS)."
                    ));
                }
                self.runner.changed.notified().await;
            }
            self.charge(0, amount.tokens)?;
            self.in_flight.update(|tokens| tokens + amount.tokens);
        }
        self.account.reserve(amount).await.inspect_err(|_| drop(self.charge(amount.tokens, 0)))
    }

    async fn settle(&self, receipt: Receipt, used: Spend) {
        // If this is not saved the reservation stands, which errs on the safe side.
        drop(self.charge(receipt.reserved.tokens, used.tokens));
        self.account.settle(receipt, used).await;
    }

    fn count(&self, estimate: Usage, used: Usage) -> Result<(), Failure> {
        self.runner.update(|record| record.state.usage.correct(estimate, used))
    }
}
