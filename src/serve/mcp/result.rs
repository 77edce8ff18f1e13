//! A tool's reply as MCP carries it.

use rmcp::model::CallToolResult;
use serde_json::{Value, json};

use crate::api::Reply;

pub fn tool_result(reply: Reply) -> Value {
    let empty = if reply.is_error { CallToolResult::error } else { CallToolResult::success };
    let mut result = json!(empty(Vec::new()));
    // Moved into place, since serializing would copy a long reply.
    let text = Value::from_iter([("type", "text".to_owned()), ("text", reply.text)]);
    let image = reply.image.map(|image| {
        Value::from_iter([
            ("type", "image".to_owned()),
            ("data", image.base64),
            ("mimeType", image.media_type),
        ])
    });
    let content = Value::from_iter([text].into_iter().chain(image));
    let meta = reply.job.map(|job| Value::from_iter([("ibid/job", job)]));
    let fields = [("content", Some(content)), ("structuredContent", reply.structured), ("_meta", meta)];
    if let Some(result) = result.as_object_mut() {
        result.extend(fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    }
    result
}
