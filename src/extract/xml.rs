//! Reads XML as a stream of elements and text, and writes what is not a feed as a nested list.

use std::borrow::Cow;
use std::ops::ControlFlow;

use encoding_rs::Encoding;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use url::Url;

use super::markup::{OUTPUT_LIMIT, push_text, text_with_room};
use super::{Document, feed, plain};

/// Deeper elements are listed at this depth.
const INDENT_LIMIT: usize = 8;
/// The parser remembers each open element, so nesting beyond this counts as malformed.
const DEPTH_LIMIT: usize = 4096;
/// Attributes are copied as they are read, so a longer tag counts as malformed too.
const TAG_LIMIT: usize = 1 << 20;

pub enum Piece<'a> {
    Open(BytesStart<'a>),
    Text(Cow<'a, str>),
    Close,
}

/// The XML was malformed, or not of the sort that the reader wanted.
pub struct Unsuitable;

pub fn declared_charset(xml: &[u8]) -> Option<&'static Encoding> {
    let declaration = str::from_utf8(xml.split_inclusive(|&byte| byte == b'>').next()?).ok()?;
    match Reader::from_str(declaration.trim_start()).read_event().ok()? {
        Event::Decl(declaration) => {
            Encoding::for_label_no_replacement(declaration.encoding()?.ok()?.as_bytes())
        }
        _ => None,
    }
}

/// Malformed XML comes out as it is, which loses nothing.
pub fn read(xml: Cow<str>, url: Option<&Url>) -> Document {
    feed::read(&xml, url).or_else(|_| outline(&xml)).unwrap_or_else(|_| plain::verbatim(xml))
}

/// Calls `visit` with each piece and the number of elements open around it.
pub fn walk<'a>(
    xml: &'a str,
    mut visit: impl FnMut(Piece<'a>, usize) -> ControlFlow<Result<(), Unsuitable>>,
) -> Result<(), Unsuitable> {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    config.expand_empty_elements = true;
    config.allow_dangling_amp = true;
    let mut depth = 0;
    loop {
        let piece = match reader.read_event().map_err(|_| Unsuitable)? {
            Event::Start(tag) if depth == DEPTH_LIMIT || tag.attributes_raw().len() > TAG_LIMIT => {
                return Err(Unsuitable);
            }
            Event::Start(tag) => Piece::Open(tag),
            Event::End(_) => Piece::Close,
            Event::Text(text) => Piece::Text(text.into_inner()),
            Event::CData(text) => Piece::Text(text.into_inner()),
            Event::GeneralRef(name) => Piece::Text(unescape(&format!("&{};", name.into_inner())).into()),
            Event::Eof => return Ok(()),
            _ => continue,
        };
        depth = depth.saturating_sub(matches!(piece, Piece::Close).into());
        let opens = matches!(piece, Piece::Open(_));
        if let ControlFlow::Break(result) = visit(piece, depth) {
            return result;
        }
        depth += usize::from(opens);
    }
}

pub fn attributes<'a>(tag: &'a BytesStart) -> impl Iterator<Item = (&'a str, String)> {
    let mut attributes = tag.attributes();
    attributes.with_checks(false);
    attributes.map_while(Result::ok).map(|attribute| (attribute.key.into_inner(), unescape(&attribute.value)))
}

/// HTML's entities include XML's, and feeds use them without declaring them.
fn unescape(text: &str) -> String {
    htmlize::unescape(text).into_owned()
}

fn outline(xml: &str) -> Result<Document, Unsuitable> {
    let mut out = text_with_room(xml.len());
    // What to write before more text: a colon after a name, then spaces where the source has any.
    let mut separator = "";
    let mut after_close = false;
    walk(xml, |piece, depth| {
        match piece {
            Piece::Open(tag) => {
                begin_item(&mut out, depth);
                push_text(&mut out, tag.local_name().into_inner());
                for (name, value) in attributes(&tag).filter(|(name, _)| !name.starts_with("xmlns")) {
                    push_text(
                        &mut out,
                        &[" ", name, "=\"", &value.replace(['\n', '\r'], " "), "\""].concat(),
                    );
                }
                (separator, after_close) = (": ", false);
            }
            Piece::Close => after_close = true,
            Piece::Text(text) => {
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
