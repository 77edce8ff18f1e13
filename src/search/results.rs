//! One search, by whichever provider can answer it, with the rule filter applied.

use std::collections::HashSet;
use std::time::Duration;

use super::provider::{Ask, Hit, SearchProvider};
use super::providers::{Provider, in_use};
use crate::base::{Failure, Filters, counted, estimate_tokens, failure, page_identity};
use crate::runtime::{Context, Row, Usage};
use crate::settings::Endpoint;

pub const SEARCH_TTL: Duration = Duration::from_secs(600);
const DEADLINE: Duration = Duration::from_secs(15);
/// Shorter, so that the other provider still has time.
const DEADLINE_WITH_FALLBACK: Duration = Duration::from_secs(8);
const FURTHER_PAGE_DEADLINE: Duration = Duration::from_secs(4);
const MOST_PAGES: u32 = 3;
/// A shorter page is the last.
const FULL_PAGE: usize = 10;

pub struct SearchRequest<'a> {
    pub query: &'a str,
    pub filters: &'a Filters,
    pub prefer: Provider,
    /// Further pages are asked for until this many results pass the filters.
    pub wanted: usize,
}

pub struct Results {
    pub provider: Provider,
    /// The first choice failed.
    pub is_fallback: bool,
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
    let dropped = (dropped > 0).then(|| counted(dropped, "result"))?;
    Some(format!("{dropped} with very long addresses did not fit. Narrow the search to see them."))
}

pub async fn search(cx: &Context, search: &SearchRequest<'_>) -> Result<Results, Failure> {
    let mut providers: Vec<_> = in_use(&cx.settings).collect();
    providers.sort_by_key(|(id, ..)| *id != search.prefer);
    let mut failures: Vec<Failure> = Vec::new();
    for (index, &(id, provider, endpoint)) in providers.iter().enumerate() {
        let limit = if index + 1 < providers.len() { DEADLINE_WITH_FALLBACK } else { DEADLINE };
        match ask(cx, (id, provider, endpoint), search, limit).await {
            Ok(mut results) => {
                let fell_back = |failure| format!("{} answered instead. {failure}", provider.about().name);
                results.warnings.extend(failures.iter().map(fell_back));
                return Ok(Results { is_fallback: index > 0, ..results });
            }
            Err(failure) => failures.push(failure),
        }
    }
    let failure = failures.into_iter().reduce(|first, next| first.followed_by(&next.message));
    Err(failure
        .unwrap_or_else(|| failure!(Misconfigured, "No provider is set up."))
        .after("The search failed."))
}

async fn ask(
    cx: &Context,
    (id, provider, endpoint): (Provider, &dyn SearchProvider, &Endpoint),
    search: &SearchRequest<'_>,
    limit: Duration,
) -> Result<Results, Failure> {
    let SearchRequest { query, filters, .. } = *search;
    let fetch = async |page, limit| {
        let key = cx.cache.key("search", &(id, &endpoint.base, query, filters, page));
        if let Some(hits) = cx.cache.get(&key).await {
            return Ok(hits);
        }
        let found = provider.search(cx, endpoint, Ask { query, filters, page, limit }).await?;
        cx.record(Usage { searches: u64::from(page == 1), ..Usage::default() });
        if !found.hits.is_empty() {
            cx.cache.put(Row::json(key, &found, SEARCH_TTL), false);
        }
        Ok::<_, Failure>(found)
    };
    let mut page = fetch(1, limit).await?;
    // An answer with no address comes from none of the domains that were asked for.
    let answers = if search.filters.include_domains.is_empty() { page.answers.clone() } else { Vec::new() };
    let warnings = page.warnings.clone();
    let mut results = Results { provider: id, is_fallback: false, hits: Vec::new(), answers, warnings };
    let mut seen = HashSet::new();
    for next in 2.. {
        let before = seen.len();
        let unseen = page.hits.iter().filter(|hit| seen.insert(page_identity(&hit.url)));
        let blocked = |hit: &Hit| cx.settings.blocked_domains.iter().any(|domain| domain.covers(&hit.url));
        results.hits.extend(unseen.filter(|hit| search.filters.admit(&hit.url) && !blocked(hit)).cloned());
        let has_more =
            provider.about().has_further_pages && seen.len() > before && page.hits.len() >= FULL_PAGE;
        if results.hits.len() >= search.wanted || !has_more || next > MOST_PAGES {
            break;
        }
        let Ok(further) = fetch(next, FURTHER_PAGE_DEADLINE).await else { break };
        page = further;
    }
    if results.hits.is_empty() && !seen.is_empty() {
        results.warnings.push(
            "Every result was removed by includeDomains, excludeDomains or BLOCKED_DOMAINS.".to_owned(),
        );
    }
    Ok(results)
}
