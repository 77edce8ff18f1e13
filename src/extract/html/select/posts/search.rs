//! Finds where each post of a thread begins and ends, and where its body lies.
//!
//! Posts are elements of one sort that each hold a name and some words. A page may have several sorts, such as
//! answers and the comments on them, and single posts that are set like no other, such as the question.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem;

use super::bounds::{Post, Posts, Sort};
use super::signs::Signs;
use crate::extract::html::field::Roles;
use crate::extract::html::hints::Hints;
use crate::extract::html::page::{HtmlBlock, Node, ParsedHtml};
use crate::extract::html::primitives::{Extent, at, mix, update};
use crate::extract::html::select::layout::{Classes, Layout, Totals, index_of_largest};
use crate::extract::html::tag::Tag;

const POSTS: Hints = Hints::THREAD.union(Hints::POST).union(Hints::ARTICLE);
const SORTS: usize = 3;
const WRAPPER_BLOCKS: u32 = 6;
const EXCERPT_BYTES: usize = 24;
const EXCERPT_REACH: usize = 32 << 10;
const REPLY_BLOCKS: u32 = 30;
const SINGLE_POSTS: usize = 4;
/// How many blocks from its words a single post's name may stand.
const NAME_REACH: u32 = 16;

pub fn find(layout: &Layout, signs: &Signs, spoken: &[u32], keep: &[bool], is_discussion: bool) -> Posts {
    let mut search = Search::new(layout, signs, spoken);
    for _ in 0..SORTS {
        if !search.add_sort(is_discussion) {
            break;
        }
    }
    if search.found.is_empty() && is_discussion {
        search.add_unwrapped();
    }
    if is_discussion || !search.found.is_empty() {
        search.add_singles(keep);
        search.add_quoted_solution();
    }
    Posts::nested(search.found, search.are_marked, spoken.len())
}

/// Of the elements of one sort that have a name and words.
#[derive(Clone, Copy, Default)]
struct Tally {
    members: u32,
    /// How many of them are marked as posts of any kind, and as comments.
    named: u32,
    comments: u32,
    size: u64,
}

struct Search<'a> {
    layout: &'a Layout<'a>,
    signs: &'a Signs<'a>,
    /// For each block that no post has taken yet, the size of its words, and whether it has a name.
    spoken: Vec<u32>,
    named: Vec<bool>,
    /// Whether it lies in a post, but in what may be a reply to it.
    left_in_post: Vec<bool>,
    whole: u32,
    sorts: Classes,
    are_marked: bool,
    comment_sorts: Vec<Sort>,
    found: Vec<Post>,
}

impl<'a> Search<'a> {
    fn new(layout: &'a Layout, signs: &'a Signs, spoken: &[u32]) -> Self {
        let page = layout.page;
        let mut named = vec![false; spoken.len()];
        for name in signs.names.iter().filter(|name| !name.is_quoted) {
            update(&mut named, name.block, |named| *named = true);
        }
        // Nested replies share a class but not a path.
        let keys = page.inherit(|_, node, outer| {
            let has_class = node.signature != mix(0, node.tag as u32);
            match node.names[0] {
                0 => mix(outer, node.signature),
                _ if has_class => node.signature,
                // With only an id or an `itemprop`, a comment would be of one sort with the page's wrappers.
                _ => mix(node.signature, u32::from(node.hints.contains(Hints::COMMENT))),
            }
        });
        let (sorts, whole) = (Classes::by(keys.into_iter()), spoken.iter().sum());
        Self {
            layout,
            signs,
            spoken: spoken.to_vec(),
            named,
            left_in_post: vec![false; spoken.len()],
            whole,
            sorts,
            are_marked: false,
            comment_sorts: Vec::new(),
            found: Vec::new(),
        }
    }

    fn is_reply(&self, node: &Node) -> bool {
        node.hints.contains(Hints::THREAD)
            && node.blocks.len() <= REPLY_BLOCKS
            && self.signs.has_date(node.blocks)
    }

    fn names(&self) -> Vec<usize> {
        (0..self.named.len()).filter(|&block| at(&self.named, block)).collect()
    }

    /// Adds the sort that repeats most among those with much of the words. Returns whether there was one.
    fn add_sort(&mut self, is_discussion: bool) -> bool {
        let (page, names) = (self.layout.page, self.names());
        let spoken = Totals::new(self.spoken.iter().copied());
        // A class that only styles may be on a wrapper of all the posts too, which shares the first one's name.
        let mut innermost = BTreeMap::new();
        for (index, node) in page.nodes.iter().enumerate().filter(|(_, node)| spoken.within(node.blocks) > 0)
        {
            if let Some(name) = first_in(&names, node.blocks) {
                innermost.insert((self.sorts.of(index), name), index);
            }
        }
        let mut tallies = vec![Tally::default(); page.nodes.len()];
        for (&(sort, _), &node) in &innermost {
            let node = page.node(node as u32);
            let is_named = node.tag == Tag::Item || node.hints.intersects(Hints::COMMENT | POSTS);
            let is_in_post = at(&self.left_in_post, node.blocks.start as usize);
            let is_comment = (node.hints.contains(Hints::COMMENT) || (is_in_post && self.is_reply(&node)))
                && !node.hints.intersects(Hints::AUTHOR | Hints::ASIDE);
            update(&mut tallies, sort, |tally| {
                tally.members += 1;
                tally.named += u32::from(is_named);
                tally.comments += u32::from(is_comment);
                tally.size += u64::from(spoken.within(node.blocks));
            });
        }
        let wants_comments = is_discussion || !self.found.is_empty();
        let counts = tallies.iter().map(|tally| {
            let are_comments = wants_comments && tally.comments * 2 > tally.members;
            let are_posts = tally.members >= 2 && (are_comments || tally.size > u64::from(self.whole / 3));
            // A class that only styles is on more things than posts, so it counts for less.
            let weight = if tally.named * 4 > tally.members * 3 { 2 } else { 1 };
            if are_posts { tally.members * weight } else { 0 }
        });
        let counts: Vec<u32> = counts.collect();
        let sort = index_of_largest(&counts);
        if at(&counts, sort) == 0 {
            return false;
        }
        let of_sort = innermost.range((sort, 0)..(sort + 1, 0));
        let (authors, members): (Vec<usize>, Vec<usize>) =
            of_sort.map(|(&(_, name), &node)| (name, node)).unzip();
        self.add_members(sort, &members, &authors, &spoken);
        self.are_marked |= page.node(at(&members, 0) as u32).hints.intersects(Hints::COMMENT | POSTS);
        self.comment_sorts.extend((at(&tallies, sort).comments > 0).then_some(Sort::Repeated(sort)));
        true
    }

    /// Also adds the elements of their sort that have a body, but no name or too few words.
    fn add_members(&mut self, sort: usize, members: &[usize], authors: &[usize], spoken: &Totals<u32>) {
        let page = self.layout.page;
        let around =
            page.inherit(|index, _, outer| if self.sorts.of(index as usize) == sort { index } else { outer });
        let mut is_member = vec![false; page.nodes.len()];
        members.iter().for_each(|&node| update(&mut is_member, node, |it| *it = true));
        let post_of = |node: usize| at(&around, node) as usize;
        let sizes = self.sorts.sums(|node| {
            let blocks = page.node(node as u32).blocks;
            let may_be_body = at(&is_member, post_of(node)) && first_in(authors, blocks).is_none();
            if may_be_body { u64::from(spoken.within(blocks)) } else { 0 }
        });
        let owned = |(block, size): (&HtmlBlock, &u32)| {
            if at(&is_member, post_of(block.node as usize)) { u64::from(*size) } else { 0 }
        };
        let whole: u64 = page.blocks.iter().zip(&self.spoken).map(owned).sum();
        let most = sizes.iter().copied().max().unwrap_or_default().max(whole * 2 / 3);
        let is_body_sort = |&node: &usize| {
            let own = page.node(node as u32);
            self.sorts.of(node) == node
                && at(&sizes, node) * 20 > most * 17
                && (own.names[0] != 0 || !own.tag.is_prose())
        };
        // A class that names a body beats the plain wrappers inside it, which not every post may have.
        let is_named = |&node: &usize| page.node(node as u32).hints.intersects(Hints::TEXT | Hints::CONTENT);
        let candidates = || (0..page.nodes.len()).rev().filter(is_body_sort);
        let body_sort = candidates().find(is_named).or_else(|| candidates().next());

        let mut bodies: BTreeMap<usize, Extent> =
            members.iter().map(|&node| (node, Extent::default())).collect();
        for (index, node) in page.nodes.iter().enumerate() {
            let is_body = Some(self.sorts.of(index)) == body_sort && first_in(authors, node.blocks).is_none();
            let post = post_of(index);
            let is_like_members = || {
                let outer = |node: usize| self.sorts.of(page.node(node as u32).parent as usize);
                outer(post) == outer(at(members, 0)) || outer(post) == outer(at(members, members.len() - 1))
            };
            if is_body && post != 0 && (at(&is_member, post) || is_like_members()) {
                let body = bodies.entry(post).or_default();
                if spoken.within(*body) == 0 {
                    *body = node.blocks;
                } else if spoken.within(node.blocks) > 0 {
                    body.end = body.end.max(node.blocks.end);
                }
            }
        }
        // Comments on a post are left for a later sort.
        let comments = page.inherit(|index, node, outer| {
            if (node.hints.contains(Hints::COMMENT) || self.is_reply(node))
                && self.sorts.of(index as usize) != sort
            {
                node.blocks.start
            } else {
                outer
            }
        });
        let is_comment = |post: &Post| self.comment_sorts.contains(&post.sort);
        let earlier = self.found.iter().enumerate().filter(|(_, post)| !is_comment(post));
        let mut earlier: Vec<_> = earlier.map(|(index, post)| (post.blocks.start, index)).collect();
        earlier.sort_unstable();
        let (names, mut taken) = (self.names(), 0);
        for (node, body) in bodies {
            let blocks = page.node(node as u32).blocks;
            for block in blocks.range().skip_while(|&block| block < taken) {
                let node = at(&page.blocks, block).node as usize;
                let is_comment = !body.is_empty() && at(&comments, node) >= body.end;
                if !is_comment || page.node(post_of(node) as u32).blocks != blocks {
                    self.take(block);
                } else {
                    update(&mut self.left_in_post, block, |it| *it = true);
                }
            }
            taken = taken.max(blocks.end as usize);
            // The date may stand in a wrapper that holds nothing else.
            let beside_body = [
                Extent { end: body.start, ..blocks },
                Extent { start: body.end.max(blocks.start), ..blocks },
            ];
            let has_date = beside_body.into_iter().any(|part| self.signs.has_date(part));
            let is_wrapper = |outer: &Extent| {
                !has_date
                    && spoken.within(*outer) == spoken.within(blocks)
                    && outer.len() <= blocks.len() + WRAPPER_BLOCKS
                    && first_in(&names, *outer) == first_in(&names, blocks)
            };
            let wrappers =
                page.ancestors(node as u32).take(4).map(|(_, node)| node.blocks).take_while(is_wrapper);
            let blocks = wrappers.last().unwrap_or(blocks);
            let from = |block: u32| earlier.partition_point(|&(start, _)| start < block);
            match earlier.get(from(blocks.start)..from(blocks.end)).unwrap_or_default() {
                // A wrapper of posts is none itself.
                [(start, _), ..] if *start == blocks.start => {}
                &[(_, post)] if opens_with_excerpt(page, spoken, blocks) => {
                    update(&mut self.found, post, |post| post.blocks = blocks)
                }
                _ => self.found.push(Post { blocks, body, parent: None, sort: Sort::Repeated(sort) }),
            }
        }
    }

    /// Old forums set a name and its words in rows that follow one another, with nothing around the two.
    fn add_unwrapped(&mut self) {
        let (page, templates) = (self.layout.page, &self.layout.templates);
        let counts = templates.sums(|block| u32::from(at(&self.named, block)));
        let template = templates.of(index_of_largest(&counts));
        let names: Vec<usize> =
            self.names().into_iter().filter(|&name| templates.of(name) == template).collect();
        let (Some(&first), Some(&last)) = (names.first(), names.last()) else { return };
        let list = page.ancestors(at(&page.blocks, first).node).find(|(_, node)| node.blocks.contains(last));
        let end = list.map_or(last, |(_, node)| node.blocks.end as usize);
        let ends = names.iter().copied().skip(1).chain([end]);
        let posts: Vec<_> = names.iter().zip(ends).map(|(&start, end)| Extent::new(start, end)).collect();
        let spoken = Totals::new(self.spoken.iter().copied());
        if posts.len() >= 2
            && posts.iter().filter(|&&post| spoken.within(post) > 0).count() * 4 > posts.len() * 3
        {
            posts.into_iter().for_each(|blocks| self.add_single(blocks));
        }
    }

    /// Pairs the longest words that are left with the nearest name, a few times.
    fn add_singles(&mut self, keep: &[bool]) {
        let page = self.layout.page;
        for _ in 0..SINGLE_POSTS {
            let (longest, names) = (index_of_largest(&self.spoken), self.names());
            if at(&self.spoken, longest) == 0 {
                return;
            }
            let edges = self.found.iter().flat_map(|post| [post.blocks.start, post.blocks.end]);
            let start = edges.clone().filter(|&edge| edge as usize <= longest).max().unwrap_or(0);
            let end = edges.filter(|&edge| edge as usize > longest).min().unwrap_or(u32::MAX);
            let mut around = page.ancestors(at(&page.blocks, longest).node).map(|(_, node)| Extent {
                start: node.blocks.start.max(start),
                end: node.blocks.end.min(end),
            });
            let Some(blocks) = around.find(|&blocks| first_in(&names, blocks).is_some()) else {
                (start as usize..self.spoken.len().min(end as usize)).for_each(|block| self.take(block));
                continue;
            };
            let mut words = blocks.range().filter(|&block| at(&self.spoken, block) > 0);
            let first = words.next().unwrap_or(longest) as u32;
            let last = words.next_back().map_or(first, |last| last as u32);
            let near = Extent {
                start: blocks.start.max(first.saturating_sub(NAME_REACH)),
                end: blocks.end.min(last + NAME_REACH),
            };
            // Notices and sign-up boxes have words and names too.
            let is_signed = self.signs.names_in(near).any(|name| name.is_certain);
            let is_said = near.range().any(|block| at(keep, block) && at(&self.spoken, block) > 0);
            let is_accepted = self.signs.fields(Roles::ACCEPTED).any(|(block, _)| blocks.contains(block));
            // The thread's header names its starter, and the site's own notices may stand beside that.
            let first_post = self.found.iter().map(|post| post.blocks).min_by_key(|blocks| blocks.start);
            let is_header = first_post.filter(|post| near.end <= post.start).is_some_and(|post| {
                let starter = self.signs.names_in(post).find(|name| name.is_certain).map(|name| name.text);
                self.signs.names_in(near).find(|name| name.is_certain).map(|name| name.text) == starter
            });
            if is_signed && !is_header && (is_said || is_accepted) {
                self.add_single(near);
            }
            blocks.range().for_each(|block| self.take(block));
        }
    }

    /// Forums repeat the solution inside the question, where it must not read as the asker's.
    fn add_quoted_solution(&mut self) {
        let page = self.layout.page;
        let Some(question) = self.found.iter().copied().min_by_key(|post| post.blocks.start) else { return };
        let opening = question.body.start.max(question.blocks.start);
        let solution = self.signs.fields(Roles::ACCEPTED).find_map(|(start, field)| {
            let blocks = Extent::new(start, page.block_at(field.text.end.saturating_sub(1)) + 1);
            let is_inside = blocks.start > opening && blocks.end <= question.blocks.end;
            let has_words = || blocks.range().any(|block| !self.signs.is_byline(block));
            (is_inside && blocks.len() > 1 && has_words()).then_some(blocks)
        });
        self.found.extend(solution.map(|blocks| Post {
            blocks,
            sort: Sort::QuotedSolution,
            ..Post::default()
        }));
    }

    fn add_single(&mut self, blocks: Extent) {
        blocks.range().for_each(|block| self.take(block));
        self.found.push(Post { blocks, ..Post::default() });
    }

    fn take(&mut self, block: usize) {
        update(&mut self.spoken, block, |size| *size = 0);
        update(&mut self.named, block, |named| *named = false);
    }
}

/// Whether its first words were said shortly before, as where a post shows the start of the one that it answers.
fn opens_with_excerpt(page: &ParsedHtml, spoken: &Totals<u32>, blocks: Extent) -> bool {
    let Some(first) = blocks.range().find(|&block| spoken.one(block) > 0) else { return false };
    let text = at(&page.blocks, first).text.range();
    let bytes = |range: Range<usize>| page.text.as_bytes().get(range).unwrap_or_default();
    let ending = bytes(text.end.saturating_sub(EXCERPT_BYTES).max(text.start)..text.end);
    let opening = bytes(text.start..text.end.min(text.start + EXCERPT_BYTES));
    let before = bytes(text.start.saturating_sub(EXCERPT_REACH)..text.start);
    [opening, ending].iter().any(|words| memmem::find(before, words).is_some())
}

/// The first of some blocks, in order, that lies among `blocks`.
fn first_in(sorted: &[usize], blocks: Extent) -> Option<usize> {
    sorted
        .get(sorted.partition_point(|&it| it < blocks.start as usize))
        .copied()
        .filter(|&it| blocks.contains(it))
}
