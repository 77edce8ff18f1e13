//! Text, source code, JSON and Markdown, which come out as they are.

use std::borrow::Cow;

use super::markup::one_line;
use super::{Document, date};

/// How far down a Markdown file its title may stand.
const TITLE_LINES: usize = 40;

pub fn verbatim(text: Cow<str>) -> Document {
    let mut bytes = text.into_owned().into_bytes();
    let mut after_return = false;
    bytes.retain_mut(|byte| {
        let is_repeat = after_return && *byte == b'\n';
        after_return = *byte == b'\r';
        if after_return {
            *byte = b'\n';
        }
        !is_repeat
    });
    Document { text: String::from_utf8(bytes).unwrap_or_default(), ..Document::default() }
}

pub fn markdown(text: Cow<str>) -> Document {
    let document = verbatim(text);
    let front_matter = document.text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
    let field = |name: &str| {
        let value = front_matter?.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
        Some(value.trim().trim_matches(['"', '\'']))
    };
    Document {
        title: field("title").or_else(|| first_heading(&document.text)).map(one_line).unwrap_or_default(),
        published: field("date").and_then(date::find),
        ..document
    }
}

pub fn first_heading(markdown: &str) -> Option<&str> {
    let opening = markdown.lines().take(TITLE_LINES).take_while(|line| !line.starts_with("```"));
    opening.filter_map(|line| line.strip_prefix("# ")).next()
}
