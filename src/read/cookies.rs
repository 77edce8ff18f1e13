//! The cookies that one read's redirects set. They go back by the rules of RFC 6265, and end with the read.

use std::cmp::Reverse;
use std::time::Duration;

use http::HeaderMap;
use url::Url;

use crate::base::domain;

/// Of one cookie, as in a browser.
const LONGEST: usize = 4096;
/// Of all cookies together, past which servers refuse a request. The oldest go first.
const MOST_BYTES: usize = 8000;
const MOST_COOKIES: usize = 100;

struct Cookie {
    name: String,
    value: String,
    host: String,
    covers_subdomains: bool,
    path: String,
    is_secure: bool,
}

#[derive(Default)]
pub struct Jar(Vec<Cookie>);

impl Jar {
    /// Takes the cookies that the reply from `url` sets, and drops those that it ends.
    pub fn receive(&mut self, url: &Url, headers: &HeaderMap, now: Duration) {
        let lines = headers.get_all("set-cookie").into_iter().filter(|line| line.len() <= LONGEST);
        let lines = lines.filter_map(|line| str::from_utf8(line.as_bytes()).ok());
        for line in lines.filter_map(|line| cookie::Cookie::parse(line).ok()) {
            let Some(new) = Cookie::set_by(url, &line) else { continue };
            self.0.retain(|old| (&old.name, &old.host, &old.path) != (&new.name, &new.host, &new.path));
            if is_alive(&line, now) {
                self.0.push(new);
            }
            while self.0.len() > MOST_COOKIES || self.0.iter().map(Cookie::bytes).sum::<usize>() > MOST_BYTES
            {
                self.0.remove(0);
            }
        }
    }

    /// The value of the `Cookie` header for a request to `url`.
    pub fn header(&self, url: &Url) -> Option<String> {
        let mut fitting: Vec<_> = self.0.iter().filter(|cookie| cookie.goes_to(url)).collect();
        fitting.sort_by_key(|cookie| Reverse(cookie.path.len()));
        let pairs: Vec<_> =
            fitting.iter().map(|Cookie { name, value, .. }| format!("{name}={value}")).collect();
        (!pairs.is_empty()).then(|| pairs.join("; "))
    }
}

fn is_alive(line: &cookie::Cookie, now: Duration) -> bool {
    match (line.max_age(), line.expires_datetime()) {
        (Some(age), _) => age.is_positive(),
        (None, Some(end)) => u64::try_from(end.unix_timestamp()).is_ok_and(|end| end > now.as_secs()),
        (None, None) => true,
    }
}

impl Cookie {
    /// `None` if the page at `url` has no right to set it.
    fn set_by(url: &Url, line: &cookie::Cookie) -> Option<Self> {
        let own = domain::host(url);
        let named = line.domain().filter(|named| !named.is_empty()).map(str::to_ascii_lowercase);
        // A wider domain ends at the site's own, so that `co.uk` or `github.io` carries nothing between sites.
        let is_own =
            named.as_deref().is_none_or(|named| is_within(own, named) && is_within(named, domain::site(url)));
        let is_secure = line.secure() == Some(true);
        let folder =
            url.path().rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !folder.is_empty());
        (is_own && (!is_secure || url.scheme() == "https")).then(|| Self {
            name: line.name().to_owned(),
            value: line.value().to_owned(),
            covers_subdomains: named.is_some(),
            host: named.unwrap_or_else(|| own.to_owned()),
            path: line.path().filter(|path| path.starts_with('/')).or(folder).unwrap_or("/").to_owned(),
            is_secure,
        })
    }

    fn goes_to(&self, url: &Url) -> bool {
        let host = domain::host(url);
        let is_on_path = |rest: &str| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/');
        (host == self.host || self.covers_subdomains && is_within(host, &self.host))
            && url.path().strip_prefix(&self.path).is_some_and(is_on_path)
            && (!self.is_secure || url.scheme() == "https")
    }

    fn bytes(&self) -> usize {
        self.name.len() + self.value.len() + "=; ".len()
    }
}

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What goes to `target` after `source` has set `lines`, in January 2027.
    fn sent(source: &str, lines: &[&str], target: &str) -> String {
        let headers = lines.iter().map(|line| (http::header::SET_COOKIE, line.parse().unwrap())).collect();
        let mut jar = Jar::default();
        jar.receive(&source.parse().unwrap(), &headers, Duration::from_secs(1_800_000_000));
        jar.header(&target.parse().unwrap()).unwrap_or_default()
    }

    #[test]
    fn a_cookie_goes_only_where_it_belongs() {
        for (source, rules, target, goes) in [
            ("https://a.example.com/", "", "http://a.example.com/x", true),
            ("https://a.example.com/", "", "https://b.a.example.com/", false),
            ("https://a.example.com/", "Domain=.Example.com", "https://b.example.com/", true),
            ("https://a.example.com/", "Domain=example.com", "https://notexample.com/", false),
            ("https://a.example.com/", "Domain=b.example.com", "https://b.example.com/", false),
            ("https://a.example.com/", "Domain=example.org", "https://example.org/", false),
            ("https://a.co.uk/", "Domain=co.uk", "https://b.co.uk/", false),
            ("https://a.github.io/", "Domain=github.io", "https://b.github.io/", false),
            ("http://192.0.2.1/", "Domain=2.1", "http://192.0.2.1/", false),
            ("https://example.com/doi/1", "", "https://example.com/doi/2", true),
            ("https://example.com/doi/1", "", "https://example.com/doing", false),
            ("https://example.com/doi/1", "Path=/", "https://example.com/doing", true),
            ("https://example.com/", "Secure", "https://example.com/", true),
            ("https://example.com/", "Secure", "http://example.com/", false),
            ("http://example.com/", "Secure", "https://example.com/", false),
            ("https://example.com/", "Expires=Wed, 21-Oct-2037 07:28:00 GMT", "https://example.com/", true),
            ("https://example.com/", "Expires=Wed, 21 Oct 2026 07:28:00 GMT", "https://example.com/", false),
        ] {
            let header = sent(source, &[&format!("id=1; {rules}")], target);
            assert_eq!(header, if goes { "id=1" } else { "" }, "{source} {rules} {target}");
        }
    }

    #[test]
    fn a_later_cookie_replaces_or_ends_its_namesake() {
        let lines = ["a=1", "b=2", "c=\"x=y\"", "a=3", "b=; Max-Age=0", "d=4; Path=/doi", "no value"];
        assert_eq!(sent("https://example.com/", &lines, "https://example.com/doi"), "d=4; c=\"x=y\"; a=3");
    }

    #[test]
    fn the_jar_is_bounded_and_keeps_the_newest() {
        let lines: Vec<_> = (0..500).map(|n| format!("c{n}={}", "x".repeat(n * 10))).collect();
        let lines: Vec<_> = lines.iter().map(String::as_str).chain(["last=1"]).collect();
        let header = sent("https://example.com/", &lines, "https://example.com/");
        assert!(header.len() <= MOST_BYTES && header.ends_with("last=1") && !header.contains("c499"));
    }
}
