//! Lists of words in several languages, and finding them in lower-case text.

use std::sync::LazyLock;

use crate::base::{char_at, char_before, run_end, run_start, slice};
use crate::rank::continues_word;

#[derive(Clone, Copy)]
pub struct Phrases(pub &'static LazyLock<Vec<&'static str>>);

/// Phrases with `|` between them. One that ends in `*` takes any ending.
macro_rules! phrases {
    ($list:literal) => {{
        static SORTED: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| Phrases::sorted($list));
        Phrases(&SORTED)
    }};
}
pub(super) use phrases;

fn is_letter(c: char) -> bool {
    continues_word(c) && !c.is_ascii_digit()
}

/// Whether `at` is inside a word of a script that has spaces.
fn splits_word(text: &str, at: usize) -> bool {
    char_before(text, at).is_some_and(is_letter) && char_at(text, at).is_some_and(is_letter)
}

pub fn word_end(text: &str, at: usize) -> usize {
    run_end(text, at, is_letter)
}

pub fn word_start(text: &str, at: usize) -> usize {
    run_start(text, at, is_letter)
}

/// The length of `phrase` at the start of `text`, if it is there.
pub fn length_at_start(phrase: &str, text: &str) -> Option<usize> {
    match phrase.strip_suffix('*').filter(|stem| !stem.is_empty()) {
        Some(stem) => text.starts_with(stem).then(|| word_end(text, stem.len())),
        None => (text.starts_with(phrase) && !splits_word(text, phrase.len())).then_some(phrase.len()),
    }
}

/// The entries of a sorted list that open with the same character as `text`.
pub fn opening_alike<'a, T>(
    sorted: &'a [T],
    name: impl Fn(&T) -> &str,
    text: &'a str,
) -> impl Iterator<Item = &'a T> {
    let first = slice(text, ..text.ceil_char_boundary(1.min(text.len())));
    let from = sorted.partition_point(|entry| name(entry) < first);
    sorted
        .get(from..)
        .unwrap_or_default()
        .iter()
        .take_while(move |entry| !first.is_empty() && name(entry).starts_with(first))
}

impl Phrases {
    pub fn sorted(list: &'static str) -> Vec<&'static str> {
        let mut phrases: Vec<_> = list.split('|').collect();
        phrases.sort_unstable();
        phrases
    }

    /// The length of the longest phrase that `text` opens with.
    pub fn opening(self, text: &str) -> Option<usize> {
        opening_alike(self.0, |phrase| phrase, text).filter_map(|phrase| length_at_start(phrase, text)).max()
    }

    /// Where the longest phrase that `text` ends in starts.
    pub fn ending(self, text: &str) -> Option<usize> {
        let start = |phrase: &&str| match phrase.strip_suffix('*').filter(|stem| !stem.is_empty()) {
            Some(stem) => {
                Some(word_start(text, text.len())).filter(|&at| slice(text, at..).starts_with(stem))
            }
            None => text.strip_suffix(phrase).map(str::len).filter(|&at| !splits_word(text, at)),
        };
        self.0.iter().filter_map(start).min()
    }

    pub fn is(self, text: &str) -> bool {
        self.opening(text) == Some(text.len())
    }

    /// Where a phrase first occurs.
    pub fn find(self, text: &str) -> Option<usize> {
        let mut at = 0;
        while let Some(c) = char_at(text, at) {
            if c != ' ' && self.opening(slice(text, at..)).is_some() {
                return Some(at);
            }
            at = word_end(text, at).max(at + c.len_utf8());
        }
        None
    }

    pub fn occurs_in(self, text: &str) -> bool {
        self.find(text).is_some()
    }
}
