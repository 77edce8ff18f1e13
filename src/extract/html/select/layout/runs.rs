//! Cuts a page into runs of text, and finds the runs that repeat as a feed of teasers or comments.
//!
//! Old pages part their items with `<br>` or `<hr>` alone, so the tree does not show where one ends.
//! What does is the head of each item: a link, a date or a name, set the same way every time.

use super::{Classes, Layout, Totals, index_of_largest};
use crate::extract::html::page::{BlockKind, HtmlBlock, Mark, ParsedHtml};
use crate::extract::html::primitives::{Extent, at, mix};
use crate::extract::html::select::forest::{Features, share};
use crate::extract::html::select::wording::Ending;

/// A shorter block is text only if it ends as a sentence does.
const TEXT_SIZE: u32 = 70;
/// A shorter link is a label or a name.
const HEADLINE_SIZE: u32 = 16;
/// How many blocks before its text a head may start.
pub const HEAD_REACH: usize = 3;
const FEED_ITEMS: u32 = 3;

/// Blocks of text that follow one another with no other sort of block between them.
#[derive(Clone, Copy, Debug, Default)]
struct TextRun {
    text: Extent,
    size: u32,
    /// The size of the longest link in its head.
    head_link: u32,
    is_dated: bool,
    /// Shared by runs that are set and headed alike.
    pattern: u32,
    title_words: u32,
}

/// The sizes of the links that a block opens and closes with.
#[derive(Clone, Copy, Debug, Default)]
struct Edges {
    opening: u32,
    closing: u32,
}

#[derive(Default)]
pub struct Runs {
    runs: Vec<TextRun>,
    /// For each block, its own run, else the next one.
    owners: Vec<u32>,
    edges: Vec<Edges>,
    patterns: Classes,
    repeats: Vec<u32>,
    pattern_sizes: Vec<u32>,
    largest: u32,
    title_size: u32,
    /// The size of the text that lies in feeds.
    fed: Totals<u32>,
}

impl Runs {
    pub fn of(layout: &Layout) -> Self {
        let Layout { page, title, .. } = layout;
        let edges = edges(page);
        let mut runs: Vec<TextRun> = Vec::new();
        let mut owners = Vec::with_capacity(page.blocks.len());
        for (index, (block, wording)) in page.blocks.iter().zip(&layout.wordings.blocks).enumerate() {
            if !is_text(block, wording.ending) {
                owners.push(runs.len() as u32);
                continue;
            }
            let previous = runs.last().map_or(0, |run| run.text.end as usize);
            let opening = at(&edges, index).opening;
            let container = |index: usize| layout.place(at(&page.blocks, index).node).container;
            let continues = index > 0 && previous == index && container(index - 1) == container(index);
            if !continues || opening >= HEADLINE_SIZE || starts_with_date(page.text_of(block)) {
                runs.push(start_run(layout, previous, index, opening));
            }
            owners.push(runs.len().saturating_sub(1) as u32);
            if let Some(run) = runs.last_mut() {
                run.text.end = index as u32 + 1;
                run.size += block.size;
                run.title_words = run.title_words.max(title.count_in(layout.wordings.words(index)));
            }
        }
        let patterns = Classes::by(runs.iter().map(|run| run.pattern));
        let repeats = patterns.sums(|_| 1);
        let fed = page.blocks.iter().zip(&owners).enumerate().map(|(index, (block, &owner))| {
            let run = at(&runs, owner as usize);
            let is_headed = run.is_dated || run.head_link >= HEADLINE_SIZE;
            let is_item = is_headed && at(&repeats, owner as usize) >= FEED_ITEMS;
            if is_item && run.text.contains(index) { block.size } else { 0 }
        });
        Self {
            fed: Totals::new(fed),
            pattern_sizes: patterns.sums(|index| at(&runs, index).size),
            largest: runs.iter().map(|run| run.size).max().unwrap_or(0),
            title_size: title.size,
            runs,
            owners,
            edges,
            patterns,
            repeats,
        }
    }

    pub fn is_in_feed(&self, block: usize) -> bool {
        self.fed.one(block) > 0
    }

    pub fn feed_size(&self, blocks: Extent) -> u32 {
        self.fed.within(blocks)
    }

    /// The text of the run that a block is in, or heads.
    pub fn text_at(&self, block: usize) -> Extent {
        at(&self.runs, self.owner(block)).text
    }

    /// For each run, the sum of `value` over the runs of its pattern. Index it by [`Self::owner`].
    pub fn pattern_sums(&self, value: impl Fn(Extent) -> u32) -> Vec<u32> {
        self.patterns.sums(|index| value(at(&self.runs, index).text))
    }

    pub fn owner(&self, block: usize) -> usize {
        at(&self.owners, block) as usize
    }

    /// The first block of the run most like a story: long, on the title's subject, and in no feed.
    /// It stands in for the lead where the title names only the site.
    pub fn story(&self) -> usize {
        let scores = self.runs.iter().map(|run| {
            let subject = 128 + u32::from(share(run.title_words, self.title_size));
            let doubt = if self.is_in_feed(run.text.start as usize) { 4 } else { 1 };
            run.size.min(1 << 16) * subject * (1 + run.text.len().min(3)) / doubt
        });
        at(&self.runs, index_of_largest(&scores.collect::<Vec<_>>())).text.start as usize
    }

    pub fn describe(&self, block: usize, landmarks: [(&str, usize); 2], features: &mut Features) {
        let owner = self.owner(block);
        let (run, repeats) = (at(&self.runs, owner), at(&self.repeats, owner));
        features.count("opening_link", at(&self.edges, block).opening);
        features.count("closing_link", at(&self.edges, block).closing);
        features.count("until_text", (run.text.start as usize).saturating_sub(block) as u32);
        features.count("blocks", run.text.len());
        features.share("size", run.size, self.largest);
        features.count("head_link", run.head_link);
        let is_in_feed = self.is_in_feed(run.text.start as usize);
        features.byte("dated_or_fed", u8::from(run.is_dated) + 2 * u8::from(is_in_feed));
        features.share("title_words", run.title_words, self.title_size);
        features.count("repeats", repeats);
        features.count("mean_size", at(&self.pattern_sizes, owner) / repeats.max(1));
        for (to, landmark) in landmarks.map(|(name, block)| (name, self.owner(block))) {
            features.offset((to, "offset"), owner as u32, landmark as u32);
            features.flag((to, "same_pattern"), self.patterns.of(owner) == self.patterns.of(landmark));
            features.count((to, "repeats"), at(&self.repeats, landmark));
        }
    }
}

fn is_text(block: &HtmlBlock, ending: Ending) -> bool {
    let is_sentence = matches!(ending, Ending::Stop | Ending::Question) && block.size >= HEADLINE_SIZE;
    matches!(block.kind, BlockKind::Text | BlockKind::Row)
        && !block.is_mostly_links()
        && block.bold_size * 4 < block.size * 3
        && (block.size >= TEXT_SIZE || is_sentence)
}

/// `previous` is where the run before it ends, and `opening` the size of the link it opens with.
fn start_run(layout: &Layout, previous: usize, start: usize, opening: u32) -> TextRun {
    let page = layout.page;
    let mut run = TextRun {
        text: Extent::new(start, start),
        head_link: opening,
        is_dated: starts_with_date(page.text_of(&at(&page.blocks, start))),
        ..TextRun::default()
    };
    let mut style = u32::from(opening > 0) + 2 * u32::from(run.is_dated);
    for index in previous.max(start.saturating_sub(HEAD_REACH))..start {
        let (block, wording) = (at(&page.blocks, index), at(&layout.wordings.blocks, index));
        let is_dated = wording.digits >= 3 && (wording.has_clock || wording.digits >= 5);
        run.is_dated |= is_dated;
        run.head_link = run.head_link.max(block.link_size / u32::from(block.links.max(1)));
        if index + 1 == start && style == 0 {
            let marks = u32::from(block.links > 0) + 2 * u32::from(block.bold_size > 0);
            style = mix(mix(1, layout.templates.of(index) as u32), marks);
        }
    }
    TextRun { pattern: mix(mix(1, style), layout.templates.of(start) as u32), ..run }
}

/// A time or a date in figures, such as `12:40` or `[14.03.08]`.
fn starts_with_date(text: &str) -> bool {
    let mut bytes = text.bytes().skip_while(|byte| *byte < b'0').take(8).skip_while(|byte| *byte == b'[');
    let mut digits = || bytes.by_ref().take_while(u8::is_ascii_digit).count();
    digits() > 0 && digits() == 2
}

fn edges(page: &ParsedHtml) -> Vec<Edges> {
    let mut links = page.spans.iter().filter(|span| matches!(span.mark, Mark::Link(_))).peekable();
    let edges = page.blocks.iter().map(|block| {
        let mut edges = Edges::default();
        while let Some(link) = links.next_if(|link| link.text.start < block.text.end) {
            // Bytes are scaled to letters, so that scripts compare.
            let size = (link.text.len() as f32 * block.size as f32 / block.text.len().max(1) as f32) as u32;
            // A bullet or a bracket may stand outside the link.
            if link.text.start <= block.text.start + 4 {
                edges.opening = edges.opening.max(size);
            }
            if link.text.end + 4 >= block.text.end {
                edges.closing = size;
            }
        }
        edges
    });
    edges.collect()
}
