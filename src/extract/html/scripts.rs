//! The scripts of a page that hold data, kept as they are written until something asks for them.

use memchr::memmem;

use super::attributes::{Attribute, Attributes};

/// For all of a page's scripts together. What is kept of a script that is cut off can still be read.
const KEPT_BYTES: usize = 3 << 20;
/// A program that only hands over data shows that within its first bytes.
const OPENING_BYTES: usize = 300;
/// A shorter script holds no text worth having.
const SHORTEST_STATE: usize = 150;

pub const STREAM: &str = "self.__next_f.push(";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// JSON-LD.
    Linked,
    Json,
    /// Nuxt's one flat list, in which a number stands for the item at that index.
    Indexed,
    /// JavaScript, such as `window.state = {…}`.
    Program,
}

#[derive(Debug)]
pub struct Script {
    pub dialect: Dialect,
    pub bytes: Vec<u8>,
    room: usize,
}

#[derive(Debug, Default)]
pub struct Scripts {
    pub kept: Vec<Script>,
    bytes: usize,
}

impl Scripts {
    pub fn begin(&self, attributes: &Attributes) -> Script {
        let kind = attributes.text(Attribute::Type).to_ascii_lowercase();
        let dialect = match attributes.get(Attribute::Id) {
            _ if kind.contains("ld+json") => Dialect::Linked,
            b"__NUXT_DATA__" => Dialect::Indexed,
            _ if kind.contains("json") => Dialect::Json,
            _ => Dialect::Program,
        };
        // An application's state must leave room for the JSON-LD after it.
        let limit = if dialect == Dialect::Linked { KEPT_BYTES } else { KEPT_BYTES - KEPT_BYTES / 8 };
        Script { dialect, bytes: Vec::new(), room: limit.saturating_sub(self.bytes) }
    }

    pub fn keep(&mut self, script: Script) {
        let is_data = match script.dialect {
            Dialect::Program => hands_over_data(&script.bytes),
            _ => !script.bytes.is_empty(),
        };
        if is_data {
            self.bytes += script.bytes.len().max(SHORTEST_STATE);
            self.kept.push(script);
        }
    }
}

impl Script {
    /// Whether it hands over a piece of React's stream, as Next.js writes it.
    pub fn is_stream(&self) -> bool {
        self.bytes.starts_with(STREAM.as_bytes())
    }

    /// Only a cut can have broken a character, so nothing after a broken one is lost.
    pub fn text(&self) -> &str {
        str::from_utf8(&self.bytes)
            .unwrap_or_else(|_| self.bytes.utf8_chunks().next().map_or("", |it| it.valid()))
    }

    pub fn push(&mut self, piece: &[u8]) {
        let piece = piece.get(..self.room).unwrap_or(piece);
        if self.dialect == Dialect::Program
            && (self.bytes.len()..self.bytes.len() + piece.len()).contains(&OPENING_BYTES)
        {
            let opening = piece.get(..OPENING_BYTES - self.bytes.len()).unwrap_or_default();
            if !hands_over_data(&[&self.bytes, opening].concat()) {
                (self.bytes, self.room) = (Vec::new(), 0);
                return;
            }
        }
        self.room -= piece.len();
        self.bytes.extend_from_slice(piece);
    }
}

fn hands_over_data(program: &[u8]) -> bool {
    let opening = program.get(..OPENING_BYTES).unwrap_or(program);
    let is_literal = |value: &[u8]| match value.trim_ascii_start() {
        [b'{' | b'[', rest @ ..] => !matches!(rest.trim_ascii_start(), [b'}' | b']', ..]),
        value => value.starts_with(b"JSON.parse("),
    };
    let assigns = || opening.split(|&byte| byte == b'=').skip(1).any(is_literal);
    let names = |name: &[u8]| memmem::find(opening, name).is_some();
    opening.starts_with(STREAM.as_bytes())
        || (program.len() >= SHORTEST_STATE && (assigns() || names(b"__NUXT__") || names(b".push({\"")))
}
