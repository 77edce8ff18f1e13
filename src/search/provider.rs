//! One search, by whichever provider can answer it, with the rule filter applied.

use std::collections::HashSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::cache;
use crate::context::Context;
use crate::domain::page_identity;
use crate::evidence::estimate_tokens;
use crate::failure::{Failure, failure};
use crate::meter::Usage;
use crate::services::{Filters, Hit, Hits, searxng, tavily};
use crate::settings::Endpoint;
use crate::text::counted;

pub const SEARCH_TTL: Duration = Duration::from_secs(600);
const DEADLINE: Duration = Duration::from_secs(15);
/// Shorter, so that the other provider still has time.
const DEADLINE_WITH_FALLBACK: Duration = Duration::from_secs(8);
const FURTHER_PAGE_DEADLINE: Duration = Duration::from_secs(4);
const MOST_PAGES: u32 = 3;
/// A shorter page is SearXNG's last.
const FULL_PAGE: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Searxng,
    Tavily,
}

impl Provider {
    pub fn name(self) -> &'static str {
        match self {
            Self::Searxng => "SearXNG",
            Self::Tavily => "Tavily",
        }
    }

    fn endpoint(self, cx: &Context) -> Option<&Endpoint> {
        match self {
            Self::Searxng => cx.settings.searxng.as_ref(),
            Self::Tavily => cx.settings.tavily.as_ref(),
        }
    }
}

pub struct Search<'a> {
    pub query: &'a str,
    pub filters: &'a Filters,
    pub prefer: Provider,
    /// Further pages are asked for until this many results pass the filters.
    pub wanted: usize,
}

pub struct Results {
    pub provider: Provider,
    /// Best first; there may be more than were wanted.
    pub hits: Vec<Hit>,
    /// The provider's own short answers that have no address.
    pub answers: Vec<String>,
    pub warnings: Vec<String>,
}

/// Drops the last of `hits` if their titles and addresses alone would take more than `tokens`, and says so.
pub fn keep_within(hits: &mut Vec<Hit>, mut tokens: usize) -> Option<String> {
    let fitting = hits.iter().map_while(|hit| {
        tokens = tokens.checked_sub(estimate_tokens(hit.url.as_str()) + estimate_tokens(&hit.title))?;
        Some(())
    });
    let dropped = hits.split_off(fitting.count().max(1).min(hits.len())).len();
    (dropped > 0).then(|| {
        format!(
            "{} with very long addresses did not fit. Narrow the search to see them.",
            counted(dropped, "result")
        )
    })
}

pub async fn search(cx: &Context, search: &Search<'_>) -> Result<Results, Failure> {
    let mut providers: Vec<_> = [Provider::Searxng, Provider::Tavily]
        .into_iter()
        .filter_map(|provider| Some((provider, provider.endpoint(cx)?)))
        .collect();
    providers.sort_by_key(|(provider, _)| *provider != search.prefer);
    let mut failures = Vec::new();
    for (index, (provider, endpoint)) in providers.iter().enumerate() {
        let limit = if index + 1 < providers.len() { DEADLINE_WITH_FALLBACK } else { DEADLINE };
        match ask(cx, *provider, endpoint, search, limit).await {
            Ok(mut results) => {
                let fell_back = |failure| format!("{} answered instead. {failure}", provider.name());
                results.warnings.extend(failures.iter().map(fell_back));
                return Ok(results);
            }
            Err(failure) => failures.push(failure.0),
        }
    }
    Err(failure!("The search failed. {}", failures.join(" ")))
}

async fn ask(
    cx: &Context,
    provider: Provider,
    endpoint: &Endpoint,
    search: &Search<'_>,
    limit: Duration,
) -> Result<Results, Failure> {
    let mut page = fetch(cx, provider, endpoint, search, 1, limit).await?;
    // An answer with no address comes from none of the domains that were asked for.
    let answers = if search.filters.include_domains.is_empty() { page.answers.clone() } else { Vec::new() };
    let mut results = Results { provider, hits: Vec::new(), answers, warnings: page.warnings.clone() };
    let mut seen = HashSet::new();
    for next in 2.. {
        let before = seen.len();
        let unseen = page.hits.iter().filter(|hit| seen.insert(page_identity(&hit.url)));
        let blocked = |hit: &Hit| cx.settings.blocked_domains.iter().any(|domain| domain.covers(&hit.url));
        results.hits.extend(unseen.filter(|hit| search.filters.admit(&hit.url) && !blocked(hit)).cloned());
        let has_more = provider == Provider::Searxng && seen.len() > before && page.hits.len() >= FULL_PAGE;
        if results.hits.len() >= search.wanted || !has_more || next > MOST_PAGES {
            break;
        }
        let Ok(further) = fetch(cx, provider, endpoint, search, next, FURTHER_PAGE_DEADLINE).await else {
            break;
        };
        page = further;
    }
    if results.hits.is_empty() && !seen.is_empty() {
        results.warnings.push(
            "Every result was removed by includeDomains, excludeDomains or BLOCKED_DOMAINS.".to_owned(),
        );
    }
    Ok(results)
}

async fn fetch(
    cx: &Context,
    provider: Provider,
    endpoint: &Endpoint,
    Search { query, filters, .. }: &Search<'_>,
    page: u32,
    limit: Duration,
) -> Result<Hits, Failure> {
    let key = cache::key(cx, "search", &(provider, &endpoint.base, query, filters, page));
    if let Some(hits) = cache::get(cx, &key).await {
        return Ok(hits);
    }
    let found = match provider {
        Provider::Searxng => searxng::search(cx, endpoint, query, filters, page, limit).await?,
        Provider::Tavily => tavily::search(cx, endpoint, query, filters, limit).await?,
    };
    cx.record(Usage { searches: u64::from(page == 1), ..Usage::default() });
    if !found.hits.is_empty() {
        cache::put(cx, cache::Row::json(key, &found, SEARCH_TTL), false);
    }
    Ok(found)
}
