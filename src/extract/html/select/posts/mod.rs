//! Recognises a thread, keeps what each of its posts says, and heads each with its author, date and score.

mod bounds;
mod byline;
mod search;
mod signs;

use std::collections::BTreeSet;

use super::cue;
use super::layout::Layout;
use crate::base::date;
use crate::extract::html::genre::Genres;
use crate::extract::html::hints::Hints;
use crate::extract::html::page::{BlockKind, HtmlBlock, Node, ParsedHtml, PostHeading};
use crate::extract::html::primitives::at;
use crate::extract::html::select::repair;
use crate::extract::html::select::wording::Ending;
use crate::extract::html::tag::Tag;
use bounds::{Posts, Sort};
use signs::{Name, Signs};

/// A longer text that has a question in it is a story, and what follows it are comments.
const QUESTION_SIZE: u32 = 1200;
/// A shorter block is a label, unless it ends as a sentence does.
const SPEECH_SIZE: u32 = 40;
const BUTTON_SIZE: u32 = 8;
/// A longer linked heading is the title of a card in a listing.
const CARD_TITLE_SIZE: u32 = 28;

#[derive(Debug, Default)]
pub struct Thread {
    pub headings: Vec<PostHeading>,
    /// The date of its first post.
    pub started: Option<String>,
    /// For each block, the level of its post's heading, or zero.
    levels: Vec<u8>,
}

impl Thread {
    /// Gives the page these headings, sets each post's own below them, and takes posts out of the lists that lay them out.
    pub fn arrange(&self, page: &mut ParsedHtml) {
        page.post_headings.clone_from(&self.headings);
        for (block, &post_level) in page.blocks.iter_mut().zip(&self.levels) {
            if let BlockKind::Heading(level) = &mut block.kind {
                *level = (*level).max(post_level + 1);
            }
        }
        for node in page.nodes.iter_mut().filter(|node| node.tag == Tag::Item) {
            let next = self.headings.partition_point(|heading| heading.opening < node.blocks.start as usize);
            if self.headings.get(next).is_some_and(|heading| node.blocks.contains(heading.opening)) {
                node.tag = Tag::Division;
            }
        }
    }
}

/// `genres` are those that the page's address suggests.
pub fn complete(layout: &Layout, genres: Genres, keep: &mut [bool]) -> Thread {
    let page = layout.page;
    let is_discussion = is_discussion(page, genres, keep);
    let signs = Signs::of(page, is_discussion || has_reply_buttons(layout));
    if signs.names.is_empty() {
        return Thread::default();
    }
    let find = |wants_replies: bool| {
        let spoken = spoken(layout, &signs, wants_replies, keep);
        (search::find(layout, &signs, &spoken, keep, wants_replies), spoken)
    };
    let (mut posts, mut spoken) = find(is_discussion);
    let is_in_series =
        |block: usize| posts.owner(block).is_some_and(|post| posts.get(post).sort != Sort::Single);
    // Where the content is a series of posts, the replies that the forests dropped belong to it too.
    if !is_discussion && kept_size(page, keep, is_in_series) * 2 > kept_size(page, keep, |_| true) {
        (posts, spoken) = find(true);
    }
    if posts.all.len() < 2 || are_cards(page, &signs, &posts, is_discussion) {
        return Thread::default();
    }
    let authors = byline::authors(page, &signs, &posts);
    let dates = byline::dates(page, &signs, &posts);
    let in_bodies = with_bodies(layout, &signs, &posts, &authors, &spoken, keep);
    let speakers = BTreeSet::from_iter(
        (0..keep.len()).filter(|&it| at(&in_bodies, it)).filter_map(|it| posts.owner(it)),
    );
    let names = BTreeSet::from_iter(speakers.iter().filter_map(|&post| Some(at(&authors, post)?.text)));
    // Books in a list have authors too, and what stands around their descriptions is no mere label.
    let lost = kept_size(page, keep, |block| !signs.is_byline(block) && !at(&in_bodies, block));
    let is_listing = lost * 6 > kept_size(page, keep, |block| posts.owner(block).is_some());
    let reads_as_thread = names.len() >= 2
        && match (posts.are_marked, are_most(&dates)) {
            (true, true) => true,
            (false, false) => false,
            _ => !is_listing,
        };
    if speakers.len() < 2 || !are_most(&authors) || !(is_discussion || reads_as_thread) {
        return Thread::default();
    }
    keep.copy_from_slice(&in_bodies);
    let started = dates.first().and_then(|first| date::find(first.as_deref()?));
    let lines = byline::lines(page, &signs, &posts, &authors, dates);
    Thread { started, ..head_posts(page, &posts, &lines, keep) }
}

fn kept_size(page: &ParsedHtml, keep: &[bool], counts: impl Fn(usize) -> bool) -> u32 {
    (0..keep.len())
        .filter(|&block| at(keep, block) && counts(block))
        .map(|block| at(&page.blocks, block).size)
        .sum()
}

fn are_most<T>(found: &[Option<T>]) -> bool {
    found.iter().flatten().count() * 2 > found.len()
}

/// Puts a post's line wherever the kept text passes into that post.
fn head_posts(page: &ParsedHtml, posts: &Posts, lines: &[String], keep: &[bool]) -> Thread {
    let level = |post: usize| if posts.get(post).parent.is_some() { 3 } else { 2 };
    let mut thread = Thread::default();
    let mut current = None;
    for (block, &kept) in keep.iter().enumerate() {
        // The thread's title may stand inside its first post.
        let is_title = thread.headings.is_empty() && at(&page.blocks, block).kind == BlockKind::Heading(1);
        let owner = posts.owner(block).filter(|_| kept && !is_title);
        thread.levels.push(owner.map_or(0, level));
        if let Some(post) = owner.filter(|_| owner != current) {
            let start = posts.get(post).blocks.start as usize;
            let is_fresh = !keep.get(start..block).is_some_and(|before| before.iter().rev().any(|&it| it));
            let text = lines.get(post).cloned().unwrap_or_default();
            let opening = if is_fresh { start } else { block };
            thread.headings.push(PostHeading { block, opening, level: level(post), text });
            current = owner;
        }
    }
    thread
}

/// Whether replies are what the page is for, as they are not under a story.
fn is_discussion(page: &ParsedHtml, genres: Genres, keep: &[bool]) -> bool {
    let metadata = &page.metadata;
    let kept = || page.blocks.iter().zip(keep).filter(|(_, kept)| **kept).map(|(block, _)| block);
    let is_brief = kept().map(|block| block.size).sum::<u32>() <= QUESTION_SIZE;
    let asks = || kept().any(|block| page.text_of(block).ends_with(['?', '？']));
    metadata.declared.contains(Genres::THREAD)
        || (metadata.suggested | genres).contains(Genres::THREAD)
        || (is_brief && !metadata.declared.intersects(Genres::ARTICLE | Genres::PRODUCT) && asks())
}

fn has_reply_buttons(layout: &Layout) -> bool {
    let blocks = layout.page.blocks.iter().zip(&layout.wordings.blocks);
    blocks
        .filter(|(block, wording)| {
            wording.cue == cue::COMMENTS && block.size <= BUTTON_SIZE && wording.digits == 0
        })
        .count()
        >= 3
}

/// For each block, its size if it may be what someone wrote, and else zero.
fn spoken(layout: &Layout, signs: &Signs, is_discussion: bool, keep: &[bool]) -> Vec<u32> {
    let page = layout.page;
    let furniture = furniture(page, keep);
    let in_reply = page.inherit(|_, node, outer: bool| {
        let is_part = node.blocks.len() as usize * 4 < page.blocks.len() * 3;
        outer || (is_part && node.hints.intersects(Hints::COMMENT | Hints::THREAD | Hints::POST))
    });
    let size = |(index, block): (usize, &HtmlBlock)| {
        let hints = page.node(block.node).hints | block.hints;
        let is_sentence =
            matches!(at(&layout.wordings.blocks, index).ending, Ending::Stop | Ending::Question);
        let is_reply = is_discussion
            && at(&in_reply, block.node as usize)
            && !at(&furniture, index)
            && !hints.intersects(Hints::META | Hints::CONTROL | Hints::AUTHOR)
            && (is_sentence || block.size >= SPEECH_SIZE || hints.intersects(Hints::TEXT | Hints::CONTENT));
        let is_words = matches!(block.kind, BlockKind::Text | BlockKind::Code | BlockKind::Row)
            && !block.is_mostly_links()
            && !signs.is_byline(index);
        if is_words && (is_reply || at(keep, index)) { block.size } else { 0 }
    };
    page.blocks.iter().enumerate().map(size).collect()
}

/// For each block, whether it lies where no reply does.
fn furniture(page: &ParsedHtml, keep: &[bool]) -> Vec<bool> {
    // A reply may be called a "follow-up", which is no call to follow the site.
    let hints = repair::FURNITURE - Hints::COMMENT - Hints::SHARE;
    let [marked, surely] = [hints, hints - Hints::RELATED].map(|hints| repair::marked(page, hints));
    // schema.org calls an answer that was not accepted "suggested". If it was kept, it is no teaser.
    let kept = repair::kept_sizes(page, keep);
    let is_kept_post = |node: &Node| node.hints.contains(Hints::THREAD) && kept.within(node.blocks) > 0;
    let in_teaser =
        page.inherit(|_, node, outer| outer || (node.hints.contains(Hints::RELATED) && !is_kept_post(node)));
    let is_furniture = |(index, block): (usize, &HtmlBlock)| {
        at(&surely, index) || (at(&marked, index) && at(&in_teaser, block.node as usize))
    };
    page.blocks.iter().enumerate().map(is_furniture).collect()
}

/// Teasers have authors too, but each has a title of its own.
fn are_cards(page: &ParsedHtml, signs: &Signs, posts: &Posts, is_discussion: bool) -> bool {
    let least = if is_discussion { CARD_TITLE_SIZE } else { 0 };
    let mut titles = BTreeSet::new();
    for (index, block) in page.blocks.iter().enumerate() {
        if matches!(block.kind, BlockKind::Heading(_))
            && block.is_mostly_links()
            && block.size > least
            && !signs.is_byline(index)
        {
            titles.extend(posts.owner(index).map(|_| page.text_of(block)));
        }
    }
    titles.len() > 2 && titles.len() * 2 > posts.all.len()
}

/// What to keep: each body whole, and none of the labels around it, for which the heading stands.
fn with_bodies(
    layout: &Layout,
    signs: &Signs,
    posts: &Posts,
    authors: &[Option<Name>],
    spoken: &[u32],
    keep: &[bool],
) -> Vec<bool> {
    let page = layout.page;
    let template_spoken = layout.templates.sums(|index| at(spoken, index));
    let template_size = layout.templates.sums(|index| at(&page.blocks, index).size);
    let mut said = BTreeSet::new();
    let is_wanted = |(index, block): (usize, &HtmlBlock)| {
        let was_kept = at(keep, index);
        let Some(owner) = posts.owner(index) else { return was_kept };
        let body = posts.get(owner).body;
        let in_button = || page.ancestors(block.node).take(2).any(|(_, node)| node.tag == Tag::Button);
        let is_control = block.size < SPEECH_SIZE && (block.hints.intersects(Hints::CONTROL) || in_button());
        let is_repeat = block.size >= SPEECH_SIZE && !said.insert(page.text_of(block));
        let is_signature = || {
            page.ancestors(block.node)
                .take(4)
                .any(|(_, node)| node.hints.contains(Hints::META) && node.blocks.start > body.start)
        };
        match block.kind {
            _ if is_repeat && is_signature() => was_kept && signs.is_quoted(block),
            // A hidden date is there for machines, and the heading has it.
            _ if signs.is_byline(index) && block.hints.contains(Hints::META | Hints::MUTED) => false,
            _ if body.contains(index) => was_kept || !is_control,
            // Without the quotation, "Anna wrote:" would pass the poster's own words off as hers.
            _ if is_repeat && signs.is_quoted(block) => was_kept || body.is_empty(),
            BlockKind::Image | BlockKind::Heading(1) => was_kept,
            _ if signs.is_byline(index) => false,
            _ if body.is_empty() => was_kept || at(&template_spoken, index) > at(&template_size, index) / 2,
            // What stands above the author's name is an excerpt of the post that this one answers.
            _ if index < body.start as usize && at(authors, owner).is_some_and(|name| index < name.block) => {
                false
            }
            _ => was_kept && at(spoken, index) >= SPEECH_SIZE,
        }
    };
    page.blocks.iter().enumerate().map(is_wanted).collect()
}
