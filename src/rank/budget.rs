//! Limits on a reply's size, and the longest well-ended prefix that keeps to them.

use serde::{Deserialize, Serialize};

use crate::base::{bytes_of, bytes_within, estimate_tokens, slice};
use crate::markdown::{code_block_around, cut};

/// Two hard caps. `usize::MAX` is no cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    pub chars: usize,
    pub tokens: usize,
}

impl Budget {
    /// The tighter of the two caps of each kind.
    pub fn min(self, other: Self) -> Self {
        Self { chars: self.chars.min(other.chars), tokens: self.tokens.min(other.tokens) }
    }

    /// One of `parts` equal parts.
    pub fn share(self, parts: usize) -> Self {
        Self { chars: self.chars / parts.max(1), tokens: self.tokens / parts.max(1) }
    }

    /// A cap on characters alone.
    pub fn chars(n: usize) -> Self {
        Self { chars: n, tokens: usize::MAX }
    }

    pub fn holds(&self, text: &str) -> bool {
        text.len() / char::MAX.len_utf8() <= self.chars && self.reach(text) == text.len()
    }

    /// What is left after `text`. A missing cap stays missing.
    #[must_use]
    pub fn less(mut self, text: &str) -> Self {
        if self.chars != usize::MAX {
            self.chars = self.chars.saturating_sub(text.chars().count());
        }
        if self.tokens != usize::MAX {
            self.tokens = self.tokens.saturating_sub(estimate_tokens(text));
        }
        self
    }

    /// Deducts `text` if it fits, and tells whether it did.
    pub fn take(&mut self, text: &str) -> bool {
        self.holds(text).then(|| *self = self.less(text)).is_some()
    }

    /// Deducts and gives as much of `text` as fits both this and `most`.
    pub fn take_prefix<'a>(&mut self, text: &'a str, most: Self) -> &'a str {
        let taken = prefix(text, self.min(most));
        *self = self.less(taken);
        taken
    }

    /// The budget for another try, after content of this size made a whole that was `excess` tokens over `cap`.
    #[must_use]
    pub fn shrunk(self, cap: usize, excess: usize) -> Self {
        Self { tokens: (self.tokens as f64 * 0.9 * cap as f64 / (cap + excess) as f64) as usize, ..self }
    }

    /// The length in bytes of the longest prefix that fits.
    pub(super) fn reach(&self, text: &str) -> usize {
        if self.tokens == usize::MAX {
            bytes_of(text, self.chars)
        } else {
            bytes_within(text, self.chars, self.tokens)
        }
    }
}

/// The longest prefix within `budget` that ends at a good boundary.
///
/// So that paging always advances, a budget above zero gives at least one character.
pub fn prefix(text: &str, budget: Budget) -> &str {
    if budget.chars == 0 || budget.tokens == 0 {
        return "";
    }
    let reach = budget.reach(text).max(bytes_of(text, 1));
    if reach == text.len() {
        return text;
    }
    let end = cut(text, reach);
    // A code block that the next page could hold ends within this horizon.
    let horizon = slice(text, ..text.floor_char_boundary(reach.saturating_mul(4)));
    match code_block_around(horizon, end) {
        Some(code) if code.end <= reach => slice(text, ..code.end),
        Some(code) if code.start > 0 && budget.holds(slice(text, code.clone())) => slice(text, ..code.start),
        _ => slice(text, ..end),
    }
}
