//! A model's questions as the next turn's work.

use serde::Deserialize;

use crate::base::one_line;
use crate::clients::loose_json;
use crate::research::record::{Phase, Question, Record, Search};
use crate::verify::plain;

pub const LONGEST_QUERY: usize = 300;
const MOST_MISSING: usize = 8;

#[derive(Deserialize)]
struct Planned {
    question: String,
    search: Option<String>,
    english: Option<String>,
}

impl Planned {
    fn bare(question: String) -> Self {
        Self { question, search: None, english: None }
    }
}

/// A question that is its own search. `None` if that has been made already.
pub fn verbatim(record: &Record, text: String) -> Option<Question> {
    question(record, Planned::bare(text))
}

/// The first `most` questions of a reply that bring a new search.
pub fn asked_in(record: &Record, reply: &str, most: usize) -> Vec<Question> {
    let mut planned = loose_json::items::<Planned>(reply);
    let bare = loose_json::field::<Vec<String>>(reply, "questions").unwrap_or_default();
    planned.extend(bare.into_iter().map(Planned::bare));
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
    let queries = [native].into_iter().chain(planned.english).filter(has_words);
    let mut queries: Vec<_> = queries.map(|query| one_line(&query, LONGEST_QUERY)).collect();
    queries.dedup_by_key(|query| query.to_lowercase());
    queries.retain(|query| {
        !record.state.searched.iter().any(|done| done.to_lowercase() == query.to_lowercase())
    });
    let searches: Vec<_> = queries.into_iter().map(|query| Search { query, hits: None }).collect();
    let text = plain(&planned.question, LONGEST_QUERY);
    (!searches.is_empty()).then(|| Question { text, searches, ..Question::default() })
}

/// Takes the reply's list of what is missing, if it has one.
pub fn note_gaps(record: &mut Record, reply: &str) {
    if let Some(missing) = loose_json::field::<Vec<String>>(reply, "missing") {
        record.state.missing =
            missing.iter().take(MOST_MISSING).map(|gap| plain(gap, LONGEST_QUERY)).collect();
    }
}

/// With no questions, the turns are over.
pub fn begin_turn(record: &mut Record, questions: Vec<Question>) {
    let state = &mut record.state;
    state.questions.extend(questions);
    state.notes_before_turn = record.notes.len();
    state.turns += usize::from(!state.questions.is_empty());
    state.phase = if state.questions.is_empty() { Phase::Outline } else { Phase::Search };
}
