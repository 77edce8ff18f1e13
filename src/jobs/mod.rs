//! Durable jobs of any kind: the runner, its object, and the queue in each account.

mod account;
pub mod client;
mod messages;
mod object;
mod progress;
mod queue;
mod runner;

pub use account::AccountObject;
pub use messages::{JobCall, JobEntry, Listing, Order};
pub use object::JobObject;
pub use progress::{Progress, Status, no_such_job};
pub use runner::{JobRecord, JobStep, Runner};
