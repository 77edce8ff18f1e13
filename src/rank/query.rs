//! A question as weighted patterns: stems, character pairs, and literal phrases and identifiers.

use std::collections::HashMap;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::literal::plain;
use super::terms::{Term, content_terms, continues_word, is_particle, listed, stem, terms, words};
use crate::base::{bytes_of, is_unspaced, slice};

/// Marks that ask for an exact match and nothing else.
const EXACT_QUOTES: [char; 2] = ['"', '`'];
/// These also surround ordinary names and titles, whose words may appear in other forms.
const TYPOGRAPHIC_QUOTES: [(char, char); 4] = [('“', '”'), ('«', '»'), ('「', '」'), ('《', '》')];
const QUOTED_WEIGHT: f32 = 2.0;
const GLYPH_WEIGHT: f32 = 0.7;
/// Of one of the caller's terms, beside a word of the query.
const TERM_WEIGHT: f32 = 2.0;
/// A term of several words has this share of that weight as a whole, and about as much among its words.
const PHRASE_SHARE: f32 = 0.7;
/// A word's weight rises from this to 1 over the first bytes of the list of everyday words.
const COMMONEST_WEIGHT: f32 = 0.4;
const EVERYDAY_BYTES: f32 = 20_000.0;
const NUMERIC_CUES: &str = " when year date many much long old percent percentage price cost когда сколько \
    году год процент цена стоит ";
const CHINESE_NUMERIC_CUES: [&str; 7] = ["多少", "几", "何时", "时候", "哪年", "哪一年", "多久"];
/// Commonest first. `tools/tokens/words.js` writes it.
const EVERYDAY_WORDS: &str = include_str!("everyday_words.txt");

/// What a reader asks of some pages.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Question {
    pub query: String,
    /// Words or exact names that the answer is likely to contain.
    pub terms: Vec<String>,
}

impl Question {
    /// The most terms that count, and the most characters of each.
    pub const MOST_TERMS: usize = 30;
    const LONGEST_TERM: usize = 100;

    pub fn new(query: &str, terms: &[String]) -> Self {
        let term = |term: &String| slice(term, ..bytes_of(term, Self::LONGEST_TERM)).trim().to_owned();
        let terms = terms.iter().map(term).filter(|term| !term.is_empty()).take(Self::MOST_TERMS).collect();
        Self { query: query.to_owned(), terms }
    }
}

impl From<&str> for Question {
    fn from(query: &str) -> Self {
        Self { query: query.to_owned(), terms: Vec::new() }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Pattern {
    Word {
        word: String,
        stem: String,
    },
    Glyph(char),
    Pair(char, char),
    /// In the form that [`plain`] gives.
    Literal(String),
}

pub struct Sought {
    pub pattern: Pattern,
    /// Its weight from the query, and from the terms.
    pub asked: f32,
    pub hinted: f32,
    /// False for single characters of a longer word, which add to a match but do not make one.
    pub suffices: bool,
    /// As it was written between quotation marks.
    pub quoted: Option<String>,
}

pub struct Query {
    /// In the question's own order, so that neighbours here were neighbours there. The terms come last, so that a
    /// page that was scanned before they were known can be ranked with the others.
    pub sought: Vec<Sought>,
    /// Whether the answer is likely to be a number or date.
    pub wants_number: bool,
    places: HashMap<Pattern, usize>,
}

impl Query {
    pub fn parse(Question { query, terms: hints }: &Question) -> Self {
        let wants_number = words(query).any(|word| listed(NUMERIC_CUES, &word.text.to_lowercase()))
            || CHINESE_NUMERIC_CUES.iter().any(|cue| query.contains(cue));
        let mut parsed = Self { sought: Vec::new(), wants_number, places: HashMap::new() };
        let (loose, exact) = split_exact(query);
        let mut found = content_terms(&loose);
        if found.is_empty() && exact.is_empty() {
            found = terms(&loose);
        }
        parsed.add_terms(&found, |sought, weight| {
            sought.asked = sought.asked.max(weight * telling(&sought.pattern))
        });
        let quoted = exact.into_iter().map(|phrase| (phrase, QUOTED_WEIGHT));
        for (phrase, weight) in quoted.chain(titles(&loose).map(|title| (title, 1.0))) {
            parsed.add(literal(phrase), |sought| {
                (sought.asked, sought.quoted) = (weight, Some(phrase.to_owned()))
            });
        }
        for name in names(&loose) {
            parsed.add(literal(name), |sought| sought.asked = sought.asked.max(1.0));
        }
        for hint in hints {
            parsed.add_hint(hint.trim_matches(EXACT_QUOTES));
        }
        parsed
    }

    pub fn has_terms(&self) -> bool {
        self.sought.iter().any(|sought| sought.hinted > 0.0)
    }

    /// Its words count in any form and order, and the whole counts once more where it stands as written.
    fn add_hint(&mut self, hint: &str) {
        let found = content_terms(hint);
        let is_one_word = found.len() == 1 && hint.chars().all(|c| continues_word(c) || is_unspaced(c));
        let share =
            TERM_WEIGHT * if is_one_word { 1.0 } else { PHRASE_SHARE / (found.len() as f32).powf(0.7) };
        self.add_terms(&found, |sought, weight| {
            sought.hinted = sought.hinted.max(weight * share * telling(&sought.pattern).sqrt())
        });
        if !is_one_word {
            self.add(literal(hint), |sought| sought.hinted = TERM_WEIGHT * PHRASE_SHARE);
        }
    }

    fn add_terms(&mut self, found: &[Term], weigh: impl Fn(&mut Sought, f32)) {
        for term in found {
            self.add(Some(pattern_of(term)), |sought| weigh(sought, 1.0));
        }
        for term in found {
            let Term::Pair(first, second) = *term else { continue };
            for glyph in [first, second].into_iter().filter(|&glyph| !is_particle(glyph)) {
                self.add(Some(Pattern::Glyph(glyph)), |sought| {
                    sought.suffices &= sought.asked + sought.hinted > 0.0;
                    weigh(sought, GLYPH_WEIGHT);
                });
            }
        }
    }

    fn add(&mut self, pattern: Option<Pattern>, weigh: impl FnOnce(&mut Sought)) {
        let Some(pattern) = pattern else { return };
        let key = match &pattern {
            Pattern::Word { stem, .. } => Pattern::Word { word: String::new(), stem: stem.clone() },
            other => other.clone(),
        };
        let place = *self.places.entry(key).or_insert(self.sought.len());
        if place == self.sought.len() {
            self.sought.push(Sought { pattern, asked: 0.0, hinted: 0.0, suffices: true, quoted: None });
        }
        self.sought.get_mut(place).map(weigh);
    }
}

/// How far down the list of everyday words a folded word stands, in bytes.
pub fn everyday_place(word: &str) -> Option<usize> {
    memmem::find(EVERYDAY_WORDS.as_bytes(), format!(" {word} ").as_bytes())
}

/// Whether a folded word, or its stem, is on that list.
pub fn is_everyday(word: &str) -> bool {
    everyday_place(word).or_else(|| everyday_place(&stem(word))).is_some()
}

/// "Get" and "often" may be rare on a page, and still say little about which part of it is meant.
fn telling(pattern: &Pattern) -> f32 {
    let Pattern::Word { word, .. } = pattern else { return 1.0 };
    everyday_place(word).map_or(1.0, |place| {
        (COMMONEST_WEIGHT + (1.0 - COMMONEST_WEIGHT) * (place as f32 / EVERYDAY_BYTES).sqrt()).min(1.0)
    })
}

fn pattern_of(term: &Term) -> Pattern {
    match term {
        Term::Word(word) => Pattern::Word { stem: stem(word), word: word.clone() },
        Term::Glyph(glyph) => Pattern::Glyph(*glyph),
        Term::Pair(first, second) => Pattern::Pair(*first, *second),
    }
}

/// The query without its exactly quoted phrases, and those phrases.
fn split_exact(mut text: &str) -> (String, Vec<&str>) {
    let mut loose = String::new();
    let mut exact = Vec::new();
    while let Some((at, mark)) = text.match_indices(EXACT_QUOTES).next() {
        loose.push_str(slice(text, ..at));
        loose.push(' ');
        text = slice(text, at + mark.len()..);
        if let Some((phrase, rest)) = text.split_once(mark) {
            exact.push(phrase);
            text = rest;
        }
    }
    (loose + text, exact)
}

fn titles(text: &str) -> impl Iterator<Item = &str> {
    TYPOGRAPHIC_QUOTES.into_iter().flat_map(move |(open, close)| {
        text.split(open).skip(1).filter_map(move |rest| Some(rest.split_once(close)?.0))
    })
}

/// Identifiers, flags and operators, such as `max_retries`, C++, v1.2, `--force` and `#>>`.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let tokens =
        text.split(|c: char| !continues_word(c) && (!c.is_ascii_punctuation() || "(),;'".contains(c)));
    tokens.filter_map(|token| {
        if token.contains(continues_word) {
            Some(token.trim_end_matches(['.', ':', '?', '!']))
                .filter(|name| name.contains(|c| !continues_word(c)))
        } else {
            Some(token).filter(|operator| operator.len() > 1 && operator.contains(|c| !".?!-".contains(c)))
        }
    })
}

fn literal(phrase: &str) -> Option<Pattern> {
    Some(plain(phrase)).filter(|phrase| !phrase.is_empty()).map(Pattern::Literal)
}
