//! Finds a phrase as a reader sees it: whatever its case, line wrapping, links, emphasis and code marks.

use super::terms::{continues_word, fold, folded, is_mark};
use crate::base::{char_at, char_before, is_unspaced, single_spaced, slice};
use crate::markdown::{target_end, without_targets};

const LONGEST_TARGET: usize = 4000;

/// The form in which a phrase is sought. One that was copied from a reply may have markup of its own.
pub fn plain(phrase: &str) -> String {
    let words = if phrase.contains(continues_word) { phrase.replace('`', "") } else { phrase.to_owned() };
    let spaced: Vec<char> = folded(&single_spaced(&without_targets(&words))).collect();
    let is_beside_unspaced = |at: usize| {
        [at.wrapping_sub(1), at + 1].iter().any(|at| spaced.get(*at).copied().is_some_and(is_unspaced))
    };
    (0..).zip(&spaced).filter(|(at, c)| **c != ' ' || !is_beside_unspaced(*at)).map(|(_, c)| c).collect()
}

/// Where `literal` ends, if it stands at `start` as whole words. Each character looked at takes one `credit`.
pub fn end_of(literal: &str, text: &str, start: usize, credit: &mut isize) -> Option<usize> {
    let (mut at, mut previous) = (start, None);
    for wanted in literal.chars() {
        loop {
            let found = char_at(text, at)?;
            *credit -= 1;
            if fold(found) == wanted || wanted == ' ' && found.is_whitespace() {
                at += found.len_utf8();
                break;
            }
            let is_between_words =
                previous == Some(' ') || is_unspaced(wanted) || previous.is_some_and(is_unspaced);
            at = past_markup(text, at, found, is_between_words, credit).filter(|_| *credit > 0)?;
        }
        previous = Some(wanted);
    }
    let runs_on = literal.ends_with(continues_word) && char_at(text, at).is_some_and(continues_word);
    (!runs_on).then_some(at)
}

/// The end of the markup that opens with `found`, if it is markup.
fn past_markup(
    text: &str,
    at: usize,
    found: char,
    is_between_words: bool,
    credit: &mut isize,
) -> Option<usize> {
    let next = at + found.len_utf8();
    let is_markup = match found {
        // The phrase may have matched the bracket before a target, as in a footnote's `[1]`.
        '(' => {
            let near = slice(text, ..text.floor_char_boundary(at.saturating_add(LONGEST_TARGET)));
            let end = target_end(near, at.checked_sub(1)?);
            *credit -= (end.unwrap_or(if char_before(text, at) == Some(']') { near.len() } else { at }) - at)
                as isize
                / 8;
            return end;
        }
        '*' | '`' | '\\' | '[' | ']' | '~' | '\u{200b}' => true,
        '!' => char_at(text, next) == Some('['),
        '_' => ![char_before(text, at), char_at(text, next)].iter().all(|c| c.is_some_and(continues_word)),
        '|' => is_between_words,
        // What opens a further line of a quote, list, definition or heading.
        '>' | '-' | ':' | '#' => {
            let before = slice(text, text.floor_char_boundary(at.saturating_sub(40))..at);
            is_between_words && before.trim_end_matches([' ', '>', '#']).ends_with('\n')
        }
        _ => is_mark(found) || is_between_words && found.is_whitespace(),
    };
    is_markup.then_some(next)
}
