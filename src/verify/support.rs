//! Decides whether quotes bear out the figures, the code and the direct quotations in a claim.

use pulldown_cmark::Event;

use super::citations::without_markers;
use super::figures::{Figure, Form, figures};
use crate::base::{Language, char_at, char_before, count_words, single_spaced};
use crate::markdown::parse;
use crate::rank::{folded, is_negated};

const FEWEST_QUOTED_WORDS: usize = 4;

/// What a claim says that code can check.
pub struct Claim {
    /// Its words, without markup, code and citations.
    pub prose: String,
    pub code: Vec<String>,
    figures: Vec<Figure>,
    quotations: Vec<String>,
}

impl Claim {
    pub fn of(markdown: &str) -> Self {
        let mut prose = String::new();
        let mut code = Vec::new();
        // The leading word keeps "1. " or four spaces from starting a list or a code block.
        for event in parse(&format!("_ {}", single_spaced(markdown))) {
            match event {
                Event::Text(words) | Event::InlineHtml(words) => prose.push_str(&words),
                Event::Code(span) => {
                    prose.push_str("; ");
                    code.push(single_spaced(&span));
                }
                _ => {}
            }
        }
        let prose = without_markers(prose.trim_start_matches(['_', ' ']));
        let mut figures = figures(&prose);
        // A number in words is as often a manner of speaking: "one of the first".
        figures.retain(|figure| !matches!(figure.form, Form::Words | Form::Month { dated: false }));
        Self { quotations: quotations(&prose), prose, code, figures }
    }

    pub fn is_checkable(&self) -> bool {
        !self.figures.is_empty() || !self.code.is_empty() || !self.quotations.is_empty()
    }

    pub fn is_supported_by(&self, sources: &[&Quote]) -> bool {
        self.figures.iter().all(|figure| sources.iter().any(|source| source.has_figure(figure)))
            && self.code.iter().all(|code| sources.iter().any(|source| source.has_code(code)))
            && self.quotations.iter().all(|words| sources.iter().any(|source| source.may_say(words)))
    }
}

/// The longer runs of words between quotation marks. Shorter ones are as often names or irony.
fn quotations(prose: &str) -> Vec<String> {
    let marks = ['"', '“', '”', '«', '»'];
    let quoted = prose.split(marks).skip(1).step_by(2).take(prose.matches(marks).count() / 2);
    let runs = quoted.flat_map(|words| words.split("...")).flat_map(|words| words.split(['…', '[', ']']));
    runs.filter(|words| count_words(words) >= FEWEST_QUOTED_WORDS).map(str::to_owned).collect()
}

fn letters(text: &str) -> String {
    folded(text).filter(|c| c.is_alphanumeric()).collect()
}

/// A quote, read once for all the claims that cite it.
pub struct Quote {
    pub text: String,
    figures: Vec<Figure>,
    /// A percent sign apart from any number, as in a table's header, may belong to all of them.
    has_loose_percent: bool,
}

impl Quote {
    pub fn of(quote: &str) -> Self {
        let text = single_spaced(quote);
        let is_loose = |before: &str| !before.trim_end().ends_with(char::is_numeric);
        let has_loose_percent = text.rsplit(['%', '％']).skip(1).any(is_loose);
        // Line ends stay, or the numbers on two lines could read as one.
        let figures = figures(&without_markers(quote).replace(['*', '\\'], ""));
        Self { text, figures, has_loose_percent }
    }

    fn has_figure(&self, wanted: &Figure) -> bool {
        self.figures.iter().any(|figure| {
            let forms_agree = !matches!(
                (wanted.form, figure.form),
                (Form::Month { .. }, Form::Digits | Form::Words) | (Form::Digits, Form::Month { .. })
            );
            forms_agree
                && (!wanted.is_percent || figure.is_percent || self.has_loose_percent)
                && wanted.version_decimals.zip(figure.version_decimals).is_none_or(|(a, b)| a == b)
                && wanted.readings.iter().any(|reading| figure.readings.contains(reading))
        })
    }

    /// A quotation from a source in another language is a translation, which code cannot compare.
    fn may_say(&self, words: &str) -> bool {
        self.is_foreign_to(words) || letters(&without_markers(&self.text)).contains(&letters(words))
    }

    pub fn is_foreign_to(&self, words: &str) -> bool {
        self.text.contains(char::is_alphabetic) && Language::of(&self.text) != Language::of(words)
    }

    /// Whether `code` occurs, and not just as part of a longer name. `run()` names the function `run`.
    pub fn has_code(&self, code: &str) -> bool {
        let code = code.strip_suffix("()").unwrap_or(code);
        let is_name = |c: Option<char>| c.is_some_and(|c| c.is_ascii_alphanumeric() || c == '_');
        let occurs_in = |text: &str| {
            text.match_indices(code).any(|(at, _)| {
                let extends_left = is_name(code.chars().next()) && is_name(char_before(text, at));
                let extends_right =
                    is_name(code.chars().next_back()) && is_name(char_at(text, at + code.len()));
                !extends_left && !extends_right
            })
        };
        occurs_in(&self.text) || (self.text.contains('\\') && occurs_in(&self.text.replace('\\', "")))
    }
}

/// Whether every figure, code span and quotation in `claim` occurs in `quotes`, however it is spelled there.
pub fn supported(claim: &str, quotes: &[&str]) -> bool {
    let sources: Vec<Quote> = quotes.iter().map(|quote| Quote::of(quote)).collect();
    Claim::of(claim).is_supported_by(&sources.iter().collect::<Vec<_>>())
}

/// Whether two statements of one claim differ in a figure or a negation. One that only adds a figure does not.
pub fn conflicts(a: &str, b: &str) -> bool {
    is_negated(a) != is_negated(b) || !supported(a, &[b]) && !supported(b, &[a])
}
