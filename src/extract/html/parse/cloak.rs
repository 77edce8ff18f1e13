//! Finds a page that hides its whole content until a script has run, to avoid a flash of bare text.

use super::appearance::Visibility;
use crate::extract::html::page::ParsedHtml;

/// In bytes of text. Anything smaller is a hidden note, not the page.
const SMALLEST_CONTENT: usize = 1000;

#[derive(Clone, Copy, Debug, Default)]
struct Hidden {
    /// How many hidden elements came before it.
    ordinal: usize,
    bytes: usize,
    /// How many times the visible text it must hold to be the content. Zero if it cannot be.
    factor: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cloaks {
    current: Hidden,
    largest: Hidden,
    lifted: Option<usize>,
}

impl Cloaks {
    /// Whether an element whose parent is visible stays hidden.
    pub fn hides(&mut self, visibility: Visibility, is_container: bool) -> bool {
        let factor = match visibility {
            Visibility::Shown => return false,
            Visibility::Transparent if is_container => 1,
            Visibility::Undisplayed if is_container => 8,
            _ => 0,
        };
        self.current = Hidden { ordinal: self.current.ordinal + 1, bytes: 0, factor };
        self.lifted != Some(self.current.ordinal)
    }

    pub fn count(&mut self, hidden_text: &[u8]) {
        self.current.bytes += hidden_text.trim_ascii().len();
        if self.current.factor != 0 && self.current.bytes > self.largest.bytes {
            self.largest = self.current;
        }
    }

    /// The state to read the page again with, if its largest hidden element is its content.
    pub fn lifted(self, page: &ParsedHtml) -> Option<Self> {
        let Hidden { ordinal, bytes, factor } = self.largest;
        let is_content = page.metadata.has_script && bytes >= SMALLEST_CONTENT.max(page.text.len() * factor);
        is_content.then(|| Self { lifted: Some(ordinal), ..Self::default() })
    }
}
