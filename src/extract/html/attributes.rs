//! The attributes of one start tag. Only those that extraction reads are stored.

use std::borrow::Cow;

use super::page::{Extent, at};

/// Longer values are inline images or application state.
const VALUE_LIMIT: usize = 8 * 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Attribute {
    Class,
    Id,
    Href,
    Style,
    Role,
    Hidden,
    AriaHidden,
    AriaControls,
    Alt,
    Name,
    Property,
    Content,
    HttpEquiv,
    Rel,
    Type,
    DateTime,
    ColumnSpan,
    RowSpan,
    Start,
    Open,
    Language,
    Display,
}

impl Attribute {
    const COUNT: usize = Self::Display as usize + 1;

    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"class" => Self::Class,
            b"id" => Self::Id,
            b"href" => Self::Href,
            b"style" => Self::Style,
            b"role" => Self::Role,
            b"hidden" => Self::Hidden,
            b"aria-hidden" => Self::AriaHidden,
            b"aria-controls" => Self::AriaControls,
            b"alt" | b"alttext" => Self::Alt,
            b"name" => Self::Name,
            b"property" | b"itemprop" => Self::Property,
            b"content" => Self::Content,
            b"http-equiv" => Self::HttpEquiv,
            b"rel" => Self::Rel,
            b"type" | b"encoding" => Self::Type,
            b"datetime" => Self::DateTime,
            b"colspan" => Self::ColumnSpan,
            b"rowspan" => Self::RowSpan,
            b"start" | b"value" => Self::Start,
            b"open" | b"shadowrootmode" => Self::Open,
            b"data-lang" | b"data-language" => Self::Language,
            b"display" => Self::Display,
            _ => return None,
        })
    }
}

#[derive(Debug, Default)]
pub struct Attributes {
    bytes: Vec<u8>,
    values: [Extent; Attribute::COUNT],
    present: u32,
}

impl Attributes {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.present = 0;
    }

    /// Returns false for a repeat, which browsers ignore.
    pub fn begin(&mut self, attribute: Attribute) -> bool {
        let is_new = !self.has(attribute);
        if is_new && let Some(value) = self.values.get_mut(attribute as usize) {
            *value = Extent::new(self.bytes.len(), self.bytes.len());
            self.present |= 1 << attribute as u32;
        }
        is_new
    }

    /// Extends the value of the attribute begun last.
    pub fn append(&mut self, attribute: Attribute, piece: &[u8]) {
        if let Some(value) = self.values.get_mut(attribute as usize) {
            let room = VALUE_LIMIT.saturating_sub(value.len() as usize);
            self.bytes.extend_from_slice(piece.get(..room).unwrap_or(piece));
            value.end = self.bytes.len() as u32;
        }
    }

    pub fn has(&self, attribute: Attribute) -> bool {
        self.present & (1 << attribute as u32) != 0
    }

    /// Empty when absent.
    pub fn get(&self, attribute: Attribute) -> &[u8] {
        if !self.has(attribute) {
            return &[];
        }
        self.bytes.get(at(&self.values, attribute as usize).range()).unwrap_or_default()
    }

    pub fn text(&self, attribute: Attribute) -> Cow<'_, str> {
        String::from_utf8_lossy(self.get(attribute).trim_ascii())
    }

    pub fn number(&self, attribute: Attribute) -> Option<u32> {
        self.has(attribute).then(|| self.text(attribute).parse().ok())?
    }

    pub fn is(&self, attribute: Attribute, value: &str) -> bool {
        self.get(attribute).eq_ignore_ascii_case(value.as_bytes())
    }

    pub fn words(&self, attribute: Attribute) -> impl Iterator<Item = &[u8]> {
        self.get(attribute).split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
    }
}
