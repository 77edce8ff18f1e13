//! Writes out, as HTML, the recipes, instructions, questions and listings that only a page's JSON-LD holds.

use htmlize::{escape_attribute, escape_text};

use super::fields::{field, is_a, line};
use super::literal::Value;
use super::price::{offers, price};
use super::prose::{HTML_LIMIT, html_of};
use super::search::Search;
use crate::extract::html::parse::parse;

const ITEM_LIMIT: usize = 500;

/// What a recipe or a guide needs and its steps, each list whole unless the markup has most of it.
pub fn instructions(subjects: &[Value], search: &Search, is_thin: bool) -> String {
    // A long article's `HowTo` only sums it up for search engines.
    let Some(&guide) = subjects.iter().find(|&&it| is_a(it, "Recipe") || (is_thin && is_a(it, "HowTo")))
    else {
        return String::new();
    };
    let needs = ["recipeIngredient", "ingredients", "supply"].into_iter().flat_map(|name| guide.all(name));
    let steps = guide.all("recipeInstructions").chain(guide.all("step")).flat_map(|step| {
        let is_section = is_a(step, "Section List");
        step.all("itemListElement").filter(move |_| is_section).chain((!is_section).then_some(step))
    });
    let list = |heading: &str, tag: &str, items: &mut dyn Iterator<Item = Value>| {
        let written =
            items.take(ITEM_LIMIT).map(|it| html_of(it.get("text itemListElement name").unwrap_or(it)));
        let items: Vec<_> = written.filter(|it| !it.is_empty()).take_while(fitting(String::len)).collect();
        let shown = items.iter().filter(|item| search.shown.has_much_of(&parse(item))).count();
        match items.as_slice() {
            _ if shown * 2 >= items.len() => String::new(),
            [whole] => format!("<h2>{heading}</h2>{whole}"),
            _ => format!("<h2>{heading}</h2><{tag}><li>{}</{tag}>", items.join("<li>")),
        }
    };
    let heading = if is_a(guide, "Recipe") { "Ingredients" } else { "Supplies" };
    list(heading, "ul", &mut { needs }) + &list("Steps", "ol", &mut { steps })
}

/// The answers that the markup lacks, if it shows their questions or little else.
pub fn questions(entities: &[Value], search: &Search, is_bare: bool) -> String {
    let pages = entities.iter().filter(|&&it| is_a(it, "FAQPage"));
    let pairs: Vec<_> = pages
        .flat_map(|page| page.all("mainEntity"))
        .take(ITEM_LIMIT)
        .filter_map(|it| Some((field(it, "name")?, html_of(it.get("acceptedAnswer")?))))
        .take_while(fitting(|(_, answer): &(String, String)| answer.len()))
        .collect();
    let is_missing = |(question, answer): &&(String, String)| {
        (is_bare || search.shown.has(question)) && !search.shown.has_much_of(&parse(answer))
    };
    let missing: Vec<_> = pairs.iter().filter(is_missing).collect();
    // Where most answers are shown, the others have only been reworded.
    let missing = missing.iter().filter(|_| missing.len() * 2 > pairs.len());
    missing
        .map(|(question, answer)| format!("<h2>{}</h2><div>{answer}</div>", escape_text(question)))
        .collect()
}

/// Each item's name, link and price, if the markup lacks the names or the prices of most.
pub fn listing(entities: &[Value], search: &Search) -> String {
    let is_listing = |it: &&Value| is_a(**it, "ItemList OfferCatalog");
    let elements = entities.iter().filter(is_listing).flat_map(|list| list.all("itemListElement"));
    let (mut html, mut count, mut shown) = (String::new(), 0, 0);
    for element in elements.filter(|&it| !is_a(it, "NavigationElement")).take(ITEM_LIMIT) {
        let item = element.get("item itemOffered").unwrap_or(element);
        let Some(name) = field(item, "name headline").or_else(|| field(element, "name")) else { continue };
        let price = price(&offers(item)).or_else(|| price(&offers(element)));
        let figure = price
            .as_deref()
            .and_then(|it| it.split(|it: char| !it.is_ascii_digit()).find(|it| !it.is_empty()));
        count += 1;
        shown += usize::from(search.shown.has(&name) && figure.is_none_or(|figure| search.shown.has(figure)));
        let target = item.get("url @id").or(element.get("url")).or(line(item).and(element.get("item")));
        let name = match target.map(Value::text).filter(|target| !target.is_empty()) {
            Some(target) => format!("<a href=\"{}\">{}</a>", escape_attribute(target), escape_text(name)),
            None => escape_text(name).into(),
        };
        if html.len() < HTML_LIMIT {
            html += &format!(
                "<li>{name}{}",
                price.map(|it| format!(": {}", escape_text(it))).unwrap_or_default()
            );
        }
    }
    if shown * 2 < count { format!("<ul>{html}</ul>") } else { String::new() }
}

/// Holds until the items that it has seen fill [`HTML_LIMIT`].
fn fitting<T>(size: impl Fn(&T) -> usize) -> impl FnMut(&T) -> bool {
    let mut total = 0;
    move |item| {
        total += size(item);
        total <= HTML_LIMIT
    }
}
