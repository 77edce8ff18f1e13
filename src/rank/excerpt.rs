//! The part of a sentence, row or line to show when there is no room for all of it.

use std::ops::Range;

use super::terms::continues_word;
use crate::base::{bytes_of, char_at, is_unspaced, run_start, slice, trimmed};
use crate::markdown::outside_links;

/// At most `width` bytes of `text`, which hold `focus` and what leads up to it.
pub fn excerpt(text: &str, focus: usize, width: usize, is_code: bool) -> Range<usize> {
    let start = start(text, focus, width);
    let start = if is_code { start } else { trimmed(text, start..text.len()).start };
    let rest = slice(text, start..);
    let end = end(rest, rest.floor_char_boundary(width));
    start..start + outside_links(rest, end).filter(|at| *at > 0 && !is_code).unwrap_or(end)
}

/// The last line or word that ends within `limit`. An excerpt has too little room to end on a clause.
fn end(text: &str, limit: usize) -> usize {
    let word_start = run_start(text, limit, continues_word);
    let splits_word = word_start > limit / 2 && char_at(text, limit).is_some_and(continues_word);
    let line_end = slice(text, ..limit).rfind('\n').filter(|&end| end > limit / 2 && limit < text.len());
    run_start(text, line_end.unwrap_or(if splits_word { word_start } else { limit }), char::is_whitespace)
}

fn start(text: &str, focus: usize, width: usize) -> usize {
    let earliest =
        text.ceil_char_boundary(focus.saturating_sub(width / 2).min(text.len().saturating_sub(width)));
    if earliest == 0 {
        return 0;
    }
    let lead = slice(text, earliest..focus);
    let after =
        |is_break: fn(char) -> bool| lead.find(is_break).map(|at| at + bytes_of(slice(lead, at..), 1));
    let skipped = after(|c| c == '\n').or_else(|| after(|c| c.is_whitespace() || c == ',' || is_unspaced(c)));
    let at = earliest + skipped.unwrap_or(lead.len());
    outside_links(text, at).unwrap_or(at)
}
