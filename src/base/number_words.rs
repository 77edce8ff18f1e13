//! Numbers, scales and months written as words, in English, Russian and Chinese.
//!
//! Every function takes a folded word.

#[rustfmt::skip]
const ENGLISH: [(&str, &str, u32); 29] = [
    ("zero", "zeroth", 0), ("one", "first", 1), ("two", "second", 2), ("three", "third", 3),
    ("four", "fourth", 4), ("five", "fifth", 5), ("six", "sixth", 6), ("seven", "seventh", 7),
    ("eight", "eighth", 8), ("nine", "ninth", 9), ("ten", "tenth", 10), ("eleven", "eleventh", 11),
    ("twelve", "twelfth", 12), ("thirteen", "thirteenth", 13), ("fourteen", "fourteenth", 14),
    ("fifteen", "fifteenth", 15), ("sixteen", "sixteenth", 16), ("seventeen", "seventeenth", 17),
    ("eighteen", "eighteenth", 18), ("nineteen", "nineteenth", 19), ("twenty", "twentieth", 20),
    ("thirty", "thirtieth", 30), ("forty", "fortieth", 40), ("fifty", "fiftieth", 50),
    ("sixty", "sixtieth", 60), ("seventy", "seventieth", 70), ("eighty", "eightieth", 80),
    ("ninety", "ninetieth", 90), ("dozen", "dozen", 12),
];

/// Stems that take any of `RUSSIAN_ENDINGS`.
#[rustfmt::skip]
const RUSSIAN_STEMS: [(&str, u32); 42] = [
    ("нол", 0), ("нул", 0), ("одн", 1), ("перв", 1), ("втор", 2), ("трет", 3), ("четверт", 4), ("пят", 5),
    ("шест", 6), ("седьм", 7), ("восьм", 8), ("девят", 9), ("десят", 10), ("одиннадцат", 11),
    ("двенадцат", 12), ("тринадцат", 13), ("четырнадцат", 14), ("пятнадцат", 15), ("шестнадцат", 16),
    ("семнадцат", 17), ("восемнадцат", 18), ("девятнадцат", 19), ("двадцат", 20), ("тридцат", 30),
    ("сорок", 40), ("пятьдесят", 50), ("пятидесят", 50), ("шестьдесят", 60), ("шестидесят", 60),
    ("семьдесят", 70), ("семидесят", 70), ("восемьдесят", 80), ("восьмидесят", 80), ("девяност", 90),
    ("двухсот", 200), ("трехсот", 300), ("пятьсот", 500), ("пятисот", 500), ("шестьсот", 600),
    ("семьсот", 700), ("восемьсот", 800), ("девятьсот", 900),
];
#[rustfmt::skip]
const RUSSIAN_ENDINGS: [&str; 26] = [
    "", "ь", "и", "ью", "а", "о", "у", "я", "ый", "ой", "ий", "ая", "ое", "ые", "ого", "ому", "ом", "ую", "ым",
    "им", "ых", "ья", "ье", "ьего", "ьей", "ьем",
];

#[rustfmt::skip]
const MONTHS: [(&str, &str); 12] = [
    ("january", "январ"), ("february", "феврал"), ("march", "март"), ("april", "апрел"), ("may", "ма"),
    ("june", "июн"), ("july", "июл"), ("august", "август"), ("september", "сентябр"), ("october", "октябр"),
    ("november", "ноябр"), ("december", "декабр"),
];

/// The value of a cardinal or ordinal below a thousand.
pub fn word_value(word: &str) -> Option<u32> {
    if word.is_ascii() {
        return ENGLISH.iter().find(|entry| word == entry.0 || word == entry.1).map(|entry| entry.2);
    }
    let inflects =
        |stem: &str| word.strip_prefix(stem).is_some_and(|ending| RUSSIAN_ENDINGS.contains(&ending));
    Some(match word {
        "один" => 1,
        "два" | "две" | "двух" | "двум" | "двумя" | "двое" => 2,
        "три" | "трех" | "трем" | "тремя" | "трое" => 3,
        "четыре" | "четырех" | "четырем" | "четырьмя" | "четверо" => 4,
        "семь" | "семи" => 7,
        "восемь" => 8,
        "сто" | "ста" => 100,
        "двести" => 200,
        "триста" => 300,
        "четыреста" => 400,
        _ => RUSSIAN_STEMS.iter().find(|(stem, _)| inflects(stem))?.1,
    })
}

/// The power of ten that a word such as "million" or "млрд" multiplies by.
pub fn word_scale(word: &str) -> Option<u32> {
    Some(match word {
        "hundred" => 2,
        "thousand" | "тыс" => 3,
        "lakh" => 5,
        "million" | "millions" | "mln" | "mn" | "млн" => 6,
        "crore" => 7,
        "billion" | "billions" | "bln" | "bn" | "млрд" => 9,
        "trillion" | "trn" | "tn" | "трлн" => 12,
        _ => {
            let stems = [("тысяч", 3), ("миллион", 6), ("миллиард", 9), ("триллион", 12)];
            stems.into_iter().find(|(stem, _)| word.starts_with(stem))?.1
        }
    })
}

pub fn han_digit(c: char) -> Option<u32> {
    match c {
        '〇' => Some(0),
        '两' | '兩' => Some(2),
        _ => "零一二三四五六七八九".chars().zip(0..).find(|&(digit, _)| digit == c).map(|(_, value)| value),
    }
}

pub fn han_scale(c: char) -> Option<u32> {
    match c {
        '十' => Some(1),
        '百' => Some(2),
        '千' => Some(3),
        '万' | '萬' => Some(4),
        '亿' | '億' => Some(8),
        _ => None,
    }
}

/// The month's number. Its name may be inflected, or shortened to three letters.
pub fn month(word: &str) -> Option<u32> {
    word.chars().nth(2)?;
    let names = |&(english, russian): &(&str, &str)| {
        let is_inflected = |ending| ["ь", "й", "я", "а", "е", "ю", "у"].contains(&ending);
        english.starts_with(word)
            || russian.starts_with(word)
            || word.strip_prefix(russian).is_some_and(is_inflected)
    };
    MONTHS.iter().zip(1..).find(|(month, _)| names(month)).map(|(_, number)| number)
}

pub fn is_number_word(word: &str) -> bool {
    match word.chars().next() {
        Some(glyph) if glyph >= '〇' => han_digit(glyph).or(han_scale(glyph)).is_some(),
        _ => word_value(word).or_else(|| word_scale(word)).is_some(),
    }
}
