//! Ranges, sizes and hashes, as the parser and the selection both use them.

use std::ops::Range;

/// A run of bytes or blocks. Inputs are far below 4 GiB, and half-size offsets save memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn len(self) -> u32 {
        self.end.saturating_sub(self.start)
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn contains(self, index: usize) -> bool {
        self.range().contains(&index)
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }
}

/// The item at `index`, or a blank one beyond either end.
pub fn at<T: Copy + Default>(items: &[T], index: usize) -> T {
    items.get(index).copied().unwrap_or_default()
}

/// Changes the item at `index`, if there is one.
pub fn update<T>(items: &mut [T], index: usize, change: impl FnOnce(&mut T)) {
    if let Some(item) = items.get_mut(index) {
        change(item);
    }
}

/// How much a text says, in letters. A Chinese, Japanese or Korean character counts as three, so that
/// a sentence has about the same size in any language.
pub fn size_of_text(utf8: &[u8]) -> u32 {
    utf8.iter().map(|&byte| u32::from(byte & 0xc0 != 0x80) + 2 * u32::from(opens_cjk(byte))).sum()
}

pub fn opens_cjk(byte: u8) -> bool {
    (0xe3..=0xed).contains(&byte)
}

pub fn mix(hash: u32, value: u32) -> u32 {
    (hash.rotate_left(5) ^ value).wrapping_mul(0x9e37_79b1)
}

pub fn hash_of(bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks::<4>();
    let hash = words.iter().fold(1, |hash, word| mix(hash, u32::from_le_bytes(*word)));
    rest.iter().fold(hash, |hash, &byte| mix(hash, byte.into()))
}
