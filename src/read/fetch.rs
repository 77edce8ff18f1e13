//! Fetches one address, with each redirect going through the guard.

use std::time::Duration;

use url::Url;

use super::page::{Origin, Page};
use super::parse::Spooled;
use super::sites::SITES;
use super::visit::{Found, MOST_REDIRECTS, Visitor, too_many_redirects};
use super::{browser, guard, stored};
use crate::base::{Failure, domain, failure};
use crate::extract::{View, Wall};
use crate::runtime::{Context, Usage};

const DEADLINE: Duration = Duration::from_secs(20);
/// For a browser as well, and within the minute that clients wait.
const DEADLINE_WITH_BROWSER: Duration = Duration::from_secs(45);

/// Fetches the page and caches it.
pub async fn read_page(cx: &Context, url: &Url, view: View) -> Result<Page, Failure> {
    let (host, seconds) = (domain::host(url), DEADLINE.as_secs());
    let late = || failure!(Unavailable, "{host} did not answer within {seconds} s. Try again later.");
    let deadline = cx.clock.now() + DEADLINE_WITH_BROWSER;
    let visitor = Visitor::new(cx, view);
    let (mut origin, found) = cx.within(DEADLINE, follow(&visitor, url.clone())).await.ok_or_else(late)??;
    let Spooled { about, spool, text_bytes } = match found {
        Ok(spooled) => spooled,
        Err(wall) => cx.within(cx.until(deadline), browser::past_wall(cx, &mut origin, wall)).await.ok_or_else(|| {
            failure!(Unavailable, "The page needs a browser, and the renderer or Tavily did not answer in time. Try again later.")
        })??,
    };
    origin.follows_fragment |= about.pages.is_some();
    let page = Page::new(origin, about, spool, text_bytes, cx.clock.now())?;
    cx.record(Usage { pages_read: 1, ..Usage::default() });
    stored::store(cx, url, &page);
    Ok(page)
}

async fn follow(visitor: &Visitor<'_>, mut url: Url) -> Result<(Origin, Result<Spooled, Wall>), Failure> {
    guard::check(&url, &visitor.cx.settings)?;
    for _ in 0..=MOST_REDIRECTS {
        let found = match SITES.iter().find_map(|site| site.read(visitor, &url)) {
            Some(reading) => reading.await,
            None => visitor.visit(&url, &url).await,
        };
        match found? {
            Found::Page(page) => return Ok(*page),
            Found::Redirect(location) => url = visitor.next_hop(&url, &location)?,
        }
    }
    Err(too_many_redirects())
}
