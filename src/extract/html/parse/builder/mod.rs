//! Turns tags and text into the blocks and nodes of a [`ParsedHtml`].

mod code;
mod inline;
mod media;

use std::mem::take;

use html5gum::State;

use super::appearance::{Appearance, Appearances};
use super::cloak::Cloaks;
use super::formula::Formula;
use super::icon::{CROSS, Icon};
use super::links::PageLinks;
use super::listing::Listing;
use super::numbering::Counter;
use super::raised::Raised;
use super::raw_text::RawText;
use super::stack::{Element, Stack};
use super::struck::{Strike, confirmed};
use super::table::OpenTable;
use super::writer::{BlockWriter, is_blank};
use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::field::{Field, Roles};
use crate::extract::html::hints::Hints;
use crate::extract::html::look::Look;
use crate::extract::html::page::{Anchor, Mark, Node, ParsedHtml};
use crate::extract::html::primitives::{Extent, hash_of, update};
use crate::extract::html::tag::Tag;

// These bound memory. Past them the text still comes out, with less structure.
const ANCHOR_LIMIT: usize = 1 << 15;
const FIELD_LIMIT: usize = 1 << 15;
const STRINGS_LIMIT: usize = 3 << 20;

#[derive(Debug)]
pub struct Builder {
    page: ParsedHtml,
    stack: Stack,
    writer: BlockWriter,
    appearances: Appearances,
    cloaks: Cloaks,
    tables: Vec<OpenTable>,
    /// With the depth of its element.
    formula: Option<(u16, Formula)>,
    /// The element that gave it, and where its text ends.
    last_formula: (Tag, usize),
    listing: Option<Listing>,
    raised: Option<Raised>,
    strike: Option<Strike>,
    icon: Icon,
    /// The addresses that the open `<picture>` offers for its image.
    offered_images: Vec<u8>,
    raw_text: Option<RawText>,
    pub links: Option<PageLinks>,
}

impl Builder {
    pub fn new(input_length: usize, cloaks: Cloaks) -> Self {
        // Growing would briefly hold the text twice.
        let writer = BlockWriter::new(input_length + 64);
        let mut nodes = Vec::with_capacity(writer.blocks.capacity());
        nodes.push(Node::default());
        let strings = String::with_capacity(if writer.blocks.capacity() > 0 { STRINGS_LIMIT } else { 0 });
        Self {
            page: ParsedHtml { nodes, strings, ..ParsedHtml::default() },
            stack: Stack::new(),
            writer,
            appearances: Appearances::new(),
            cloaks,
            tables: Vec::new(),
            formula: None,
            last_formula: Default::default(),
            listing: None,
            raised: None,
            strike: None,
            icon: Icon::default(),
            offered_images: Vec::new(),
            raw_text: None,
            links: None,
        }
    }

    pub fn finish(mut self) -> (ParsedHtml, Cloaks) {
        self.end_raw_text();
        self.close_from(Some(1));
        self.writer.close_block();
        if let Some(mut links) = self.links {
            links.close(self.writer.text.len());
            self.page.links = links.all;
        }
        let BlockWriter { mut text, mut blocks, mut spans, struck, .. } = self.writer;
        self.page.struck = confirmed(&struck, &text);
        text.shrink_to_fit();
        blocks.shrink_to_fit();
        spans.shrink_to_fit();
        self.page.nodes.shrink_to_fit();
        self.page.strings.shrink_to_fit();
        let text =
            String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
        update(&mut self.page.nodes, 0, |root| root.blocks = Extent::new(0, blocks.len()));
        (ParsedHtml { text, blocks, spans, ..self.page }, self.cloaks)
    }

    #[inline]
    pub fn text(&mut self, piece: &[u8]) {
        match &mut self.raw_text {
            Some(RawText::Sheet) => self.appearances.read_sheet(piece),
            Some(raw_text) => raw_text.push(piece),
            None => self.marked_up_text(piece),
        }
    }

    fn marked_up_text(&mut self, piece: &[u8]) {
        let context = self.stack.context();
        if context.hidden {
            if context.spoken {
                self.icon.speak(piece);
            }
            return self.cloaks.count(piece);
        }
        if let Some((_, formula)) = &mut self.formula {
            return formula.push(piece);
        }
        if self.icon.is_open && !is_blank(piece) {
            // A character for private use means something only in the icon's own font.
            if matches!(piece.trim_ascii(), [0xee, _, _] | [0xef, 0x80..=0xa3, _]) {
                return;
            }
            self.icon.is_open = false;
            if self.listing.is_none() && self.icon.denies() {
                self.writer.write(CROSS.as_bytes(), &context);
                self.writer.space();
            }
        }
        if let Some(listing) = &mut self.listing {
            return listing.write(piece, &mut self.writer);
        }
        if let Some(raised) = &mut self.raised {
            if raised.push(piece, &context, &mut self.writer) {
                return;
            }
            self.spill_raised();
        }
        if !context.keeps_lines || context.heading != 0 {
            return self.writer.write(piece, &context);
        }
        for (index, line) in piece.split(|&byte| byte == b'\n').enumerate() {
            // Line ends between two blocks are the source's own layout.
            if index > 0 && (!self.writer.is_between_blocks() || self.writer.lead_in.line_breaks > 0) {
                self.writer.break_line(1);
            }
            self.writer.write(line, &context);
        }
    }

    /// Returns the state that the tokeniser must switch to, if the element holds no markup.
    pub fn start_tag(&mut self, name: &[u8], attributes: &Attributes, self_closing: bool) -> Option<State> {
        let tag = Tag::named(name).unwrap_or_default();
        let in_foreign = self.stack.is_open(Tag::Svg) || self.stack.is_open(Tag::Math);
        let is_foreign = (in_foreign && !tag.is_block()) || matches!(tag, Tag::Svg | Tag::Math);
        let is_hidden = self.stack.context().hidden;
        if self.icon.is_open && (!is_hidden || in_foreign) && !tag.is_cell() {
            self.icon.read(tag, name, attributes);
        }
        if (self_closing && is_foreign) || (tag.is_table_part() && !self.stack.is_open(Tag::Table)) {
            match &mut self.formula {
                Some((_, formula)) => {
                    formula.open(tag, name, attributes);
                    formula.close();
                }
                None if is_hidden => {}
                None => self.writer.space(),
            }
            return None;
        }
        self.close_from(self.stack.closed_by_start(tag));
        self.count(tag);
        if !is_hidden {
            self.drop_guess(tag);
        }
        if name == b"object" || matches!(tag, Tag::Frame | Tag::Embed) {
            self.frame(tag, attributes);
        }
        self.links.iter_mut().for_each(|links| links.name(attributes));
        let metadata = &mut self.page.metadata;
        metadata.microdata.open(tag, attributes, self.stack.depth() + 1, self.writer.text.len());
        match tag {
            Tag::Body => metadata.read_body(attributes),
            Tag::Meta => metadata.read_meta(attributes),
            Tag::Relation => metadata.read_relation(attributes),
            Tag::Base if metadata.base.is_none() && attributes.has(Attribute::Href) => {
                metadata.base = Some(attributes.text(Attribute::Href).into_owned());
            }
            Tag::Source if self.offered_images.is_empty() => {
                self.offered_images = attributes.get(Attribute::SourceSet).to_vec()
            }
            Tag::Base | Tag::Source | Tag::Embed | Tag::Ignored => {}
            // An icon's title is its label.
            Tag::Title if in_foreign && self.icon.is_open && is_hidden => self.open(tag, name, attributes),
            Tag::Input => metadata.has_password_field |= attributes.is(Attribute::Type, "password"),
            Tag::Break | Tag::Rule => self.line_break(tag),
            Tag::Image => self.image(attributes),
            Tag::Script | Tag::Title | Tag::TextArea | Tag::Style | Tag::Frame => {
                let (raw_text, state) = RawText::begin(tag, attributes, in_foreign, metadata);
                self.raw_text = Some(raw_text);
                return Some(state);
            }
            _ => {
                if tag.is_cell() && self.stack.inside_out().next().is_some_and(|it| it.tag != Tag::Row) {
                    self.open(Tag::Row, b"tr", &Attributes::default());
                }
                self.open(tag, name, attributes);
            }
        }
        None
    }

    pub fn end_tag(&mut self, name: &[u8]) {
        if self.raw_text.is_some() {
            return self.end_raw_text();
        }
        let tag = Tag::named(name).unwrap_or_default();
        if tag == Tag::Link {
            self.close_link();
            self.links.iter_mut().for_each(|links| links.close(self.writer.text.len()));
        }
        match (self.stack.closed_by_end(tag, hash_of(name)), tag) {
            (None, Tag::Break | Tag::Paragraph) => self.line_break(tag),
            (None, Tag::Bold | Tag::Code) => self.stack.end_formatting(tag),
            (None, Tag::Struck) => self.strike.take().into_iter().for_each(|it| it.end(&mut self.writer)),
            (depth, _) => self.close_from(depth),
        }
    }

    fn count(&mut self, tag: Tag) {
        let lead_in = &mut self.writer.lead_in;
        let counter = match tag {
            Tag::Image | Tag::Svg => &mut lead_in.images,
            Tag::Input | Tag::Button | Tag::Select | Tag::TextArea => &mut lead_in.controls,
            _ if tag.is_block() || tag == Tag::Link => &mut lead_in.tags,
            _ => return,
        };
        *counter = counter.saturating_add(1);
    }

    fn end_raw_text(&mut self) {
        if let Some(formula) = self.raw_text.take().and_then(|it| it.end(&mut self.page.metadata)) {
            self.write_formula(formula, Tag::Script);
        }
    }

    fn line_break(&mut self, tag: Tag) {
        let context = self.stack.context();
        if context.hidden {
            return;
        }
        self.end_raised();
        if let Some(listing) = &mut self.listing {
            listing.line_break(&mut self.writer);
        } else if context.heading != 0 {
            self.writer.space();
        } else {
            if tag == Tag::Rule {
                self.tables.last_mut().into_iter().for_each(OpenTable::note_layout);
            }
            self.writer.break_line(if tag == Tag::Break { 1 } else { 2 });
        }
    }

    fn open(&mut self, tag: Tag, name: &[u8], attributes: &Attributes) {
        let mut element =
            Element { tag, name: hash_of(name), context: self.stack.context(), ..Element::default() };
        if let (Tag::Heading, [_, digit]) = (tag, name) {
            element.context.heading = digit.saturating_sub(b'0');
        }
        if element.context.hidden {
            element.context.spoken |= tag == Tag::Title;
        } else {
            let appearance = self.appearance(&element, attributes);
            element.look = appearance.look;
            element.context.hidden = self.cloaks.hides(&appearance, tag.is_block() && !tag.is_prose());
            if element.context.hidden {
                self.hide(&mut element, &appearance, attributes);
            } else if let Some((_, formula)) = self.formula.as_mut().filter(|_| !tag.is_block()) {
                formula.open(tag, name, attributes);
            } else {
                self.show(&mut element, appearance, attributes);
            }
        }
        if element.context.veiled {
            self.open_in_hidden_tab(&mut element, attributes);
        }
        element.text_start = self.writer.text.len() as u32;
        self.stack.push(element);
    }

    fn appearance(&mut self, element: &Element, attributes: &Attributes) -> Appearance {
        self.appearances.read(element.tag, attributes, self.page.node(element.context.node).hints)
    }

    fn hide(&mut self, element: &mut Element, appearance: &Appearance, attributes: &Attributes) {
        element.context.spoken = appearance.look.contains(Look::SPOKEN);
        element.context.veiled = self.is_code_tab(element.tag, appearance, attributes);
        // Without its MathML, KaTeX leaves only glyphs. A gap would make the sentence say something else.
        if attributes.is(Attribute::Class, "katex-html")
            && self.writer.since(self.stack.innermost().text_start as usize).is_empty()
        {
            self.text(b"(formula)");
        }
    }

    fn show(&mut self, element: &mut Element, appearance: Appearance, attributes: &Attributes) {
        let (tag, look) = (element.tag, element.look);
        if tag.is_block() {
            self.end_formula();
            self.end_raised();
        }
        if attributes.has(Attribute::Tex)
            && let Some(formula) = Formula::from_attribute(tag, attributes)
        {
            return self.show_formula(element, formula);
        }
        let context = &mut element.context;
        context.keeps_lines =
            look.contains(Look::KEEPS_LINES) || (context.keeps_lines && !look.contains(Look::COLLAPSES));
        context.in_price |= look.contains(Look::PRICE);
        self.read_language(element, attributes);
        if self.listing.is_some() {
            self.open_in_listing(element, attributes);
        } else {
            if tag.is_block() {
                self.open_block(element, appearance, attributes);
            } else {
                self.open_inline(element, appearance, attributes);
            }
            self.begin_listing(element, attributes);
        }
        if !element.context.hidden {
            self.strike = Strike::begin(self.strike, tag, look, self.stack.depth() + 1, &mut self.writer);
        }
        self.open_field(element, appearance, attributes);
        if let Some(links) = self.links.as_mut().filter(|_| tag == Tag::Link) {
            links.open(attributes, self.writer.text.len());
        }
        let id = attributes.get(Attribute::Id);
        element.is_mount =
            matches!(id, b"root" | b"app" | b"__next" | b"__nuxt" | b"___gatsby" | b"react-root");
        let legacy_name = if tag == Tag::Link { attributes.get(Attribute::Name) } else { &[] };
        for name in [id, legacy_name] {
            if (1..=256).contains(&name.len()) && self.page.anchors.len() < ANCHOR_LIMIT {
                let anchor = Anchor { name: self.store(name), offset: self.writer.text.len() as u32 };
                self.page.anchors.push(anchor);
            }
        }
    }

    fn open_block(&mut self, element: &mut Element, appearance: Appearance, attributes: &Attributes) {
        self.writer.end_block();
        if element.tag == Tag::Division && attributes.has(Attribute::Role) {
            element.acts_as = OpenTable::part_by_role(self.tables.last(), attributes);
        }
        let (tag, mut number) = (element.acts_as.unwrap_or(element.tag), None);
        match (tag, self.tables.last_mut()) {
            (Tag::Table, outer) => {
                outer.into_iter().for_each(OpenTable::note_layout);
                self.tables.push(OpenTable::new(attributes));
            }
            (Tag::RowGroup, Some(table)) => table.open_group(element.name == hash_of(b"thead")),
            (Tag::Row, Some(table)) => table.open_row(&self.writer),
            (Tag::Cell | Tag::HeaderCell, Some(table)) => {
                table.open_cell(tag, attributes, &mut self.writer);
                self.icon.begin(true);
                self.icon.read(tag, b"td", attributes);
            }
            (Tag::OrderedList, _) => element.counter = Counter::of(attributes),
            (Tag::Item, _) => {
                let list = self.stack.innermost_list().filter(|list| list.tag == Tag::OrderedList);
                number = list.map(|list| list.counter.count(attributes));
                self.icon.begin(false);
            }
            _ => {}
        }
        if self.page.nodes.len() < self.writer.limit && !self.writer.is_full() {
            let first = self.writer.blocks.len();
            let node = Node {
                parent: element.context.node,
                blocks: Extent::new(first, first),
                tag,
                hints: appearance.hints | take(&mut element.context.hints),
                names: appearance.names,
                signature: appearance.signature,
                number: number.map(|(number, _)| number),
                numerals: number.map(|(_, numerals)| numerals).unwrap_or_default(),
            };
            element.context.node = self.page.nodes.len() as u32;
            element.owns_node = true;
            self.page.nodes.push(node);
        }
    }

    fn close_from(&mut self, depth: Option<u16>) {
        let Some(depth) = depth else { return };
        self.page.metadata.microdata.close(depth, &self.writer.text);
        while let Some(element) = self.stack.pop_from(depth) {
            if let Some(field) = element.field {
                update(&mut self.page.fields, field.into(), |field| {
                    field.text.end = self.writer.text.len() as u32
                });
            }
            if !element.context.hidden {
                self.close(&element, self.stack.depth() + 1);
            }
        }
    }

    fn close(&mut self, element: &Element, depth: u16) {
        match &mut self.formula {
            Some((start, formula)) if *start < depth => return formula.close(),
            _ => self.end_formula(),
        }
        if self.raised.as_ref().is_some_and(|it| it.depth >= depth) {
            self.end_raised();
        }
        if let Some(strike) = self.strike.take_if(|it| it.depth >= depth) {
            strike.end(&mut self.writer);
        }
        if let Some(listing) = self.listing.as_mut().filter(|it| it.depth < depth) {
            return listing.close(element, self.stack.innermost_look(), &mut self.writer);
        }
        if let Some(listing) = self.listing.take() {
            listing.finish(&mut self.writer);
        }
        if element.tag.is_block() { self.close_block(element) } else { self.close_inline(element) }
    }

    fn close_block(&mut self, element: &Element) {
        self.writer.end_block();
        let index = element.context.node;
        match (element.acts_as.unwrap_or(element.tag), self.tables.last_mut()) {
            (Tag::Table, _) => drop(self.tables.pop()),
            (Tag::Cell | Tag::HeaderCell, Some(table)) => {
                self.writer.link = None;
                table.close_cell(&self.icon, &element.context, &mut self.writer);
                self.icon.is_open = false;
            }
            (Tag::Row, Some(table)) => {
                if table.close_row(index, &self.page.nodes, &mut self.page.spanned, &mut self.writer)
                    && element.owns_node
                {
                    self.drop_nodes(index + 1, index, Hints::empty());
                }
            }
            (Tag::Item, _) => self.icon.is_open = false,
            (Tag::OrderedList, _) => {
                element.counter.finish(self.page.nodes.get_mut(index as usize..).unwrap_or_default())
            }
            _ => {}
        }
        if element.owns_node
            && let Some(node) = self.page.nodes.get_mut(index as usize)
        {
            node.blocks.end = self.writer.blocks.len() as u32;
            let Node { parent, hints, blocks, .. } = *node;
            if blocks.is_empty() && self.writer.is_between_blocks() {
                self.page.metadata.has_empty_mount |= element.is_mount;
                self.drop_nodes(index, parent, hints);
            }
        }
    }

    fn open_field(&mut self, element: &mut Element, appearance: Appearance, attributes: &Attributes) {
        let mut roles = appearance.roles | Roles::of_hints(appearance.hints);
        match element.tag {
            Tag::Time => roles |= Roles::DATE,
            Tag::Link if element.context.hints.contains(Hints::AUTHOR) => {
                roles |= Roles::of_link(attributes.get(Attribute::Href))
            }
            _ => {}
        }
        if roles.contains(Roles::NAME) {
            self.tables.last_mut().into_iter().for_each(OpenTable::note_name);
        }
        if !roles.is_empty() {
            let date =
                if attributes.has(Attribute::DateTime) { Attribute::DateTime } else { Attribute::Title };
            let value = if roles.contains(Roles::DATE) {
                self.store(attributes.get(date))
            } else {
                Extent::default()
            };
            element.field = self.add_field(roles, value);
        }
    }

    fn close_link(&mut self) {
        if let Some(target) = self.writer.link.take()
            && self.writer.spans.last().is_none_or(|span| span.mark != Mark::Link(target))
        {
            self.add_field(Roles::BARE_LINK, target);
        }
    }

    fn add_field(&mut self, roles: Roles, value: Extent) -> Option<u16> {
        let (index, offset) = (self.page.fields.len(), self.writer.text.len());
        (index < FIELD_LIMIT).then(|| {
            self.page.fields.push(Field { roles, text: Extent::new(offset, offset), value });
            index as u16
        })
    }

    fn store(&mut self, value: &[u8]) -> Extent {
        let strings = &mut self.page.strings;
        let start = strings.len();
        if start + value.len() <= STRINGS_LIMIT {
            strings.push_str(str::from_utf8(value).unwrap_or_default());
        }
        Extent::new(start, strings.len())
    }
}
