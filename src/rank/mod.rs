//! Picks the text that best answers a query and fits a budget: prefixes, passages and quotable sentences.
//!
//! Everything here is pure. Offsets and lengths in the public interface count Unicode
//! characters; inside the module, ranges count bytes.

mod budget;
mod duplicate;
mod matcher;
mod passages;
mod query;
mod quotable;
mod scan;
mod score;
mod terms;
#[cfg(test)]
mod tests;

pub use budget::{Budget, prefix};
pub use duplicate::{is_negated, near_duplicate};
pub use passages::{Passage, best_passages, is_like_a_head, render};
pub use quotable::{Quotable, best_sentences};
pub use terms::{
    content_terms, continues_word, fold, folded, is_particle, is_stop_word, leans_on_previous, narrow,
    overlap, stem, words,
};
