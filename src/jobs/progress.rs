//! How a job stands, in terms that every kind of job shares.

use serde::{Deserialize, Serialize};

use crate::base::{Failure, failure};
use crate::runtime::Usage;

/// Where a job stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Queued,
    Running,
    Done,
    /// Cut short by a budget or an outage; the report says which.
    Partial,
    Cancelled,
    /// No evidence was found, so there is no report.
    Failed,
}

impl Status {
    pub(crate) fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }

    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    pub status: Status,
    pub message: String,
    pub usage: Usage,
    pub updated: u64,
}

pub fn no_such_job() -> Failure {
    failure!(NotFound, "You have no research job with that id.")
}
