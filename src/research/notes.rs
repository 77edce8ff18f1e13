//! Taking notes: the model points at numbered sentences, and code copies them.

use futures::future::try_join_all;
use serde::Deserialize;

use super::record::{Confidence, Note, Phase, Question, Record, citations};
use super::step::{Output, Step};
use super::{confidence, gather};
use crate::evidence::{
    Budget, Language, Passage, best_sentences, overlap, prefix, replace_citations, strip_links, supported,
};
use crate::failure::Failure;
use crate::prompts;
use crate::services::loose_json::{self, Numbers};
use crate::text::{self, one_line};

/// Tokens of sentences that the model reads for one question, shared among its pages.
const READING: usize = 1800;
const MOST_NOTES: usize = 1000;
const MOST_QUOTES_A_FINDING: usize = 4;
const LONGEST_QUOTE: usize = 700;
const LONGEST_FINDING: usize = 400;
/// Below this share of its words in its quotes, a finding is about something else.
const RELATED: f32 = 0.2;

struct Sentence {
    source: usize,
    passage: Passage,
    /// The whitespace that parts it from the sentence before it in the list, if nothing else does on the page.
    gap: Option<String>,
}

#[derive(Deserialize)]
struct Pointed {
    finding: String,
    #[serde(alias = "sentence")]
    sentences: Numbers,
}

pub async fn take(step: &Step) -> Result<(), Failure> {
    let questions = step.read(|record| record.state.questions.clone())?;
    let open = questions.iter().enumerate().filter(|(_, question)| !question.noted);
    try_join_all(open.map(|(index, question)| take_for(step, index, question))).await?;
    step.save(|record| {
        let state = &mut record.state;
        state.asked.extend(state.questions.drain(..).map(|question| question.text));
        // An empty first turn gets a second, with other words.
        let made_progress = record.notes.len() > state.notes_before_turn || state.turns == 1;
        let goes_on =
            made_progress && state.turns < state.request.max_turns && record.notes.len() < MOST_NOTES;
        state.phase = if goes_on && !state.digest && state.shortfall.is_none() {
            Phase::Review
        } else {
            Phase::Outline
        };
    })
}

async fn take_for(step: &Step, index: usize, question: &Question) -> Result<(), Failure> {
    let sentences = sentences(step, question)?;
    let (pages, count) = step.read(|record| {
        let count = if record.state.request.words > Some(3000) {
            12
        } else if record.state.broad {
            10
        } else {
            5
        };
        (numbered(record, &sentences), count)
    })?;
    let values = [("question", question.text.as_str()), ("count", &count.to_string()), ("pages", &pages)];
    let reply = if sentences.is_empty() {
        None
    } else {
        step.ask(prompts::NOTES, &values, Output::Json(200 + 90 * count)).await?
    };
    step.save(|record| {
        let before = record.notes.len();
        let text = reply.as_ref().and_then(|reply| reply.as_ref().ok()).map_or("", |answer| &answer.text);
        let mut usable = loose_json::is_empty_list(text, "notes");
        for pointed in loose_json::items::<Pointed>(text).into_iter().take(count as usize * 2) {
            usable |= add_finding(record, &pointed, &sentences);
        }
        if !usable {
            add_best_quotes(record, question, &sentences, count as usize);
        }
        let state = &mut record.state;
        match reply {
            Some(Err(failure)) => state.fall_short(failure),
            Some(Ok(_)) if !usable => state.warn("Some of the model's notes were unusable, so the best-matching sentences were quoted instead.".to_owned()),
            _ => {}
        }
        if record.notes.len() == before {
            // After the first turn, the review has named the gaps in its own words.
            let is_new_gap = !question.text.is_empty() && (state.turns == 1 || state.missing.is_empty());
            state.missing.extend(is_new_gap.then(|| question.text.clone()));
        } else if state.turns > 1 && state.turns >= state.request.max_turns {
            // No review will follow to say which of the last one's gaps this turn has closed.
            state.missing.retain(|gap| overlap(gap, &question.text) < 0.5);
        }
        if let Some(question) = state.questions.get_mut(index) {
            question.noted = true;
        }
    })
}

fn queries(question: &Question) -> Vec<&str> {
    question.searches.iter().map(|search| search.query.as_str()).chain([question.text.as_str()]).collect()
}

/// The best sentences of the question's pages that are not in a note yet.
fn sentences(step: &Step, question: &Question) -> Result<Vec<Sentence>, Failure> {
    let (mut sources, turn_queries) = step.read(|record| {
        let sources: Vec<_> =
            question.pages.iter().filter_map(|url| gather::source_index(record, url)).collect();
        (sources, record.state.questions.iter().flat_map(queries).map(str::to_owned).collect::<Vec<_>>())
    })?;
    sources.dedup();
    // The topic's own pages have no search, and are read for all that the turn asks.
    let all = if question.searches.is_empty() {
        turn_queries.iter().map(String::as_str).collect()
    } else {
        queries(question)
    };
    let budget = Budget { chars: usize::MAX, tokens: READING / sources.len().clamp(1, 5) };
    let mut sentences = Vec::new();
    for source in sources {
        let Some(page) = gather::page_text(step, source)? else { continue };
        let language = Language::of(prefix(&page, Budget::chars(4000)));
        let fitting: Vec<_> = all.iter().copied().filter(|query| Language::of(query) == language).collect();
        let mut passages = best_sentences(&page, if fitting.is_empty() { &all } else { &fitting }, budget);
        step.read(|record| passages.retain(|passage| !is_noted(record, source, &passage.text)))?;
        let mut previous: Option<(usize, String)> = None;
        for passage in passages {
            let gap = previous
                .and_then(|(offset, text)| gap_between(text::from_char(&page, offset), &text, &passage.text));
            previous = Some((passage.offset, passage.text.clone()));
            sentences.push(Sentence { source, passage, gap });
        }
    }
    Ok(sentences)
}

fn gap_between(page: &str, first: &str, second: &str) -> Option<String> {
    let rest = page.strip_prefix(first)?;
    let gap = if rest.starts_with(' ') { " " } else { "" };
    rest.strip_prefix(gap)?.starts_with(second).then(|| gap.to_owned())
}

fn is_noted(record: &Record, source: usize, quote: &str) -> bool {
    record.notes.iter().any(|note| note.source == source && note.quote.contains(quote))
}

fn context(passage: &Passage) -> String {
    let columns =
        passage.header.as_deref().and_then(|header| header.lines().next()).filter(|line| line.contains('|'));
    plain(
        &passage.headings.last().map(String::as_str).into_iter().chain(columns).collect::<Vec<_>>().join(" "),
        300,
    )
}

fn numbered(record: &Record, sentences: &[Sentence]) -> String {
    let mut listing = String::new();
    let (mut page, mut place) = (None, String::new());
    for (number, Sentence { source, passage, .. }) in (1..).zip(sentences) {
        if page.replace(*source) != Some(*source) {
            listing += &format!(
                "\nPage: {}\n",
                record.sources.get(*source).map(|source| source.description()).unwrap_or_default()
            );
        }
        let here = context(passage);
        let is_title = record.sources.get(*source).is_some_and(|source| source.title.starts_with(&here));
        if here != place && !is_title {
            listing += &format!("({here})\n");
        }
        place = here;
        listing += &format!("[{number}] {}\n", for_prompt(&passage.text));
    }
    listing.trim().to_owned()
}

/// Adds a note for each run of sentences that the model pointed at. False if it pointed at nothing.
fn add_finding(record: &mut Record, pointed: &Pointed, sentences: &[Sentence]) -> bool {
    let mut numbers = pointed.sentences.0.clone();
    numbers.sort_unstable();
    numbers.dedup();
    let mut quotes: Vec<(usize, &Sentence, String)> = Vec::new();
    for (number, sentence) in
        numbers.into_iter().filter_map(|number| Some((number, sentences.get(number.checked_sub(1)?)?)))
    {
        let words = &sentence.passage.text;
        match (quotes.last_mut(), &sentence.gap) {
            (Some((last, _, quote)), Some(gap))
                if *last + 1 == number && text::length(quote) + text::length(words) < LONGEST_QUOTE =>
            {
                *last = number;
                quote.extend([gap.as_str(), words]);
            }
            _ => quotes.push((number, sentence, words.clone())),
        }
    }
    quotes.truncate(MOST_QUOTES_A_FINDING);
    let finding = plain(&pointed.finding, LONGEST_FINDING);
    // Each page has to bear the finding out by itself, though it may take several of its sentences.
    for of_page in quotes.chunk_by(|a, b| a.1.source == b.1.source) {
        let notes: Vec<_> =
            of_page.iter().map(|(_, sentence, quote)| quotation(sentence, quote.clone())).collect();
        let finding = Some(&finding).filter(|finding| bear_out(record, &notes, finding));
        for note in notes {
            add_note(record, Note { finding: finding.cloned().unwrap_or(note.finding), ..note });
        }
    }
    !quotes.is_empty()
}

fn bear_out(record: &Record, notes: &[Note], finding: &str) -> bool {
    let evidence: String = notes.iter().map(|note| record.evidence(note) + "\n").collect();
    let is_translation = notes.iter().any(|note| Language::of(finding) != Language::of(&note.quote));
    let is_related = is_translation || overlap(finding, &evidence) >= RELATED;
    !finding.is_empty() && is_related && supported(finding, &[&evidence, &record.state.request.topic])
}

/// Notes without a model: the sentences that best match the question, each as its own finding.
fn add_best_quotes(record: &mut Record, question: &Question, sentences: &[Sentence], count: usize) {
    let queries = queries(question);
    let score = |sentence: &Sentence| {
        queries.iter().map(|query| overlap(query, &sentence.passage.text)).fold(0.0, f32::max)
    };
    let mut ranked: Vec<_> = sentences.iter().map(|sentence| (score(sentence), sentence)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = ranked.first().map_or(0.0, |(score, _)| *score);
    // The topic's own pages count even where they share no word with it.
    ranked.retain(|(score, _)| *score > 0.0 && *score >= best / 3.0 || question.searches.is_empty());
    for (_, sentence) in ranked.into_iter().take(count * 2) {
        add_note(record, quotation(sentence, sentence.passage.text.clone()));
    }
}

/// A note in which the quote speaks for itself.
fn quotation(sentence: &Sentence, quote: String) -> Note {
    let (finding, context) = (plain(&quote, LONGEST_QUOTE), context(&sentence.passage));
    Note { finding, quote, context, source: sentence.source, confidence: Confidence::Medium }
}

fn add_note(record: &mut Record, note: Note) {
    if !is_noted(record, note.source, &note.quote) {
        confidence::add(record, note);
    }
}

/// Text from a model or a page as one inert line, with nothing that reads as a citation.
pub fn plain(text: &str, limit: usize) -> String {
    let uncited = replace_citations(&strip_links(&one_line(text, limit * 4)), |_| String::new());
    // Cutting or joining can bring a link together, so they are stripped last as well.
    strip_links(&one_line(&uncited, limit))
}

/// A page's words for a prompt, without the page's own footnote numbers, which a model would take for ours.
pub fn for_prompt(quote: &str) -> String {
    replace_citations(quote, |_| String::new()).replace('\n', "\n  ")
}

/// One line for each finding: its notes' numbers, its words, and the sites that say it.
pub fn listing(record: &Record, ids: &[usize]) -> String {
    let line = |(finding, ids): (&str, Vec<usize>)| {
        let mut sites: Vec<_> = ids.iter().filter_map(|id| Some(record.note(*id)?.1.site())).collect();
        sites.dedup();
        format!("{} {finding} ({})\n", citations(&ids), sites.join(", "))
    };
    record.findings(ids).into_iter().map(line).collect()
}
