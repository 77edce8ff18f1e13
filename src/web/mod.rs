//! The pages for people: set-up, OAuth consent and reports. None has a script or an outside asset.

mod checks;
mod consent;
mod markdown;
mod report;
mod setup;

use std::rc::Rc;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use http::{Method, StatusCode};
use sha2::{Digest, Sha256};
use url::form_urlencoded;

use crate::access::Gate;
use crate::host::Host;
use crate::outgoing::Outgoing;

/// Inline, so that a saved page is complete.
const STYLE: &str = include_str!("templates/style.css");

pub struct Visit<'a> {
    pub host: &'a Rc<Host>,
    pub gate: Gate<'a>,
    pub form: &'a [u8],
    pub has_oauth: bool,
}

impl Visit<'_> {
    fn field(&self, name: &str) -> String {
        form_urlencoded::parse(self.form)
            .find(|(field, _)| field == name)
            .map(|(_, value)| value.trim().to_owned())
            .unwrap_or_default()
    }
}

pub async fn serve(visit: &Visit<'_>) -> Outgoing {
    let request = visit.gate.request;
    let path = request.url.path();
    let is_read = matches!(request.method, Method::GET | Method::HEAD);
    let (response, referrers) = match (path.strip_prefix("/reports/"), path) {
        // The report's address is its secret.
        (Some(name), _) if is_read => (report::serve(visit, name).await, "no-referrer"),
        // Under no-referrer, a browser would post these pages' forms with `Origin: null`.
        (_, "/authorize") if visit.has_oauth => (consent::serve(visit).await, "same-origin"),
        (_, "/") if is_read => (setup::show(visit).await, "same-origin"),
        (_, "/sign-in" | "/sign-out" | "/check" | "/delete") if request.method == Method::POST => {
            (setup::act(visit, path).await, "same-origin")
        }
        _ => (
            Outgoing::text(
                StatusCode::NOT_FOUND,
                "Not found. The MCP endpoint is /mcp, and the set-up page is /.",
            ),
            "no-referrer",
        ),
    };
    // The consent form ends in a redirect to the client, which `form-action` would stop.
    let forms = if path == "/authorize" { "" } else { "; form-action 'self'" };
    let policy = format!("{}; frame-ancestors 'none'{forms}", content_policy());
    response
        .with("content-security-policy", &policy)
        .with("referrer-policy", referrers)
        .with("x-robots-tag", "noindex, nofollow")
}

fn content_policy() -> String {
    format!(
        "default-src 'none'; style-src 'sha256-{}'; base-uri 'none'",
        BASE64_STANDARD.encode(Sha256::digest(STYLE))
    )
}

fn page(status: StatusCode, template: &impl Template) -> Outgoing {
    match template.render() {
        Ok(html) => Outgoing::typed(status, "text/html; charset=utf-8", html),
        Err(error) => Outgoing::text(
            StatusCode::INTERNAL_SERVER_ERROR,
            &format!("The page could not be rendered: {error}"),
        ),
    }
}
