//! Works out a page's title and publication date.

use url::Url;

use super::field::{JOINING, is_labelled};
use super::genre::Genres;
use super::metadata::DateSource;
use super::page::{BlockKind, HtmlBlock, ParsedHtml};
use super::primitives::at;
use crate::base::date;
use crate::markdown::title_line;

/// How far from the start of the content a byline may stand, in blocks.
const BYLINE_REACH: usize = 6;
const BYLINE_SIZE: u32 = 80;
const LABEL_SIZE: u32 = 16;

/// Prefers the heading that the `<title>` repeats, because it comes without the site's name.
pub fn title(page: &ParsedHtml) -> String {
    let (title, social) = (title_line(&page.metadata.title), title_line(&page.metadata.social_title));
    let headings =
        || page.blocks.iter().filter(|it| it.kind == BlockKind::Heading(1)).map(|it| page.text_of(it));
    let repeated = headings()
        .take(8)
        .find(|heading| **heading == social || (title.contains(heading) && heading.len() * 2 >= title.len()));
    let social_is_part = title.starts_with(&social) || social.len() * 2 >= title.len();
    [repeated.unwrap_or_default(), if social_is_part { &social } else { "" }, &title]
        .into_iter()
        .chain(headings())
        .find(|candidate| !candidate.is_empty())
        .map(title_line)
        .unwrap_or_default()
}

/// From metadata, of which `declared` is what schema.org data gives, else from a thread's first post or a byline
/// where the content starts, else from the address.
pub fn published(
    page: &ParsedHtml,
    keep: &[bool],
    url: Option<&Url>,
    declared: Option<String>,
) -> Option<String> {
    match (&page.metadata.published, declared) {
        (Some((DateSource::LinkedData, _)), None) if page.metadata.declared.contains(Genres::PRODUCT) => {}
        (Some((DateSource::Meta, date)), _) | (Some((_, date)), None) => return Some(date.clone()),
        (_, declared @ Some(_)) => return declared,
        (None, None) => {}
    }
    let first = keep.iter().position(|&kept| kept)?;
    let mut nearby = (first.saturating_sub(BYLINE_REACH)..first + BYLINE_REACH)
        .filter(|&it| !is_joining(page, it))
        .map(|it| at(&page.blocks, it));
    let marked = |block: HtmlBlock| {
        let mut times = page.metadata.times.iter();
        times.find(|(offset, _)| (block.text.start..=block.text.end).contains(offset)).map(|it| it.1.clone())
    };
    let written = |block: HtmlBlock| {
        let text = page.text_of(&block);
        let is_byline = block.size <= BYLINE_SIZE
            && block.kind == BlockKind::Text
            && (!text.ends_with(['.', '。']) || text.ends_with("г."));
        is_byline.then(|| date::find(text))?
    };
    let byline = nearby.clone().find_map(marked).or_else(|| nearby.find_map(written));
    page.metadata.started.clone().or(byline).or_else(|| date::in_path(url?.path()))
}

/// Whether the block, or a bare label before it, says when a member joined.
fn is_joining(page: &ParsedHtml, index: usize) -> bool {
    let [label, block] = [index.wrapping_sub(1), index].map(|it| at(&page.blocks, it));
    let says_so = |block: &HtmlBlock| is_labelled(&page.text_of(block).to_lowercase(), JOINING);
    let is_bare = label.size <= LABEL_SIZE && label.links == 0 && date::find(page.text_of(&label)).is_none();
    (block.size <= BYLINE_SIZE && says_so(&block)) || (is_bare && says_so(&label))
}
