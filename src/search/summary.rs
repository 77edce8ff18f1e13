//! A model's summary of the best passages, checked against them.

use std::ops::Range;
use std::slice;
use std::time::Duration;

use super::findings::{Finding, Findings, WebSearch};
use super::kept::{by_document, take_within};
use crate::base::{Failure, Language, dated, failure, length};
use crate::clients::{ChatRequest, Draft, Line, TOPICS, chat, prompts};
use crate::markdown::{Block, Kind, blocks, strip_links};
use crate::rank::{Budget, Passage, overlap, prefix};
use crate::runtime::Context;
use crate::settings::Model;
use crate::verify::{Evidence, Quote, check_citations, for_prompt, quotes_of, renumbered, without_footnotes};

/// Characters of passages that the model reads.
pub const INPUT: usize = 12_000;
/// Characters of passages that follow the summary.
const EVIDENCE: usize = 3000;
/// A longer passage would leave no room for the other results.
const LONGEST_SHOWN: usize = 800;
const DEADLINE: Duration = Duration::from_secs(25);
const MOST_WORDS: usize = 350;
const CHARS_PER_WORD: usize = 12;

pub struct Summary {
    pub text: String,
    /// For each result, the passages to show.
    pub evidence: Vec<Vec<Passage>>,
    pub warnings: Vec<String>,
}

/// Where a numbered sentence stands.
struct Origin<'a> {
    /// An index into the results.
    result: usize,
    passage: &'a Passage,
    sentence: String,
}

pub async fn summarise(
    cx: &Context,
    model: &Model,
    request: &WebSearch<'_>,
    findings: &Findings,
    passages: &[Vec<Passage>],
    budget: Budget,
) -> Result<Summary, Failure> {
    let (query, language) = (request.query, request.filters.language.as_deref());
    let (sentences, lines) = sentences(&findings.results, passages, query);
    let topic = findings.topic.as_deref();
    let [(_, general), ..] = TOPICS;
    let shape = TOPICS.iter().find(|(name, _)| Some(*name) == topic).map_or(general, |(_, shape)| shape);
    let words = (budget.chars / CHARS_PER_WORD).min(MOST_WORDS);
    let draft = Draft {
        template: prompts::SUMMARY,
        now: cx.clock.now(),
        request: query,
        language,
        values: &[("shape", shape.trim()), ("words", &words.to_string())],
        lists: &[("sources", &lines)],
    };
    let question =
        ChatRequest { draft, output_tokens: 1400, wants_json: false, streamed: false, limit: DEADLINE };
    let answer = chat::ask(cx, model, &question).await?;

    let (origins, quotes): (Vec<_>, Vec<_>) = sentences.into_iter().unzip();
    let evidence = Evidence::new((1..).zip(quotes), query);
    let mut checked = check_citations(answer.whole_sentences(), &evidence, Language::chosen(language, query));
    if checked.cited.is_empty() {
        let shortened = answer.warning.map(|warning| format!(" {warning}")).unwrap_or_default();
        return Err(answer.cut.unwrap_or_else(|| {
            failure!(Unreadable, "The model found no answer in the pages, or cited no source.{shortened}")
        }));
    }
    // The model cites sentences, and the reader is given results.
    let result_of = |sentence: usize| origins.get(sentence.saturating_sub(1)).map_or(0, |it| it.result + 1);
    checked.text = renumbered(&checked.text, result_of);
    let text =
        within(&checked.text, budget).ok_or_else(|| failure!(Invalid, "It did not fit: raise maxLength."))?;
    let mut warnings = Vec::from_iter(answer.warning);
    if let Some(cause) = answer.cut {
        warnings.push(format!("The summary is incomplete; mode \"passages\" needs no model. {cause}"));
    }
    if text.len() < checked.text.len() {
        warnings.push("The summary was cut short. Raise maxLength, or use mode \"passages\".".to_owned());
    }
    if checked.tally.marked > 0 {
        warnings.push("Statements that their sources do not bear out are marked in the summary.".to_owned());
    }
    let evidence =
        most_cited(&origins, &checked.cited, passages.len(), budget.less(text).min(Budget::chars(EVIDENCE)));
    Ok(Summary { text: text.to_owned(), evidence, warnings })
}

/// Each sentence of the passages with its origin, and as the prompt shows it under a number of its own.
fn sentences<'a>(
    results: &[Finding],
    all: &'a [Vec<Passage>],
    query: &str,
) -> (Vec<(Origin<'a>, Quote)>, Vec<Line>) {
    let (mut sentences, mut lines) = (Vec::new(), Vec::new());
    for (index, (result, passages)) in results.iter().zip(all).enumerate() {
        let title = strip_links(&result.title);
        let page = format!("\nPage: {}{}\n", without_footnotes(&title), dated(result.published.as_ref()));
        let mut in_order: Vec<_> = passages.iter().collect();
        in_order.sort_by_key(|passage| passage.offset);
        for passage in in_order {
            let heading = passage.headings.last().filter(|heading| !title.contains(heading.as_str()));
            let heading =
                heading.map(|heading| format!("({})\n", without_footnotes(heading))).unwrap_or_default();
            let context = [slice::from_ref(&title), &passage.headings].concat().join("\n");
            let text: String = passage
                .header
                .iter()
                .flat_map(|header| [header, "\n"])
                .chain([passage.text.as_str()])
                .collect();
            let quotes: Vec<_> = quotes_of(&text, &context).filter(|quote| quote.text != title).collect();
            let scores: Vec<_> = quotes.iter().map(|quote| overlap(query, &quote.text)).collect();
            let better = all.iter().flatten().filter(|other| other.score > passage.score).count();
            for (quote, score) in quotes.into_iter().zip(&scores) {
                lines.push(Line {
                    under: [page.clone(), heading.clone()],
                    text: format!("[{}] {}\n", sentences.len() + 1, for_prompt(&quote.text)),
                    rank: better + scores.iter().filter(|other| *other > score).count(),
                });
                sentences.push((Origin { result: index, passage, sentence: quote.text.clone() }, quote));
            }
        }
    }
    (sentences, lines)
}

/// Whole lines only, since a cut could part a sentence from its citation or its mark.
fn within(text: &str, budget: Budget) -> Option<&str> {
    let start = prefix(text, budget);
    if start.len() == text.len() { Some(text) } else { Some(start.rsplit_once('\n')?.0.trim_end()) }
}

/// The passages with the `cited` sentences in them. Every cited result shows one before any shows a second.
fn most_cited(origins: &[Origin], cited: &[usize], results: usize, mut budget: Budget) -> Vec<Vec<Passage>> {
    let mut candidates: Vec<(usize, Passage)> = Vec::new();
    for origin in cited.iter().filter_map(|sentence| origins.get(sentence.checked_sub(1)?)) {
        let passage = origin.shown();
        let of_result = || candidates.iter().filter(|(_, other)| other.document == passage.document);
        if of_result().all(|(_, other)| other.offset != passage.offset) {
            candidates.push((of_result().count(), passage));
        }
    }
    candidates.sort_by_key(|(rank, _)| *rank);
    by_document(&take_within(candidates.into_iter().map(|(_, passage)| passage), &mut budget), results)
}

impl Origin<'_> {
    /// The passage, or of a long one the paragraph, row or listing that has the sentence.
    fn shown(&self) -> Passage {
        let (text, whole) = (&self.passage.text, Passage { document: self.result, ..self.passage.clone() });
        let words = |range: &Range<usize>| text.get(range.clone()).unwrap_or_default();
        let closeness = |block: &Block| overlap(&self.sentence, words(&block.range));
        let closest = blocks(text).min_by(|a, b| closeness(b).total_cmp(&closeness(a)));
        let Some(block) = closest.filter(|_| length(text) > LONGEST_SHOWN) else { return whole };
        let own_header = (block.kind == Kind::Row).then(|| words(&block.header).to_owned());
        Passage {
            offset: whole.offset + length(words(&(0..block.range.start))),
            text: words(&block.range).to_owned(),
            header: own_header.or(whole.header.clone()),
            parts: Vec::new(),
            ..whole
        }
    }
}
