//! Writes an RSS or Atom feed as a heading for each entry, with its link, date, author and text.

use std::ops::ControlFlow;

use quick_xml::events::BytesStart;
use url::Url;

use super::stream::{Unsuitable, XmlPiece, attributes, walk};
use crate::base::date;
use crate::extract::document::Document;
use crate::extract::html::fragment_to_markdown;
use crate::markdown::{OUTPUT_LIMIT, absolute, begin_block, push_link, push_text, title_line};

/// Converting a field takes several times its length. A feed with a longer one is read as other XML is.
const FIELD_LIMIT: usize = 1 << 20;
/// An entry's link is parsed for each of its fields, as the base of theirs.
const BASE_LIMIT: usize = 2000;

/// The fields of an entry, or of the feed itself.
#[derive(Default)]
struct Entry {
    title: String,
    link: String,
    published: String,
    updated: String,
    author: String,
    summary: String,
    content: String,
}

/// An element whose content is being collected.
#[derive(Default)]
struct Field {
    name: String,
    depth: usize,
    is_xhtml: bool,
    is_html: bool,
    content: String,
    /// The XHTML elements open inside it.
    open: Vec<String>,
}

#[derive(Default)]
struct Feed<'a> {
    url: Option<&'a Url>,
    is_atom: bool,
    about: Entry,
    entry: Option<(Entry, usize)>,
    /// The depth of the feed's own fields.
    about_depth: usize,
    field: Option<Field>,
    entries: String,
}

pub fn read(xml: &str, url: Option<&Url>) -> Result<Document, Unsuitable> {
    let mut feed = Feed { url, ..Feed::default() };
    walk(xml, |piece, depth| {
        let added = if let XmlPiece::Text(text) = &piece { text.len() } else { 0 };
        if feed.field.as_ref().is_some_and(|field| field.content.len() + added > FIELD_LIMIT) {
            return ControlFlow::Break(Err(Unsuitable));
        }
        match piece {
            XmlPiece::Open(tag) if depth == 0 => match tag.local_name().into_inner() {
                "rss" | "RDF" => feed.about_depth = 2,
                "feed" => (feed.about_depth, feed.is_atom) = (1, true),
                _ => return ControlFlow::Break(Err(Unsuitable)),
            },
            XmlPiece::Open(tag) => feed.open(&tag, depth),
            XmlPiece::Text(text) => feed.text(&text),
            XmlPiece::Close => feed.close(depth),
        }
        if feed.entries.len() > OUTPUT_LIMIT { ControlFlow::Break(Ok(())) } else { ControlFlow::Continue(()) }
    })?;
    if feed.entries.is_empty() {
        return Err(Unsuitable);
    }
    let mut opening = String::new();
    feed.about.write("# ", url, &mut opening);
    begin_block(&mut opening);
    feed.entries.truncate(feed.entries.ceil_char_boundary((OUTPUT_LIMIT + 1).saturating_sub(opening.len())));
    feed.entries.insert_str(0, &opening);
    Ok(Document {
        title: title_line(&feed.about.title),
        published: feed.about.date(),
        text: feed.entries,
        ..Document::default()
    })
}

impl Feed<'_> {
    fn open(&mut self, tag: &BytesStart, depth: usize) {
        let name = tag.name().into_inner();
        let attribute = |wanted: &str| attributes(tag).find(|(name, _)| *name == wanted).map(|it| it.1);
        if let Some(field) = &mut self.field {
            let name = tag.local_name().into_inner();
            field.content.extend(["<", name, tag.attributes_raw(), ">"]);
            field.open.push(name.into());
        } else if matches!(name, "item" | "entry") {
            self.entry = Some((Entry::default(), depth));
        } else if name == "link"
            && let Some(target) = attribute("href")
        {
            if attribute("rel").is_none_or(|rel| rel == "alternate") {
                self.current().link = target;
            }
        } else if (self.entry.is_some() || depth == self.about_depth)
            && !(self.is_atom && name == "author")
            && self.current().slot(name).is_some()
        {
            let kind = attribute("type").unwrap_or_default();
            let is_html = matches!(name, "description" | "content:encoded") || kind.contains("html");
            let is_xhtml = kind == "xhtml";
            self.field = Some(Field { name: name.into(), depth, is_xhtml, is_html, ..Field::default() });
        }
    }

    fn text(&mut self, text: &str) {
        match &mut self.field {
            Some(field) if field.is_xhtml => field.content.push_str(&htmlize::escape_text(text)),
            Some(field) => field.content.push_str(text),
            None => {}
        }
    }

    fn close(&mut self, depth: usize) {
        if let Some(field) = self.field.take_if(|field| field.depth == depth) {
            let is_taken = self.current().slot(&field.name).is_none_or(|slot| !slot.is_empty());
            if is_taken || field.content.is_empty() {
                return;
            }
            let (url, link) = (self.url, &self.current().link);
            let has_base = link.len() <= BASE_LIMIT && field.content.contains('<');
            let base = has_base.then(|| absolute(url, link)).flatten();
            let value = match field.is_html {
                true => fragment_to_markdown(&field.content, base.as_ref().or(url)),
                false => field.content.trim().replace("\r\n", "\n"),
            };
            if let Some(slot) = self.current().slot(&field.name) {
                *slot = value;
            }
        } else if let Some(field) = &mut self.field {
            // A second tag would make a second line break.
            let name = field.open.pop().filter(|name| name != "br");
            field.content.extend(name.iter().flat_map(|name| ["</", name, ">"]));
        } else if let Some((entry, _)) = self.entry.take_if(|(_, opened)| *opened == depth) {
            entry.write("## ", self.url, &mut self.entries);
        }
    }

    fn current(&mut self) -> &mut Entry {
        self.entry.as_mut().map_or(&mut self.about, |(entry, _)| entry)
    }
}

impl Entry {
    fn slot(&mut self, element: &str) -> Option<&mut String> {
        Some(match element {
            "title" => &mut self.title,
            "link" => &mut self.link,
            "pubDate" | "published" | "dc:date" => &mut self.published,
            "updated" | "lastBuildDate" => &mut self.updated,
            "author" | "dc:creator" | "name" => &mut self.author,
            "description" | "summary" | "subtitle" | "media:description" => &mut self.summary,
            "content" | "content:encoded" => &mut self.content,
            _ => return None,
        })
    }

    fn date(&self) -> Option<String> {
        date::find(&self.published).or_else(|| date::find(&self.updated))
    }

    fn write(&self, marker: &str, base: Option<&Url>, out: &mut String) {
        let link = absolute(base, &self.link).filter(|_| !self.link.is_empty());
        let title = title_line(if self.title.is_empty() { &self.link } else { &self.title });
        if !title.is_empty() {
            begin_block(out);
            out.push_str(marker);
            match &link {
                Some(url) => push_link(out, &title, url),
                None => out.push_str(&title),
            }
        }
        let author = Some(title_line(&self.author)).filter(|author| !author.is_empty());
        let byline = self.date().into_iter().chain(author).collect::<Vec<_>>().join(", ");
        for block in [&byline, if self.content.is_empty() { &self.summary } else { &self.content }] {
            if !block.is_empty() {
                begin_block(out);
                push_text(out, block);
            }
        }
    }
}
