//! Finds a calendar date in a short text, as written by machines or in English, Russian or Chinese.

const SEARCHED_BYTES: usize = 200;

/// Each month's names, with the Russian in the genitive as dates have it.
const MONTHS: [[&str; 2]; 12] = [
    ["january", "января"],
    ["february", "февраля"],
    ["march", "марта"],
    ["april", "апреля"],
    ["may", "мая"],
    ["june", "июня"],
    ["july", "июля"],
    ["august", "августа"],
    ["september", "сентября"],
    ["october", "октября"],
    ["november", "ноября"],
    ["december", "декабря"],
];

/// The first date, as `YYYY-MM-DD`. Forms such as 01/02/2024, which countries read differently, give none.
pub fn find(text: &str) -> Option<String> {
    let text = text.get(..text.floor_char_boundary(SEARCHED_BYTES))?;
    if !text.contains(|it: char| it.is_ascii_digit()) {
        return None;
    }
    let text = text.to_lowercase();
    let words: Vec<&str> = text
        .split(|it: char| !matches!(it, '0'..='9' | 'a'..='z' | 'а'..='я'))
        .filter(|it| !it.is_empty())
        .collect();
    let compact = || match words.as_slice() {
        [digits, ..] if matches!(digits.len(), 8 | 12 | 14) => {
            format(year(digits.get(..4)?)?, digits.get(4..6)?.parse().ok()?, digits.get(6..8)?.parse().ok()?)
        }
        _ => None,
    };
    let spelled = words.array_windows().find_map(|&[first, second, third]| {
        if let Some(year) = year(first) {
            return format(year, second.parse().ok().or_else(|| month(second))?, day(third)?);
        }
        let year = year(third)?;
        match (month(first), month(second)) {
            (Some(month), _) => format(year, month, day(second)?),
            (_, Some(month)) => format(year, month, day(first)?),
            _ if text.contains(&[first, second, third].join(".")) => {
                format(year, second.parse().ok()?, day(first)?)
            }
            _ => None,
        }
    });
    spelled.or_else(compact)
}

fn year(word: &str) -> Option<u32> {
    word.trim_end_matches('г').parse().ok().filter(|year| (1900..2100).contains(year))
}

fn month(word: &str) -> Option<u32> {
    let is_named =
        |names: &[&str; 2]| word.chars().count() >= 3 && names.iter().any(|it| it.starts_with(word));
    MONTHS.iter().zip(1..).find(|(names, _)| is_named(names)).map(|(_, number)| number)
}

/// Allows an ordinal ending, or the time that follows in ISO 8601.
fn day(word: &str) -> Option<u32> {
    word.split(['t', 's', 'n', 'r']).next()?.parse().ok()
}

fn format(year: u32, month: u32, day: u32) -> Option<String> {
    let days = match month {
        2 => 28 + u32::from(year.is_multiple_of(4) && year != 1900),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day).then(|| format!("{year}-{month:02}-{day:02}"))
}
