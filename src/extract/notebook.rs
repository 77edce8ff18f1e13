//! Writes a Jupyter notebook as its Markdown, its code and the text that the code printed.

use std::mem::take;

use memchr::memmem;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::document::{Document, Unreadable};
use super::format::{FILE_LIMIT, Format, Grounds, Inspected, TEXT_LIMIT};
use super::html::fragment_to_markdown;
use super::plain;
use crate::markdown::{Fence, OUTPUT_LIMIT, begin_block, fence_for, push_text, title_line};

/// A longer HTML output is a script or a picture, and its plain form is used.
const HTML_LIMIT: usize = 512 << 10;

pub struct Notebook;

impl Format for Notebook {
    fn claim(&self, file: &Inspected) -> Option<Grounds> {
        let has = |key: &str| memmem::find(file.head, key.as_bytes()).is_some();
        if file.head.starts_with(b"{") && (has("\"cell_type\"") || has("\"nbformat\"")) {
            return Some(Grounds::Signature);
        }
        (is_named(file) && !file.head.starts_with(b"<")).then_some(Grounds::Likely)
    }

    fn read(&self, file: &Inspected) -> Result<Document, Unreadable> {
        let text = file.text(|_| None);
        match serde_json::from_str::<Book>(&text) {
            Ok(book) if is_named(file) || (book.nbformat.is_some() && book.has_cells()) => {
                drop(text);
                Ok(plain::markdown(book.write().into(), file.url.as_ref()))
            }
            Err(error) if is_named(file) || (error.is_eof() && text.contains("\"source\"")) => {
                Err(Unreadable::Damaged(format!(
                    "it is not a valid notebook ({})",
                    title_line(&error.to_string())
                )))
            }
            // Other JSON may have the same keys.
            _ => Ok(plain::verbatim(text)),
        }
    }

    fn size_limit(&self, file: &Inspected) -> usize {
        // Most of a large one is pictures, which are passed over.
        if self.claim(file).is_some() { FILE_LIMIT } else { TEXT_LIMIT }
    }
}

fn is_named(file: &Inspected) -> bool {
    file.extension == "ipynb" || file.media_type.contains("ipynb")
}

/// Before version 4, cells stood in worksheets and some fields had other names.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Book {
    cells: Option<Vec<Cell>>,
    worksheets: Vec<Book>,
    metadata: Metadata,
    nbformat: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    kernelspec: Option<Kernel>,
    language_info: Option<Kernel>,
}

#[derive(Deserialize)]
struct Kernel {
    name: Option<String>,
    language: Option<String>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    #[serde(alias = "input")]
    source: Option<Lines>,
    level: Option<u8>,
    language: Option<String>,
    outputs: Option<Vec<Output>>,
}

#[derive(Deserialize)]
struct Output {
    output_type: String,
    text: Option<Lines>,
    data: Option<Box<Data>>,
    ename: Option<String>,
    evalue: Option<String>,
    traceback: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Data {
    #[serde(rename = "text/markdown")]
    markdown: Option<Lines>,
    #[serde(rename = "text/latex")]
    latex: Option<Lines>,
    #[serde(rename = "text/html")]
    html: Option<Lines>,
    #[serde(rename = "text/plain")]
    plain: Option<Lines>,
    #[serde(rename = "image/png")]
    png: Option<IgnoredAny>,
    #[serde(rename = "image/jpeg")]
    jpeg: Option<IgnoredAny>,
    #[serde(rename = "image/svg+xml")]
    svg: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Lines {
    Whole(String),
    Split(Vec<String>),
}

fn joined(lines: Option<Lines>) -> String {
    let text = match lines {
        Some(Lines::Whole(text)) => text,
        Some(Lines::Split(lines)) => lines.concat(),
        None => String::new(),
    };
    without_base64(&text.replace("\r\n", "\n"))
}

impl Book {
    fn has_cells(&self) -> bool {
        self.cells.is_some() || !self.worksheets.is_empty()
    }

    fn write(self) -> String {
        let Metadata { kernelspec, language_info } = self.metadata;
        let language =
            language_info.and_then(|it| it.name).or(kernelspec.and_then(|it| it.language.or(it.name)));
        let mut out = String::new();
        for cell in
            self.cells.into_iter().chain(self.worksheets.into_iter().filter_map(|it| it.cells)).flatten()
        {
            let source = joined(cell.source);
            match cell.cell_type.as_str() {
                "markdown" => add_markdown(&mut out, source),
                "heading" => {
                    add_markdown(
                        &mut out,
                        format!("{} {source}", "#".repeat(cell.level.unwrap_or(1).into())),
                    );
                }
                "code" => add_listing(&mut out, "", cell.language.as_ref().or(language.as_ref()), &source),
                _ => add_listing(&mut out, "", None, &source),
            }
            write_outputs(cell.outputs.unwrap_or_default(), &mut out);
        }
        out
    }
}

fn write_outputs(outputs: Vec<Output>, out: &mut String) {
    // What a cell prints arrives in many pieces.
    let mut printed = String::new();
    let flush = |printed: &mut String, out: &mut String| {
        add_listing(out, "Output:", None, &as_shown(&take(printed)));
    };
    for output in outputs {
        if output.output_type == "stream" {
            printed += &joined(output.text);
            continue;
        }
        flush(&mut printed, out);
        if let Some(name) = output.ename {
            let summary = format!("{name}: {}", output.evalue.unwrap_or_default());
            let mut trace = as_shown(&output.traceback.unwrap_or_default().join("\n"));
            if !trace.contains(&name) {
                trace = format!("{summary}\n{trace}");
            }
            add_listing(out, "Error:", None, &without_base64(&trace));
        } else if let Some(data) = output.data {
            write_result(*data, out);
        } else {
            flush(&mut joined(output.text), out);
        }
    }
    flush(&mut printed, out);
}

/// A result comes in several forms, of which one is given.
fn write_result(data: Data, out: &mut String) {
    let (plain, html) = (joined(data.plain), joined(data.html));
    let names_object = plain.is_empty() || (plain.starts_with('<') && plain.trim_end().ends_with('>'));
    let mut rich = joined(data.markdown.or(data.latex.filter(|_| names_object)));
    if rich.is_empty() && html.len() < HTML_LIMIT && (names_object || html.contains("<table")) {
        rich = fragment_to_markdown(&html, None);
    }
    if !rich.trim().is_empty() {
        add_markdown(out, format!("Output:\n\n{rich}"));
    } else if data.png.or(data.jpeg).or(data.svg).is_some() {
        add_markdown(out, "Output: an image, which is left out.".into());
        add_listing(out, "", None, &as_shown(if names_object { "" } else { &plain }));
    } else {
        add_listing(out, "Output:", None, &as_shown(&plain));
    }
}

fn add_markdown(out: &mut String, text: String) {
    if !text.trim().is_empty() && out.len() <= OUTPUT_LIMIT {
        begin_block(out);
        push_text(out, Fence::closed(text).trim_matches('\n').trim_end());
    }
}

fn add_listing(out: &mut String, label: &str, language: Option<&String>, code: &str) {
    let code = code.trim_end().trim_start_matches('\n');
    if code.is_empty() || out.len() > OUTPUT_LIMIT {
        return;
    }
    add_markdown(out, label.into());
    begin_block(out);
    let is_name =
        |it: &&String| it.len() < 30 && it.chars().all(|c| c.is_alphanumeric() || "+#-".contains(c));
    let (fence, language) = (fence_for(code), language.filter(is_name).map(|it| it.to_lowercase()));
    for piece in [&fence, &language.unwrap_or_default(), "\n", code, "\n", &fence] {
        push_text(out, piece);
    }
}

/// As a terminal leaves it: with no colour codes, and only the last state of a line that rewrites itself.
fn as_shown(printed: &str) -> String {
    let mut shown = String::new();
    for line in printed.lines() {
        let mut pieces = line.rsplit('\r').find(|it| !it.is_empty()).unwrap_or_default().split("\x1b[");
        shown.extend(pieces.next());
        shown.extend(pieces.filter_map(|it| Some(it.split_once(|c: char| c.is_ascii_alphabetic())?.1)));
        shown.push('\n');
    }
    shown.retain(|c| !c.is_control() || matches!(c, '\n' | '\t'));
    shown
}

/// Pictures are also pasted into cells, as `data:` addresses.
fn without_base64(text: &str) -> String {
    let mut pieces = text.split(";base64,");
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+/=%\n".contains(c));
        // Code may build such an address, and has then only a name here.
        out.extend(if piece.len() - rest.len() > 40 { [";base64,…", rest] } else { [";base64,", piece] });
    }
    out
}
