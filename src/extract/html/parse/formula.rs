//! Finds the TeX of a formula: in MathML, a MathJax script, an attribute or an image's address.

use percent_encoding::percent_decode;

use super::mathml::MathMl;
use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::tag::Tag;

const SOURCE_LIMIT: usize = 16 * 1024;
/// For services that draw a formula, how the path ends and how the TeX is introduced in the query.
const RENDERERS: [(&str, &str); 5] =
    [("equation", "tex="), ("latex.php", "latex="), (".latex", ""), ("svg.image", ""), ("math", "formula=")];

#[derive(Debug, Default)]
pub struct Formula {
    tex: Vec<u8>,
    /// For a formula that comes with no TeX.
    markup: MathMl,
    is_display: bool,
    reads_tex: bool,
}

impl Formula {
    pub fn from_math(attributes: &Attributes) -> Self {
        let source = if attributes.has(Attribute::Tex) { Attribute::Tex } else { Attribute::Alt };
        // Some publishers put a notice or a spoken form there.
        let tex =
            Some(attributes.get(source)).filter(|it| !it.starts_with(b"No alternative")).unwrap_or_default();
        Self { tex: tex.to_vec(), is_display: attributes.is(Attribute::Display, "block"), ..Self::default() }
    }

    pub fn from_script(attributes: &Attributes) -> Option<Self> {
        let mode = attributes.get(Attribute::Type).strip_prefix(b"math/tex")?;
        Some(Self { is_display: mode.ends_with(b"display"), reads_tex: true, ..Self::default() })
    }

    /// From an element whose content is only the formula's picture.
    pub fn from_attribute(tag: Tag, attributes: &Attributes) -> Option<Self> {
        let is_flag = matches!(
            attributes.get(Attribute::Tex),
            b"" | b"true" | b"false" | b"inline" | b"block" | b"display"
        );
        (!is_flag && (tag == Tag::Inline || (tag.is_block() && !tag.is_table_part())))
            .then(|| Self { is_display: tag.is_block(), ..Self::from_math(attributes) })
    }

    pub fn from_image(attributes: &Attributes) -> Option<Self> {
        let is_named = |name: &[u8]| {
            matches!(name, b"math" | b"tex" | b"latex" | b"formula" | b"equation" | b"mathcode")
        };
        let address = attributes.get(Attribute::Source);
        let (path, query) =
            str::from_utf8(address).ok().and_then(|it| it.split_once('?')).unwrap_or_default();
        let drawn = RENDERERS
            .iter()
            .filter(|(end, _)| path.ends_with(end))
            .find_map(|(_, key)| Some((key, query.strip_prefix(key)?)));
        let mut formula = Self::from_math(attributes);
        match drawn {
            Some((key, query)) if formula.tex.is_empty() || formula.tex == "[公式]".as_bytes() => {
                // Only in a form's field does a plus sign stand for a space.
                let field = query.split('&').next().unwrap_or_default().replace('+', " ");
                formula.tex =
                    percent_decode(if key.is_empty() { query } else { &field }.as_bytes()).collect();
            }
            Some(_) => {}
            None if attributes.has(Attribute::Tex) || attributes.words(Attribute::Class).any(is_named) => {}
            None => return None,
        }
        (!formula.tex.is_empty()).then_some(formula)
    }

    pub fn open(&mut self, tag: Tag, name: &[u8], attributes: &Attributes) {
        let is_tex =
            attributes.is(Attribute::Type, "application/x-tex") || attributes.is(Attribute::Type, "tex");
        self.reads_tex = tag == Tag::Annotation && self.tex.is_empty() && is_tex;
        self.markup.open(name, attributes);
    }

    pub fn close(&mut self) {
        self.reads_tex = false;
        self.markup.close();
    }

    pub fn push(&mut self, piece: &[u8]) {
        if self.reads_tex {
            self.tex.extend(piece.iter().take(SOURCE_LIMIT.saturating_sub(self.tex.len())));
        } else {
            self.markup.push(piece);
        }
    }

    pub fn into_markdown(self) -> String {
        let tex = String::from_utf8_lossy(self.tex.trim_ascii());
        let enclosed = |(open, close)| tex.strip_prefix(open)?.strip_suffix(close);
        let bare = [("{\\displaystyle", "}"), ("\\(", "\\)"), ("\\[", "\\]")].into_iter().find_map(enclosed);
        let converted = self.markup.into_tex();
        let tex = match bare.unwrap_or(&tex).trim_matches(['$', ' ']) {
            "" if !converted.contains(['\\', '^', '_']) => return converted.trim().into(),
            "" => converted.trim(),
            tex => tex,
        };
        if self.is_display { format!("$${tex}$$") } else { format!("${tex}$") }
    }
}
