//! Fetches one address, with each redirect going through the guard.

use std::time::Duration;

use url::Url;

use super::page::{Origin, Page};
use super::parse::Spooled;
use super::sites::SITES;
use super::visit::{Found, visit};
use super::{browser, guard, stored};
use crate::base::{Failure, domain, failure};
use crate::extract::{View, Wall};
use crate::runtime::{Context, Usage};

const MOST_REDIRECTS: usize = 10;
const DEADLINE: Duration = Duration::from_secs(20);
/// For a browser as well, and within the minute that clients wait.
const DEADLINE_WITH_BROWSER: Duration = Duration::from_secs(45);

/// Fetches the page and caches it.
pub async fn read_page(cx: &Context, url: &Url, view: View) -> Result<Page, Failure> {
    let (host, seconds) = (domain::host(url), DEADLINE.as_secs());
    let late = || failure!(Unavailable, "{host} did not answer within {seconds} s. Try again later.");
    let deadline = cx.clock.now() + DEADLINE_WITH_BROWSER;
    let (mut origin, found) = cx.within(DEADLINE, follow(cx, url.clone(), view)).await.ok_or_else(late)??;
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

async fn follow(cx: &Context, mut url: Url, view: View) -> Result<(Origin, Result<Spooled, Wall>), Failure> {
    for hop in 0..=MOST_REDIRECTS {
        guard::check(&url, &cx.settings).map_err(|refusal| {
            if hop == 0 { refusal } else { refusal.after("The page redirects to a refused address.") }
        })?;
        let found = match SITES.iter().find_map(|site| site.read(cx, &url, view)) {
            Some(reading) => reading.await,
            None => visit(cx, &url, url.clone(), view).await,
        };
        match found? {
            Found::Page(page) => return Ok(*page),
            Found::Redirect(target) => {
                let mut next = url.join(&target).map_err(|error| {
                    failure!(Unreadable, "The page redirects to a broken address ({error}).")
                })?;
                // As in a browser, the fragment goes along unless the redirect has its own.
                if next.fragment().is_none() {
                    next.set_fragment(url.fragment());
                }
                url = next;
            }
        }
    }
    Err(failure!(
        Unreadable,
        "The page redirects more than the limit of {MOST_REDIRECTS} times. Try its final address."
    ))
}
