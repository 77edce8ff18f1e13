//! Searching: the choice of provider, the rule and model filters, and `web_search`'s pipeline.

mod findings;
mod pipeline;
mod provider;
mod reading;
mod relevance;
mod summary;

pub use findings::{Finding, Findings, Mode, Unread};
pub use pipeline::{WebSearch, web_search};
pub use provider::{Provider, Results, Search, keep_within, search};
