//! The step between turns, which decides what is still missing.
//!
//! Listing the notes is most of its cost. While a long report still lacks many, it shows only the leading
//! ones. Once there are enough, one call reads them all, and either asks on or gives the outline.

use std::collections::HashSet;

use super::gather::search_cap_reached;
use super::listing::{self, RECENT_NOTES};
use super::outline::{self, Outline};
use super::questions;
use super::record::{Confidence, Note, Question, Record};
use super::step::{Output, Step, text_of};
use crate::failure::Failure;
use crate::prompts;

const MOST_FOLLOW_UPS: usize = 3;
const RECENT_SEARCHES: usize = 40;
const BROAD_NOTES: usize = 50;
const WORDS_A_WANTED_NOTE: usize = 60;
/// Fewer notes than this are cheap enough to list whole.
const FEW_NOTES: usize = 20;
/// One in this many of a page's notes leads.
const LEADING: usize = 3;
const REPLY_TOKENS: u32 = 800;

pub async fn review(step: &Step) -> Result<(), Failure> {
    let (outline, searches, notes, wanted) = step
        .read(|record| (Outline::of(record), searches(record), record.notes.len(), wanted_notes(record)))?;
    let most = MOST_FOLLOW_UPS.to_string();
    let values = [("most", most.as_str()), ("searches", &searches)];
    if outline.has_sections() && (wanted..=RECENT_NOTES).contains(&notes) {
        return ask_or_outline(step, &outline, &values).await;
    }
    let is_abridged = outline.has_sections() && (FEW_NOTES..wanted).contains(&notes);
    let (goal, listed) = step.read(|record| {
        let ids = if is_abridged { leading(record) } else { record.note_ids() };
        (goal(record, is_abridged), listing::recent(record, &ids))
    })?;
    let values = [values, [("goal", &goal), ("notes", &listed)]].concat();
    let reply = step.ask(prompts::REVIEW, &values, Output::Json(REPLY_TOKENS)).await?;
    step.save(|record| {
        let text = text_of(reply, record);
        // What seems missing may be in a note that was not shown. The outline will see them all.
        if is_abridged {
            record.state.missing.clear();
        } else {
            questions::note_gaps(record, &text);
        }
        let questions = follow_ups(step, record, &text);
        questions::begin_turn(record, questions);
    })
}

async fn ask_or_outline(step: &Step, outline: &Outline, values: &[(&str, &str)]) -> Result<(), Failure> {
    let template = prompts::OUTLINE.replace("{{follow_up}}", prompts::FOLLOW_UP);
    let reply = outline.ask(step, &template, values, REPLY_TOKENS).await?;
    step.save(|record| {
        let text = text_of(reply, record);
        questions::note_gaps(record, &text);
        let questions = follow_ups(step, record, &text);
        if questions.is_empty() && outline::is_in(&text) {
            outline.apply(record, &text);
        } else {
            questions::begin_turn(record, questions);
        }
    })
}

fn wanted_notes(record: &Record) -> usize {
    record.state.request.words.map_or(BROAD_NOTES, |words| words / WORDS_A_WANTED_NOTE)
}

fn goal(record: &Record, is_abridged: bool) -> String {
    let notes = wanted_notes(record);
    let goal = match record.state.request.words {
        Some(words) => format!("a report of {words} words, which takes about {notes} notes"),
        None if record.state.broad => {
            format!("a thorough report, which takes about {notes} notes from 10 or more sources")
        }
        None => "a short, complete answer".to_owned(),
    };
    let sources = record.notes.iter().map(|note| note.source).collect::<HashSet<_>>().len();
    let shown = if is_abridged { ", of which you see the main ones" } else { "" };
    format!("{goal}; so far there are {} notes from {sources} sources{shown}", record.notes.len())
}

fn searches(record: &Record) -> String {
    let recent = record.state.searched.iter().rev().take(RECENT_SEARCHES).rev();
    recent.fold("Searches so far:".to_owned(), |list, query| format!("{list}\n- {query}"))
}

/// The first notes of each page, which the model took as the most useful, and all that are disputed.
fn leading(record: &Record) -> Vec<usize> {
    let leads = |index: usize| {
        let note = record.notes.get(index)?;
        let of_page = |notes: &[Note]| notes.iter().filter(|other| other.source == note.source).count();
        let is_early = of_page(record.notes.get(..index)?) * LEADING < of_page(&record.notes);
        (is_early || note.confidence == Confidence::Low).then_some(index + 1)
    };
    (0..record.notes.len()).filter_map(leads).collect()
}

/// The reply's questions, unless the job may search no more.
fn follow_ups(step: &Step, record: &mut Record, reply: &str) -> Vec<Question> {
    let questions = questions::asked_in(record, reply, MOST_FOLLOW_UPS);
    let cap = step.cx.settings.research_max_searches;
    if questions.is_empty() || record.state.searches_charged < cap {
        return questions;
    }
    record.state.fall_short(search_cap_reached(cap));
    if record.state.missing.is_empty() {
        record.state.missing.extend(questions.into_iter().map(|question| question.text));
    }
    Vec::new()
}
