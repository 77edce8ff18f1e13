//! Works out each post's author, date, score and accepted mark, and writes them as one line.

use std::collections::{BTreeMap, BTreeSet};

use super::bounds::{Posts, Sort};
use super::signs::{Name, Signs, has_clock, is_sentence, is_time};
use crate::base::{date, one_line};
use crate::extract::html::field::{JOINING, Roles, is_labelled};
use crate::extract::html::hints::Hints;
use crate::extract::html::page::{HtmlBlock, ParsedHtml};
use crate::extract::html::primitives::{Extent, at, update};

const LINE_SIZE: u32 = 140;
const DATE_CHARACTERS: usize = 32;
const SCORE_BYTES: u32 = 24;

/// A date or a name after one of these is about something other than the writing of the post.
const OTHER_EVENTS: &[&str] =
    &["edit", "modified", "updated", "since", "founded", "last ", "редакт", "изменен", "编辑", "最后"];
const LATEST_POST: &[&str] = &["last post", "last reply", "последнее сообщение", "最后回复"];
const ACCEPTED_LABELS: &[&str] = &[
    "solution",
    "accepted",
    "accepted answer",
    "accepted solution",
    "best answer",
    "marked as answer",
    "marked as solution",
    "решение",
    "лучший ответ",
    "最佳答案",
    "最佳回答",
    "已采纳",
    "满意答案",
];

/// One for each post.
pub fn authors<'a>(page: &'a ParsedHtml, signs: &'a Signs, posts: &'a Posts) -> Vec<Option<Name<'a>>> {
    Bylines { page, signs, posts }.authors()
}

/// One for each post.
pub fn dates(page: &ParsedHtml, signs: &Signs, posts: &Posts) -> Vec<Option<String>> {
    Bylines { page, signs, posts }.dates()
}

/// One for each post.
pub fn lines(
    page: &ParsedHtml,
    signs: &Signs,
    posts: &Posts,
    authors: &[Option<Name>],
    dates: Vec<Option<String>>,
) -> Vec<String> {
    let bylines = Bylines { page, signs, posts };
    let (scores, accepted) = (bylines.scores(), bylines.accepted());
    let line = |(index, (date, score)): (usize, (Option<String>, Option<String>))| {
        let author = |post: usize| at(authors, post).map(|name: Name| name.text);
        let post = posts.get(index);
        let answered = post.parent.filter(|_| post.sort != Sort::QuotedSolution).and_then(author);
        let parts = [
            Some(author(index).unwrap_or("Unnamed").to_owned()),
            date,
            score,
            at(&accepted, index).then(|| "accepted answer".into()),
            answered.map(|name| format!("reply to {name}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    };
    dates.into_iter().zip(scores).enumerate().map(line).collect()
}

struct Bylines<'a> {
    page: &'a ParsedHtml,
    signs: &'a Signs<'a>,
    posts: &'a Posts,
}

impl<'a> Bylines<'a> {
    /// The post that a block is about: the one that it lies in, outside the body.
    fn post_beside(&self, block: usize) -> Option<usize> {
        self.posts.owner(block).filter(|&post| !self.posts.get(post).body.contains(block))
    }

    fn line(&self, block: usize) -> String {
        let block = at(&self.page.blocks, block);
        if block.size <= LINE_SIZE { self.page.text_of(&block).to_lowercase() } else { String::new() }
    }

    /// Whether the block opens with a word such as "edited", or follows a label that does.
    fn is_other_event(&self, block: usize, label_size: u32) -> bool {
        let opens =
            |block: usize| [OTHER_EVENTS, JOINING].iter().any(|words| is_labelled(&self.line(block), words));
        let previous = block.wrapping_sub(1);
        let label = at(&self.page.blocks, previous);
        let is_label = label.size <= label_size
            && self.signs.names_in(Extent::new(previous, block)).next().is_none()
            && self.post_beside(previous) == self.post_beside(block);
        let line = self.line(block);
        LATEST_POST.iter().any(|words| line.contains(words)) || opens(block) || (is_label && opens(previous))
    }

    fn authors(&self) -> Vec<Option<Name<'a>>> {
        let candidates = || {
            self.signs.names.iter().filter_map(|name| {
                let index = self.post_beside(name.block)?;
                let post = self.posts.get(index);
                let is_before = name.block < post.body.start as usize;
                (!name.is_quoted || post.sort == Sort::QuotedSolution)
                    .then_some((index, post.sort, is_before, *name))
            })
        };
        // Where authors stand above their words, a name below is that of someone who liked or edited them.
        let mut votes = BTreeMap::new();
        let mut voted = vec![false; self.posts.all.len()];
        for (post, sort, is_before, _) in candidates() {
            *votes.entry(sort).or_insert(0) += if at(&voted, post) {
                0
            } else if is_before {
                1
            } else {
                -1
            };
            update(&mut voted, post, |voted| *voted = true);
        }
        // The author's is the place that most posts have a name in, and not always the same one.
        let place = |name: Name| {
            let node = self.page.node(at(&self.page.blocks, name.block).node);
            (node.signature, self.page.node(node.parent).signature)
        };
        let mut uses = BTreeMap::new();
        for (post, _, _, name) in candidates() {
            let (posts, texts): &mut (BTreeSet<_>, BTreeSet<_>) = uses.entry(place(name)).or_default();
            posts.insert(post);
            texts.insert(name.text);
        }
        let mut authors: Vec<Option<(_, Name)>> = vec![None; self.posts.all.len()];
        for (post, sort, is_before, name) in candidates() {
            let is_editor = !is_before && self.is_other_event(name.block, 40);
            let used = uses.get(&place(name)).map(|(posts, texts)| (texts.len() > 1, posts.len()));
            let nearness = if is_before { name.block } else { 0 };
            let rank = (!is_editor, name.is_certain, used, nearness);
            if is_before || votes.get(&sort) <= Some(&0) {
                update(&mut authors, post, |best| {
                    *best = best.filter(|(it, _)| *it >= rank).or(Some((rank, name)))
                });
            }
        }
        authors.into_iter().map(|best| Some(best?.1)).collect()
    }

    /// A calendar date from the markup, else from the text, else the page's own words, such as "3 hours ago".
    fn dates(&self) -> Vec<Option<String>> {
        let page = self.page;
        let mut dates = vec![None; self.posts.all.len()];
        let mut offer = |block: usize, read: &dyn Fn() -> Option<String>| {
            let slot = self.post_beside(block).and_then(|post| dates.get_mut(post)).filter(|it| it.is_none());
            if let Some(slot) = slot {
                *slot = read().filter(|_| !self.is_other_event(block, 12));
            }
        };
        let fields = || self.signs.fields(Roles::DATE).filter(|(_, field)| field.text.len() <= 80);
        for (block, field) in fields() {
            offer(block, &|| {
                date::find(field.value.of(&page.strings)).or_else(|| date::find(field.text.of(&page.text)))
            });
        }
        let is_line = |block: &HtmlBlock| block.size <= LINE_SIZE && !is_sentence(page.text_of(block));
        let lines = || page.blocks.iter().enumerate().filter(|(_, block)| is_line(block));
        // The day on which a member joined has no time of day.
        for (index, block) in lines().filter(|(_, block)| has_clock(page.text_of(block))) {
            offer(index, &|| date::find(page.text_of(block)));
        }
        let as_written = |text: &str| {
            text.contains(|it: char| it.is_ascii_digit()).then(|| one_line(text, DATE_CHARACTERS))
        };
        for (block, field) in fields() {
            offer(block, &|| as_written(field.text.of(&page.text)));
        }
        for (index, block) in lines().filter(|(_, block)| block.size as usize <= 2 * DATE_CHARACTERS) {
            let last_part = || page.text_of(block).rsplit(['·', '•', '»']).next().unwrap_or_default();
            offer(index, &|| as_written(last_part()).filter(|text| is_time(text)));
        }
        for (index, block) in lines() {
            offer(index, &|| date::find(page.text_of(block)));
        }
        dates
    }

    fn scores(&self) -> Vec<Option<String>> {
        let mut scores = vec![None; self.posts.all.len()];
        for (block, field) in self.signs.fields(Roles::SCORE) {
            let is_members = field.roles.intersects(Roles::REPUTATION | Roles::BYLINE);
            let Some(post) =
                self.post_beside(block).filter(|_| !is_members && field.text.len() <= SCORE_BYTES)
            else {
                continue;
            };
            let text = field.text.of(&self.page.text);
            let (number, unit) = text.split_once(' ').unwrap_or((text, ""));
            let digits = number.trim_start_matches(['+', '-', '−', '–']).trim_end_matches(['k', 'K']);
            let is_number = digits.starts_with(|it: char| it.is_ascii_digit())
                && digits.chars().all(|it| it.is_ascii_digit() || matches!(it, '.' | ','));
            if is_number && (digits != "0" || unit.is_empty()) && unit.chars().all(char::is_alphabetic) {
                let score = if unit.is_empty() { format!("score {number}") } else { text.into() };
                update(&mut scores, post, |slot| *slot = slot.take().or(Some(score)));
            }
        }
        scores
    }

    /// By a class around the post's words, else by a label. A mark on most posts is the button that sets it.
    fn accepted(&self) -> Vec<bool> {
        let (page, count) = (self.page, self.posts.all.len());
        let [mut classed, mut labelled] = [(); 2].map(|()| vec![false; count]);
        for (start, field) in self.signs.fields(Roles::ACCEPTED).filter(|(_, field)| !field.text.is_empty()) {
            let blocks = Extent::new(start, page.block_at(field.text.end - 1) + 1);
            let first = self.posts.all.partition_point(|post| post.blocks.start < blocks.start);
            let inside = Some(first)
                .filter(|&post| post < count && blocks.contains(self.posts.get(post).blocks.start as usize));
            let around = self
                .posts
                .owner(start)
                .filter(|&post| blocks.contains(self.posts.get(post).body.start as usize));
            // A class on the question, or around the thread, says only that there is a solution.
            if let Some(post) = around.or(inside).filter(|&post| post > 0) {
                update(&mut classed, post, |it| *it = true);
            }
        }
        for (index, block) in page.blocks.iter().enumerate().filter(|(_, block)| block.size <= 24) {
            if let Some(post) =
                self.post_beside(index).filter(|&post| post > 0 && !block.hints.contains(Hints::CONTROL))
                && ACCEPTED_LABELS.contains(&self.line(index).trim_matches(|it: char| !it.is_alphabetic()))
            {
                update(&mut labelled, post, |it| *it = true);
            }
        }
        let is_telling =
            |marks: &Vec<bool>| (1..=(count / 2).max(1)).contains(&marks.iter().filter(|&&it| it).count());
        [classed, labelled].into_iter().find(is_telling).unwrap_or_default()
    }
}
