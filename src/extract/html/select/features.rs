//! What the first forest knows about a block: its text, its neighbours, its containers, and where it
//! lies from the page's headline, lead and densest prose.
//!
//! The fitted forests index features by position, so any change here needs `scripts/refit`.

use super::forest::{Features, Row, share};
use super::landmarks::{endings, headline, lead};
use super::layout::{Amount, Classes, Layout, Totals, index_of_largest};
use super::lexicon::{Lexicon, NameScores};
use super::wording::Vocabulary;
use crate::extract::html::genre::Genres;
use crate::extract::html::hints::Hints;
use crate::extract::html::page::{Block, Extent, Kind, at};
use crate::extract::html::tag::Tag;

/// The slots of a row that this module fills. The rest are for the second forest.
pub const SLOTS: usize = 208;

/// The lexicon already tells the forests what these would, and a row has no room to spare.
const UNUSED_HINTS: Hints = Hints::NO_SCRIPT
    .union(Hints::MENU)
    .union(Hints::SHARE)
    .union(Hints::PROMOTION)
    .union(Hints::INDEX)
    .union(Hints::MUTED);

/// Also returns the lead paragraph.
pub fn rows(layout: &Layout, lexicon: Lexicon) -> (Vec<Row>, usize) {
    let survey = Survey::of(layout, lexicon);
    let mut rows = vec![[0; 256]; layout.page.blocks.len()];
    for (index, (row, block)) in rows.iter_mut().zip(&layout.page.blocks).enumerate() {
        let features = &mut Features::new(&mut row[..SLOTS]);
        survey.describe_text(index, block, features);
        survey.describe_markup(block, features);
        survey.describe_neighbours(index, features);
        survey.describe_containers(index, block, features);
        survey.describe_branch(index, block, features);
        survey.describe_position(index, block, features);
        survey.describe_run(index, block, features);
        survey.page_features.iter().for_each(|&value| features.byte(value));
    }
    (rows, survey.lead)
}

/// Facts about the whole page that every block is compared with.
struct Survey<'a> {
    layout: &'a Layout<'a>,
    name_scores: Vec<NameScores>,
    whole: Amount,
    description: Vocabulary,
    /// For each node and hint, how much of the page's prose the nearest element with that hint holds.
    hint_reach: Vec<[u8; Hints::COUNT]>,
    twins: Classes,
    twin_counts: Vec<u32>,
    template_amounts: Vec<Amount>,
    /// For each node, how many nodes share its path.
    node_repeats: Vec<u32>,
    densities: Vec<u32>,
    densest: u32,
    to_densest: Vec<(u32, u32)>,
    headline: usize,
    to_headline: Vec<(u32, u32)>,
    lead: usize,
    to_lead: Vec<(u32, u32)>,
    story: usize,
    to_story: Vec<(u32, u32)>,
    first_person: Totals<u32>,
    /// Lexicon scores, each times its block's size.
    text_scores: Totals<i64>,
    branches: Vec<Extent>,
    /// For each block, the last heading at or before it.
    headings: Vec<usize>,
    /// For each block, the first and the last block so far whose hints say the article has ended.
    endings: Vec<[u32; 2]>,
    /// Counts the top two levels of heading.
    sections: Totals<u32>,
    prices: Totals<u32>,
    copyrights: Totals<u32>,
    page_features: Vec<u8>,
}

impl<'a> Survey<'a> {
    fn of(layout: &'a Layout, lexicon: Lexicon) -> Self {
        let (page, metadata) = (layout.page, &layout.page.metadata);
        let whole = layout.amounts.all();
        let story = layout.runs.story();
        let twins = Classes::by(layout.wordings.blocks.iter().map(|wording| wording.hash));
        let densities = layout.densities(|index| layout.amounts.one(index).prose);
        let densest = index_of_largest(&densities) as u32;
        let headline = headline(layout);
        let description = Vocabulary::of(&[&metadata.description]);
        let lead = lead(layout, headline, &description);
        let text_scores = page.blocks.iter().zip(&layout.wordings.blocks).map(|(block, wording)| {
            i64::from(block.size) * i64::from(lexicon.text_score(layout.wordings.words(wording)))
        });
        let hint_reach = page.inherit(|index, node, reach| {
            with_hints(reach, node.hints, || share(layout.amount_in(index).prose, whole.prose).max(2))
        });
        let headings = page.blocks.iter().enumerate().scan(0, |last, (index, block)| {
            *last = if matches!(block.kind, Kind::Heading(_)) { index } else { *last };
            Some(*last)
        });
        let prices = Totals::new(layout.wordings.blocks.iter().map(|wording| u32::from(wording.prices > 0)));
        let template_amounts = layout.templates.sums(|index| layout.amounts.one(index));
        let is_section = |block: &Block| u32::from(matches!(block.kind, Kind::Heading(1 | 2)));
        let mut survey = Self {
            sections: Totals::new(page.blocks.iter().map(is_section)),
            page_features: Vec::new(),
            prices,
            copyrights: Totals::new(layout.wordings.blocks.iter().map(|it| it.has_copyright.into())),
            description,
            lead,
            text_scores: Totals::new(text_scores),
            branches: layout.branches(lead),
            to_lead: layout.meeting_points(lead),
            name_scores: lexicon.name_scores(layout),
            first_person: Totals::new(layout.wordings.blocks.iter().map(|wording| wording.first_person)),
            twin_counts: twins.sums(|_| 1),
            template_amounts,
            node_repeats: Classes::by(layout.places.iter().map(|place| place.path)).sums(|_| 1),
            to_densest: layout.meeting_points(page.node(densest).blocks.start as usize),
            to_headline: layout.meeting_points(headline),
            headings: headings.collect(),
            endings: endings(layout, headline),
            layout,
            whole,
            story,
            to_story: layout.meeting_points(story),
            hint_reach,
            twins,
            densities,
            densest,
            headline,
        };
        survey.page_features = survey.describe_page();
        survey
    }

    fn describe_text(&self, index: usize, block: &Block, features: &mut Features) {
        let wording = at(&self.layout.wordings.blocks, index);
        features.count(block.size);
        features.count(self.layout.amounts.one(index).prose);
        features.share(block.link_size, block.size);
        features.share(block.bold_size, block.size);
        features.count(wording.commas);
        features.share(wording.digits, wording.sampled);
        features.share(wording.capitals, wording.sampled);
        features.share(wording.separators, wording.sampled);
        features.flag(wording.has_copyright);
        features.byte(wording.ending as u8);
        features.count(at(&self.twin_counts, index));
        features.count((index - self.twins.of(index)) as u32);
        let words = self.layout.wordings.words(&wording);
        features.signed((self.text_scores.one(index) / i64::from(block.size.max(1))) as i32);
        for vocabulary in [&self.layout.title, &self.description] {
            let shared = vocabulary.count_in(words);
            features.share(shared, words.len() as u32);
            features.share(shared, vocabulary.size);
        }
    }

    fn describe_markup(&self, block: &Block, features: &mut Features) {
        let node = self.layout.page.node(block.node);
        let parent = self.layout.page.node(node.parent);
        features.byte(kind_code(block));
        features.flag(node.tag == Tag::Paragraph);
        features.flag(node.tag == Tag::Item || parent.tag == Tag::Item);
        features.count(node.blocks.len());
        let names = at(&self.name_scores, block.node as usize);
        for score in [names.blended * 2, names.lowest, names.highest] {
            features.signed(score);
        }
        let lead_in = block.lead_in;
        for count in [lead_in.tags, lead_in.images, lead_in.line_breaks] {
            features.byte(count);
        }
        let reaches = with_hints(at(&self.hint_reach, block.node as usize), block.hints, || 1);
        for (bit, reach) in reaches.into_iter().enumerate() {
            if !UNUSED_HINTS.intersects(Hints::from_bits_retain(1 << bit)) {
                features.byte(reach);
            }
        }
    }

    fn describe_neighbours(&self, index: usize, features: &mut Features) {
        let Layout { page, amounts, .. } = self.layout;
        for neighbour in [index.wrapping_sub(1), index + 1, at(&self.headings, index)] {
            let block = at(&page.blocks, neighbour);
            features.count(block.size);
            features.share(block.link_size, block.size);
            features.byte(kind_code(&block));
        }
        features.count((index - at(&self.headings, index)) as u32);
        for reach in [3, 12] {
            let before = amounts.between(index.saturating_sub(reach), index);
            for side in [before, amounts.between(index + 1, index + 1 + reach)] {
                features.count(side.prose);
                features.share(side.link_size, side.size);
            }
        }
    }

    fn describe_containers(&self, index: usize, block: &Block, features: &mut Features) {
        let layout = self.layout;
        for node in layout.containers(block) {
            let amount = layout.amount_in(node);
            features.count(amount.blocks);
            features.count(amount.size / amount.blocks.max(1));
            features.share(amount.prose, self.whole.prose);
            features.share(amount.link_size, amount.size);
            features.share(amount.headings, amount.blocks);
            features.share(amount.images, amount.blocks * 2);
            features.share(amount.controls, amount.blocks);
            features.share(at(&self.densities, node as usize), at(&self.densities, self.densest as usize));
            features.count(at(&self.node_repeats, layout.place(node).wrapper as usize));
            let before = layout.amounts.between(layout.page.node(node).blocks.start as usize, index);
            features.share(before.size, amount.size);
        }
        let template = at(&self.template_amounts, index);
        features.count(template.blocks);
        features.count(template.size / template.blocks.max(1));
        features.share(template.size, self.whole.size);
        features.share(template.prose, self.whole.prose);
        features.share(template.link_size, template.size);
        features.flag(layout.templates.of(index) == layout.templates.of(self.lead));
    }

    /// A branch is a whole section beside the lead, such as the reviews or the related stories.
    fn describe_branch(&self, index: usize, block: &Block, features: &mut Features) {
        let layout = self.layout;
        let branch = Some(at(&self.branches, block.node as usize))
            .filter(|it| !it.is_empty())
            .unwrap_or(Extent::new(index, index + 1));
        let [_, container, ..] = layout.containers(block);
        for blocks in [branch, layout.page.node(container).blocks] {
            let amount = layout.amounts.within(blocks);
            features.signed((self.text_scores.within(blocks) * 2 / i64::from(amount.size.max(1))) as i32);
            features.share(self.first_person.within(blocks) * 50, amount.size);
            features.share(self.prices.within(blocks), amount.blocks);
            features.byte(at(&layout.wordings.blocks, blocks.start as usize).cue);
        }
        let amount = layout.amounts.within(branch);
        features.count(amount.blocks);
        features.count(amount.size / amount.blocks.max(1));
        features.share(amount.prose, self.whole.prose);
        features.share(amount.link_size, amount.size);
        features.share(amount.images, amount.blocks * 2);
        features.share(amount.controls, amount.blocks);
        features.byte(kind_code(&at(&layout.page.blocks, branch.start as usize)));
        features.offset(branch.start, self.lead as u32);
    }

    fn describe_position(&self, index: usize, block: &Block, features: &mut Features) {
        let layout = self.layout;
        let before = layout.amounts.between(0, index);
        features.share(before.blocks, self.whole.blocks);
        features.share(before.prose, self.whole.prose);
        features.count(self.whole.prose - before.prose);
        features.offset(layout.place(block.node).depth, layout.place(self.densest).depth);

        let dense = layout.page.node(self.densest).blocks;
        let nearest_dense = index.min(dense.end.saturating_sub(1) as usize).max(dense.start as usize);
        for (landmark, meetings) in [
            (nearest_dense, &self.to_densest),
            (self.headline, &self.to_headline),
            (self.lead, &self.to_lead),
        ] {
            let between = layout.amounts.between(index.min(landmark), index.max(landmark));
            let (meeting, levels) = at(meetings, block.node as usize);
            let shared = layout.amount_in(meeting);
            features.offset(index as u32, landmark as u32);
            features.count(between.link_size);
            features.share(between.prose, self.whole.prose);
            features.count(levels);
            features.share(shared.prose, self.whole.prose);
            features.share(shared.blocks, self.whole.blocks);
            features.share(shared.link_size, shared.size);
        }
        let [first, last] = at(&self.endings, index);
        features.count(self.sections.between(self.headline + 1, index + 1));
        features.count(layout.amounts.between(self.headline, index).prose);
        features.byte(at(&layout.wordings.blocks, index).cue);
        features.byte(at(&layout.wordings.blocks, at(&self.headings, index)).cue);
        features.count(self.copyrights.between(index.saturating_sub(3), index + 3));
        features.count(first);
        features.count(last);
    }

    fn describe_run(&self, index: usize, block: &Block, features: &mut Features) {
        let layout = self.layout;
        layout.runs.describe(index, [self.lead, self.story], features);
        let (meeting, _) = at(&self.to_story, block.node as usize);
        features.share(layout.amount_in(meeting).blocks, self.whole.blocks);
        let [_, outer, ..] = layout.containers(block);
        features.share(layout.runs.feed_size(layout.page.node(outer).blocks), layout.amount_in(outer).size);
        let from_lead = Extent::new(index.min(self.lead), index.max(self.lead));
        features.count(layout.runs.feed_size(from_lead));
    }

    /// What sort of page it is. Comments and cards are content on some sorts and clutter on others.
    fn describe_page(&self) -> Vec<u8> {
        let Layout { page, amounts, runs, title, wordings, .. } = self.layout;
        let metadata = &page.metadata;
        let mut values = vec![0; 23];
        let features = &mut Features::new(&mut values);
        features.share(self.whole.prose, self.whole.size);
        features.share(at(&self.densities, self.densest as usize), self.whole.prose);
        for genre in Genres::all() {
            let (declared, suggested) =
                (metadata.declared.contains(genre), metadata.suggested.contains(genre));
            features.byte(2 * u8::from(declared) + u8::from(suggested));
        }
        features.count(metadata.slug_words);
        features.flag(metadata.published.is_some());
        features.share(self.prices.all(), self.whole.blocks / 4);
        features.count(self.prices.between(self.headline, self.headline + 12));
        features.count(amounts.between(self.headline, self.headline + 16).prose);
        features.count(amounts.between(self.headline, self.headline + 30).controls);
        features.count(at(&page.blocks, self.headline).size / 8);
        features.share(runs.feed_size(page.node(0).blocks), self.whole.size);
        features.offset(runs.owner(self.story) as u32, runs.owner(self.lead) as u32);
        features.count(runs.text_at(self.lead).len());
        features.share(title.count_in(wordings.words(&at(&wordings.blocks, self.headline))), title.size);
        let is_old_style = |it: &&Block| it.lead_in.line_breaks > 0 || page.node(it.node).tag.is_cell();
        features.share(page.blocks.iter().filter(is_old_style).count() as u32, self.whole.blocks);
        let inherited = page.inherit(|index, node, outer: Hints| {
            if self.layout.amount_in(index).blocks < self.whole.blocks / 2 {
                outer | node.hints
            } else {
                outer
            }
        });
        for hint in [Hints::THREAD, Hints::PRODUCT, Hints::CARD, Hints::COMMENT, Hints::ARTICLE] {
            let hinted =
                page.blocks.iter().filter(|block| at(&inherited, block.node as usize).intersects(hint));
            features.share(hinted.map(|block| block.size).sum(), self.whole.size);
        }
        values
    }
}

fn with_hints(mut reach: [u8; Hints::COUNT], hints: Hints, value: impl Fn() -> u8) -> [u8; Hints::COUNT] {
    let mut bits = hints.bits();
    while let Some(slot) = reach.get_mut(bits.trailing_zeros() as usize) {
        *slot = value();
        bits &= bits - 1;
    }
    reach
}

fn kind_code(block: &Block) -> u8 {
    match block.kind {
        Kind::Image => 0,
        Kind::Text => 1,
        Kind::Row => 2,
        Kind::Code => 3,
        Kind::Heading(level) => 10u8.saturating_sub(level),
    }
}
