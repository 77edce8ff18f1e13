//! The model filter: names the query's topic and drops results that are about something else.

use std::time::Duration;

use crate::context::Context;
use crate::failure::{Failure, failure};
use crate::prompts::{self, Prompt, TOPICS};
use crate::services::Hit;
use crate::services::chat::{self, Question};
use crate::services::loose_json::{self, Numbers};
use crate::settings::Model;
use crate::text::one_line;

const DEADLINE: Duration = Duration::from_secs(8);

pub struct Verdict {
    pub topic: Option<&'static str>,
    pub kept: Vec<Hit>,
}

pub async fn judge(cx: &Context, model: &Model, query: &str, hits: &[Hit]) -> Result<Verdict, Failure> {
    let line = |(number, hit): (usize, &Hit)| {
        format!("[{number}] {} ({}): {}\n", hit.title, hit.url.authority(), one_line(&hit.snippet, 200))
    };
    let results: String = (1..).zip(hits).map(line).collect();
    let topics = TOPICS.map(|(name, _)| name);
    let prompt = Prompt::new(
        prompts::FILTER,
        cx.clock.now(),
        query,
        &[("topics", &topics.join(", ")), ("results", &results)],
    );
    let question =
        Question { prompt, output_tokens: 200, wants_json: true, streamed: false, limit: DEADLINE };
    let reply = chat::ask(cx, model, &question).await?.text;
    let Numbers(keep) = loose_json::field(&reply, "keep")
        .ok_or_else(|| failure!("Its reply was not the JSON that was asked for."))?;
    let topic = loose_json::field::<String>(&reply, "topic")
        .unwrap_or_default()
        .trim()
        .to_lowercase()
        .replace([' ', '_'], "-");
    Ok(Verdict {
        topic: topics.into_iter().find(|name| *name == topic),
        kept: (1..)
            .zip(hits)
            .filter(|(number, _)| keep.contains(number))
            .map(|(_, hit)| hit.clone())
            .collect(),
    })
}
