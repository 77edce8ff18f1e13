//! The attributes of one start tag. Only those that extraction reads are stored.

use std::borrow::Cow;

use super::primitives::{Extent, at};
use super::tag::named_enum;

/// Longer values are inline images or application state.
const VALUE_LIMIT: usize = 8 * 1024;
const DOCUMENT_LIMIT: usize = 1 << 20;

named_enum! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Attribute {
        Class = b"class",
        Id = b"id",
        Href = b"href" | b"xlink:href",
        Style = b"style",
        Role = b"role",
        Hidden = b"hidden",
        AriaHidden = b"aria-hidden",
        AriaControls = b"aria-controls",
        AriaLabel = b"aria-label",
        Title = b"title",
        Alt = b"alt" | b"alttext",
        Name = b"name",
        Property = b"property" | b"itemprop",
        ItemType = b"itemtype" | b"typeof",
        Content = b"content",
        HttpEquiv = b"http-equiv",
        Rel = b"rel",
        Type = b"type" | b"encoding",
        DateTime = b"datetime",
        ColumnSpan = b"colspan",
        RowSpan = b"rowspan",
        Start = b"start" | b"value",
        Open = b"open" | b"shadowrootmode",
        Reversed = b"reversed",
        Checked = b"checked",
        Language = b"data-lang" | b"data-language" | b"language" | b"data-code-language"
            | b"data-enlighter-language" | b"data-tagsearch-lang",
        HumanLanguage = b"lang",
        Line = b"data-line" | b"data-selectable-paragraph",
        Display = b"display" | b"data-as",
        Tex = b"data-formula" | b"data-tex" | b"data-latex" | b"data-math" | b"data-equation-content",
        Close = b"close",
        Thickness = b"linethickness",
        Struck = b"data-a-strike",
        Source = b"src" | b"data",
        LazySource = b"data-src" | b"data-original" | b"data-lazy-src" | b"data-actualsrc" | b"data-lazy"
            | b"data-original-src" | b"data-lazyload" | b"data-echo" | b"lazy-src" | b"nitro-lazy-src" | b"file",
        SourceSet = b"srcset",
        LazySet = b"data-srcset" | b"data-lazy-srcset",
        SourceDocument = b"srcdoc",
        Width = b"width",
        Height = b"height",
        Icon = b"data-icon" | b"icon" | b"data-lucide" | b"data-feather",
        Outline = b"d" | b"points",
    }
}

#[derive(Debug)]
pub struct Attributes {
    bytes: Vec<u8>,
    values: [Extent; Attribute::COUNT],
    present: u64,
}

impl Default for Attributes {
    fn default() -> Self {
        Self { bytes: Vec::new(), values: [Extent::default(); Attribute::COUNT], present: 0 }
    }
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
            let limit = if attribute == Attribute::SourceDocument { DOCUMENT_LIMIT } else { VALUE_LIMIT };
            let room = limit.saturating_sub(value.len() as usize);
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
