//! `search_site`: answer a query from some pages and the pages of the same sites that they lead to.

use super::arguments::{Arguments, Parameter, ParameterKind};
use super::common::{self, FORMAT, MAX_LENGTH, QUERY, TERMS};
use super::reply::Reply;
use super::tool::{Call, Effect, Tool, charge};
use super::web_search::entry;
use crate::base::{Failure, counted, failure};
use crate::read::guard::parse_address;
use crate::search::{SiteFindings, SiteSearch, Unread, search_site};

const MOST_URLS: usize = 20;

const URLS: Parameter = Parameter {
    name: "urls",
    kind: ParameterKind::Addresses { required: true },
    description: "1-20 pages to start from",
};
const MAX_PAGES: Parameter = Parameter {
    name: "maxPages",
    kind: ParameterKind::Integer { least: 1, most: 40, default: Some(25) },
    description: "1 reads only urls",
};

pub const TOOL: Tool = Tool {
    name: "search_site",
    title: "Search a site",
    description: "Answer a query from a documentation site or some known pages, following their links. Needs no search engine. Give terms too.",
    effect: Effect::ReadsTheWeb,
    parameters: &[&URLS, &QUERY, &TERMS, &MAX_PAGES, &MAX_LENGTH, &FORMAT],
    run: |call, arguments| Box::pin(run(call, arguments)),
};

async fn run(call: &Call<'_>, arguments: Arguments) -> Result<Reply, Failure> {
    let urls = arguments.list(&URLS);
    if !(1..=MOST_URLS).contains(&urls.len()) {
        return Err(failure!(Invalid, "The argument urls must hold 1 to {MOST_URLS} addresses."));
    }
    let budget = common::budget(arguments.integer(&MAX_LENGTH));
    let (question, warning) = common::question(arguments.text(&QUERY).unwrap_or_default(), &arguments);
    let request = SiteSearch {
        urls: urls.iter().map(|url| parse_address(url)).collect::<Result<_, _>>()?,
        question,
        max_pages: arguments.integer(&MAX_PAGES).unwrap_or_default(),
        max_length: budget.chars,
    };
    charge(call.cx).await?;
    let reading = search_site(call.cx, request).await?;
    let within = reading.findings();
    Ok(Reply::fit(budget, |budget| {
        let mut findings = within(budget);
        findings.warnings.splice(..0, arguments.warnings.iter().chain(&warning).cloned());
        if common::wants_json(&arguments) {
            Reply::json(serde_json::to_value(findings).unwrap_or_default())
        } else {
            Reply::markdown(&markdown(&findings), &findings.warnings)
        }
    }))
}

fn markdown(findings: &SiteFindings) -> String {
    let entries = (1..).zip(&findings.results).map(|(number, result)| entry(number, result, None, true));
    let mut text: String = entries.collect();
    let read = counted(findings.pages_read, "page");
    text += &match findings.results.is_empty() {
        true => format!("Nothing matches the query in the main content of the {read} read.\n"),
        false => format!(
            "These are excerpts from the {read} read. For more, call read_url with a url and the @offset.\n"
        ),
    };
    text.extend(findings.unread.iter().map(|Unread { url, reason }| format!("\nNot read: {url} {reason}")));
    text
}
