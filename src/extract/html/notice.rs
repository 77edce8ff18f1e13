//! Notices a thread that the site shows only in part.

use url::Url;

use super::genre::Genres;
use super::page::{Mark, ParsedHtml};
use super::select::MainContent;
use crate::markdown::absolute;

/// The size of a button's label.
const LABEL_SIZE: u32 = 60;

const ADDRESS_LIMIT: usize = 1000;

const MORE_POSTS: &[&str] = &[
    "more comments",
    "more replies",
    "more reply",
    "more answers",
    "more posts",
    "hidden items",
    "remaining items",
    "continue this thread",
    "更多回复",
    "更多评论",
    "更多回答",
    "剩余回复",
    "ещё комментари",
    "еще комментари",
    "больше комментариев",
    "ещё ответ",
    "еще ответ",
];

const NEXT_PAGE: &[&str] =
    &["next", "next page", "下一页", "下页", "след", "следующая", "далее", "вперёд", "вперед"];

pub fn partial_thread(page: &ParsedHtml, selection: &MainContent, base: Option<&Url>) -> Option<String> {
    let is_thread = selection.is_thread || page.metadata.declared.contains(Genres::THREAD);
    if is_thread && let Some(next) = next_page(page).and_then(|target| absolute(base, target)) {
        let is_short = next.as_str().len() <= ADDRESS_LIMIT;
        let place = if is_short { format!("at {next}") } else { "on another page.".into() };
        return Some(format!("The site shows only part of this thread. It continues {place}"));
    }
    let first = selection.keep.iter().position(|&kept| kept)?;
    let offers_more = page.blocks.iter().skip(first).filter(|block| block.size <= LABEL_SIZE).any(|block| {
        let label = page.text_of(block);
        // Outside a known thread, only a count such as "12 more replies" is evidence enough.
        (is_thread || label.contains(|it: char| it.is_ascii_digit())) && {
            let label = label.to_lowercase();
            MORE_POSTS.iter().any(|phrase| label.contains(phrase))
        }
    });
    offers_more
        .then(|| "The site shows only part of this thread. It loads the other posts on request.".into())
}

fn next_page(page: &ParsedHtml) -> Option<&str> {
    let labelled = || {
        page.spans.iter().filter(|span| span.text.len() <= 24).find_map(|span| {
            let Mark::Link(target) = span.mark else { return None };
            let label = span.text.of(&page.text).trim_matches(|it: char| !it.is_alphabetic()).to_lowercase();
            NEXT_PAGE.contains(&label.as_str()).then(|| target.of(&page.strings))
        })
    };
    page.metadata.next_page.as_deref().or_else(labelled).filter(|it| !it.is_empty() && !it.starts_with('#'))
}
