//! The steps that write: an outline that gives each note to one section, then all sections at once.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use serde::Deserialize;

use super::labels::Labels;
use super::notes::{for_prompt, listing, plain};
use super::record::{Confidence, Phase, Record, Section, SectionKind, Status};
use super::step::{Output, Step};
use crate::evidence::{check_citations, overlap, supported};
use crate::failure::{Failure, failure};
use crate::prompts;
use crate::services::loose_json::{self, Numbers};

const PAGE_LABEL: &str = "Page: ";
const BROAD_WORDS: usize = 2400;
/// Up to here a report is one answer with no sections.
const SHORT_WORDS: usize = 400;
const OVERVIEW_WORDS: usize = 250;
/// Short sections are written side by side, which is what makes a long report quick.
const SECTION_WORDS: usize = 380;
const MOST_SECTIONS: usize = 20;
/// What one note can carry before the text turns to padding.
const WORDS_A_NOTE: usize = 80;
/// The share of a finding's terms in its quote above which it adds nothing.
const SAYS_THE_SAME: f32 = 0.85;
/// With their retries, these fit one invocation's 50 requests.
const SECTIONS_A_STEP: usize = 12;
/// The most notes that one prompt lists.
const MOST_LISTED: usize = 300;

#[derive(Deserialize)]
struct Outlined {
    heading: String,
    notes: Numbers,
}

fn target_words(record: &Record) -> usize {
    record.state.request.words.unwrap_or(if record.state.broad { BROAD_WORDS } else { 0 })
}

/// What the job may still reserve. Until it writes, the cost of writing is held back.
pub fn tokens_available(record: &Record, cap: u64) -> u64 {
    let writing = 10_000 + 8 * target_words(record) as u64 + 150 * record.notes.len() as u64;
    let held =
        if matches!(record.state.phase, Phase::Outline | Phase::Write) { 0 } else { writing.min(cap / 2) };
    (cap - held).saturating_sub(record.state.tokens_charged)
}

/// At most `MOST_LISTED` ids, spread over the whole job.
fn sample(record: &Record) -> Vec<usize> {
    record.note_ids().into_iter().step_by(record.notes.len().div_ceil(MOST_LISTED).max(1)).collect()
}

pub async fn outline(step: &Step) -> Result<(), Failure> {
    let (ids, words, is_digest) =
        step.read(|record| (sample(record), target_words(record), record.state.digest))?;
    if ids.is_empty() || is_digest {
        return step.save(finish);
    }
    let words = words.min(ids.len() * WORDS_A_NOTE);
    let count = words.saturating_sub(OVERVIEW_WORDS).div_ceil(SECTION_WORDS).clamp(1, MOST_SECTIONS);
    let notes = step.read(|record| listing(record, &ids))?;
    let output = Output::Json(u32::try_from(300 + 50 * count + 5 * ids.len()).unwrap_or(u32::MAX));
    let values = [("count", count.to_string()), ("notes", notes)];
    let values = values.each_ref().map(|(name, value)| (*name, value.as_str()));
    let reply = if words > SHORT_WORDS { step.ask(prompts::OUTLINE, &values, output).await? } else { None };
    step.save(|record| {
        let mut sections = Vec::new();
        if let Some(reply) = reply {
            let text = reply.map(|answer| answer.text).unwrap_or_default();
            record.state.title =
                loose_json::field::<String>(&text, "title").and_then(|title| heading(record, &title));
            sections = themes(record, &text, count, words - OVERVIEW_WORDS);
            sections.extend(disagreements(record, &text));
        }
        let words = if sections.is_empty() { words } else { OVERVIEW_WORDS };
        sections.insert(
            0,
            Section { heading: String::new(), notes: ids, words, text: None, kind: SectionKind::Overview },
        );
        record.state.sections = sections;
        record.state.phase = Phase::Write;
    })
}

/// A title or heading, unless it states a figure that nothing supports.
fn heading(record: &Record, text: &str) -> Option<String> {
    let heading = plain(text.trim_start_matches(['#', ' ']), 150);
    let known: Vec<_> = record
        .notes
        .iter()
        .map(|note| note.quote.as_str())
        .chain([record.state.request.topic.as_str()])
        .collect();
    (!heading.is_empty() && supported(&heading, &known)).then_some(heading)
}

fn themes(record: &Record, reply: &str, count: usize, words: usize) -> Vec<Section> {
    let labels = Labels::of(record.state.language);
    let mut free: BTreeSet<_> = record.note_ids().into_iter().collect();
    let mut groups = Vec::new();
    for outlined in loose_json::items::<Outlined>(reply).into_iter().take(MOST_SECTIONS) {
        // Notes that state one finding stay together, however many of them the model named.
        let findings: Vec<_> = outlined
            .notes
            .0
            .iter()
            .filter_map(|id| record.note(*id))
            .map(|(note, _)| &note.finding)
            .collect();
        let notes: Vec<_> = free
            .extract_if(.., |id| record.note(*id).is_some_and(|(note, _)| findings.contains(&&note.finding)))
            .collect();
        groups.extend((!notes.is_empty()).then(|| (heading(record, &outlined.heading), notes)));
    }
    if groups.is_empty() {
        // Notes were taken question by question, so runs of them are roughly themes.
        let ids = sample(record);
        groups.extend(ids.chunks(ids.len().div_ceil(count).max(1)).map(|notes| (None, notes.to_vec())));
    }
    let total: usize = groups.iter().map(|(_, notes)| notes.len()).sum();
    let even = words / groups.len().max(1);
    (1..)
        .zip(groups)
        .map(|(number, (heading, notes))| Section {
            heading: heading.unwrap_or_else(|| format!("{} {number}", labels.part)),
            // Half by its notes and half evenly, since the longest section sets the waiting time.
            words: (words * notes.len() / total.max(1)).midpoint(even).min(notes.len() * WORDS_A_NOTE),
            notes,
            text: None,
            kind: SectionKind::Theme,
        })
        .collect()
}

fn disagreements(record: &Record, reply: &str) -> Option<Section> {
    let Numbers(named) = loose_json::field(reply, "disputes").unwrap_or_default();
    let is_disputed = |id: &usize| {
        named.contains(id) || record.note(*id).is_some_and(|(note, _)| note.confidence == Confidence::Low)
    };
    let notes: Vec<_> = record.note_ids().into_iter().filter(is_disputed).take(20).collect();
    let heading = Labels::of(record.state.language).disagreements.to_owned();
    (notes.len() >= 2).then(|| Section {
        heading,
        words: (notes.len() * 30).min(250),
        notes,
        text: None,
        kind: SectionKind::Disagreements,
    })
}

pub async fn write(step: &Step) -> Result<(), Failure> {
    let sections = step.read(|record| record.state.sections.clone())?;
    let unwritten: Vec<_> =
        sections.iter().enumerate().filter(|(_, section)| section.text.is_none()).collect();
    let writing = unwritten
        .iter()
        .take(SECTIONS_A_STEP)
        .map(|(index, section)| write_section(step, *index, section, &sections));
    try_join_all(writing).await?;
    if unwritten.len() <= SECTIONS_A_STEP { step.save(finish) } else { Ok(()) }
}

async fn write_section(step: &Step, index: usize, section: &Section, all: &[Section]) -> Result<(), Failure> {
    // Russian takes up to three tokens a word, citations included.
    let output = Output::Prose(u32::try_from(section.words.max(OVERVIEW_WORDS) * 4).unwrap_or(u32::MAX));
    let reply = if section.kind == SectionKind::Overview {
        let shape = match section.words {
            _ if all.len() > 1 => "Give a summary of about 100 words, then the 4 to 6 key findings as a list, one short line each.".to_owned(),
            0 => "Give a short answer, of 150 words at most.".to_owned(),
            words => format!("Give an answer of about {words} words."),
        };
        let notes = step.read(|record| {
            if all.len() > 1 { listing(record, &section.notes) } else { quoted(record, &section.notes) }
        })?;
        step.ask(prompts::OVERVIEW, &[("shape", &shape), ("notes", &notes)], output).await?
    } else {
        let others: Vec<_> = all
            .iter()
            .map(|other| other.heading.as_str())
            .filter(|other| !other.is_empty() && *other != section.heading)
            .collect();
        let notes = step.read(|record| quoted(record, &section.notes))?;
        let values = [
            ("heading", section.heading.as_str()),
            ("others", &others.join("; ")),
            ("words", &section.words.to_string()),
            ("notes", &notes),
        ];
        step.ask(prompts::SECTION, &values, output).await?
    };
    step.save(|record| {
        let reply =
            reply.unwrap_or_else(|| Err(failure!("The research model is no longer configured (LLM_MODEL).")));
        let text = reply.and_then(|answer| checked(record, answer.whole_sentences()));
        // An empty text stands for a section that is shown as its notes.
        let text = text.map_err(|failure| record.state.fall_short(failure)).unwrap_or_default();
        if let Some(section) = record.state.sections.get_mut(index) {
            section.text = Some(text);
        }
    })
}

/// The pages' own words, under the source that they come from.
fn quoted(record: &Record, ids: &[usize]) -> String {
    let mut notes: Vec<_> = ids.iter().filter_map(|id| Some((id, record.note(*id)?))).collect();
    notes.sort_by_key(|(_, (note, _))| note.source);
    let mut listing = String::new();
    let mut page = None;
    for (id, (note, source)) in notes {
        if page.replace(note.source) != Some(note.source) {
            listing += &format!("{PAGE_LABEL}{}\n", source.description());
        }
        // A quote that opens with "it", or is in another language, needs its finding; a table row needs its header.
        let gloss = if overlap(&note.finding, &note.quote) < SAYS_THE_SAME {
            format!(" (in short: {})", note.finding)
        } else if source.title.starts_with(&note.context) {
            String::new()
        } else {
            format!(" (under: {})", note.context)
        };
        listing += &format!("[{id}] {}{gloss}\n", for_prompt(&note.quote));
    }
    listing
}

fn checked(record: &Record, markdown: &str) -> Result<String, Failure> {
    let quotes = (1..).zip(&record.notes).map(|(id, note)| (id, record.evidence(note))).collect();
    let checked = check_citations(
        &without_headings(markdown),
        &quotes,
        &record.state.request.topic,
        record.state.language,
    );
    // A weak model hands its prompt back, numbers and all.
    if checked.cited.is_empty() || markdown.lines().any(|line| line.starts_with(PAGE_LABEL)) {
        return Err(failure!(
            "The model cited no note or only repeated them, so the notes are given instead. Try another LLM_MODEL."
        ));
    }
    Ok(checked.text)
}

/// The report's structure is the code's: an opening heading goes, later ones sink below the section's own,
/// and a code block that was left open is closed.
fn without_headings(markdown: &str) -> String {
    let markdown = markdown.strip_prefix("```markdown").map_or(markdown, |inner| inner.trim_end_matches('`'));
    let mut in_code = false;
    let mut text = String::new();
    for line in markdown.trim().lines() {
        in_code ^= line.trim_start().starts_with("```");
        match line.trim_start_matches('#').strip_prefix(' ').filter(|_| !in_code && line.starts_with('#')) {
            Some(_) if text.is_empty() => {}
            Some(heading) => text += &format!("### {heading}\n"),
            None => text += &format!("{line}\n"),
        }
    }
    format!("{}{}", text.trim(), if in_code { "\n```" } else { "" })
}

fn finish(record: &mut Record) {
    record.end(if record.state.shortfall.is_some() { Status::Partial } else { Status::Done });
}
