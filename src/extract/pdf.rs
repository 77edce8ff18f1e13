//! Reads a PDF's text layer with `pdf-inspector`.

use pdf_inspector::{MarkdownOptions, PdfError, PdfOptions, PdfType, process_pdf_mem_with_options};

use super::markup::one_line;
use super::plain::first_heading;
use super::{Document, Unreadable, date};

pub fn read(bytes: &[u8]) -> Result<Document, Unreadable> {
    let markdown = MarkdownOptions {
        detect_bold: false,
        detect_italic: false,
        detect_underline: false,
        format_urls: false,
        ..MarkdownOptions::default()
    };
    let pdf = process_pdf_mem_with_options(bytes, PdfOptions { markdown, ..PdfOptions::default() }).map_err(
        |error| match error {
            PdfError::Encrypted => Unreadable::LockedPdf,
            other => Unreadable::Damaged(other.to_string()),
        },
    )?;
    let text = pdf.markdown.as_deref().unwrap_or_default().trim();
    if text.is_empty() {
        return Err(match pdf.pdf_type {
            _ if pdf.page_count == 0 => Unreadable::Damaged("the PDF has no pages".into()),
            PdfType::TextBased => Unreadable::Empty,
            _ => Unreadable::ScannedPdf,
        });
    }
    let mut notices = Vec::new();
    if pdf.pdf_type != PdfType::TextBased && !pdf.pages_needing_ocr.is_empty() {
        let (scanned, pages) = (pdf.pages_needing_ocr.len(), pdf.page_count);
        notices.push(format!("{scanned} of the PDF's {pages} pages are images, whose text may be missing."));
    }
    if pdf.has_encoding_issues {
        notices.push(
            "Some of the PDF's fonts could not be decoded, so parts of the text may be garbled.".into(),
        );
    }
    let title = pdf.title.as_deref().filter(|title| !title.trim().is_empty()).or_else(|| first_heading(text));
    Ok(Document {
        title: title.map(one_line).unwrap_or_default(),
        published: pdf
            .creation_date
            .and_then(|created| date::find(created.trim_start_matches("D:").get(..8)?)),
        text: text.into(),
        anchors: Vec::new(),
        notices,
    })
}
