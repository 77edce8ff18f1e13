//! The shape of a page: how text is spread over its tree, and which blocks come from one template.

mod runs;

use std::ops::{Add, Sub};

use super::wording::{Ending, Vocabulary, Wording, Wordings};
use crate::extract::html::page::{BlockKind, HtmlBlock, ParsedHtml};
use crate::extract::html::primitives::{Extent, at, mix, update};
use runs::Runs;

pub use runs::HEAD_REACH;

pub const LEVELS: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub struct Amount {
    pub blocks: u32,
    pub size: u32,
    pub link_size: u32,
    /// The size of what reads as sentences.
    pub prose: u32,
    pub headings: u32,
    pub images: u32,
    pub controls: u32,
}

impl Amount {
    fn of(block: &HtmlBlock, wording: &Wording) -> Self {
        let unlinked = block.size.saturating_sub(block.link_size).saturating_sub(20);
        let is_sentence = wording.stops + wording.commas > 0 && wording.ending != Ending::Ellipsis;
        Self {
            blocks: 1,
            size: block.size,
            link_size: block.link_size,
            prose: if is_sentence { unlinked } else { unlinked / 3 },
            headings: matches!(block.kind, BlockKind::Heading(_)).into(),
            images: block.lead_in.images.into(),
            controls: block.lead_in.controls.into(),
        }
    }

    fn combine(self, other: Self, operation: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            blocks: operation(self.blocks, other.blocks),
            size: operation(self.size, other.size),
            link_size: operation(self.link_size, other.link_size),
            prose: operation(self.prose, other.prose),
            headings: operation(self.headings, other.headings),
            images: operation(self.images, other.images),
            controls: operation(self.controls, other.controls),
        }
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, u32::wrapping_add)
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, u32::wrapping_sub)
    }
}

/// Sums over any run of blocks in constant time.
#[derive(Debug, Default)]
pub struct Totals<T>(Vec<T>);

impl<T: Copy + Default + Add<Output = T> + Sub<Output = T>> Totals<T> {
    pub fn new(values: impl ExactSizeIterator<Item = T>) -> Self {
        let mut running = Vec::with_capacity(values.len() + 1);
        running.push(T::default());
        running.extend(values.scan(T::default(), |sum, value| {
            *sum = *sum + value;
            Some(*sum)
        }));
        Self(running)
    }

    /// The ends may lie beyond the page.
    pub fn between(&self, start: usize, end: usize) -> T {
        let last = self.0.len().saturating_sub(1);
        at(&self.0, end.min(last)) - at(&self.0, start.min(end).min(last))
    }

    pub fn within(&self, blocks: Extent) -> T {
        self.between(blocks.start as usize, blocks.end as usize)
    }

    pub fn one(&self, index: usize) -> T {
        self.between(index, index.saturating_add(1))
    }

    pub fn all(&self) -> T {
        self.between(0, usize::MAX)
    }
}

/// Items sorted into classes by a key. Each class is named by its first member's index.
#[derive(Debug, Default)]
pub struct Classes(Vec<u32>);

impl Classes {
    pub fn by(keys: impl Iterator<Item = u32>) -> Self {
        let mut sorted: Vec<u64> = keys.zip(0..).map(|(key, index)| u64::from(key) << 32 | index).collect();
        sorted.sort_unstable();
        let mut classes = vec![0; sorted.len()];
        for members in sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
            for &member in members {
                update(&mut classes, member as u32 as usize, |class| *class = at(members, 0) as u32);
            }
        }
        Self(classes)
    }

    pub fn of(&self, item: usize) -> usize {
        at(&self.0, item) as usize
    }

    /// For each item, the sum of `value` over its class.
    pub fn sums<T: Copy + Default + Add<Output = T>>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        let mut sums = vec![T::default(); self.0.len()];
        for (item, &class) in self.0.iter().enumerate() {
            update(&mut sums, class as usize, |sum| *sum = *sum + value(item));
        }
        self.0.iter().map(|&class| at(&sums, class as usize)).collect()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct NodePlace {
    /// The nearest node, itself included, with more than one block. Wrappers and `<p>` tags do not
    /// count, so text parted by `<br>` has the same containers as text in paragraphs.
    pub container: u32,
    /// The nearest ancestor with more blocks than it has.
    pub outer: u32,
    /// The outermost node with the same blocks.
    pub wrapper: u32,
    pub depth: u32,
    /// A hash of the signatures from the root down.
    pub path: u32,
}

pub struct Layout<'a> {
    pub page: &'a ParsedHtml,
    pub wordings: Wordings,
    pub amounts: Totals<Amount>,
    pub places: Vec<NodePlace>,
    /// Blocks with the same path from the root.
    pub templates: Classes,
    /// Nodes with the same path from the root.
    pub sorts: Classes,
    pub title: Vocabulary,
    pub runs: Runs,
}

impl<'a> Layout<'a> {
    pub fn of(page: &'a ParsedHtml) -> Self {
        let wordings = Wordings::of(page);
        let amounts = Totals::new(page.blocks.iter().zip(&wordings.blocks).map(|(a, b)| Amount::of(a, b)));
        let places = page.inherit(|index, node, parent: NodePlace| {
            let is_wrapped = page.node(node.parent).blocks == node.blocks;
            NodePlace {
                container: if node.blocks.len() > 1 { index } else { parent.container },
                outer: if is_wrapped { parent.outer } else { node.parent },
                wrapper: if is_wrapped { parent.wrapper } else { index },
                depth: parent.depth + u32::from(!is_wrapped && node.blocks.len() > 1),
                path: mix(parent.path, node.signature),
            }
        });
        let templates = Classes::by(page.blocks.iter().map(|block| at(&places, block.node as usize).path));
        let sorts = Classes::by(places.iter().map(|place| place.path));
        let title = Vocabulary::of(&[&page.metadata.title, &page.metadata.social_title]);
        let layout = Self { page, wordings, amounts, places, templates, sorts, title, runs: Runs::default() };
        Self { runs: Runs::of(&layout), ..layout }
    }

    pub fn place(&self, node: u32) -> NodePlace {
        at(&self.places, node as usize)
    }

    pub fn amount_in(&self, node: u32) -> Amount {
        self.amounts.within(self.page.node(node).blocks)
    }

    /// Ever larger containers around a block.
    pub fn containers(&self, block: &HtmlBlock) -> [u32; LEVELS] {
        let mut next = self.place(block.node).container;
        [(); LEVELS].map(|()| {
            let node = next;
            next = self.place(node).outer;
            node
        })
    }

    /// For each node, the total of `value` over the blocks directly in it, plus half of the total
    /// one level further in.
    pub fn densities(&self, value: impl Fn(usize) -> u32) -> Vec<u32> {
        let mut densities = vec![0; self.places.len()];
        for (index, block) in self.page.blocks.iter().enumerate() {
            let [inner, outer, ..] = self.containers(block);
            update(&mut densities, inner as usize, |density| *density += value(index));
            update(&mut densities, outer as usize, |density| *density += value(index) / 2);
        }
        densities
    }

    /// For each node, the blocks of its largest ancestor that does not hold `block`. Empty if it holds it.
    pub fn branches(&self, block: usize) -> Vec<Extent> {
        self.page.inherit(|_, node, outer: Extent| {
            let opens_branch = outer.is_empty() && !node.blocks.contains(block);
            if opens_branch { node.blocks } else { outer }
        })
    }

    /// For each node, the nearest node at or above it that holds `block`, and the levels up to it.
    pub fn meeting_points(&self, block: usize) -> Vec<(u32, u32)> {
        self.page.inherit(|index, node, (meeting, _)| {
            let meeting = if node.blocks.contains(block) { index } else { meeting };
            (meeting, self.place(index).depth.saturating_sub(self.place(meeting).depth))
        })
    }
}

pub fn index_of_largest(values: &[u32]) -> usize {
    values.iter().enumerate().rev().max_by_key(|&(_, value)| value).map_or(0, |(index, _)| index)
}
