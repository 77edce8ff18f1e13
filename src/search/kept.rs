//! The pages of one search, and the choice of passages among them.

use crate::base::{Failure, text};
use crate::markdown::strip_links;
use crate::rank::{Budget, Passage, best_passages, overlap, prefix, render};
use crate::read::Page;
use crate::runtime::{Context, Lease, busy};

/// Bytes above which a page is cut down to its passages as it arrives, unless the reply may hold all of it.
const LONG_PAGE: usize = 300_000;
/// The share of the query's terms in a page that is taken to answer it.
const GOOD_MATCH: f32 = 0.5;
/// Characters of passages that are kept of a page however short of room Ibid is.
const SHORTEST_KEPT: usize = 4000;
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
    Whole(String),
    Long { passages: Vec<Kept>, opening: String },
}

pub struct KeptPage {
    pub title: String,
    pub published: Option<String>,
    /// Of the whole page, in characters.
    pub length: usize,
    pub warnings: Vec<String>,
    text: Text,
    _room: Lease,
}

impl KeptPage {
    /// `most` is the largest budget that passages will be asked for. Short of room, it keeps less of the page.
    pub fn new(cx: &Context, page: Page, query: &str, most: usize) -> Result<Self, Failure> {
        let (room, length) = (cx.lease(None), page.index.length);
        let spare = room.spare();
        let (text, bytes) = if page.text_bytes <= spare && (page.text_bytes <= LONG_PAGE || length <= most) {
            (Text::Whole(page.text(0..length)?), page.text_bytes)
        } else {
            let keep = |passage: Passage| {
                let source = page.text(passage.offset..passage.offset + text::length(&passage.text))?;
                Ok(Kept { is_verbatim: source.starts_with(&passage.text), passage })
            };
            let passages = page.passages(query, Budget::chars(most.min(SHORTEST_KEPT.max(spare / 4))))?;
            let bytes = passages.iter().map(Passage::bytes).sum();
            let opening =
                prefix(&page.text(0..LONGEST_OPENING * 4)?, Budget::chars(LONGEST_OPENING)).to_owned();
            (
                Text::Long {
                    passages: passages.into_iter().map(keep).collect::<Result<_, Failure>>()?,
                    opening,
                },
                bytes,
            )
        };
        let warnings = page.warnings(page.origin.url.authority()).collect();
        let about = page.into_about();
        if !room.try_resize(bytes) {
            return Err(busy());
        }
        Ok(Self { title: about.title, published: about.published, length, warnings, text, _room: room })
    }

    pub fn whole(&self) -> Option<&str> {
        match &self.text {
            Text::Whole(text) => Some(text),
            Text::Long { .. } => None,
        }
    }

    pub fn opening(&self, budget: Budget) -> &str {
        let text = match &self.text {
            Text::Whole(text) => text,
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
            Text::Whole(text) => overlap(query, text) >= GOOD_MATCH,
            Text::Long { passages, .. } => {
                passages.iter().any(|kept| overlap(query, &kept.passage.text) >= GOOD_MATCH)
            }
        }
    }
}

/// Each page's passages. All of them together, rendered, fit `budget`.
pub fn choose_passages(readings: &[Option<&KeptPage>], query: &str, budget: Budget) -> Vec<Vec<Passage>> {
    // What is left of a long page competes with the other pages as so many short documents.
    let mut documents = Vec::new();
    for (index, reading) in readings.iter().enumerate() {
        match reading.map(|reading| &reading.text) {
            Some(Text::Whole(text)) => documents.push((index, text.as_str(), None)),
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
    passages
        .into_iter()
        .filter(|passage| budget.take(&(render(std::slice::from_ref(passage)) + "\n\n")))
        .collect()
}
