//! Reads the values that a script spells out, whether as JSON, as broken JSON or as JavaScript.
//!
//! A strict parser refuses one page's data in fifty, and all that a program assigns. This one only follows
//! brackets, quotes and names, so it never fails, and damage stays where it is.

use std::borrow::Cow;
use std::cell::Cell;
use std::iter::successors;
use std::ptr;

use memchr::{memchr2, memmem};

use crate::extract::html::primitives::{Extent, at, update};

const NODE_LIMIT: usize = 150_000;
/// References let a small tree be walked without end, so each step and each few bytes of text are counted.
const STEP_LIMIT: usize = 4_000_000;
const BYTES_PER_STEP: usize = 4;
/// Each step outwards leads to a search of a key for many words.
const STEPS_OUTWARDS: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape {
    /// A number, or a word such as `true` or a variable's name.
    #[default]
    Bare,
    Quoted,
    List,
    Record,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    shape: Shape,
    key: Extent,
    written: Extent,
    parent: u32,
    /// The index after its last descendant.
    end: u32,
    /// The node that it stands for, which is itself unless it is a reference.
    target: u32,
}

/// Values in the order in which they are written.
#[derive(Debug, Default)]
pub struct Tree {
    source: String,
    nodes: Vec<Node>,
    steps: Cell<usize>,
}

impl Tree {
    /// Reads one more script, and gives the index of a record that holds its outermost values.
    pub fn read(&mut self, script: &str) -> u32 {
        let (mut next, root) = (self.source.len(), self.nodes.len() as u32);
        self.source.push_str(script);
        let (bytes, nodes) = (self.source.as_bytes(), &mut self.nodes);
        nodes.push(Node { shape: Shape::Record, parent: root, target: root, ..Node::default() });
        let (mut parent, mut key) = (root, Extent::default());
        let close = |nodes: &mut Vec<Node>, index: u32| {
            let end = nodes.len() as u32;
            update(nodes, index as usize, |node| node.end = end);
            at(nodes, index as usize).parent
        };
        while let Some(&byte) = bytes.get(next).filter(|_| nodes.len() < NODE_LIMIT) {
            let (start, rest) = (next, bytes.get(next + 1..).unwrap_or_default());
            next += 1;
            let (shape, written) = match byte {
                b'{' => (Shape::Record, Extent::default()),
                b'[' => (Shape::List, Extent::default()),
                b'"' | b'\'' | b'`' => {
                    next += quoted_length(rest, byte) + 1;
                    (Shape::Quoted, Extent::new(start + 1, next - 1))
                }
                _ if is_bare(byte) => {
                    next += rest.iter().take_while(|&&byte| is_bare(byte)).count();
                    (Shape::Bare, Extent::new(start, next))
                }
                _ => {
                    match byte {
                        b'}' | b']' => (parent, key) = (close(nodes, parent), Extent::default()),
                        b',' | b';' => key = Extent::default(),
                        b'/' => next += comment_length(rest),
                        _ => {}
                    }
                    continue;
                }
            };
            let is_scalar = matches!(shape, Shape::Bare | Shape::Quoted);
            if is_scalar
                && matches!(bytes.get(next..).unwrap_or_default().trim_ascii_start(), [b':' | b'=', ..])
            {
                key = written;
                continue;
            }
            let index = nodes.len() as u32;
            nodes.push(Node { shape, key, written, parent, end: index + 1, target: index });
            key = Extent::default();
            parent = if is_scalar { parent } else { index };
        }
        while parent != root {
            parent = close(nodes, parent);
        }
        close(nodes, root);
        root
    }

    /// Makes the first node of each pair stand for the second.
    pub fn link(&mut self, references: Vec<(u32, u32)>) {
        for (from, to) in references {
            update(&mut self.nodes, from as usize, |node| node.target = to);
        }
    }

    pub fn value(&self, index: u32) -> Value<'_> {
        Value { tree: self, place: index, index }
    }

    /// Each value from the one at `first` on, as it is written.
    pub fn values_from(&self, first: u32) -> impl Iterator<Item = Value<'_>> {
        (first..self.nodes.len() as u32).map(|index| self.value(index))
    }

    pub fn records(&self) -> impl Iterator<Item = Value<'_>> {
        self.values_from(0).filter(|value| value.shape() == Shape::Record)
    }

    fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        self.steps.get() <= STEP_LIMIT
    }
}

fn is_bare(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b'-' | b'@' | 0x80..)
}

/// A quote that no punctuation follows is one that the page forgot to escape.
fn quoted_length(text: &[u8], quote: u8) -> usize {
    let mut next = 0;
    while let Some(found) = text.get(next..).and_then(|rest| memchr2(quote, b'\\', rest)) {
        next += found + 1;
        let after = text.get(next..).unwrap_or_default();
        if at(text, next - 1) == b'\\' {
            next += 1;
        } else if matches!(after, [b'\n' | b'\r', ..])
            || after.trim_ascii_start().first().is_none_or(|byte| b",:}]);+/".contains(byte))
        {
            return next - 1;
        }
    }
    text.len()
}

fn comment_length(after_slash: &[u8]) -> usize {
    let end: &[u8] = match after_slash.first() {
        Some(b'/') => b"\n",
        Some(b'*') => b"*/",
        _ => return 0,
    };
    memmem::find(after_slash, end).map_or(after_slash.len(), |found| found + end.len())
}

#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    tree: &'a Tree,
    /// Where it was met, which gives its key. That differs from `index` if a reference led to it.
    place: u32,
    pub index: u32,
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.tree, other.tree) && self.index == other.index
    }
}

impl<'a> Value<'a> {
    fn node(self) -> Node {
        at(&self.tree.nodes, self.index as usize)
    }

    pub fn shape(self) -> Shape {
        self.node().shape
    }

    pub fn key(self) -> &'a str {
        at(&self.tree.nodes, self.place as usize).key.of(&self.tree.source)
    }

    /// A scalar with its escapes.
    pub fn written(self) -> &'a str {
        self.node().written.of(&self.tree.source)
    }

    /// What it is written in, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        let outer = |inner: &Self| {
            let parent = inner.node().parent;
            (parent != inner.index && inner.tree.spend(STEPS_OUTWARDS)).then(|| inner.tree.value(parent))
        };
        successors(outer(&self), outer)
    }

    /// A list's items or a record's fields, with references followed.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let (tree, end) = (self.tree, self.node().end);
        let node = move |index: u32| at(&tree.nodes, index as usize);
        successors(Some(self.index + 1), move |&index| Some(node(index).end))
            .take_while(move |&index| index < end && tree.spend(1))
            .map(move |place| Self { tree, place, index: node(node(place).target).target })
    }

    /// The values of a field, which may be repeated or be a list.
    pub fn all(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |field| field.key().eq_ignore_ascii_case(name)).flat_map(|field| {
            let is_list = field.shape() == Shape::List;
            is_list.then(|| field.children()).into_iter().flatten().chain((!is_list).then_some(field))
        })
    }

    /// The first value of the first of these fields that has one. Spaces part the names.
    pub fn get(self, names: &str) -> Option<Self> {
        self.children().next()?;
        names.split_ascii_whitespace().find_map(|name| self.all(name).find(|value| !value.is_blank()))
    }

    /// Whether a string of so many bytes is written inside it, or a reference that may lead to one.
    pub fn holds_string_of(self, length: u32) -> bool {
        let inner = (self.index..self.node().end).take_while(|_| self.tree.spend(1));
        inner
            .map(|index| (index, at(&self.tree.nodes, index as usize)))
            .any(|(index, node)| node.written.len() >= length || node.target != index)
    }

    fn is_blank(self) -> bool {
        match self.shape() {
            Shape::Bare => matches!(self.written(), "null" | "undefined" | "void"),
            Shape::Quoted => matches!(self.written(), "" | "$undefined"),
            Shape::List | Shape::Record => self.node().end == self.index + 1,
        }
    }

    /// Empty for all but a scalar.
    pub fn text(self) -> Cow<'a, str> {
        let written = self.written();
        match self.is_blank() || !self.tree.spend(written.len() / BYTES_PER_STEP) {
            true => "".into(),
            false if written.contains('\\') => unescaped(written).into(),
            false => written.into(),
        }
    }
}

fn unescaped(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    let mut high_half = 0;
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let mut chars = escape.chars();
        let letter = chars.next();
        rest = chars.as_str();
        match letter {
            Some('u' | 'x') => {
                let digits = rest.split_at_checked(if letter == Some('u') { 4 } else { 2 });
                let Some((Ok(unit), after)) =
                    digits.map(|(hex, after)| (u16::from_str_radix(hex, 16), after))
                else {
                    continue;
                };
                rest = after;
                match unit {
                    0xd800..0xdc00 => high_half = unit,
                    0xdc00..0xe000 => text.extend(char::decode_utf16([high_half, unit]).flatten()),
                    _ => text.extend(char::from_u32(unit.into())),
                }
            }
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('r' | 'b' | 'f') => {}
            other => text.extend(other),
        }
    }
    text + rest
}
