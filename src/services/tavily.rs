//! The Tavily client: search, and extraction of pages that need a browser.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::exchange::{Message, Refusal, Retry, Service, Trouble};
use super::{Filters, Hit, Hits};
use crate::context::Context;
use crate::domain::Domain;
use crate::evidence::{Budget, prefix};
use crate::failure::{Failure, failure};
use crate::ports::Body;
use crate::settings::Endpoint;
use crate::spend::Spend;
use crate::spool::Spool;
use crate::text::one_line;

const LONGEST_QUERY: usize = 400;
const EXTRACT_DEADLINE: Duration = Duration::from_secs(20);
/// A search costs the same however many results it gives, and filters thin them out.
const MOST_RESULTS: usize = 20;

pub async fn search(
    cx: &Context,
    endpoint: &Endpoint,
    query: &str,
    filters: &Filters,
    limit: Duration,
) -> Result<Hits, Failure> {
    let sent = prefix(query, Budget::chars(LONGEST_QUERY));
    // Tavily knows hosts only, so excluding a path there would exclude its whole host.
    let excluded = filters.exclude_domains.iter().filter(|domain| domain.to_string() == domain.host);
    let mut body = json!({
        "query": sent,
        "max_results": MOST_RESULTS,
        "time_range": filters.time_range,
        "language": filters.language.as_deref().map(language),
        "include_published_date": true,
        "include_domains": hosts(filters.include_domains.iter()),
        "exclude_domains": hosts(excluded),
    });
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    let read = async |service: &Service, reply| service.json(reply).await.map(|reply| ((), reply));
    let ((), reply) = call(cx, endpoint, "/search", &body, limit, read).await?;
    let results = reply.get("results").and_then(Value::as_array).into_iter().flatten();
    let shortened =
        format!("Tavily takes {LONGEST_QUERY} characters at most, so it searched for the query's opening.");
    Ok(Hits {
        hits: results.filter_map(|result| Hit::read(result, "published_date")).collect(),
        warnings: (sent.len() < query.len()).then_some(shortened).into_iter().collect(),
        answers: Vec::new(),
    })
}

/// Tavily's codes have no region, except those for the two ways of writing Chinese.
fn language(code: &str) -> &str {
    match code.split_once('-').unwrap_or((code, "")) {
        ("zh", "TW" | "HK" | "MO") => "zh-tw",
        ("zh", _) => "zh-cn",
        (language, _) => language,
    }
}

fn hosts<'a>(domains: impl Iterator<Item = &'a Domain>) -> Option<Vec<&'a str>> {
    Some(domains.map(|domain| domain.host.as_str()).collect::<Vec<_>>()).filter(|hosts| !hosts.is_empty())
}

/// The page's title and Markdown.
pub async fn extract(cx: &Context, endpoint: &Endpoint, url: &Url) -> Result<(String, Spool), Failure> {
    let request = json!({ "urls": [url], "format": "markdown", "extract_depth": "advanced", "timeout": 15 });
    let read = async |service: &Service, reply| service.page_in_json(reply, "/results/0/raw_content").await;
    let (markdown, rest) = call(cx, endpoint, "/extract", &request, EXTRACT_DEADLINE, read).await?;
    let field = |pointer| rest.pointer(pointer).and_then(Value::as_str);
    let markdown = markdown.ok_or_else(|| {
        let reason = field("/failed_results/0/error").unwrap_or("no text");
        failure!("Tavily could not read it either ({}).", one_line(&cx.settings.redact(reason), 200))
    })?;
    Ok((field("/results/0/title").unwrap_or_default().to_owned(), markdown))
}

/// What `read` takes out of the reply, and the rest of it, which has a list of results.
async fn call<T>(
    cx: &Context,
    endpoint: &Endpoint,
    path: &str,
    body: &Value,
    limit: Duration,
    read: impl AsyncFn(&Service, Box<dyn Body>) -> Result<(T, Value), Trouble>,
) -> Result<(T, Value), Failure> {
    let keyless = endpoint.authorization.is_none();
    let headers: &[_] = if keyless { &[("x-tavily-access-mode", "keyless")] } else { &[] };
    let service = Service { cx, endpoint, name: "Tavily", url_setting: "TAVILY_BASE_URL" };
    let attempt = async || {
        let price = (!keyless).then_some(Spend::SEARCH);
        let message = Message { headers, price, ..Message::new(endpoint.url(path), Some(body)) };
        let accepted = service.send(message, |reply| refusal(&service, reply, keyless)).await?;
        let (taken, rest) = read(&service, accepted.body).await?;
        if rest.get("results").is_some_and(Value::is_array) {
            Ok((taken, rest))
        } else {
            Err(service.wrong_shape())
        }
    };
    service.persist(limit, attempt).await
}

fn refusal(service: &Service, reply: &Refusal, keyless: bool) -> Trouble {
    match reply.status {
        // The body of this refusal holds sign-up and payment prompts, which a model must not be handed.
        401..=403 | 429 | 432 | 433 if keyless => Trouble {
            failure: failure!(
                "Tavily's keyless mode has reached its limit (HTTP {}). Set TAVILY_API_KEY or SEARXNG_BASE_URL, or try later.",
                reply.status
            ),
            retry: Retry::Never,
        },
        401 | 403 => service.refusal(reply, "It refused the key: check TAVILY_API_KEY."),
        432 | 433 => service.refusal(
            reply,
            "The credits for TAVILY_API_KEY are used up: raise the plan's limit, or set SEARXNG_BASE_URL.",
        ),
        429 => service.refusal(reply, "Its rate limit was reached: try again shortly."),
        400 | 422 => service.refusal(reply, "Change the query or the filters."),
        _ => service.refusal(reply, "Try again, or check TAVILY_BASE_URL."),
    }
}
