//! Takes what can be used from a model's JSON, which may be fenced, wrapped in talk, malformed or cut off.
//!
//! Nothing parses the reply as a whole. Each field or item is parsed where it starts, so damage
//! elsewhere does not reach it.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Far more than any reply that was asked for; it bounds the work on one that rambles.
const MOST_STARTS: usize = 2000;
const LONGEST_SPAN: usize = 200;

fn parse_opening<T: DeserializeOwned>(text: &str) -> Option<T> {
    T::deserialize(&mut serde_json::Deserializer::from_str(text)).ok()
}

/// The text after each `"name":`.
fn values<'a>(text: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let key = format!("\"{name}\"");
    let starts: Vec<_> =
        text.match_indices(&key).take(MOST_STARTS).map(|(start, _)| start + key.len()).collect();
    starts.into_iter().filter_map(|start| text.get(start..)?.trim_start().strip_prefix(':'))
}

/// The first well-formed value of the field `name`, at any depth.
pub fn field<T: DeserializeOwned>(text: &str, name: &str) -> Option<T> {
    values(text, name).find_map(parse_opening)
}

/// Every complete object that reads as a `T`.
pub fn items<T: DeserializeOwned>(text: &str) -> Vec<T> {
    let starts = text.match_indices('{').take(MOST_STARTS);
    starts.filter_map(|(start, _)| parse_opening(text.get(start..)?)).collect()
}

/// Whether the field is there, readable or not, and is not `null`.
pub fn has(text: &str, name: &str) -> bool {
    values(text, name).any(|value| !value.trim_start().starts_with("null"))
}

/// Whether the model answered with an empty list, which is an answer, unlike a list that cannot be read.
pub fn is_empty_list(text: &str, name: &str) -> bool {
    field::<Vec<Value>>(text, name).is_some_and(|list| list.is_empty())
}

/// Item numbers as models write them: `[1, 2]`, `["1", "S2"]`, `"1, 2"`, `"1-3"` or `1`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers(pub Vec<usize>);

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(spans_of(&Value::deserialize(input)?).into_iter().flatten().collect()))
    }
}

fn spans_of(value: &Value) -> Vec<RangeInclusive<usize>> {
    match value {
        Value::Array(items) => items.iter().flat_map(spans_of).take(MOST_STARTS).collect(),
        // An object's strings are remarks, whose figures are no item numbers.
        Value::Object(fields) => {
            fields.values().filter(|field| !field.is_string()).flat_map(spans_of).collect()
        }
        other => spans_in(&other.to_string()),
    }
}

fn spans_in(written: &str) -> Vec<RangeInclusive<usize>> {
    let number = |text: &str| text.trim_end_matches(".0").parse::<usize>().ok();
    let span = |text: &str| {
        let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
        let first = number(first)?;
        Some(first..=number(last).unwrap_or(first).clamp(first, first.saturating_add(LONGEST_SPAN)))
    };
    written
        .split(|c: char| !c.is_ascii_digit() && !".-–".contains(c))
        .filter_map(span)
        .take(MOST_STARTS)
        .collect()
}

/// The item numbers and spans in the field `name`, even if its list has a stray comma or no end.
pub fn spans(text: &str, name: &str) -> Vec<RangeInclusive<usize>> {
    let damaged = |value: &str| {
        let list = value.trim_start().strip_prefix('[')?;
        list.split([']', '}', ':']).next().map(spans_in)
    };
    let whole = field(text, name).map(|value| spans_of(&value));
    whole.or_else(|| values(text, name).find_map(damaged)).unwrap_or_default()
}

pub fn numbers(text: &str, name: &str) -> Vec<usize> {
    spans(text, name).into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    struct Entry {
        at: Numbers,
    }

    #[test]
    fn whole_items_survive_fences_stray_commas_and_a_cut() {
        let reply = "Sure!\n```json\n{\"kind\" : \"a\", \"items\": [{\"at\": [1, \"S2\"]},, {\"at\": 3.0}, {\"at\": [4";
        let whole = [vec![1, 2], vec![3]].map(|numbers| Entry { at: Numbers(numbers) });
        assert_eq!(items::<Entry>(reply), whole);
        assert_eq!(field::<String>(reply, "kind").as_deref(), Some("a"));
        for damaged in [r#"{"at": [1, 2,], "to": [3]}"#, r#"{"at": [1, 2"#, r#"{"at": [1, 2, "to": [3]}"#] {
            assert_eq!(numbers(damaged, "at"), [1, 2], "{damaged}");
        }
        assert_eq!(numbers(r#"{"at": [{"id": 3, "why": "rose 12%"}, {"ids": [4, 5]}]}"#, "at"), [3, 4, 5]);
        assert_eq!(spans(r#"{"at": [2, "4-6", 8-9, "9-3", -1]}"#, "at"), [2..=2, 4..=6, 8..=9, 9..=9]);
        assert!(!is_empty_list(reply, "items"));
        assert!(is_empty_list("{\"items\": [ ]}", "items"));
    }
}
