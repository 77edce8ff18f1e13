//! Requests to GitHub's API about one repository or gist.
//!
//! The token may open private repositories, and every caller of Ibid would see them. So it is first used only to ask
//! whether the repository is public. Anything but a yes is read with no token, so that a private one looks exactly
//! like one that does not exist. After that the token follows no redirect, since an issue can move to a private one.

use std::time::Duration;

use serde::Deserialize;
use url::Url;

use crate::base::counted;
use crate::sites::service::{Ask, Pause, Reply, Service, Signing, Stop, optional};
use crate::sites::site::{is_name, parameter};
use crate::sites::writer::{Writer, Written};

const HOST: &str = "api.github.com";
const JSON: &str = "application/vnd.github+json";
const REFUSED: &str = "GitHub refused GITHUB_READ_TOKEN, so the lower rate limit holds. It may have expired.";
const PAGE_SIZE: usize = 100;
/// Of one list. No read has the requests for more.
const MOST_PAGES: usize = 30;

pub struct Api<'a> {
    pub service: &'a Service<'a>,
    /// `repos/owner/name` or `gists/id`.
    root: String,
    /// For the repository or the gist itself.
    pub about: Ask,
    signing: Signing,
    is_token_refused: bool,
}

#[derive(Deserialize)]
struct Visibility {
    full_name: Option<String>,
    private: Option<bool>,
    visibility: Option<String>,
    /// A gist's.
    public: Option<bool>,
}

/// The items of a list that could be read.
pub struct List<T> {
    pub items: Vec<T>,
    /// Which ones could not, as in "numbers 101 to 300", and why.
    gap: Option<(String, String)>,
}

impl<'a> Api<'a> {
    pub fn for_repository(service: &'a Service, owner: &str, repository: &str) -> Result<Self, Stop> {
        Self::open(service, format!("repos/{owner}/{repository}"))
    }

    pub fn for_gist(service: &'a Service, id: &str) -> Result<Self, Stop> {
        Self::open(service, format!("gists/{id}"))
    }

    fn open(service: &'a Service, root: String) -> Result<Self, Stop> {
        let about = Ask::new(&format!("https://{HOST}/{root}"), JSON)?;
        let mut api = Self { service, root, about, signing: Signing::Never, is_token_refused: false };
        if !service.has_key(HOST) {
            return Ok(api);
        }
        let signed = Ask { signing: Signing::EveryHop, ..api.about.clone() };
        let Ok(reply) = optional(service.get(&signed))? else { return Ok(api) };
        api.is_token_refused = reply.status == 401;
        if let Ok(found) = reply.succeeded().and_then(|reply| reply.json::<Visibility>())
            && (found.private == Some(false) || found.public == Some(true))
            && found.visibility.is_none_or(|visibility| visibility == "public")
        {
            // A repository that was renamed is asked for by its new name.
            if let Some(name) =
                found.full_name.filter(|name| name.len() < 300 && name.split('/').all(is_name))
            {
                api.root = format!("repos/{name}");
            }
            (api.about, api.signing) = (signed, Signing::FirstHop);
        }
        Ok(api)
    }

    /// `owner/name`.
    pub fn name(&self) -> &str {
        self.root.trim_start_matches("repos/")
    }

    pub fn is_signed(&self) -> bool {
        self.signing != Signing::Never
    }

    pub fn ask(&self, path: impl IntoIterator<Item: AsRef<str>>) -> Ask {
        let mut ask = Ask { signing: self.signing, ..self.about.clone() };
        ask.url.set_path(&self.root);
        if let Ok(mut segments) = ask.url.path_segments_mut() {
            segments.extend(path);
        }
        ask
    }

    /// The first page of a list.
    pub fn ask_list(&self, path: impl IntoIterator<Item: AsRef<str>>) -> Ask {
        self.ask(path).with("per_page", PAGE_SIZE)
    }

    pub fn is_absent(&self, ask: &Ask) -> bool {
        self.service.get(ask).is_ok_and(|reply| reply.status == 404)
    }

    pub fn get(&self, ask: &Ask) -> Result<Reply<'a>, Stop> {
        let reply = self.service.get(ask)?;
        match spent_limit(self.service, &reply) {
            Some(Pause { reason, .. }) if self.is_token_refused => {
                Err(Stop::Failed(format!("{reason} {REFUSED}")))
            }
            Some(Pause { reason, .. }) => Err(Stop::Failed(reason)),
            None if reply.status == 404 => Err(absent()),
            None => reply.succeeded(),
        }
    }

    /// The further pages of a list, as far as the pages so far name them. The last comes first, since a thread's
    /// end matters more than its middle if there are not requests for both.
    pub fn further_pages(&self, first: &Ask) -> Vec<Ask> {
        let last = self.last_page(first);
        let numbers = (last > 1).then_some(last).into_iter().chain(2..last.min(MOST_PAGES));
        numbers.map(|number| page(first, number)).collect()
    }

    fn last_page(&self, first: &Ask) -> usize {
        let named = |number| {
            let links = self.get(&page(first, number)).ok()?.header("link")?.split(['<', '>']);
            links.filter_map(|link| parameter(&Url::parse(link).ok()?, "page")?.parse::<u16>().ok()).max()
        };
        let mut last = 1;
        while let Some(next) = named(last).map(usize::from).filter(|next| *next > last) {
            last = next;
        }
        last
    }

    pub fn list<T: Deserialize<'a>>(&self, first: &Ask) -> Result<List<T>, Stop> {
        self.service.want([first].into_iter().chain(&self.further_pages(first)))?;
        let (last, mut items, mut unread) = (self.last_page(first), Vec::new(), Vec::new());
        for number in 1..=last {
            let read = if number < MOST_PAGES || number == last {
                optional(self.get(&page(first, number)).and_then(|reply| reply.json::<Vec<T>>()))?
            } else {
                Err(format!("Ibid reads {MOST_PAGES} pages of a list at most."))
            };
            match read {
                Ok(page) => items.extend(page),
                Err(reason) => unread.push((number, reason)),
            }
        }
        let gap = unread.first().zip(unread.last()).map(|((from, reason), (to, _))| {
            let which = match ((from - 1) * PAGE_SIZE + 1, to * PAGE_SIZE) {
                _ if items.is_empty() => String::new(),
                _ if to - from >= unread.len() => format!(" on {} of {last}", counted(unread.len(), "page")),
                (from, _) if *to == last => format!(" from number {from} on"),
                (from, to) => format!(" from number {from} to {to}"),
            };
            (which, reason.clone())
        });
        Ok(List { items, gap })
    }

    pub fn writer(&self, title: &str) -> Writer {
        let mut url = self.service.progress.url.clone();
        if url.host_str() == Some("www.github.com") {
            let _ = url.set_host(Some("github.com"));
        }
        Writer::new(title, &url)
    }

    pub fn finish(&self, mut out: Writer) -> Result<Written, Stop> {
        if self.is_token_refused {
            out.notice(REFUSED);
        }
        Ok(out.finish(self.service.progress.view))
    }
}

impl<T> List<T> {
    pub fn none() -> Self {
        Self { items: Vec::new(), gap: None }
    }

    pub fn is_whole(&self) -> bool {
        self.gap.is_none()
    }

    /// Says which of the `things` are missing, if any are.
    pub fn own_up(&self, out: &mut Writer, things: &str) {
        if let Some((which, reason)) = &self.gap {
            out.missing(&format!("{things}{which}"), reason);
        }
    }
}

fn page(first: &Ask, number: usize) -> Ask {
    if number == 1 { first.clone() } else { first.clone().with("page", number) }
}

pub fn absent() -> Stop {
    Stop::Failed("GitHub's API does not have it: it is private, or does not exist.".into())
}

pub fn spent_limit(service: &Service, reply: &Reply) -> Option<Pause> {
    let seconds = |name| reply.header(name)?.trim().parse().ok().map(Duration::from_secs);
    let until_reset = || {
        let reset = seconds("x-ratelimit-reset").map(|reset| reset.saturating_sub(service.progress.now));
        (reply.header("x-ratelimit-remaining") == Some("0") || reply.status == 429)
            .then(|| reset.unwrap_or(Pause::AFTER_SPENT_LIMIT))
    };
    let wait = seconds("retry-after").or_else(until_reset).filter(|_| matches!(reply.status, 403 | 429))?;
    let advice = if service.has_key(HOST) { "" } else { " Set GITHUB_READ_TOKEN to raise it." };
    let minutes = wait.as_secs().div_ceil(60).max(1);
    let reason = format!("The rate limit of GitHub's API is spent for the next {minutes} min.{advice}");
    Some(Pause { length: wait.min(Pause::AFTER_SPENT_LIMIT), reason })
}
