//! Short values as people would read them: names, types and dates.

use std::time::Duration;

use super::literal::{Shape, Value};
use crate::base::{date, one_line, text};
use crate::markdown::title_line;

pub const LONGEST_LINE: usize = 200;

/// A scalar on one line, or the name of a record.
pub fn line(value: Value) -> Option<String> {
    let named = match value.shape() {
        Shape::Record => {
            value.get("name @value rendered text displayName display_name login username nickname")?
        }
        _ => value,
    };
    // Templates escape for HTML, and some do it twice.
    let text = htmlize::unescape(htmlize::unescape(title_line(&named.text())));
    let is_markup = text.contains("</");
    let mut pieces = text.split(|it| is_markup && it == '<');
    let first = pieces.next().unwrap_or_default().to_owned();
    let words = pieces.fold(first, |words, piece| words + piece.split_once('>').map_or(piece, |it| it.1));
    Some(one_line(&words, LONGEST_LINE))
        .filter(|line| line.contains(char::is_alphanumeric) || line.chars().count() == 1)
}

/// The first of these fields, on one line.
pub fn field(record: Value, names: &str) -> Option<String> {
    names.split_ascii_whitespace().find_map(|name| record.all(name).find_map(line))
}

/// A term of a vocabulary without its address: `InStock` for `https://schema.org/InStock`.
pub fn term(written: &str) -> &str {
    written.trim().trim_end_matches('/').rsplit(['/', ':', '#']).next().unwrap_or_default()
}

/// `in stock` for `https://schema.org/InStock` or `IN_STOCK`.
pub fn in_words(written: &str) -> String {
    let (mut words, mut previous) = (String::new(), ' ');
    for letter in term(written).chars() {
        words.extend((letter.is_uppercase() && previous.is_lowercase()).then_some(' '));
        words.extend(if letter == '_' { ' ' } else { letter }.to_lowercase());
        previous = letter;
    }
    words
}

pub fn types<'a>(record: Value<'a>) -> impl Iterator<Item = &'a str> {
    record.all("@type").chain(record.all("__typename")).map(|kind| term(kind.written()))
}

/// Whether a type of the record ends with one of these, as `NewsArticle` does with `Article`.
pub fn is_a(record: Value, kinds: &str) -> bool {
    let ends = |own: &str, kind: &str| {
        own.get(own.len().saturating_sub(kind.len())..).is_some_and(|end| end.eq_ignore_ascii_case(kind))
    };
    types(record).any(|own| kinds.split_ascii_whitespace().any(|kind| ends(own, kind)))
}

/// `YYYY-MM-DD`, from a written date or from seconds or milliseconds since 1970.
pub fn day(value: Value) -> Option<String> {
    let written = value.get("@value").unwrap_or(value).text();
    match (written.len(), written.parse()) {
        (10, Ok(seconds)) => Some(text::date(Duration::from_secs(seconds))),
        (13, Ok(milliseconds)) => Some(text::date(Duration::from_millis(milliseconds))),
        _ => date::find(&written),
    }
    // A clock that was never set says 1970.
    .filter(|day| !day.starts_with("1970-01-01"))
}

/// Whether a key holds one of these words, in any letter case. Spaces part the words.
pub fn mentions(key: &str, words: &str) -> bool {
    let key = key.get(..key.floor_char_boundary(LONGEST_LINE)).unwrap_or_default().to_ascii_lowercase();
    !key.is_empty() && words.split_ascii_whitespace().any(|word| key.contains(word))
}
