//! What a site reader provides.

use url::Url;

use super::service::{Pause, Reply, Service, Stop};
use super::writer::Written;
use crate::base::domain;
use crate::extract::View;

pub trait Site {
    /// How to read `url`, or `None` if it is not this reader's.
    fn plan(&self, url: &Url, view: View) -> Option<Plan>;

    /// Writes the document for a plan with [`Source::Service`]. `None` if the address has no such plan.
    fn read(&self, _service: &Service) -> Option<Result<Written, Stop>> {
        None
    }

    /// The rest that the service asks for in `reply`.
    fn pause(&self, _service: &Service, _reply: &Reply) -> Option<Pause> {
        None
    }

    /// Where the whole work is, if the page at `url` only sums it up.
    fn whole_work(&self, _url: &Url) -> Option<Url> {
        None
    }
}

#[derive(Default)]
pub struct Plan {
    /// Tried in order, until one gives a text.
    pub ways: Vec<Way>,
    /// Another `#fragment` gives another text.
    pub follows_fragment: bool,
    /// Said in place of the cause when nothing could be read.
    pub closed: Option<&'static str>,
}

pub struct Way {
    pub source: Source,
    /// What its text may lack. It becomes a notice, after the reason why the way before it failed.
    pub caveat: Option<String>,
}

pub enum Source {
    /// [`Site::read`].
    Service,
    /// The address itself.
    Page,
    /// The same file at another address.
    Mirror(Url),
    /// Another page, under its own address.
    Other(Url),
}

impl Source {
    pub fn way(self) -> Way {
        Way { source: self, caveat: None }
    }

    pub fn with_caveat(self, caveat: impl Into<String>) -> Way {
        Way { source: self, caveat: Some(caveat.into()) }
    }
}

impl Plan {
    pub fn of(ways: impl Into<Vec<Way>>) -> Self {
        Self { ways: ways.into(), ..Self::default() }
    }

    /// The service, or else the page, which may lack what `lacks` names. The views that choose nothing are a way
    /// round the reader, so for them the page comes first.
    pub fn service_or_page(view: View, lacks: &str) -> Self {
        let page = Source::Page.with_caveat(format!("This is the page itself, which may lack {lacks}."));
        match view {
            View::Main | View::Text | View::Linked => Self::of([Source::Service.way(), page]),
            View::Full | View::Links | View::Guide => {
                Self::of([page, Source::Service.with_caveat("This is from the site's API instead.")])
            }
        }
    }
}

/// The host without `www.`, and the parts of the path that are not empty. A port of its own makes it another site.
pub fn parts(url: &Url) -> (&str, Vec<&str>) {
    let host = if url.port().is_none() { domain::host(url) } else { "" };
    (
        host.strip_prefix("www.").unwrap_or(host),
        url.path().split('/').filter(|part| !part.is_empty()).collect(),
    )
}

pub fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(given, _)| given == name).map(|(_, value)| value.into_owned())
}

/// Whether `text` is a name or an id that can stand in a path as it is.
pub fn is_name(text: &str) -> bool {
    (1..=200).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        && !matches!(text, "." | "..")
}
