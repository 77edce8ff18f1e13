//! A query as weighted patterns: stems, character pairs, and literal phrases and identifiers.

use std::collections::HashSet;

use super::terms::{Term, content_terms, continues_word, folded, is_particle, listed, stem, terms, words};
use crate::base::{is_unspaced, single_spaced, slice};

/// Marks that ask for an exact match and nothing else.
const EXACT_QUOTES: [char; 2] = ['"', '`'];
/// These also surround ordinary names and titles, whose words may appear in other forms.
const TYPOGRAPHIC_QUOTES: [(char, char); 4] = [('“', '”'), ('«', '»'), ('「', '」'), ('《', '》')];
const QUOTED_WEIGHT: f32 = 2.0;
const GLYPH_WEIGHT: f32 = 0.7;
const NUMERIC_CUES: &str = " when year date many much long old percent percentage price cost когда сколько \
    году год процент цена стоит ";
const CHINESE_NUMERIC_CUES: [&str; 7] = ["多少", "几", "何时", "时候", "哪年", "哪一年", "多久"];

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Pattern {
    Word {
        word: String,
        stem: String,
    },
    Glyph(char),
    Pair(char, char),
    /// Folded text that starts with a word.
    Literal(String),
}

pub struct Sought {
    pub pattern: Pattern,
    pub weight: f32,
    /// False for single characters of a longer word, which add to a match but do not make one.
    pub suffices: bool,
}

pub struct Query {
    /// In the query's own order, so that neighbours here were neighbours there.
    pub sought: Vec<Sought>,
    /// Whether the answer is likely to be a number or date.
    pub wants_number: bool,
}

impl Query {
    pub fn parse(text: &str) -> Self {
        let (loose, exact) = split_exact(text);
        let mut found = content_terms(&loose);
        if found.is_empty() && exact.is_empty() {
            found = terms(&loose);
        }
        let needed = |pattern, weight| Sought { pattern, weight, suffices: true };
        let mut sought: Vec<_> = found.iter().map(|term| needed(pattern_of(term), 1.0)).collect();
        sought.extend(exact.into_iter().filter_map(literal).map(|phrase| needed(phrase, QUOTED_WEIGHT)));
        let wholes = titles(&loose).chain(identifiers(&loose));
        sought.extend(wholes.filter_map(literal).map(|whole| needed(whole, 1.0)));
        for term in &found {
            let Term::Pair(first, second) = *term else { continue };
            let glyphs = [first, second].into_iter().filter(|&glyph| !is_particle(glyph)).map(Pattern::Glyph);
            sought.extend(glyphs.map(|pattern| Sought { pattern, weight: GLYPH_WEIGHT, suffices: false }));
        }
        let mut seen = HashSet::new();
        sought.retain(|sought| match &sought.pattern {
            Pattern::Word { stem, .. } => {
                seen.insert(Pattern::Word { word: String::new(), stem: stem.clone() })
            }
            other => seen.insert(other.clone()),
        });
        let wants_number = words(text).any(|word| listed(NUMERIC_CUES, &word.text.to_lowercase()))
            || CHINESE_NUMERIC_CUES.iter().any(|cue| text.contains(cue));
        Self { sought, wants_number }
    }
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

/// Words held together by punctuation, such as `max_retries`, C++ and v1.2.
fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !continues_word(c) && !"_+#.:/-".contains(c))
        .map(|token| token.trim_matches(['.', ':', '/', '-']))
        .filter(|token| token.contains(|c| !continues_word(c)))
}

fn literal(phrase: &str) -> Option<Pattern> {
    let phrase = phrase.trim_start_matches(|c| !continues_word(c) && !is_unspaced(c));
    let phrase: String = folded(&single_spaced(phrase)).collect();
    (!phrase.is_empty()).then_some(Pattern::Literal(phrase))
}
