//! Clients of the outside services.

pub mod chat;
mod completion;
mod exchange;
mod habits;
pub mod loose_json;
pub mod renderer;
pub mod searxng;
pub mod tavily;
mod truncation;

use jiff::civil::Date;
use jiff::fmt::rfc2822;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

pub use exchange::{header, retry_after};

use crate::domain::Domain;
use crate::text::one_line;

/// Longer addresses are tracking or junk, and a page of them would flood a reply.
const LONGEST_URL: usize = 1000;
pub const LONGEST_TITLE: usize = 200;
const LONGEST_SNIPPET: usize = 500;

/// One search result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub title: String,
    pub url: Url,
    pub snippet: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub published: Option<String>,
}

impl Hit {
    /// `None` if the address is unusable.
    fn new(url: &str, title: &str, snippet: &str) -> Option<Self> {
        let url = Url::parse(url).ok()?;
        let usable = matches!(url.scheme(), "http" | "https")
            && url.password().is_none()
            && url.as_str().len() <= LONGEST_URL;
        usable.then(|| Self {
            title: one_line(title, LONGEST_TITLE),
            snippet: one_line(snippet, LONGEST_SNIPPET),
            published: None,
            url,
        })
    }

    /// Reads a result of either provider; they differ only in the name of the date.
    fn read(result: &Value, date_field: &str) -> Option<Self> {
        let hit = Self::new(text(result, "url"), text(result, "title"), text(result, "content"))?;
        Some(Self { published: day(text(result, date_field)).map(|day| day.to_string()), ..hit })
    }
}

fn text<'a>(object: &'a Value, name: &str) -> &'a str {
    object.get(name).and_then(Value::as_str).unwrap_or_default()
}

fn day(text: &str) -> Option<Date> {
    text.get(..10)?.parse().ok().or_else(|| rfc2822::parse(text).ok().map(|time| time.date()))
}

/// What one request to a provider found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hits {
    pub hits: Vec<Hit>,
    /// The provider's own short answers that have no address, such as the result of a sum.
    #[serde(default)]
    pub answers: Vec<String>,
    pub warnings: Vec<String>,
}

/// What a search is narrowed to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Filters {
    /// A code such as `ru` or `zh-CN`.
    pub language: Option<String>,
    pub time_range: Option<String>,
    pub include_domains: Vec<Domain>,
    pub exclude_domains: Vec<Domain>,
}

impl Filters {
    pub fn admit(&self, url: &Url) -> bool {
        let covered = |domains: &[Domain]| domains.iter().any(|domain| domain.covers(url));
        (self.include_domains.is_empty() || covered(&self.include_domains)) && !covered(&self.exclude_domains)
    }
}
