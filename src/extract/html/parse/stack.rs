//! The open elements, and the HTML standard's rules for which of them a tag closes.
//!
//! Each element remembers its nearest boundaries, so the rules need not walk the stack.

use super::numbering::Counter;
use crate::extract::html::hints::Hints;
use crate::extract::html::look::Look;
use crate::extract::html::primitives::{Extent, at, update};
use crate::extract::html::tag::Tag;

/// Deeper elements become siblings, as they do in browsers.
const DEPTH_LIMIT: usize = 512;

/// What an element passes on to the text inside it.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextContext {
    pub node: u32,
    /// From the inline elements inside that node.
    pub hints: Hints,
    /// The signature of the innermost inline element with a class name.
    pub style: u32,
    pub heading: u8,
    pub hidden: bool,
    pub bold: bool,
    pub code: bool,
    /// Hidden text that screen readers give.
    pub spoken: bool,
    /// Hidden, but as a tab of code is, so that its listings count.
    pub veiled: bool,
    pub keeps_lines: bool,
    /// In the element for one line of a listing.
    pub in_line: bool,
    pub in_price: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Element {
    pub tag: Tag,
    /// The part of a table that its `role` makes it.
    pub acts_as: Option<Tag>,
    /// A hash of the tag's name.
    pub name: u32,
    pub context: TextContext,
    /// Whether `context.node` is this element.
    pub owns_node: bool,
    /// The index of its field.
    pub field: Option<u16>,
    pub is_mount: bool,
    pub language: Extent,
    pub counter: Counter,
    pub look: Look,
    /// The length of the page's text when it opened.
    pub text_start: u32,
    pub ending: Ending,
}

/// What an inline element writes when it closes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Nothing,
    Space,
    Paragraph,
    Parenthesis,
}

/// Depths of the nearest elements of each sort, counting the element itself. Zero is the root.
#[derive(Clone, Copy, Debug, Default)]
struct Nearest {
    scope: u16,
    block: u16,
    /// A block that stops `<li>`, `<dt>` and `<dd>` from closing an earlier one.
    item_boundary: u16,
    /// The previous element with the same tag.
    namesake: u16,
}

#[derive(Debug)]
pub struct Stack {
    open: Vec<(Element, Nearest)>,
    innermost: [u16; Tag::COUNT],
}

impl Stack {
    pub fn new() -> Self {
        Self { open: vec![Default::default()], innermost: [0; Tag::COUNT] }
    }

    pub fn depth(&self) -> u16 {
        self.open.len().saturating_sub(1) as u16
    }

    pub fn context(&self) -> TextContext {
        self.open.last().map(|(element, _)| element.context).unwrap_or_default()
    }

    pub fn innermost(&self) -> Element {
        self.open.last().map(|(element, _)| *element).unwrap_or_default()
    }

    pub fn innermost_look(&self) -> Look {
        self.open.last().map(|(element, _)| element.look).unwrap_or_default()
    }

    pub fn set_ending(&mut self, depth: u16, ending: Ending) {
        update(&mut self.open, depth.into(), |(element, _)| element.ending = ending);
    }

    pub fn is_open(&self, tag: Tag) -> bool {
        self.depth_of(tag) != 0
    }

    pub fn inside_out(&self) -> impl Iterator<Item = &Element> {
        self.open.iter().rev().map(|(element, _)| element)
    }

    pub fn innermost_list(&mut self) -> Option<&mut Element> {
        let depth = self.list_depth();
        self.open.get_mut(usize::from(depth)).map(|(element, _)| element)
    }

    pub fn push(&mut self, element: Element) {
        let (tag, depth) = (element.tag, self.depth() + 1);
        let mut nearest = Nearest { namesake: self.depth_of(tag), ..self.nearest() };
        if tag.bounds_scope() {
            nearest.scope = depth;
        }
        if tag.is_block() {
            nearest.block = depth;
            if !matches!(tag, Tag::Division | Tag::Paragraph) {
                nearest.item_boundary = depth;
            }
        }
        update(&mut self.innermost, tag as usize, |innermost| *innermost = depth);
        self.open.push((element, nearest));
    }

    /// Pops the innermost element if it is at `depth` or deeper. The root stays.
    pub fn pop_from(&mut self, depth: u16) -> Option<Element> {
        let is_deep_enough = self.depth() >= depth.max(1);
        let (element, nearest) = self.open.pop_if(|_| is_deep_enough)?;
        update(&mut self.innermost, element.tag as usize, |innermost| *innermost = nearest.namesake);
        Some(element)
    }

    /// The depth of the outermost element that a start tag closes.
    pub fn closed_by_start(&self, tag: Tag) -> Option<u16> {
        let Nearest { block, item_boundary, .. } = self.nearest();
        let table = self.depth_of(Tag::Table);
        let inside = |parents: &[Tag]| {
            let parent = parents.iter().map(|&parent| self.depth_of(parent)).fold(table, u16::max);
            (table != 0).then_some(parent + 1)
        };
        let if_among = |depth: u16, tags: &[Tag]| tags.contains(&self.tag_at(depth)).then_some(depth);
        let closed = match tag {
            Tag::Item => if_among(item_boundary, &[Tag::Item]),
            Tag::Term | Tag::Definition => if_among(item_boundary, &[Tag::Term, Tag::Definition]),
            Tag::Heading => if_among(self.depth(), &[Tag::Heading]),
            Tag::Cell | Tag::HeaderCell => inside(&[Tag::Row, Tag::RowGroup]),
            Tag::Row => inside(&[Tag::RowGroup]),
            Tag::RowGroup | Tag::Caption => inside(&[]),
            Tag::Table => if_among(self.nearest().scope, &[Tag::Table]),
            Tag::Link => self.in_scope(tag).filter(|&depth| depth > block),
            Tag::Button => self.in_scope(tag),
            Tag::Select | Tag::Input | Tag::TextArea => self.in_scope(Tag::Select),
            _ => None,
        };
        let ends_paragraph = (tag.is_block() && tag != Tag::NoScript) || tag == Tag::Rule;
        closed
            .or_else(|| ends_paragraph.then(|| self.in_scope(Tag::Paragraph))?)
            .or_else(|| tag.is_block().then(|| self.in_scope(Tag::Svg))?)
            .or_else(|| (self.open.len() > DEPTH_LIMIT).then(|| self.depth()))
    }

    /// The depth of the element that an end tag closes.
    pub fn closed_by_end(&self, tag: Tag, name: u32) -> Option<u16> {
        let block = self.nearest().block;
        let depth = self.depth_of(tag);
        match tag {
            Tag::Table | Tag::Template | Tag::NoScript => (depth != 0).then_some(depth),
            _ if tag.is_table_part() => (depth > self.depth_of(Tag::Table)).then_some(depth),
            Tag::Item => self.in_scope(tag).filter(|&depth| depth > self.list_depth()),
            Tag::Form => self.in_scope(tag).filter(|&depth| depth >= self.nearest().item_boundary),
            Tag::Division => self.namesake(tag, name, self.nearest().scope),
            Tag::Inline => self.namesake(tag, name, block),
            Tag::Link
            | Tag::Bold
            | Tag::Code
            | Tag::Superscript
            | Tag::Subscript
            | Tag::Small
            | Tag::Struck
            | Tag::Time
            | Tag::Label => (depth > block).then_some(depth),
            _ => self.in_scope(tag),
        }
    }

    /// Ends a formatting element that cannot be popped because a block opened inside it.
    pub fn end_formatting(&mut self, tag: Tag) {
        let Some(depth) = self.in_scope(tag) else { return };
        for (element, _) in self.open.iter_mut().skip(depth.into()).take(8) {
            element.context.bold &= tag != Tag::Bold;
            element.context.code &= tag != Tag::Code;
        }
    }

    /// Looks a few elements back only, so that stray end tags stay cheap.
    fn namesake(&self, tag: Tag, name: u32, boundary: u16) -> Option<u16> {
        let mut depth = self.depth_of(tag);
        for _ in 0..16 {
            let (element, nearest) = self.open.get(usize::from(depth)).filter(|_| depth > boundary)?;
            if element.name == name {
                return Some(depth);
            }
            depth = nearest.namesake;
        }
        None
    }

    fn in_scope(&self, tag: Tag) -> Option<u16> {
        Some(self.depth_of(tag)).filter(|&depth| depth > self.nearest().scope)
    }

    fn nearest(&self) -> Nearest {
        self.open.last().map(|(_, nearest)| *nearest).unwrap_or_default()
    }

    fn tag_at(&self, depth: u16) -> Tag {
        self.open.get(usize::from(depth)).map(|(element, _)| element.tag).unwrap_or_default()
    }

    fn depth_of(&self, tag: Tag) -> u16 {
        at(&self.innermost, tag as usize)
    }

    fn list_depth(&self) -> u16 {
        self.depth_of(Tag::List).max(self.depth_of(Tag::OrderedList))
    }
}
