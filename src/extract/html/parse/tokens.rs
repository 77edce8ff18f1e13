//! Connects the `html5gum` tokeniser to the [`Builder`], allocating nothing for each token.

use std::convert::Infallible;

use html5gum::{Emitter, Error, State, Tokenizer};

use super::builder::Builder;
use super::input::Input;
use crate::extract::html::attributes::{Attribute, Attributes};

/// No name that means anything is this long.
const NAME_LIMIT: usize = 256;

/// How deep the documents that frames hold in an attribute are read.
const FRAME_DEPTH: u8 = 2;

pub fn feed(html: &str, builder: &mut Builder) {
    feed_at(0, html, builder);
}

fn feed_at(frame_depth: u8, html: &str, builder: &mut Builder) {
    let tokens = Tokens {
        builder,
        frame_depth,
        name: Vec::new(),
        raw_text_name: Vec::new(),
        is_end: false,
        self_closing: false,
        attribute_name: Vec::new(),
        attribute: None,
        attributes: Attributes::default(),
    };
    let Ok(()) = Tokenizer::new_with_emitter(Input(html.as_bytes()), tokens).finish();
}

struct Tokens<'a> {
    builder: &'a mut Builder,
    frame_depth: u8,
    name: Vec<u8>,
    /// The element, such as `script`, whose end tag the tokeniser is looking for.
    raw_text_name: Vec<u8>,
    is_end: bool,
    self_closing: bool,
    attribute_name: Vec<u8>,
    /// Where the value being read belongs, if it is wanted.
    attribute: Option<Attribute>,
    attributes: Attributes,
}

impl Tokens<'_> {
    fn begin_tag(&mut self, is_end: bool) {
        self.name.clear();
        self.attribute_name.clear();
        self.attributes.clear();
        self.is_end = is_end;
        self.self_closing = false;
    }

    fn end_attribute_name(&mut self) {
        if !self.attribute_name.is_empty() {
            self.attribute = Attribute::named(&self.attribute_name).filter(|&it| self.attributes.begin(it));
            self.attribute_name.clear();
        }
    }
}

impl Emitter for Tokens<'_> {
    type Token = Infallible;

    fn emit_string(&mut self, text: &[u8]) {
        self.builder.text(text);
    }

    fn init_start_tag(&mut self) {
        self.begin_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.begin_tag(true);
    }

    fn push_tag_name(&mut self, piece: &[u8]) {
        append(&mut self.name, piece);
    }

    fn set_self_closing(&mut self) {
        self.self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.end_attribute_name();
    }

    fn push_attribute_name(&mut self, piece: &[u8]) {
        append(&mut self.attribute_name, piece);
    }

    fn push_attribute_value(&mut self, piece: &[u8]) {
        self.end_attribute_name();
        if let Some(attribute) = self.attribute {
            self.attributes.append(attribute, piece);
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        if self.is_end {
            self.builder.end_tag(&self.name);
            return None;
        }
        self.end_attribute_name();
        if self.attributes.has(Attribute::SourceDocument)
            && self.name == b"iframe"
            && self.frame_depth < FRAME_DEPTH
        {
            let html = self.attributes.text(Attribute::SourceDocument);
            self.builder
                .read_frame(&self.attributes, |builder| feed_at(self.frame_depth + 1, &html, builder));
        }
        let state = self.builder.start_tag(&self.name, &self.attributes, self.self_closing)?;
        self.raw_text_name.clone_from(&self.name);
        Some(state)
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end && self.name == self.raw_text_name
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn emit_eof(&mut self) {}
    fn emit_error(&mut self, _: Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}

/// Names often arrive a byte at a time, and a push is far cheaper than a call to `memcpy`.
#[inline(always)]
fn append(buffer: &mut Vec<u8>, piece: &[u8]) {
    match piece {
        _ if buffer.len() >= NAME_LIMIT => {}
        [byte] => buffer.push(*byte),
        _ => buffer.extend_from_slice(piece.get(..NAME_LIMIT).unwrap_or(piece)),
    }
}
