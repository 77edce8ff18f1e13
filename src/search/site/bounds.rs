//! Where a search of a site may go by itself: below the given pages, and where `robots.txt` allows.

use robotxt::Robots;
use url::{Position, Url};

use crate::base::{Failure, FailureKind, Scope, failure};
use crate::read::Page;
use crate::runtime::{Context, Lease, busy};

/// Rules take a few times the memory of their text.
const RULE_BYTES_A_BYTE: usize = 4;

enum Rules {
    Awaited,
    Known {
        robots: Robots,
        _room: Option<Lease>,
    },
    /// As RFC 9309 has it, that forbids everything.
    Unreachable(Failure),
}

#[derive(Default)]
pub struct Bounds {
    pub scopes: Vec<Scope>,
    /// For each site, its root.
    sites: Vec<(Scope, Rules)>,
}

impl Bounds {
    /// The address of the site's `robots.txt`, if nobody has asked for it yet.
    pub fn await_rules(&mut self, page: &Url) -> Option<Url> {
        let root = Scope::around(page).last().filter(|_| self.rules(page).is_none())?;
        let address = root.folder.join("robots.txt").ok();
        self.sites.push((root, Rules::Awaited));
        address
    }

    pub fn set_rules(&mut self, cx: &Context, address: &Url, file: Result<Page, Failure>) {
        let read = |file: Page| {
            let room = cx.lease(None);
            if !room.try_resize(file.text_bytes * RULE_BYTES_A_BYTE) {
                return Err(busy());
            }
            Ok(Rules::Known { robots: file.robots()?, _room: Some(room) })
        };
        let rules = match file {
            Err(failure) if failure.kind == FailureKind::Unreadable => {
                Rules::Known { robots: Robots::allow_all(), _room: None }
            }
            file => file.and_then(read).unwrap_or_else(Rules::Unreachable),
        };
        if let Some(site) = self.sites.iter_mut().find(|(root, _)| root.shares_site(address)) {
            site.1 = rules;
        }
    }

    fn rules(&self, url: &Url) -> Option<&Rules> {
        self.sites.iter().find(|(root, _)| root.shares_site(url)).map(|(_, rules)| rules)
    }

    /// The sitemaps that the site's `robots.txt` names, once that has been read.
    pub fn sitemaps(&self, url: &Url) -> Option<&[Url]> {
        let Rules::Known { robots, .. } = self.rules(url)? else { return None };
        Some(robots.sitemaps())
    }

    pub fn has_rules_for(&self, url: &Url) -> bool {
        self.sitemaps(url).is_some()
    }

    /// A guide, such as a sitemap, may be anywhere on its site.
    pub fn check(&self, url: &Url, is_guide: bool) -> Result<(), Failure> {
        match self.rules(url).filter(|_| is_guide || self.scopes.iter().any(|scope| scope.covers(url))) {
            Some(Rules::Known { robots, .. })
                if robots.is_allowed(&url[Position::BeforePath..Position::AfterQuery]) =>
            {
                Ok(())
            }
            Some(_) => Err(failure!(
                Forbidden,
                "The site's robots.txt does not allow it. Give it in urls to read it."
            )),
            None => {
                Err(failure!(Forbidden, "It leads away from the given pages. Give it in urls to read it."))
            }
        }
    }

    /// One for each site whose links could not be followed.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let searched =
            self.sites.iter().filter(|(root, _)| self.scopes.iter().any(|it| root.shares_site(&it.folder)));
        searched.filter_map(|(root, rules)| {
            let cause = match rules {
                Rules::Known { .. } => return None,
                Rules::Awaited => "It did not arrive in time.",
                Rules::Unreachable(failure) => &failure.message,
            };
            let host = root.folder.authority();
            Some(format!(
                "No links on {host} were followed, because its robots.txt could not be read. {cause}"
            ))
        })
    }
}
