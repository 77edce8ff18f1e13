//! Decides which addresses may be read. `url` has already folded every spelling of an IP address into one.

use std::net::{Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::base::{Failure, domain, failure, one_line};
use crate::settings::Settings;

/// The platform's limit on an address.
const LONGEST_URL: usize = 16_000;
/// The longest name that DNS has.
const LONGEST_HOST: usize = 253;
const PRIVATE_SUFFIXES: [&str; 6] =
    [".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Public,
    /// Listed in `ALLOW_PRIVATE_HOSTS`.
    Private,
}

/// Reads an address as models send it: perhaps with no scheme, or in brackets or quotes.
pub fn parse_address(text: &str) -> Result<Url, Failure> {
    let text = text.trim().trim_start_matches(['<', '"', '\'']).trim_end_matches(['>', '"']).trim();
    // `host:8080/path` would otherwise parse as a scheme.
    let has_scheme = text.split_once(':').is_some_and(|(scheme, rest)| {
        let is_port = rest.split(['/', '?', '#']).next().is_some_and(|port| port.parse::<u16>().is_ok());
        scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-".contains(c)) && !is_port
    });
    let parsed = if has_scheme {
        Url::parse(text)
    } else {
        Url::parse(&format!("http://{}", text.trim_start_matches('/'))).map(|mut url| {
            // Private hosts, and servers on a port of their own, seldom have a certificate.
            if !is_private(&url) && url.port().is_none_or(|port| port % 1000 == 443) {
                let _ = url.set_scheme("https");
            }
            url
        })
    };
    parsed.map_err(|error| {
        failure!(
            Invalid,
            "The url is not a web address ({error}). Give one such as https://example.com/page."
        )
    })
}

pub fn check(url: &Url, settings: &Settings) -> Result<Reach, Failure> {
    let host = domain::host(url);
    if url.as_str().len() > LONGEST_URL || host.len() > LONGEST_HOST {
        Err(failure!(
            Invalid,
            "The address is longer than the limit of {LONGEST_URL} bytes, or its host than {LONGEST_HOST}."
        ))
    } else if !matches!(url.scheme(), "http" | "https") {
        let scheme = one_line(url.scheme(), 40);
        Err(failure!(Invalid, "Only http and https addresses can be read, not {scheme}:."))
    } else if !url.username().is_empty() || url.password().is_some() {
        Err(failure!(
            Invalid,
            "An address with a user name or password in it is not read. Remove the part before the @."
        ))
    } else if settings.blocked_domains.iter().any(|domain| domain.covers(url)) {
        Err(failure!(Forbidden, "{host} is blocked by the setting BLOCKED_DOMAINS."))
    } else if settings.private_hosts.iter().any(|allowed| allowed.covers(url)) {
        Ok(Reach::Private)
    } else if is_private(url) {
        Err(failure!(
            Forbidden,
            "{} is a private, loopback or link-local address. To read it, add it to ALLOW_PRIVATE_HOSTS.",
            url.authority()
        ))
    } else {
        Ok(Reach::Public)
    }
}

fn is_private(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => is_private_v4(address),
        Some(Host::Ipv6(address)) => is_private_v6(address),
        _ => {
            let name = domain::host(url);
            !name.contains('.')
                || name.parse::<Ipv4Addr>().is_ok()
                || PRIVATE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        }
    }
}

fn is_private_v4(address: Ipv4Addr) -> bool {
    // This network, carrier NAT, protocol assignments, benchmarking, multicast and reserved.
    let special = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
    );
    special
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation()
}

fn is_private_v6(address: Ipv6Addr) -> bool {
    let embedded =
        |high: u16, low: u16| is_private_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses reach the IPv4 address inside them.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => embedded(high, low),
        // Teredo and documentation.
        [0x2001, 0 | 0xdb8, ..] => true,
        [first, ..] => first & 0xe000 != 0x2000,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::settings;

    fn reach(address: &str, values: &[(&str, &str)]) -> Result<Reach, Failure> {
        check(&parse_address(address)?, &settings(values))
    }

    #[test]
    fn private_addresses_are_refused_in_every_spelling() {
        let hosts = "localhost LOCALHOST. a.localhost printer nas.local db.internal 127.0.0.1 127.1 2130706433 0x7f.1 \
            0177.0.0.1 127.0.0.1. 127.0.0.1.. １２７。０。０。１ %31%32%37.0.0.1 0 10.1.2.3 172.31.0.1 192.168.1.1 169.254.1.1 \
            100.64.0.1 224.0.0.1 255.255.255.255 [::] [::1] [::ffff:127.0.0.1] [::127.0.0.1] [64:ff9b::a00:1] \
            [2002:a00:1::] [fe80::1] [fd00::1] [ff02::1]";
        for host in hosts.split_whitespace() {
            let refusal = reach(&format!("http://{host}/"), &[]).unwrap_err().message;
            assert!(refusal.contains("ALLOW_PRIVATE_HOSTS"), "{host}: {refusal}");
        }
        for address in
            ["example.com", "http://172.32.0.1/", "http://[2606:4700::1]/", "https://localhost.example.com"]
        {
            assert_eq!(reach(address, &[]), Ok(Reach::Public), "{address}");
        }
    }

    #[test]
    fn only_the_listed_private_hosts_are_allowed() {
        let allowed = [("ALLOW_PRIVATE_HOSTS", "Wiki.LAN, ::1, 127.0.0.1:80")];
        for address in ["wiki.lan/a", "http://[::1]:9/", "http://127.1/"] {
            assert_eq!(reach(address, &allowed), Ok(Reach::Private), "{address}");
        }
        for address in ["a.wiki.lan", "127.0.0.1:81", "localhost"] {
            assert!(reach(address, &allowed).is_err(), "{address}");
        }
    }

    #[test]
    fn other_schemes_and_passwords_are_refused() {
        for address in
            ["file:///etc/hosts", "javascript:alert(1)", "data:text/html,x", "https://me:hunter2@example.com"]
        {
            assert!(!reach(address, &[]).unwrap_err().message.contains("hunter2"), "{address}");
        }
    }

    #[test]
    fn a_missing_scheme_is_supplied() {
        for (written, meant) in [
            (" example.com/a:b ", "https://example.com/a:b"),
            ("<https://example.com>", "https://example.com/"),
            ("//example.com", "https://example.com/"),
            ("localhost:8080/a", "http://localhost:8080/a"),
        ] {
            assert_eq!(parse_address(written).unwrap().as_str(), meant);
        }
    }
}
