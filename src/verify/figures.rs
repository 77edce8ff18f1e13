//! Reads the figures in a text, each with every value that its spelling may stand for.

use crate::base::{
    char_at, char_before, han_digit, han_scale, month, run_end, run_start, slice, word_scale, word_value,
};
use crate::rank::{continues_word, folded, narrow};

/// Values are exact, in billionths.
const DECIMALS: u32 = 9;
const ONE: u128 = 10_u128.pow(DECIMALS);
const PERCENT_WORDS: [&str; 7] = ["%", "percent", "per cent", "pct", "процент", "п.п", "个百分点"];
const RANGE_WORDS: [&str; 11] = ["-", "–", "—", "~", "to", "and", "or", "до", "и", "到", "至"];
/// Units that begin with a character for a scale: kilogram, kilometre, percentage and so on.
const HAN_UNITS: [&str; 7] = ["千克", "千米", "千瓦", "千卡", "千焦", "千兆", "百分"];

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Interpretation {
    Value(u128),
    /// A version, an address, or digits too many for a value.
    Spelling(String),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Form {
    #[default]
    Digits,
    /// Digits that may be a month, as in 2024-03 or 3月.
    DatePart,
    Words,
    /// `dated` when a day or a year stands beside it.
    Month {
        dated: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Figure {
    pub readings: Vec<Interpretation>,
    pub form: Form,
    pub is_percent: bool,
    /// The number of decimals, when the figure follows a name: Python 3.10 is not Python 3.1.
    pub version_decimals: Option<usize>,
}

pub fn figures(text: &str) -> Vec<Figure> {
    // The Chinese comma parts clauses, unless the digits are full-width too.
    let has_wide_digits = text.contains(|c| matches!(c, '０'..='９'));
    let text: String =
        text.chars().map(|c| if c == '，' && !has_wide_digits { c } else { narrow(c) }).collect();
    let mut reader = FigureReader { text: &text, at: 0, found: Vec::new(), previous_end: 0 };
    while let Some(c) = char_at(&text, reader.at) {
        if c.is_ascii_digit() {
            reader.digits();
        } else if han_digit(c).or(han_scale(c)).is_some() {
            reader.han_numeral();
        } else if is_letter(c) {
            reader.words();
        } else {
            reader.at += c.len_utf8();
        }
    }
    reader.found
}

fn is_letter(c: char) -> bool {
    continues_word(c) && !c.is_ascii_digit()
}

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}')
}

fn decimal(whole: &str, fraction: &str) -> Option<u128> {
    let missing = DECIMALS.checked_sub(u32::try_from(fraction.len()).ok()?)?;
    format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(10_u128.pow(missing))
}

fn scaled(value: u128, power: u32) -> u128 {
    value.saturating_mul(10_u128.saturating_pow(power))
}

/// What digits with commas and points may be worth: 1,500 is 1500 to some and 1.5 to others.
fn values(number: &str) -> Vec<u128> {
    let value = |(point, separator): (char, char)| {
        let (whole, fraction) = number.split_once(point).unwrap_or((number, ""));
        let groups: Vec<&str> = whole.split(separator).collect();
        let is_grouped = match groups.as_slice() {
            [first, middle @ .., last] => {
                // India groups by twos above the thousands.
                let is_group = |group: &&str| group.len() == 3 || (group.len() == 2 && separator == ',');
                first.len() <= 3 && !first.starts_with('0') && last.len() == 3 && middle.iter().all(is_group)
            }
            _ => true,
        };
        decimal(&groups.concat(), fraction).filter(|_| is_grouped)
    };
    [('.', ','), (',', '.')].into_iter().filter_map(value).collect()
}

/// Adds up a number that comes in parts, such as "two million five hundred" or 1万2千.
#[derive(Default)]
struct Sum {
    /// Finished parts, and the power of ten that each ends on.
    parts: Vec<(u128, u32)>,
    pending: Option<u128>,
}

impl Sum {
    fn scale(&mut self, power: u32) {
        let mut value = self.pending.take();
        while let Some((part, _)) = self.parts.pop_if(|(_, smaller)| *smaller < power) {
            value = Some(part.saturating_add(value.unwrap_or(0)));
        }
        self.parts.push((scaled(value.unwrap_or(ONE), power), power));
    }

    fn total(&self) -> u128 {
        self.parts.iter().fold(self.pending.unwrap_or(0), |total, (part, _)| total.saturating_add(*part))
    }
}

struct FigureReader<'a> {
    text: &'a str,
    at: usize,
    found: Vec<Figure>,
    previous_end: usize,
}

impl<'a> FigureReader<'a> {
    fn rest(&self) -> &'a str {
        slice(self.text, self.at..)
    }

    fn take(&mut self, belongs: impl FnMut(char) -> bool) -> &'a str {
        let start = self.at;
        self.at = run_end(self.text, start, belongs);
        slice(self.text, start..self.at)
    }

    /// The next word, folded, after at most one space or hyphen, and where it ends.
    fn peek_word(&self) -> (String, usize) {
        let gap = char_at(self.text, self.at).filter(|&c| is_space(c) || c == '-').map_or(0, char::len_utf8);
        let end = run_end(self.text, self.at + gap, is_letter);
        (folded(slice(self.text, self.at + gap..end)).collect(), end)
    }

    /// Takes digits and the separators between them. Spaces between thousands are left out.
    fn number(&mut self) -> String {
        let mut number = self.take(|c| c.is_ascii_digit()).to_owned();
        let mut may_group = number.len() <= 3;
        while let Some(separator) = char_at(self.text, self.at) {
            let from = self.at + separator.len_utf8();
            let group = slice(self.text, from..run_end(self.text, from, |c| c.is_ascii_digit()));
            if matches!(separator, '.' | ',') && !group.is_empty() {
                number.push(separator);
                may_group = false;
            } else if !(may_group && group.len() == 3 && (is_space(separator) || "'’_".contains(separator)))
            {
                break;
            }
            number.push_str(group);
            self.at = from + group.len();
        }
        number
    }

    fn digits(&mut self) {
        let start = self.at;
        let number = self.number();
        let values = values(&number);
        if values.is_empty() {
            return self.compound(&number);
        }
        let end = self.at;
        let powers = self.powers();
        let mut readings: Vec<u128> =
            values.iter().flat_map(|&value| powers.iter().map(move |&power| scaled(value, power))).collect();
        if self.at == end && self.han_scale_ahead() {
            let after_digits = run_end(self.text, end, is_space);
            for value in &mut readings {
                self.at = after_digits;
                *value = self.han_sum(Some(*value));
            }
        }
        let before = slice(self.text, ..start);
        let in_date =
            before.strip_suffix(['-', '/']).is_some_and(|s| s.ends_with(|c: char| c.is_ascii_digit()))
                || self.rest().starts_with('/')
                || self.rest().trim_start_matches(is_space).starts_with('月');
        let name_end = run_start(self.text, start, is_space);
        let name = slice(self.text, run_start(self.text, name_end, is_letter)..name_end);
        let is_version = name.starts_with(char::is_uppercase) || matches!(name, "v" | "version" | "версии");
        let form = if in_date { Form::DatePart } else { Form::Digits };
        let version_decimals = number.split_once('.').filter(|_| is_version).map(|(_, digits)| digits.len());
        let figure = Figure { form, version_decimals, ..Figure::default() };
        // In "3 to 5 million" the scale belongs to both.
        let factor = values.first().zip(readings.last()).and_then(|(bare, full)| full.checked_div(*bare));
        self.push(start, readings, factor.unwrap_or(1), figure);
    }

    /// Digits that are no single number: a date with points, a list with commas, or a version.
    fn compound(&mut self, number: &str) {
        let lengths: Vec<usize> = number.split('.').map(str::len).collect();
        let is_date = matches!(lengths.as_slice(), [1 | 2, 2, 4] | [4, 2, 2]) && !number.contains(',');
        for part in number.split(if is_date { '.' } else { ',' }) {
            let value = values(part).first().copied().map(Interpretation::Value);
            let reading = value.unwrap_or_else(|| Interpretation::Spelling(part.to_owned()));
            let form = if is_date { Form::DatePart } else { Form::Digits };
            self.found.push(Figure { readings: vec![reading], form, ..Figure::default() });
        }
    }

    /// Takes a scale such as "million" or "k", and returns the powers of ten it may mean.
    fn powers(&mut self) -> Vec<u32> {
        let (word, end) = self.peek_word();
        let powers = match (word_scale(&word), slice(self.text, self.at..end)) {
            (Some(power), _) => vec![power],
            (_, "k" | "K") => vec![3],
            (_, "M") => vec![6],
            // Metres or millions.
            (_, "m") => vec![0, 6],
            (_, "B" | "b") => vec![9],
            (_, "T") => vec![12],
            _ => return vec![0],
        };
        self.at = end;
        powers
    }

    fn han_scale_ahead(&self) -> bool {
        let rest = self.rest().trim_start_matches(is_space).trim_start_matches(['多', '余']);
        rest.starts_with(|c| han_scale(c).is_some()) && !HAN_UNITS.iter().any(|unit| rest.starts_with(unit))
    }

    fn han_numeral(&mut self) {
        let start = self.at;
        if let Some(rest) = self.rest().strip_prefix("百分之") {
            self.at = self.text.len() - rest.len();
            return;
        }
        let mut value = self.han_sum(None);
        if self.at == start {
            self.at = self.text.ceil_char_boundary(start + 1);
            return;
        }
        if self.rest().strip_prefix('点').is_some_and(|rest| rest.starts_with(|c| han_digit(c).is_some())) {
            self.at += '点'.len_utf8();
            let decimals = self.take(|c| han_digit(c).is_some()).chars().filter_map(han_digit);
            let decimals: String = decimals.filter_map(|digit| char::from_digit(digit, 10)).collect();
            value = self.han_sum(Some(value.saturating_add(decimal("0", &decimals).unwrap_or(0))));
        }
        let form = if self.rest().starts_with('月') { Form::Month { dated: false } } else { Form::Words };
        self.push(start, vec![value], 1, Figure { form, ..Figure::default() });
    }

    /// Takes Chinese numerals, which digits may be mixed into.
    fn han_sum(&mut self, pending: Option<u128>) -> u128 {
        let mut sum = Sum { parts: Vec::new(), pending };
        while let Some(c) = char_at(self.text, self.at) {
            if c.is_ascii_digit() && sum.pending.is_none() && !sum.parts.is_empty() {
                let start = self.at;
                sum.pending = values(&self.number()).first().copied();
                if sum.pending.is_some() {
                    continue;
                }
                self.at = start;
                break;
            } else if let Some(digit) = han_digit(c) {
                sum.pending =
                    Some(scaled(sum.pending.unwrap_or(0), 1).saturating_add(u128::from(digit) * ONE));
            } else if !self.han_scale_ahead() || is_space(c) {
                break;
            } else if let Some(power) = han_scale(c) {
                sum.scale(power);
            }
            self.at += c.len_utf8();
        }
        sum.total()
    }

    fn words(&mut self) {
        let start = self.at;
        let (first, first_end) = self.peek_word();
        let mut sum = Sum::default();
        loop {
            let (word, end) = self.peek_word();
            // "Twenty five" is one number, "five twenty" two.
            let fits = |value: &u32| {
                let place = if *value < 10 { 10 } else { 100 } * ONE;
                sum.pending.is_none_or(|pending| {
                    pending >= 20 * ONE && pending.is_multiple_of(place) && *value < 100
                })
            };
            if let Some(value) = word_value(&word).filter(fits) {
                sum.pending = Some(sum.pending.unwrap_or(0) + u128::from(value) * ONE);
            } else if let Some(power) = word_scale(&word) {
                sum.scale(power);
            } else if self.at == start && matches!(word.as_str(), "полтора" | "полторы" | "полутора" | "half")
            {
                sum.pending = Some(if word == "half" { ONE / 2 } else { ONE * 3 / 2 });
            } else if !((word == "and" && sum.parts.last().is_some_and(|part| part.1 == 2))
                || (word == "a" && sum.pending == Some(ONE / 2)))
            {
                break;
            }
            self.at = end;
        }
        if self.at > start {
            return self.push(start, vec![sum.total()], 1, Figure { form: Form::Words, ..Figure::default() });
        }
        self.at = first_end;
        // Without a capital, "may" and "march" are verbs.
        let is_lowercase = slice(self.text, start..).starts_with(|c: char| c.is_ascii_lowercase());
        if let Some(month) = month(&first).filter(|_| !is_lowercase) {
            let before = char_before(self.text, run_start(self.text, start, is_space));
            let after = char_at(self.text, run_end(self.text, self.at, is_space));
            let dated = [before, after].into_iter().flatten().any(|c| c.is_ascii_digit());
            let readings = vec![Interpretation::Value(u128::from(month) * ONE)];
            self.found.push(Figure { readings, form: Form::Month { dated }, ..Figure::default() });
        }
    }

    /// Records a figure. If it ends a range, the range's start shares its scale and percent sign.
    fn push(&mut self, start: usize, values: Vec<u128>, factor: u128, mut figure: Figure) {
        let after = self.rest().trim_start_matches(is_space);
        figure.is_percent = PERCENT_WORDS.iter().any(|word| after.starts_with(word))
            || slice(self.text, ..start).ends_with("百分之");
        let between =
            slice(self.text, self.previous_end..start).trim_matches(|c| is_space(c) || "$€£¥".contains(c));
        if let Some(previous) = self.found.last_mut().filter(|_| RANGE_WORDS.contains(&between)) {
            previous.is_percent |= figure.is_percent;
            if let Some(&Interpretation::Value(value)) = previous.readings.first() {
                previous.readings.push(Interpretation::Value(value.saturating_mul(factor)));
            }
        }
        figure.readings = values.into_iter().map(Interpretation::Value).collect();
        self.found.push(figure);
        self.previous_end = self.at;
    }
}
