//! XML as a stream of elements and text.

use std::borrow::Cow;
use std::ops::ControlFlow;

// HTML's entities include XML's, and feeds use them without declaring them.
use htmlize::unescape;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// The parser remembers each open element, so nesting beyond this counts as malformed.
const DEPTH_LIMIT: usize = 4096;
/// Attributes are copied as they are read, so a longer tag counts as malformed too.
const TAG_LIMIT: usize = 1 << 20;

pub enum XmlPiece<'a> {
    Open(BytesStart<'a>),
    Text(Cow<'a, str>),
    Close,
}

/// The XML was malformed, or not of the sort that the reader wanted.
pub struct Unsuitable;

/// Calls `visit` with each piece and the number of elements open around it.
pub fn walk<'a>(
    xml: &'a str,
    mut visit: impl FnMut(XmlPiece<'a>, usize) -> ControlFlow<Result<(), Unsuitable>>,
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
            Event::Start(tag) => XmlPiece::Open(tag),
            Event::End(_) => XmlPiece::Close,
            Event::Text(text) => XmlPiece::Text(text.into_inner()),
            Event::CData(text) => XmlPiece::Text(text.into_inner()),
            Event::GeneralRef(name) => XmlPiece::Text(unescape(format!("&{};", name.into_inner()))),
            Event::Eof => return Ok(()),
            _ => continue,
        };
        depth = depth.saturating_sub(matches!(piece, XmlPiece::Close).into());
        let opens = matches!(piece, XmlPiece::Open(_));
        if let ControlFlow::Break(result) = visit(piece, depth) {
            return result;
        }
        depth += usize::from(opens);
    }
}

pub fn attributes<'a>(tag: &'a BytesStart) -> impl Iterator<Item = (&'a str, String)> {
    let mut attributes = tag.attributes();
    attributes.with_checks(false);
    attributes.map_while(Result::ok).map(|it| (it.key.into_inner(), unescape(it.value).into_owned()))
}
