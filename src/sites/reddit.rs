//! Reddit refuses servers, and has no route that is open to them. Its page is tried, since a home address may get it.

use url::Url;

use super::site::{Plan, Site, Source, parts};
use crate::extract::View;

const CLOSED: &str = "Reddit is closed to servers: it refuses their requests, and has no open API. \
    Use a search result's snippet, or another source.";

pub struct Reddit;

impl Site for Reddit {
    fn plan(&self, url: &Url, _: View) -> Option<Plan> {
        let (host, _) = parts(url);
        (matches!(host, "reddit.com" | "redd.it") || host.ends_with(".reddit.com"))
            .then(|| Plan { closed: Some(CLOSED), ..Plan::of([Source::Page.way()]) })
    }
}
