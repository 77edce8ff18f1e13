//! Asks a model whether quotes state the claims that cite them.
//!
//! Two sentences whose answers are known go first, one right and one wrong. A model that misses
//! either is not believed about the rest, so a weak one can neither pass a lie nor remove a truth.

use std::collections::HashSet;
use std::time::Duration;

use serde::Deserialize;

use super::chat::{self, Answer, ChatRequest};
use super::loose_json::{self, Numbers};
use super::prompts::{self, Draft, Line};
use crate::base::{Failure, Language, failure, one_line};
use crate::runtime::Context;
use crate::settings::Model;
use crate::verify::{Case, Ruling, Verdict, for_prompt, plain};

const DEADLINE: Duration = Duration::from_secs(25);
const WORDS_DEADLINE: Duration = Duration::from_secs(12);
const CONTROLS: &str = "[0] The footbridge is closed to bicycles.\n\
    S1. Cyclists may not ride over the footbridge [0].\n\
    S2. A famous painter designed the footbridge [0].\n";
const CONTROL_COUNT: usize = 2;
const LONGEST_REASON: usize = 200;
const LONGEST_CONTEXT: usize = 300;

/// What the judge is to give beside its verdicts.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// A wrong sentence as it should have been.
    Rewrites,
    /// The quote for a right sentence, and the reason for a wrong one.
    Grounds,
}

#[derive(Deserialize)]
struct Faulted {
    sentence: Numbers,
    verdict: Option<String>,
    why: Option<String>,
    fix: Option<String>,
}

/// A ruling for each case that the model saw and ruled on. `request` is what the text answers.
pub async fn judge(
    cx: &Context,
    model: &Model,
    request: &str,
    cases: &[Case<'_>],
    wanted: Wanted,
) -> Result<Vec<Option<Ruling>>, Failure> {
    let reply = match wanted {
        Wanted::Rewrites => prompts::JUDGE_REWRITE,
        Wanted::Grounds => prompts::JUDGE_POINT,
    };
    let draft = Draft {
        template: prompts::JUDGE,
        now: cx.clock.now(),
        request,
        values: &[("reply", reply.trim())],
        lists: &[("cases", &lines(cases))],
        ..Draft::default()
    };
    let output_tokens = 300 + 40 * cases.len() as u64;
    let question = ChatRequest { draft, output_tokens, wants_json: true, streamed: true, limit: DEADLINE };
    let Answer { text, left_out, .. } = chat::ask(cx, model, &question).await?;
    rulings(&text, cases.len().saturating_sub(left_out)).ok_or_else(|| {
        failure!(
            Misconfigured,
            "The model {} misjudged two control sentences. Try another {}.",
            model.name,
            model.name_setting
        )
    })
}

/// For each claim, some words by which to find it in a page that is in `language`.
pub async fn search_words(
    cx: &Context,
    model: &Model,
    claims: &[&str],
    language: Language,
) -> Result<Vec<String>, Failure> {
    #[derive(Deserialize)]
    struct Worded {
        number: usize,
        words: String,
    }
    let lines: Vec<_> =
        (1..).zip(claims).map(|(number, claim)| Line::new(number, format!("[{number}] {claim}\n"))).collect();
    let name = format!("{language:?}");
    let values = [("page_language", name.as_str())];
    let draft = Draft {
        template: prompts::SEARCH_WORDS,
        values: &values,
        lists: &[("sentences", &lines)],
        ..Draft::default()
    };
    let output_tokens = 100 + 40 * claims.len() as u64;
    let question =
        ChatRequest { draft, output_tokens, wants_json: true, streamed: true, limit: WORDS_DEADLINE };
    let worded: Vec<Worded> = loose_json::items(&chat::ask(cx, model, &question).await?.text);
    let words =
        |number| worded.iter().find(|it| it.number == number).map(|it| one_line(&it.words, LONGEST_REASON));
    Ok((1..=claims.len()).map(|number| words(number).unwrap_or_default()).collect())
}

/// Each quote stands before the first sentence that cites it, so a prompt that is cut short still makes sense.
fn lines(cases: &[Case]) -> Vec<Line> {
    let mut shown = HashSet::new();
    let mut lines = vec![Line::new(0, CONTROLS.to_owned())];
    for (number, Case { text, quotes, problem }) in (CONTROL_COUNT + 1..).zip(cases) {
        let mut line = String::new();
        for (number, quote) in quotes.iter().filter(|(number, _)| shown.insert(*number)) {
            let context = one_line(&quote.context.trim().replace('\n', " / "), LONGEST_CONTEXT);
            let words = for_prompt(&quote.text);
            line += &format!("[{number}] {words} (under: {context})\n").replace(" (under: )", "");
        }
        let fault = problem.map(|problem| format!(" (code: {})", problem.reason)).unwrap_or_default();
        lines.push(Line::new(number, format!("{line}S{number}. {text}{fault}\n")));
    }
    lines
}

/// `None` if the reply is not to be believed.
fn rulings(reply: &str, count: usize) -> Option<Vec<Option<Ruling>>> {
    let right: Vec<Numbers> = loose_json::field(reply, "right")?;
    let wrong: Vec<Faulted> = loose_json::items(reply);
    let ruling = |number: usize| {
        let is_for = |Numbers(numbers): &Numbers| numbers.first() == Some(&number);
        match (right.iter().find(|it| is_for(it)), wrong.iter().find(|it| is_for(&it.sentence))) {
            (Some(Numbers(pair)), None) => Some(Ruling::Stated(pair.get(1).copied())),
            (None, Some(Faulted { verdict, why, fix, .. })) => {
                let is_contradicted =
                    verdict.as_deref().is_some_and(|it| it.eq_ignore_ascii_case("contradicted"));
                Some(Ruling::Wrong {
                    verdict: if is_contradicted { Verdict::Contradicted } else { Verdict::Unsupported },
                    reason: plain(why.as_deref().unwrap_or_default(), LONGEST_REASON),
                    rewrite: fix.clone().unwrap_or_default(),
                })
            }
            _ => None,
        }
    };
    let is_believed = matches!((ruling(1)?, ruling(2)?), (Ruling::Stated(_), Ruling::Wrong { .. }));
    is_believed.then(|| (CONTROL_COUNT + 1..).take(count).map(ruling).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_judge_is_believed_only_if_it_gets_both_controls_right() {
        for reply in [
            r#"{"wrong": [], "right": [1, 2, 3]}"#,
            r#"{"wrong": [{"sentence": 1}, {"sentence": 2}, {"sentence": 3}], "right": []}"#,
            r#"{"wrong": [{"sentence": 2}], "right": [1, 2, 3]}"#,
            r#"{"wrong": [{"sentence": 3}], "right": [4]}"#,
            "They all look fine to me.",
        ] {
            assert_eq!(rulings(reply, 2), None, "{reply}");
        }
        let reply = r#"{"wrong": [{"sentence": "S2"}, {"sentence": 4, "verdict": "Contradicted", "fix": "B."}], "right": [1, [3, 7]]}"#;
        let wrong =
            Ruling::Wrong { verdict: Verdict::Contradicted, reason: String::new(), rewrite: "B.".to_owned() };
        assert_eq!(rulings(reply, 3), Some(vec![Some(Ruling::Stated(Some(7))), Some(wrong), None]));
    }
}
