//! The tasks extension: a research job is a task. Its id is the job's, with the wanted format after a dot.

use std::time::Duration;

use rmcp::model::{
    CreateTaskResult, DetailedTask, ErrorCode, GetTaskResult, TASKS_EXTENSION_ID, Task, TaskPayload,
    TaskStatus,
};
use serde_json::{Map, Value, json};

use super::envelope::Envelope;
use super::errors::RpcError;
use super::result::tool_result;
use crate::api::{Call, REPLY_TOKENS, ReportFormat, View, jobs, research, research_reply};
use crate::base::{Failure, timestamp};
use crate::jobs::{JobRecord, Status};
use crate::research::Record;

const POLL_INTERVAL_MS: u64 = 1500;

pub async fn create(call: &Call<'_>, arguments: &Map<String, Value>) -> Result<Value, Failure> {
    let (id, format) = research::start_task(call, arguments).await?;
    let record = jobs::open(call.cx, &id).await?;
    let task_id = if format == ReportFormat::Markdown { id } else { format!("{id}.{}", format.name()) };
    Ok(json!(CreateTaskResult::new(task(&task_id, &record))))
}

fn task(task_id: &str, record: &Record) -> Task {
    let time = |seconds| timestamp(Duration::from_secs(seconds));
    Task::new(task_id, TaskStatus::Working, time(record.state.created), time(record.state.updated))
        .with_status_message(record.progress().message)
        .with_poll_interval_ms(POLL_INTERVAL_MS)
}

pub async fn answer(call: &Call<'_>, request: &Envelope) -> Result<Value, RpcError> {
    if !request.supports_tasks() {
        let said = "The client did not declare the tasks extension.";
        let needed = json!({ "requiredCapabilities": { "extensions": { TASKS_EXTENSION_ID: {} } } });
        return Err(RpcError::bad(ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY, said).with_data(needed));
    }
    let task_id = request.text("taskId").unwrap_or_default();
    let refuse = |failure| RpcError::about_job(failure, ErrorCode::INVALID_PARAMS);
    if request.method == "tasks/cancel" {
        return jobs::cancel(call.cx, task_id).await.map(|()| json!({})).map_err(refuse);
    }
    let record = jobs::open(call.cx, task_id).await.map_err(refuse)?;
    let payload = match record.state.status {
        // A job never asks for input, so there is nothing to update.
        _ if request.method == "tasks/update" => return Ok(json!({})),
        Status::Queued | Status::Running => TaskPayload::Working,
        Status::Cancelled => TaskPayload::Cancelled,
        Status::Done | Status::Partial | Status::Failed => {
            let format =
                task_id.rsplit_once('.').map(|(_, name)| ReportFormat::named(name)).unwrap_or_default();
            let view = View { format, warnings: record.state.request.warnings.clone(), ..View::default() };
            let result = tool_result(research_reply::job(call, &record, &view).capped(REPLY_TOKENS));
            TaskPayload::Completed { result: result.as_object().cloned().unwrap_or_default() }
        }
    };
    Ok(json!(GetTaskResult::new(DetailedTask::new(task(task_id, &record), payload))))
}
