//! Finds the TeX that MathML, MathJax and formula images carry.

use crate::extract::html::attributes::{Attribute, Attributes};

const SOURCE_LIMIT: usize = 16 * 1024;

#[derive(Debug, Default)]
pub struct Formula {
    tex: Vec<u8>,
    /// The symbols of MathML, for a formula that comes with no TeX.
    symbols: Vec<u8>,
    is_display: bool,
    pub reading: FormulaPart,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FormulaPart {
    #[default]
    Symbols,
    Tex,
    Nothing,
}

impl Formula {
    pub fn from_math(attributes: &Attributes) -> Self {
        let tex = attributes.get(Attribute::Alt).to_vec();
        Self { tex, is_display: attributes.is(Attribute::Display, "block"), ..Self::default() }
    }

    pub fn from_script(attributes: &Attributes) -> Option<Self> {
        let mode = attributes.get(Attribute::Type).strip_prefix(b"math/tex")?;
        Some(Self { is_display: mode.ends_with(b"display"), reading: FormulaPart::Tex, ..Self::default() })
    }

    pub fn from_image(attributes: &Attributes) -> Option<Self> {
        let mut classes = attributes.words(Attribute::Class);
        classes
            .any(|name| matches!(name, b"math" | b"tex" | b"latex" | b"formula" | b"equation"))
            .then(|| Self::from_math(attributes))
    }

    pub fn open_annotation(&mut self, attributes: &Attributes) {
        let is_wanted = self.tex.is_empty() && attributes.is(Attribute::Type, "application/x-tex");
        self.reading = if is_wanted { FormulaPart::Tex } else { FormulaPart::Nothing };
    }

    pub fn push(&mut self, piece: &[u8]) {
        let target = match self.reading {
            FormulaPart::Symbols => &mut self.symbols,
            FormulaPart::Tex => &mut self.tex,
            FormulaPart::Nothing => return,
        };
        target.extend(piece.iter().take(SOURCE_LIMIT.saturating_sub(target.len())));
    }

    pub fn into_markdown(self) -> String {
        let tex = String::from_utf8_lossy(self.tex.trim_ascii());
        let bare = tex.strip_prefix("{\\displaystyle").and_then(|rest| rest.strip_suffix('}'));
        match bare.unwrap_or(&tex).trim_matches(['$', ' ']) {
            "" => String::from_utf8_lossy(&self.symbols).into_owned(),
            tex if self.is_display => format!("$${tex}$$"),
            tex => format!("${tex}$"),
        }
    }
}
