//! Rewrites microdata and `<meta>` tags as JSON-LD, so that one reader serves all three.

use serde_json::Value;

use super::attributes::{Attribute, Attributes};
use super::tag::Tag;

const JSON_LIMIT: usize = 256 * 1024;
/// A longer text is the page's content, which is read as such.
const VALUE_LIMIT: usize = 400;

/// Fields in the making. A name may repeat, and an item that is no other's property has an empty one.
#[derive(Debug, Default)]
pub struct Fields(pub String);

impl Fields {
    pub fn add(&mut self, name: &str, value: &str) {
        if self.0.len() < JSON_LIMIT && value.len() <= VALUE_LIMIT {
            self.0 += &format!("{}:{},", Value::from(name), Value::from(value));
        }
    }
}

#[derive(Debug)]
enum Open {
    Item,
    /// Its value is the page's text from this offset to the element's end.
    Property(String, usize),
}

#[derive(Debug, Default)]
pub struct Microdata {
    pub fields: Fields,
    /// With the depth of each one's element.
    open: Vec<(u16, Open)>,
}

impl Microdata {
    /// Reads the start tag of an element at `depth`, whose text will begin at `offset`.
    #[inline]
    pub fn open(&mut self, tag: Tag, attributes: &Attributes, depth: u16, offset: usize) {
        let is_wanted = attributes.has(Attribute::ItemType)
            || (attributes.has(Attribute::Property) && !self.open.is_empty());
        if is_wanted && self.fields.0.len() < JSON_LIMIT {
            self.read(tag, attributes, depth, offset);
        }
    }

    fn read(&mut self, tag: Tag, attributes: &Attributes, depth: u16, offset: usize) {
        let names = attributes.text(Attribute::Property);
        let name = names.split_whitespace().next().unwrap_or_default();
        let is_page = matches!(tag, Tag::Body | Tag::Ignored) && name.is_empty();
        let is_empty = matches!(tag, Tag::Meta | Tag::Relation | Tag::Image | Tag::Input | Tag::Ignored);
        // A link's words name an author or a brand better than its address does.
        let is_address = tag == Tag::Relation || matches!(name, "url" | "availability");
        let mut sources = [Attribute::Content, Attribute::DateTime]
            .into_iter()
            .chain(is_address.then_some(Attribute::Href));
        if attributes.has(Attribute::ItemType) && (is_page || !is_empty) {
            self.fields.0 += &format!("{}:{{", Value::from(name));
            self.fields.add("@type", &attributes.text(Attribute::ItemType));
            self.open.push((if is_page { 0 } else { depth }, Open::Item));
        } else if let Some(source) = sources.find(|&source| attributes.has(source)) {
            names.split_whitespace().take(4).for_each(|name| self.fields.add(name, &attributes.text(source)));
        } else if !is_empty {
            self.open.push((depth, Open::Property(name.into(), offset)));
        }
    }

    /// Ends what was opened at `depth` or deeper. `text` is the page's text so far.
    #[inline]
    pub fn close(&mut self, depth: u16, text: &[u8]) {
        while let Some((_, open)) = self.open.pop_if(|(opened, _)| *opened >= depth) {
            match open {
                Open::Item => self.fields.0 += "},",
                Open::Property(name, start) => {
                    if let Some(value) = text.get(start..).filter(|value| value.len() <= VALUE_LIMIT) {
                        self.fields.add(&name, &String::from_utf8_lossy(value));
                    }
                }
            }
        }
    }
}
