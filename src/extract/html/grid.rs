//! Writes the rows of a table so that each can be read alone, under one line of column names.

use super::figures::Figure;
use super::inline::Inline;
use super::page::{CELL, HtmlBlock, ParsedHtml, RowRole};
use super::primitives::Extent;
use crate::markdown::{OUTPUT_LIMIT, push_header, push_row, push_text};

/// A longer cell that spans others is not written out again in each.
const REPEATED_BYTES: u32 = 400;
/// More rows of header cells are data set in bold.
const HEADER_LEVELS: usize = 4;
/// Headers of wider tables are not merged, since their cells would all be held at once.
const MERGED_COLUMNS: usize = 256;

pub struct Grid<'a, 'b> {
    pub page: &'a ParsedHtml,
    pub inline: &'b mut Inline<'a>,
    pub figures: &'b [Figure],
}

/// How many of a table's first rows name its columns.
pub fn header_levels(rows: &[&HtmlBlock]) -> usize {
    match rows.iter().take_while(|row| row.role == RowRole::Header).count() {
        levels @ 0..=HEADER_LEVELS => levels,
        _ => 1,
    }
}

impl<'a> Grid<'a, '_> {
    pub fn write(&mut self, rows: &[&HtmlBlock], indent: &str, out: &mut String) {
        if let [row] = rows {
            // One row alone is a line of the page's layout.
            let cells = self.extents(row).map(|cell| self.own_text(cell)).filter(|it| !it.is_empty());
            for (index, cell) in cells.enumerate() {
                let is_after_figure = out.ends_with(|it: char| it.is_ascii_digit())
                    && cell.starts_with(|it: char| it.is_ascii_digit());
                push_text(
                    out,
                    if index == 0 {
                        ""
                    } else if is_after_figure {
                        "; "
                    } else {
                        " "
                    },
                );
                push_text(out, &cell);
            }
            return;
        }
        let columns = rows.iter().map(|row| self.width(row)).max().unwrap_or(0);
        let levels = match header_levels(rows) {
            // A first pair of a name and a value would pass for the names of the columns.
            0 if rows.iter().take(2).all(|row| row.role == RowRole::Keyed) => 0,
            levels if levels < rows.len() && columns <= MERGED_COLUMNS => levels.max(1),
            _ => 1,
        };
        let (head, body) = rows.split_at_checked(levels).unwrap_or_default();
        if let [row] = head {
            push_header(out, self.extents(row).map(|cell| self.text(cell)), columns, indent);
        } else {
            push_header(out, self.merged(head, columns).into_iter(), columns, indent);
        }
        for row in body {
            if out.len() > OUTPUT_LIMIT {
                return;
            }
            push_text(out, "\n");
            push_text(out, if out.len() <= OUTPUT_LIMIT / 2 { indent } else { "" });
            push_row(out, self.extents(row).take(columns).map(|cell| self.text(cell)), columns);
        }
    }

    /// Each column's names from the top down, as in "2024 / Revenue".
    fn merged(&mut self, head: &[&HtmlBlock], columns: usize) -> Vec<String> {
        let mut names = vec![Vec::new(); columns.min(MERGED_COLUMNS)];
        for row in head {
            for (levels, cell) in names.iter_mut().zip(self.extents(row)) {
                levels.extend(Some(self.text(cell)).filter(|it| !it.is_empty() && levels.last() != Some(it)));
            }
        }
        names.into_iter().map(|levels| levels.join(" / ")).collect()
    }

    /// Up to its last cell with text, since pages span far more columns than there are.
    fn width(&self, row: &HtmlBlock) -> usize {
        let text = self.page.text_of(row);
        let has_figure = self.figures_in(row.text).next().is_some();
        let is_spare = |it: char| it == char::from(CELL) && !has_figure && row.role != RowRole::Header;
        let own = self.extents(row).enumerate().filter(|(_, cell)| self.covering(*cell).is_none()).last();
        let filled = text.trim_end_matches(is_spare).bytes().filter(|&byte| byte == CELL).count();
        own.map_or(0, |(last, _)| last + 1).min(filled)
    }

    /// One at a time, because a row can be as long as its page.
    fn extents(&self, row: &HtmlBlock) -> impl Iterator<Item = Extent> + use<'a> {
        let mut start = row.text.start as usize;
        let cells = row.text.of(&self.page.text).split(char::from(CELL)).map(move |cell| {
            let extent = Extent::new(start, start + cell.len());
            start += cell.len() + 1;
            extent
        });
        cells.skip(1)
    }

    fn covering(&self, cell: Extent) -> Option<Extent> {
        let spanned = Some(&self.page.spanned).filter(|_| cell.is_empty())?;
        Some(spanned.get(spanned.binary_search_by_key(&cell.start, |it| it.offset).ok()?)?.text)
    }

    fn text(&mut self, cell: Extent) -> String {
        match self.covering(cell) {
            Some(text) if text.len() > REPEATED_BYTES || !self.inline.may_repeat(text) => {
                "(same as before)".into()
            }
            Some(text) => self.own_text(text),
            None => self.own_text(cell),
        }
    }

    fn own_text(&mut self, cell: Extent) -> String {
        let mut text = self.inline.cell(cell);
        if let Some(figure) = self.figures_in(cell).next().filter(|_| text.is_empty()) {
            match figure.as_sign() {
                Some(sign) => text.push_str(sign),
                None => figure.write(&mut text),
            }
        }
        text
    }

    fn figures_in(&self, text: Extent) -> impl Iterator<Item = &Figure> {
        let first = self.figures.partition_point(|it| it.embed.offset < text.start);
        self.figures.iter().skip(first).take_while(move |it| it.embed.offset <= text.end)
    }
}
