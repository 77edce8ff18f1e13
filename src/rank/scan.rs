//! One pass over a document that finds a query in each block, and in the heads that the block stands under.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::matcher::{Matcher, TermMatch};
use super::structure::{Group, Placed, Shape, placed_blocks};
use super::terms::words;
use crate::base::slice;
use crate::markdown::Kind;

/// How much a term counts for a block when it is not in the block but in…
const IN_HEADING: f32 = 0.9;
const IN_OUTER_HEADING: f32 = 0.4;
const IN_TABLE_HEADER: f32 = 0.6;
const IN_LEAD_IN: f32 = 0.7;
/// A heading or lead-in says less about each further block under it.
const FADE: f32 = 0.92;
const FAINTEST: f32 = 0.1;
/// For a head that consists of the query's words.
const APT_BONUS: f32 = 2.0;
/// Each block has a copy of the terms around it.
const MOST_TERMS_AROUND: usize = 24;

/// The query's terms in the head of a group that is being read.
struct Head {
    group: Rc<Group>,
    hits: Vec<TermMatch>,
    weight: f32,
    /// It fades no further.
    least: f32,
}

/// The strongest hit of each term, by term.
pub fn distinct(hits: &[TermMatch]) -> Vec<TermMatch> {
    let mut hits = hits.to_vec();
    hits.sort_unstable_by(|a, b| a.term.cmp(&b.term).then(b.strength.total_cmp(&a.strength)));
    hits.dedup_by_key(|hit| hit.term);
    hits
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Scanned {
    pub placed: Placed,
    /// Its place among the document's blocks, headings included.
    pub ordinal: usize,
    pub hits: Vec<TermMatch>,
    /// Terms in the block's headings, term, table header or lead-in, weakened by their distance.
    pub around: Vec<TermMatch>,
}

pub fn scan(document: &str, matcher: &mut Matcher) -> impl Iterator<Item = Scanned> {
    let mut heads: Vec<Head> = Vec::new();
    placed_blocks(document).enumerate().map(move |(ordinal, placed)| {
        let hits = matcher.hits(document, placed.block.range.clone());
        heads.retain(|head| head.group.is_open() && head.weight >= FAINTEST);
        let nearest = placed.groups().find(|group| group.is_titled());
        let mut around = Vec::new();
        for head in heads.iter_mut().rev() {
            let is_outer = head.group.is_titled() && !nearest.is_some_and(|it| Rc::ptr_eq(it, &head.group));
            let weight = if is_outer { IN_OUTER_HEADING } else { head.weight };
            let room = MOST_TERMS_AROUND.saturating_sub(around.len());
            around.extend(head.hits.iter().take(room).map(|hit| hit.weakened(weight)));
            head.weight = (head.weight * FADE).max(head.least);
        }
        if placed.block.range.start == placed.block.whole.start {
            heads.extend(head_of(document, &placed, &hits));
        }
        Scanned { placed, ordinal, hits, around }
    })
}

fn head_of(document: &str, placed: &Placed, hits: &[TermMatch]) -> Option<Head> {
    let is_header = placed.block.kind == Kind::TableHeader;
    let group =
        if is_header { placed.group.as_ref() } else { placed.heads() }.filter(|_| !hits.is_empty())?;
    let (weight, least) = match group.shape {
        _ if is_header => (IN_TABLE_HEADER, IN_TABLE_HEADER),
        Shape::Section | Shape::Definition => (IN_HEADING, IN_OUTER_HEADING),
        _ => (IN_LEAD_IN, 0.0),
    };
    let mut hits = distinct(hits);
    hits.truncate(MOST_TERMS_AROUND);
    // A heading or caption that says little besides the query's words names the very thing that is sought.
    let words = words(slice(document, placed.block.range.clone()))
        .filter(|word| word.text.contains(char::is_alphabetic));
    let aptness = ((hits.len() - 1) as f32 / words.take(40).count().max(1) as f32).min(1.0);
    hits.iter_mut().for_each(|hit| hit.strength *= 1.0 + APT_BONUS * aptness);
    Some(Head { group: Rc::clone(group), hits, weight, least })
}
