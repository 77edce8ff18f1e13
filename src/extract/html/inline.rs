//! Writes the text of one block with its links and code spans.

use url::Url;

use super::page::{Block, CELL, Extent, Mark, Page, Span};
use crate::extract::markup::{absolute, push_link};

/// Short relative links under a long base could multiply a page's size, so later ones become text.
pub const LINK_BYTES_LIMIT: usize = 4 << 20;

pub struct Inline<'a> {
    page: &'a Page,
    base: Option<&'a Url>,
    link_bytes: usize,
    last_target: Extent,
}

impl<'a> Inline<'a> {
    pub fn new(page: &'a Page, base: Option<&'a Url>) -> Self {
        Self { page, base, link_bytes: 0, last_target: Extent::default() }
    }

    pub fn language(&self, block: &Block) -> &'a str {
        match self.spans_in(block.text).next().map(|span| span.mark) {
            Some(Mark::Language(name)) => name.of(&self.page.strings),
            _ => "",
        }
    }

    pub fn write(&mut self, text: Extent, is_heading: bool, out: &mut String) {
        self.write_with(text, is_heading, out, |plain, out| {
            // Cell marks are left only in the last block of a page too large to divide further.
            out.extend(plain.split(char::from(CELL)));
        });
        out.truncate(out.trim_end_matches(' ').len());
    }

    /// Leaves the cell marks in.
    pub fn write_row(&mut self, text: Extent, out: &mut String) {
        self.write_with(text, false, out, |plain, out| {
            out.extend(plain.chars().map(|it| if it == '\n' { ' ' } else { it }));
        });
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
                Mark::Link(target) if target == self.last_target && !is_heading => out.push_str(words),
                Mark::Link(target) => {
                    self.last_target = target;
                    self.link(words, target.of(&page.strings), is_heading, out);
                }
                Mark::Code if words.contains('`') => out.extend(["`` ", words, " ``"]),
                Mark::Code => out.extend(["`", words, "`"]),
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
        match (is_wanted && self.link_bytes < LINK_BYTES_LIMIT).then(|| absolute(self.base, target)).flatten()
        {
            Some(url) => {
                self.link_bytes += url.as_str().len();
                push_link(out, words, &url);
            }
            None => out.push_str(words),
        }
    }

    fn spans_in(&self, text: Extent) -> impl Iterator<Item = &'a Span> + use<'a> {
        let spans = &self.page.spans;
        let first = spans.partition_point(|span| span.text.start < text.start);
        spans.iter().skip(first).take_while(move |span| span.text.end <= text.end)
    }
}
