//! What a search is narrowed to.

use serde::{Deserialize, Serialize};
use url::Url;

use super::domain::Domain;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Filters {
    /// A code such as `ru` or `zh-CN`.
    pub language: Option<String>,
    pub time_range: Option<String>,
    pub include_domains: Vec<Domain>,
    pub exclude_domains: Vec<Domain>,
}

impl Filters {
    pub fn admit(&self, url: &Url) -> bool {
        let covered = |domains: &[Domain]| domains.iter().any(|domain| domain.covers(url));
        (self.include_domains.is_empty() || covered(&self.include_domains)) && !covered(&self.exclude_domains)
    }
}
