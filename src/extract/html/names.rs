//! The words in an element's class names and id, such as `post-body`, `post_body` or `postBody`.

use super::field::Roles;
use super::hints::Hints;
use super::look::Look;
use super::primitives::{hash_of, update};

pub const NAME_BUCKETS: usize = 8192;

/// Hashes of an element's first few words. Zero marks an empty slot.
pub type NameWords = [u16; 6];

#[derive(Clone, Copy, Debug, Default)]
pub struct Names {
    pub hints: Hints,
    pub look: Look,
    pub roles: Roles,
    pub words: NameWords,
}

impl Names {
    pub fn read(&mut self, names: &[u8]) {
        let mut word = [0; 16];
        let mut length = 0;
        let mut after_lowercase = false;
        for &byte in names.iter().chain(b" ") {
            let lowercase = byte.is_ascii_lowercase();
            if !lowercase && (after_lowercase || !byte.is_ascii_uppercase()) {
                if let Some(word @ [_, _, ..]) = word.get(..length) {
                    self.add(word);
                }
                length = 0;
            }
            if byte.is_ascii_alphabetic() {
                update(&mut word, length, |slot| *slot = byte | 0x20);
                length += 1;
            }
            after_lowercase = lowercase;
        }
    }

    fn add(&mut self, word: &[u8]) {
        self.hints |= Hints::of_word(word);
        self.look |= Look::of_word(word);
        self.roles |= Roles::of_word(word);
        let bucket = ((hash_of(word) >> 16) as usize % NAME_BUCKETS) as u16;
        if word.len() > 2
            && let Some(slot) = self.words.iter_mut().find(|slot| **slot == 0 || **slot == bucket)
        {
            *slot = bucket;
        }
    }
}
