//! The places on a page that its content is found by: the headline, the lead, and the end matter.

use super::forest::share;
use super::layout::{Layout, index_of_largest};
use super::wording::Vocabulary;
use crate::extract::html::hints::Hints;
use crate::extract::html::page::BlockKind;
use crate::extract::html::primitives::at;

/// How many blocks after the headline the lead may come.
const LEAD_REACH: usize = 60;
/// How many blocks after a headline its text may start and still vouch for it.
const BYLINE_BLOCKS: usize = 4;

/// The block that most resembles the page's title, and has text after it. Logos, footers and lists of
/// stories repeat the title too.
pub fn headline(layout: &Layout) -> usize {
    let Layout { page, title, runs, wordings, .. } = layout;
    let scores = page.blocks.iter().enumerate().map(|(index, block)| {
        let words = wordings.words(index);
        let likeness = u32::from(share(2 * title.count_in(words), words.len() as u32 + title.size));
        let prominence = match block.kind {
            BlockKind::Heading(1) => 140,
            BlockKind::Heading(_) => 40,
            BlockKind::Image => return 0,
            _ => 20 * u32::from(block.bold_size > 0),
        };
        let text = runs.text_at(index);
        let start = text.start as usize;
        let heads_text = (index + 1..=index + BYLINE_BLOCKS).contains(&start) && !runs.is_in_feed(start);
        let support = if heads_text { layout.amounts.within(text).prose.min(300) / 5 } else { 0 };
        let link_doubt = if block.is_mostly_links() { 2 } else { 1 };
        let doubt = if at(&wordings.blocks, index).has_copyright { 4 } else { link_doubt };
        (likeness + prominence + support) / doubt
    });
    index_of_largest(&scores.collect::<Vec<_>>())
}

/// For each block, how many blocks ago comments, related links or a footer first and last began, once
/// there has been some prose after the headline. Zero before that.
pub fn endings(layout: &Layout, headline: usize) -> Vec<[u32; 2]> {
    let ends_article = Hints::COMMENT | Hints::RELATED | Hints::FOOTER;
    let is_ending = layout.page.inherit(|_, node, outer: bool| {
        outer || (node.hints.intersects(ends_article) && node.blocks.start as usize > headline)
    });
    let mut since = [0, 0];
    let distances = layout.page.blocks.iter().enumerate().map(|(index, block)| {
        since = since.map(|blocks| blocks + u32::from(blocks > 0));
        if at(&is_ending, block.node as usize) && layout.amounts.between(headline, index).prose > 300 {
            since = [since[0].max(1), 1];
        }
        since
    });
    distances.collect()
}

/// The paragraph that opens the text: soon after the headline, and like the page's description.
pub fn lead(layout: &Layout, headline: usize, description: &Vocabulary) -> usize {
    let scores =
        layout.page.blocks.iter().enumerate().skip(headline).take(LEAD_REACH).map(|(index, block)| {
            let likeness =
                u32::from(share(description.count_in(layout.wordings.words(index)), description.size));
            let passed = layout.amounts.between(headline + 1, index);
            let may_lead = block.kind == BlockKind::Text && index != headline;
            let prose = if may_lead { layout.amounts.one(index).prose } else { 0 };
            prose.min(200) * (255 + likeness) * 16 / (300 + passed.prose + passed.link_size / 2)
        });
    headline + index_of_largest(&scores.collect::<Vec<_>>())
}
