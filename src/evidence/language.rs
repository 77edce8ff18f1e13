//! Scripts: which language a text is in, and how many words it has.

use serde::{Deserialize, Serialize};

/// The languages that Ibid writes in.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Language {
    #[default]
    English,
    Chinese,
    Russian,
}

impl Language {
    /// Judges by script. Latin names are common in Chinese and Russian, so they count for little.
    pub fn of(text: &str) -> Self {
        let (mut han, mut kana, mut russian, mut plain, mut names) = (0_usize, 0_usize, 0, 0, 0);
        for word in text.split_whitespace() {
            han += word.chars().filter(|&c| is_han(c)).count();
            kana += word.chars().filter(|&c| is_kana(c)).count();
            if word.contains(is_cyrillic) {
                russian += 1;
            } else if word.trim_end_matches(['?', '.', ',']).bytes().all(|b| b.is_ascii_lowercase()) {
                plain += 1;
            } else if word.contains(|c: char| c.is_ascii_alphabetic()) {
                names += 1;
            }
        }
        // Kana among the Han characters means Japanese.
        let chinese = if kana > han / 4 { 0 } else { han.div_ceil(2) };
        let foreign = chinese.max(russian);
        if foreign == 0 || foreign * 12 < plain * 3 + names {
            Self::English
        } else if chinese > russian {
            Self::Chinese
        } else {
            Self::Russian
        }
    }
}

/// Words as a reader counts them. A Han character is 0.6 of one.
pub fn count_words(text: &str) -> usize {
    let characters = text.chars().filter(|&c| is_han(c) || is_kana(c)).count();
    let spaced = text
        .split(|c: char| c.is_whitespace() || is_han(c) || is_kana(c))
        .filter(|word| word.contains(char::is_alphanumeric))
        .count();
    spaced + (characters * 3 + 2) / 5
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{4e00}'..='\u{9fff}' | '\u{3400}'..='\u{4dbf}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' | '〇')
}

pub fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | 'ー')
}

pub fn is_cyrillic(c: char) -> bool {
    matches!(c, '\u{400}'..='\u{481}')
}

/// Scripts in which spaces do not mark off words: Han, kana, Hangul, Thai and Lao.
pub fn is_unspaced(c: char) -> bool {
    c >= '\u{e01}'
        && (is_han(c) || is_kana(c) || matches!(c, '\u{ac00}'..='\u{d7a3}' | '\u{e01}'..='\u{edf}'))
}
