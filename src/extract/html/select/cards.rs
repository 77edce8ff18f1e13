//! Keeps the name, price and link of each item in a listing, and the price on a product's own page.

use std::ops::RangeInclusive;

use super::landmarks::headline;
use super::layout::{Layout, Totals, index_of_largest};
use super::repair;
use crate::base::slice;
use crate::extract::html::field::Roles;
use crate::extract::html::genre::Genres;
use crate::extract::html::hints::Hints;
use crate::extract::html::page::{BlockKind, HtmlBlock, Mark, ParsedHtml, Span};
use crate::extract::html::primitives::{Extent, at, update};

const CARD_BLOCKS: u32 = 40;
const FEWEST_CARDS: u32 = 3;
/// So many priced cards make a listing of a page that does not say what it is.
const GRID_CARDS: usize = 8;
/// A longer block only mentions a price.
const PRICE_LINE_SIZE: u32 = 100;
const NAME_SIZES: RangeInclusive<u32> = 4..=250;
/// How many blocks after a product's name its price may stand.
const PRICE_REACH: usize = 40;

const CURRENCY_SIGNS: [char; 10] = ['$', '€', '£', '¥', '￥', '₽', '₹', '₴', '₩', '元'];
const CURRENCY_WORDS: &[&str] =
    &["руб", "р.", "грн", "USD", "EUR", "GBP", "CHF", "RUB", "Rs", "kr", "zł", "AED"];

/// Where prices and cards are about other things than the page's own.
const ELSEWHERE: Hints =
    Hints::NAV.union(Hints::FOOTER).union(Hints::MENU).union(Hints::RELATED).union(Hints::OVERLAY);

/// Returns the links to set on names that have none, as where a card links only its picture.
pub fn complete(layout: &Layout, genres: Genres, keep: &mut [bool]) -> Vec<Span> {
    let page = layout.page;
    let (declared, suggested) = (page.metadata.declared, page.metadata.suggested | genres);
    let elsewhere = repair::marked(page, ELSEWHERE);
    let is_price = |(index, block): (usize, &HtmlBlock)| {
        block.size <= PRICE_LINE_SIZE
            && block.kind != BlockKind::Code
            && (at(keep, index) || !at(&elsewhere, index))
            && has_price(page.text_of(block))
    };
    let prices: Vec<bool> = page.blocks.iter().enumerate().map(is_price).collect();
    let listing = Listing::of(layout, &prices);
    let kept =
        Totals::new(page.blocks.iter().zip(&*keep).map(|(block, &kept)| if kept { block.size } else { 0 }));
    let count_kept = |cards: &[Extent]| cards.iter().filter(|&&card| kept.within(card) > 0).count();

    let priced = Totals::new(prices.iter().map(|&it| u32::from(it)));
    let mut cards = listing.cards(|blocks| priced.within(blocks) > 0);
    let is_product = match declared & (Genres::PRODUCT | Genres::LISTING) {
        kind if kind.is_empty() => suggested.contains(Genres::PRODUCT),
        kind => !kind.contains(Genres::LISTING) || suggested.contains(Genres::PRODUCT),
    } && (suggested.contains(Genres::PRODUCT) || !suggested.contains(Genres::LISTING));
    if is_product {
        keep_own_price(layout, &prices, &cards, keep);
    }
    let is_listing = (declared | suggested).contains(Genres::LISTING)
        || (cards.len() >= GRID_CARDS
            && !declared.contains(Genres::ARTICLE)
            && kept.all() < 100 * cards.len() as u32);
    if (is_product || !is_listing) && count_kept(&cards) * 2 <= cards.len() {
        cards.clear();
    }
    if cards.is_empty() {
        cards = listing.cards(|blocks| listing.titles.within(blocks) == 1);
        let is_content = cards.iter().map(|&card| kept.within(card)).sum::<u32>() * 2 > kept.all();
        if !is_content || count_kept(&cards) * 2 <= cards.len() {
            return Vec::new();
        }
    }
    let mut links = Vec::new();
    for card in cards {
        let Some(name) = listing.name(card) else { continue };
        card.range()
            .for_each(|index| update(keep, index, |kept| *kept |= index == name || at(&prices, index)));
        links.extend(listing.missing_link(card, name));
    }
    links
}

struct Listing<'a> {
    layout: &'a Layout<'a>,
    prices: &'a [bool],
    /// The target of a link with no words, with the block that it stands before, in order.
    bare_links: Vec<(usize, Extent)>,
    /// Count the blocks that have a link or follow one with no words, that may be a name, and that are titles.
    links: Totals<u32>,
    names: Totals<u32>,
    titles: Totals<u32>,
}

impl<'a> Listing<'a> {
    fn of(layout: &'a Layout, prices: &'a [bool]) -> Self {
        let page = layout.page;
        let bare = page.fields.iter().filter(|field| field.roles == Roles::BARE_LINK);
        let bare_links: Vec<_> = bare.map(|field| (page.block_at(field.text.start), field.value)).collect();
        let mut links: Vec<u32> = page.blocks.iter().map(|block| block.links.into()).collect();
        bare_links.iter().for_each(|&(block, _)| update(&mut links, block, |count| *count += 1));
        let ranks =
            || page.blocks.iter().zip(prices).map(|(block, &is_price)| name_rank(page, block, is_price));
        Self {
            layout,
            prices,
            bare_links,
            links: Totals::new(links.into_iter()),
            names: Totals::new(ranks().map(|rank| u32::from(rank > 0))),
            titles: Totals::new(ranks().map(|rank| u32::from(rank >= TITLE))),
        }
    }

    /// The small elements of the sort that most often has a name, a link and what `fits` asks for.
    fn cards(&self, fits: impl Fn(Extent) -> bool) -> Vec<Extent> {
        let nodes = &self.layout.page.nodes;
        let is_card = |node: usize| {
            let blocks = at(nodes, node).blocks;
            blocks.len() <= CARD_BLOCKS
                && fits(blocks)
                && self.links.within(blocks) > 0
                && self.names.within(blocks) > 0
        };
        let counts = self.layout.sorts.sums(|node| u32::from(is_card(node)));
        let sort = index_of_largest(&counts);
        let members = (0..nodes.len())
            .filter(|&node| at(&counts, sort) >= FEWEST_CARDS && self.layout.sorts.of(node) == sort);
        members.filter(|&node| is_card(node)).map(|node| at(nodes, node).blocks).collect()
    }

    fn name(&self, card: Extent) -> Option<usize> {
        let page = self.layout.page;
        let rank = |&index: &usize| {
            let block = at(&page.blocks, index);
            (name_rank(page, &block, at(self.prices, index)), block.size)
        };
        card.range().rev().max_by_key(rank)
    }

    fn missing_link(&self, card: Extent, name: usize) -> Option<Span> {
        let page = self.layout.page;
        let text = at(&page.blocks, name).text;
        let spans_from =
            |start: u32| page.spans.iter().skip(page.spans.partition_point(|span| span.text.start < start));
        if spans_from(text.start).next().is_some_and(|span| span.text.start < text.end) {
            return None;
        }
        let leads_away = |target: &Extent| {
            !matches!(target.of(&page.strings).as_bytes(), [] | [b'#', ..] | [b'j', b'a', b'v', b'a', ..])
        };
        let first = self.bare_links.partition_point(|&(block, _)| block < card.start as usize);
        let bare = self
            .bare_links
            .iter()
            .skip(first)
            .take_while(|&&(block, _)| block <= name)
            .map(|&(_, target)| target);
        let end = at(&page.blocks, card.end as usize - 1).text.end;
        let worded = spans_from(at(&page.blocks, card.start as usize).text.start)
            .take_while(|span| span.text.end <= end);
        let mut worded =
            worded.filter_map(|span| if let Mark::Link(target) = span.mark { Some(target) } else { None });
        // An earlier link with no words may close the card before.
        let target = bare.filter(leads_away).last().or_else(|| worded.find(leads_away))?;
        Some(Span { text, mark: Mark::Link(target) })
    }
}

const TITLE: u8 = 3;

/// How like the name of an item a block is. Zero if it cannot be one.
fn name_rank(page: &ParsedHtml, block: &HtmlBlock, is_price: bool) -> u8 {
    let hints = block.hints | page.node(block.node).hints;
    let is_button = hints.contains(Hints::CONTROL) && !hints.contains(Hints::TITLE);
    match block.kind {
        _ if is_button || !NAME_SIZES.contains(&block.size) || (is_price && block.size < 40) => 0,
        BlockKind::Heading(_) => TITLE + u8::from(block.links > 0),
        BlockKind::Text if hints.contains(Hints::TITLE) => TITLE,
        BlockKind::Text => 1 + u8::from(block.is_mostly_links()),
        _ => 0,
    }
}

/// Keeps the product's name, the first price after it, and the prices beside that one, such as the former price.
fn keep_own_price(layout: &Layout, prices: &[bool], cards: &[Extent], keep: &mut [bool]) {
    let page = layout.page;
    let is_own = |&index: &usize| {
        let text = page.text_of(&at(&page.blocks, index));
        at(prices, index)
            && (text.chars().filter(|it| it.is_alphabetic()).count() <= 6 || is_named_price(page, index))
    };
    let price_near = |name: usize| {
        let mut near = (name..name + PRICE_REACH).chain((name.saturating_sub(PRICE_REACH / 3)..name).rev());
        near.find(|&index| {
            is_own(&index) && !cards.iter().any(|card| card.contains(index) && !card.contains(name))
        })
    };
    // A page may set its product's name once for each size of screen, and the price beside only one.
    let titles =
        (0..keep.len()).filter(|&index| at(&page.blocks, index).kind == BlockKind::Heading(1)).take(4);
    let mut names = [headline(layout)].into_iter().chain(titles);
    let Some((name, first)) = names.find_map(|name| Some((name, price_near(name)?))) else { return };
    let around = page.node(layout.place(layout.place(at(&page.blocks, first).node).container).outer).blocks;
    let mut seen = Vec::new();
    for index in (first..first + 5).filter(|index| around.contains(*index) && is_own(index)) {
        let text = page.text_of(&at(&page.blocks, index));
        let label = at(&page.blocks, index.wrapping_sub(1));
        if !seen.contains(&text) {
            seen.push(text);
            update(keep, index, |kept| *kept = true);
            let is_label =
                label.size <= 24 && label.links == 0 && is_named_price(page, index.wrapping_sub(1));
            update(keep, index.wrapping_sub(1), |kept| *kept |= is_label && !at(prices, index - 1));
        }
    }
    update(keep, name, |kept| *kept = true);
}

fn is_named_price(page: &ParsedHtml, block: usize) -> bool {
    let text = page.text_of(&at(&page.blocks, block)).to_lowercase();
    ["price", "now", "was", "from", "msrp", "rrp", "цена", "价"]
        .iter()
        .any(|word| text.split(' ').take(2).any(|it| it.contains(word)))
}

/// Whether a figure stands beside a currency.
fn has_price(text: &str) -> bool {
    let is_beside_figure = |(start, currency): (usize, &str)| {
        let (before, after) = (slice(text, ..start), slice(text, start + currency.len()..));
        let is_word_part = currency.starts_with(char::is_alphabetic)
            && currency.is_ascii()
            && after.starts_with(char::is_alphabetic);
        !is_word_part
            && (before.trim_end().ends_with(|it: char| it.is_ascii_digit())
                || after.trim_start_matches([' ', '.']).starts_with(|it: char| it.is_ascii_digit()))
    };
    text.bytes().any(|byte| byte.is_ascii_digit())
        && (text.match_indices(CURRENCY_SIGNS).any(is_beside_figure)
            || CURRENCY_WORDS.iter().any(|word| text.match_indices(word).any(is_beside_figure)))
}
