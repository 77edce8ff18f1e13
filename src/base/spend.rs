//! An amount of the three things that have daily quotas.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub calls: u64,
    pub searches: u64,
    pub tokens: u64,
}

impl Spend {
    pub const CALL: Self = Self { calls: 1, searches: 0, tokens: 0 };
    pub const SEARCH: Self = Self { calls: 0, searches: 1, tokens: 0 };

    pub fn tokens(tokens: u64) -> Self {
        Self { tokens, ..Self::default() }
    }

    /// This amount with `reserved` taken back and `used` added.
    pub fn settled(self, reserved: Self, used: Self) -> Self {
        let settle =
            |total: u64, reserved: u64, used: u64| total.saturating_sub(reserved).saturating_add(used);
        Self {
            calls: settle(self.calls, reserved.calls, used.calls),
            searches: settle(self.searches, reserved.searches, used.searches),
            tokens: settle(self.tokens, reserved.tokens, used.tokens),
        }
    }

    pub fn plus(self, more: Self) -> Self {
        self.settled(Self::default(), more)
    }
}

impl fmt::Display for Spend {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { calls, searches, tokens } = self;
        write!(out, "{calls} tool calls, {searches} paid searches, {tokens} model tokens")
    }
}
