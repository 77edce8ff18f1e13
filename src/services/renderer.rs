//! The client of a Browser Rendering `/content` endpoint.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::exchange::{LARGEST_PAGE_REPLY, Message, Refusal, Service};
use crate::context::Context;
use crate::failure::Failure;
use crate::settings::Endpoint;
use crate::spend::Spend;

const DEADLINE: Duration = Duration::from_secs(25);

pub struct Rendered {
    pub html: String,
    /// The page's own status and final address, where the renderer reports them.
    pub status: Option<u64>,
    pub final_url: Option<Url>,
}

pub async fn render(cx: &Context, endpoint: &Endpoint, url: &Url) -> Result<Rendered, Failure> {
    let request = json!({
        "url": url,
        "gotoOptions": { "waitUntil": "networkidle2", "timeout": 20_000 },
        "rejectResourceTypes": ["image", "media", "font"],
    });
    call(cx, endpoint, &request).await
}

/// Renders a line of HTML, which proves the address and the token without visiting any site.
pub async fn check(cx: &Context, endpoint: &Endpoint) -> Result<(), Failure> {
    call(cx, endpoint, &json!({ "html": "<p>Ibid</p>" })).await.map(drop)
}

async fn call(cx: &Context, endpoint: &Endpoint, request: &Value) -> Result<Rendered, Failure> {
    let service = Service { cx, endpoint, name: "The renderer", url_setting: "RENDER_URL" };
    let attempt = async || {
        let explain = |refusal: &Refusal| {
            service.refusal(refusal, "Check RENDER_URL and RENDER_TOKEN, or try again later.")
        };
        let message =
            Message { price: Some(Spend::SEARCH), ..Message::new(endpoint.base.clone(), Some(request)) };
        let mut body = service.json(service.send(message, explain).await?.body, LARGEST_PAGE_REPLY).await?;
        if body.get("success") == Some(&Value::Bool(false)) {
            return Err(explain(&Refusal::new(200, body)));
        }
        let Some(Value::String(html)) = body.get_mut("result").map(Value::take) else {
            return Err(service.wrong_shape());
        };
        let final_url =
            body.pointer("/meta/finalUrl").and_then(Value::as_str).and_then(|url| Url::parse(url).ok());
        Ok(Rendered { html, status: body.pointer("/meta/status").and_then(Value::as_u64), final_url })
    };
    service.persist(DEADLINE, attempt).await
}
