//! Gathers a page's data into trees, and follows the ways in which frameworks make one value stand for another.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::literal::{Shape, Tree, Value};
use crate::extract::html::metadata::Metadata;
use crate::extract::html::scripts::{Dialect, STREAM, Script};

/// A shorter string is not worth reading as data, even if it is.
const SHORTEST_NESTED: usize = 150;

const ANGULAR_ESCAPES: [(&str, &str); 5] =
    [("&q;", "\""), ("&s;", "'"), ("&l;", "<"), ("&g;", ">"), ("&a;", "&")];

/// What a page declares in schema.org's words.
pub struct Declared {
    pub tree: Tree,
    /// The root of each JSON-LD script, and then that of the microdata.
    pub roots: Vec<u32>,
    /// The root of the `<meta>` tags.
    pub tags: u32,
}

pub fn declared(metadata: &Metadata) -> Declared {
    let mut tree = Tree::default();
    let tags = tree.read(&metadata.tags.0);
    let scripts = metadata.scripts.kept.iter().filter(|script| script.dialect == Dialect::Linked);
    let mut roots: Vec<_> = scripts
        .map(|script| match script.text() {
            // Some templates escape a script as they would any text.
            json if !json.contains('"') => tree.read(&htmlize::unescape(json)),
            json => tree.read(json),
        })
        .collect();
    roots.push(tree.read(&metadata.microdata.fields.0));
    tree.link(by_id(&tree));
    Declared { tree, roots, tags }
}

/// What an application starts from.
pub fn state<'a>(scripts: impl Iterator<Item = &'a Script>) -> Tree {
    let (mut tree, mut stream) = (Tree::default(), String::new());
    for script in scripts {
        let text = script.text();
        if let Some(piece) = text.strip_prefix(STREAM) {
            let piece = serde_json::from_str::<(u8, String)>(piece.trim_end().trim_end_matches([')', ';']));
            stream.extend(piece.map(|(_, piece)| piece));
            continue;
        }
        let root = match text.starts_with("{&q;") {
            true => tree.read(
                &ANGULAR_ESCAPES.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to)),
            ),
            false => tree.read(text),
        };
        if script.dialect == Dialect::Indexed {
            tree.link(by_index(&tree, root));
        } else if text
            .split_once("(function(")
            .is_some_and(|(name, _)| name.trim_end().ends_with("__NUXT__="))
        {
            tree.link(by_parameter(&tree, root));
        }
    }
    tree.read(&rows_as_fields(&stream));
    read_nested(&mut tree);
    tree.link(by_name(&tree));
    tree
}

/// JSON-LD: `{"@id": "#ann"}` stands for the fuller record with that id.
fn by_id(tree: &Tree) -> Vec<(u32, u32)> {
    let identified = tree.records().filter_map(|record| Some((record.get("@id")?.written(), record)));
    let (references, full): (Vec<_>, Vec<_>) =
        identified.partition(|(_, record)| record.children().all(|field| field.key().starts_with('@')));
    let full: HashMap<_, _> = full.into_iter().rev().collect();
    references.iter().filter_map(|(id, reference)| Some((reference.index, full.get(id)?.index))).collect()
}

/// Apollo's `{"__ref": "User:1"}`, and React's `"$1f"`, stand for the field of that name.
fn by_name(tree: &Tree) -> Vec<(u32, u32)> {
    let named = tree.values_from(0).filter(|value| value.key().contains([':', '$']));
    let named: HashMap<_, _> = named.map(|value| (value.key(), value.index)).collect();
    let target = |value: Value| match value.key() {
        "__ref" => Some((value.ancestors().next()?.index, *named.get(value.written())?)),
        _ if value.written().starts_with('$') => Some((value.index, *named.get(value.written())?)),
        _ => None,
    };
    tree.values_from(0).filter_map(target).collect()
}

/// Nuxt 3: a number inside an item of the list stands for the item at that index.
fn by_index(tree: &Tree, root: u32) -> Vec<(u32, u32)> {
    let items: Vec<_> = tree.value(root).children().take(1).flat_map(Value::children).collect();
    let target = |inner: Value| Some((inner.index, items.get(inner.written().parse::<usize>().ok()?)?.index));
    items.iter().flat_map(|item| item.children()).filter_map(target).collect()
}

/// Nuxt 2: `(function(a,b){return {…}}("x",1))` passes each repeated value as an argument.
fn by_parameter(tree: &Tree, root: u32) -> Vec<(u32, u32)> {
    let mut outermost = tree.value(root).children().skip(1);
    let names: Vec<_> =
        outermost.by_ref().take_while(|it| it.shape() == Shape::Bare).map(Value::written).collect();
    // `void 0` and `Array(3)` are two words for one argument.
    let arguments =
        outermost.filter(|it| it.shape() != Shape::Bare || !matches!(it.written(), "void" | "Array"));
    let arguments: HashMap<_, _> = names.into_iter().zip(arguments).collect();
    let variables = tree.values_from(root).filter(|value| value.shape() == Shape::Bare);
    variables.filter_map(|value| Some((value.index, arguments.get(value.written())?.index))).collect()
}

/// React streams rows of `id:JSON` and a line end, or of `id:T<length in hex>,text`.
fn rows_as_fields(mut stream: &str) -> String {
    let mut fields = String::new();
    while let Some((id, row)) = stream.split_once(':') {
        let text = row.strip_prefix('T').and_then(|row| {
            let (length, rest) = row.split_once(',')?;
            rest.split_at_checked(usize::from_str_radix(length, 16).ok()?)
        });
        let value;
        (value, stream) = text.or_else(|| row.split_once('\n')).unwrap_or((row, ""));
        if text.is_some() {
            fields += &format!("\"${id}\":{},", Json::from(value));
        } else if value.starts_with(['[', '{']) {
            fields += &format!("\"${id}\":{value},");
        }
    }
    fields
}

/// Reads strings that are JSON themselves, such as the argument of `JSON.parse`.
fn read_nested(tree: &mut Tree) {
    let is_json = |written: &str| {
        let inside = written.trim_start_matches(['[', '{']);
        written.len() >= SHORTEST_NESTED && inside.len() < written.len() && inside.starts_with(['"', '\\'])
    };
    let nested: Vec<_> = tree.values_from(0).filter(|it| is_json(it.written())).map(|it| it.index).collect();
    let read = |index| {
        let json = tree.value(index).text().into_owned();
        (index, tree.read(&json) + 1)
    };
    let references = nested.into_iter().map(read).collect();
    tree.link(references);
}
