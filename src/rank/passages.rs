//! Fills a budget with the best passages of some documents, and renders them for a reader.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::budget::{Budget, prefix};
use super::duplicate::Seen;
use super::score::{Unit, rank};
use super::terms::continues_word;
use crate::base::{CharOffsets, bytes_of, char_at, is_unspaced, run_start, slice, trimmed};
use crate::markdown::{Fence, Kind, outside_links, without_targets};

const LONGEST_HEADING_SHOWN: usize = 60;
/// Less of a sentence than this is not worth showing beside whole ones.
const SHORTEST_EXCERPT: usize = 60;
/// The budget counts as full once this many units have not fitted.
const MOST_MISFITS: usize = 20;
/// Or once the passages take this much memory, as rows can that each have a copy of a long header.
pub const MOST_HELD: usize = 4 << 20;
/// A shorter text, such as "Default: 5", means something else under each heading.
const SHORTEST_SELF_CONTAINED: usize = 40;
const CUT_MARK: &str = " (cut)";
const SEPARATOR: &str = "\n\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    /// An index into the documents that were searched.
    pub document: usize,
    pub offset: usize,
    /// Verbatim from `offset`, except that link targets and images are removed.
    pub text: String,
    /// Outermost first.
    pub headings: Vec<String>,
    /// The header lines of a table's rows, or the opening fence of code from inside a long block.
    pub header: Option<String>,
    pub score: f32,
    /// It begins or ends inside a sentence, row or line, for lack of room.
    pub is_cut: bool,
}

impl Passage {
    /// Uncut, and at the unit's offset in bytes.
    pub(super) fn of(unit: &Unit, source: &str, text: String, header: Option<String>) -> Self {
        let (document, offset, headings) = (unit.document, unit.range.start, unit.placed.headings(source));
        Self { document, offset, text, headings, header, score: unit.score, is_cut: false }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.headings.iter().chain(&self.header).chain([&self.text]).map(String::len).sum::<usize>()
    }
}

/// The passages that best answer `query`, by document and then best first. Rendered, they fit `budget`.
pub fn best_passages(documents: &[&str], query: &str, budget: Budget) -> Vec<Passage> {
    let mut selection =
        Selection { documents, left: budget, chosen: BTreeMap::new(), order: Vec::new(), held: 0 };
    let mut seen = Seen::default();
    let mut misfits = 0;
    for unit in rank(documents, query) {
        if misfits == MOST_MISFITS || selection.held > MOST_HELD {
            break;
        }
        if !selection.overlaps(unit.document, &unit.range) && !selection.offer(&unit, &mut seen) {
            misfits += 1;
        }
    }
    // Costs were added up piece by piece, so the cap is checked once more on the real thing.
    let mut surplus = 1;
    loop {
        let passages = selection.passages();
        if fit(&passages, budget) {
            return passages;
        }
        for key in selection.order.split_off(selection.order.len().saturating_sub(surplus)) {
            selection.chosen.remove(&key);
        }
        surplus *= 2;
    }
}

fn fit(passages: &[Passage], mut budget: Budget) -> bool {
    passages.chunk_by(|a, b| a.document == b.document).all(|page| budget.take(&render(page)))
}

/// One document's passages, each under a line like `@120 Install > Linux`: its offset and headings.
pub fn render(passages: &[Passage]) -> String {
    let mut rendered = Vec::new();
    let mut above: &[String] = &[];
    for passage in passages {
        let headings = if passage.headings == above { &[] } else { passage.headings.as_slice() };
        rendered.push(render_one(passage, headings));
        above = &passage.headings;
    }
    rendered.join(SEPARATOR)
}

/// Whether a line of a page would read as the head of a passage, unless it is indented.
pub fn is_like_a_head(line: &str) -> bool {
    line.strip_prefix('@').is_some_and(|rest| rest.starts_with(char::is_numeric))
}

fn cut_mark(passage: &Passage) -> &'static str {
    if passage.is_cut { CUT_MARK } else { "" }
}

fn render_one(passage: &Passage, headings: &[String]) -> String {
    let mut shown = format!("@{}{}", passage.offset, cut_mark(passage));
    for (index, heading) in headings.iter().enumerate() {
        let short = prefix(heading, Budget::chars(LONGEST_HEADING_SHOWN)).trim_end();
        shown.extend([if index == 0 { " " } else { " > " }, short, if short == heading { "" } else { "…" }]);
    }
    for part in passage.header.iter().chain([&passage.text]) {
        for line in part.split('\n') {
            shown.extend([if is_like_a_head(line) { "\n " } else { "\n" }, line]);
        }
    }
    Fence::closed(shown)
}

/// A chosen range. Its passage holds a byte offset until the end; that never has fewer digits.
struct Piece {
    passage: Passage,
    end: usize,
    /// Where the table or code block that it is part of starts.
    container: Option<usize>,
    is_cut_short: bool,
}

impl Piece {
    /// The white space between this piece and `next`, when the two read as one passage.
    fn gap_to<'a>(&self, next: &Self, document: &'a str) -> Option<&'a str> {
        let gap = document.get(self.end..next.passage.offset)?;
        let joins = self.passage.document == next.passage.document
            && !self.is_cut_short
            && (next.passage.header.is_none() || self.container == next.container)
            && gap.chars().all(|c| c.is_whitespace() || c == '>');
        joins.then_some(gap)
    }
}

struct Selection<'a> {
    documents: &'a [&'a str],
    left: Budget,
    /// By document and start.
    chosen: BTreeMap<(usize, usize), Piece>,
    order: Vec<(usize, usize)>,
    held: usize,
}

impl<'a> Selection<'a> {
    fn text(&self, document: usize) -> &'a str {
        self.documents.get(document).copied().unwrap_or_default()
    }

    fn overlaps(&self, document: usize, range: &Range<usize>) -> bool {
        let before = self.chosen.range((document, 0)..(document, range.end)).next_back();
        before.is_some_and(|(_, piece)| piece.end > range.start)
    }

    /// Takes as much of the unit as fits, unless it is a repeat. False when there was no room.
    fn offer(&mut self, unit: &Unit, seen: &mut Seen) -> bool {
        let document = self.text(unit.document);
        let block = &unit.placed.block;
        let take_whole = block.kind != Kind::Prose
            && self.left.holds(slice(document, block.whole.clone()))
            && !self.overlaps(unit.document, &block.whole);
        let ranges = take_whole.then(|| block.whole.clone()).into_iter().chain([unit.range.clone()]);
        let mut pieces = ranges.map(|range| self.piece(unit, range));
        let Some(piece) =
            pieces.find(|piece| self.left.holds(&self.cost(piece))).or_else(|| self.excerpt(unit))
        else {
            return false;
        };
        let Passage { text, headings, .. } = &piece.passage;
        let is_subsection = unit.placed.section.as_ref().is_some_and(|section| section.level > 1);
        let scope = headings.last().filter(|_| is_subsection && text.len() < SHORTEST_SELF_CONTAINED);
        if text.contains(char::is_alphanumeric) && seen.insert(&format!("{} {text}", scope.map_or("", |s| s)))
        {
            self.left = self.left.less(&self.cost(&piece));
            let key = (unit.document, piece.passage.offset);
            self.held += piece.passage.bytes();
            self.order.push(key);
            self.chosen.insert(key, piece);
        }
        true
    }

    fn piece(&self, unit: &Unit, range: Range<usize>) -> Piece {
        let document = self.text(unit.document);
        let block = &unit.placed.block;
        let source = slice(document, range.clone());
        let has_header = !block.header.is_empty() && block.header.start < range.start;
        // A header that would crowd out its rows is left off.
        let header = Some(slice(document, block.header.clone()))
            .filter(|header| has_header && header.len() / 2 <= self.left.chars.min(2000));
        let text = if block.kind == Kind::Code { source.to_owned() } else { without_targets(source) };
        let passage = Passage::of(unit, document, text, header.map(without_targets));
        let container = (!block.header.is_empty()).then_some(block.header.start);
        let passage = Passage { offset: range.start, ..passage };
        Piece { passage, end: range.end, container, is_cut_short: false }
    }

    /// Text as long as what the piece would add to the rendering.
    fn cost(&self, piece: &Piece) -> String {
        let Passage { document, offset, text, headings, .. } = &piece.passage;
        let source = self.text(*document);
        let before = self.chosen.range(..(*document, *offset)).next_back();
        let after = self.chosen.range((*document, *offset)..).next();
        let gap = (before.and_then(|(_, before)| before.gap_to(piece, source)))
            .or_else(|| after.and_then(|(_, after)| piece.gap_to(after, source)));
        match gap {
            Some(gap) if piece.container.is_none() || piece.passage.header.is_some() => {
                format!("{}{gap}{text}", cut_mark(&piece.passage))
            }
            _ if self.chosen.is_empty() => render_one(&piece.passage, headings),
            _ => format!("{SEPARATOR}{}", render_one(&piece.passage, headings)),
        }
    }

    /// The part of a unit around its focus that fits in what is left.
    fn excerpt(&self, unit: &Unit) -> Option<Piece> {
        let is_first = self.chosen.is_empty();
        if !is_first && unit.placed.block.kind != Kind::Prose {
            return None;
        }
        let document = self.text(unit.document);
        let mut frame = self.piece(unit, unit.focus..unit.focus);
        (frame.is_cut_short, frame.passage.is_cut) = (true, true);
        let room = |frame: &Piece| self.left.less(&self.cost(frame));
        // When even the best match has no room, its words matter more than what frames them.
        let is_cramped =
            |frame: &Piece| room(frame).reach(&"word ".repeat(SHORTEST_EXCERPT)) < SHORTEST_EXCERPT;
        if is_cramped(&frame) {
            frame.passage.headings.clear();
            if !is_first {
                return None;
            }
        }
        if is_cramped(&frame) && unit.placed.block.kind == Kind::Row {
            frame.passage.header = None;
        }
        let room = room(&frame);
        let start = excerpt_start(document, unit, room.reach(slice(document, unit.range.clone())));
        let mut piece = self.piece(unit, start..unit.range.end);
        let Passage { text, headings, header, is_cut, .. } = &mut piece.passage;
        let end = excerpt_end(text, room.reach(text));
        piece.is_cut_short = end < text.len();
        *is_cut = piece.is_cut_short || start > unit.range.start;
        text.truncate(end);
        *headings = frame.passage.headings;
        *header = header.take().filter(|_| frame.passage.header.is_some());
        // Cutting code adds a closing fence, for which there may be no room yet.
        while !piece.passage.text.is_empty() && !self.left.holds(&self.cost(&piece)) {
            piece.passage.text.pop();
            (piece.is_cut_short, piece.passage.is_cut) = (true, true);
        }
        (!piece.passage.text.is_empty()).then_some(piece)
    }

    fn passages(&self) -> Vec<Passage> {
        let mut passages: Vec<Passage> = Vec::new();
        let mut previous: Option<&Piece> = None;
        let mut offsets = CharOffsets::new("");
        for piece in self.chosen.values() {
            let document = self.text(piece.passage.document);
            if previous.is_none_or(|previous| previous.passage.document != piece.passage.document) {
                offsets = CharOffsets::new(document);
            }
            match (passages.last_mut(), previous.and_then(|previous| previous.gap_to(piece, document))) {
                (Some(passage), Some(gap)) => {
                    passage.text.extend([gap, &piece.passage.text]);
                    passage.score = passage.score.max(piece.passage.score);
                    passage.is_cut |= piece.passage.is_cut;
                }
                _ => passages
                    .push(Passage { offset: offsets.at(piece.passage.offset), ..piece.passage.clone() }),
            }
            previous = Some(piece);
        }
        for passage in &mut passages {
            passage.text.truncate(passage.text.trim_end().len());
        }
        passages.sort_by(|a, b| a.document.cmp(&b.document).then(b.score.total_cmp(&a.score)));
        passages
    }
}

/// The last line or word that ends within `limit`. An excerpt has too little room to end on a clause.
fn excerpt_end(text: &str, limit: usize) -> usize {
    let kept = slice(text, ..limit);
    let word_start = run_start(text, limit, continues_word);
    let splits_word = word_start > limit / 2 && char_at(text, limit).is_some_and(continues_word);
    let line_end = kept.rfind('\n').filter(|&end| end > limit / 2 && limit < text.len());
    run_start(text, line_end.unwrap_or(if splits_word { word_start } else { limit }), char::is_whitespace)
}

/// Where to start so that `width` bytes of the unit hold its focus and what leads up to it.
fn excerpt_start(document: &str, unit: &Unit, width: usize) -> usize {
    let Range { start, end } = unit.range;
    let earliest =
        document.ceil_char_boundary(unit.focus.saturating_sub(width / 2).min(end.saturating_sub(width)));
    if earliest <= start {
        return start;
    }
    let lead = slice(document, earliest..unit.focus);
    let after =
        |is_break: fn(char) -> bool| lead.find(is_break).map(|at| at + bytes_of(slice(lead, at..), 1));
    let skipped = after(|c| c == '\n').or_else(|| after(|c| c.is_whitespace() || c == ',' || is_unspaced(c)));
    let at = earliest + skipped.unwrap_or(lead.len()) - start;
    let at = start + outside_links(slice(document, start..end), at).unwrap_or(at);
    if unit.placed.block.kind == Kind::Code { at } else { trimmed(document, at..end).start }
}
