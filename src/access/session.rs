//! The set-up page's sign-in cookie. It is signed with the key, so it ends when the key does, and it opens no tool.

use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::Incoming;
use crate::settings::AccessKey;

const NAME: &str = "ibid_session";
const LIFETIME: Duration = Duration::from_secs(12 * 3600);

fn signature(key: &AccessKey, expires: u64) -> Option<Hmac<Sha256>> {
    Some(
        Hmac::new_from_slice(key.secret.as_bytes())
            .ok()?
            .chain_update(format!("session {} {expires}", key.name)),
    )
}

fn cookie(request: &Incoming, value: &str, lifetime: Duration) -> String {
    let secure = if request.url.scheme() == "https" { "; Secure" } else { "" };
    format!("{NAME}={value}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{secure}", lifetime.as_secs())
}

/// The `Set-Cookie` value that signs `key` in.
pub fn begin(request: &Incoming, key: &AccessKey, now: Duration) -> String {
    let expires = (now + LIFETIME).as_secs();
    let signed =
        signature(key, expires).map(|mac| hex::encode(mac.finalize().into_bytes())).unwrap_or_default();
    cookie(request, &format!("{expires}.{signed}"), LIFETIME)
}

pub fn end(request: &Incoming) -> String {
    cookie(request, "", Duration::ZERO)
}

pub fn holder<'a>(request: &Incoming, keys: &'a [AccessKey], now: Duration) -> Option<&'a AccessKey> {
    let value = request
        .header("cookie")?
        .split(';')
        .find_map(|pair| pair.trim().strip_prefix(NAME)?.strip_prefix('='))?;
    let (expires, signed) = value.split_once('.')?;
    let (expires, signed) =
        (expires.parse().ok().filter(|expires| *expires > now.as_secs())?, hex::decode(signed).ok()?);
    keys.iter().find(|key| signature(key, expires).is_some_and(|mac| mac.verify_slice(&signed).is_ok()))
}
