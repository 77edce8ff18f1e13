//! A ZIP of XML parts, read as streams. Work is counted on what comes out, since a declared size can lie.

use std::borrow::Cow;
use std::io::{BufReader, Cursor, Read};
use std::ops::ControlFlow::{self, Break, Continue};

use htmlize::unescape;
use memchr::memmem;
use percent_encoding::percent_decode_str;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use url::Url;
use zip::ZipArchive;

use crate::extract::document::Unreadable;

/// Time is in nanoseconds of release wasm, as for a PDF.
const TIME: u64 = 1_000_000_000;
const PART_TIME: u64 = 40_000;
const BYTE_TIME: u64 = 8;
const PIECE_TIME: u64 = 120;
/// The index of a ZIP is loaded whole, and is looked for again at each mark of its end.
const ENTRY_LIMIT: usize = 20_000;
const END_LIMIT: usize = 500;
/// A tag or a run of text is held whole. No honest one is so long, so this also ends most bombs at once.
const PIECE_LIMIT: u64 = 2 << 20;
const DEPTH_LIMIT: usize = 200;
const RELATIONSHIP_LIMIT: usize = 5000;
const PATH_LIMIT: usize = 300;

pub enum Piece<'a> {
    Open(&'a Tag<'a>),
    Text(&'a str),
    /// With the element's name, less its prefix.
    Close(&'a str),
}

pub struct Tag<'a>(BytesStart<'a>);

impl Tag<'_> {
    pub fn name(&self) -> &str {
        self.0.name().into_inner()
    }

    pub fn local_name(&self) -> &str {
        unprefixed(self.name())
    }

    /// Names and values, as they are written.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let mut attributes = self.0.attributes();
        attributes.with_checks(false);
        attributes.map_while(Result::ok).map(|it| (it.key.into_inner(), it.value))
    }

    /// The attribute of this name, whatever its prefix.
    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        self.attributes().find(|(key, _)| unprefixed(key) == name).map(|(_, value)| unescape(value))
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok()
    }

    /// Whether an element such as `<strike/>` switches its property on.
    pub fn is_on(&self) -> bool {
        !matches!(self.get("val").as_deref(), Some("0" | "false" | "off"))
    }
}

pub fn unprefixed(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').and_then(|colon| name.get(colon + 1..)).unwrap_or(name)
}

/// Why a part was not read to its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Damaged,
    /// The work or the memory ran out.
    Full,
}

impl From<Stop> for Unreadable {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Damaged => Self::Damaged("a part of it is missing, or is not XML in UTF-8".into()),
            Stop::Full => too_large(),
        }
    }
}

pub fn too_large() -> Unreadable {
    Unreadable::TooLarge("the limit on what a document may unpack to".into())
}

/// The notice for a kind of content that is not read.
pub fn left_out(things: &str) -> String {
    format!("The file's {things} are not included.")
}

pub struct Relationship {
    pub id: String,
    /// The last word of its type, such as `worksheet`.
    pub kind: String,
    pub target: String,
}

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    pub length: usize,
    time: u64,
    /// The bytes that have come out of all parts so far.
    pub unpacked: u64,
}

impl<'a> Package<'a> {
    /// `None` if the ZIP has no index.
    pub fn open(bytes: &'a [u8]) -> Result<Option<Self>, Unreadable> {
        let exceeds = |mark: &[u8], limit| memmem::find_iter(bytes, mark).nth(limit).is_some();
        if exceeds(b"PK\x01\x02", ENTRY_LIMIT) || exceeds(b"PK\x05\x06", END_LIMIT) {
            return Err(Unreadable::TooLarge("the limit on the number of files in a ZIP".into()));
        }
        let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return Ok(None) };
        if archive.by_index_raw(0).is_ok_and(|entry| entry.encrypted()) {
            return Err(Unreadable::Locked);
        }
        Ok(Some(Self { archive, length: bytes.len(), time: 0, unpacked: 0 }))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.archive.file_names()
    }

    pub fn has(&self, part: &str) -> bool {
        self.archive.index_for_name(part).is_some()
    }

    /// Good for an estimate, and for nothing that must hold.
    pub fn declared_size(&mut self, part: &str) -> u64 {
        let entry = self.archive.index_for_name(part).and_then(|index| self.archive.by_index_raw(index).ok());
        entry.map_or(0, |entry| entry.size().min(1 << 40))
    }

    /// What an OpenDocument file or an EPUB says that it is.
    pub fn media_type(&mut self) -> String {
        let mut name = String::new();
        if let Ok(entry) = self.archive.by_name("mimetype") {
            let _ = entry.take(100).read_to_string(&mut name);
        }
        name.trim().to_owned()
    }

    /// Counts work that will be done on what was read.
    pub fn spend(&mut self, time: u64) {
        self.time += time;
    }

    /// Shows `visit` each piece of a part. A break means that it has no room for more.
    pub fn walk(&mut self, part: &str, mut visit: impl FnMut(Piece) -> ControlFlow<()>) -> Result<(), Stop> {
        if self.time > TIME {
            return Err(Stop::Full);
        }
        self.time += PART_TIME;
        let entry = self.archive.by_name(part).map_err(|_| Stop::Damaged)?;
        let mut reader = Reader::from_reader(BufReader::with_capacity(32 << 10, entry).take(0));
        let config = reader.config_mut();
        config.expand_empty_elements = true;
        config.allow_dangling_amp = true;
        config.check_end_names = false;
        let (mut buffer, mut depth) = (Vec::new(), 0);
        loop {
            buffer.clear();
            reader.get_mut().set_limit(PIECE_LIMIT);
            let event = reader.read_event_into(&mut buffer);
            let length = PIECE_LIMIT - reader.get_ref().limit();
            self.unpacked += length;
            self.time += PIECE_TIME + BYTE_TIME * length;
            if self.time > TIME || length == PIECE_LIMIT || depth > DEPTH_LIMIT {
                return Err(Stop::Full);
            }
            let flow = match event.map_err(|_| Stop::Damaged)? {
                Event::Start(tag) => {
                    depth += 1;
                    visit(Piece::Open(&Tag(tag)))
                }
                Event::End(tag) => {
                    depth = depth.saturating_sub(1);
                    visit(Piece::Close(unprefixed(tag.name().into_inner())))
                }
                Event::Text(text) => visit(Piece::Text(&text.into_inner())),
                Event::CData(text) => visit(Piece::Text(&text.into_inner())),
                Event::GeneralRef(name) => visit(Piece::Text(&unescape(format!("&{};", name.into_inner())))),
                Event::Eof => return Ok(()),
                _ => Continue(()),
            };
            if flow.is_break() {
                return Err(Stop::Full);
            }
        }
    }

    pub fn has_element(&mut self, part: &str, name: &str) -> bool {
        let mut is_found = false;
        let _ = self.walk(part, |piece| {
            is_found = matches!(piece, Piece::Open(tag) if tag.local_name() == name);
            if is_found { Break(()) } else { Continue(()) }
        });
        is_found
    }

    /// The parts that a part refers to. The package itself has the empty name.
    pub fn relationships(&mut self, part: &str) -> Vec<Relationship> {
        let (folder, name) =
            part.split_at_checked(part.rfind('/').map_or(0, |at| at + 1)).unwrap_or_default();
        let mut found = Vec::new();
        let _ = self.walk(&format!("{folder}_rels/{name}.rels"), |piece| {
            if let Piece::Open(tag) = piece
                && let [Some(id), Some(kind), Some(target)] =
                    ["Id", "Type", "Target"].map(|name| tag.get(name))
                && id.len() + kind.len() + target.len() < PATH_LIMIT
            {
                let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
                found.push(Relationship { id: id.into(), kind, target: resolve(folder, &target) });
            }
            if found.len() < RELATIONSHIP_LIMIT { Continue(()) } else { Break(()) }
        });
        found
    }
}

/// The name of the part that `target` means in `folder`.
pub fn resolve(folder: &str, target: &str) -> String {
    let url = Url::parse(&format!("https://package/{folder}")).and_then(|base| base.join(target));
    let path = url.as_ref().map_or("", |url| url.path().trim_start_matches('/'));
    percent_decode_str(path).decode_utf8_lossy().into()
}
