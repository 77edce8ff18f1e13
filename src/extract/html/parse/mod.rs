//! Reads HTML into a [`Page`] in one pass, without building a DOM.

mod appearance;
mod builder;
mod charset;
mod formula;
mod stack;
mod table;
mod tokens;
mod writer;

use super::page::Page;
use builder::Builder;
pub use charset::declared_charset;

pub fn parse(html: &str) -> Page {
    let mut builder = Builder::new(html.len());
    tokens::feed(html, &mut builder);
    builder.finish()
}
