//! The step between turns, which decides what is still missing.
//!
//! Listing the notes is most of its cost, and an outline needs the same list. So once there are enough
//! notes for a long report, one call either asks on or gives the outline.

use std::collections::HashSet;

use super::gather::search_cap_reached;
use super::listing::{self, RECENT_NOTES};
use super::outline::{self, Outline};
use super::{gaps, questions};
use crate::base::Failure;
use crate::clients::{Line, prompts};
use crate::research::model::{Output, text_of};
use crate::research::record::{Question, Record};
use crate::research::step::Step;

const MOST_FOLLOW_UPS: usize = 3;
const RECENT_SEARCHES: usize = 40;
/// A report has enough notes once there is one for this many of its words.
const WORDS_A_WANTED_NOTE: usize = 40;
const REPLY_TOKENS: u32 = 1000;

pub async fn review(step: &Step) -> Result<(), Failure> {
    let (outline, searches, notes, wanted) = step
        .read(|record| (Outline::of(record), searches(record), record.notes.len(), wanted_notes(record)))?;
    let most = MOST_FOLLOW_UPS.to_string();
    let (most, searches) = (("most", most.as_str()), ("searches", searches.as_slice()));
    let may_outline = outline.has_sections() && (wanted..=RECENT_NOTES).contains(&notes);
    // A job that had enough notes before its last turn has had its chance to close gaps.
    let is_over = |record: &Record| {
        !may_search(step, record) || record.state.notes_before_turn >= wanted && record.state.turns > 1
    };
    if notes >= wanted && outline.has_sections() && step.read(is_over)? {
        return outline::outline(step).await;
    }
    let reply = if may_outline {
        let template = prompts::OUTLINE.replace("{{follow_up}}", prompts::FOLLOW_UP);
        outline.ask(step, &template, &[most], &[searches], REPLY_TOKENS).await?
    } else {
        let (goal, listed) = step.read(|record| (goal(record), listing::recent(record)))?;
        let lists = [("notes", listed.as_slice()), searches];
        step.ask(prompts::REVIEW, &[most, ("goal", &goal)], &lists, Output::Json(REPLY_TOKENS)).await?
    };
    step.save(|record| {
        let is_whole = matches!(&reply, Some(Ok(answer)) if answer.cut.is_none());
        let text = text_of(reply, record);
        gaps::note(record, &text);
        let questions = follow_ups(step, record, &text);
        // A short answer needs no outline.
        let is_shaped = if outline.has_sections() { may_outline && outline::is_in(&text) } else { notes > 0 };
        if is_shaped && is_whole && questions.is_empty() {
            outline.apply(record, &text);
        } else {
            questions::begin_turn(record, questions);
        }
    })
}

fn wanted_notes(record: &Record) -> usize {
    outline::target_words(record) / WORDS_A_WANTED_NOTE
}

fn goal(record: &Record) -> String {
    let notes = wanted_notes(record);
    let goal = match record.state.request.words {
        Some(words) => format!("a report of {words} words, which takes about {notes} notes"),
        None if record.state.broad => {
            format!("a thorough report, which takes about {notes} notes from 10 or more sources")
        }
        None => "a short, complete answer".to_owned(),
    };
    let sources = record.notes.iter().map(|note| note.source).collect::<HashSet<_>>().len();
    format!("{goal}; so far there are {} notes from {sources} sources", record.notes.len())
}

/// The oldest go first when room is short, since code drops a repeated search anyway.
fn searches(record: &Record) -> Vec<Line> {
    let recent = record.state.searched.iter().rev().take(RECENT_SEARCHES).enumerate().rev();
    let under = || ["Searches so far:\n".to_owned(), String::new()];
    recent.map(|(age, query)| Line { under: under(), text: format!("- {query}\n"), rank: age }).collect()
}

fn may_search(step: &Step, record: &Record) -> bool {
    record.state.searches_charged < step.cx.settings.research_max_searches
}

/// The reply's questions, unless the job may search no more.
fn follow_ups(step: &Step, record: &mut Record, reply: &str) -> Vec<Question> {
    let questions = questions::asked_in(record, reply, MOST_FOLLOW_UPS);
    if questions.is_empty() || may_search(step, record) {
        return questions;
    }
    record.state.fall_short(search_cap_reached(step.cx.settings.research_max_searches));
    if record.state.missing.is_empty() {
        record.state.missing.extend(questions.into_iter().map(|question| question.text));
    }
    Vec::new()
}
