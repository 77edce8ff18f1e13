//! A model's summary of the best passages, checked against them.

use std::cmp::Reverse;
use std::time::Duration;

use super::findings::{Finding, Findings, WebSearch};
use super::kept::{by_document, take_within};
use crate::base::{Failure, Language, dated, failure};
use crate::clients::{ChatRequest, Draft, Line, TOPICS, chat, prompts};
use crate::markdown::strip_links;
use crate::rank::{Budget, Passage, overlap, prefix};
use crate::runtime::Context;
use crate::settings::Model;
use crate::verify::{Evidence, Quote, check_citations, quotes_of, without_footnotes};

/// Characters of passages that the model reads.
pub const INPUT: usize = 12_000;
/// Characters of passages that follow the summary.
const EVIDENCE: usize = 3000;
const DEADLINE: Duration = Duration::from_secs(25);
const MOST_WORDS: usize = 350;
const CHARS_PER_WORD: usize = 12;
/// A passage can be most of a page, so a prompt that is short of room takes it in pieces of this size.
const PIECE: Budget = Budget { chars: usize::MAX, tokens: 150 };

pub struct Summary {
    pub text: String,
    /// For each result, the passages to show.
    pub evidence: Vec<Vec<Passage>>,
    pub warnings: Vec<String>,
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
    let (quotes, lines) = quotes(&findings.results, passages, query);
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

    let evidence = Evidence::new(quotes, query);
    let checked = check_citations(answer.whole_sentences(), &evidence, Language::chosen(language, query));
    if checked.cited.is_empty() {
        let shortened = answer.warning.map(|warning| format!(" {warning}")).unwrap_or_default();
        return Err(answer.cut.unwrap_or_else(|| {
            failure!(Unreadable, "The model found no answer in the pages, or cited no source.{shortened}")
        }));
    }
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
    let evidence = most_cited(passages, &checked.cited, text, budget.less(text).min(Budget::chars(EVIDENCE)));
    Ok(Summary { text: text.to_owned(), evidence, warnings })
}

/// What the model may rely on, by source number, and the same as its prompt shows it.
fn quotes(results: &[Finding], all: &[Vec<Passage>], query: &str) -> (Vec<(usize, Quote)>, Vec<Line>) {
    let (mut quotes, mut lines) = (Vec::new(), Vec::new());
    for (number, (result, passages)) in (1..).zip(results.iter().zip(all)) {
        let title = format!("{}{}", strip_links(&result.title), dated(result.published.as_ref()));
        let mut in_order: Vec<_> = passages.iter().collect();
        in_order.sort_by_key(|passage| passage.offset);
        for passage in in_order {
            let heading = passage.headings.last().filter(|heading| !title.contains(heading.as_str()));
            let mut above = heading.map(|heading| format!("({heading})\n")).unwrap_or_default();
            above.extend(passage.header.iter().flat_map(|header| [header, "\n"]));
            // Not `render`, whose offsets would pass for figures that the page states.
            let text = format!("{}\n", passage.text);
            let context = [[strip_links(&result.title)].as_slice(), &passage.headings].concat().join("\n");
            let whole = passage.header.iter().flat_map(|header| [header, "\n"]).chain([text.as_str()]);
            quotes.extend(quotes_of(&whole.collect::<String>(), &context).map(|quote| (number, quote)));
            let under = [format!("\n[{number}] {}\n", without_footnotes(&title)), without_footnotes(&above)];
            let better = all.iter().flatten().filter(|other| other.score > passage.score).count();
            let line = |(rank, text)| Line { under: under.clone(), text, rank: better + rank };
            lines.extend(ranked_pieces(&without_footnotes(&text), query).into_iter().map(line));
        }
    }
    (quotes, lines)
}

/// The pieces of `text` in order, each with the number of those that match `query` better.
fn ranked_pieces(mut text: &str, query: &str) -> Vec<(usize, String)> {
    let mut pieces = Vec::new();
    while let Some((piece, rest)) =
        text.split_at_checked(prefix(text, PIECE).len()).filter(|_| !text.is_empty())
    {
        pieces.push((overlap(query, piece), piece));
        text = rest;
    }
    let rank = |own: f32| pieces.iter().filter(|(other, _)| *other > own).count();
    pieces.iter().map(|(score, piece)| (rank(*score), (*piece).to_owned())).collect()
}

/// Whole lines only, since a cut could part a sentence from its citation or its mark.
fn within(text: &str, budget: Budget) -> Option<&str> {
    let start = prefix(text, budget);
    if start.len() == text.len() { Some(text) } else { Some(start.rsplit_once('\n')?.0.trim_end()) }
}

fn most_cited(
    passages: &[Vec<Passage>],
    cited: &[usize],
    summary: &str,
    mut budget: Budget,
) -> Vec<Vec<Passage>> {
    let citations = |index: usize| cited.iter().filter(|number| **number == index + 1).count();
    let mut candidates = Vec::new();
    for (index, passages) in passages.iter().enumerate().filter(|(index, _)| citations(*index) > 0) {
        let mut closest: Vec<_> =
            passages.iter().map(|passage| (overlap(&passage.text, summary), passage)).collect();
        closest.sort_by(|a, b| b.0.total_cmp(&a.0));
        let ranked = (0..citations(index)).zip(closest.into_iter().map(|(_, passage)| passage));
        candidates
            .extend(ranked.map(|(rank, passage)| (rank, Passage { document: index, ..passage.clone() })));
    }
    // Every cited source shows its closest passage before any shows a second.
    candidates.sort_by_key(|(rank, passage)| (*rank, Reverse(citations(passage.document))));
    let kept = take_within(candidates.into_iter().map(|(_, passage)| passage), &mut budget);
    by_document(&kept, passages.len())
}
