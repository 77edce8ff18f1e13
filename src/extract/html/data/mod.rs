//! What a page holds as data: the facts that it declares, and text that only its scripts would show.

mod body;
mod clues;
mod facts;
mod fields;
mod literal;
mod price;
mod prose;
mod replies;
mod search;
mod shown;
mod sources;
mod structured;
mod subject;

use url::Url;

use super::genre::Genres;
use super::heading;
use super::page::ParsedHtml;
use super::parse::parse;
use super::scripts::Dialect;
use crate::extract::document::Document;
use crate::markdown::{begin_block, push_text};
use body::Rest;
use fields::is_a;
use literal::Tree;
use search::Search;
use shown::Shown;
use subject::Titles;

/// Sizes of main content: what may be only the opening of an article, and what is hardly more than a heading.
const OPENING: u32 = 5000;
const BARE: u32 = 1000;
/// A page with more text lacks none.
const SEARCHED_BYTES: usize = 512 * 1024;

const NOTICE: &str = "Some of this text is not in the page's markup, and was taken from its script data.";

/// Gives a document its publication date and its facts, and appends the text that the markup lacks.
/// Tells whether there was any.
pub fn complete(
    page: &ParsedHtml,
    keep: &[bool],
    url: Option<&Url>,
    base: Option<&Url>,
    document: &mut Document,
) -> bool {
    let (declared, titles) = (sources::declared(&page.metadata), Titles::of(page));
    let (tags, entities) = (declared.tree.value(declared.tags), subject::entities(&declared));
    let subjects = subject::subjects(&entities, &titles, is_a(tags, "Product"));
    document.published = heading::published(page, keep, url, facts::published(&subjects));
    document.facts = facts::facts(&subjects, tags, document.published.as_deref());
    if page.metadata.scripts.kept.is_empty() || page.text.len() > SEARCHED_BYTES {
        return false;
    }

    let blocks = page.blocks.iter().zip(keep).filter(|(_, is_kept)| **is_kept);
    let kept = blocks.map(|(block, _)| block.size.saturating_sub(block.link_size)).sum();
    let search = Search { titles: &titles, shown: Shown::new(&page.text), kept };
    let genres = page.metadata.declared | page.metadata.suggested;
    let is_thread = genres.contains(Genres::THREAD) || (kept <= BARE && genres.is_empty());
    // A shop's state is its whole catalogue, which is large and says nothing more of this page.
    let is_shop = page.metadata.declared.contains(Genres::PRODUCT)
        || (genres.intersects(Genres::LISTING) && !genres.contains(Genres::ARTICLE));
    let may_lack_posts = is_thread || kept <= BARE || (!is_shop && clues::has_replies(page));
    let scripts = page.metadata.scripts.kept.iter().filter(|script| script.dialect != Dialect::Linked);
    let state = match kept {
        _ if may_lack_posts => sources::state(scripts),
        ..=OPENING if !is_shop => sources::state(clues::holding_opening(scripts, page, keep)),
        _ => Tree::default(),
    };
    let trees = [&declared.tree, &state];

    let body = (kept <= OPENING)
        .then(|| body::find(&trees, &subjects, &search))
        .flatten()
        .map(|rest| rest.markdown(base));
    // What has just been found counts as shown from here on.
    let known = body.as_ref().map(|body| format!("{}\n{body}", page.text));
    let search = Search { shown: known.as_deref().map_or(search.shown, Shown::new), ..search };
    let is_listing =
        kept <= OPENING && body.is_none() && subjects.iter().all(|&it| is_a(it, "Page Business Store"));
    let parts = [
        Some(structured::instructions(&subjects, &search, kept <= BARE && body.is_none())),
        Some(structured::questions(&entities, &search, kept <= BARE)),
        is_listing.then(|| structured::listing(&entities, &search)),
        may_lack_posts.then(|| replies::find(&trees, &search, is_thread)),
    ];
    let parts = parts.into_iter().flatten().filter(|html| !html.is_empty());
    let parts = parts.map(|html| Rest::whole(parse(&html)).markdown(base));
    let texts: Vec<_> = body.into_iter().chain(parts).filter(|text| !text.is_empty()).collect();
    for text in &texts {
        begin_block(&mut document.text);
        push_text(&mut document.text, text);
    }
    document.notices.extend(texts.first().map(|_| NOTICE.into()));
    !texts.is_empty()
}

/// The document that an empty shell's data holds, if it holds one.
pub fn of_shell(page: &ParsedHtml, url: Option<&Url>, base: Option<&Url>) -> Option<Document> {
    let mut document = Document { title: heading::title(page), ..Document::default() };
    complete(page, &[], url, base, &mut document).then_some(document)
}
