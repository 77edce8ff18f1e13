//! Direct quotations, in any marks, and whether a source has their words.

use std::ops::Range;

use super::phrases::{Phrases, phrases};
use super::polarity::negations;
use crate::base::{char_at, char_before, count_words, slice};
use crate::rank::{continues_word, fold};

/// Fewer words in quotation marks are as often a name or irony, unless someone is said to have said them.
const FEWEST_WORDS: usize = 4;
/// Between marks that are further apart, one of them is a stray.
const LONGEST_BYTES: usize = 1000;
const MARKS: [(char, &str); 8] =
    [('"', "\""), ('“', "”"), ('«', "»"), ('„', "“”"), ('「', "」"), ('『', "』"), ('‘', "’"), ('\'', "'")];
pub const SPEECH: Phrases = phrases!(
    "said|told|wrote|stated|declared|promised|admitted|claimed|сказал*|заявил*|писал*|написал*|признал*|говорит|说|表示|写道|声称"
);

/// What stands between quotation marks, the marks included.
fn quoted(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut open: Option<(usize, &str)> = None;
    let mut in_code = false;
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        in_code ^= c == '`';
        // An apostrophe has a letter after it, and the mark for inches a digit before it.
        match open {
            _ if in_code => {}
            Some((start, closers))
                if closers.contains(c) && !char_at(text, end).is_some_and(continues_word) =>
            {
                found.push(start..end);
                open = None;
            }
            None if !char_before(text, at).is_some_and(continues_word) && char_at(text, end) != Some(' ') => {
                open = MARKS.iter().find(|(opener, _)| *opener == c).map(|(_, closers)| (at, *closers));
            }
            _ => {}
        }
    }
    found
}

/// The `sentences` of `text`, with those that one quotation spans as one.
pub fn joined_in_quotations(text: &str, mut sentences: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let quotations = if sentences.len() > 1 { quoted(text) } else { Vec::new() };
    sentences.dedup_by(|next, kept| {
        let is_inside = quotations
            .iter()
            .any(|it| it.start < kept.end && it.end > next.start && it.len() < LONGEST_BYTES);
        is_inside.then(|| kept.end = next.end).is_some()
    });
    sentences
}

/// The quotations in `text` that claim to be someone's very words.
pub fn quotations(text: &str, is_speech: bool) -> Vec<String> {
    let fewest = if is_speech { 2 } else { FEWEST_WORDS };
    let all = quoted(text).into_iter().map(|range| slice(text, range));
    all.filter(|words| count_words(words) >= fewest).map(str::to_owned).collect()
}

/// Whether lower-case `source` has the words of `quotation` in their order. What an ellipsis leaves out may not deny them.
pub fn says(source: &str, quotation: &str) -> bool {
    let mut letters = String::new();
    let mut offsets = Vec::new();
    for (at, c) in source.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        letters.push(fold(c));
        offsets.resize(letters.len(), at);
    }
    // Square brackets hold the writer's own words.
    let pieces = quotation
        .split(['[', ']'])
        .step_by(2)
        .flat_map(|run| run.split("..."))
        .flat_map(|run| run.split('…'));
    let pieces: Vec<String> =
        pieces.map(|piece| piece.chars().filter(|c| c.is_alphanumeric()).map(fold).collect()).collect();
    let mut done: Option<usize> = None;
    pieces.iter().filter(|piece| !piece.is_empty()).all(|piece| {
        let from = done.unwrap_or(0);
        let Some(at) = slice(&letters, from..).find(piece.as_str()).map(|at| from + at) else { return false };
        let skipped = done.and_then(|done| Some(slice(source, *offsets.get(done)?..*offsets.get(at)?)));
        done = Some(at + piece.len());
        skipped.is_none_or(|skipped| negations(skipped).next().is_none())
    })
}
