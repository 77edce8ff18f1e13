//! Sites whose pages are best read in a way of their own, one file each.

mod github;

use futures::future::LocalBoxFuture;
use url::Url;

use super::visit::{Found, Visitor};
use crate::base::Failure;

pub const SITES: &[&dyn SiteReader] = &[&github::GitHub];

pub trait SiteReader {
    /// The reading of `url`, or `None` if it is not this reader's. Each request goes through `visit`, and so the guard.
    fn read<'a>(
        &self,
        visitor: &'a Visitor<'a>,
        url: &'a Url,
    ) -> Option<LocalBoxFuture<'a, Result<Found, Failure>>>;
}
