//! Pieces of Markdown that more than one format writes.

use std::iter::{repeat_n, repeat_with};

use memchr::memchr2_iter;
use url::Url;

use super::dialect::link_target;
use crate::base::{single_spaced, slice};

/// Longer text is cut off. Markup can make a file grow, and the reader's memory is small.
pub const OUTPUT_LIMIT: usize = 16 << 20;
/// A longer text is given all the room that it can need, because growing would hold it twice.
const GROWN_BYTES: usize = 2 << 20;
/// For the markers that are written after the limit is reached.
const SLACK: usize = 256 * 1024;
/// Short rows of a wider table are not filled out with empty cells.
const PADDED_COLUMNS: usize = 32;
const LINE_LIMIT: usize = 1000;

/// Appends a piece of any length. It stops just past the limit, which shows that the text was cut.
pub fn push_text(out: &mut String, piece: &str) {
    if out.len() + piece.len() <= GROWN_BYTES {
        return out.push_str(piece);
    }
    out.reserve_exact((OUTPUT_LIMIT + SLACK).saturating_sub(out.len()));
    let room = (OUTPUT_LIMIT + 1).saturating_sub(out.len());
    out.push_str(piece.get(..piece.ceil_char_boundary(room)).unwrap_or(piece));
}

/// An empty text with room for about `length` bytes.
pub fn text_with_room(length: usize) -> String {
    String::with_capacity(if length > GROWN_BYTES { OUTPUT_LIMIT + SLACK } else { length })
}

/// Resolves a link. One that only a browser can follow, such as `javascript:`, gives nothing.
pub fn absolute(base: Option<&Url>, target: &str) -> Option<Url> {
    let url = Url::options().base_url(base).parse(target).ok()?;
    matches!(url.scheme(), "http" | "https" | "mailto" | "ftp").then_some(url)
}

pub fn push_link(out: &mut String, words: &str, url: &Url) {
    if out.len() > OUTPUT_LIMIT {
        return;
    }
    out.push('[');
    if is_balanced(words, b'[', b']') {
        push_text(out, words);
    } else {
        push_escaped(out, words, [b'[', b']']);
    }
    out.push_str("](");
    push_text(out, &link_target(url.as_str()));
    out.push(')');
}

fn push_escaped(out: &mut String, text: &str, [first, second]: [u8; 2]) {
    let mut written = 0;
    for start in memchr2_iter(first, second, text.as_bytes()) {
        push_text(out, text.get(written..start).unwrap_or_default());
        push_text(out, "\\");
        written = start;
    }
    push_text(out, text.get(written..).unwrap_or_default());
}

fn is_balanced(text: &str, open: u8, close: u8) -> bool {
    let step = |depth: usize, byte| (depth + usize::from(byte == open)).checked_sub((byte == close).into());
    text.bytes().try_fold(0, step) == Some(0)
}

/// Writes a table row from cells that hold no line ends.
pub fn push_row(out: &mut String, cells: impl Iterator<Item: AsRef<str>>, columns: usize) {
    out.push('|');
    let mut written = 0;
    for cell in cells {
        if out.len() > OUTPUT_LIMIT {
            return;
        }
        out.push(' ');
        push_escaped(out, cell.as_ref(), [b'|'; 2]);
        out.push_str(" |");
        written += 1;
    }
    if columns <= PADDED_COLUMNS {
        out.extend((written..columns).map(|_| "  |"));
    }
}

/// Writes the first row of a table, which must be as wide as any, and the rule under it.
pub fn push_header<T: AsRef<str> + Default>(
    out: &mut String,
    cells: impl Iterator<Item = T>,
    columns: usize,
    indent: &str,
) {
    push_row(out, cells.chain(repeat_with(T::default)).take(columns), columns);
    out.extend(["\n", indent]);
    push_row(out, repeat_n("---", columns), columns);
}

/// A code fence longer than any run of backticks in the code.
pub fn fence_for(code: &str) -> String {
    let runs = code.contains("```").then(|| code.split(|it| it != '`').map(str::len).max()).flatten();
    "`".repeat(runs.unwrap_or(2).min(LINE_LIMIT) + 1)
}

/// Text on one line, of a length that suits a title.
pub fn title_line(text: &str) -> String {
    let text = text.trim_start();
    single_spaced(slice(text, ..text.floor_char_boundary(LINE_LIMIT)))
}

/// Separates the next block from the text so far.
pub fn begin_block(out: &mut String) {
    if !out.is_empty() {
        out.push_str("\n\n");
    }
}
