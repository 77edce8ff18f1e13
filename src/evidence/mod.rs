//! From page text to evidence: budgets, ranking, quotes and the citation check.
//!
//! Everything here is pure. Offsets and lengths in the public interface count Unicode
//! characters; inside the module, ranges count bytes.

mod blocks;
mod boundary;
mod budget;
mod check;
mod citations;
mod duplicate;
mod figures;
mod fragment;
mod inert;
mod inline;
mod language;
mod matcher;
mod number_words;
mod passages;
mod query;
mod quotable;
mod rank;
mod scan;
mod support;
mod terms;
#[cfg(test)]
mod tests;
mod text;
mod tokens;

pub use blocks::{Heading, outline};
pub use budget::{Budget, prefix};
pub use check::{MARKS, check_citations};
pub use citations::{replace_citations, without_footnotes};
pub use duplicate::{conflicts, near_duplicate};
pub use fragment::quote_link;
pub use inert::strip_links;
pub use language::{Language, count_words};
pub use passages::{Passage, best_passages, is_like_a_head, render};
pub use quotable::{Quotable, best_sentences};
pub use support::supported;
pub use terms::{leans_on_previous, overlap};
pub use tokens::estimate_tokens;
