//! What is kept of a page says what the page says, however its markup is built.

mod code;
mod figures;
mod lists;
mod numbers;
mod tables;

use super::URL;
use crate::extract::{Document, Download, View, extract};

/// With nothing left out, so that no choice of blocks comes into it.
fn whole(html: &str) -> Document {
    extract(Download {
        url: URL,
        content_type: "text/html; charset=utf-8",
        bytes: html.as_bytes(),
        view: View::Full,
    })
    .unwrap()
}

#[track_caller]
fn assert_written(cases: &[(&str, &str)]) {
    let wrong = cases
        .iter()
        .map(|(html, wanted)| (html, wanted, whole(html).text))
        .filter(|(_, wanted, text)| text != *wanted);
    let wrong: Vec<_> =
        wrong.map(|(html, wanted, text)| format!("{html}\nwanted {wanted:?}\n   got {text:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
