//! Reads the part of an embedded font that says which character each glyph is.

use std::collections::BTreeMap;
use std::io::{self, Read};

use super::allowance::Cost;
use super::file::File;
use super::syntax::big_endian;

/// A longer TrueType or OpenType font loses its outlines, which are nearly all of it.
const WHOLE_BYTES: usize = 256 * 1024;
const USED_TABLES: [&[u8]; 9] =
    [b"cmap", b"head", b"hhea", b"hmtx", b"maxp", b"name", b"post", b"OS/2", b"CFF "];
/// The glyph names of a longer table of outlines are not worth its memory.
const OUTLINES_LIMIT: usize = 2 << 20;
const SKIPPED_BYTE: Cost = Cost::time(2);

struct FontTable<'a> {
    tag: &'a [u8],
    offset: usize,
    length: usize,
}

pub fn read(file: &File, mut reader: impl Read) -> Option<Vec<u8>> {
    let start = file.read(&mut reader, WHOLE_BYTES);
    let mut tables = tables(&start);
    let mut reader = start.as_slice().chain(reader);
    if start.len() < WHOLE_BYTES || tables.is_empty() {
        return file.read_whole(reader);
    }
    tables.retain(|it| USED_TABLES.contains(&it.tag) && (it.tag != b"CFF " || it.length < OUTLINES_LIMIT));
    tables.sort_by_key(|table| table.offset);
    let (mut position, mut kept) = (0, BTreeMap::new());
    for table in tables {
        let Some(skipped) = table.offset.checked_sub(position) else { continue };
        file.allowance.spend(SKIPPED_BYTE * skipped).then_some(())?;
        io::copy(&mut reader.by_ref().take(skipped as u64), &mut io::sink()).ok()?;
        let data = file.read_whole(reader.by_ref().take(table.length as u64))?;
        file.allowance.spend(Cost::new(0, 0, data.len() as u64)).then_some(())?;
        position = table.offset + data.len();
        kept.insert(table.tag, data);
    }
    let mut font = [b"\0\x01\0\0".as_slice(), &(kept.len() as u16).to_be_bytes(), &[0; 6]].concat();
    let mut offset = font.len() + 16 * kept.len();
    for (tag, data) in &kept {
        font.extend(*tag);
        font.extend([0, offset, data.len()].iter().flat_map(|&field| (field as u32).to_be_bytes()));
        offset += data.len();
    }
    font.extend(kept.into_values().flatten());
    Some(font)
}

/// How many codes and glyphs the library will go through. A table of a few bytes can claim billions.
pub fn codes(font: &[u8]) -> usize {
    let tables = tables(font);
    let table = |tag: &[u8]| tables.iter().rfind(|it| it.tag == tag).and_then(|it| font.get(it.offset..));
    let (map, names) = (table(b"cmap").unwrap_or_default(), table(b"post").unwrap_or_default());
    let glyphs = table(b"maxp").map_or(0, |it| field(it, 4, 2));
    // Finding a glyph's name takes a walk through all those before it.
    let named = if field(names, 0, 2) == 2 { field(names, 32, 2) } else { 0 };
    let mut count = (glyphs / 4 + named * named / 400) as u64;
    for index in 0..field(map, 2, 2) {
        let codes = map.get(field(map, 8 + 8 * index, 4)..).unwrap_or_default();
        let span = |first, last, width| {
            field(codes, last, width).saturating_sub(field(codes, first, width)) as u64 + 1
        };
        count += match field(codes, 0, 2) {
            4 => {
                let length = field(codes, 6, 2);
                (0..length).step_by(2).map(|at| span(16 + length + at, 14 + at, 2)).sum()
            }
            12 | 13 => (0..field(codes, 12, 4).min(codes.len() / 12))
                .map(|at| span(16 + 12 * at, 20 + 12 * at, 4))
                .sum(),
            0 | 14 => 256,
            6 => field(codes, 8, 2) as u64,
            _ => codes.len().max(1 << 16) as u64,
        };
        if count > 1 << 24 {
            return 1 << 24;
        }
    }
    count as usize
}

fn tables(font: &[u8]) -> Vec<FontTable<'_>> {
    let directory = match font.get(..4) {
        Some(b"\0\x01\0\0" | b"true" | b"OTTO") => 0,
        Some(b"ttcf") => field(font, 12, 4),
        _ => return Vec::new(),
    };
    let font = font.get(directory..).unwrap_or_default();
    let records = font.get(12..).unwrap_or_default().as_chunks::<16>().0.iter().take(field(font, 4, 2));
    records
        .map(|it| FontTable { tag: it.split_at(4).0, offset: field(it, 8, 4), length: field(it, 12, 4) })
        .collect()
}

/// A big-endian number, or zero beyond the end.
fn field(bytes: &[u8], offset: usize, width: usize) -> usize {
    big_endian(bytes.get(offset..offset + width).unwrap_or_default()) as usize
}
