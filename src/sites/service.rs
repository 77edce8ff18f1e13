//! A site's service as a reader sees it: the requests that it names, and the replies that have come so far.

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::domain;
use crate::extract::View;

/// A request that a reader needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    pub url: Url,
    pub accept: String,
    pub signing: Signing,
}

/// How far the key that is set for a request's host goes along. It never goes to another host.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Signing {
    Never,
    FirstHop,
    EveryHop,
}

impl Ask {
    pub fn new(address: &str, accept: &str) -> Result<Self, Stop> {
        let url =
            Url::parse(address).map_err(|error| Stop::Failed(format!("The address is broken ({error}).")))?;
        Ok(Self { url, accept: accept.to_owned(), signing: Signing::Never })
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.url.query_pairs_mut().append_pair(name, &value.to_string());
        self
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub ask: Ask,
    /// Or a sentence on why nothing came.
    pub outcome: Result<Received, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Received {
    /// After redirects.
    pub url: Url,
    pub status: u16,
    pub headers: Vec<(String, String)>,
    /// Its place among the bodies.
    pub body: Range<usize>,
}

/// One read so far.
#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    pub url: Url,
    pub view: View,
    /// The page is one of many, as in a search, where a snippet stands in for a page that was not read.
    pub is_one_of_many: bool,
    /// The hosts for which a key is set.
    pub keyed_hosts: Vec<String>,
    pub now: Duration,
    pub answers: Vec<Answer>,
    /// How many of the answers an earlier run has seen.
    pub seen: usize,
}

/// Why a run of a reader gave no document.
#[derive(Debug, Serialize, Deserialize)]
pub enum Stop {
    /// Sent together, and the first ones first if not all can be.
    Needs(Vec<Ask>),
    /// Names the cause. The plan's next way is tried.
    Failed(String),
    /// Names a cause that no other way gets round.
    Closed(String),
}

/// A time in which a service wants no request.
#[derive(Serialize, Deserialize)]
pub struct Pause {
    pub length: Duration,
    pub reason: String,
}

impl Pause {
    /// A limit counts for one network address, and a Worker has many, so it is soon worth asking again.
    pub const AFTER_SPENT_LIMIT: Duration = Duration::from_secs(60);
}

pub struct Service<'a> {
    pub progress: &'a Progress,
    bodies: &'a [u8],
}

impl<'a> Service<'a> {
    pub fn new(progress: &'a Progress, bodies: &'a [u8]) -> Self {
        Self { progress, bodies }
    }

    pub fn has_key(&self, host: &str) -> bool {
        self.progress.keyed_hosts.iter().any(|keyed| keyed == host)
    }

    /// Stops the run until all of `asks` have been tried, so that they are sent together.
    pub fn want<'b>(&self, asks: impl IntoIterator<Item = &'b Ask>) -> Result<(), Stop> {
        let missing: Vec<_> = asks.into_iter().filter(|ask| self.answer(ask).is_none()).cloned().collect();
        if missing.is_empty() { Ok(()) } else { Err(Stop::Needs(missing)) }
    }

    /// The reply to `ask`, whatever its status.
    pub fn get(&self, ask: &Ask) -> Result<Reply<'a>, Stop> {
        let answer = self.answer(ask).ok_or_else(|| Stop::Needs(vec![ask.clone()]))?;
        let Received { url, status, headers, body } =
            answer.outcome.as_ref().map_err(|reason| Stop::Failed(reason.clone()))?;
        Ok(Reply { url, status: *status, headers, body: self.bodies.get(body.clone()).unwrap_or_default() })
    }

    fn answer(&self, ask: &Ask) -> Option<&'a Answer> {
        self.progress.answers.iter().find(|answer| answer.ask == *ask)
    }
}

/// For a part that the document can do without: its failure becomes the inner error.
pub fn optional<T>(part: Result<T, Stop>) -> Result<Result<T, String>, Stop> {
    match part {
        Err(Stop::Failed(reason)) => Ok(Err(reason)),
        other => other.map(Ok),
    }
}

#[derive(Clone, Copy)]
pub struct Reply<'a> {
    pub url: &'a Url,
    pub status: u16,
    headers: &'a [(String, String)],
    pub body: &'a [u8],
}

impl<'a> Reply<'a> {
    pub fn header(&self, name: &str) -> Option<&'a str> {
        self.headers.iter().find(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    /// Fails unless the request succeeded.
    pub fn succeeded(self) -> Result<Self, Stop> {
        match self.status {
            200..300 => Ok(self),
            status => Err(Stop::Failed(format!("{} answered HTTP {status}.", domain::host(self.url)))),
        }
    }

    pub fn json<T: Deserialize<'a>>(&self) -> Result<T, Stop> {
        serde_json::from_slice(self.body).map_err(|_| {
            Stop::Failed(format!("{} answered in a form that Ibid does not know.", domain::host(self.url)))
        })
    }
}
