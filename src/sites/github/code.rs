//! A repository's front page, a directory, a release and a gist.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use url::Url;

use super::api::{Api, List, absent};
use super::post::{Post, shown};
use crate::base::date;
use crate::sites::service::{Ask, Reply, Stop, optional};
use crate::sites::site::is_name;
use crate::sites::writer::{Writer, Written};

/// The API lists no more of a directory.
const MOST_ENTRIES: usize = 1000;
/// How many slashes the name of a branch is tried with.
const MOST_SLASHES: usize = 3;

#[derive(Deserialize)]
struct Repository {
    full_name: String,
    html_url: Option<String>,
    description: Option<String>,
    homepage: Option<String>,
    default_branch: Option<String>,
    language: Option<String>,
    license: Option<License>,
    stargazers_count: Option<u64>,
    archived: Option<bool>,
    created_at: Option<String>,
    pushed_at: Option<String>,
}

#[derive(Deserialize)]
struct License {
    name: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    html_url: Option<String>,
}

/// The address of a file or a directory on github.com, with a slash at its end.
fn place(name: &str, form: &str, path: &[String]) -> Result<Url, Stop> {
    let mut url = Ask::new(&format!("https://github.com/{name}/{form}"), "")?.url;
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.extend(path).push("");
    }
    Ok(url)
}

pub fn repository(api: &Api) -> Result<Written, Stop> {
    let readme = Ask { accept: "application/vnd.github.raw+json".into(), ..api.ask(["readme"]) };
    let contents = api.ask(["contents"]);
    api.service.want([&api.about, &readme, &contents])?;
    let about: Repository = api.get(&api.about)?.json()?;
    let readme = if api.is_absent(&readme) { None } else { Some(api.get(&readme)?) };
    let entries = optional(api.get(&contents).and_then(|reply| reply.json::<Vec<Entry>>()))?;

    let mut out = api.writer(&about.full_name);
    let is_archived = about.archived == Some(true);
    out.found_at(about.html_url.as_deref());
    out.published(about.created_at.as_deref());
    out.fact("author", about.full_name.split('/').next());
    out.fact("updated", about.pushed_at.as_deref().and_then(date::find));
    out.fact("stars", about.stargazers_count);
    out.fact("language", about.language);
    out.fact("license", about.license.and_then(|license| license.name));
    out.fact("branch", about.default_branch.as_ref());
    out.fact("state", is_archived.then_some("archived"));
    out.text(about.description.as_deref().unwrap_or_default());
    out.text(if is_archived { "This repository is archived, and no longer changes." } else { "" });
    if let Some(homepage) = about.homepage.as_deref().filter(|homepage| homepage.contains("://")) {
        out.push(&out.link(homepage, Some(homepage)));
    }
    let branch: Vec<_> =
        about.default_branch.as_deref().unwrap_or("HEAD").split('/').map(str::to_owned).collect();
    out.base = place(&about.full_name, "blob", &branch)?;
    readme.inspect(|readme| write_readme(&mut out, readme));
    match entries {
        Ok(entries) => write_entries(&mut out, &about.full_name, &branch, entries)?,
        // An empty repository has no contents.
        Err(_) if api.is_absent(&contents) => {}
        Err(reason) => out.missing("list of files", &reason),
    }
    api.finish(out)
}

pub fn directory(api: &Api, path: &[String]) -> Result<Written, Stop> {
    let split = |slashes: usize| {
        let (branch, folder) = path.split_at_checked(slashes + 1)?;
        let ask = api.ask(["contents"].into_iter().chain(folder.iter().map(String::as_str)));
        Some(ask.with("ref", branch.join("/")))
    };
    let mut tries = (0..=MOST_SLASHES).map_while(split);
    let ask = tries.find(|ask| !api.is_absent(ask)).ok_or_else(absent)?;
    let entries: Vec<Entry> = api.get(&ask)?.json()?;

    // A repository that was renamed is known by where its files are.
    let found = entries.iter().filter(|entry| entry.kind != "submodule").find_map(|entry| {
        let (owner, rest) = entry.html_url.as_ref()?.strip_prefix("https://github.com/")?.split_once('/')?;
        let (repository, rest) = rest.split_once('/')?;
        (rest.ends_with(&entry.name) && is_name(owner) && is_name(repository))
            .then(|| format!("{owner}/{repository}"))
    });
    let name = found.as_deref().unwrap_or(api.name());
    let is_readme = |entry: &&Entry| {
        entry.kind == "file"
            && entry.name.split('.').next().is_some_and(|it| it.eq_ignore_ascii_case("readme"))
    };
    let readme = entries.iter().find(is_readme).map(|entry| {
        // This host is outside the API's rate limit.
        let mut ask = Ask::new(&format!("https://raw.githubusercontent.com/{name}"), "text/plain")?;
        if let Ok(mut segments) = ask.url.path_segments_mut() {
            segments.extend(path).push(&entry.name);
        }
        optional(api.service.get(&ask).and_then(Reply::succeeded))
    });
    let readme = readme.transpose()?;

    let mut out = api.writer(&format!("{name} at {}", path.join("/")));
    out.found_at(Some(place(name, "tree", path)?.as_str().trim_end_matches('/')));
    out.base = place(name, "blob", path)?;
    write_entries(&mut out, name, path, entries)?;
    match readme {
        Some(Ok(readme)) => write_readme(&mut out, &readme),
        Some(Err(reason)) => out.missing("README", &reason),
        None => {}
    }
    api.finish(out)
}

fn write_readme(out: &mut Writer, readme: &Reply) {
    out.anchor("readme");
    out.anchor("readme-ov-file");
    out.file(&shown(&String::from_utf8_lossy(readme.body)));
}

fn write_entries(out: &mut Writer, name: &str, path: &[String], mut entries: Vec<Entry>) -> Result<(), Stop> {
    if entries.len() >= MOST_ENTRIES {
        out.notice(format!("GitHub's API lists only the first {MOST_ENTRIES} entries of a directory."));
    }
    entries.sort_by_key(|entry| entry.kind != "dir");
    let link = |entry: &Entry| {
        let (form, slash) = if entry.kind == "dir" { ("tree", "/") } else { ("blob", "") };
        let url = place(name, form, &[path, std::slice::from_ref(&entry.name)].concat())?;
        Ok(out.link(&format!("{}{slash}", entry.name), Some(url.as_str().trim_end_matches('/'))))
    };
    let links = entries.iter().take(MOST_ENTRIES).map(link).collect::<Result<Vec<_>, Stop>>()?;
    out.heading(2, "Files");
    out.list(links.into_iter());
    Ok(())
}

#[derive(Deserialize)]
struct Release {
    #[serde(flatten)]
    post: Post,
    tag_name: String,
    name: Option<String>,
    draft: Option<bool>,
    prerelease: Option<bool>,
    assets: Option<Vec<Asset>>,
}

#[derive(Deserialize)]
struct Asset {
    name: String,
    size: Option<u64>,
    browser_download_url: Option<String>,
}

pub fn release(api: &Api, tag: &[String]) -> Result<Written, Stop> {
    let which = if tag.is_empty() { "latest" } else { "tags" };
    let ask = api.ask(["releases", which].into_iter().chain(tag.iter().map(String::as_str)));
    let release: Release = api.get(&ask)?.json()?;
    // Only the token's owner would see it.
    if release.draft == Some(true) {
        return Err(absent());
    }
    let name = release.name.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(&release.tag_name);
    let mut out = api.writer(&format!("{}: {name}", api.name()));
    release.post.describe(&mut out);
    out.fact("tag", Some(&release.tag_name));
    let kind = if release.prerelease == Some(true) { "Pre-release" } else { "Release" };
    match release.post.author() {
        Some(_) => out.post(2, &format!("{kind} {}", release.tag_name), &release.post.byline(None)),
        None => out.heading(2, &format!("{kind} {}", release.tag_name)),
    }
    release.post.write_body(&mut out);
    let line = |asset: &Asset| {
        let size = asset.size.map(|size| format!(", {size} bytes")).unwrap_or_default();
        out.link(&asset.name, asset.browser_download_url.as_deref()) + &size
    };
    let assets: Vec<_> = release.assets.iter().flatten().map(line).collect();
    if !assets.is_empty() {
        out.heading(2, "Assets");
        out.list(assets.into_iter());
    }
    api.finish(out)
}

#[derive(Deserialize)]
struct Gist {
    #[serde(flatten)]
    post: Post,
    /// These two are not what a post means by them.
    #[serde(rename = "id")]
    _id: Option<IgnoredAny>,
    #[serde(rename = "user")]
    _user: Option<IgnoredAny>,
    description: Option<String>,
    files: BTreeMap<String, GistFile>,
    truncated: Option<bool>,
    comments: Option<u64>,
}

#[derive(Deserialize)]
struct GistFile {
    content: Option<String>,
    truncated: Option<bool>,
    raw_url: Option<String>,
}

pub fn gist(api: &Api) -> Result<Written, Stop> {
    let gist: Gist = api.get(&api.about)?.json()?;
    let has_comments = gist.comments.is_some_and(|count| count > 0);
    let comments: List<Post> =
        if has_comments { api.list(&api.ask_list(["comments"]))? } else { List::none() };

    let description = gist.description.as_ref().filter(|description| !description.trim().is_empty());
    let mut out = api.writer(description.or(gist.files.keys().next()).map_or("A gist", String::as_str));
    gist.post.describe(&mut out);
    for (name, file) in &gist.files {
        let extension = name.rsplit_once('.').map(|(_, extension)| extension).filter(|it| is_name(it));
        let content = file.content.as_deref().unwrap_or_default();
        out.anchor(format_args!(
            "file-{}",
            name.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '_', "-")
        ));
        out.heading(2, name);
        match extension.unwrap_or_default() {
            "md" | "markdown" => out.markdown(&shown(content)),
            language => out.code(language, content),
        }
        if file.truncated == Some(true) {
            out.push(&out.link("The whole file", file.raw_url.as_deref()));
        }
    }
    if gist.files.values().any(|file| file.truncated == Some(true)) {
        out.notice("GitHub's API cuts a large file short. A link to the whole file follows each such one.");
    }
    if gist.truncated == Some(true) {
        out.notice(format!("GitHub's API gives only {} of this gist's files.", gist.files.len()));
    }
    for comment in &comments.items {
        out.anchor(format_args!("gistcomment-{}", comment.id));
        out.post(2, "Comment", &comment.byline(None));
        comment.write_body(&mut out);
    }
    comments.own_up(&mut out, "comments");
    api.finish(out)
}
