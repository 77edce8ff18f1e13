//! Reads a PDF's text layer.
//!
//! `pdf-inspector` parses the file and places each run of text. Reading order is worked out here,
//! because its own Markdown takes columns and justified paragraphs for tables.

mod columns;
mod line;
mod prose;
mod table;

use pdf_inspector::extractor::ItemType;
use pdf_inspector::{PdfError, TextItem, detect_pdf_mem, extract_text_with_positions_mem, process_pdf_mem};

use super::markup::one_line;
use super::plain::first_heading;
use super::{Document, PageRange, Unreadable, date};
use line::Phrase;

// Inlined, the PDF reader would be compiled along with an instance's first HTML page.
#[inline(never)]
pub fn read(bytes: &[u8]) -> Result<Document, Unreadable> {
    let about = detect_pdf_mem(bytes).map_err(unreadable)?;
    if about.page_count == 0 {
        return Err(Unreadable::Damaged("the PDF has no pages".into()));
    }
    let mut items = extract_text_with_positions_mem(bytes).map_err(unreadable)?;
    items.sort_by_key(|item| item.page);
    let (pages, scanned) = pages(&items);
    drop(items);

    let mut text = prose::write(pages);
    let mut notices = Vec::new();
    if text.is_empty() {
        // Only the library's whole pipeline reads the invisible text that OCR lays over a scan.
        text = process_pdf_mem(bytes).map_err(unreadable)?.markdown.unwrap_or_default().trim().into();
        if text.is_empty() {
            return Err(if scanned > 0 { Unreadable::ScannedPdf } else { Unreadable::Empty });
        }
    } else if scanned > 0 {
        notices.push(format!(
            "{scanned} of the PDF's {} pages are images with no text layer.",
            about.page_count
        ));
    }
    if text.matches(char::REPLACEMENT_CHARACTER).count() > text.len() / 100 {
        notices
            .push("Some of the PDF's fonts could not be decoded, so parts of the text are missing.".into());
    }
    let title =
        about.title.as_deref().filter(|title| !title.trim().is_empty()).or_else(|| first_heading(&text));
    Ok(Document {
        title: title.map(one_line).unwrap_or_default(),
        published: about.creation_date.and_then(|it| date::find(it.trim_start_matches("D:").get(..8)?)),
        text,
        anchors: Vec::new(),
        notices,
        pages: Some(PageRange { first: 1, last: about.page_count, count: about.page_count }),
    })
}

/// The phrases of each page, and how many pages hold only images.
fn pages(items: &[TextItem]) -> (Vec<Vec<Phrase>>, usize) {
    let mut scanned = 0;
    let pages = items.chunk_by(|a, b| a.page == b.page).map(|items| {
        let phrases = line::phrases(items);
        let has_image = || items.iter().any(|item| matches!(item.item_type, ItemType::Image));
        scanned += usize::from(phrases.is_empty() && has_image());
        phrases
    });
    (pages.collect(), scanned)
}

fn unreadable(error: PdfError) -> Unreadable {
    match error {
        PdfError::Encrypted => Unreadable::LockedPdf,
        other => Unreadable::Damaged(other.to_string()),
    }
}
