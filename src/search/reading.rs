//! The pages of one search, and the choice of passages among them.

use std::rc::Rc;

use crate::crawl::Page;
use crate::evidence::{Budget, Passage, best_passages, overlap, prefix, render, strip_links};

/// Bytes above which a page is cut down to its passages as it arrives, so that many calls fit in memory at once.
const LONG_PAGE: usize = 300_000;
/// The share of the query's terms in a page that is taken to answer it.
const GOOD_MATCH: f32 = 0.5;
const LONGEST_OPENING: usize = 600;

/// A passage of a long page.
struct Kept {
    passage: Passage,
    /// No link target was removed from it, so offsets inside it still hold.
    is_verbatim: bool,
}

impl Kept {
    /// Places a part of this passage in its page.
    fn place(&self, part: Passage) -> Passage {
        let whole = self.passage.clone();
        if self.is_verbatim || part.offset == 0 {
            Passage {
                offset: whole.offset + part.offset,
                headings: whole.headings,
                header: part.header.or(whole.header),
                is_cut: part.is_cut || whole.is_cut,
                ..part
            }
        } else {
            Passage { score: part.score, ..whole }
        }
    }
}

enum Text {
    Whole(Rc<Page>),
    Long { passages: Vec<Kept>, opening: String },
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
            let keep = |passage: Passage| Kept {
                is_verbatim: page.text_from(passage.offset).starts_with(&passage.text),
                passage,
            };
            let passages =
                best_passages(&[&document.text], query, Budget::chars(most)).into_iter().map(keep).collect();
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
        Passage {
            document: 0,
            offset: 0,
            text,
            headings: Vec::new(),
            header: None,
            score: 0.0,
            is_cut: false,
        }
    }

    pub fn answers(&self, query: &str) -> bool {
        match &self.text {
            Text::Whole(page) => overlap(query, &page.document.text) >= GOOD_MATCH,
            Text::Long { passages, .. } => {
                passages.iter().any(|kept| overlap(query, &kept.passage.text) >= GOOD_MATCH)
            }
        }
    }
}

/// Each page's passages. All of them together, rendered, fit `budget`.
pub fn choose_passages(readings: &[Option<&Reading>], query: &str, budget: Budget) -> Vec<Vec<Passage>> {
    // What is left of a long page competes with the other pages as so many short documents.
    let mut documents = Vec::new();
    for (index, reading) in readings.iter().enumerate() {
        match reading.map(|reading| &reading.text) {
            Some(Text::Whole(page)) => documents.push((index, page.document.text.as_str(), None)),
            Some(Text::Long { passages, .. }) => {
                documents.extend(passages.iter().map(|kept| (index, kept.passage.text.as_str(), Some(kept))))
            }
            None => {}
        }
    }
    let texts: Vec<_> = documents.iter().map(|(_, text, _)| *text).collect();
    let mut passages = Vec::new();
    for passage in best_passages(&texts, query, budget) {
        let Some((index, _, kept)) = documents.get(passage.document) else { continue };
        let placed = match kept {
            Some(kept) => kept.place(passage),
            None => passage,
        };
        let is_covered =
            |other: &Passage| other.document == *index && kept.is_some() && other.text.contains(&placed.text);
        if !passages.iter().any(is_covered) {
            passages.push(Passage { document: *index, ..placed });
        }
    }
    if documents.iter().any(|(_, _, kept)| kept.is_some()) {
        // Their headings and longer offsets were not in the count.
        passages.sort_by(|a, b| b.score.total_cmp(&a.score));
        passages = take_within(passages, &mut { budget });
    }
    by_document(&passages, readings.len())
}

pub fn by_document(passages: &[Passage], documents: usize) -> Vec<Vec<Passage>> {
    (0..documents)
        .map(|index| passages.iter().filter(|passage| passage.document == index).cloned().collect())
        .collect()
}

/// The passages that fit, in the order given. What they take is deducted from `budget`.
pub fn take_within(passages: impl IntoIterator<Item = Passage>, budget: &mut Budget) -> Vec<Passage> {
    let fits = |passage: &Passage| {
        let shown = render(std::slice::from_ref(passage)) + "\n\n";
        budget.holds(&shown).then(|| *budget = budget.less(&shown)).is_some()
    };
    passages.into_iter().filter(fits).collect()
}
