//! Reads a PDF's objects on demand. `lopdf` would load them all at once, with no bound on time or memory.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};
use std::iter::from_fn;
use std::mem::{replace, take};
use std::ops::Add;
use std::rc::Rc;

use flate2::bufread::DeflateDecoder;
use lopdf::encryption::decrypt_object;
use lopdf::{DecompressError, Dictionary, EncryptionState, Object, ObjectId, Stream};
use memchr::memmem;

use super::allowance::{Allowance, Cost};
use super::syntax::{Lexer, Token, VALUE_LIMIT, big_endian};
use crate::extract::document::Unreadable;

const INDEX_ENTRY: Cost = Cost::new(300, 40, 0);
const PARSED_BYTE: Cost = Cost::time(12);
const PARSED_VALUE: Cost = Cost::time(400);
const VALUE: Cost = Cost::new(150, 160, 0);
const BYTE: Cost = Cost::new(2, 1, 0);
const SEARCHED_BYTE: Cost = Cost::time(1);
const STORED_BYTE: Cost = Cost::time(6);
const INFLATED_BYTE: Cost = Cost::time(4);
const DECRYPTED_BYTE: Cost = Cost::time(20);
const STREAM: Cost = Cost::time(20_000);
/// Inflated object streams are forgotten when they pass this many bytes.
const PACKS_LIMIT: usize = 2 << 20;

/// Where an object is in the file.
#[derive(Clone, Copy)]
enum Storage {
    Offset(u32),
    /// In the object stream of this number.
    Packed(u32),
}

/// An object stream, and where each of its objects starts.
struct Pack {
    bytes: Vec<u8>,
    offsets: BTreeMap<u32, usize>,
}

/// Whatever is damaged, or is asked for once the allowance is spent, reads as null.
pub struct File<'a> {
    bytes: &'a [u8],
    pub allowance: &'a Allowance,
    pub trailer: Dictionary,
    places: BTreeMap<u32, Storage>,
    encryption: Option<EncryptionState>,
    cache: BTreeMap<u32, Rc<Object>>,
    packs: BTreeMap<u32, Rc<Pack>>,
    packed_bytes: usize,
    is_unpacking: bool,
}

impl<'a> File<'a> {
    pub fn open(bytes: &'a [u8], allowance: &'a Allowance) -> Result<Self, Unreadable> {
        let mut file = Self {
            bytes: memmem::find(bytes, b"%PDF-").and_then(|start| bytes.get(start..)).unwrap_or(bytes),
            allowance,
            trailer: Dictionary::new(),
            places: BTreeMap::new(),
            encryption: None,
            cache: BTreeMap::new(),
            packs: BTreeMap::new(),
            packed_bytes: 0,
            is_unpacking: false,
        };
        let packs =
            if file.read_index().is_some() && file.is_index_sound() { Vec::new() } else { file.rebuild() };
        file.unlock()?;
        for (number, offset) in packs {
            for &packed in file.pack(number).iter().flat_map(|pack| pack.offsets.keys()) {
                let is_newer = matches!(file.places.get(&packed), Some(&Storage::Offset(at)) if at > offset);
                if !is_newer && allowance.spend(INDEX_ENTRY) {
                    file.places.insert(packed, Storage::Packed(number));
                }
            }
        }
        Ok(file)
    }

    /// Follows a reference, and remembers the object.
    pub fn resolve(&mut self, object: &Object) -> Rc<Object> {
        let &Object::Reference((number, _)) = object else { return Rc::new(object.clone()) };
        if let Some(cached) = self.cache.get(&number) {
            return cached.clone();
        }
        let object = Rc::new(self.load(number));
        self.allowance.spend(weight(&object));
        self.cache.insert(number, object.clone());
        object
    }

    /// The value under `key` in a dictionary or a stream's dictionary.
    pub fn get(&mut self, owner: &Object, key: &[u8]) -> Rc<Object> {
        let value = entry(owner, key).unwrap_or(&Object::Null);
        self.allowance.spend(Cost::time(weight(value).time));
        self.resolve(value)
    }

    /// A stream comes without its data, which [`Self::reader`] gives.
    pub fn load(&mut self, number: u32) -> Object {
        let object = match self.places.get(&number).copied() {
            Some(Storage::Offset(offset)) => self.object_at(offset as usize).map(|(id, mut object)| {
                if let Some(state) = self.encryption.as_ref().filter(|_| object.as_stream().is_err())
                    && self.allowance.spend(Cost::time(weight(&object).time * 10))
                {
                    // A string that cannot be decrypted is left as it is.
                    decrypt_object(state, id, &mut object).ok();
                }
                object
            }),
            Some(Storage::Packed(pack)) => self
                .pack(pack)
                .and_then(|pack| self.parse(&mut Lexer::new(&pack.bytes, *pack.offsets.get(&number)?))),
            None => None,
        };
        object.unwrap_or(Object::Null)
    }

    /// The decoded data of a stream. The caller pays for each byte that it reads.
    pub fn reader(&mut self, number: u32) -> Option<Box<dyn Read + 'a>> {
        let &Storage::Offset(offset) = self.places.get(&number)? else { return None };
        self.reader_at(offset as usize)
    }

    pub fn read(&self, reader: impl Read, limit: usize) -> Vec<u8> {
        let mut data = Vec::new();
        if !self.allowance.is_spent() {
            // What comes before a fault in a stream is still of use.
            reader.take(limit as u64).read_to_end(&mut data).ok();
        }
        self.allowance.spend(INFLATED_BYTE * data.len());
        data
    }

    pub fn read_whole(&self, reader: impl Read) -> Option<Vec<u8>> {
        let limit = self.allowance.buffer_limit();
        Some(self.read(reader, limit)).filter(|data| self.allowance.require(data.len() < limit))
    }

    fn parse(&self, lexer: &mut Lexer) -> Option<Object> {
        let start = lexer.position;
        let object = self.allowance.spend(PARSED_VALUE).then(|| lexer.object())?;
        self.allowance.spend(PARSED_BYTE * (lexer.position - start) + PARSED_VALUE * lexer.values);
        if self.allowance.require(!lexer.is_full()) { object } else { None }
    }

    /// Reads `12 0 obj`, and gives the offset after it.
    fn header_at(&self, offset: usize) -> Option<(ObjectId, usize)> {
        let mut lexer = Lexer::new(self.near(offset), 0);
        let id = (lexer.integer()?, lexer.integer()?);
        matches!(lexer.next()?, Token::Word(word) if word.starts_with(b"obj"))
            .then(|| (id, offset + lexer.position))
    }

    fn near(&self, offset: usize) -> &'a [u8] {
        let rest = self.bytes.get(offset..).unwrap_or_default();
        rest.get(..64).unwrap_or(rest)
    }

    fn object_at(&self, offset: usize) -> Option<(ObjectId, Object)> {
        let (id, start) = self.header_at(offset)?;
        let mut lexer = Lexer::new(self.bytes, start);
        let object = self.parse(&mut lexer)?;
        let mut after = Lexer::new(self.near(lexer.position), 0);
        match (object, after.next()) {
            (Object::Dictionary(entries), Some(Token::Word(b"stream"))) => {
                let line_end = after.rest().iter().take_while(|&&byte| byte == b' ').count();
                let line_end = match after.rest().get(line_end..)? {
                    [b'\r', b'\n', ..] => line_end + 2,
                    [b'\r' | b'\n', ..] => line_end + 1,
                    _ => 0,
                };
                Some((id, Stream::with_position(entries, lexer.position + after.position + line_end).into()))
            }
            (object, _) => Some((id, object)),
        }
    }

    fn reader_at(&mut self, offset: usize) -> Option<Box<dyn Read + 'a>> {
        let (id, mut stream) = self.object_at(offset)?;
        let mut data = Cow::Borrowed(self.stored(&stream)?);
        for key in [b"Filter".as_slice(), b"DecodeParms"] {
            let value = match &*self.get(&stream, key) {
                Object::Array(items) if items.len() == 1 => self.resolve(items.first()?),
                value => Rc::new(value.clone()),
            };
            stream.as_stream_mut().ok()?.dict.set(key, Rc::unwrap_or_clone(value));
        }
        let limit = self.allowance.buffer_limit();
        if let Some(state) = &self.encryption {
            self.allowance.require(data.len() < limit);
            self.allowance.spend(DECRYPTED_BYTE * data.len()).then_some(())?;
            stream.as_stream_mut().ok()?.content = data.into_owned();
            decrypt_object(state, id, &mut stream).ok()?;
            data = take(&mut stream.as_stream_mut().ok()?.content).into();
        }
        let Object::Stream(mut stream) = stream else { return None };
        let filters = stream.filters().unwrap_or_default();
        let stages = filters.len();
        let stored = if stages == 0 { Cost::default() } else { STORED_BYTE * data.len() };
        self.allowance.spend(STREAM + stored).then_some(())?;
        let mut data = Cursor::new(data);
        match (filters.as_slice(), stream.dict.get(b"DecodeParms")) {
            ([] | [b"Crypt"], _) => Some(Box::new(data)),
            ([b"FlateDecode"], Ok(Object::Null)) => {
                // Skips zlib's header, which is often miswritten.
                data.set_position(2);
                Some(Box::new(DeflateDecoder::new(data)))
            }
            _ => {
                // Only the last stage's output can be measured, so the others are taken to be as long as they may.
                let limit = limit / stages;
                self.allowance.require(data.get_ref().len() < limit).then_some(())?;
                stream.content = data.into_inner().into_owned();
                let mut allowed = (stream.content.len() * 8 + 4096).min(limit);
                loop {
                    self.allowance.spend(INFLATED_BYTE * allowed * stages).then_some(())?;
                    match stream.decompressed_content_with_limit(allowed) {
                        Err(lopdf::Error::Decompress(DecompressError::MemoryLimitExceeded { .. })) => {
                            self.allowance.require(allowed < limit);
                            allowed = (allowed * 4).min(limit);
                        }
                        decoded => return Some(Box::new(Cursor::new(decoded.ok()?))),
                    }
                }
            }
        }
    }

    /// A stream's bytes as they stand in the file. Its stated length is often wrong.
    fn stored(&mut self, stream: &Object) -> Option<&'a [u8]> {
        let start = stream.as_stream().ok()?.start_position?;
        let rest = self.bytes.get(start..)?;
        let stated = size(&self.get(stream, b"Length")).filter(|&length| {
            length <= rest.len() && self.near(start + length).trim_ascii_start().starts_with(b"endstream")
        });
        if let Some(length) = stated {
            return rest.get(..length);
        }
        let end = memmem::find(rest, b"endstream");
        self.allowance.spend(SEARCHED_BYTE * end.unwrap_or(rest.len()));
        let data = rest.get(..end?)?;
        let data = data.strip_suffix(b"\n").unwrap_or(data);
        Some(data.strip_suffix(b"\r").unwrap_or(data))
    }

    fn pack(&mut self, number: u32) -> Option<Rc<Pack>> {
        // An object stream that needs another to be read could lead round in a circle.
        if !self.packs.contains_key(&number) && !replace(&mut self.is_unpacking, true) {
            if self.packed_bytes > PACKS_LIMIT {
                (self.packs, self.packed_bytes) = Default::default();
            }
            let pack = self.unpack(number);
            self.is_unpacking = false;
            self.packs.insert(number, Rc::new(pack?));
        }
        self.packs.get(&number).cloned()
    }

    fn unpack(&mut self, number: u32) -> Option<Pack> {
        let first = size(entry(&self.load(number), b"First")?)?;
        let reader = self.reader(number)?;
        let bytes = self.read_whole(reader)?;
        let mut header = Lexer::new(bytes.get(..first)?, 0);
        let offsets = from_fn(|| Some((header.integer()?, first.checked_add(header.integer()?)?)));
        let offsets: BTreeMap<_, _> = offsets.take(VALUE_LIMIT).collect();
        self.packed_bytes += bytes.capacity() + offsets.len() * 32;
        self.allowance.require(offsets.len() < VALUE_LIMIT);
        let cost = PARSED_BYTE * first + PARSED_VALUE * offsets.len();
        self.allowance.spend(cost).then_some(Pack { bytes, offsets })
    }

    /// Reads the cross-reference sections, newest first.
    fn read_index(&mut self) -> Option<()> {
        let start = memmem::rfind(self.bytes, b"startxref")? + b"startxref".len();
        let mut sections = vec![Lexer::new(self.near(start), 0).integer()?];
        let mut seen = BTreeSet::new();
        while let Some(offset) = sections.pop() {
            if seen.insert(offset) {
                let mut lexer = Lexer::new(self.bytes, offset);
                let trailer = match lexer.next()? {
                    Token::Word(b"xref") => self.read_table(lexer, offset)?,
                    _ => self.read_index_stream(offset)?,
                };
                let earlier = [b"Prev".as_slice(), b"XRefStm"].map(|key| size(entry(&trailer, key)?));
                sections.extend(earlier.into_iter().flatten());
                self.add_trailer(&trailer);
            }
        }
        Some(())
    }

    fn read_table(&mut self, mut lexer: Lexer, start: usize) -> Option<Object> {
        while lexer.clone().next()? != Token::Word(b"trailer") {
            let (first, count): (u32, u32) = (lexer.integer()?, lexer.integer()?);
            for number in first..first.checked_add(count)? {
                let (offset, _generation) = (lexer.integer()?, lexer.next()?);
                if lexer.next()? == Token::Word(b"n") && offset > 0 {
                    self.add_place(number, Storage::Offset(offset))?;
                }
            }
        }
        lexer.next();
        self.allowance.spend(PARSED_BYTE * (lexer.position - start));
        self.parse(&mut lexer)
    }

    fn read_index_stream(&mut self, offset: usize) -> Option<Object> {
        let (_, stream) = self.object_at(offset)?;
        let sizes = |key| entry(&stream, key)?.as_array().ok()?.iter().map(size).collect::<Option<Vec<_>>>();
        let &[kind_width @ ..=8, place_width @ 1..=8, last_width @ ..=8] = sizes(b"W")?.as_slice() else {
            return None;
        };
        let runs = sizes(b"Index").or_else(|| Some(vec![0, size(entry(&stream, b"Size")?)?]))?;
        let numbers =
            runs.as_chunks().0.iter().flat_map(|&[first, count]| first..first.saturating_add(count));
        let reader = self.reader_at(offset)?;
        let rows = self.read_whole(reader)?;
        self.allowance.spend(PARSED_BYTE * rows.len()).then_some(())?;
        for (number, row) in numbers.zip(rows.chunks_exact(kind_width + place_width + last_width)) {
            let place = big_endian(row.get(kind_width..kind_width + place_width)?);
            match if kind_width == 0 { 1 } else { big_endian(row.get(..kind_width)?) } {
                1 if place > 0 => self.add_place(number as u32, Storage::Offset(place))?,
                2 => self.add_place(number as u32, Storage::Packed(place))?,
                _ => {}
            }
        }
        Some(stream)
    }

    fn add_place(&mut self, number: u32, place: Storage) -> Option<()> {
        self.places.entry(number).or_insert(place);
        self.allowance.spend(INDEX_ENTRY).then_some(())
    }

    fn add_trailer(&mut self, trailer: &Object) {
        for key in [b"Root".as_slice(), b"Info", b"Encrypt", b"ID"] {
            if let Some(value) = entry(trailer, key).filter(|_| !self.trailer.has(key)) {
                self.trailer.set(key, value.clone());
            }
        }
    }

    fn is_index_sound(&self) -> bool {
        let is_sound = |(&number, &place): (&u32, &Storage)| match place {
            Storage::Offset(at) => self.header_at(at as usize).is_some_and(|(id, _)| id.0 == number),
            Storage::Packed(_) => true,
        };
        self.trailer.has(b"Root") && self.places.iter().all(is_sound)
    }

    /// Finds the objects of a file whose index is wrong. Returns the number and offset of each object stream.
    fn rebuild(&mut self) -> Vec<(u32, u32)> {
        self.places.retain(|_, place| matches!(place, Storage::Packed(_)));
        self.cache.clear();
        let (bytes, mut packs, mut position) = (self.bytes, Vec::new(), 0);
        let mut trailers: Vec<usize> = memmem::rfind_iter(bytes, b"trailer").take(16).collect();
        while let Some(found) = bytes.get(position..).and_then(|rest| memmem::find(rest, b"obj"))
            && self.allowance.spend(INDEX_ENTRY)
        {
            let before = bytes.get(position..position + found).unwrap_or_default();
            let digits = |bytes: &[u8]| bytes.iter().rev().take_while(|it| it.is_ascii_digit()).count();
            let before_number = (0..2).fold(before, |rest, _| {
                let rest = rest.trim_ascii_end();
                rest.get(..rest.len() - digits(rest)).unwrap_or_default()
            });
            let offset = position + before_number.len();
            position += found + b"obj".len();
            let Some(((number, _), object)) = self.object_at(offset) else { continue };
            self.places.insert(number, Storage::Offset(offset as u32));
            match entry(&object, b"Type").and_then(|it| it.as_name().ok()) {
                Some(b"ObjStm") => packs.push((number, offset as u32)),
                Some(b"XRef") => trailers.push(offset),
                _ => {}
            }
            // A stream may hold another PDF.
            if let Some(start) = object.as_stream().ok().and_then(|stream| stream.start_position) {
                let end = bytes.get(start..).and_then(|rest| memmem::find(rest, b"endstream"));
                position = end.map_or(bytes.len(), |end| start + end);
            }
        }
        trailers.sort_unstable();
        for &offset in trailers.iter().rev() {
            let in_table = || self.parse(&mut Lexer::new(bytes, offset + b"trailer".len()));
            if let Some(trailer) = self.object_at(offset).map(|(_, stream)| stream).or_else(in_table) {
                self.add_trailer(&trailer);
            }
        }
        packs
    }

    /// Opens a file that is encrypted with the empty password, as those that only forbid copying are.
    fn unlock(&mut self) -> Result<(), Unreadable> {
        let Ok(settings) = self.trailer.get(b"Encrypt").cloned() else { return Ok(()) };
        let mut document = lopdf::Document::new();
        document.trailer = self.trailer.clone();
        let settings = document.add_object(Rc::unwrap_or_clone(self.resolve(&settings)));
        document.trailer.set("Encrypt", settings);
        if !self.allowance.is_spent() {
            let state =
                document.authenticate_password("").and_then(|()| EncryptionState::decode(&document, ""));
            self.encryption = Some(state.map_err(|_| Unreadable::LockedPdf)?);
        }
        Ok(())
    }
}

pub fn entry<'a>(owner: &'a Object, key: &[u8]) -> Option<&'a Object> {
    match owner {
        Object::Dictionary(dict) | Object::Stream(Stream { dict, .. }) => dict.as_hashmap().get(key),
        _ => None,
    }
}

pub fn items(array: &Object) -> &[Object] {
    if let Object::Array(items) = array { items } else { &[] }
}

pub fn is_name(object: &Object, name: &[u8]) -> bool {
    matches!(object, Object::Name(it) if it == name)
}

fn size(object: &Object) -> Option<usize> {
    object.as_i64().ok()?.try_into().ok()
}

/// What it costs to copy an object and keep the copy.
pub fn weight(object: &Object) -> Cost {
    match object {
        Object::Array(items) => items.iter().map(weight).fold(VALUE, Cost::add),
        Object::Dictionary(entries) | Object::Stream(Stream { dict: entries, .. }) => {
            entries.iter().map(|(key, value)| weight(value) + BYTE * key.len()).fold(VALUE, Cost::add)
        }
        Object::Name(bytes) | Object::String(bytes, _) => VALUE + BYTE * bytes.len(),
        _ => VALUE,
    }
}
