//! What a request does with jobs, through their objects.

use std::time::Duration;

use super::messages::{JobCall, Listing, Order, QueueCall};
use super::progress::{Progress, no_such_job};
use super::runner::JobRecord;
use crate::base::{Failure, FailureKind, ID_BYTES, new_id};
use crate::runtime::{Host, meter};

/// Well within the deadline of a call to an object.
const LONGEST_WATCH: Duration = Duration::from_secs(20);
/// An object is briefly out of reach while it restarts.
const RESTART_ATTEMPTS: u32 = 3;
const RESTART_PAUSE: Duration = Duration::from_millis(500);

/// The id in `text`, which may also be a report's address or a task's id.
pub fn parse_id(text: &str) -> Result<String, Failure> {
    let name = text.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
    let is_id = name.len() == ID_BYTES * 2 && name.chars().all(|c| c.is_ascii_hexdigit());
    is_id.then(|| name.to_ascii_lowercase()).ok_or_else(no_such_job)
}

/// Starts a job, or joins the one that has the same request.
pub async fn start(host: &Host, owner: &str, order: Order) -> Result<String, Failure> {
    host.ask_account(owner, &QueueCall::Start { id: new_id()?, owner: owner.to_owned(), order }).await
}

/// Waits until the job has ended or `limit` is over, and tells `report` of each change.
pub async fn wait(
    host: &Host,
    owner: &str,
    id: &str,
    limit: Duration,
    report: &dyn Fn(&str),
) -> Result<Progress, Failure> {
    let deadline = host.clock.now() + limit;
    let (mut seen, mut failures) = (None, 0);
    loop {
        let wait = host.until(deadline).min(LONGEST_WATCH);
        let call = JobCall::Watch { owner: owner.to_owned(), seen: seen.clone(), wait };
        match host.ask_job::<Progress>(id, &call).await {
            Ok(progress) if progress.status.has_ended() || host.until(deadline).is_zero() => {
                return Ok(progress);
            }
            Ok(progress) => {
                if seen.as_ref() != Some(&progress.message) {
                    report(&progress.message);
                }
                (seen, failures) = (Some(progress.message), 0);
            }
            Err(failure) if failure.kind == FailureKind::NotFound => return Err(failure),
            Err(failure) if failures >= RESTART_ATTEMPTS => {
                return Err(failure.followed_by(&format!("The job goes on; its id is {id}.")));
            }
            Err(_) => {
                failures += 1;
                host.clock.sleep(RESTART_PAUSE * failures).await;
            }
        }
    }
}

pub async fn record<R: JobRecord>(host: &Host, owner: Option<&str>, id: &str) -> Result<R, Failure> {
    host.ask_job(id, &JobCall::Read { owner: owner.map(str::to_owned) }).await
}

pub async fn delete(host: &Host, owner: &str, id: &str) -> Result<(), Failure> {
    host.ask_account(owner, &QueueCall::Delete { id: id.to_owned() }).await
}

pub async fn list(host: &Host, owner: &str, offset: usize, limit: usize) -> Result<Listing, Failure> {
    meter::store_tally(host).await;
    host.ask_account(owner, &QueueCall::List { offset, limit }).await
}
