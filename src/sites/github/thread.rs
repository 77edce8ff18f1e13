//! An issue or a pull request, with its comments and reviews in time order, and the changes that it makes.

use serde::Deserialize;

use super::api::{Api, List};
use super::post::Post;
use crate::base::{date, one_line};
use crate::markdown::code_span;
use crate::sites::service::{Stop, optional};
use crate::sites::writer::{Writer, Written};

/// A review comment is about the last lines of its hunk.
const QUOTED_LINES: usize = 6;

#[derive(Clone, Copy)]
pub struct Address {
    pub number: u64,
    pub is_pull: bool,
    /// It names the tab with the changed files.
    pub wants_changes: bool,
}

#[derive(Deserialize)]
struct Issue {
    #[serde(flatten)]
    post: Post,
    title: String,
    number: Option<u64>,
    state: Option<String>,
    state_reason: Option<String>,
    draft: Option<bool>,
    closed_at: Option<String>,
    comments: Option<u64>,
    labels: Option<Vec<Label>>,
    pull_request: Option<Pull>,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
struct Pull {
    merged: Option<bool>,
    merged_at: Option<String>,
    base: Option<Branch>,
    head: Option<Branch>,
}

#[derive(Deserialize)]
struct Branch {
    label: Option<String>,
}

#[derive(Deserialize)]
struct Review {
    #[serde(flatten)]
    post: Post,
    state: Option<String>,
}

#[derive(Deserialize)]
struct LineComment {
    #[serde(flatten)]
    post: Post,
    path: Option<String>,
    diff_hunk: Option<String>,
    in_reply_to_id: Option<u64>,
    pull_request_review_id: Option<u64>,
}

#[derive(Deserialize)]
struct Change {
    filename: String,
    status: Option<String>,
    patch: Option<String>,
}

enum Entry<'a> {
    Comment,
    Review(&'a Review),
    OnLine(&'a LineComment),
}

struct Conversation {
    comments: List<Post>,
    reviews: List<Review>,
    on_lines: List<LineComment>,
}

pub fn read(api: &Api, address: Address) -> Result<Written, Stop> {
    let number = &address.number.to_string();
    let (about, comments) = (api.ask(["issues", number]), api.ask_list(["issues", number, "comments"]));
    let [reviews, on_lines, changes] =
        ["reviews", "comments", "files"].map(|it| api.ask_list(["pulls", number, it]));
    let pull = api.ask(["pulls", number]);
    let lists = |is_pull| match (is_pull, address.wants_changes) {
        (false, _) => vec![&comments],
        (true, false) => vec![&comments, &reviews, &on_lines, &changes],
        (true, true) => vec![&changes, &comments, &reviews, &on_lines],
    };
    api.service
        .want([&about].into_iter().chain(lists(address.is_pull)).chain(address.is_pull.then_some(&pull)))?;
    let issue: Issue = api.get(&about)?.json()?;
    let is_pull = issue.pull_request.is_some();
    let further: Vec<_> = lists(is_pull).into_iter().flat_map(|first| api.further_pages(first)).collect();
    api.service.want(lists(is_pull).into_iter().chain(&further).chain(is_pull.then_some(&pull)))?;

    let comments = if issue.comments == Some(0) { List::none() } else { api.list(&comments)? };
    let (reviews, on_lines, changes, pull) = if is_pull {
        let pull = optional(api.get(&pull).and_then(|reply| reply.json::<Pull>()))?.ok();
        (api.list(&reviews)?, api.list(&on_lines)?, api.list(&changes)?, pull)
    } else {
        (List::none(), List::none(), List::none(), None)
    };
    let mut conversation = Conversation { comments, reviews, on_lines };
    conversation.drop_unsubmitted(api.is_signed());

    let mut out = api.writer(&issue.title);
    issue.write(&mut out, address.number, pull.as_ref());
    if address.wants_changes {
        out.found_at(issue.post.html_url.map(|url| url + "/files").as_deref());
        write_changes(&mut out, &changes);
        conversation.write(&mut out);
    } else {
        conversation.write(&mut out);
        write_changes(&mut out, &changes);
    }
    api.finish(out)
}

impl Issue {
    fn write(&self, out: &mut Writer, number: u64, pull: Option<&Pull>) {
        let is_merged = |pull: &Pull| pull.merged == Some(true) || pull.merged_at.is_some();
        let state = match (self.state.as_deref().unwrap_or_default(), &self.state_reason) {
            _ if self.pull_request.iter().chain(pull).any(is_merged) => "merged".to_owned(),
            ("open", _) if self.draft == Some(true) => "draft".to_owned(),
            ("closed", Some(reason)) => format!("closed as {}", reason.replace('_', " ")),
            (state, _) => state.to_owned(),
        };
        let labels: Vec<_> = self.labels.iter().flatten().map(|label| label.name.as_str()).collect();
        let branches = |pull: &Pull| {
            Some(format!(
                "{} into {}",
                pull.head.as_ref()?.label.as_ref()?,
                pull.base.as_ref()?.label.as_ref()?
            ))
        };
        self.post.describe(out);
        out.fact("state", Some(&state));
        out.fact("closed", self.closed_at.as_deref().and_then(date::find));
        out.fact("labels", Some(labels.join(", ")));
        out.fact("branches", pull.and_then(branches));
        out.fact("comments", self.comments);
        let kind = if self.pull_request.is_some() { "Pull request" } else { "Issue" };
        let byline = self.post.byline((!state.is_empty()).then(|| format!("now {state}")));
        out.anchor(format_args!("issue-{}", self.post.id));
        out.post(2, &format!("{kind} #{}", self.number.unwrap_or(number)), &byline);
        self.post.write_body(out);
    }
}

impl Conversation {
    /// GitHub shows the token's owner the reviews that they have not yet submitted, which are not public.
    fn drop_unsubmitted(&mut self, is_signed: bool) {
        let is_pending = |review: &Review| review.state.as_deref() == Some("PENDING");
        let reviews = &self.reviews;
        self.on_lines.items.retain(|comment| {
            let review = reviews.items.iter().find(|it| Some(it.post.id) == comment.pull_request_review_id);
            review.map_or(!is_signed || reviews.is_whole(), |review| !is_pending(review))
        });
        self.reviews.items.retain(|review| !is_pending(review));
    }

    fn write(&self, out: &mut Writer) {
        let mut entries: Vec<_> = self.comments.items.iter().map(|post| (post, Entry::Comment)).collect();
        entries.extend(self.reviews.items.iter().map(|review| (&review.post, Entry::Review(review))));
        entries.extend(self.on_lines.items.iter().map(|comment| (&comment.post, Entry::OnLine(comment))));
        entries.sort_by_key(|(post, _)| post.time());
        for (post, entry) in entries {
            match entry {
                Entry::Comment => {
                    out.anchor(format_args!("issuecomment-{}", post.id));
                    out.post(2, "Comment", &post.byline(None));
                }
                Entry::Review(review) => review.open(out),
                Entry::OnLine(comment) => comment.open(out, &self.on_lines.items),
            }
            post.write_body(out);
        }
        self.comments.own_up(out, "comments");
        self.reviews.own_up(out, "reviews with their comments");
        self.on_lines.own_up(out, "comments on lines of code");
    }
}

impl Review {
    fn open(&self, out: &mut Writer) {
        let verdict = self.state.as_deref().filter(|state| *state != "COMMENTED");
        out.anchor(format_args!("pullrequestreview-{}", self.post.id));
        // Each comment on a line comes wrapped in a review that says nothing.
        if verdict.is_some() || self.post.body.as_ref().is_some_and(|body| !body.trim().is_empty()) {
            out.post(2, "Review", &self.post.byline(verdict.map(|it| it.to_lowercase().replace('_', " "))));
        }
    }
}

impl LineComment {
    fn open(&self, out: &mut Writer, all: &[Self]) {
        let first = self.in_reply_to_id.and_then(|id| all.iter().find(|other| other.post.id == id));
        let to = first.and_then(|first| first.post.author()).map(|author| format!("to {author}"));
        let place = self.path.as_ref().map(|path| format!("on {}", code_span(path)));
        out.anchor(format_args!("discussion_r{}", self.post.id));
        out.anchor(format_args!("r{}", self.post.id));
        let kind = if first.is_some() { "Reply" } else { "Review comment" };
        out.post(2, kind, &self.post.byline(to.into_iter().chain(place)));
        if let Some(hunk) = self.diff_hunk.as_deref().filter(|hunk| first.is_none() && !hunk.is_empty()) {
            let lines: Vec<_> = hunk.lines().collect();
            out.code("diff", &lines.rchunks(QUOTED_LINES).next().unwrap_or_default().join("\n"));
        }
    }
}

fn write_changes(out: &mut Writer, changes: &List<Change>) {
    if !changes.items.is_empty() {
        out.heading(2, "Changed files");
    }
    for Change { filename, status, patch } in &changes.items {
        let status = status.as_ref().map(|status| format!(", {status}")).unwrap_or_default();
        out.heading(3, &format!("{}{status}", code_span(&one_line(filename, 140))));
        match patch {
            Some(patch) => out.code("diff", patch),
            None => out.text("GitHub gives no diff for this file: it is binary, very large, or only moved."),
        }
    }
    changes.own_up(out, "changed files");
}
