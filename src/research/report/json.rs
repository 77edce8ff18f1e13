//! A job as the JSON object of the public interface.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::text::Report;
use crate::research::record::Record;

/// Everything but the report's text, with the notes `ids` and their sources.
pub fn summary_json(record: &Record, ids: &BTreeSet<usize>, report_url: &str) -> Map<String, Value> {
    let note = |id: &usize| {
        let (note, source) = record.note(*id)?;
        Some(
            json!({ "id": id, "finding": note.finding, "quote": note.quote, "url": source.url, "confidence": note.confidence }),
        )
    };
    let source = |index: usize| {
        let source = record.sources.get(index)?;
        let fields = [("id", json!(index + 1)), ("title", json!(source.title)), ("url", json!(source.url))];
        Some(
            fields
                .into_iter()
                .chain(source.published.iter().map(|date| ("published", json!(date))))
                .collect(),
        )
    };
    let state = &record.state;
    let fields = [
        ("id", json!(state.id)),
        ("status", json!(state.status)),
        ("topic", json!(state.request.topic)),
        ("reportUrl", json!(report_url)),
        ("notes", ids.iter().filter_map(note).collect()),
        (
            "sources",
            Value::Array(
                Report::draft(record)
                    .by_source(ids)
                    .into_iter()
                    .filter_map(|(index, _)| source(index))
                    .collect(),
            ),
        ),
        ("turnsUsed", json!(state.turns)),
        ("usage", json!(state.usage)),
        ("warnings", json!(state.warnings)),
    ];
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}
