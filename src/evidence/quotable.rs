//! Picks the single sentences, rows and code blocks of a page that a model may point at.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::blocks::{Fence, Kind};
use super::budget::{Budget, prefix};
use super::duplicate::Seen;
use super::inline::{Visible, visible};
use super::passages::Passage;
use super::rank::{Unit, rank};
use super::scan::placed_blocks;
use super::terms::leans_on_previous;
use super::text::{CharOffsets, slice};

/// A query stops drawing once this many of its units have not fitted.
const MOST_MISFITS: usize = 10;

/// The units of `document` that are best for any of the queries, in document order.
///
/// Their texts, and the header of each table once, fit `budget` together. A document that fits is
/// given whole; when nothing matches, its opening is.
pub fn best_sentences(document: &str, queries: &[&str], budget: Budget) -> Vec<Passage> {
    let mut opening = Quotes::new(document, budget);
    if opening.take_opening() {
        return opening.into_passages();
    }
    let mut best = Quotes { seen: Some(Seen::default()), ..Quotes::new(document, budget) };
    let mut draws: Vec<_> = queries.iter().map(|query| (rank(&[document], query).into_iter(), 0)).collect();
    while !draws.is_empty() {
        draws.retain_mut(|(units, misfits)| {
            let Some(unit) = units.find(|unit| !best.chosen.contains_key(&unit.range.start)) else {
                return false;
            };
            if best.take(&unit) {
                leaned_on(document, &unit).map(|previous| best.take(&previous));
            } else {
                *misfits += 1;
            }
            *misfits < MOST_MISFITS
        });
    }
    if best.chosen.is_empty() { opening } else { best }.into_passages()
}

fn leaned_on(document: &str, unit: &Unit) -> Option<Unit> {
    if unit.placed.block.kind != Kind::Prose || !leans_on_previous(slice(document, unit.range.clone())) {
        return None;
    }
    let range = unit.placed.block.units(document).into_iter().rfind(|range| range.end <= unit.range.start)?;
    Some(Unit { range, ..unit.clone() })
}

struct Quotes<'a> {
    document: &'a str,
    left: Budget,
    /// By start. Offsets are set at the end.
    chosen: BTreeMap<usize, Passage>,
    /// Absent for the opening, which is given as it stands.
    seen: Option<Seen>,
    headers: BTreeMap<usize, String>,
    /// The block last read, since its sentences tend to come together.
    parsed: Option<(usize, Visible<'a>)>,
}

impl<'a> Quotes<'a> {
    fn new(document: &'a str, left: Budget) -> Self {
        let (chosen, headers) = (BTreeMap::new(), BTreeMap::new());
        Self { document, left, chosen, seen: None, headers, parsed: None }
    }

    /// Takes units from the start on, and tells whether all of them fitted.
    fn take_opening(&mut self) -> bool {
        placed_blocks(self.document).filter(|placed| placed.is_content()).map(Rc::new).all(|placed| {
            placed.block.units(self.document).into_iter().all(|range| {
                self.take(&Unit {
                    document: 0,
                    placed: Rc::clone(&placed),
                    focus: range.start,
                    range,
                    score: 0.0,
                })
            })
        })
    }

    /// Takes the unit unless it is a repeat. False when it did not fit whole.
    fn take(&mut self, unit: &Unit) -> bool {
        let text = self.words_of(unit);
        if self.chosen.contains_key(&unit.range.start) || !text.contains(char::is_alphanumeric) {
            return true;
        }
        let block = &unit.placed.block;
        let is_new_table = block.kind == Kind::Row && !self.headers.contains_key(&block.header.start);
        let header = is_new_table.then(|| header_words(slice(self.document, block.header.clone())));
        let left = self.left.less(header.as_deref().unwrap_or_default());
        let fits = left.holds(&text);
        let text = if fits || !self.chosen.is_empty() { &text } else { prefix(&text, left).trim_end() };
        if !text.is_empty() && left.holds(text) && self.seen.as_mut().is_none_or(|seen| seen.insert(text)) {
            self.left = left.less(text);
            self.headers.extend(header.map(|header| (block.header.start, header)));
            let passage = Passage {
                document: 0,
                offset: 0,
                text: text.to_owned(),
                headings: unit.placed.headings(self.document),
                header: self.headers.get(&block.header.start).filter(|_| block.kind == Kind::Row).cloned(),
                score: unit.score,
            };
            self.chosen.insert(unit.range.start, passage);
        }
        fits
    }

    fn words_of(&mut self, unit: &Unit) -> String {
        let block = &unit.placed.block;
        let source = slice(self.document, unit.range.clone());
        if block.kind == Kind::Code {
            let fence = Fence::opened_by(slice(self.document, block.header.clone()));
            let skipped = usize::from(unit.range.start == block.header.start);
            let code =
                source.lines().skip(skipped).filter(|line| !fence.is_some_and(|f| f.is_closed_by(line)));
            return code.collect::<Vec<_>>().join("\n").trim_end().to_owned();
        }
        let Range { start, end } = block.range;
        self.parsed.take_if(|(parsed, _)| *parsed != start);
        let (_, parsed) =
            self.parsed.get_or_insert_with(|| (start, Visible::of(slice(self.document, start..end))));
        let words = parsed.within(unit.range.start - start..unit.range.end - start);
        if block.kind == Kind::Row { cells(&words) } else { words }
    }

    fn into_passages(self) -> Vec<Passage> {
        let mut offsets = CharOffsets::new(self.document);
        self.chosen
            .into_iter()
            .map(|(start, passage)| Passage { offset: offsets.at(start), ..passage })
            .collect()
    }
}

fn cells(row: &str) -> String {
    let row = row.strip_prefix('|').unwrap_or(row);
    row.strip_suffix('|').unwrap_or(row).trim().to_owned()
}

fn header_words(header: &str) -> String {
    cells(&visible(prefix(header, Budget::chars(2000)).lines().next().unwrap_or_default()))
}
