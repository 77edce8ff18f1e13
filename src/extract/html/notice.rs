//! Says what a reader does not get: text left out as not the main content, and what the site holds back.

use std::collections::BTreeSet;

use url::Url;

use super::genre::Genres;
use super::hints::Hints;
use super::page::{BlockKind, HtmlBlock, Mark, ParsedHtml};
use super::primitives::at;
use super::select::MainContent;
use super::tag::Tag;
use super::wall;
use crate::base::length;
use crate::extract::document::SCRIPT_NOT_RUN;
use crate::markdown::absolute;

/// The size of a button's label.
const LABEL_SIZE: u32 = 60;

const ADDRESS_LIMIT: usize = 1000;

const MORE_POSTS: &[&str] = &[
    "more comments",
    "more replies",
    "more reply",
    "more answers",
    "more posts",
    "hidden items",
    "remaining items",
    "continue this thread",
    "更多回复",
    "更多评论",
    "更多回答",
    "剩余回复",
    "ещё комментари",
    "еще комментари",
    "больше комментариев",
    "ещё ответ",
    "еще ответ",
];

const NEXT_PAGE: &[&str] =
    &["next", "next page", "下一页", "下页", "след", "следующая", "далее", "вперёд", "вперед"];

/// Parts of a page that nobody misses.
const TRIMMINGS: Hints = Hints::NAV
    .union(Hints::FOOTER)
    .union(Hints::MENU)
    .union(Hints::OVERLAY)
    .union(Hints::RELATED)
    .union(Hints::PROMOTION)
    .union(Hints::SHARE)
    .union(Hints::NO_SCRIPT);
/// A shorter block is a label, unless it is data.
const SENTENCE_SIZE: u32 = 40;
/// Text that is left out is much if it has this size, and half that of the main content.
const MUCH_SIZE: u32 = 1500;
/// Beside more content than this, what a script would add is seldom what the page is for.
const SCANT_SIZE: u32 = 1000;

/// The characters of visible text that are not in the main content.
pub fn omitted(page: &ParsedHtml, selection: &MainContent) -> usize {
    let dropped = page.blocks.iter().zip(&selection.keep).filter(|(_, kept)| !**kept);
    dropped.map(|(block, _)| length(page.text_of(block))).sum()
}

pub fn left_out(page: &ParsedHtml, selection: &MainContent) -> Option<String> {
    let is_trimming = page.inherit(|_, node, outer: bool| {
        // A wrapper named "has-menu" is no menu.
        let is_part = node.blocks.len() as usize * 4 < page.blocks.len() * 3 || node.tag == Tag::Nav;
        outer || (is_part && node.hints.intersects(TRIMMINGS))
    });
    let says_something = |block: &HtmlBlock| {
        let is_data = matches!(block.kind, BlockKind::Row | BlockKind::Code);
        (is_data || (block.kind == BlockKind::Text && block.size >= SENTENCE_SIZE))
            && !block.is_mostly_links()
            && !at(&is_trimming, block.node as usize)
    };
    let blocks = |wanted: bool| {
        page.blocks.iter().zip(&selection.keep).filter(move |(_, kept)| **kept == wanted).map(|(it, _)| it)
    };
    // Pages repeat their text for each size of screen.
    let mut seen: BTreeSet<&str> =
        blocks(true).filter(|it| says_something(it)).map(|it| page.text_of(it)).collect();
    let missed = blocks(false).filter(|block| says_something(block) && seen.insert(page.text_of(block)));
    let size: u32 = missed.map(|block| block.size).sum();
    (size >= MUCH_SIZE.max(kept_size(page, selection) / 2)).then(|| {
        "Much of the page's text was left out as not its main content. read_url with view=full gives it all."
            .into()
    })
}

/// Notices a page with little to say and a place that a script is to fill.
pub fn scripted(page: &ParsedHtml, selection: &MainContent) -> Option<String> {
    if !page.metadata.has_script || kept_size(page, selection) > SCANT_SIZE {
        return None;
    }
    let is_placeholder =
        |block: &HtmlBlock| block.size <= 200 && wall::is_placeholder(&page.text_of(block).to_lowercase());
    (page.metadata.has_empty_mount || page.blocks.iter().any(is_placeholder)).then(|| SCRIPT_NOT_RUN.into())
}

fn kept_size(page: &ParsedHtml, selection: &MainContent) -> u32 {
    page.blocks.iter().zip(&selection.keep).filter(|(_, kept)| **kept).map(|(block, _)| block.size).sum()
}

pub fn partial_thread(page: &ParsedHtml, selection: &MainContent, base: Option<&Url>) -> Option<String> {
    let is_thread = !selection.thread.headings.is_empty() || page.metadata.declared.contains(Genres::THREAD);
    if is_thread && let Some(next) = next_page(page).and_then(|target| absolute(base, target)) {
        let is_short = next.as_str().len() <= ADDRESS_LIMIT;
        let place = if is_short { format!("at {next}") } else { "on another page.".into() };
        return Some(format!("The site shows only part of this thread. It continues {place}"));
    }
    let first = selection.keep.iter().position(|&kept| kept)?;
    let offers_more = page.blocks.iter().skip(first).filter(|block| block.size <= LABEL_SIZE).any(|block| {
        let label = page.text_of(block);
        // Outside a known thread, only a count such as "12 more replies" is evidence enough.
        (is_thread || label.contains(|it: char| it.is_ascii_digit())) && {
            let label = label.to_lowercase();
            MORE_POSTS.iter().any(|phrase| label.contains(phrase))
        }
    });
    offers_more
        .then(|| "The site shows only part of this thread. It loads the other posts on request.".into())
}

fn next_page(page: &ParsedHtml) -> Option<&str> {
    let labelled = || {
        page.spans.iter().filter(|span| span.text.len() <= 24).find_map(|span| {
            let Mark::Link(target) = span.mark else { return None };
            let label = span.text.of(&page.text).trim_matches(|it: char| !it.is_alphabetic()).to_lowercase();
            NEXT_PAGE.contains(&label.as_str()).then(|| target.of(&page.strings))
        })
    };
    page.metadata.next_page.as_deref().or_else(labelled).filter(|it| !it.is_empty() && !it.starts_with('#'))
}
