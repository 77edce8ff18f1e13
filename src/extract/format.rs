//! What a file format provides, and what it is shown of a body: its first bytes, its content type and its address.

use std::borrow::Cow;
use std::cell::Cell;

use memchr::memmem;
use url::Url;

use super::decode::{Declaration, decode};
use super::document::{Document, Download, Unreadable};
use super::view;

pub const SNIFFED_BYTES: usize = 1024;
/// The largest body that is read, in bytes, unless its format allows more.
pub const TEXT_LIMIT: usize = 10 << 20;
/// For formats whose bytes are mostly pictures.
pub const FILE_LIMIT: usize = 20 << 20;

pub trait Format {
    /// Why the file is of this format, if it is.
    fn claim(&self, file: &Inspected) -> Option<Grounds>;
    fn read(&self, file: &Inspected) -> Result<Document, Unreadable>;

    /// The file's links. By default they are those of its text.
    fn read_links(&self, file: &Inspected) -> Result<Document, Unreadable> {
        let mut document = self.read(file)?;
        view::keep_links(&mut document, file.url.as_ref());
        Ok(document)
    }

    /// Whether the text is Markdown. Otherwise what looks like a link in it may be source code.
    fn writes_markdown(&self) -> bool {
        true
    }

    /// Asked while the body arrives, with its first bytes and no address.
    fn size_limit(&self, _file: &Inspected) -> usize {
        TEXT_LIMIT
    }
}

/// Strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grounds {
    Signature,
    ContentType,
    /// Enough to overrule a content type that says only "text".
    Likely,
    Guess,
}

pub struct Inspected<'a> {
    pub download: Download<'a>,
    pub url: Option<Url>,
    /// In lower case, as is the extension.
    pub media_type: String,
    pub extension: String,
    /// The first bytes, after any byte order mark and white space.
    pub head: &'a [u8],
    /// Set when the decoded text did not fit.
    pub is_cut: Cell<bool>,
}

impl<'a> Inspected<'a> {
    pub fn new(download: Download<'a>) -> Self {
        let url = Url::parse(download.url).ok();
        let head = download.bytes.get(..SNIFFED_BYTES).unwrap_or(download.bytes);
        let extension = url.as_ref().and_then(|url| url.path().rsplit_once('.')).unwrap_or_default().1;
        let media_type = download.content_type.split([';', ',']).next().unwrap_or_default();
        Self {
            download,
            media_type: media_type.trim().to_ascii_lowercase(),
            extension: extension.to_ascii_lowercase(),
            url,
            head: head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start(),
            is_cut: Cell::new(false),
        }
    }

    pub fn text(&self, declared: Declaration) -> Cow<'a, str> {
        let (text, is_cut) = decode(self.download, self.url.as_ref(), declared);
        self.is_cut.set(is_cut);
        text
    }

    pub fn has_xml_type(&self) -> bool {
        self.media_type.ends_with("/xml") || self.media_type.ends_with("+xml")
    }

    pub fn opens_html(&self) -> bool {
        let lowercase = self.head.to_ascii_lowercase();
        let has = |mark: &str| memmem::find(&lowercase, mark.as_bytes()).is_some();
        self.head.starts_with(b"<") && (has("<!doctype html") || has("<html")) && !self.opens_feed()
    }

    pub fn opens_feed(&self) -> bool {
        let first =
            |marks: &[&str]| marks.iter().filter_map(|mark| memmem::find(self.head, mark.as_bytes())).min();
        self.head.starts_with(b"<")
            && first(&["<rss", "<feed ", "<feed>", "<feed\n", "<rdf:RDF"])
                .is_some_and(|feed| first(&["<html", "<HTML", "<body", "<p>"]).is_none_or(|html| feed < html))
    }
}
