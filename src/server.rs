//! Routes each HTTP request, after the checks that all routes share.

use std::rc::Rc;

use http::{Method, StatusCode};
use serde_json::{Value, json};

use crate::access::{Denial, Gate, Incoming, LOCKOUT, SignIn};
use crate::context::Context;
use crate::host::Host;
use crate::json;
use crate::mcp::{self, Session};
use crate::outgoing::{Content, Outgoing};
use crate::ports::Body;
use crate::room::{Lease, busy};
use crate::web::{self, Visit};

const LARGEST_BODY: usize = 1 << 20;
/// Of forms and OAuth requests, which anyone may send, many at once.
const LARGEST_FORM: usize = 16 << 10;
const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
const CORS_HEADERS: &str =
    "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name, Mcp-Session-Id, Last-Event-ID";

pub struct Server<'a> {
    pub host: &'a Rc<Host>,
    pub sign_in: &'a dyn SignIn,
    /// Bytes of wasm memory in use, for the health check.
    pub memory: &'a dyn Fn() -> Value,
    /// Set by a request that leaves work for after its reply.
    pub context: Option<Rc<Context>>,
}

impl Server<'_> {
    pub async fn serve(&mut self, request: &Incoming, body: &mut dyn Body) -> Outgoing {
        let path = request.url.path();
        if path == "/health" {
            return self.health(request);
        }
        let settings = &self.host.settings;
        let is_api = path == "/mcp" || path.starts_with("/.well-known/") || path.starts_with("/oauth/");
        // With keys, these routes take no cookie and trust no address, so a foreign page has nothing to borrow.
        let is_open_to_any_origin = is_api && settings.is_shared();
        if !is_open_to_any_origin && !request.has_allowed_origin(settings) {
            return refusal(StatusCode::FORBIDDEN, "This Origin is not allowed. Add it to ALLOWED_ORIGINS.");
        }
        let mut response = self.route(request, body).await.unwrap_or_else(|refusal| refusal);
        if let Some(origin) = request.header("origin").filter(|_| is_api) {
            response = response.with("access-control-allow-origin", origin).with("vary", "Origin");
            response = response.with("access-control-expose-headers", "WWW-Authenticate");
        }
        response
    }

    fn health(&self, request: &Incoming) -> Outgoing {
        let fields = [("status", json!("ok")), ("version", json!(env!("CARGO_PKG_VERSION")))];
        let memory = request.is_local().then(|| ("memory", (self.memory)()));
        Outgoing::json(StatusCode::OK, &fields.into_iter().chain(memory).collect())
    }

    async fn route(&mut self, request: &Incoming, body: &mut dyn Body) -> Result<Outgoing, Outgoing> {
        let keys = self
            .host
            .settings
            .access_keys
            .as_ref()
            .map_err(|failure| refusal(StatusCode::INTERNAL_SERVER_ERROR, &failure.0))?;
        let gate = Gate { host: self.host, sign_in: self.sign_in, request, keys };
        if keys.is_empty() && !request.is_local() {
            return Err(denied(request, Denial::NotLocal));
        }
        let has_oauth = !keys.is_empty() && request.may_use_oauth();
        match (&request.method, request.url.path()) {
            (&Method::OPTIONS, _) => Ok(Outgoing::empty(StatusCode::NO_CONTENT)
                .with("access-control-allow-methods", "GET, POST")
                .with("access-control-allow-headers", CORS_HEADERS)
                .with("access-control-max-age", "600")),
            (&Method::POST, "/mcp") => {
                let owner = gate.caller().await.map_err(|denial| denied(request, denial))?;
                let cx = self.context.insert(Context::new(self.host, &owner));
                let room = cx.lease(None);
                let body = read_body(request, body, LARGEST_BODY, Some(&room)).await?;
                Ok(mcp::serve(
                    Session { cx: Rc::clone(cx), owner, origin: request.origin(), _room: room },
                    &request.headers,
                    &body,
                )
                .await)
            }
            (_, "/mcp") => Err(refusal(
                StatusCode::METHOD_NOT_ALLOWED,
                "This endpoint is stateless and takes POST only.",
            )
            .with("allow", "POST")),
            (_, RESOURCE_METADATA | "/.well-known/oauth-protected-resource") if has_oauth => {
                Ok(resource_metadata(&request.origin()))
            }
            (_, "/.well-known/oauth-authorization-server" | "/oauth/register" | "/oauth/token")
                if has_oauth =>
            {
                self.sign_in.hand_over(&read_body(request, body, LARGEST_FORM, None).await?);
                Ok(Outgoing::new(StatusCode::OK, Content::SignIn))
            }
            _ => {
                let form = read_body(request, body, LARGEST_FORM, None).await?;
                Ok(web::serve(&Visit { host: self.host, gate, form: &form, has_oauth }).await)
            }
        }
    }
}

/// The body of a POST. A large one claims `room` for as long as its call holds it.
async fn read_body(
    request: &Incoming,
    body: &mut dyn Body,
    limit: usize,
    room: Option<&Lease>,
) -> Result<Vec<u8>, Outgoing> {
    let declared = request.header("content-length").and_then(|length| length.parse().ok()).unwrap_or(0_u64);
    let claim = |bytes: usize| {
        let fits = bytes <= LARGEST_FORM || room.is_none_or(|room| room.try_resize(bytes.min(2 * limit)));
        let busy = || refusal(StatusCode::SERVICE_UNAVAILABLE, &busy().0).with("retry-after", "2");
        fits.then_some(()).ok_or_else(busy)
    };
    let mut bytes = Vec::new();
    if request.method != Method::POST {
        return Ok(bytes);
    }
    while declared.max(bytes.len() as u64) <= limit as u64 {
        claim(bytes.len())?;
        match body
            .chunk()
            .await
            .map_err(|_| refusal(StatusCode::BAD_REQUEST, "The request body was cut off."))?
        {
            Some(chunk) => bytes.extend(chunk),
            None => return claim(json::footprint(&bytes)).map(|()| bytes),
        }
    }
    let limit =
        if limit >= 1 << 20 { format!("{} MiB", limit >> 20) } else { format!("{} KiB", limit >> 10) };
    Err(refusal(
        StatusCode::PAYLOAD_TOO_LARGE,
        &format!("The request body is larger than the limit of {limit}."),
    ))
}

fn resource_metadata(origin: &str) -> Outgoing {
    let metadata = json!({
        "resource": format!("{origin}/mcp"),
        "resource_name": "Ibid",
        "authorization_servers": [origin],
        "bearer_methods_supported": ["header"],
    });
    Outgoing::json(StatusCode::OK, &metadata)
}

/// In the shape of a JSON-RPC error, which MCP clients show to their users.
fn refusal(status: StatusCode, message: &str) -> Outgoing {
    Outgoing::json(
        status,
        &json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32000, "message": message } }),
    )
}

fn denied(request: &Incoming, denial: Denial) -> Outgoing {
    let (status, message) = denial.explain();
    let response = refusal(status, &message);
    let challenge = format!("Bearer resource_metadata=\"{}{RESOURCE_METADATA}\"", request.origin());
    match denial {
        Denial::NoKey => response.with("www-authenticate", &challenge),
        Denial::WrongKey => {
            response.with("www-authenticate", &format!("{challenge}, error=\"invalid_token\""))
        }
        Denial::TooManyAttempts => response.with("retry-after", &LOCKOUT.as_secs().to_string()),
        Denial::NotLocal | Denial::NotOwner | Denial::Unavailable(_) => response,
    }
}
