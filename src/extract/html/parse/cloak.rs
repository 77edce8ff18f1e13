//! Finds a page that hides its content until a script has run, to avoid a flash of bare text.

use super::appearance::{Appearance, Visibility};
use crate::extract::html::hints::Hints;
use crate::extract::html::page::ParsedHtml;

/// In bytes of text. Anything smaller is a hidden note, not the page.
const SMALLEST_CONTENT: usize = 300;
/// The same for an element whose name says that it holds the content.
const SMALLEST_NAMED: usize = 60;
/// A shorter block is a label.
const PROSE_SIZE: u32 = 80;

const CONTENT: Hints =
    Hints::CONTENT.union(Hints::TEXT).union(Hints::POST).union(Hints::MAIN).union(Hints::ARTICLE);
const ASIDE: Hints =
    Hints::OVERLAY.union(Hints::MENU).union(Hints::NAV).union(Hints::FORM).union(Hints::PROMOTION);

#[derive(Clone, Copy, Debug, Default)]
struct Hidden {
    /// How many hidden elements came before it.
    ordinal: usize,
    bytes: usize,
    /// How many times the visible text it must hold to be the content. Zero if it cannot be.
    factor: usize,
    is_named: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cloaks {
    current: Hidden,
    largest: Hidden,
    largest_named: Hidden,
    lifted: Option<usize>,
}

impl Cloaks {
    /// Whether an element whose parent is visible stays hidden.
    pub fn hides(&mut self, appearance: &Appearance, is_container: bool) -> bool {
        let factor = match appearance.visibility {
            Visibility::Shown => return false,
            Visibility::Transparent if is_container => 1,
            Visibility::Undisplayed if is_container => 8,
            _ => 0,
        };
        let is_named =
            factor == 1 && appearance.hints.intersects(CONTENT) && !appearance.hints.intersects(ASIDE);
        self.current = Hidden { ordinal: self.current.ordinal + 1, bytes: 0, factor, is_named };
        self.lifted != Some(self.current.ordinal)
    }

    pub fn count(&mut self, hidden_text: &[u8]) {
        self.current.bytes += hidden_text.trim_ascii().len();
        let largest = if self.current.is_named { &mut self.largest_named } else { &mut self.largest };
        if self.current.factor != 0 && self.current.bytes > largest.bytes {
            *largest = self.current;
        }
    }

    /// The state to read the page again with, if one of its hidden elements is its content.
    pub fn lifted(self, page: &ParsedHtml) -> Option<Self> {
        let Self { largest, largest_named: named, .. } = self;
        // The menus and labels around a short post may well be longer than it is.
        let prose = page.blocks.iter().filter(|it| it.size.saturating_sub(it.link_size) >= PROSE_SIZE);
        let content = if largest.bytes > named.bytes
            && largest.bytes >= SMALLEST_CONTENT.max(page.text.len() * largest.factor)
        {
            largest
        } else if named.bytes >= SMALLEST_NAMED
            && named.bytes * 2 >= prose.map(|it| it.text.len() as usize).sum()
        {
            named
        } else {
            return None;
        };
        page.metadata.has_script.then(|| Self { lifted: Some(content.ordinal), ..Self::default() })
    }
}
