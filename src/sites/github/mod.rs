//! GitHub's pages are scripts that load their content later. Its API has that content, and a file has a plain address.

mod api;
mod code;
mod post;
mod thread;

use percent_encoding::percent_decode_str;
use url::Url;

use super::service::{Pause, Reply, Service, Stop};
use super::site::{Plan, Site, Source, is_name, parts};
use super::writer::Written;
use crate::extract::View;
use api::Api;

/// GitHub's own sections, whose addresses look like a repository's.
const SECTIONS: &str = "about account advisories apps blog codespaces collections contact copilot customer-stories \
    education enterprise enterprises events explore features git-guides issues login marketplace mcp models \
    newsroom notifications open-source organizations orgs partners pricing pulls readme resources search security \
    sessions settings signup site solutions sponsors stars team topics trending trust-center user-attachments users";

pub struct GitHub;

enum Target<'a> {
    Gist(&'a str),
    In { owner: &'a str, repository: &'a str, part: Part },
}

enum Part {
    Front,
    File(Url),
    /// The branch and then the path, decoded. Only GitHub knows where the one ends.
    Directory(Vec<String>),
    Thread(thread::Address),
    /// The parts of its tag, or none for the latest.
    Release(Vec<String>),
}

impl Site for GitHub {
    fn plan(&self, url: &Url, view: View) -> Option<Plan> {
        let lacks = match target(url)? {
            Target::In { part: Part::File(raw), .. } => {
                let page = Source::Page.with_caveat("This is the page itself, which may lack the file.");
                return Some(Plan::of([Source::Mirror(raw).way(), page]));
            }
            Target::In { part: Part::Thread(_), .. } => "comments and reviews",
            Target::In { part: Part::Release(_), .. } => "the release's files",
            Target::In { part: Part::Front | Part::Directory(_), .. } => "the README or the list of files",
            Target::Gist(_) => "some files and comments",
        };
        Some(Plan::service_or_page(view, lacks))
    }

    fn read(&self, service: &Service) -> Option<Result<Written, Stop>> {
        let (owner, repository, part) = match target(&service.progress.url)? {
            Target::Gist(id) => return Some(Api::for_gist(service, id).and_then(|api| code::gist(&api))),
            Target::In { owner, repository, part } => (owner, repository, part),
        };
        let api = Api::for_repository(service, owner, repository);
        Some(match part {
            Part::Front => api.and_then(|api| code::repository(&api)),
            Part::Directory(path) => api.and_then(|api| code::directory(&api, &path)),
            Part::Release(tag) => api.and_then(|api| code::release(&api, &tag)),
            Part::Thread(address) => api.and_then(|api| thread::read(&api, address)),
            Part::File(_) => return None,
        })
    }

    fn pause(&self, service: &Service, reply: &Reply) -> Option<Pause> {
        api::spent_limit(service, reply)
    }
}

fn target(url: &Url) -> Option<Target<'_>> {
    let (host, path) = parts(url);
    let is_gist = |id: &str| (20..=40).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let (owner, repository, rest) = match (host, path.as_slice()) {
        ("gist.github.com", [id] | [_, id]) if is_gist(id) || id.parse::<u64>().is_ok() => {
            return Some(Target::Gist(id));
        }
        ("github.com", [owner, repository, rest @ ..]) => (*owner, repository.trim_end_matches(".git"), rest),
        _ => return None,
    };
    if !is_name(owner) || !is_name(repository) || SECTIONS.split(' ').any(|it| it.eq_ignore_ascii_case(owner))
    {
        return None;
    }
    let thread = |number: &str, is_pull, wants_changes| {
        Some(Part::Thread(thread::Address { number: number.parse().ok()?, is_pull, wants_changes }))
    };
    let part = match rest {
        [] => Part::Front,
        ["blob", path @ ..] => Part::File(
            Url::parse(&format!("https://raw.githubusercontent.com/{owner}/{repository}/{}", path.join("/")))
                .ok()?,
        ),
        ["tree", path @ ..] if !path.is_empty() => Part::Directory(decoded(path)?),
        ["issues", number] => thread(number, false, false)?,
        ["pull", number] => thread(number, true, false)?,
        ["pull", number, "files" | "changes"] => thread(number, true, true)?,
        ["releases", "latest"] => Part::Release(Vec::new()),
        ["releases", "tag", tag @ ..] if !tag.is_empty() => Part::Release(decoded(tag)?),
        _ => return None,
    };
    Some(Target::In { owner, repository, part })
}

/// `None` for a path that could climb out of its repository.
fn decoded(path: &[&str]) -> Option<Vec<String>> {
    let whole = percent_decode_str(&path.join("/")).decode_utf8().ok()?.into_owned();
    let is_plain = |name: &str| !matches!(name, "" | "." | "..") && !name.contains(char::is_control);
    whole.split('/').map(|name| is_plain(name).then(|| name.to_owned())).collect()
}
