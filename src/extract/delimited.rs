//! Writes CSV, with commas, semicolons, tabs or bars between fields, as a table.

use std::borrow::Cow;
use std::iter::from_fn;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::markup::{OUTPUT_LIMIT, begin_block, push_header, push_row};
use super::{Document, plain};

const SAMPLED_RECORDS: usize = 50;
/// A file with a longer line is no table, and its fields would cost far more memory than its text.
const LINE_LIMIT: usize = 256 * 1024;

pub fn read(text: &str) -> Document {
    // Excel names the delimiter in a line of its own.
    let text = text.strip_prefix("sep=").and_then(|rest| rest.get(1..)).unwrap_or(text);
    if text.split(['\n', '\r']).any(|line| line.len() > LINE_LIMIT) {
        return plain::verbatim(text.into());
    }
    let shapes = [b'|', b',', b';', b'\t'].map(|delimiter| (usual_width(text, delimiter), delimiter));
    let Some(((_, usual), delimiter)) = shapes.into_iter().max_by_key(|&(shape, _)| shape) else {
        return Document::default();
    };
    let mut columns = 0;
    let mut records = Records::new(text, delimiter);
    while let Some(record) = records.next_filled() {
        columns = columns.max(record.len());
    }

    let mut out = String::with_capacity((text.len() * 2).min(OUTPUT_LIMIT + 2 * LINE_LIMIT));
    let mut has_header = false;
    let mut records = Records::new(text, delimiter);
    while let Some(record) = records.next_filled().filter(|_| out.len() <= OUTPUT_LIMIT) {
        let cells: Vec<Cow<str>> = record.iter().map(on_one_line).collect();
        let cells = cells.iter().map(AsRef::as_ref);
        let is_caption =
            (usual > 1 && record.len() == 1) || (usual > 2 && record.iter().skip(1).all(str::is_empty));
        if has_header {
            out.push('\n');
            push_row(&mut out, cells, columns);
        } else if is_caption {
            begin_block(&mut out);
            out.extend(cells);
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
    reader: Reader<&'a [u8]>,
    record: StringRecord,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self { reader, record: StringRecord::new() }
    }

    fn next_filled(&mut self) -> Option<&StringRecord> {
        while self.reader.read_record(&mut self.record).ok()? {
            if !self.record.as_slice().trim().is_empty() {
                return Some(&self.record);
            }
        }
        None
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
