//! Finds runs of lines whose phrases stand in columns, which are tables without ruled cells.

use super::line::{TextLine, append_line};
use super::table::{COLUMN_LIMIT, Table, is_figure, nearest};

/// In font sizes. A larger gap ends the table.
const ROW_GAP: f32 = 3.6;
/// Lines with one phrase that may stand between two rows, as the rest of a wrapped cell.
const WRAPPED_LINES: usize = 3;
/// The same, where they keep to the first column, as the labels of rows with no figures do.
const EMPTY_ROWS: usize = 16;

/// How many of the first lines form a table. Zero if they do not.
pub fn length(lines: &[TextLine]) -> usize {
    let is_row = |line: &TextLine| (2..=COLUMN_LIMIT).contains(&line.phrases.len());
    let Some(first) = lines.first().filter(|line| is_row(line)) else { return 0 };
    let (mut length, mut rows, mut width) = (1, 1, first.right() - first.left());
    let (mut last_row, mut has_only_labels) = (first, true);
    for (index, [above, line]) in (1..).zip(lines.array_windows()) {
        let drop = above.y - line.y;
        let second_column = last_row.phrases.get(1).map_or(0.0, |it| it.left);
        has_only_labels = index == length || (has_only_labels && above.right() < second_column);
        let has_figures = last_row.phrases.iter().skip(1).all(|it| is_figure(&it.text));
        let most_between = if has_only_labels && has_figures { EMPTY_ROWS } else { WRAPPED_LINES };
        let is_heading = line.phrases.len() == 1 && line.font_size > last_row.font_size * 1.1;
        if drop > line.font_size * ROW_GAP || index > length + most_between || is_heading || line.has_table()
        {
            break;
        } else if is_row(line) && lines_up(last_row, line) {
            (length, rows, last_row) = (index + 1, rows + 1, line);
            width = width.max(line.right() - line.left());
        } else if is_row(line) || line.right() - line.left() > width * 0.6 {
            break;
        } else if index == length && drop < line.font_size {
            length += 1;
        }
    }
    if rows >= 2 { length } else { 0 }
}

/// Whether the two lines have a wide gap in the same place. Stretched spaces in prose seldom do.
fn lines_up(above: &TextLine, below: &TextLine) -> bool {
    let gaps =
        |line: &TextLine| line.phrases.array_windows().map(|[a, b]| (a.right, b.left)).collect::<Vec<_>>();
    let (upper, lower) = (gaps(above), gaps(below));
    let shared = |a: &(f32, f32), b: &(f32, f32)| a.1.min(b.1) - a.0.max(b.0);
    upper.iter().any(|a| lower.iter().any(|b| shared(a, b) > below.font_size))
}

pub fn table(lines: &[TextLine]) -> Table {
    let columns = columns(lines);
    let mut rows: Vec<Vec<String>> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let places: Vec<usize> = match line.phrases.len() == columns.len() {
            true => (0..columns.len()).collect(),
            false => line.phrases.iter().map(|it| nearest(&columns, (it.left, it.right)).0).collect(),
        };
        let drop = lines.get(index.wrapping_sub(1)).map_or(f32::MAX, |above| above.y - line.y);
        let opens_row = places.first() == Some(&0) && !line.text().starts_with(char::is_lowercase);
        let is_wrapped = places.len() * 2 <= columns.len() && !opens_row && drop < line.font_size * 1.6;
        // Lines closer than their own height belong to cells that are centred on one row.
        if drop >= line.font_size && !is_wrapped {
            rows.push(vec![String::new(); columns.len()]);
        }
        for (phrase, place) in line.phrases.iter().zip(places) {
            if let Some(cell) = rows.last_mut().and_then(|row| row.get_mut(place)) {
                append_line(cell, &phrase.text);
            }
        }
    }
    let places = (0..rows.len()).map(|row| (row * columns.len()..).take(columns.len()).collect()).collect();
    Table { texts: rows.concat(), rows: places, columns, is_ruled: false }
}

/// The left and right edge of each column, from the fullest sort of row that is not an oddity.
fn columns(lines: &[TextLine]) -> Vec<(f32, f32)> {
    let mut counts: Vec<usize> = lines.iter().map(|line| line.phrases.len()).collect();
    counts.sort_unstable_by(|a, b| b.cmp(a));
    let count = counts.get(lines.len() / 12).copied().unwrap_or(0).max(2);
    let mut columns = vec![(f32::MAX, f32::MIN); count];
    for line in lines.iter().filter(|line| line.phrases.len() == count) {
        for ((left, right), phrase) in columns.iter_mut().zip(&line.phrases) {
            (*left, *right) = (left.min(phrase.left), right.max(phrase.right));
        }
    }
    columns
}
