//! How much of its invocation one read may take.

use std::time::Duration;

use url::Url;

use crate::extract::View;
use crate::sites;

/// For the model calls that go with a batch of pages.
const KEPT_BACK: usize = 4;
/// For an ordinary page and a redirect.
const FOR_A_PAGE: usize = 2;
const MOST_AMONG_MANY: usize = 12;

#[derive(Clone, Copy)]
pub struct Share {
    /// For a site's service, and the page itself if that fails.
    pub requests: usize,
    /// For a site's service. The rest of the read's time is left for the page itself.
    pub time: Duration,
    pub is_one_of_many: bool,
}

impl Share {
    pub const ALONE: Self = Self { requests: 30, time: Duration::from_secs(14), is_one_of_many: false };

    /// For each of `urls`, which have `requests` between them.
    pub fn among(urls: &[Url], requests: usize) -> Self {
        let on_sites = urls.iter().filter(|url| sites::plan(url, View::Main).is_some()).count();
        let spare = requests.saturating_sub(KEPT_BACK + FOR_A_PAGE * (urls.len() - on_sites));
        let requests = (spare / on_sites.max(1)).clamp(FOR_A_PAGE, MOST_AMONG_MANY);
        Self { requests, time: Duration::from_secs(7), is_one_of_many: true }
    }
}
