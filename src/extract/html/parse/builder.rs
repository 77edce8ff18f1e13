//! Turns tags and text into the blocks and nodes of a [`ParsedHtml`].

use std::mem::take;

use html5gum::State;

use super::appearance::{Appearance, Appearances, language};
use super::cloak::Cloaks;
use super::formula::{Formula, FormulaPart};
use super::links::PageLinks;
use super::raw_text::RawText;
use super::stack::{Element, Stack};
use super::table::OpenTable;
use super::writer::BlockWriter;
use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::hints::Hints;
use crate::extract::html::page::{Anchor, Node, ParsedHtml};
use crate::extract::html::primitives::{Extent, hash_of, size_of_text, update};
use crate::extract::html::tag::Tag;

// These bound memory. Past them the text still comes out, with less structure.
const ANCHOR_LIMIT: usize = 1 << 15;
const STRINGS_LIMIT: usize = 3 << 20;

#[derive(Debug)]
pub struct Builder {
    page: ParsedHtml,
    stack: Stack,
    writer: BlockWriter,
    appearances: Appearances,
    cloaks: Cloaks,
    tables: Vec<OpenTable>,
    formula: Option<Formula>,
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
        let BlockWriter { mut text, mut blocks, mut spans, .. } = self.writer;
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
            Some(raw_text) => raw_text.push(piece),
            None => self.marked_up_text(piece),
        }
    }

    fn marked_up_text(&mut self, piece: &[u8]) {
        let context = self.stack.context();
        match &mut self.formula {
            _ if context.hidden => self.cloaks.count(piece),
            Some(formula) => formula.push(piece),
            None => self.writer.write(piece, &context),
        }
    }

    /// Returns the state that the tokeniser must switch to, if the element holds no markup.
    pub fn start_tag(&mut self, name: &[u8], attributes: &Attributes, self_closing: bool) -> Option<State> {
        let tag = Tag::named(name).unwrap_or_default();
        let in_foreign = self.stack.is_open(Tag::Svg) || self.stack.is_open(Tag::Math);
        let is_foreign = (in_foreign && !tag.is_block()) || matches!(tag, Tag::Svg | Tag::Math);
        if (self_closing && is_foreign) || (tag.is_table_part() && !self.stack.is_open(Tag::Table)) {
            self.writer.space();
            return None;
        }
        self.close_from(self.stack.closed_by_start(tag));
        self.count(tag);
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
            Tag::Base | Tag::Ignored => {}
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
            self.writer.link = None;
            self.links.iter_mut().for_each(|links| links.close(self.writer.text.len()));
        }
        match (self.stack.closed_by_end(tag, hash_of(name)), tag) {
            (None, Tag::Break | Tag::Paragraph) => self.line_break(tag),
            (None, Tag::Bold | Tag::Code) => self.stack.end_formatting(tag),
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
        if let Some(raw_text) = self.raw_text.take() {
            let shown = raw_text.end(&mut self.page.metadata);
            self.text(shown.as_bytes());
        }
    }

    fn end_formula(&mut self) {
        if let Some(formula) = self.formula.take() {
            self.text(formula.into_markdown().as_bytes());
        }
    }

    fn line_break(&mut self, tag: Tag) {
        let context = self.stack.context();
        if context.hidden {
        } else if context.preformatted {
            self.writer.write(b"\n", &context);
        } else if context.heading != 0 {
            self.writer.space();
        } else {
            if tag == Tag::Rule {
                self.tables.last_mut().into_iter().for_each(OpenTable::note_layout);
            }
            self.writer.end_block();
            let breaks = &mut self.writer.lead_in.line_breaks;
            *breaks = breaks.saturating_add(if tag == Tag::Break { 1 } else { 2 });
        }
    }

    fn image(&mut self, attributes: &Attributes) {
        let (alt, context) = (attributes.text(Attribute::Alt), self.stack.context());
        let is_unseen = context.hidden || attributes.is(Attribute::AriaHidden, "true");
        if alt.is_empty() || is_unseen || context.preformatted {
            return;
        }
        let is_symbol = !alt.is_ascii() && alt.len() <= 16 && !alt.chars().any(char::is_alphanumeric);
        let stands_alone =
            self.writer.is_between_blocks() && self.writer.link.is_none() && context.heading == 0;
        let says_enough = || size_of_text(alt.as_bytes()) >= 24 || self.page.node(context.node).tag.is_cell();
        if let Some(formula) = Formula::from_image(attributes) {
            self.text(formula.into_markdown().as_bytes());
        } else if is_symbol {
            self.text(alt.as_bytes());
        } else if stands_alone && says_enough() {
            self.writer.write_image(alt.as_bytes(), &context);
        }
    }

    fn open(&mut self, tag: Tag, name: &[u8], attributes: &Attributes) {
        let mut element =
            Element { tag, name: hash_of(name), context: self.stack.context(), ..Element::default() };
        if !element.context.hidden {
            let surroundings = self.page.node(element.context.node).hints;
            let appearance = self.appearances.read(tag, attributes, surroundings);
            let is_container = tag.is_block() && !tag.is_prose();
            element.context.hidden = self.cloaks.hides(appearance.visibility, is_container);
            if !element.context.hidden {
                self.show(&mut element, appearance, attributes);
            }
        }
        if let (Tag::Heading, [_, digit]) = (tag, name) {
            element.context.heading = digit.saturating_sub(b'0');
        }
        self.stack.push(element);
    }

    fn show(&mut self, element: &mut Element, appearance: Appearance, attributes: &Attributes) {
        let tag = element.tag;
        if appearance.may_name_language
            && let Some(name) = language(tag, attributes)
        {
            element.language = self.store(name);
        }
        if element.context.preformatted {
            if tag.is_block() {
                self.writer.end_code_line();
            } else if tag == Tag::Code && !element.language.is_empty() {
                self.writer.language = element.language;
            }
            element.context.hidden = tag == Tag::Button;
        } else if tag.is_block() {
            self.open_block(element, appearance, attributes);
        } else {
            self.open_inline(element, appearance, attributes);
        }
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

    fn open_inline(&mut self, element: &mut Element, appearance: Appearance, attributes: &Attributes) {
        let Element { tag, context, .. } = element;
        context.hints |= appearance.hints;
        if attributes.has(Attribute::Class) {
            self.writer.open_styled_inline();
        }
        match tag {
            Tag::Link => {
                let target = attributes.get(Attribute::Href);
                self.writer.link = attributes.has(Attribute::Href).then(|| self.store(target));
                context.hints |= Hints::of_link(target);
                self.page.metadata.read_relation(attributes);
            }
            Tag::Bold => context.bold = true,
            Tag::Code => context.code = true,
            Tag::Superscript => context.superscript = true,
            Tag::Button | Tag::Label => self.writer.space(),
            Tag::Time => self.page.metadata.read_time(attributes, self.writer.text.len()),
            Tag::Math => self.formula = Some(Formula::from_math(attributes)),
            Tag::Annotation => self.formula.iter_mut().for_each(|it| it.open_annotation(attributes)),
            _ => {}
        }
    }

    fn open_block(&mut self, element: &mut Element, appearance: Appearance, attributes: &Attributes) {
        self.writer.end_block();
        let (tag, mut number) = (element.tag, None);
        match (tag, self.tables.last_mut()) {
            (Tag::Table, outer) => {
                outer.into_iter().for_each(OpenTable::note_layout);
                self.tables.push(OpenTable::new(attributes));
            }
            (Tag::Row, Some(table)) => table.open_row(&self.writer),
            (Tag::Cell | Tag::HeaderCell, Some(table)) => table.open_cell(tag, attributes, &mut self.writer),
            (Tag::OrderedList, _) => element.next_number = attributes.number(Attribute::Start).unwrap_or(1),
            (Tag::Item, _) => {
                if let Some(list) = self.stack.innermost_list().filter(|list| list.tag == Tag::OrderedList) {
                    let own = attributes.number(Attribute::Start).unwrap_or(list.next_number);
                    list.next_number = own.saturating_add(1);
                    number = Some(own);
                }
            }
            (Tag::Preformatted, _) => {
                let wrappers = self.stack.inside_out().take(3).map(|wrapper| wrapper.language);
                let mut languages = [element.language].into_iter().chain(wrappers);
                self.writer.language = languages.find(|name| !name.is_empty()).unwrap_or_default();
                element.context.preformatted = true;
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
                number,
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
            match element.tag {
                _ if element.context.hidden => {}
                Tag::Math => self.end_formula(),
                Tag::Annotation => self.formula.iter_mut().for_each(|it| it.reading = FormulaPart::Symbols),
                Tag::Button | Tag::Label => self.writer.space(),
                tag if !tag.is_block() => self.writer.close_inline(),
                _ if self.stack.context().preformatted => self.writer.end_code_line(),
                _ => self.close_block(&element),
            }
        }
    }

    fn close_block(&mut self, element: &Element) {
        self.writer.end_block();
        let index = element.context.node;
        match (element.tag, self.tables.last_mut()) {
            (Tag::Table, _) => drop(self.tables.pop()),
            (Tag::Cell | Tag::HeaderCell, Some(table)) => {
                table.close_cell(&self.writer);
                self.writer.link = None;
            }
            (Tag::Row, Some(table)) => {
                if table.close_row(index, &mut self.writer) && element.owns_node {
                    self.page.nodes.truncate(index as usize + 1);
                }
            }
            _ => {}
        }
        if element.owns_node
            && let Some(node) = self.page.nodes.get_mut(index as usize)
        {
            node.blocks.end = self.writer.blocks.len() as u32;
            if node.blocks.is_empty() && self.writer.is_between_blocks() {
                self.page.metadata.has_empty_mount |= element.is_mount;
                self.page.nodes.truncate(index as usize);
            }
        }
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
