//! Keeps a job's record in step with its store, and says what a kind of job must provide.

use std::cell::RefCell;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;

use super::progress::{Progress, Status, no_such_job};
use crate::base::{Failure, failure};
use crate::ports::Store;
use crate::runtime::{Context, Host};

/// Stays behind, so that a message which was already on its way cannot create the job again.
const DELETED: &str = "deleted";

/// All that a job stores. Times are in seconds since the Unix epoch.
pub trait JobRecord: Serialize + DeserializeOwned {
    type Request: DeserializeOwned;
    /// The prefix of the rows that are dropped when the job ends.
    const SCRATCH: &str;

    fn new(id: String, owner: String, request: Self::Request, now: u64) -> Self;
    fn load(store: &dyn Store) -> Result<Option<Self>, Failure>;
    /// A save that is cut off must leave the job as it was before.
    fn save(&mut self, store: &dyn Store) -> Result<(), Failure>;
    fn id(&self) -> &str;
    fn owner(&self) -> &str;
    fn status(&self) -> Status;
    fn set_status(&mut self, status: Status);
    fn touch(&mut self, now: u64);
    fn progress(&self) -> Progress;
}

/// One step of a job. Any step may be cut off and run again.
pub trait JobStep: Sized {
    type Record: JobRecord;

    /// Counts a start of the current step. The count is made durable before the step runs.
    fn begin(runner: &Rc<Runner<Self::Record>>) -> Result<Self, Failure>;
    fn context(&self) -> &Context;
    /// Fails only when the store does. What a service does wrong goes into the record.
    async fn run(&self) -> Result<(), Failure>;
}

/// A job's record, kept in step with its store.
pub struct Runner<R> {
    pub host: Rc<Host>,
    pub store: Rc<dyn Store>,
    pub changed: Notify,
    /// `None` after a failed save as well, since the store may or may not have taken it.
    record: RefCell<Option<R>>,
}

impl<R: JobRecord> Runner<R> {
    pub fn new(host: Rc<Host>, store: Rc<dyn Store>) -> Rc<Self> {
        Rc::new(Self { host, store, changed: Notify::new(), record: RefCell::new(None) })
    }

    /// Stores a new record unless the job exists already.
    pub fn create(&self, id: String, owner: String, request: R::Request) -> Result<(), Failure> {
        if self.exists()? || self.store.get(DELETED)?.is_some() {
            return Ok(());
        }
        R::new(id, owner, request, self.host.clock.now().as_secs()).save(&*self.store)
    }

    pub fn exists(&self) -> Result<bool, Failure> {
        if self.record.borrow().is_none() {
            self.record.replace(R::load(&*self.store)?);
        }
        Ok(self.record.borrow().is_some())
    }

    pub fn read<T>(&self, look: impl FnOnce(&R) -> T) -> Result<T, Failure> {
        self.exists()?;
        self.record.borrow().as_ref().map(look).ok_or_else(no_such_job)
    }

    /// Changes the record and saves it. A job that has ended no longer changes.
    pub fn update<T>(&self, change: impl FnOnce(&mut R) -> T) -> Result<T, Failure> {
        if self.read(|record| record.status().has_ended())? {
            return Err(failure!(Invalid, "The job has ended."));
        }
        let mut record = self.record.take().ok_or_else(no_such_job)?;
        let outcome = change(&mut record);
        record.touch(self.host.clock.now().as_secs());
        record.save(&*self.store)?;
        self.record.replace(Some(record));
        self.changed.notify_waiters();
        Ok(outcome)
    }

    pub fn drop_scratch(&self) -> Result<(), Failure> {
        Ok(self.store.remove(R::SCRATCH)?)
    }

    pub fn delete(&self) -> Result<(), Failure> {
        self.record.take();
        self.changed.notify_waiters();
        self.store.remove("")?;
        Ok(self.store.put(DELETED, "")?)
    }
}
