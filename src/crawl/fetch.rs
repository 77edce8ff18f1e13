//! Fetches one address, with each redirect going through the guard.

use std::time::Duration;

use http::{Method, StatusCode};
use url::Url;

use super::guard::{self, Reach};
use super::page::{Origin, Page};
use super::parse::{Spooled, parse};
use super::{browser, stored};
use crate::context::Context;
use crate::domain;
use crate::extract::{self, Unreadable, Wall};
use crate::failure::{Failure, failure};
use crate::meter::Usage;
use crate::ports::{HttpError, Request, Response};
use crate::services::{header, retry_after};
use crate::spool::Spool;

const MOST_REDIRECTS: usize = 10;
const DEADLINE: Duration = Duration::from_secs(20);
/// For a browser as well, and within the minute that clients wait.
const DEADLINE_WITH_BROWSER: Duration = Duration::from_secs(45);
const ACCEPT: &str = "text/markdown, text/html;q=0.9, application/pdf;q=0.8, text/plain;q=0.8, */*;q=0.5";

enum Found {
    Redirect(String),
    Page(Origin, Result<Spooled, Wall>),
}

/// Fetches the page and caches it.
pub async fn read_page(cx: &Context, url: &Url) -> Result<Page, Failure> {
    let late =
        || failure!("{} did not answer within {} s. Try again later.", domain::host(url), DEADLINE.as_secs());
    let deadline = cx.clock.now() + DEADLINE_WITH_BROWSER;
    let (mut origin, found) = cx.within(DEADLINE, follow(cx, url.clone())).await.ok_or_else(late)??;
    let Spooled { about, spool, text_bytes } = match found {
        Ok(spooled) => spooled,
        Err(wall) => cx.within(cx.until(deadline), browser::past_wall(cx, &mut origin, wall)).await.ok_or_else(|| {
            failure!("The page needs a browser, and the renderer or Tavily did not answer in time. Try again later.")
        })??,
    };
    origin.follows_fragment |= about.pages.is_some();
    let page = Page::new(origin, about, spool, text_bytes, cx.clock.now())?;
    cx.record(Usage { pages_read: 1, ..Usage::default() });
    stored::store(cx, url, &page);
    Ok(page)
}

async fn follow(cx: &Context, mut url: Url) -> Result<(Origin, Result<Spooled, Wall>), Failure> {
    for hop in 0..=MOST_REDIRECTS {
        let checked = guard::check(&url, &cx.settings).and_then(|reach| match raw_file(&url) {
            Some(file) => guard::check(&file, &cx.settings).map(|reach| (file, reach)),
            None => Ok((url.clone(), reach)),
        });
        let (target, reach) = checked.map_err(|refusal| {
            if hop == 0 { refusal } else { failure!("The page redirects to a refused address. {refusal}") }
        })?;
        match visit(cx, &url, target, reach).await? {
            Found::Page(origin, found) => return Ok((origin, found)),
            Found::Redirect(target) => {
                let mut next = url
                    .join(&target)
                    .map_err(|error| failure!("The page redirects to a broken address ({error})."))?;
                // As in a browser, the fragment goes along unless the redirect has its own.
                if next.fragment().is_none() {
                    next.set_fragment(url.fragment());
                }
                url = next;
            }
        }
    }
    Err(failure!("The page redirects more than the limit of {MOST_REDIRECTS} times. Try its final address."))
}

/// Asks `target` for the page at `url`.
async fn visit(cx: &Context, url: &Url, mut target: Url, reach: Reach) -> Result<Found, Failure> {
    let host = domain::host(url);
    let broken = |error: HttpError| match error {
        _ if error == HttpError::unknown_host() => {
            failure!("{host} was not found. Check how its name is spelt.")
        }
        HttpError::Connection(_) => {
            failure!("{host} could not be read: {error}. Check the address, or try again later.")
        }
        _ => failure!("{host} was not read: {error}."),
    };
    target.set_fragment(None);
    let headers = vec![("accept", ACCEPT.to_owned())];
    let request = Request {
        method: Method::GET,
        url: target,
        headers,
        body: None,
        public_only: reach == Reach::Public,
    };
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
        Ok(spool) => Ok(parse(cx, spool, url, content_type).await?),
        Err(error) => Err(error),
    };
    // A bot check's own headers say nothing about the page behind it.
    let is_no_store = succeeded && forbids_storing(&response);
    let origin = Origin { url: url.clone(), follows_fragment: false, is_no_store };
    match parsed {
        Ok(Err(Unreadable::Wall(wall))) => Ok(Found::Page(origin, Err(wall))),
        _ if !succeeded => Err(error_status(cx, host, &response)),
        Ok(Ok(spooled)) => Ok(Found::Page(origin, Ok(spooled))),
        Ok(Err(Unreadable::Moved(target))) => Ok(Found::Redirect(target)),
        Ok(Err(reason)) => Err(failure!("Nothing could be read: {reason}. Try another source.")),
        Err(error) => Err(broken(error)),
    }
}

fn forbids_storing(response: &Response) -> bool {
    let values =
        response.headers.get_all("cache-control").into_iter().filter_map(|value| value.to_str().ok());
    values.flat_map(|value| value.split([',', ';'])).any(|rule| rule.trim().eq_ignore_ascii_case("no-store"))
}

fn error_status(cx: &Context, host: &str, response: &Response) -> Failure {
    let reason = StatusCode::from_u16(response.status).ok().and_then(|status| status.canonical_reason());
    let advice = match (response.status, retry_after(&response.headers, cx.clock.now())) {
        (_, Some(wait)) => format!("Try again in {} s", wait.as_secs()),
        (404 | 410, _) => "Check the address, or search for the page".to_owned(),
        (408 | 429 | 500.., _) => "Try again later".to_owned(),
        _ => "Try another source".to_owned(),
    };
    failure!("{host} answered HTTP {} {}. {advice}.", response.status, reason.unwrap_or("(unknown status)"))
}

/// GitHub's file view is a script around the file, which has a plain address of its own.
fn raw_file(url: &Url) -> Option<Url> {
    let mut segments =
        url.path_segments().filter(|_| matches!(domain::host(url), "github.com" | "www.github.com"))?;
    let (owner, repository, view) = (segments.next()?, segments.next()?, segments.next()?);
    let path = segments.collect::<Vec<_>>().join("/");
    (view == "blob")
        .then(|| Url::parse(&format!("https://raw.githubusercontent.com/{owner}/{repository}/{path}")).ok())?
}
