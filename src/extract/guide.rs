//! Reads the files that a site keeps for programs: `robots.txt`, `llms.txt` and sitemaps.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;

use super::document::{Document, Download, Unreadable};
use super::format::{Inspected, TEXT_LIMIT};
use super::{plain, xml};

/// A little more than RFC 9309 asks a reader to take, so that the parser makes the cut, between two rules.
const ROBOTS_BYTES: usize = 512 << 10;

/// A sitemap gives its addresses, and any other file its text.
pub fn read(download: Download) -> Result<Document, Unreadable> {
    let mut inflated = Vec::new();
    if download.bytes.starts_with(b"\x1f\x8b") {
        inflated.reserve_exact(TEXT_LIMIT);
        // What comes before any damage is still of use.
        _ = MultiGzDecoder::new(download.bytes).take(TEXT_LIMIT as u64).read_to_end(&mut inflated);
    }
    let bytes = if inflated.is_empty() { download.bytes } else { &inflated };
    let file = Inspected::new(Download { bytes, ..download });
    let text = file.text(|_| None);
    let mut document = match text.trim_start() {
        // Many sites answer any address with a page.
        _ if file.opens_html() => Document::default(),
        markup if markup.starts_with('<') => Document { text: xml::addresses(markup), ..Document::default() },
        _ => plain::verbatim(text),
    };
    if download.url.ends_with("/robots.txt") {
        document.text.truncate(document.text.floor_char_boundary(ROBOTS_BYTES));
    }
    if inflated.len() == TEXT_LIMIT {
        document.notices.push(format!("Only its first {} MiB were read.", TEXT_LIMIT >> 20));
    }
    if document.text.is_empty() { Err(Unreadable::Empty) } else { Ok(document) }
}
