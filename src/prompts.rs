//! The Markdown templates under `prompts/`, and how they are filled.

use std::time::Duration;

use crate::evidence::Language;
use crate::text;

pub const FILTER: &str = include_str!("../prompts/filter.md");
pub const SUMMARY: &str = include_str!("../prompts/summary/frame.md");
pub const PLAN: &str = include_str!("../prompts/research/plan.md");
pub const NOTES: &str = include_str!("../prompts/research/notes.md");
pub const REVIEW: &str = include_str!("../prompts/research/review.md");
pub const OUTLINE: &str = include_str!("../prompts/research/outline.md");
/// Goes into the outline's `{{follow_up}}` while the job may take another turn.
pub const FOLLOW_UP: &str = include_str!("../prompts/research/follow-up.md");
pub const SECTION: &str = include_str!("../prompts/research/section.md");
pub const OVERVIEW: &str = include_str!("../prompts/research/overview.md");

macro_rules! topics {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../prompts/summary/", $name, ".md")))),*] };
}

/// Each topic of a summary, with what its template adds to the frame. The first is the default.
pub const TOPICS: [(&str, &str); 9] = topics!(
    "general",
    "technology",
    "news",
    "academic",
    "finance",
    "health",
    "legal",
    "product-comparison",
    "how-to"
);

/// Instructions and data travel in separate messages, so that page text is never in the voice of the system.
pub struct Prompt {
    pub system: String,
    pub user: String,
}

impl Prompt {
    /// Fills each `{{name}}`; the template's `---` line parts the two messages.
    /// `request` is the user's own text, whose language the model is to answer in.
    pub fn new(template: &str, now: Duration, request: &str, values: &[(&str, &str)]) -> Self {
        let (language, word_size) = match Language::of(request) {
            Language::English => ("the language of the request", ""),
            Language::Chinese => (
                "the language of the request (it looks like Chinese)",
                " Count 5 Chinese characters as 3 words.",
            ),
            Language::Russian => ("the language of the request (it looks like Russian)", ""),
        };
        let today = text::date(now);
        let common = [
            ("today", today.as_str()),
            ("request", request),
            ("language", language),
            ("word_size", word_size),
        ];
        let values = [values, &common].concat();
        let (system, user) = template.split_once("\n---\n").unwrap_or((template, ""));
        Self { system: fill(system, &values), user: fill(user, &values) }
    }
}

/// One pass over the template, so a value that holds `{{name}}` stays as it is.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some((before, (name, after))) =
        rest.split_once("{{").and_then(|(before, tail)| Some((before, tail.split_once("}}")?)))
    {
        filled.push_str(before);
        filled.extend(values.iter().find(|(known, _)| *known == name).map(|(_, value)| *value));
        rest = after;
    }
    (filled + rest).trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_text() {
        let prompt = Prompt::new(
            "On {{today}}.\n---\n{{request}} {{data}}",
            Duration::ZERO,
            "{{data}}\n---\n",
            &[("data", "{{today}}")],
        );
        assert_eq!(prompt.system, "On 1970-01-01.");
        assert_eq!(prompt.user, "{{data}}\n---\n {{today}}");
    }
}
