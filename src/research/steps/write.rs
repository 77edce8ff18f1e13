//! The step that writes all sections at once, and checks each against its quotes.

use futures::future::try_join_all;

use super::listing::{PAGE_LABEL, quoted, remark};
use super::outline::OVERVIEW_WORDS;
use crate::base::{Failure, failure};
use crate::clients::prompts;
use crate::markdown::{Fence, heading};
use crate::research::model::Output;
use crate::research::record::{Record, Section, SectionKind};
use crate::research::report::MOST_GAPS;
use crate::research::step::Step;
use crate::verify::check_citations;

/// With their retries, these fit one invocation's 50 requests.
const SECTIONS_A_STEP: usize = 12;

pub async fn write(step: &Step) -> Result<(), Failure> {
    let sections = step.read(|record| record.state.sections.clone())?;
    let unwritten: Vec<_> =
        sections.iter().enumerate().filter(|(_, section)| section.text.is_none()).collect();
    let writing = unwritten
        .iter()
        .take(SECTIONS_A_STEP)
        .map(|(index, section)| write_section(step, *index, section, &sections));
    try_join_all(writing).await?;
    if unwritten.len() <= SECTIONS_A_STEP { step.save(Record::finish) } else { Ok(()) }
}

async fn write_section(step: &Step, index: usize, section: &Section, all: &[Section]) -> Result<(), Failure> {
    // Russian takes up to three tokens a word, citations included.
    let output = Output::Prose(u32::try_from(section.words.max(OVERVIEW_WORDS) * 4).unwrap_or(u32::MAX));
    let notes = step.read(|record| quoted(record, &section.notes))?;
    let reply = if section.kind == SectionKind::Overview {
        let shape = match section.words {
            _ if all.len() > 1 => "Give a summary of about 100 words, then the 4 to 6 key findings as a list, one short line each. You see only the main notes, so call nothing missing but what is listed as not found.".to_owned(),
            0 => "Give a short answer, of 150 words at most.".to_owned(),
            words => format!("Give an answer of about {words} words."),
        };
        let gaps: Vec<_> = step.read(|record| {
            let gaps = record.state.missing.iter().take(MOST_GAPS);
            gaps.map(|gap| remark(format!("Not found: {gap}\n"))).collect()
        })?;
        step.ask(prompts::OVERVIEW, &[("shape", &shape)], &[("notes", &notes), ("gaps", &gaps)], output)
            .await?
    } else {
        let others: Vec<_> = all
            .iter()
            .map(|other| other.heading.as_str())
            .filter(|other| !other.is_empty() && *other != section.heading)
            .map(|other| remark(format!("{other}; ")))
            .collect();
        let values = [("heading", section.heading.as_str()), ("words", &section.words.to_string())];
        step.ask(prompts::SECTION, &values, &[("notes", &notes), ("others", &others)], output).await?
    };
    step.save(|record| {
        let reply = reply.unwrap_or_else(|| {
            Err(failure!(Misconfigured, "The research model is no longer configured (LLM_MODEL)."))
        });
        let text = reply.and_then(|answer| checked(record, answer.whole_sentences()));
        // An empty text stands for a section that is shown as its notes.
        let text = text.map_err(|failure| record.state.fall_short(failure)).unwrap_or_default();
        if let Some(section) = record.state.sections.get_mut(index) {
            section.text = Some(text);
        }
    })
}

fn checked(record: &Record, markdown: &str) -> Result<String, Failure> {
    let quotes = (1..).zip(&record.notes).map(|(id, note)| (id, record.evidence(note))).collect();
    let (topic, language) = (&record.state.request.topic, record.state.language);
    let checked = check_citations(&without_headings(markdown), &quotes, topic, language);
    // A weak model hands its prompt back, numbers and all.
    if checked.cited.is_empty() || markdown.lines().any(|line| line.starts_with(PAGE_LABEL)) {
        return Err(failure!(
            Misconfigured,
            "The model cited no note or only repeated them, so the notes are given instead. Try another LLM_MODEL."
        ));
    }
    Ok(checked.text)
}

/// The report's structure is the code's: an opening heading goes, later ones sink below the section's own,
/// and a code block that was left open is closed.
fn without_headings(markdown: &str) -> String {
    let markdown = markdown.strip_prefix("```markdown").map_or(markdown, |inner| inner.trim_end_matches('`'));
    let mut fence = None;
    let mut text = String::new();
    for line in markdown.trim().lines() {
        fence = Fence::after(fence, line);
        match heading(line).filter(|_| fence.is_none()) {
            Some(_) if text.is_empty() => {}
            Some((_, words)) => text += &format!("### {words}\n"),
            None => text += &format!("{line}\n"),
        }
    }
    Fence::closed(text.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_sink_but_comments_in_any_fence_stay() {
        let code = "~~~sh\n# one\n~~~\n````md\n```\n# two";
        assert_eq!(
            without_headings(&format!("# Top\nText.\n## Next\n{code}")),
            format!("Text.\n### Next\n{code}\n````")
        );
    }
}
