//! Research with no model: the topic's parts are searched one by one, and whole units are kept under each.

use super::confidence;
use super::questions;
use super::shortlist::{Sentence, joined};
use crate::base::{count_words, is_cjk, is_cyrillic};
use crate::rank::{content_terms, is_everyday, is_stop_word, words};
use crate::research::record::{Question, Record, Section, SectionKind};

const MOST_PARTS: usize = 6;
const MOST_NAMES: usize = 3;
/// A shorter topic is one question, whatever its commas.
const FEWEST_WORDS: usize = 12;
const BREAKS: [&str; 14] =
    [". ", "? ", "! ", "; ", ": ", ", ", "\n", "。", "？", "！", "；", "：", "，", "、"];
const CONJUNCTIONS: [&str; 5] = ["and ", "or ", "и ", "а ", "以及"];

/// A question for each part of the topic, or for all of it if it has only one.
pub fn questions(record: &Record, topic: &str) -> Vec<Question> {
    let (parts, names) = (parts(topic), names(topic));
    if parts.len() < 2 || count_words(topic) < FEWEST_WORDS {
        return questions::verbatim(record, topic.to_owned(), None).into_iter().collect();
    }
    // "What are the pitfalls?" finds nothing unless it says of what.
    let question = |part: String| {
        let lacking = names.iter().copied().filter(|name| !part.contains(name));
        let search = [part.as_str()].into_iter().chain(lacking).collect::<Vec<_>>().join(" ");
        questions::verbatim(record, part, Some(search))
    };
    parts.into_iter().filter_map(question).collect()
}

fn parts(topic: &str) -> Vec<String> {
    let broken = BREAKS.iter().fold(topic.to_owned(), |text, mark| text.replace(mark, "\n"));
    let clauses = broken.lines().map(|clause| {
        let clause = clause.trim().trim_end_matches(['.', '?', '!']);
        CONJUNCTIONS.iter().find_map(|word| clause.strip_prefix(word)).unwrap_or(clause)
    });
    let clauses: Vec<_> = clauses.filter(|clause| !content_terms(clause).is_empty()).collect();
    clauses.chunks(clauses.len().div_ceil(MOST_PARTS).max(1)).map(|clauses| clauses.join(", ")).collect()
}

/// What the topic is about: its names, and then its rare Latin words.
fn names(topic: &str) -> Vec<&str> {
    let mut names: Vec<(bool, &str)> = Vec::new();
    for word in words(topic).filter(|word| word.text.len() > 2 && !word.text.starts_with(is_cjk)) {
        let lower = word.text.to_lowercase();
        let lead = topic.get(..word.start).unwrap_or_default().trim_end();
        let opens = lead.is_empty() || lead.ends_with(['.', '?', '!']);
        let is_name = word.text.chars().skip(usize::from(opens)).any(char::is_uppercase);
        let is_rare = !word.text.starts_with(is_cyrillic) && !is_everyday(&lower);
        if (is_name || is_rare) && !is_stop_word(&lower) && names.iter().all(|(_, name)| *name != word.text) {
            names.push((!is_name, word.text));
        }
    }
    names.sort_by_key(|(is_plain, _)| *is_plain);
    names.into_iter().take(MOST_NAMES).map(|(_, name)| name).collect()
}

/// Keeps all that was chosen for a part, as a section.
pub fn add_part(record: &mut Record, question: &Question, sentences: &[Sentence]) {
    let before = record.notes.len();
    for quote in joined(sentences.iter().cloned()) {
        confidence::add_once(record, quote.quotation(record));
    }
    let notes = (before + 1..=record.notes.len()).collect();
    record.state.sections.push(Section::unwritten(SectionKind::Theme, question.text.clone(), notes, 0));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topic_is_cut_at_its_clauses_and_known_by_its_names() {
        let topic = "We host Gitea on ZFS. How are snapshots pruned, and what breaks in v1.2?";
        assert_eq!(parts(topic), ["We host Gitea on ZFS", "How are snapshots pruned", "what breaks in v1.2"]);
        assert_eq!(names(topic)[..2], ["Gitea", "ZFS"]);
        assert_eq!(parts("如何备份 Redis？比较快照、日志。"), ["如何备份 Redis", "比较快照", "日志"]);
        assert_eq!(names("Как настроить nginx в Debian? Что выбрать?"), ["Debian", "nginx"]);
    }
}
