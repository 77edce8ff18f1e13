//! How strongly each word, in text or in a class name, goes with main content.
//!
//! `scripts/refit` writes one signed byte for each hash bucket: those of text, then those of names.

use super::layout::Layout;
use super::wording::WORD_BUCKETS;
use crate::extract::html::page::Node;
use crate::extract::html::primitives::at;

#[derive(Clone, Copy, Debug)]
pub struct Lexicon<'a>(pub &'a [u8]);

/// What the names on an element and around it say.
#[derive(Clone, Copy, Debug, Default)]
pub struct NameScores {
    /// A mean that favours the inner elements.
    pub blended: i32,
    pub lowest: i32,
    pub highest: i32,
}

impl Lexicon<'_> {
    pub fn text_score(self, words: &[u16]) -> i32 {
        words.iter().map(|&word| self.weight(word.into())).sum::<i32>() * 2 / (words.len() as i32 + 2)
    }

    /// One for each node.
    pub fn name_scores(self, layout: &Layout) -> Vec<NameScores> {
        layout.page.inherit(|_, node, outer: NameScores| {
            let weights = || name_entries(layout, node).map(|entry| self.weight(entry));
            match weights().count() as i32 {
                0 => outer,
                count => NameScores {
                    blended: (outer.blended * 2 + weights().sum::<i32>() / count) / 3,
                    lowest: weights().fold(outer.lowest, i32::min),
                    highest: weights().fold(outer.highest, i32::max),
                },
            }
        })
    }

    fn weight(self, entry: usize) -> i32 {
        at(self.0, entry).cast_signed().into()
    }
}

/// The names on a wrapper around most of the page say nothing about any one part.
pub fn name_entries(layout: &Layout, node: &Node) -> impl Iterator<Item = usize> + use<> {
    let is_part = node.blocks.len() as usize * 4 < layout.page.blocks.len() * 3;
    node.names
        .into_iter()
        .take_while(move |&word| is_part && word != 0)
        .map(|word| WORD_BUCKETS + usize::from(word))
}
