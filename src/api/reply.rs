//! A tool's reply, and keeping it within its budget.

use std::convert::Infallible;

use serde_json::Value;

use super::frame;
use crate::base::{estimate_tokens, json};
use crate::rank::{Budget, prefix};

/// Each try shrinks the content by as much as the last one was over, so a few are enough.
const MOST_TRIES: usize = 8;
const LEAST_TOKENS: usize = 50;
const ERROR_TOKENS: usize = 1500;
const CUT: &str = "This reply was cut to its token limit, so parts are missing. Ask for less at a time.";

#[derive(Default)]
pub struct Reply {
    pub text: String,
    pub structured: Option<Value>,
    pub is_error: bool,
    /// For a program, such as the stdio bridge, that acts on a job whatever the reply's format.
    pub job: Option<Value>,
    pub image: Option<Image>,
}

pub struct Image {
    pub media_type: String,
    pub base64: String,
}

impl Reply {
    pub fn json(object: Value) -> Self {
        let text = serde_json::to_string(&object).unwrap_or_default();
        Self { text, structured: Some(object), ..Self::default() }
    }

    pub fn markdown(text: &str, warnings: &[String]) -> Self {
        let mut text = text.trim_end().to_owned();
        text.extend(warnings.iter().flat_map(|warning| ["\n\nWarning: ", warning]));
        Self { text, ..Self::default() }
    }

    pub fn error(text: &str) -> Self {
        Self { text: text.trim_end().to_owned(), is_error: true, ..Self::default() }.capped(ERROR_TOKENS)
    }

    /// The tokens that the reply has beyond `cap`.
    pub fn excess(&self, cap: usize) -> Option<usize> {
        // A token is at least a byte.
        (self.text.len() > cap)
            .then(|| estimate_tokens(&self.text).checked_sub(cap))?
            .filter(|excess| *excess > 0)
    }

    /// Builds a reply around content of `budget`, and again around less if the whole of it has too many tokens.
    pub fn try_fit<E>(
        mut budget: Budget,
        mut build: impl FnMut(Budget) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let cap = budget.tokens;
        let mut reply = build(budget)?;
        for _ in 0..MOST_TRIES {
            let Some(excess) = reply.excess(cap) else { break };
            budget.tokens = budget.shrunk(cap, excess).tokens.max(LEAST_TOKENS);
            reply = build(budget)?;
        }
        Ok(reply)
    }

    pub fn fit(budget: Budget, build: impl Fn(Budget) -> Self) -> Self {
        let Ok(reply) = Self::try_fit(budget, |budget| Ok::<_, Infallible>(build(budget)));
        reply
    }

    /// The last cap, for whatever a tool's own budget did not cover. It says that it has cut.
    pub fn capped(mut self, cap: usize) -> Self {
        if self.excess(cap).is_none() {
            return self;
        }
        let Some(mut object) = self.structured.take() else {
            let kept = prefix(&self.text, Budget { chars: usize::MAX, tokens: cap - LEAST_TOKENS });
            return Self { text: format!("{}\n\nWarning: {CUT}", frame::closed(kept)), ..self };
        };
        if let Some(warnings) = object.get_mut("warnings").and_then(Value::as_array_mut) {
            warnings.insert(0, CUT.into());
        }
        let mut longest = cap;
        while estimate_tokens(&object.to_string()) > cap && longest > 1 {
            longest = longest * 3 / 4;
            json::shorten(&mut object, longest);
        }
        Self { is_error: self.is_error, job: self.job, image: self.image, ..Self::json(object) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_last_cap_holds_for_every_shape_and_says_so() {
        let long = "龘 z9 ".repeat(20_000);
        let results: Vec<_> = (0..900).map(|id| json!({ "id": id, "title": long.split_at(700).0 })).collect();
        for reply in [
            Reply::markdown(&long, &[]),
            Reply::error(&long),
            Reply::json(json!({ "content": long, "warnings": [] })),
            Reply::json(json!({ "results": results, "warnings": [long] })),
        ] {
            let reply = reply.capped(9400);
            assert!(estimate_tokens(&reply.text) <= 9400 && reply.text.contains(CUT));
            assert!(
                reply
                    .structured
                    .is_none_or(|object| serde_json::from_str::<Value>(&reply.text).unwrap() == object)
            );
        }
    }
}
