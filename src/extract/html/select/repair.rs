//! Rules that keep running text whole, whatever the forests make of a short block.

use crate::extract::html::hints::Hints;
use crate::extract::html::page::{Block, Extent, Kind, Node, Page, at};
use crate::extract::html::tag::Tag;

/// A page with no more areas of text than this, furniture aside, has nothing to choose between.
const PLAIN_AREAS: usize = 3;

const FURNITURE: Hints = Hints(
    Hints::NAV.0
        | Hints::ASIDE.0
        | Hints::FOOTER.0
        | Hints::NO_SCRIPT.0
        | Hints::MENU.0
        | Hints::SIDEBAR.0
        | Hints::RELATED.0
        | Hints::SHARE.0
        | Hints::PROMOTION.0
        | Hints::OVERLAY.0
        | Hints::COMMENT.0,
);

/// For each block, whether it is marked as navigation, advertising or the like.
fn furniture(page: &Page) -> Vec<bool> {
    let mut before = Vec::with_capacity(page.blocks.len() + 1);
    let mut total = 0;
    before.push(total);
    for block in &page.blocks {
        total += block.size.saturating_sub(block.link_size);
        before.push(total);
    }
    let holds_most = |node: &Node| {
        (at(&before, node.blocks.end as usize) - at(&before, node.blocks.start as usize)) * 4 > total * 3
    };
    let nodes = page.inherit(|_, node, (is_furniture, in_content): (bool, bool)| {
        // A wrapper named "has-sidebar" is no sidebar, and an article's own header or note is content.
        let marks = match in_content {
            true => Hints(FURNITURE.0 & !Hints::ASIDE.0),
            false => FURNITURE | Hints::HEADER,
        };
        let is_landmark = node.hints.any(Hints::NAV | Hints::FOOTER);
        let is_marked = node.hints.any(marks) && (is_landmark || !holds_most(node));
        (is_furniture || is_marked, in_content || node.hints.any(Hints::MAIN | Hints::ARTICLE))
    });
    let is_control =
        |block: &Block| block.hints.any(Hints::CONTROL) && block.kind == Kind::Text && block.size < 24;
    page.blocks.iter().map(|block| at(&nodes, block.node as usize).0 || is_control(block)).collect()
}

/// For each block, the area whose running text it belongs to. Lists, quotes, tables and wrappers
/// around a single block are part of the area around them.
fn areas(page: &Page) -> Vec<u32> {
    let nodes = page.inherit(|index, node, outer| {
        let is_wrapper = node.blocks.len() == 1 && !node.tag.is_cell();
        if node.tag.is_prose() || is_wrapper { outer } else { index }
    });
    page.blocks.iter().map(|block| at(&nodes, block.node as usize)).collect()
}

/// Whether the page is a bare document, with at most a menu and a footer around its text.
pub fn is_plain(page: &Page) -> bool {
    let furniture = furniture(page);
    let mut seen = Vec::new();
    let (mut size, mut link_size) = (0, 0);
    for (block, _) in page.blocks.iter().zip(&furniture).filter(|(_, is_furniture)| !**is_furniture) {
        size += block.size;
        link_size += block.link_size;
        let is_area =
            |node: &Node| !node.tag.is_prose() && node.tag != Tag::Section && node.tag != Tag::Figure;
        let area = page.ancestors(block.node).find(|(_, node)| is_area(node)).map(|(index, _)| index);
        if !seen.contains(&area) {
            seen.push(area);
        }
        if seen.len() > PLAIN_AREAS {
            return false;
        }
    }
    size > 0 && (seen.len() == 1 || link_size < size / 3)
}

/// Also drops unmarked menus: links before the first and after the last text, in an area of their own.
pub fn all_but_furniture(page: &Page) -> Vec<bool> {
    let mut keep: Vec<bool> = furniture(page).into_iter().map(|is_furniture| !is_furniture).collect();
    let is_text = |(block, kept): (&Block, &bool)| *kept && !block.is_mostly_links();
    let (Some(first), Some(last)) =
        (page.blocks.iter().zip(&keep).position(is_text), page.blocks.iter().zip(&keep).rposition(is_text))
    else {
        return if keep.contains(&true) { keep } else { vec![true; keep.len()] };
    };
    let areas = areas(page);
    for (index, (kept, block)) in keep.iter_mut().zip(&page.blocks).enumerate() {
        let is_heading = matches!(block.kind, Kind::Heading(_));
        let follows_text = index > last && at(&areas, index) == at(&areas, last) && block.links <= 1;
        *kept &= (first..=last).contains(&index) || is_heading || follows_text;
        // A page's only top heading is its title, even in a site header.
        *kept |= block.kind == Kind::Heading(1) && !block.is_mostly_links() && index < first && {
            at(&page.blocks, first).kind != Kind::Heading(1)
        };
    }
    keep
}

#[derive(Clone, Copy, Default)]
struct Area {
    size: u32,
    kept_size: u32,
    /// From the first to the last kept block anywhere inside it.
    kept: Extent,
}

/// Keeps what lies between kept blocks of one area, and the headings, tables and code at their edges.
pub fn fill_gaps(page: &Page, scores: &[f32], keep: &mut [bool]) {
    let (furniture, area_of) = (furniture(page), areas(page));
    let mut areas = vec![Area::default(); page.nodes.len()];
    for (index, block) in page.blocks.iter().enumerate() {
        let Some(area) = areas.get_mut(at(&area_of, index) as usize) else { continue };
        area.size += block.size;
        if at(keep, index) {
            let start = if area.kept.is_empty() { index } else { area.kept.start as usize };
            area.kept = Extent::new(start, index + 1);
            area.kept_size += block.size;
        }
    }
    let chosen = keep.to_vec();
    for (index, block) in page.blocks.iter().enumerate().rev() {
        if at(&chosen, index) || at(&furniture, index) {
            continue;
        }
        let area = at(&areas, at(&area_of, index) as usize);
        let is_content = area.kept_size > area.size / 2;
        let is_inside = is_content && area.kept.contains(index);
        let (after_kept, before_kept) = (at(&chosen, index.wrapping_sub(1)), at(keep, index + 1));
        let is_wanted = match block.kind {
            Kind::Image => false,
            Kind::Code => is_content || after_kept || before_kept,
            Kind::Row => is_inside || (is_content && !block.is_mostly_links()),
            Kind::Heading(_) => before_kept && (is_content || after_kept),
            Kind::Text => {
                let is_prose = page.node(block.node).tag.is_prose() || block.node == at(&area_of, index);
                let is_likely = !block.is_mostly_links() || at(scores, index) > 0.15;
                is_inside && is_prose && is_likely && !page.node(block.node).hints.any(Hints::CAPTION)
            }
        };
        if let Some(kept) = keep.get_mut(index) {
            *kept = is_wanted;
        }
    }
}
