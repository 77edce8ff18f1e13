//! What somebody wrote on GitHub: an issue's text, a comment, a review or a release's notes.

use std::borrow::Cow;

use pulldown_cmark::{Event, Tag};
use serde::Deserialize;

use crate::base::{date, edited, slice};
use crate::markdown::parse;
use crate::sites::writer::{Byline, Writer};

/// A longer text is not searched for comments, since its tree would be many times its size.
const LONGEST_PARSED: usize = 1 << 20;

#[derive(Deserialize)]
pub struct User {
    pub login: Option<String>,
}

#[derive(Deserialize)]
pub struct Reactions {
    #[serde(rename = "+1", default)]
    up: u64,
    #[serde(rename = "-1", default)]
    down: u64,
}

#[derive(Deserialize)]
pub struct Post {
    #[serde(default)]
    pub id: u64,
    #[serde(alias = "author", alias = "owner")]
    user: Option<User>,
    author_association: Option<String>,
    pub body: Option<String>,
    created_at: Option<String>,
    submitted_at: Option<String>,
    published_at: Option<String>,
    pub updated_at: Option<String>,
    pub html_url: Option<String>,
    reactions: Option<Reactions>,
}

impl Post {
    pub fn author(&self) -> Option<&str> {
        self.user.as_ref()?.login.as_deref()
    }

    /// In UTC, so that its order as text is its order in time.
    pub fn time(&self) -> Option<&str> {
        self.published_at.as_deref().or(self.submitted_at.as_deref()).or(self.created_at.as_deref())
    }

    pub fn byline(&self, marks: impl IntoIterator<Item = String>) -> Byline<'_> {
        let is_maintainer =
            matches!(self.author_association.as_deref(), Some("OWNER" | "MEMBER" | "COLLABORATOR"));
        let votes = self.reactions.iter().flat_map(|it| [(it.up, "up"), (it.down, "down")]);
        let votes = votes.filter(|(count, _)| *count > 0).map(|(count, way)| format!("{count} thumbs {way}"));
        let role = self.author_association.as_deref().filter(|_| is_maintainer).map(str::to_lowercase);
        Byline {
            author: self.author(),
            time: self.time(),
            marks: role.into_iter().chain(marks).chain(votes).collect(),
        }
    }

    /// Makes this the post that the whole document is about.
    pub fn describe(&self, out: &mut Writer) {
        out.found_at(self.html_url.as_deref());
        out.published(self.time());
        out.fact("author", self.author());
        out.fact("updated", self.updated_at.as_deref().and_then(date::find));
    }

    pub fn write_body(&self, out: &mut Writer) {
        out.markdown(&shown(self.body.as_deref().unwrap_or_default()));
    }
}

/// Without its HTML comments, which the page hides and which templates are full of.
pub fn shown(markdown: &str) -> Cow<'_, str> {
    if markdown.len() > LONGEST_PARSED || !markdown.contains("<!--") {
        return markdown.into();
    }
    let comments = parse(markdown).into_offset_iter().filter_map(|(event, range)| {
        let (Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)) = event else { return None };
        let (_, after) =
            slice(markdown, range.clone()).trim_start().strip_prefix("<!--")?.split_once("-->")?;
        Some((range.start..range.end - after.trim_start_matches(['\r', '\n']).len(), String::new()))
    });
    edited(markdown, comments.collect()).into()
}
