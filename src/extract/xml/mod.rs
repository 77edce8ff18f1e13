//! Reads XML: a feed as its entries, and anything else as a nested list.

mod feed;
mod sitemap;
mod stream;

use std::ops::ControlFlow;

use encoding_rs::Encoding;
use quick_xml::Reader;
use quick_xml::events::Event;

use super::document::{Document, Unreadable};
use super::format::{Format, Grounds, Inspected};
use super::plain;
use crate::markdown::{OUTPUT_LIMIT, push_text, text_with_room};
use stream::{Unsuitable, XmlPiece, attributes, walk};

pub use sitemap::addresses;

/// Deeper elements are listed at this depth.
const INDENT_LIMIT: usize = 8;

fn declared_charset(xml: &[u8]) -> Option<&'static Encoding> {
    let declaration = str::from_utf8(xml.split_inclusive(|&byte| byte == b'>').next()?).ok()?;
    let event = Reader::from_str(declaration.trim_start()).read_event().ok()?;
    let Event::Decl(declaration) = event else { return None };
    Encoding::for_label_no_replacement(declaration.encoding()?.ok()?.as_bytes())
}

/// Malformed XML comes out as it is, which loses nothing.
pub struct Xml;

impl Format for Xml {
    fn claim(&self, file: &Inspected) -> Option<Grounds> {
        match file.media_type.as_str() {
            "text/html" => file.opens_feed().then_some(Grounds::ContentType),
            "text/plain" => file.opens_feed().then_some(Grounds::Likely),
            "application/xhtml+xml" => None,
            _ if file.opens_html() => None,
            _ if file.has_xml_type() => Some(Grounds::ContentType),
            _ => (file.opens_feed() || file.head.starts_with(b"<?x")).then_some(Grounds::Guess),
        }
    }

    fn read(&self, file: &Inspected) -> Result<Document, Unreadable> {
        let xml = file.text(declared_charset);
        Ok(feed::read(&xml, file.url.as_ref())
            .or_else(|_| outline(&xml))
            .unwrap_or_else(|_| plain::verbatim(xml)))
    }
}

fn outline(xml: &str) -> Result<Document, Unsuitable> {
    let mut out = text_with_room(xml.len());
    // What to write before more text: a colon after a name, then spaces where the source has any.
    let mut separator = "";
    let mut after_close = false;
    walk(xml, |piece, depth| {
        match piece {
            XmlPiece::Open(tag) => {
                begin_item(&mut out, depth);
                push_text(&mut out, tag.local_name().into_inner());
                for (name, value) in attributes(&tag).filter(|(name, _)| !name.starts_with("xmlns")) {
                    let value = value.replace(['\n', '\r'], " ");
                    push_text(&mut out, &[" ", name, "=\"", &value, "\""].concat());
                }
                (separator, after_close) = (": ", false);
            }
            XmlPiece::Close => after_close = true,
            XmlPiece::Text(text) => {
                for (index, word) in text.split(char::is_whitespace).enumerate() {
                    if index > 0 && separator.is_empty() {
                        separator = " ";
                    }
                    if !word.is_empty() {
                        if after_close {
                            begin_item(&mut out, depth);
                        }
                        push_text(&mut out, if after_close { "" } else { separator });
                        push_text(&mut out, word);
                        (separator, after_close) = ("", false);
                    }
                }
            }
        }
        if out.len() > OUTPUT_LIMIT { ControlFlow::Break(Ok(())) } else { ControlFlow::Continue(()) }
    })?;
    Ok(Document { text: out, ..Document::default() })
}

fn begin_item(out: &mut String, depth: usize) {
    if !out.is_empty() {
        out.push('\n');
    }
    out.extend((0..depth.min(INDENT_LIMIT)).map(|_| "  ").chain(["- "]));
}
