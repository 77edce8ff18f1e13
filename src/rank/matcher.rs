//! Finds a query's patterns in text.
//!
//! Nearly every word is rejected by its first letters alone. The rest are stemmed once each.
//! Each byte of text pays for a few comparisons, and a word that finds them used up is passed over. Only a text
//! that repeats the start of very many patterns gets that far, and it would otherwise stall every caller.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::literal::end_of;
use super::query::{Pattern, Query};
use super::terms::{Word, continues_word, fold, folded, stem, words};
use crate::base::{char_at, char_before, is_unspaced, slice};
use crate::markdown::target_end;

const KEY_CHARS: usize = 3;
const FILTER_SLOTS: usize = 1 << 13;
const MOST_REMEMBERED_WORDS: usize = 20_000;
/// Words that start alike are often relatives that the stemmer keeps apart.
const SHORTEST_SHARED_START: usize = 4;
const RELATIVE_STRENGTH: f32 = 0.7;
/// Of `#>` in `#>>`, and of `-f` in `x-f`.
const INSIDE_OPERATOR_STRENGTH: f32 = 0.3;
const FIRST_CREDIT: isize = 1 << 18;
const CREDIT_A_BYTE: isize = 6;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TermMatch {
    /// An index into the query's `sought`.
    pub term: usize,
    pub at: usize,
    /// 1 for the term itself, less for a relative.
    pub strength: f32,
}

impl TermMatch {
    pub fn weakened(self, share: f32) -> Self {
        Self { strength: self.strength * share, ..self }
    }
}

/// The patterns that a word matches, and the literals that it may start.
type Matches = Vec<(usize, f32)>;

pub struct Matcher<'q> {
    query: &'q Query,
    filter: Vec<bool>,
    /// Each term under the first letters of the words that can match it, sorted.
    keys: Vec<(u32, usize)>,
    /// The literals that open with no word, as operators and flags do, under their first character.
    symbols: Vec<(char, usize)>,
    remembered: HashMap<String, Matches>,
    spelling: String,
    /// Comparisons that may still be made.
    credit: isize,
}

fn key(chars: impl IntoIterator<Item = char>) -> u32 {
    chars.into_iter().take(KEY_CHARS).fold(0, |key: u32, c| (key ^ u32::from(c)).wrapping_mul(0x9e37_79b1))
}

fn slot(key: u32) -> usize {
    (key >> (u32::BITS - FILTER_SLOTS.ilog2())) as usize
}

impl<'q> Matcher<'q> {
    pub fn new(query: &'q Query) -> Self {
        let (mut keys, mut symbols) = (Vec::new(), Vec::new());
        for (term, sought) in query.sought.iter().enumerate() {
            let mut add = |key| keys.push((key, term));
            match &sought.pattern {
                Pattern::Word { word, stem } => [word, stem].iter().for_each(|form| add(key(form.chars()))),
                Pattern::Glyph(first) | Pattern::Pair(first, _) => add(key([*first])),
                Pattern::Literal(text) => match words(text).next().filter(|word| word.start == 0) {
                    Some(word) => add(key(word.text.chars())),
                    None => symbols.extend(text.chars().next().map(|first| (first, term))),
                },
            }
        }
        keys.sort_unstable();
        keys.dedup();
        symbols.sort_unstable();
        let mut filter = vec![false; FILTER_SLOTS];
        for (key, _) in &keys {
            if let Some(slot) = filter.get_mut(slot(*key)) {
                *slot = true;
            }
        }
        Self {
            query,
            filter,
            keys,
            symbols,
            remembered: HashMap::new(),
            spelling: String::new(),
            credit: FIRST_CREDIT,
        }
    }

    /// The hits that begin in `range`, in order.
    pub fn hits(&mut self, document: &str, range: Range<usize>) -> Vec<TermMatch> {
        let mut hits = Vec::new();
        for word in words(slice(document, range.clone())) {
            let key = word.glyph.map_or_else(|| key(folded(word.text)), |glyph| key([glyph]));
            self.credit += CREDIT_A_BYTE * (word.text.len() as isize + 1);
            if self.filter.get(slot(key)) == Some(&true) && self.credit > 0 {
                let at = range.start + word.start;
                self.examine(document, Word { start: at, ..word }, key, |term, strength| {
                    hits.push(TermMatch { term, at, strength });
                });
            }
        }
        if !self.symbols.is_empty() {
            self.find_symbols(document, range, &mut hits);
            hits.sort_by_key(|hit| hit.at);
        }
        hits
    }

    fn find_symbols(&mut self, document: &str, range: Range<usize>, hits: &mut Vec<TermMatch>) {
        let is_symbol = |c: char| !(c.is_whitespace() || continues_word(c) || is_unspaced(c));
        let mut from = range.start;
        while let Some((skipped, symbol)) =
            slice(document, from..range.end).char_indices().find(|it| is_symbol(it.1))
        {
            let (at, first) = (from + skipped, fold(symbol));
            from = target_end(document, at).unwrap_or(at + symbol.len_utf8());
            self.credit += CREDIT_A_BYTE;
            let earliest = self.symbols.partition_point(|entry| entry.0 < first);
            for &(_, term) in self.symbols.iter().skip(earliest).take_while(|entry| entry.0 == first) {
                let pattern =
                    self.query.sought.get(term).map(|sought| &sought.pattern).filter(|_| self.credit > 0);
                let Some(Pattern::Literal(literal)) = pattern else { break };
                if let Some(end) = end_of(literal, document, at, &mut self.credit) {
                    let is_inside =
                        is_inside_operator(literal, char_before(document, at), char_at(document, end));
                    hits.push(TermMatch {
                        term,
                        at,
                        strength: if is_inside { INSIDE_OPERATOR_STRENGTH } else { 1.0 },
                    });
                }
            }
        }
    }

    fn examine(&mut self, text: &str, word: Word, key: u32, mut found: impl FnMut(usize, f32)) {
        let first = self.keys.partition_point(|entry| entry.0 < key);
        let candidates = (self.keys.iter().skip(first).take_while(|entry| entry.0 == key))
            .filter_map(|&(_, term)| Some((term, &self.query.sought.get(term)?.pattern)));
        let rest = slice(text, word.start..);
        for (term, pattern) in candidates.clone() {
            self.credit -= 2;
            let matches = match pattern {
                Pattern::Glyph(glyph) => word.glyph == Some(*glyph),
                Pattern::Pair(first, second) => rest.chars().take(2).eq([*first, *second]),
                Pattern::Literal(literal) => end_of(literal, text, word.start, &mut self.credit).is_some(),
                Pattern::Word { .. } => false,
            };
            if matches {
                found(term, 1.0);
            }
        }
        if word.glyph.is_some() {
            return;
        }
        self.spelling.clear();
        self.spelling.extend(folded(word.text));
        if let Some(matches) = self.remembered.get(&self.spelling) {
            matches.iter().for_each(|&(term, strength)| found(term, strength));
            return;
        }
        let matches = word_matches(&self.spelling, candidates);
        matches.iter().for_each(|&(term, strength)| found(term, strength));
        if self.remembered.len() < MOST_REMEMBERED_WORDS {
            self.remembered.insert(self.spelling.clone(), matches);
        }
    }
}

fn is_inside_operator(literal: &str, before: Option<char>, after: Option<char>) -> bool {
    let is_operator = |c: char| "#<>=-|&@~!?^+".contains(c);
    if literal.contains(continues_word) {
        // A flag may have `=value` after it.
        before.is_some_and(|c| is_operator(c) || continues_word(c) && literal.starts_with('-'))
            || after == Some('-')
    } else {
        before.into_iter().chain(after).any(is_operator)
    }
}

fn word_matches<'p>(spelling: &str, candidates: impl Iterator<Item = (usize, &'p Pattern)>) -> Matches {
    let mut own_stem = None;
    let strength = |(term, pattern): (usize, &Pattern)| {
        let Pattern::Word { word, stem: sought } = pattern else { return None };
        let shared = spelling.chars().zip(sought.chars()).take_while(|(a, b)| a == b).count();
        let length = sought.chars().count();
        if spelling == word {
            return Some((term, 1.0));
        }
        if shared + 3 < length || spelling.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let own = own_stem.get_or_insert_with(|| stem(spelling));
        if own == sought {
            return Some((term, 1.0));
        }
        let longer = length.max(own.chars().count());
        (shared >= SHORTEST_SHARED_START && shared * 5 >= longer * 3).then_some((term, RELATIVE_STRENGTH))
    };
    candidates.filter_map(strength).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_in_proportion_to_the_text_and_a_later_match_is_still_found() {
        let query = Query::parse(&format!("\"{}b\" otter", "a ".repeat(990)).as_str().into());
        let mut matcher = Matcher::new(&query);
        let text = "a ".repeat(100_000) + &"word ".repeat(100) + "otter";
        assert_eq!(matcher.hits(&text, 0..text.len()).len(), 1);
        assert!((0..FIRST_CREDIT).contains(&matcher.credit), "{}", matcher.credit);
    }
}
