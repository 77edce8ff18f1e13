//! A question on any Stack Exchange site, with its answers and comments, from the API. The pages refuse most servers.

use std::cmp::Reverse;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use url::Url;

use super::service::{Ask, Pause, Reply, Service, Signing, Stop, optional};
use super::site::{Plan, Site, parts};
use super::writer::{Byline, Writer, Written};
use crate::base::{single_spaced, text};
use crate::extract::{self, View};

const API: &str = "api.stackexchange.com";
/// With their subdomains, such as `ru.stackoverflow.com` and `math.meta.stackexchange.com`.
const DOMAINS: [&str; 7] = [
    "stackexchange.com",
    "stackoverflow.com",
    "superuser.com",
    "serverfault.com",
    "askubuntu.com",
    "mathoverflow.net",
    "stackapps.com",
];
/// The most items in a reply, and the most ids in a request.
const PAGE_SIZE: usize = 100;
const ANSWER_PAGES: usize = 10;
/// Each one takes from a daily quota of 300.
const COMMENT_PAGES: usize = 2;
const THROTTLED: u32 = 502;

pub struct StackExchange;

/// What an address names. One of the two is there.
struct Target<'a> {
    site: &'a str,
    question: Option<u64>,
    answer: Option<u64>,
}

#[derive(Deserialize)]
struct Wrapper<T> {
    #[serde(default = "Vec::new")]
    items: Vec<T>,
    #[serde(default)]
    has_more: bool,
    backoff: Option<u64>,
    error_id: Option<u32>,
}

/// A question, an answer or a comment. Its texts are HTML.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Post {
    question_id: Option<u64>,
    answer_id: Option<u64>,
    comment_id: Option<u64>,
    /// What a comment is on.
    post_id: Option<u64>,
    title: String,
    body: String,
    link: Option<String>,
    tags: Vec<String>,
    score: i64,
    is_accepted: bool,
    answer_count: Option<usize>,
    closed_reason: Option<String>,
    creation_date: Option<u64>,
    last_edit_date: Option<u64>,
    owner: Option<Owner>,
}

#[derive(Deserialize)]
struct Owner {
    display_name: Option<String>,
}

impl Site for StackExchange {
    fn plan(&self, url: &Url, view: View) -> Option<Plan> {
        target(url).map(|_| Plan::service_or_page(view, "some answers and comments"))
    }

    fn read(&self, service: &Service) -> Option<Result<Written, Stop>> {
        Some(Api { service, target: target(&service.progress.url)? }.thread())
    }

    fn pause(&self, service: &Service, reply: &Reply) -> Option<Pause> {
        let wrapper: Wrapper<IgnoredAny> = reply.json().ok()?;
        if wrapper.error_id == Some(THROTTLED) {
            return Some(Pause { length: Pause::AFTER_SPENT_LIMIT, reason: spent(service) });
        }
        let seconds = wrapper.backoff?;
        let reason = format!("Stack Exchange's API has asked for a pause (backoff) of {seconds} s.");
        Some(Pause { length: Duration::from_secs(seconds), reason })
    }
}

fn target(url: &Url) -> Option<Target<'_>> {
    let (site, path) = parts(url);
    let is_under =
        |domain| site.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let (question, answer) = match path.as_slice() {
        _ if !DOMAINS.into_iter().any(is_under) => return None,
        ["questions", question, _, answer] => (Some(question.parse().ok()?), answer.parse().ok()),
        // What follows the id in a short address is the user who shared it.
        ["questions" | "q", question, ..] => (Some(question.parse().ok()?), None),
        ["a", answer, ..] => (None, Some(answer.parse().ok()?)),
        _ => return None,
    };
    Some(Target { site, question, answer })
}

fn spent(service: &Service) -> String {
    let advice = if service.has_key(API) { "" } else { " Set STACKEXCHANGE_API_KEY to raise it." };
    format!("The rate limit of Stack Exchange's API is spent.{advice}")
}

struct Api<'a> {
    service: &'a Service<'a>,
    target: Target<'a>,
}

/// The posts of some pages, and what ended them if there are more.
struct Pages {
    posts: Vec<Post>,
    has_more: bool,
    failure: Option<String>,
}

impl Api<'_> {
    fn ask(&self, path: &str) -> Result<Ask, Stop> {
        let ask = Ask::new(&format!("https://{API}/2.3/{path}"), "application/json")?;
        Ok(Ask {
            signing: Signing::FirstHop,
            ..ask.with("site", self.target.site).with("filter", "withbody")
        })
    }

    fn ask_page(&self, path: &str, page: usize) -> Result<Ask, Stop> {
        Ok(self.ask(path)?.with("sort", "votes").with("pagesize", PAGE_SIZE).with("page", page))
    }

    fn get(&self, ask: &Ask) -> Result<Wrapper<Post>, Stop> {
        let reply = self.service.get(ask)?;
        match reply.json::<Wrapper<Post>>() {
            Ok(Wrapper { error_id: Some(THROTTLED), .. }) => Err(Stop::Failed(spent(self.service))),
            wrapper => reply.succeeded().and(wrapper),
        }
    }

    fn one(&self, ask: &Ask) -> Result<Post, Stop> {
        let unknown =
            || Stop::Failed("Stack Exchange's API has no such post; it may have been deleted.".into());
        self.get(ask)?.items.pop().ok_or_else(unknown)
    }

    fn pages(&self, path: &str, most: usize) -> Result<Pages, Stop> {
        let mut pages = Pages { posts: Vec::new(), has_more: true, failure: None };
        for page in 1..=most {
            match optional(self.get(&self.ask_page(path, page)?))? {
                Ok(wrapper) => {
                    pages.posts.extend(wrapper.items);
                    pages.has_more = wrapper.has_more;
                }
                Err(reason) => pages.failure = Some(reason),
            }
            if !pages.has_more || pages.failure.is_some() {
                break;
            }
        }
        Ok(pages)
    }

    fn thread(&self) -> Result<Written, Stop> {
        let Target { question, answer: named, .. } = self.target;
        let id = match question {
            Some(id) => id,
            None => {
                let ask = self.ask(&format!("answers/{}", named.unwrap_or_default()))?;
                self.one(&ask)?.question_id.unwrap_or_default()
            }
        };
        let (ask, answers_path) = (self.ask(&format!("questions/{id}"))?, format!("questions/{id}/answers"));
        self.service.want([&ask, &self.ask_page(&answers_path, 1)?])?;
        let question = self.one(&ask)?;
        let mut answers = self.pages(&answers_path, ANSWER_PAGES)?;
        if let Some(reason) = answers.failure.take_if(|_| answers.posts.is_empty()) {
            return Err(Stop::Failed(reason));
        }
        // An answer's address need have no fragment to land on, so that answer comes first.
        let is_named = |answer: &Post| named.is_some() && answer.answer_id == named;
        answers.posts.sort_by_key(|answer| Reverse((is_named(answer), answer.is_accepted, answer.score)));
        let ids = [id].into_iter().chain(answers.posts.iter().filter_map(|answer| answer.answer_id));
        let ids: Vec<_> = ids.take(PAGE_SIZE).map(|id| id.to_string()).collect();
        let mut comments = self.pages(&format!("posts/{}/comments", ids.join(";")), COMMENT_PAGES)?;
        comments.posts.sort_by_key(|comment| comment.creation_date);

        let mut out = Writer::new(&htmlize::unescape(&question.title), &self.service.progress.url);
        out.found_at(question.link.as_deref().filter(|_| named.is_none()));
        question.describe(&mut out);
        out.anchor("question");
        question.write(&mut out, "Question", Some(id), &comments.posts);
        out.anchor("answers");
        for answer in &answers.posts {
            let kind = match (is_named(answer), answer.is_accepted) {
                (true, true) => "Linked and accepted answer",
                (true, false) => "Linked answer",
                (false, true) => "Accepted answer",
                (false, false) => "Answer",
            };
            answer.write(&mut out, kind, answer.answer_id, &comments.posts);
        }
        comments.has_more |= answers.posts.len() >= PAGE_SIZE;
        answers.own_up(&mut out, "answers");
        comments.own_up(&mut out, "comments");
        Ok(out.finish(self.service.progress.view))
    }
}

impl Pages {
    fn own_up(&self, out: &mut Writer, noun: &str) {
        match (&self.failure, self.posts.len()) {
            (Some(reason), 0) => out.missing(noun, reason),
            (Some(reason), count) => {
                out.missing(&format!("{noun} after the {count} with most votes"), reason)
            }
            (None, count) if self.has_more => {
                out.notice(format!("Only {count} {noun} were read, by their votes."))
            }
            (None, _) => {}
        }
    }
}

fn day(seconds: Option<u64>) -> Option<String> {
    seconds.map(|seconds| text::date(Duration::from_secs(seconds)))
}

impl Post {
    fn author(&self) -> Option<String> {
        Some(htmlize::unescape(self.owner.as_ref()?.display_name.as_ref()?).into_owned())
    }

    fn describe(&self, out: &mut Writer) {
        out.published(day(self.creation_date).as_deref());
        out.fact("author", self.author());
        out.fact("updated", day(self.last_edit_date));
        out.fact("score", Some(self.score));
        out.fact("answers", self.answer_count);
        out.fact("tags", Some(self.tags.join(", ")));
        out.fact("closed", self.closed_reason.as_ref().map(htmlize::unescape));
    }

    fn write(&self, out: &mut Writer, kind: &str, id: Option<u64>, comments: &[Post]) {
        let (author, time) = (self.author(), day(self.creation_date));
        let edited = day(self.last_edit_date).filter(|edited| Some(edited) != time.as_ref());
        let marks =
            [format!("score {}", self.score)].into_iter().chain(edited.map(|day| format!("edited {day}")));
        let id = id.unwrap_or_default();
        out.anchor(id);
        out.anchor(format_args!("answer-{id}"));
        out.post(
            2,
            kind,
            &Byline { author: author.as_deref(), time: time.as_deref(), marks: marks.collect() },
        );
        out.html(&self.body);
        for comment in comments.iter().filter(|comment| comment.post_id == Some(id)) {
            let (author, time) = (comment.author(), day(comment.creation_date));
            let marks = (comment.score > 0).then(|| format!("score {}", comment.score)).into_iter().collect();
            let byline = Byline { author: author.as_deref(), time: time.as_deref(), marks };
            let words = single_spaced(&extract::fragment_to_markdown(&comment.body, Some(&out.base)));
            out.anchor(format_args!("comment{}_{id}", comment.comment_id.unwrap_or_default()));
            out.push(&format!("> Comment by {byline}: {words}"));
        }
    }
}
