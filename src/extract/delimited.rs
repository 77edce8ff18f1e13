//! Writes CSV, with commas, semicolons, tabs or bars between fields, as a table.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord};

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
    let columns = records(text, delimiter).map(|record| record.len()).max().unwrap_or(0);

    let mut out = String::with_capacity((text.len() * 2).min(OUTPUT_LIMIT + 2 * LINE_LIMIT));
    let mut has_header = false;
    for record in records(text, delimiter) {
        let cells: Vec<Cow<str>> = record.iter().map(on_one_line).collect();
        let cells = cells.iter().map(AsRef::as_ref);
        let is_caption =
            usual > 2 && record.iter().skip(1).all(str::is_empty) || record.len() == 1 && usual > 1;
        if out.len() > OUTPUT_LIMIT {
            break;
        } else if has_header {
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

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    reader.into_records().map_while(Result::ok).filter(|record| record.iter().any(|it| !it.trim().is_empty()))
}

/// How many of the first records have the commonest width above one, and that width.
fn usual_width(text: &str, delimiter: u8) -> (usize, usize) {
    let mut widths: Vec<usize> = records(text, delimiter).take(SAMPLED_RECORDS).map(|it| it.len()).collect();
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
