//! Finds the encoding that a `<meta>` tag declares.

use encoding_rs::Encoding;
use html5gum::{Token, Tokenizer};

use crate::extract::decode::charset_parameter;

/// The standard asks for the tag within 1,024 bytes, but browsers honour later ones and sites rely on it.
const SEARCHED_BYTES: usize = 16 * 1024;

pub fn declared_charset(html: &[u8]) -> Option<&'static Encoding> {
    Tokenizer::new(html.get(..SEARCHED_BYTES).unwrap_or(html)).flatten().find_map(|token| {
        let Token::StartTag(tag) = token else { return None };
        if tag.name.as_slice() != b"meta" {
            return None;
        }
        let value = |name: &str| tag.attributes.get(name.as_bytes()).map(|value| value.as_slice());
        match value("charset") {
            Some(label) => Encoding::for_label_no_replacement(label),
            None => charset_parameter(str::from_utf8(value("http-equiv").and(value("content"))?).ok()?),
        }
    })
}
