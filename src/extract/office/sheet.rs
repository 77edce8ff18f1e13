//! Collects a sheet's cells, and writes them as tables without the empty rows and columns.

use std::borrow::Cow;
use std::mem::take;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use super::package::Stop;
use crate::base::{one_line, single_spaced};
use crate::extract::document::{Document, Unreadable};
use crate::markdown::{begin_block, block_escape, push_header, push_row};

/// A merged cell's text stands in each place that it covers, unless it is longer than this.
pub const REPEATED_BYTES: usize = 200;
/// The most text from one workbook, and the most cells from one sheet. Both must fit beside the largest file.
const TEXT_LIMIT: usize = 4 << 20;
const CELL_LIMIT: usize = 1 << 19;
/// What a cell adds to the text besides its own.
const CELL_BYTES: usize = 3;
const MERGE_LIMIT: usize = 50_000;
/// The notice names this many of the sheets that are not whole, and counts the rest.
const NAMED_SHEETS: usize = 5;

#[derive(Clone, Copy)]
struct Cell {
    row: u32,
    column: u16,
    length: u16,
    start: u32,
}

/// Rows and columns count from 0.
pub struct Sheet {
    text: String,
    cells: Vec<Cell>,
    merges: Vec<(Range<u32>, Range<u32>)>,
    room: usize,
    /// The first row that is not whole.
    pub cut_row: Option<u32>,
    /// As the file declares it.
    pub row_count: Option<u32>,
}

impl Sheet {
    /// Breaks once the sheet is full.
    pub fn set(&mut self, row: u32, column: u32, text: &str) -> ControlFlow<()> {
        let is_spaced = |word: &str| word.is_empty() || word.contains(char::is_whitespace);
        let text: Cow<str> =
            if text.split(' ').any(is_spaced) { single_spaced(text).into() } else { text.into() };
        let text = text.get(..text.floor_char_boundary(u16::MAX.into())).unwrap_or_default();
        let Some(column) = u16::try_from(column).ok().filter(|_| !text.is_empty()) else {
            return Continue(());
        };
        let cell = Cell { row, column, length: text.len() as u16, start: self.text.len() as u32 };
        if self.cut_row.is_some() || !self.add(cell) {
            self.cut_row.get_or_insert(row);
            return Break(());
        }
        self.text.push_str(text);
        Continue(())
    }

    pub fn merge(&mut self, rows: Range<u32>, columns: Range<u32>) {
        if self.merges.len() < MERGE_LIMIT {
            self.merges.push((rows, columns));
        }
    }

    fn add(&mut self, cell: Cell) -> bool {
        let room = self.room.checked_sub(usize::from(cell.length) + CELL_BYTES);
        let Some(room) = room.filter(|_| self.cells.len() < CELL_LIMIT) else { return false };
        self.room = room;
        self.cells.push(cell);
        true
    }

    fn text_of(&self, cell: &Cell) -> &str {
        self.text.get(cell.start as usize..).and_then(|it| it.get(..cell.length.into())).unwrap_or_default()
    }

    fn sort(&mut self) {
        self.cells.sort_unstable_by_key(|cell| (cell.row, cell.column, cell.start));
        self.cells.dedup_by_key(|cell| (cell.row, cell.column));
    }

    /// Repeats a merged cell in the rows and columns that hold something else. A title across a table stays single.
    fn fill_merges(&mut self) {
        let own = self.cells.len();
        let columns = used_columns(&self.cells);
        let rows: Vec<u32> = self.cells.chunk_by(|a, b| a.row == b.row).filter_map(row_number).collect();
        let mut places = CELL_LIMIT;
        for (down, across) in take(&mut self.merges) {
            let cells = self.cells.get(..own).unwrap_or_default();
            let place = |cell: &Cell| (cell.row, u32::from(cell.column));
            let Ok(index) = cells.binary_search_by_key(&(down.start, across.start), place) else { continue };
            let Some(&origin) = cells.get(index) else { continue };
            let has_neighbour = [index.wrapping_sub(1), index + 1]
                .iter()
                .any(|&at| cells.get(at).is_some_and(|cell| cell.row == origin.row));
            if !has_neighbour || usize::from(origin.length) > REPEATED_BYTES {
                continue;
            }
            for &row in within(&rows, &down) {
                for &column in within(&columns, &across) {
                    places = places.saturating_sub(1);
                    let is_origin = (row, column) == (origin.row, origin.column);
                    if places == 0 || !(is_origin || self.add(Cell { row, column, ..origin })) {
                        return;
                    }
                }
            }
        }
    }

    /// A row of words after a gap, under a row with figures, is the header of another table.
    fn opens_table(&self, above: &[Cell], rows: &[&[Cell]]) -> bool {
        let has_figure = |row: &[Cell]| row.iter().any(|cell| is_figure(self.text_of(cell)));
        let gap = rows.first().and_then(|row| row_number(row)?.checked_sub(row_number(above)?));
        gap.is_some_and(|gap| gap > 1)
            && has_figure(above)
            && rows.iter().take(4).find(|row| row.len() > 1).is_none_or(|row| !has_figure(row))
    }

    /// Returns the first row that did not fit.
    fn write(&self, out: &mut String, limit: usize) -> Option<u32> {
        let mut rows = self.cells.chunk_by(|a, b| a.row == b.row);
        let mut rest = self.cells.as_slice();
        while let Some(first) = rows.next() {
            let (mut above, mut length) = (first, first.len());
            // A lone cell over a table is its caption.
            while first.len() > 1
                && let Some(row) = rows.clone().next()
                && !(row_number(row) > row_number(above).map(|it| it + 1)
                    && self.opens_table(above, &rows.clone().take(4).collect::<Vec<_>>()))
            {
                (above, length) = (row, length + row.len());
                rows.next();
            }
            let table = rest.split_off(..length).unwrap_or_default();
            if let Some(row) = self.write_table(table, out, limit) {
                return Some(row);
            }
        }
        None
    }

    fn write_table(&self, cells: &[Cell], out: &mut String, limit: usize) -> Option<u32> {
        let columns = used_columns(cells);
        let mut line = String::new();
        for (index, row) in cells.chunk_by(|a, b| a.row == b.row).enumerate() {
            let mut own = row.iter().peekable();
            let texts = columns.iter().map_while(|&column| {
                own.peek()?;
                Some(own.next_if(|cell| cell.column == column).map_or("", |cell| self.text_of(cell)))
            });
            line.clear();
            match (index, cells) {
                (_, [only]) => line.extend(["\n\n", block_escape(self.text_of(only)), self.text_of(only)]),
                (0, _) => {
                    line.push_str("\n\n");
                    push_header(&mut line, texts, columns.len(), "");
                }
                _ => {
                    line.push('\n');
                    push_row(&mut line, texts, columns.len());
                }
            }
            if out.len() + line.len() > limit {
                return row_number(row);
            }
            out.push_str(&line);
        }
        None
    }
}

fn row_number(row: &[Cell]) -> Option<u32> {
    row.first().map(|cell| cell.row)
}

fn used_columns(cells: &[Cell]) -> Vec<u16> {
    let mut columns: Vec<u16> = cells.iter().map(|cell| cell.column).collect();
    columns.sort_unstable();
    columns.dedup();
    columns
}

fn within<'a, T: Copy + Into<u32>>(sorted: &'a [T], range: &Range<u32>) -> &'a [T] {
    let [start, end] = [range.start, range.end].map(|edge| sorted.partition_point(|&it| it.into() < edge));
    sorted.get(start..end).unwrap_or_default()
}

fn is_figure(text: &str) -> bool {
    text.contains(|it: char| it.is_ascii_digit()) && !text.contains(char::is_alphabetic)
}

#[derive(Default)]
pub struct Workbook {
    out: String,
    has_cells: bool,
    /// What is missing, a sheet at a time.
    gaps: Vec<String>,
    trouble: Option<Stop>,
}

impl Workbook {
    /// One large sheet leaves some room for those after it.
    fn room(&self) -> usize {
        TEXT_LIMIT.saturating_sub(self.out.len()) / 8 * 7
    }

    pub fn new_sheet(&self) -> Sheet {
        let (text, cells, merges) = Default::default();
        Sheet { text, cells, merges, room: self.room(), cut_row: None, row_count: None }
    }

    /// `outcome` says whether the sheet was read to its end.
    pub fn add(&mut self, name: &str, is_hidden: bool, mut sheet: Sheet, outcome: Result<(), Stop>) {
        let name = one_line(name, 100);
        sheet.sort();
        let unread = outcome.is_err().then(|| sheet.cells.last().map_or(0, |cell| cell.row));
        let mut cut_row = sheet.cut_row.or(unread);
        sheet.cells.retain(|cell| cut_row.is_none_or(|row| cell.row < row));
        if !sheet.merges.is_empty() {
            sheet.fill_merges();
            sheet.sort();
        }
        if !sheet.cells.is_empty() {
            let limit = self.out.len() + self.room();
            self.out.reserve_exact(self.room().min(sheet.text.len() + 8 * sheet.cells.len()));
            begin_block(&mut self.out);
            self.out.extend(["## ", &name, if is_hidden { " (hidden sheet)" } else { "" }]);
            cut_row = sheet.write(&mut self.out, limit).or(cut_row);
            self.has_cells = true;
        }
        let Some(row) = cut_row else { return };
        self.trouble = self.trouble.or(outcome.err()).or(Some(Stop::Full));
        let count = sheet.row_count.filter(|&count| count > row).map(|count| format!(" of {count}"));
        self.gaps.push(match row {
            0 => format!("all of \"{name}\""),
            _ => format!("\"{name}\" after row {row}{}", count.unwrap_or_default()),
        });
    }

    /// Names something else that is missing.
    pub fn lacks(&mut self, what: &str, stop: Stop) {
        self.trouble.get_or_insert(stop);
        self.gaps.push(what.to_owned());
    }

    pub fn finish(mut self) -> Result<Document, Unreadable> {
        let Some(stop) = self.trouble else { return Ok(Document { text: self.out, ..Document::default() }) };
        if !self.has_cells {
            return Err(stop.into());
        }
        let more = self.gaps.len().saturating_sub(NAMED_SHEETS);
        self.gaps.truncate(NAMED_SHEETS);
        self.gaps.extend((more > 0).then(|| format!("{more} more")));
        let cause = if stop == Stop::Full { "too large to read whole" } else { "damaged" };
        let notice = format!("The workbook is {cause}. Missing: {}.", self.gaps.join("; "));
        Ok(Document { text: self.out, notices: vec![notice], ..Document::default() })
    }
}

/// The marks go inside any spaces, or they would not be read as marks.
pub fn struck_out(text: &str) -> String {
    match text.trim() {
        "" => text.to_owned(),
        words => text.replacen(words, &format!("~~{words}~~"), 1),
    }
}
