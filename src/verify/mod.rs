//! Whether quotes bear out what a model wrote: citations, figures and claims. Pure.

mod check;
mod citations;
mod figures;
mod fragment;
mod support;
#[cfg(test)]
mod tests;

pub use check::{MARKS, check_citations};
pub use citations::{plain, replace_citations, without_footnotes};
pub use fragment::quote_link;
pub use support::{conflicts, supported};
