//! One invocation: its share of outside requests, what it has used, and the work it leaves for after the reply.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, join, join_all};
use tokio::sync::Semaphore;

use super::cache::Cache;
use super::host::Host;
use super::meter::{self, Meter, Usage};
use super::room::Lease;
use crate::base::Failure;
use crate::ports::{Buffer, HttpError, Request, Response};

/// The free plan's limits, kept everywhere so that a local run behaves as production does.
const MOST_REQUESTS: u32 = 50;
const MOST_WAITING_FOR_HEADERS: usize = 6;
/// A few hosts that never answer must not keep the other pages from being asked for.
const YIELD_SLOT_AFTER: Duration = Duration::from_millis(4500);
/// A Worker lives for 30 s after its reply, and the last cache writes need some of that.
const AFTER_REPLY: Duration = Duration::from_secs(15);
/// Ranges of PDFs after their first, each a second of CPU at most. The paid plan allows an invocation 30 s.
const MOST_FURTHER_RANGES: u32 = 8;
const USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; Ibid/", env!("CARGO_PKG_VERSION"), ")");

pub struct Context {
    pub host: Rc<Host>,
    /// The name of the key that is being served.
    pub owner: Rc<str>,
    pub meter: Rc<dyn Meter>,
    pub usage: Cell<Usage>,
    pub cache: Cache,
    further_ranges: Cell<u32>,
    requests: Cell<u32>,
    slots: Semaphore,
    /// Each request that waits for a slot holds a clone, which also counts right when it is dropped.
    queue: Rc<()>,
    /// One free slot lets the quick pages through; more would give up on a web that is merely slow.
    has_yielded: Cell<bool>,
    late: RefCell<Vec<LocalBoxFuture<'static, ()>>>,
}

impl Deref for Context {
    type Target = Host;

    fn deref(&self) -> &Host {
        &self.host
    }
}

impl Context {
    pub fn new(host: &Rc<Host>, owner: &str) -> Rc<Self> {
        Self::metered(host, owner, meter::for_owner(host, owner))
    }

    pub fn metered(host: &Rc<Host>, owner: &str, meter: Rc<dyn Meter>) -> Rc<Self> {
        Rc::new(Self {
            host: Rc::clone(host),
            owner: owner.into(),
            meter,
            further_ranges: Cell::default(),
            usage: Cell::default(),
            cache: Cache::new(host, owner),
            requests: Cell::default(),
            slots: Semaphore::new(MOST_WAITING_FOR_HEADERS),
            queue: Rc::default(),
            has_yielded: Cell::new(false),
            late: RefCell::default(),
        })
    }

    /// With `may_yield`, a request that is slow to answer fails in favour of one that waits for its slot.
    pub async fn send(&self, mut request: Request, may_yield: bool) -> Result<Response, HttpError> {
        // Late pages are not polled until the reply is out, so they would never give their slots up.
        if self.slots.available_permits() == 0 {
            self.abandon();
        }
        let waiting = Rc::clone(&self.queue);
        let _slot = self.slots.acquire().await;
        drop(waiting);
        if self.requests.get() >= MOST_REQUESTS {
            return Err(HttpError::Exhausted);
        }
        self.requests.update(|count| count + 1);
        // Workers decode these two encodings only.
        request
            .headers
            .extend([("user-agent", USER_AGENT.to_owned()), ("accept-encoding", "gzip, br".to_owned())]);
        let mut sending = self.http.send(request).map(|sent| match sent {
            // What Cloudflare answers in place of a host that it cannot resolve.
            Ok(Response { status: 530, .. }) => Err(HttpError::UnknownHost),
            other => other,
        });
        if !may_yield {
            return sending.await;
        }
        loop {
            match self.within(YIELD_SLOT_AFTER, &mut sending).await {
                Some(outcome) => return outcome,
                None if Rc::strong_count(&self.queue) > 1 && !self.has_yielded.replace(true) => {
                    return Err(HttpError::Connection("no answer while other pages waited".to_owned()));
                }
                None => {}
            }
        }
    }

    pub fn requests_left(&self) -> usize {
        MOST_REQUESTS.saturating_sub(self.requests.get()) as usize
    }

    /// An empty claim on the room, in the owner's name.
    pub fn lease(&self, buffer: Option<Box<dyn Buffer>>) -> Lease {
        Lease::new(&self.memory.room, &self.clock, &self.owner, buffer)
    }

    pub fn may_read_another_range(&self) -> bool {
        self.further_ranges.get() < MOST_FURTHER_RANGES
    }

    pub fn count_range(&self) {
        self.further_ranges.update(|count| count + 1);
    }

    pub fn record(&self, more: Usage) {
        let mut usage = self.usage.get();
        usage.add(more);
        self.usage.set(usage);
    }

    /// Counts a model call as having `used` this much, in place of the `estimate` that was counted before.
    pub fn recount(&self, estimate: Usage, used: Usage) -> Result<(), Failure> {
        let mut usage = self.usage.get();
        usage.correct(estimate, used);
        self.usage.set(usage);
        self.meter.count(estimate, used)
    }

    /// Keeps `work` for [`Context::finish`].
    pub fn after_reply(&self, work: LocalBoxFuture<'static, ()>) {
        self.late.borrow_mut().push(work);
    }

    /// Drops the work that was kept for later. That work holds the context, so nothing else would free it.
    pub fn abandon(&self) {
        drop(self.late.take());
    }

    /// Runs once the reply is out: lets late pages arrive, and writes the cache.
    pub async fn finish(&self) {
        let late = self.late.take();
        if !late.is_empty() {
            join(self.cache.flush(), self.within(AFTER_REPLY, join_all(late))).await;
        }
        self.cache.flush().await;
        meter::store_tally_when_due(self).await;
    }
}
