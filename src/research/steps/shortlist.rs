//! The sentences that the model reads for one question, ranked in code and numbered.

use super::gather;
use super::listing::PAGE_LABEL;
use crate::base::{Failure, Language};
use crate::clients::Line;
use crate::rank::{Budget, Passage, Quotable, best_sentences, leans_on_previous, prefix};
use crate::research::record::{Question, Record};
use crate::research::step::Step;
use crate::verify::{for_prompt, plain};

/// The sentences for one question, for which its pages compete. The cap on characters keeps English
/// to about 1,100 tokens, and lets Russian, which takes more tokens, say as much.
const READING: Budget = Budget { chars: 4600, tokens: 1600 };
/// The topic's own pages are read for all that the turn asks, and none may crowd out another.
const READING_GIVEN_PAGES: Budget = Budget { chars: 9000, tokens: 1800 };
/// Each page beyond these brings a share of its own.
const MOST_SHARES: usize = 5;

#[derive(Clone)]
pub struct Sentence {
    pub source: usize,
    pub quote: Quotable,
}

impl Sentence {
    /// Whether it opens with a word like "he" or "this", which points at the sentence before it in the list.
    pub fn refers_back(&self) -> bool {
        self.quote.gap.is_some() && leans_on_previous(&self.quote.passage.text)
    }
}

struct RankedPage {
    source: usize,
    text: String,
    language: Language,
}

/// The best sentences of the question's pages that are not in a note yet.
pub fn sentences(step: &Step, question: &Question, turn: &[Question]) -> Result<Vec<Sentence>, Failure> {
    let pages = pages(step, question)?;
    let is_given = question.searches.is_empty();
    let (queries, reading): (Vec<_>, _) = if is_given {
        (turn.iter().flat_map(Question::queries).collect(), READING_GIVEN_PAGES)
    } else {
        (question.queries(), READING)
    };
    let share = reading.share(pages.len().min(MOST_SHARES));
    let mut sentences = Vec::new();
    // Scores compare only between pages that were ranked with the same queries.
    for rivals in pages.chunk_by(|a, b| !is_given && a.language == b.language) {
        let fits = |query: &&str| rivals.iter().all(|page| page.language == Language::of(query));
        let fitting: Vec<_> = queries.iter().copied().filter(fits).collect();
        let texts: Vec<_> = rivals.iter().map(|page| page.text.as_str()).collect();
        let budget = Budget { chars: share.chars * rivals.len(), tokens: share.tokens * rivals.len() };
        let quotes = best_sentences(&texts, if fitting.is_empty() { &queries } else { &fitting }, budget);
        let sourced =
            |quote: Quotable| Some(Sentence { source: rivals.get(quote.passage.document)?.source, quote });
        sentences.extend(quotes.into_iter().filter_map(sourced));
    }
    step.read(|record| without_noted(record, sentences))
}

/// Drops what is in a note already, unless a sentence that stays refers to it.
fn without_noted(record: &Record, sentences: Vec<Sentence>) -> Vec<Sentence> {
    let mut kept: Vec<Sentence> = Vec::new();
    let mut is_referred_to = false;
    for sentence in sentences.into_iter().rev() {
        if is_referred_to || !record.has_quote(sentence.source, &sentence.quote.passage.text) {
            is_referred_to = sentence.refers_back();
            kept.push(sentence);
        } else if let Some(next) = kept.last_mut() {
            next.quote.gap = None;
        }
    }
    kept.reverse();
    kept
}

/// The question's readable pages, those of one language together.
fn pages(step: &Step, question: &Question) -> Result<Vec<RankedPage>, Failure> {
    let mut pages: Vec<RankedPage> = Vec::new();
    for url in &question.pages {
        let source = step.read(|record| gather::source_index(record, url))?;
        let Some(source) = source.filter(|source| pages.iter().all(|page| page.source != *source)) else {
            continue;
        };
        let Some(text) = gather::page_text(step, source)? else { continue };
        let language = Language::of(prefix(&text, Budget::chars(4000)));
        let place =
            pages.iter().rposition(|page| page.language == language).map_or(pages.len(), |last| last + 1);
        pages.insert(place, RankedPage { source, text, language });
    }
    Ok(pages)
}

/// The heading and table header above a sentence.
pub fn context(passage: &Passage) -> String {
    let columns =
        passage.header.as_deref().and_then(|header| header.lines().next()).filter(|line| line.contains('|'));
    let heading = passage.headings.last().map(String::as_str);
    plain(&heading.into_iter().chain(columns).collect::<Vec<_>>().join(" "), 300)
}

/// The sentences as lines, each ranked among those of its own page.
pub fn numbered(record: &Record, sentences: &[Sentence]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut referring_rank = None;
    for (index, sentence) in sentences.iter().enumerate().rev() {
        let Sentence { source, quote } = sentence;
        let is_better =
            |other: &&Sentence| other.source == *source && other.quote.passage.score > quote.passage.score;
        // A sentence stays for as long as one that refers to it.
        let rank = sentences.iter().filter(is_better).count().min(referring_rank.unwrap_or(usize::MAX));
        referring_rank = sentence.refers_back().then_some(rank);
        let Some(source) = record.sources.get(*source) else { continue };
        let here = Some(context(&quote.passage)).filter(|here| !source.title.starts_with(here));
        lines.push(Line {
            under: [
                format!("\n{PAGE_LABEL}{}\n", source.description()),
                here.map(|here| format!("({here})\n")).unwrap_or_default(),
            ],
            text: format!("[{}] {}\n", index + 1, for_prompt(&quote.marked)),
            rank,
        });
    }
    lines.reverse();
    lines
}
