//! Reads an HTML page: parse it into blocks, choose the main content, write it as Markdown.

mod attributes;
mod data;
mod field;
mod figures;
mod genre;
mod grid;
mod heading;
mod hints;
mod inline;
mod links;
mod look;
mod markdown;
mod metadata;
mod microdata;
mod names;
mod nesting;
mod notice;
mod page;
mod parse;
mod primitives;
#[cfg(feature = "refit")]
pub mod refit;
mod scripts;
mod select;
mod tag;
mod wall;

use std::hint::black_box;

use url::Url;

use super::document::{Document, Unreadable, View, Wall};
use super::format::{Format, Grounds, Inspected};
use crate::markdown::{absolute, text_with_room};
use genre::Genres;
use page::ParsedHtml;
use parse::declared_charset;
use select::Weights;

pub struct Html;

impl Format for Html {
    fn claim(&self, file: &Inspected) -> Option<Grounds> {
        match file.media_type.as_str() {
            "text/html" | "application/xhtml+xml" => Some(Grounds::ContentType),
            _ if file.has_xml_type() => file.opens_html().then_some(Grounds::ContentType),
            _ => (file.opens_html() || infer::text::is_html(file.head)).then_some(Grounds::Guess),
        }
    }

    fn read(&self, file: &Inspected) -> Result<Document, Unreadable> {
        read_with(file.text(declared_charset), file.url.as_ref(), file.download.view, Weights::FITTED)
    }

    fn read_links(&self, file: &Inspected) -> Result<Document, Unreadable> {
        let (html, url) = (file.text(declared_charset), file.url.as_ref());
        let page = parse::parse_with_links(&html);
        let base = base_of(&page, url);
        wall::check(&page, &html, url, base.as_ref())?;
        Ok(Document { title: heading::title(&page), ..links::list(&page, base.as_ref()) })
    }
}

/// Converts a piece of HTML whole, such as the body of a feed's entry.
pub fn fragment_to_markdown(html: &str, base: Option<&Url>) -> String {
    let page = parse::parse(html);
    markdown::render(&page, &vec![true; page.blocks.len()], base).text
}

/// Takes the text by value so that a decoded copy is freed before the output is written.
fn read_with(
    html: impl AsRef<str>,
    url: Option<&Url>,
    view: View,
    weights: Weights,
) -> Result<Document, Unreadable> {
    let parse = if view == View::Linked { parse::parse_with_links } else { parse::parse };
    let mut page = parse(html.as_ref());
    let base = base_of(&page, url);
    let wall = wall::check(&page, html.as_ref(), url, base.as_ref());
    drop(html);
    match wall {
        Err(shell @ Unreadable::Wall(Wall::Script)) => {
            return data::of_shell(&page, url, base.as_ref()).ok_or(shell);
        }
        wall => wall?,
    }

    let links = if view == View::Linked { links::list(&page, base.as_ref()).text } else { String::new() };

    // Wasm memory never shrinks. Scoring works in the room that the output will take, and leaves nothing in it.
    let mut keep = Vec::with_capacity(page.blocks.len());
    drop(black_box(text_with_room(page.text.len())));
    let mut selection = select::select(&page, url.map(Genres::of_address).unwrap_or_default(), weights);
    keep.append(&mut selection.keep);
    selection.keep = keep;
    page.metadata.started = selection.thread.started.take();
    let mut notices = Vec::from_iter(notice::partial_thread(&page, &selection, base.as_ref()));
    let (markdown, omitted) = if view == View::Full {
        (markdown::render(&page, &vec![true; page.blocks.len()], base.as_ref()), 0)
    } else {
        notices.extend(notice::left_out(&page, &selection));
        selection.arrange(&mut page);
        (markdown::render(&page, &selection.keep, base.as_ref()), notice::omitted(&page, &selection))
    };
    notices.extend_from_slice(&markdown.notices);
    let mut document = Document { title: heading::title(&page), omitted, notices, links, ..markdown };
    if !data::complete(&page, &selection.keep, url, base.as_ref(), &mut document) {
        document.notices.extend(notice::scripted(&page, &selection));
    }
    Ok(document)
}

fn base_of(page: &ParsedHtml, url: Option<&Url>) -> Option<Url> {
    page.metadata.base.as_deref().and_then(|base| absolute(url, base)).or_else(|| url.cloned())
}
