//! The tokens of PDF's syntax, which objects, content streams and character maps share.

use std::iter::from_fn;

use lopdf::{Dictionary, Object, StringFormat};
use memchr::memchr2;

/// The standard's limit. The library copies a font's name for each run of text.
pub const NAME_LIMIT: usize = 127;
/// The most values in one object, which take about 80 bytes each.
pub const VALUE_LIMIT: usize = 100_000;
/// The most bytes in the strings of one object. A signature may take some hundred thousand.
const STRINGS_LIMIT: usize = 2 << 20;
const DEPTH_LIMIT: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Number(&'a [u8]),
    Name(&'a [u8]),
    Literal(&'a [u8]),
    Hex(&'a [u8]),
    Word(&'a [u8]),
    Array,
    Dictionary,
    Close,
}

#[derive(Clone, Debug)]
pub struct Lexer<'a> {
    bytes: &'a [u8],
    pub position: usize,
    /// How many values [`Self::object`] has made.
    pub values: usize,
    string_bytes: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position, values: 0, string_bytes: 0 }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    pub fn integer<T: TryFrom<i64>>(&mut self) -> Option<T> {
        let Token::Number(digits) = self.next()? else { return None };
        str::from_utf8(digits).ok()?.parse::<i64>().ok()?.try_into().ok()
    }

    pub fn object(&mut self) -> Option<Object> {
        let first = self.next()?;
        self.value(first, 0)
    }

    /// Whether an object was given up for its size.
    pub fn is_full(&self) -> bool {
        self.values > VALUE_LIMIT || self.string_bytes > STRINGS_LIMIT
    }

    fn value(&mut self, first: Token, depth: usize) -> Option<Object> {
        self.values += 1;
        if let Token::Literal(written) | Token::Hex(written) = first {
            self.string_bytes += written.len();
        }
        Some(match first {
            _ if depth > DEPTH_LIMIT || self.is_full() => return None,
            Token::Number(digits) => match str::from_utf8(digits).ok()?.parse::<i64>() {
                Ok(integer) => self.reference(integer).unwrap_or(Object::Integer(integer)),
                Err(_) => Object::Real(number(digits)),
            },
            Token::Name(written) => Object::Name(name(written)),
            Token::Literal(written) => Object::String(literal(written), StringFormat::Hexadecimal),
            Token::Hex(digits) => Object::String(hex(digits), StringFormat::Hexadecimal),
            Token::Word(word @ (b"true" | b"false")) => Object::Boolean(word == b"true"),
            Token::Word(b"endobj") | Token::Close => return None,
            Token::Word(_) => Object::Null,
            Token::Array => {
                let mut items = Vec::new();
                while let token = self.next()?
                    && token != Token::Close
                {
                    items.push(self.value(token, depth + 1)?);
                }
                Object::Array(items)
            }
            Token::Dictionary => {
                let mut entries = Dictionary::new();
                while let Token::Name(key) = self.next()?
                    && let token = self.next()?
                    && token != Token::Close
                {
                    entries.set(name(key), self.value(token, depth + 1)?);
                }
                Object::Dictionary(entries)
            }
        })
    }

    /// Reads the rest of `12 0 R`, if that is what follows. Only the newest generation of an object is ever read.
    fn reference(&mut self, number: i64) -> Option<Object> {
        let rest = self.rest();
        let mut ahead = Lexer::new(rest.get(..64).unwrap_or(rest), 0);
        ahead.integer::<u16>()?;
        let number = u32::try_from(number).ok().filter(|_| ahead.next() == Some(Token::Word(b"R")))?;
        self.position += ahead.position;
        Some(Object::Reference((number, 0)))
    }

    fn take_while(&mut self, mut belongs: impl FnMut(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len());
        self.position += length;
        rest.get(..length).unwrap_or_default()
    }

    fn enclosed(&mut self, belongs: impl FnMut(u8) -> bool) -> &'a [u8] {
        self.position += 1;
        let inside = self.take_while(belongs);
        self.position = self.bytes.len().min(self.position + 1);
        inside
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_numeric = |byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.');
        let is_letter = |byte: u8| byte.is_ascii_alphabetic() || matches!(byte, b'*' | b'\'' | b'"');
        let is_in_name = |byte| byte > b' ' && !b"()<>[]{}/%".contains(&byte);
        loop {
            let (token, length) = match *self.rest() {
                [] => return None,
                [b' ' | b'\n', ..] => (None, 1),
                [byte, ..] if is_numeric(byte) => return Some(Token::Number(self.take_while(is_numeric))),
                [byte, ..] if is_letter(byte) => return Some(Token::Word(self.take_while(is_letter))),
                [b'/', ..] => {
                    self.position += 1;
                    return Some(Token::Name(self.take_while(is_in_name)));
                }
                [b'(', ..] => {
                    let (mut depth, mut is_escaped) = (1, false);
                    return Some(Token::Literal(self.enclosed(|byte| {
                        depth +=
                            if is_escaped { 0 } else { i32::from(byte == b'(') - i32::from(byte == b')') };
                        is_escaped = !is_escaped && byte == b'\\';
                        depth > 0
                    })));
                }
                [b'<', b'<', ..] => (Some(Token::Dictionary), 2),
                [b'<', ..] => return Some(Token::Hex(self.enclosed(|byte| byte != b'>'))),
                [b'>', b'>', ..] => (Some(Token::Close), 2),
                [b'[', ..] => (Some(Token::Array), 1),
                [b']', ..] => (Some(Token::Close), 1),
                [b'%', ref comment @ ..] => {
                    (None, 1 + memchr2(b'\n', b'\r', comment).unwrap_or(comment.len()))
                }
                _ => (None, 1),
            };
            self.position += length;
            if token.is_some() {
                return token;
            }
        }
    }
}

pub fn number(digits: &[u8]) -> f32 {
    let parsed = str::from_utf8(digits).ok().and_then(|it| it.parse::<f32>().ok());
    parsed.filter(|it| it.is_finite()).unwrap_or(0.0)
}

pub fn name(mut written: &[u8]) -> Vec<u8> {
    let mut name = Vec::new();
    while let Some(&byte) = written.split_off_first().filter(|_| name.len() < NAME_LIMIT) {
        match (byte == b'#').then(|| written.split_off(..2)).flatten() {
            Some(digits) => name.extend(hex(digits)),
            None => name.push(byte),
        }
    }
    name
}

/// Only the last four bytes count.
pub fn big_endian(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

pub fn hex(digits: &[u8]) -> Vec<u8> {
    let mut digits = digits.iter().filter_map(|&digit| char::from(digit).to_digit(16));
    from_fn(|| Some((digits.next()? * 16 + digits.next().unwrap_or(0)) as u8)).collect()
}

pub fn literal(written: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(written.len());
    let mut bytes = written.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        text.extend(match (byte == b'\\').then(|| bytes.next()).flatten() {
            None => Some(byte),
            Some(first @ b'0'..=b'7') => {
                let digits = (0..2).map_while(|_| bytes.next_if(|it| matches!(it, b'0'..=b'7')));
                Some(digits.fold(first - b'0', |code, digit| code << 3 | (digit - b'0')))
            }
            Some(b'n') => Some(b'\n'),
            Some(b'r') => Some(b'\r'),
            Some(b't') => Some(b'\t'),
            Some(b'b') => Some(8),
            Some(b'f') => Some(12),
            Some(b'\r') => bytes.next_if_eq(&b'\n').and(None),
            Some(b'\n') => None,
            other => other,
        });
    }
    text
}
