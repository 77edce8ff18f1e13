//! The pages of one search, and the choice of passages among them.

use std::rc::Rc;

use crate::crawl::Page;
use crate::evidence::{Budget, Passage, best_passages, overlap, prefix, render, strip_links};

/// Bytes above which a page is cut down to its passages as it arrives, so that many calls fit in memory at once.
const LONG_PAGE: usize = 300_000;
/// The share of the query's terms in a page that is taken to answer it.
const GOOD_MATCH: f32 = 0.5;
const LONGEST_OPENING: usize = 600;

enum Text {
    Whole(Rc<Page>),
    Long { passages: Vec<Passage>, opening: String },
}

pub struct Reading {
    pub title: String,
    pub published: Option<String>,
    /// Of the whole page, in characters.
    pub length: usize,
    text: Text,
}

impl Reading {
    /// `most` is the largest budget that passages will be asked for.
    pub fn new(page: Rc<Page>, query: &str, most: usize) -> Self {
        let document = &page.document;
        let (title, published, length) = (document.title.clone(), document.published.clone(), page.length);
        let text = if document.text.len() > LONG_PAGE && length > most {
            let passages = best_passages(&[&document.text], query, Budget::chars(most / 2));
            Text::Long {
                passages,
                opening: prefix(&document.text, Budget::chars(LONGEST_OPENING)).to_owned(),
            }
        } else {
            Text::Whole(page)
        };
        Self { title, published, length, text }
    }

    pub fn whole(&self) -> Option<&str> {
        match &self.text {
            Text::Whole(page) => Some(&page.document.text),
            Text::Long { .. } => None,
        }
    }

    pub fn opening(&self, budget: Budget) -> &str {
        let text = match &self.text {
            Text::Whole(page) => &page.document.text,
            Text::Long { opening, .. } => opening,
        };
        prefix(text, Budget { chars: budget.chars.min(LONGEST_OPENING), ..budget }).trim_end()
    }

    pub fn opening_passage(&self) -> Passage {
        let text = strip_links(self.opening(Budget::chars(LONGEST_OPENING)));
        Passage { document: 0, offset: 0, text, headings: Vec::new(), header: None, score: 0.0 }
    }

    pub fn answers(&self, query: &str) -> bool {
        match &self.text {
            Text::Whole(page) => overlap(query, &page.document.text) >= GOOD_MATCH,
            Text::Long { passages, .. } => overlap(query, &render(passages)) >= GOOD_MATCH,
        }
    }
}

/// Each page's passages. All of them together, rendered, fit `budget`.
pub fn choose_passages(readings: &[Option<&Reading>], query: &str, budget: Budget) -> Vec<Vec<Passage>> {
    let pages = readings.iter().flatten().count();
    let mut left = budget;
    let mut chosen: Vec<_> = readings
        .iter()
        .map(|reading| match reading.map(|reading| &reading.text) {
            Some(Text::Long { passages, .. }) => {
                let kept = take_within(passages.iter().cloned(), &mut left.min(budget.share(pages.min(4))));
                left = left.less(&render(&kept));
                kept
            }
            _ => Vec::new(),
        })
        .collect();
    let documents: Vec<_> =
        readings.iter().map(|reading| reading.and_then(Reading::whole).unwrap_or_default()).collect();
    for passage in best_passages(&documents, query, left) {
        if let Some(passages) = chosen.get_mut(passage.document) {
            passages.push(passage);
        }
    }
    chosen
}

/// The passages that fit, in the order given. What they take is deducted from `budget`.
pub fn take_within(passages: impl IntoIterator<Item = Passage>, budget: &mut Budget) -> Vec<Passage> {
    let fits = |passage: &Passage| {
        let shown = render(std::slice::from_ref(passage)) + "\n\n";
        budget.holds(&shown).then(|| *budget = budget.less(&shown)).is_some()
    };
    passages.into_iter().filter(fits).collect()
}
