//! Finds the classes that a page's own `<style>` elements strike out, raise or keep in shape.
//!
//! Only rules for one bare class count, since no other can be applied without a tree of the page.

use std::collections::BTreeMap;

use memchr::{memchr, memmem, memrchr, memrchr3};

use crate::extract::html::look::Look;
use crate::extract::html::primitives::hash_of;

/// Sheets are long and such rules rare, so they are searched for and nothing else is parsed.
const SOUGHT: [&str; 4] = ["line-through", "space:pre", "space: pre", "super"];
const WANTED: Look =
    Look::STRUCK.union(Look::RAISED).union(Look::KEEPS_LINES).union(Look::UNWRAPPED).union(Look::MONOSPACE);
const RULE_BYTES: usize = 1000;
const RULE_LIMIT: usize = 1000;

#[derive(Debug, Default)]
pub struct Sheet {
    /// By the hash of the class's name.
    looks: BTreeMap<u32, Look>,
    rules_read: usize,
}

impl Sheet {
    /// Returns whether it has learnt anything.
    pub fn read(&mut self, css: &[u8]) -> bool {
        let known = self.looks.len();
        let sought = SOUGHT.iter().filter(|it| css.len() > it.len());
        for at in sought.flat_map(|it| memmem::find_iter(css, it)).take(RULE_LIMIT - self.rules_read) {
            self.rules_read += 1;
            let Some((selectors, declarations)) = rule_around(css, at) else { continue };
            let look = Look::of_declarations(declarations, |_, _| {}) & WANTED;
            for name in
                selectors.split(|&byte| byte == b',').filter_map(bare_class).filter(|_| !look.is_empty())
            {
                *self.looks.entry(hash_of(name)).or_default() |= look;
            }
        }
        self.looks.len() > known
    }

    pub fn look_of(&self, class: &[u8]) -> Look {
        if self.looks.is_empty() {
            Look::empty()
        } else {
            self.looks.get(&hash_of(class)).copied().unwrap_or_default()
        }
    }
}

/// Its selectors and its declarations.
fn rule_around(css: &[u8], at: usize) -> Option<(&[u8], &[u8])> {
    let start = at.saturating_sub(RULE_BYTES);
    let near = css.get(start..css.len().min(at + RULE_BYTES))?;
    let (head, body) = near.split_at_checked(memrchr(b'{', near.get(..at - start)?)?)?;
    let first = memrchr3(b'{', b'}', b'/', head).map(|it| it + 1).or((start == 0).then_some(0))?;
    Some((head.get(first..)?, body.get(1..memchr(b'}', body)?)?))
}

fn bare_class(selector: &[u8]) -> Option<&[u8]> {
    let name = selector.trim_ascii().strip_prefix(b".")?;
    name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).then_some(name)
}
