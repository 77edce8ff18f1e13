//! Writes CSV, with commas, semicolons, tabs or bars between fields, as a table.

use std::borrow::Cow;
use std::io::{Read, Take};
use std::iter::from_fn;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::document::{Document, Unreadable};
use super::format::{Format, Grounds, Inspected};
use super::plain;
use crate::markdown::{OUTPUT_LIMIT, begin_block, push_header, push_row, push_text, text_with_room};

const SAMPLED_RECORDS: usize = 50;
/// A file with a longer record is no table, and its fields would cost far more memory than its text.
const RECORD_LIMIT: u64 = 256 * 1024;

pub struct Delimited;

impl Format for Delimited {
    fn claim(&self, file: &Inspected) -> Option<Grounds> {
        match file.media_type.as_str() {
            "text/csv" | "application/csv" | "text/tab-separated-values" => Some(Grounds::ContentType),
            _ => matches!(file.extension.as_str(), "csv" | "tsv").then_some(Grounds::Guess),
        }
    }

    fn read(&self, file: &Inspected) -> Result<Document, Unreadable> {
        Ok(read(&file.text(|_| None)))
    }
}

fn read(text: &str) -> Document {
    // Excel names the delimiter in a line of its own.
    let text = text.strip_prefix("sep=").and_then(|rest| rest.get(1..)).unwrap_or(text);
    let shapes = [b'|', b',', b';', b'\t'].map(|delimiter| (usual_width(text, delimiter), delimiter));
    let ((_, usual), delimiter) = shapes.into_iter().max_by_key(|&(shape, _)| shape).unwrap_or_default();
    let mut columns = 0;
    let mut records = Records::new(text, delimiter);
    while let Some(record) = records.next_filled() {
        columns = columns.max(record.len());
    }
    if records.met_long_record {
        return plain::verbatim(text.into());
    }

    let mut out = text_with_room(text.len() * 2);
    let mut has_header = false;
    let mut records = Records::new(text, delimiter);
    while let Some(record) = records.next_filled().filter(|_| out.len() <= OUTPUT_LIMIT) {
        let cells = record.iter().map(on_one_line);
        let is_caption =
            (usual > 1 && record.len() == 1) || (usual > 2 && record.iter().skip(1).all(str::is_empty));
        if has_header {
            out.push('\n');
            push_row(&mut out, cells, columns);
        } else if is_caption {
            begin_block(&mut out);
            cells.for_each(|cell| push_text(&mut out, &cell));
        } else {
            begin_block(&mut out);
            push_header(&mut out, cells, columns, "");
            has_header = true;
        }
    }
    Document { text: out, ..Document::default() }
}

/// Reuses one record. The library's iterator copies its widest record's buffers for every line.
struct Records<'a> {
    reader: Reader<Take<&'a [u8]>>,
    record: StringRecord,
    met_long_record: bool,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes().take(0));
        Self { reader, record: StringRecord::new(), met_long_record: false }
    }

    fn next_filled(&mut self) -> Option<&StringRecord> {
        loop {
            self.reader.get_mut().set_limit(RECORD_LIMIT);
            let has_record = self.reader.read_record(&mut self.record).unwrap_or(false);
            self.met_long_record |= self.reader.get_ref().limit() == 0;
            if !has_record || self.met_long_record {
                return None;
            } else if !self.record.as_slice().trim().is_empty() {
                return Some(&self.record);
            }
        }
    }
}

/// How many of the first records have the commonest width above one, and that width.
fn usual_width(text: &str, delimiter: u8) -> (usize, usize) {
    let mut records = Records::new(text, delimiter);
    let mut widths: Vec<usize> =
        from_fn(|| Some(records.next_filled()?.len())).take(SAMPLED_RECORDS).collect();
    widths.retain(|&width| width > 1);
    widths.sort_unstable();
    let runs = widths.chunk_by(usize::eq).filter_map(|run| Some((run.len(), *run.first()?)));
    runs.max().unwrap_or((0, 1))
}

fn on_one_line(field: &str) -> Cow<'_, str> {
    match field.trim() {
        field if field.contains(['\n', '\r']) => field.replace("\r\n", " ").replace(['\n', '\r'], " ").into(),
        field => field.into(),
    }
}
