//! Ties the weights to the code. `scripts/refit` stores a list of their inputs, and a test compares it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Debug;

thread_local! {
    /// The names met so far, by slot, while a list is being made.
    pub static NOTED: RefCell<Option<BTreeSet<(usize, String)>>> = const { RefCell::new(None) };
}

/// Compiles to nothing in the product.
#[inline(always)]
pub fn note(slot: usize, name: impl FnOnce() -> String) {
    if cfg!(any(test, feature = "refit")) {
        NOTED.with_borrow_mut(|noted| noted.as_mut().map(|noted| noted.insert((slot, name()))));
    }
}

/// Writes `("before", 3)` as `before.3`.
pub fn dotted(name: impl Debug) -> String {
    format!("{name:?}").trim_start_matches('(').replace(['"', ')', ' '], "").replace([',', '('], ".")
}
