//! The search providers, one file each.

mod searxng;
mod tavily;

use serde::{Deserialize, Serialize};

use super::provider::SearchProvider;
use crate::settings::{Endpoint, ProviderSettings, Settings};

macro_rules! providers {
    ($($module:ident::$name:ident),*) => {
        /// Which service answered a search.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Provider { $($name),* }

        pub const PROVIDERS: &[(Provider, &dyn SearchProvider)] = &[$((Provider::$name, &$module::$name)),*];
    };
}

// In the order in which they stand in for each other.
providers!(searxng::Searxng, tavily::Tavily);

pub fn provider_settings() -> Vec<&'static ProviderSettings> {
    PROVIDERS.iter().map(|(_, provider)| &provider.about().settings).collect()
}

/// The providers that are in use, and where each is.
pub fn in_use(
    settings: &Settings,
) -> impl Iterator<Item = (Provider, &'static dyn SearchProvider, &Endpoint)> {
    PROVIDERS
        .iter()
        .filter_map(|&(id, provider)| Some((id, provider, settings.provider(&provider.about().settings)?)))
}
