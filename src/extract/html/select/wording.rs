//! Measures of a block's text that hold in any language: punctuation, letter case and word hashes.

use super::cue::cue;
use crate::extract::html::page::ParsedHtml;
use crate::extract::html::primitives::{Extent, at, hash_of, mix, opens_cjk, update};

/// Only the start of a long block is read. By then it is plain what sort of text it is.
const SAMPLE_BYTES: usize = 320;
const WORDS_PER_BLOCK: usize = 40;
pub const WORD_BUCKETS: usize = 8192;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Word,
    Symbol,
    Ellipsis,
    Colon,
    Question,
    Stop,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Wording {
    pub sampled: u32,
    pub commas: u32,
    pub stops: u32,
    pub digits: u32,
    pub capitals: u32,
    pub separators: u32,
    pub prices: u32,
    /// Words for "I" and "my", which mark comments and reviews.
    pub first_person: u32,
    pub has_copyright: bool,
    pub has_clock: bool,
    pub ending: Ending,
    /// See [`cue`].
    pub cue: u8,
    pub hash: u32,
    /// In [`Wordings::words`].
    pub words: Extent,
}

#[derive(Debug, Default)]
pub struct Wordings {
    pub blocks: Vec<Wording>,
    /// Buckets of the longer words, and of pairs of Chinese, Japanese or Korean characters.
    words: Vec<u16>,
}

impl Wordings {
    pub fn of(page: &ParsedHtml) -> Self {
        let mut words = Vec::with_capacity(page.blocks.len() * 8);
        let blocks = page.blocks.iter().map(|block| measure(page.text_of(block), &mut words)).collect();
        Self { blocks, words }
    }

    pub fn words(&self, block: usize) -> &[u16] {
        self.blocks.get(block).and_then(|wording| self.words.get(wording.words.range())).unwrap_or_default()
    }
}

/// The words of a title or description.
pub struct Vocabulary {
    present: [u64; WORD_BUCKETS / 64],
    pub size: u32,
}

impl Vocabulary {
    pub fn of(texts: &[&str]) -> Self {
        let mut words = Vec::new();
        for text in texts {
            measure(text, &mut words);
        }
        let mut present = [0u64; WORD_BUCKETS / 64];
        for word in words {
            update(&mut present, usize::from(word / 64), |bits| *bits |= 1 << (word % 64));
        }
        Self { present, size: present.iter().map(|bits| bits.count_ones()).sum() }
    }

    pub fn count_in(&self, words: &[u16]) -> u32 {
        words.iter().map(|word| (at(&self.present, usize::from(word / 64)) >> (word % 64)) as u32 & 1).sum()
    }
}

fn measure(text: &str, words: &mut Vec<u16>) -> Wording {
    let sample = text.get(..text.floor_char_boundary(SAMPLE_BYTES)).unwrap_or_default();
    let first_word = words.len();
    let mut wording = Wording { ending: ending(text), cue: cue(sample), ..Wording::default() };
    let mut push = |hash: u32| {
        if words.len() - first_word < WORDS_PER_BLOCK {
            words.push(((hash >> 19) as usize % WORD_BUCKETS) as u16);
        }
    };
    let (mut hash, mut letters, mut previous) = (0, 0, ' ');
    for character in sample.chars().chain([' ']) {
        wording.sampled += 1;
        if let 'a'..='z' | 'A'..='Z' | '\u{c0}'..='\u{1fff}' = character {
            wording.capitals += u32::from(matches!(character, 'A'..='Z' | 'А'..='Я'));
            letters += 1;
            // The first letters stand in for a stem, and the mask folds Latin and Cyrillic case.
            if letters <= 5 {
                hash = mix(hash, character as u32 & 0x1f);
            }
        } else {
            if letters >= 4 {
                push(hash);
            }
            wording.first_person +=
                u32::from(matches!((letters, previous), (1, 'I' | 'i' | 'я' | 'Я')) || character == '我');
            (hash, letters) = (0, 0);
            match character {
                ' ' => wording.stops += u32::from(matches!(previous, '.' | '!' | '?')),
                '。' | '！' | '？' => wording.stops += 1,
                ',' | ';' | '，' | '、' | '；' => wording.commas += 1,
                '0'..='9' => wording.digits += 1,
                ':' => wording.has_clock |= previous.is_ascii_digit(),
                '|' | '/' | '»' | '›' | '>' | '·' | '•' | '→' | '@' | '[' | '{' | '_' | '=' => {
                    wording.separators += 1
                }
                '$' | '€' | '£' | '¥' | '₽' | '￥' => wording.prices += 1,
                '©' => wording.has_copyright = true,
                _ if is_cjk(character) => {
                    wording.sampled += 2;
                    if is_cjk(previous) {
                        push(mix(mix(0, previous as u32), character as u32));
                    }
                }
                _ => {}
            }
        }
        previous = character;
    }
    Wording { hash: hash_of(sample.as_bytes()), words: Extent::new(first_word, words.len()), ..wording }
}

fn is_cjk(character: char) -> bool {
    opens_cjk(0xe0 | (character as u32 >> 12).min(0xf) as u8)
}

fn ending(text: &str) -> Ending {
    let text = text.trim_end_matches(['"', '”', '’', '»', ')', ']', '）', '」', '\n']);
    match text.chars().next_back() {
        _ if text.ends_with("...") || text.ends_with('…') => Ending::Ellipsis,
        Some('.' | '!' | '。' | '！' | ';' | '；') => Ending::Stop,
        Some('?' | '？') => Ending::Question,
        Some(':' | '：') => Ending::Colon,
        Some(last) if !last.is_alphanumeric() => Ending::Symbol,
        _ => Ending::Word,
    }
}
