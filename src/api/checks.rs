//! Which services are configured, and a live check of each. `ibid doctor` shows the same.

use std::time::Duration;

use futures::future::{LocalBoxFuture, join_all};
use futures::{FutureExt, TryFutureExt};
use serde::Serialize;

use super::tool::charge;
use crate::base::{Failure, Filters, domain, failure, text};
use crate::clients::{ChatRequest, Draft, chat, renderer};
use crate::runtime::Context;
use crate::search::{About, Ask, Hits, PROVIDERS, SearchProvider};
use crate::settings::{Endpoint, Model};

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
pub async fn checks(cx: &Context, live: bool) -> Result<Vec<Check>, Failure> {
    let settings = &cx.settings;
    // A malformed setting would make its service look unset.
    if let Err(failure) = settings.check() {
        return Ok(vec![Check { name: "Settings", status: "failed", detail: failure.message }]);
    }
    if live {
        charge(cx).await?;
    }
    let providers = PROVIDERS.iter().map(|&(_, provider)| {
        let About { name, settings: own, if_unset, .. } = provider.about();
        let probe = settings.provider(own).map(|endpoint| {
            let missing_key = own.key.as_ref().filter(|_| endpoint.authorization.is_none());
            let mode =
                missing_key.map(|key| format!(", keyless (for light use; {} lifts its limit)", key.name));
            (at(endpoint) + &mode.unwrap_or_default(), try_search(cx, provider, endpoint).boxed_local())
        });
        (*name, probe, *if_unset)
    });
    let renderer = settings.renderer.as_ref().map(|endpoint| {
        let probe = renderer::check(cx, endpoint).map_ok(|()| "It rendered a page.".to_owned());
        (at(endpoint), probe.boxed_local())
    });
    let [research, summary, filter] =
        [&settings.models.research, &settings.models.summary, &settings.models.filter]
            .map(|model| probe(cx, model));
    let services = [
        ("Research model", research, "Set OPENROUTER_API_KEY or LLM_BASE_URL for written reports."),
        ("Summary model", summary, "Set SUMMARY_API_KEY, or any other model, for summaries."),
        ("Filter model", filter, "Set FILTER_LLM_ENABLED=true, and a model, to filter results."),
        ("Renderer", renderer, "Set RENDER_URL to read pages that need JavaScript."),
    ];
    let checks = providers.chain(services).map(async |(name, service, advice)| {
        let (status, detail) = match service {
            None => ("unset", advice.to_owned()),
            Some((place, _)) if !live => ("configured", place),
            Some((place, probe)) => probe.await.map_or_else(
                |failure| ("failed", failure.message),
                |said| ("ok", format!("{place}: {}", said.trim())),
            ),
        };
        Check { name, status, detail }
    });
    Ok(join_all(checks).await)
}

fn at(endpoint: &Endpoint) -> String {
    domain::host(&endpoint.base).to_owned()
}

async fn try_search(
    cx: &Context,
    provider: &dyn SearchProvider,
    endpoint: &Endpoint,
) -> Result<String, Failure> {
    let ask = Ask { query: QUERY, filters: &Filters::default(), page: 1, limit: DEADLINE };
    let (Hits { hits, warnings, .. }, About { name, if_empty, .. }) =
        (provider.search(cx, endpoint, ask).await?, provider.about());
    if hits.is_empty() {
        return Err(failure!(
            Misconfigured,
            "{name} answered, but found nothing for \"{QUERY}\". {if_empty}"
        ));
    }
    Ok(format!("{}. {}", text::counted(hits.len(), "result"), warnings.join(" ")))
}

fn probe<'a>(cx: &'a Context, model: &'a Option<Model>) -> Option<(String, Probe<'a>)> {
    let model = model.as_ref()?;
    let ask = async move {
        let template = "This is a connection test.\n---\nReply with the word OK.";
        let draft = Draft { template, ..Draft::default() };
        let question =
            ChatRequest { draft, output_tokens: 20, wants_json: false, streamed: false, limit: DEADLINE };
        chat::ask(cx, model, &question).await.map(|_| "It answered.".to_owned())
    };
    Some((format!("{} at {}", model.name, at(&model.endpoint)), ask.boxed_local()))
}
