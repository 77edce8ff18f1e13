//! Cuts a page into regions that are each read from the top down, and puts them in reading order.

use super::line::{Phrase, TextLine, lines};

/// Each round can halve a region, so this reads up to four columns under a heading that spans them.
const ROUNDS: usize = 3;
/// A line of a column is at least this many font sizes wide. Table cells are mostly narrower.
const COLUMN_WIDTH: f32 = 11.0;
const COLUMN_LINES: usize = 3;
/// Points by which the left edges of one column may differ.
const SLACK: f32 = 2.0;

pub fn regions(phrases: Vec<Phrase>) -> Vec<Vec<TextLine>> {
    (0..ROUNDS).fold(vec![lines(phrases)], |regions, _| regions.into_iter().flat_map(split).collect())
}

fn split(region: Vec<TextLine>) -> Vec<Vec<TextLine>> {
    let Some(gutter) = gutter(&region) else { return vec![region] };
    let spans = |line: &TextLine| line.phrases.iter().any(|it| it.left < gutter && it.right > gutter);
    let mut parts = vec![Vec::new()];
    for band in region.chunk_by(|a, b| spans(a) == spans(b)) {
        let (left, right): (Vec<_>, Vec<_>) =
            band.iter().flat_map(|it| &it.phrases).partition(|it| it.left < gutter);
        if !band.iter().any(spans) && is_prose(&left) && is_prose(&right) {
            parts.extend([left, right].map(|side| lines(side.into_iter().cloned().collect())));
            parts.push(Vec::new());
        } else if let Some(whole) = parts.last_mut() {
            whole.extend_from_slice(band);
        }
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// Just left of the commonest left edge of wide phrases that leaves room for a column before it.
fn gutter(region: &[TextLine]) -> Option<f32> {
    let wide = || region.iter().flat_map(|line| &line.phrases).filter(|phrase| is_wide(phrase));
    let first_right = wide().map(|phrase| phrase.right).min_by(f32::total_cmp)?;
    let mut edges: Vec<f32> = wide().map(|phrase| phrase.left).filter(|&left| left > first_right).collect();
    edges.sort_by(f32::total_cmp);
    let commonest = edges.chunk_by(|a, b| b - a < SLACK).max_by_key(|run| run.len())?;
    // Where paragraphs hang, the column's edge is a little left of the commonest one.
    let hanging = |edge: f32| edges.iter().copied().find(|&left| left > edge - 20.0);
    commonest.first().copied().and_then(hanging).map(|edge| edge - SLACK)
}

fn is_wide(phrase: &Phrase) -> bool {
    phrase.width() >= phrase.font_size * COLUMN_WIDTH
}

fn is_prose(phrases: &[&Phrase]) -> bool {
    let wide = || phrases.iter().filter(|phrase| is_wide(phrase));
    let width: f32 = phrases.iter().map(|phrase| phrase.width()).sum();
    wide().count() >= COLUMN_LINES && wide().map(|phrase| phrase.width()).sum::<f32>() > width * 0.6
}
