//! YouTube gives no transcript to a server. What can be had is a video's title, channel and description.

use std::time::Duration;

use memchr::memmem;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::service::{Ask, Reply, Service, Stop, optional};
use super::site::{Plan, Site, is_name, parameter, parts};
use super::writer::{Writer, Written};
use crate::extract::View;

const CLOSED: &str =
    "YouTube's transcripts are closed to servers, so what is said in the video was not read.";
/// A page has a few objects of one name, and each try may read to its end.
const MOST_TRIES: usize = 5;

pub struct YouTube;

/// As the watch page's script has it, or with fewer fields as oEmbed does.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Video {
    title: String,
    #[serde(alias = "author_name")]
    author: Option<String>,
    short_description: Option<String>,
    length_seconds: Option<String>,
    view_count: Option<String>,
}

impl Site for YouTube {
    fn plan(&self, url: &Url, view: View) -> Option<Plan> {
        video_id(url)
            .map(|_| Plan::service_or_page(view, "the description. Its transcript is closed to servers"))
    }

    fn read(&self, service: &Service) -> Option<Result<Written, Stop>> {
        Some(video(service, &video_id(&service.progress.url)?))
    }
}

fn video_id(url: &Url) -> Option<String> {
    let (host, path) = parts(url);
    let is_youtube =
        matches!(host, "youtube.com" | "m.youtube.com" | "music.youtube.com" | "youtube-nocookie.com");
    let id = match path.as_slice() {
        [id] if host == "youtu.be" => (*id).to_owned(),
        ["watch"] if is_youtube => parameter(url, "v")?,
        ["shorts" | "live" | "embed", id] if is_youtube => (*id).to_owned(),
        _ => return None,
    };
    is_name(&id).then_some(id)
}

fn video(service: &Service, id: &str) -> Result<Written, Stop> {
    let watch = Ask::new("https://www.youtube.com/watch", "text/html")?.with("v", id);
    let embed =
        Ask::new("https://www.youtube.com/oembed?format=json", "application/json")?.with("url", &watch.url);
    // A bare title is worth less than a search's snippet.
    let is_title_wanted = !service.progress.is_one_of_many;
    service.want([&watch].into_iter().chain(is_title_wanted.then_some(&embed)))?;
    let page = optional(service.get(&watch).and_then(Reply::succeeded))?.map_or(&[][..], |reply| reply.body);
    let video = match declared::<Video>(page, "videoDetails") {
        Some(video) => video,
        None if is_title_wanted => optional(service.get(&embed).and_then(|reply| reply.succeeded()?.json()))?
            .map_err(|reason| Stop::Failed(format!("{CLOSED} Nor was its title: {reason}")))?,
        None => return Err(Stop::Closed(CLOSED.to_owned())),
    };

    let mut out = Writer::new(&video.title, &watch.url);
    let seconds = video.length_seconds.and_then(|seconds| seconds.parse::<u64>().ok()).filter(|it| *it > 0);
    out.published(declared::<String>(page, "publishDate").as_deref());
    out.fact("author", video.author.as_ref());
    out.fact("duration", seconds.map(|seconds| format!("{} min {} s", seconds / 60, seconds % 60)));
    out.fact("views", video.view_count);
    out.text(&video.author.map(|author| format!("A video by {author}.")).unwrap_or_default());
    let Some(description) = video.short_description else {
        out.notice(format!("{CLOSED} Only its title and channel could be had."));
        // A search must not find it in the cache.
        return Ok(Written { lifetime: Some(Duration::ZERO), ..out.finish(service.progress.view) });
    };
    out.text(&description);
    out.notice(format!("{CLOSED} This is its description."));
    Ok(out.finish(service.progress.view))
}

/// The value of the first field with this name, anywhere in the page's scripts, that has the right shape.
fn declared<T: DeserializeOwned>(page: &[u8], name: &str) -> Option<T> {
    let key = format!("\"{name}\":");
    memmem::find_iter(page, &key).take(MOST_TRIES).find_map(|at| {
        serde_json::Deserializer::from_slice(page.get(at + key.len()..)?).into_iter().next()?.ok()
    })
}
