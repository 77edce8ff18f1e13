//! The pages of one search, and the choice of passages among them.

use crate::base::Failure;
use crate::markdown::strip_links;
use crate::rank::{Budget, Coverage, GAP, Passage, Query, Question, Shortlist, choose, prefix, render};
use crate::read::Page;
use crate::runtime::{Context, Lease, busy};

/// Bytes above which a page is cut down to its likely parts as it arrives, unless the reply may hold all of it.
const LONG_PAGE: usize = 300_000;
/// Characters of passages that are kept of a page however short of room Ibid is.
const SHORTEST_KEPT: usize = 3000;
const LONGEST_OPENING: usize = 600;

enum Text {
    Whole(String),
    Long { likely: Box<Shortlist<'static>>, opening: String },
}

pub struct KeptPage {
    pub title: String,
    pub published: Option<String>,
    pub facts: Vec<(String, String)>,
    /// Of the whole page, in characters.
    pub length: usize,
    pub warnings: Vec<String>,
    page_starts: Option<(u32, Vec<usize>)>,
    text: Text,
    _room: Lease,
}

impl KeptPage {
    /// `most` is the largest budget that passages will be asked for. Short of room, it keeps less of the page.
    pub fn new(cx: &Context, page: Page, question: &Question, most: usize) -> Result<Self, Failure> {
        let (room, length) = (cx.lease(None), page.index.length);
        let spare = room.spare();
        let (text, bytes) = if page.text_bytes <= spare && (page.text_bytes <= LONG_PAGE || length <= most) {
            (Text::Whole(page.text(0..length)?), page.text_bytes)
        } else {
            let likely = page.shortlist(question, Budget::chars(most.min(SHORTEST_KEPT.max(spare / 12))))?;
            let (opening, bytes) = (page.text(0..LONGEST_OPENING * 4)?, likely.bytes());
            let opening = prefix(&opening, Budget::chars(LONGEST_OPENING)).to_owned();
            (Text::Long { likely: Box::new(likely), opening }, bytes)
        };
        let (warnings, page_starts) =
            (page.warnings(page.origin.url.authority()).collect(), page.page_starts());
        let about = page.into_about();
        if !room.try_resize(bytes) {
            return Err(busy());
        }
        let (title, published, facts) = (about.title, about.published, about.facts);
        Ok(Self { title, published, facts, length, warnings, page_starts, text, _room: room })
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
        Passage { text: strip_links(self.opening(Budget::chars(LONGEST_OPENING))), ..Passage::default() }
    }

    /// Whether it may well hold the answer.
    pub fn answers(&self, question: &Question) -> bool {
        Ranking::new(&[Some(self)], question).coverage().is_on_topic
    }
}

/// Some pages, scanned for one question. A page that was not read keeps its place among them.
pub struct Ranking<'a> {
    question: &'a Question,
    query: Query,
    pages: Vec<Option<Shortlist<'a>>>,
}

impl<'a> Ranking<'a> {
    pub fn new(readings: &[Option<&'a KeptPage>], question: &'a Question) -> Self {
        let query = Query::parse(question);
        let shortlist = |reading: &'a KeptPage| {
            let shortlist = match &reading.text {
                Text::Whole(text) => Shortlist::of(text, &query),
                Text::Long { likely, .. } => Shortlist::clone(likely),
            };
            shortlist.with_pages(reading.page_starts.clone())
        };
        let pages = readings.iter().map(|reading| reading.map(shortlist)).collect();
        Self { question, query, pages }
    }

    fn read(&self) -> Vec<&Shortlist<'a>> {
        self.pages.iter().flatten().collect()
    }

    pub fn coverage(&self) -> Coverage {
        Coverage::of(&self.read(), self.question, &self.query)
    }

    /// Each page's passages. All of them together, rendered, fit `budget`.
    pub fn passages(&self, budget: Budget) -> Vec<Vec<Passage>> {
        let mut chosen = choose(&self.read(), &self.query, budget).into_iter();
        let of_page = |(document, page): (usize, &Option<Shortlist>)| {
            let passages = page.as_ref().and_then(|_| chosen.next()).unwrap_or_default();
            passages.into_iter().map(|passage| Passage { document, ..passage }).collect()
        };
        self.pages.iter().enumerate().map(of_page).collect()
    }
}

/// Each document's passages, in its own order.
pub fn by_document(passages: &[Passage], documents: usize) -> Vec<Vec<Passage>> {
    let of_document = |index| {
        let mut own: Vec<_> = passages.iter().filter(|passage| passage.document == index).cloned().collect();
        own.sort_by_key(|passage| passage.offset);
        own
    };
    (0..documents).map(of_document).collect()
}

/// The passages that fit, in the order given. What they take is deducted from `budget`.
pub fn take_within(passages: impl IntoIterator<Item = Passage>, budget: &mut Budget) -> Vec<Passage> {
    passages
        .into_iter()
        .filter(|passage| budget.take(&(render(std::slice::from_ref(passage)) + GAP)))
        .collect()
}
