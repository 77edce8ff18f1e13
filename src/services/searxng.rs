//! The SearXNG client.

use std::time::Duration;

use serde_json::Value;

use super::exchange::{Message, Reply, Service, Trouble};
use super::{Filters, Hit, Hits};
use crate::context::Context;
use crate::failure::{Failure, failure};
use crate::settings::Endpoint;
use crate::text::one_line;

/// Engines ignore or refuse a longer chain of `site:` terms.
const MOST_SITE_TERMS: usize = 8;

pub async fn search(
    cx: &Context,
    endpoint: &Endpoint,
    query: &str,
    filters: &Filters,
    page: u32,
    limit: Duration,
) -> Result<Hits, Failure> {
    let mut url = endpoint.url("/search");
    url.query_pairs_mut()
        .extend_pairs([
            ("q", search_terms(query, filters).as_str()),
            ("format", "json"),
            ("pageno", &page.to_string()),
        ])
        // Left out, it would follow Accept-Language; and older instances refuse `auto`.
        .append_pair("language", filters.language.as_deref().unwrap_or("all"))
        .extend_pairs(filters.time_range.iter().map(|range| ("time_range", range)));
    // The limiter refuses requests that name no language, or do not accept HTML.
    let language = filters.language.as_deref().unwrap_or("en");
    let headers = [("accept", "application/json, text/html;q=0.5"), ("accept-language", language)];
    let service = Service { cx, endpoint, name: "SearXNG", url_setting: "SEARXNG_BASE_URL" };
    service
        .persist(limit, async || {
            read(
                &service,
                &service.send(Message { headers: &headers, ..Message::new(url.clone(), None) }).await?,
            )
        })
        .await
}

/// Quotes the words that SearXNG would take as commands: `!engine`, `!!bang`, `:language`, `<timeout`.
fn search_terms(query: &str, filters: &Filters) -> String {
    let words = query.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut terms: Vec<_> = words
        .map(
            |word| {
                if word.starts_with(['!', ':', '<', '?']) { format!("\"{word}\"") } else { word.to_owned() }
            },
        )
        .collect();
    if (1..=MOST_SITE_TERMS).contains(&filters.include_domains.len()) {
        let sites = filters
            .include_domains
            .iter()
            .map(|domain| format!("site:{domain}").replace(char::is_whitespace, "%20"));
        terms.push(sites.collect::<Vec<_>>().join(" OR "));
    }
    terms.join(" ")
}

fn read(service: &Service, reply: &Reply) -> Result<Hits, Trouble> {
    if reply.status != 200 {
        return Err(service.refusal(reply, advice(reply.status)));
    }
    let body = reply.json();
    let Some(results) = body.get("results").and_then(Value::as_array) else {
        return Err(service.wrong_shape());
    };
    let hits: Vec<_> = results.iter().filter_map(|result| Hit::read(result, "publishedDate")).collect();
    match failed_engines(&body) {
        Some(engines) if hits.is_empty() => Err(failure!(
            "SearXNG found nothing because its engines are blocked or failing: {engines}. \
             Try again later, or enable other engines in its settings.yml."
        )
        .into()),
        engines => {
            let warn = |engines| {
                format!("Results may be incomplete. These SearXNG engines did not answer: {engines}.")
            };
            Ok(Hits {
                hits,
                warnings: engines
                    .map(|engines| warn(service.cx.settings.redact(&engines)))
                    .into_iter()
                    .collect(),
            })
        }
    }
}

fn advice(status: u16) -> &'static str {
    match status {
        403 => "Its JSON format is probably switched off: add json to search.formats in its settings.yml.",
        429 => {
            "Its limiter is refusing Ibid: set server.limiter to false in its settings.yml, or add this address to pass_ip."
        }
        401 => "A proxy in front of it wants a login: put the right user:password@ in SEARXNG_BASE_URL.",
        300..=399 => {
            "It redirects: give its final address in SEARXNG_BASE_URL, and check that its limiter is off."
        }
        404 => "Check the path in SEARXNG_BASE_URL.",
        400 => "Change the query or the filters.",
        _ => "Try again, or look at its log.",
    }
}

fn failed_engines(body: &Value) -> Option<String> {
    let describe = |entry: &Value| {
        let name = entry.get(0).unwrap_or(entry).as_str()?;
        Some(
            entry
                .get(1)
                .and_then(Value::as_str)
                .map_or_else(|| name.to_owned(), |reason| format!("{name} ({reason})")),
        )
    };
    let engines: Vec<_> = body.get("unresponsive_engines")?.as_array()?.iter().filter_map(describe).collect();
    (!engines.is_empty()).then(|| one_line(&engines.join(", "), 500))
}
