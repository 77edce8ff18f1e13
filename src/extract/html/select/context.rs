//! What the second forest also knows: how the first one judged the blocks around each block.
//!
//! This lets a short line follow its section, and a teaser follow its sidebar.

use super::features::SLOTS;
use super::forest::{FeatureRow, Features};
use super::layout::{Layout, Totals, index_of_largest};
use super::wording::WORD_BUCKETS;
use crate::extract::html::primitives::{at, update};

pub fn add(layout: &Layout, lead: usize, scores: &[f32], rows: &mut [FeatureRow]) {
    let Layout { page, amounts, .. } = layout;
    let expected = |index: usize| (at(scores, index) * at(&page.blocks, index).size as f32) as u32;
    let content = Totals::new((0..scores.len()).map(expected));
    let whole = content.all();
    let template_content = layout.templates.sums(expected);
    let template_size = layout.templates.sums(|index| at(&page.blocks, index).size);
    let densities = layout.densities(expected);
    let core = best_subtree(layout, &content);
    let core_blocks = page.node(core).blocks;
    let to_core = layout.meeting_points(core_blocks.start as usize);
    let densest = at(&densities, index_of_largest(&densities));
    let branches = layout.branches(lead);
    let topic = topic(layout, scores);
    let pattern_content = layout.runs.pattern_sums(|text| content.within(text));
    let pattern_size = layout.runs.pattern_sums(|text| amounts.within(text).size);
    let is_sure = |index: usize| at(scores, index) > 0.6;
    let since_sure = distances(0..scores.len(), is_sure);
    let until_sure = distances((0..scores.len()).rev(), is_sure);

    for (index, (row, block)) in rows.iter_mut().zip(&page.blocks).enumerate() {
        let features = &mut Features::new(row, SLOTS..size_of::<FeatureRow>());
        features.group("context");
        let (own, size) = (expected(index), block.size);
        for offset in [0, -1, 1, -2, 2] {
            features.fraction(("score", offset), at(scores, index.wrapping_add_signed(offset)));
        }
        for reach in [4, 16] {
            let before = ("before", index.saturating_sub(reach), index);
            for (side, start, end) in [before, ("after", index + 1, index + 1 + reach)] {
                features.share((side, reach), content.between(start, end), amounts.between(start, end).size);
            }
        }
        for (level, node) in layout.containers(block).into_iter().enumerate() {
            let blocks = page.node(node).blocks;
            let inside = content.within(blocks);
            let others = amounts.within(blocks).size.saturating_sub(size);
            features.share((level, "purity"), inside.saturating_sub(own), others);
            features.share((level, "content"), inside, whole);
            features.share((level, "density"), at(&densities, node as usize), densest);
            features.share((level, "remaining"), content.between(index + 1, blocks.end as usize), inside);
        }
        features.share("template_purity", at(&template_content, index), at(&template_size, index));
        features.share("template_content", at(&template_content, index), whole);
        features.share("share_before", content.between(0, index), whole);
        features.count("content_before", content.between(0, index));
        features.count("content_after", content.between(index + 1, usize::MAX));
        features.count("since_sure", at(&since_sure, index));
        features.count("until_sure", at(&until_sure, scores.len() - 1 - index));
        let nearest_core = (index as u32).min(core_blocks.end.saturating_sub(1)).max(core_blocks.start);
        features.offset("from_core", index as u32, nearest_core);
        features.share("core_content", content.within(core_blocks), whole);
        features.share("core_purity", content.within(core_blocks), amounts.within(core_blocks).size);
        features.count("core_levels", at(&to_core, block.node as usize).1);
        features.offset("core_depth", layout.place(block.node).depth, layout.place(core).depth);
        let branch = at(&branches, block.node as usize);
        features.share("branch_purity", content.within(branch), amounts.within(branch).size);
        features.share("branch_content", content.within(branch), whole);
        let (start, end) = (index.min(lead), index.max(lead));
        let clutter = amounts.between(start, end).size.saturating_sub(content.between(start, end));
        features.count("clutter_since_lead", clutter);
        features.fraction("lead_score", at(scores, lead));
        features.count("page_content", whole);
        features.share("page_purity", whole, amounts.all().size);
        let (run, text) = (layout.runs.owner(index), layout.runs.text_at(index));
        features.share("run_purity", content.within(text), amounts.within(text).size);
        features.share("run_content", content.within(text), whole);
        features.share("pattern_purity", at(&pattern_content, run), at(&pattern_size, run));
        features.share("pattern_content", at(&pattern_content, run), whole);
        // The share of the block's words that other content uses too.
        let (words, own_score) = (layout.wordings.words(index), at(scores, index));
        let shared: f32 = words.iter().map(|&word| (at(&topic, word.into()) - own_score).min(1.0)).sum();
        features.fraction("topic", (shared + 0.5) / (words.len() + 1) as f32);
    }
}

/// The node whose text, taken whole, has the best expected F1.
fn best_subtree(layout: &Layout, content: &Totals<u32>) -> u32 {
    let quality = layout.page.nodes.iter().map(|node| {
        let sizes = layout.amounts.within(node.blocks).size + content.all();
        (content.within(node.blocks) as f32 * 1e4 / sizes.max(1) as f32) as u32
    });
    index_of_largest(&quality.collect::<Vec<_>>()) as u32
}

/// For each step, the steps since the last match before it.
fn distances(order: impl Iterator<Item = usize>, matches: impl Fn(usize) -> bool) -> Vec<u32> {
    let mut since = 1 << 16;
    let steps = order.map(|index| {
        let distance = since;
        since = if matches(index) { 0 } else { since + 1 };
        distance
    });
    steps.collect()
}

/// How often each word occurs in what seems to be content.
fn topic(layout: &Layout, scores: &[f32]) -> Vec<f32> {
    let mut counts = vec![0.0; WORD_BUCKETS];
    for (index, score) in scores.iter().enumerate() {
        for &word in layout.wordings.words(index) {
            update(&mut counts, word.into(), |count| *count += score);
        }
    }
    counts
}
