//! Recognises a thread, and keeps each of its posts with its author.
//!
//! A post is an element that repeats, each time with a member's name and some kept text in it.

use super::layout::{Classes, Layout, Totals, index_of_largest};
use crate::extract::html::hints::Hints;
use crate::extract::html::page::{BlockKind, HtmlBlock, Node};
use crate::extract::html::primitives::{Extent, at, update};

/// A name may share its line with a date.
const NAME_SIZE: u32 = 80;
/// How many blocks before an opening post with its own template the name may stand.
const NAME_REACH: usize = 8;
/// A longer linked heading is the title of a card in a listing.
const CARD_TITLE_SIZE: u32 = 28;

/// Returns whether the kept content is a thread.
pub fn complete(layout: &Layout, keep: &mut [bool]) -> bool {
    let page = layout.page;
    let names: Vec<usize> = (0..page.blocks.len()).filter(|&it| names_author(layout, it)).collect();
    if names.len() < 2 {
        return false;
    }
    let first_name = |blocks: Extent| {
        let next = names.get(names.partition_point(|&name| name < blocks.start as usize));
        next.copied().filter(|&name| blocks.contains(name))
    };
    let kept_size = |index: usize| if at(keep, index) { at(&page.blocks, index).size } else { 0 };
    let kept = Totals::new((0..keep.len()).map(kept_size));
    let posts = find_posts(layout, &kept, first_name);
    let Some(first_post) = posts.first() else { return false };

    // The templates of the posts' bodies are those of which most of the text was kept.
    let template_kept = layout.templates.sums(kept_size);
    let template_size = layout.templates.sums(|index| at(&page.blocks, index).size);
    let mut done = 0;
    for post in &posts {
        // Replies may nest, and each block is visited once.
        for index in done.max(post.start as usize)..post.end as usize {
            let is_body = at(&template_kept, index) > at(&template_size, index) / 2;
            update(keep, index, |kept| *kept |= is_body && at(&page.blocks, index).kind != BlockKind::Image);
        }
        done = done.max(post.end as usize);
    }
    let opening = (0..first_post.start as usize).find(|&index| kept.one(index) > NAME_SIZE);
    let opening = opening.map(|index| Extent::new(index.saturating_sub(NAME_REACH), index + 1));
    let kept_blocks = Totals::new(keep.iter().map(|&kept| u32::from(kept)));
    for post in posts.iter().copied().chain(opening).filter(|&post| kept_blocks.within(post) > 0) {
        if let Some(kept) = first_name(post).and_then(|name| keep.get_mut(name)) {
            *kept = true;
        }
    }
    let is_card_title = |block: &&HtmlBlock| {
        matches!(block.kind, BlockKind::Heading(_)) && block.is_mostly_links() && block.size > CARD_TITLE_SIZE
    };
    let in_posts = page.blocks.iter().take(done).skip(first_post.start as usize);
    let card_titles = in_posts.filter(is_card_title).filter(|it| !page.text_of(it).starts_with("Re:"));
    card_titles.count() * 2 <= posts.len()
}

fn names_author(layout: &Layout, index: usize) -> bool {
    let (page, block) = (layout.page, at(&layout.page.blocks, index));
    let mut nearby = page.ancestors(block.node).take(4).filter(|(_, node)| node.blocks.len() <= 10);
    // A single letter is an avatar.
    (2..=NAME_SIZE).contains(&block.size)
        && block.kind != BlockKind::Image
        && (block.hints.intersects(Hints::AUTHOR)
            || nearby.any(|(_, node)| node.hints.intersects(Hints::AUTHOR)))
}

/// The blocks of each element of the sort that repeats most as a post and holds much of the kept text.
fn find_posts(
    layout: &Layout,
    kept: &Totals<u32>,
    first_name: impl Fn(Extent) -> Option<usize>,
) -> Vec<Extent> {
    let nodes = &layout.page.nodes;
    // Nested replies share a class but not a path.
    let sort = |(node, index): (&Node, u32)| {
        if node.names[0] == 0 { layout.place(index).path } else { node.signature }
    };
    let sorts = Classes::by(nodes.iter().zip(0..).map(sort));
    let beside_name = |blocks| first_name(blocks).map_or(0, |name| kept.within(blocks) - kept.one(name));
    let sizes: Vec<u64> = nodes.iter().map(|node| beside_name(node.blocks).into()).collect();
    let sort_sizes = sorts.sums(|index| at(&sizes, index));
    let holds_much = |index| at(&sort_sizes, index) > u64::from(kept.all() / 3);
    let counts = sorts.sums(|index| u32::from(at(&sizes, index) > 0 && holds_much(index)));
    let best = index_of_largest(&counts);
    let members =
        nodes.iter().enumerate().filter(|&(index, _)| at(&counts, best) >= 2 && sorts.of(index) == best);
    members.map(|(_, node)| node.blocks).filter(|&blocks| first_name(blocks).is_some()).collect()
}
