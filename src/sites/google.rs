//! Google's Docs, Sheets and Slides are drawn by a script. A file that is shared by link can be exported instead.

use percent_encoding::percent_decode_str;
use url::{Url, form_urlencoded};

use super::service::{Ask, Reply, Service, Stop, optional};
use super::site::{Plan, Site, Source, is_name, parameter, parts};
use super::writer::Written;
use crate::base::{LONGEST_TITLE, counted, domain, edited, one_line, slice};
use crate::extract::{self, Document, Download, View};

const PRIVATE: &str = "The Google file is private, or its owner has switched off downloads. Ibid cannot sign in. \
    Have it shared with \"Anyone with the link\".";
/// How far before its data an image's description may begin.
const LONGEST_DESCRIPTION: usize = 2000;

pub struct Google;

#[derive(Clone, Copy, PartialEq)]
enum App {
    Docs,
    Sheets,
    Slides,
}

impl Site for Google {
    fn plan(&self, url: &Url, _: View) -> Option<Plan> {
        let (app, _) = file(url)?;
        let page = Source::Page.with_caveat("This is the page itself, which may lack most of the file.");
        Some(Plan { follows_fragment: app == App::Sheets, ..Plan::of([Source::Service.way(), page]) })
    }

    fn read(&self, service: &Service) -> Option<Result<Written, Stop>> {
        let (app, address) = file(&service.progress.url)?;
        let export = Export { service, address };
        let document = match app {
            App::Docs => export.document(),
            App::Sheets => export.sheet(),
            App::Slides => export.slides(),
        };
        Some(document.map(|document| Written { document, ..Written::default() }))
    }
}

/// The kind of file that `url` opens, and the address of its export. A published copy (`/d/e/…`) is a plain page.
fn file(url: &Url) -> Option<(App, String)> {
    let ("docs.google.com", path) = parts(url) else { return None };
    let ([kind, "d", id, rest @ ..] | [kind, "u", _, "d", id, rest @ ..]) = path.as_slice() else {
        return None;
    };
    let app = match *kind {
        "document" => App::Docs,
        "spreadsheets" => App::Sheets,
        "presentation" => App::Slides,
        _ => return None,
    };
    let opens_it =
        matches!(rest, [] | ["edit" | "view" | "preview" | "present" | "htmlview" | "mobilebasic"]);
    (opens_it && is_name(id)).then(|| (app, format!("https://docs.google.com/{kind}/d/{id}/export")))
}

struct Export<'a> {
    service: &'a Service<'a>,
    address: String,
}

impl Export<'_> {
    fn get(&self, ending: &str) -> Result<Reply<'_>, Stop> {
        let mut ask = Ask::new(&format!("{}{ending}", self.address), "*/*")?;
        // Older shared links need this beside the id.
        if let Some(key) = parameter(&self.service.progress.url, "resourcekey") {
            ask = ask.with("resourcekey", key);
        }
        let reply = self.service.get(&ask)?;
        let is_page = reply.header("content-type").is_some_and(|kind| kind.starts_with("text/html"));
        let is_sign_in = domain::host(reply.url) == "accounts.google.com" || reply.status == 200 && is_page;
        if is_sign_in || matches!(reply.status, 401 | 403) {
            return Err(Stop::Closed(PRIVATE.to_owned()));
        }
        reply.succeeded()
    }

    fn read(&self, reply: &Reply, content_type: &str, bytes: &[u8]) -> Result<Document, Stop> {
        let (url, view) = (self.service.progress.url.as_str(), self.service.progress.view);
        let content_type = &format!("{content_type}; charset=utf-8");
        let mut document =
            extract::extract(Download { url, content_type, bytes, view }).map_err(|reason| {
                Stop::Closed(format!("Nothing could be read from the Google file: {reason}."))
            })?;
        document.title = one_line(&file_name(reply).unwrap_or(document.title), LONGEST_TITLE);
        Ok(document)
    }

    fn document(&self) -> Result<Document, Stop> {
        match optional(self.get("?format=md"))? {
            Ok(reply) => {
                let (markdown, images) = without_images(&String::from_utf8_lossy(reply.body));
                let mut document = self.read(&reply, "text/markdown", markdown.as_bytes())?;
                let notice =
                    || format!("The document has {}, which Ibid leaves out.", counted(images, "image"));
                document.notices.extend((images > 0).then(notice));
                Ok(document)
            }
            // Its images can make the Markdown too large.
            Err(reason) => {
                let reply = self.get("?format=txt")?;
                let mut document = self.read(&reply, "text/plain", reply.body)?;
                document
                    .notices
                    .push(format!("{reason} This is its plain text, with no links, tables or images."));
                Ok(document)
            }
        }
    }

    fn sheet(&self) -> Result<Document, Stop> {
        let url = &self.service.progress.url;
        let given =
            form_urlencoded::parse(url.fragment().unwrap_or_default().as_bytes()).chain(url.query_pairs());
        let gid = given.filter(|(name, _)| name == "gid").find_map(|(_, gid)| gid.parse::<u64>().ok());
        let reply = self.get(&gid.map_or("?format=csv".into(), |gid| format!("?format=csv&gid={gid}")))?;
        let mut document = self.read(&reply, "text/csv", reply.body)?;
        let which = gid.map_or("the first".into(), |gid| format!("the one with gid={gid}"));
        document.notices.push(format!(
            "Only one sheet was read, {which}. The file may have more. For all of them, read {}?format=xlsx",
            self.address
        ));
        Ok(document)
    }

    fn slides(&self) -> Result<Document, Stop> {
        let reply = self.get("/txt")?;
        let mut document = self.read(&reply, "text/plain", reply.body)?;
        document
            .notices
            .push("This is the text of the slides and their notes, with no images or charts.".into());
        Ok(document)
    }
}

/// The name of the download without its extension. Only the starred form keeps spaces and other scripts.
fn file_name(reply: &Reply) -> Option<String> {
    let value =
        |name| reply.header("content-disposition")?.split(';').find_map(|it| it.trim().strip_prefix(name));
    let name = value("filename*=UTF-8''").or_else(|| value("filename="))?.trim_matches('"');
    let name = percent_decode_str(name).decode_utf8_lossy();
    Some(name.rsplit_once('.').map_or(&*name, |(stem, _)| stem).to_owned())
}

/// Leaves `(image)` and its description where each image stood, and counts them.
/// The export writes `![description][image1]`, and its data at the end; in a table it may write the data in place.
fn without_images(markdown: &str) -> (String, usize) {
    let (mut text, mut count) = (String::new(), 0);
    let is_data = |line: &str| {
        let target = line.strip_prefix('[').and_then(|rest| rest.split_once("]: "));
        target.is_some_and(|(_, target)| target.trim_start_matches('<').starts_with("data:"))
    };
    for line in markdown.split_inclusive('\n').filter(|line| !is_data(line)) {
        let starts: Vec<_> = line.match_indices("![").map(|(start, _)| start).chain([line.len()]).collect();
        let images = starts.iter().zip(starts.iter().skip(1)).filter_map(|(&start, &next)| {
            let (words, rest) = slice(line, start + 2..next).split_once(']')?;
            let closer = match rest {
                _ if words.len() > LONGEST_DESCRIPTION => return None,
                _ if rest.starts_with("[image") => ']',
                _ if rest.starts_with("(data:") || rest.starts_with("(<data:") => ')',
                _ => return None,
            };
            let mark = if words.is_empty() { "(image)".to_owned() } else { format!("(image: {words})") };
            Some((start..next - rest.split_once(closer)?.1.len(), mark))
        });
        let images: Vec<_> = images.collect();
        count += images.len();
        text += &edited(line, images);
    }
    text.truncate(text.trim_end().len());
    (text, count)
}
