//! `read_url`: one page of a document, or the passages of it that answer a query.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::{Map, Value};
use url::Url;

use super::arguments::{Arguments, Parameter, ParameterKind};
use super::common::{self, FORMAT, LONGEST_QUERY, LONGEST_SHOWN_URL, MAX_LENGTH, OFFSET};
use super::reply::Reply;
use super::tool::{Call, Effect, Tool, charge};
use super::{frame, picture};
use crate::base::{Failure, dated, failure, one_line, text};
use crate::markdown::{Heading, heading};
use crate::ports::TextIndex;
use crate::rank::{Budget, Passage, prefix, render};
use crate::read::{Content, Page, Share, depth, guard, read, stored};
use crate::runtime::Context;

/// Characters past the end of a reply that decide where it is best cut.
const LOOK_AHEAD: usize = 40_000;

const URL: Parameter =
    Parameter { name: "url", kind: ParameterKind::Text { longest: 16_000, required: true }, description: "" };
const VERSION: Parameter = Parameter {
    name: "version",
    kind: ParameterKind::Text { longest: 100, required: false },
    description: "The last reply's version, to notice a changed page",
};
const QUERY: Parameter = Parameter {
    name: "query",
    kind: ParameterKind::Text { longest: LONGEST_QUERY, required: false },
    description: "Return only the passages that answer this",
};
const VIEW: Parameter = Parameter {
    name: "view",
    kind: ParameterKind::Choice { options: &["main", "text", "full", "links"], default: Some("main") },
    description: "text: main without link targets; full: all visible text",
};
const FRESH: Parameter =
    Parameter { name: "fresh", kind: ParameterKind::Switch, description: "Skip the cache" };

pub const TOOL: Tool = Tool {
    name: "read_url",
    title: "Read a URL",
    description: "Read the main content of a web page, PDF or text file as Markdown, or see an image. For a long one, pass query, or page with offset.",
    effect: Effect::ReadsTheWeb,
    parameters: &[&URL, &MAX_LENGTH, &OFFSET, &VERSION, &QUERY, &VIEW, &FRESH, &FORMAT],
    run: |call, arguments| Box::pin(run(call, arguments)),
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Excerpt<'a> {
    url: String,
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    published: Option<&'a String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    facts: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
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
    let budget = common::budget(arguments.integer(&MAX_LENGTH));
    let (url, page, cached) = match load(call.cx, &arguments, budget).await? {
        (_, Content::Picture(picture), _) => return picture::reply(&picture, &arguments),
        (url, Content::Page(page), cached) => (url, *page, cached),
    };
    let mut warnings = std::mem::take(&mut arguments.warnings);
    let offset = start(&page, &url, &arguments, &mut warnings)?;
    warnings.extend(page.about.notices.iter().cloned());
    if !cached {
        stored::store_long(call.cx, &url, &page, offset).await;
    }
    let mut has_more = false;
    let reply = Reply::try_fit(budget, |budget| {
        let mut excerpt = Excerpt::of(&page, cached, warnings.clone());
        if !arguments.text(&QUERY).map_or(Ok(false), |query| excerpt.answer(&page, query, budget))? {
            excerpt.turn_to(&page, offset, budget)?;
        }
        has_more = excerpt.next_offset.is_some();
        Ok::<_, Failure>(if common::wants_json(&arguments) {
            Reply::json(serde_json::to_value(excerpt)?)
        } else {
            Reply::markdown(&excerpt.markdown(), &excerpt.warnings)
        })
    })?;
    drop(page);
    if has_more {
        // The next page may be asked of another instance, which has only KV to find it in.
        call.cx.cache.flush().await;
    }
    Ok(reply)
}

fn window(offset: usize, budget: Budget) -> Range<usize> {
    offset..offset.saturating_add(budget.chars).saturating_add(LOOK_AHEAD)
}

/// The address, its page, and whether that came from the cache.
pub async fn load(
    cx: &Context,
    arguments: &Arguments,
    budget: Budget,
) -> Result<(Url, Content, bool), Failure> {
    let url = guard::parse_address(arguments.text(&URL).unwrap_or_default())?;
    let view = serde_json::from_value(arguments.text(&VIEW).unwrap_or_default().into())?;
    charge(cx).await?;
    let offset = arguments.integer(&OFFSET).unwrap_or_default();
    let url = depth::meant(cx, url, view, arguments.text(&QUERY).is_some(), offset).await;
    let listed = if arguments.switch(&FRESH) {
        None
    } else {
        stored::look_up(cx, std::slice::from_ref(&url), view).await.pop().flatten()
    };
    let is_searched = arguments.text(&QUERY).is_some() || offset == 0 && url.fragment().is_some();
    // The caller may hold a newer version than this cache does.
    if let Some(listed) =
        listed.filter(|page| arguments.text(&VERSION).is_none_or(|held| held == page.version()))
        && let Some(page) = listed.load(cx, (!is_searched).then(|| window(offset, budget))).await
    {
        return Ok((url, Content::Page(page.into()), true));
    }
    read(cx, &url, view, Share::ALONE).await.map(|content| (url, content, false))
}

/// Where the reply begins.
fn start(
    page: &Page,
    url: &Url,
    arguments: &Arguments,
    warnings: &mut Vec<String>,
) -> Result<usize, Failure> {
    let offset = arguments.integer(&OFFSET).unwrap_or_default();
    let TextIndex { version, length, .. } = &page.index;
    if arguments.text(&VERSION).is_some_and(|held| held != version) {
        let changed = format!("The page changed since that version; it is now version {version}.");
        if offset > 0 {
            return Err(failure!(
                Invalid,
                "{changed} Its offsets have moved, so read it again from offset 0."
            ));
        }
        warnings.push(changed);
    }
    if arguments.text(&QUERY).is_some() {
        warnings
            .extend((offset > 0).then(|| "offset was ignored: query searches the whole text.".to_owned()));
        return Ok(0);
    }
    if offset > *length {
        warnings.push(format!("offset is past the end of the text, which has {length} characters."));
        return Ok(*length);
    }
    let Some(fragment) = url.fragment().filter(|fragment| offset == 0 && !fragment.is_empty()) else {
        return Ok(offset);
    };
    let section = page.section(&percent_decode_str(fragment).decode_utf8_lossy())?;
    // A route, or a PDF's page number, has been followed already.
    let is_route = page.origin.follows_fragment && (page.about.pages.is_none() || fragment.contains("page="));
    if section.is_none() && !is_route {
        warnings.push("The #fragment names no section, so the text starts at the top.".to_owned());
    }
    Ok(section.unwrap_or_default())
}

impl<'a> Excerpt<'a> {
    fn of(page: &'a Page, cached: bool, warnings: Vec<String>) -> Self {
        Self {
            url: one_line(page.origin.url.as_str(), LONGEST_SHOWN_URL),
            title: &page.about.title,
            published: page.about.published.as_ref(),
            facts: page
                .about
                .facts
                .iter()
                .map(|(name, value)| (name.clone(), value.as_str().into()))
                .collect(),
            omitted: Some(page.about.omitted).filter(|omitted| *omitted > 0),
            content: String::new(),
            offset: 0,
            next_offset: None,
            total_length: page.index.length,
            version: &page.index.version,
            fetched_at: text::timestamp(page.fetched_at),
            passages: None,
            outline: Vec::new(),
            cached,
            warnings,
        }
    }

    /// Whether anything matched.
    fn answer(&mut self, page: &Page, query: &str, budget: Budget) -> Result<bool, Failure> {
        let passages = page.passages(query, budget)?;
        self.content = render(&passages);
        let located = |Passage { text, offset, .. }| Located { text, offset };
        self.passages = Some(passages.into_iter().map(located).collect());
        if self.content.is_empty() {
            self.warnings.push("Nothing on the page matches the query, so its opening is given.".to_owned());
        }
        Ok(!self.content.is_empty())
    }

    fn turn_to(&mut self, page: &Page, offset: usize, budget: Budget) -> Result<(), Failure> {
        self.content = page.text(window(offset, budget))?;
        self.content.truncate(prefix(&self.content, budget).len());
        self.offset = offset;
        self.next_offset = Some(offset + text::length(&self.content)).filter(|end| *end < page.index.length);
        if offset == 0 && self.next_offset.is_some() {
            // In proportion, so that the outline never dwarfs a short reply.
            let headings = Some(page.outline(budget.chars / 100)?).filter(|headings| headings.len() > 1);
            let located = |Heading { level, text, offset }| Located {
                text: format!("{} {text}", "#".repeat(level)),
                offset,
            };
            self.outline = headings.into_iter().flatten().map(located).collect();
        }
        Ok(())
    }

    fn markdown(&self) -> String {
        let repeats_title =
            matches!(heading(&self.content), Some((1, words)) if words.starts_with(self.title));
        let title = if self.title.is_empty() || repeats_title { "" } else { &format!("{}\n\n", self.title) };
        let mut text = format!("{}{}\n", self.url, dated(self.published));
        let has_passages = self.passages.as_ref().is_some_and(|passages| !passages.is_empty());
        frame::push_page_text(&mut text, &[title, &self.content], has_passages);
        let Self { total_length, version, offset, .. } = self;
        if let Some(next) = self.next_offset {
            text += &format!(
                "\nCharacters {offset} to {next} of {total_length}. For more, call read_url with offset={next} and version=\"{version}\"."
            );
        } else if has_passages {
            text += &format!(
                "\nPassages from {total_length} characters. To read on from one, pass its @offset and no query."
            );
        }
        if !self.outline.is_empty() {
            text += "\nOutline, with offsets:\n";
            let line = |Located { text, offset }: &Located| format!("@{offset} {text}\n");
            let lines: String = self.outline.iter().map(line).collect();
            frame::push_page_text(&mut text, &[&lines], true);
        }
        text
    }
}
