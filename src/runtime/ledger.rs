//! The day's use, as an account's object counts it. Each entry is one synchronous step, so counts are exact.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::objects::{answer, load, save};
use crate::base::{Failure, Spend, failure, text};
use crate::ports::Store;
use crate::settings::catalog;

/// The account that counts for the whole deployment. No key can have this name.
pub const DEPLOYMENT: &str = "~deployment";
const DAY_SECONDS: u64 = 86_400;
const ROW: &str = "ledger";

/// What was reserved, and on which day, so that a refund never lands on the next one.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Receipt {
    pub day: u64,
    pub reserved: Spend,
}

#[derive(Serialize, Deserialize)]
pub enum LedgerCall {
    /// Answers with a [`Receipt`].
    Reserve {
        amount: Spend,
        limits: Option<Spend>,
    },
    Settle {
        receipt: Receipt,
        used: Spend,
    },
    /// Answers with how many of the `wanted` cache writes may be made.
    Allow {
        wanted: u64,
        limit: u64,
    },
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Day {
    day: u64,
    used: Spend,
    cache_writes: u64,
}

pub struct Ledger<'a> {
    pub store: &'a dyn Store,
    pub now: Duration,
}

impl Ledger<'_> {
    pub fn handle(&self, call: LedgerCall) -> String {
        match call {
            LedgerCall::Reserve { amount, limits } => answer(self.reserve(amount, limits)),
            LedgerCall::Settle { receipt, used } => answer(self.update(|today| {
                if today.day == receipt.day {
                    today.used = today.used.settled(receipt.reserved, used);
                }
                Ok(())
            })),
            LedgerCall::Allow { wanted, limit } => answer(self.update(|today| {
                let allowed = wanted.min(limit.saturating_sub(today.cache_writes));
                today.cache_writes += allowed;
                Ok(allowed)
            })),
        }
    }

    pub fn used(&self) -> Result<Spend, Failure> {
        Ok(self.today()?.used)
    }

    pub fn reserve(&self, amount: Spend, limits: Option<Spend>) -> Result<Receipt, Failure> {
        self.update(|today| {
            let total = today.used.plus(amount);
            if let Some(limits) = limits {
                for (asked, total, limit, what, setting) in [
                    (amount.calls, total.calls, limits.calls, "tool calls", catalog::DAILY_CALLS_PER_KEY),
                    (amount.searches, total.searches, limits.searches, "paid searches", catalog::DAILY_SEARCHES_PER_KEY),
                    (amount.tokens, total.tokens, limits.tokens, "model tokens", catalog::DAILY_TOKENS_PER_KEY),
                ] {
                    if asked > 0 && total > limit {
                        let (name, resets) = (setting.name, resets_at(self.now));
                        return Err(failure!(OverLimit, "This key has reached its daily limit of {limit} {what} ({name}). It resets at {resets} (midnight UTC)."));
                    }
                }
            }
            today.used = total;
            Ok(Receipt { day: today.day, reserved: amount })
        })
    }

    fn today(&self) -> Result<Day, Failure> {
        let day = self.now.as_secs() / DAY_SECONDS;
        let stored = load::<Day>(self.store, ROW)?.filter(|row| row.day == day);
        Ok(stored.unwrap_or(Day { day, ..Day::default() }))
    }

    fn update<T>(&self, change: impl FnOnce(&mut Day) -> Result<T, Failure>) -> Result<T, Failure> {
        let mut today = self.today()?;
        let outcome = change(&mut today)?;
        save(self.store, ROW, &today)?;
        Ok(outcome)
    }
}

pub fn resets_at(now: Duration) -> String {
    text::timestamp(Duration::from_secs((now.as_secs() / DAY_SECONDS + 1) * DAY_SECONDS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ports::MemoryStore;

    #[test]
    fn a_quota_resets_at_midnight_and_old_refunds_stay_on_their_day() {
        let store = MemoryStore::default();
        let at = |seconds| Ledger { store: &store, now: Duration::from_secs(seconds) };
        let limits = Some(Spend { calls: 5, searches: 5, tokens: 100 });
        let receipt = at(10).reserve(Spend::tokens(80), limits).unwrap();
        let refusal = at(20).reserve(Spend::tokens(30), limits).unwrap_err().message;
        assert!(
            refusal.contains("DAILY_TOKENS_PER_KEY") && refusal.contains("1970-01-02T00:00:00Z"),
            "{refusal}"
        );

        at(DAY_SECONDS).reserve(Spend::tokens(90), limits).unwrap();
        at(DAY_SECONDS).handle(LedgerCall::Settle { receipt, used: Spend::tokens(1) });
        assert_eq!(at(DAY_SECONDS).used().unwrap(), Spend::tokens(90));
    }
}
