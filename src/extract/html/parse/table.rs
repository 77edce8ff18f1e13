//! Tells rows of data from rows that lay out a page, as each row ends.
//!
//! A data row becomes one block. The cells of a layout row stay ordinary containers.

use super::writer::BlockWriter;
use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::page::BlockKind;
use crate::extract::html::tag::Tag;

/// Spans reach no further than this column.
const SPANNED_COLUMNS: usize = 64;
/// Spans add empty cells only this early in the page's text, so that they cannot multiply its size.
const PADDED_TEXT: usize = 2 << 20;

#[derive(Debug, Default)]
pub struct OpenTable {
    is_presentation: bool,
    has_header: bool,
    data_rows: u32,
    /// For each column, how many more rows a cell above covers.
    covered: Vec<u32>,
    row: OpenRow,
}

#[derive(Debug, Default)]
struct OpenRow {
    first_block: usize,
    text_start: usize,
    cells: usize,
    header_cells: usize,
    column: usize,
    pending_columns: usize,
    cell_first_block: usize,
    most_blocks_in_cell: usize,
    is_layout: bool,
}

impl OpenTable {
    pub fn new(attributes: &Attributes) -> Self {
        Self { is_presentation: attributes.is(Attribute::Role, "presentation"), ..Self::default() }
    }

    /// A nested table or a rule shows that the open row lays out the page.
    pub fn note_layout(&mut self) {
        self.row.is_layout = true;
    }

    pub fn open_row(&mut self, writer: &BlockWriter) {
        self.row =
            OpenRow { first_block: writer.blocks.len(), text_start: writer.text.len(), ..OpenRow::default() };
    }

    pub fn open_cell(&mut self, tag: Tag, attributes: &Attributes, writer: &mut BlockWriter) {
        let row = &mut self.row;
        let spanned =
            self.covered.iter().skip(row.column + row.pending_columns).take_while(|&&rows| rows > 0);
        let skipped = row.pending_columns + spanned.count();
        let padding = if writer.text.len() < PADDED_TEXT { skipped } else { 0 };
        (0..=padding).for_each(|_| writer.open_cell());
        row.column += skipped;

        let columns =
            attributes.number(Attribute::ColumnSpan).map_or(1, |it| (it as usize).clamp(1, SPANNED_COLUMNS));
        if let Some(rows @ 2..) = attributes.number(Attribute::RowSpan) {
            self.covered.resize(SPANNED_COLUMNS, 0);
            self.covered.iter_mut().skip(row.column).take(columns).for_each(|left| *left = rows);
        }
        row.column += 1;
        row.pending_columns = columns - 1;
        row.cells += 1;
        row.header_cells += usize::from(tag == Tag::HeaderCell);
        row.cell_first_block = writer.blocks.len();
    }

    pub fn close_cell(&mut self, writer: &BlockWriter) {
        let blocks = writer.blocks.len().saturating_sub(self.row.cell_first_block);
        self.row.most_blocks_in_cell = self.row.most_blocks_in_cell.max(blocks);
    }

    /// Returns whether the row was merged into one block.
    pub fn close_row(&mut self, node: u32, writer: &mut BlockWriter) -> bool {
        self.covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
        self.has_header |= self.row.header_cells > 0 && self.row.cells > 1;
        let is_data = !writer.is_full() && self.holds_data(writer);
        if is_data {
            self.data_rows += 1;
            writer.merge_into_row(self.row.first_block, self.row.text_start, node);
        }
        is_data
    }

    fn holds_data(&self, writer: &BlockWriter) -> bool {
        let row = &self.row;
        if self.is_presentation || row.is_layout {
            return false;
        }
        let (blocks_in_cell, block_size) = match (row.cells, self.has_header, self.data_rows) {
            (0, ..) | (1, _, 0) | (1, false, 1) => return false,
            (1, ..) => (1, 120),
            (_, true, _) => (8, 2000),
            (_, false, 0 | 1) => (2, 300),
            (_, false, _) => (3, 600),
        };
        let blocks = writer.blocks.get(row.first_block..).unwrap_or_default();
        let fits_in_cell = |kind| match kind {
            BlockKind::Code | BlockKind::Heading(_) => self.has_header && row.most_blocks_in_cell == 1,
            _ => true,
        };
        !blocks.is_empty()
            && row.most_blocks_in_cell <= blocks_in_cell
            && blocks.iter().all(|block| block.size <= block_size && fits_in_cell(block.kind))
    }
}
