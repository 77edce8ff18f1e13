//! Writes tables, each under its own header, however the pages and the lines cut them.

use crate::markdown::{begin_block, block_escape, push_header, push_row};

pub const COLUMN_LIMIT: usize = 64;
/// A merged cell's text stands in each row that it covers, unless it is longer than this.
const REPEATED_BYTES: usize = 120;
const HEADER_ROWS: usize = 4;
/// The most text, such as a footer, that may stand between two parts of one table.
const INTERRUPTION_BYTES: usize = 400;
/// The same for a table of words, whose rows cannot be told from a header. It must hold a page number and no caption.
const FOOTER_BYTES: usize = 60;
const CAPTION_WORDS: [&str; 3] = ["table", "табл", "表"];

/// The left and right edge of each column.
type Columns = Vec<(f32, f32)>;

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub texts: Vec<String>,
    /// For each place, the number of its text. The places of a merged cell share one.
    pub rows: Vec<Vec<usize>>,
    pub columns: Columns,
    pub is_ruled: bool,
}

pub fn is_figure(text: &str) -> bool {
    text.contains(|it: char| it.is_ascii_digit()) && !text.contains(char::is_alphabetic)
}

/// A year or a date, which may head a column.
fn is_period(text: &str) -> bool {
    let is_year = |it: &str| it.len() == 4 && it.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    !text.contains(',') && text.trim_end_matches('*').split(['.', '/', '-', '–', ' ']).any(is_year)
}

impl Table {
    fn text(&self, cell: usize) -> &str {
        self.texts.get(cell).map_or("", String::as_str)
    }

    /// Each of a row's cells that holds something, once.
    fn filled(&self, row: &[usize]) -> Vec<&str> {
        let cells = row.chunk_by(usize::eq).filter_map(|cell| Some(self.text(*cell.first()?)));
        cells.filter(|text| !text.is_empty()).collect()
    }

    fn is_data(&self, row: &[usize]) -> bool {
        self.filled(row).iter().any(|text| is_figure(text) && !is_period(text))
    }

    fn is_banner(&self, row: &[usize]) -> bool {
        row.iter().all(|cell| Some(cell) == row.first())
    }

    /// Whether a row names the columns anew, under a row of figures. Cells such as "n/a" would be all alike.
    fn is_new_header(&self, data: &[usize], row: &[usize]) -> bool {
        let has_label = row.first().is_some_and(|&cell| !self.text(cell).is_empty());
        let is_name = |text: &str| {
            if is_figure(text) { is_period(text) && !has_label } else { text.contains(char::is_alphabetic) }
        };
        let under_figures = data.iter().zip(row).skip(1).filter(|(above, _)| is_figure(self.text(**above)));
        let mut names: Vec<(usize, &str)> = under_figures.map(|(_, &cell)| (cell, self.text(cell))).collect();
        names.dedup();
        let is_varied = names.array_windows().all(|[(_, a), (_, b)]| a != b);
        names.len() >= 2 && is_varied && !self.is_data(row) && names.iter().all(|(_, text)| is_name(text))
    }

    /// The runs of rows that each have a header of their own. A title across the table is a run by itself.
    fn parts(&self) -> Vec<Vec<&[usize]>> {
        let rows: Vec<&[usize]> =
            self.rows.iter().map(Vec::as_slice).filter(|it| !self.filled(it).is_empty()).collect();
        let mut parts: Vec<Vec<&[usize]>> = vec![Vec::new()];
        let mut data: Option<&[usize]> = None;
        for (index, &row) in rows.iter().enumerate() {
            let ahead = rows.get(index + 1..).unwrap_or_default();
            let leads_to_data = ahead.iter().take(HEADER_ROWS).any(|it| self.is_data(it));
            let heads_next =
                |next: &&[usize]| !self.is_data(next) && self.filled(next).len() > 1 && leads_to_data;
            if self.is_banner(row)
                && (parts.last().is_some_and(Vec::is_empty)
                    || (data.is_some() && ahead.first().is_some_and(heads_next)))
            {
                parts.extend([vec![row], Vec::new()]);
                data = None;
                continue;
            } else if (leads_to_data || ahead.is_empty())
                && data.is_some_and(|data| self.is_new_header(data, row))
            {
                parts.push(Vec::new());
                data = None;
            }
            data = if self.is_data(row) { Some(row) } else { data };
            parts.last_mut().into_iter().for_each(|part| part.push(row));
        }
        parts.retain(|part| !part.is_empty());
        parts
    }

    /// How many rows the header has. It goes on where a merged cell leads into a further row of names.
    fn header_length(&self, rows: &[&[usize]]) -> usize {
        let goes_on = |[above, row]: &[&[usize]; 2]| {
            let is_joined = above.iter().zip(*row).any(|(a, b)| a == b);
            let has_no_label = |row: &[usize]| row.first().is_some_and(|&cell| self.text(cell).is_empty());
            !self.is_data(row)
                && !self.is_banner(row)
                && (is_joined || (has_no_label(above) && has_no_label(row)))
        };
        1 + rows.array_windows().take(HEADER_ROWS - 1).take_while(|pair| goes_on(pair)).count()
    }
}

/// The table that was written last.
struct Written {
    header: Vec<String>,
    columns: Columns,
    page: usize,
    /// The length of the text after it.
    end: usize,
}

#[derive(Default)]
pub struct TableWriter {
    last: Option<Written>,
}

impl TableWriter {
    /// What follows a heading is not the rest of an earlier table.
    pub fn forget(&mut self) {
        self.last = None;
    }

    pub fn write(&mut self, table: &Table, page: usize, out: &mut String) {
        for (index, rows) in table.parts().iter().enumerate() {
            match rows.as_slice() {
                [row] if table.is_banner(row) => {
                    let words = table.filled(row).concat();
                    begin_block(out);
                    out.extend([block_escape(&words), &words]);
                    self.forget();
                }
                rows => {
                    let last = self.last.take().filter(|_| index == 0);
                    self.last = Some(write_part(table, rows, last, page, out));
                }
            }
        }
    }
}

fn write_part(
    table: &Table,
    rows: &[&[usize]],
    last: Option<Written>,
    page: usize,
    out: &mut String,
) -> Written {
    // Lines that part the columns of another run of rows make no column here.
    let is_own =
        |&column: &usize| column == 0 || rows.iter().any(|row| row.get(column) != row.get(column - 1));
    let own: Vec<usize> = (0..table.columns.len()).filter(is_own).collect();
    let edges = |(index, &column): (usize, &usize)| {
        let end = own.get(index + 1).copied().unwrap_or(table.columns.len());
        Some((table.columns.get(column)?.0, table.columns.get(end - 1)?.1))
    };
    let columns: Columns = own.iter().enumerate().filter_map(edges).collect();
    let (heads, body) = rows.split_at_checked(table.header_length(rows)).unwrap_or((rows, &[]));
    let name = |&column: &usize| {
        let cells: Vec<usize> = heads.iter().filter_map(|row| row.get(column).copied()).collect();
        table.filled(&cells).join(" ")
    };
    let header: Vec<String> = own.iter().map(name).collect();
    let opens_with_data = rows.first().is_some_and(|row| table.is_data(row));

    let continued = last
        .filter(|last| page <= last.page + 1 && out.len() <= last.end + INTERRUPTION_BYTES)
        .and_then(|last| {
            let places = places_in(&last.columns, &columns)
                .filter(|it| !table.is_ruled || it.len() == last.columns.len())?;
            let between = out.get(last.end..).unwrap_or_default().to_lowercase();
            let is_footer =
                between.len() <= FOOTER_BYTES && !CAPTION_WORDS.iter().any(|it| between.contains(it));
            let follows_break = page > last.page
                && (between.is_empty() || (is_footer && between.contains(|it: char| it.is_ascii_digit())));
            let is_rest = opens_with_data
                || (follows_break
                    && header != last.header
                    && places.len() == last.columns.len()
                    && !heads_figures(table, heads, body));
            (is_rest && (page > last.page || !table.is_ruled)).then_some((last, places))
        });
    let (written, places, body) = match continued {
        Some((last, places)) => (last, places, rows),
        None => {
            // Figures must not pass for the names of the columns.
            let (header, body) = if opens_with_data { (Vec::new(), rows) } else { (header, body) };
            (Written { header, columns, page, end: usize::MAX }, (0..own.len()).collect(), body)
        }
    };
    if out.len() != written.end {
        begin_block(out);
        push_header(out, written.header.iter().map(String::as_str), written.columns.len(), "");
    }
    let mut above: &[usize] = &[];
    for &row in body {
        let mut cells = vec![""; written.columns.len()];
        for (&column, &place) in own.iter().zip(&places) {
            let Some((&cell, shown)) = row.get(column).zip(cells.get_mut(place)) else { continue };
            let is_repeat = above.get(column) == Some(&cell) && table.text(cell).len() > REPEATED_BYTES;
            if !is_repeat && row.get(column.wrapping_sub(1)) != Some(&cell) {
                *shown = table.text(cell);
            }
        }
        out.push('\n');
        push_row(out, cells.iter(), written.columns.len());
        above = row;
    }
    Written { page, end: out.len(), ..written }
}

/// Whether the first row has a name over each figure of the first row that has any.
fn heads_figures(table: &Table, heads: &[&[usize]], body: &[&[usize]]) -> bool {
    let data = body.iter().find(|row| table.is_data(row));
    heads.first().zip(data).is_some_and(|(head, data)| table.is_new_header(data, head))
}

/// The earlier column that each of these stands under, if each has its own.
fn places_in(earlier: &[(f32, f32)], columns: &[(f32, f32)]) -> Option<Vec<usize>> {
    let under = |&edges: &(f32, f32)| {
        Some(nearest(earlier, edges)).filter(|(_, shared)| *shared > 0.0).map(|it| it.0)
    };
    let places: Vec<usize> = columns.iter().map(under).collect::<Option<_>>()?;
    places.is_sorted_by(|a, b| a < b).then_some(places)
}

/// The column that shares the most width with something, and that width.
pub fn nearest(columns: &[(f32, f32)], (from, to): (f32, f32)) -> (usize, f32) {
    let overlaps = columns.iter().map(|&(left, right)| right.min(to) - left.max(from));
    overlaps.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
