//! A report's Markdown as HTML. Whatever the text holds, the only links are the citations that code makes.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd, TextMergeStream, html};

use crate::markdown::parse;
use crate::verify::{MARKS, replace_citations};

/// Stand in for a citation's brackets while the text is parsed. No text keeps its own.
const OPEN: char = '\u{fdd0}';
const CLOSE: char = '\u{fdd1}';

pub struct ReportHtml {
    pub html: String,
    /// The sections' headings; the nth has the id `section-n`.
    pub headings: Vec<String>,
}

/// `cite` gives the HTML for a note's number.
pub fn render(markdown: &str, cite: impl Fn(usize) -> String) -> ReportHtml {
    let marked = replace_citations(&markdown.replace([OPEN, CLOSE], ""), |id| format!("{OPEN}{id}{CLOSE}"));
    let mut headings: Vec<String> = Vec::new();
    let mut in_heading = false;
    let mut events = Vec::new();
    for event in TextMergeStream::new(parse(&marked)) {
        match event {
            Event::Start(Tag::Heading { level: HeadingLevel::H2, classes, attrs, .. }) => {
                headings.push(String::new());
                in_heading = true;
                let id = Some(format!("section-{}", headings.len()).into());
                events.push(Event::Start(Tag::Heading { level: HeadingLevel::H2, id, classes, attrs }));
            }
            Event::End(TagEnd::Heading(_)) => {
                in_heading = false;
                events.push(event);
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::End(TagEnd::Link | TagEnd::Image) => {
            }
            Event::TaskListMarker(is_done) => {
                events.push(Event::Text(if is_done { "[x] " } else { "[ ] " }.into()))
            }
            // Column alignment would be an inline style, which the content policy refuses.
            Event::Start(Tag::Table(_)) => events
                .extend([Event::Html("<div class=\"wide\">".into()), Event::Start(Tag::Table(Vec::new()))]),
            Event::End(TagEnd::Table) => events.extend([event, Event::Html("</div>".into())]),
            Event::Text(text) | Event::Code(text) if in_heading => {
                headings.last_mut().into_iter().for_each(|heading| heading.push_str(&text));
                events.push(Event::Text(text));
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                push_text(&mut events, &text, &cite)
            }
            event => events.push(event),
        }
    }
    let mut html = String::new();
    html::push_html(&mut html, events.into_iter());
    ReportHtml { html, headings }
}

fn push_text(events: &mut Vec<Event>, text: &str, cite: impl Fn(usize) -> String) {
    for piece in text.split_inclusive(CLOSE) {
        let (words, number) = piece.split_once(OPEN).unwrap_or((piece, ""));
        let id = number.trim_end_matches(CLOSE).parse().ok();
        for part in (if id.is_some() { words.trim_end() } else { words }).split_inclusive(']') {
            let mark = MARKS.iter().find(|mark| part.ends_with(**mark));
            events.push(Event::Text(
                mark.and_then(|mark| part.strip_suffix(mark)).unwrap_or(part).to_owned().into(),
            ));
            events.extend(mark.map(|mark| Event::InlineHtml(format!("<mark>{mark}</mark>").into())));
        }
        events.extend(id.map(|id| Event::InlineHtml(cite(id).into())));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_citations_become_markup() {
        let text = "## A <b>\n\n<script>x</script>\n\nSee [this](javascript:x) ![i](http://a.example/i) `a[1]` [1] [unverified]";
        let rendered = render(text, |id| format!("<cite>{id}</cite>"));
        assert!(!rendered.html.contains("<script") && !rendered.html.contains("<b>"), "{}", rendered.html);
        assert!(
            rendered
                .html
                .ends_with("<p>See this i <code>a[1]</code><cite>1</cite> <mark>[unverified]</mark></p>\n"),
            "{}",
            rendered.html
        );
        assert_eq!(rendered.headings.len(), 1);
    }
}
