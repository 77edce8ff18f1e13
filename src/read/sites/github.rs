//! GitHub's file view is a script around the file, which has a plain address of its own.

use futures::future::LocalBoxFuture;
use url::Url;

use super::SiteReader;
use crate::base::{Failure, domain};
use crate::read::visit::{Found, Visitor};

pub struct GitHub;

impl SiteReader for GitHub {
    fn read<'a>(
        &self,
        visitor: &'a Visitor<'a>,
        url: &'a Url,
    ) -> Option<LocalBoxFuture<'a, Result<Found, Failure>>> {
        let raw = raw_file(url)?;
        Some(Box::pin(async move { visitor.visit(url, &raw).await }))
    }
}

fn raw_file(url: &Url) -> Option<Url> {
    let mut segments =
        url.path_segments().filter(|_| matches!(domain::host(url), "github.com" | "www.github.com"))?;
    let (owner, repository, view) = (segments.next()?, segments.next()?, segments.next()?);
    let path = segments.collect::<Vec<_>>().join("/");
    (view == "blob")
        .then(|| Url::parse(&format!("https://raw.githubusercontent.com/{owner}/{repository}/{path}")).ok())?
}
