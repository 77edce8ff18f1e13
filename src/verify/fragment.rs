//! Links that make a browser scroll to a quote and highlight it.
//!
//! A browser matches each part of a text fragment within one block and on word boundaries. So a
//! quote that is long, or spans cells or lines, is given by its first and last few words.

use url::form_urlencoded::byte_serialize;

use crate::base::{is_unspaced, single_spaced, slice};
use crate::markdown::link_target;

const LONGEST_WHOLE_QUOTE: usize = 80;
/// About how many characters of each end identify a long quote.
const END_CHARS: usize = 30;

/// `url` with a `#:~:text=` fragment for `quote`, safe inside a Markdown link.
pub fn quote_link(url: &str, quote: &str) -> String {
    let page = url.split(":~:").next().unwrap_or(url);
    let link = link_target(page).into_owned();
    // In preformatted text a run of spaces does not match one space, so it parts blocks too.
    let blocks: Vec<_> =
        (quote.split(['\n', '\t']).flat_map(|line| line.split(" | ")).flat_map(|cell| cell.split("  ")))
            .map(|block| single_spaced(block.trim_matches(|c: char| c == '|' || c.is_whitespace())))
            .collect();
    let has_words = |run: &&str| run.contains(char::is_alphanumeric);
    let mut runs: Vec<_> = blocks.iter().flat_map(|block| shown_runs(block)).filter(has_words).collect();
    if runs.is_empty() {
        runs.extend(blocks.iter().map(String::as_str).filter(has_words));
    }
    let mut blocks = runs.into_iter();
    let Some(first) = blocks.next() else { return link };
    let directive = match blocks.last() {
        Some(last) => format!("{},{}", encode(head(first)), encode(tail(last))),
        None => {
            let start = head(first);
            let end = tail(slice(first, start.len()..).trim_start());
            if first.chars().count() <= LONGEST_WHOLE_QUOTE || end.is_empty() {
                encode(first)
            } else {
                format!("{},{}", encode(start), encode(end))
            }
        }
    };
    format!("{link}{}:~:text={directive}", if link.contains('#') { "" } else { "#" })
}

/// The parts of a block between the words that extraction has respelled, which a browser would not find.
fn shown_runs(block: &str) -> Vec<&str> {
    let dollars = |text: &str| {
        text.split('$').skip(1).filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit())).count()
    };
    let has_formulas = dollars(block) % 2 == 0;
    let (mut runs, mut start, mut end, mut in_formula) = (Vec::new(), 0, 0, false);
    for word in block.split_inclusive(is_gap) {
        let signs = if has_formulas { dollars(word) } else { 0 };
        if in_formula || signs > 0 || is_respelled(word) {
            runs.push(slice(block, start..end).trim());
            start = end + word.len();
        }
        in_formula ^= signs % 2 == 1;
        end += word.len();
    }
    runs.push(slice(block, start..).trim());
    runs
}

/// Whether a word has the mark of a power, an index, a footnote, an icon or struck text.
fn is_respelled(word: &str) -> bool {
    let has_index = word
        .split_once('_')
        .is_some_and(|(base, _)| base.chars().count() == 1 || base.parse::<u64>().is_ok());
    let has_note = word
        .split('[')
        .skip(1)
        .any(|rest| rest.split_once(']').is_some_and(|(mark, _)| (1..=7).contains(&mark.len())));
    has_index || has_note || word.contains(['^', '✓', '✗', '\\']) || word.contains("~~")
}

/// Only a dictionary knows where a Chinese word ends, so such text is cut at punctuation.
fn is_gap(c: char) -> bool {
    c == ' ' || "，。；：、！？".contains(c)
}

/// Counts a character of an unspaced script as two, and tells when an end is long enough.
fn is_enough(length: &mut usize, c: char) -> bool {
    *length += if is_unspaced(c) { 2 } else { 1 };
    *length > END_CHARS && is_gap(c)
}

fn head(text: &str) -> &str {
    let mut length = 0;
    text.split(|c| is_enough(&mut length, c)).next().unwrap_or(text)
}

fn tail(text: &str) -> &str {
    let mut length = 0;
    text.rsplit(|c| is_enough(&mut length, c)).next().unwrap_or(text).trim_start_matches(is_gap)
}

/// Form encoding, but for the space, the directive's own hyphen and Markdown's emphasis marks.
fn encode(text: &str) -> String {
    let encoded: String = byte_serialize(text.trim().as_bytes()).collect();
    encoded.replace('+', "%20").replace('-', "%2D").replace('*', "%2A")
}
