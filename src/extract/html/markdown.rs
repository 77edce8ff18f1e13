//! Writes the chosen blocks of a page as Markdown.

use url::Url;

use super::inline::Inline;
use super::page::{BlockKind, CELL, HtmlBlock, ParsedHtml};
use super::primitives::{at, update};
use super::tag::Tag;
use crate::extract::document::Document;
use crate::markdown::{
    OUTPUT_LIMIT, block_escape, fence_for, push_header, push_row, push_text, text_with_room,
};

/// Lists and quotes nested deeper are written at this depth.
const NESTING_LIMIT: usize = 10;
/// A list item with more blocks of its own is a section of the page, such as a forum post.
const ITEM_BLOCKS: usize = 12;

/// A list item or quote, which puts something before each line inside it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Frame {
    node: u32,
    marker: Marker,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Marker {
    Quote,
    Bullet,
    Number(u32),
}

/// Gives the text and its anchors.
pub fn render(page: &ParsedHtml, keep: &[bool], base: Option<&Url>) -> Document {
    let kept = || page.blocks.iter().enumerate().filter(|&(index, _)| at(keep, index));
    let length: usize =
        kept().map(|(_, block)| block.text.len() as usize + 4 + 64 * usize::from(block.links)).sum();
    let mut writer = MarkdownWriter {
        page,
        inline: Inline::new(page, base),
        text: text_with_room(length + 4096),
        markers: markers(page),
        frames: Vec::new(),
        indent: String::new(),
        previous: None,
    };
    let mut starts = Vec::with_capacity(page.blocks.len());
    let mut blocks = kept().peekable();
    while let Some((index, block)) = blocks.next().filter(|_| writer.text.len() <= OUTPUT_LIMIT) {
        let start = writer.begin(block);
        starts.push((index, start));
        if block.kind == BlockKind::Row {
            let mut rows = vec![block];
            while let Some((index, row)) = blocks.next_if(|(_, next)| same_table(page, block, next)) {
                starts.push((index, start));
                rows.push(row);
            }
            writer.table(&rows);
        } else {
            writer.block(block);
        }
    }
    Document { anchors: anchors(page, &starts), text: writer.text, ..Document::default() }
}

fn same_table(page: &ParsedHtml, row: &HtmlBlock, other: &HtmlBlock) -> bool {
    let table =
        |block: &HtmlBlock| page.ancestors(block.node).take(3).find(|(_, node)| node.tag == Tag::Table);
    other.kind == BlockKind::Row && table(row).map(|it| it.0) == table(other).map(|it| it.0)
}

/// For each node, its marker if it is a frame, and the nearest frame at or above it.
fn markers(page: &ParsedHtml) -> Vec<(Option<Marker>, u32)> {
    let items = page.inherit(|index, node, outer| if node.tag == Tag::Item { index } else { outer });
    let mut own_blocks = vec![0; page.nodes.len()];
    for block in &page.blocks {
        let weight = if matches!(block.kind, BlockKind::Heading(_)) { ITEM_BLOCKS + 1 } else { 1 };
        update(&mut own_blocks, at(&items, block.node as usize) as usize, |count| *count += weight);
    }
    let depths_and_markers = page.inherit(|index, node, (depth, _, outer): (usize, Option<Marker>, u32)| {
        let marker = match (node.tag, node.number) {
            _ if depth >= NESTING_LIMIT => None,
            (Tag::Quote, _) => Some(Marker::Quote),
            (Tag::Item, _) if at(&own_blocks, index as usize) > ITEM_BLOCKS => None,
            (Tag::Item, Some(number)) => Some(Marker::Number(number)),
            (Tag::Item, None) => Some(Marker::Bullet),
            _ => None,
        };
        if marker.is_some() { (depth + 1, marker, index) } else { (depth, None, outer) }
    });
    depths_and_markers.into_iter().map(|(_, marker, frame)| (marker, frame)).collect()
}

/// `starts` holds the index and output offset of each block that was written.
fn anchors(page: &ParsedHtml, starts: &[(usize, usize)]) -> Vec<(String, usize)> {
    let placed = page.anchors.iter().filter_map(|anchor| {
        let block = page.blocks.partition_point(|block| block.text.end <= anchor.offset);
        let &(written, offset) = starts.get(starts.partition_point(|&(index, _)| index < block))?;
        // A section may open with a few dropped blocks, such as a post's toolbar.
        (written - block <= 4).then(|| (anchor.name.of(&page.strings).to_owned(), offset))
    });
    placed.filter(|(name, _)| !name.is_empty()).collect()
}

struct MarkdownWriter<'a> {
    page: &'a ParsedHtml,
    inline: Inline<'a>,
    markers: Vec<(Option<Marker>, u32)>,
    text: String,
    /// Around the block being written, outermost first.
    frames: Vec<Frame>,
    /// What starts each of its further lines.
    indent: String,
    previous: Option<&'a HtmlBlock>,
}

impl<'a> MarkdownWriter<'a> {
    /// Writes what separates a block from the one before, then its markers. Returns where its line starts.
    fn begin(&mut self, block: &'a HtmlBlock) -> usize {
        let frames = self.frames_around(block);
        let shared = frames.iter().zip(&self.frames).take_while(|(new, old)| new == old).count();
        let shared_indent = indent_of(frames.iter().take(shared));
        if let Some(previous) = self.previous {
            let is_next_line = previous.node == block.node
                && block.lead_in.line_breaks == 1
                && (previous.kind, block.kind) == (BlockKind::Text, BlockKind::Text);
            self.text.push('\n');
            if !is_next_line && !self.continues_list(&frames, shared) {
                self.text.extend([shared_indent.trim_end(), "\n"]);
            }
        }
        let start = self.text.len();
        self.text.push_str(&shared_indent);
        for frame in frames.iter().skip(shared) {
            match frame.marker {
                Marker::Quote => self.text.push_str("> "),
                Marker::Bullet => self.text.push_str("- "),
                Marker::Number(number) => self.text.push_str(&format!("{number}. ")),
            }
        }
        self.indent = indent_of(frames.iter());
        self.frames = frames;
        self.previous = Some(block);
        start
    }

    fn frames_around(&self, block: &HtmlBlock) -> Vec<Frame> {
        let mut frames = Vec::new();
        let (_, mut node) = at(&self.markers, block.node as usize);
        while let (Some(marker), _) = at(&self.markers, node as usize) {
            frames.push(Frame { node, marker });
            (_, node) = at(&self.markers, self.page.node(node).parent as usize);
        }
        frames.reverse();
        frames
    }

    fn continues_list(&self, frames: &[Frame], shared: usize) -> bool {
        let item = |frame: Option<&Frame>| frame.filter(|it| it.marker != Marker::Quote).map(|it| it.node);
        let Some(opened) = item(frames.get(shared)) else { return false };
        let is_nested = item(frames.get(shared.wrapping_sub(1))).is_some();
        let list = |item| self.page.node(item).parent;
        is_nested || item(self.frames.get(shared)).is_some_and(|closed| list(closed) == list(opened))
    }

    fn block(&mut self, block: &HtmlBlock) {
        let text = self.page.text_of(block);
        match block.kind {
            BlockKind::Code => {
                let fence = fence_for(text);
                self.text.extend([&fence, self.inline.language(block)]);
                for line in text.split('\n').chain([fence.as_str()]) {
                    self.new_line();
                    push_text(&mut self.text, line);
                }
            }
            BlockKind::Heading(level) => {
                self.text.extend((0..level).map(|_| '#').chain([' ']));
                self.inline.write(block.text, true, &mut self.text);
            }
            BlockKind::Text | BlockKind::Image | BlockKind::Row => {
                self.text.push_str(block_escape(text));
                self.inline.write(block.text, false, &mut self.text);
            }
        }
    }

    fn table(&mut self, rows: &[&HtmlBlock]) {
        let cells_in = |row: &&HtmlBlock| self.page.text_of(row).bytes().filter(|&byte| byte == CELL).count();
        let columns = rows.iter().map(cells_in).max().unwrap_or(0);
        for (index, row) in rows.iter().enumerate() {
            if self.text.len() > OUTPUT_LIMIT {
                return;
            }
            if index > 0 {
                self.new_line();
            }
            let cells = self.inline.cells(row.text);
            if rows.len() == 1 {
                // One row alone is a line of the page's layout.
                for (index, cell) in cells.filter(|cell| !cell.is_empty()).enumerate() {
                    push_text(&mut self.text, if index == 0 { "" } else { " " });
                    push_text(&mut self.text, &cell);
                }
            } else if index == 0 {
                push_header(&mut self.text, cells, columns, &self.indent);
            } else {
                push_row(&mut self.text, cells, columns);
            }
        }
    }

    fn new_line(&mut self) {
        push_text(&mut self.text, "\n");
        if self.text.len() <= OUTPUT_LIMIT / 2 {
            self.text.push_str(&self.indent);
        }
    }
}

fn indent_of<'a>(frames: impl Iterator<Item = &'a Frame>) -> String {
    let mut indent = String::new();
    for frame in frames {
        match frame.marker {
            Marker::Quote => indent.push_str("> "),
            Marker::Bullet => indent.push_str("  "),
            Marker::Number(number) => indent.extend((0..number.max(1).ilog10() + 3).map(|_| ' ')),
        }
    }
    indent
}
