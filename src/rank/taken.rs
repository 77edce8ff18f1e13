//! The pieces that have been chosen so far, and what they leave of a budget.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::budget::Budget;
use super::passage::{GAP, Passage, head, left_out, render, with_text};
use super::pieces::Piece;
use super::shortlist::Shortlist;
use super::structure::Shape;
use crate::base::{estimate_tokens, text::length};

/// The budget counts as full once the passages take this much memory, as rows can that each have a long header.
pub const MOST_HELD: usize = 4 << 20;
/// No text shrinks by more than this from bytes with link targets to characters without.
const MOST_BYTES_A_CHAR: usize = 12;

/// In characters and tokens.
#[derive(Clone, Copy, Default)]
struct Cost(usize, usize);

impl Cost {
    fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    fn minus(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0), self.1.saturating_sub(other.1))
    }
}

/// A range that is shown, with the costs of its text and of the lines above it.
#[derive(Clone, Copy)]
struct Span {
    end: usize,
    text: Cost,
    frame: Cost,
}

pub struct Taken<'a> {
    pages: &'a [&'a Shortlist<'a>],
    budget: Budget,
    spent: Cost,
    held: usize,
    /// By document and start. They do not overlap.
    spans: BTreeMap<(usize, usize), Span>,
    /// The series whose note, and whose header if it is a table, has been paid for.
    noted: HashSet<(usize, Shape, usize)>,
    /// In the order in which they were taken.
    pub pieces: Vec<Piece>,
}

impl<'a> Taken<'a> {
    pub fn new(pages: &'a [&'a Shortlist<'a>], budget: Budget) -> Self {
        let (spent, spans, noted, pieces) = Default::default();
        Self { pages, budget, spent, held: 0, spans, noted, pieces }
    }

    pub fn left(&self) -> Budget {
        let less = |cap: usize, spent| if cap == usize::MAX { cap } else { cap.saturating_sub(spent) };
        Budget {
            chars: less(self.budget.chars, self.spent.0),
            tokens: less(self.budget.tokens, self.spent.1),
        }
    }

    pub fn is_full(&self) -> bool {
        self.held > MOST_HELD
    }

    fn before(&self, document: usize, at: usize) -> Option<(usize, Span)> {
        self.spans.range((document, 0)..=(document, at)).next_back().map(|(key, span)| (key.1, *span))
    }

    pub fn covers(&self, document: usize, range: &Range<usize>) -> bool {
        self.before(document, range.start).is_some_and(|(_, span)| span.end >= range.end)
    }

    /// Characters of the range that are shown already.
    pub fn shown_of(&self, document: usize, range: &Range<usize>) -> usize {
        self.spans
            .range((document, range.start)..(document, range.end.max(range.start)))
            .map(|(_, span)| span.text.0)
            .sum()
    }

    fn cost(&self, text: &str) -> Cost {
        Cost(length(text), if self.budget.tokens == usize::MAX { 0 } else { estimate_tokens(text) })
    }

    /// Takes all of the pieces, or none if they do not fit together.
    pub fn take(&mut self, pieces: Vec<Piece>) -> bool {
        let (spent, held, count) = (self.spent, self.held, self.pieces.len());
        let (mut added, mut replaced, mut noted) = (Vec::new(), Vec::new(), Vec::new());
        let fits =
            pieces.into_iter().all(|piece| self.add(piece, &mut added, &mut replaced, &mut noted).is_some())
                && self.spent.0 <= self.budget.chars
                && self.spent.1 <= self.budget.tokens;
        if !fits {
            // In reverse, since a piece may have replaced one that was added just before it.
            for (key, replaced) in added.into_iter().zip(replaced).rev() {
                self.spans.remove(&key);
                self.spans.extend::<Vec<_>>(replaced);
            }
            noted.iter().for_each(|series| _ = self.noted.remove(series));
            (self.spent, self.held) = (spent, held);
            self.pieces.truncate(count);
        }
        fits
    }

    fn add(
        &mut self,
        piece: Piece,
        added: &mut Vec<(usize, usize)>,
        replaced: &mut Vec<Vec<((usize, usize), Span)>>,
        noted: &mut Vec<(usize, Shape, usize)>,
    ) -> Option<()> {
        let (document, page) = (piece.document, *self.pages.get(piece.document)?);
        if self.covers(document, &piece.range) {
            return Some(());
        }
        page.source
            .get(piece.range.clone())
            .filter(|text| text.len() / MOST_BYTES_A_CHAR <= self.budget.chars)?;
        let before = self.before(document, piece.range.start);
        let start =
            before.filter(|(_, span)| span.end > piece.range.start).map_or(piece.range.start, |it| it.0);
        let inside = self.spans.range((document, start)..(document, piece.range.end.max(start)));
        let inside: Vec<_> = inside.map(|(key, span)| (*key, *span)).collect();
        let end = inside.last().map_or(piece.range.end, |(_, span)| span.end.max(piece.range.end));
        for (key, span) in &inside {
            self.spans.remove(key);
            self.spent = self.spent.minus(span.text.plus(span.frame));
        }
        let text = page.shown(start..end, piece.is_code);
        let frame = self.frame(&piece, page, start..end, noted);
        let fence = if piece.is_code && (piece.is_cut || !piece.header.is_empty()) { "\n```" } else { "" };
        let span = Span { end, text: self.cost(&text), frame: self.cost(&(frame + fence)) };
        self.held += size_of::<Passage>() + text.len() + span.frame.0 + piece.header.len() + 400;
        self.spent = self.spent.plus(span.text).plus(span.frame);
        self.spans.insert((document, start), span);
        added.push((document, start));
        replaced.push(inside);
        self.pieces.push(piece);
        Some(())
    }

    /// Text as long as what the piece adds to the rendering besides itself.
    fn frame(
        &mut self,
        piece: &Piece,
        page: &Shortlist,
        range: Range<usize>,
        noted: &mut Vec<(usize, Shape, usize)>,
    ) -> String {
        let document = piece.document;
        let before =
            self.before(document, range.start).and_then(|(_, span)| page.bridge(span.end..range.start));
        let next = self.spans.range((document, range.end)..(document, usize::MAX)).next();
        let after = next.and_then(|((_, start), _)| page.bridge(range.end..*start));
        let mut passage = page.frame(&piece.into());
        let mut notes = String::new();
        for part in &passage.parts {
            let series = (document, part.shape, part.offset);
            if self.noted.insert(series) {
                noted.push(series);
                notes.extend(left_out(vec![part]));
            } else if part.shape == Shape::Table && !piece.is_code {
                passage.header = None;
            }
        }
        match before.or(after) {
            Some(bridge) => {
                [bridge, &notes, passage.header.as_deref().filter(|_| !notes.is_empty()).unwrap_or_default()]
                    .concat()
            }
            None => {
                let is_first = self.spans.range((document, 0)..(document, usize::MAX)).next().is_none();
                let gap = if is_first { "" } else { GAP };
                // Most headings are not repeated. If too many are, the last check takes a piece back.
                passage.headings.drain(..passage.headings.len().saturating_sub(if is_first { 2 } else { 1 }));
                gap.to_owned()
                    + &with_text(head(&passage, &passage.headings, &notes), passage.header.as_deref(), "")
            }
        }
    }

    /// Each page's passages. Costs were added up piece by piece, so the cap is checked once more on the real thing.
    pub fn passages(mut self) -> Vec<Vec<Passage>> {
        let mut surplus = 1;
        loop {
            let of_page = |(document, page): (usize, &&Shortlist)| {
                page.passages(self.pieces.iter().filter(|piece| piece.document == document))
            };
            let passages: Vec<_> = self.pages.iter().enumerate().map(of_page).collect();
            let mut left = self.budget;
            if passages.iter().all(|passages| left.take(&render(passages))) {
                return passages;
            }
            self.pieces.truncate(self.pieces.len().saturating_sub(surplus));
            surplus += surplus.div_ceil(3);
        }
    }
}
