//! What jobs and their queues are asked.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::progress::{Progress, Status};
use crate::base::Spend;
use crate::runtime::Usage;

#[derive(Serialize, Deserialize)]
pub enum JobCall {
    /// Creates the job if need be, starts it if `run`, and answers with its [`Progress`].
    Ensure {
        id: String,
        owner: String,
        request: Value,
        run: bool,
    },
    /// Answers with the [`Progress`] once it differs from `seen`, the job has ended, or `wait` is over.
    Watch {
        owner: String,
        seen: Option<String>,
        wait: Duration,
    },
    /// Answers with the record. No `owner` is for the holder of a report link.
    Read {
        owner: Option<String>,
    },
    Cancel {
        owner: String,
    },
    Delete,
}

/// What a new job is to do.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub request: Value,
    pub topic: String,
    /// The same for requests that one job can serve.
    pub fingerprint: String,
}

#[derive(Serialize, Deserialize)]
pub enum QueueCall {
    /// Answers with the id of the job that has this request: `id` unless an earlier one is joined.
    Start {
        id: String,
        owner: String,
        order: Order,
    },
    Ended {
        id: String,
        progress: Progress,
    },
    /// Answers with a [`Listing`].
    List {
        offset: usize,
        limit: usize,
    },
    Delete {
        id: String,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct JobEntry {
    pub id: String,
    pub topic: String,
    pub status: Status,
    pub usage: Usage,
    /// Seconds since the Unix epoch.
    pub updated: u64,
    pub fingerprint: String,
}

#[derive(Serialize, Deserialize)]
pub struct Listing {
    /// Newest first.
    pub jobs: Vec<JobEntry>,
    pub next_offset: Option<usize>,
    pub used_today: Spend,
}
