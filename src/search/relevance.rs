//! The model filter: names the query's topic and drops results that are about something else.

use std::time::Duration;

use super::provider::Hit;
use crate::base::{Failure, failure, one_line};
use crate::clients::{Answer, ChatRequest, Draft, Line, Numbers, TOPICS, chat, loose_json, prompts};
use crate::runtime::Context;
use crate::settings::Model;

const DEADLINE: Duration = Duration::from_secs(8);

pub struct Verdict {
    pub topic: Option<&'static str>,
    pub kept: Vec<Hit>,
    pub warning: Option<String>,
}

pub async fn judge(cx: &Context, model: &Model, query: &str, hits: &[Hit]) -> Result<Verdict, Failure> {
    let line = |(number, hit): (usize, &Hit)| {
        let snippet = one_line(&hit.snippet, 200);
        Line::new(number, format!("[{number}] {} ({}): {snippet}\n", hit.title, hit.url.authority()))
    };
    let results: Vec<_> = (1..).zip(hits).map(line).collect();
    let topics = TOPICS.map(|(name, _)| name);
    let draft = Draft {
        template: prompts::FILTER,
        now: cx.clock.now(),
        request: query,
        language: None,
        values: &[("topics", &topics.join(", "))],
        lists: &[("results", &results)],
    };
    let question =
        ChatRequest { draft, output_tokens: 200, wants_json: true, streamed: false, limit: DEADLINE };
    let Answer { text: reply, cut, left_out, warning } = chat::ask(cx, model, &question).await?;
    if let Some(failure) = cut {
        return Err(failure);
    }
    let judged = hits.len().saturating_sub(left_out);
    let Numbers(keep) = loose_json::field(&reply, "keep")
        .ok_or_else(|| failure!(Unavailable, "Its reply was not the JSON that was asked for."))?;
    let topic: String = loose_json::field(&reply, "topic").unwrap_or_default();
    let topic = topic.trim().to_lowercase().replace([' ', '_'], "-");
    let kept = (1..).zip(hits).filter(|(number, _)| keep.contains(number) || *number > judged);
    let kept = kept.map(|(_, hit)| hit.clone()).collect();
    Ok(Verdict { topic: topics.into_iter().find(|name| *name == topic), kept, warning })
}
