//! arXiv's `/abs` page is only the abstract. The paper is at `/html` if it is recent, and always at `/pdf`.

use url::Url;

use super::site::{Plan, Site, Source, is_name, parts};
use crate::extract::View;

pub struct Arxiv;

impl Site for Arxiv {
    fn plan(&self, url: &Url, _: View) -> Option<Plan> {
        let (form, id) = paper(url)?;
        let html = address("html", &id)?;
        match form {
            "abs" => Some(Plan::of([Source::Page.with_caveat(format!(
                "This is only the abstract. To search the whole paper, pass query; to read it, read {html}"
            ))])),
            "html" => Some(Plan::of([
                Source::Page.way(),
                Source::Other(address("pdf", &id)?).way(),
                Source::Other(address("abs", &id)?).with_caveat(
                    "The paper could be read neither as HTML nor as a PDF, so this is only the abstract.",
                ),
            ])),
            _ => None,
        }
    }

    fn whole_work(&self, url: &Url) -> Option<Url> {
        let (host, path) = parts(url);
        let id = match (host, path.as_slice()) {
            ("doi.org" | "dx.doi.org", ["10.48550", name @ ..]) => {
                let name = name.join("/");
                let (prefix, id) = name.split_once('.')?;
                id_in(&id.split('/').collect::<Vec<_>>()).filter(|_| prefix.eq_ignore_ascii_case("arxiv"))?
            }
            _ => paper(url).filter(|(form, _)| *form == "abs")?.1,
        };
        address("html", &id)
    }
}

/// The form in which `url` shows a paper, and that paper's id.
fn paper(url: &Url) -> Option<(&str, String)> {
    let (host, path) = parts(url);
    let (form, rest) = path.split_first().filter(|_| matches!(host, "arxiv.org" | "export.arxiv.org"))?;
    Some((form, id_in(rest)?))
}

/// An id is `2401.12345v2` or `hep-th/9901001`. A longer path is one of a paper's figures.
fn id_in(path: &[&str]) -> Option<String> {
    let is_number = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_digit())
            && is_name(text)
            && text.chars().all(|c| c.is_ascii_digit() || ".v".contains(c))
    };
    match path {
        [number] => is_number(number),
        [archive, number] => is_name(archive) && !is_number(archive) && is_number(number),
        _ => false,
    }
    .then(|| path.join("/"))
}

fn address(form: &str, id: &str) -> Option<Url> {
    Url::parse(&format!("https://arxiv.org/{form}/{id}")).ok()
}
