//! Writes the text of one block with its links and code spans.

use url::Url;

use super::page::{CELL, HtmlBlock, Mark, ParsedHtml, Span};
use super::primitives::Extent;
use crate::markdown::{absolute, push_link, push_text};

/// Short relative links under a long base could multiply a page's size, so later ones become text.
const LINK_BYTES_LIMIT: usize = 4 << 20;

pub struct Inline<'a> {
    page: &'a ParsedHtml,
    base: Option<&'a Url>,
    link_bytes: usize,
    last_target: Extent,
}

impl<'a> Inline<'a> {
    pub fn new(page: &'a ParsedHtml, base: Option<&'a Url>) -> Self {
        Self { page, base, link_bytes: 0, last_target: Extent::default() }
    }

    pub fn language(&self, block: &HtmlBlock) -> &'a str {
        match self.spans_in(block.text).next().map(|span| span.mark) {
            Some(Mark::Language(name)) => name.of(&self.page.strings),
            _ => "",
        }
    }

    pub fn write(&mut self, text: Extent, is_heading: bool, out: &mut String) {
        self.write_with(text, is_heading, out, |plain, out| {
            // Cell marks are left only in the last block of a page too large to divide further.
            plain.split(char::from(CELL)).for_each(|piece| push_text(out, piece));
        });
        out.truncate(out.trim_end_matches(' ').len());
    }

    /// One at a time, because a row can be as long as its page.
    pub fn cells(&mut self, row: Extent) -> impl Iterator<Item = String> {
        let mut start = row.start as usize;
        let extents = row.of(&self.page.text).split(char::from(CELL)).map(move |cell| {
            let extent = Extent::new(start, start + cell.len());
            start += cell.len() + 1;
            extent
        });
        extents.skip(1).map(|extent| {
            let mut cell = String::new();
            self.write_with(extent, false, &mut cell, |plain, out| {
                out.extend(plain.chars().map(|it| if it == '\n' { ' ' } else { it }));
            });
            cell.trim().into()
        })
    }

    fn write_with(&mut self, text: Extent, is_heading: bool, out: &mut String, plain: fn(&str, &mut String)) {
        let page = self.page;
        let mut position = text.start;
        for span in self.spans_in(text) {
            plain(Extent { start: position, end: span.text.start }.of(&page.text), out);
            position = span.text.end;
            let words = span.text.of(&page.text);
            match span.mark {
                // A link around several blocks, such as a card, is written once.
                Mark::Link(target) if target == self.last_target && !is_heading => push_text(out, words),
                Mark::Link(target) => {
                    self.last_target = target;
                    self.link(words, target.of(&page.strings), is_heading, out);
                }
                Mark::Code => {
                    let (open, close) = if words.contains('`') { ("`` ", " ``") } else { ("`", "`") };
                    [open, words, close].into_iter().for_each(|it| push_text(out, it));
                }
                Mark::Language(_) => plain(words, out),
            }
        }
        plain(Extent { start: position, end: text.end }.of(&page.text), out);
    }

    fn link(&mut self, words: &str, target: &str, is_heading: bool, out: &mut String) {
        let stays_on_page = target.starts_with('#');
        if stays_on_page && matches!(words, "#" | "¶" | "§" | "🔗") {
            return;
        }
        let is_wanted = !(matches!(target, "" | "#") || (stays_on_page && is_heading));
        let has_room = self.link_bytes < LINK_BYTES_LIMIT;
        match (is_wanted && has_room).then(|| absolute(self.base, target)).flatten() {
            Some(url) => {
                self.link_bytes += url.as_str().len();
                push_link(out, words, &url);
            }
            None => push_text(out, words),
        }
    }

    fn spans_in(&self, text: Extent) -> impl Iterator<Item = &'a Span> + use<'a> {
        let spans = &self.page.spans;
        let first = spans.partition_point(|span| span.text.start < text.start);
        spans.iter().skip(first).take_while(move |span| span.text.end <= text.end)
    }
}
