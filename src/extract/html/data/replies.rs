//! Finds the posts of a thread that its markup lacks.

use std::collections::{HashMap, HashSet};

use htmlize::escape_text;

use super::fields::{day, field, is_a, line, mentions};
use super::literal::{Shape, Tree, Value};
use super::prose::{HTML_LIMIT, html_of};
use super::search::{Search, is_elsewhere, is_under};
use crate::extract::html::parse::parse;
use crate::extract::html::primitives::hash_of;

const POST_LIMIT: usize = 1000;

const TEXTS: &[&str] = &[
    "bodyHTML",
    "body_html",
    "contentHtml",
    "content_html",
    "html",
    "cooked",
    "body",
    "content",
    "text",
    "message",
    "markdown",
    "body_markdown",
    "comment",
];
const AUTHORS: &[&str] = &[
    "author",
    "user",
    "owner",
    "creator",
    "poster",
    "member",
    "by",
    "username",
    "user_name",
    "authorName",
    "author_name",
    "nickname",
    "userName",
    "nickName",
];
const DATES: &str = "createdAt created_at dateCreated datePublished created creation_date createdTime created_time \
    createTime create_time created_utc postedAt posted_at publishedAt published_at date time timestamp";
const SCORES: &str = "upvoteCount score votes voteCount vote_count voteupCount points";
const ACCEPTED: &str = "isAnswer isAccepted is_accepted accepted accepted_answer isSolution";
const WITHDRAWN: &str = "isHidden hidden isMinimized deleted isDeleted is_deleted";
/// Words in the keys that lead to any posts, and in those that lead to a thread's but not to an article's.
const POST_KEYS: &str = "comment repl answer post timeline message note discussion";
const THREAD_KEYS: &str =
    "issue question answer thread topic discussion ticket forum pullrequest mergerequest";

/// The posts as HTML, each under a heading with its author and date. Readers' comments count only if `is_thread`.
pub fn find(trees: &[&Tree], search: &Search, is_thread: bool) -> String {
    let (mut html, mut seen) = (String::new(), HashSet::new());
    let records = trees.iter().enumerate().flat_map(|(at, tree)| tree.records().map(move |it| (at, it)));
    let posts = records.filter_map(|(tree, record)| {
        let is_text = |it: &Value| it.shape() != Shape::Bare && TEXTS.contains(&it.key());
        record.children().find(is_text)?;
        is_post(record, search, is_thread).then(|| Some((tree, record, text_of(record)?)))?
    });
    // For each list, the post that the markup shows last so far.
    let mut last_shown = HashMap::new();
    for (tree, post, text) in posts.take(POST_LIMIT) {
        let body = html_of(text);
        let parsed = parse(&body);
        let is_new = seen.insert((hash_of(parsed.text.as_bytes()), author(post)));
        if parsed.blocks.is_empty() {
            continue;
        }
        let list = post.ancestors().next().filter(|it| it.shape() == Shape::List).map(|it| (tree, it.index));
        if search.shown.has_much_of(&parsed) {
            last_shown.extend(list.map(|list| (list, post)));
        } else if is_new && html.len() < HTML_LIMIT {
            let byline = byline(post, list.and_then(|list| last_shown.get(&list).copied()));
            html += &format!("<section><h2>{}</h2>{body}</section>", escape_text(byline));
        }
    }
    html
}

fn text_of(post: Value) -> Option<Value> {
    TEXTS.iter().find_map(|&name| {
        post.children().find(|it| {
            it.key() == name
                && (it.shape() != Shape::Bare && !it.text().is_empty() || it.children().next().is_some())
        })
    })
}

fn is_post(record: Value, search: &Search, is_thread: bool) -> bool {
    let is_signature = |it: Value| AUTHORS.contains(&it.key()) || it.key() == "@type";
    if !record.children().any(is_signature) {
        return false;
    }
    let is_typed = is_a(record, "Comment Answer Reply");
    let is_signed =
        author(record).is_some() && (is_typed || record.get(DATES).is_some() || is_under(record, POST_KEYS));
    let is_voted = is_a(record, "Answer") && record.get(SCORES).is_some();
    let is_in_thread = || is_thread || is_under(record, THREAD_KEYS) || is_a(record, "IssueComment Answer");
    // A post under another title belongs to another thread.
    let is_foreign =
        |it: Value| it.get("title headline").is_some() && search.is_titled_alike(it) == Some(false);
    (is_signed || is_voted || (is_thread && is_a(record, "Answer")))
        && !is_set(record, WITHDRAWN)
        && is_in_thread()
        && !is_elsewhere(record)
        && !is_foreign(record)
        && !record.ancestors().take(2).any(|it| is_foreign(it) && text_of(it).is_some())
}

fn is_set(record: Value, names: &str) -> bool {
    names.split_ascii_whitespace().any(|name| record.all(name).any(|flag| flag.written() == "true"))
}

fn author(post: Value) -> Option<String> {
    let people = AUTHORS.iter().flat_map(|name| post.all(name));
    people.filter(|it| it.shape() != Shape::Bare).find_map(|it| field(it, "login").or_else(|| line(it)))
}

/// A comment that the site folds away is written far from its place, so it names the shown one that it comes `after`.
fn byline(post: Value, after: Option<Value>) -> String {
    let place = after.filter(|_| is_under(post, "comment repl")).and_then(|shown| {
        let date = shown.get(DATES).and_then(day).map(|day| format!(" of {day}")).unwrap_or_default();
        Some(format!("comment that follows {}'s{date}", author(shown)?))
    });
    let score = field(post, SCORES).filter(|score| score.parse::<i32>().is_ok());
    let is_accepted = is_set(post, ACCEPTED)
        || post.ancestors().take(1).chain([post]).any(|it| mentions(it.key(), "acceptedanswer"));
    let parts = [
        author(post).or_else(|| Some("Unnamed".into())),
        post.get(DATES).and_then(day),
        score.map(|score| format!("score {score}")),
        is_accepted.then(|| "accepted answer".into()),
        place,
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
