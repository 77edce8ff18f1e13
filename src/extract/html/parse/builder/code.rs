//! Opens and ends listings, those in hidden tabs too.

use super::Builder;
use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::look::Look;
use crate::extract::html::parse::appearance::{Appearance, Visibility};
use crate::extract::html::parse::language::{is_known, language};
use crate::extract::html::parse::listing::{Evidence, Listing};
use crate::extract::html::parse::stack::Element;
use crate::extract::html::primitives::Extent;
use crate::extract::html::tag::Tag;

const CODE_NAMES: Look = Look::LANGUAGE.union(Look::CODE).union(Look::CODE_WORD).union(Look::LISTING);

impl Builder {
    pub(super) fn read_language(&mut self, element: &mut Element, attributes: &Attributes) {
        let is_code =
            element.tag == Tag::Preformatted || (element.tag == Tag::Code && self.listing.is_some());
        let is_named =
            element.look.intersects(CODE_NAMES) && (element.tag.is_block() || element.tag == Tag::Code);
        if (is_code || is_named || attributes.has(Attribute::Language))
            && let Some(name) = language(element.tag, attributes)
        {
            element.language = self.store(&name.to_ascii_lowercase());
        }
    }

    /// Whether a hidden element is another tab of a code sample.
    pub(super) fn is_code_tab(&self, tag: Tag, appearance: &Appearance, attributes: &Attributes) -> bool {
        if appearance.visibility != Visibility::Undisplayed
            || !tag.is_block()
            || self.listing.as_ref().is_some_and(|it| it.evidence == Evidence::Certain)
        {
            return false;
        }
        let (is_named, follows_code) =
            (appearance.look.intersects(CODE_NAMES), self.writer.last_code().is_some());
        // A hidden listing alone in its wrapper is the scaffolding of a live example, or data for a script.
        let has_sibling = || !self.writer.since(self.stack.innermost().text_start as usize).is_empty();
        attributes.has(Attribute::Language)
            || if tag == Tag::Preformatted {
                is_named && follows_code && has_sibling()
            } else {
                is_named || follows_code
            }
    }

    pub(super) fn open_in_hidden_tab(&mut self, element: &mut Element, attributes: &Attributes) {
        let appearance = self.appearance(element, attributes);
        element.look = appearance.look;
        if element.tag != Tag::Preformatted || appearance.visibility == Visibility::Never {
            return self.read_language(element, attributes);
        }
        self.drop_guess(element.tag);
        (element.context.hidden, element.context.veiled) = (false, false);
        self.show(element, appearance, attributes);
        self.listing.iter_mut().for_each(|listing| listing.was_hidden = true);
    }

    pub(super) fn begin_listing(&mut self, element: &Element, attributes: &Attributes) {
        let (tag, look) = (element.tag, element.look);
        if !matches!(tag, Tag::Preformatted | Tag::Code) && !look.intersects(CODE_NAMES | Look::KEEPS_LINES) {
            return;
        }
        let is_in_line =
            !self.writer.is_between_blocks() || self.writer.link.is_some() || element.context.heading != 0;
        let parent = self.page.node(element.context.node).tag;
        // Not "language-menu".
        let is_language = |name: Extent| is_known(name.of(&self.page.strings).as_bytes());
        let is_named = look.contains(Look::LANGUAGE) && (tag == Tag::Code || is_language(element.language));
        let evidence = Evidence::of(tag, if is_named { look | Look::CODE } else { look }, parent, attributes);
        let Some(evidence) = evidence.filter(|&it| it == Evidence::Certain || !is_in_line) else { return };
        let mut listing = Listing::begin(element, self.stack.depth() + 1, evidence, &mut self.writer);
        let wrappers = self.stack.inside_out().take(8).enumerate();
        // A table for the line numbers puts the named wrapper further out.
        let near = wrappers
            .filter(|(index, it)| *index < 3 || it.look.intersects(CODE_NAMES))
            .map(|(_, it)| it.language);
        listing.language = [element.language]
            .into_iter()
            .chain(near)
            .find(|&it| {
                !it.is_empty() && (evidence == Evidence::Certain || tag == Tag::Code || is_language(it))
            })
            .unwrap_or_default();
        let is_gutter =
            |look: Look| look.contains(Look::GUTTER) || look.contains(Look::LINE_WORD | Look::NUMBER_WORD);
        listing.may_be_gutter = self.tables.last().is_some_and(|table| table.is_in_first_cell())
            || self
                .stack
                .inside_out()
                .take(2)
                .any(|it| is_gutter(it.look) && !it.look.intersects(CODE_NAMES));
        self.listing = Some(listing);
    }

    pub(super) fn open_in_listing(&mut self, element: &mut Element, attributes: &Attributes) {
        let Some(listing) = &mut self.listing else { return };
        listing.open(element, attributes, &mut self.writer);
        let label = listing.take_label(element, listing.language.of(&self.page.strings), &mut self.writer);
        let is_named_here =
            matches!(element.tag, Tag::Code | Tag::Preformatted) || element.look.contains(Look::LISTING);
        let language = match label {
            _ if is_named_here && !element.language.is_empty() => element.language,
            Some(label) => self.store(&label),
            None => Extent::default(),
        };
        if let Some(listing) = self.listing.as_mut().filter(|_| !language.is_empty()) {
            listing.language = language;
        }
    }

    /// Gives up a listing that was only guessed, if this element has no place in one.
    pub(super) fn drop_guess(&mut self, tag: Tag) {
        if let Some(listing) = self.listing.take_if(|it| it.is_refuted_by(tag)) {
            listing.write_as_text(&mut self.writer);
        }
    }
}
