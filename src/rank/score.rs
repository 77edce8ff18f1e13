//! Scores sentences, rows and code against a query.
//!
//! Blocks are scored first, by BM25. Only the good ones are split into sentences, and a
//! sentence's score is its own terms, its neighbours' terms and its block's score together.

use std::ops::Range;
use std::rc::Rc;

use super::matcher::{Matcher, TermMatch};
use super::query::Query;
use super::scan::{Placed, Scanned, distinct, scan};
use super::terms::leans_on_previous;
use crate::base::slice;

/// BM25's k1, b and average length.
const SATURATION: f32 = 1.2;
const BLOCK_LENGTH_PENALTY: f32 = 0.5;
const TYPICAL_BLOCK_BYTES: f32 = 600.0;
/// Of two sentences that match alike, the shorter leaves more room for others.
const UNIT_LENGTH_PENALTY: f32 = 0.2;
const TYPICAL_UNIT_BYTES: f32 = 200.0;
const IN_PREVIOUS_SENTENCE: f32 = 0.25;
const IN_NEXT_SENTENCE: f32 = 0.1;
/// A sentence that opens with "he" or "this" passes this much of its score to the one before.
const ANTECEDENT_SHARE: f32 = 0.8;
/// The bonus for two terms that are neighbours both in the query and in the text.
const PHRASE_BONUS: f32 = 0.25;
const PHRASE_BYTES: usize = 30;
const NUMBER_BONUS: f32 = 1.15;
/// What each later document loses, since search engines rank well too.
const DOCUMENT_DISCOUNT: f32 = 0.02;
/// Anything that scores below this share of the best is not worth its tokens.
const CUTOFF: f32 = 0.15;
/// Bounds on memory: past either, the weaker half of the blocks is dropped.
const MOST_BLOCKS: usize = 8192;
const MOST_HITS: usize = 200_000;
const MOST_UNITS: usize = 30_000;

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

struct Candidate {
    document: usize,
    scanned: Scanned,
    score: f32,
}

impl Candidate {
    fn size(&self) -> usize {
        self.scanned.hits.len() + self.scanned.around.len()
    }
}

/// How rare, and so how telling, each term is in the text read so far.
struct Rarity {
    blocks: usize,
    blocks_with: Vec<usize>,
}

impl Rarity {
    fn count(&mut self, hits: &[TermMatch]) {
        self.blocks += 1;
        for hit in distinct(hits) {
            if let Some(count) = self.blocks_with.get_mut(hit.term) {
                *count += 1;
            }
        }
    }

    fn weights(&self, query: &Query) -> TermWeights {
        let idf = |count: usize| ((self.blocks as f32 + 1.0) / (count as f32 + 0.5)).ln();
        let terms = query.sought.iter().zip(&self.blocks_with);
        TermWeights(terms.map(|(term, &count)| term.weight * idf(count)).collect())
    }
}

struct TermWeights(Vec<f32>);

impl TermWeights {
    fn of(&self, hit: &TermMatch) -> f32 {
        self.0.get(hit.term).map_or(0.0, |weight| weight * hit.strength)
    }

    fn block(&self, scanned: &Scanned) -> f32 {
        let length = scanned.placed.block.range.len() as f32 / TYPICAL_BLOCK_BYTES;
        let damping = SATURATION * (1.0 + BLOCK_LENGTH_PENALTY * (length.max(0.5) - 1.0));
        let mut hits = [scanned.hits.as_slice(), &scanned.around].concat();
        hits.sort_unstable_by_key(|hit| hit.term);
        let term_score = |same: &[TermMatch]| {
            let count: f32 = same.iter().map(|hit| hit.strength).sum();
            let weight = same.iter().map(|hit| self.of(hit)).fold(0.0, f32::max);
            weight * count.max(1.0) * (1.0 + SATURATION) / (count.max(1.0) + damping)
        };
        hits.chunk_by(|a, b| a.term == b.term).map(term_score).sum()
    }

    fn phrases(&self, hits: &[TermMatch]) -> f32 {
        let continues =
            |[a, b]: &&[TermMatch; 2]| a.term.abs_diff(b.term) == 1 && b.at - a.at <= PHRASE_BYTES;
        let seconds: Vec<_> = hits.array_windows().filter(continues).map(|[_, second]| *second).collect();
        distinct(&seconds).iter().map(|hit| self.of(hit)).sum::<f32>() * PHRASE_BONUS
    }
}

/// The units worth showing, best first.
pub fn rank(documents: &[&str], query: &str) -> Vec<Unit> {
    let query = Query::parse(query);
    let (candidates, weights) = best_blocks(documents, &query);
    let mut units = Vec::new();
    let mut best = 0.0_f32;
    for candidate in candidates {
        // A sentence seldom adds more than its block's score again, so the rest cannot reach the cutoff.
        if candidate.score * 2.0 < best * CUTOFF || units.len() >= MOST_UNITS {
            break;
        }
        let document = documents.get(candidate.document).copied().unwrap_or_default();
        for unit in score_units(candidate, document, &query, &weights) {
            best = best.max(unit.score);
            units.push(unit);
        }
    }
    units.retain(|unit| unit.score >= best * CUTOFF);
    units.sort_by(|a, b| b.score.total_cmp(&a.score));
    units
}

fn best_blocks(documents: &[&str], query: &Query) -> (Vec<Candidate>, TermWeights) {
    let mut matcher = Matcher::new(query);
    let mut rarity = Rarity { blocks: 0, blocks_with: vec![0; query.sought.len()] };
    let mut candidates = Vec::new();
    let mut hits_kept = 0;
    let suffices = |hit: &TermMatch| query.sought.get(hit.term).is_some_and(|term| term.suffices);
    for (document, text) in documents.iter().enumerate() {
        for scanned in scan(text, &mut matcher) {
            rarity.count(&scanned.hits);
            if !scanned.placed.is_content() || !scanned.hits.iter().chain(&scanned.around).any(suffices) {
                continue;
            }
            let candidate = Candidate { document, scanned, score: 0.0 };
            hits_kept += candidate.size();
            candidates.push(candidate);
            if candidates.len() > MOST_BLOCKS || hits_kept > MOST_HITS {
                sort_blocks(&mut candidates, &rarity.weights(query));
                candidates.truncate(candidates.len().div_ceil(2));
                hits_kept = candidates.iter().map(Candidate::size).sum();
            }
        }
    }
    let weights = rarity.weights(query);
    sort_blocks(&mut candidates, &weights);
    (candidates, weights)
}

fn prior(document: usize) -> f32 {
    1.0 / (1.0 + DOCUMENT_DISCOUNT * document as f32)
}

fn sort_blocks(candidates: &mut [Candidate], weights: &TermWeights) {
    for candidate in candidates.iter_mut() {
        candidate.score = weights.block(&candidate.scanned) * prior(candidate.document);
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
}

fn score_units(candidate: Candidate, text: &str, query: &Query, weights: &TermWeights) -> Vec<Unit> {
    let Candidate { document, scanned: Scanned { placed, hits, around }, score: block_score } = candidate;
    let ranges = placed.block.units(text);
    let placed = Rc::new(placed);
    let hits_in = |index: Option<usize>| {
        let range = index.and_then(|index| ranges.get(index)).cloned().unwrap_or_default();
        let position = |at| hits.partition_point(|hit| hit.at < at);
        hits.get(position(range.start)..position(range.end)).unwrap_or_default()
    };
    let unit = |(index, range): (usize, &Range<usize>)| {
        let own = hits_in(Some(index));
        let mut all = [own, &around].concat();
        all.extend(hits_in(index.checked_sub(1)).iter().map(|hit| hit.weakened(IN_PREVIOUS_SENTENCE)));
        all.extend(hits_in(Some(index + 1)).iter().map(|hit| hit.weakened(IN_NEXT_SENTENCE)));
        let mut score = distinct(&all).iter().map(|hit| weights.of(hit)).sum::<f32>() + weights.phrases(own);
        score /= 1.0 + UNIT_LENGTH_PENALTY * (range.len() as f32 / TYPICAL_UNIT_BYTES - 1.0);
        if query.wants_number && slice(text, range.clone()).contains(|c: char| c.is_ascii_digit()) {
            score *= NUMBER_BONUS;
        }
        let rarest = own.iter().rev().max_by(|a, b| weights.of(a).total_cmp(&weights.of(b)));
        let focus = rarest.map_or(range.start, |hit| hit.at);
        let score = score * prior(document) + block_score;
        Unit { document, placed: Rc::clone(&placed), range: range.clone(), focus, score }
    };
    let mut units: Vec<Unit> =
        ranges.iter().enumerate().filter(|(_, range)| !range.is_empty()).map(unit).collect();
    let mut owed = 0.0;
    for unit in units.iter_mut().rev() {
        unit.score = unit.score.max(owed);
        let leans = leans_on_previous(slice(text, unit.range.clone()));
        owed = if leans { unit.score * ANTECEDENT_SHARE } else { 0.0 };
    }
    units
}
