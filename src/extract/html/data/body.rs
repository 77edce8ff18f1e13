//! Finds the text of an article whose markup holds only its opening, or nothing.

use std::cmp::Reverse;

use url::Url;

use super::fields::{is_a, mentions};
use super::literal::{Shape, Tree, Value};
use super::prose::{BODY_KEYS, html_of};
use super::search::{Search, is_elsewhere};
use super::shown::{Sentence, size};
use crate::extract::html::markdown::render;
use crate::extract::html::page::{BlockKind, ParsedHtml};
use crate::extract::html::parse::parse;

/// Less than a couple of sentences is a summary or a label.
const SMALLEST: u32 = 120;
const SHORTEST_SENTENCE: u32 = 40;
const TRIED: usize = 4;
/// A long text under one of these keys is not the page's, though its record is.
const OTHER_KEYS: &str = "css style javascript schema url image keyword caption bio json query comment";

/// Why a text may be the page's own, the best reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// It is the body of a record with the page's title.
    Body,
    /// It has no title, so the page must show its opening.
    Untitled,
    /// It is some other field of a record with the page's title, such as a description.
    Field,
    /// Its title is not the page's, which may be one for search engines, or only the site's name.
    Retitled,
}

/// The part of a text that the markup lacks.
pub struct Rest {
    text: ParsedHtml,
    first_block: usize,
    /// The opening of that block that the markup shows.
    shown: String,
}

impl Rest {
    pub fn whole(text: ParsedHtml) -> Self {
        Self { text, first_block: 0, shown: String::new() }
    }

    pub fn markdown(&self, base: Option<&Url>) -> String {
        let keep: Vec<_> = (0..self.text.blocks.len()).map(|index| index >= self.first_block).collect();
        let text = render(&self.text, &keep, base).text;
        text.strip_prefix(&self.shown).unwrap_or(&text).trim_start().to_owned()
    }
}

pub fn find(trees: &[&Tree], subjects: &[Value], search: &Search) -> Option<Rest> {
    let is_subject = |record| subjects.contains(&record);
    let mut candidates = Vec::new();
    for record in trees.iter().flat_map(|tree| tree.records()) {
        let mut is_titled_alike = None;
        for value in record.children().filter(|&value| may_be_text(value)) {
            let is_body = mentions(value.key(), BODY_KEYS);
            let is_in_list = || {
                let mut around = record.ancestors().take(2);
                around.any(|it| it.shape() == Shape::List && it.children().nth(1).is_some())
            };
            let claim = match *is_titled_alike.get_or_insert_with(|| search.is_titled_alike(record)) {
                _ if value.key() == "articleBody"
                    && is_a(record, "Article Posting")
                    && is_subject(record) =>
                {
                    Claim::Body
                }
                Some(true) if is_body => Claim::Body,
                Some(true) => Claim::Field,
                None if is_body || value.written().len() as u32 > search.kept => Claim::Untitled,
                Some(false) if is_body && !is_in_list() => Claim::Retitled,
                _ => continue,
            };
            if !mentions(value.key(), OTHER_KEYS) && (claim == Claim::Body || !is_elsewhere(value)) {
                candidates.push((claim, weight(value, 0), value));
            }
        }
    }
    candidates.retain(|&(claim, weight, _)| {
        weight >= SMALLEST.max(if claim == Claim::Body { 0 } else { search.kept / 3 })
    });
    let is_alone = candidates.iter().filter(|it| it.0 == Claim::Retitled).count() == 1;
    candidates.sort_by_key(|&(claim, weight, _)| (claim, Reverse(weight)));
    for (claim, _, value) in candidates.into_iter().take(TRIED) {
        let text = parse(&html_of(value));
        let sentences = search.shown.sentences(&text);
        let (shown, missing) = (size(&sentences, true), size(&sentences, false));
        let opens_page = sentences.iter().take(3).any(|it| it.is_shown) && shown * 3 >= search.kept;
        let fills_blank = search.kept <= SMALLEST && missing > SMALLEST * 3;
        let is_own = match claim {
            Claim::Body => opens_page || missing * 2 > search.kept,
            Claim::Field => opens_page || missing > (search.kept * 2).max(SMALLEST * 3),
            Claim::Untitled => opens_page || (fills_blank && mentions(value.key(), "body article")),
            Claim::Retitled => opens_page || (fills_blank && is_alone),
        };
        if is_own && is_prose(&text) {
            let is_lacking = missing >= SMALLEST && missing * 3 >= shown;
            return rest(text, &sentences).filter(|_| is_lacking);
        }
    }
    None
}

fn may_be_text(value: Value) -> bool {
    match value.shape() {
        Shape::Bare => false,
        Shape::Quoted => value.written().len() >= SMALLEST as usize,
        Shape::List | Shape::Record => {
            value.holds_string_of(SHORTEST_SENTENCE)
                && mentions(value.key(), BODY_KEYS)
                && !mentions(value.key(), "context")
        }
    }
}

/// The bytes of the strings in a value that may be sentences.
fn weight(value: Value, depth: usize) -> u32 {
    match value.written() {
        _ if depth > 8 => 0,
        "" => value.children().fold(0, |sum, inner| sum.saturating_add(weight(inner, depth + 1))),
        written if written.contains([' ', '\\']) || !written.is_ascii() => written.len() as u32,
        _ => 0,
    }
}

/// Code, styles and lists of keywords are not.
fn is_prose(text: &ParsedHtml) -> bool {
    let blocks = text.blocks.iter().filter(|block| block.kind != BlockKind::Code);
    let (mut signs, mut stops, mut length) = (0, 0, 0);
    for letter in blocks.flat_map(|block| text.text_of(block).chars()) {
        signs += usize::from("{}=_\\".contains(letter));
        stops += usize::from(".!?。！？।".contains(letter));
        length += 1;
    }
    signs * 50 < length && stops > 0
}

/// Cuts where the most is missing, and the least is shown, from there on.
fn rest(text: ParsedHtml, sentences: &[Sentence]) -> Option<Rest> {
    let gains = sentences.iter().enumerate().rev().scan(0, |gain, (index, sentence)| {
        *gain += i64::from(sentence.size) * if sentence.is_shown { -1 } else { 1 };
        Some((*gain, index))
    });
    let (_, index) = gains.max()?;
    let first = sentences.get(index)?;
    let shown = text.text_of(text.blocks.get(first.block)?).get(..first.offset)?.to_owned();
    // Short headings and listings after the last sentence that is shown belong to the rest.
    let after_shown = index.checked_sub(1).and_then(|it| sentences.get(it)).map_or(0, |it| it.block + 1);
    Some(Rest { text, first_block: after_shown.min(first.block), shown })
}
