//! Which services are configured, and a live check of each. `ibid doctor` shows the same.

use std::time::Duration;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, join_all};
use serde::Serialize;

use crate::context::Context;
use crate::failure::{Failure, failure};
use crate::prompts::Draft;
use crate::services::chat::{self, Question};
use crate::services::{Filters, Hits, renderer, searxng, tavily};
use crate::settings::{Endpoint, Model};
use crate::{domain, text};

const DEADLINE: Duration = Duration::from_secs(20);
const QUERY: &str = "wikipedia";

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    /// `ok`, `failed` or `unset`; `configured` when it has not been tried.
    pub status: &'static str,
    pub detail: String,
}

type Probe<'a> = LocalBoxFuture<'a, Result<String, Failure>>;

/// The services in their order on the page. With `live`, each configured one gets one small request.
pub async fn checks(cx: &Context, live: bool) -> Vec<Check> {
    let settings = &cx.settings;
    // A malformed setting would make its service look unset.
    if let Err(failure) = settings.check() {
        return vec![Check { name: "Settings", status: "failed", detail: failure.0 }];
    }
    let filters = &Filters::default();
    let at = |endpoint: &Endpoint| domain::host(&endpoint.base).to_owned();
    let found = |name: &'static str, advice: &'static str| {
        move |outcome: Result<Hits, Failure>| match outcome? {
            Hits { hits, .. } if hits.is_empty() => {
                Err(failure!("{name} answered, but found nothing for \"{QUERY}\". {advice}"))
            }
            Hits { hits, warnings, .. } => {
                Ok(format!("{}. {}", text::counted(hits.len(), "result"), warnings.join(" ")))
            }
        }
    };
    let searxng = settings.searxng.as_ref().map(|endpoint| {
        (
            at(endpoint),
            searxng::search(cx, endpoint, QUERY, filters, 1, DEADLINE)
                .map(found("SearXNG", "Switch on some general engines in its settings.yml."))
                .boxed_local(),
        )
    });
    let tavily = settings.tavily.as_ref().map(|endpoint| {
        let mode = if endpoint.authorization.is_some() {
            ""
        } else {
            ", keyless (for light use; TAVILY_API_KEY lifts its limit)"
        };
        (
            at(endpoint) + mode,
            tavily::search(cx, endpoint, QUERY, filters, DEADLINE)
                .map(found("Tavily", "Try again, or check TAVILY_BASE_URL."))
                .boxed_local(),
        )
    });
    let renderer = settings.renderer.as_ref().map(|endpoint| {
        (
            at(endpoint),
            renderer::check(cx, endpoint)
                .map(|outcome| outcome.map(|()| "It rendered a page.".to_owned()))
                .boxed_local(),
        )
    });
    let models = &settings.models;
    let services = [
        ("SearXNG", searxng, "Set SEARXNG_BASE_URL to search through your own SearXNG."),
        ("Tavily", tavily, "Set TAVILY_API_KEY to have a fallback for SearXNG."),
        (
            "Research model",
            probe(cx, &models.research),
            "Set OPENROUTER_API_KEY or LLM_BASE_URL for written reports.",
        ),
        (
            "Summary model",
            probe(cx, &models.summary),
            "Set SUMMARY_API_KEY, or any other model, for summaries.",
        ),
        (
            "Filter model",
            probe(cx, &models.filter),
            "Set FILTER_LLM_ENABLED=true, and a model, to filter results.",
        ),
        ("Renderer", renderer, "Set RENDER_URL to read pages that need JavaScript."),
    ];
    let checks = services.map(async |(name, service, advice)| {
        let (status, detail) = match service {
            None => ("unset", advice.to_owned()),
            Some((place, _)) if !live => ("configured", place),
            Some((place, probe)) => probe.await.map_or_else(
                |failure| ("failed", failure.0),
                |said| ("ok", format!("{place}: {}", said.trim())),
            ),
        };
        Check { name, status, detail }
    });
    join_all(checks).await
}

fn probe<'a>(cx: &'a Context, model: &'a Option<Model>) -> Option<(String, Probe<'a>)> {
    let model = model.as_ref()?;
    let ask = async move {
        let draft = Draft {
            template: "This is a connection test.\n---\nReply with the word OK.",
            ..Draft::default()
        };
        let question =
            Question { draft, output_tokens: 20, wants_json: false, streamed: false, limit: DEADLINE };
        chat::ask(cx, model, &question).await.map(|_| "It answered.".to_owned())
    };
    Some((format!("{} at {}", model.name, domain::host(&model.endpoint.base)), ask.boxed_local()))
}
