//! Writes a PDF's pages as headings, paragraphs, lists and tables.

use std::collections::{BTreeMap, HashMap};
use std::mem::take;

use super::columns::regions;
use super::line::{BULLETS, Phrase, TextLine, append_line, is_list_marker};
use super::table;
use crate::markdown::{begin_block, block_escape};

const HEADING_CHARACTERS: usize = 120;
/// A line at the top or bottom of this many pages is a running header or footer.
const RUNNING_PAGES: usize = 3;
const SENTENCE_ENDS: [char; 9] = ['.', '!', '?', ':', '。', '！', '？', '：', '；'];

/// `first` is the number of the first page in its file.
pub fn write(mut pages: Vec<Vec<Phrase>>, first: usize) -> String {
    remove_running_text(&mut pages, first);
    let mut writer = ProseWriter { body_size: body_size(&pages), ..ProseWriter::default() };
    for region in pages.into_iter().flat_map(regions) {
        writer.region(&region);
    }
    writer.end_paragraph();
    writer.out
}

/// The font size that most of the text has.
fn body_size(pages: &[Vec<Phrase>]) -> f32 {
    let mut amounts = BTreeMap::new();
    for phrase in pages.iter().flatten() {
        *amounts.entry(phrase.font_size.round() as u32).or_insert(0) += phrase.text.len();
    }
    amounts.into_iter().max_by_key(|&(_, amount)| amount).map_or(10.0, |(size, _)| size as f32)
}

/// Removes page numbers, and all but the first of each running header and footer.
fn remove_running_text(pages: &mut [Vec<Phrase>], first: usize) {
    let mut seen: HashMap<(String, i32), Vec<(usize, usize)>> = HashMap::new();
    for (number, page) in pages.iter().enumerate() {
        for (index, phrase) in at_edges(page) {
            // A header differs between pages in its page number alone, if at all.
            let is_number = |word: &&str| {
                word.parse::<usize>().is_ok_and(|it| it == first + number || phrase.text.len() < 6)
            };
            let words: String = phrase.text.split(' ').filter(|word| !is_number(word)).collect();
            seen.entry((words, phrase.y as i32)).or_default().push((number, index));
        }
    }
    for ((words, _), places) in seen.into_iter().filter(|(_, places)| places.len() >= RUNNING_PAGES) {
        for &(number, index) in places.iter().skip(usize::from(!words.is_empty())) {
            if let Some(phrase) = pages.get_mut(number).and_then(|page| page.get_mut(index)) {
                phrase.text.clear();
            }
        }
    }
    pages.iter_mut().for_each(|page| page.retain(|phrase| !phrase.text.is_empty()));
}

/// The phrases of the top and bottom lines, where these stand apart from the rest of the page.
fn at_edges(page: &[Phrase]) -> impl Iterator<Item = (usize, &Phrase)> {
    let edge = |sign: f32| {
        let outermost = page.iter().max_by(|a, b| (a.y * sign).total_cmp(&(b.y * sign)))?;
        let distances = page.iter().map(|phrase| (phrase.y - outermost.y).abs());
        let gap = distances.filter(|&distance| distance > 2.0).min_by(f32::total_cmp)?;
        (gap > outermost.font_size * 2.2).then_some(outermost.y)
    };
    let edges = [edge(1.0), edge(-1.0)];
    page.iter()
        .enumerate()
        .filter(move |(_, phrase)| edges.iter().flatten().any(|y| (phrase.y - y).abs() <= 2.0))
}

#[derive(Default)]
struct ProseWriter {
    out: String,
    body_size: f32,
    spacing: f32,
    paragraph: String,
    font_size: f32,
    is_bold: bool,
}

impl ProseWriter {
    fn region(&mut self, lines: &[TextLine]) {
        let right = lines.iter().map(TextLine::right).fold(f32::MIN, f32::max);
        self.spacing = line_spacing(lines);
        let (mut rest, mut above) = (lines, None);
        while let Some((line, after)) = rest.split_first() {
            if let Some((rows @ [_, ..], after)) = rest.split_at_checked(table::length(rest)) {
                self.end_paragraph();
                table::write(rows, &mut self.out);
                (rest, above) = (after, None);
                continue;
            }
            let text = line.text();
            if !self.continues(above, line, &text, right) {
                self.end_paragraph();
                (self.font_size, self.is_bold) = (line.font_size, true);
            }
            self.is_bold &= line.is_bold();
            append_line(&mut self.paragraph, &text);
            (rest, above) = (after, Some(line));
        }
    }

    fn continues(&self, above: Option<&TextLine>, line: &TextLine, text: &str, right: f32) -> bool {
        let em = line.font_size;
        let first_word = text.split(' ').next().unwrap_or_default();
        let after_sentence = self.paragraph.ends_with(SENTENCE_ENDS);
        let is_item = text.starts_with(BULLETS) || (is_list_marker(first_word) && after_sentence);
        if (self.font_size - em).abs() > em * 0.1 || is_item {
            return false;
        }
        let is_mid_sentence = !after_sentence && text.starts_with(char::is_lowercase);
        let Some(above) = above else { return is_mid_sentence };
        let first_word_width = em * (first_word.chars().count().min(12) as f32 * 0.6 + 2.0);
        let ended_early = above.right() + first_word_width < right;
        let is_indented = line.left() > above.left() + em * 0.7;
        let is_large = em > self.body_size * 1.15;
        match above.y - line.y {
            drop if drop > em * self.spacing * 1.25 => false,
            _ if is_mid_sentence => true,
            _ if (above.phrases.len() > 1 || line.phrases.len() > 1) && above.right() < right - em => false,
            _ if above.phrases.len() > 1 && line.phrases.len() > 1 => false,
            _ if self.is_bold && !line.is_bold() && ended_early => false,
            _ if after_sentence => !ended_early && !is_indented,
            _ => is_large || above.right() - above.left() > (right - above.left()) * 0.6,
        }
    }

    fn end_paragraph(&mut self) {
        let text = take(&mut self.paragraph);
        if text.is_empty() {
            return;
        }
        let is_heading = text.chars().count() <= HEADING_CHARACTERS
            && text.contains(char::is_alphabetic)
            && !text.ends_with(['.', ',', ';', '。', '，']);
        let marker = match self.font_size / self.body_size {
            _ if text.starts_with(BULLETS) => "- ",
            1.5.. if is_heading => "# ",
            1.15.. if is_heading => "## ",
            1.05.. if is_heading && text.starts_with(|it: char| it.is_ascii_digit()) => "### ",
            0.95.. if is_heading && self.is_bold => "### ",
            _ => block_escape(&text),
        };
        begin_block(&mut self.out);
        self.out.extend([marker, text.trim_start_matches(BULLETS).trim_start()]);
    }
}

/// The distance between lines of one paragraph, in font sizes.
fn line_spacing(lines: &[TextLine]) -> f32 {
    let drops = lines.array_windows().map(|[above, below]| (above.y - below.y) / below.font_size);
    let mut drops: Vec<f32> = drops.filter(|&drop| drop >= 1.0).collect();
    drops.sort_by(f32::total_cmp);
    drops.get(drops.len() / 4).copied().unwrap_or(1.2).min(2.3)
}
