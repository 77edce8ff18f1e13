//! Writes a document from a service's pieces: a title, facts, and posts under a heading each.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::{LONGEST_TITLE, date, edited, one_line, slice};
use crate::extract::{self, Document, Download, View};
use crate::markdown::{
    Fence, Kind, OUTPUT_LIMIT, absolute, begin_block, block_escape, blocks, fence_for, heading, push_link,
    push_text,
};

/// For a text that lacks what a failing service holds: long enough to page through it.
pub const MAKESHIFT_LIFETIME: Duration = Duration::from_secs(120);
const LONGEST_HEADING: usize = 160;
const LONGEST_FACT: usize = 300;
const LONGEST_ADDRESS: usize = 2000;
const DEEPEST_HEADING: usize = 6;

#[derive(Default, Serialize, Deserialize)]
pub struct Written {
    pub document: Document,
    /// Where the service says that the page is, as a redirect would.
    pub address: Option<Url>,
    /// How long it may be cached, if a part could not be had this time.
    pub lifetime: Option<Duration>,
}

pub struct Writer {
    /// Relative links are resolved against this.
    pub base: Url,
    written: Written,
    /// Names for the next block.
    anchors: Vec<String>,
    level: usize,
    /// What is missing, and why.
    gaps: Vec<(String, String)>,
}

impl Writer {
    pub fn new(title: &str, base: &Url) -> Self {
        let mut writer = Self {
            base: base.clone(),
            written: Written::default(),
            anchors: Vec::new(),
            level: 0,
            gaps: Vec::new(),
        };
        writer.written.document.title = one_line(title, LONGEST_TITLE);
        writer.push(&format!("# {}", one_line(title, LONGEST_FACT)));
        writer
    }

    /// Takes the page's own address, if it is on the host that was asked.
    pub fn found_at(&mut self, address: Option<&str>) {
        let url =
            address.filter(|address| address.len() <= LONGEST_ADDRESS).and_then(|it| Url::parse(it).ok());
        self.written.address = url.filter(|url| url.host() == self.base.host());
    }

    pub fn published(&mut self, time: Option<&str>) {
        self.written.document.published = time.and_then(date::find);
    }

    pub fn fact(&mut self, name: &str, value: Option<impl Display>) {
        let value = value.map(|value| one_line(&value.to_string(), LONGEST_FACT));
        self.written.document.facts.extend(value.filter(|it| !it.is_empty()).map(|it| (name.to_owned(), it)));
    }

    pub fn notice(&mut self, notice: impl Into<String>) {
        self.written.document.notices.push(notice.into());
    }

    /// Has a notice say that the `things` are missing, for a `reason` that may pass.
    pub fn missing(&mut self, things: &str, reason: &str) {
        match self.gaps.iter_mut().find(|(_, earlier)| earlier == reason) {
            Some((others, _)) => *others += &format!(" and the {things}"),
            None => self.gaps.push((things.to_owned(), reason.to_owned())),
        }
        self.written.lifetime = Some(MAKESHIFT_LIFETIME);
    }

    /// Makes the `#fragment` with this name land on the next block.
    pub fn anchor(&mut self, name: impl Display) {
        self.anchors.push(name.to_string());
    }

    /// Opens a section. The headings of the texts in it stay below this one, which passages then carry.
    pub fn heading(&mut self, level: usize, words: &str) {
        self.level = level.min(DEEPEST_HEADING);
        self.push(&format!("{} {}", "#".repeat(self.level), one_line(words, LONGEST_HEADING)));
    }

    /// Opens a post, as in "Answer by ada, 2020-01-02, score 5".
    pub fn post(&mut self, level: usize, kind: &str, byline: &Byline) {
        self.heading(level, &format!("{kind} by {byline}"));
    }

    /// Plain text, in which no line opens a heading or a code block.
    pub fn text(&mut self, text: &str) {
        let lines: Vec<_> =
            text.lines().map(str::trim).map(|line| [block_escape(line), line].concat()).collect();
        self.push(&lines.join("\n"));
    }

    pub fn markdown(&mut self, markdown: &str) {
        let (url, content_type) = (self.base.as_str(), "text/markdown; charset=utf-8");
        let read =
            extract::extract(Download { url, content_type, bytes: markdown.as_bytes(), view: View::Main });
        self.nested(&read.map_or_else(|_| markdown.replace('\r', ""), |document| document.text));
    }

    /// A Markdown file that keeps its own headings.
    pub fn file(&mut self, markdown: &str) {
        self.level = 0;
        self.markdown(markdown);
    }

    pub fn html(&mut self, html: &str) {
        self.nested(&extract::fragment_to_markdown(html, Some(&self.base)));
    }

    pub fn code(&mut self, language: &str, code: &str) {
        let fence = fence_for(code);
        self.push(&format!("{fence}{language}\n{}\n{fence}", code.replace("\r\n", "\n").trim_end()));
    }

    /// A list of items that are Markdown on one line each.
    pub fn list(&mut self, items: impl Iterator<Item = String>) {
        self.push(&items.map(|item| format!("- {item}\n")).collect::<String>());
    }

    /// A link in Markdown, or only its words if `target` is no address.
    pub fn link(&self, words: &str, target: Option<&str>) -> String {
        let words = one_line(words, LONGEST_FACT);
        let Some(url) = target.and_then(|target| absolute(Some(&self.base), target)) else { return words };
        let mut link = String::new();
        push_link(&mut link, &words, &url);
        link
    }

    /// No post can pass for another, or swallow the next one in a code block that it leaves open.
    fn nested(&mut self, text: &str) {
        let lowered = blocks(text).filter_map(|block| {
            let Kind::Heading(level) = block.kind else { return None };
            let line = slice(text, block.range.clone()).lines().next()?;
            let words = heading(line).map_or(line, |(_, words)| words).trim();
            let line = match self.level + level {
                level @ ..=DEEPEST_HEADING => format!("{} {words}", "#".repeat(level)),
                _ => format!("**{words}**"),
            };
            Some((block.range, line))
        });
        self.push(&Fence::closed(edited(text, lowered.collect())));
    }

    /// Adds a block that is Markdown already.
    pub fn push(&mut self, block: &str) {
        let Document { text, anchors, .. } = &mut self.written.document;
        if !block.trim().is_empty() && text.len() <= OUTPUT_LIMIT {
            begin_block(text);
            anchors.extend(self.anchors.drain(..).map(|name| (name, text.len())));
            push_text(text, block.trim_end().trim_start_matches('\n'));
        }
    }

    pub fn finish(mut self, view: View) -> Written {
        let gaps =
            self.gaps.iter().map(|(things, reason)| format!("The {things} could not be read. {reason}"));
        self.written.document.notices.extend(gaps);
        extract::finish_markdown(&mut self.written.document, view, &self.base);
        self.written
    }
}

/// Who wrote a post and when, and what else marks it.
pub struct Byline<'a> {
    pub author: Option<&'a str>,
    pub time: Option<&'a str>,
    pub marks: Vec<String>,
}

impl Display for Byline<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&one_line(self.author.unwrap_or("a deleted user"), 60))?;
        self.time.and_then(date::find).iter().chain(&self.marks).try_for_each(|mark| write!(out, ", {mark}"))
    }
}
