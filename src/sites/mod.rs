//! Sites whose pages are useless to a server, each with its own way of being read. Pure.
//!
//! A reader sends nothing itself. It runs in the sandbox on the replies so far, and either names the requests that
//! it still needs or writes the document. `read` makes those requests and runs it again.

mod arxiv;
mod github;
mod google;
mod hacker_news;
mod reddit;
mod service;
mod site;
mod stack_exchange;
#[cfg(test)]
mod tests;
mod writer;
mod youtube;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::extract::View;
use service::Service;
use site::Site;

pub use service::{Answer, Ask, Pause, Progress, Received, Signing, Stop};
pub use site::{Plan, Source, Way};
pub use writer::{MAKESHIFT_LIFETIME, Written};

const SITES: &[&dyn Site] = &[
    &arxiv::Arxiv,
    &github::GitHub,
    &google::Google,
    &hacker_news::HackerNews,
    &reddit::Reddit,
    &stack_exchange::StackExchange,
    &youtube::YouTube,
];

/// How `url` is read, if not simply as a page.
pub fn plan(url: &Url, view: View) -> Option<Plan> {
    SITES.iter().find_map(|site| site.plan(url, view))
}

/// The address of the whole work, if the page at `url` only sums it up.
pub fn whole_work(url: &Url) -> Option<Url> {
    SITES.iter().find_map(|site| site.whole_work(url))
}

/// What one run of a reader came to.
#[derive(Serialize, Deserialize)]
pub struct Step {
    /// What the newest replies asked for.
    pub pauses: Vec<(Ask, Pause)>,
    pub outcome: Result<Written, Stop>,
}

/// Runs the reader of the address in `progress`, whose answers point into `bodies`.
pub fn step(progress: &Progress, bodies: &[u8]) -> Option<Step> {
    let site = SITES.iter().find(|site| site.plan(&progress.url, progress.view).is_some())?;
    let service = Service::new(progress, bodies);
    let pause = |ask: &Ask| Some((ask.clone(), site.pause(&service, &service.get(ask).ok()?)?));
    let pauses =
        progress.answers.iter().skip(progress.seen).filter_map(|answer| pause(&answer.ask)).collect();
    Some(Step { pauses, outcome: site.read(&service)? })
}
