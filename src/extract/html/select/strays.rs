//! Rules that drop the teasers, comments and legal notes which the forests kept without being sure.

use super::layout::Layout;
use super::repair::kept_sizes;
use crate::extract::html::page::BlockKind;
use crate::extract::html::primitives::{Extent, at};

/// The forests' word on a block above this score stands.
const SURE: f32 = 0.7;
/// A site's legal notes are no more blocks than this, and no further from the end of the page.
const COLOPHON_BLOCKS: usize = 8;

pub fn remove(layout: &Layout, scores: &[f32], keep: &mut [bool]) {
    let Layout { page, runs, amounts, .. } = layout;
    // An unsure page keeps its best guesses.
    let doubt = scores.iter().fold(0.0, |best: f32, &score| best.max(score * 0.85)).min(SURE);
    let kept = kept_sizes(page, keep);
    let kept_sizes = runs.pattern_sums(|text| kept.within(text));
    let sizes = runs.pattern_sums(|text| amounts.within(text).size);
    let colophon = colophon(layout);
    let has_story = has_story_in_table(layout, scores);
    for (index, kept) in keep.iter_mut().enumerate() {
        let run = runs.owner(index);
        let text = runs.text_at(index);
        let is_head = index + 1 == text.start as usize && at(&page.blocks, index).kind == BlockKind::Text;
        let is_item = runs.is_in_feed(index) || (is_head && has_story && runs.is_in_feed(index + 1));
        let is_rare = at(&kept_sizes, run) < at(&sizes, run) / 3;
        let is_sure = at(scores, index) >= doubt && !(is_item && has_story && is_rare);
        *kept &= is_sure || !((is_item && (has_story || is_rare)) || colophon.contains(index));
    }
}

/// Whether the best block is in a story that a layout table holds. A thread or a listing of that age sets
/// its first item like the others, so a feed beside such a story is not the content.
fn has_story_in_table(layout: &Layout, scores: &[f32]) -> bool {
    let Layout { page, runs, .. } = layout;
    let best = scores.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
    best.is_some_and(|(index, &score)| {
        let text = runs.text_at(index);
        score > SURE
            && text.len() > 1
            && !runs.is_in_feed(text.start as usize)
            && page.ancestors(at(&page.blocks, index).node).any(|(_, node)| node.tag.is_cell())
    })
}

/// The small container around a copyright line at the foot of the page.
fn colophon(layout: &Layout) -> Extent {
    let page = layout.page;
    let mut last_blocks = page.blocks.iter().zip(&layout.wordings.blocks).rev().take(COLOPHON_BLOCKS);
    last_blocks
        .find(|(_, wording)| wording.has_copyright)
        .map(|(block, _)| page.node(layout.place(block.node).container).blocks)
        .filter(|blocks| blocks.start > 0 && blocks.len() as usize <= COLOPHON_BLOCKS)
        .unwrap_or_default()
}
