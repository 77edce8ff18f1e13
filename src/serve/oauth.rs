//! The door for OAuth clients: discovery, registration and tokens. The consent page is among the pages.

use async_trait::async_trait;
use http::StatusCode;
use serde_json::json;

use super::door::{Door, LARGEST_FORM, Visit};
use super::outgoing::{Content, Outgoing};
use crate::base::Failure;

pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";

pub struct OAuth;

#[async_trait(?Send)]
impl Door for OAuth {
    fn owns(&self, path: &str) -> bool {
        path.starts_with("/.well-known/") || path.starts_with("/oauth/")
    }

    async fn serve(&self, visit: &mut Visit<'_>) -> Result<Outgoing, Failure> {
        let (request, sign_in) = (visit.gate.request, visit.gate.sign_in);
        match Some(request.url.path()).filter(|_| visit.gate.has_oauth()) {
            Some(RESOURCE_METADATA | "/.well-known/oauth-protected-resource") => {
                let metadata = json!({
                    "resource": format!("{}/mcp", request.origin()),
                    "resource_name": "Ibid",
                    "authorization_servers": [request.origin()],
                    "bearer_methods_supported": ["header"],
                });
                Ok(Outgoing::json(StatusCode::OK, &metadata))
            }
            Some("/.well-known/oauth-authorization-server" | "/oauth/register" | "/oauth/token") => {
                sign_in.hand_over(&visit.read_body(LARGEST_FORM, None).await?);
                Ok(Outgoing::new(StatusCode::OK, Content::SignIn))
            }
            _ => Ok(Outgoing::not_found()),
        }
    }
}
