//! Finds a calendar date in a short text, as written by machines or in English, Russian or Chinese.

use jiff::civil::Date;

use super::language::is_among;
use super::number_words::month;

const SEARCHED_BYTES: usize = 200;

/// Words that own the number after them.
const LABELS: &str =
    "chapter comments episode issue no number page part top v version vol volume версия выпуск номер";

/// A run of letters and digits, with all that follows it and the marks that stand before it.
#[derive(Clone, Copy, Default)]
struct DateWord<'a> {
    gap: &'a str,
    text: &'a str,
    rest: &'a str,
}

/// The first date, as `YYYY-MM-DD`. Forms such as 01/02/2024, which countries read differently, give none.
pub fn find(text: &str) -> Option<String> {
    search(text, false)
}

/// The first date in an address's path, where a number may also open a title, as in `/2019/05/10-best-canals`.
pub fn in_path(path: &str) -> Option<String> {
    search(path, true)
}

fn search(text: &str, is_path: bool) -> Option<String> {
    let text = text.get(..text.floor_char_boundary(SEARCHED_BYTES))?;
    if !text.contains(|it: char| it.is_ascii_digit()) {
        return None;
    }
    let text = text.to_lowercase();
    let words = words(&text);
    let compact = || {
        let digits = words.get(1).map(|word| word.text).filter(|it| matches!(it.len(), 8 | 12 | 14))?;
        format(year(digits.get(..4)?)?, digits.get(4..6)?.parse().ok()?, digits.get(6..8)?.parse().ok()?)
    };
    let spelled = words.array_windows().find_map(|&[before, first, second, third]| {
        let is_joint = |word: DateWord| matches!(word.gap.trim(), "" | "-" | "_" | "/" | ".");
        if let Some(year) = year(first.text) {
            let month = second.text.parse().ok().or_else(|| month(second.text))?;
            let day = day(third.text).filter(|_| ends_date([first, second, third], is_path))?;
            return format(year, month, day);
        }
        let year =
            year(third.text).filter(|_| is_joint(second) && (is_joint(third) || third.gap.trim() == ","))?;
        if let Some(month) = month(first.text) {
            return format(year, month, day(second.text)?);
        }
        let is_dotted = second.gap == "." && third.gap == ".";
        let month = month(second.text).or_else(|| second.text.parse().ok().filter(|_| is_dotted))?;
        format(year, month, day(first.text).filter(|_| opens_date(before, first, is_path))?)
    });
    spelled.or_else(compact)
}

/// Starts with an empty word, so that every other has one before it.
fn words(mut rest: &str) -> Vec<DateWord<'_>> {
    let is_letter = |it: char| matches!(it, '0'..='9' | 'a'..='z' | 'а'..='я');
    let mut words = vec![DateWord::default()];
    while let Some(start) = rest.find(is_letter) {
        let (gap, after) = rest.split_at(start);
        let text;
        (text, rest) = after.split_at(after.find(|it| !is_letter(it)).unwrap_or(after.len()));
        words.push(DateWord { gap, text, rest });
    }
    words
}

/// Whether a number before a month is its day, and not the end of something else, as in "Issue 12 May 2019".
fn opens_date(before: DateWord, day: DateWord, is_path: bool) -> bool {
    let follows_number =
        before.text.ends_with(|it: char| it.is_ascii_digit()) && matches!(day.gap, ":" | "." | ",");
    let is_labelled = is_among(LABELS, before.text) && matches!(day.gap.trim(), "" | "." | ":");
    match is_path {
        true => day.gap.ends_with('/'),
        false => !follows_number && !is_labelled && !day.gap.trim_end().ends_with(['#', '№']),
    }
}

/// Whether a number after a year and a month is the day, and not the start of something else.
fn ends_date([year, month, day]: [DateWord; 3], is_path: bool) -> bool {
    let joints = [month.gap.trim(), day.gap.trim()];
    let is_named = month.text.starts_with(char::is_alphabetic);
    let mut next = day.rest.chars();
    let is_whole = match (next.next(), next.next()) {
        (Some(':' | '.' | ','), Some('0'..='9')) if is_path => false,
        (Some(':'), Some('0'..='9')) => joints[0] == joints[1] && !joints[1].is_empty(),
        (Some('-' | '_' | '+' | '%'), Some(after)) if is_path || after.is_alphabetic() => {
            !joints.contains(&"/")
        }
        (Some(' '), Some(after)) if after.is_alphabetic() => !joints[1].is_empty(),
        _ => true,
    };
    let is_joint = |it| matches!(it, "-" | "_" | "/" | ".") || (is_named && matches!(it, "" | ","));
    match joints {
        ["年", "月"] | ["년", "월"] => day.rest.trim_start().starts_with(['日', '号', '號', '일']),
        ["/", _] if is_path && !year.gap.ends_with('/') => false,
        _ => is_whole && joints.into_iter().all(is_joint),
    }
}

fn year(word: &str) -> Option<u32> {
    word.trim_end_matches('г').parse().ok().filter(|year| (1900..2100).contains(year))
}

/// Allows an ordinal ending, or the time that follows in ISO 8601.
fn day(word: &str) -> Option<u32> {
    let (digits, ending) = word.split_at(word.find(|it: char| !it.is_ascii_digit()).unwrap_or(word.len()));
    let is_time =
        ending.strip_prefix('t').is_some_and(|time| time.starts_with(|it: char| it.is_ascii_digit()));
    digits.parse().ok().filter(|_| is_time || matches!(ending, "" | "st" | "nd" | "rd" | "th"))
}

fn format(year: u32, month: u32, day: u32) -> Option<String> {
    Some(Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gives_a_date_only_from_numbers_of_its_own() {
        for path in [
            "/2019/05/10/best-canals",
            "/2019/05/10",
            "/2019/05/10.html",
            "/blog/2019-05-10-best-canals",
            "/2019-05/10/content_1.htm",
            "/gn/2019/05-10/8833.shtml",
            "/2019/may/10/canals",
            "/10-may-2019/canals",
            "/20190510/canals",
        ] {
            assert_eq!(in_path(path).as_deref(), Some("2019-05-10"), "{path}");
        }
        for path in [
            "/2019/05/10-best-canals",
            "/2019/05/10_best",
            "/2019/05/10things",
            "/2019/05/10%20best",
            "/2019/05/24-7-support",
            "/2019/05/3.5-inch-disks",
            "/2019/may/10-best",
            "/2019/10-5-star-hotels",
            "/budget-2019/05/10",
            "/windows-10-may-2019-update",
        ] {
            assert_eq!(in_path(path), None, "{path}");
        }
    }

    #[test]
    fn a_byline_gives_a_date_only_from_numbers_of_its_own() {
        for text in [
            "Fri, 10 May 2019 08:00:00 GMT",
            "Issue 12, 10 May 2019",
            "12:30 10.05.2019",
            "May 10th, 2019 · 5 min read",
            "2019-05-10 by Ann",
            "2019-05-10T08:00:00Z",
            "2019 May 10",
            "2019 年 5 月 10 日 3条评论",
        ] {
            assert_eq!(find(text).as_deref(), Some("2019-05-10"), "{text}");
        }
        for text in [
            "Issue 12 May 2019",
            "No. 12 | May 2019",
            "№ 12 мая 2019",
            "12:30 May 2019",
            "May 2019 · 5 · 3 comments",
            "2019 May 10 comments",
            "2019-05 10:30",
            "2019年5月 10条评论",
            "Version 1.2.2019",
            "May · 10 · 2019 views",
        ] {
            assert_eq!(find(text), None, "{text}");
        }
    }
}
