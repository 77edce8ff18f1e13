//! Reads HTTP headers.

use std::time::Duration;

use http::HeaderMap;
use jiff::fmt::rfc2822;

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

/// `Retry-After`, given in seconds or as a date.
pub fn retry_after(headers: &HeaderMap, now: Duration) -> Option<Duration> {
    let value = header(headers, "retry-after")?.trim();
    value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(|| {
        let time = rfc2822::parse(value).ok()?.timestamp().as_second();
        Some(Duration::from_secs(time.try_into().ok()?).saturating_sub(now))
    })
}
