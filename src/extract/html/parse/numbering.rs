//! Numbers the items of an ordered list.

use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::page::{Node, Numerals};

/// A reversed list with no start counts down from here, until its length is known.
const UNKNOWN_START: u32 = 1 << 30;

#[derive(Clone, Copy, Debug, Default)]
pub struct Counter {
    next: u32,
    items: u32,
    is_reversed: bool,
    numerals: Numerals,
}

impl Counter {
    pub fn of(list: &Attributes) -> Self {
        let is_reversed = list.has(Attribute::Reversed);
        let next = list.number(Attribute::Start).unwrap_or(if is_reversed { UNKNOWN_START } else { 1 });
        Self { next, items: 0, is_reversed, numerals: numerals(list).unwrap_or_default() }
    }

    pub fn count(&mut self, item: &Attributes) -> (u32, Numerals) {
        let own = item.number(Attribute::Start).unwrap_or(self.next);
        self.next = if self.is_reversed { own.saturating_sub(1) } else { own.saturating_add(1) };
        self.items += 1;
        (own, numerals(item).unwrap_or(self.numerals))
    }

    /// `inside` are the nodes after the list's own.
    pub fn finish(self, inside: &mut [Node]) {
        if self.is_reversed {
            let numbers = inside.iter_mut().filter_map(|node| node.number.as_mut());
            numbers
                .filter(|number| (UNKNOWN_START - self.items..=UNKNOWN_START).contains(number))
                .for_each(|number| *number -= UNKNOWN_START - self.items);
        }
    }
}

fn numerals(attributes: &Attributes) -> Option<Numerals> {
    let styles = attributes.get(Attribute::Style).split(|byte| b":; ".contains(byte));
    let names = styles.chain([attributes.get(Attribute::Type)]).chain(attributes.words(Attribute::Class));
    names.into_iter().find_map(|name| match name {
        b"a" | b"lower-alpha" | b"lower-latin" | b"loweralpha" => Some(Numerals::Letters),
        b"A" | b"upper-alpha" | b"upper-latin" | b"upperalpha" => Some(Numerals::Capitals),
        b"i" | b"lower-roman" | b"lowerroman" => Some(Numerals::Roman),
        b"I" | b"upper-roman" | b"upperroman" => Some(Numerals::CapitalRoman),
        _ => None,
    })
}
