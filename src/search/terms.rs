//! A model's guess at the words of the answer, for a caller who gave none.

use std::time::Duration;

use crate::clients::{ChatRequest, Draft, chat, loose_json, prompts};
use crate::rank::Question;
use crate::runtime::Context;

const DEADLINE: Duration = Duration::from_secs(10);

/// Empty if no model is set up or it fails, since the query can do without.
pub async fn guess(cx: &Context, query: &str) -> Vec<String> {
    let models = &cx.settings.models;
    let Some(model) = models.filter.as_ref().or(models.summary.as_ref()) else { return Vec::new() };
    let draft = Draft { template: prompts::TERMS, request: query, ..Draft::default() };
    // Streamed, so that it does not hold one of the connections that the pages need.
    let request =
        ChatRequest { draft, output_tokens: 200, wants_json: true, streamed: true, limit: DEADLINE };
    let reply = chat::ask(cx, model, &request).await.map(|answer| answer.text).unwrap_or_default();
    let terms: Vec<String> =
        loose_json::field(&reply, "terms").or_else(|| serde_json::from_str(&reply).ok()).unwrap_or_default();
    Question::new(query, &terms).terms
}
