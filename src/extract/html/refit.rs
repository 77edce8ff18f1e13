//! What the fitting tool needs from the extractor. Built only with the `refit` feature.

use url::Url;

use super::parse::parse;
use super::read_with;
use crate::extract::document::View;

pub use super::select::training::{NAME_BUCKETS, WORD_BUCKETS, entries, inputs, rows};
pub use super::select::{FeatureRow, Forest, Lexicon, SLOTS, Weights};

pub fn block_texts(html: &str) -> Vec<String> {
    let page = parse(html);
    page.blocks.iter().map(|block| page.text_of(block).to_owned()).collect()
}

/// The text that `extract` would give with these weights, or nothing for an unreadable page.
pub fn markdown(html: &str, url: &str, weights: Weights) -> String {
    read_with(html, Url::parse(url).ok().as_ref(), View::Main, weights)
        .map(|document| document.text)
        .unwrap_or_default()
}
