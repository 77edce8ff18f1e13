//! One request for a page, and what came of it.

use http::{Method, StatusCode};
use url::Url;

use super::guard::{self, Reach};
use super::page::Origin;
use super::parse::{Spooled, parse};
use crate::base::{Failure, FailureKind, domain, failure, header, retry_after};
use crate::extract::{self, Unreadable, View, Wall};
use crate::ports::{HttpError, Request, Response};
use crate::runtime::{Context, Spool};

const ACCEPT: &str = "text/markdown, text/html;q=0.9, application/pdf;q=0.8, text/plain;q=0.8, */*;q=0.5";

pub enum Found {
    Redirect(String),
    Page(Box<(Origin, Result<Spooled, Wall>)>),
}

/// Asks `target`, if the guard allows it, for the page at `url`.
pub async fn visit(cx: &Context, url: &Url, mut target: Url, view: View) -> Result<Found, Failure> {
    let reach = guard::check(&target, &cx.settings)?;
    let host = domain::host(url);
    let broken = |error: HttpError| match error {
        HttpError::UnknownHost => {
            failure!(Invalid, "{host} was not found. Check how its name is spelt.")
        }
        HttpError::Private => failure!(Forbidden, "{host} was not read: {error}."),
        _ if error.may_pass() => {
            failure!(Unavailable, "{host} could not be read: {error}. Check the address, or try again later.")
        }
        _ => failure!(Unreadable, "{host} was not read: {error}."),
    };
    target.set_fragment(None);
    let headers = vec![("accept", ACCEPT.to_owned())];
    let public_only = reach == Reach::Public;
    let request = Request { method: Method::GET, url: target, headers, body: None, public_only };
    let mut response = cx.send(request, true).await.map_err(broken)?;
    let status = response.status;
    if let (300..=399, Some(location)) = (status, header(&response.headers, "location")) {
        return Ok(Found::Redirect(location.to_owned()));
    }
    let (succeeded, may_be_wall) = ((200..300).contains(&status), matches!(status, 401 | 403 | 429 | 503));
    if !succeeded && !may_be_wall {
        return Err(error_status(cx, host, &response));
    }
    let content_type = header(&response.headers, "content-type").unwrap_or_default();
    let limit = |opening: &[u8]| extract::size_limit(content_type, opening);
    let parsed = match Spool::download(cx, &mut *response.body, limit).await? {
        Ok(spool) => Ok(parse(cx, spool, url, content_type, view).await?),
        Err(error) => Err(error),
    };
    // A bot check's own headers say nothing about the page behind it.
    let is_no_store = succeeded && forbids_storing(&response);
    let origin = Origin { url: url.clone(), view, follows_fragment: false, is_no_store };
    match parsed {
        Ok(Err(Unreadable::Wall(wall))) => Ok(Found::Page((origin, Err(wall)).into())),
        _ if !succeeded => Err(error_status(cx, host, &response)),
        Ok(Ok(spooled)) => Ok(Found::Page((origin, Ok(spooled)).into())),
        Ok(Err(Unreadable::Moved(target))) => Ok(Found::Redirect(target)),
        Ok(Err(reason)) => Err(failure!(Unreadable, "Nothing could be read: {reason}. Try another source.")),
        Err(error) => Err(broken(error)),
    }
}

fn forbids_storing(response: &Response) -> bool {
    let values =
        response.headers.get_all("cache-control").into_iter().filter_map(|value| value.to_str().ok());
    values.flat_map(|value| value.split([',', ';'])).any(|rule| rule.trim().eq_ignore_ascii_case("no-store"))
}

fn error_status(cx: &Context, host: &str, response: &Response) -> Failure {
    let status = response.status;
    let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    let may_pass = matches!(status, 408 | 429 | 500..);
    let advice = match (status, retry_after(&response.headers, cx.clock.now())) {
        (_, Some(wait)) => format!("Try again in {} s", wait.as_secs()),
        (404 | 410, _) => "Check the address, or search for the page".to_owned(),
        _ if may_pass => "Try again later".to_owned(),
        _ => "Try another source".to_owned(),
    };
    let message =
        format!("{host} answered HTTP {status} {}. {advice}.", reason.unwrap_or("(unknown status)"));
    Failure { kind: if may_pass { FailureKind::Unavailable } else { FailureKind::Unreadable }, message }
}
