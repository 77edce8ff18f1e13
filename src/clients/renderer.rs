//! The client of a Browser Rendering `/content` endpoint.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::exchange::{ErrorResponse, FailedAttempt, Message, Retry, Service};
use crate::base::{Failure, FailureKind, Spend};
use crate::runtime::{Context, Spool};
use crate::settings::Endpoint;

const DEADLINE: Duration = Duration::from_secs(25);
const TRY_ANOTHER: &str = "Try again later, or try another source.";
const CHECK_SETTINGS: &str = "Check RENDER_URL and RENDER_TOKEN.";
const LIMITED: &str = "Its limit was reached: the free plan allows a page in 10 s, and 10 minutes a day. \
                       Try again later; with TAVILY_API_KEY set, Tavily reads such pages meanwhile.";

pub struct Rendered {
    pub html: Spool,
    /// The page's own status and final address, where the renderer reports them.
    pub status: Option<u64>,
    pub final_url: Option<Url>,
}

/// With a fallback, a rate limit is not waited out.
pub async fn render(
    cx: &Context,
    endpoint: &Endpoint,
    url: &Url,
    has_fallback: bool,
) -> Result<Rendered, Failure> {
    let request = json!({
        "url": url,
        "gotoOptions": { "waitUntil": "networkidle2", "timeout": 20_000 },
        "rejectResourceTypes": ["image", "media", "font"],
    });
    call(cx, endpoint, &request, has_fallback).await
}

/// Renders a line of HTML, which proves the address and the token without visiting any site.
pub async fn check(cx: &Context, endpoint: &Endpoint) -> Result<(), Failure> {
    call(cx, endpoint, &json!({ "html": "<p>Ibid</p>" }), false).await.map(drop)
}

async fn call(
    cx: &Context,
    endpoint: &Endpoint,
    request: &Value,
    has_fallback: bool,
) -> Result<Rendered, Failure> {
    let service = Service { cx, endpoint, name: "The renderer", url_setting: "RENDER_URL" };
    let explain = |refusal: &ErrorResponse| match refusal.status {
        429 if has_fallback => {
            FailedAttempt { retry: Retry::Never, ..service.refusal(refusal, "Its limit was reached.") }
        }
        429 => service.refusal(refusal, LIMITED),
        422 => service.refusal(refusal, TRY_ANOTHER).of_kind(FailureKind::Unreadable),
        200 | 500.. => service.refusal(refusal, TRY_ANOTHER),
        400 | 413 => service.refusal(refusal, CHECK_SETTINGS).of_kind(FailureKind::Misconfigured),
        _ => service.refusal(refusal, CHECK_SETTINGS),
    };
    let attempt = async || {
        let message =
            Message { price: Some(Spend::SEARCH), ..Message::new(endpoint.base.clone(), Some(request)) };
        let (html, rest) =
            service.page_in_json(service.send(message, explain).await?.body, "/result").await?;
        if rest.get("success") == Some(&Value::Bool(false)) {
            return Err(explain(&ErrorResponse::new(200, rest)));
        }
        let final_url =
            rest.pointer("/meta/finalUrl").and_then(Value::as_str).and_then(|url| Url::parse(url).ok());
        let html = html.ok_or_else(|| service.wrong_shape())?;
        Ok(Rendered { html, status: rest.pointer("/meta/status").and_then(Value::as_u64), final_url })
    };
    service.persist(DEADLINE, attempt).await
}
