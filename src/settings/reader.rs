//! Turns raw settings into typed values, and collects what is wrong with them.

use std::time::Duration;

use url::Url;

use super::catalog::Setting;

const LONGEST_TIMER: u64 = 24 * 86_400;

pub struct Reader<'a> {
    lookup: &'a dyn Fn(&str) -> Option<String>,
    pub problems: Vec<String>,
    pub secrets: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(lookup: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { lookup, problems: Vec::new(), secrets: Vec::new() }
    }

    /// The value that the user gave, if any.
    pub fn given(&self, setting: &Setting) -> Option<String> {
        (self.lookup)(setting.name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn text(&self, setting: &Setting) -> String {
        self.given(setting).unwrap_or_else(|| setting.default.to_owned())
    }

    /// The value is left out of the complaint, since a misplaced key may be in it.
    pub fn complain(&mut self, setting: &Setting, fault: &str) {
        self.problems.push(format!("The setting {} {fault}.", setting.name));
    }

    pub fn parsed<T>(
        &mut self,
        setting: &Setting,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let text = self.text(setting);
        if text.is_empty() {
            return None;
        }
        let value = parse(&text);
        if value.is_none() {
            self.complain(setting, &format!("must be {expected}"));
        }
        value
    }

    pub fn number(&mut self, setting: &Setting, least: u64) -> u64 {
        let expected = format!("a whole number, {least} or more");
        self.parsed(setting, &expected, |text| text.parse().ok().filter(|number| *number >= least))
            .unwrap_or(least)
    }

    /// Held to what a timer can count, which is 24 days.
    pub fn seconds(&mut self, setting: &Setting) -> Duration {
        Duration::from_secs(self.number(setting, 0).min(LONGEST_TIMER))
    }

    pub fn switch(&mut self, setting: &Setting) -> bool {
        self.parsed(setting, "true or false", parse_switch).unwrap_or_default()
    }

    pub fn url(&mut self, setting: &Setting) -> Option<Url> {
        self.parsed(setting, "an address that starts with http:// or https://", |text| {
            Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
        })
    }

    pub fn key(&mut self, setting: &Setting) -> Option<String> {
        let key = self.parsed(setting, "a key with no spaces or non-ASCII characters", |text| {
            text.chars().all(|c| c.is_ascii_graphic()).then(|| text.to_owned())
        });
        self.secrets.extend(key.clone());
        key
    }

    pub fn list<T>(
        &mut self,
        setting: &Setting,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Vec<T> {
        let expected = format!("a comma-separated list of {expected}");
        self.parsed(setting, &expected, |text| split_list(text).map(&parse).collect()).unwrap_or_default()
    }
}

pub fn split_list(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', '，', '\n']).map(str::trim).filter(|item| !item.is_empty())
}

pub fn parse_switch(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}
