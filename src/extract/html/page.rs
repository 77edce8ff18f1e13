//! A parsed page: its visible text cut into blocks, and the block-level elements around them.
//!
//! Everything is flat. Elements are in document order and each covers a run of blocks, so a sum over
//! a subtree is a difference of two running totals and nothing needs recursion.

use std::iter::successors;

use super::field::Field;
use super::hints::Hints;
use super::metadata::Metadata;
use super::names::NameWords;
use super::primitives::{Extent, at};
use super::tag::Tag;

/// Opens each cell in the text of a table row.
pub const CELL: u8 = 0x1f;

/// Images and frames in elements with these hints are not part of any text.
pub const FURNISHINGS: Hints = Hints::NAV
    .union(Hints::FOOTER)
    .union(Hints::MENU)
    .union(Hints::SIDEBAR)
    .union(Hints::RELATED)
    .union(Hints::SHARE)
    .union(Hints::PROMOTION)
    .union(Hints::OVERLAY)
    .union(Hints::AUTHOR);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BlockKind {
    #[default]
    Text,
    Heading(u8),
    Code,
    /// A whole row of a data table.
    Row,
    /// The description of an image.
    Image,
}

/// A paragraph, heading, line, table row or code listing: the unit that is kept or dropped.
#[derive(Clone, Copy, Debug, Default)]
pub struct HtmlBlock {
    pub text: Extent,
    /// The innermost element around it.
    pub node: u32,
    pub kind: BlockKind,
    /// See [`size_of_text`].
    pub size: u32,
    pub link_size: u32,
    pub bold_size: u32,
    pub links: u8,
    /// From the inline elements around its first word.
    pub hints: Hints,
    pub lead_in: LeadIn,
    pub role: RowRole,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RowRole {
    #[default]
    Data,
    /// It names the columns.
    Header,
    /// It is a name and its value.
    Keyed,
}

impl HtmlBlock {
    pub fn is_mostly_links(&self) -> bool {
        self.link_size > self.size / 2
    }
}

/// The markup met between the previous block's end and this one's.
#[derive(Clone, Copy, Debug, Default)]
pub struct LeadIn {
    pub tags: u8,
    pub images: u8,
    pub controls: u8,
    pub line_breaks: u8,
}

/// A block-level element that holds text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    /// The root, at index 0, is its own parent.
    pub parent: u32,
    pub blocks: Extent,
    pub tag: Tag,
    pub hints: Hints,
    pub names: NameWords,
    /// A hash of the tag and first class name, shared by elements made from one template.
    pub signature: u32,
    /// The number of an item in an ordered list.
    pub number: Option<u32>,
    pub numerals: Numerals,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Numerals {
    #[default]
    Digits,
    Letters,
    Capitals,
    Roman,
    CapitalRoman,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// With its target in [`ParsedHtml::strings`].
    Link(Extent),
    Code,
    /// Sits on a code block, with the name in [`ParsedHtml::strings`].
    Language(Extent),
    /// Has no text. It stands where a numbered item begins in a table's cell.
    Number(u32, Numerals),
}

/// Markup on a piece of one block's text. Spans are in order and never overlap.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub text: Extent,
    pub mark: Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    /// In [`ParsedHtml::strings`].
    pub name: Extent,
    /// In [`ParsedHtml::text`].
    pub offset: u32,
}

/// The line that opens a post of a thread, or resumes it after one inside it.
#[derive(Clone, Debug)]
pub struct PostHeading {
    /// The block that it goes before.
    pub block: usize,
    /// The post's first block, which its anchors point to.
    pub opening: usize,
    pub level: u8,
    pub text: String,
}

#[derive(Debug)]
pub struct PageLink {
    pub target: String,
    /// In [`ParsedHtml::text`].
    pub words: Extent,
    /// What the markup calls it, for a link with no words.
    pub name: String,
}

/// An empty cell of a row, which a cell above it or to its left covers.
#[derive(Clone, Copy, Debug)]
pub struct SpannedCell {
    /// In [`ParsedHtml::text`].
    pub offset: u32,
    /// That of the covering cell.
    pub text: Extent,
}

/// A figure or a frame. It is no block, since it has no text to be judged by: it goes with the text around it.
#[derive(Clone, Copy, Debug)]
pub struct Embed {
    pub kind: EmbedKind,
    /// In [`ParsedHtml::text`].
    pub offset: u32,
    /// The innermost element around it that holds text.
    pub node: u32,
    /// In [`ParsedHtml::strings`], as is its description.
    pub address: Extent,
    pub words: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EmbedKind {
    Image,
    /// A video, a recording or a map, which has no text to miss.
    Player,
    Page,
}

#[derive(Debug, Default)]
pub struct ParsedHtml {
    pub text: String,
    /// Attribute values that the output may need.
    pub strings: String,
    pub blocks: Vec<HtmlBlock>,
    pub nodes: Vec<Node>,
    pub spans: Vec<Span>,
    pub anchors: Vec<Anchor>,
    /// The parts of `text` that are crossed out, in order.
    pub struck: Vec<Extent>,
    pub spanned: Vec<SpannedCell>,
    pub embeds: Vec<Embed>,
    pub fields: Vec<Field>,
    /// Empty until the main content has been chosen.
    pub post_headings: Vec<PostHeading>,
    /// Empty unless they were asked for.
    pub links: Vec<PageLink>,
    pub metadata: Metadata,
}

impl ParsedHtml {
    pub fn text_of(&self, block: &HtmlBlock) -> &str {
        block.text.of(&self.text)
    }

    /// The block that holds this byte of the text, or else the next one.
    pub fn block_at(&self, offset: u32) -> usize {
        self.blocks.partition_point(|block| block.text.end <= offset)
    }

    pub fn node(&self, index: u32) -> Node {
        at(&self.nodes, index as usize)
    }

    /// The node and the elements around it, innermost first, with their indices.
    pub fn ancestors(&self, node: u32) -> impl Iterator<Item = (u32, Node)> {
        successors(Some((node, self.node(node))), |&(index, node)| {
            (index != 0).then(|| (node.parent, self.node(node.parent)))
        })
    }

    /// A value for each node, worked out from the node and its parent's value.
    pub fn inherit<T: Copy + Default>(&self, mut derive: impl FnMut(u32, &Node, T) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(self.nodes.len());
        for (index, node) in (0..).zip(&self.nodes) {
            values.push(derive(index, node, at(&values, node.parent as usize)));
        }
        values
    }
}
