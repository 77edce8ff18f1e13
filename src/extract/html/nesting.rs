//! Which list items, quotes and definitions stand around a block, each of which puts something before its lines.

use super::hints::Hints;
use super::page::{BlockKind, Numerals, ParsedHtml};
use super::primitives::{Extent, at, update};
use super::tag::Tag;

/// Lists and quotes nested deeper are written at this depth.
const NESTING_LIMIT: usize = 10;
/// A list item with more blocks of its own is a section of the page, unless it is a numbered step.
const ITEM_BLOCKS: usize = 12;
/// Lists of these lay out posts and cards, and their numbers are not shown.
const POSTS: Hints =
    Hints::COMMENT.union(Hints::THREAD).union(Hints::AUTHOR).union(Hints::REVIEW).union(Hints::CARD);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub node: u32,
    pub marker: Marker,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    Quote,
    Bullet,
    Number(u32),
    /// Markdown counts only in digits, so other numerals follow a bullet.
    Label(u32, Numerals),
    Definition,
}

impl Marker {
    pub fn opening(self) -> String {
        match self {
            Self::Quote => "> ".into(),
            Self::Bullet => "- ".into(),
            Self::Number(number) => label(number, Numerals::Digits),
            Self::Label(number, numerals) => format!("- {}", label(number, numerals)),
            Self::Definition => ": ".into(),
        }
    }

    pub fn indent(self, out: &mut String) {
        match self {
            Self::Quote => out.push_str("> "),
            Self::Number(number) => out.extend((0..number.max(1).ilog10() + 3).map(|_| ' ')),
            _ => out.push_str("  "),
        }
    }

    pub fn is_item(self) -> bool {
        !matches!(self, Self::Quote | Self::Definition)
    }
}

/// An item's number as the page shows it, with a stop and a space.
pub fn label(number: u32, numerals: Numerals) -> String {
    const ROMAN: [(u32, &str); 13] = [
        (1000, "m"),
        (900, "cm"),
        (500, "d"),
        (400, "cd"),
        (100, "c"),
        (90, "xc"),
        (50, "l"),
        (40, "xl"),
        (10, "x"),
        (9, "ix"),
        (5, "v"),
        (4, "iv"),
        (1, "i"),
    ];
    let (mut label, mut rest) = (String::new(), number);
    match numerals {
        Numerals::Letters | Numerals::Capitals if number > 0 => {
            while rest > 0 {
                label.insert(0, char::from(b'a' + ((rest - 1) % 26) as u8));
                rest = (rest - 1) / 26;
            }
        }
        Numerals::Roman | Numerals::CapitalRoman if (1..4000).contains(&number) => {
            for (value, letters) in ROMAN {
                label += &letters.repeat((rest / value) as usize);
                rest %= value;
            }
        }
        _ => label = number.to_string(),
    }
    if matches!(numerals, Numerals::Capitals | Numerals::CapitalRoman) {
        label.make_ascii_uppercase();
    }
    label + ". "
}

/// How much of something any run of blocks holds.
pub struct Counts(Vec<u32>);

impl Counts {
    pub fn of(values: impl Iterator<Item = u32>) -> Self {
        let sums = values.scan(0_u32, |sum, value| {
            *sum = sum.saturating_add(value);
            Some(*sum)
        });
        Self([0].into_iter().chain(sums).collect())
    }

    pub fn within(&self, blocks: Extent) -> u32 {
        at(&self.0, blocks.end as usize).saturating_sub(at(&self.0, blocks.start as usize))
    }
}

pub struct Nesting<'a> {
    page: &'a ParsedHtml,
    /// For each node, its marker if it is a frame, and the nearest frame at or above it.
    markers: Vec<(Option<Marker>, u32)>,
}

impl<'a> Nesting<'a> {
    pub fn of(page: &'a ParsedHtml, keep: &[bool]) -> Self {
        let items = page.inherit(|index, node, outer| if node.tag == Tag::Item { index } else { outer });
        let mut own_blocks = vec![0; page.nodes.len()];
        for block in &page.blocks {
            let weight = if matches!(block.kind, BlockKind::Heading(_)) { ITEM_BLOCKS + 1 } else { 1 };
            update(&mut own_blocks, at(&items, block.node as usize) as usize, |count| *count += weight);
        }
        drop(items);
        let is_defining = definitions(page, keep);
        let depths_and_markers =
            page.inherit(|index, node, (depth, _, outer): (usize, Option<Marker>, u32)| {
                let is_section = at(&own_blocks, index as usize) > ITEM_BLOCKS;
                let is_titled =
                    matches!(at(&page.blocks, node.blocks.start as usize).kind, BlockKind::Heading(_));
                let marker = match (node.tag, node.number) {
                    _ if depth >= NESTING_LIMIT => None,
                    (Tag::Quote, _) => Some(Marker::Quote),
                    (Tag::Definition, _) => at(&is_defining, index as usize).then_some(Marker::Definition),
                    (Tag::Item, None) => (!is_section).then_some(Marker::Bullet),
                    // Its heading carries its number, and stays a heading of the page.
                    (Tag::Item, _) if is_titled && at(keep, node.blocks.start as usize) => None,
                    (Tag::Item, _) if is_section && is_post(page, index) => None,
                    (Tag::Item, Some(number)) if node.numerals == Numerals::Digits => {
                        Some(Marker::Number(number))
                    }
                    (Tag::Item, Some(number)) => Some(Marker::Label(number, node.numerals)),
                    _ => None,
                };
                if marker.is_some() { (depth + 1, marker, index) } else { (depth, None, outer) }
            });
        let markers = depths_and_markers.into_iter().map(|(_, marker, frame)| (marker, frame)).collect();
        Self { page, markers }
    }

    /// Outermost first.
    pub fn around(&self, node: u32) -> Vec<Frame> {
        let mut frames = Vec::new();
        let (_, mut node) = at(&self.markers, node as usize);
        while let (Some(marker), _) = at(&self.markers, node as usize) {
            frames.push(Frame { node, marker });
            (_, node) = at(&self.markers, self.page.node(node).parent as usize);
        }
        frames.reverse();
        frames
    }

    /// The number of the item that a heading opens, unless the heading has a number of its own.
    pub fn heading_label(&self, index: usize) -> Option<String> {
        let (page, block) = (self.page, self.page.blocks.get(index)?);
        let mut opened =
            page.ancestors(block.node).take_while(|(_, node)| node.blocks.start as usize == index);
        let (item, node) = opened.find(|(_, node)| node.tag == Tag::Item)?;
        let number = node.number.filter(|_| !is_post(page, item))?;
        let first_figure =
            page.text_of(block).split(|it: char| !it.is_ascii_digit()).take(8).find(|it| !it.is_empty());
        (first_figure.and_then(|it| it.parse().ok()) != Some(number)).then(|| label(number, node.numerals))
    }
}

fn is_post(page: &ParsedHtml, item: u32) -> bool {
    page.ancestors(item).take(2).any(|(_, node)| node.hints.intersects(POSTS))
}

/// For each node, whether it is a definition that follows its term in the output, in a list that defines terms.
fn definitions(page: &ParsedHtml, keep: &[bool]) -> Vec<bool> {
    if !page.nodes.iter().any(|node| node.tag == Tag::Definition) {
        return Vec::new();
    }
    let kept = Counts::of(keep.iter().map(|&kept| kept.into()));
    let headings = Counts::of(page.blocks.iter().map(|it| matches!(it.kind, BlockKind::Heading(_)).into()));
    // For each list, where its last term or definition ends, if another definition may follow.
    let mut ends: Vec<Option<u32>> = vec![None; page.nodes.len()];
    let mut is_defining = vec![false; page.nodes.len()];
    for (index, node) in
        page.nodes.iter().enumerate().filter(|(_, it)| matches!(it.tag, Tag::Term | Tag::Definition))
    {
        let list = page.ancestors(node.parent).take(3).find(|(_, it)| it.tag == Tag::Definitions);
        let Some((list, _)) = list.filter(|(_, it)| !it.hints.intersects(POSTS - Hints::CARD)) else {
            continue;
        };
        let follows = at(&ends, list as usize)
            .is_some_and(|end| kept.within(Extent { start: end, end: node.blocks.start }) == 0);
        let is_sound = headings.within(node.blocks) == 0
            && if node.tag == Tag::Term { kept.within(node.blocks) > 0 } else { follows };
        update(&mut ends, list as usize, |end| *end = is_sound.then_some(node.blocks.end));
        update(&mut is_defining, index, |it| *it = is_sound);
    }
    is_defining
}
