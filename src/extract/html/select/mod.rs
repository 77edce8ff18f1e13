//! Chooses the blocks that are a page's main content.
//!
//! A lexicon and two forests score each block. Rules then restore what a word count undervalues and a reader
//! needs: short paragraphs, headings, tables, code, and the authors of posts.

mod context;
mod cue;
mod features;
mod forest;
mod inputs;
mod landmarks;
mod layout;
mod lexicon;
mod posts;
mod repair;
mod strays;
#[cfg(any(test, feature = "refit"))]
pub mod training;
mod wording;

use super::page::ParsedHtml;
use layout::Layout;

#[cfg(feature = "refit")]
pub use features::SLOTS;
pub use forest::{FeatureRow, Forest};
pub use lexicon::Lexicon;

/// A page with more blocks is a book or a table of data. It is kept whole, without its furniture.
const SCORED_BLOCKS: usize = 20_000;

/// All that is fitted. The second forest sees what the first made of the blocks around each block.
#[derive(Clone, Copy, Debug)]
pub struct Weights<'a> {
    pub lexicon: Lexicon<'a>,
    pub first: Forest<'a>,
    pub second: Forest<'a>,
}

impl Weights<'static> {
    pub const FITTED: Self = Self {
        lexicon: Lexicon(include_bytes!("fitted/lexicon.bin")),
        first: Forest(include_bytes!("fitted/first.bin")),
        second: Forest(include_bytes!("fitted/second.bin")),
    };
}

#[derive(Debug, Default)]
pub struct MainContent {
    pub keep: Vec<bool>,
    /// Whether the content is a series of posts by named authors.
    pub is_thread: bool,
}

pub fn select(page: &ParsedHtml, weights: Weights) -> MainContent {
    let mut content = choose(page, weights);
    // A page that is all menus has those to show.
    if !content.keep.contains(&true) {
        content.keep.fill(true);
    }
    content
}

fn choose(page: &ParsedHtml, weights: Weights) -> MainContent {
    let furniture = repair::furniture(page);
    if page.blocks.len() > SCORED_BLOCKS {
        let keep = furniture.iter().map(|is_furniture| !is_furniture).collect();
        return MainContent { keep, is_thread: false };
    }
    let layout = Layout::of(page);
    let (rows, first) = rows(&layout, weights);
    // The mean of the two forests varies less than either.
    let scores: Vec<f32> =
        weights.second.predict(&rows).into_iter().zip(first).map(|(a, b)| a.midpoint(b)).collect();
    let mut keep = likeliest(page, &scores);
    if repair::is_plain(&layout, &furniture, &keep) {
        repair::keep_all_text(page, &furniture, &mut keep);
    } else {
        strays::remove(&layout, &scores, &mut keep);
        repair::fill_gaps(page, &furniture, &scores, &mut keep);
        repair::keep_heads(&layout, &furniture, &mut keep);
        repair::start_at_title(page, &furniture, &mut keep);
        repair::drop_copies(page, &mut keep);
    }
    let is_thread = posts::complete(&layout, &mut keep);
    MainContent { keep, is_thread }
}

/// Also returns the first forest's scores.
fn rows(layout: &Layout, weights: Weights) -> (Vec<FeatureRow>, Vec<f32>) {
    let (mut rows, lead) = features::rows(layout, weights.lexicon);
    let scores = weights.first.predict(&rows);
    context::add(layout, lead, &scores, &mut rows);
    (rows, scores)
}

/// Keeps the blocks above the score at which the page's expected F1 peaks. A page that the forests
/// are unsure of thus still gives its best part.
fn likeliest(page: &ParsedHtml, scores: &[f32]) -> Vec<bool> {
    let mut ranked: Vec<_> =
        scores.iter().zip(&page.blocks).map(|(&score, it)| (score, it.size as f32)).collect();
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let content: f32 = ranked.iter().map(|(score, size)| score * size).sum();
    let (mut found, mut taken, mut best, mut threshold) = (0.0, 0.0, 0.0, 0.0);
    for (score, size) in ranked {
        found += score * size;
        taken += size;
        if found / (taken + content) >= best {
            (best, threshold) = (found / (taken + content), score);
        }
    }
    scores.iter().map(|&score| score >= threshold).collect()
}
