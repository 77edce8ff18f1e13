//! How telling each term is in the pages at hand, and what a run of text scores by its terms.

use serde::{Deserialize, Serialize};

use super::matcher::TermMatch;
use super::query::{Query, Sought};
use super::scan::{Scanned, distinct};

/// BM25's k1, b and average length.
const SATURATION: f32 = 1.6;
const BLOCK_LENGTH_PENALTY: f32 = 0.6;
const TYPICAL_BLOCK_BYTES: f32 = 600.0;
/// Even a word that is all over the page counts for something.
const LEAST_RARITY: f32 = 0.5;
/// The bonus for two terms that are neighbours both in the query and in the text.
const PHRASE_BONUS: f32 = 0.25;
const PHRASE_BYTES: usize = 30;
/// About a sentence.
const WINDOW_BYTES: usize = 250;
/// So that the work on a block stays in proportion to its hits.
const MOST_IN_WINDOW: usize = 24;

/// How often a page has each of the query's terms.
#[derive(Clone, Serialize, Deserialize)]
pub struct Counts {
    blocks: usize,
    blocks_with: Vec<usize>,
    occurrences: Vec<usize>,
}

impl Counts {
    pub fn new(query: &Query) -> Self {
        Self { blocks: 0, blocks_with: vec![0; query.sought.len()], occurrences: vec![0; query.sought.len()] }
    }

    /// Counts a block with these hits.
    pub fn add(&mut self, hits: &[TermMatch], distinct: &[TermMatch]) {
        self.blocks += 1;
        for (counts, hits) in [(&mut self.occurrences, hits), (&mut self.blocks_with, distinct)] {
            for hit in hits {
                counts.get_mut(hit.term).into_iter().for_each(|count| *count += 1);
            }
        }
    }

    pub fn occurrences(&self, term: usize) -> usize {
        self.occurrences.get(term).copied().unwrap_or_default()
    }
}

pub struct TermWeights(Vec<f32>);

impl TermWeights {
    pub fn new(query: &Query, pages: &[&Counts]) -> Self {
        Self::by(query, pages, |sought| sought.asked + sought.hinted)
    }

    /// As if no terms had been given.
    pub fn of_query_alone(query: &Query, pages: &[&Counts]) -> Self {
        Self::by(query, pages, |sought| sought.asked)
    }

    fn by(query: &Query, pages: &[&Counts], weight: fn(&Sought) -> f32) -> Self {
        let blocks: usize = pages.iter().map(|page| page.blocks).sum();
        let weigh = |(term, sought)| {
            let with: usize = pages.iter().filter_map(|page| page.blocks_with.get(term)).sum();
            weight(sought) * (((blocks as f32 + 1.0) / (with as f32 + 0.5)).ln() + LEAST_RARITY)
        };
        Self(query.sought.iter().enumerate().map(weigh).collect())
    }

    pub fn of(&self, hit: &TermMatch) -> f32 {
        self.0.get(hit.term).map_or(0.0, |weight| weight * hit.strength)
    }

    /// Each term counts once.
    pub fn of_all(&self, hits: &[TermMatch]) -> f32 {
        distinct(hits).iter().map(|hit| self.of(hit)).sum()
    }

    pub fn block(&self, Scanned { placed, hits, around, .. }: &Scanned) -> f32 {
        self.bm25([hits.as_slice(), around].concat(), placed.block.range.len() as f32 / TYPICAL_BLOCK_BYTES)
    }

    /// Of a text that is `length` times as long as is typical.
    pub fn bm25(&self, mut hits: Vec<TermMatch>, length: f32) -> f32 {
        let damping = SATURATION * (1.0 + BLOCK_LENGTH_PENALTY * (length.max(0.5) - 1.0));
        hits.sort_unstable_by_key(|hit| hit.term);
        let term_score = |same: &[TermMatch]| {
            let count: f32 = same.iter().map(|hit| hit.strength).sum();
            let weight = same.iter().map(|hit| self.of(hit)).fold(0.0, f32::max);
            weight * count.max(1.0) * (1.0 + SATURATION) / (count.max(1.0) + damping)
        };
        hits.chunk_by(|a, b| a.term == b.term).map(term_score).sum()
    }

    pub fn phrases(&self, hits: &[TermMatch]) -> f32 {
        let continues =
            |[a, b]: &&[TermMatch; 2]| a.term.abs_diff(b.term) == 1 && b.at - a.at <= PHRASE_BYTES;
        let seconds: Vec<_> = hits.array_windows().filter(continues).map(|[_, second]| *second).collect();
        self.of_all(&seconds) * PHRASE_BONUS
    }

    /// The score of the block's best stretch of about a sentence, since terms that stand together say more.
    pub fn best_stretch(&self, Scanned { hits, around, .. }: &Scanned) -> f32 {
        let (mut best, mut reached) = (self.of_all(around), 0);
        for (first, hit) in hits.iter().enumerate() {
            let end =
                hits.partition_point(|other| other.at < hit.at + WINDOW_BYTES).min(first + MOST_IN_WINDOW);
            if let Some(near) = hits.get(first..end).filter(|_| end > reached) {
                best = best.max(self.of_all(&[near, around].concat()) + self.phrases(near));
                reached = end;
            }
        }
        best
    }
}
