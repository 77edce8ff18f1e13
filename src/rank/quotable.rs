//! Picks the single sentences, rows and code blocks of some pages that a model may point at.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::ops::Range;
use std::rc::Rc;

use super::budget::{Budget, prefix};
use super::duplicate::Seen;
use super::passage::Passage;
use super::query::Query;
use super::score::{Scorer, Unit};
use super::shortlist::Shortlist;
use super::source::Source;
use super::structure::{Placed, headings, placed_blocks};
use super::taken::MOST_HELD;
use super::terms::leans_on_previous;
use crate::base::{CharOffsets, slice};
use crate::markdown::{Kind, Visible, code_span, visible};

/// A query stops drawing once this many of its units have not fitted.
const MOST_MISFITS: usize = 10;

/// A document's index and a position in it.
type Place = (usize, usize);

/// A unit as a reader sees it.
#[derive(Clone)]
pub struct Quotable {
    pub passage: Passage,
    /// Its text with code in backticks, so that brackets in code pass for neither citations nor tags.
    pub marked: String,
    /// The white space between the quotable before it and this one, if they are neighbours in a paragraph.
    pub gap: Option<&'static str>,
}

struct Chosen {
    unit: Unit,
    passage: Passage,
}

/// The units of `documents` that are best for any of the queries, in the documents' order.
///
/// Their texts, and the header of each table once, fit `budget` together. Documents that fit are
/// given whole. Otherwise the best units win, but up to half of the budget is shared evenly, so that
/// each document is heard. One that matches nothing gives its opening if room is left.
pub fn best_sentences(documents: &[&str], queries: &[&str], budget: Budget) -> Vec<Quotable> {
    let mut whole = Quotes::new(documents, budget);
    if (0..documents.len()).all(|document| whole.take_opening(document)) {
        return whole.finish();
    }
    let mut best = Quotes { seen: Some(HashMap::new()), ..Quotes::new(documents, budget) };
    let share = budget.share(documents.len());
    for (document, text) in documents.iter().enumerate().filter(|_| documents.len() > 1) {
        // Ranked alone, since beside a better document all of it might fall below the cutoff.
        let own =
            |query: &&str| rank(&[text], query).into_iter().map(|unit| Unit { document, ..unit }).collect();
        best.within(share.share(2), |best| best.draw(queries.iter().map(own).collect(), false));
    }
    best.draw(queries.iter().map(|query| rank(documents, query)).collect(), true);
    for document in 0..documents.len() {
        if !best.chosen.keys().any(|(other, _)| *other == document) {
            best.within(share, |best| best.take_opening(document));
        }
    }
    best.finish()
}

fn rank(documents: &[&str], query: &str) -> Vec<Unit> {
    let query = Query::parse(&query.into());
    let pages: Vec<_> = documents.iter().map(|text| Shortlist::of(text, &query)).collect();
    Scorer::new(&pages.iter().collect::<Vec<_>>(), &query).units()
}

fn all_units(text: &str, document: usize) -> impl Iterator<Item = Unit> {
    placed_blocks(text).filter(Placed::is_content).map(Rc::new).flat_map(move |placed| {
        let ranges = placed.block.units(text).into_iter();
        ranges.map(move |range| Unit {
            document,
            placed: Rc::clone(&placed),
            focus: range.start,
            range,
            score: 0.0,
        })
    })
}

fn leaned_on(document: &str, unit: &Unit) -> Option<Unit> {
    if unit.placed.block.kind != Kind::Prose || !leans_on_previous(slice(document, unit.range.clone())) {
        return None;
    }
    let range = unit.placed.block.units(document).into_iter().rfind(|range| range.end <= unit.range.start)?;
    Some(Unit { range, ..unit.clone() })
}

struct Quotes<'a> {
    documents: &'a [&'a str],
    left: Budget,
    held: usize,
    /// Offsets are set at the end.
    chosen: BTreeMap<Place, Chosen>,
    /// By document, since a reprint shows that two pages are not independent. Absent for whole documents.
    seen: Option<HashMap<usize, Seen>>,
    headers: BTreeMap<Place, String>,
    /// The block last read, since its sentences tend to come together.
    parsed: Option<(Place, Visible<'a>)>,
}

impl<'a> Quotes<'a> {
    fn new(documents: &'a [&'a str], left: Budget) -> Self {
        let (chosen, headers) = (BTreeMap::new(), BTreeMap::new());
        Self { documents, left, held: 0, chosen, seen: None, headers, parsed: None }
    }

    fn text(&self, document: usize) -> &'a str {
        self.documents.get(document).copied().unwrap_or_default()
    }

    /// Lets `spend` use no more than `part` of what is left.
    fn within<T>(&mut self, part: Budget, spend: impl FnOnce(&mut Self) -> T) {
        let (all, part) = (self.left, part.min(self.left));
        self.left = part;
        spend(self);
        let settled = |all: usize, part: usize, unused: usize| all - (part - unused);
        self.left = Budget {
            chars: settled(all.chars, part.chars, self.left.chars),
            tokens: settled(all.tokens, part.tokens, self.left.tokens),
        };
    }

    /// Takes each ranking's next unit in turn. With `may_cut`, the very best is taken even in part.
    fn draw(&mut self, rankings: Vec<Vec<Unit>>, mut may_cut: bool) {
        let mut draws: Vec<_> = rankings.iter().map(|units| (units.iter(), 0)).collect();
        may_cut &= !rankings.iter().flatten().next().is_some_and(|unit| self.has(unit));
        while !draws.is_empty() {
            draws.retain_mut(|(units, misfits)| {
                let Some(unit) = units.find(|unit| !self.has(unit)) else { return false };
                if self.take(unit, mem::take(&mut may_cut)) {
                    leaned_on(self.text(unit.document), unit).map(|previous| self.take(&previous, false));
                } else {
                    *misfits += 1;
                }
                *misfits < MOST_MISFITS
            });
        }
    }

    fn has(&self, unit: &Unit) -> bool {
        self.chosen.contains_key(&(unit.document, unit.range.start))
    }

    /// Takes units from the start on, and tells whether all of them fitted.
    fn take_opening(&mut self, document: usize) -> bool {
        all_units(self.text(document), document).all(|unit| self.take(&unit, self.chosen.is_empty()))
    }

    /// Takes the unit unless it is a repeat. False when it did not fit whole.
    fn take(&mut self, unit: &Unit, may_cut: bool) -> bool {
        if self.held > MOST_HELD {
            return false;
        }
        let text = self.words_of(unit, str::to_owned);
        if self.has(unit) || !text.contains(char::is_alphanumeric) {
            return true;
        }
        let (document, block) = (self.text(unit.document), &unit.placed.block);
        let table = (unit.document, block.header.start);
        let is_new_table = block.kind == Kind::Row && !self.headers.contains_key(&table);
        let header = is_new_table.then(|| header_words(slice(document, block.header.clone())));
        let left = self.left.less(header.as_deref().unwrap_or_default());
        let fits = left.holds(&text);
        let text = if fits || !may_cut { &text } else { prefix(&text, left).trim_end() };
        let is_new = |seen: &mut HashMap<usize, Seen>| seen.entry(unit.document).or_default().insert(text);
        if !text.is_empty() && left.holds(text) && self.seen.as_mut().is_none_or(is_new) {
            self.left = left.less(text);
            self.headers.extend(header.map(|header| (table, header)));
            let header = self.headers.get(&table).filter(|_| block.kind == Kind::Row).cloned();
            let headings = headings(&Source::whole(document), unit.placed.groups(), block.range.start);
            let (document, text, score, is_cut) = (unit.document, text.to_owned(), unit.score, !fits);
            let passage = Passage { document, text, headings, header, score, is_cut, ..Passage::default() };
            self.held += passage.bytes();
            self.chosen.insert((unit.document, unit.range.start), Chosen { unit: unit.clone(), passage });
        }
        fits
    }

    fn words_of(&mut self, unit: &Unit, show_code: fn(&str) -> String) -> String {
        let (document, block) = (self.text(unit.document), &unit.placed.block);
        if block.kind == Kind::Code {
            return show_code(&block.code(document, unit.range.clone()));
        }
        let Range { start, end } = block.range;
        let place = (unit.document, start);
        self.parsed.take_if(|(parsed, _)| *parsed != place);
        let (_, parsed) =
            self.parsed.get_or_insert_with(|| (place, Visible::of(slice(document, start..end))));
        let words = parsed.within(unit.range.start - start..unit.range.end - start, show_code);
        if block.kind == Kind::Row { cells(&words) } else { words }
    }

    /// What joins two quotes so that they read exactly as the page does.
    fn gap_between(&mut self, first: &Chosen, second: &Chosen) -> Option<&'static str> {
        let block = |unit: &Unit| (unit.document, unit.placed.block.range.start);
        if block(&first.unit) != block(&second.unit) || first.unit.placed.block.kind != Kind::Prose {
            return None;
        }
        let range = first.unit.range.start..second.unit.range.end;
        let both = self.words_of(&Unit { range, ..first.unit.clone() }, str::to_owned);
        let gap = both.strip_prefix(&first.passage.text)?.strip_suffix(&second.passage.text)?;
        [" ", ""].into_iter().find(|known| *known == gap)
    }

    fn finish(mut self) -> Vec<Quotable> {
        let chosen: Vec<_> = mem::take(&mut self.chosen).into_values().collect();
        let gaps: Vec<_> =
            chosen.array_windows().map(|[first, second]| self.gap_between(first, second)).collect();
        let mut offsets: Vec<_> = self.documents.iter().map(|document| CharOffsets::new(document)).collect();
        let place = |(Chosen { unit, passage }, gap)| {
            let marked = if passage.is_cut { passage.text.clone() } else { self.words_of(&unit, code_span) };
            let offset = offsets.get_mut(unit.document)?.at(unit.range.start);
            Some(Quotable { passage: Passage { offset, ..passage }, marked, gap })
        };
        chosen.into_iter().zip([None].into_iter().chain(gaps)).filter_map(place).collect()
    }
}

fn cells(row: &str) -> String {
    let row = row.strip_prefix('|').unwrap_or(row);
    row.strip_suffix('|').unwrap_or(row).trim().to_owned()
}

fn header_words(header: &str) -> String {
    cells(&visible(prefix(header, Budget::chars(2000)).lines().next().unwrap_or_default()))
}
