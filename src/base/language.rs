//! Scripts: which language a text is in, and how many words it has.

use serde::{Deserialize, Serialize};

/// The languages that Ibid writes in.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Language {
    #[default]
    English,
    Chinese,
    Russian,
}

/// Words that open an English question, and those that open a request when they have a capital.
const ENGLISH_QUESTIONS: &str = "who whom whose what when where why how which";
const ENGLISH_REQUESTS: &str = "Is Are Was Were Does Did Has Have Can Could Should Will Would Tell Explain Compare \
    Describe Summarize Summarise Research Analyze Analyse Give Please Translate";
/// English words that make a name of the foreign words next to them.
const ENGLISH_TIES: &str = "of about the s was were are has had by at vs versus between founded founder founders owner \
    revenue earnings profit price stock history overview biography population meaning summary review news latest company";
/// The same, but these are also keywords in code, so one alone says nothing.
const ENGLISH_KEYWORDS: &str = "a an and or in on for from to with is as";
const RUSSIAN_REQUESTS: &str = "кто что как где когда почему зачем сколько чем какой какая какое какие каков такое \
    расскажи объясни сравни опиши найди обзор история";
const CHINESE_REQUESTS: &str = "什么 什麼 谁 誰 吗 嗎 如何 怎么 怎麼 怎样 哪 多少 是否 请 請 介绍 解释 比较";
/// Chinese words that are rare in names.
const CHINESE_PROSE: &str = "的 了 是 在 与 教程 命令 用法 区别 示例 错误 报错 解决";
/// The foreign words that a text may have beyond its English ones, and still just be naming things.
const LONGEST_NAMES: usize = 8;
/// In bytes.
const LONGEST_FRAMED: usize = 600;

pub(super) fn is_among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}

fn has_any(words: &str, text: &str) -> bool {
    words.split_ascii_whitespace().any(|known| text.contains(known))
}

/// Runs of letters of one script.
fn words(text: &str) -> Vec<&str> {
    let script = |c: char| c.is_alphabetic().then(|| (is_han(c), is_cyrillic(c)));
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (word, after) = rest.split_at(rest.find(|c| script(c) != script(first)).unwrap_or(rest.len()));
        words.extend(script(first).map(|_| word));
        rest = after;
    }
    words
}

/// The language of the sentence around the names and titles of `text`, where its small words show one.
fn framing(text: &str, foreign: usize) -> Option<Language> {
    let words = words(text);
    let (first, last) = (*words.first()?, *words.last()?);
    let is_lower_russian = |word: &str| word.starts_with(|c: char| is_cyrillic(c) && c.is_lowercase());
    let is_foreign = |word: &str| word.starts_with(|c| is_han(c) || is_cyrillic(c));
    let pairs = || words.iter().copied().zip(words.iter().copied().skip(1));
    let asks_in_english = is_among(ENGLISH_REQUESTS, first)
        || is_among(ENGLISH_QUESTIONS, &first.to_lowercase())
            && words.get(1).is_some_and(|next| next.is_ascii());
    let has_few_names = foreign <= LONGEST_NAMES + words.iter().filter(|word| word.is_ascii()).count();
    // An English title or error message may come first, with the real question after it.
    let asks_after = has_any(CHINESE_REQUESTS, last) && !text.trim_end().ends_with(['?', '"', '”', '》'])
        || pairs().any(|(before, word)| before.is_ascii() && is_among(RUSSIAN_REQUESTS, word));
    if asks_in_english && has_few_names && !asks_after {
        return Some(Language::English);
    } else if is_among(RUSSIAN_REQUESTS, &first.to_lowercase()) {
        return Some(Language::Russian);
    } else if has_any(CHINESE_REQUESTS, first) || has_any(CHINESE_REQUESTS, last) {
        return Some(Language::Chinese);
    }
    // A Russian name or title opens with a capital, but so does a sentence.
    let has_russian_prose = is_lower_russian(first)
        || is_foreign(first) && words.get(1).is_some_and(|next| is_lower_russian(next))
        || pairs().any(|(before, word)| !before.starts_with(is_cyrillic) && is_lower_russian(word));
    let has_chinese_prose = has_any(CHINESE_PROSE, text);
    if has_russian_prose || has_chinese_prose || !has_few_names {
        let has_both = text.contains(is_han) && text.contains(is_cyrillic);
        let prose = if has_russian_prose { Language::Russian } else { Language::Chinese };
        return (has_both && has_russian_prose != has_chinese_prose).then_some(prose);
    }
    let is_small = |word: &str| is_among(ENGLISH_TIES, word) || is_among(ENGLISH_KEYWORDS, word);
    let has_several = words.iter().filter(|word| is_small(&word.to_lowercase())).nth(1).is_some();
    let ties = |word: &str| is_among(ENGLISH_TIES, word) || has_several && is_small(word);
    pairs().any(|(a, b)| is_foreign(a) && ties(b) || ties(a) && is_foreign(b)).then_some(Language::English)
}

impl Language {
    /// The language to answer `request` in: the one with this `code`, if the user gave one.
    /// Ibid's own words are English in any language that it does not know.
    pub fn chosen(code: Option<&str>, request: &str) -> Self {
        match code.and_then(|code| code.split('-').next()) {
            Some("zh") => Self::Chinese,
            Some("ru") => Self::Russian,
            Some(_) => Self::English,
            None => Self::of(request),
        }
    }

    /// Judges by the words that frame a sentence, and failing those by script.
    /// Latin names are common in Chinese and Russian, so they count for little.
    pub fn of(text: &str) -> Self {
        let (mut han, mut kana, mut russian, mut plain, mut names) = (0_usize, 0_usize, 0, 0, 0);
        for word in text.split_whitespace() {
            han += word.chars().filter(|&c| is_han(c)).count();
            kana += word.chars().filter(|&c| is_kana(c)).count();
            if word.contains(is_cyrillic) {
                russian += 1;
            } else if word.trim_end_matches(['?', '.', ',']).bytes().all(|b| b.is_ascii_lowercase()) {
                plain += 1;
            } else if word.contains(|c: char| c.is_ascii_alphabetic()) {
                names += 1;
            }
        }
        // Kana among the Han characters means Japanese.
        let chinese = if kana > han / 4 { 0 } else { han.div_ceil(2) };
        let foreign = chinese.max(russian);
        // In a longer text, a name is outweighed anyway.
        let is_mixed = [chinese, russian, plain + names].into_iter().filter(|count| *count > 0).count() > 1;
        if is_mixed
            && text.len() <= LONGEST_FRAMED
            && let Some(language) = framing(text, foreign)
        {
            language
        } else if foreign == 0 || foreign * 12 < plain * 3 + names {
            Self::English
        } else if chinese > russian {
            Self::Chinese
        } else {
            Self::Russian
        }
    }
}

/// Words as a reader counts them. A Han character is 0.6 of one.
pub fn count_words(text: &str) -> usize {
    let characters = text.chars().filter(|&c| is_han(c) || is_kana(c)).count();
    let spaced = text
        .split(|c: char| c.is_whitespace() || is_han(c) || is_kana(c))
        .filter(|word| word.contains(char::is_alphanumeric))
        .count();
    spaced + (characters * 3 + 2) / 5
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{4e00}'..='\u{9fff}' | '\u{3400}'..='\u{4dbf}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' | '〇')
}

pub fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | 'ー')
}

/// Chinese and Japanese writing, its punctuation included.
pub fn is_cjk(c: char) -> bool {
    is_han(c) || matches!(c, '\u{3000}'..='\u{33ff}' | '\u{ff00}'..='\u{ffef}')
}

pub fn is_cyrillic(c: char) -> bool {
    matches!(c, '\u{400}'..='\u{481}')
}

/// Scripts in which spaces do not mark off words: Han, kana, Hangul, Thai and Lao.
pub fn is_unspaced(c: char) -> bool {
    c >= '\u{e01}'
        && (is_han(c) || is_kana(c) || matches!(c, '\u{ac00}'..='\u{d7a3}' | '\u{e01}'..='\u{edf}'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_in_another_script_does_not_decide() {
        let english = [
            "Who founded 字节跳动?",
            "who founded 美的集团",
            "Who wrote 十万个为什么?",
            "What does 为什么 mean?",
            "Compare 阿里巴巴 and 腾讯",
            "History of 中华人民共和国",
            "字节跳动 revenue 2024",
            "字节跳动's CEO",
            "Who founded Яндекс?",
            "Who wrote Война и мир?",
            "What is «Что делать?» about",
            "Is Лаборатория Касперского banned?",
            "An overview of Московский государственный университет",
            "Сбербанк stock price",
        ];
        let chinese = [
            "谁创立了 Amazon Web Services?",
            "The Lord of the Rings 的作者是谁",
            "What is love 是谁唱的？",
            "Attention is all you need 论文解读",
            "解释 cannot borrow as mutable because it is also borrowed as immutable",
            "python for 循环",
            "git history 命令",
            "Лев Николаевич Толстой 的作品",
            "Яндекс是谁创立的",
        ];
        let russian = [
            "Кто написал The Lord of the Rings?",
            "Объясни cannot borrow as mutable because it is also borrowed",
            "What is love кто поёт",
            "Кто основал 北京字节跳动科技有限公司?",
            "Выручка компании 北京字节跳动科技有限公司",
            "Настройка nginx reverse proxy",
            "where в sql",
            "Apple stock прогноз",
        ];
        let assert_all = |texts: &[&str], language| {
            texts.iter().for_each(|text| assert_eq!(Language::of(text), language, "{text}"))
        };
        assert_all(&english, Language::English);
        assert_all(&chinese, Language::Chinese);
        assert_all(&russian, Language::Russian);
    }

    #[test]
    fn a_given_language_wins() {
        assert_eq!(Language::chosen(Some("en-GB"), "谁创立了字节跳动"), Language::English);
        assert_eq!(Language::chosen(Some("zh-TW"), "Who?"), Language::Chinese);
        assert_eq!(Language::chosen(Some("ru"), "Who?"), Language::Russian);
        assert_eq!(Language::chosen(Some("de"), "Кто?"), Language::English);
    }

    #[test]
    fn language_follows_the_script_of_the_sentence_not_of_its_names() {
        for (text, language) in [
            ("как настроить Cloudflare Workers KV", Language::Russian),
            ("docker compose healthcheck пример", Language::Russian),
            ("Rust tokio 教程", Language::Chinese),
            ("what does the word 道 mean in this poem", Language::English),
            ("東京の天気はどうですか", Language::English),
            ("", Language::English),
        ] {
            assert_eq!(Language::of(text), language, "{text}");
        }
    }

    #[test]
    fn words_are_counted_in_every_script() {
        assert_eq!(count_words("- It's a well-known факт."), 4);
        assert_eq!(count_words("今天天气很好我们散步 Rust"), 7);
    }
}
