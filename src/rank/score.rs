//! Scores blocks, and the sentences, rows and code in them, against a query.
//!
//! A block scores by BM25, by its best stretch, and by its neighbours. Only the good ones are split into
//! sentences, and a sentence's score is its own terms, its neighbours' terms and its block's score together.

use std::ops::Range;
use std::rc::Rc;

use super::matcher::TermMatch;
use super::query::Query;
use super::scan::Scanned;
use super::shortlist::Shortlist;
use super::structure::{Group, Placed};
use super::terms::leans_on_previous;
use super::weights::TermWeights;
use crate::markdown::{Kind, is_all_links};

/// Of two sentences that match alike, the shorter leaves more room for others.
const UNIT_LENGTH_PENALTY: f32 = 0.2;
const TYPICAL_UNIT_BYTES: f32 = 200.0;
const IN_PREVIOUS_SENTENCE: f32 = 0.25;
const IN_NEXT_SENTENCE: f32 = 0.1;
/// A sentence that opens with "he" or "this" passes this much of its score to the one before.
const ANTECEDENT_SHARE: f32 = 0.8;
const NUMBER_BONUS: f32 = 1.15;
/// What each later document loses, since search engines rank well too.
const DOCUMENT_DISCOUNT: f32 = 0.02;
/// A block gains these shares of the scores of its best stretch, its better neighbour, its section, and its list or table.
const FROM_STRETCH: f32 = 0.5;
const FROM_NEIGHBOUR: f32 = 0.3;
const FROM_SECTION: f32 = 0.4;
const FROM_SERIES: f32 = 0.5;
/// A line of links, as in a table of contents, only points to what other text says.
const POINTER_SHARE: f32 = 0.5;
/// A block below this share of its page's best is not shown anyway.
const NEGLIGIBLE: f32 = 0.15;
const TYPICAL_GROUP_BYTES: f32 = 4000.0;
/// However wrong the terms are, the query's own best block scores up to this share of theirs.
const QUERY_FLOOR: f32 = 0.95;
const FLOOR_GIVES_WAY: f32 = 0.45;

/// A sentence, row or piece of code.
#[derive(Clone)]
pub struct Unit {
    pub document: usize,
    pub placed: Rc<Placed>,
    pub range: Range<usize>,
    /// Where its most telling term is.
    pub focus: usize,
    pub score: f32,
}

pub struct Scorer<'a> {
    pages: &'a [&'a Shortlist<'a>],
    query: &'a Query,
    pub weights: TermWeights,
}

fn prior(document: usize) -> f32 {
    1.0 / (1.0 + DOCUMENT_DISCOUNT * document as f32)
}

pub fn highest<'s>(scores: impl IntoIterator<Item = &'s f32>) -> f32 {
    scores.into_iter().copied().fold(0.0, f32::max)
}

impl<'a> Scorer<'a> {
    pub fn new(pages: &'a [&'a Shortlist<'a>], query: &'a Query) -> Self {
        let counts: Vec<_> = pages.iter().map(|page| &page.counts).collect();
        Self { pages, query, weights: TermWeights::new(query, &counts) }
    }

    pub fn matches(&self, scanned: &Scanned) -> bool {
        let suffices = |hit: &TermMatch| self.query.sought.get(hit.term).is_some_and(|term| term.suffices);
        scanned.hits.iter().chain(&scanned.around).any(suffices)
    }

    /// The score of each block of each page.
    pub fn blocks(&self) -> Vec<Vec<f32>> {
        let mut scores = self.blocks_by(&self.weights);
        if self.query.has_terms() {
            let counts: Vec<_> = self.pages.iter().map(|page| &page.counts).collect();
            let alone = self.blocks_by(&TermWeights::of_query_alone(self.query, &counts));
            let best_alone = highest(alone.iter().flatten()).max(f32::MIN_POSITIVE);
            let pairs = scores.iter().flatten().zip(alone.iter().flatten());
            let (best, agreement) = pairs
                .max_by(|a, b| a.0.total_cmp(b.0))
                .map_or((0.0, 0.0), |(best, alone)| (*best, alone / best_alone));
            // The less the query itself favours the terms' best block, the likelier it is that they are wrong.
            let floor = best * (QUERY_FLOOR - FLOOR_GIVES_WAY * agreement);
            for (score, alone) in scores.iter_mut().flatten().zip(alone.iter().flatten()) {
                *score = score.max(floor * alone / best_alone);
            }
        }
        scores
    }

    fn blocks_by(&self, weights: &TermWeights) -> Vec<Vec<f32>> {
        let page_scores = |(document, page): (usize, &&Shortlist)| {
            let own = |scanned: &Scanned| match self.matches(scanned) {
                true => {
                    (weights.block(scanned) + FROM_STRETCH * weights.best_stretch(scanned)) * prior(document)
                }
                false => 0.0,
            };
            let mut scores = with_neighbours(&page.blocks, &page.blocks.iter().map(own).collect::<Vec<_>>());
            let sections = self.by_group(&page.blocks, weights, Group::is_titled);
            let series = self.by_group(&page.blocks, weights, |group| group.is_titled() || group.is_series());
            for ((score, section), series) in scores.iter_mut().zip(sections).zip(series) {
                *score += (section * FROM_SECTION + series * FROM_SERIES) * prior(document);
            }
            let best = highest(&scores);
            for (score, Scanned { placed, .. }) in scores.iter_mut().zip(&page.blocks) {
                let is_pointer = || {
                    placed.block.kind == Kind::Prose
                        && is_all_links(page.source.text(placed.block.range.clone()))
                };
                *score *= if *score > best * NEGLIGIBLE && is_pointer() { POINTER_SHARE } else { 1.0 };
            }
            scores
        };
        self.pages.iter().enumerate().map(page_scores).collect()
    }

    /// For each block, the score of the blocks that it shares its nearest such group with, taken as one text.
    /// It is high where many different terms gather, though no one row or paragraph has them all.
    fn by_group(&self, blocks: &[Scanned], weights: &TermWeights, is_wanted: fn(&Group) -> bool) -> Vec<f32> {
        let group = |scanned: &Scanned| {
            scanned.placed.groups().find(|group| is_wanted(group)).map(|group| group.id())
        };
        let mut scores = Vec::with_capacity(blocks.len());
        for run in blocks.chunk_by(|a, b| group(a) == group(b)) {
            let heads = run.first().into_iter().flat_map(|first| &first.around);
            let hits = run.iter().flat_map(|scanned| &scanned.hits).chain(heads).copied().collect();
            let bytes: usize = run.iter().map(|scanned| scanned.placed.block.range.len()).sum();
            let is_match = run.iter().any(|scanned| self.matches(scanned));
            let score = if is_match { weights.bm25(hits, bytes as f32 / TYPICAL_GROUP_BYTES) } else { 0.0 };
            scores.resize(scores.len() + run.len(), score);
        }
        scores
    }

    /// The units of one block in order, each scoring `base` and more.
    pub fn units_of(
        &self,
        document: usize,
        Scanned { placed, hits, around, .. }: &Scanned,
        base: f32,
    ) -> Vec<Unit> {
        let Some(Shortlist { source, .. }) = self.pages.get(document) else { return Vec::new() };
        let ranges = placed.block.units_in(source.text(placed.block.range.clone()));
        let (placed, weights) = (Rc::new(placed.clone()), &self.weights);
        let hits_in = |index: Option<usize>| {
            let range = index.and_then(|index| ranges.get(index)).cloned().unwrap_or_default();
            let position = |at| hits.partition_point(|hit| hit.at < at);
            hits.get(position(range.start)..position(range.end)).unwrap_or_default()
        };
        let unit = |(index, range): (usize, &Range<usize>)| {
            let own = hits_in(Some(index));
            let mut all = [own, around].concat();
            all.extend(hits_in(index.checked_sub(1)).iter().map(|hit| hit.weakened(IN_PREVIOUS_SENTENCE)));
            all.extend(hits_in(Some(index + 1)).iter().map(|hit| hit.weakened(IN_NEXT_SENTENCE)));
            let mut score = weights.of_all(&all) + weights.phrases(own);
            score /= 1.0 + UNIT_LENGTH_PENALTY * (range.len() as f32 / TYPICAL_UNIT_BYTES - 1.0);
            if self.query.wants_number && source.text(range.clone()).contains(|c: char| c.is_ascii_digit()) {
                score *= NUMBER_BONUS;
            }
            let rarest = own.iter().rev().max_by(|a, b| weights.of(a).total_cmp(&weights.of(b)));
            let focus = rarest.map_or(range.start, |hit| hit.at);
            let score = score * prior(document) + base;
            Unit { document, placed: Rc::clone(&placed), range: range.clone(), focus, score }
        };
        let mut units: Vec<Unit> =
            ranges.iter().enumerate().filter(|(_, range)| !range.is_empty()).map(unit).collect();
        let mut owed = 0.0;
        for unit in units.iter_mut().rev() {
            unit.score = unit.score.max(owed);
            let leans = leans_on_previous(source.text(unit.range.clone()));
            owed = if leans { unit.score * ANTECEDENT_SHARE } else { 0.0 };
        }
        units
    }
}

/// An answer often stands beside the words that name it.
fn with_neighbours(blocks: &[Scanned], own: &[f32]) -> Vec<f32> {
    let section =
        |scanned: &Scanned| scanned.placed.groups().find(|group| group.is_titled()).map(|group| group.id());
    let with_better = |(index, (scanned, score)): (usize, (&Scanned, &f32))| {
        // A table's header may stand between two neighbours.
        let is_near = |other: &&Scanned| {
            other.ordinal.abs_diff(scanned.ordinal) <= 2 && section(other) == section(scanned)
        };
        let beside = [index.wrapping_sub(1), index + 1]
            .map(|other| blocks.get(other).filter(is_near).and(own.get(other)));
        score + FROM_NEIGHBOUR * highest(beside.into_iter().flatten())
    };
    blocks.iter().zip(own).enumerate().map(with_better).collect()
}
