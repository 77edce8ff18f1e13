//! Recognises a thread, and keeps each of its posts with its author.
//!
//! A thread is a template that repeats with an author's name in it. Each post is the largest element
//! that holds one such name.

use super::layout::{Layout, Totals, index_of_largest};
use crate::extract::html::hints::Hints;
use crate::extract::html::page::{Block, Extent, Kind, at};

const NAME_SIZE: u32 = 64;

/// Returns whether the kept content is a thread.
pub fn complete(layout: &Layout, keep: &mut [bool]) -> bool {
    let page = layout.page;
    let kept_size = |index: usize| if at(keep, index) { at(&page.blocks, index).size } else { 0 };
    let kept = Totals::new((0..keep.len()).map(kept_size));
    let Some(posts) = find_posts(layout, &kept) else { return false };

    // The templates of the posts' bodies: those of which most of the text was kept.
    let template_kept = layout.templates.sums(kept_size);
    let template_size = layout.templates.sums(|index| at(&page.blocks, index).size);
    let is_body = |index: usize| at(&template_kept, index) > at(&template_size, index) / 2;
    for (author, blocks) in posts {
        let Some(post) = keep.get_mut(blocks.range()) else { continue };
        for (index, kept) in blocks.range().zip(post.iter_mut()) {
            *kept |= is_body(index) && at(&page.blocks, index).kind != Kind::Image;
        }
        if post.contains(&true)
            && let Some(kept) = keep.get_mut(author)
        {
            *kept = true;
        }
    }
    true
}

/// Each post's author block and extent, if most of the kept text lies in several posts.
fn find_posts(layout: &Layout, kept: &Totals<u32>) -> Option<Vec<(usize, Extent)>> {
    let page = layout.page;
    let names_author = |block: &Block| {
        let mut nearby = page.ancestors(block.node).take(3).filter(|(_, node)| node.blocks.len() <= 8);
        (2..=NAME_SIZE).contains(&block.size)
            && block.kind != Kind::Image
            && (block.hints.any(Hints::AUTHOR) || nearby.any(|(_, node)| node.hints.any(Hints::AUTHOR)))
    };
    let mut names: Vec<usize> =
        (0..page.blocks.len()).filter(|&it| names_author(&at(&page.blocks, it))).collect();
    names.sort_by_key(|&index| layout.templates.of(index));
    let mut candidates: Vec<Vec<(usize, Extent)>> = names
        .chunk_by(|&a, &b| layout.templates.of(a) == layout.templates.of(b))
        .filter(|authors| authors.len() >= 2)
        .map(|authors| (0..authors.len()).map(|nth| post_around(layout, authors, nth)).collect())
        .collect();
    // On a tie the template that comes first wins: a name stands before the rank and post count.
    let covered: Vec<u32> =
        candidates.iter().map(|posts| posts.iter().map(|&(_, blocks)| kept.within(blocks)).sum()).collect();
    let best = index_of_largest(&covered);
    let posts = std::mem::take(candidates.get_mut(best)?);
    let with_text = posts.iter().filter(|&&(_, blocks)| kept.within(blocks) > 0).count();
    (at(&covered, best) > kept.all() / 3 && with_text * 3 >= posts.len()).then_some(posts)
}

fn post_around(layout: &Layout, authors: &[usize], nth: usize) -> (usize, Extent) {
    let author = at(authors, nth);
    let others = [authors.get(nth.wrapping_sub(1)), authors.get(nth + 1)];
    let holds_other = |blocks: Extent| others.iter().flatten().any(|&&other| blocks.contains(other));
    let ancestors = layout.page.ancestors(at(&layout.page.blocks, author).node).map(|(_, node)| node.blocks);
    (author, ancestors.take_while(|&blocks| !holds_other(blocks)).last().unwrap_or_default())
}
