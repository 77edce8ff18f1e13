//! What the first forest knows about a block: its text, its neighbours, its containers, and where it
//! lies from the page's headline, lead and densest prose.
//!
//! The fitted forests index features by position, so any change here needs `scripts/refit`.

use super::forest::{FeatureRow, Features, share};
use super::landmarks::{endings, headline, lead};
use super::layout::{Amount, Classes, Layout, Totals, index_of_largest};
use super::lexicon::{Lexicon, NameScores};
use super::wording::Vocabulary;
use crate::extract::html::genre::Genres;
use crate::extract::html::hints::Hints;
use crate::extract::html::page::{BlockKind, HtmlBlock};
use crate::extract::html::primitives::{Extent, at};
use crate::extract::html::tag::Tag;

/// The slots of a row that this module fills. The rest are for the second forest.
pub const SLOTS: usize = 208;
/// The first of those slots describe the block, and the others its page.
const BLOCK_SLOTS: usize = 184;

/// The lexicon already tells the forests what these would, and a row has no room to spare.
const UNUSED_HINTS: Hints = Hints::NO_SCRIPT
    .union(Hints::MENU)
    .union(Hints::SHARE)
    .union(Hints::PROMOTION)
    .union(Hints::INDEX)
    .union(Hints::MUTED);

/// Also returns the lead paragraph.
pub fn rows(layout: &Layout, lexicon: Lexicon) -> (Vec<FeatureRow>, usize) {
    let survey = Survey::of(layout, lexicon);
    let mut shared = [0; 256];
    survey.describe_page(Features::new(&mut shared, BLOCK_SLOTS..SLOTS).group("page"));
    let mut rows = vec![shared; layout.page.blocks.len()];
    for (index, (row, block)) in rows.iter_mut().zip(&layout.page.blocks).enumerate() {
        let features = &mut Features::new(row, 0..BLOCK_SLOTS);
        survey.describe_text(index, block, features.group("text"));
        survey.describe_markup(block, features.group("markup"));
        survey.describe_neighbours(index, features.group("neighbours"));
        survey.describe_containers(index, block, features.group("containers"));
        survey.describe_branch(index, block, features.group("branch"));
        survey.describe_position(index, block, features.group("position"));
        survey.describe_run(index, block, features.group("run"));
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
        let text_scores = page.blocks.iter().enumerate().map(|(index, block)| {
            i64::from(block.size) * i64::from(lexicon.text_score(layout.wordings.words(index)))
        });
        let hint_reach = page.inherit(|index, node, reach| {
            with_hints(reach, node.hints, || share(layout.amount_in(index).prose, whole.prose).max(2))
        });
        let headings = page.blocks.iter().enumerate().scan(0, |last, (index, block)| {
            *last = if matches!(block.kind, BlockKind::Heading(_)) { index } else { *last };
            Some(*last)
        });

        let is_section = |block: &HtmlBlock| u32::from(matches!(block.kind, BlockKind::Heading(1 | 2)));
        Self {
            sections: Totals::new(page.blocks.iter().map(is_section)),
            prices: Totals::new(layout.wordings.blocks.iter().map(|wording| u32::from(wording.prices > 0))),
            copyrights: Totals::new(layout.wordings.blocks.iter().map(|it| it.has_copyright.into())),
            description,
            lead,
            text_scores: Totals::new(text_scores),
            branches: layout.branches(lead),
            to_lead: layout.meeting_points(lead),
            name_scores: lexicon.name_scores(layout),
            first_person: Totals::new(layout.wordings.blocks.iter().map(|wording| wording.first_person)),
            twin_counts: twins.sums(|_| 1),
            template_amounts: layout.templates.sums(|index| layout.amounts.one(index)),
            node_repeats: layout.sorts.sums(|_| 1),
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
        }
    }

    fn describe_text(&self, index: usize, block: &HtmlBlock, features: &mut Features) {
        let wording = at(&self.layout.wordings.blocks, index);
        features.count("size", block.size);
        features.count("prose", self.layout.amounts.one(index).prose);
        features.share("links", block.link_size, block.size);
        features.share("bold", block.bold_size, block.size);
        features.count("commas", wording.commas);
        features.share("digits", wording.digits, wording.sampled);
        features.share("capitals", wording.capitals, wording.sampled);
        features.share("separators", wording.separators, wording.sampled);
        features.flag("copyright", wording.has_copyright);
        features.byte("ending", wording.ending as u8);
        features.count("twins", at(&self.twin_counts, index));
        features.count("since_first_twin", (index - self.twins.of(index)) as u32);
        let words = self.layout.wordings.words(index);
        features.signed("lexicon", (self.text_scores.one(index) / i64::from(block.size.max(1))) as i32);
        for (source, vocabulary) in [("title", &self.layout.title), ("description", &self.description)] {
            let shared = vocabulary.count_in(words);
            features.share((source, "in_block"), shared, words.len() as u32);
            features.share((source, "covered"), shared, vocabulary.size);
        }
    }

    fn describe_markup(&self, block: &HtmlBlock, features: &mut Features) {
        let node = self.layout.page.node(block.node);
        let parent = self.layout.page.node(node.parent);
        features.byte("kind", kind_code(block));
        features.flag("paragraph", node.tag == Tag::Paragraph);
        features.flag("item", node.tag == Tag::Item || parent.tag == Tag::Item);
        features.count("node_blocks", node.blocks.len());
        let names = at(&self.name_scores, block.node as usize);
        features.signed("names_blended", names.blended * 2);
        features.signed("names_lowest", names.lowest);
        features.signed("names_highest", names.highest);
        features.byte("tags", block.lead_in.tags);
        features.byte("images", block.lead_in.images);
        features.byte("line_breaks", block.lead_in.line_breaks);
        let reaches = with_hints(at(&self.hint_reach, block.node as usize), block.hints, || 1);
        for (bit, reach) in reaches.into_iter().enumerate() {
            let hint = Hints::from_bits_retain(1 << bit);
            if !UNUSED_HINTS.contains(hint) {
                features.byte(hint, reach);
            }
        }
    }

    fn describe_neighbours(&self, index: usize, features: &mut Features) {
        let Layout { page, amounts, .. } = self.layout;
        let heading = at(&self.headings, index);
        let neighbours = [("previous", index.wrapping_sub(1)), ("next", index + 1), ("heading", heading)];
        for (which, neighbour) in neighbours {
            let block = at(&page.blocks, neighbour);
            features.count((which, "size"), block.size);
            features.share((which, "links"), block.link_size, block.size);
            features.byte((which, "kind"), kind_code(&block));
        }
        features.count("since_heading", (index - heading) as u32);
        for reach in [3, 12] {
            let before = amounts.between(index.saturating_sub(reach), index);
            let after = amounts.between(index + 1, index + 1 + reach);
            for (side, amount) in [("before", before), ("after", after)] {
                features.count((side, reach, "prose"), amount.prose);
                features.share((side, reach, "links"), amount.link_size, amount.size);
            }
        }
    }

    fn describe_containers(&self, index: usize, block: &HtmlBlock, features: &mut Features) {
        let layout = self.layout;
        let highest_density = at(&self.densities, self.densest as usize);
        for (level, node) in layout.containers(block).into_iter().enumerate() {
            let amount = layout.amount_in(node);
            features.count((level, "blocks"), amount.blocks);
            features.count((level, "mean_size"), amount.size / amount.blocks.max(1));
            features.share((level, "prose"), amount.prose, self.whole.prose);
            features.share((level, "links"), amount.link_size, amount.size);
            features.share((level, "headings"), amount.headings, amount.blocks);
            features.share((level, "images"), amount.images, amount.blocks * 2);
            features.share((level, "controls"), amount.controls, amount.blocks);
            features.share((level, "density"), at(&self.densities, node as usize), highest_density);
            features.count((level, "repeats"), at(&self.node_repeats, layout.place(node).wrapper as usize));
            let before = layout.amounts.between(layout.page.node(node).blocks.start as usize, index);
            features.share((level, "passed"), before.size, amount.size);
        }
        let template = at(&self.template_amounts, index);
        features.count("template_blocks", template.blocks);
        features.count("template_mean_size", template.size / template.blocks.max(1));
        features.share("template_size", template.size, self.whole.size);
        features.share("template_prose", template.prose, self.whole.prose);
        features.share("template_links", template.link_size, template.size);
        features.flag("template_of_lead", layout.templates.of(index) == layout.templates.of(self.lead));
    }

    /// A branch is a whole section beside the lead, such as the reviews or the related stories.
    fn describe_branch(&self, index: usize, block: &HtmlBlock, features: &mut Features) {
        let layout = self.layout;
        let branch = at(&self.branches, block.node as usize);
        let branch = if branch.is_empty() { Extent::new(index, index + 1) } else { branch };
        let [_, container, ..] = layout.containers(block);
        for (part, blocks) in [("own", branch), ("container", layout.page.node(container).blocks)] {
            let amount = layout.amounts.within(blocks);
            let score = self.text_scores.within(blocks) * 2 / i64::from(amount.size.max(1));
            features.signed((part, "lexicon"), score as i32);
            features.share((part, "first_person"), self.first_person.within(blocks) * 50, amount.size);
            features.share((part, "prices"), self.prices.within(blocks), amount.blocks);
            features.byte((part, "cue"), at(&layout.wordings.blocks, blocks.start as usize).cue);
        }
        let amount = layout.amounts.within(branch);
        features.count("blocks", amount.blocks);
        features.count("mean_size", amount.size / amount.blocks.max(1));
        features.share("prose", amount.prose, self.whole.prose);
        features.share("links", amount.link_size, amount.size);
        features.share("images", amount.images, amount.blocks * 2);
        features.share("controls", amount.controls, amount.blocks);
        features.byte("first_kind", kind_code(&at(&layout.page.blocks, branch.start as usize)));
        features.offset("from_lead", branch.start, self.lead as u32);
    }

    fn describe_position(&self, index: usize, block: &HtmlBlock, features: &mut Features) {
        let layout = self.layout;
        let before = layout.amounts.between(0, index);
        features.share("blocks_before", before.blocks, self.whole.blocks);
        features.share("prose_before", before.prose, self.whole.prose);
        features.count("prose_after", self.whole.prose - before.prose);
        features.offset("depth", layout.place(block.node).depth, layout.place(self.densest).depth);

        let dense = layout.page.node(self.densest).blocks;
        let nearest_dense = index.min(dense.end.saturating_sub(1) as usize).max(dense.start as usize);
        for (to, landmark, meetings) in [
            ("densest", nearest_dense, &self.to_densest),
            ("headline", self.headline, &self.to_headline),
            ("lead", self.lead, &self.to_lead),
        ] {
            let between = layout.amounts.between(index.min(landmark), index.max(landmark));
            let (meeting, levels) = at(meetings, block.node as usize);
            let shared = layout.amount_in(meeting);
            features.offset((to, "offset"), index as u32, landmark as u32);
            features.count((to, "links_between"), between.link_size);
            features.share((to, "prose_between"), between.prose, self.whole.prose);
            features.count((to, "levels"), levels);
            features.share((to, "shared_prose"), shared.prose, self.whole.prose);
            features.share((to, "shared_blocks"), shared.blocks, self.whole.blocks);
            features.share((to, "shared_links"), shared.link_size, shared.size);
        }
        let [first, last] = at(&self.endings, index);
        features.count("sections", self.sections.between(self.headline + 1, index + 1));
        features.count("prose_since_headline", layout.amounts.between(self.headline, index).prose);
        features.byte("cue", at(&layout.wordings.blocks, index).cue);
        features.byte("heading_cue", at(&layout.wordings.blocks, at(&self.headings, index)).cue);
        features.count("copyrights", self.copyrights.between(index.saturating_sub(3), index + 3));
        features.count("since_first_ending", first);
        features.count("since_last_ending", last);
    }

    fn describe_run(&self, index: usize, block: &HtmlBlock, features: &mut Features) {
        let layout = self.layout;
        layout.runs.describe(index, [("lead", self.lead), ("story", self.story)], features);
        let (meeting, _) = at(&self.to_story, block.node as usize);
        features.share("shared_with_story", layout.amount_in(meeting).blocks, self.whole.blocks);
        let [_, outer, ..] = layout.containers(block);
        let feed_size = layout.runs.feed_size(layout.page.node(outer).blocks);
        features.share("feed_in_container", feed_size, layout.amount_in(outer).size);
        let from_lead = Extent::new(index.min(self.lead), index.max(self.lead));
        features.count("feed_since_lead", layout.runs.feed_size(from_lead));
    }

    /// What sort of page it is. Comments and cards are content on some sorts and clutter on others.
    fn describe_page(&self, features: &mut Features) {
        let Layout { page, amounts, runs, title, wordings, .. } = self.layout;
        let metadata = &page.metadata;
        features.share("prose", self.whole.prose, self.whole.size);
        features.share("density", at(&self.densities, self.densest as usize), self.whole.prose);
        for genre in Genres::all() {
            let [declared, suggested] = [metadata.declared, metadata.suggested].map(|it| it.contains(genre));
            features.byte(genre, 2 * u8::from(declared) + u8::from(suggested));
        }
        features.count("slug_words", metadata.slug_words);
        features.flag("dated", metadata.published.is_some());
        features.share("prices", self.prices.all(), self.whole.blocks / 4);
        features.count("headline_prices", self.prices.between(self.headline, self.headline + 12));
        features.count("headline_prose", amounts.between(self.headline, self.headline + 16).prose);
        features.count("headline_controls", amounts.between(self.headline, self.headline + 30).controls);
        features.count("headline_size", at(&page.blocks, self.headline).size / 8);
        features.share("feed", runs.feed_size(page.node(0).blocks), self.whole.size);
        features.offset("story_from_lead", runs.owner(self.story) as u32, runs.owner(self.lead) as u32);
        features.count("lead_blocks", runs.text_at(self.lead).len());
        features.share("title_in_headline", title.count_in(wordings.words(self.headline)), title.size);
        let is_old_style = |it: &&HtmlBlock| it.lead_in.line_breaks > 0 || page.node(it.node).tag.is_cell();
        let old_style = page.blocks.iter().filter(is_old_style).count();
        features.share("old_style", old_style as u32, self.whole.blocks);
        let is_part = |node| self.layout.amount_in(node).blocks < self.whole.blocks / 2;
        let inherited =
            page.inherit(|index, node, outer: Hints| if is_part(index) { outer | node.hints } else { outer });
        for hint in [Hints::THREAD, Hints::PRODUCT, Hints::CARD, Hints::COMMENT, Hints::ARTICLE] {
            let hinted =
                page.blocks.iter().filter(|block| at(&inherited, block.node as usize).intersects(hint));
            features.share(hint, hinted.map(|block| block.size).sum(), self.whole.size);
        }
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

fn kind_code(block: &HtmlBlock) -> u8 {
    match block.kind {
        BlockKind::Image => 0,
        BlockKind::Text => 1,
        BlockKind::Row => 2,
        BlockKind::Code => 3,
        BlockKind::Heading(level) => 10u8.saturating_sub(level),
    }
}
