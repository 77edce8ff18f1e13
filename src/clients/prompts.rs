//! The Markdown templates under `prompts/`, and how they are filled.

use std::time::Duration;

use crate::base::{Language, estimate_tokens, text};
use crate::rank::{Budget, prefix};

pub const FILTER: &str = include_str!("../../prompts/filter.md");
pub const TERMS: &str = include_str!("../../prompts/terms.md");
pub const SUMMARY: &str = include_str!("../../prompts/summary/frame.md");
pub const PLAN: &str = include_str!("../../prompts/research/plan.md");
pub const NOTES: &str = include_str!("../../prompts/research/notes.md");
/// Goes into the notes' `{{wishes}}`.
pub const WISHES: &str = include_str!("../../prompts/research/wishes.md");
pub const REVIEW: &str = include_str!("../../prompts/research/review.md");
pub const OUTLINE: &str = include_str!("../../prompts/research/outline.md");
/// Goes into the outline's `{{follow_up}}` while the job may take another turn.
pub const FOLLOW_UP: &str = include_str!("../../prompts/research/follow-up.md");
pub const SECTION: &str = include_str!("../../prompts/research/section.md");
pub const OVERVIEW: &str = include_str!("../../prompts/research/overview.md");
pub const JUDGE: &str = include_str!("../../prompts/judge/frame.md");
/// These two go into the judge's `{{reply}}`.
pub const JUDGE_REWRITE: &str = include_str!("../../prompts/judge/rewrite.md");
pub const JUDGE_POINT: &str = include_str!("../../prompts/judge/point.md");
pub const SEARCH_WORDS: &str = include_str!("../../prompts/judge/words.md");

const MESSAGE_OVERHEAD: u64 = 16;

macro_rules! topics {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../prompts/summary/", $name, ".md")))),*] };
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
    /// An estimate.
    pub tokens: u64,
    /// How many lines did not fit.
    pub left_out: usize,
    /// Lines, or the middle of the request, did not fit.
    pub is_shortened: bool,
}

/// A piece of data that a prompt can do without.
#[derive(Default)]
pub struct Line {
    /// A heading and a subheading, each written once above the lines that share it.
    pub under: [String; 2],
    /// With whatever parts it from the next line.
    pub text: String,
    /// The highest rank is left out first, and among equals the last line.
    pub rank: usize,
}

impl Line {
    pub fn new(rank: usize, text: String) -> Self {
        Self { text, rank, ..Self::default() }
    }
}

/// A template and all that could go into it. Its `---` line parts the two messages.
#[derive(Default)]
pub struct Draft<'a> {
    pub template: &'a str,
    pub now: Duration,
    /// The user's own text.
    pub request: &'a str,
    /// The code of the language to write in, if the user gave one. Otherwise it is the request's.
    pub language: Option<&'a str>,
    pub values: &'a [(&'a str, &'a str)],
    pub lists: &'a [(&'a str, &'a [Line])],
}

impl Draft<'_> {
    /// The prompt with as many of the best lines as `tokens` hold. `None` if that is not even one.
    pub fn fit(&self, tokens: u64) -> Option<Prompt> {
        let ranks = self.lists.iter().flat_map(|(_, lines)| lines.iter().map(|line| line.rank));
        let mut order: Vec<_> = ranks.zip(0..).collect();
        order.sort_unstable();
        let whole = self.prompt(self.request, &order, order.len());
        if whole.tokens <= tokens {
            return Some(whole);
        }
        // A long request shares the room with the data: it keeps half, or all that the data leaves.
        let room = tokens.saturating_sub(self.prompt("", &order, 0).tokens);
        let spare = tokens.saturating_sub(self.prompt("", &order, order.len()).tokens + MESSAGE_OVERHEAD);
        let request = both_ends(self.request, usize::try_from(spare.max(room / 2)).unwrap_or(usize::MAX));
        let counts: Vec<_> = (order.len().min(1)..=order.len()).collect();
        let fitting = counts.partition_point(|count| self.prompt(&request, &order, *count).tokens <= tokens);
        let prompt = self.prompt(&request, &order, *counts.get(fitting.checked_sub(1)?)?);
        Some(Prompt { is_shortened: true, ..prompt })
    }

    /// `order` is each line's rank and position, best first.
    fn prompt(&self, request: &str, order: &[(usize, usize)], count: usize) -> Prompt {
        let first_left_out = order.get(count);
        let mut positions = 0..;
        let mut is_kept = |line: &&Line| {
            let place = (line.rank, positions.next().unwrap_or_default());
            first_left_out.is_none_or(|first| place < *first)
        };
        let lists = self.lists.iter().map(|(name, lines)| (*name, listed(lines.iter().filter(&mut is_kept))));
        let lists: Vec<_> = lists.collect();
        let (today, (language, word_size)) = (text::date(self.now), self.language());
        let mut values = vec![
            ("today", today.as_str()),
            ("request", request),
            ("language", &language),
            ("word_size", word_size),
        ];
        values.extend(self.values);
        values.extend(lists.iter().map(|(name, list)| (*name, list.trim())));
        let (system, user) = self.template.split_once("\n---\n").unwrap_or((self.template, ""));
        let (system, user) = (fill(system, &values), fill(user, &values));
        let tokens = (estimate_tokens(&system) + estimate_tokens(&user)) as u64 + MESSAGE_OVERHEAD;
        Prompt { system, user, tokens, left_out: order.len() - count, is_shortened: false }
    }

    /// What to write in, and how its words are counted.
    fn language(&self) -> (String, &'static str) {
        let language = Language::chosen(self.language, self.request);
        let name = match (self.language, language) {
            (None, Language::English) => "the language of the request".to_owned(),
            (None, _) => format!("the language of the request (it looks like {language:?})"),
            (Some("zh-TW" | "zh-HK" | "zh-MO"), _) => "Traditional Chinese".to_owned(),
            (Some(code), Language::English) if code.split('-').next() != Some("en") => {
                format!("the language whose ISO code is \"{code}\"")
            }
            (Some(_), _) => format!("{language:?}"),
        };
        (name, if language == Language::Chinese { " Count 5 Chinese characters as 3 words." } else { "" })
    }
}

fn listed<'a>(lines: impl Iterator<Item = &'a Line>) -> String {
    let mut list = String::new();
    let mut above: &[String] = &[];
    for line in lines {
        let shared = line.under.iter().zip(above).take_while(|(own, other)| own == other).count();
        list.extend(line.under.iter().skip(shared).chain([&line.text]).map(String::as_str));
        above = &line.under;
    }
    list
}

/// `text` within about `tokens`, without its middle: the question comes before or after its context.
fn both_ends(text: &str, tokens: usize) -> String {
    if estimate_tokens(text) <= tokens {
        return text.to_owned();
    }
    let opening = prefix(text, Budget { chars: usize::MAX, tokens: tokens / 2 });
    let ends: Vec<_> = text.char_indices().filter_map(|(start, _)| text.get(start..)).collect();
    let end = ends.get(ends.partition_point(|end| estimate_tokens(end) > tokens / 2));
    format!("{opening} … {}", end.unwrap_or(&""))
}

/// One pass over the template, so a value that holds `{{name}}` stays as it is.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some((before, tail)) = rest.split_once("{{")
        && let Some((name, after)) = tail.split_once("}}")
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
        let draft = Draft {
            template: "On {{today}}.\n---\n{{request}} {{data}}",
            request: "{{data}}\n---\n",
            values: &[("data", "{{today}}")],
            ..Draft::default()
        };
        let prompt = draft.fit(1000).unwrap();
        assert_eq!(prompt.system, "On 1970-01-01.");
        assert_eq!(prompt.user, "{{data}}\n---\n {{today}}");
    }

    #[test]
    fn the_worst_lines_go_first_and_the_instructions_never() {
        let line = |(rank, page, text)| Line {
            under: [format!("{page}:\n"), String::new()],
            text: format!("{text}\n"),
            rank,
        };
        let lines = [(2, "A", "apple"), (0, "A", "pear"), (3, "B", "plum"), (1, "C", "fig")].map(line);
        let draft =
            Draft { template: "Obey.\n---\n{{data}}", lists: &[("data", &lines)], ..Draft::default() };
        let mut seen = Vec::new();
        for (tokens, prompt) in (0..60).filter_map(|tokens| Some((tokens, draft.fit(tokens)?))) {
            assert!(prompt.tokens <= tokens && prompt.system == "Obey.");
            assert_eq!(prompt.is_shortened, prompt.left_out > 0);
            seen.push(prompt.user.replace('\n', " "));
        }
        seen.dedup();
        assert_eq!(
            seen,
            ["A: pear", "A: pear C: fig", "A: apple pear C: fig", "A: apple pear B: plum C: fig"]
        );
    }

    #[test]
    fn a_long_request_keeps_both_its_ends() {
        let request = format!("Первый вопрос. {} Последний вопрос?", "Много слов. ".repeat(800));
        let lines = [Line::new(0, "A fact.".to_owned())];
        let draft =
            Draft { template: PLAN, request: &request, lists: &[("known", &lines)], ..Draft::default() };
        let prompt = draft.fit(750).unwrap();
        assert!(prompt.tokens <= 750 && prompt.is_shortened);
        assert!(
            ["Первый вопрос.", "Последний вопрос?", "A fact."].iter().all(|part| prompt.user.contains(part))
        );
    }
}
