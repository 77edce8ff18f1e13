//! Reads HTML into a [`ParsedHtml`] in one pass, without building a DOM.

mod appearance;
mod builder;
mod charset;
mod cloak;
mod formula;
mod input;
mod raw_text;
mod stack;
mod table;
mod tokens;
mod writer;

use super::page::ParsedHtml;
use builder::Builder;
use cloak::Cloaks;

pub use charset::declared_charset;

pub fn parse(html: &str) -> ParsedHtml {
    let (page, cloaks) = read(html, Cloaks::default());
    let Some(lifted) = cloaks.lifted(&page) else { return page };
    drop(page);
    read(html, lifted).0
}

fn read(html: &str, cloaks: Cloaks) -> (ParsedHtml, Cloaks) {
    let mut builder = Builder::new(html.len(), cloaks);
    tokens::feed(html, &mut builder);
    builder.finish()
}
