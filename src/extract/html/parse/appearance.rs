//! Reads from an element's attributes whether a reader can see it, and what it is for.

use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::hints::Hints;
use crate::extract::html::names::{NameWords, Names};
use crate::extract::html::primitives::{hash_of, mix};
use crate::extract::html::tag::Tag;

const CACHE_SLOTS: usize = 512;
const CONTROLS_REMEMBERED: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Shown,
    /// It takes up its space, unseen.
    Transparent,
    Undisplayed,
    Never,
}

#[derive(Clone, Copy, Debug)]
pub struct Appearance {
    pub hints: Hints,
    pub names: NameWords,
    pub signature: u32,
    pub visibility: Visibility,
    pub may_name_language: bool,
}

/// What one `class` value means.
#[derive(Clone, Copy, Debug, Default)]
struct ClassMeaning {
    hash: u32,
    names: Names,
    signature: u32,
    hides: bool,
    /// Not part of the text even in a collapsed section: labels for screen readers, line numbers.
    is_apparatus: bool,
    holds_formula: bool,
    may_name_language: bool,
}

#[derive(Debug)]
pub struct Appearances {
    /// Pages repeat their `class` values, and reading them is the dearest part of a tag.
    cache: Vec<ClassMeaning>,
    /// Hashes of the ids that recent buttons and tabs reveal.
    controlled: [u32; CONTROLS_REMEMBERED],
}

impl Appearances {
    pub fn new() -> Self {
        Self { cache: vec![ClassMeaning::default(); CACHE_SLOTS], controlled: [0; CONTROLS_REMEMBERED] }
    }

    /// `surroundings` are the hints of the enclosing block.
    pub fn read(&mut self, tag: Tag, attributes: &Attributes, surroundings: Hints) -> Appearance {
        let classes = self.classes(attributes);
        let id = attributes.get(Attribute::Id);
        let mut names = classes.names;
        // The id of a heading or section repeats its words, which may be "comments" or "cookies".
        if !id.is_empty() && !matches!(tag, Tag::Heading | Tag::Section | Tag::Term) {
            names.read(id);
        }
        if attributes.has(Attribute::Property) {
            names.read(attributes.get(Attribute::Property));
        }
        let mut hints = Hints::of_tag(tag) | names.hints | Hints::of_role(attributes.get(Attribute::Role));
        if attributes.has(Attribute::AriaControls) {
            self.controlled.rotate_right(1);
            self.controlled[0] = hash_of(attributes.get(Attribute::AriaControls));
        }
        let is_marked_hidden = classes.hides || attributes.has(Attribute::Hidden);
        let styled = if is_marked_hidden { Visibility::Undisplayed } else { visibility_by_style(attributes) };
        if styled != Visibility::Shown || attributes.is(Attribute::AriaHidden, "true") {
            hints |= Hints::MUTED;
        }
        let can_be_revealed = || {
            (tag.is_block() && (hints | surroundings).intersects(Hints::COLLAPSIBLE))
                || classes.holds_formula
                || attributes.is(Attribute::Hidden, "until-found")
                // React streams finished parts of a page in hidden elements and moves them into place.
                || id.starts_with(b"S:")
                || (self.controlled.contains(&hash_of(id)) && !hints.intersects(Hints::NAV | Hints::OVERLAY))
        };
        let never_shown = match tag {
            Tag::Select | Tag::Svg | Tag::Unseen => true,
            Tag::Template | Tag::Dialog => !attributes.has(Attribute::Open),
            _ => classes.is_apparatus,
        };
        Appearance {
            hints,
            names: names.words,
            signature: mix(classes.signature, tag as u32),
            visibility: match styled {
                _ if never_shown => Visibility::Never,
                Visibility::Transparent | Visibility::Undisplayed if can_be_revealed() => Visibility::Shown,
                styled => styled,
            },
            may_name_language: classes.may_name_language || attributes.has(Attribute::Language),
        }
    }

    fn classes(&mut self, attributes: &Attributes) -> ClassMeaning {
        let value = attributes.get(Attribute::Class);
        let hash = hash_of(value);
        let slot = self.cache.get_mut((hash >> 16) as usize % CACHE_SLOTS);
        let Some(slot) = slot.filter(|_| !value.is_empty()) else { return ClassMeaning::default() };
        if slot.hash != hash {
            *slot = ClassMeaning { hash, ..read_classes(attributes) };
        }
        *slot
    }
}

fn read_classes(attributes: &Attributes) -> ClassMeaning {
    let mut classes = ClassMeaning::default();
    let mut shown_on_wide_screens = false;
    for (index, name) in attributes.words(Attribute::Class).enumerate() {
        if index == 0 {
            let letters = name.iter().filter(|byte| !byte.is_ascii_digit());
            classes.signature = letters.fold(0, |hash, &byte| mix(hash, byte.into()));
        }
        match name {
            b"hidden" | b"hide" | b"d-none" | b"is-hidden" => classes.hides = true,
            b"sr-only"
            | b"visually-hidden"
            | b"visuallyhidden"
            | b"screen-reader-text"
            | b"katex-html"
            | b"MathJax_Preview"
            | b"mw-editsection"
            | b"headerlink"
            | b"lineno"
            | b"linenos"
            | b"lnt"
            | b"line-numbers-rows" => classes.is_apparatus = true,
            _ if name.starts_with(b"mwe-math") => classes.holds_formula = true,
            _ if is_wide_screen_display(name) => shown_on_wide_screens = true,
            // These name a post's subjects or a style, never the element's purpose.
            _ if name.starts_with(b"tag-") || name.starts_with(b"category-") || name.contains(&b':') => {}
            _ => classes.names.read(name),
        }
        classes.may_name_language |= [&b"lang"[..], b"highlight-", b"brush:", b"sourceCode"]
            .iter()
            .any(|start| name.starts_with(start));
    }
    classes.hides &= !shown_on_wide_screens;
    classes
}

fn is_wide_screen_display(name: &[u8]) -> bool {
    matches!(
        name.strip_prefix(b"d-").unwrap_or(name),
        [b's', b'm', b':' | b'-', ..]
            | [b'm', b'd', b':', ..]
            | [b'm', b'd', b'-', b'b' | b'f' | b'i', ..]
            | [b'l', b'g', b':' | b'-', ..]
            | [b'x', b'l', b':' | b'-', ..]
    )
}

fn visibility_by_style(attributes: &Attributes) -> Visibility {
    if !attributes.has(Attribute::Style) {
        return Visibility::Shown;
    }
    // With a class, zero opacity is where an animation starts and zero font size a layout trick.
    let is_unstyled = !attributes.has(Attribute::Class);
    let effects = attributes.get(Attribute::Style).split(|&byte| byte == b';').filter_map(|declaration| {
        let mut parts = declaration.split(|&byte| byte == b':' || byte == b'!').map(<[u8]>::trim_ascii);
        let (property, value) = (parts.next()?, parts.next()?);
        let is = |name: &str| property.eq_ignore_ascii_case(name.as_bytes());
        let is_transparent = match value {
            b"0" | b"0px" => is_unstyled && (is("opacity") || is("font-size")),
            [b'-', distance @ ..] => {
                distance.iter().take_while(|byte| byte.is_ascii_digit()).count() >= 4
                    && (is("left") || is("top") || is("text-indent"))
            }
            _ => is("visibility") && value.eq_ignore_ascii_case(b"hidden"),
        };
        let is_undisplayed = is("display") && value.eq_ignore_ascii_case(b"none");
        let transparency = is_transparent.then_some(Visibility::Transparent);
        if is_undisplayed { Some(Visibility::Undisplayed) } else { transparency }
    });
    effects.max().unwrap_or(Visibility::Shown)
}

/// The programming language that a code block, or a wrapper around one, is marked with.
pub fn language(tag: Tag, attributes: &Attributes) -> Option<&[u8]> {
    let is_code = matches!(tag, Tag::Preformatted | Tag::Code);
    let prefixes: &[&[u8]] = &[b"language-", b"highlight-source-", b"highlight-", b"brush:", b"lang-"];
    let classes = || attributes.words(Attribute::Class);
    let prefixed = classes().filter_map(|name| {
        prefixes.iter().filter(|&&it| is_code || it != b"lang-").find_map(|&it| name.strip_prefix(it))
    });
    let after_marker = classes().skip_while(|name| !matches!(*name, b"brush:" | b"sourceCode")).skip(1);
    [attributes.get(Attribute::Language)]
        .into_iter()
        .chain(prefixed)
        .chain(after_marker)
        .map(|name| name.strip_suffix(b";").unwrap_or(name))
        .find(|name| {
            (1..=20).contains(&name.len())
                && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+#-_".contains(byte))
                && !matches!(*name, b"default" | b"none" | b"plaintext")
        })
}
