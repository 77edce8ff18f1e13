//! Joins a page's runs of text into phrases, and phrases into lines.
//!
//! Distances are in points, with `y` growing upwards. Thresholds are multiples of the font size.

use pdf_inspector::TextItem;
use pdf_inspector::extractor::ItemType;

use crate::base::is_cjk;

/// A wider gap parts cells or columns. Justified text stretches its spaces to a little less.
const PHRASE_GAP: f32 = 0.85;
const WORD_GAP: f32 = 0.12;
const BASELINE_TOLERANCE: f32 = 0.45;

/// Text on one baseline with no wide gap in it.
#[derive(Clone, Debug, Default)]
pub struct Phrase {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub y: f32,
    pub font_size: f32,
    pub is_bold: bool,
}

impl Phrase {
    fn of(item: &TextItem) -> Self {
        let text = item.text.trim();
        // Spreadsheets pad cells with spaces, each about half as wide as a letter.
        let padding = (item.text.len() - item.text.trim_end().len()) as f32 / 2.0;
        let letters = text.chars().count() as f32;
        Self {
            text: text.replace(char::is_control, " "),
            left: item.x,
            right: item.x + item.width * letters / (letters + padding),
            // Sideways text, such as a stamp in the margin, is read after the rest.
            y: if item.is_horizontal() { item.line_y() } else { -1e4 - item.x },
            font_size: item.font_size.abs().max(1.0),
            is_bold: item.is_bold,
        }
    }

    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        let em = self.font_size.max(next.font_size);
        let reach = if is_list_marker(&self.text) { 3.0 } else { PHRASE_GAP };
        (self.y - next.y).abs() < em * BASELINE_TOLERANCE
            && (-em..em * reach).contains(&(next.left - self.right))
    }

    fn append(&mut self, next: Self, has_space: bool) {
        if next.text.len() > self.text.len() {
            (self.font_size, self.y) = (next.font_size, next.y);
        }
        if has_space || next.left - self.right > self.font_size * WORD_GAP {
            self.text.push(' ');
        }
        self.is_bold &= next.is_bold || !next.text.contains(char::is_alphanumeric);
        self.text.push_str(&next.text);
        self.right = next.right;
    }
}

/// The library gives the runs of one baseline together, in reading order.
pub fn phrases(items: &[TextItem]) -> Vec<Phrase> {
    let mut phrases: Vec<Phrase> = Vec::new();
    let mut after_space = false;
    for item in items.iter().filter(|item| matches!(item.item_type, ItemType::Text | ItemType::FormField)) {
        let next = Phrase::of(item);
        match phrases.last_mut() {
            _ if next.text.is_empty() => {}
            Some(last) if last.is_continued_by(&next) => {
                last.append(next, after_space || item.text.starts_with(' '))
            }
            _ => phrases.push(next),
        }
        after_space = item.text.ends_with(' ');
    }
    phrases
}

/// Phrases side by side, left to right.
#[derive(Clone, Debug, Default)]
pub struct TextLine {
    pub phrases: Vec<Phrase>,
    pub y: f32,
    pub font_size: f32,
}

impl TextLine {
    pub fn left(&self) -> f32 {
        self.phrases.first().map_or(0.0, |phrase| phrase.left)
    }

    pub fn right(&self) -> f32 {
        self.phrases.last().map_or(0.0, |phrase| phrase.right)
    }

    pub fn is_bold(&self) -> bool {
        self.phrases.iter().all(|phrase| phrase.is_bold)
    }

    pub fn text(&self) -> String {
        self.phrases.iter().map(|phrase| phrase.text.as_str()).collect::<Vec<_>>().join(" ")
    }
}

/// From the top down.
pub fn lines(mut phrases: Vec<Phrase>) -> Vec<TextLine> {
    phrases.sort_by(|a, b| b.y.total_cmp(&a.y));
    let mut lines: Vec<TextLine> = Vec::new();
    for phrase in phrases {
        match lines.last_mut() {
            Some(line) if line.y - phrase.y < line.font_size.max(phrase.font_size) * BASELINE_TOLERANCE => {
                line.font_size = line.font_size.max(phrase.font_size);
                line.phrases.push(phrase);
            }
            _ => lines.push(TextLine { y: phrase.y, font_size: phrase.font_size, phrases: vec![phrase] }),
        }
    }
    for line in &mut lines {
        line.phrases.sort_by(|a, b| a.left.total_cmp(&b.left));
    }
    lines
}

pub const BULLETS: [char; 7] = ['•', '●', '▪', '◦', '■', '‣', '\u{f0b7}'];

pub fn is_list_marker(word: &str) -> bool {
    let label = word.strip_suffix(['.', ')', ']']).map(|label| label.trim_start_matches(['(', '[']));
    word.strip_prefix(BULLETS) == Some("")
        || label.is_some_and(|it| {
            it.len() <= 2 && (it.parse::<u8>().is_ok() || (it.len() == 1 && word.ends_with(')')))
        })
}

/// Appends the next line of a paragraph or cell, mending a word that was broken across the two.
pub fn append_line(text: &mut String, next: &str) {
    match text.strip_suffix(['-', '\u{ad}']) {
        Some(stem) if stem.ends_with(char::is_lowercase) && next.starts_with(char::is_lowercase) => {
            text.truncate(stem.len());
        }
        Some(stem) if stem.ends_with(char::is_alphanumeric) => {}
        _ if text.is_empty() || (text.ends_with(is_cjk) && next.starts_with(is_cjk)) => {}
        _ => text.push(' '),
    }
    text.push_str(next);
}
