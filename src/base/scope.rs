//! The part of a site that a search keeps to.

use std::iter::successors;

use serde::{Deserialize, Serialize};
use url::Url;

use super::domain::bare_host;

/// A folder of one host and port, with all below it. `www.` and the scheme make no difference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// Ends with a slash.
    pub folder: Url,
}

impl Scope {
    /// The folders that a page may stand for, narrowest first. `/docs` may be one itself, but not `/docs.html`.
    pub fn around(page: &Url) -> impl Iterator<Item = Self> + use<> {
        let name = page.path().rsplit('/').next().unwrap_or_default();
        let is_file = name.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
        let own = page.join(&if name.is_empty() || is_file { "./".into() } else { format!("./{name}/") });
        let parent = |folder: &Url| folder.join("..").ok().filter(|parent| parent != folder);
        successors(own.ok(), parent).map(|folder| Self { folder })
    }

    pub fn covers(&self, url: &Url) -> bool {
        let folder = self.folder.path();
        self.shares_site(url)
            && (url.path().starts_with(folder) || folder.strip_suffix('/') == Some(url.path()))
    }

    pub fn shares_site(&self, url: &Url) -> bool {
        matches!(url.scheme(), "http" | "https")
            && bare_host(url) == bare_host(&self.folder)
            && url.port() == self.folder.port()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_is_a_folder_of_one_site() {
        let url = |text| Url::parse(text).unwrap();
        let folders =
            |page| Scope::around(&url(page)).map(|it| it.folder.path().to_owned()).collect::<Vec<_>>();
        assert_eq!(folders("https://a.example/docs/3.11?x=1"), ["/docs/3.11/", "/docs/", "/"]);
        assert_eq!(folders("https://a.example/docs/index.html"), ["/docs/", "/"]);
        let scope = Scope { folder: url("https://a.example/docs/") };
        for inside in ["http://www.a.example/docs/x", "https://a.example/docs"] {
            assert!(scope.covers(&url(inside)), "{inside}");
        }
        for outside in [
            "https://a.example/docs2/",
            "https://b.a.example/docs/",
            "https://a.example:8/docs/",
            "ftp://a.example/docs/",
        ] {
            assert!(!scope.covers(&url(outside)), "{outside}");
        }
    }
}
