//! `research`, `research_result` and `research_cancel`.

use std::time::Duration;

use serde_json::{Map, Value};

use super::arguments::{Arguments, Kind, Parameter};
use super::common::{self, EXCLUDE_DOMAINS, INCLUDE_DOMAINS, LANGUAGE, OFFSET, TIME_RANGE};
use super::research_reply::{self, Format, View};
use super::{Call, Effect, Reply, Tool};
use crate::failure::{Failure, failure};
use crate::research::{Request, client, holds_password};

const TOPIC: Parameter = Parameter {
    name: "topic",
    kind: Kind::Text { longest: 10_000, required: true },
    description: "The question, with its context. URLs in it are read first.",
};
const MAX_TURNS: Parameter = Parameter {
    name: "maxTurns",
    kind: Kind::Integer { least: 1, most: 50, default: Some(common::DEFAULT_TURNS) },
    description: "Most rounds of searching and reading",
};
const FORMAT: Parameter = Parameter {
    name: "format",
    kind: Kind::Choice { options: &["markdown", "json", "bullet"], default: Some("markdown") },
    description: "",
};
const WORDS: Parameter = Parameter {
    name: "words",
    kind: Kind::Integer { least: 200, most: 10_000, default: None },
    description: "Length of the report",
};
const CONTINUE_FROM: Parameter = Parameter {
    name: "continueFrom",
    kind: Kind::Text { longest: 300, required: false },
    description: "An earlier job's id, to build on its notes",
};
const WAIT: Parameter = Parameter {
    name: "wait",
    kind: Kind::Integer { least: 0, most: 600, default: Some(50) },
    description: "Seconds to wait for the report",
};
const ID: Parameter =
    Parameter { name: "id", kind: Kind::Text { longest: 300, required: true }, description: "" };
const ANY_ID: Parameter = Parameter { kind: Kind::Text { longest: 300, required: false }, ..ID };
const MAX_LENGTH: Parameter =
    Parameter { kind: Kind::Integer { least: 100, most: 1_000_000, default: None }, ..common::MAX_LENGTH };

pub const START: Tool = Tool {
    name: "research",
    title: "Deep research",
    description: "Investigate a topic over many sources and write a report whose citations are checked quotes. \
                  Takes about a minute. If it returns an id instead, the job goes on: call research_result.",
    effect: Effect::ReadsTheWeb,
    parameters: &[
        &TOPIC,
        &MAX_TURNS,
        &FORMAT,
        &WORDS,
        &LANGUAGE,
        &TIME_RANGE,
        &INCLUDE_DOMAINS,
        &EXCLUDE_DOMAINS,
        &CONTINUE_FROM,
        &WAIT,
    ],
    run: |call, arguments| {
        Box::pin(async move { wait_for(call, &start(call, &arguments, &[]).await?, arguments).await })
    },
};

pub const RESULT: Tool = Tool {
    name: "research_result",
    title: "Research result",
    description: "Wait for a research job, or page through its report. With no id, list your jobs and today's use.",
    effect: Effect::ReadsJobs,
    parameters: &[&ANY_ID, &FORMAT, &WAIT, &OFFSET, &MAX_LENGTH],
    run: |call, arguments| Box::pin(result(call, arguments)),
};

pub const CANCEL: Tool = Tool {
    name: "research_cancel",
    title: "Cancel research",
    description: "Stop a research job and return what it had found.",
    effect: Effect::StopsAJob,
    parameters: &[&ID, &FORMAT],
    run: |call, arguments| Box::pin(cancel(call, arguments)),
};

async fn start(call: &Call<'_>, arguments: &Arguments, warnings: &[String]) -> Result<String, Failure> {
    call.cx.settings.check()?;
    let topic = arguments.text(&TOPIC).unwrap_or_default();
    if holds_password(topic) {
        return Err(failure!(
            "The topic holds an address with a password in it. Remove the part before the @."
        ));
    }
    let request = Request {
        topic: topic.to_owned(),
        max_turns: arguments.integer(&MAX_TURNS).unwrap_or_default(),
        warnings: warnings.to_vec(),
        words: arguments.integer(&WORDS),
        filters: common::filters(arguments)?,
        continue_from: arguments
            .text(&CONTINUE_FROM)
            .map(client::parse_id)
            .transpose()
            .map_err(|failure| failure!("continueFrom: {failure}"))?,
    };
    client::start(call.cx, call.owner, request).await
}

/// Starts the job without waiting, for a client that will follow it as a task.
pub async fn start_task(call: &Call<'_>, sent: &Map<String, Value>) -> Result<(String, Format), Failure> {
    let arguments = Arguments::read(START.parameters, sent)?;
    Ok((start(call, &arguments, &arguments.warnings).await?, view(arguments).format))
}

fn view(arguments: Arguments) -> View {
    View {
        format: Format::named(arguments.text(&FORMAT).unwrap_or_default()),
        offset: arguments.integer(&OFFSET).unwrap_or_default(),
        max_length: arguments.integer(&MAX_LENGTH),
        warnings: arguments.warnings,
    }
}

async fn wait_for(call: &Call<'_>, id: &str, arguments: Arguments) -> Result<Reply, Failure> {
    let wait = Duration::from_secs(arguments.integer(&WAIT).unwrap_or_default() as u64);
    client::wait(call.cx, call.owner, id, wait, call.progress).await?;
    show(call, id, arguments).await
}

async fn show(call: &Call<'_>, id: &str, arguments: Arguments) -> Result<Reply, Failure> {
    let record = client::record(call.cx, Some(call.owner), id).await?;
    Ok(research_reply::job(call, &record, &view(arguments)))
}

async fn result(call: &Call<'_>, arguments: Arguments) -> Result<Reply, Failure> {
    match arguments.text(&ANY_ID).map(client::parse_id) {
        Some(id) => wait_for(call, &id?, arguments).await,
        None => research_reply::list(call, &view(arguments)).await,
    }
}

async fn cancel(call: &Call<'_>, arguments: Arguments) -> Result<Reply, Failure> {
    let id = client::parse_id(arguments.text(&ID).unwrap_or_default())?;
    client::cancel(call.cx, call.owner, &id).await?;
    show(call, &id, arguments).await
}
