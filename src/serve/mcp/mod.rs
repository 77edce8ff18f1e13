//! MCP over stateless Streamable HTTP, in both eras: with `initialize`, and from 2026-07-28 without.

mod envelope;
mod errors;
mod methods;
mod resources;
mod result;
mod tasks;
mod transport;

use std::rc::Rc;

use async_trait::async_trait;
use http::{Method, StatusCode};

use super::access::Incoming;
use super::door::{Door, Visit};
use super::outgoing::Outgoing;
use crate::base::Failure;
use crate::runtime::Context;
use errors::{RpcError, SERVER_ERROR};
use transport::Caller;

const LARGEST_BODY: usize = 1 << 20;

pub struct Mcp;

#[async_trait(?Send)]
impl Door for Mcp {
    fn owns(&self, path: &str) -> bool {
        path == "/mcp"
    }

    async fn serve(&self, visit: &mut Visit<'_>) -> Result<Outgoing, Failure> {
        let request = visit.gate.request;
        if request.method != Method::POST {
            let said = "This endpoint is stateless and takes POST only.";
            return Ok(RpcError::new(StatusCode::METHOD_NOT_ALLOWED, SERVER_ERROR, said)
                .response()
                .with("allow", "POST"));
        }
        let cx = Rc::clone(visit.context.insert(Context::new(visit.host, &visit.gate.caller().await?)));
        let room = cx.lease(None);
        let body = visit.read_body(LARGEST_BODY, Some(&room)).await?;
        Ok(transport::serve(Caller { cx, origin: request.origin(), _room: room }, &request.headers, &body)
            .await)
    }

    fn refuse(&self, request: &Incoming, failure: &Failure) -> Outgoing {
        errors::refusal(request, failure)
    }
}
