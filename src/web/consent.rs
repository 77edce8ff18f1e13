//! The OAuth consent page. Its form needs the access key, which no other site can supply, so it keeps no state.

use askama::Template;
use http::{Method, StatusCode};

use super::{Visit, page};
use crate::access::{Consent, Grant};
use crate::outgoing::Outgoing;

#[derive(Template)]
#[template(path = "consent.html")]
struct ConsentPage {
    consent: Consent,
    problem: Option<String>,
}

pub async fn serve(visit: &Visit<'_>) -> Outgoing {
    let gate = &visit.gate;
    let consent = match gate.sign_in.describe().await {
        Ok(consent) => consent,
        Err(failure) => {
            return Outgoing::text(
                StatusCode::BAD_REQUEST,
                &format!("{failure} Start again from your MCP client."),
            );
        }
    };
    if gate.request.method != Method::POST {
        return page(StatusCode::OK, &ConsentPage { consent, problem: None });
    }
    if visit.field("decision") == "deny" {
        return Outgoing::redirect(&consent.denial_url);
    }
    let (status, problem) = match gate.check_key(&visit.field("key")).await {
        Ok(key) => match gate.sign_in.approve(&Grant::of(key)).await {
            Ok(address) => return Outgoing::redirect(&address),
            Err(failure) => (StatusCode::SERVICE_UNAVAILABLE, failure.0),
        },
        Err(denial) => denial.explain(),
    };
    page(status, &ConsentPage { consent, problem: Some(problem) })
}
