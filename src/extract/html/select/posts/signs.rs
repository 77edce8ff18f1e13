//! The names, dates and other fields of a page, each placed in its block.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::{char_before, date};
use crate::extract::html::field::{Field, Roles};
use crate::extract::html::hints::Hints;
use crate::extract::html::page::{BlockKind, HtmlBlock, Mark, ParsedHtml};
use crate::extract::html::primitives::{Extent, at, size_of_text, update};
use crate::extract::html::tag::Tag;

const NAME_SIZE: u32 = 48;
const NAME_WORDS: usize = 4;
/// A name may share its line with a date, a score and some buttons.
const BYLINE_SIZE: u32 = 140;
const DATED_LINE_SIZE: u32 = 60;
/// A larger element that is called a quote is a page of quotes.
const QUOTE_BLOCKS: u32 = 30;
const HEAD_BLOCKS: u32 = 4;

/// What stands where a name might, or before one.
const LABELS: &[&str] = &[
    "author",
    "by",
    "posted by",
    "op",
    "member",
    "members",
    "moderator",
    "profile",
    "view profile",
    "follow",
    "reply",
    "quote",
    "rate",
    "advertisement",
    "homepage",
    "website",
    "more",
    "posts",
    "joined",
    "автор",
    "профиль",
    "ответить",
    "作者",
    "楼主",
    "回复",
    "关注",
    "只看该作者",
];

/// A name after one of these is not the author's.
const OTHER_PEOPLE: &[&str] =
    &["last post", "last reply", "edited", "reply to", "редактир", "ответ на", "最后", "回复"];

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub block: usize,
    /// A profile link or a class says that it is a name, where others only stand in a byline.
    pub is_certain: bool,
    pub is_quoted: bool,
}

pub struct Signs<'a> {
    /// In order.
    pub names: Vec<Name<'a>>,
    /// In order, with the block that each starts in, and no white space at their ends.
    fields: Vec<(usize, Field)>,
    bylines: Vec<bool>,
    dated: Vec<bool>,
    /// For each node.
    in_quote: Vec<bool>,
}

impl<'a> Signs<'a> {
    /// With `may_guess`, names are also looked for where the markup marks none.
    pub fn of(page: &'a ParsedHtml, may_guess: bool) -> Self {
        let in_quote = page.inherit(|_, node, outer: bool| {
            outer
                || node.tag == Tag::Quote
                || (node.hints.contains(Hints::QUOTE) && node.blocks.len() < QUOTE_BLOCKS)
        });
        let placed = page.fields.iter().filter(|field| field.roles != Roles::BARE_LINK).map(|field| {
            let text = trimmed(page, field.text);
            (page.block_at(text.start), Field { text, ..*field })
        });
        let mut fields = Vec::from_iter(placed);
        fields.sort_by_key(|(block, _)| *block);
        let unmarked = vec![false; page.blocks.len()];
        let mut signs =
            Self { names: Vec::new(), fields, bylines: unmarked.clone(), dated: unmarked, in_quote };
        signs.read_fields(page);
        if may_guess {
            signs.guess_names(page);
        }
        signs.names.sort_by_key(|name| name.block);
        signs
    }

    fn read_fields(&mut self, page: &'a ParsedHtml) {
        let dates = BTreeSet::from_iter(
            self.fields(Roles::DATE).map(|(_, field)| (field.text.start, field.text.end)),
        );
        for &(index, field) in &self.fields {
            let block = at(&page.blocks, index);
            let is_quoted = self.is_quoted(&block);
            let is_line = block.kind != BlockKind::Code && !is_sentence(page.text_of(&block));
            let name = name_in(page, field).filter(|name| !dates.contains(&(name.start, name.end)));
            if let Some(name) = name.filter(|&name| is_signed_by(page, &block, name, is_line)) {
                let (text, block) = (bare_name(name.of(&page.text)), page.block_at(name.start));
                self.names.push(Name {
                    text,
                    block,
                    is_certain: field.roles.contains(Roles::NAME),
                    is_quoted,
                });
                update(&mut self.bylines, block, |it| *it |= !is_quoted);
            }
            if field.roles.contains(Roles::DATE) && !is_quoted {
                let is_alone = !field.text.is_empty()
                    && block.size <= DATED_LINE_SIZE
                    && field.text.end <= block.text.end;
                update(&mut self.dated, index, |it| *it = true);
                update(&mut self.bylines, index, |it| *it |= is_line && is_alone);
            }
        }
    }

    /// Where the markup names few authors, takes what stands out beside each time, in the same place in every post.
    fn guess_names(&mut self, page: &'a ParsedHtml) {
        let mut guesses: BTreeMap<_, Vec<(usize, Name)>> = BTreeMap::new();
        for (dated, block) in page.blocks.iter().enumerate() {
            let line = page.text_of(block);
            if block.size > DATED_LINE_SIZE || block.kind == BlockKind::Code || !is_time(line) {
                continue;
            }
            let is_byline = !is_sentence(line) && !self.is_quoted(block) && date::find(line).is_some();
            update(&mut self.bylines, dated, |it| *it |= is_byline);
            update(&mut self.dated, dated, |it| *it = true);
            for (place, index) in
                [0, -1, 1, -2].map(|step| dated.wrapping_add_signed(step)).into_iter().enumerate()
            {
                let text = guess_in(page, index, dated);
                if is_name(text) {
                    let name = Name { text, block: index, is_certain: false, is_quoted: false };
                    let sort = page.node(at(&page.blocks, index).node).signature;
                    guesses.entry((place, sort)).or_default().push((dated, name));
                }
            }
        }
        // A button has the same label in each post.
        let variety =
            |names: &Vec<(usize, Name)>| BTreeSet::from_iter(names.iter().map(|(_, name)| name.text)).len();
        let best = guesses.into_values().rev().max_by_key(variety).filter(|names| variety(names) >= 2);
        let marked = self.names.iter().filter(|name| !name.is_quoted).count();
        for (dated, name) in best.filter(|names| names.len() > marked).unwrap_or_default() {
            for block in [dated, name.block] {
                update(&mut self.bylines, block, |it| *it = true);
            }
            self.names.push(name);
        }
    }

    pub fn has_date(&self, blocks: Extent) -> bool {
        blocks.range().any(|block| at(&self.dated, block))
    }

    /// Whether the block says who wrote something or when, and little else.
    pub fn is_byline(&self, block: usize) -> bool {
        at(&self.bylines, block)
    }

    pub fn is_quoted(&self, block: &HtmlBlock) -> bool {
        at(&self.in_quote, block.node as usize)
    }

    pub fn names_in(&self, blocks: Extent) -> impl Iterator<Item = &Name<'a>> {
        let [start, end] =
            [blocks.start, blocks.end].map(|it| self.names.partition_point(|name| name.block < it as usize));
        self.names.get(start..end).unwrap_or_default().iter()
    }

    pub fn fields(&self, role: Roles) -> impl Iterator<Item = (usize, Field)> {
        self.fields.iter().copied().filter(move |(_, field)| field.roles.contains(role))
    }
}

/// Whether the name says who wrote something, as a mention or an editor's name does not.
fn is_signed_by(page: &ParsedHtml, block: &HtmlBlock, name: Extent, is_line: bool) -> bool {
    let is_mention =
        name.of(&page.text).starts_with('@') || char_before(&page.text, name.start as usize) == Some('@');
    if name.len() + 2 >= block.text.len() {
        return !is_mention || page.node(block.node).tag != Tag::Paragraph;
    }
    is_line && !is_mention && block.size <= BYLINE_SIZE && {
        let opening = Extent { start: block.text.start, end: name.start }.of(&page.text).to_lowercase();
        !OTHER_PEOPLE.iter().any(|words| opening.contains(words))
    }
}

/// What may be a name in a block at or near the one that is `dated`.
fn guess_in(page: &ParsedHtml, index: usize, dated: usize) -> &str {
    let block = at(&page.blocks, index);
    let line = page.text_of(&block);
    if index == dated {
        let opening = || line.split_once([',', '·', '•', '|', '»']).unwrap_or_default().0.trim_end();
        return first_links(page, block.text).next().map_or_else(opening, |link| link.of(&page.text));
    }
    let stands_out = block.link_size.max(block.bold_size) + 2 >= block.size;
    let mut small = page.ancestors(block.node).take(4).filter(|(_, node)| node.blocks.len() <= HEAD_BLOCKS);
    let shares_head =
        index < dated && !is_sentence(line) && small.any(|(_, node)| node.blocks.contains(dated));
    if stands_out || shares_head { line } else { "" }
}

fn trimmed(page: &ParsedHtml, text: Extent) -> Extent {
    let is_blank = |it: char| it <= ' ';
    let rest = text.of(&page.text).trim_start_matches(is_blank);
    let start = text.end as usize - rest.len();
    Extent::new(start, start + rest.trim_end_matches(is_blank).len())
}

/// The first link of a byline that reads as a name, else all its text if that does.
fn name_in(page: &ParsedHtml, field: Field) -> Option<Extent> {
    if !field.roles.intersects(Roles::NAME | Roles::BYLINE) {
        return None;
    }
    // A member may go by a number.
    let is_number = |text: &str| {
        field.roles.contains(Roles::NAME | Roles::BYLINE)
            && text.len() > 4
            && text.len() <= 12
            && text.bytes().all(|it| it.is_ascii_digit())
    };
    first_links(page, field.text)
        .chain([field.text])
        .find(|name| is_name(name.of(&page.text)) || is_number(name.of(&page.text)))
}

/// The links at the start of a piece of text.
fn first_links(page: &ParsedHtml, text: Extent) -> impl Iterator<Item = Extent> {
    let first = page.spans.partition_point(|span| span.text.start < text.start);
    let spans = page.spans.iter().skip(first).take(2).filter(move |span| span.text.end <= text.end);
    spans
        .filter(move |span| matches!(span.mark, Mark::Link(_)) && span.text.start <= text.start + 24)
        .map(|span| span.text)
}

fn is_name(text: &str) -> bool {
    // A single letter is an avatar.
    text.len() <= 2 * NAME_SIZE as usize
        && (2..=NAME_SIZE).contains(&size_of_text(text.as_bytes()))
        && text.contains(char::is_alphabetic)
        && !text.contains(|it: char| it < ' ' || matches!(it, ':' | '：' | '#'))
        && text.split(' ').count() <= NAME_WORDS
        && !text
            .split(' ')
            .next()
            .is_some_and(|word| word.starts_with(|it: char| it.is_ascii_digit()) && word != text)
        && !LABELS.contains(&text.to_lowercase().as_str())
        && !is_time(text)
        && date::find(text).is_none()
}

pub fn is_sentence(line: &str) -> bool {
    line.ends_with(['.', '!', '?', '。', '！', '？']) && !line.ends_with(".m.") && !line.ends_with("г.")
}

fn bare_name(text: &str) -> &str {
    ["@", "by ", "By "].iter().find_map(|opening| text.strip_prefix(opening)).unwrap_or(text)
}

/// Such as "03-04-2024, 09:15" or "2 days ago".
pub fn is_time(text: &str) -> bool {
    has_clock(text)
        || [" ago", " назад", "前"]
            .iter()
            .any(|word| text.ends_with(word) && text.contains(|it: char| it.is_ascii_digit()))
}

pub fn has_clock(text: &str) -> bool {
    text.as_bytes().array_windows().any(|it| matches!(it, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
}
