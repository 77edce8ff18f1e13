//! Reads HTML into a [`ParsedHtml`] in one pass, without building a DOM.

mod appearance;
mod builder;
mod charset;
mod cloak;
mod embed;
mod formula;
mod icon;
mod input;
mod language;
mod links;
mod listing;
mod mathml;
mod numbering;
mod raised;
mod raw_text;
mod row;
mod seam;
mod sheet;
mod stack;
mod struck;
mod table;
mod tokens;
mod writer;

use super::page::ParsedHtml;
use builder::Builder;
use cloak::Cloaks;
use links::PageLinks;

pub use charset::declared_charset;

pub fn parse(html: &str) -> ParsedHtml {
    read_uncloaked(html, false)
}

/// Also fills [`ParsedHtml::links`].
pub fn parse_with_links(html: &str) -> ParsedHtml {
    read_uncloaked(html, true)
}

fn read_uncloaked(html: &str, with_links: bool) -> ParsedHtml {
    let (page, cloaks) = read(html, Cloaks::default(), with_links);
    let Some(lifted) = cloaks.lifted(&page) else { return page };
    drop(page);
    read(html, lifted, with_links).0
}

fn read(html: &str, cloaks: Cloaks, with_links: bool) -> (ParsedHtml, Cloaks) {
    let mut builder = Builder::new(html.len(), cloaks);
    builder.links = with_links.then(PageLinks::default);
    tokens::feed(html, &mut builder);
    builder.finish()
}
