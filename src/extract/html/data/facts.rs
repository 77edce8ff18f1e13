//! The facts that a page declares about its subject.

use super::fields::{LONGEST_LINE, day, field, in_words, is_a, line};
use super::literal::Value;
use super::price::{availability, offers, price, salary};
use super::subject::WRITINGS;
use crate::base::one_line;

const FACT_LIMIT: usize = 10;
const NAMED_AUTHORS: usize = 5;
const COUNTED_AUTHORS: usize = 5000;

type Reader = fn(Value) -> Option<String>;

const FACTS: &[(&str, Reader)] = &[
    ("rating", rating),
    ("brand", |it| field(it, "brand")),
    ("condition", condition),
    ("starts", |it| moment(it, "startDate")),
    ("ends", |it| moment(it, "endDate")),
    ("status", |it| {
        Some(in_words(&field(it, "eventStatus")?).replace("event ", "")).filter(|it| it != "scheduled")
    }),
    ("employer", |it| field(it, "hiringOrganization")),
    ("salary", salary),
    ("place", place),
    ("apply by", |it| day(it.get("validThrough").filter(|_| is_a(it, "JobPosting"))?)),
    ("time", |it| duration(&field(it, "totalTime")?)),
    ("preparation", |it| duration(&field(it, "prepTime")?)),
    ("cooking", |it| duration(&field(it, "cookTime")?)),
    ("yield", |it| it.all("recipeYield").filter_map(line).max_by_key(String::len)),
    ("duration", |it| duration(&field(it, "duration")?)),
    ("version", |it| field(it, "softwareVersion")),
    ("journal", |it| field(it, "journal")),
    ("doi", doi),
    ("isbn", |it| field(it, "isbn")),
];

/// `subjects` are in the order in which they are trusted, and `tags` holds the `<meta>` tags.
pub fn facts(subjects: &[Value], tags: Value, published: Option<&str>) -> Vec<(String, String)> {
    let sources = || subjects.iter().copied().chain([tags]);
    let offered = sources().map(offers).find(|offers| price(offers).is_some());
    let stocked = || sources().find_map(|it| availability(&offers(it)));
    // On a product's page, an author is a reviewer or whoever built the shop.
    let is_product = sources().any(|it| is_a(it, "Product ProductGroup"))
        && !subjects.iter().any(|&it| is_a(it, "Article BlogPosting Book"));
    let cited = tags.get("citation_author").map(|_| tags);
    let mut authored = cited
        .into_iter()
        .chain(sources())
        .filter(|&it| !is_a(it, "Product ProductGroup JobPosting") || is_a(it, "Book"));
    let updated = sources().find_map(|it| day(it.get("dateModified")?));
    let first = [
        ("author", authored.find_map(authors).filter(|_| !is_product)),
        ("updated", updated.filter(|updated| Some(updated.as_str()) > published)),
        ("price", offered.as_deref().and_then(price)),
        ("availability", offered.as_deref().and_then(availability).or_else(stocked)),
    ];
    let others = FACTS.iter().map(|(name, read)| (*name, sources().find_map(read)));
    let stated = first.into_iter().chain(others).filter_map(|(name, value)| Some((name, value?)));
    stated.take(FACT_LIMIT).map(|(name, value)| (name.into(), one_line(&value, LONGEST_LINE))).collect()
}

pub fn published(subjects: &[Value]) -> Option<String> {
    subjects.iter().find_map(|&it| {
        let created = || it.get("dateCreated").filter(|_| is_a(it, WRITINGS));
        day(it.get("datePublished datePosted uploadDate").or_else(created)?)
    })
}

fn authors(work: Value) -> Option<String> {
    let is_name = |name: &String| {
        name.contains(char::is_alphabetic)
            && !name.contains("//")
            && !name.starts_with(['/', '#'])
            && !name.contains("{{")
            // The software of most Chinese forums signs each of their pages.
            && !name.starts_with("Discuz!")
    };
    let mut names: Vec<String> = Vec::new();
    let mut more = 0;
    // A paper lists its authors in full under the first of these, and again under the others.
    let key = ["citation_author", "author", "creator"]
        .into_iter()
        .find(|key| work.all(key).filter_map(line).any(|it| is_name(&it)))?;
    for name in work.all(key).take(COUNTED_AUTHORS).filter_map(line).filter(is_name) {
        let name = ["By ", "by ", "BY "].iter().find_map(|by| name.strip_prefix(by)).unwrap_or(&name);
        match names.iter().any(|known| known == name) {
            true => {}
            false if names.len() < NAMED_AUTHORS => names.push(name.into()),
            false => more += 1,
        }
    }
    let list = names.join(if names.iter().any(|name| name.contains(',')) { "; " } else { ", " });
    Some(if more > 0 { format!("{list} and {more} more") } else { list })
}

fn rating(thing: Value) -> Option<String> {
    let rating = thing.get("aggregateRating")?;
    let number =
        |names| field(rating, names)?.replace(',', ".").parse::<f64>().ok().filter(|it| it.is_finite());
    let value = number("ratingValue").filter(|value| *value > 0.0)?;
    // Five is the scale that schema.org assumes.
    let best = number("bestRating").or(Some(5.0)).filter(|best| *best >= value);
    let scale = best.map(|best| format!(" of {best}")).unwrap_or_default();
    let count =
        [("ratingCount", "rating"), ("reviewCount", "review")].into_iter().find_map(|(name, noun)| {
            let count: u64 = field(rating, name)?.replace([',', ' '], "").parse().ok()?;
            (count > 0).then(|| format!(" ({count} {noun}{})", if count == 1 { "" } else { "s" }))
        });
    Some(format!("{}{scale}{}", (value * 100.0).round() / 100.0, count.unwrap_or_default()))
}

/// Only when all offers agree that the thing is not new.
fn condition(thing: Value) -> Option<String> {
    let stated = offers(thing).into_iter().chain([thing]).filter_map(|it| field(it, "itemCondition"));
    let mut conditions = stated.map(|it| in_words(&it).replace(" condition", ""));
    conditions.next().filter(|first| !first.starts_with("new") && conditions.all(|other| other == *first))
}

/// An event's day, with its local time if it has one.
fn moment(event: Value, name: &str) -> Option<String> {
    let value = event.get(name).filter(|_| is_a(event, "Event Festival Instance"))?;
    let (day, written) = (day(value)?, value.text());
    let time = written.split_once('T').and_then(|(_, time)| {
        let zone = time.find(['Z', '+', '-']).and_then(|start| time.get(start..)).unwrap_or_default();
        let zone = if zone.is_empty() { String::new() } else { format!(" UTC{}", zone.trim_matches('Z')) };
        Some(format!(" {}{zone}", time.get(..5).filter(|it| it.contains(':') && *it != "00:00")?))
    });
    Some(day + &time.unwrap_or_default())
}

fn place(thing: Value) -> Option<String> {
    let venue = thing.get("location jobLocation").filter(|_| is_a(thing, "Event Festival JobPosting"));
    let address = venue.unwrap_or(thing).get("address");
    let lines = ["streetAddress", "addressLocality", "addressRegion", "addressCountry"];
    let mut parts: Vec<_> = venue.into_iter().chain(address).filter_map(line).collect();
    parts.extend(lines.iter().filter_map(|name| field(address?, name)));
    parts.extend(field(thing, "jobLocationType").filter(|it| it == "TELECOMMUTE").map(|_| "remote".into()));
    parts.dedup();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// `1 h 30 min` for ISO 8601's `PT1H30M` or `PT90M`.
fn duration(written: &str) -> Option<String> {
    let span: jiff::Span = written.parse().ok()?;
    let minutes = (i64::from(span.get_days()) * 24 + i64::from(span.get_hours())) * 60 + span.get_minutes();
    let seconds = minutes * 60 + span.get_seconds();
    let parts = [(seconds / 3600, "h"), (seconds / 60 % 60, "min"), (seconds % 60, "s")];
    let parts = parts.iter().filter(|(count, _)| *count > 0).map(|(count, unit)| format!("{count} {unit}"));
    parts.reduce(|all, next| format!("{all} {next}"))
}

fn doi(work: Value) -> Option<String> {
    let identifiers = work.all("identifier").chain(work.all("sameAs"));
    identifiers.filter_map(|it| line(it.get("value").unwrap_or(it))).find_map(|identifier| {
        let (scheme, doi) = identifier.split_at(identifier.find("10.")?);
        let is_doi = scheme.is_empty() || scheme.to_lowercase().contains("doi");
        (is_doi && doi.contains('/') && !doi.contains(' ')).then(|| doi.to_owned())
    })
}
