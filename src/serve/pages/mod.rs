//! The pages for people: set-up, OAuth consent and reports. None has a script or an outside asset.

mod consent;
mod markdown;
mod report;
mod setup;

use askama::Template;
use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use http::{Method, StatusCode};
use sha2::{Digest, Sha256};
use url::form_urlencoded;

use super::access::Incoming;
use super::door::{Door, LARGEST_FORM, Visit};
use super::outgoing::{Outgoing, status_of};
use crate::base::{Failure, FailureKind};

/// Inline, so that a saved page is complete.
const STYLE: &str = include_str!("templates/style.css");

pub struct Pages;

#[async_trait(?Send)]
impl Door for Pages {
    fn owns(&self, _: &str) -> bool {
        true
    }

    async fn serve(&self, visit: &mut Visit<'_>) -> Result<Outgoing, Failure> {
        let form = Form(visit.read_body(LARGEST_FORM, None).await?);
        let (request, visit) = (visit.gate.request, &*visit);
        let path = request.url.path();
        let is_read = matches!(request.method, Method::GET | Method::HEAD);
        let (outcome, referrers) = match (path.strip_prefix("/reports/"), path) {
            // The report's address is its secret.
            (Some(name), _) if is_read => (report::serve(visit, name).await, "no-referrer"),
            // Under no-referrer, a browser would post these pages' forms with `Origin: null`.
            (_, "/authorize") if visit.gate.has_oauth() => {
                (consent::serve(visit, &form).await, "same-origin")
            }
            (_, "/") if is_read => (Ok(setup::show(visit).await), "same-origin"),
            (_, "/sign-in" | "/sign-out" | "/check" | "/delete") if request.method == Method::POST => {
                (setup::act(visit, path, &form).await, "same-origin")
            }
            _ => (Ok(Outgoing::not_found()), "no-referrer"),
        };
        // The consent form ends in a redirect to the client, which `form-action` would stop.
        let forms = if path == "/authorize" { "" } else { "; form-action 'self'" };
        let policy = format!("{}; frame-ancestors 'none'{forms}", content_policy());
        Ok(outcome
            .unwrap_or_else(|failure| self.refuse(request, &failure))
            .with("content-security-policy", &policy)
            .with("referrer-policy", referrers)
            .with("x-robots-tag", "noindex, nofollow"))
    }

    fn refuse(&self, _: &Incoming, failure: &Failure) -> Outgoing {
        let said = match failure.kind {
            FailureKind::NotFound => "There is no such report. It may have been deleted.",
            _ => &failure.message,
        };
        Outgoing::text(status_of(failure), said)
    }

    fn takes_cookies(&self) -> bool {
        true
    }
}

struct Form(Vec<u8>);

impl Form {
    fn field(&self, name: &str) -> String {
        let (_, value) = form_urlencoded::parse(&self.0).find(|(field, _)| field == name).unwrap_or_default();
        value.trim().to_owned()
    }
}

fn content_policy() -> String {
    let style = BASE64_STANDARD.encode(Sha256::digest(STYLE));
    format!("default-src 'none'; style-src 'sha256-{style}'; base-uri 'none'")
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
