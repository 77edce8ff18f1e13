//! Collects every link that a reader can see, also those that show only a picture.

use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::page::PageLink;
use crate::extract::html::primitives::Extent;
use crate::extract::view::MOST_LINKS;

#[derive(Debug, Default)]
pub struct PageLinks {
    pub all: Vec<PageLink>,
    is_open: bool,
}

impl PageLinks {
    /// `offset` is the length of the page's text so far.
    pub fn open(&mut self, attributes: &Attributes, offset: usize) {
        self.close(offset);
        // One more than can be listed shows that the list is cut.
        self.is_open = attributes.has(Attribute::Href) && self.all.len() <= MOST_LINKS;
        if self.is_open {
            let target = attributes.text(Attribute::Href).into();
            self.all.push(PageLink { target, words: Extent::new(offset, offset), name: String::new() });
            self.name(attributes);
        }
    }

    /// Takes the open link's name from the link itself, else from the first thing inside it that has one.
    pub fn name(&mut self, attributes: &Attributes) {
        if let Some(link) = self.all.last_mut().filter(|link| self.is_open && link.name.is_empty()) {
            let names =
                [Attribute::Alt, Attribute::AriaLabel, Attribute::Title].map(|it| attributes.text(it));
            link.name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default().into();
        }
    }

    pub fn close(&mut self, offset: usize) {
        if let Some(link) = self.all.last_mut().filter(|_| self.is_open) {
            link.words.end = offset as u32;
        }
        self.is_open = false;
    }
}
