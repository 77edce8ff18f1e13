//! Text, source code, JSON and Markdown, which come out as they are, except that Markdown's links become absolute.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Tag};
use url::Url;

use super::document::{Document, Unreadable};
use super::format::{Format, Grounds, Inspected};
use crate::base::date;
use crate::markdown::{
    Fence, OUTPUT_LIMIT, heading, link_target, parse, push_text, text_with_room, title_line,
};

/// How far down a Markdown file its title may stand.
const TITLE_LINES: usize = 40;
/// A longer line is data, and its parse tree would be many times its size.
const LONGEST_LINKED_LINE: usize = 100_000;
/// Parsing is slow, so links are left as they are after this many closing brackets and lines with them.
const BRACKET_LIMIT: usize = 400_000;

pub struct PlainText;

impl Format for PlainText {
    fn claim(&self, file: &Inspected) -> Option<Grounds> {
        // Markup served as plain text is source code, and a browser shows it as such.
        Some(if file.media_type.starts_with("text/") { Grounds::Likely } else { Grounds::Guess })
    }

    fn read(&self, file: &Inspected) -> Result<Document, Unreadable> {
        Ok(verbatim(file.text(|_| None)))
    }

    fn writes_markdown(&self) -> bool {
        false
    }
}

pub struct MarkdownFile;

impl Format for MarkdownFile {
    fn claim(&self, file: &Inspected) -> Option<Grounds> {
        match file.media_type.as_str() {
            "text/markdown" | "text/x-markdown" => Some(Grounds::ContentType),
            _ => matches!(file.extension.as_str(), "md" | "markdown").then_some(Grounds::Likely),
        }
    }

    fn read(&self, file: &Inspected) -> Result<Document, Unreadable> {
        Ok(markdown(file.text(|_| None), file.url.as_ref()))
    }
}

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

pub fn markdown(text: Cow<str>, url: Option<&Url>) -> Document {
    let mut document = verbatim(text);
    if let Some(url) = url {
        let is_complete;
        (document.text, is_complete) = with_absolute_links(&document.text, url);
        let notice = "The file has so many links that the later ones are left relative to its address.";
        document.notices.extend((!is_complete).then(|| notice.into()));
    }
    let front_matter = document.text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
    let field = |name: &str| {
        let value = front_matter?.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
        Some(value.trim().trim_matches(['"', '\'']))
    };
    Document {
        title: field("title").or_else(|| first_heading(&document.text)).map(title_line).unwrap_or_default(),
        published: field("date").and_then(date::find),
        ..document
    }
}

pub fn first_heading(markdown: &str) -> Option<&str> {
    let opening = markdown.lines().take(TITLE_LINES).take_while(|line| Fence::opened_by(line).is_none());
    opening.filter_map(heading).find(|(level, _)| *level == 1).map(|(_, words)| words)
}

/// Line by line, so that no tree of the whole file is built. Also returns whether every line was read.
fn with_absolute_links(markdown: &str, base: &Url) -> (String, bool) {
    let mut text = text_with_room(markdown.len());
    let (mut fence, mut brackets) = (None, 0);
    for line in markdown.split_inclusive('\n') {
        fence = Fence::after(fence, line);
        let may_link = fence.is_none()
            && line.len() <= LONGEST_LINKED_LINE
            && (line.contains("](") || line.contains("]:"));
        brackets += if may_link { 1 + line.matches(']').count() } else { 0 };
        let may_link = may_link && brackets <= BRACKET_LIMIT;
        let mut copied = 0;
        for (start, target) in if may_link { relative_targets(line) } else { Vec::new() } {
            if text.len() <= OUTPUT_LIMIT
                && let Some((before, url)) = line.get(copied..start).zip(base.join(&target).ok())
            {
                push_text(&mut text, before);
                push_text(&mut text, &link_target(url.as_str()));
                copied = start + target.len();
            }
        }
        push_text(&mut text, line.get(copied..).unwrap_or_default());
    }
    (text, brackets <= BRACKET_LIMIT)
}

/// Each relative link target in `line`, in order, with its byte offset.
fn relative_targets(line: &str) -> Vec<(usize, String)> {
    let content = line.trim_start();
    let events = parse(content).into_offset_iter();
    let mut links: Vec<_> = events
        .reference_definitions()
        .iter()
        .map(|(_, link)| (link.span.clone(), link.dest.to_string()))
        .collect();
    links.extend(events.filter_map(|(event, range)| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some((range, dest_url.to_string()))
        }
        _ => None,
    }));
    let locate = |(range, target): (Range<usize>, String)| {
        let written = content.get(range.clone())?;
        let lead = ["](", "](<", "]: "]
            .into_iter()
            .find_map(|lead| Some(written.rfind(&format!("{lead}{target}"))? + lead.len()))?;
        let is_relative = !target.is_empty()
            && !target.starts_with('#')
            && Url::parse(&target).is_err()
            && !written.starts_with("[^");
        is_relative.then(|| (line.len() - content.len() + range.start + lead, target))
    };
    let mut targets: Vec<_> = links.into_iter().filter_map(locate).collect();
    targets.sort();
    targets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_in_markdown_become_absolute_and_code_stays() {
        let base = Url::parse("https://example.com/docs/a.md").unwrap();
        let kept = "`f[0](x)` [top](#top) [far](https://example.org)\n```\n[b](b.md)\n```\n````md\n```\n[c](c.md)\n~~~\n````\n[^1]: Ibid.\n";
        let written = format!("  - [b.md](b.md \"B\") [![i](i.png)](/up)\n[ref]: ../c\n{kept}");
        let links = "  - [b.md](https://example.com/docs/b.md \"B\") [![i](https://example.com/docs/i.png)](https://example.com/up)";
        assert_eq!(
            with_absolute_links(&written, &base).0,
            format!("{links}\n[ref]: https://example.com/c\n{kept}")
        );
    }
}
