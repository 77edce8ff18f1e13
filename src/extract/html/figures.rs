//! Chooses the images and frames that belong to the kept text, and writes them.

use std::collections::BTreeSet;
use std::mem::replace;

use url::Url;

use super::hints::Hints;
use super::nesting::Counts;
use super::page::{BlockKind, Embed, EmbedKind, FURNISHINGS, HtmlBlock, Node, ParsedHtml};
use super::primitives::{Extent, at};
use super::tag::Tag;
use crate::base::{counted, one_line};
use crate::markdown::{absolute, push_link};

/// A figure's wrapper holds no more than a description, a caption and a credit.
const WRAPPED_BLOCKS: u32 = 3;
/// More images with no text between them are only counted, since their addresses would fill a reply.
const GALLERY_IMAGES: usize = 4;
const LONGEST_DESCRIPTION: usize = 300;
/// Beside less text than this, a frame is what the page is for, wherever it stands.
const SCANT_SIZE: u32 = 300;

pub struct Figure {
    pub embed: Embed,
    words: String,
    address: Url,
    /// How many more images follow it and are left out.
    more: usize,
}

impl Figure {
    /// A picture of a number or a letter, such as the key to a listing's line, is that text.
    pub fn as_sign(&self) -> Option<&str> {
        Some(self.words.as_str()).filter(|it| (1..=3).contains(&it.len()))
    }

    pub fn write(&self, out: &mut String) {
        let sort = match self.embed.kind {
            EmbedKind::Image => {
                out.push('!');
                push_link(out, &self.words, &self.address);
                if self.more > 0 {
                    *out += &format!(" (and {})", counted(self.more, "more image"));
                }
                return;
            }
            EmbedKind::Player => "Embedded media",
            EmbedKind::Page => "Embedded page",
        };
        let separator = if self.words.is_empty() { "" } else { ": " };
        push_link(out, &[sort, separator, &self.words].concat(), &self.address);
    }
}

/// In the page's order.
pub fn choose(page: &ParsedHtml, keep: &[bool], base: Option<&Url>) -> Vec<Figure> {
    if page.embeds.is_empty() {
        return Vec::new();
    }
    let sizes = page.blocks.iter().zip(keep);
    let surroundings = Surroundings {
        page,
        keep,
        kept: Counts::of(sizes.map(|(block, &kept)| if kept { block.size } else { 0 })),
        all: Counts::of(page.blocks.iter().map(|block| block.size)),
    };
    let is_scant = surroundings.kept.within(page.node(0).blocks) < SCANT_SIZE;
    let mut seen = BTreeSet::new();
    let figure = |&embed: &Embed| {
        let address = embed.address.of(&page.strings);
        let is_wanted = (is_scant && embed.kind == EmbedKind::Page) || surroundings.keeps(&embed);
        // A lazy image comes again for browsers without scripts, and a gallery repeats its slides.
        let address =
            (is_wanted && !address.is_empty() && seen.insert(address)).then(|| absolute(base, address))??;
        let words = surroundings.describe(&embed);
        let is_drawn_ornament = words.is_empty() && address.path().ends_with(".svg");
        (!is_drawn_ornament).then_some(Figure { embed, words, address, more: 0 })
    };
    let is_whole = keep.iter().all(|&kept| kept);
    let (mut figures, mut run, mut run_place) = (Vec::<Figure>::new(), 0, None);
    for figure in page.embeds.iter().filter_map(figure) {
        let next = page.blocks.partition_point(|block| block.text.end < figure.embed.offset);
        let in_row = page
            .blocks
            .get(next)
            .is_some_and(|it| it.kind == BlockKind::Row && it.text.start < figure.embed.offset);
        let is_image = figure.embed.kind == EmbedKind::Image && !in_row;
        let place = is_image.then(|| surroundings.kept.within(Extent::new(0, next)));
        run = if is_image && replace(&mut run_place, place) == place { run + 1 } else { 0 };
        match figures.last_mut().filter(|last| last.embed.kind == EmbedKind::Image && run > 0 && !is_whole) {
            Some(last) if !last.words.is_empty() && last.words == figure.words => {}
            Some(last) if run >= GALLERY_IMAGES => last.more += 1,
            _ => figures.push(figure),
        }
    }
    figures
}

/// Says that frames were not read.
pub fn notice(figures: &[Figure]) -> Option<String> {
    let mut frames = figures.iter().filter(|it| it.embed.kind == EmbedKind::Page);
    let first = &frames.next()?.address;
    Some(match frames.count() {
        0 => format!("The page shows another page in a frame, which was not read: {first}"),
        more => format!(
            "The page has {} that were not read. The text links to each as \"Embedded page\".",
            counted(more + 1, "frame")
        ),
    })
}

struct Surroundings<'a> {
    page: &'a ParsedHtml,
    keep: &'a [bool],
    /// Sizes of text.
    kept: Counts,
    all: Counts,
}

impl Surroundings<'_> {
    fn keeps(&self, embed: &Embed) -> bool {
        let page = self.page;
        let next = page.blocks.partition_point(|block| block.text.end < embed.offset);
        if page.blocks.get(next).is_some_and(|block| block.text.start < embed.offset) {
            return at(self.keep, next);
        }
        // A caption may well have been dropped, so the text around its wrapper decides.
        let mut own = Extent::new(next, next);
        for (index, node) in page.ancestors(embed.node).take(8) {
            if index != 0 && self.is_dropped_caption(&node) {
                own = node.blocks;
                continue;
            }
            let sides = [(own.start as usize).wrapping_sub(1), own.end as usize];
            let is_kept = |side: &usize| node.blocks.contains(*side) && at(self.keep, *side);
            let is_content = self.kept.within(node.blocks) * 2 >= self.all.within(node.blocks);
            return sides.iter().all(is_kept) || (is_content && sides.iter().any(is_kept));
        }
        false
    }

    fn is_dropped_caption(&self, node: &Node) -> bool {
        let blocks = || self.page.blocks.get(node.blocks.range()).unwrap_or_default().iter();
        node.blocks.len() <= WRAPPED_BLOCKS
            && self.kept.within(node.blocks) == 0
            && !node.hints.intersects(FURNISHINGS)
            && !blocks().any(|it| matches!(it.kind, BlockKind::Heading(_)))
            && (node.hints.intersects(Hints::CAPTION) || !blocks().any(HtmlBlock::is_mostly_links))
    }

    /// Its own description, and its caption if that has to stand in or would otherwise be lost.
    fn describe(&self, embed: &Embed) -> String {
        let page = self.page;
        let own = embed.words.of(&page.strings).trim();
        let is_file_name = !own.contains(' ')
            && [".png", ".jpg", ".jpeg", ".gif", ".webp"].iter().any(|it| own.ends_with(it));
        let own = if is_file_name { "" } else { own };
        let is_caption = |&index: &usize| {
            let block = at(&page.blocks, index);
            let mut around = page.ancestors(block.node).take(2).map(|(_, node)| node);
            block.kind == BlockKind::Text
                && (block.hints.intersects(Hints::CAPTION)
                    || around.any(|it| {
                        it.tag == Tag::FigureCaption
                            || (it.hints.intersects(Hints::CAPTION) && it.blocks.len() <= WRAPPED_BLOCKS)
                    }))
        };
        let wrappers =
            page.ancestors(embed.node).take(4).take_while(|(_, it)| it.blocks.len() <= WRAPPED_BLOCKS);
        let caption = wrappers.last().and_then(|(_, wrapper)| wrapper.blocks.range().find(is_caption));
        let text = caption
            .filter(|&it| own.is_empty() || !at(self.keep, it))
            .map_or("", |it| page.text_of(&at(&page.blocks, it)));
        let words = match (own, text) {
            _ if text.contains(own) => text.into(),
            _ if own.contains(text) => own.into(),
            _ => format!("{}. {text}", own.trim_end_matches('.')),
        };
        one_line(&words.replace(['`', '\\'], ""), LONGEST_DESCRIPTION)
    }
}
