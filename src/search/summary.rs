//! A model's summary of the best passages, checked against them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::Finding;
use super::reading::{by_document, take_within};
use crate::context::Context;
use crate::evidence::{
    Budget, Language, Passage, check_citations, overlap, prefix, strip_links, without_footnotes,
};
use crate::failure::{Failure, failure};
use crate::prompts::{self, Prompt, TOPICS};
use crate::services::chat::{self, Question};
use crate::settings::Model;
use crate::text::dated;

/// Characters of passages that the model reads.
pub const INPUT: usize = 12_000;
/// Characters of passages that follow the summary.
const EVIDENCE: usize = 3000;
const DEADLINE: Duration = Duration::from_secs(25);
const MOST_WORDS: usize = 350;
const CHARS_PER_WORD: usize = 12;

pub struct Summary {
    pub text: String,
    /// For each result, the passages to show.
    pub evidence: Vec<Vec<Passage>>,
    pub warnings: Vec<String>,
}

pub struct Sources<'a> {
    pub results: &'a [Finding],
    pub passages: &'a [Vec<Passage>],
}

pub async fn summarise(
    cx: &Context,
    model: &Model,
    query: &str,
    topic: Option<&str>,
    sources: Sources<'_>,
    budget: Budget,
) -> Result<Summary, Failure> {
    let quotes = quotes(&sources);
    let listed: String =
        quotes.iter().map(|(number, quote)| format!("[{number}] {}\n\n", without_footnotes(quote))).collect();
    let [(_, general), ..] = TOPICS;
    let shape = TOPICS.iter().find(|(name, _)| Some(*name) == topic).map_or(general, |(_, shape)| shape);
    let words = (budget.chars / CHARS_PER_WORD).min(MOST_WORDS);
    let values = [("shape", shape.trim()), ("words", &words.to_string()), ("sources", &listed)];
    let prompt = Prompt::new(prompts::SUMMARY, cx.clock.now(), query, &values);
    let question =
        Question { prompt, output_tokens: 1400, wants_json: false, streamed: false, limit: DEADLINE };
    let answer = chat::ask(cx, model, &question).await?;

    let checked = check_citations(answer.whole_sentences(), &quotes, query, Language::of(query));
    if checked.cited.is_empty() {
        return Err(failure!("The model found no answer in the pages, or cited no source."));
    }
    let text = within(&checked.text, budget).ok_or_else(|| failure!("It did not fit: raise maxLength."))?;
    let mut warnings = Vec::new();
    if answer.cut_off || text.len() < checked.text.len() {
        warnings.push("The summary was cut short. Raise maxLength, or use mode \"passages\".".to_owned());
    }
    if checked.unverified > 0 {
        warnings.push("Statements that their sources do not bear out are marked in the summary.".to_owned());
    }
    let evidence =
        most_cited(sources.passages, &checked.cited, text, budget.less(text).min(Budget::chars(EVIDENCE)));
    Ok(Summary { text: text.to_owned(), evidence, warnings })
}

/// What the model may rely on, by source number.
fn quotes(sources: &Sources) -> BTreeMap<usize, String> {
    let numbered = (1..)
        .zip(sources.results.iter().zip(sources.passages))
        .filter(|(_, (_, passages))| !passages.is_empty());
    numbered
        .map(|(number, (result, passages))| {
            let date = dated(result.published.as_ref());
            // Not `render`, whose offsets would pass for figures that the page states.
            let mut quote = format!("{}{date}", strip_links(&result.title));
            let mut in_order: Vec<_> = passages.iter().collect();
            in_order.sort_by_key(|passage| passage.offset);
            for passage in in_order {
                let heading = passage.headings.last().filter(|heading| !quote.contains(heading.as_str()));
                quote.extend(heading.map(|heading| format!("\n({heading})")));
                quote.extend(passage.header.iter().chain([&passage.text]).flat_map(|part| ["\n", part]));
            }
            (number, quote)
        })
        .collect()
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
        candidates.extend(
            (0..citations(index))
                .zip(closest)
                .map(|(rank, (_, passage))| (rank, Passage { document: index, ..passage.clone() })),
        );
    }
    // Every cited source shows its closest passage before any shows a second.
    candidates.sort_by_key(|(rank, passage)| (*rank, Reverse(citations(passage.document))));
    let kept = take_within(candidates.into_iter().map(|(_, passage)| passage), &mut budget);
    by_document(&kept, passages.len())
}
