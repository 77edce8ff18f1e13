//! Finds tables whose cells are ruled.

use std::rc::Rc;

use super::line::{LEADER, Phrase, append_line, lines};
use super::rules::{Rule, Rules, THICKNESS};
use super::table::{COLUMN_LIMIT, Table, is_figure};

/// A frame with a few cells, one of which has more lines than this, is a page's layout or a table with unruled rows.
const FEW_ROWS: usize = 3;
const LONG_CELL: usize = 8;

/// Replaces the phrases of each ruled table by one that holds the table.
pub fn gather(mut phrases: Vec<Phrase>, rules: &Rules) -> Vec<Phrase> {
    for grid in meshes(rules).into_iter().filter_map(Grid::new) {
        let inside: Vec<Phrase> = phrases.iter().filter(|it| grid.place(it).is_some()).cloned().collect();
        let font_size = inside.first().map_or(1.0, |it| it.font_size);
        let (Some(table), [left, .., right], [top, ..]) = (grid.table(inside), &grid.xs[..], &grid.ys[..])
        else {
            continue;
        };
        phrases.retain(|it| grid.place(it).is_none());
        let (table, y) = (Some(Rc::new(table)), top - font_size);
        phrases.push(Phrase { left: *left, right: *right, y, font_size, table, ..Phrase::default() });
    }
    phrases
}

/// The sets of lines that touch one another.
fn meshes(rules: &Rules) -> Vec<Rules> {
    let (mut left, mut meshes) = (rules.clone(), Vec::new());
    let crosses = |a: &Rule, b: &Rule| a.reaches(b.at) && b.reaches(a.at);
    while let Some(seed) = left.down.pop() {
        let (mut mesh, mut downs) = (Rules::default(), vec![seed]);
        while let Some(down) = downs.pop() {
            for across in left.across.extract_if(.., |it| crosses(it, &down)) {
                downs.extend(left.down.extract_if(.., |it| crosses(it, &across)));
                mesh.across.push(across);
            }
            mesh.down.push(down);
        }
        meshes.extend((!mesh.across.is_empty()).then_some(mesh));
    }
    meshes
}

/// Where these lines stand, with the ends of those that cross them, since a table's sides may be open.
fn edges(rules: &[Rule], crossing: &[Rule]) -> Vec<f32> {
    let first = crossing.iter().map(|it| it.from).reduce(f32::min);
    let last = crossing.iter().map(|it| it.to).reduce(f32::max);
    let mut edges: Vec<f32> = rules.iter().map(|it| it.at).chain(first).chain(last).collect();
    edges.sort_by(f32::total_cmp);
    edges.dedup_by(|next, kept| *next - *kept < THICKNESS * 1.5);
    edges
}

/// Whether a figure was too long for a cell of this width, in font sizes, and goes on in the next line.
fn is_broken_figure(first: &str, rest: &str, width: f32) -> bool {
    let last_group = first.rsplit([',', '.']).next().unwrap_or_default();
    let full_group = if first.contains('.') { 2 } else { 3 };
    let is_unfinished =
        last_group.len() < full_group || (rest.starts_with([',', '.']) && !first.contains('.'));
    first.len() >= 7
        && rest.len() < first.len()
        && first.len() as f32 > width
        && is_unfinished
        && is_figure(first)
        && first.contains(',')
        && !(first.contains('.') && rest.contains(['.', ',']))
        && !first.contains(' ')
}

struct Grid {
    rules: Rules,
    /// From the left, and from the top.
    xs: Vec<f32>,
    ys: Vec<f32>,
}

impl Grid {
    fn new(rules: Rules) -> Option<Self> {
        let (xs, mut ys) = (edges(&rules.down, &rules.across), edges(&rules.across, &rules.down));
        ys.reverse();
        ((3..=COLUMN_LIMIT).contains(&xs.len()) && ys.len() >= 2).then_some(Self { rules, xs, ys })
    }

    /// The row and column that a phrase begins in.
    fn place(&self, phrase: &Phrase) -> Option<(usize, usize)> {
        let (x, y) =
            (phrase.left + phrase.width().min(phrase.font_size) / 2.0, phrase.y + phrase.font_size * 0.3);
        let (row, column) = (self.ys.partition_point(|&it| it > y), self.xs.partition_point(|&it| it < x));
        let is_inside = (1..self.ys.len()).contains(&row) && (1..self.xs.len()).contains(&column);
        (is_inside && phrase.table.is_none()).then(|| (row - 1, column - 1))
    }

    /// For each place, the number of its cell. Places with no line between them are one cell.
    fn cells(&self) -> Vec<Vec<usize>> {
        let near = |rules: &[Rule], edge: f32| -> Vec<Rule> {
            rules.iter().filter(|it| (it.at - edge).abs() < THICKNESS * 1.5).copied().collect()
        };
        let sides: Vec<Vec<Rule>> = self.xs.iter().map(|&x| near(&self.rules.down, x)).collect();
        let mut rows: Vec<Vec<usize>> = Vec::new();
        for (number, [top, bottom]) in self.ys.array_windows().enumerate() {
            let (mut row, roofs) = (Vec::new(), near(&self.rules.across, *top));
            for (column, ([left, right], side)) in self.xs.array_windows().zip(&sides).enumerate() {
                let is_open =
                    |rules: &[Rule], middle: f32| !rules.iter().any(|it| it.from < middle && middle < it.to);
                let beside = row.last().filter(|_| is_open(side, top.midpoint(*bottom)));
                let above = rows
                    .last()
                    .and_then(|it| it.get(column))
                    .filter(|_| is_open(&roofs, left.midpoint(*right)));
                row.push(beside.or(above).copied().unwrap_or(number * self.xs.len() + column));
            }
            rows.push(row);
        }
        rows
    }

    /// `None` if the lines do not part the text as a table's would.
    fn table(&self, phrases: Vec<Phrase>) -> Option<Table> {
        let rows = self.cells();
        let mut texts = vec![String::new(); self.xs.len() * self.ys.len()];
        // For each cell, its lines, and those that are only a figure.
        let mut counts = vec![(0, 0); texts.len()];
        let (mut crowded, mut all) = (0, 0);
        for line in lines(phrases) {
            let mut last = None;
            for phrase in &line.phrases {
                let (row, column) = self.place(phrase)?;
                let cell = *rows.get(row)?.get(column)?;
                let (text, (length, figures)) = texts.get_mut(cell).zip(counts.get_mut(cell))?;
                let is_number = is_figure(&phrase.text);
                let width = self.xs.get(column + 1)? - self.xs.get(column)?;
                if is_number && is_broken_figure(text, &phrase.text, width / phrase.font_size) {
                    text.push_str(&phrase.text);
                    continue;
                } else if text.ends_with(LEADER) && last != Some(cell) {
                    // Dots lead along a row, so the rows are not ruled.
                    return None;
                }
                if last.replace(cell) == Some(cell) {
                    crowded += usize::from(is_number);
                } else {
                    (*length, *figures) = (*length + 1, *figures + usize::from(is_number));
                }
                all += 1;
                append_line(text, &phrase.text);
            }
        }
        let filled = texts.iter().filter(|text| !text.is_empty()).count();
        let stacked: usize = counts.iter().map(|(_, figures)| figures).filter(|&&it| it > 1).sum();
        let is_frame =
            rows.len() <= FEW_ROWS && counts.iter().filter(|(length, _)| *length > LONG_CELL).count() > 1;
        let has_text =
            |row: &&Vec<usize>| row.iter().any(|&it| texts.get(it).is_some_and(|it| !it.is_empty()));
        let is_table = filled >= 2 && rows.iter().filter(has_text).count() * 2 > rows.len();
        let columns = self.xs.array_windows().map(|&[left, right]| (left, right)).collect();
        (is_table && !is_frame && (crowded + stacked) * 4 < all).then_some(Table {
            texts,
            rows,
            columns,
            is_ruled: true,
        })
    }
}
