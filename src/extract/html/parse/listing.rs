//! Collects a code listing as it is shown, however a highlighter has cut it up: one line to each line, with no
//! line numbers and no toolbar.

use std::mem::take;

use super::language::is_known;
use super::stack::{Element, TextContext};
use super::writer::BlockWriter;
use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::look::Look;
use crate::extract::html::primitives::Extent;
use crate::extract::html::tag::Tag;

/// Indentation and line numbers are looked for no further than this.
const MARGIN_BYTES: usize = 256;

/// A longer guess stands, since writing it again as text would hold it twice.
const REWRITTEN_BYTES: usize = 1 << 20;

const COPY_LABELS: [&str; 4] = ["Copy code", "Copy to clipboard", "复制代码", "Копировать код"];

/// Why an element is taken for a listing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    Certain,
    /// It is one if it has several lines.
    Styled,
    /// It is one if it has several lines that look like code.
    Named,
}

impl Evidence {
    /// `parent` is the block around the element.
    pub fn of(tag: Tag, look: Look, parent: Tag, attributes: &Attributes) -> Option<Self> {
        let is_code = look.intersects(Look::CODE | Look::CODE_WORD | Look::MONOSPACE);
        match tag {
            Tag::Preformatted => Some(Self::Certain),
            Tag::Division | Tag::Table | Tag::Code if look.contains(Look::LISTING) => Some(Self::Certain),
            Tag::Table => (is_code && attributes.has(Attribute::Language)).then_some(Self::Certain),
            Tag::Code if look.intersects(Look::KEEPS_LINES | Look::BLOCK | Look::CODE) => Some(Self::Styled),
            Tag::Code if parent == Tag::Paragraph => Some(Self::Named),
            Tag::Code => {
                (parent == Tag::Quote || !(parent.is_prose() || parent.is_cell())).then_some(Self::Styled)
            }
            Tag::Division | Tag::Section | Tag::Paragraph | Tag::Inline => {
                if look.contains(Look::KEEPS_LINES) && is_code {
                    Some(Self::Styled)
                } else {
                    (tag != Tag::Inline && look.intersects(Look::UNWRAPPED | Look::CODE))
                        .then_some(Self::Named)
                }
            }
            _ => None,
        }
    }
}

/// What ended the last line, where a line end in the source may repeat it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Ended {
    #[default]
    No,
    ByElement,
    ByBreak,
}

#[derive(Debug)]
pub struct Listing {
    /// Of its element.
    pub depth: u16,
    pub evidence: Evidence,
    pub language: Extent,
    /// Whether it stood in a hidden tab, where it may be a copy of the one that is shown.
    pub was_hidden: bool,
    /// Whether it stands where a table or a flex row would hold the next listing's line numbers.
    pub may_be_gutter: bool,
    root: Tag,
    context: TextContext,
    start: usize,
    /// White space from here on may be the source's own indentation between two blocks.
    settled: usize,
    ended: Ended,
    has_breaks: bool,
    /// Where a "1" stands that is a line number if code follows it directly.
    doubted: Option<usize>,
    /// The last line number that was taken out, and where it stood.
    numbered: Option<(u32, usize)>,
    opened_since_number: bool,
    /// Where the last long element began.
    long_start: Option<usize>,
}

impl Listing {
    pub fn begin(element: &Element, depth: u16, evidence: Evidence, writer: &mut BlockWriter) -> Self {
        let start = writer.begin_code();
        Self {
            depth,
            evidence,
            language: Extent::default(),
            was_hidden: false,
            may_be_gutter: false,
            root: element.tag,
            context: element.context,
            start,
            settled: start,
            ended: Ended::No,
            has_breaks: false,
            doubted: None,
            numbered: None,
            opened_since_number: false,
            long_start: None,
        }
    }

    /// Whether such an element shows that the listing was a wrapper or ordinary text after all.
    pub fn is_refuted_by(&self, tag: Tag) -> bool {
        let fits = matches!(
            tag,
            Tag::Inline
                | Tag::Bold
                | Tag::Break
                | Tag::Division
                | Tag::Button
                | Tag::Svg
                | Tag::Ignored
                | Tag::OrderedList
                | Tag::Item
        );
        self.evidence != Evidence::Certain && !fits
    }

    pub fn write(&mut self, piece: &[u8], writer: &mut BlockWriter) {
        let repeats_end = take(&mut self.ended) != Ended::No;
        let mut rest = piece.strip_prefix(b"\n").filter(|_| repeats_end).unwrap_or(piece);
        if let Some(start) = self.doubted.take()
            && rest.first().is_some_and(|byte| byte.is_ascii_alphabetic() || b"#<$@{".contains(byte))
            && writer.text.last() == Some(&b'1')
        {
            self.remove_number(1, start, writer);
        }
        let is_odd = |byte: &u8| matches!(byte, 0..=8 | 11..=31 | 0xc2 | 0xe2);
        while let Some((run, odd)) = rest.iter().position(is_odd).and_then(|at| rest.split_at_checked(at)) {
            writer.text.extend_from_slice(run);
            // Pages indent with no-break spaces, which no compiler takes, and fill empty lines with zero-width ones.
            let (kept, tail) = match odd {
                [0xc2, 0xa0, tail @ ..] => (Some(b' '), tail),
                [0xe2, 0x80, 0x8b, tail @ ..] | [0..=31, tail @ ..] => (None, tail),
                [byte, tail @ ..] => (Some(*byte), tail),
                [] => (None, odd),
            };
            writer.text.extend(kept);
            rest = tail;
        }
        writer.text.extend_from_slice(rest);
    }

    pub fn line_break(&mut self, writer: &mut BlockWriter) {
        if take(&mut self.ended) != Ended::ByElement {
            writer.text.push(b'\n');
        }
        if self.root != Tag::Preformatted {
            self.ended = Ended::ByBreak;
        }
        (self.settled, self.has_breaks, self.doubted) = (writer.text.len(), true, None);
    }

    pub fn open(&mut self, element: &mut Element, attributes: &Attributes, writer: &mut BlockWriter) {
        let (tag, in_line) = (element.tag, element.context.in_line);
        self.opened_since_number = true;
        element.context.hidden = tag == Tag::Button || is_toolbar(tag, attributes);
        if element.context.hidden {
            return;
        }
        if in_line || tag == Tag::Code {
            element.look -= Look::LINE;
        } else if attributes.has(Attribute::Line)
            || (tag == Tag::Inline && element.look.contains(Look::BLOCK))
        {
            element.look |= Look::LINE;
        }
        let is_line = element.look.contains(Look::LINE);
        if tag.is_block() {
            if let Some(start) = self.doubted.take() {
                self.remove_number(1, start, writer);
            }
            let between = writer.since(self.settled);
            if between.trim_ascii_start().is_empty() && between.contains(&b'\n') {
                writer.truncate(self.settled);
            }
        }
        if is_line || (tag.is_block() && !tag.is_cell() && !in_line) {
            self.end_line(writer);
            self.has_breaks = true;
        }
        if is_line {
            (element.context.in_line, self.evidence) = (true, Evidence::Certain);
        }
        match tag {
            Tag::Superscript if writer.text.last().is_some_and(u8::is_ascii_alphanumeric) => {
                writer.text.push(b'^')
            }
            Tag::Subscript if writer.text.last().is_some_and(u8::is_ascii_digit) => writer.text.push(b'_'),
            _ => {}
        }
        if is_line || tag.is_block() {
            (self.settled, self.ended) = (writer.text.len(), Ended::No);
        }
    }

    /// Takes out a first line that only names the language, when the code's own element opens after it.
    pub fn take_label(
        &mut self,
        code: &Element,
        language: &str,
        writer: &mut BlockWriter,
    ) -> Option<Vec<u8>> {
        let opens_code = code.tag == Tag::Code || code.look.contains(Look::LISTING);
        let written = Some(writer.since(self.start)).filter(|it| opens_code && it.len() <= MARGIN_BYTES)?;
        let label = written.trim_ascii();
        let is_apart = written.trim_ascii_start().contains(&b'\n') || code.look.contains(Look::LANGUAGE);
        let is_label =
            is_known(label) || (!label.is_empty() && label.eq_ignore_ascii_case(language.as_bytes()));
        let label = (is_apart && is_label).then(|| label.to_ascii_lowercase())?;
        writer.truncate(self.start);
        self.settled = self.start;
        Some(label)
    }

    pub fn close(&mut self, element: &Element, parent: Look, writer: &mut BlockWriter) {
        let (tag, start) = (element.tag, (element.text_start as usize).max(self.start));
        let is_line = element.look.contains(Look::LINE);
        if !is_line && tag != Tag::Code && self.take_gutter(element, parent, start, writer) {
            return;
        }
        if !element.context.in_line && COPY_LABELS.iter().any(|it| it.as_bytes() == writer.since(start)) {
            return writer.truncate(start);
        }
        if !(is_line || tag.is_block()) {
            return;
        }
        let own = writer.since(start);
        let (is_empty, is_blank) = (own.is_empty(), own.len() <= MARGIN_BYTES && own.trim_ascii().is_empty());
        if is_line || !(tag.is_cell() || element.context.in_line) {
            let was_numbered = self.opened_since_number && self.numbered.is_some_and(|(_, at)| at == start);
            let holds_line = is_line || was_numbered || tag == Tag::Row || tag.is_prose();
            let had_end = own.ends_with(b"\n");
            if is_blank && (holds_line || !is_empty) {
                writer.truncate(start);
                writer.text.push(b'\n');
            } else {
                self.end_line(writer);
            }
            self.ended = if had_end || tag.is_block() { Ended::No } else { Ended::ByElement };
            self.doubted = None;
        }
        self.settled = writer.text.len();
    }

    /// Takes out the element's text if that is a line's number or a column of them.
    fn take_gutter(
        &mut self,
        element: &Element,
        parent: Look,
        start: usize,
        writer: &mut BlockWriter,
    ) -> bool {
        let (look, tag, own) = (element.look, element.tag, writer.since(start));
        // What holds a long element that was no gutter is none either, and need not be read again.
        let is_seen =
            own.len() > MARGIN_BYTES && self.long_start.replace(start).is_some_and(|inner| inner >= start);
        if is_seen || !own.trim_ascii_start().first().is_some_and(u8::is_ascii_digit) {
            return false;
        }
        let is_named = look.contains(Look::GUTTER) || look.contains(Look::LINE_WORD | Look::NUMBER_WORD);
        let is_column = tag.is_cell() || tag == Tag::List;
        let may_be_several = is_named || is_column;
        let Some((first, count)) = (may_be_several || own.len() <= 16).then(|| counting(own)).flatten()
        else {
            return false;
        };
        let before = writer.text.get(self.start..start).unwrap_or_default();
        let opens_line = before.last().is_none_or(|&byte| byte == b'\n')
            && self.numbered.is_none_or(|(_, at)| at != start)
            && count == 1;
        let is_next = self.numbered.is_some_and(|(last, _)| last.checked_add(1) == Some(first));
        let is_set_apart = look.contains(Look::BOXED)
            || (tag.is_block() && (element.context.in_line || parent.contains(Look::SPREADS)));
        let is_first = first == 1 && before.len() <= MARGIN_BYTES && before.trim_ascii().is_empty();
        if is_named || (is_column && count > 1) || (opens_line && (is_next || (is_first && is_set_apart))) {
            self.remove_number(if count == 1 { first } else { u32::MAX }, start, writer);
            return true;
        }
        if is_first && count == 1 && (tag.is_cell() || !tag.is_block()) {
            self.doubted = Some(start);
        }
        false
    }

    fn remove_number(&mut self, number: u32, start: usize, writer: &mut BlockWriter) {
        writer.truncate(start);
        (self.numbered, self.long_start) = (Some((number, start)), None);
        (self.settled, self.opened_since_number) = (start, false);
    }

    /// Ends the line, unless that would leave an empty one.
    fn end_line(&self, writer: &mut BlockWriter) {
        let written = writer.since(self.start);
        let indent = written.iter().rev().take(MARGIN_BYTES).take_while(|byte| b" \t".contains(byte)).count();
        match written.iter().rev().nth(indent) {
            None | Some(b'\n') => writer.truncate(writer.text.len() - indent),
            Some(_) => writer.text.push(b'\n'),
        }
    }

    pub fn finish(self, writer: &mut BlockWriter) {
        let code = writer.since(self.start).trim_ascii();
        let lines = || memchr::memchr_iter(b'\n', code).count() + 1;
        let is_listing = match (self.evidence, self.root) {
            (Evidence::Certain, _) => true,
            _ if lines() == 1 => self.root.is_block() && !self.language.is_empty(),
            (Evidence::Styled, _) => true,
            (Evidence::Named, Tag::Code) => self.has_breaks || lines() > 2,
            (Evidence::Named, _) => !self.language.is_empty() || looks_like_code(code, lines()),
        };
        if !is_listing {
            return self.write_as_text(writer);
        }
        let is_gutter =
            self.may_be_gutter && counting(code).is_some_and(|(first, count)| first == 1 || count > 1);
        if is_gutter || (self.was_hidden && writer.last_code().is_some_and(|last| last.trim_ascii() == code))
        {
            writer.truncate(self.start);
        } else {
            writer.end_code(self.start, self.language, &self.context);
        }
    }

    pub fn write_as_text(self, writer: &mut BlockWriter) {
        if writer.since(self.start).len() > REWRITTEN_BYTES {
            return writer.end_code(self.start, self.language, &self.context);
        }
        let context = TextContext { code: self.root == Tag::Code || self.context.code, ..self.context };
        let text = writer.since(self.start).to_vec();
        writer.truncate(self.start);
        for (index, line) in text.split(|&byte| byte == b'\n').enumerate() {
            match index {
                0 => {}
                _ if self.has_breaks || context.keeps_lines => writer.break_line(1),
                _ => writer.space(),
            }
            writer.write(line, &context);
        }
    }
}

/// The first number and the count, if the text is nothing but numbers that count upwards.
fn counting(text: &[u8]) -> Option<(u32, u32)> {
    let words = text.split(|byte| b" \t\n.:|".contains(byte)).filter(|word| !word.is_empty());
    let mut numbers = words.map(|word| str::from_utf8(word).ok()?.parse::<u32>().ok());
    let first = numbers.next()??;
    let count =
        numbers.try_fold(1, |count, number| (number? == first.checked_add(count)?).then_some(count + 1))?;
    Some((first, count))
}

fn looks_like_code(text: &[u8], lines: usize) -> bool {
    let signs = text.iter().filter(|byte| b"=(){}[];$<>/\\|_#-".contains(byte)).count();
    signs * 60 >= text.len() || (signs > 0 && text.len() <= lines * 60)
}

/// A header or a copy button that sits inside the listing's own element.
fn is_toolbar(tag: Tag, attributes: &Attributes) -> bool {
    let is_named = |name: &[u8]| {
        let mut words = name.split(|byte| b"-_".contains(byte));
        let is_control = match words.next_back() {
            Some(b"header" | b"toolbar") => tag.is_block(),
            Some(b"copy" | b"button" | b"btn" | b"clipboard") => true,
            _ => false,
        };
        is_control && !words.any(|word| matches!(word, b"with" | b"has" | b"no"))
    };
    let is_wrapper_or_token = matches!(tag, Tag::Code | Tag::Preformatted)
        || attributes.get(Attribute::Class).starts_with(b"token");
    !is_wrapper_or_token && attributes.words(Attribute::Class).any(is_named)
}
