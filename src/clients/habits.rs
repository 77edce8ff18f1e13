//! What a model's replies and refusals have shown it to need.

use std::rc::Rc;
use std::time::Duration;

use super::exchange::{ErrorResponse, complaint};
use super::truncation::Window;
use crate::runtime::Host;
use crate::settings::Model;

const REMEMBER: Duration = Duration::from_secs(3600);
/// Output tokens added for a model that thinks before it answers: the first step, and the second if that is too few.
const REASONING_ROOM: [u64; 2] = [6000, 20_000];
const LEAST_ROOM: u64 = 1000;
/// Fields that help where they are understood, and that a request can do without.
const OPTIONAL_FIELDS: [&str; 5] =
    ["response_format", "json_object", "stream_options", "thinking", "reasoning"];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Habits {
    pub refuses_optional_fields: bool,
    pub refuses_max_tokens: bool,
    wanted_room: u64,
    /// Set once the server has refused an output limit as too high.
    most_room: Option<u64>,
    /// Set once the server has dropped part of a prompt.
    pub window: Option<Window>,
    /// It reports far fewer tokens than it was sent, although it reads them all.
    pub undercounts: bool,
}

fn key(model: &Model) -> String {
    format!("habits {} {}", model.endpoint.base, model.name)
}

impl Habits {
    pub fn recall(host: &Host, model: &Model) -> Self {
        host.memory.services.get(&key(model), host.clock.now()).map(|habits| *habits).unwrap_or_default()
    }

    /// Adds to what other calls have learned meanwhile.
    pub fn remember(self, host: &Host, model: &Model) {
        let known = Self::recall(host, model);
        let both = Self {
            refuses_optional_fields: self.refuses_optional_fields || known.refuses_optional_fields,
            refuses_max_tokens: self.refuses_max_tokens || known.refuses_max_tokens,
            wanted_room: self.wanted_room.max(known.wanted_room),
            most_room: self.most_room.into_iter().chain(known.most_room).min(),
            window: self.window.into_iter().chain(known.window).min(),
            undercounts: self.undercounts || known.undercounts,
        };
        if both != known {
            host.memory.services.put(&key(model), Rc::new(both), 0, host.clock.now() + REMEMBER);
        }
    }

    pub fn reasons(self) -> bool {
        self.wanted_room > 0
    }

    /// Output tokens to allow for reasoning.
    pub fn room(self) -> u64 {
        self.wanted_room.min(self.most_room.unwrap_or(u64::MAX))
    }

    /// False if there is no more to give.
    pub fn make_room(&mut self) -> bool {
        let before = self.room();
        self.wanted_room = REASONING_ROOM.into_iter().find(|room| *room > before).unwrap_or(self.wanted_room);
        self.room() > before
    }

    /// Whether the next request will differ in a way that may get it accepted.
    pub fn learn_from(&mut self, refusal: &ErrorResponse) -> bool {
        if !matches!(refusal.status, 400 | 413 | 422) && !ran_out(refusal) {
            return false;
        }
        let before = *self;
        let said = refusal.body.to_string().to_lowercase();
        let words = complaint(&refusal.body).unwrap_or_default().to_lowercase();
        let is_bad_json = said.contains("json_validate_failed");
        if ran_out(refusal) || is_bad_json && !self.reasons() {
            return self.make_room();
        } else if is_bad_json {
            self.refuses_optional_fields = true;
        } else if self.room() > 0 && is_too_long(refusal) {
            self.most_room =
                Some(Some(self.room() / 4).filter(|room| *room >= LEAST_ROOM).unwrap_or_default());
        } else if said.contains("max_completion_tokens") && !self.refuses_max_tokens {
            self.refuses_max_tokens = true;
        } else if words.contains("reasoning") && !self.reasons() {
            self.make_room();
        } else if OPTIONAL_FIELDS.iter().any(|field| said.contains(field)) {
            self.refuses_optional_fields = true;
        }
        *self != before
    }
}

/// OpenAI, Azure and Groq can answer with a 400 when reasoning has used up the output limit.
pub fn ran_out(refusal: &ErrorResponse) -> bool {
    let said = refusal.body.to_string().to_lowercase();
    ["output limit was reached", "could not finish the message", "max completion tokens reached"]
        .iter()
        .any(|words| said.contains(words))
}

/// Whether the prompt or the output limit is more than the model takes.
pub fn is_too_long(refusal: &ErrorResponse) -> bool {
    let words = complaint(&refusal.body).unwrap_or_default().to_lowercase();
    let mentions = |any: &[&str]| any.iter().any(|word| words.contains(word));
    matches!(refusal.status, 400 | 413 | 422)
        && mentions(&["token", "context"])
        && mentions(&["too l", "exceed", "maximum", "at most", "less than", "range"])
}
