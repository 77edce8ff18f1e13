//! Calls to Tavily's API, and its extraction of pages that need a browser.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::exchange::{ErrorResponse, FailedAttempt, Message, Retry, Service};
use crate::base::{Failure, Spend, failure, one_line};
use crate::ports::Body;
use crate::runtime::{Context, Spool};
use crate::settings::{Endpoint, ProviderSettings, Setting};

const EXTRACT_DEADLINE: Duration = Duration::from_secs(20);
pub const SETTINGS: ProviderSettings = ProviderSettings {
    key: Some(Setting {
        name: "TAVILY_API_KEY",
        default: "",
        meaning: "Your Tavily key, for search and for pages that need a browser.",
    }),
    url: Setting { name: "TAVILY_BASE_URL", default: "https://api.tavily.com", meaning: "Where Tavily is." },
    is_default: true,
};

/// The page's title and Markdown.
pub async fn extract(cx: &Context, endpoint: &Endpoint, url: &Url) -> Result<(String, Spool), Failure> {
    let request = json!({ "urls": [url], "format": "markdown", "extract_depth": "advanced", "timeout": 15 });
    let read = async |service: &Service, reply| service.page_in_json(reply, "/results/0/raw_content").await;
    let (markdown, rest) = call(cx, endpoint, "/extract", &request, EXTRACT_DEADLINE, read).await?;
    let field = |pointer| rest.pointer(pointer).and_then(Value::as_str);
    let markdown = markdown.ok_or_else(|| {
        let reason = cx.settings.redact(field("/failed_results/0/error").unwrap_or("no text"));
        failure!(Unreadable, "Tavily could not read it either ({}).", one_line(&reason, 200))
    })?;
    Ok((field("/results/0/title").unwrap_or_default().to_owned(), markdown))
}

/// What `read` takes out of the reply, and the rest of it, which has a list of results.
pub async fn call<T>(
    cx: &Context,
    endpoint: &Endpoint,
    path: &str,
    body: &Value,
    limit: Duration,
    read: impl AsyncFn(&Service, Box<dyn Body>) -> Result<(T, Value), FailedAttempt>,
) -> Result<(T, Value), Failure> {
    let keyless = endpoint.authorization.is_none();
    let headers: &[_] = if keyless { &[("x-tavily-access-mode", "keyless")] } else { &[] };
    let service = Service { cx, endpoint, name: "Tavily", url_setting: SETTINGS.url.name };
    let attempt = async || {
        let price = (!keyless).then_some(Spend::SEARCH);
        let message = Message { headers, price, ..Message::new(endpoint.url(path), Some(body)) };
        let accepted = service.send(message, |reply| refusal(&service, reply, keyless)).await?;
        let (taken, rest) = read(&service, accepted.body).await?;
        let has_results = rest.get("results").is_some_and(Value::is_array);
        if has_results { Ok((taken, rest)) } else { Err(service.wrong_shape()) }
    };
    service.persist(limit, attempt).await
}

fn refusal(service: &Service, reply: &ErrorResponse, keyless: bool) -> FailedAttempt {
    match reply.status {
        // The body of this refusal holds sign-up and payment prompts, which a model must not be handed.
        401..=403 | 429 | 432 | 433 if keyless => FailedAttempt {
            failure: failure!(
                OverLimit,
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
