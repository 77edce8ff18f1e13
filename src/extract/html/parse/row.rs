//! Makes one block of the blocks in a table's row.

use super::writer::BlockWriter;
use crate::extract::html::page::{BlockKind, CELL, HtmlBlock, Mark, Node, RowRole, Span};
use crate::extract::html::primitives::{Extent, at, update};
use crate::extract::html::tag::Tag;

/// Replaces the blocks from `first` on with one table row, whose text begins at `start`.
pub fn merge_into_row(
    writer: &mut BlockWriter,
    first: usize,
    start: usize,
    node: u32,
    role: RowRole,
    nodes: &[Node],
) {
    // A first row is written as the header, whose names are often broken to fit their columns.
    let is_first = first.checked_sub(1).is_none_or(|it| at(&writer.blocks, it).kind != BlockKind::Row);
    let is_wide = writer.since(start).iter().filter(|&&byte| byte == CELL).nth(2).is_some();
    mark_cells(writer, first, start, role == RowRole::Header || (is_first && is_wide), nodes);
    let merged = writer.blocks.drain(first.min(writer.blocks.len())..).reduce(|row, cell| HtmlBlock {
        size: row.size + cell.size,
        link_size: row.link_size + cell.link_size,
        bold_size: row.bold_size + cell.bold_size,
        links: row.links.saturating_add(cell.links),
        ..row
    });
    let text = Extent::new(start, writer.text.len());
    writer.blocks.extend(merged.map(|row| HtmlBlock { text, node, kind: BlockKind::Row, role, ..row }));
}

/// Keeps what a row's blocks were: code, numbered items, and lines that must not run together.
fn mark_cells(writer: &mut BlockWriter, first: usize, start: usize, is_header: bool, nodes: &[Node]) {
    let first_span = writer.spans.len()
        - writer.spans.iter().rev().take_while(|it| it.text.start as usize >= start).count();
    let mut previous: Option<HtmlBlock> = None;
    for (index, &block) in writer.blocks.iter().enumerate().skip(first) {
        let own = at(nodes, block.node as usize);
        let item = [own, at(nodes, own.parent as usize)]
            .into_iter()
            .find(|it| it.tag == Tag::Item && it.blocks.start as usize == index);
        if writer.spans.len() + 2 < writer.limit {
            let number = item.and_then(|item| Some(Mark::Number(item.number?, item.numerals)));
            writer.spans.extend(
                number.map(|mark| Span { text: Extent { end: block.text.start, ..block.text }, mark }),
            );
            writer.spans.extend(
                (block.kind == BlockKind::Code).then_some(Span { text: block.text, mark: Mark::Code }),
            );
        }
        if let Some(end) = previous.replace(block).map(|it| it.text.end as usize) {
            let (before, next) =
                (writer.text.get(..end).unwrap_or_default(), at(&writer.text, block.text.start as usize));
            let is_stopped = matches!(
                before,
                [.., b'.' | b',' | b':' | b';' | b'!' | b'?'] | [.., 0xe3, 0x80, _] | [.., 0xef, 0xbc, _]
            );
            let runs_on = is_header || next.is_ascii_lowercase() || b"(/".contains(&next);
            let are_figures = next.is_ascii_digit() && before.last().is_some_and(u8::is_ascii_digit);
            if is_stopped || (runs_on && item.is_none() && !are_figures) {
                update(&mut writer.text, end, |byte| *byte = if *byte == b'\n' { b' ' } else { *byte });
            }
        }
    }
    if let Some(spans) = writer.spans.get_mut(first_span..) {
        spans.sort_by_key(|span| (span.text.start, span.text.end));
    }
}
