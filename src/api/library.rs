//! Ibid as a Rust library: the Worker's own logic, on an HTTP client and a clock of the caller's choice.

use std::rc::Rc;

use serde_json::Map;

use super::arguments::Arguments;
use super::common::budget;
use super::tool::Tool;
use super::{read_url, research, web_search};
use crate::base::{Failure, new_id};
use crate::extract::Document;
use crate::jobs::{JobStep, Runner, Status};
use crate::ports::{Clock, Http, Store, Unguarded};
use crate::research::{Record, Report, Step};
use crate::runtime::{Context, Host, Usage};
use crate::search::{Findings, provider_settings};
use crate::settings::{LOCAL, Settings, catalog};

/// Searches, reads and researches with each tool's default arguments. Its futures are not `Send`.
pub struct Ibid {
    host: Rc<Host>,
}

/// How a research job ended.
#[derive(Clone, Debug)]
pub struct Research {
    pub status: Status,
    /// The report in Markdown, each citation linked to its quote; or why there is none.
    pub report: String,
    pub usage: Usage,
}

impl Ibid {
    /// `setting` looks up the settings of `docs/settings.md` by name, for instance in the environment.
    pub fn new(
        http: impl Http + 'static,
        clock: impl Clock + 'static,
        setting: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, Failure> {
        // A library has no callers to tell apart.
        let setting = |name: &str| setting(name).filter(|_| name != catalog::ACCESS_KEYS.name);
        let settings = Settings::read(&setting, &provider_settings());
        settings.check()?;
        let host = Host {
            settings,
            http: Rc::new(http),
            clock: Rc::new(clock),
            parser: Rc::new(Unguarded),
            memory: Rc::default(),
            kv: None,
            objects: None,
            log: None,
        };
        Ok(Self { host: Rc::new(host) })
    }

    /// Searches, reads the top pages, and gives what answers `query`.
    pub async fn web_search(&self, query: &str) -> Result<Findings, Failure> {
        let cx = self.context();
        let findings = web_search::find(&cx, &arguments(&web_search::TOOL, [("query", query)])?).await;
        cx.abandon();
        findings
    }

    /// The whole main content of a page or file.
    pub async fn read_url(&self, url: &str) -> Result<Document, Failure> {
        let arguments = arguments(&read_url::TOOL, [("url", url), ("fresh", "true")])?;
        read_url::load(&self.context(), &arguments, budget(None)).await?.1.into_page()?.document()
    }

    /// Runs the job in `store` to its end. If the store holds a job already, that one goes on and `topic` is not used.
    pub async fn research(&self, topic: &str, store: Rc<dyn Store>) -> Result<Research, Failure> {
        let runner = Runner::<Record>::new(Rc::clone(&self.host), store);
        if !runner.exists()? {
            let arguments = arguments(&research::START, [("topic", topic)])?;
            let request = research::request(&self.context(), &arguments)?;
            runner.create(new_id()?, LOCAL.to_owned(), request)?;
        }
        while !runner.read(|record| record.state.status.has_ended())? {
            Step::begin(&runner)?.run().await?;
        }
        runner.drop_scratch()?;
        runner.read(|record| Research {
            status: record.state.status,
            report: Report::of(record)
                .map_or_else(|| Report::draft(record).why_empty(), |report| report.linked_text()),
            usage: record.state.usage,
        })
    }

    fn context(&self) -> Rc<Context> {
        Context::new(&self.host, LOCAL)
    }
}

fn arguments<const N: usize>(tool: &Tool, given: [(&str, &str); N]) -> Result<Arguments, Failure> {
    let sent = given.map(|(name, value)| (name.to_owned(), value.into()));
    Arguments::read(tool.parameters, &Map::from_iter(sent))
}
