//! Writes the chosen blocks of a page as Markdown.

use url::Url;

use super::figures::{self, Figure};
use super::grid::{Grid, header_levels};
use super::inline::Inline;
use super::nesting::{Frame, Marker, Nesting};
use super::page::{BlockKind, HtmlBlock, ParsedHtml, PostHeading};
use super::primitives::{Extent, at};
use super::tag::Tag;
use crate::extract::document::Document;
use crate::markdown::{OUTPUT_LIMIT, begin_block, block_escape, fence_for, push_text, text_with_room};

/// A header is repeated over the rest of an interrupted table only if it is no longer than this, in bytes.
const REPEATED_HEADER: u32 = 2000;

/// Gives the text, its anchors, and a notice of any frames.
pub fn render(page: &ParsedHtml, keep: &[bool], base: Option<&Url>) -> Document {
    let kept = || page.blocks.iter().enumerate().filter(|&(index, _)| at(keep, index));
    let length: usize =
        kept().map(|(_, block)| block.text.len() as usize + 4 + 64 * usize::from(block.links)).sum();
    let figures = figures::choose(page, keep, base);
    let mut writer = MarkdownWriter {
        page,
        inline: Inline::new(page, base),
        text: text_with_room(length + 4096),
        nesting: Nesting::of(page, keep),
        figures: &figures,
        frames: Vec::new(),
        indent: String::new(),
        previous: None,
        header: (None, Vec::new()),
    };
    let mut starts = Vec::with_capacity(page.blocks.len());
    let (mut blocks, mut posts) = (kept().peekable(), page.post_headings.iter().peekable());
    while let Some((index, block)) = blocks.next().filter(|_| writer.text.len() <= OUTPUT_LIMIT) {
        if let Some(post) = posts.next_if(|post| post.block <= index) {
            writer.figures_before(page.blocks.get(post.opening));
            let start = writer.post_heading(post);
            starts.push((post.opening, start));
        }
        if block.kind == BlockKind::Image
            && figures.binary_search_by_key(&block.text.start, |it| it.embed.offset).is_ok()
        {
            continue;
        }
        writer.figures_before(Some(block));
        let start = writer.begin(block);
        starts.push((index, start));
        if block.kind == BlockKind::Row {
            let (table, mut rows) = (table_of(page, block), vec![block]);
            let is_next_row = |(_, next): &(usize, &HtmlBlock)| {
                next.kind == BlockKind::Row && table_of(page, next) == table
            };
            while let Some((index, row)) = blocks.next_if(is_next_row) {
                starts.push((index, start));
                rows.push(row);
            }
            writer.table(table, rows);
        } else {
            writer.block(index, block);
        }
    }
    writer.figures_before(None);
    let notices = figures::notice(&figures).into_iter().collect();
    Document { anchors: anchors(page, &starts), text: writer.text, notices, ..Document::default() }
}

fn table_of(page: &ParsedHtml, row: &HtmlBlock) -> Option<u32> {
    page.ancestors(row.node).take(3).find(|(_, node)| node.tag == Tag::Table).map(|(index, _)| index)
}

/// `starts` holds the index and output offset of each block that was written.
fn anchors(page: &ParsedHtml, starts: &[(usize, usize)]) -> Vec<(String, usize)> {
    let placed = page.anchors.iter().filter_map(|anchor| {
        let block = page.block_at(anchor.offset);
        let &(written, offset) = starts.get(starts.partition_point(|&(index, _)| index < block))?;
        // A section may open with a few dropped blocks, such as a post's toolbar.
        (written - block <= 4).then(|| (anchor.name.of(&page.strings).to_owned(), offset))
    });
    placed.filter(|(name, _)| !name.is_empty()).collect()
}

struct MarkdownWriter<'a> {
    page: &'a ParsedHtml,
    inline: Inline<'a>,
    nesting: Nesting<'a>,
    /// Those still to be written.
    figures: &'a [Figure],
    text: String,
    /// Around the block being written, outermost first.
    frames: Vec<Frame>,
    /// What starts each of its further lines.
    indent: String,
    previous: Option<HtmlBlock>,
    /// The last table that had a header, and that header's rows.
    header: (Option<u32>, Vec<&'a HtmlBlock>),
}

impl<'a> MarkdownWriter<'a> {
    /// Writes what separates a block from the one before, then its markers. Returns where its line starts.
    fn begin(&mut self, block: &HtmlBlock) -> usize {
        let frames = self.nesting.around(block.node);
        let shared = frames.iter().zip(&self.frames).take_while(|(new, old)| new == old).count();
        let shared_indent = indent_of(frames.iter().take(shared));
        if let Some(previous) = self.previous {
            let are_text = (previous.kind, block.kind) == (BlockKind::Text, BlockKind::Text);
            let is_next_line = are_text && previous.node == block.node && block.lead_in.line_breaks == 1;
            let opens_definition = frames.get(shared).is_some_and(|it| it.marker == Marker::Definition)
                && self.frames.len() == shared
                && previous.kind == BlockKind::Text;
            let is_tight = is_next_line || opens_definition || (are_text && self.are_terms(&previous, block));
            self.text.push('\n');
            if !is_tight && !self.continues_list(&frames, shared) {
                self.text.extend([shared_indent.trim_end(), "\n"]);
            }
        }
        let start = self.text.len();
        self.text.push_str(&shared_indent);
        self.indent = shared_indent;
        for (index, frame) in frames.iter().enumerate().skip(shared) {
            self.text.push_str(&frame.marker.opening());
            frame.marker.indent(&mut self.indent);
            // Readers see no markup after a label, or after a number too long for a list's.
            let is_plain = matches!(frame.marker, Marker::Label(..) | Marker::Number(1000..));
            if is_plain
                && (index + 1 < frames.len() || matches!(block.kind, BlockKind::Code | BlockKind::Row))
            {
                self.text.pop();
                self.new_line();
            }
        }
        self.frames = frames;
        self.previous = Some(*block);
        start
    }

    /// Returns where its line starts.
    fn post_heading(&mut self, post: &PostHeading) -> usize {
        begin_block(&mut self.text);
        let start = self.text.len();
        self.text.extend((0..post.level).map(|_| "#").chain([" ", &post.text, "\n\n"]));
        self.frames.clear();
        self.previous = None;
        start
    }

    /// Whether two blocks are terms that share a definition.
    fn are_terms(&self, first: &HtmlBlock, second: &HtmlBlock) -> bool {
        let list = |block: &HtmlBlock| {
            self.page
                .ancestors(block.node)
                .take(2)
                .find(|(_, it)| it.tag == Tag::Term)
                .map(|(_, it)| it.parent)
        };
        first.text.end + 1 == second.text.start && list(first).is_some_and(|it| list(second) == Some(it))
    }

    fn continues_list(&self, frames: &[Frame], shared: usize) -> bool {
        let item = |frame: Option<&Frame>| frame.filter(|it| it.marker.is_item()).map(|it| it.node);
        let Some(opened) = item(frames.get(shared)) else { return false };
        let is_nested = item(frames.get(shared.wrapping_sub(1))).is_some();
        let list = |item| self.page.node(item).parent;
        is_nested || item(self.frames.get(shared)).is_some_and(|closed| list(closed) == list(opened))
    }

    fn figures_before(&mut self, next: Option<&HtmlBlock>) {
        while let Some((figure, rest)) = self.figures.split_first()
            && next.is_none_or(|block| {
                figure.embed.offset <= block.text.start && !self.opens_item_of(figure, block)
            })
            && self.text.len() <= OUTPUT_LIMIT
        {
            self.begin(&HtmlBlock {
                node: figure.embed.node,
                kind: BlockKind::Image,
                ..HtmlBlock::default()
            });
            figure.write(&mut self.text);
            self.figures = rest;
        }
    }

    /// Such a figure waits for the block, or a step's number would be parted from its words.
    fn opens_item_of(&self, figure: &Figure, block: &HtmlBlock) -> bool {
        let innermost = self.nesting.around(figure.embed.node).pop().filter(|it| it.marker != Marker::Quote);
        block.kind != BlockKind::Row
            && innermost
                .is_some_and(|it| !self.frames.contains(&it) && self.nesting.around(block.node).contains(&it))
    }

    fn block(&mut self, index: usize, block: &HtmlBlock) {
        let text = self.page.text_of(block);
        match block.kind {
            BlockKind::Code => {
                let fence = fence_for(text);
                self.text.extend([&fence, self.inline.language(block)]);
                let mut start = block.text.start as usize;
                for line in text.split('\n') {
                    self.new_line();
                    self.inline.words(Extent::new(start, start + line.len()), &mut self.text, |it, out| {
                        push_text(out, it)
                    });
                    start += line.len() + 1;
                }
                self.new_line();
                push_text(&mut self.text, &fence);
            }
            BlockKind::Heading(level) => {
                self.text.extend((0..level).map(|_| '#').chain([' ']));
                self.text.extend(self.nesting.heading_label(index));
                self.inline.write(block.text, true, &mut self.text);
            }
            BlockKind::Text | BlockKind::Image | BlockKind::Row => {
                self.text.push_str(block_escape(text));
                self.inline.write(block.text, false, &mut self.text);
            }
        }
    }

    fn table(&mut self, table: Option<u32>, mut rows: Vec<&'a HtmlBlock>) {
        let head = rows.get(..header_levels(&rows)).unwrap_or_default();
        if !head.is_empty() {
            let is_short = head.iter().all(|row| row.text.len() <= REPEATED_HEADER);
            self.header = (table.filter(|_| is_short), head.to_vec());
        } else if table.is_some()
            && self.header.0 == table
            && self.header.1.iter().all(|it| self.inline.may_repeat(it.text))
        {
            // A row that could not be a line has interrupted the table.
            rows.splice(..0, self.header.1.iter().copied());
        }
        let end = rows.last().map_or(0, |row| row.text.end);
        let figures = self.figures.split_off(..self.figures.partition_point(|it| it.embed.offset <= end));
        let mut grid =
            Grid { page: self.page, inline: &mut self.inline, figures: figures.unwrap_or_default() };
        grid.write(&rows, &self.indent, &mut self.text);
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
    frames.for_each(|frame| frame.marker.indent(&mut indent));
    indent
}
