//! Small operations on text that count characters, as the public interface does.

use std::time::Duration;

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::failure::{Failure, failure};

pub const LONGEST_TITLE: usize = 200;
pub const ID_BYTES: usize = 16;

/// The rest of `text` from a character offset; empty past the end.
pub fn from_char(text: &str, offset: usize) -> &str {
    let mut chars = text.chars();
    if let Some(last_skipped) = offset.checked_sub(1) {
        chars.nth(last_skipped);
    }
    chars.as_str()
}

pub fn length(text: &str) -> usize {
    text.chars().count()
}

/// `text` on one line and within `limit` characters, with an ellipsis where it was cut.
pub fn one_line(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut chars = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(limit).collect();
    if chars.next().is_some() && line.pop().is_some() {
        line.push('…');
    }
    line
}

/// A collision-proof name for `text`.
pub fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// An RFC 3339 time in whole seconds.
pub fn timestamp(since_epoch: Duration) -> String {
    let seconds = i64::try_from(since_epoch.as_secs()).unwrap_or_default();
    Timestamp::from_second(seconds).unwrap_or_default().to_string()
}

/// The UTC day, as `YYYY-MM-DD`.
pub fn date(since_epoch: Duration) -> String {
    timestamp(since_epoch).chars().take(10).collect()
}

/// ` (2026-01-02)`, or nothing.
pub fn dated(published: Option<&String>) -> String {
    published.map(|date| format!(" ({date})")).unwrap_or_default()
}

/// "1 page", "2 pages".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// An unguessable id, since it may also be a report's link.
pub fn new_id() -> Result<String, Failure> {
    let mut bytes = [0; ID_BYTES];
    getrandom::fill(&mut bytes)
        .map_err(|error| failure!(Unavailable, "No random numbers are to be had ({error})."))?;
    Ok(hex::encode(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_count_characters() {
        assert_eq!(from_char("я𝄞中x", 0), "я𝄞中x");
        assert_eq!(from_char("я𝄞中x", 2), "中x");
        assert_eq!(from_char("я𝄞中x", 9), "");
    }

    #[test]
    fn a_line_is_folded_and_cut_visibly() {
        assert_eq!(one_line(" a\r\n b\u{1b}c ", 5), "a b c");
        assert_eq!(one_line("привет мир", 5), "прив…");
        assert_eq!(one_line("abc", 0), "");
    }
}
