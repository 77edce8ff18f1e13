//! Deep research: a job's stored record, the steps that advance it, and its report.

pub mod client;
mod confidence;
mod gather;
mod index;
mod job;
mod json;
mod labels;
mod listing;
mod notes;
mod outline;
mod plan;
mod questions;
mod record;
mod report;
mod review;
mod shortlist;
mod step;
#[cfg(test)]
mod tests;
mod write;

pub use index::{Index, IndexCall, Listed, Listing};
pub use job::{Job, Progress};
pub use json::summary_json;
pub use labels::Labels;
pub use plan::holds_password;
pub use record::{Note, Record, Request, Source, Status};
pub use report::{Layout, Report, cited_in};
pub use step::{Runner, no_such_job};
