//! Finds a PDF's pages, what they inherit, and their filled-in fields.

use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Add;
use std::rc::Rc;

use encoding_rs::Encoding;
use lopdf::{Dictionary, Object, decode_text_string, dictionary, text_string};

use super::allowance::Cost;
use super::file::{File, entry, is_name, items, weight};

const NODE: Cost = Cost::new(200, 30, 0);
const DEPTH_LIMIT: usize = 32;
const TEXT_LIMIT: usize = 2048;

/// The object number of each page. Stated counts are often wrong, so the whole tree is walked.
pub fn pages(file: &mut File, catalog: &Object) -> Vec<u32> {
    let number = |kid: &Object| kid.as_reference().ok().map(|(number, _)| number);
    let mut waiting: Vec<u32> = entry(catalog, b"Pages").and_then(number).into_iter().collect();
    let (mut pages, mut branches) = (Vec::new(), BTreeSet::new());
    while let Some(next) = waiting.pop().filter(|_| !file.allowance.is_spent()) {
        let node = file.load(next);
        let is_page = entry(&node, b"Type").is_some_and(|kind| is_name(kind, b"Page"));
        if is_page || entry(&node, b"Kids").is_none() {
            // A page that is missing keeps its number, and is reported when it is read.
            pages.extend((!branches.is_empty() || !node.is_null()).then_some(next));
        } else if branches.insert(next) {
            let kids = file.get(&node, b"Kids");
            file.allowance.spend(NODE * items(&kids).len());
            waiting.extend(items(&kids).iter().rev().filter_map(number));
        }
    }
    pages
}

/// A page's or field's own value, or else that of the nearest parent that has one.
pub fn inherited(file: &mut File, node: &Object, key: &[u8]) -> Rc<Object> {
    let parents = parents(file, node);
    let owner = [node].into_iter().chain(parents.iter().map(Rc::as_ref)).find(|it| entry(it, key).is_some());
    file.get(owner.unwrap_or(node), key)
}

fn parents(file: &mut File, node: &Object) -> Vec<Rc<Object>> {
    let first = Some(file.get(node, b"Parent"));
    successors(first, |child| Some(file.get(child, b"Parent")))
        .take_while(|parent| !parent.is_null())
        .take(DEPTH_LIMIT)
        .collect()
}

/// Each field on the page that has a value, under its full name.
pub fn fields(file: &mut File, page: &Object) -> Vec<Dictionary> {
    let annotations = file.get(page, b"Annots");
    let field = |annotation: &Object| {
        let widget = file.load(annotation.as_reference().ok()?.0);
        entry(&widget, b"V")?;
        let mut names = Vec::new();
        for owner in parents(file, &widget).iter().rev().map(Rc::as_ref).chain([&widget]) {
            names.extend(text(&file.get(owner, b"T")).filter(|name| !name.is_empty()));
        }
        let mut field = dictionary! { "T" => text_string(&names.join(".")) };
        for key in [b"FT".as_slice(), b"V", b"Rect"] {
            field.set(key, Rc::unwrap_or_clone(inherited(file, &widget, key)));
        }
        let has_stream = field.iter().any(|(_, value)| value.as_stream().is_ok());
        let cost = field.iter().map(|(_, value)| weight(value)).fold(NODE, Cost::add);
        (!has_stream && file.allowance.spend(cost)).then_some(field)
    };
    items(&annotations).iter().filter_map(field).collect()
}

/// The start of a text string, such as a title.
pub fn text(string: &Object) -> Option<String> {
    let bytes = string.as_str().ok()?;
    let bytes = bytes.get(..TEXT_LIMIT).unwrap_or(bytes);
    let text = match (Encoding::for_bom(bytes), str::from_utf8(bytes)) {
        (Some((encoding, _)), _) => encoding.decode(bytes).0.into_owned(),
        (None, Ok(text)) => text.to_owned(),
        (None, Err(_)) => decode_text_string(&Object::string_literal(bytes)).ok()?,
    };
    Some(text.replace('\0', ""))
}
