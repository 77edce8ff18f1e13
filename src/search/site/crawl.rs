//! Reads the given pages, and then always the most promising of those that they and the site's guides lead to.
//!
//! There are no rounds. Each page that arrives frees a place for the best lead known by then, so a slow page holds
//! up no other.

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};
use std::mem::take;
use std::rc::Rc;
use std::slice;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use url::Url;

use super::bounds::Bounds;
use super::frontier::{Frontier, identity};
use super::reading::SiteReading;
use crate::base::{Failure, FailureKind, Scope, counted, failure, one_line};
use crate::extract::View;
use crate::rank::{Query, Question, Survey, survey};
use crate::read::{Page, Share, load};
use crate::runtime::Context;
use crate::search::findings::Unread;
use crate::search::kept::KeptPage;

/// As many as may wait for their headers. More would only choose them sooner, from less knowledge.
const AT_ONCE: usize = 6;
const MOST_GUIDES: usize = 8;
/// Of the sitemaps that one index or one `robots.txt` names.
const MOST_SITEMAPS: usize = 3;
/// For redirects.
const SPARE_REQUESTS: usize = 3;
/// A site that fails so often is asking to be left alone.
const MOST_FAILURES: usize = 5;
/// Checking an address against many rules takes time.
const MOST_FORBIDDEN: usize = 200;
const MOST_FOLDERS: usize = 6;
const MOST_NAMED: usize = 5;

/// Once a page is on the topic, a page that was found is waited for this long, or thrice as long as is usual.
const LEAST_PATIENCE: Duration = Duration::from_millis(1500);
const LAST_START: Duration = Duration::from_secs(12);
const DEADLINE: Duration = Duration::from_secs(18);

pub struct SiteSearch {
    pub urls: Vec<Url>,
    pub question: Question,
    pub max_pages: usize,
    /// The most characters of passages that will be asked for.
    pub max_length: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Given,
    Found,
    Robots,
    /// `llms.txt` or a sitemap, at an address where there may be none.
    GuessedGuide,
    NamedGuide,
}

#[derive(Clone)]
struct Errand {
    url: Url,
    role: Role,
    /// It lists other pages, so some of the search is kept back for what it will show.
    is_awaited: bool,
    began: Duration,
}

pub struct Crawl<'a> {
    cx: &'a Rc<Context>,
    request: SiteSearch,
    follows_links: bool,
    share: Share,
    bounds: Rc<RefCell<Bounds>>,
    frontier: Frontier,
    /// The scopes whose guides have not been looked for yet, and the guides that wait for their turn.
    unguided: Vec<Scope>,
    guides: VecDeque<(Url, Role)>,
    guides_left: usize,
    sitemaps_skipped: usize,
    under_way: Vec<Errand>,
    loading: FuturesUnordered<LocalBoxFuture<'static, (Errand, Result<Page, Failure>)>>,
    pages_begun: usize,
    /// How long each page took.
    times: Vec<Duration>,
    is_on_topic: bool,
    pages: Vec<(Url, KeptPage)>,
    failures: Vec<(Url, Failure)>,
    forbidden: Vec<(Url, Failure)>,
    notices: Vec<String>,
}

impl<'a> Crawl<'a> {
    pub fn new(cx: &'a Rc<Context>, mut request: SiteSearch) -> Self {
        let mut frontier = Frontier::new(Query::parse(&request.question));
        let follows_links = request.max_pages > request.urls.len();
        let mut seen = HashSet::new();
        request.urls.retain(|url| seen.insert(url.clone()));
        request.urls.iter().for_each(|url| _ = frontier.take(url));
        let most_pages = request.max_pages.max(request.urls.len());
        Self {
            cx,
            follows_links,
            share: Share::among(&request.urls, cx.requests_left()),
            bounds: Rc::default(),
            frontier,
            unguided: Vec::new(),
            guides: VecDeque::new(),
            guides_left: cx.requests_left().saturating_sub(most_pages + SPARE_REQUESTS).min(MOST_GUIDES),
            sitemaps_skipped: 0,
            under_way: Vec::new(),
            loading: FuturesUnordered::new(),
            pages_begun: 0,
            times: Vec::new(),
            is_on_topic: false,
            pages: Vec::new(),
            failures: Vec::new(),
            forbidden: Vec::new(),
            notices: Vec::new(),
            request,
        }
    }

    pub async fn run(mut self) -> Result<SiteReading, Failure> {
        let (cx, urls) = (self.cx, self.request.urls.clone());
        let began = cx.clock.now();
        urls.iter().for_each(|url| self.begin(url.clone(), Role::Given, false));
        urls.iter().for_each(|url| self.ask_for_rules(url));
        while !self.under_way.is_empty() {
            let limit = self.patience().unwrap_or(Duration::MAX).min(began + DEADLINE);
            match cx.within(cx.until(limit), self.loading.next()).await.flatten() {
                Some((errand, outcome)) => self.receive(errand, outcome),
                None if limit < began + DEADLINE && self.under_way.iter().any(|it| it.is_awaited) => {
                    self.under_way.iter_mut().for_each(|it| it.is_awaited = false);
                }
                None => break,
            }
            if cx.clock.now() < began + LAST_START {
                self.go_on();
            }
        }
        self.finish()
    }

    /// When to stop waiting for what is under way, if it can be done without.
    fn patience(&self) -> Option<Duration> {
        let is_needed = |it: &Errand| matches!(it.role, Role::Given | Role::Robots);
        let may_give_up = self.is_on_topic || self.under_way.iter().any(|it| it.is_awaited);
        let usual = self.times.iter().sum::<Duration>() / self.times.len().max(1) as u32;
        let last = self.under_way.iter().map(|it| it.began).max()?;
        (may_give_up && !self.under_way.iter().any(is_needed)).then(|| last + LEAST_PATIENCE.max(usual * 3))
    }

    fn begin(&mut self, url: Url, role: Role, is_awaited: bool) {
        let errand = Errand { url, role, is_awaited, began: self.cx.clock.now() };
        let is_page = matches!(role, Role::Given | Role::Found);
        let view = match is_page {
            true if self.follows_links => View::Linked,
            true => View::Main,
            false => View::Guide,
        };
        self.pages_begun += usize::from(is_page);
        self.under_way.push(errand.clone());
        let (cx, bounds, share) = (Rc::clone(self.cx), Rc::clone(&self.bounds), self.share);
        let reading = async move {
            let fence = |url: &Url| match role {
                Role::Given | Role::Robots => Ok(()),
                _ => bounds.borrow().check(url, !is_page),
            };
            let outcome = load(&cx, &errand.url, view, share, &fence).await;
            (errand, outcome)
        };
        self.loading.push(reading.boxed_local());
    }

    fn ask_for_rules(&mut self, page: &Url) {
        let address = self.follows_links.then(|| self.bounds.borrow_mut().await_rules(page)).flatten();
        address.into_iter().for_each(|address| self.begin(address, Role::Robots, false));
    }

    fn go_on(&mut self) {
        self.look_for_guides();
        while self.under_way.len() < AT_ONCE
            && self.cx.requests_left() > self.under_way.len()
            && !self.is_failing()
        {
            let most = self.request.max_pages;
            let kept_back = if self.under_way.iter().any(|it| it.is_awaited) { most / 3 } else { 0 };
            if self.pages_begun >= most || self.forbidden.len() >= MOST_FORBIDDEN {
                return;
            }
            if let Some((url, role)) = (self.guides_left > 0).then(|| self.guides.pop_front()).flatten() {
                if self.bounds.borrow().check(&url, true).is_ok() && self.frontier.take(&url) {
                    self.guides_left -= 1;
                    self.begin(url, role, true);
                }
                continue;
            }
            let is_ready = |url: &Url| self.bounds.borrow().has_rules_for(url);
            let lead = (self.pages_begun + kept_back < most).then(|| self.frontier.next(is_ready));
            let Some(lead) = lead.flatten() else { return };
            let verdict = self.bounds.borrow().check(&lead.url, false);
            match verdict {
                Ok(()) => self.begin(lead.url, Role::Found, lead.listing > 0.5),
                Err(refusal) => self.forbidden.push((lead.url, refusal)),
            }
        }
    }

    fn is_failing(&self) -> bool {
        self.failures.iter().filter(|(_, it)| it.kind == FailureKind::Unavailable).count() >= MOST_FAILURES
    }

    fn look_for_guides(&mut self) {
        let bounds = Rc::clone(&self.bounds);
        let bounds = bounds.borrow();
        let ready: Vec<_> =
            self.unguided.extract_if(.., |scope| bounds.has_rules_for(&scope.folder)).collect();
        for scope in ready {
            let named = bounds.sitemaps(&scope.folder).unwrap_or_default().iter().take(MOST_FORBIDDEN);
            let index: String = named.map(|url| format!("Sitemap: {url}\n")).collect();
            let named =
                survey(&index, "", &scope.folder, slice::from_ref(&scope), &self.request.question).sitemaps;
            let guesses = [
                ("llms.txt", true),
                ("sitemap.xml", !named.iter().any(|url| scope.covers(url))),
                ("/llms.txt", true),
                ("/sitemap.xml", named.is_empty()),
            ];
            let guesses = guesses.into_iter().filter(|it| it.1).filter_map(|it| scope.folder.join(it.0).ok());
            self.guides.extend(guesses.map(|url| (url, Role::GuessedGuide)));
            self.add_sitemaps(named);
        }
    }

    fn add_sitemaps(&mut self, best_first: Vec<Url>) {
        self.sitemaps_skipped += best_first.len().saturating_sub(MOST_SITEMAPS);
        best_first
            .into_iter()
            .take(MOST_SITEMAPS)
            .rev()
            .for_each(|url| self.guides.push_front((url, Role::NamedGuide)));
    }

    fn receive(&mut self, errand: Errand, outcome: Result<Page, Failure>) {
        self.under_way.retain(|it| it.url != errand.url || it.role != errand.role);
        let outcome = match errand.role {
            Role::Robots => return self.bounds.borrow_mut().set_rules(self.cx, &errand.url, outcome),
            Role::GuessedGuide | Role::NamedGuide => outcome.and_then(|guide| self.follow_guide(&guide)),
            Role::Given | Role::Found => {
                self.times.push(self.cx.clock.now().saturating_sub(errand.began));
                outcome.and_then(|page| self.keep(&errand, page))
            }
        };
        let Err(failure) = outcome else { return };
        if errand.role == Role::Given
            && matches!(failure.kind, FailureKind::Unreadable | FailureKind::Misconfigured)
            && self.follows_links
        {
            // A front page may be an empty shell, or not exist, on a site whose guides lead to pages that can be read.
            Scope::around(&errand.url).take(1).for_each(|scope| self.add_scope(scope));
        }
        if errand.role != Role::GuessedGuide {
            self.failures.push((errand.url, failure));
        }
    }

    fn follow_guide(&mut self, guide: &Page) -> Result<(), Failure> {
        let mut survey = guide.survey(&self.request.question, &self.bounds.borrow().scopes)?;
        self.notices.extend(guide.warnings(guide.origin.url.as_str()));
        self.add_sitemaps(take(&mut survey.sitemaps));
        self.frontier.add(Survey { best_line: Default::default(), ..survey });
        Ok(())
    }

    fn keep(&mut self, errand: &Errand, page: Page) -> Result<(), Failure> {
        let url = page.origin.url.clone();
        self.frontier.take(&url);
        if self.pages.iter().any(|(known, _)| *known == url) {
            return Ok(());
        }
        if self.follows_links {
            if errand.role == Role::Given {
                self.scope_of(&page)?.into_iter().for_each(|scope| self.add_scope(scope));
                self.ask_for_rules(&url);
            }
            self.frontier.add(page.survey(&self.request.question, &self.bounds.borrow().scopes)?);
        }
        let kept = KeptPage::new(self.cx, page, &self.request.question, self.request.max_length)?;
        self.is_on_topic = self.is_on_topic || kept.answers(&self.request.question);
        self.pages.push((url, kept));
        Ok(())
    }

    /// The page's own folder, or else the nearest one above it in which it links to anything.
    fn scope_of(&self, page: &Page) -> Result<Option<Scope>, Failure> {
        let url = &page.origin.url;
        for scope in Scope::around(url).take(MOST_FOLDERS) {
            let leads = page.survey(&Question::default(), slice::from_ref(&scope))?.leads;
            if leads.iter().any(|lead| identity(&lead.url) != identity(url)) {
                return Ok(Some(scope));
            }
        }
        Ok(Scope::around(url).next())
    }

    fn add_scope(&mut self, scope: Scope) {
        let scopes = &mut self.bounds.borrow_mut().scopes;
        if !scopes.contains(&scope) {
            scopes.push(scope.clone());
            self.unguided.push(scope);
        }
    }

    fn finish(mut self) -> Result<SiteReading, Failure> {
        let late = failure!(
            Unavailable,
            "Too slow: it had not arrived when the search ended. Reading it by itself waits longer."
        );
        let lost = self.under_way.iter().filter(|it| !matches!(it.role, Role::Robots | Role::GuessedGuide));
        self.failures.extend(lost.map(|it| (it.url.clone(), late.clone())));
        self.failures.sort_by_key(|(url, _)| !self.request.urls.contains(url));
        if self.pages.is_empty() {
            let failure = self.failures.into_iter().next().map_or(late, |(_, failure)| failure);
            return Err(if self.request.urls.len() > 1 {
                failure.after("None of the pages could be read.")
            } else {
                failure
            });
        }
        let mut warnings: Vec<_> = self.bounds.borrow().warnings().chain(self.left_over()).collect();
        warnings.append(&mut self.notices);
        let unread = self.failures.into_iter().chain(self.forbidden.into_iter().take(MOST_NAMED));
        let unread =
            unread.map(|(url, failure)| Unread { url, reason: one_line(&failure.message, 300) }).collect();
        Ok(SiteReading { question: self.request.question, pages: self.pages, unread, warnings })
    }

    /// What was found and not read.
    fn left_over(&self) -> Vec<String> {
        let (left, mut warnings) = (self.frontier.left(), Vec::new());
        if !left.is_empty() {
            let bounds = self.bounds.borrow();
            let promising = left
                .iter()
                .take_while(|it| it.1)
                .take(MOST_FORBIDDEN)
                .filter(|it| bounds.check(it.0, false).is_ok());
            let best: Vec<_> = promising.take(MOST_NAMED).map(|it| it.0.as_str()).collect();
            let cause = match () {
                () if self.pages_begun >= self.request.max_pages => "maxPages was reached",
                () if self.is_failing() => "the site kept failing",
                () if self.cx.requests_left() <= AT_ONCE => "the call's requests ran out",
                () if self.forbidden.len() >= MOST_FORBIDDEN || bounds.warnings().next().is_some() => {
                    "robots.txt stood in the way"
                }
                () => "time ran out",
            };
            let mut warning = format!(
                "The search left at least {} unread, because {cause}.",
                counted(left.len(), "linked page")
            );
            if !best.is_empty() {
                warning += &format!(" To go on, pass the most promising as urls: {}", best.join(" "));
            }
            warnings.push(warning);
        }
        if let more @ 1.. = self.forbidden.len().saturating_sub(MOST_NAMED) {
            warnings.push(format!("robots.txt also forbids {}.", counted(more, "other linked page")));
        }
        let waiting = self.guides.iter().filter(|(_, role)| *role == Role::NamedGuide).count();
        if let skipped @ 1.. = self.sitemaps_skipped + waiting {
            warnings.push(format!("The search left {} unread.", counted(skipped, "sitemap")));
        }
        warnings
    }
}
