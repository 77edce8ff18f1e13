//! A step's calls to the research model.

use std::time::Duration;

use super::record::Record;
use super::step::Step;
use crate::base::{Failure, FailureKind};
use crate::clients::{Answer, ChatRequest, Draft, Line, chat};

const MODEL_DEADLINE: Duration = Duration::from_secs(90);
/// Once something has failed, the job should end soon rather than wait out a dead model at every step.
const DEADLINE_AFTER_FAILURE: Duration = Duration::from_secs(20);
/// Added to the deadline for each token that a call may write.
const TOKEN_ALLOWANCE: Duration = Duration::from_millis(40);

impl Step {
    /// Asks the research model. Like a step, it fails only when storage does, which is no fault of the model.
    /// A reply that was cut off makes the report partial.
    pub async fn ask(
        &self,
        template: &str,
        values: &[(&str, &str)],
        lists: &[(&str, &[Line])],
        output: Output,
    ) -> Result<ModelReply, Failure> {
        let Some(model) = &self.cx.settings.models.research else { return Ok(None) };
        let (request, has_failed) =
            self.read(|record| (record.state.request.clone(), record.state.shortfall.is_some()))?;
        let (now, language) = (self.cx.clock.now(), request.filters.language.as_deref());
        let (Output::Json(tokens) | Output::Prose(tokens)) = output;
        let question = ChatRequest {
            draft: Draft { template, now, request: &request.topic, language, values, lists },
            output_tokens: tokens.into(),
            wants_json: matches!(output, Output::Json(_)),
            streamed: true,
            limit: if has_failed { DEADLINE_AFTER_FAILURE } else { MODEL_DEADLINE }
                + TOKEN_ALLOWANCE * tokens,
        };
        match chat::ask(&self.cx, model, &question).await {
            Err(failure) if failure.kind == FailureKind::Interrupted => Err(failure),
            Ok(answer) if answer.cut.is_some() || answer.warning.is_some() => self.runner.update(|record| {
                answer.cut.iter().for_each(|cause| record.state.fall_short(cause.clone()));
                answer.warning.iter().for_each(|warning| record.state.warn(warning.clone()));
                Some(Ok(answer))
            }),
            reply => Ok(Some(reply)),
        }
    }
}

/// `None` when no model is configured.
pub type ModelReply = Option<Result<Answer, Failure>>;

/// The reply's text. A failure leaves none, and makes the report partial.
pub fn text_of(reply: ModelReply, record: &mut Record) -> String {
    let answer = reply.and_then(|reply| reply.map_err(|failure| record.state.fall_short(failure)).ok());
    answer.map(|answer| answer.text).unwrap_or_default()
}

/// What a model is to write, and at most how many tokens.
#[derive(Clone, Copy)]
pub enum Output {
    Json(u32),
    Prose(u32),
}
