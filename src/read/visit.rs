//! One request for a page, and what came of it.

use std::cell::{Cell, RefCell};

use http::{Method, StatusCode};
use url::Url;

use super::cookies::Jar;
use super::guard::{self, Reach};
use super::page::Origin;
use super::parse::{Spooled, parse};
use super::picture::{self, Picture, PictureFormat};
use super::share::Share;
use crate::base::{Failure, FailureKind, domain, failure, header, retry_after};
use crate::extract::{self, Unreadable, View, Wall};
use crate::ports::{HttpError, Request, Response};
use crate::runtime::{Context, Spool};

pub const MOST_REDIRECTS: usize = 10;
const ACCEPT: &str = "text/markdown, text/html;q=0.9, application/pdf;q=0.8, text/plain;q=0.8, */*;q=0.5";

pub enum Found {
    Redirect(String),
    Page(Box<(Origin, Result<Spooled, Wall>)>),
    Picture(Picture),
}

/// Makes all the requests of one read, and holds its cookies.
pub struct Visitor<'a> {
    pub cx: &'a Context,
    pub view: View,
    pub share: Share,
    jar: RefCell<Jar>,
}

impl<'a> Visitor<'a> {
    pub fn new(cx: &'a Context, view: View, share: Share) -> Self {
        Self { cx, view, share, jar: RefCell::default() }
    }

    /// Sends one request, if the guard allows it.
    pub async fn send(
        &self,
        url: &Url,
        mut headers: Vec<(&'static str, String)>,
    ) -> Result<Response, Failure> {
        let public_only = guard::check(url, &self.cx.settings)? == Reach::Public;
        headers.extend(self.jar.borrow().header(url).map(|cookies| ("cookie", cookies)));
        let mut request = Request { method: Method::GET, url: url.clone(), headers, body: None, public_only };
        request.url.set_fragment(None);
        let response = self.cx.send(request, true).await.map_err(|error| broken(url, error))?;
        self.jar.borrow_mut().receive(url, &response.headers, self.cx.clock.now());
        Ok(response)
    }

    /// Asks `target` for the page at `url`.
    pub async fn visit(&self, url: &Url, target: &Url) -> Result<Found, Failure> {
        let response = self.send(target, vec![("accept", ACCEPT.to_owned())]).await?;
        match location(&response) {
            Some(location) => Ok(Found::Redirect(location.to_owned())),
            None => self.receive(url, response).await,
        }
    }

    /// Downloads a reply and reads it as the page at `url`.
    async fn receive(&self, url: &Url, mut response: Response) -> Result<Found, Failure> {
        let (cx, view, host, status) = (self.cx, self.view, domain::host(url), response.status);
        let (succeeded, may_be_wall) =
            ((200..300).contains(&status), matches!(status, 401 | 403 | 429 | 503));
        if !succeeded && !may_be_wall {
            return Err(error_status(cx, host, &response));
        }
        let content_type = header(&response.headers, "content-type").unwrap_or_default();
        let length = header(&response.headers, "content-length").and_then(|length| length.parse().ok());
        let format = Cell::new(None);
        let limit = |opening: &[u8]| {
            format.set(PictureFormat::of(opening).filter(|_| succeeded));
            match format.get() {
                Some(_) if self.share.is_one_of_many => 0,
                Some(_) => picture::size_limit(length),
                None => extract::size_limit(content_type, opening),
            }
        };
        let parsed = match (Spool::download(cx, &mut *response.body, limit).await?, format.get()) {
            (_, Some(format)) if self.share.is_one_of_many => return Err(format.not_text()),
            (Ok(bytes), Some(format)) => return Picture::new(url, format, bytes).map(Found::Picture),
            (Err(HttpError::TooLarge(_)), Some(format)) => return Err(format.too_large()),
            (Ok(spool), None) => Ok(parse(cx, spool, url, content_type, view).await?),
            (Err(error), _) => Err(error),
        };
        // A bot check's own headers say nothing about the page behind it.
        let is_no_store = succeeded && forbids_storing(&response);
        let origin = Origin { url: url.clone(), view, follows_fragment: false, is_no_store, lifetime: None };
        match parsed {
            Ok(Err(Unreadable::Wall(wall))) => Ok(Found::Page((origin, Err(wall)).into())),
            _ if !succeeded => Err(error_status(cx, host, &response)),
            Ok(Ok(spooled)) => Ok(Found::Page((origin, Ok(spooled)).into())),
            Ok(Err(Unreadable::Moved(target))) => Ok(Found::Redirect(target)),
            Ok(Err(reason)) => {
                Err(failure!(Unreadable, "Nothing could be read: {reason}. Try another source."))
            }
            Err(error) => Err(broken(url, error)),
        }
    }

    /// Where a redirect from `url` leads, if the guard allows it.
    pub fn next_hop(&self, url: &Url, location: &str) -> Result<Url, Failure> {
        let mut next = url
            .join(location)
            .map_err(|error| failure!(Unreadable, "The page redirects to a broken address ({error})."))?;
        // As in a browser, the fragment goes along unless the redirect has its own.
        if next.fragment().is_none() {
            next.set_fragment(url.fragment());
        }
        guard::check(&next, &self.cx.settings)
            .map_err(|refusal| refusal.after("The page redirects to a refused address."))?;
        Ok(next)
    }
}

pub fn location(response: &Response) -> Option<&str> {
    header(&response.headers, "location").filter(|_| (300..400).contains(&response.status))
}

pub fn too_many_redirects() -> Failure {
    failure!(
        Unreadable,
        "The page redirects more than the limit of {MOST_REDIRECTS} times. Try its final address."
    )
}

pub fn broken(url: &Url, error: HttpError) -> Failure {
    let host = domain::host(url);
    match error {
        HttpError::UnknownHost => failure!(Invalid, "{host} was not found. Check how its name is spelt."),
        HttpError::Private => failure!(Forbidden, "{host} was not read: {error}."),
        _ if error.may_pass() => {
            failure!(Unavailable, "{host} could not be read: {error}. Check the address, or try again later.")
        }
        _ => failure!(Unreadable, "{host} was not read: {error}."),
    }
}

pub fn forbids_storing(response: &Response) -> bool {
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
