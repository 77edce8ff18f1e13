//! A Hacker News thread, whole and nested, from Algolia's API. The page shows nesting only as the width of a gap.

use serde::Deserialize;
use url::Url;

use super::service::{Ask, Service, Stop};
use super::site::{Plan, Site, parameter, parts};
use super::writer::{Byline, Writer, Written};
use crate::extract::View;

pub struct HackerNews;

#[derive(Deserialize)]
struct Item {
    id: u64,
    author: Option<String>,
    title: Option<String>,
    url: Option<String>,
    /// HTML.
    text: Option<String>,
    points: Option<i64>,
    created_at: Option<String>,
    story_id: Option<u64>,
    children: Option<Vec<Item>>,
}

impl Site for HackerNews {
    fn plan(&self, url: &Url, view: View) -> Option<Plan> {
        item_id(url).map(|_| Plan::service_or_page(view, "some comments, and which one replies to which"))
    }

    fn read(&self, service: &Service) -> Option<Result<Written, Stop>> {
        Some(thread(service, item_id(&service.progress.url)?))
    }
}

fn item_id(url: &Url) -> Option<u64> {
    parameter(url, "id").filter(|_| parts(url) == ("news.ycombinator.com", vec!["item"]))?.parse().ok()
}

fn thread(service: &Service, id: u64) -> Result<Written, Stop> {
    let ask = Ask::new(&format!("https://hn.algolia.com/api/v1/items/{id}"), "application/json")?;
    let item: Item = service.get(&ask)?.succeeded()?.json()?;
    let title = item.title.as_deref().unwrap_or("A comment on Hacker News, with its replies");
    let mut out = Writer::new(title, &service.progress.url);
    out.published(item.created_at.as_deref());
    out.fact("author", item.author.as_ref());
    out.fact("score", item.points);
    out.anchor(item.id);
    out.post(2, if item.title.is_some() { "Story" } else { "Comment" }, &item.byline());
    if let Some(url) = item.url.as_deref().filter(|url| !url.is_empty()) {
        out.push(&out.link(url, Some(url)));
    }
    if let Some(story) = item.story_id.filter(|story| *story != item.id) {
        out.push(&out.link("The whole thread", Some(&format!("item?id={story}"))));
    }
    out.html(item.text.as_deref().unwrap_or_default());
    let count = replies(&mut out, &item, 0);
    out.fact("comments", Some(count));
    Ok(out.finish(service.progress.view))
}

/// Writes the replies to `parent` and counts them. The JSON parser has bounded their depth.
fn replies(out: &mut Writer, parent: &Item, depth: usize) -> usize {
    let mut count = 0;
    for item in parent.children.iter().flatten() {
        let has_replies = item.children.as_ref().is_some_and(|children| !children.is_empty());
        if item.text.is_some() || has_replies {
            let mut byline = item.byline();
            // Headings have too few levels to show all the nesting.
            let to = || format!("to {}", parent.author.as_deref().unwrap_or("a deleted comment"));
            byline.marks.extend((depth > 0).then(to));
            out.anchor(item.id);
            out.post(2 + depth, if depth > 0 { "Reply" } else { "Comment" }, &byline);
            out.html(item.text.as_deref().unwrap_or("(deleted)"));
            count += usize::from(item.text.is_some()) + replies(out, item, depth + 1);
        }
    }
    count
}

impl Item {
    fn byline(&self) -> Byline<'_> {
        let marks = self.points.map(|points| format!("score {points}")).into_iter().collect();
        Byline { author: self.author.as_deref(), time: self.created_at.as_deref(), marks }
    }
}
