//! Answers one request.

use std::cell::LazyCell;

use http::StatusCode;
use rmcp::model::{
    self, DiscoverResult, ErrorCode, Implementation, InitializeResult, ListToolsResult, ProtocolVersion,
    ServerCapabilities, TASKS_EXTENSION_ID, ToolAnnotations,
};
use serde_json::{Map, Value, json};

use super::envelope::{Envelope, LEGACY, MODERN};
use super::errors::{RpcError, worded};
use super::result::tool_result;
use super::{resources, tasks};
use crate::api::{Call, Effect, INSTRUCTIONS, Reply, TOOLS, Tool, research};
use crate::base::one_line;

/// How long a client may keep what only changes with a deploy.
const STATIC_TTL_MS: u64 = 3_600_000;
const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";

thread_local! {
    static TOOL_LIST: LazyCell<Value> = LazyCell::new(|| json!(ListToolsResult::with_all_items(TOOLS.iter().copied().map(describe).collect())));
}

/// The result, in the form of the request's era. `notify` sends a message ahead of it.
pub async fn answer(call: &Call<'_>, request: &Envelope, notify: &dyn Fn(Value)) -> Result<Value, RpcError> {
    let (mut result, lifetime) = match (request.method.as_str(), request.is_modern) {
        ("initialize", false) => (initialize(request), None),
        ("ping", false) => (json!({}), None),
        ("server/discover", true) => (discover(), Some((STATIC_TTL_MS, "public"))),
        ("subscriptions/listen", true) => (listen(request, notify), None),
        ("tools/list", _) => (TOOL_LIST.with(|list| Value::clone(list)), Some((STATIC_TTL_MS, "public"))),
        ("tools/call", _) => (call_tool(call, request).await?, None),
        ("resources/list", _) => (resources::list(call, request).await?, Some((0, "private"))),
        ("resources/templates/list", _) => (resources::templates(), Some((STATIC_TTL_MS, "public"))),
        ("resources/read", _) => (resources::read(call, request).await?, Some((0, "private"))),
        ("tasks/get" | "tasks/cancel" | "tasks/update", true) => (tasks::answer(call, request).await?, None),
        (method, is_modern) => {
            let status = if is_modern { StatusCode::NOT_FOUND } else { StatusCode::OK };
            let said = format!("Unknown method: {}", one_line(method, 100));
            return Err(RpcError::new(status, ErrorCode::METHOD_NOT_FOUND, said));
        }
    };
    match result.as_object_mut() {
        Some(fields) if request.is_modern => modernise(fields, lifetime),
        Some(fields) => drop(fields.shift_remove("resultType")),
        None => {}
    }
    Ok(result)
}

fn modernise(result: &mut Map<String, Value>, lifetime: Option<(u64, &str)>) {
    result.entry("resultType").or_insert("complete".into());
    if let Some((ttl, scope)) = lifetime {
        result.extend([("ttlMs".to_owned(), ttl.into()), ("cacheScope".to_owned(), scope.into())]);
    }
    if let Some(meta) = result.entry("_meta").or_insert(json!({})).as_object_mut() {
        meta.insert("io.modelcontextprotocol/serverInfo".to_owned(), json!(server_info()));
    }
}

fn server_info() -> Implementation {
    Implementation::new("ibid", env!("CARGO_PKG_VERSION")).with_title("Ibid")
}

fn capabilities() -> ServerCapabilities {
    let mut capabilities = ServerCapabilities::default();
    capabilities.tools = Some(Default::default());
    capabilities.resources = Some(Default::default());
    capabilities
}

fn initialize(request: &Envelope) -> Value {
    let version =
        LEGACY.into_iter().find(|version| request.text("protocolVersion") == Some(version.as_str()));
    let result =
        InitializeResult::new(capabilities()).with_server_info(server_info()).with_instructions(INSTRUCTIONS);
    json!(result.with_protocol_version(version.unwrap_or(ProtocolVersion::LATEST_WITH_INITIALIZE)))
}

fn discover() -> Value {
    let mut result = DiscoverResult::new(vec![MODERN], capabilities());
    result.capabilities.extensions =
        Some([(TASKS_EXTENSION_ID.to_owned(), Map::new())].into_iter().collect());
    result.instructions = Some(INSTRUCTIONS.to_owned());
    json!(result)
}

/// Nothing here changes while a client listens, so the subscription is acknowledged as empty and closed.
fn listen(request: &Envelope, notify: &dyn Fn(Value)) -> Value {
    let meta = json!({ SUBSCRIPTION_KEY: request.id });
    notify(
        json!({ "jsonrpc": "2.0", "method": "notifications/subscriptions/acknowledged", "params": { "notifications": {}, "_meta": meta } }),
    );
    json!({ "_meta": meta })
}

fn describe(tool: &Tool) -> model::Tool {
    let hints = ToolAnnotations::new()
        .read_only(tool.effect != Effect::StopsAJob)
        .open_world(tool.effect == Effect::ReadsTheWeb);
    let hints =
        if tool.effect == Effect::StopsAJob { hints.destructive(false).idempotent(true) } else { hints };
    model::Tool::new(tool.name, tool.description, tool.input_schema())
        .with_title(tool.title)
        .with_annotations(hints)
}

async fn call_tool(call: &Call<'_>, request: &Envelope) -> Result<Value, RpcError> {
    let name = request.text("name").unwrap_or_default();
    let tool = TOOLS.iter().find(|tool| tool.name == name);
    let tool =
        tool.ok_or_else(|| RpcError::invalid_params(format!("Unknown tool: {}", one_line(name, 100))))?;
    let arguments = match request.params.get("arguments") {
        None | Some(Value::Null) => &Map::new(),
        Some(Value::Object(arguments)) => arguments,
        Some(_) => return Err(RpcError::invalid_params("arguments must be an object.")),
    };
    let outcome = if tool.name == research::START.name && request.supports_tasks() {
        tasks::create(call, arguments).await
    } else {
        tool.call(call, arguments).await.map(tool_result)
    };
    Ok(outcome.unwrap_or_else(|failure| tool_result(Reply::error(&worded(failure)))))
}
