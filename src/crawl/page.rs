//! A page that has been read, and its place in the cache.

use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::fetch::fetch;
use super::guard;
use crate::cache;
use crate::context::Context;
use crate::extract::Document;
use crate::failure::{Failure, failure};
use crate::meter::Usage;
use crate::services::{Filters, LONGEST_TITLE};
use crate::text;

/// Characters between two bookmarks.
const STRIDE: usize = 1 << 15;

#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    /// After redirects.
    pub url: Url,
    pub document: Document,
    pub fetched_at: Duration,
    /// A short hash of the text.
    pub version: String,
    /// In characters.
    pub length: usize,
    /// The byte offset of every `STRIDE`th character, so that the last page of a long text costs as little as the first.
    bookmarks: Vec<usize>,
}

impl Page {
    fn new(mut url: Url, mut document: Document, fetched_at: Duration) -> Self {
        url.set_fragment(None);
        document.title = text::one_line(&document.title, LONGEST_TITLE);
        let whole = document.text.as_str();
        let strides = std::iter::successors(Some(whole), |rest| {
            Some(text::from_char(rest, STRIDE)).filter(|rest| !rest.is_empty())
        });
        Self {
            url,
            fetched_at,
            version: format!("{:08x}", xxh3_64(whole.as_bytes()) >> 32),
            length: text::length(whole),
            bookmarks: strides.map(|rest| whole.len() - rest.len()).collect(),
            document,
        }
    }

    /// A result that passed the filters may still redirect to an excluded domain.
    pub fn check_not_excluded(&self, filters: &Filters) -> Result<(), Failure> {
        match filters.exclude_domains.iter().find(|domain| domain.covers(&self.url)) {
            Some(domain) => Err(failure!("It redirects to {domain}, which is in excludeDomains.")),
            None => Ok(()),
        }
    }

    /// The text from a character offset on.
    pub fn text_from(&self, offset: usize) -> &str {
        let near = self.bookmarks.get(offset / STRIDE).and_then(|start| self.document.text.get(*start..));
        text::from_char(near.unwrap_or_default(), offset % STRIDE)
    }
}

fn cache_key(url: &Url) -> String {
    cache::key("page", &url.as_str().split('#').next())
}

/// The cached copies. The guard runs again, since the settings may have changed since they were read.
pub async fn cached_pages(cx: &Context, urls: &[Url]) -> Vec<Option<Rc<Page>>> {
    let keys: Vec<_> = urls.iter().map(cache_key).collect();
    let allowed = |url: &Url| guard::check(url, &cx.settings).is_ok();
    let pages = cache::get_many::<Page>(cx, &keys).await;
    pages
        .into_iter()
        .zip(urls)
        .map(|(page, url)| page.filter(|page| allowed(url) && allowed(&page.url)))
        .collect()
}

/// Fetches the page and caches it.
pub async fn read_page(cx: &Context, url: &Url) -> Result<Rc<Page>, Failure> {
    let (found_at, document) = fetch(cx, url).await?;
    let page = Rc::new(Page::new(found_at, document, cx.clock.now()));
    cx.record(Usage { pages_read: 1, ..Usage::default() });
    let anchors: usize = page.document.anchors.iter().map(|(name, _)| name.len() + 32).sum();
    cache::put(cx, &cache_key(url), &page, page.document.text.len() + anchors, Duration::MAX);
    Ok(page)
}
