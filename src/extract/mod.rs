//! Turns a fetched body into a [`Document`]. Pure: no I/O and no clock.

mod date;
mod decode;
mod delimited;
mod document;
mod feed;
mod format;
mod html;
mod markup;
mod pdf;
mod plain;
#[cfg(test)]
mod tests;
mod xml;

use url::Url;

use decode::decode;
pub use document::{Document, PageRange, Source, Unreadable, Wall};
use format::Format;
#[cfg(feature = "refit")]
pub use html::refit;
use markup::OUTPUT_LIMIT;

/// The largest body that is read, in bytes, unless it is a PDF.
pub const TEXT_LIMIT: usize = 10 << 20;
/// The largest PDF that is read, in bytes.
pub const PDF_LIMIT: usize = 20 << 20;

/// The most bytes of this body that [`extract`] accepts. The first kilobyte is enough to tell.
pub fn size_limit(content_type: &str, first_bytes: &[u8]) -> usize {
    if format::may_be_pdf(content_type, first_bytes) { PDF_LIMIT } else { TEXT_LIMIT }
}

/// Reads the main content of a page or file.
pub fn extract(source: Source) -> Result<Document, Unreadable> {
    let limit = size_limit(source.content_type, source.bytes);
    if source.bytes.len() > limit {
        return Err(Unreadable::TooLarge(format!("{} MiB", limit >> 20)));
    }
    let url = Url::parse(source.url).ok();
    let url = url.as_ref();
    let mut is_cut = false;
    let mut text = |declared: decode::Declaration| {
        let text;
        (text, is_cut) = decode(source, url, declared);
        text
    };
    let mut document = match Format::of(source, url)? {
        Format::Pdf => pdf::read(source.bytes, url)?,
        Format::Html => html::read(text(html::declared_charset), url)?,
        Format::Xml => xml::read(text(xml::declared_charset), url),
        Format::Delimited => delimited::read(&text(|_| None)),
        Format::Markdown => plain::markdown(text(|_| None), url),
        Format::Plain => plain::verbatim(text(|_| None)),
    };
    if document.text.trim().is_empty() && document.pages.is_none_or(PageRange::is_whole) {
        let too_large = || Unreadable::TooLarge(format!("{} MiB once decoded", OUTPUT_LIMIT >> 20));
        return Err(if is_cut { too_large() } else { Unreadable::Empty });
    }
    if is_cut || document.text.len() > OUTPUT_LIMIT {
        document.text.truncate(document.text.floor_char_boundary(OUTPUT_LIMIT));
        document.anchors.retain(|&(_, offset)| offset < document.text.len());
        document.notices.push(format!("The text is cut off after {} MiB.", OUTPUT_LIMIT >> 20));
    }
    document.text.shrink_to_fit();
    Ok(document)
}
