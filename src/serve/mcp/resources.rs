//! A caller's reports as MCP resources.

use rmcp::model::{
    ErrorCode, ListResourceTemplatesResult, ListResourcesResult, ReadResourceResult, Resource,
    ResourceContents, ResourceTemplate,
};
use serde_json::{Value, json};

use super::envelope::Envelope;
use super::errors::RpcError;
use crate::api::{Call, View, jobs, research_reply};
use crate::base::one_line;
use crate::jobs::{JobEntry, Status, no_such_job};

const PREFIX: &str = "ibid://reports/";
const MARKDOWN: &str = "text/markdown";
const A_PAGE: usize = 50;
/// Whoever opens a resource has asked for all of it, as with a download.
const WHOLE: usize = usize::MAX;

pub async fn list(call: &Call<'_>, request: &Envelope) -> Result<Value, RpcError> {
    let offset = request.text("cursor").map_or(Ok(0), str::parse);
    let offset = offset.map_err(|_| RpcError::invalid_params("The cursor is not one of ours."))?;
    let listing = jobs::list(call.cx, offset, A_PAGE).await;
    let listing = listing.map_err(|failure| RpcError::about_job(failure, ErrorCode::INTERNAL_ERROR))?;
    let has_report = |job: &JobEntry| job.status.has_ended() && job.status != Status::Failed;
    let resource = |job: JobEntry| {
        Resource::new(format!("{PREFIX}{}", job.id), job.id).with_title(job.topic).with_mime_type(MARKDOWN)
    };
    let reports = listing.jobs.into_iter().filter(has_report).map(resource);
    let mut result = ListResourcesResult::with_all_items(reports.collect());
    result.next_cursor = listing.next_offset.map(|offset| offset.to_string());
    Ok(json!(result))
}

pub fn templates() -> Value {
    let template = ResourceTemplate::new(format!("{PREFIX}{{id}}"), "report")
        .with_title("Research report")
        .with_mime_type(MARKDOWN);
    json!(ListResourceTemplatesResult::with_all_items(vec![template]))
}

pub async fn read(call: &Call<'_>, request: &Envelope) -> Result<Value, RpcError> {
    let uri = request.text("uri").unwrap_or_default();
    let not_found = if request.is_modern { ErrorCode::INVALID_PARAMS } else { ErrorCode::RESOURCE_NOT_FOUND };
    let refuse =
        |failure| RpcError::about_job(failure, not_found).with_data(json!({ "uri": one_line(uri, 300) }));
    let id = uri.strip_prefix(PREFIX).ok_or_else(no_such_job).map_err(refuse)?;
    let record = jobs::open(call.cx, id).await.map_err(refuse)?;
    let text = research_reply::job(call, &record, &View { max_length: Some(WHOLE), ..View::default() }).text;
    Ok(json!(ReadResourceResult::new(vec![ResourceContents::text(text, uri).with_mime_type(MARKDOWN)])))
}
