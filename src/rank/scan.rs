//! One pass over a document that places each block under its headings and finds a query in it.

use std::ops::Range;
use std::rc::Rc;
use std::{iter, mem};

use super::matcher::{Matcher, TermMatch};
use crate::base::{one_line, slice};
use crate::markdown::{Block, Kind, blocks, visible};

/// How much a term counts for a block when it is not in the block but in…
const IN_HEADING: f32 = 0.9;
const IN_OUTER_HEADING: f32 = 0.4;
const IN_TABLE_HEADER: f32 = 0.6;
const IN_LEAD_IN: f32 = 0.7;
/// A heading or lead-in says less about each further block under it.
const FADE: f32 = 0.85;
const LONGEST_LABEL_BYTES: usize = 80;
/// Each passage has a copy of its headings, and each block of the terms around it.
const MOST_HEADINGS: usize = 2;
const LONGEST_HEADING: usize = 200;
const MOST_TERMS_AROUND: usize = 16;

/// A heading and the chain of headings above it.
pub struct HeadingChain {
    pub level: usize,
    pub heading: Range<usize>,
    parent: Option<Rc<HeadingChain>>,
}

impl HeadingChain {
    fn chain(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |section| section.parent.as_deref())
    }
}

#[derive(Clone)]
pub struct Placed {
    pub block: Block,
    pub section: Option<Rc<HeadingChain>>,
    /// Whether this is a heading with nothing under it, as in a list of titles.
    pub is_bare_heading: bool,
}

impl Placed {
    /// The nearest headings above the block, outermost first.
    pub fn headings(&self, document: &str) -> Vec<String> {
        let chain = self.section.iter().flat_map(|section| section.chain());
        let words = chain
            .map(|section| one_line(&visible(slice(document, section.heading.clone())), LONGEST_HEADING));
        let mut headings: Vec<_> =
            words.filter(|words| words.contains(char::is_alphanumeric)).take(MOST_HEADINGS).collect();
        headings.reverse();
        headings
    }

    /// Headings and table headers are otherwise shown with what they head.
    pub fn is_content(&self) -> bool {
        self.is_bare_heading || matches!(self.block.kind, Kind::Prose | Kind::Row | Kind::Code)
    }
}

pub fn placed_blocks(document: &str) -> impl Iterator<Item = Placed> {
    let mut blocks = blocks(document).peekable();
    let mut current: Option<Rc<HeadingChain>> = None;
    iter::from_fn(move || {
        let block = blocks.next()?;
        let Kind::Heading(level) = block.kind else {
            return Some(Placed { block, section: current.clone(), is_bare_heading: false });
        };
        while let Some(closed) = current.take_if(|section| section.level >= level) {
            current = closed.parent.clone();
        }
        let (section, heading) = (current.clone(), block.range.clone());
        current = Some(Rc::new(HeadingChain { level, heading, parent: section.clone() }));
        let is_bare_heading =
            blocks.peek().is_none_or(|next| matches!(next.kind, Kind::Heading(next) if next <= level));
        Some(Placed { block, section, is_bare_heading })
    })
}

/// The query terms around the block being read, which count for it too.
#[derive(Default)]
struct Surroundings {
    headings: Vec<(usize, Vec<TermMatch>)>,
    heading_weight: f32,
    table_header: Vec<TermMatch>,
    previous: Vec<TermMatch>,
    lead_in: Vec<TermMatch>,
    lead_in_weight: f32,
}

impl Surroundings {
    /// Takes in the next block and returns the terms that surround it.
    fn advance(&mut self, kind: Kind, text: &str, hits: &[TermMatch]) -> Vec<TermMatch> {
        let previous = mem::take(&mut self.previous);
        match kind {
            Kind::Heading(level) => {
                self.headings.retain(|(outer, _)| *outer < level);
                self.headings.push((level, distinct(hits)));
                self.heading_weight = IN_HEADING;
                self.lead_in.clear();
                return Vec::new();
            }
            Kind::TableHeader => {
                self.table_header = distinct(hits);
                return Vec::new();
            }
            Kind::Code if !previous.is_empty() => {
                (self.lead_in, self.lead_in_weight) = (previous, IN_LEAD_IN)
            }
            _ => {}
        }
        let mut around = Vec::new();
        let mut add = |hits: &[TermMatch], weight: f32| {
            around.extend(hits.iter().take(MOST_TERMS_AROUND).map(|hit| hit.weakened(weight)));
        };
        for (depth, (_, hits)) in self.headings.iter().rev().enumerate() {
            add(hits, if depth == 0 { self.heading_weight } else { IN_OUTER_HEADING });
        }
        add(&self.lead_in, self.lead_in_weight);
        if kind == Kind::Row {
            add(&self.table_header, IN_TABLE_HEADER);
        }
        self.heading_weight = (self.heading_weight * FADE).max(IN_OUTER_HEADING);
        self.lead_in_weight *= FADE;
        let is_item =
            kind == Kind::Row || text.starts_with(|c: char| "-*+•".contains(c) || c.is_ascii_digit());
        if kind == Kind::Prose {
            self.previous = distinct(hits);
        }
        if kind == Kind::Prose && leads_in(text) {
            (self.lead_in, self.lead_in_weight) = (self.previous.clone(), IN_LEAD_IN);
        } else if !is_item || self.lead_in_weight < 0.1 {
            self.lead_in.clear();
        }
        around
    }
}

/// Whether a paragraph announces the next: by a colon, as a question, or as a label without a full stop.
fn leads_in(text: &str) -> bool {
    let text = text.trim_end_matches(['*', '_']);
    let is_label =
        text.len() <= LONGEST_LABEL_BYTES && !text.starts_with("- ") && !text.ends_with(['.', '。', '!']);
    is_label || text.ends_with([':', '：', '?', '？'])
}

/// The strongest hit of each term, by term.
pub fn distinct(hits: &[TermMatch]) -> Vec<TermMatch> {
    let mut hits = hits.to_vec();
    hits.sort_unstable_by(|a, b| a.term.cmp(&b.term).then(b.strength.total_cmp(&a.strength)));
    hits.dedup_by_key(|hit| hit.term);
    hits
}

pub struct Scanned {
    pub placed: Placed,
    pub hits: Vec<TermMatch>,
    /// Terms in the block's headings, table header or lead-in, weakened by their distance.
    pub around: Vec<TermMatch>,
}

pub fn scan(document: &str, matcher: &mut Matcher) -> impl Iterator<Item = Scanned> {
    let mut surroundings = Surroundings::default();
    placed_blocks(document).map(move |placed| {
        let text = slice(document, placed.block.range.clone());
        let hits = matcher.hits(text, placed.block.range.start);
        let around = surroundings.advance(placed.block.kind, text, &hits);
        Scanned { placed, hits, around }
    })
}
