//! What a page says about itself outside its visible text.

use memchr::memmem;

use super::attributes::{Attribute, Attributes};
use super::genre::Genres;
use super::microdata::{Fields, Microdata};
use super::scripts::{Dialect, Script, Scripts};
use crate::base::date;

/// Sources of a publication date, least trusted first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum DateSource {
    /// Anywhere in JSON-LD, where it may be a review's.
    LinkedData,
    LooseMeta,
    Meta,
}

#[derive(Debug, Default)]
pub struct Metadata {
    pub title: String,
    /// The title for link previews, which seldom carries the site's name.
    pub social_title: String,
    pub description: String,
    pub base: Option<String>,
    pub published: Option<(DateSource, String)>,
    /// The date of a thread's first post. Empty until the main content has been chosen.
    pub started: Option<String>,
    /// The dates of the first `<time>` elements, each with its offset in the page's text.
    pub times: Vec<(u32, String)>,
    /// The `content` of a meta refresh.
    pub refresh: Option<String>,
    pub next_page: Option<String>,
    pub declared: Genres,
    /// By words in its canonical address or its body's classes.
    pub suggested: Genres,
    /// The number of words in the last part of its canonical address, plus one. Zero if it names none.
    pub slug_words: u32,
    /// What the `<meta>` tags declare, under schema.org's names.
    pub tags: Fields,
    pub microdata: Microdata,
    pub scripts: Scripts,
    pub has_script: bool,
    pub has_password_field: bool,
    /// Whether the element that a script would draw the page in is empty.
    pub has_empty_mount: bool,
}

impl Metadata {
    pub fn read_meta(&mut self, attributes: &Attributes) {
        let content = || attributes.text(Attribute::Content);
        if attributes.is(Attribute::HttpEquiv, "refresh") {
            self.refresh.get_or_insert_with(|| content().into_owned());
        }
        for key in [Attribute::Property, Attribute::Name] {
            let name = attributes.get(key).to_ascii_lowercase();
            // An `itemprop` is not the page's but its item's, which may be a review or a related product.
            if let Some(fact) = fact_named(&name).filter(|_| key == Attribute::Name || name.contains(&b':')) {
                self.tags.add(fact, &content());
            }
            match name.as_slice() {
                b"og:title" | b"twitter:title" | b"citation_title" if self.social_title.is_empty() => {
                    self.social_title = content().into_owned();
                }
                b"description" | b"og:description" if self.description.is_empty() => {
                    self.description = content().into_owned();
                }
                b"og:type" => self.declared.extend(Genres::of_type(attributes.get(Attribute::Content))),
                b"og:url" => self.read_address(attributes.get(Attribute::Content)),
                b"article:published_time" | b"datepublished" | b"citation_publication_date" => {
                    self.offer_date(DateSource::Meta, &content());
                }
                b"date" | b"pubdate" | b"publishdate" | b"publish_date" | b"publish-date" | b"dc.date"
                | b"dc.date.issued" | b"dcterms.issued" | b"dcterms.created" | b"citation_date"
                | b"og:published_time" | b"parsely-pub-date" | b"sailthru.date" => {
                    self.offer_date(DateSource::LooseMeta, &content());
                }
                _ => {}
            }
        }
    }

    /// Reads a `<link>` or an `<a>`.
    pub fn read_relation(&mut self, attributes: &Attributes) {
        if attributes.is(Attribute::Rel, "canonical") {
            self.read_address(attributes.get(Attribute::Href));
        }
        if self.next_page.is_none() && attributes.words(Attribute::Rel).any(|word| word == b"next") {
            self.next_page = Some(attributes.text(Attribute::Href).into_owned());
        }
    }

    pub fn read_body(&mut self, attributes: &Attributes) {
        let last_words =
            attributes.words(Attribute::Class).filter_map(|name| name.rsplit(|&byte| byte == b'-').next());
        self.suggested.extend(last_words.filter_map(Genres::of_word));
    }

    fn read_address(&mut self, address: &[u8]) {
        self.suggested.extend(address.split(|byte| b"/.?".contains(byte)).filter_map(Genres::of_word));
        let slug = address.split(|&byte| byte == b'/').skip(3).filter(|part| !part.is_empty()).last();
        self.slug_words = slug.map_or(1, |slug| 1 + slug.split(|byte| b"-_".contains(byte)).count() as u32);
    }

    pub fn read_time(&mut self, attributes: &Attributes, offset: usize) {
        let value = attributes.text(Attribute::DateTime);
        if attributes.is(Attribute::Property, "datePublished") {
            self.offer_date(DateSource::LooseMeta, &value);
        }
        if self.times.len() < 32 {
            self.times.extend(date::find(&value).map(|date| (offset as u32, date)));
        }
    }

    pub fn read_script(&mut self, script: Script) {
        if script.dialect == Dialect::Linked {
            let json = &script.bytes;
            let value_at = |key: usize| json.get(key..)?.split(|&byte| byte == b'"').nth(3);
            self.declared.extend(
                memmem::find_iter(json, b"\"@type\"").filter_map(value_at).filter_map(Genres::of_type),
            );
            if let Some(value) = memmem::find(json, b"\"datePublished\"").and_then(value_at) {
                self.offer_date(DateSource::LinkedData, &String::from_utf8_lossy(value));
            }
        }
        self.scripts.keep(script);
    }

    fn offer_date(&mut self, source: DateSource, text: &str) {
        if self.published.as_ref().is_none_or(|(best, _)| source > *best)
            && let Some(date) = date::find(text)
        {
            self.published = Some((source, date));
        }
    }
}

/// The fact that a `<meta>` tag of Open Graph, Dublin Core or a scholarly index states.
fn fact_named(name: &[u8]) -> Option<&'static str> {
    Some(match name.strip_prefix(b"og:").unwrap_or(name) {
        b"type" => "@type",
        b"citation_author" => "citation_author",
        b"author" | b"article:author" | b"dc.creator" | b"dcterms.creator" | b"parsely-author"
        | b"sailthru.author" | b"byl" => "author",
        b"article:modified_time"
        | b"updated_time"
        | b"dcterms.modified"
        | b"dc.date.modified"
        | b"last-modified"
        | b"datemodified"
        | b"lastmod" => "dateModified",
        b"product:price:amount" | b"price:amount" => "price",
        b"product:sale_price:amount" => "salePrice",
        b"product:price:currency" | b"price:currency" => "priceCurrency",
        b"product:availability" | b"availability" => "availability",
        b"product:condition" => "itemCondition",
        b"product:brand" | b"brand" => "brand",
        b"citation_journal_title" | b"citation_conference_title" | b"prism.publicationname" => "journal",
        b"citation_doi" | b"prism.doi" | b"dc.identifier" => "identifier",
        b"citation_isbn" | b"book:isbn" | b"books:isbn" => "isbn",
        _ => return None,
    })
}
