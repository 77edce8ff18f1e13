//! Makes untrusted Markdown inert: nothing in it links, loads or runs.
//!
//! The renderer's own parser says what is a link. Removing one thing can form another, so the
//! text is parsed again until nothing more is found.

use std::mem;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::dialect::parse;
use crate::base::{Edit, char_before, edited, is_unspaced, run_end, run_start, slice};

/// No honest text nests this deep. One that does loses its punctuation instead.
const MOST_PASSES: usize = 12;
const BARE_SCHEMES: [&str; 3] = ["www.", "mailto:", "xmpp:"];

/// Removes links (keeping their words), images, bare URLs, reference definitions and HTML tags.
/// Code stays as it is.
pub fn strip_links(markdown: &str) -> String {
    let mut text = markdown.to_owned();
    for _ in 0..MOST_PASSES {
        let ranges = live_ranges(&text);
        if ranges.is_empty() {
            return text;
        }
        text = edited(&text, ranges.into_iter().map(|range| removal(&text, range)).collect());
    }
    text.replace(['<', '[', ']', ':', '.', '&'], " ")
}

fn removal(text: &str, range: Range<usize>) -> Edit {
    let separates_words = slice(text, range.clone()).starts_with("<br");
    (range, if separates_words { " " } else { "" }.to_owned())
}

fn live_ranges(text: &str) -> Vec<Range<usize>> {
    let mut events = parse(text).into_offset_iter();
    let mut live: Vec<_> =
        events.reference_definitions().iter().map(|(_, found)| found.span.clone()).collect();
    let mut prose = Prose::default();
    let mut in_code = false;
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(
                Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } | Tag::Image { .. },
            )
            | Event::InlineHtml(_) => live.push(range),
            Event::Start(Tag::Link { link_type, .. }) => {
                let inside = events.by_ref().take_while(|(event, _)| *event != Event::End(TagEnd::Link));
                let label_end = inside.map(|(_, inner)| inner.end).max().unwrap_or(range.start + 1);
                live.extend(link_syntax(text, range, label_end, link_type));
            }
            Event::Start(Tag::HtmlBlock) => live.extend(tags(text, range)),
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(words) if !in_code => prose.push(&words, range),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough)
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough) => {}
            _ => prose.push("\n", 0..0),
        }
    }
    live.extend(prose.url_ranges(text));
    live.retain(|range| !range.is_empty());
    live
}

/// What to remove of a link. Brackets around a number stay, since they are a citation.
fn link_syntax(text: &str, link: Range<usize>, label_end: usize, kind: LinkType) -> [Range<usize>; 2] {
    let is_citation = |label: &str| {
        label.contains(|c: char| c.is_ascii_digit())
            && label.chars().all(|c| c.is_ascii_digit() || "^N, ".contains(c))
    };
    let close = label_end + slice(text, label_end..link.end).find(']').unwrap_or(0);
    let reference = slice(text, close + 1..link.end).trim_matches(['[', ']']);
    let end = if kind == LinkType::Reference && is_citation(reference) { close + 1 } else { link.end };
    if is_citation(slice(text, link.start + 1..close)) {
        [0..0, close + 1..end]
    } else {
        [link.start..link.start + 1, close..end]
    }
}

/// The tags of an HTML block. What is between them is Markdown in the next pass.
fn tags(text: &str, block: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let html = slice(text, block.clone());
    html.match_indices('<').map(move |(at, _)| {
        let rest = slice(html, at + 1..);
        let close = rest.find(['<', '>']).filter(|&end| slice(rest, end..).starts_with('>'));
        block.start + at..block.start + at + close.map_or(1, |end| end + 2)
    })
}

/// Text as a reader gets it, after escapes and entities, and where each run came from.
#[derive(Default)]
struct Prose {
    text: String,
    runs: Vec<(Range<usize>, Range<usize>)>,
}

impl Prose {
    fn push(&mut self, words: &str, source: Range<usize>) {
        self.runs.push((self.text.len()..self.text.len() + words.len(), source));
        self.text.push_str(words);
    }

    fn url_ranges(&self, markdown: &str) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        for url in urls(&self.text) {
            let first = self.runs.partition_point(|(run, _)| run.end <= url.start);
            for (run, source) in self.runs.iter().skip(first).take_while(|(run, _)| run.start < url.end) {
                let mut range = source.clone();
                if slice(markdown, source.clone()) == slice(&self.text, run.clone()) {
                    range.start += url.start.saturating_sub(run.start);
                    range.end -= run.end.saturating_sub(url.end);
                }
                range.start -= usize::from(char_before(markdown, range.start) == Some('\\'));
                ranges.push(range);
            }
        }
        ranges
    }
}

/// The ranges that a renderer or chat client might turn into links.
pub fn urls(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let with_slashes = lower
        .match_indices("://")
        .map(|(at, mark)| (run_start(&lower, at, |c| c.is_ascii_alphabetic()), at + mark.len()));
    let without = BARE_SCHEMES.iter().flat_map(|scheme| lower.match_indices(scheme));
    let without =
        without.filter(|(at, _)| !slice(&lower, ..*at).ends_with(|c: char| c.is_ascii_alphanumeric()));
    let mut starts: Vec<_> =
        with_slashes.chain(without.map(|(at, scheme)| (at, at + scheme.len()))).collect();
    starts.sort_unstable();
    let mut found: Vec<Range<usize>> = Vec::new();
    for (start, body) in starts {
        if found.last().is_some_and(|last| last.end > start) {
            continue;
        }
        let end = url_end(text, body);
        let trimmed = run_start(text, end, |c| ".,;:!?'*_".contains(c));
        if end > body {
            found.push(start..trimmed.max(body));
        }
    }
    found
}

fn url_end(text: &str, body: usize) -> usize {
    let mut depth = 0_i32;
    let mut is_first = true;
    run_end(text, body, |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        // Chinese prose runs on after a URL with no space.
        let is_prose = !mem::take(&mut is_first) && is_unspaced(c);
        depth >= 0 && !is_prose && !c.is_whitespace() && !"<>\"[]|，。；：、！？（）【】“”«»".contains(c)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_go_in_every_spelling_and_code_stays() {
        for (markdown, expected) in [
            ("See [the *guide*](https://a.example \"t\").", "See the *guide*."),
            ("A ![chart](//a.example/c.png)B", "A B"),
            ("[![x](a.png) y](b)", " y"),
            ("[guide][g]\n\n[g]: /path", "guide\n\n"),
            ("At <https://a.example>, www.a.example or (HTTP://a.example/x_(y)).", "At ,  or ()."),
            ("见https://a.example/x了解详情。", "见了解详情。"),
            ("x h&#116;tps\\://a.example y", "x  y"),
            ("<div>\n<img src=x>Hi<br>there\n</div>", "\nHi there\n"),
            ("[a]<b>(//a.example)", "a"),
            ("ht<i>tps://a.example", ""),
            (
                "1 < 2, `<b>[a](b)` and\n\n```\nhttps://a.example\n```",
                "1 < 2, `<b>[a](b)` and\n\n```\nhttps://a.example\n```",
            ),
        ] {
            assert_eq!(strip_links(markdown), expected);
        }
    }
}
