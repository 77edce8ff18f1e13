//! Where a service is and how to sign in to it, and which model serves which role.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use url::Url;

use super::catalog::*;
use super::reader::Reader;

const OPENROUTER: &str = "https://openrouter.ai/api/v1";

/// An address tied to its credentials, so that a key cannot travel anywhere else.
#[derive(Clone)]
pub struct Endpoint {
    /// Free of `user:password@`, which Workers would drop.
    pub base: Url,
    pub authorization: Option<String>,
}

impl Endpoint {
    pub(super) fn new(reader: &mut Reader, mut base: Url, key: Option<String>) -> Self {
        let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let mut authorization = key.map(|key| format!("Bearer {key}"));
        if !base.username().is_empty() || base.password().is_some() {
            let password = base.password().unwrap_or_default();
            let basic = BASE64_STANDARD.encode(format!("{}:{}", decode(base.username()), decode(password)));
            authorization.get_or_insert(format!("Basic {basic}"));
            reader.secrets.extend([basic, decode(password), password.to_owned()]);
            // These fail only on addresses without a host.
            let _ = (base.set_username(""), base.set_password(None));
        }
        Self { base, authorization }
    }

    /// `path` under the base, which people also paste with that path already on it.
    pub fn url(&self, path: &str) -> Url {
        let base = self.base.path().trim_end_matches('/');
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", base.strip_suffix(path).unwrap_or(base)));
        url
    }
}

#[derive(Clone)]
pub struct Model {
    pub endpoint: Endpoint,
    pub name: String,
    /// The settings to name when this model fails.
    pub key_setting: &'static str,
    pub url_setting: &'static str,
    pub name_setting: &'static str,
}

#[derive(Clone)]
pub struct Models {
    pub research: Option<Model>,
    pub summary: Option<Model>,
    /// `None` also while the filter is switched off.
    pub filter: Option<Model>,
}

impl Models {
    pub(super) fn read(reader: &mut Reader) -> Self {
        let own = [
            research_model(reader),
            role(reader, &SUMMARY_API_KEY, &SUMMARY_BASE_URL, &SUMMARY_MODEL),
            role(reader, &FILTER_LLM_API_KEY, &FILTER_LLM_BASE_URL, &FILTER_LLM_MODEL),
        ];
        let openrouter = openrouter_model(reader);
        let all = own.iter().chain([&openrouter]).flatten();
        let keyed = all.filter(|other| other.endpoint.authorization.is_some());
        let [research, summary, filter] = own.clone().map(|model| Some(share_key(model?, keyed.clone())));
        let filter_enabled = reader.switch(&FILTER_LLM_ENABLED);
        let first = |choices: [&Option<Model>; 3]| choices.into_iter().flatten().next().cloned();
        Self {
            research: first([&research, &summary, &filter]),
            summary: first([&summary, &filter, &research]),
            filter: first([&filter, &summary, &research]).filter(|_| filter_enabled),
        }
    }
}

fn share_key<'a>(mut model: Model, mut keyed: impl Iterator<Item = &'a Model>) -> Model {
    if model.endpoint.authorization.is_none()
        && let Some(other) = keyed.find(|other| other.endpoint.url("") == model.endpoint.url(""))
    {
        model.endpoint = other.endpoint.clone();
        model.key_setting = other.key_setting;
    }
    model
}

fn research_model(reader: &mut Reader) -> Option<Model> {
    if reader.given(&LLM_BASE_URL).is_some() {
        return role(reader, &LLM_API_KEY, &LLM_BASE_URL, &LLM_MODEL);
    }
    if reader.key(&LLM_API_KEY).is_some() {
        reader.complain(&LLM_API_KEY, "needs LLM_BASE_URL; for OpenRouter, set OPENROUTER_API_KEY instead");
    }
    openrouter_model(reader)
}

fn openrouter_model(reader: &mut Reader) -> Option<Model> {
    let key = reader.key(&OPENROUTER_API_KEY)?;
    Some(Model {
        endpoint: Endpoint::new(reader, Url::parse(OPENROUTER).ok()?, Some(key)),
        name: reader.text(&LLM_MODEL),
        key_setting: OPENROUTER_API_KEY.name,
        url_setting: LLM_BASE_URL.name,
        name_setting: LLM_MODEL.name,
    })
}

/// The role's own model, if it has a key or an address.
fn role(reader: &mut Reader, key: &Setting, url: &Setting, name: &Setting) -> Option<Model> {
    reader.given(key).or(reader.given(url))?;
    let (base, secret) = (reader.url(url)?, reader.key(key));
    Some(Model {
        endpoint: Endpoint::new(reader, base, secret),
        name: reader.text(name),
        key_setting: key.name,
        url_setting: url.name,
        name_setting: name.name,
    })
}
