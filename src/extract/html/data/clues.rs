//! Quick searches that spare reading the state of a page that lacks nothing.

use memchr::memmem;

use crate::extract::html::page::{BlockKind, ParsedHtml};
use crate::extract::html::scripts::Script;

const PARAGRAPH_SIZE: u32 = 80;
const PROBED_PARAGRAPHS: usize = 3;
const PROBE_BYTES: usize = 24;

/// Whether a script has a key for replies.
pub fn has_replies(page: &ParsedHtml) -> bool {
    let keys = ["IssueComment", "\"comments\":", "\"replies\":", "\"answers\":", "\"suggestedAnswer\""];
    let holds = |script: &Script, key: &str| {
        let is_filled = |at: usize| {
            let value = script.bytes.get(at + key.len()..).unwrap_or_default().trim_ascii_start();
            !key.ends_with(':') || matches!(value, [b'[' | b'{', next, ..] if !matches!(next, b']' | b'}'))
        };
        memmem::find_iter(&script.bytes, key).any(is_filled)
    };
    page.metadata.scripts.kept.iter().any(|script| keys.iter().any(|key| holds(script, key)))
}

/// The scripts that may go on from the opening that the markup shows, because they hold some words of it.
pub fn holding_opening<'a>(
    scripts: impl Iterator<Item = &'a Script> + Clone,
    page: &ParsedHtml,
    keep: &[bool],
) -> impl Iterator<Item = &'a Script> {
    let kept = page.blocks.iter().zip(keep).filter(|(_, is_kept)| **is_kept).map(|(block, _)| block);
    let paragraphs = kept
        .filter(|it| it.kind == BlockKind::Text && it.size.saturating_sub(it.link_size) >= PARAGRAPH_SIZE);
    let probes: Vec<_> =
        paragraphs.take(PROBED_PARAGRAPHS).flat_map(|it| spellings(page.text_of(it))).collect();
    let holds = move |script: &Script| {
        probes.iter().any(|probe| memmem::find(&script.bytes, probe.as_bytes()).is_some())
    };
    // React's stream is one text in many scripts. What it does not draw, it holds in rows of type `T`.
    let has_text_row = |it: &Script| {
        memmem::find_iter(&it.bytes, ":T")
            .any(|at| it.bytes.get(at + 2..at + 5).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit)))
    };
    let mut stream = scripts.clone().filter(|it| it.is_stream());
    let is_stream_wanted = stream.clone().any(has_text_row) && stream.any(&holds);
    scripts.filter(move |script| if script.is_stream() { is_stream_wanted } else { holds(script) })
}

/// Some words of a paragraph that no punctuation parts, as they are and as JSON may escape them.
fn spellings(paragraph: &str) -> Vec<String> {
    let mut runs = paragraph.split(|it: char| !it.is_alphanumeric() && it != ' ').map(str::trim);
    let Some(run) = runs.find(|run| run.len() >= PROBE_BYTES) else { return Vec::new() };
    let run = run.get(..run.floor_char_boundary(PROBE_BYTES)).unwrap_or_default();
    let escaped = |escape: fn(u16) -> String| {
        let units = run.encode_utf16();
        units.map(|unit| if unit < 0x80 { char::from(unit as u8).into() } else { escape(unit) }).collect()
    };
    let mut spellings =
        vec![run.into(), escaped(|it| format!("\\u{it:04x}")), escaped(|it| format!("\\u{it:04X}"))];
    spellings.dedup();
    spellings
}
