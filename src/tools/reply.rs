//! A tool's reply, and keeping it within its budget.

use serde_json::Value;

use crate::evidence::{Budget, estimate_tokens};

/// Each try shrinks the content by as much as the last one was over, so a few are enough.
const MOST_TRIES: usize = 8;
const LEAST_TOKENS: usize = 50;

#[derive(Default)]
pub struct Reply {
    pub text: String,
    pub structured: Option<Value>,
    pub is_error: bool,
    /// For a program, such as the stdio bridge, that acts on a job whatever the reply's format.
    pub job: Option<Value>,
}

impl Reply {
    pub fn json(object: Value) -> Self {
        Self {
            text: serde_json::to_string(&object).unwrap_or_default(),
            structured: Some(object),
            ..Self::default()
        }
    }

    pub fn markdown(text: &str, warnings: &[String]) -> Self {
        let text = warnings
            .iter()
            .fold(text.trim_end().to_owned(), |text, warning| text + "\n\nWarning: " + warning);
        Self { text, ..Self::default() }
    }

    pub fn error(text: &str) -> Self {
        Self { text: text.trim_end().to_owned(), is_error: true, ..Self::default() }
    }

    /// The tokens that the reply has beyond `cap`.
    pub fn excess(&self, cap: usize) -> Option<usize> {
        // A token is at least a byte.
        (self.text.len() > cap)
            .then(|| estimate_tokens(&self.text).checked_sub(cap))?
            .filter(|excess| *excess > 0)
    }

    /// Builds a reply around content of `budget`, and again around less if the whole of it has too many tokens.
    pub fn fit(mut budget: Budget, build: impl Fn(Budget) -> Self) -> Self {
        let cap = budget.tokens;
        let mut reply = build(budget);
        for _ in 0..MOST_TRIES {
            let Some(excess) = reply.excess(cap) else { break };
            budget.tokens = (shrunk(budget.tokens, cap, excess)).max(LEAST_TOKENS);
            reply = build(budget);
        }
        reply
    }
}

/// `tokens` scaled down by the share that a reply was over `cap`, and by a margin.
pub fn shrunk(tokens: usize, cap: usize, excess: usize) -> usize {
    (tokens as f64 * 0.9 * cap as f64 / (cap + excess) as f64) as usize
}
