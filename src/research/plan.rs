//! The steps that decide what to look for: taking over what is known, the first plan, and each turn's review.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use url::Url;

use super::record::{Note, Phase, Question, Record, Search, Status};
use super::step::{Output, Step};
use super::{client, gather, notes};
use crate::crawl::guard;
use crate::evidence::{Budget, prefix};
use crate::failure::{Failure, failure};
use crate::prompts;
use crate::services::loose_json;
use crate::text::one_line;

const MOST_FIRST_QUESTIONS: usize = 5;
const MOST_FOLLOW_UPS: usize = 3;
const MOST_TOPIC_URLS: usize = 15;
const MOST_MISSING: usize = 8;
const LONGEST_QUERY: usize = 300;
/// The notes that a planning prompt shows: the latest, so that a long job's prompts stop growing.
const RECENT_NOTES: usize = 120;
const RECENT_SEARCHES: usize = 40;

#[derive(Deserialize)]
struct Planned {
    question: String,
    search: Option<String>,
    english: Option<String>,
}

/// Takes over from the job that this one continues, and reads the topic's own URLs.
pub async fn prepare(step: &Step) -> Result<(), Failure> {
    let (state, is_blank) = step.read(|record| (record.state.clone(), record.sources.is_empty()))?;
    if let Some(id) = state.request.continue_from.filter(|_| is_blank) {
        match client::record(&step.cx, Some(&state.owner), &id).await {
            // Not counted as progress, or a step that then crashes would never be given up.
            Ok(earlier) => step.runner.update(|record| inherit(record, earlier))?,
            Err(failure) => step.runner.update(|record| {
                record.state.warn(format!("The earlier job could not be opened. {failure}"))
            })?,
        }
    }
    let mut urls = topic_urls(&state.request.topic);
    let skipped = urls.split_off(urls.len().min(MOST_TOPIC_URLS)).len();
    gather::read_pages(step, &urls).await?;
    step.save(|record| {
        if skipped > 0 {
            record.state.warn(format!("Only the topic's first {MOST_TOPIC_URLS} addresses were read. Pass the other {skipped} in a job with continueFrom."));
        }
        let text = without_urls(&state.request.topic);
        record.state.questions.extend((!urls.is_empty()).then(|| Question {
            text,
            pages: urls,
            ..Question::default()
        }));
        record.state.phase = Phase::Plan;
    })
}

fn inherit(record: &mut Record, earlier: Record) {
    let mut renumbered = HashMap::new();
    // Only sources with notes come along. The others may be readable now, or useful for the new questions.
    for (index, source) in earlier.sources.into_iter().enumerate() {
        if record.state.request.filters.admit(&source.url)
            && earlier.notes.iter().any(|note| note.source == index)
        {
            record.sources.push(source);
            renumbered.insert(index, record.sources.len() - 1);
        }
    }
    let carry = |note: Note| Some(Note { source: *renumbered.get(&note.source)?, ..note });
    record.notes = earlier.notes.into_iter().filter_map(carry).collect();
    // A job that was cut short may have searched for something and never read the results.
    if earlier.state.status == Status::Done {
        record.state.searched = earlier.state.searched;
    }
    record.state.missing = earlier.state.missing;
    record.state.asked = vec![one_line(&earlier.state.request.topic, LONGEST_QUERY)];
}

/// The pieces of `topic` that start like a web address.
fn addresses(topic: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| c.is_whitespace() || "<>\"`，。；、（）「」«»“”".contains(c);
    topic.split(is_break).flat_map(|word| word.split("](")).filter_map(|word| {
        let start = ["https://", "http://"].iter().filter_map(|scheme| word.find(scheme)).min()?;
        let address = word.get(start..)?.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', ']', '？']);
        let closes_the_text = address.matches(')').count() > address.matches('(').count();
        Some(address.strip_suffix(')').filter(|_| closes_the_text).unwrap_or(address))
    })
}

fn topic_urls(topic: &str) -> Vec<Url> {
    let mut urls = Vec::new();
    for url in addresses(topic).filter_map(|address| guard::parse_address(address).ok()) {
        if !urls.contains(&url) {
            urls.push(url);
        }
    }
    urls
}

/// Whether `topic` holds an address with a password, which would be stored and sent to the model.
pub fn holds_password(topic: &str) -> bool {
    addresses(topic).filter_map(|address| Url::parse(address).ok()).any(|url| url.password().is_some())
}

fn without_urls(topic: &str) -> String {
    one_line(
        &addresses(topic).fold(topic.to_owned(), |text, address| text.replace(address, " ")),
        LONGEST_QUERY,
    )
}

pub async fn plan(step: &Step) -> Result<(), Failure> {
    let known = known(step)?;
    let reply = step.ask(prompts::PLAN, &[("known", &known)], Output::Json(900)).await?;
    step.save(|record| {
        let text = match reply {
            Some(Ok(answer)) => answer.text,
            Some(Err(failure)) => {
                record.state.fall_short(failure);
                String::new()
            }
            None => {
                record.state.digest = true;
                String::new()
            }
        };
        let mut questions = questions(record, &text, MOST_FIRST_QUESTIONS);
        let scope = loose_json::field::<String>(&text, "scope").map(|scope| scope.to_lowercase());
        record.state.broad = scope.map_or(questions.len() > MOST_FOLLOW_UPS, |scope| scope == "broad");
        let has_material = !record.notes.is_empty() || !record.state.questions.is_empty();
        if questions.is_empty() && !(has_material && loose_json::is_empty_list(&text, "questions")) {
            let text = without_urls(&record.state.request.topic);
            questions.extend(question(record, Planned { question: text, search: None, english: None }));
        }
        record.state.missing.clear();
        begin_turn(record, questions);
    })
}

/// What the planner should not ask for again.
fn known(step: &Step) -> Result<String, Failure> {
    let (mut known, given) = step.read(|record| {
        let state = &record.state;
        let mut known = String::new();
        if !record.notes.is_empty() {
            known = format!(
                "This continues research on: {}\nAlready known:\n{}",
                state.asked.join(" "),
                recent_notes(record)
            );
            known.extend(state.missing.iter().map(|gap| format!("Still open: {gap}\n")));
        }
        let given = state.questions.iter().flat_map(|question| &question.pages);
        (known, given.filter_map(|url| gather::source_index(record, url)).collect::<Vec<_>>())
    })?;
    for text in given.into_iter().filter_map(|source| gather::page_text(step, source).transpose()) {
        known += &format!(
            "A page in the request, which will be read, begins: {}\n",
            one_line(prefix(&text?, Budget::chars(600)), 600)
        );
    }
    Ok(known)
}

fn recent_notes(record: &Record) -> String {
    let ids = record.note_ids();
    notes::listing(record, ids.get(ids.len().saturating_sub(RECENT_NOTES)..).unwrap_or_default())
}

fn questions(record: &Record, reply: &str, most: usize) -> Vec<Question> {
    let mut planned = loose_json::items::<Planned>(reply);
    let bare = loose_json::field::<Vec<String>>(reply, "questions").unwrap_or_default();
    planned.extend(bare.into_iter().map(|question| Planned { question, search: None, english: None }));
    let mut questions: Vec<Question> = Vec::new();
    for mut question in planned.into_iter().filter_map(|planned| question(record, planned)) {
        question.searches.retain(|search| {
            !questions.iter().flat_map(|other| &other.searches).any(|other| other.query == search.query)
        });
        if !question.searches.is_empty() && questions.len() < most {
            questions.push(question);
        }
    }
    questions
}

/// `None` if all of it has been searched for already.
fn question(record: &Record, planned: Planned) -> Option<Question> {
    let has_words = |text: &String| text.chars().any(char::is_alphanumeric);
    let native = planned.search.filter(has_words).unwrap_or_else(|| planned.question.clone());
    let mut queries: Vec<_> = [Some(native), planned.english]
        .into_iter()
        .flatten()
        .filter(has_words)
        .map(|query| one_line(&query, LONGEST_QUERY))
        .collect();
    queries.dedup_by_key(|query| query.to_lowercase());
    queries.retain(|query| {
        !record.state.searched.iter().any(|done| done.to_lowercase() == query.to_lowercase())
    });
    let searches: Vec<_> = queries.into_iter().map(|query| Search { query, hits: None }).collect();
    (!searches.is_empty()).then(|| Question {
        text: notes::plain(&planned.question, LONGEST_QUERY),
        searches,
        ..Question::default()
    })
}

fn begin_turn(record: &mut Record, questions: Vec<Question>) {
    let state = &mut record.state;
    state.questions.extend(questions);
    state.notes_before_turn = record.notes.len();
    state.turns += usize::from(!state.questions.is_empty());
    state.phase = if state.questions.is_empty() { Phase::Outline } else { Phase::Search };
}

pub async fn review(step: &Step) -> Result<(), Failure> {
    let (goal, searches, notes) = step.read(|record| {
        let state = &record.state;
        let goal = match state.request.words {
            Some(words) => format!("a report of {words} words, which takes about {} notes", words / 60),
            None if state.broad => {
                "a thorough report, which takes about 50 notes from 10 or more sources".to_owned()
            }
            None => "a short, complete answer".to_owned(),
        };
        let sources = record.notes.iter().map(|note| note.source).collect::<HashSet<_>>().len();
        let searches: String = state
            .searched
            .iter()
            .rev()
            .take(RECENT_SEARCHES)
            .rev()
            .map(|query| format!("- {query}\n"))
            .collect();
        (
            format!("{goal}; so far there are {} notes from {sources} sources", record.notes.len()),
            searches,
            recent_notes(record),
        )
    })?;
    let values = [
        ("goal", goal.as_str()),
        ("count", &MOST_FOLLOW_UPS.to_string()),
        ("searches", &searches),
        ("notes", &notes),
    ];
    let reply = step.ask(prompts::REVIEW, &values, Output::Json(800)).await?;
    step.save(|record| {
        let text = reply.transpose().unwrap_or_else(|failure| {
            record.state.fall_short(failure);
            None
        });
        let text = text.map(|answer| answer.text).unwrap_or_default();
        if let Some(missing) = loose_json::field::<Vec<String>>(&text, "missing") {
            record.state.missing =
                missing.iter().take(MOST_MISSING).map(|gap| notes::plain(gap, LONGEST_QUERY)).collect();
        }
        let mut questions = questions(record, &text, MOST_FOLLOW_UPS);
        let cap = step.cx.settings.research_max_searches;
        if !questions.is_empty() && record.state.searches_charged >= cap {
            record.state.fall_short(search_cap_reached(cap));
            if record.state.missing.is_empty() {
                record.state.missing.extend(questions.iter().map(|question| question.text.clone()));
            }
            questions.clear();
        }
        begin_turn(record, questions);
    })
}

pub fn search_cap_reached(cap: u64) -> Failure {
    failure!("The job reached its budget of {cap} searches (RESEARCH_MAX_SEARCHES).")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_found_in_running_text() {
        let topic = "See https://a.example/x, [b](https://b.example/y_(z)). 看https://c.example/中文，好 (http://d.example/).";
        let found: Vec<_> = addresses(topic).collect();
        assert_eq!(
            found,
            ["https://a.example/x", "https://b.example/y_(z)", "https://c.example/中文", "http://d.example/"]
        );
    }
}
