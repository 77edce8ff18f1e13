//! Taking notes: the model points at numbered sentences, and code copies them.

use futures::future::try_join_all;
use serde::Deserialize;

use super::confidence;
use super::shortlist::{Sentence, context, numbered, sentences};
use crate::base::{Failure, Language, text};
use crate::clients::{Numbers, loose_json, prompts};
use crate::rank::{Quotable, overlap};
use crate::research::model::{Output, text_of};
use crate::research::record::{Confidence, Note, Phase, Question, Record};
use crate::research::step::Step;
use crate::verify::plain;

const MOST_NOTES: usize = 1000;
const MOST_QUOTES_A_FINDING: usize = 4;
const LONGEST_QUOTE: usize = 700;
const LONGEST_FINDING: usize = 400;
/// Below this share of its words in its quotes, a finding is about something else.
const RELATED: f32 = 0.2;
/// From this share of its words in another finding on the same quote, a finding adds nothing.
const REPEATED: f32 = 0.6;

#[derive(Deserialize)]
struct Pointed {
    finding: String,
    #[serde(alias = "sentence")]
    sentences: Numbers,
}

pub async fn take(step: &Step) -> Result<(), Failure> {
    let questions = step.read(|record| record.state.questions.clone())?;
    let open = questions.iter().enumerate().filter(|(_, question)| !question.noted);
    try_join_all(open.map(|(index, question)| take_for(step, index, question, &questions))).await?;
    step.save(|record| {
        let state = &mut record.state;
        state.asked.extend(state.questions.drain(..).map(|question| question.text));
        // An empty first turn gets a second, with other words.
        let made_progress = record.notes.len() > state.notes_before_turn || state.turns == 1;
        let goes_on =
            made_progress && state.turns < state.request.max_turns && record.notes.len() < MOST_NOTES;
        let may_review = !state.digest && state.shortfall.is_none();
        state.phase = if goes_on && may_review { Phase::Review } else { Phase::Outline };
    })
}

async fn take_for(step: &Step, index: usize, question: &Question, turn: &[Question]) -> Result<(), Failure> {
    let sentences = sentences(step, question, turn)?;
    let (pages, count) = step.read(|record| {
        let is_long = record.state.request.words > Some(3000);
        let usual = if record.state.broad { 10 } else { 5 };
        (numbered(record, &sentences), if is_long { 12 } else { usual })
    })?;
    let values = [("question", question.text.as_str()), ("count", &count.to_string())];
    let reply = if sentences.is_empty() {
        None
    } else {
        step.ask(prompts::NOTES, &values, &[("pages", &pages)], Output::Json(200 + 90 * count)).await?
    };
    step.save(|record| {
        let before = record.notes.len();
        let was_answered = matches!(reply, Some(Ok(_)));
        let text = text_of(reply, record);
        let mut usable = found_nothing(&text);
        for pointed in pointed(&text, &sentences).into_iter().take(count as usize * 2) {
            usable |= add_finding(record, &pointed, &sentences);
        }
        if !usable {
            add_best_quotes(record, question, &sentences, count as usize);
        }
        let state = &mut record.state;
        if was_answered && !usable {
            state.warn("Some of the model's notes were unusable, so the best-matching sentences were quoted instead.".to_owned());
        }
        if record.notes.len() == before {
            // After the first turn, the review has named the gaps in its own words.
            let is_new_gap = !question.text.is_empty() && (state.turns == 1 || state.missing.is_empty());
            state.missing.extend(is_new_gap.then(|| question.text.clone()));
        } else if state.turns > 1 {
            // No review may follow to say which of the last one's gaps this turn has closed.
            state.missing.retain(|gap| overlap(gap, &question.text) < 0.5);
        }
        if let Some(question) = state.questions.get_mut(index) {
            question.noted = true;
        }
    })
}

/// The findings that the model wrote, then the sentences that it keeps as they stand.
fn pointed(reply: &str, sentences: &[Sentence]) -> Vec<Pointed> {
    let continues = |number: usize| {
        let sentence = number.checked_sub(1).and_then(|index| sentences.get(index));
        sentence.is_some_and(Sentence::refers_back)
    };
    let kept = loose_json::numbers(reply, "keep");
    // A sentence that opens with "he" or "this" is quoted together with the one that it refers to.
    let ends = kept.iter().filter(|&&number| {
        let next = number.saturating_add(1);
        !(continues(next) && kept.contains(&next))
    });
    let runs = ends.map(|&last| {
        let first = (0..=last).rfind(|&number| !continues(number)).unwrap_or(last);
        Pointed { finding: String::new(), sentences: Numbers((first..=last).collect()) }
    });
    loose_json::items(reply).into_iter().chain(runs).collect()
}

/// Whether the model answered that nothing helps, unlike a reply that cannot be read.
fn found_nothing(reply: &str) -> bool {
    let given: Vec<_> = ["notes", "keep"].into_iter().filter(|name| loose_json::has(reply, name)).collect();
    !given.is_empty() && given.iter().all(|name| loose_json::is_empty_list(reply, name))
}

/// Adds a note for each run of sentences that the model pointed at. False if it pointed at nothing.
fn add_finding(record: &mut Record, pointed: &Pointed, sentences: &[Sentence]) -> bool {
    let mut numbers = pointed.sentences.0.clone();
    numbers.sort_unstable();
    numbers.dedup();
    let mut quotes: Vec<Sentence> = Vec::new();
    let mut last = 0;
    for number in numbers {
        let Some(next) = number.checked_sub(1).and_then(|index| sentences.get(index)) else { continue };
        let Quotable { passage, marked, gap } = &next.quote;
        match (quotes.last_mut().filter(|_| last + 1 == number), gap) {
            (Some(Sentence { quote, .. }), Some(gap))
                if text::length(&quote.passage.text) + text::length(&passage.text) < LONGEST_QUOTE =>
            {
                quote.passage.text.extend([gap, passage.text.as_str()]);
                quote.marked.extend([gap, marked.as_str()]);
            }
            _ => quotes.push(next.clone()),
        }
        last = number;
    }
    quotes.truncate(MOST_QUOTES_A_FINDING);
    let finding = plain(&pointed.finding, LONGEST_FINDING);
    // Each page has to bear the finding out by itself, though it may take several of its sentences.
    for of_page in quotes.chunk_by(|a, b| a.source == b.source) {
        let notes: Vec<_> = of_page.iter().map(quotation).collect();
        let finding =
            Some(&finding).filter(|finding| !finding.is_empty() && bear_out(record, &notes, finding));
        for note in notes {
            match finding {
                Some(finding) => add_stated(record, Note { finding: finding.clone(), ..note }),
                None => add_quotation(record, note),
            }
        }
    }
    !quotes.is_empty()
}

fn bear_out(record: &Record, notes: &[Note], finding: &str) -> bool {
    let title = |note: &Note| record.sources.get(note.source).map_or("", |source| &source.title);
    let words: String =
        notes.iter().flat_map(|note| [&note.quote, "\n", &note.context, "\n", title(note), "\n"]).collect();
    let is_translation = notes.iter().any(|note| Language::of(finding) != Language::of(&note.quote));
    let is_related = is_translation || overlap(finding, &words) >= RELATED;
    is_related && record.evidence(notes).bears_out(finding)
}

/// Notes without a model: the sentences that best match the question, each as its own finding.
fn add_best_quotes(record: &mut Record, question: &Question, sentences: &[Sentence], count: usize) {
    let queries = question.queries();
    let score = |sentence: &Sentence| {
        queries.iter().map(|query| overlap(query, &sentence.quote.passage.text)).fold(0.0, f32::max)
    };
    let mut ranked: Vec<_> = sentences.iter().map(|sentence| (score(sentence), sentence)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = ranked.first().map_or(0.0, |(score, _)| *score);
    // The topic's own pages count even where they share no word with it.
    ranked.retain(|(score, _)| *score > 0.0 && *score >= best / 3.0 || question.searches.is_empty());
    for (_, sentence) in ranked.into_iter().take(count * 2) {
        add_quotation(record, quotation(sentence));
    }
}

/// A note in which the quote speaks for itself.
fn quotation(sentence: &Sentence) -> Note {
    let Quotable { passage, marked, .. } = &sentence.quote;
    let context = context(passage);
    // A row means nothing without its header.
    let said =
        passage.header.as_ref().map_or_else(|| marked.clone(), |header| format!("{marked} ({header})"));
    let (finding, quote) = (plain(&said, LONGEST_QUOTE), passage.text.clone());
    Note { finding, quote, context, source: sentence.source, confidence: Confidence::Medium }
}

/// One sentence may state several facts, so its quote may serve several findings.
fn add_stated(record: &mut Record, note: Note) {
    let repeats = |other: &Note| {
        other.source == note.source
            && other.quote.contains(&note.quote)
            && overlap(&note.finding, &other.finding) >= REPEATED
    };
    if !record.notes.iter().any(repeats) {
        confidence::add(record, note);
    }
}

fn add_quotation(record: &mut Record, note: Note) {
    if !note.finding.is_empty() && !record.has_quote(note.source, &note.quote) {
        confidence::add(record, note);
    }
}
