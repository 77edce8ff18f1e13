//! Fetches one address: each redirect through the guard, and a browser for pages behind a wall.

use std::time::Duration;

use http::{Method, StatusCode};
use url::Url;

use super::guard::{self, Reach};
use crate::context::Context;
use crate::domain;
use crate::extract::{Document, Source, Unreadable, Wall};
use crate::failure::{Failure, failure};
use crate::ports::{HttpError, Request, Response};
use crate::services::{header, renderer, retry_after, tavily};

const MOST_REDIRECTS: usize = 10;
const DEADLINE: Duration = Duration::from_secs(20);
const ACCEPT: &str = "text/markdown, text/html;q=0.9, application/pdf;q=0.8, text/plain;q=0.8, */*;q=0.5";

enum Found {
    Document(Document),
    Redirect(String),
    Wall(Wall),
}

/// The document, and the address where it was found.
pub async fn fetch(cx: &Context, url: &Url) -> Result<(Url, Document), Failure> {
    let late =
        || failure!("{} did not answer within {} s. Try again later.", domain::host(url), DEADLINE.as_secs());
    cx.within(DEADLINE + DEADLINE, async {
        match cx.within(DEADLINE, follow(cx, url.clone())).await.ok_or_else(late)?? {
            (url, Ok(document)) => Ok((url, document)),
            (url, Err(wall)) => past_wall(cx, &url, wall).await.map(|document| (url, document)),
        }
    })
    .await
    .ok_or_else(|| {
        failure!(
            "The page needs a browser, and the renderer or Tavily did not answer in time. Try again later."
        )
    })?
}

async fn follow(cx: &Context, mut url: Url) -> Result<(Url, Result<Document, Wall>), Failure> {
    for hop in 0..=MOST_REDIRECTS {
        let reach = guard::check(&url, &cx.settings).map_err(|refusal| {
            if hop == 0 { refusal } else { failure!("The page redirects to a refused address. {refusal}") }
        })?;
        match visit(cx, &url, reach).await? {
            Found::Document(document) => return Ok((url, Ok(document))),
            Found::Wall(wall) => return Ok((url, Err(wall))),
            Found::Redirect(target) => {
                url = url
                    .join(&target)
                    .map_err(|error| failure!("The page redirects to a broken address ({error})."))?;
            }
        }
    }
    Err(failure!("The page redirects more than the limit of {MOST_REDIRECTS} times. Try its final address."))
}

async fn visit(cx: &Context, url: &Url, reach: Reach) -> Result<Found, Failure> {
    let host = domain::host(url);
    let broken = |error: HttpError| match error {
        HttpError::Connection(_) => {
            failure!("{host} could not be read: {error}. Check the address, or try again later.")
        }
        _ => failure!("{host} was not read: {error}."),
    };
    let mut target = raw_file(url).unwrap_or_else(|| url.clone());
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
    match response.body.document(url.as_str(), content_type).await {
        Ok(Err(Unreadable::Wall(wall))) => Ok(Found::Wall(wall)),
        _ if !succeeded => Err(error_status(cx, host, &response)),
        Ok(Ok(document)) => Ok(Found::Document(document)),
        Ok(Err(Unreadable::Moved(target))) => Ok(Found::Redirect(target)),
        Ok(Err(reason)) => Err(failure!("Nothing could be read: {reason}. Try another source.")),
        Err(error) => Err(broken(error)),
    }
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

async fn past_wall(cx: &Context, url: &Url, wall: Wall) -> Result<Document, Failure> {
    let outcome = if guard::check(url, &cx.settings)? == Reach::Private {
        Err(failure!("A private host is never sent to RENDER_URL or to Tavily (TAVILY_API_KEY)."))
    } else {
        through_browser(cx, url).await
    };
    outcome.map_err(|reason| failure!("The page is {wall}, not content. {reason}"))
}

async fn through_browser(cx: &Context, url: &Url) -> Result<Document, Failure> {
    let parse = |content_type, text: &str| {
        let parsed = cx.http.parse(Source { url: url.as_str(), content_type, bytes: text.as_bytes() });
        parsed.map_err(|reason| failure!("In a browser too, {reason}. Try another source."))
    };
    if let Some(endpoint) = &cx.settings.renderer {
        let rendered = renderer::render(cx, endpoint, url).await?;
        if let Some(status) = rendered.status.filter(|status| *status >= 400) {
            return Err(failure!("The renderer got HTTP {status} from it. Try another source."));
        }
        if rendered.final_url.is_some_and(|url| guard::check(&url, &cx.settings) != Ok(Reach::Public)) {
            return Err(failure!("In the renderer it redirects to a refused address."));
        }
        parse("text/html; charset=utf-8", &rendered.html)
    } else if let Some(endpoint) = cx.settings.paid_tavily() {
        let (title, markdown) = tavily::extract(cx, endpoint, url).await?;
        let document = parse("text/markdown; charset=utf-8", &markdown)?;
        Ok(if title.is_empty() { document } else { Document { title, ..document } })
    } else {
        Err(failure!("To read such pages through a browser, set RENDER_URL or TAVILY_API_KEY."))
    }
}
