//! The set-up page, and what a local or signed-in user can do on it.

use askama::Template;
use http::StatusCode;
use serde_json::json;

use super::checks::{Check, checks};
use super::{Visit, page};
use crate::access::{Denial, session};
use crate::context::Context;
use crate::failure::Failure;
use crate::outgoing::Outgoing;
use crate::research::{Listing, client};
use crate::spend::Spend;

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

async fn owner(visit: &Visit<'_>) -> Result<String, Denial> {
    let gate = &visit.gate;
    match session::holder(visit.host, gate.request, gate.keys).await.map_err(Denial::Unavailable)? {
        Some(key) => Ok(key.name.clone()),
        None => gate.caller().await,
    }
}

fn render(
    visit: &Visit,
    status: StatusCode,
    dashboard: Option<Dashboard>,
    problem: Option<String>,
) -> Outgoing {
    let endpoint = format!("{}/mcp", visit.gate.request.origin());
    page(status, &SetupPage { endpoint, needs_key: !visit.gate.keys.is_empty(), problem, dashboard })
}

fn refuse(visit: &Visit, denial: &Denial) -> Outgoing {
    let (status, problem) = denial.explain();
    render(visit, status, None, Some(problem))
}

fn set_cookie(visit: &Visit, cookie: Result<String, Failure>) -> Outgoing {
    match cookie {
        Ok(cookie) => Outgoing::redirect("/").with("set-cookie", &cookie),
        Err(failure) => refuse(visit, &Denial::Unavailable(failure)),
    }
}

async fn service_checks(visit: &Visit<'_>, owner: &str, live: bool) -> Result<Vec<Check>, Failure> {
    let cx = Context::new(visit.host, owner);
    if live {
        cx.meter.reserve(Spend::CALL).await?;
    }
    Ok(checks(&cx, live).await)
}

async fn dashboard(visit: &Visit<'_>, owner: String, live: bool) -> Outgoing {
    let settings = &visit.host.settings;
    let offset = visit
        .gate
        .request
        .url
        .query_pairs()
        .find(|(name, _)| name == "offset")
        .and_then(|(_, offset)| offset.parse().ok());
    let gathered = async {
        let checks = service_checks(visit, &owner, live).await?;
        let listing = client::list(visit.host, &owner, offset.unwrap_or_default(), REPORTS_A_PAGE).await?;
        Ok::<_, Failure>(Dashboard { owner, checks, listing, limits: settings.quotas() })
    };
    match gathered.await {
        Ok(dashboard) => render(visit, StatusCode::OK, Some(dashboard), None),
        Err(failure) => render(visit, StatusCode::OK, None, Some(failure.0)),
    }
}

pub async fn show(visit: &Visit<'_>) -> Outgoing {
    match owner(visit).await {
        Ok(owner) => dashboard(visit, owner, false).await,
        Err(denial @ (Denial::NotOwner | Denial::Unavailable(_))) => refuse(visit, &denial),
        Err(_) => render(visit, StatusCode::OK, None, None),
    }
}

pub async fn act(visit: &Visit<'_>, path: &str) -> Outgoing {
    let request = visit.gate.request;
    // Another port of the same host is the same site, so `SameSite` alone would let it post here.
    if request.header("origin").is_some_and(|origin| origin != request.origin()) {
        return Outgoing::text(StatusCode::FORBIDDEN, "This form works only from the set-up page itself.");
    }
    match (path, owner(visit).await) {
        ("/sign-in", _) => match visit.gate.check_key(&visit.field("key")).await {
            Ok(key) => set_cookie(visit, session::begin(visit.host, request, key).await),
            Err(denial) => refuse(visit, &denial),
        },
        ("/sign-out", _) => set_cookie(visit, session::end(visit.host, request, visit.gate.keys).await),
        (_, Err(denial)) => refuse(visit, &denial),
        ("/delete", Ok(owner)) => {
            match async { client::delete(visit.host, &owner, &client::parse_id(&visit.field("id"))?).await }
                .await
            {
                Ok(()) => Outgoing::redirect("/#reports"),
                Err(failure) => Outgoing::text(StatusCode::NOT_FOUND, &failure.0),
            }
        }
        (_, Ok(owner)) if request.header("accept") == Some("application/json") => {
            match service_checks(visit, &owner, true).await {
                Ok(checks) => Outgoing::json(StatusCode::OK, &json!({ "checks": checks })),
                Err(failure) => Outgoing::text(StatusCode::TOO_MANY_REQUESTS, &failure.0),
            }
        }
        (_, Ok(owner)) => dashboard(visit, owner, true).await,
    }
}
