//! The OpenAI-compatible chat client, shared by the filter, summary and research roles.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use serde_json::{Value, json};

use super::completion::{Completion, CompletionReader};
use super::exchange::{Accepted, ErrorResponse, FailedAttempt, Message, Retry, Service, watched};
use super::habits::{Habits, is_too_long, ran_out};
use super::prompts::{Draft, Prompt};
use super::truncation::{Count, Window};
use crate::base::{Failure, FailureKind, Spend, domain, estimate_tokens, failure};
use crate::runtime::{Context, Usage};
use crate::settings::Model;

const STALL: Duration = Duration::from_secs(25);
/// Requests that one attempt may make while it learns what the model needs.
const MOST_ROUNDS: usize = 6;

pub struct ChatRequest<'a> {
    pub draft: Draft<'a>,
    pub output_tokens: u64,
    pub wants_json: bool,
    /// A streamed reply sends its headers at once, which frees one of the six connection slots.
    pub streamed: bool,
    pub limit: Duration,
}

pub struct Answer {
    pub text: String,
    /// Why the text is incomplete, although the model was asked again with more room.
    pub cut: Option<Failure>,
    /// How many of the draft's lines the model did not see.
    pub left_out: usize,
    /// Says that the prompt was shortened, and how to avoid that.
    pub warning: Option<String>,
}

impl Answer {
    /// The text, without the broken sentence that a cut-off reply ends in.
    pub fn whole_sentences(&self) -> &str {
        let is_end = |c: char| matches!(c, '\n' | ']' | '。');
        let last_end = self.text.rmatch_indices(is_end).next().filter(|_| self.cut.is_some());
        last_end.and_then(|(start, end)| self.text.get(..start + end.len())).unwrap_or(&self.text)
    }
}

pub async fn ask(cx: &Context, model: &Model, question: &ChatRequest<'_>) -> Result<Answer, Failure> {
    let name = format!("The model {} at {}", model.name, domain::host(&model.endpoint.base));
    let settings = format!("{} (for a slow model, raise LLM_TIMEOUT_SECONDS)", model.url_setting);
    let service = Service { cx, endpoint: &model.endpoint, name: &name, url_setting: &settings };
    let timeout = cx.settings.model_timeout;
    let call = ChatCall {
        service: &service,
        model,
        question,
        stall: Cell::new(question.streamed.then_some(STALL.max(timeout))),
        cut_short: RefCell::new(None),
    };
    let outcome = service.persist(question.limit.max(timeout), async || call.attempt().await).await;
    outcome.or_else(|failure| {
        let answer = call.cut_short.take().filter(|_| failure.kind != FailureKind::Interrupted);
        let cut = Some(failure.clone().after("A reply was cut off, and asking again failed."));
        answer.map(|answer| Answer { cut, ..answer }).ok_or(failure)
    })
}

struct ChatCall<'a> {
    service: &'a Service<'a>,
    model: &'a Model,
    question: &'a ChatRequest<'a>,
    /// For the first attempt only: a model that is just slow gets all the remaining time on its second.
    stall: Cell<Option<Duration>>,
    /// The reply that was cut off, which is better than nothing if asking again fails.
    cut_short: RefCell<Option<Answer>>,
}

/// What the requests of one attempt have found out so far.
#[derive(Default)]
struct Rounds {
    habits: Habits,
    /// The answer itself needed more tokens than were asked for.
    is_wordy: bool,
    /// A reply whose prompt may have been truncated, while a shorter prompt tests that.
    suspect: Option<(Count, Written)>,
    /// The last request taught something that makes another worth sending.
    goes_on: bool,
}

struct Written {
    completion: Completion,
    prompt: Prompt,
    output_limit: u64,
}

impl ChatCall<'_> {
    async fn attempt(&self) -> Result<Answer, FailedAttempt> {
        let cx = self.service.cx;
        let mut rounds = Rounds { habits: Habits::recall(cx, self.model), ..Rounds::default() };
        for _ in 1..MOST_ROUNDS {
            rounds.goes_on = false;
            let outcome = self.round(&mut rounds).await;
            rounds.habits.remember(cx, self.model);
            match outcome {
                Ok(answer) if rounds.goes_on => _ = self.cut_short.replace(Some(answer)),
                Err(_) if rounds.goes_on => {}
                _ => return outcome,
            }
        }
        self.round(&mut rounds).await
    }

    async fn round(&self, rounds: &mut Rounds) -> Result<Answer, FailedAttempt> {
        let tested = rounds.suspect.as_ref().map(|(count, _)| count.reported.min(count.estimated));
        let learned = rounds.habits.window.map(|window| window.estimated);
        let context =
            tested.into_iter().chain(learned).fold(self.service.cx.settings.context_tokens, u64::min);
        // The rest is for the reply, and for tokenizers that count more.
        let prompt = self.question.draft.fit(context / 4 * 3).ok_or_else(|| {
            let (name, advice) = (self.service.name, context_advice(rounds.habits.window));
            failure!(Misconfigured, "{name} has no room for any data in its prompt. {advice}")
        })?;
        let output_limit =
            self.question.output_tokens * if rounds.is_wordy { 2 } else { 1 } + rounds.habits.room();
        let completion = self.complete(&prompt, output_limit, rounds).await?;
        let written = self.untruncated(Written { completion, prompt, output_limit }, rounds)?;
        self.answer(written, rounds)
    }

    async fn complete(
        &self,
        prompt: &Prompt,
        output: u64,
        rounds: &mut Rounds,
    ) -> Result<Completion, FailedAttempt> {
        let cx = self.service.cx;
        let request = self.body(prompt, rounds.habits, output);
        // A model that reasons out of sight is silent for as long as it thinks.
        let stall = self.stall.take().filter(|_| !rounds.habits.reasons());
        let estimate = Usage { llm_calls: 1, input_tokens: prompt.tokens, ..Usage::default() };
        let message = Message {
            price: Some(Spend::tokens(prompt.tokens + output)),
            usage: Some(estimate),
            stall,
            ..Message::new(self.model.endpoint.url("/chat/completions"), Some(&request))
        };
        let Accepted { mut body, receipt } =
            self.service.send(message, |refusal| self.refusal(refusal, rounds)).await?;
        let mut reader = CompletionReader::default();
        let read = async {
            while let Some(chunk) = watched(cx, stall, body.chunk()).await? {
                reader.push(&chunk)?;
            }
            Ok(())
        }
        .await;
        drop(body);
        let mut completion = reader.finish();
        let (input_tokens, output_tokens) = completion.tokens.unwrap_or((prompt.tokens, output));
        let used = Usage { input_tokens, output_tokens, cost_usd: completion.cost, ..estimate };
        // If this is not stored the estimate stands, and the reply is still worth having.
        drop(cx.recount(estimate, used));
        if let Some(receipt) = receipt {
            cx.meter.settle(receipt, Spend::tokens(input_tokens.saturating_add(output_tokens))).await;
        }
        read.map_err(|error| self.service.broken(error))?;
        let Some(error) = completion.error.take() else { return Ok(completion) };
        let status =
            ["code", "status_code"].into_iter().find_map(|name| error.get(name)?.as_u64()?.try_into().ok());
        Err(self.refusal(&ErrorResponse::new(status.unwrap_or(502), json!({ "error": error })), rounds))
    }

    fn body(&self, prompt: &Prompt, habits: Habits, output: u64) -> Value {
        let ChatRequest { wants_json, streamed, .. } = self.question;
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
                    .push(("reasoning", json!({ "effort": if habits.reasons() { "low" } else { "none" } }))),
                _ => {}
            }
        }
        fields.into_iter().collect()
    }

    /// The reply to a prompt that the server read whole: this one, or the suspect that this one clears.
    fn untruncated(&self, written: Written, rounds: &mut Rounds) -> Result<Written, FailedAttempt> {
        let Written { completion, prompt, .. } = &written;
        let count = Count {
            estimated: prompt.tokens,
            instructions: estimate_tokens(&prompt.system) as u64,
            reported: completion.tokens.map_or(0, |(input, _)| input),
        };
        let is_suspect = match rounds.suspect.take() {
            Some((longer, earlier)) => {
                let Some(window) = longer.window(count) else {
                    rounds.habits.undercounts = true;
                    return Ok(earlier);
                };
                rounds.habits.window = Some(window);
                count.reported == longer.reported
            }
            // Providers differ on whether their count includes what was cached.
            None => [0, completion.cached_tokens].into_iter().all(|cached| {
                Count { reported: count.reported.saturating_add(cached), ..count }
                    .is_suspect(rounds.habits.undercounts)
            }),
        };
        if !is_suspect {
            return Ok(written);
        }
        (rounds.suspect, rounds.goes_on) = (Some((count, written)), true);
        let window = Window { estimated: count.reported, reported: count.reported };
        let (name, advice) = (self.service.name, context_advice(Some(window)));
        Err(failure!(Misconfigured, "{name} dropped part of its prompt. {advice}").into())
    }

    fn answer(&self, written: Written, rounds: &mut Rounds) -> Result<Answer, FailedAttempt> {
        let Written { completion, prompt, output_limit } = written;
        let (name, name_setting) = (self.service.name, self.model.name_setting);
        let passing = |what: &str| FailedAttempt {
            failure: failure!(Unavailable, "{name} {what}. Try again, or change {name_setting}."),
            retry: Retry::Soon,
        };
        let is_cut = completion.is_cut(output_limit);
        match completion.finish_reason.as_deref() {
            _ if completion.is_html => return Err(self.service.wrong_shape()),
            // Routers pass on whatever one of their providers sent, and may pick another next time.
            _ if !completion.has_choices && completion.ended => {
                return Err(FailedAttempt { retry: Retry::Soon, ..self.service.wrong_shape() });
            }
            _ if !completion.ended => return Err(passing("broke off its reply")),
            Some("error" | "insufficient_system_resource") => {
                return Err(passing("failed while it was writing"));
            }
            Some("content_filter") => {
                let failure =
                    failure!(Invalid, "{name} withheld its reply (content filter). Reword the request.");
                return Err(failure.into());
            }
            _ if completion.text.is_empty() && !is_cut => return Err(passing("gave an empty reply")),
            _ => {}
        }
        let mut text = completion.text.as_str();
        if is_cut {
            // Reasoning need not be shown or counted, but it leaves the text far short of the limit.
            let reasoned = completion.reasoned || (estimate_tokens(text) as u64) < output_limit / 2;
            rounds.goes_on = if reasoned {
                rounds.habits.make_room()
            } else {
                !std::mem::replace(&mut rounds.is_wordy, true)
            };
            // A number may have lost its last digits.
            text = text.trim_end_matches(|c: char| c.is_ascii_digit());
        }
        if text.is_empty() {
            return Err(self.spent_on_reasoning().into());
        }
        let cut = || {
            failure!(
                Misconfigured,
                "{name} was cut off at an output limit of {output_limit} tokens. Set {name_setting} to a model \
                 that thinks or writes less, or give a local one a longer context."
            )
        };
        let warning = || {
            format!(
                "{name} was not shown all the material: the least useful was left out to fit its context. {}",
                context_advice(rounds.habits.window)
            )
        };
        Ok(Answer {
            text: self.service.cx.settings.redact_prose(text),
            cut: is_cut.then(cut),
            left_out: prompt.left_out,
            warning: prompt.is_shortened.then(warning),
        })
    }

    fn spent_on_reasoning(&self) -> Failure {
        let (name, name_setting) = (self.service.name, self.model.name_setting);
        failure!(
            Misconfigured,
            "{name} spent its whole output limit on reasoning. Set {name_setting} to a model that thinks less."
        )
    }

    fn refusal(&self, refusal: &ErrorResponse, rounds: &mut Rounds) -> FailedAttempt {
        rounds.goes_on = rounds.habits.learn_from(refusal);
        let Model { key_setting, url_setting, name_setting, .. } = self.model;
        let advice = match refusal.status {
            _ if ran_out(refusal) => return self.spent_on_reasoning().into(),
            _ if is_too_long(refusal) => {
                "Set LLM_CONTEXT_TOKENS to the model's context length, or less.".to_owned()
            }
            401 | 403 => format!("Check {key_setting}."),
            402 => format!("Add credit to the account of {key_setting}."),
            429 => "Its rate limit was reached: try again shortly.".to_owned(),
            408 | 500.. => "Try again later.".to_owned(),
            _ => format!("Check {name_setting} and {url_setting}."),
        };
        let attempt = self.service.refusal(refusal, &advice);
        // Ibid wrote the request, so only a setting can mend it.
        if attempt.failure.kind == FailureKind::Invalid {
            attempt.of_kind(FailureKind::Misconfigured)
        } else {
            attempt
        }
    }
}

fn context_advice(window: Option<Window>) -> String {
    match window {
        Some(Window { reported, .. }) => format!(
            "Its server truncates a long prompt to {reported} tokens. Give it a longer context \
             (OLLAMA_CONTEXT_LENGTH for Ollama), and set LLM_CONTEXT_TOKENS to that length."
        ),
        None => "Raise LLM_CONTEXT_TOKENS if the model can take more.".to_owned(),
    }
}
