//! Tells whether the markup already shows a text. Only letters and digits count, since the two differ in all else.

use std::cell::{Cell, OnceCell};

use memchr::memmem;

use crate::extract::html::page::{BlockKind, ParsedHtml};
use crate::extract::html::primitives::size_of_text;
use crate::markdown::is_terminator;

/// The bytes that all searches together may pass over. After that, everything counts as shown.
const SEARCH_LIMIT: usize = 1 << 29;
/// Enough of a sentence to know it by.
const PROBE_BYTES: usize = 48;
/// A shorter sentence may be on the page by chance.
const TELLING_SIZE: u32 = 20;

pub struct Shown<'a> {
    text: &'a str,
    letters: OnceCell<String>,
    searched: Cell<usize>,
}

pub struct Sentence {
    pub block: usize,
    /// Where it starts in its block.
    pub offset: usize,
    pub size: u32,
    pub is_shown: bool,
}

impl<'a> Shown<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, letters: OnceCell::new(), searched: Cell::new(0) }
    }

    pub fn has(&self, text: &str) -> bool {
        // Most sentences are there to the letter, and then the page need not be folded.
        let opening = text.trim();
        let opening = opening.get(..opening.floor_char_boundary(PROBE_BYTES)).unwrap_or_default();
        self.searched.set(self.searched.get().saturating_add(2 * self.text.len()));
        if self.searched.get() > SEARCH_LIMIT
            || memmem::find(self.text.as_bytes(), opening.as_bytes()).is_some()
        {
            return true;
        }
        let all = self.letters.get_or_init(|| letters(self.text, usize::MAX));
        memmem::find(all.as_bytes(), letters(text, PROBE_BYTES).as_bytes()).is_some()
    }

    /// The sentences of a text that are long enough to tell by, listings aside.
    pub fn sentences(&self, text: &ParsedHtml) -> Vec<Sentence> {
        let mut sentences = Vec::new();
        for (block, it) in text.blocks.iter().enumerate().filter(|(_, it)| it.kind != BlockKind::Code) {
            let (words, mut offset) = (text.text_of(it), 0);
            let stops = words.match_indices(is_terminator).map(|(at, stop)| (at + stop.len(), stop));
            let ends =
                stops.filter(|&(end, stop)| !stop.is_ascii() || words.as_bytes().get(end) == Some(&b' '));
            for end in ends.map(|(end, _)| end).chain([words.len()]) {
                let sentence = words.get(offset..end).unwrap_or_default();
                let size = size_of_text(sentence.as_bytes());
                if size >= TELLING_SIZE && sentence.contains(char::is_alphabetic) {
                    sentences.push(Sentence { block, offset, size, is_shown: self.has(sentence) });
                    offset = end;
                }
            }
        }
        sentences
    }

    /// Whether a third of a text or more is shown. A site may well cut a post short, or add to it.
    pub fn has_much_of(&self, text: &ParsedHtml) -> bool {
        match self.sentences(text).as_slice() {
            [] => self.has(&text.text),
            sentences => size(sentences, true) * 2 >= size(sentences, false),
        }
    }
}

/// The size of the sentences that are shown, or of those that are not.
pub fn size(sentences: &[Sentence], is_shown: bool) -> u32 {
    sentences.iter().filter(|it| it.is_shown == is_shown).map(|it| it.size).sum()
}

fn letters(text: &str, limit: usize) -> String {
    let mut letters = String::with_capacity(text.len().min(limit));
    for letter in text.chars().filter(|it| it.is_alphanumeric()) {
        if letters.len() >= limit {
            break;
        }
        letters.push(letter.to_ascii_lowercase());
    }
    letters
}
