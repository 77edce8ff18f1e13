//! The keys that raise the rate limits of sites' APIs, each tied to the one host that it may go to.

use url::Url;

use super::catalog::{GITHUB_READ_TOKEN, STACKEXCHANGE_API_KEY, Setting};
use super::reader::Reader;

/// Each key's setting, its host, and the query parameter that carries it unless it is a bearer token.
const KEYS: [(&Setting, &str, Option<&str>); 2] = [
    (&GITHUB_READ_TOKEN, "api.github.com", None),
    (&STACKEXCHANGE_API_KEY, "api.stackexchange.com", Some("key")),
];

pub struct SiteKey {
    pub host: &'static str,
    parameter: Option<&'static str>,
    secret: String,
}

impl SiteKey {
    pub(super) fn read_all(reader: &mut Reader) -> Vec<Self> {
        let read = |(setting, host, parameter)| Some(Self { host, parameter, secret: reader.key(setting)? });
        KEYS.into_iter().filter_map(read).collect()
    }

    pub fn is_for(&self, url: &Url) -> bool {
        url.scheme() == "https" && url.authority() == self.host
    }

    pub fn sign(&self, url: &mut Url, headers: &mut Vec<(&'static str, String)>) {
        match self.parameter {
            Some(name) => _ = url.query_pairs_mut().append_pair(name, &self.secret),
            None => headers.push(("authorization", format!("Bearer {}", self.secret))),
        }
    }
}
