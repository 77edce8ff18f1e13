//! Writes the library's document in Ibid's Markdown.

use std::collections::HashMap;
use std::mem::take;

use anydoc::model::{
    self, Block, CellSlot, ImageSource, Inline, LinkTarget, List, Table, checkbox_text, inlines_are_empty,
    inlines_to_plain_text,
};

use super::excerpt::SLIDE_MARK;
use super::sheet::{REPEATED_BYTES, struck_out};
use crate::base::single_spaced;
use crate::extract::document::Document;
use crate::markdown::{
    OUTPUT_LIMIT, absolute, begin_block, block_escape, fence_for, push_header, push_link, push_row,
    push_text, title_line,
};

pub fn write(source: &model::Document) -> Document {
    let notes = source.notes.iter().map(|note| (note.id.as_str(), (note.blocks.as_slice(), None))).collect();
    let mut writer = Writer { notes, cited: Vec::new() };
    let mut out = String::new();
    let is_deck = source.blocks.iter().any(is_slide_mark);
    if is_deck {
        for (slide, number) in source.blocks.split(is_slide_mark).skip(1).zip(1..) {
            writer.slide(slide, number, &mut out);
        }
    } else {
        writer.blocks(&source.blocks, &mut out);
    }
    // A note may cite another.
    let mut number = 0;
    while let Some(&note) = writer.cited.get(number) {
        number += 1;
        add_block(&mut out, &format!("[^{number}]: {}", writer.on_one_line(note)));
    }
    let opening =
        source.blocks.iter().find(|block| !is_slide_mark(block) && !is_blank(block)).and_then(heading_of);
    let title = opening.map(|words| title_line(&inlines_to_plain_text(words))).unwrap_or_default();
    Document { title, text: out, ..Document::default() }
}

fn heading_of(block: &Block) -> Option<&[Inline]> {
    if let Block::Heading { content, .. } = block { Some(content) } else { None }
}

fn is_blank(block: &Block) -> bool {
    matches!(block, Block::Paragraph(content) if inlines_are_empty(content))
}

fn is_slide_mark(block: &Block) -> bool {
    let (Block::Paragraph(content) | Block::Heading { content, .. }) = block else { return false };
    matches!(content.as_slice(), [Inline::Text { text, .. }] if text.starts_with(SLIDE_MARK))
}

fn add_block(out: &mut String, block: &str) {
    if !block.is_empty() && out.len() <= OUTPUT_LIMIT {
        begin_block(out);
        push_text(out, block);
    }
}

/// Puts `first` before the first line, and `rest` before each other.
fn prefixed(text: &str, first: &str, rest: &str) -> String {
    let mut out = String::new();
    for (index, line) in text.lines().enumerate() {
        let (end, prefix) = if index == 0 { ("", first) } else { ("\n", rest) };
        out.extend([end, if line.is_empty() { prefix.trim_end() } else { prefix }, line]);
    }
    out
}

struct Writer<'a> {
    /// Each note's text, and its number once it has been cited.
    notes: HashMap<&'a str, (&'a [Block], Option<usize>)>,
    cited: Vec<&'a [Block]>,
}

impl Writer<'_> {
    fn slide(&mut self, blocks: &[Block], number: usize, out: &mut String) {
        let title = blocks.iter().enumerate().find_map(|(index, block)| Some((index, heading_of(block)?)));
        let words = title.map(|(_, words)| format!(": {}", single_spaced(&self.inlines(words))));
        add_block(out, &format!("## Slide {number}{}", words.unwrap_or_default()));
        for (_, block) in blocks.iter().enumerate().filter(|(index, _)| title.is_none_or(|it| it.0 != *index))
        {
            match block {
                Block::BlockQuote(notes) => {
                    add_block(out, "Speaker notes:");
                    add_block(out, &prefixed(&self.rendered(notes), "> ", "> "));
                }
                _ => add_block(out, &self.block(block)),
            }
        }
    }

    fn blocks(&mut self, blocks: &[Block], out: &mut String) {
        for block in blocks {
            add_block(out, &self.block(block));
        }
    }

    fn rendered(&mut self, blocks: &[Block]) -> String {
        let mut out = String::new();
        self.blocks(blocks, &mut out);
        out
    }

    fn block(&mut self, block: &Block) -> String {
        match block {
            Block::Heading { level, content, .. } => {
                let marks = "#".repeat(usize::from(*level).clamp(1, 6)) + " ";
                prefixed(&single_spaced(&self.inlines(content)), &marks, "")
            }
            Block::Paragraph(content) => {
                let text = self.inlines(content);
                let lines = text.lines().map(single_spaced).filter(|line| !line.is_empty());
                lines.map(|line| format!("{}{line}", block_escape(&line))).collect::<Vec<_>>().join("\n")
            }
            Block::List(list) => self.list(list),
            Block::Table(table) => self.table(table),
            Block::BlockQuote(blocks) => prefixed(&self.rendered(blocks), "> ", "> "),
            Block::CodeBlock { lang, text } => {
                let language = lang.as_deref().filter(|it| !it.contains(['`', '\n'])).unwrap_or_default();
                format!("{0}{language}\n{1}\n{0}", fence_for(text), text.trim_end())
            }
            Block::Math(tex) => format!("$${}$$", single_spaced(tex)),
            Block::Rule => String::new(),
        }
    }

    fn list(&mut self, list: &List) -> String {
        let mut items = Vec::new();
        for (index, item) in (0..).zip(&list.items) {
            let label = item.marker_label.clone().filter(|_| list.ordered());
            let label = label.unwrap_or_else(|| list.marker.label(list.start.saturating_add(index)));
            // Markdown has no marker such as "a)" or "2.1", but a reader must be able to cite the clause.
            let is_marker = label.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
            let (marker, indent) = match is_marker || !list.ordered() {
                true => (format!("{label} "), label.len() + 1),
                false => (format!("- {} ", single_spaced(&label)), 2),
            };
            if let [Block::List(inner)] = item.blocks.as_slice() {
                items.push(prefixed(&self.list(inner), "  ", "  "));
                continue;
            }
            let mut text = String::new();
            for block in &item.blocks {
                match block {
                    Block::List(inner) if !text.is_empty() => text.extend(["\n", &self.list(inner)]),
                    _ => add_block(&mut text, &self.block(block)),
                }
            }
            items.extend((!text.is_empty()).then(|| prefixed(&text, &marker, &" ".repeat(indent))));
        }
        items.join("\n")
    }

    fn table(&mut self, table: &Table) -> String {
        let mut out = String::new();
        let columns = table.grid.iter().map(Vec::len).max().unwrap_or(0);
        if columns == 1 {
            // A box around text, or a page's layout.
            for slot in table.grid.iter().flatten() {
                if let CellSlot::Origin(cell) = slot {
                    self.blocks(&cell.blocks, &mut out);
                }
            }
            return out;
        }
        let mut spanning: HashMap<(usize, usize), String> = HashMap::new();
        let mut has_header = false;
        for (row, slots) in table.grid.iter().enumerate() {
            let is_banner =
                matches!(slots.first(), Some(CellSlot::Origin(it)) if it.col_span as usize == columns);
            let mut text_of = |(column, slot): (usize, &CellSlot)| match slot {
                CellSlot::Origin(cell) => {
                    let text = self.on_one_line(&cell.blocks);
                    if (cell.col_span > 1 || cell.row_span > 1) && !is_banner && text.len() <= REPEATED_BYTES
                    {
                        spanning.insert((row, column), text.clone());
                    }
                    text
                }
                CellSlot::Covered { origin_row, origin_col } => {
                    spanning.get(&(*origin_row, *origin_col)).cloned().unwrap_or_default()
                }
            };
            let cells: Vec<String> = slots.iter().enumerate().map(&mut text_of).collect();
            if cells.iter().all(String::is_empty) || out.len() > OUTPUT_LIMIT {
                continue;
            } else if has_header {
                out.push('\n');
                push_row(&mut out, cells.iter(), columns);
            } else if is_banner {
                let caption = cells.concat();
                add_block(&mut out, &format!("{}{caption}", block_escape(&caption)));
            } else {
                begin_block(&mut out);
                push_header(&mut out, cells.into_iter(), columns, "");
                has_header = true;
            }
        }
        out
    }

    /// For a cell or a note.
    fn on_one_line(&mut self, blocks: &[Block]) -> String {
        let mut pieces = Vec::new();
        for block in blocks {
            match block {
                Block::Heading { content, .. } | Block::Paragraph(content) => {
                    pieces.push(self.inlines(content))
                }
                Block::CodeBlock { text, .. } => pieces.push(text.clone()),
                Block::BlockQuote(inner) => pieces.push(self.on_one_line(inner)),
                Block::Table(table) => {
                    for slots in &table.grid {
                        let cells = slots.iter().filter_map(|slot| match slot {
                            CellSlot::Origin(cell) => Some(self.on_one_line(&cell.blocks)),
                            CellSlot::Covered { .. } => None,
                        });
                        pieces.push(cells.collect::<Vec<_>>().join(", ") + ";");
                    }
                }
                _ => pieces.push(self.block(block)),
            }
        }
        single_spaced(&pieces.join(" "))
    }

    fn inlines(&mut self, inlines: &[Inline]) -> String {
        let (mut out, mut struck) = (String::new(), String::new());
        for inline in inlines {
            if let Inline::Text { text, style } = inline
                && style.strike
            {
                struck.push_str(text);
                continue;
            }
            out.push_str(&struck_out(&take(&mut struck)));
            match inline {
                Inline::Text { text, .. } => out.push_str(text),
                Inline::Link { content, target } => self.link(content, target, &mut out),
                Inline::Image { alt, source } => {
                    let url =
                        if let ImageSource::External(url) = source { absolute(None, url) } else { None };
                    match (single_spaced(alt), url) {
                        (alt, _) if alt.is_empty() => {}
                        (alt, Some(url)) => {
                            out.push('!');
                            push_link(&mut out, &alt, &url);
                        }
                        (alt, None) => out.extend([" (Image: ", &alt, ") "]),
                    }
                }
                Inline::NoteRef(id) => {
                    if let Some((note, number)) = self.notes.get_mut(id.as_str()) {
                        let number = number.get_or_insert_with(|| {
                            self.cited.push(note);
                            self.cited.len()
                        });
                        out.push_str(&format!("[^{number}]"));
                    }
                }
                Inline::LineBreak => out.push('\n'),
                Inline::Math(tex) => out.extend(["$", &single_spaced(tex), "$"]),
                Inline::Checkbox(is_checked) => out.extend([checkbox_text(*is_checked), " "]),
                Inline::Anchor(_) => {}
            }
        }
        out + &struck_out(&struck)
    }

    fn link(&mut self, content: &[Inline], target: &LinkTarget, out: &mut String) {
        let words = self.inlines(content);
        let url = if let LinkTarget::External(url) = target { absolute(None, url) } else { None };
        match url {
            Some(url) if !words.trim().is_empty() => {
                out.extend(words.starts_with(' ').then_some(' '));
                push_link(out, &single_spaced(&words), &url);
                out.extend(words.ends_with(' ').then_some(' '));
            }
            // A book's footnote mark is a link to another place in it.
            _ if words.trim_start_matches('^').parse::<u16>().is_ok()
                && !out.ends_with(' ')
                && !out.is_empty() =>
            {
                out.extend(["[^", words.trim_start_matches('^'), "]"]);
            }
            _ => out.push_str(&words),
        }
    }
}
