//! Notes and page text as prompts show them.

use crate::base::slice;
use crate::clients::Line;
use crate::rank::overlap;
use crate::research::record::{Note, Record, citations};
use crate::verify::{find_code, for_prompt};

pub const PAGE_LABEL: &str = "Page: ";
/// The notes that a planning prompt shows: the latest, so that a long job's prompts stop growing.
pub const RECENT_NOTES: usize = 120;
/// The share of a finding's terms in its quote above which it adds nothing.
const SAYS_THE_SAME: f32 = 0.85;

/// A note's quote, with backticks around whatever its finding shows to be code.
fn marked(note: &Note) -> String {
    let (mut marked, mut rest) = (String::new(), note.quote.as_str());
    for code in note.finding.split('`').skip(1).step_by(2).filter(|code| !code.is_empty()) {
        if let Some(at) = find_code(code, rest) {
            marked.extend([slice(rest, ..at), "`", code, "`"]);
            rest = slice(rest, at + code.len()..);
        }
    }
    marked + rest
}

/// How many of `ids` come from the same page before `id`. Notes are taken best first, so a prompt that is
/// short of room keeps each page's first ones.
fn rank(record: &Record, ids: &[usize], id: usize) -> usize {
    let source = |id: usize| record.note(id).map(|(note, _)| note.source);
    ids.iter().filter(|other| **other < id && source(**other) == source(id)).count()
}

/// One line for each finding: its notes' numbers and its words.
pub fn findings(record: &Record, all: &[usize]) -> Vec<Line> {
    let line = |(finding, ids): (&str, Vec<usize>)| {
        let best = ids.iter().map(|id| rank(record, all, *id)).min().unwrap_or_default();
        Line::new(best, format!("{} {finding}\n", citations(&ids)))
    };
    record.findings(all).into_iter().map(line).collect()
}

pub fn recent(record: &Record) -> Vec<Line> {
    let ids = record.note_ids();
    findings(record, ids.get(ids.len().saturating_sub(RECENT_NOTES)..).unwrap_or_default())
}

/// A line about the job itself, which ranks with each page's second note.
pub fn remark(text: String) -> Line {
    Line::new(1, text)
}

/// The pages' own words, under the source that they come from.
pub fn quoted(record: &Record, ids: &[usize]) -> Vec<Line> {
    let mut notes: Vec<_> = ids.iter().filter_map(|id| Some((id, record.note(*id)?))).collect();
    notes.sort_by_key(|(_, (note, _))| note.source);
    let mut lines = Vec::new();
    for (id, (note, source)) in notes {
        // A quote that opens with "it", or is in another language, needs its finding; a table row needs its header.
        let gloss = if overlap(&note.finding, &note.quote) < SAYS_THE_SAME {
            format!(" (in short: {})", note.finding)
        } else if source.title.starts_with(&note.context) {
            String::new()
        } else {
            format!(" (under: {})", note.context)
        };
        lines.push(Line {
            under: [format!("{PAGE_LABEL}{}\n", source.description()), String::new()],
            text: format!("[{id}] {}{gloss}\n", for_prompt(&marked(note))),
            rank: rank(record, ids, *id),
        });
    }
    lines
}
