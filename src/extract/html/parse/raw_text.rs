//! Elements whose content is not markup: scripts, styles, the title and the like.

use html5gum::State;

use super::formula::Formula;
use crate::extract::html::attributes::Attributes;
use crate::extract::html::metadata::Metadata;
use crate::extract::html::scripts::{Dialect, Script};
use crate::extract::html::tag::Tag;

const TITLE_LIMIT: usize = 64 * 1024;

#[derive(Debug)]
pub enum RawText {
    Skipped,
    Sheet,
    Title(Vec<u8>),
    Script(Script),
    Formula(Formula),
}

impl RawText {
    /// Also gives the state in which the tokeniser must read the content.
    pub fn begin(tag: Tag, attributes: &Attributes, in_svg: bool, metadata: &mut Metadata) -> (Self, State) {
        match tag {
            Tag::Title if !in_svg && metadata.title.is_empty() => (Self::Title(Vec::new()), State::RcData),
            Tag::Script => {
                let script = metadata.scripts.begin(attributes);
                metadata.has_script |= script.dialect != Dialect::Linked;
                (
                    Formula::from_script(attributes).map_or(Self::Script(script), Self::Formula),
                    State::ScriptData,
                )
            }
            Tag::Style => (Self::Sheet, State::RawText),
            _ => (Self::Skipped, State::RawText),
        }
    }

    #[inline]
    pub fn push(&mut self, piece: &[u8]) {
        match self {
            Self::Skipped | Self::Sheet => {}
            Self::Script(script) => script.push(piece),
            Self::Title(text) => {
                let room = TITLE_LIMIT.saturating_sub(text.len());
                text.extend_from_slice(piece.get(..room).unwrap_or(piece));
            }
            Self::Formula(formula) => formula.push(piece),
        }
    }

    /// Returns the formula that a reader would see in its place.
    pub fn end(self, metadata: &mut Metadata) -> Option<Formula> {
        match self {
            Self::Skipped | Self::Sheet => {}
            Self::Title(text) => metadata.title = String::from_utf8_lossy(&text).into(),
            Self::Script(script) => metadata.read_script(script),
            Self::Formula(formula) => return Some(formula),
        }
        None
    }
}
