//! Operations on the caller's research jobs. An `id` may also be a report's address or a task's id.

use std::time::Duration;

use crate::base::{Failure, failure};
use crate::jobs::{JobCall, Listing, client, no_such_job};
use crate::research::{Record, ResearchRequest};
use crate::runtime::{Context, Host};

pub async fn start(cx: &Context, request: &ResearchRequest) -> Result<String, Failure> {
    if let Some(earlier) = &request.continue_from {
        let progress = client::wait(cx, &cx.owner, earlier, Duration::ZERO, &|_| ()).await;
        if !progress.map_err(|failure| failure.after("continueFrom:"))?.status.has_ended() {
            return Err(failure!(
                Invalid,
                "The job in continueFrom is still running. Wait for it, or cancel it."
            ));
        }
    }
    client::start(cx, &cx.owner, request.order()?).await
}

pub async fn open(cx: &Context, id: &str) -> Result<Record, Failure> {
    client::record(cx, Some(&cx.owner), &client::parse_id(id)?).await
}

/// For anyone who has the id, as long as the job's owner may use this server.
pub async fn open_by_link(host: &Host, id: &str) -> Result<Record, Failure> {
    let record: Record = client::record(host, None, &client::parse_id(id)?).await?;
    Some(record).filter(|record| host.settings.admits(&record.state.owner)).ok_or_else(no_such_job)
}

pub async fn cancel(cx: &Context, id: &str) -> Result<(), Failure> {
    cx.ask_job(&client::parse_id(id)?, &JobCall::Cancel { owner: cx.owner.to_string() }).await
}

pub async fn delete(cx: &Context, id: &str) -> Result<(), Failure> {
    client::delete(cx, &cx.owner, &client::parse_id(id)?).await
}

pub async fn list(cx: &Context, offset: usize, limit: usize) -> Result<Listing, Failure> {
    client::list(cx, &cx.owner, offset, limit).await
}
