//! Ibid as a Rust library: the Worker's own logic, on an HTTP client and a clock of the caller's choice.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use crate::context::Context;
use crate::crawl::{guard, read_page};
use crate::extract::Document;
use crate::failure::Failure;
use crate::host::Host;
use crate::meter::Usage;
use crate::ports::{Buffer, Clock, Http, Parser, Store, StoreError};
use crate::research::{Record, Report, Request, Runner, Status, client};
use crate::search::{Findings, WebSearch, web_search};
use crate::services::Filters;
use crate::settings::{LOCAL, Settings, catalog};
use crate::task;
use crate::tools::{DEFAULT_LENGTH, DEFAULT_RESULTS, DEFAULT_TURNS, REPLY_TOKENS};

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
        let settings = Settings::read(&|name| setting(name).filter(|_| name != catalog::ACCESS_KEYS.name));
        settings.check()?;
        let host = Host {
            settings,
            http: Rc::new(http),
            clock: Rc::new(clock),
            parser: Rc::new(Unguarded),
            memory: Rc::default(),
            cache: None,
            objects: None,
            log: None,
        };
        Ok(Self { host: Rc::new(host) })
    }

    /// Searches, reads the top pages, and gives what answers `query`.
    pub async fn web_search(&self, query: &str) -> Result<Findings, Failure> {
        let filters = &Filters::default();
        let request = WebSearch {
            query,
            filters,
            max_results: DEFAULT_RESULTS,
            mode: None,
            max_length: DEFAULT_LENGTH,
            max_tokens: REPLY_TOKENS,
        };
        let cx = self.context();
        let findings = web_search(&cx, &request).await;
        cx.abandon();
        findings
    }

    /// The whole main content of a page or file.
    pub async fn read_url(&self, url: &str) -> Result<Document, Failure> {
        read_page(&self.context(), &guard::parse_address(url)?).await?.document()
    }

    /// Runs the job in `store` to its end. If the store holds a job already, that one goes on and `topic` is not used.
    pub async fn research(&self, topic: &str, store: Rc<dyn Store>) -> Result<Research, Failure> {
        let runner = Runner::new(Rc::clone(&self.host), store);
        let request = Request { topic: topic.to_owned(), max_turns: DEFAULT_TURNS, ..Request::default() };
        runner.create(Record::new(
            client::new_id()?,
            LOCAL.to_owned(),
            request,
            self.host.clock.now().as_secs(),
        ))?;
        while !runner.read(|record| record.state.status.has_ended())? {
            runner.begin_step()?.run().await?;
        }
        runner.drop_pages()?;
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

/// A [`Parser`] in the caller's own process, with no sandbox.
pub(crate) struct Unguarded;

#[derive(Default)]
struct Bytes {
    held: Vec<u8>,
    written: Vec<Vec<u8>>,
}

impl Parser for Unguarded {
    fn buffer(&self) -> Box<dyn Buffer> {
        Box::<Bytes>::default()
    }
}

impl Buffer for Bytes {
    fn push(&mut self, bytes: &[u8]) {
        self.held.extend(bytes);
    }

    fn read(&self, range: Range<usize>) -> Vec<u8> {
        self.held.get(range).unwrap_or_default().to_vec()
    }

    fn discard(&mut self, count: usize) {
        self.held.drain(..count.min(self.held.len()));
    }

    fn run(&mut self, task: &[u8], input: usize) -> Option<(Vec<u8>, usize)> {
        let answer;
        (answer, self.written) = task::perform(task, self.held.get(..input)?)?;
        Some((answer, self.written.iter().map(Vec::len).sum()))
    }

    fn push_written(&mut self) {
        self.written.drain(..).for_each(|piece| self.held.extend(piece));
    }
}

/// A [`Store`] for a job that need not outlive the process.
#[derive(Debug, Default)]
pub struct MemoryStore(RefCell<BTreeMap<String, String>>);

impl Store for MemoryStore {
    fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        Ok(self.0.borrow().get(key).cloned())
    }

    fn put(&self, key: &str, value: &str) -> Result<(), StoreError> {
        self.0.borrow_mut().insert(key.to_owned(), value.to_owned());
        Ok(())
    }

    fn list(&self, prefix: &str, skip: usize, limit: usize) -> Result<Vec<String>, StoreError> {
        let rows = self.0.borrow();
        let matching = rows.range(prefix.to_owned()..).take_while(|(key, _)| key.starts_with(prefix));
        Ok(matching.skip(skip).take(limit).map(|(_, value)| value.clone()).collect())
    }

    fn remove(&self, prefix: &str) -> Result<(), StoreError> {
        self.0.borrow_mut().retain(|key, _| !key.starts_with(prefix));
        Ok(())
    }
}
