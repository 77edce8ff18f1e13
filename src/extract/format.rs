//! Decides what sort of file a body is, from its first bytes, its content type and its address.

use encoding_rs::Encoding;
use infer::MatcherType;
use memchr::memmem;
use url::Url;

use super::decode::charset_parameter;
use super::{Source, Unreadable};

const SNIFFED_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Html,
    Pdf,
    Xml,
    Delimited,
    Markdown,
    /// Text, source code and JSON.
    Plain,
}

impl Format {
    pub fn of(source: Source, url: Option<&Url>) -> Result<Self, Unreadable> {
        let media_type = media_type(source.content_type);
        let head = head(source.bytes);
        if is_pdf(&media_type, head) {
            return Ok(Self::Pdf);
        }
        if is_binary(&media_type, source) {
            return Err(Unreadable::Binary(describe_binary(source.bytes)));
        }
        let extension =
            url.and_then(|url| url.path().rsplit_once('.')).map(|(_, it)| it.to_ascii_lowercase());
        let markup = sniff_markup(head);
        Ok(match (media_type.as_str(), extension.as_deref().unwrap_or_default()) {
            ("text/html", _) if markup == Some(Self::Xml) && names_feed(head) => Self::Xml,
            ("text/html" | "application/xhtml+xml", _) => Self::Html,
            ("text/markdown" | "text/x-markdown", _) => Self::Markdown,
            ("text/csv" | "application/csv" | "text/tab-separated-values", _) => Self::Delimited,
            (xml, _) if xml.ends_with("/xml") || xml.ends_with("+xml") => {
                markup.filter(|_| names_html(head)).unwrap_or(Self::Xml)
            }
            (_, "md" | "markdown") => Self::Markdown,
            ("text/plain", _) if markup == Some(Self::Xml) && names_feed(head) => Self::Xml,
            // Markup served as plain text is source code, and a browser shows it as such.
            (text, _) if text.starts_with("text/") => Self::Plain,
            (_, "csv" | "tsv") => Self::Delimited,
            _ => markup.unwrap_or(Self::Plain),
        })
    }
}

/// True also while too little has arrived to contradict the content type.
pub fn may_be_pdf(content_type: &str, first_bytes: &[u8]) -> bool {
    let media_type = media_type(content_type);
    is_pdf(&media_type, head(first_bytes))
        || (media_type.ends_with("pdf") && first_bytes.len() < SNIFFED_BYTES)
}

fn media_type(content_type: &str) -> String {
    content_type.split([';', ',']).next().unwrap_or_default().trim().to_ascii_lowercase()
}

fn head(bytes: &[u8]) -> &[u8] {
    let head = bytes.get(..SNIFFED_BYTES).unwrap_or(bytes);
    head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start()
}

/// PDF readers allow junk before the signature, but a text may also mention it.
fn is_pdf(media_type: &str, head: &[u8]) -> bool {
    let allows_junk = media_type.ends_with("pdf") || media_type.ends_with("octet-stream");
    head.starts_with(b"%PDF-") || (allows_junk && memmem::find(head, b"%PDF-").is_some())
}

/// Control bytes decide, as in the WHATWG sniffing standard: many signatures are also ordinary words.
fn is_binary(media_type: &str, source: Source) -> bool {
    let is_wide = charset_parameter(source.content_type).is_some_and(|it| it.name().starts_with("UTF-16"));
    if is_wide || Encoding::for_bom(source.bytes).is_some() {
        return false;
    }
    let head = head(source.bytes);
    let controls = head.iter().filter(|byte| matches!(byte, 0..=8 | 0x0e..=0x1a | 0x1c..=0x1f)).count();
    let has_signature = || infer::get(source.bytes).is_some_and(|it| it.matcher_type() != MatcherType::Text);
    let says_media = ["image/", "audio/", "video/", "font/"].iter().any(|it| media_type.starts_with(it));
    (controls > 2 && controls > head.len() / 32) || ((controls > 0 || says_media) && has_signature())
}

fn describe_binary(bytes: &[u8]) -> String {
    let Some(kind) = infer::get(bytes) else { return "binary data".into() };
    let noun = match kind.matcher_type() {
        MatcherType::Image => "image",
        MatcherType::Video => "video",
        MatcherType::Audio => "audio file",
        MatcherType::Archive => "archive",
        MatcherType::Font => "font",
        MatcherType::Doc | MatcherType::Book => "document",
        _ => "file",
    };
    let name = kind.extension().to_ascii_uppercase();
    let opens_with_vowel_sound = name.starts_with(['A', 'E', 'I', 'O', 'X']) || name.starts_with("MP");
    format!("{} {name} {noun}", if opens_with_vowel_sound { "an" } else { "a" })
}

fn sniff_markup(head: &[u8]) -> Option<Format> {
    match head {
        [b'<', ..] if names_feed(head) => Some(Format::Xml),
        [b'<', ..] if names_html(head) => Some(Format::Html),
        [b'<', b'?', b'x', ..] => Some(Format::Xml),
        _ => infer::text::is_html(head).then_some(Format::Html),
    }
}

fn names_html(head: &[u8]) -> bool {
    let lowercase = head.to_ascii_lowercase();
    ["<!doctype html", "<html"].iter().any(|mark| memmem::find(&lowercase, mark.as_bytes()).is_some())
}

fn names_feed(head: &[u8]) -> bool {
    let first = |marks: &[&str]| marks.iter().filter_map(|mark| memmem::find(head, mark.as_bytes())).min();
    first(&["<rss", "<feed ", "<feed>", "<feed\n", "<rdf:RDF"])
        .is_some_and(|feed| first(&["<html", "<HTML", "<body", "<p>"]).is_none_or(|html| feed < html))
}
