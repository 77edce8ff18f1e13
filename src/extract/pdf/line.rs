//! Joins a page's runs of text into phrases, and phrases into lines.
//!
//! Distances are in points, with `y` growing upwards. Thresholds are multiples of the font size.

use std::iter::from_fn;
use std::rc::Rc;

use pdf_inspector::TextItem;
use pdf_inspector::extractor::ItemType;

use super::rules::Rules;
use super::table::{COLUMN_LIMIT, Table};
use crate::base::is_cjk;

/// A wider gap parts cells or columns. Justified text stretches its spaces to a little less.
const PHRASE_GAP: f32 = 0.85;
const WORD_GAP: f32 = 0.12;
const BASELINE_TOLERANCE: f32 = 0.45;
const LEADER_DOTS: usize = 5;
pub const LEADER: &str = " …";

/// Text on one baseline with no wide gap in it.
#[derive(Clone, Debug, Default)]
pub struct Phrase {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub y: f32,
    pub font_size: f32,
    pub is_bold: bool,
    pub is_monospaced: bool,
    /// A ruled table stands in the page as one phrase, which has no text.
    pub table: Option<Rc<Table>>,
}

impl Phrase {
    fn of(item: &TextItem) -> Self {
        let text = item.text.trim();
        // Spreadsheets pad cells with spaces, each about half as wide as a letter.
        let padding = (item.text.len() - item.text.trim_end().len()) as f32 / 2.0;
        let letters = text.chars().count() as f32;
        Self {
            text: marked(item, text.replace(char::is_control, " ")),
            left: item.x,
            right: item.x + item.width * letters / (letters + padding),
            // Sideways text, such as a stamp in the margin, is read after the rest.
            y: if item.is_horizontal() { item.line_y() } else { -1e4 - item.x },
            font_size: item.font_size.abs().max(1.0),
            is_bold: item.is_bold,
            // East Asian fonts are of one width in any use.
            is_monospaced: item.fixed_pitch == Some(true) && !text.contains(is_cjk),
            table: None,
        }
    }

    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    /// Takes off what stands before a ruled line. The library joins the texts of two cells that nearly touch.
    fn take_first_cell(&mut self, rules: &Rules) -> Option<Self> {
        let margin = self.font_size / 2.0;
        let inside = rules.down.iter().filter(|it| it.at > self.left + margin && it.at < self.right - margin);
        let x = inside.filter(|it| it.reaches(self.y)).map(|it| it.at).reduce(f32::min)?;
        let weight = |it: char| if is_cjk(it) { 2.0 } else { 1.0 };
        let unit = self.width() / self.text.chars().map(weight).sum::<f32>();
        let (mut place, mut last, mut best) = (self.left, ' ', None);
        for (index, next) in self.text.char_indices() {
            // Only where the text itself changes, since a line may also just cross it.
            let distance = (place - x).abs() + if next == ' ' { 0.0 } else { margin };
            let is_seam = index > 0 && (next == ' ' || (last != ' ' && (is_cjk(last) || is_cjk(next))));
            if is_seam && distance < best.map_or(self.font_size * 2.0, |(_, least)| least) {
                best = Some((index, distance));
            }
            (place, last) = (place + unit * weight(next), next);
        }
        let (first, rest) = self.text.split_at_checked(best?.0)?;
        let first = Self { text: first.trim_end().into(), right: x, table: None, ..*self };
        (self.text, self.left) = (rest.trim_start().into(), x);
        Some(first)
    }

    fn is_continued_by(&self, next: &Self, rules: &Rules) -> bool {
        let em = self.font_size.max(next.font_size);
        let reach = if is_list_marker(&self.text) { 3.0 } else { PHRASE_GAP };
        (self.y - next.y).abs() < em * BASELINE_TOLERANCE
            && (-em..em * reach).contains(&(next.left - self.right))
            && !rules.divides(self.right - em / 4.0, next.left + em / 4.0, self.y)
    }

    fn append(&mut self, next: Self, has_space: bool) {
        if next.text.len() > self.text.len() {
            (self.font_size, self.y) = (next.font_size, next.y);
        }
        if has_space || next.left - self.right > self.font_size * WORD_GAP {
            self.text.push(' ');
        }
        self.is_bold &= next.is_bold || !next.text.contains(char::is_alphanumeric);
        self.is_monospaced &= next.is_monospaced;
        match next.text.strip_prefix("~~").filter(|_| self.text.ends_with("~~")) {
            Some(rest) => self.text.replace_range(self.text.len() - 2.., rest),
            None => self.text.push_str(&next.text),
        }
        self.right = next.right;
    }
}

/// Keeps struck text from reading as current, and a raised figure from joining what it follows.
fn marked(item: &TextItem, text: String) -> String {
    if item.is_strikeout && text.contains(char::is_alphanumeric) {
        format!("~~{text}~~")
    } else if item.baseline_shift > 0.0 && text.starts_with(|it: char| it.is_ascii_digit() || it == '−') {
        format!("^{text}")
    } else {
        text
    }
}

/// Shortens each row of dots that leads the eye to a page number or a figure.
fn without_leaders(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, dots)) = rest.find('.').and_then(|at| rest.split_at_checked(at)) {
        rest = dots.trim_start_matches(['.', ' ']);
        let dots = dots.strip_suffix(rest).unwrap_or_default();
        let is_leader = dots.matches('.').count() >= LEADER_DOTS;
        out.extend(if is_leader { [before.trim_end(), LEADER, " "] } else { [before, dots, ""] });
    }
    (out + rest).trim().to_owned()
}

/// The library gives the runs of one baseline together, in reading order.
pub fn phrases(items: &[TextItem], rules: &Rules) -> Vec<Phrase> {
    let mut phrases: Vec<Phrase> = Vec::new();
    let mut after_space = false;
    for item in items.iter().filter(|item| matches!(item.item_type, ItemType::Text | ItemType::FormField)) {
        let mut rest = Phrase::of(item);
        let mut cells: Vec<Phrase> = from_fn(|| rest.take_first_cell(rules)).take(COLUMN_LIMIT).collect();
        cells.push(rest);
        for next in cells {
            match phrases.last_mut() {
                _ if next.text.is_empty() => {}
                Some(last) if last.is_continued_by(&next, rules) => {
                    last.append(next, after_space || item.text.starts_with(' '))
                }
                _ => phrases.push(next),
            }
        }
        after_space = item.text.ends_with(' ');
    }
    for phrase in phrases
        .iter_mut()
        .filter(|it| !it.is_monospaced && (it.text.contains("..") || it.text.contains(". .")))
    {
        phrase.text = without_leaders(&phrase.text);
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

    pub fn has_table(&self) -> bool {
        self.phrases.iter().any(|phrase| phrase.table.is_some())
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
