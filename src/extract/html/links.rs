//! Lists a page's links with their words.

use std::collections::BTreeMap;

use url::Url;

use super::page::{PageLink, ParsedHtml};
use crate::extract::document::Document;
use crate::extract::view::LinkList;

pub fn list(page: &ParsedHtml, base: Option<&Url>) -> Document {
    let words = |link: &PageLink| link.words.of(&page.text);
    // A card links its picture first and its title next, and the title is the better name.
    let mut worded = BTreeMap::new();
    for link in page.links.iter().filter(|link| words(link).contains(char::is_alphanumeric)) {
        worded.entry(link.target.as_str()).or_insert(words(link));
    }
    let (mut document, mut list) = (Document::default(), LinkList::new(base));
    for link in &page.links {
        let name = if link.name.is_empty() { words(link) } else { &link.name };
        list.add(worded.get(link.target.as_str()).unwrap_or(&name), &link.target, &mut document.text);
    }
    list.finish(&mut document);
    document
}
