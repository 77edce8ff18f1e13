//! Collects visible text into blocks, collapsing white space as a browser does.

use std::mem::take;

use wide::i8x16;

use super::stack::TextContext;
use crate::extract::format::TEXT_LIMIT;
use crate::extract::html::page::{BlockKind, CELL, HtmlBlock, LeadIn, Mark, Span};
use crate::extract::html::primitives::{Extent, size_of_text};

/// Bounds memory on a page of tiny pieces. Later paragraphs become lines of one last block, and later links and
/// code spans are left as plain text.
const PIECE_LIMIT: usize = 100_000;
/// A longer page is given all the room that it can need, because growing leaves holes in memory.
const GROWN_BYTES: usize = 2 << 20;

#[derive(Debug, Default)]
pub struct BlockWriter {
    /// The most blocks, spans or nodes.
    pub limit: usize,
    pub text: Vec<u8>,
    pub blocks: Vec<HtmlBlock>,
    pub spans: Vec<Span>,
    pub lead_in: LeadIn,
    /// The target of the open link. As in a browser, it can outlast the block it began in.
    pub link: Option<Extent>,
    pub language: Extent,
    current: Option<HtmlBlock>,
    /// The white space to write if more text follows in this block.
    gap: Option<u8>,
    previous_link: Option<Extent>,
    /// Whether an inline element ended, and a styled one began, since the last text.
    seam: Seam,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Seam {
    #[default]
    None,
    Closed,
    Reopened,
}

impl BlockWriter {
    pub fn new(capacity: usize) -> Self {
        // A page that has grown in decoding leaves less memory for them.
        let limit = if capacity > TEXT_LIMIT + 1024 { PIECE_LIMIT / 3 } else { PIECE_LIMIT };
        let room = if capacity > GROWN_BYTES { limit } else { 0 };
        let (blocks, spans) = (Vec::with_capacity(room), Vec::with_capacity(room));
        Self { limit, text: Vec::with_capacity(capacity), blocks, spans, ..Self::default() }
    }

    pub fn is_between_blocks(&self) -> bool {
        self.current.is_none()
    }

    pub fn is_full(&self) -> bool {
        self.blocks.len() + 1 >= self.limit
    }

    pub fn space(&mut self) {
        self.gap.get_or_insert(b' ');
    }

    pub fn close_inline(&mut self) {
        self.seam = Seam::Closed;
    }

    pub fn open_styled_inline(&mut self) {
        if self.seam == Seam::Closed {
            self.seam = Seam::Reopened;
        }
    }

    pub fn write(&mut self, piece: &[u8], context: &TextContext) {
        if context.preformatted {
            return self.write_verbatim(piece, context);
        }
        let words = trim_start(piece);
        if holds_space(piece, words) {
            self.space();
        }
        if words.is_empty() {
            return;
        }
        let kind = if context.heading == 0 { BlockKind::Text } else { BlockKind::Heading(context.heading) };
        self.separate(words, context);
        self.begin(kind, context);
        let start = self.text.len();
        self.push_collapsed(words);
        self.account(start, context);
    }

    /// Ends the line in a code block, unless that would leave an empty one.
    pub fn end_code_line(&mut self) {
        if self.current.is_some() && self.text.last() != Some(&b'\n') {
            self.text.push(b'\n');
        }
    }

    pub fn write_image(&mut self, description: &[u8], context: &TextContext) {
        self.write(description, context);
        if let Some(block) = &mut self.current {
            block.kind = BlockKind::Image;
        }
        self.end_block();
    }

    pub fn open_cell(&mut self) {
        self.text.push(CELL);
    }

    pub fn end_block(&mut self) {
        if self.is_full() {
            self.gap = Some(b'\n');
        } else {
            self.close_block();
        }
    }

    pub fn close_block(&mut self) {
        self.gap = None;
        let Some(mut block) = self.current.take() else { return };
        let written = self.text.get(block.text.start as usize..).unwrap_or_default();
        block.text.end = block.text.start + written.trim_ascii_end().len() as u32;
        if block.text.is_empty() {
            return;
        }
        if block.kind == BlockKind::Code && !self.language.is_empty() && self.spans.len() < self.limit {
            self.spans.push(Span { text: block.text, mark: Mark::Language(self.language) });
        }
        block.lead_in = take(&mut self.lead_in);
        self.blocks.push(block);
        self.text.push(b'\n');
    }

    /// Replaces the blocks from `first` on with one table row, whose text begins at `start`.
    pub fn merge_into_row(&mut self, first: usize, start: usize, node: u32) {
        let merged = self.blocks.drain(first.min(self.blocks.len())..).reduce(|row, cell| HtmlBlock {
            size: row.size + cell.size,
            link_size: row.link_size + cell.link_size,
            bold_size: row.bold_size + cell.bold_size,
            links: row.links.saturating_add(cell.links),
            ..row
        });
        let text = Extent::new(start, self.text.len());
        self.blocks.extend(merged.map(|row| HtmlBlock { text, node, kind: BlockKind::Row, ..row }));
    }

    fn write_verbatim(&mut self, piece: &[u8], context: &TextContext) {
        let blank_lines = piece.iter().take_while(|&&byte| self.current.is_none() && byte == b'\n').count();
        let Some(piece) = piece.get(blank_lines..).filter(|piece| !piece.is_empty()) else { return };
        self.begin(BlockKind::Code, context);
        self.text.extend(piece.iter().filter(|&&byte| byte >= b' ' || byte == b'\n' || byte == b'\t'));
        if let Some(block) = &mut self.current {
            block.size += size_of_text(piece.trim_ascii());
        }
    }

    fn begin(&mut self, kind: BlockKind, context: &TextContext) {
        if self.current.is_none() {
            let text = Extent::new(self.text.len(), self.text.len());
            let TextContext { node, hints, .. } = *context;
            self.current = Some(HtmlBlock { text, node, kind, hints, ..HtmlBlock::default() });
            self.previous_link = None;
        }
    }

    fn separate(&mut self, next: &[u8], context: &TextContext) {
        let (gap, seam) = (self.gap.take(), take(&mut self.seam));
        if self.current.is_none() {
            return;
        }
        // Style sheets set neighbouring links and labels apart, and without a caret 10⁶ would read as 106.
        let is_next_link = self.link.is_some() && self.previous_link.is_some_and(|it| Some(it) != self.link);
        let opens_label = matches!(
            (self.text.last_chunk(), next.first()),
            (Some([b'A'..=b'Z', b'A'..=b'Z']), Some(b'A'..=b'Z'))
                | (Some([_, b'a'..=b'z' | b')']), Some(b'0'..=b'9' | b'A'..=b'Z' | b'$' | b'('))
                | (Some([_, b'0'..=b'9' | b'%' | b':']), Some(b'A'..=b'Z' | b'$' | b'('))
        );
        let is_next_label = seam == Seam::Reopened && !context.code && !context.superscript && opens_label;
        let is_exponent = || {
            self.link.is_none()
                && self.text.last().is_some_and(u8::is_ascii_digit)
                && matches!(next, [b'0'..=b'9' | b'-' | b'n' | b'x', ..] | [0xe2, 0x88, 0x92, ..])
        };
        let implied = if is_next_link || is_next_label {
            Some(b' ')
        } else {
            (context.superscript && is_exponent()).then_some(b'^')
        };
        self.text.extend(gap.or(implied));
    }

    fn push_collapsed(&mut self, mut rest: &[u8]) {
        while !rest.is_empty() {
            let (run, tail) = rest.split_at_checked(plain_run(rest)).unwrap_or((rest, &[]));
            self.text.extend_from_slice(run);
            rest = trim_start(tail);
            match holds_space(tail, rest) {
                true if rest.is_empty() => self.space(),
                true => self.text.push(b' '),
                false => {}
            }
        }
    }

    fn account(&mut self, start: usize, context: &TextContext) {
        let Some(block) = &mut self.current else { return };
        let size = size_of_text(self.text.get(start..).unwrap_or_default());
        block.size += size + u32::from(block.size != 0);
        block.bold_size += if context.bold { size } else { 0 };
        if self.link.is_some() {
            block.link_size += size + u32::from(block.link_size != 0);
            block.links = block.links.saturating_add((self.link != self.previous_link).into());
        }
        self.previous_link = self.link;
        let Some(mark) = self.link.map(Mark::Link).or(context.code.then_some(Mark::Code)) else { return };
        let (text, has_room) = (Extent::new(start, self.text.len()), self.spans.len() < self.limit);
        let adjoins = |last: &Span| last.text.start >= block.text.start && last.text.end + 1 >= text.start;
        match self.spans.last_mut() {
            Some(last) if last.mark == mark && adjoins(last) => last.text.end = text.end,
            _ if has_room => self.spans.push(Span { text, mark }),
            _ => {}
        }
    }
}

/// The length of the white space or invisible character that `text` starts with, or zero.
fn blank_length(text: &[u8]) -> usize {
    match text {
        [0..=b' ', ..] => 1,
        // No-break space and soft hyphen.
        [0xc2, 0xa0 | 0xad, ..] => 2,
        // Zero-width space, byte order mark and ideographic space.
        [0xe2, 0x80, 0x8b, ..] | [0xef, 0xbb, 0xbf, ..] | [0xe3, 0x80, 0x80, ..] => 3,
        _ => 0,
    }
}

fn trim_start(mut text: &[u8]) -> &[u8] {
    while let length @ 1.. = blank_length(text) {
        text = text.get(length..).unwrap_or_default();
    }
    text
}

/// Whether what was trimmed from `text` to leave `rest` sets words apart.
fn holds_space(text: &[u8], rest: &[u8]) -> bool {
    let trimmed = text.get(..text.len() - rest.len()).unwrap_or_default();
    !matches!(trimmed, [] | [0] | [0xc2, 0xad] | [0xe2 | 0xef, _, _])
}

/// How many leading bytes can be copied as they are: words with single spaces between them.
fn plain_run(text: &[u8]) -> usize {
    let mut rest = text;
    // Whole chunks of ASCII first. Each byte is paired with the next, to find a space before another blank.
    while let (Some(bytes), Some(next)) = (rest.first_chunk(), rest.get(1..).and_then(<[u8]>::first_chunk))
        && let [bytes, next] =
            [bytes, next].map(|chunk: &[u8; 16]| i8x16::from_array(chunk.map(u8::cast_signed)))
        && let space = i8x16::splat(b' '.cast_signed())
        && (bytes.simd_gt(space) | bytes.simd_eq(space) & next.simd_gt(space)).all()
    {
        rest = rest.get(16..).unwrap_or_default();
    }
    loop {
        rest = match rest {
            [b'!'..=0xc1, tail @ ..] | [b' ', b'!'..=0xc1, tail @ ..] => tail,
            [b' ', tail @ ..] if !tail.is_empty() && blank_length(tail) == 0 => tail,
            [_, tail @ ..] if blank_length(rest) == 0 => tail,
            _ => return text.len() - rest.len(),
        };
    }
}
