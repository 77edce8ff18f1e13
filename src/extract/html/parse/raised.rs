//! Spells raised and lowered text so that it never joins its base: powers, indices, cents and footnotes.

use std::mem::{replace, take};

use super::seam::{Seam, opens_with_currency};
use super::stack::{Ending, TextContext};
use super::writer::BlockWriter;
use crate::base::is_cjk;
use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::look::Look;
use crate::extract::html::primitives::Extent;
use crate::extract::html::tag::Tag;

/// Longer text is words, not a mark.
const MARK_BYTES: usize = 32;
const ORDINAL_ENDINGS: [&str; 15] =
    ["st", "nd", "rd", "th", "er", "re", "ère", "ème", "й", "я", "е", "го", "м", "ый", "ой"];
/// Words that take a power, though they are longer than a variable's name.
const POWERED: [&str; 12] =
    ["sin", "cos", "tan", "log", "sec", "min", "mol", "inch", "meter", "metre", "chi", "сек"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    Above,
    Below,
    Cents,
    /// A footnote's mark, or the note itself folded into its sentence.
    Note,
    /// A link within the page that touches the word before it.
    Reference,
}

impl Position {
    pub fn of(tag: Tag, look: Look, attributes: &Attributes, writer: &BlockWriter) -> Option<Self> {
        Some(match tag {
            _ if look.contains(Look::NOTE) || attributes.is(Attribute::Role, "doc-noteref") => Self::Note,
            _ if look.contains(Look::CENTS) => Self::Cents,
            _ if tag == Tag::Superscript || look.contains(Look::RAISED) => Self::Above,
            _ if tag == Tag::Subscript || look.contains(Look::LOWERED) => Self::Below,
            Tag::Small if writer.touches_text() && writer.text.last().is_some_and(u8::is_ascii_digit) => {
                Self::Cents
            }
            Tag::Link if writer.touches_text() && attributes.get(Attribute::Href).contains(&b'#') => {
                Self::Reference
            }
            _ => return None,
        })
    }
}

/// Holds back an element's text, since its spelling depends on all of it.
#[derive(Debug)]
pub struct Raised {
    /// Of its element.
    pub depth: u16,
    position: Position,
    held: Vec<u8>,
    link: Option<Extent>,
    context: TextContext,
}

impl Raised {
    pub fn new(position: Position, depth: u16, context: TextContext) -> Self {
        Self { depth, position, held: Vec::new(), link: None, context }
    }

    /// Marks a power of a power.
    pub fn nest(&mut self, position: Position) {
        match position {
            _ if self.position == Position::Note
                || !self.held.last().is_some_and(u8::is_ascii_alphanumeric) => {}
            Position::Above => self.held.push(b'^'),
            Position::Below => self.held.push(b'_'),
            _ => {}
        }
    }

    /// Returns false, and takes nothing, if the text has grown too long for a mark.
    pub fn push(&mut self, piece: &[u8], context: &TextContext, writer: &mut BlockWriter) -> bool {
        if self.held.len() + piece.len() > MARK_BYTES * 8
            || self.held.trim_ascii().len() + piece.trim_ascii().len() > MARK_BYTES
        {
            return false;
        }
        if writer.link != self.link {
            if self.position == Position::Note
                && self.held.iter().filter(|it| !it.is_ascii_whitespace()).count() > 4
            {
                return false;
            }
            self.flush(writer);
        }
        (self.link, self.context) = (writer.link, *context);
        self.held.extend_from_slice(piece);
        true
    }

    /// Writes the text so far as ordinary words, those of a note in parentheses. Returns how they must end.
    pub fn spill(self, writer: &mut BlockWriter) -> Ending {
        let link = writer.link.take();
        let ending = match self.position {
            Position::Reference => Ending::Nothing,
            Position::Note if !writer.is_between_blocks() => {
                writer.write(b" (", &self.context);
                Ending::Parenthesis
            }
            _ => {
                writer.set_seam(Seam::Apart);
                Ending::Nothing
            }
        };
        writer.link = self.link;
        writer.write(
            if ending == Ending::Parenthesis { self.held.trim_ascii_start() } else { &self.held },
            &self.context,
        );
        writer.link = link;
        ending
    }

    pub fn flush(&mut self, writer: &mut BlockWriter) {
        let held = take(&mut self.held);
        let text = String::from_utf8_lossy(&held);
        let words = text.trim();
        let link = replace(&mut writer.link, self.link);
        if text.starts_with(char::is_whitespace) {
            writer.space();
        }
        if !words.is_empty() {
            self.write(words, writer);
        }
        if text.ends_with(char::is_whitespace) {
            writer.space();
        }
        writer.link = link;
    }

    fn write(&self, words: &str, writer: &mut BlockWriter) {
        if self.position == Position::Below && is_digits(words) && writer.lower_numerator() {
            return writer.attach(words, Seam::Word, &self.context);
        }
        let before = writer.last_words();
        let base = Base::of(&before, writer.touches_text());
        let is_linked = self.link.is_some() && writer.opens_link();
        let is_cents = words.len() == 2 && is_digits(words) && !is_linked && !writer.is_at_strike();
        let is_amount = self.position == Position::Cents || base.is_money || self.context.in_price;
        let can_be_cents = is_cents && matches!(self.position, Position::Above | Position::Cents);
        if can_be_cents && is_amount && base.is_whole_number() {
            writer.close_up();
            let point = if base.number.ends_with(['.', ',']) { "" } else { base.decimal_point() };
            return writer.attach(&format!("{point}{words}"), Seam::Word, &self.context);
        }
        let spelled = match self.position {
            _ if before.ends_with(['[', '(', '（', '【']) => None,
            Position::Cents => None,
            Position::Below => Some(lowered(words, &base)),
            Position::Reference => is_note_numbers(words).then(|| note(words)),
            Position::Note if is_mark(words) => Some(note(words)),
            Position::Note if !before.is_empty() && words.starts_with(char::is_alphanumeric) => {
                Some(format!(" ({words})"))
            }
            Position::Note => None,
            Position::Above if is_linked && is_mark(words) => Some(note(words)),
            Position::Above => Some(raised(words, &base)),
        };
        let Some(spelled) = spelled else {
            if words.starts_with(['.', ',']) {
                return writer.attach(words, Seam::None, &self.context);
            }
            return writer.write(words.as_bytes(), &self.context);
        };
        let after = match spelled.chars().next() {
            _ if spelled == "[" => Seam::None,
            Some('^' | '_' | '[' | ' ') => Seam::Word,
            Some('₀'..='₉') => Seam::Figure,
            _ => Seam::None,
        };
        let may_be_cents = can_be_cents && base.is_whole_number() && !matches!(base.number, "2" | "10");
        writer.attach(&spelled, after, &self.context);
        if self.position == Position::Above && is_digits(words) && !is_linked {
            writer.note_raised(spelled.len(), may_be_cents);
        }
    }
}

/// What stands before the raised text.
struct Base<'a> {
    /// The last character, if the raised text touches it.
    last: Option<char>,
    opens_block: bool,
    word: &'a str,
    number: &'a str,
    is_money: bool,
}

impl<'a> Base<'a> {
    fn of(before: &'a str, touches: bool) -> Self {
        let after = |rest: &str| before.get(rest.len()..).unwrap_or_default();
        let unnumbered = before.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.' || it == ',');
        let number = Some(after(unnumbered)).filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        let sign = unnumbered.trim_end().chars().next_back().map(String::from).unwrap_or_default();
        Self {
            last: before.chars().next_back().filter(|_| touches),
            opens_block: before.is_empty(),
            word: after(before.trim_end_matches(|it: char| it.is_alphabetic() && !is_cjk(it))),
            number: number.unwrap_or_default(),
            is_money: number.is_some() && opens_with_currency(sign.as_bytes()),
        }
    }

    fn is_whole_number(&self) -> bool {
        let mut groups = self.number.strip_suffix(['.', ',']).unwrap_or(self.number).split(['.', ',']);
        !self.number.is_empty() && groups.next().is_some() && groups.all(|group| group.len() == 3)
    }

    fn decimal_point(&self) -> &'static str {
        if self.number.contains('.') { "," } else { "." }
    }

    /// Whether these digits after it are likelier a power than a footnote's number.
    fn takes_power(&self, digits: &str) -> bool {
        let is_year =
            self.number.len() == 4 && self.number.parse().is_ok_and(|it: u32| (1500..2040).contains(&it));
        match self.last {
            Some('0'..='9') if matches!(self.number, "2" | "10") => !self.is_money,
            Some('0'..='9') => digits != "1" && !self.is_money && !is_year && !self.number.contains(','),
            Some(')' | '|' | '米' | '₀'..='₉') => digits != "1",
            _ => match self.word.chars().count() {
                0 => false,
                1 => true,
                2 => matches!(digits, "2" | "3" | "4"),
                _ => POWERED.contains(&self.word) && matches!(digits, "2" | "3"),
            },
        }
    }
}

fn raised(words: &str, base: &Base) -> String {
    let is_figure = base.last.is_some_and(|it| it.is_ascii_digit());
    let is_variable = base.last.is_some() && (1..=2).contains(&base.word.chars().count());
    let is_term = is_figure || is_variable || base.last == Some(')');
    match words {
        "TM" | "tm" => "™".into(),
        "SM" => "℠".into(),
        _ if ORDINAL_ENDINGS.contains(&words) && (is_figure || (is_variable && words == "th")) => {
            words.into()
        }
        _ if is_digits(words) && base.last.is_none() && !base.opens_block => scripted('^', words),
        _ if is_digits(words) && base.takes_power(words) => scripted('^', words),
        _ if is_note_numbers(words) => note(words),
        _ if words.starts_with(['-', '−', '–', '+']) && base.last.is_some_and(char::is_alphanumeric) => {
            scripted('^', words)
        }
        _ if !(words.starts_with(char::is_alphanumeric) || (is_term && words.starts_with('('))) => {
            words.into()
        }
        _ if is_term || words.ends_with(['+', '-', '−']) => scripted('^', words),
        _ if is_mark(words) => note(words),
        _ => format!(" {words}"),
    }
}

fn lowered(words: &str, base: &Base) -> String {
    match base.last {
        Some(last) if !words.contains(char::is_alphanumeric) || !(last.is_alphanumeric() || last == ')') => {
            words.into()
        }
        None => words.into(),
        // Search folds these to plain digits, so that CO₂ is found as CO2. After a figure they would join it.
        Some(last) if is_digits(words) && !last.is_numeric() => {
            words.chars().filter_map(|digit| char::from_u32('₀' as u32 + digit.to_digit(10)?)).collect()
        }
        Some(_) => scripted('_', words),
    }
}

fn scripted(sign: char, words: &str) -> String {
    let unsigned = words.trim_start_matches(['-', '−', '–', '+']).trim_end_matches(['+', '-', '−']);
    let is_enclosed = words.starts_with('(') && words.ends_with(')');
    if is_enclosed || unsigned.chars().all(|it| it.is_alphanumeric() || it == '.') {
        format!("{sign}{words}")
    } else {
        format!("{sign}({words})")
    }
}

fn note(words: &str) -> String {
    format!("[{words}]")
}

fn is_digits(words: &str) -> bool {
    words.bytes().all(|byte| byte.is_ascii_digit())
}

/// As in "3", "1,4" or "2–5".
fn is_note_numbers(words: &str) -> bool {
    let mut numbers = words.split([',', '-', '–', '，']).map(str::trim);
    numbers.all(|number| (1..=3).contains(&number.len()) && is_digits(number))
}

fn is_mark(words: &str) -> bool {
    let is_roman = words.len() <= 5 && words.bytes().all(|byte| b"ivx".contains(&byte));
    is_note_numbers(words)
        || is_roman
        || (words.chars().count() == 1 && words.starts_with(char::is_alphabetic))
}
