//! Parses JSON from outside. A megabyte of brackets would take a hundred as a tree, so the values are counted first.

use serde::de::Error;
use serde_json::Value;

use super::text;

const MOST_VALUES: usize = 50_000;
/// Ids, and most addresses, are shorter and so stay whole.
const SHORTEST_CUT_STRING: usize = 100;

pub fn parse(text: &[u8]) -> serde_json::Result<Value> {
    if text.len() > MOST_VALUES && count_values(text) > MOST_VALUES {
        return Err(Error::custom(format!("it has more than the limit of {MOST_VALUES} values")));
    }
    serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text))
}

/// About the memory that `text` takes once it is parsed.
pub fn footprint(text: &[u8]) -> usize {
    text.len() + 100 * count_values(text)
}

fn count_values(text: &[u8]) -> usize {
    let (mut count, mut in_string) = (0, false);
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' | b',' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// Cuts every string and list to `longest` items, and keeps the shape.
pub fn shorten(value: &mut Value, longest: usize) {
    match value {
        Value::String(words) => {
            let rest = text::from_char(words, longest.max(SHORTEST_CUT_STRING)).len();
            if rest > 0 {
                words.replace_range(words.len() - rest.., "…");
            }
        }
        Value::Array(items) => {
            items.truncate(longest.max(1));
            items.iter_mut().for_each(|item| shorten(item, longest));
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| shorten(field, longest)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_values_are_refused_but_a_long_string_is_not() {
        let error = parse(format!("[{}0]", "[],".repeat(MOST_VALUES)).as_bytes()).unwrap_err();
        assert!(error.to_string().contains("limit"));
        assert!(parse(format!("\"\\\"{}\"", "[],".repeat(MOST_VALUES)).as_bytes()).unwrap().is_string());
    }
}
