//! Renders a record as Markdown. Every format comes from the same record, so none costs a model call.

use std::collections::{BTreeMap, BTreeSet};

use pulldown_cmark::{Event, Tag};

use super::evidence::{evidence, literal};
use super::labels::Labels;
use crate::base::{count_words, dated, one_line};
use crate::jobs::Status;
use crate::markdown::{bare_address, parse};
use crate::research::record::{Confidence, Note, Record, Section, SectionKind, citations};
use crate::verify::{Authority, Tally, authority, plain, quote_link, replace_citations};

pub const MOST_GAPS: usize = 10;
const LONGEST_LABEL: usize = 6;
/// A report within this share of the asked length needs no apology.
const LONG_ENOUGH: (usize, usize) = (4, 5);

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Everything, with each note's quote.
    Markdown,
    /// For a reply that carries the notes as data: only those that the text does not cite are listed.
    BesideNotes,
    /// The answer and the findings as lists.
    Bullet,
}

pub struct Report<'a> {
    pub record: &'a Record,
    pub labels: &'static Labels,
}

impl<'a> Report<'a> {
    /// `None` while the job runs, and when it found no evidence.
    pub fn of(record: &'a Record) -> Option<Self> {
        (record.state.status.has_ended() && !record.notes.is_empty()).then(|| Self::draft(record))
    }

    pub fn draft(record: &'a Record) -> Self {
        Self { record, labels: Labels::of(record.state.language) }
    }

    pub fn title(&self) -> String {
        let state = &self.record.state;
        let title = state.title.clone().unwrap_or_else(|| plain(&state.request.topic, 150));
        if title.is_empty() { self.labels.key_findings.to_owned() } else { title }
    }

    /// With plain `[n]` citations.
    pub fn text(&self, layout: Layout) -> String {
        let body = self.body(layout);
        let all = self.record.note_ids();
        let notes = match layout {
            // A digest is its quotes already.
            Layout::Markdown if !self.record.state.digest => self.notes(&all),
            Layout::Markdown | Layout::Bullet => String::new(),
            Layout::BesideNotes => {
                let cited = cited_in(&body);
                self.findings(&all.iter().copied().filter(|id| !cited.contains(id)).collect::<Vec<_>>())
            }
        };
        let listed = if layout == Layout::Markdown { all.into_iter().collect() } else { cited_in(&body) };
        let figures: Vec<_> =
            self.figures().iter().map(|(label, value)| format!("{label}: {value}")).collect();
        let mut text = format!("# {}\n\n{body}", self.title());
        push_section(&mut text, self.labels.sources, &self.sources(&listed));
        push_section(&mut text, self.labels.notes, &notes);
        push_section(&mut text, self.labels.figures, &figures.join(" · "));
        text.trim_end().to_owned() + "\n"
    }

    /// For download: each citation links to its quote on the page.
    pub fn linked_text(&self) -> String {
        replace_citations(&self.text(Layout::Markdown), |id| {
            format!("[[{id}]]({})", self.link(id).unwrap_or_default())
        })
    }

    pub fn link(&self, id: usize) -> Option<String> {
        self.record.note(id).map(|(note, source)| quote_link(source.url.as_str(), &note.quote))
    }

    /// All that comes between the title and the sources.
    pub fn body(&self, layout: Layout) -> String {
        let (state, labels) = (&self.record.state, self.labels);
        let mut text: String = self.notices().iter().map(|notice| format!("> {notice}\n\n")).collect();
        if state.digest {
            self.push_digest(&mut text, layout);
            push_section(&mut text, labels.gaps, &self.gaps());
            return text;
        }
        let written = |section: &Section| section.text.clone().filter(|text| !text.is_empty());
        let is_long = state.sections.len() > 1;
        if let Some(overview) = state.sections.first().and_then(written) {
            let (summary, findings) =
                if is_long { split_at_list(&overview) } else { (overview.as_str(), "") };
            push_section(&mut text, if is_long { labels.summary } else { labels.answer }, summary);
            push_section(&mut text, labels.key_findings, findings);
        }
        if !is_long && (layout == Layout::Bullet || state.sections.first().and_then(written).is_none()) {
            push_section(&mut text, labels.key_findings, &self.findings(&self.record.note_ids()));
        }
        for section in state.sections.iter().filter(|section| section.kind != SectionKind::Overview) {
            let prose = written(section).filter(|_| layout != Layout::Bullet);
            let content = prose.unwrap_or_else(|| self.findings(&section.notes));
            push_section(&mut text, &section.heading, &content);
        }
        push_section(&mut text, labels.gaps, &self.gaps());
        text
    }

    /// The evidence for each part of the topic, after any that came from an earlier job.
    fn push_digest(&self, text: &mut String, layout: Layout) {
        let parts = &self.record.state.sections;
        let mut loose = self.record.note_ids();
        loose.retain(|id| parts.iter().all(|part| !part.notes.contains(id)));
        let headed = parts.iter().map(|part| (part.heading.as_str(), &part.notes));
        for (heading, ids) in [("", &loose)].into_iter().chain(headed) {
            let heading = if heading.is_empty() || parts.len() == 1 { self.labels.evidence } else { heading };
            let content =
                if layout == Layout::Bullet { self.findings(ids) } else { evidence(self.record, ids) };
            push_section(text, &literal(&plain(heading, 200)), &content);
        }
    }

    /// Why this is less than the report that was asked for.
    pub fn notices(&self) -> Vec<String> {
        let (state, labels) = (&self.record.state, self.labels);
        let mut notices = Vec::new();
        notices.extend(state.digest.then(|| labels.digest.to_owned()));
        match (state.status, &state.shortfall) {
            (Status::Cancelled, _) => notices.push(labels.cancelled.to_owned()),
            (_, Some(reason)) => notices.push(format!("{} {}", labels.partial, plain(reason, 600))),
            _ => {}
        }
        if let Some(asked) = state.request.words.filter(|_| notices.is_empty()) {
            let written: usize =
                state.sections.iter().flat_map(|section| &section.text).map(|text| count_words(text)).sum();
            if written * LONG_ENOUGH.1 < asked * LONG_ENOUGH.0 {
                notices.push(format!("{}: {written} / {asked}.", labels.shorter));
            }
        }
        let left_out = self.total(|tally| tally.left_out);
        notices.extend((left_out > 0).then(|| format!("{}: {left_out}.", labels.removed)));
        notices
    }

    fn total(&self, count: fn(Tally) -> usize) -> usize {
        self.record.state.sections.iter().filter_map(|section| section.tally).map(count).sum()
    }

    /// Why a note's confidence is high or low.
    pub fn grounds(&self, note: &Note) -> Option<&'static str> {
        let source = self.record.sources.get(note.source)?;
        Some(match (note.confidence, authority(source.address(), &self.record.state.request.topic)) {
            (Confidence::Medium, _) => return None,
            (Confidence::Low, _) => self.labels.disputed,
            (Confidence::High, Some(Authority::OwnDocumentation)) => self.labels.own_documentation,
            (Confidence::High, Some(Authority::Primary)) => self.labels.primary,
            (Confidence::High, None) => self.labels.agreed,
        })
    }

    pub fn confidence(&self, note: &Note) -> String {
        let grade = match note.confidence {
            Confidence::High => self.labels.high,
            Confidence::Medium => self.labels.medium,
            Confidence::Low => self.labels.low,
        };
        self.grounds(note).map_or_else(|| grade.to_owned(), |grounds| format!("{grade}: {grounds}"))
    }

    /// A list of what the notes `ids` found.
    pub fn findings(&self, ids: &[usize]) -> String {
        let line = |(finding, ids): (_, Vec<_>)| format!("- {} {}\n", literal(finding), citations(&ids));
        self.record.findings(ids).into_iter().map(line).collect()
    }

    pub fn gaps(&self) -> String {
        let Labels { not_found, not_read, .. } = self.labels;
        let missing =
            self.record.state.missing.iter().map(|gap| format!("- {not_found}: {}\n", literal(gap)));
        let mut unread = self.record.sources.iter().filter_map(|source| {
            let problem = plain(source.problem.as_ref()?.split(". ").next()?, 300);
            Some(format!("- {not_read}: {} ({problem})\n", bare_address(source.url.as_str())))
        });
        let mut gaps: String = missing.take(MOST_GAPS).chain(unread.by_ref().take(MOST_GAPS)).collect();
        let more = unread.count();
        gaps.extend((more > 0).then(|| format!("- {not_read}: +{more}\n")));
        gaps
    }

    /// The notes among `ids`, by the index of their source, in the order of their numbers.
    pub fn by_source(&self, ids: &BTreeSet<usize>) -> Vec<(usize, Vec<usize>)> {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        for (id, (note, _)) in ids.iter().filter_map(|id| Some((*id, self.record.note(*id)?))) {
            sources.entry(note.source).or_default().push(id);
        }
        let mut sources: Vec<_> = sources.into_iter().collect();
        sources.sort_by(|a, b| a.1.cmp(&b.1));
        sources
    }

    /// One line for each source of the notes `ids`, with its plain address.
    pub fn sources(&self, ids: &BTreeSet<usize>) -> String {
        let line = |(index, ids): (usize, Vec<usize>)| {
            let source = self.record.sources.get(index)?;
            let (title, date) = (literal(&plain(&source.title, 120)), dated(source.published.as_ref()));
            Some(format!("- {} {title}{date} {}\n", citations(&ids), bare_address(source.url.as_str())))
        };
        self.by_source(ids).into_iter().filter_map(line).collect()
    }

    fn notes(&self, ids: &[usize]) -> String {
        let line = |id: &usize| {
            let (note, _) = self.record.note(*id)?;
            let quote = literal(&one_line(&note.quote, 1000));
            Some(format!("- [{id}] “{quote}” ({})\n", self.confidence(note)))
        };
        ids.iter().filter_map(line).collect()
    }

    pub fn figures(&self) -> Vec<(&'static str, String)> {
        let (state, labels) = (&self.record.state, self.labels);
        let usage = state.usage;
        let mut figures = vec![
            (labels.turns, state.turns.to_string()),
            (labels.searches, usage.searches.to_string()),
            (labels.pages, usage.pages_read.to_string()),
            (labels.model_calls, usage.llm_calls.to_string()),
            (labels.tokens, format!("{} / {}", usage.input_tokens, usage.output_tokens)),
            (labels.seconds, state.updated.saturating_sub(state.created).to_string()),
        ];
        figures.extend(usage.cost_usd.map(|cost| (labels.cost, format!("${cost:.4}"))));
        let checks = [
            (labels.checked, self.total(|tally| tally.checked)),
            (labels.judged, self.total(|tally| tally.judged)),
            (labels.rewritten, self.total(|tally| tally.rewritten)),
            (labels.left_out, self.total(|tally| tally.left_out)),
            (labels.marked, self.total(|tally| tally.marked)),
        ];
        figures.extend(
            checks
                .into_iter()
                .filter(|(_, count)| *count > 0)
                .map(|(label, count)| (label, count.to_string())),
        );
        figures
    }

    /// Why a job that has ended has no report.
    pub fn why_empty(&self) -> String {
        let state = &self.record.state;
        let queries = if state.searched.is_empty() { &state.asked } else { &state.searched };
        let searched: Vec<_> =
            queries.iter().take(MOST_GAPS).map(|query| format!("\"{}\"", plain(query, 100))).collect();
        let was_read = self.record.sources.iter().any(|source| source.problem.is_none());
        let cause = match &state.shortfall {
            _ if state.status == Status::Cancelled => "The job was cancelled before it had taken a note.",
            Some(reason) => reason,
            None if self.record.sources.is_empty() => {
                "The searches gave no results. Reword the topic or loosen the filters."
            }
            None if was_read => {
                "Nothing on the pages that were read bears on the topic. Reword it or loosen the filters."
            }
            None => "None of the pages could be read.",
        };
        let searched = if searched.is_empty() { "nothing".to_owned() } else { searched.join(", ") };
        format!(
            "No evidence was found, so there is no report. {cause}\nSearched for: {searched}.\n{}",
            self.gaps()
        )
    }
}

/// The note ids that `text` cites.
pub fn cited_in(text: &str) -> BTreeSet<usize> {
    let mut cited = BTreeSet::new();
    replace_citations(text, |id| {
        cited.insert(id);
        String::new()
    });
    cited
}

fn push_section(text: &mut String, heading: &str, content: &str) {
    if !content.trim().is_empty() {
        *text += &format!("## {heading}\n\n{}\n\n", content.trim());
    }
}

/// The text before the first list, and the rest. It is cut between blocks, so both parts parse as they were checked.
fn split_at_list(text: &str) -> (&str, &str) {
    let mut label = None;
    let mut depth = 0_usize;
    for (event, range) in parse(text).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_)) if depth == 0 && range.start > 0 => {
                let parts = text.get(..label.unwrap_or(range.start)).zip(text.get(range.start..));
                return parts.unwrap_or((text, ""));
            }
            Event::Start(tag) => {
                if depth == 0 {
                    // The model's own label for the list would dangle above our heading.
                    let block = text.get(range.clone()).unwrap_or_default();
                    let is_label = matches!(tag, Tag::Paragraph | Tag::Heading { .. })
                        && count_words(block) <= LONGEST_LABEL
                        && cited_in(block).is_empty();
                    label = is_label.then_some(range.start);
                }
                depth += 1;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    (text, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overview_is_split_between_blocks_only() {
        assert_eq!(split_at_list("Yes [1].\n\n**Key findings:**\n- One [1]"), ("Yes [1].\n\n", "- One [1]"));
        let with_code = "Yes [1].\n\n```\n- [a](https://a.example)\n```";
        assert_eq!(split_at_list(with_code), (with_code, ""));
    }
}
