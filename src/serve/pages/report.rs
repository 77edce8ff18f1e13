//! A report's page and its downloads. The address is the permission, and it gives reading only.

use askama::Template;
use http::StatusCode;
use serde_json::json;

use super::markdown::{self, ReportHtml};
use super::page;
use crate::api::jobs;
use crate::base::Failure;
use crate::jobs::JobRecord;
use crate::research::{Labels, Layout, Note, Record, Report, Source, summary_json};
use crate::serve::door::Visit;
use crate::serve::outgoing::Outgoing;

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    record: &'a Record,
    report: Report<'a>,
    labels: &'static Labels,
    body: ReportHtml,
    sources: Vec<(&'a Source, Vec<Citation<'a>>)>,
}

#[derive(Template)]
#[template(path = "citation.html")]
struct Citation<'a> {
    id: usize,
    note: &'a Note,
    source: &'a Source,
    link: String,
    confidence: String,
}

impl<'a> Citation<'a> {
    fn of(report: &Report<'a>, id: usize) -> Option<Self> {
        let (note, source) = report.record.note(id)?;
        Some(Self { id, note, source, link: report.link(id)?, confidence: report.confidence(note) })
    }

    fn grade(&self) -> String {
        format!("{:?}", self.note.confidence).to_lowercase()
    }
}

impl ReportPage<'_> {
    fn progress(&self) -> String {
        self.record.progress().message
    }
}

pub async fn serve(visit: &Visit<'_>, name: &str) -> Result<Outgoing, Failure> {
    let record = jobs::open_by_link(visit.host, name).await?;
    let report = Report::draft(&record);
    let text = || Report::of(&record).map(|report| report.linked_text());
    Ok(match name.split_once('.').map(|(_, extension)| extension) {
        None => page(StatusCode::OK, &report_page(&record)),
        Some("md") => {
            let has_ended = record.state.status.has_ended();
            let unfinished =
                || if has_ended { report.why_empty() } else { format!("{}\n", report.labels.in_progress) };
            Outgoing::typed(StatusCode::OK, "text/markdown; charset=utf-8", text().unwrap_or_else(unfinished))
        }
        Some("json") => {
            let url = format!("{}/reports/{}", visit.gate.request.origin(), record.state.id);
            let mut object = summary_json(&record, &record.note_ids().into_iter().collect(), &url);
            object.extend(text().map(|text| ("report".to_owned(), json!(text))));
            Outgoing::json(StatusCode::OK, &object.into())
        }
        Some(_) => Outgoing::text(StatusCode::NOT_FOUND, "A report comes as a page, as .md or as .json."),
    })
}

fn report_page(record: &Record) -> ReportPage<'_> {
    let report = Report::draft(record);
    let text = Report::of(record).map(|report| report.body(Layout::Markdown)).unwrap_or_default();
    let body = markdown::render(&text, |id| {
        Citation::of(&report, id).and_then(|citation| citation.render().ok()).unwrap_or_default()
    });
    let with_notes = |(index, ids): (usize, Vec<usize>)| {
        let citations = ids.into_iter().filter_map(|id| Citation::of(&report, id));
        Some((record.sources.get(index)?, citations.collect()))
    };
    let by_source = report.by_source(&record.note_ids().into_iter().collect());
    let sources = by_source.into_iter().filter_map(with_notes).collect();
    ReportPage { record, labels: report.labels, report, body, sources }
}
