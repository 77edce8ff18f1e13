//! Computes each note's confidence from the other notes. A model has no say in it.
//!
//! - `high`: another site states the same finding in other words, and the two pages share no quote.
//! - `low`: another site states it with a different figure or with a negation.
//! - `medium`: neither.

use crate::base::Language;
use crate::rank::{near_duplicate, overlap};
use crate::research::record::{Confidence, Note, Record};
use crate::verify::conflicts;

/// The share of each finding's terms that must be in the other for the two to be one claim.
const SAME_CLAIM: f32 = 0.75;
/// The share of each quote's terms in the other above which one is a lightly edited copy.
const SAME_TEXT: f32 = 0.9;
/// The share of a finding's terms that a quote needs in order to count as stating it.
const STATES: f32 = 0.4;

fn alike(a: &str, b: &str, share: f32) -> bool {
    a == b || overlap(a, b) >= share && overlap(b, a) >= share
}

/// Adds `note`, and regrades it and the notes that make the same claim.
pub fn add(record: &mut Record, mut note: Note) {
    let site = |note: &Note| record.sources.get(note.source).map(|source| source.site());
    let mut verdicts = Vec::new();
    for (index, other) in record.notes.iter().enumerate() {
        if site(other) == site(&note) || !alike(&note.finding, &other.finding, SAME_CLAIM) {
            continue;
        }
        if conflicts(&note.finding, &other.finding) {
            verdicts.push((index, Confidence::Low));
        } else if states_its_finding(&note)
            && states_its_finding(other)
            && !is_reprint(record, &note, other.source)
        {
            verdicts.push((index, Confidence::High));
        }
    }
    for (index, verdict) in verdicts {
        note.confidence = regraded(note.confidence, verdict);
        if let Some(other) = record.notes.get_mut(index) {
            other.confidence = regraded(other.confidence, verdict);
            record.regraded.push(index);
        }
    }
    record.notes.push(note);
}

/// A dispute outweighs any agreement.
fn regraded(now: Confidence, verdict: Confidence) -> Confidence {
    if now == Confidence::Low { now } else { verdict }
}

/// A translation cannot be compared word by word; its figures have been checked already.
fn states_its_finding(note: &Note) -> bool {
    Language::of(&note.finding) != Language::of(&note.quote) || overlap(&note.finding, &note.quote) >= STATES
}

fn is_reprint(record: &Record, note: &Note, other_source: usize) -> bool {
    let quotes = |source: usize| {
        record.notes.iter().chain([note]).filter(move |note| note.source == source).map(|note| &note.quote)
    };
    let same = |a: &String, b: &String| {
        a.contains(b) || b.contains(a) || near_duplicate(a, b) || alike(a, b, SAME_TEXT)
    };
    quotes(note.source).any(|ours| quotes(other_source).any(|theirs| same(ours, theirs)))
}
