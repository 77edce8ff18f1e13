//! Streams the cells of an OpenDocument spreadsheet, which holds each one's text as it is shown.

use std::collections::HashSet;
use std::mem::take;
use std::ops::ControlFlow::Continue;
use std::ops::Range;

use super::package::{Package, Piece, Stop, Tag, left_out, unprefixed};
use super::sheet::{Sheet, Workbook};
use crate::extract::document::{Document, Unreadable};

const COLUMN_LIMIT: u32 = 1 << 14;
const ROW_LIMIT: u32 = 1 << 30;
/// For the text of one row, which is held until it is known how often the row repeats.
const ROW_BYTES: usize = 1 << 20;
const STYLE_LIMIT: usize = 1000;
const SHEET_LIMIT: usize = 2000;

pub fn read(mut package: Package) -> Result<Document, Unreadable> {
    let mut reader = Reader::default();
    let outcome = package.walk("content.xml", |piece| {
        reader.take(piece);
        Continue(())
    });
    if let Some(stop) = outcome.err().or((reader.sheets > SHEET_LIMIT).then_some(Stop::Full)) {
        reader.end_sheet(Err(stop));
        reader.workbook.lacks("any later sheets", stop);
    }
    let mut document = reader.workbook.finish()?;
    document.notices.extend(reader.has_comments.then(|| left_out("comments")));
    Ok(document)
}

#[derive(Default)]
struct Reader {
    workbook: Workbook,
    /// With its name, and whether it is hidden.
    sheet: Option<(Sheet, String, bool)>,
    sheets: usize,
    /// The places that the open row and cell fill.
    rows: Range<u32>,
    columns: Range<u32>,
    row: Vec<(Range<u32>, String)>,
    row_bytes: usize,
    text: String,
    /// The value, for a file that gives no text.
    value: String,
    paragraphs: usize,
    is_in_comment: bool,
    has_comments: bool,
    style: String,
    hiding_styles: HashSet<String>,
}

impl Reader {
    fn take(&mut self, piece: Piece) {
        match piece {
            Piece::Close("annotation") => self.is_in_comment = false,
            _ if self.is_in_comment => {}
            Piece::Open(tag) => self.open(tag),
            Piece::Text(text) if self.paragraphs > 0 => self.push(text),
            Piece::Close("p") => self.paragraphs = self.paragraphs.saturating_sub(1),
            Piece::Close("table-cell") => {
                let text =
                    if self.text.trim().is_empty() { take(&mut self.value) } else { take(&mut self.text) };
                if !text.trim().is_empty() && !self.columns.is_empty() {
                    self.row.push((self.columns.clone(), text.trim().to_owned()));
                }
            }
            Piece::Close("table-row") => self.end_row(),
            Piece::Close("table") => self.end_sheet(Ok(())),
            _ => {}
        }
    }

    fn open(&mut self, tag: &Tag) {
        let count = |name| tag.number(name).unwrap_or(1).min(ROW_LIMIT);
        match tag.local_name() {
            "annotation" => (self.is_in_comment, self.has_comments) = (true, true),
            "style" => self.style = tag.get("name").unwrap_or_default().chars().take(100).collect(),
            "table-properties" if self.hiding_styles.len() < STYLE_LIMIT => {
                self.hiding_styles
                    .extend((tag.get("display").as_deref() == Some("false")).then(|| take(&mut self.style)));
            }
            "table" => {
                self.sheets += 1;
                let is_hidden = tag.get("style-name").is_some_and(|it| self.hiding_styles.contains(&*it));
                let name = tag.get("name").unwrap_or_default().into();
                self.sheet =
                    (self.sheets <= SHEET_LIMIT).then(|| (self.workbook.new_sheet(), name, is_hidden));
                self.rows = 0..0;
            }
            "table-row" => {
                self.rows = self.rows.end..(self.rows.end + count("number-rows-repeated")).min(ROW_LIMIT);
                (self.columns, self.row_bytes) = (0..0, 0);
            }
            "table-cell" | "covered-table-cell" => {
                let (row, column) = (self.rows.start, self.columns.end);
                let (mut repeats, mut down, mut across) = (1, 1, 1);
                self.text.clear();
                self.value.clear();
                for (name, value) in tag.attributes() {
                    let number = || value.parse::<u32>().unwrap_or(1).min(ROW_LIMIT);
                    match unprefixed(name) {
                        "number-columns-repeated" => repeats = number(),
                        "number-rows-spanned" => down = number(),
                        "number-columns-spanned" => across = number(),
                        "value" | "date-value" if value.len() < 100 => self.value.push_str(&value),
                        _ => {}
                    }
                }
                self.columns = column..(column + repeats).min(COLUMN_LIMIT);
                if let Some((sheet, ..)) = self.sheet.as_mut().filter(|_| down > 1 || across > 1) {
                    sheet.merge(row..row + down, column..column + across);
                }
            }
            name @ ("p" | "s" | "tab" | "line-break") => {
                self.paragraphs += usize::from(name == "p");
                self.push(" ");
            }
            _ => {}
        }
    }

    fn push(&mut self, text: &str) {
        self.row_bytes += text.len();
        if self.row_bytes < ROW_BYTES {
            self.text.push_str(text);
        }
    }

    fn end_row(&mut self) {
        let cells = take(&mut self.row);
        let Some((sheet, ..)) = self.sheet.as_mut().filter(|(sheet, ..)| sheet.cut_row.is_none()) else {
            return;
        };
        if self.row_bytes >= ROW_BYTES {
            sheet.cut_row = Some(self.rows.start);
        } else if !cells.is_empty() {
            let _ = self.rows.clone().try_for_each(|row| {
                let mut places =
                    cells.iter().flat_map(|(columns, text)| columns.clone().map(move |it| (it, text)));
                places.try_for_each(|(column, text)| sheet.set(row, column, text))
            });
        }
    }

    fn end_sheet(&mut self, outcome: Result<(), Stop>) {
        if let Some((sheet, name, is_hidden)) = self.sheet.take() {
            self.workbook.add(&name, is_hidden, sheet, outcome);
        }
    }
}
