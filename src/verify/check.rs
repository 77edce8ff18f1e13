//! The citation check: model-written Markdown in, Markdown whose every citation resolves out.
//!
//! What the cited quotes do not bear out is given the right citation or visibly marked.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::citations::{CitationMarker, normalised, prose_markers};
use super::support::{Claim, Quote};
use crate::base::{
    Edit, Language, char_at, count_words, edited, line_start, run_end, run_start, single_spaced, slice,
    trimmed,
};
use crate::markdown::{Fence, is_terminator, parse, sentences, strip_links, urls};
use crate::rank::{content_terms, is_negated, overlap, words};

/// An edit can change how the text around it parses, so the check runs until nothing changes.
const MOST_PASSES: usize = 6;
const LONGEST_LEAD_IN_WORDS: usize = 20;
const LONGEST_LABEL_WORDS: usize = 2;
/// How much of a sentence's wording a quote must share to be about the same thing.
const REPAIR_OVERLAP: f32 = 0.7;
const FEWEST_REPAIR_TERMS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checked {
    pub text: String,
    /// Every citation in order, with repeats.
    pub cited: Vec<usize>,
    /// How many marks were added.
    pub unverified: usize,
}

/// Checks `markdown` against the `quotes` behind its citation numbers.
///
/// Figures in `given`, the user's own question, need no source.
pub fn check_citations(
    markdown: &str,
    quotes: &BTreeMap<usize, String>,
    given: &str,
    language: Language,
) -> Checked {
    let sources = quotes.iter().map(|(&number, quote)| (number, Quote::of(quote))).collect();
    let evidence = Evidence { sources, given: Quote::of(given) };
    let clean =
        |text: &str| strip_links(&normalised(&strip_links(text), |number| quotes.contains_key(&number)));
    let mut text = clean(markdown);
    let mut unverified = 0;
    for _ in 0..MOST_PASSES {
        let markers = prose_markers(&text);
        let mut pass =
            Pass { text: &text, evidence: &evidence, language, markers, edits: Vec::new(), marks: 0 };
        parts(&text).into_iter().for_each(|part| pass.check(part));
        unverified += pass.marks;
        let next = clean(&edited(&text, pass.edits));
        if next == text {
            break;
        }
        text = next;
    }
    let cited = prose_markers(&text).into_iter().flat_map(|marker| marker.numbers);
    Checked { cited: cited.filter(|number| quotes.contains_key(number)).collect(), text, unverified }
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && !content_terms(word).is_empty()
}

/// Each language's mark for what the quotes do not bear out.
pub const MARKS: [&str; 3] = [mark(Language::English), mark(Language::Chinese), mark(Language::Russian)];

const fn mark(language: Language) -> &'static str {
    match language {
        Language::English => "[unverified]",
        Language::Chinese => "[未核实]",
        Language::Russian => "[не проверено]",
    }
}

/// How a line must start to stay in the same quote or list item as code that comes after `lead`.
fn margin(lead: &str, is_fenced: bool) -> String {
    if !is_fenced {
        return "> ".repeat(lead.matches('>').count());
    }
    let lead = lead.replace("> ", ">").replace('>', "> ");
    lead.chars().map(|c| if matches!(c, '>' | '\t') { c } else { ' ' }).collect()
}

enum Role {
    /// A heading or a table's header.
    Title,
    Paragraph,
    Row,
    Code {
        code: String,
        is_fenced: bool,
    },
}

struct Part {
    role: Role,
    range: Range<usize>,
}

/// The parts of a text that are checked as one. Except for code, a range covers only the words.
fn parts(markdown: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut role = Role::Paragraph;
    let mut span: Option<Range<usize>> = None;
    for (event, range) in parse(markdown).into_offset_iter() {
        let next = match (event, &mut role) {
            (Event::Text(line), Role::Code { code, .. }) => {
                code.push_str(&line);
                continue;
            }
            (Event::Start(Tag::TableCell) | Event::End(TagEnd::TableCell), _) => continue,
            (Event::Start(Tag::Heading { .. } | Tag::TableHead), _) => Role::Title,
            (Event::Start(Tag::TableRow), _) => Role::Row,
            (Event::Start(Tag::CodeBlock(kind)), _) => {
                Role::Code { code: String::new(), is_fenced: matches!(kind, CodeBlockKind::Fenced(_)) }
            }
            (Event::Text(_) | Event::Code(_) | Event::SoftBreak | Event::HardBreak, _)
            | (Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough), _)
            | (Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough), _) => {
                span = Some(span.map_or(range.clone(), |span| span.start..span.end.max(range.end)));
                continue;
            }
            _ => Role::Paragraph,
        };
        let opened = matches!(next, Role::Code { .. }).then_some(range);
        let finished = mem::replace(&mut role, next);
        parts.extend(mem::replace(&mut span, opened).map(|range| Part { role: finished, range }));
    }
    parts
}

struct Evidence {
    sources: BTreeMap<usize, Quote>,
    given: Quote,
}

impl Evidence {
    fn supports<'a>(&self, claim: &Claim, cited: impl IntoIterator<Item = &'a usize>) -> bool {
        let sources = cited.into_iter().filter_map(|number| self.sources.get(number));
        claim.is_supported_by(&sources.chain([&self.given]).collect::<Vec<_>>())
    }

    fn has_code(&self, code: &str) -> bool {
        self.sources.values().chain([&self.given]).any(|source| source.has_code(code))
    }

    /// Whether the claim names something that no source does: the model's memory, not its quotes.
    fn lacks_a_name(&self, claim: &Claim, cited: &BTreeSet<usize>) -> bool {
        let mut cited = cited.iter().filter_map(|number| self.sources.get(number));
        let is_known =
            |name| self.sources.values().chain([&self.given]).any(|source| overlap(name, &source.text) > 0.0);
        !cited.any(|source| source.is_foreign_to(&claim.prose))
            && words(&claim.prose).skip(1).any(|word| is_name(word.text) && !is_known(word.text))
    }

    /// The quote that supplies what `cited` lacks and clearly speaks of the same thing.
    fn repair(&self, claim: &Claim, cited: &BTreeSet<usize>) -> Option<usize> {
        let wording = claim.prose.replace(|c: char| c.is_numeric(), " ");
        if content_terms(&wording).len() < FEWEST_REPAIR_TERMS {
            return None;
        }

        let names: Vec<&str> = words(&wording).map(|word| word.text).filter(|word| is_name(word)).collect();
        let names = names.join(" ");
        (self.sources.iter())
            .filter(|(number, _)| self.supports(claim, cited.iter().chain([*number])))
            .filter(|(_, source)| is_negated(&source.text) == is_negated(&wording))
            .filter(|(_, source)| names.is_empty() || overlap(&names, &source.text) >= 1.0)
            .map(|(number, source)| (*number, overlap(&wording, &source.text)))
            .filter(|(_, share)| *share >= REPAIR_OVERLAP)
            .min_by(|a, b| b.1.total_cmp(&a.1))
            .map(|(number, _)| number)
    }
}

struct Pass<'a> {
    text: &'a str,
    evidence: &'a Evidence,
    language: Language,
    markers: Vec<CitationMarker>,
    edits: Vec<Edit>,
    marks: usize,
}

impl Pass<'_> {
    fn check(&mut self, Part { role, range }: Part) {
        let range = match role {
            Role::Code { .. } => range.start..run_start(self.text, range.end, |c| matches!(c, '\n' | '\r')),
            _ => trimmed(self.text, range),
        };
        let cited = self.cited_in(&range);
        match role {
            Role::Code { code, is_fenced } => self.check_code(range, &code, is_fenced),
            _ if cited.is_empty() => {
                if self.needs_source(&role, slice(self.text, range.clone())) {
                    self.mark(range);
                }
            }
            Role::Row | Role::Title => self.check_sentence(range, &cited),
            Role::Paragraph => {
                for sentence in sentences(slice(self.text, range.clone())) {
                    self.check_sentence(range.start + sentence.start..range.start + sentence.end, &cited);
                }
            }
        }
    }

    fn markers_in(&self, range: &Range<usize>) -> impl Iterator<Item = &CitationMarker> {
        let first = self.markers.partition_point(|marker| marker.range.start < range.start);
        self.markers.iter().skip(first).take_while(|marker| marker.range.start < range.end)
    }

    fn cited_in(&self, range: &Range<usize>) -> BTreeSet<usize> {
        self.markers_in(range).flat_map(|marker| marker.numbers.iter().copied()).collect()
    }

    /// Whether text that cites nothing states a fact, or shows an address that no quote has.
    fn needs_source(&self, role: &Role, text: &str) -> bool {
        let claim = Claim::of(text);
        if claim.code.iter().any(|code| !urls(code).is_empty() && !self.evidence.has_code(code)) {
            return true;
        }
        let prose = claim.prose.trim_end();
        let length = count_words(prose);
        let is_lead_in = prose.ends_with([':', '：', '?', '？']) && length <= LONGEST_LEAD_IN_WORDS;
        let bold = text.strip_prefix("**").and_then(|text| text.strip_suffix("**"));
        let is_bold = bold.is_some_and(|words| !words.contains('*'));
        let is_label = (is_bold || length <= LONGEST_LABEL_WORDS)
            && !prose.ends_with(is_terminator)
            && self.evidence.supports(&claim, []);
        match role {
            Role::Paragraph => text.contains(char::is_alphanumeric) && !is_lead_in && !is_label,
            Role::Row => text.contains(char::is_alphanumeric),
            _ => false,
        }
    }

    fn check_sentence(&mut self, range: Range<usize>, paragraph: &BTreeSet<usize>) {
        let text = slice(self.text, range.clone());
        let claim = Claim::of(text);
        let own = self.cited_in(&range);
        let cited = if own.is_empty() { paragraph } else { &own };
        if text.contains(mark(self.language)) {
            return;
        }
        if !claim.is_checkable() || self.evidence.supports(&claim, cited) {
            if own.is_empty() && self.evidence.lacks_a_name(&claim, paragraph) {
                self.mark(range);
            }
            return;
        }
        let last_citation = self.markers_in(&range).last().map(|marker| marker.range.end);
        match (self.evidence.repair(&claim, &own), last_citation) {
            (Some(number), Some(at)) => self.edits.push((at..at, format!("[{number}]"))),
            (Some(number), None) => self.append(range, &format!("[{number}]")),
            (None, _) => self.mark(range),
        }
    }

    fn mark(&mut self, range: Range<usize>) {
        let text = slice(self.text, range.clone());
        if !text.trim_end_matches(is_terminator).ends_with(mark(self.language)) {
            self.marks += 1;
            self.append(range, mark(self.language));
        }
    }

    /// Puts `note` before the full stop, where it cannot seem to belong to the next sentence.
    fn append(&mut self, range: Range<usize>, note: &str) {
        let at = run_start(self.text, range.end, is_terminator).max(range.start);
        let gap = if char_at(self.text, at) == Some('(') { " " } else { "" };
        self.edits.push((at..at, format!(" {note}{gap}")));
    }

    /// Code passes when each of its lines is in some quote. The mark is a paragraph below it.
    fn check_code(&mut self, range: Range<usize>, code: &str, is_fenced: bool) {
        let margin = margin(slice(self.text, line_start(self.text, range.start)..range.start), is_fenced);
        // Left open, a fence would swallow whatever is written after this text.
        let block = slice(self.text, range.clone());
        let is_closed = block.lines().count() > code.lines().count() + 1;
        let open = block.lines().next().and_then(Fence::opened_by).filter(|_| is_fenced && !is_closed);
        let mut addition = open.map(|Fence(marks)| format!("\n{margin}{marks}")).unwrap_or_default();
        let mark = mark(self.language);
        let following = run_end(self.text, range.end, |c| c.is_whitespace() || c == '>');
        if !slice(self.text, following..).starts_with(mark)
            && !code.lines().map(single_spaced).all(|line| line.is_empty() || self.evidence.has_code(&line))
        {
            self.marks += 1;
            addition += &format!("\n{margin}{mark}");
            if slice(self.text, range.end..following).matches('\n').count() == 1
                && following < self.text.len()
            {
                addition += &format!("\n{}", margin.trim_end());
            }
        }
        self.edits.push((range.end..range.end, addition));
    }
}
