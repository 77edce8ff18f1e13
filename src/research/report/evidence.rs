//! Quotes laid out as their pages had them, for a digest.

use crate::markdown::fence_for;
use crate::rank::Form;
use crate::research::record::Record;
use crate::verify::plain;

/// The notes `ids` under their pages' titles and headings, with lists, tables and listings whole.
pub fn evidence(record: &Record, ids: &[usize]) -> String {
    let mut text = String::new();
    let mut above = None;
    for (id, (note, source)) in ids.iter().filter_map(|id| Some((id, record.note(*id)?))) {
        let is_row = matches!(note.form, Form::Row(_));
        let heading =
            note.context.lines().next().filter(|line| !is_row || !line.contains('|')).unwrap_or_default();
        let (place, form) = above.replace(((note.source, heading), &note.form)).unzip();
        let form = form.filter(|_| place == Some((note.source, heading)));
        if form.is_none() {
            let names =
                [plain(&source.title, 120), heading.to_owned()].into_iter().filter(|it| !it.is_empty());
            text += &format!("\n### {}\n", literal(&names.collect::<Vec<_>>().join(" > ")));
        }
        let words = literal(&note.quote);
        text += &match &note.form {
            Form::Prose => format!("\n> {words} [{id}]\n"),
            Form::Item(marker) if matches!(form, Some(Form::Item(_))) => {
                format!("> {marker} {words} [{id}]\n")
            }
            Form::Item(marker) => format!("\n> {marker} {words} [{id}]\n"),
            Form::Row(_) if form == Some(&note.form) => format!("| {words} [{id}] |\n"),
            Form::Row(header) => {
                let rule = " --- |".repeat(header.matches('|').count() + 1);
                format!("\n| {} |\n|{rule}\n| {words} [{id}] |\n", literal(header))
            }
            Form::Code => format!("\n{0}\n{1}\n{0}\n[{id}]\n", fence_for(&note.quote), note.quote),
        };
    }
    text
}

/// A page's words, escaped so that none of them becomes a link, a citation, a tag or a code span.
pub fn literal(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if matches!(c, '[' | ']' | '<' | '`' | '\\') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}
