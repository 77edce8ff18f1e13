//! Says what the icon means that fills a table's cell or opens a list's item.

use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::primitives::{hash_of, mix};
use crate::extract::html::tag::Tag;

const NAMES_LIMIT: usize = 1024;
const LABEL_LIMIT: usize = 120;
const TICK: &str = "✓";
pub const CROSS: &str = "✗";

/// Words in an icon's name that tell only its shape or its file's type.
const SHAPES: &str = "circle circled square round rounded fill filled solid outline outlined bold thick alt o lg sm small \
    big icon mark sign green red grey gray svg png gif webp jpg";
const FAMILIES: &str = "fa bi icon icons ico lucide octicon feather tabler ti bx ph heroicon mdi glyphicon";
const DENIALS: [&str; 8] = ["no", "not ", "unavailable", "unsupported", "excluded", "нет", "не ", "不"];

/// The markup of a cell or an item up to its first text. It is judged only if it turns out to matter.
#[derive(Debug, Default)]
pub struct Icon {
    pub is_open: bool,
    is_cell: bool,
    /// Class names and file names of what draws it, outermost first.
    names: Vec<u8>,
    /// Class names of the cell and of other elements, which may draw an icon or hold text.
    wrappers: Vec<u8>,
    label: Vec<u8>,
    spoken: Vec<u8>,
    /// A hash of the drawing; zero if there is none.
    shape: u32,
}

impl Icon {
    pub fn begin(&mut self, is_cell: bool) {
        for buffer in [&mut self.names, &mut self.wrappers, &mut self.label, &mut self.spoken] {
            buffer.clear();
        }
        (self.is_open, self.is_cell, self.shape) = (true, is_cell, 0);
    }

    pub fn read(&mut self, tag: Tag, name: &[u8], attributes: &Attributes) {
        if matches!(tag, Tag::Link | Tag::Button | Tag::Label) && !self.is_cell {
            self.is_open = false;
            return;
        }
        let class = attributes.get(Attribute::Class);
        let is_drawing =
            matches!(tag, Tag::Svg | Tag::Image) || matches!(name, b"i" | b"use") || name.ends_with(b"icon");
        if is_drawing || class.windows(4).any(|it| it == b"icon") {
            let address = attributes.get(if name == b"use" { Attribute::Href } else { Attribute::Source });
            let file =
                address.rsplit(|byte| b"/#".contains(byte)).next().filter(|_| !address.starts_with(b"data:"));
            let file = file.and_then(|it| it.split(|&byte| byte == b'?').next()).unwrap_or_default();
            for names in [class, attributes.get(Attribute::Icon), attributes.get(Attribute::Name)] {
                add(&mut self.names, names);
            }
            // A photograph's long name may have any word in it.
            let is_icon = tag != Tag::Image || file.len() <= 16 || file.ends_with(b".svg");
            add(if is_icon { &mut self.names } else { &mut self.wrappers }, file);
            let is_small = attributes.number(Attribute::Width).is_some_and(|it| (8..=48).contains(&it));
            if name == b"use" || is_small || file.ends_with(b".svg") || address.starts_with(b"data:image/svg")
            {
                self.shape = mix(self.shape, hash_of(address));
            }
        } else if self.is_cell {
            add(&mut self.wrappers, class);
        }
        if name == b"path" || name == b"polyline" {
            self.shape = mix(self.shape, hash_of(attributes.get(Attribute::Outline)));
        } else if tag == Tag::Input && attributes.has(Attribute::Checked) {
            add(&mut self.wrappers, b"check");
        }
        if self.label.is_empty() && !tag.is_cell() {
            let labels =
                [Attribute::AriaLabel, Attribute::Alt, Attribute::Title].map(|it| attributes.get(it));
            self.label.extend(
                labels.into_iter().find(|it| (1..=LABEL_LIMIT).contains(&it.len())).unwrap_or_default(),
            );
        }
    }

    /// Takes text that is there for screen readers.
    pub fn speak(&mut self, piece: &[u8]) {
        if self.is_open && self.spoken.len() + piece.len() <= LABEL_LIMIT {
            self.spoken.extend_from_slice(piece);
        }
    }

    /// Whether the text that follows is something that is not included.
    pub fn denies(&self) -> bool {
        let is_denial = |label: String| {
            let label = label.to_lowercase();
            DENIALS
                .iter()
                .any(|it| if it.ends_with([' ', '不']) { label.starts_with(it) } else { label == *it })
        };
        // Before a name, "no" is as likely a country's or a team's code.
        let is_code =
            self.names.split(|byte| !byte.is_ascii_alphabetic()).any(|word| word.eq_ignore_ascii_case(b"no"));
        (!is_code && sign(&self.names, true) == Some(CROSS))
            || self.label().is_some_and(|it| it != "NO" && is_denial(it))
    }

    /// The words for a cell with no text. Drawings with no name are numbered in `unnamed`, to tell them apart.
    pub fn meaning(&self, unnamed: Option<&mut Vec<u32>>) -> Option<String> {
        let sign = sign(&self.names, true).or_else(|| sign(&self.wrappers, false));
        let is_faint = |name: &[u8]| {
            [&b"text-light"[..], b"muted", b"disabled", b"inactive"].iter().any(|it| name.ends_with(it))
        };
        if let Some(label) = self.label().filter(|_| sign.is_some() || unnamed.is_some()) {
            return Some(label);
        }
        match sign {
            Some(TICK) if self.names.split(u8::is_ascii_whitespace).any(is_faint) => {
                Some(format!("{TICK} (greyed out)"))
            }
            Some(sign) => Some(sign.into()),
            None => {
                let unnamed = unnamed.filter(|it| self.shape != 0 && it.len() < 16)?;
                if !unnamed.contains(&self.shape) {
                    unnamed.push(self.shape);
                }
                let letter = ('A'..='Z').nth(unnamed.iter().position(|&it| it == self.shape)?)?;
                Some(format!("(icon {letter})"))
            }
        }
    }

    fn label(&self) -> Option<String> {
        let label =
            [&self.spoken, &self.label].into_iter().map(|it| it.trim_ascii()).find(|it| !it.is_empty())?;
        Some(String::from_utf8_lossy(label).trim_end_matches(':').into())
    }
}

fn add(buffer: &mut Vec<u8>, names: &[u8]) {
    if !names.is_empty() && buffer.len() + names.len() < NAMES_LIMIT {
        buffer.push(b' ');
        buffer.extend_from_slice(names);
    }
}

/// The innermost name that is a tick's, a cross's or a dash's.
fn sign(names: &[u8], is_drawing: bool) -> Option<&'static str> {
    let is_among = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    names.split(u8::is_ascii_whitespace).rev().filter(|name| !name.is_empty()).find_map(|name| {
        let name = String::from_utf8_lossy(name).to_ascii_lowercase();
        let words = || name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let meaning = |word: &str, is_last: bool| match word.strip_suffix("icon").unwrap_or(word) {
            "check" | "checkmark" | "checkcircle" | "tick" if is_last || is_drawing => Some(TICK),
            "xmark" | "times" | "cross" | "close" | "cancel" if is_last || is_drawing => Some(CROSS),
            _ if !is_last || name.contains("flag") => None,
            "yes" | "ok" | "true" | "done" | "checked" | "included" | "supported" | "available" => Some(TICK),
            "no" | "false" | "unchecked" | "excluded" | "unsupported" | "unavailable" | "ban" => Some(CROSS),
            "remove" | "clear" if is_drawing => Some(CROSS),
            // Not "overflow-x".
            "x" if words().next().is_some_and(|first| first == "x" || is_among(FAMILIES, first)) => {
                Some(CROSS)
            }
            "minus" | "dash" if is_drawing => Some("–"),
            _ => None,
        };
        let is_shape =
            |word: &&str| is_among(SHAPES, word) || word.starts_with(|it: char| it.is_ascii_digit());
        let anywhere = words().find_map(|word| meaning(word, false));
        let sign = anywhere.or_else(|| {
            words()
                .any(|word| meaning(word, true).is_some())
                .then(|| meaning(words().rfind(|it| !is_shape(it))?, true))?
        })?;
        Some(if sign == TICK && words().any(|word| matches!(word, "not" | "no")) { CROSS } else { sign })
    })
}
