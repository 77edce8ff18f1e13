//! What a search provider is asked, and what it answers.

use std::time::Duration;

use async_trait::async_trait;
use jiff::civil::Date;
use jiff::fmt::rfc2822;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::base::{Failure, Filters, LONGEST_TITLE, one_line};
use crate::runtime::Context;
use crate::settings::{Endpoint, ProviderSettings};

/// Longer addresses are tracking or junk, and a page of them would flood a reply.
const LONGEST_URL: usize = 1000;
pub const LONGEST_SNIPPET: usize = 500;

#[async_trait(?Send)]
pub trait SearchProvider {
    fn about(&self) -> &'static About;
    async fn search(&self, cx: &Context, endpoint: &Endpoint, ask: Ask<'_>) -> Result<Hits, Failure>;
}

pub struct About {
    pub name: &'static str,
    pub settings: ProviderSettings,
    pub has_further_pages: bool,
    /// The service check's advice when the provider is not set up, and when it finds nothing.
    pub if_unset: &'static str,
    pub if_empty: &'static str,
}

/// One request to a provider.
#[derive(Clone, Copy)]
pub struct Ask<'a> {
    pub query: &'a str,
    pub filters: &'a Filters,
    /// From 1.
    pub page: u32,
    pub limit: Duration,
}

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
    pub fn new(url: &str, title: &str, snippet: &str) -> Option<Self> {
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

    /// Reads a result that has a `url`, a `title` and a `content`.
    pub fn read(result: &Value, date_field: &str) -> Option<Self> {
        let hit = Self::new(text(result, "url"), text(result, "title"), text(result, "content"))?;
        Some(Self { published: day(text(result, date_field)).map(|day| day.to_string()), ..hit })
    }
}

pub fn text<'a>(object: &'a Value, name: &str) -> &'a str {
    object.get(name).and_then(Value::as_str).unwrap_or_default()
}

pub fn list<'a>(object: &'a Value, name: &str) -> impl Iterator<Item = &'a Value> {
    object.get(name).and_then(Value::as_array).into_iter().flatten()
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
