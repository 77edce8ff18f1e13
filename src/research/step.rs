//! Runs a job one step at a time. Any step may be cut off and run again: each one looks at the record
//! for what is left to do, and saves every search, page and model reply as it arrives.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use tokio::sync::Notify;

use super::record::{PAGES, Phase, Record, Status};
use super::{gather, notes, outline, plan, review, write};
use crate::context::Context;
use crate::failure::{Failure, failure};
use crate::host::Host;
use crate::ledger::Receipt;
use crate::meter::{self, Meter, Usage};
use crate::objects::is_storage_failure;
use crate::ports::{Level, Store};
use crate::prompts::{Draft, Line};
use crate::services::chat::{self, Answer, Question};
use crate::spend::Spend;

/// Starts of one step with nothing saved, after which it is taken to crash the runtime.
const MOST_ATTEMPTS: u32 = 4;
/// Stays behind, so that a message which was already on its way cannot create the job again.
const DELETED: &str = "deleted";
const MODEL_DEADLINE: Duration = Duration::from_secs(90);
/// Once something has failed, the job should end soon rather than wait out a dead model at every step.
const DEADLINE_AFTER_FAILURE: Duration = Duration::from_secs(20);
/// Added to the deadline for each token that a call may write.
const TOKEN_ALLOWANCE: Duration = Duration::from_millis(40);

/// A job's record, kept in step with its store.
pub struct Runner {
    pub host: Rc<Host>,
    pub store: Rc<dyn Store>,
    pub changed: Notify,
    /// `None` after a failed save as well, since the store may or may not have taken it.
    record: RefCell<Option<Record>>,
}

impl Runner {
    pub fn new(host: Rc<Host>, store: Rc<dyn Store>) -> Rc<Self> {
        Rc::new(Self { host, store, changed: Notify::new(), record: RefCell::new(None) })
    }

    /// Stores `record` unless the job exists already.
    pub fn create(&self, mut record: Record) -> Result<(), Failure> {
        if self.exists()? || self.store.get(DELETED)?.is_some() { Ok(()) } else { record.save(&*self.store) }
    }

    pub fn exists(&self) -> Result<bool, Failure> {
        if self.record.borrow().is_none() {
            self.record.replace(Record::load(&*self.store)?);
        }
        Ok(self.record.borrow().is_some())
    }

    pub fn read<T>(&self, look: impl FnOnce(&Record) -> T) -> Result<T, Failure> {
        self.exists()?;
        self.record.borrow().as_ref().map(look).ok_or_else(no_such_job)
    }

    /// Changes the record and saves it. A job that has ended no longer changes.
    pub fn update<T>(&self, change: impl FnOnce(&mut Record) -> T) -> Result<T, Failure> {
        if self.read(|record| record.state.status.has_ended())? {
            return Err(failure!("The job has ended."));
        }
        let mut record = self.record.take().ok_or_else(no_such_job)?;
        let outcome = change(&mut record);
        record.state.updated = self.host.clock.now().as_secs();
        record.save(&*self.store)?;
        self.record.replace(Some(record));
        self.changed.notify_waiters();
        Ok(outcome)
    }

    pub fn drop_pages(&self) -> Result<(), Failure> {
        Ok(self.store.remove(PAGES)?)
    }

    pub fn delete(&self) -> Result<(), Failure> {
        self.record.take();
        self.changed.notify_waiters();
        self.store.remove("")?;
        Ok(self.store.put(DELETED, "")?)
    }

    /// Counts a start of the current step. The count must be durable before the step runs.
    pub fn begin_step(self: &Rc<Self>) -> Result<Step, Failure> {
        let owner = self.update(|record| {
            record.state.status = Status::Running;
            record.state.attempts += 1;
            record.state.owner.clone()
        })?;
        let meter = Rc::new(JobMeter {
            in_flight: Cell::new(0),
            runner: Rc::clone(self),
            account: meter::for_owner(&self.host, &owner),
        });
        Ok(Step { cx: Context::metered(&self.host, &owner, meter), runner: Rc::clone(self) })
    }
}

pub fn no_such_job() -> Failure {
    failure!("You have no research job with that id. Call research_result with no id to list yours.")
}

/// One step's view of its job.
pub struct Step {
    pub cx: Rc<Context>,
    pub runner: Rc<Runner>,
}

impl Drop for Step {
    fn drop(&mut self) {
        self.cx.abandon();
    }
}

impl Step {
    /// Fails only when the store does. What a service does wrong goes into the record.
    pub async fn run(&self) -> Result<(), Failure> {
        let (phase, attempts) = self.read(|record| (record.state.phase, record.state.attempts))?;
        self.cx.log(Level::Debug, "research_step", json!({ "phase": phase, "attempt": attempts }));
        if attempts > MOST_ATTEMPTS {
            return self.give_up(phase);
        }
        match phase {
            Phase::Prepare => plan::prepare(self).await,
            Phase::Plan => plan::plan(self).await,
            Phase::Search => gather::search(self).await,
            Phase::Read => gather::read(self).await,
            Phase::Note => notes::take(self).await,
            Phase::Review => review::review(self).await,
            Phase::Outline => outline::outline(self).await,
            Phase::Write => write::write(self).await,
        }
    }

    fn give_up(&self, phase: Phase) -> Result<(), Failure> {
        self.cx.log(Level::Error, "research_step_given_up", json!({ "phase": phase }));
        self.save(|record| {
            record.state.fall_short(failure!(
                "The job's {phase:?} step was interrupted {MOST_ATTEMPTS} times and given up."
            ));
            match phase {
                Phase::Prepare => record.state.phase = Phase::Plan,
                Phase::Read => record.state.phase = Phase::Note,
                Phase::Search | Phase::Note | Phase::Review => record.state.phase = Phase::Outline,
                Phase::Plan | Phase::Outline | Phase::Write => record.end(Status::Partial),
            }
        })
    }

    pub fn read<T>(&self, look: impl FnOnce(&Record) -> T) -> Result<T, Failure> {
        self.runner.read(look)
    }

    /// Saves progress.
    pub fn save<T>(&self, change: impl FnOnce(&mut Record) -> T) -> Result<T, Failure> {
        self.runner.update(|record| {
            record.state.attempts = 0;
            change(record)
        })
    }

    /// Asks the research model. Like a step, it fails only when storage does, which is no fault of the model.
    /// A reply that was cut off makes the report partial.
    pub async fn ask(
        &self,
        template: &str,
        values: &[(&str, &str)],
        lists: &[(&str, &[Line])],
        output: Output,
    ) -> Result<Reply, Failure> {
        let Some(model) = &self.cx.settings.models.research else { return Ok(None) };
        let (request, has_failed) =
            self.read(|record| (record.state.request.clone(), record.state.shortfall.is_some()))?;
        let (now, language) = (self.cx.clock.now(), request.filters.language.as_deref());
        let (Output::Json(tokens) | Output::Prose(tokens)) = output;
        let question = Question {
            draft: Draft { template, now, request: &request.topic, language, values, lists },
            output_tokens: tokens.into(),
            wants_json: matches!(output, Output::Json(_)),
            streamed: true,
            limit: if has_failed { DEADLINE_AFTER_FAILURE } else { MODEL_DEADLINE }
                + TOKEN_ALLOWANCE * tokens,
        };
        match chat::ask(&self.cx, model, &question).await {
            Err(failure) if is_storage_failure(&failure) => Err(failure),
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
pub type Reply = Option<Result<Answer, Failure>>;

/// The reply's text. A failure leaves none, and makes the report partial.
pub fn text_of(reply: Reply, record: &mut Record) -> String {
    let answer = reply.and_then(|reply| reply.map_err(|failure| record.state.fall_short(failure)).ok());
    answer.map(|answer| answer.text).unwrap_or_default()
}

/// What a model is to write, and at most how many tokens.
#[derive(Clone, Copy)]
pub enum Output {
    Json(u32),
    Prose(u32),
}

/// Holds a job to its token cap on top of its owner's quota. Reservations are stored, so a crash cannot lift the cap.
struct JobMeter {
    runner: Rc<Runner>,
    account: Rc<dyn Meter>,
    /// Tokens that are reserved and not yet settled.
    in_flight: Cell<u64>,
}

impl JobMeter {
    fn charge(&self, refund: u64, tokens: u64) -> Result<(), Failure> {
        self.in_flight.update(|reserved| reserved.saturating_sub(refund));
        self.runner.update(|record| {
            record.state.tokens_charged =
                record.state.tokens_charged.saturating_sub(refund).saturating_add(tokens);
        })
    }
}

#[async_trait(?Send)]
impl Meter for JobMeter {
    async fn reserve(&self, amount: Spend) -> Result<Receipt, Failure> {
        let cap = self.runner.host.settings.research_max_tokens;
        if amount.tokens > 0 {
            while amount.tokens > self.runner.read(|record| write::tokens_available(record, cap))? {
                // Calls in flight usually give most of their reservations back.
                if self.in_flight.get() == 0 {
                    return Err(failure!(
                        "The job reached its budget of {cap} tokens (RESEARCH_MAX_TOKENS)."
                    ));
                }
                self.runner.changed.notified().await;
            }
            self.charge(0, amount.tokens)?;
            self.in_flight.update(|tokens| tokens + amount.tokens);
        }
        self.account.reserve(amount).await.inspect_err(|_| drop(self.charge(amount.tokens, 0)))
    }

    async fn settle(&self, receipt: Receipt, used: Spend) {
        // If this is not saved the reservation stands, which errs on the safe side.
        drop(self.charge(receipt.reserved.tokens, used.tokens));
        self.account.settle(receipt, used).await;
    }

    fn count(&self, estimate: Usage, used: Usage) -> Result<(), Failure> {
        self.runner.update(|record| record.state.usage.correct(estimate, used))
    }
}
