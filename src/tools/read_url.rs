//! `read_url`: one page of a document, or the passages of it that answer a query.

use std::cell::Cell;
use std::rc::Rc;

use percent_encoding::percent_decode_str;
use serde::Serialize;
use url::Url;

use super::arguments::{Arguments, Kind, Parameter};
use super::common::{self, FORMAT, LONGEST_QUERY, MAX_LENGTH, OFFSET};
use super::{Call, Effect, Reply, Tool};
use crate::cache;
use crate::crawl::{Page, cached_pages, guard, read_page};
use crate::evidence::{Budget, Heading, best_passages, outline, prefix, render};
use crate::failure::{Failure, failure};
use crate::text::{self, dated, one_line};

const MOST_HEADINGS: usize = 40;
/// A longer address, which a redirect can lead to, is shown cut.
const LONGEST_SHOWN_URL: usize = 2000;

const URL: Parameter =
    Parameter { name: "url", kind: Kind::Text { longest: 16_000, required: true }, description: "" };
const VERSION: Parameter = Parameter {
    name: "version",
    kind: Kind::Text { longest: 100, required: false },
    description: "The last reply's version, to notice a changed page",
};
const QUERY: Parameter = Parameter {
    name: "query",
    kind: Kind::Text { longest: LONGEST_QUERY, required: false },
    description: "Return only the passages that answer this",
};
const FRESH: Parameter = Parameter { name: "fresh", kind: Kind::Switch, description: "Skip the cache" };

pub const TOOL: Tool = Tool {
    name: "read_url",
    title: "Read a URL",
    description: "Read the main content of a web page, PDF or text file as Markdown. For a long one, pass query, or page with offset.",
    effect: Effect::ReadsTheWeb,
    parameters: &[&URL, &MAX_LENGTH, &OFFSET, &VERSION, &QUERY, &FRESH, &FORMAT],
    run: |call, arguments| Box::pin(run(call, arguments)),
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Excerpt<'a> {
    url: String,
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    published: Option<&'a String>,
    content: String,
    offset: usize,
    next_offset: Option<usize>,
    total_length: usize,
    version: &'a str,
    fetched_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    passages: Option<Vec<Located>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    outline: Vec<Located>,
    cached: bool,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Located {
    text: String,
    offset: usize,
}

async fn run(call: &Call<'_>, mut arguments: Arguments) -> Result<Reply, Failure> {
    let url = guard::parse_address(arguments.text(&URL).unwrap_or_default())?;
    call.charge().await?;
    let (page, cached) = load(call, &url, &arguments).await?;
    let offset = start(&page, &url, &mut arguments)?;
    arguments.warnings.extend(page.document.notices.iter().cloned());

    let budget = common::budget(arguments.integer(&MAX_LENGTH));
    let has_more = Cell::new(false);
    let reply = Reply::fit(budget, |budget| {
        let mut excerpt = Excerpt::of(&page, cached, arguments.warnings.clone());
        if !arguments.text(&QUERY).is_some_and(|query| excerpt.answer(&page, query, budget)) {
            excerpt.turn_to(&page, offset, budget);
        }
        has_more.set(excerpt.next_offset.is_some());
        if common::wants_json(&arguments) {
            Reply::json(serde_json::to_value(excerpt).unwrap_or_default())
        } else {
            Reply::markdown(&excerpt.markdown(), &excerpt.warnings)
        }
    });
    // Let go before the wait, or many calls at once would each hold a long text.
    drop(page);
    if has_more.get() {
        // The next page may be asked of another instance, which has only KV to find it in.
        cache::flush(call.cx).await;
    }
    Ok(reply)
}

/// The page, and whether it came from the cache.
async fn load(call: &Call<'_>, url: &Url, arguments: &Arguments) -> Result<(Rc<Page>, bool), Failure> {
    let cached = if arguments.switch(&FRESH) {
        None
    } else {
        cached_pages(call.cx, std::slice::from_ref(url)).await.pop().flatten()
    };
    // The caller may hold a newer version than this cache does.
    match cached.filter(|page| arguments.text(&VERSION).is_none_or(|version| version == page.version)) {
        Some(page) => Ok((page, true)),
        None => Ok((read_page(call.cx, url).await?, false)),
    }
}

/// Where the reply begins.
fn start(page: &Page, url: &Url, arguments: &mut Arguments) -> Result<usize, Failure> {
    let offset = arguments.integer(&OFFSET).unwrap_or_default();
    if arguments.text(&VERSION).is_some_and(|version| version != page.version) {
        let changed = format!("The page changed since that version; it is now version {}.", page.version);
        if offset > 0 {
            return Err(failure!("{changed} Its offsets have moved, so read it again from offset 0."));
        }
        arguments.warnings.push(changed);
    }
    if arguments.text(&QUERY).is_some() {
        arguments
            .warnings
            .extend((offset > 0).then(|| "offset was ignored: query searches the whole text.".to_owned()));
        return Ok(0);
    }
    if offset > page.length {
        arguments
            .warnings
            .push(format!("offset is past the end of the text, which has {} characters.", page.length));
        return Ok(page.length);
    }
    let Some(fragment) = url.fragment().filter(|fragment| offset == 0 && !fragment.is_empty()) else {
        return Ok(offset);
    };
    let section = section(page, &percent_decode_str(fragment).decode_utf8_lossy());
    arguments.warnings.extend(
        section
            .is_none()
            .then(|| "The #fragment names no section, so the text starts at the top.".to_owned()),
    );
    Ok(section.unwrap_or_default())
}

/// The offset of the anchor with this name or, as in Markdown files, of the heading that it is made from.
fn section(page: &Page, name: &str) -> Option<usize> {
    let document = &page.document;
    let anchor = document.anchors.iter().find(|(anchor, _)| anchor == name);
    anchor.and_then(|(_, byte)| document.text.get(..*byte)).map(text::length).or_else(|| {
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let wanted = letters(name);
        outline(&document.text)
            .into_iter()
            .find(|heading| letters(&heading.text) == wanted)
            .map(|heading| heading.offset)
    })
}

impl<'a> Excerpt<'a> {
    fn of(page: &'a Page, cached: bool, warnings: Vec<String>) -> Self {
        Self {
            url: one_line(page.url.as_str(), LONGEST_SHOWN_URL),
            title: &page.document.title,
            published: page.document.published.as_ref(),
            content: String::new(),
            offset: 0,
            next_offset: None,
            total_length: page.length,
            version: &page.version,
            fetched_at: text::timestamp(page.fetched_at),
            passages: None,
            outline: Vec::new(),
            cached,
            warnings,
        }
    }

    /// Whether anything matched.
    fn answer(&mut self, page: &Page, query: &str, budget: Budget) -> bool {
        let passages = best_passages(&[&page.document.text], query, budget);
        self.content = render(&passages);
        self.passages = Some(
            passages
                .into_iter()
                .map(|passage| Located { text: passage.text, offset: passage.offset })
                .collect(),
        );
        self.warnings.extend(
            self.content
                .is_empty()
                .then(|| "Nothing on the page matches the query, so its opening is given.".to_owned()),
        );
        !self.content.is_empty()
    }

    fn turn_to(&mut self, page: &Page, offset: usize, budget: Budget) {
        self.content = prefix(page.text_from(offset), budget).to_owned();
        self.offset = offset;
        self.next_offset = Some(offset + text::length(&self.content)).filter(|end| *end < page.length);
        if offset == 0 && self.next_offset.is_some() {
            // In proportion, so that the outline never dwarfs a short reply.
            self.outline =
                main_headings(outline(&page.document.text), (budget.chars / 100).min(MOST_HEADINGS));
        }
    }

    fn markdown(&self) -> String {
        let repeats_title =
            self.content.strip_prefix("# ").is_some_and(|content| content.starts_with(self.title));
        let title =
            if self.title.is_empty() || repeats_title { String::new() } else { format!("{}\n", self.title) };
        let mut text = format!("{title}{}{}\n\n{}", self.url, dated(self.published), self.content.trim_end());
        let Self { total_length, version, offset, .. } = self;
        if let Some(next) = self.next_offset {
            text += &format!(
                "\n\n---\nCharacters {offset} to {next} of {total_length}. For more, call read_url with offset={next} and version=\"{version}\"."
            );
        } else if self.passages.as_ref().is_some_and(|passages| !passages.is_empty()) {
            text += &format!(
                "\n\n---\nPassages from {total_length} characters. To read on from one, pass its @offset and no query."
            );
        }
        if !self.outline.is_empty() {
            text += "\nOutline, with offsets:";
            text.extend(self.outline.iter().map(|heading| format!("\n@{} {}", heading.offset, heading.text)));
        }
        text
    }
}

/// The highest levels that fit in `most`; if even the top one is too long, an even sample of it.
fn main_headings(mut headings: Vec<Heading>, most: usize) -> Vec<Located> {
    for level in (2..=6).rev() {
        if headings.len() > most && headings.iter().filter(|heading| heading.level < level).count() > 1 {
            headings.retain(|heading| heading.level < level);
        }
    }
    let stride = headings.len().div_ceil(most.max(1)).max(1);
    let located = |heading: Heading| Located {
        text: format!("{} {}", "#".repeat(heading.level), one_line(&heading.text, 60)),
        offset: heading.offset,
    };
    let listed: Vec<_> = headings.into_iter().step_by(stride).map(located).collect();
    if listed.len() > 1 { listed } else { Vec::new() }
}
