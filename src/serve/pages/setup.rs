//! The set-up page, and what a local or signed-in user can do on it.

use askama::Template;
use http::StatusCode;
use serde_json::json;

use super::{Form, page};
use crate::api::{Check, checks, jobs};
use crate::base::{Failure, FailureKind, Spend, failure};
use crate::jobs::Listing;
use crate::runtime::Context;
use crate::serve::access::{Gate, session};
use crate::serve::door::Visit;
use crate::serve::outgoing::{Outgoing, status_of};

const REPORTS_A_PAGE: usize = 25;

#[derive(Template)]
#[template(path = "setup.html")]
struct SetupPage {
    endpoint: String,
    needs_key: bool,
    problem: Option<String>,
    dashboard: Option<Dashboard>,
}

struct Dashboard {
    owner: String,
    checks: Vec<Check>,
    listing: Listing,
    limits: Option<Spend>,
}

async fn owner(visit: &Visit<'_>) -> Result<String, Failure> {
    let gate = &visit.gate;
    match session::holder(visit.host, gate.request, gate.keys).await? {
        Some(key) => Ok(key.name.clone()),
        None => gate.caller().await,
    }
}

/// Shows the dashboard, or else the sign-in form with the problem, if any.
fn render(visit: &Visit, status: StatusCode, outcome: Result<Option<Dashboard>, Failure>) -> Outgoing {
    let problem = outcome.as_ref().err().map(|failure| failure.message.clone());
    let dashboard = outcome.unwrap_or_default();
    let endpoint = format!("{}/mcp", visit.gate.request.origin());
    page(status, &SetupPage { endpoint, needs_key: !visit.gate.keys.is_empty(), problem, dashboard })
}

fn sign_in_page(visit: &Visit, failure: Failure) -> Outgoing {
    render(visit, status_of(&failure), Err(failure))
}

async fn dashboard(visit: &Visit<'_>, cx: &Context, live: bool) -> Outgoing {
    let offset = visit.gate.request.url.query_pairs().find(|(name, _)| name == "offset");
    let offset = offset.and_then(|(_, offset)| offset.parse().ok()).unwrap_or_default();
    let gathered = async {
        let (checks, listing) = (checks(cx, live).await?, jobs::list(cx, offset, REPORTS_A_PAGE).await?);
        Ok(Some(Dashboard { owner: cx.owner.to_string(), checks, listing, limits: cx.settings.quotas() }))
    };
    render(visit, StatusCode::OK, gathered.await)
}

pub async fn show(visit: &Visit<'_>) -> Outgoing {
    match owner(visit).await {
        Ok(owner) => dashboard(visit, &Context::new(visit.host, &owner), false).await,
        Err(Failure { kind: FailureKind::Unauthenticated | FailureKind::OverLimit, .. }) => {
            render(visit, StatusCode::OK, Ok(None))
        }
        Err(failure) => sign_in_page(visit, failure),
    }
}

pub async fn act(visit: &Visit<'_>, path: &str, form: &Form) -> Result<Outgoing, Failure> {
    let Gate { host, request, keys, .. } = visit.gate;
    // Another port of the same host is the same site, so `SameSite` alone would let it post here.
    if request.header("origin").is_some_and(|origin| origin != request.origin()) {
        return Err(failure!(Forbidden, "This form works only from the set-up page itself."));
    }
    let cookie = match path {
        "/sign-in" => {
            async { session::begin(host, request, visit.gate.check_key(&form.field("key")).await?).await }
                .await
        }
        "/sign-out" => session::end(host, request, keys).await,
        _ => match owner(visit).await {
            Ok(owner) => return act_as(&Context::new(visit.host, &owner), visit, path, form).await,
            refusal => refusal,
        },
    };
    Ok(match cookie {
        Ok(cookie) => Outgoing::redirect("/").with("set-cookie", &cookie),
        Err(failure) => sign_in_page(visit, failure),
    })
}

async fn act_as(cx: &Context, visit: &Visit<'_>, path: &str, form: &Form) -> Result<Outgoing, Failure> {
    if path == "/delete" {
        jobs::delete(cx, &form.field("id")).await.map(|()| Outgoing::redirect("/#reports"))
    } else if visit.gate.request.header("accept") == Some("application/json") {
        Ok(Outgoing::json(StatusCode::OK, &json!({ "checks": checks(cx, true).await? })))
    } else {
        Ok(dashboard(visit, cx, true).await)
    }
}
