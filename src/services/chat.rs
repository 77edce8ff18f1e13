//! The OpenAI-compatible chat client, shared by the filter, summary and research roles.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};

use super::completion::Completion;
use super::exchange::{Message, Reply, Retry, Service, Trouble, complaint};
use crate::context::Context;
use crate::domain;
use crate::evidence::estimate_tokens;
use crate::failure::{Failure, failure};
use crate::meter::Usage;
use crate::prompts::Prompt;
use crate::settings::Model;
use crate::spend::Spend;

/// Output tokens added for a model that turns out to think before it answers.
const REASONING_ROOM: u64 = 6000;
const MESSAGE_OVERHEAD: u64 = 16;
const STALL: Duration = Duration::from_secs(25);
const REMEMBER_HABITS: Duration = Duration::from_secs(3600);
/// Fields that help where they are understood, and that a request can do without.
const OPTIONAL_FIELDS: [&str; 4] = ["response_format", "stream_options", "thinking", "reasoning"];

pub struct Question {
    pub prompt: Prompt,
    pub output_tokens: u64,
    pub wants_json: bool,
    /// A streamed reply sends its headers at once, which frees one of the six connection slots.
    pub streamed: bool,
    pub limit: Duration,
}

pub struct Answer {
    pub text: String,
    /// It ran into the output limit.
    pub cut_off: bool,
}

impl Answer {
    /// The text, without the broken sentence that a cut-off reply ends in.
    pub fn whole_sentences(&self) -> &str {
        let is_end = |c: char| matches!(c, '\n' | ']' | '。');
        let last_end = self.text.rmatch_indices(is_end).next().filter(|_| self.cut_off);
        last_end.and_then(|(start, end)| self.text.get(..start + end.len())).unwrap_or(&self.text)
    }
}

/// What a model's replies have shown it to need.
#[derive(Clone, Copy, Default, PartialEq)]
struct Habits {
    refuses_optional_fields: bool,
    refuses_max_tokens: bool,
    reasons: bool,
}

pub async fn ask(cx: &Context, model: &Model, question: &Question) -> Result<Answer, Failure> {
    let name = format!("The model {} at {}", model.name, domain::host(&model.endpoint.base));
    let settings = format!("{} (for a slow model, raise LLM_TIMEOUT_SECONDS)", model.url_setting);
    let service = Service { cx, endpoint: &model.endpoint, name: &name, url_setting: &settings };
    let timeout = cx.settings.model_timeout;
    let key = format!("habits {} {}", model.endpoint.base, model.name);
    let call = Call {
        service: &service,
        model,
        question,
        stall: Cell::new(question.streamed.then_some(STALL.max(timeout))),
    };
    let attempt = async || {
        let mut habits =
            cx.memory.services.get::<Habits>(&key, cx.clock.now()).map(|habits| *habits).unwrap_or_default();
        // Each round sets a habit that was unset, so this ends.
        loop {
            let before = habits;
            let outcome = call.attempt(&mut habits).await;
            if habits == before {
                return outcome;
            }
            cx.memory.services.put(&key, Rc::new(habits), 0, cx.clock.now() + REMEMBER_HABITS);
        }
    };
    service.persist(question.limit.max(timeout), attempt).await
}

struct Call<'a> {
    service: &'a Service<'a>,
    model: &'a Model,
    question: &'a Question,
    /// For the first attempt only: a model that is just slow gets all the remaining time on its second.
    stall: Cell<Option<Duration>>,
}

impl Call<'_> {
    async fn attempt(&self, habits: &mut Habits) -> Result<Answer, Trouble> {
        let (cx, prompt) = (self.service.cx, &self.question.prompt);
        let input =
            (estimate_tokens(&prompt.system) + estimate_tokens(&prompt.user)) as u64 + MESSAGE_OVERHEAD;
        let output = self.question.output_tokens + if habits.reasons { REASONING_ROOM } else { 0 };
        let body = self.body(*habits, output);
        let message = Message::new(self.model.endpoint.url("/chat/completions"), Some(&body));
        let reply = self
            .service
            .send(Message { price: Some(Spend::tokens(input + output)), stall: self.stall.take(), ..message })
            .await?;
        if reply.status != 200 {
            learn_from_refusal(&reply, habits);
            return Err(self.refusal(&reply));
        }
        let completion = Completion::read(&reply.text);
        let (input_tokens, output_tokens) = completion.tokens.unwrap_or((input, output));
        cx.record(Usage {
            llm_calls: 1,
            input_tokens,
            output_tokens,
            cost_usd: completion.cost,
            ..Usage::default()
        });
        if let Some(receipt) = reply.receipt {
            cx.meter.settle(receipt, Spend::tokens(input_tokens.saturating_add(output_tokens))).await;
        }
        self.answer(completion, &reply, habits)
    }

    fn body(&self, habits: Habits, output: u64) -> Value {
        let Question { prompt, wants_json, streamed, .. } = self.question;
        let messages = json!([{ "role": "system", "content": prompt.system }, { "role": "user", "content": prompt.user }]);
        let limit_field = if habits.refuses_max_tokens { "max_completion_tokens" } else { "max_tokens" };
        let mut fields = vec![
            ("model", json!(self.model.name)),
            ("messages", messages),
            (limit_field, json!(output)),
            ("stream", json!(streamed)),
        ];
        if !habits.refuses_optional_fields {
            fields.extend(wants_json.then(|| ("response_format", json!({ "type": "json_object" }))));
            fields.extend(streamed.then(|| ("stream_options", json!({ "include_usage": true }))));
            // These tasks are small, and thinking would multiply their time and cost.
            match domain::host(&self.model.endpoint.base) {
                "api.deepseek.com" => fields.push(("thinking", json!({ "type": "disabled" }))),
                "openrouter.ai" => fields
                    .push(("reasoning", json!({ "effort": if habits.reasons { "low" } else { "none" } }))),
                _ => {}
            }
        }
        fields.into_iter().collect()
    }

    fn answer(&self, completion: Completion, reply: &Reply, habits: &mut Habits) -> Result<Answer, Trouble> {
        let (name, name_setting) = (self.service.name, self.model.name_setting);
        let passing = |what: &str| Trouble {
            failure: failure!("{name} {what}. Try again, or change {name_setting}."),
            retry: Retry::Soon,
        };
        if let Some(error) = completion.error {
            let status = error
                .get("code")
                .and_then(Value::as_u64)
                .and_then(|code| code.try_into().ok())
                .unwrap_or(502);
            return Err(self.refusal(&Reply {
                status,
                text: json!({ "error": error }).to_string(),
                retry_after: reply.retry_after,
                receipt: None,
            }));
        }
        let cut_off = completion.finish_reason.as_deref() == Some("length");
        match completion.finish_reason.as_deref() {
            _ if reply.text.trim_start().starts_with('<') => Err(self.service.wrong_shape()),
            // Routers pass on whatever one of their providers sent, and may pick another next time.
            _ if !completion.has_choices && completion.ended => {
                Err(Trouble { retry: Retry::Soon, ..self.service.wrong_shape() })
            }
            _ if !completion.ended => Err(passing("broke off its reply")),
            Some("error" | "insufficient_system_resource") => Err(passing("failed while it was writing")),
            Some("content_filter") => {
                Err(failure!("{name} withheld its reply (content filter). Reword the request.").into())
            }
            _ if cut_off && (completion.text.is_empty() || completion.reasoned && !habits.reasons) => {
                habits.reasons = true;
                Err(failure!("{name} spent its whole output limit on reasoning. Set {name_setting} to a model that thinks less.").into())
            }
            _ if completion.text.is_empty() => Err(passing("gave an empty reply")),
            _ => Ok(Answer { text: self.service.cx.settings.redact_prose(&completion.text), cut_off }),
        }
    }

    fn refusal(&self, reply: &Reply) -> Trouble {
        let Model { key_setting, url_setting, name_setting, .. } = self.model;
        let advice = match reply.status {
            401 | 403 => format!("Check {key_setting}."),
            402 => format!("Add credit to the account of {key_setting}."),
            429 => "Its rate limit was reached: try again shortly.".to_owned(),
            408 | 500.. => "Try again later.".to_owned(),
            _ => format!("Check {name_setting} and {url_setting}."),
        };
        self.service.refusal(reply, &advice)
    }
}

fn learn_from_refusal(reply: &Reply, habits: &mut Habits) {
    if !matches!(reply.status, 400 | 422) {
        return;
    }
    let said = reply.text.to_lowercase();
    let must_reason =
        complaint(&reply.json()).is_some_and(|words| words.to_lowercase().contains("reasoning"));
    if said.contains("max_completion_tokens") && !habits.refuses_max_tokens {
        habits.refuses_max_tokens = true;
    } else if must_reason && !habits.reasons {
        habits.reasons = true;
    } else if OPTIONAL_FIELDS.iter().any(|field| said.contains(field)) || said.contains("json_object") {
        habits.refuses_optional_fields = true;
    }
}
