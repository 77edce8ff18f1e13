//! Whether a page's address shows that it needs no second witness.

use url::Url;

use super::phrases::{Phrases, phrases};
use crate::base::domain::{host, site};
use crate::rank::words;

const STANDARDS_BODIES: Phrases =
    phrases!("europa.eu|un.org|ietf.org|rfc-editor.org|w3.org|whatwg.org|iso.org|unicode.org");
const MANUALS: Phrases =
    phrases!("doc|docs|documentation|manual|manuals|handbook|reference|developer|developers");
/// What projects add to their name for a domain: git-scm.com, rust-lang.org, nodejs.org.
const NAME_ENDINGS: [&str; 6] = ["", "-scm", "-lang", "lang", "js", "project"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Authority {
    /// The documentation of something that the question names.
    OwnDocumentation,
    /// A government, a treaty organisation or a standards body.
    Primary,
}

pub fn authority(url: &Url, question: &str) -> Option<Authority> {
    let (name, suffix) = site(url).split_once('.')?;
    let is_official = matches!(suffix.split('.').next(), Some("gov" | "mil" | "int" | "gouv"))
        || matches!(site(url), "gov.uk" | "gov.ru" | "gov.cn");
    if is_official || STANDARDS_BODIES.is(site(url)) {
        return Some(Authority::Primary);
    }
    let named: Vec<_> = words(question)
        .filter(|word| {
            NAME_ENDINGS.iter().any(|ending| {
                name.strip_suffix(ending).is_some_and(|own| word.text.eq_ignore_ascii_case(own))
            })
        })
        .collect();
    let mut places = host(url).split('.').take(1).chain(url.path().split('/').take(4));
    let is_manual = places.any(|place| MANUALS.is(place));
    // Anyone may own tides.org, so without a manual the question must use the word as a name.
    let is_name = named
        .iter()
        .any(|word| word.text.char_indices().any(|(at, c)| c.is_uppercase() && word.start + at > 0));
    let is_discussion = url
        .as_str()
        .split(['.', '/'])
        .any(|place| phrases!("forum*|discuss*|lists|mail|bugs|wiki|message-id").is(place));
    (!named.is_empty() && !is_discussion && (is_manual || is_name && suffix == "org"))
        .then_some(Authority::OwnDocumentation)
}
