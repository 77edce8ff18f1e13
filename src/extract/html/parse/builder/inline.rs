//! What inline elements do to the text in them and beside them.

use super::Builder;
use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::hints::Hints;
use crate::extract::html::look::Look;
use crate::extract::html::parse::appearance::Appearance;
use crate::extract::html::parse::formula::Formula;
use crate::extract::html::parse::raised::{Position, Raised};
use crate::extract::html::parse::seam::Seam;
use crate::extract::html::parse::stack::{Element, Ending};
use crate::extract::html::tag::Tag;

impl Builder {
    pub(super) fn open_inline(
        &mut self,
        element: &mut Element,
        appearance: Appearance,
        attributes: &Attributes,
    ) {
        let Element { tag, context, look, ending, .. } = element;
        context.hints |= appearance.hints;
        if attributes.has(Attribute::Class) {
            self.writer.open_styled_inline();
            context.style = if appearance.names[0] == 0 { context.style } else { appearance.signature };
        }
        if self.stack.innermost_look().contains(Look::SPREADS) {
            *look |= Look::BOXED;
        }
        if look.contains(Look::BOXED) {
            self.writer.set_seam(Seam::Boxed);
        }
        let depth = self.stack.depth() + 1;
        match (Position::of(*tag, *look, attributes, &self.writer), &mut self.raised) {
            (Some(position), Some(outer)) => outer.nest(position),
            (Some(position), None) => self.raised = Some(Raised::new(position, depth, *context)),
            (None, _) if matches!(tag, Tag::Button | Tag::Label) || look.contains(Look::BLOCK) => {
                *ending = Ending::Space;
                self.writer.space();
            }
            (None, _) if attributes.is(Attribute::Display, "p") => {
                *ending = Ending::Paragraph;
                self.writer.break_line(2);
            }
            (None, _) => {}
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
            Tag::Time => self.page.metadata.read_time(attributes, self.writer.text.len()),
            Tag::Math => self.formula = Some((depth, Formula::from_math(attributes))),
            _ => {}
        }
    }

    pub(super) fn close_inline(&mut self, element: &Element) {
        match element.ending {
            Ending::Nothing if element.look.contains(Look::BOXED) => self.writer.set_seam(Seam::Boxed),
            Ending::Nothing => self.writer.set_seam(Seam::Closed),
            Ending::Space => self.writer.space(),
            Ending::Paragraph => self.writer.break_line(2),
            Ending::Parenthesis if self.writer.is_between_blocks() => {}
            Ending::Parenthesis => {
                self.writer.close_up();
                self.writer.attach(")", Seam::Word, &element.context);
            }
        }
    }

    /// Gives up holding back raised text, which has turned out to be more than a mark.
    pub(super) fn spill_raised(&mut self) {
        if let Some(raised) = self.raised.take() {
            let depth = raised.depth;
            let ending = raised.spill(&mut self.writer);
            self.stack.set_ending(depth, ending);
        }
    }

    pub(super) fn end_raised(&mut self) {
        if let Some(mut raised) = self.raised.take() {
            raised.flush(&mut self.writer);
        }
    }
}
