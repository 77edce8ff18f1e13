//! One owner's jobs, as their account's object keeps them: the list, the queue, and joining a repeated request.
//!
//! A job is written here before its own object hears of it, and the alarm repeats that message for as
//! long as the job is open. No crash can therefore leave a job that nobody runs.

use std::time::Duration;

use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::messages::{JobCall, JobEntry, Listing, Order, QueueCall};
use super::progress::{Progress, Status, no_such_job};
use crate::base::{Failure, Spend, failure, one_line};
use crate::ports::{Alarm, Store};
use crate::runtime::{Host, Ledger, Usage, answer, load, load_range, save};

const JOIN_WINDOW: u64 = 600;
const CHECK_INTERVAL: Duration = Duration::from_secs(15);
const MOST_OPEN: usize = 100;
const OPEN: &str = "open";
const ENTRIES: &str = "entry/";

#[derive(Default, Serialize, Deserialize)]
struct Open {
    owner: String,
    /// Jobs ever started.
    count: u32,
    /// In order of arrival; the first few run.
    ids: Vec<String>,
}

pub struct Queue<'a> {
    pub host: &'a Host,
    pub store: &'a dyn Store,
    pub alarm: &'a dyn Alarm,
}

impl Queue<'_> {
    pub async fn handle(&self, call: QueueCall) -> String {
        match call {
            QueueCall::Start { id, owner, order } => answer(self.start(id, owner, &order).await),
            QueueCall::Ended { id, progress } => answer(self.ended(&id, &progress).await),
            QueueCall::List { offset, limit } => answer(self.list(offset, limit).await),
            QueueCall::Delete { id } => answer(self.delete(&id).await),
        }
    }

    pub fn ledger(&self) -> Ledger<'_> {
        Ledger { store: self.store, now: self.host.clock.now() }
    }

    fn open(&self) -> Result<Open, Failure> {
        Ok(load(self.store, OPEN)?.unwrap_or_default())
    }

    /// The job's row key and its row.
    fn entry(&self, id: &str) -> Result<Option<(String, JobEntry)>, Failure> {
        let Some(key) = self.store.get(&format!("id/{id}"))? else { return Ok(None) };
        Ok(load::<JobEntry>(self.store, &key)?.filter(|entry| entry.id == id).map(|entry| (key, entry)))
    }

    async fn start(&self, id: String, owner: String, order: &Order) -> Result<String, Failure> {
        self.alarm.set(CHECK_INTERVAL).await?;
        let id = self.admit(id, owner, order)?;
        if let Some(position) = self.open()?.ids.iter().position(|open| *open == id) {
            self.ensure(&id, position < self.host.settings.research_max_running).await?;
        }
        Ok(id)
    }

    /// Has no await in it, so two equal requests cannot both find that they are the first.
    fn admit(&self, id: String, owner: String, order: &Order) -> Result<String, Failure> {
        let now = self.host.clock.now().as_secs();
        let fingerprint = format!("request/{}", order.fingerprint);
        let mut open = self.open()?;
        if let Some(earlier) = self.store.get(&fingerprint)?
            && let Some((_, entry)) = self.entry(&earlier)?
            && (open.ids.contains(&earlier)
                || entry.status == Status::Done && now < entry.updated + JOIN_WINDOW)
        {
            return Ok(earlier);
        }
        if open.ids.len() >= MOST_OPEN {
            return Err(failure!(
                OverLimit,
                "You have {MOST_OPEN} jobs running or queued, which is the limit. Wait for some, or cancel them."
            ));
        }
        self.ledger().reserve(Spend::CALL, self.host.settings.quotas())?;

        let key = format!("{ENTRIES}{:010}", u32::MAX - open.count);
        self.store.put(&fingerprint, &id)?;
        self.store.put(&format!("id/{id}"), &key)?;
        save(self.store, &format!("pending/{id}"), &order.request)?;
        let (topic, status, usage) = (one_line(&order.topic, 200), Status::Queued, Usage::default());
        let entry = JobEntry { id: id.clone(), topic, status, usage, updated: now, fingerprint };
        save(self.store, &key, &entry)?;
        open.ids.push(id.clone());
        save(self.store, OPEN, &Open { owner, count: open.count.saturating_add(1), ids: open.ids })?;
        Ok(id)
    }

    async fn ensure(&self, id: &str, run: bool) -> Result<(), Failure> {
        let Some(request) = load(self.store, &format!("pending/{id}"))? else { return self.close(id) };
        let call = JobCall::Ensure { id: id.to_owned(), owner: self.open()?.owner, request, run };
        let progress = self.host.ask_job(id, &call).await?;
        self.record(id, &progress)
    }

    fn record(&self, id: &str, progress: &Progress) -> Result<(), Failure> {
        if let Some((key, entry)) = self.entry(id)?.filter(|(_, entry)| !entry.status.has_ended()) {
            let Progress { status, usage, updated, .. } = *progress;
            save(self.store, &key, &JobEntry { status, usage, updated, ..entry })?;
        }
        if progress.status.has_ended() { self.close(id) } else { Ok(()) }
    }

    fn close(&self, id: &str) -> Result<(), Failure> {
        let mut open = self.open()?;
        open.ids.retain(|open| open != id);
        save(self.store, OPEN, &open)?;
        Ok(self.store.remove(&format!("pending/{id}"))?)
    }

    /// Makes sure that the jobs at the head of the queue run, and notes how they stand.
    async fn run_queue(&self) -> Result<(), Failure> {
        let ids = self.open()?.ids;
        let running = ids.iter().take(self.host.settings.research_max_running);
        join_all(running.map(|id| self.ensure(id, true))).await.into_iter().collect()
    }

    pub async fn wake(&self) -> Result<(), Failure> {
        if self.open().is_ok_and(|open| open.ids.is_empty()) {
            return Ok(());
        }
        self.alarm.set(CHECK_INTERVAL).await?;
        self.run_queue().await
    }

    async fn ended(&self, id: &str, progress: &Progress) -> Result<(), Failure> {
        self.record(id, progress)?;
        // The alarm tries again if this fails.
        drop(self.run_queue().await);
        Ok(())
    }

    async fn list(&self, offset: usize, limit: usize) -> Result<Listing, Failure> {
        // A job that does not answer is listed as it last stood.
        drop(self.run_queue().await);
        let mut jobs: Vec<JobEntry> = load_range(self.store, ENTRIES, offset, limit + 1)?;
        let next_offset = (jobs.len() > limit).then(|| offset.saturating_add(limit));
        jobs.truncate(limit);
        Ok(Listing { jobs, next_offset, used_today: self.ledger().used()? })
    }

    /// The list's row goes last, so a deletion that was cut off can be seen and repeated.
    async fn delete(&self, id: &str) -> Result<(), Failure> {
        let (key, entry) = self.entry(id)?.ok_or_else(no_such_job)?;
        self.close(id)?;
        self.host.ask_job::<()>(id, &JobCall::Delete).await?;
        if self.store.get(&entry.fingerprint)?.as_deref() == Some(id) {
            self.store.remove(&entry.fingerprint)?;
        }
        self.store.remove(&key)?;
        self.store.remove(&format!("id/{id}"))?;
        drop(self.run_queue().await);
        Ok(())
    }
}
