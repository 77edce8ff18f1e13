//! Turns a fetched body into a [`Document`]. Pure: no I/O and no clock.

mod document;

pub use document::{Document, Source, Unreadable, Wall};
