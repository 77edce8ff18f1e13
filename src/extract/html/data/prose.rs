//! Turns a text that data holds into HTML, be it HTML already, Markdown, plain lines or an editor's blocks.

use std::borrow::Cow;

use htmlize::{escape_attribute, escape_text, unescape};
use pulldown_cmark::html::push_html;

use super::fields::{field, mentions};
use super::literal::{Shape, Value};
use crate::markdown;

/// What is longer is cut off, for the sake of the parser's memory.
pub const HTML_LIMIT: usize = 1 << 20;
const DEPTH_LIMIT: usize = 16;

/// Words in the keys that hold a page's text.
pub const BODY_KEYS: &str =
    "body content html text markdown paragraph block section cooked message story element slice";
/// The fields of a block that hold its text or its inner blocks. The first that gives any text is taken.
const INNER_KEYS: &str = "html innerHtml __html rendered processed markdown text value content children body paragraphs blocks \
    items nodes root json document data model code description itemListElement";
/// Words in the keys of what a block holds beside its text.
const ASIDE_KEYS: &str = "image author link meta related mark style option categor tag seo button cta";

/// Other lists hold ids, classes and the like.
const LIST_KEYS: &str = "body content text paragraph block widget part element";

const TAGS: &[&str] = &["</", "<p>", "<br", "<BR"];
const MARKS: &[&str] = &["](", "\n#", "`", "**", "\n- ", "\n* ", "\n1. ", "\n|", "\n> "];

pub fn html_of(value: Value) -> String {
    let mut html = String::new();
    write(value, false, 0, &mut html);
    html
}

fn write(value: Value, is_inline: bool, depth: usize, html: &mut String) {
    if depth > DEPTH_LIMIT || html.len() > HTML_LIMIT {
        return;
    }
    match value.shape() {
        Shape::Bare => {}
        Shape::Quoted => write_text(&value.text(), is_inline, html),
        Shape::List => value.children().for_each(|item| write(item, is_inline, depth + 1, html)),
        Shape::Record => write_block(value, is_inline, depth, html),
    }
}

fn write_block(block: Value, is_inline: bool, depth: usize, html: &mut String) {
    let kinds =
        ["listItem", "style", "nodeType", "type", "_type", "__typename", "tag"].map(|it| field(block, it));
    let kind = kinds.into_iter().flatten().collect::<Vec<_>>().join(" ");
    if mentions(&kind, "advert promo related newsletter teaser embed image") || kind == "ad" {
        return;
    }
    let is_list =
        block.get("items").is_some() || block.get("data").is_some_and(|it| it.get("items").is_some());
    let tag = match () {
        () if mentions(&kind, "head h1 h2 h3 h4") => "h2",
        () if mentions(&kind, "item") || block.get("listItem").is_some() => "li",
        () if mentions(&kind, "list") => {
            if mentions(&kind, "unordered") || !mentions(&kind, "ordered number") { "ul" } else { "ol" }
        }
        () if mentions(&kind, "quote") => "blockquote",
        () if mentions(&kind, "code") => {
            if is_inline {
                "code"
            } else {
                "pre"
            }
        }
        () if is_inline => "",
        () if mentions(&kind, "paragraph normal unstyled") || kind == "p" || kind == "block" => "p",
        () => "div",
    };
    let link = field(block, "href url").filter(|_| is_inline && tag.is_empty());
    let start = html.len();
    if !is_inline && tag == "div" {
        html.extend(
            field(block, "heading subheading title").map(|it| format!("<h2>{}</h2>", escape_text(it))),
        );
    }
    match &link {
        Some(target) => *html += &format!("<a href=\"{}\">", escape_attribute(target)),
        None if tag.is_empty() => {}
        None => *html += &format!("<{tag}>"),
    }
    let opened = html.len();
    let holds_words = is_inline || matches!(tag, "h2" | "p" | "pre") || block.get("listItem").is_some();
    let named =
        INNER_KEYS.split_ascii_whitespace().filter_map(|name| block.children().find(|it| it.key() == name));
    // Each editor has wrappers of its own, such as `props` or `fields`.
    let wrappers = block.children().filter(|it| {
        matches!(it.shape(), Shape::List | Shape::Record)
            && !mentions(it.key(), ASIDE_KEYS)
            && !INNER_KEYS.split_ascii_whitespace().any(|name| name == it.key())
    });
    for inner in
        named.chain(wrappers.filter(|it| it.shape() == Shape::Record || mentions(it.key(), LIST_KEYS)))
    {
        match inner.shape() {
            Shape::Quoted if tag == "pre" => *html += &escape_text(inner.text()),
            Shape::List if is_list => inner.children().for_each(|item| {
                *html += "<li>";
                write(item, true, depth + 1, html);
            }),
            _ => write(inner, holds_words, depth + 1, html),
        }
        if html.len() > opened {
            break;
        }
    }
    match link {
        _ if html.len() == opened => html.truncate(start),
        Some(_) => *html += "</a>",
        None if tag.is_empty() => {}
        None => *html += &format!("</{tag}>"),
    }
}

fn write_text(text: &str, is_inline: bool, html: &mut String) {
    let text = text.get(..text.floor_char_boundary(HTML_LIMIT)).unwrap_or_default();
    let has = |marks: &[&str], text: &str| marks.iter().any(|mark| text.contains(mark));
    let opening = text.trim_start();
    if opening.starts_with("{\"") || opening.starts_with("[{") {
        return;
    }
    let text = &*without_bbcode(text);
    // Markdown may quote HTML, and passes on what it holds of it.
    let is_markdown =
        !is_inline && !opening.starts_with('<') && (has(MARKS, text) || opening.starts_with("# "));
    if is_markdown {
        return push_html(html, markdown::parse(text));
    }
    let plain = if has(TAGS, text) { text.into() } else { unescape(text) };
    match has(TAGS, &plain) {
        true if is_inline => *html += &plain,
        true => *html += &format!("<div>{plain}</div>"),
        false if is_inline => *html += &escape_text(plain),
        false => html.extend(plain.lines().map(|line| format!("<p>{}</p>", escape_text(line)))),
    }
}

/// Forums keep their posts with tags such as `[b]` and `[url=…]`.
fn without_bbcode(text: &str) -> Cow<'_, str> {
    let names = ["b", "i", "u", "url", "color", "size", "font", "quote", "list", "center"];
    if !text.contains("[/") {
        return text.into();
    }
    let is_tag = |tag: &str| {
        names.iter().any(|name| tag.split(['=', ' ']).next().is_some_and(|it| it.eq_ignore_ascii_case(name)))
    };
    let mut pieces = text.split('[');
    let first = pieces.next().unwrap_or_default().to_owned();
    let add = |kept: String, piece: &str| match piece.split_once(']') {
        Some((tag, rest)) if is_tag(tag.trim_start_matches('/')) => kept + rest,
        _ => kept + "[" + piece,
    };
    pieces.fold(first, add).into()
}
