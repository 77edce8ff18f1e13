//! `check_claims`: whether a draft's sources state what it says.

use serde_json::json;

use super::arguments::{Arguments, Parameter, ParameterKind};
use super::claims::{CheckedClaim, Outcome, Submission};
use super::common::{self, FORMAT, REPLY_TOKENS};
use super::frame;
use super::reply::Reply;
use super::tool::{Call, Effect, Tool, charge};
use crate::base::{Failure, counted, one_line};
use crate::runtime::Usage;
use crate::verify::Verdict;

const SHORTENED: usize = 60;
const VERDICTS: [Verdict; 5] =
    [Verdict::Contradicted, Verdict::Unsupported, Verdict::Unread, Verdict::Matched, Verdict::Supported];

const TEXT: Parameter = Parameter {
    name: "text",
    kind: ParameterKind::Text { longest: 20_000, required: true },
    description: "Cites by link, URL or [n]",
};
const URLS: Parameter = Parameter {
    name: "urls",
    kind: ParameterKind::Addresses { required: false },
    description: "[n] is the nth. Up to 20.",
};

pub const TOOL: Tool = Tool {
    name: "check_claims",
    title: "Check claims",
    description: "Check each sentence of your draft against its sources before you answer. Gives a verdict and a quote for each.",
    effect: Effect::ReadsTheWeb,
    parameters: &[&TEXT, &URLS, &FORMAT],
    run: |call, arguments| Box::pin(run(call, arguments)),
};

async fn run(call: &Call<'_>, arguments: Arguments) -> Result<Reply, Failure> {
    let submission = Submission::read(arguments.text(&TEXT).unwrap_or_default(), arguments.list(&URLS))?;
    charge(call.cx).await?;
    let mut outcome = submission.check(call.cx).await;
    outcome.warnings.splice(..0, arguments.warnings.iter().cloned());
    let usage = call.cx.usage.get();
    Ok(fitted(&outcome.claims, |shown, note| {
        reply(&outcome, shown, note, common::wants_json(&arguments).then_some(usage))
    }))
}

fn passes(claim: &CheckedClaim) -> bool {
    claim.verdict >= Verdict::Matched
}

/// The fullest reply within the cap. What passed gives way before any problem does, and `note` says what went.
fn fitted(claims: &[CheckedClaim], reply: impl Fn(&[CheckedClaim], Option<String>) -> Reply) -> Reply {
    let fits = |reply: &Reply| reply.excess(REPLY_TOKENS).is_none();
    let brief = |claim: &CheckedClaim| match passes(claim) {
        true => {
            CheckedClaim { text: one_line(&claim.text, SHORTENED), quote: None, url: None, ..claim.clone() }
        }
        false => claim.clone(),
    };
    let problems: Vec<_> = claims.iter().filter(|claim| !passes(claim)).cloned().collect();
    let with_problems = |count: usize| {
        let (shown, rest) = problems.split_at_checked(count).unwrap_or_default();
        let passed = counted(claims.len() - problems.len(), "claim");
        let more = rest.first().map(|next| {
            format!(
                " So are the last {}: send the text again from “{}” on.",
                counted(rest.len(), "problem"),
                one_line(&next.text, SHORTENED)
            )
        });
        reply(
            shown,
            Some(format!(
                "For lack of room, {passed} that passed are not listed.{}",
                more.unwrap_or_default()
            )),
        )
    };
    let whole = reply(claims, None);
    if fits(&whole) {
        return whole;
    }
    let note = "For lack of room, the claims that passed are shortened and have no quotes. Check the text in parts to see them.";
    let shortened = reply(&claims.iter().map(brief).collect::<Vec<_>>(), Some(note.to_owned()));
    if fits(&shortened) {
        return shortened;
    }
    let counts: Vec<_> = (1..=problems.len()).collect();
    with_problems(counts.partition_point(|count| fits(&with_problems(*count))))
}

/// JSON if there is `usage` to give.
fn reply(outcome: &Outcome, shown: &[CheckedClaim], note: Option<String>, usage: Option<Usage>) -> Reply {
    let warnings: Vec<_> = note.into_iter().chain(outcome.warnings.iter().cloned()).collect();
    match usage {
        Some(usage) => Reply::json(
            json!({ "claims": shown, "unread": outcome.unread, "usage": usage, "warnings": warnings }),
        ),
        None => Reply::markdown(&markdown(outcome, shown), &warnings),
    }
}

fn markdown(outcome: &Outcome, shown: &[CheckedClaim]) -> String {
    let name = |verdict: Verdict| format!("{verdict:?}").to_lowercase();
    let count = |verdict: Verdict| {
        let count = outcome.claims.iter().filter(|claim| claim.verdict == verdict).count();
        (count > 0).then(|| format!(", {count} {}", name(verdict)))
    };
    let counts: String = VERDICTS.into_iter().filter_map(count).collect();
    let mut text = format!("{}{}.\n", counted(outcome.claims.len(), "claim"), counts.replacen(',', ":", 1));
    let mut problems_first: Vec<_> = shown.iter().collect();
    problems_first.sort_by_key(|claim| claim.verdict);
    for CheckedClaim { text: claim, verdict, quote, url, reason } in problems_first {
        text += &format!("\n**{}**: {}\n", name(*verdict), frame::defused(claim));
        text.extend(reason.iter().map(|reason| frame::defused(&one_line(reason, usize::MAX)) + "\n"));
        text.extend(url.iter().map(|url| format!("{url}\n")));
        text.extend(
            quote.iter().map(|quote| format!("> {}\n", frame::defused(&one_line(quote, usize::MAX)))),
        );
    }
    text.extend(
        outcome.unread.iter().map(|unread| format!("\nNot read: {} ({})\n", unread.url, unread.reason)),
    );
    if shown.iter().any(|claim| claim.verdict == Verdict::Matched) {
        text += "\n“matched” means that figures and wording agree, and that no model has judged it: read its quote.";
    }
    text
}
