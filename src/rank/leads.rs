//! What a page's links tell of where they lead: which of a question's terms are in their words, address and surroundings.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use super::matcher::{Matcher, TermMatch};
use super::query::{Pattern, Query, Question};
use super::terms::{listed, words};
use crate::base::{Scope, slice};
use crate::markdown::{heading, links};

/// How much a term says of a link's page, by where it stands. In the link's words or address it counts in full,
/// unless it is only part of a word there, as `table` is in `altertable.html`.
const INSIDE_ADDRESS_WORD: f32 = 0.6;
const BESIDE: f32 = 0.6;
const IN_HEADING: f32 = 0.3;
const BESIDE_BYTES: usize = 150;

/// Values of [`Lead::listing`].
const PARTIAL_LIST: f32 = 0.6;
const FOLDER_INDEX: f32 = 0.4;
const DOUBTFUL_LIST: f32 = 0.15;

/// Added to a tally, so that a few links do not decide which terms are rare.
const FEWEST_PAGES: f32 = 10.0;
const MOST_LEADS: usize = 300;
/// Bound the time and the memory that one text takes.
const MOST_LINKS: usize = 200_000;
const MOST_PAGES: usize = 50_000;
const MOST_HEADING_HITS: usize = 20;
const MOST_TERMS_INSIDE: usize = 60;
const LONGEST_ADDRESS: usize = 1000;
const LONGEST_LINE: usize = 256 << 10;

/// Words for pages that list many others, and for those that list all of them.
const LISTS: &str = " docs documentation doc manual guide guides reference library handbook topics help documents \
    документация руководство справочник справка ";
const FULL_LISTS: &str = " index contents toc sitemap genindex bookindex содержание оглавление указатель ";
const GENERAL: &str = " a all alphabetical and api complete developer full general global keyword language list listing \
    map module of on one page pages site standard subject table the user users website z алфавитный полный предметный ";
const FAQS: [&str; 6] =
    ["faq", "frequently asked", "troubleshoot", "常见问题", "частые вопросы", "часто задаваемые"];
const LONGEST_LABEL: usize = 80;
const CHINESE_LISTS: [&str; 4] = ["文档", "手册", "指南", "参考"];
const CHINESE_FULL_LISTS: [&str; 2] = ["目录", "索引"];
const NOT_PAGES: &str = " png jpg jpeg gif svg webp avif ico css js mjs map zip gz tgz bz2 xz zst tar 7z rar exe msi \
    dmg deb rpm whl jar apk iso bin mp3 mp4 webm mov woff woff2 ttf rss atom xml epub ";

/// How strongly each of the question's terms is present, by its place in the [`Query`], in that order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Clues(Vec<(usize, f32)>);

impl Clues {
    fn note(&mut self, term: usize, strength: f32) {
        match self.0.binary_search_by_key(&term, |clue| clue.0) {
            Ok(place) => self.0.get_mut(place).into_iter().for_each(|clue| clue.1 = clue.1.max(strength)),
            Err(place) => self.0.insert(place, (term, strength)),
        }
    }

    fn note_all(&mut self, hits: &[TermMatch], share: f32) {
        hits.iter().for_each(|hit| self.note(hit.term, hit.strength * share));
    }

    pub fn join(&mut self, other: &Self) {
        other.0.iter().for_each(|&(term, strength)| self.note(term, strength));
    }

    pub fn weigh(&self, weights: &[f32]) -> f32 {
        self.0.iter().map(|&(term, strength)| weights.get(term).map_or(0.0, |weight| weight * strength)).sum()
    }
}

/// A page that is linked to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lead {
    pub url: Url,
    /// From all links to it, and from the most telling one.
    pub clues: Clues,
    pub best_clues: Clues,
    /// From 0 to 1, how much it looks like a list of the site's pages.
    pub listing: f32,
    pub is_faq: bool,
}

/// How many of some pages have each term among their clues.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pages: usize,
    with_term: Vec<usize>,
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.pages += other.pages;
        self.with_term.resize(other.with_term.len().max(self.with_term.len()), 0);
        self.with_term.iter_mut().zip(&other.with_term).for_each(|(sum, count)| *sum += count);
    }

    /// Each term's weight, which is about 1 for a word of the query that few pages have.
    pub fn weights(&self, query: &Query) -> Vec<f32> {
        let pages = self.pages as f32 + FEWEST_PAGES;
        let rarity = |term| {
            (pages / (self.with_term.get(term).copied().unwrap_or_default() as f32 + 0.5).max(1.0)).ln()
                / pages.ln()
        };
        query.sought.iter().enumerate().map(|(term, it)| (it.asked + it.hinted) * rarity(term)).collect()
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    /// The most promising, best first.
    pub leads: Vec<Lead>,
    /// Of all the pages that are linked to.
    pub tally: Tally,
    /// The terms of the text's own best line.
    pub best_line: Clues,
    /// Those that a sitemap index names, best first.
    pub sitemaps: Vec<Url>,
}

/// Surveys the links within `scopes` of a page's `text` and its `menus`, both Markdown. A line may also be a bare
/// address, or `Sitemap:` and one.
pub fn survey(text: &str, menus: &str, base: &Url, scopes: &[Scope], question: &Question) -> Survey {
    let query = &Query::parse(question);
    let mut surveyor = Surveyor {
        query,
        matcher: Matcher::new(query),
        plain_weights: Tally::default().weights(query),
        base,
        scopes,
        places: HashMap::new(),
        leads: Vec::new(),
        sitemaps: Vec::new(),
        heading: Vec::new(),
        best_line: Clues::default(),
        links: 0,
    };
    text.lines().for_each(|line| surveyor.read(line));
    surveyor.heading.clear();
    menus.lines().for_each(|line| surveyor.read(line));

    let Surveyor { mut leads, mut sitemaps, best_line, .. } = surveyor;
    let mut tally = Tally { pages: leads.len(), with_term: vec![0; query.sought.len()] };
    for &(term, _) in leads.iter().flat_map(|lead| &lead.clues.0) {
        tally.with_term.get_mut(term).into_iter().for_each(|count| *count += 1);
    }
    let weights = tally.weights(query);
    // The bits of a float that is not negative are in its order.
    leads.sort_by_cached_key(|lead| {
        !(lead.clues.weigh(&weights) + lead.listing + f32::from(lead.is_faq)).to_bits()
    });
    leads.truncate(MOST_LEADS);
    sitemaps.sort_by(|a, b| b.0.total_cmp(&a.0));
    let sitemaps = sitemaps.into_iter().take(MOST_LEADS).map(|(_, url)| url).collect();
    Survey { leads, tally, best_line, sitemaps }
}

struct Surveyor<'a> {
    query: &'a Query,
    matcher: Matcher<'a>,
    plain_weights: Vec<f32>,
    base: &'a Url,
    scopes: &'a [Scope],
    /// For each target as it is written, without its fragment, its place in `leads` if it has one.
    places: HashMap<&'a str, Option<usize>>,
    leads: Vec<Lead>,
    sitemaps: Vec<(f32, Url)>,
    heading: Vec<TermMatch>,
    best_line: Clues,
    links: usize,
}

impl<'a> Surveyor<'a> {
    fn read(&mut self, line: &'a str) {
        let line = slice(line, ..line.floor_char_boundary(LONGEST_LINE)).trim();
        if self.links > MOST_LINKS {
            return;
        }
        if let Some(address) = line.strip_prefix("Sitemap: ") {
            return self.add_sitemap(address);
        }
        if line.starts_with("http") && !line.contains(' ') {
            return self.add(line, "", Clues::default());
        }
        let (hits, links) = (self.matcher.hits(line, 0..line.len()), links(line));
        let between = |start: usize, end: usize| {
            let range = hits.partition_point(|hit| hit.at < start)..hits.partition_point(|hit| hit.at < end);
            hits.get(range).unwrap_or_default()
        };
        for (place, link) in links.iter().enumerate() {
            // The words of the next link are about another page.
            let earliest = place.checked_sub(1).and_then(|it| links.get(it)).map_or(0, |it| it.range.end);
            let latest = links.get(place + 1).map_or(line.len(), |it| it.range.start);
            let mut clues = Clues::default();
            clues.note_all(&self.heading, IN_HEADING);
            clues.note_all(
                between(
                    earliest.max(link.range.start.saturating_sub(BESIDE_BYTES)),
                    latest.min(link.range.end + BESIDE_BYTES),
                ),
                BESIDE,
            );
            // An index names its entry once, before all the entry's links.
            let opening = links.first().map_or(0, |first| first.range.start);
            clues.note_all(between(0, if opening <= BESIDE_BYTES { opening } else { 0 }), BESIDE);
            clues.note_all(between(link.words.start, link.words.end), 1.0);
            let target = slice(line, link.words.end + 2..link.range.end.saturating_sub(1)).split(' ').next();
            self.add(target.unwrap_or_default(), slice(line, link.words.clone()), clues);
        }
        let mut own = Clues::default();
        own.note_all(&hits, 1.0);
        if own.weigh(&self.plain_weights) > self.best_line.weigh(&self.plain_weights) {
            self.best_line = own;
        }
        if heading(line).is_some() {
            self.heading = hits;
            self.heading.truncate(MOST_HEADING_HITS);
        }
    }

    fn add(&mut self, target: &'a str, label: &str, mut clues: Clues) {
        self.links += 1;
        let (address, fragment) = target.split_once('#').unwrap_or((target, ""));
        let place = match self.places.get(address) {
            Some(&place) => place,
            None if self.places.len() >= MOST_PAGES || address.len() > LONGEST_ADDRESS => None,
            None => {
                let lead = self.lead_to(address);
                let place = lead.is_some().then_some(self.leads.len());
                self.leads.extend(lead);
                *self.places.entry(address).or_insert(place)
            }
        };
        let Some(lead) = place.and_then(|place| self.leads.get_mut(place)) else { return };
        clues.note_all(&self.matcher.hits(fragment, 0..fragment.len()), BESIDE);
        if fragment.is_empty() {
            lead.listing = lead.listing.max(listing(label));
            lead.is_faq |= is_faq(label);
        }
        lead.clues.join(&clues);
        if clues.weigh(&self.plain_weights) > lead.best_clues.weigh(&self.plain_weights) {
            lead.best_clues = clues;
        }
    }

    fn lead_to(&mut self, address: &str) -> Option<Lead> {
        let url = self.base.join(address).ok().filter(|url| url.username().is_empty())?;
        let scope = self.scopes.iter().find(|scope| scope.covers(&url))?;
        let path = slice(url.path(), scope.folder.path().len()..).to_ascii_lowercase();
        let (name, extension) =
            path.rsplit_once('.').filter(|(_, end)| !end.contains('/')).unwrap_or((&path, ""));
        if !extension.is_empty() && listed(NOT_PAGES, extension) {
            return None;
        }
        let (name, last) = (name.trim_end_matches('/'), name.trim_end_matches('/').rsplit('/').next());
        let listing = match last.unwrap_or_default() {
            "index" => FOLDER_INDEX,
            last => listing(last),
        };
        let clues = self.in_address(name);
        Some(Lead { url, best_clues: clues.clone(), clues, listing, is_faq: is_faq(name) })
    }

    fn add_sitemap(&mut self, address: &str) {
        self.links += 1;
        let Some(url) = Url::parse(address).ok().filter(|_| address.len() <= LONGEST_ADDRESS) else { return };
        let Some(scope) = self.scopes.iter().find(|scope| scope.shares_site(&url)) else { return };
        let folders = scope.folder.path().split('/').filter(|folder| !folder.is_empty());
        let named = folders.filter(|folder| url.path().contains(folder)).count() as f32;
        let promise = named + self.in_address(url.path()).weigh(&self.plain_weights);
        if self.sitemaps.len() < MOST_PAGES {
            self.sitemaps.push((promise, url));
        }
    }

    fn in_address(&mut self, path: &str) -> Clues {
        let (path, mut clues) =
            (percent_decode_str(path).decode_utf8_lossy().to_lowercase(), Clues::default());
        let spaced = path.replace(['-', '_'], " ");
        for spelling in [&path, &spaced] {
            clues.note_all(&self.matcher.hits(spelling, 0..spelling.len()), 1.0);
        }
        for (term, sought) in self.query.sought.iter().enumerate().take(MOST_TERMS_INSIDE) {
            if matches!(&sought.pattern, Pattern::Word { stem, .. } if stem.len() >= 4 && path.contains(stem))
            {
                clues.note(term, INSIDE_ADDRESS_WORD);
            }
        }
        clues
    }
}

/// "Table of contents" and "General index" name a list of pages, but "Hash index" is a subject like any other.
fn listing(label: &str) -> f32 {
    if label.len() > LONGEST_LABEL {
        return 0.0;
    }
    let label = label.to_lowercase();
    let has = |list: &str| words(&label).any(|word| listed(list, word.text));
    let is_general =
        words(&label).all(|word| [FULL_LISTS, LISTS, GENERAL].iter().any(|list| listed(list, word.text)));
    match () {
        () if (has(FULL_LISTS) && is_general) || CHINESE_FULL_LISTS.contains(&label.as_str()) => 1.0,
        () if (has(LISTS) && is_general) || CHINESE_LISTS.iter().any(|name| label.ends_with(name)) => {
            PARTIAL_LIST
        }
        () if has(FULL_LISTS) || has(LISTS) => DOUBTFUL_LIST,
        () => 0.0,
    }
}

/// Such a page answers questions that no link to it spells out.
fn is_faq(label: &str) -> bool {
    label.len() <= LONGEST_LABEL && {
        let label = label.to_lowercase();
        FAQS.iter().any(|name| label.contains(name))
    }
}
