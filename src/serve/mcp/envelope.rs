//! Reads one JSON-RPC message, tells its era, and checks it against its HTTP headers.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderMap;
use rmcp::model::{ErrorCode, ProtocolVersion, RequestId, TASKS_EXTENSION_ID};
use serde_json::{Map, Value, json};

use super::errors::{RpcError, SERVER_ERROR};
use crate::base::{header, one_line};

pub const MODERN: ProtocolVersion = ProtocolVersion::V_2026_07_28;
pub const LEGACY: [ProtocolVersion; 3] =
    [ProtocolVersion::V_2025_03_26, ProtocolVersion::V_2025_06_18, ProtocolVersion::V_2025_11_25];
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

pub struct Envelope {
    pub id: RequestId,
    pub method: String,
    pub params: Map<String, Value>,
    pub is_modern: bool,
}

impl Envelope {
    /// `None` for a notification or a response, which need no answer.
    pub fn read(message: Value, headers: &HeaderMap) -> Result<Option<Self>, RpcError> {
        let not_rpc = || RpcError::bad(ErrorCode::INVALID_REQUEST, "The body is not a JSON-RPC 2.0 message.");
        let Value::Object(mut fields) = message else { return Err(not_rpc()) };
        if fields.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return Err(not_rpc());
        }
        let (id, method) = match (fields.remove("id"), fields.remove("method")) {
            (Some(id), Some(Value::String(method))) => {
                (serde_json::from_value(id).map_err(|_| not_rpc())?, method)
            }
            (None, Some(Value::String(_))) => return Ok(None),
            (_, None) if fields.contains_key("result") || fields.contains_key("error") => return Ok(None),
            _ => return Err(not_rpc()),
        };
        let params = match fields.remove("params") {
            Some(Value::Object(params)) => params,
            None | Some(Value::Null) => Map::new(),
            Some(_) => return Err(not_rpc()),
        };
        let mut envelope = Self { id, method, params, is_modern: false };
        envelope.is_modern = envelope.meta(VERSION_KEY).is_some();
        let checked =
            if envelope.is_modern { envelope.check_modern(headers) } else { envelope.check_legacy(headers) };
        checked.map_err(|refusal| refusal.answering(&envelope.id))?;
        Ok(Some(envelope))
    }

    pub fn meta(&self, key: &str) -> Option<&Value> {
        self.params.get("_meta")?.get(key)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.params.get(name)?.as_str()
    }

    pub fn supports_tasks(&self) -> bool {
        let extensions = self.meta(CAPABILITIES_KEY).and_then(|all| all.get("extensions"));
        self.is_modern && extensions.is_some_and(|all| all.get(TASKS_EXTENSION_ID).is_some())
    }

    fn check_legacy(&self, headers: &HeaderMap) -> Result<(), RpcError> {
        let is_legacy = |version| LEGACY.iter().any(|known| known.as_str() == version);
        match header(headers, "mcp-protocol-version") {
            Some(version) if version == MODERN.as_str() => {
                Err(RpcError::bad(ErrorCode::INVALID_PARAMS, format!("params._meta needs {VERSION_KEY}.")))
            }
            Some(version) if self.method != "initialize" && !is_legacy(version) => {
                let said = "Unsupported MCP-Protocol-Version. Ibid speaks 2025-03-26 to 2026-07-28.";
                Err(RpcError::bad(SERVER_ERROR, said))
            }
            _ => Ok(()),
        }
    }

    fn check_modern(&self, headers: &HeaderMap) -> Result<(), RpcError> {
        let version = self.meta(VERSION_KEY).and_then(Value::as_str);
        if version.is_none() || !self.meta(CAPABILITIES_KEY).is_some_and(Value::is_object) {
            let said = format!("params._meta needs {VERSION_KEY} and {CAPABILITIES_KEY}.");
            return Err(RpcError::bad(ErrorCode::INVALID_PARAMS, said));
        }
        let mirrors = |name: &str, value: Option<&str>| match value {
            Some(value) if header(headers, name).and_then(decoded).as_deref() != Some(value) => {
                let said = format!("The {name} header is missing or differs from the body.");
                Err(RpcError::bad(ErrorCode::HEADER_MISMATCH, said))
            }
            _ => Ok(()),
        };
        mirrors("mcp-protocol-version", version)?;
        if version != Some(MODERN.as_str()) {
            let refusal =
                RpcError::bad(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION, "Unsupported protocol version.");
            return Err(refusal.with_data(
                json!({ "supported": [MODERN], "requested": version.map(|version| one_line(version, 100)) }),
            ));
        }
        mirrors("mcp-method", Some(&self.method))?;
        let name = match self.method.as_str() {
            "tools/call" | "prompts/get" => self.text("name"),
            "resources/read" => self.text("uri"),
            method if method.starts_with("tasks/") => self.text("taskId"),
            _ => None,
        };
        mirrors("mcp-name", name)
    }
}

fn decoded(value: &str) -> Option<String> {
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}
