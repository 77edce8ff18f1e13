//! A job's durable object: it answers messages, and its alarm runs the next step.

use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use futures::future::{Either, select};
use serde_json::{Value, json};

use super::messages::{JobCall, QueueCall};
use super::progress::{Progress, Status, no_such_job};
use super::runner::{JobRecord, JobStep, Runner};
use crate::base::{Failure, FailureKind};
use crate::ports::{Alarm, Level, Store};
use crate::runtime::{Host, answer, meter, refuse};

/// The alarm that stands while a step runs: how soon the job goes on after a crash.
const RESUME_AFTER: Duration = Duration::from_secs(2);
const AWAIT_DEPLOY: Duration = Duration::from_secs(600);
/// Keeps a long wait within the 1,000 object calls that one request may make.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

pub struct JobObject<S: JobStep> {
    runner: Rc<Runner<S::Record>>,
    alarm: Rc<dyn Alarm>,
    stepping: Cell<bool>,
}

impl<S: JobStep> JobObject<S> {
    pub fn new(host: Rc<Host>, store: Rc<dyn Store>, alarm: Rc<dyn Alarm>) -> Self {
        Self { runner: Runner::new(host, store), alarm, stepping: Cell::new(false) }
    }

    pub async fn handle(&self, message: &str) -> String {
        match serde_json::from_str(message) {
            Ok(JobCall::Ensure { id, owner, request, run }) => {
                answer(self.ensure(id, owner, request, run).await)
            }
            Ok(JobCall::Watch { owner, seen, wait }) => answer(self.watch(&owner, seen, wait).await),
            Ok(JobCall::Read { owner }) => {
                self.owned(owner.as_deref(), |record| answer(Ok(record))).unwrap_or_else(refuse)
            }
            Ok(JobCall::Cancel { owner }) => answer(self.cancel(&owner).await),
            Ok(JobCall::Delete) => answer(self.runner.delete()),
            Err(error) => refuse(error.into()),
        }
    }

    /// Another owner's job looks exactly like one that does not exist.
    fn owned<T>(&self, owner: Option<&str>, look: impl FnOnce(&S::Record) -> T) -> Result<T, Failure> {
        let is_owned = |record: &S::Record| owner.is_none_or(|owner| owner == record.owner());
        self.runner.read(|record| is_owned(record).then(|| look(record)))?.ok_or_else(no_such_job)
    }

    async fn ensure(
        &self,
        id: String,
        owner: String,
        request: Value,
        run: bool,
    ) -> Result<Progress, Failure> {
        self.runner.create(id, owner, serde_json::from_value(request)?)?;
        let status = self.runner.read(|record| record.status())?;
        if run && status == Status::Queued {
            self.runner.update(|record| record.set_status(Status::Running))?;
        }
        // Also for a running job, which revives one whose alarm was lost.
        if run && !status.has_ended() && !self.stepping.get() {
            self.alarm.set(Duration::ZERO).await?;
        }
        self.runner.read(JobRecord::progress)
    }

    async fn watch(&self, owner: &str, seen: Option<String>, wait: Duration) -> Result<Progress, Failure> {
        let host = &self.runner.host;
        let deadline = host.clock.now() + wait;
        let first = self.owned(Some(owner), JobRecord::progress)?;
        if seen.is_some() && !first.status.has_ended() {
            let ended = self.until(|progress| progress.status.has_ended());
            host.within(wait.min(PROGRESS_INTERVAL), ended).await;
            let changed = self.until(|progress| Some(&progress.message) != seen.as_ref());
            host.within(host.until(deadline), changed).await;
        }
        self.runner.read(JobRecord::progress)
    }

    /// Also ends when the job is deleted.
    async fn until(&self, reached: impl Fn(&Progress) -> bool) {
        while self.runner.read(JobRecord::progress).is_ok_and(|progress| !reached(&progress)) {
            self.runner.changed.notified().await;
        }
    }

    async fn cancel(&self, owner: &str) -> Result<(), Failure> {
        if !self.owned(Some(owner), |record| record.status().has_ended())? {
            self.runner.update(|record| record.set_status(Status::Cancelled))?;
            self.alarm.set(RESUME_AFTER).await?;
            self.close().await?;
        }
        Ok(())
    }

    pub async fn wake(&self) {
        if self.stepping.replace(true) {
            return;
        }
        let outcome = self.advance().await;
        self.stepping.set(false);
        if let Err(error) = outcome {
            self.runner.host.log(Level::Warn, "research_step_failed", json!({ "error": error.message }));
        }
    }

    /// On any failure the alarm that was set first brings the job back.
    async fn advance(&self) -> Result<(), Failure> {
        let host = &self.runner.host;
        self.alarm.set(RESUME_AFTER).await?;
        let is_open = || self.runner.read(|record| !record.status().has_ended());
        // A deploy that cannot open the job, or has a broken setting, must not use up a job that the next could finish.
        match self.runner.exists().and_then(|exists| host.settings.check().map(|()| exists)) {
            Ok(true) => {}
            Ok(false) => return Ok(self.alarm.clear().await?),
            Err(failure) if failure.kind == FailureKind::Interrupted => return Err(failure),
            Err(failure) => {
                self.alarm.set(AWAIT_DEPLOY).await?;
                return Err(failure);
            }
        }
        if is_open()? {
            self.step().await?;
        }
        if is_open()? { Ok(self.alarm.set(Duration::ZERO).await?) } else { self.close().await }
    }

    async fn step(&self) -> Result<(), Failure> {
        let host = &self.runner.host;
        if !host.settings.admits(&self.runner.read(|record| record.owner().to_owned())?) {
            return self.runner.update(|record| record.set_status(Status::Cancelled));
        }
        let step = S::begin(&self.runner)?;
        self.alarm.set(RESUME_AFTER).await?;
        // Dropping the step abandons its requests, which is how a cancel takes effect at once.
        let ended = self.until(|progress| progress.status.has_ended());
        if let Either::Left((outcome, _)) = select(pin!(step.run()), pin!(ended)).await {
            outcome?;
        }
        step.context().cache.flush().await;
        meter::store_tally(host).await;
        Ok(())
    }

    async fn close(&self) -> Result<(), Failure> {
        let runner = &self.runner;
        runner.drop_scratch()?;
        let (id, owner) = runner.read(|record| (record.id().to_owned(), record.owner().to_owned()))?;
        let progress = runner.read(JobRecord::progress)?;
        let fields = json!({ "status": progress.status, "usage": progress.usage });
        runner.host.log(Level::Info, "research_ended", fields);
        runner.host.ask_account::<()>(&owner, &QueueCall::Ended { id, progress }).await?;
        Ok(self.alarm.clear().await?)
    }
}
