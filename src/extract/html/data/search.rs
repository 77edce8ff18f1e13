//! What the searches for missing text know about the page.

use super::fields::{field, mentions};
use super::literal::Value;
use super::shown::Shown;
use super::subject::{SAME, Titles};

/// Words in the keys under which an application keeps what is not this page's text.
const ELSEWHERE: &str = "i18n intl locale translation dictionar legal terms privacy policy consent cookie disclaimer \
    related recommend similar suggestion trending popular latest teaser promo sidebar footer menu navigation \
    newsletter modal reviews nextpost prevpost previous nextarticle prevarticle";

pub struct Search<'a> {
    pub titles: &'a Titles,
    pub shown: Shown<'a>,
    /// The size of the main content that the markup gave, links aside.
    pub kept: u32,
}

impl Search<'_> {
    /// Whether a record's title is the page's, if it has one.
    pub fn is_titled_alike(&self, record: Value) -> Option<bool> {
        let about = record.get("frontmatter meta metadata");
        let title = field(record, "headline title subject name").or_else(|| field(about?, "title"))?;
        Some(self.titles.likeness(&title) >= SAME)
    }
}

/// Whether the way to a value leads through one of these words.
pub fn is_under(value: Value, words: &str) -> bool {
    // A query's name is followed by its arguments, which may say anything.
    let name = |it: Value<'_>| mentions(it.key().split(['(', '{', '/']).next().unwrap_or_default(), words);
    name(value) || value.ancestors().any(name)
}

pub fn is_elsewhere(value: Value) -> bool {
    is_under(value, ELSEWHERE)
}
