//! Decides whose request this is.

use std::rc::Rc;
use std::time::Duration;

use http::StatusCode;
use serde_json::json;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{Grant, Incoming, SignIn};
use crate::failure::Failure;
use crate::host::Host;
use crate::ledger::{DEPLOYMENT, KvWrite, LedgerCall};
use crate::ports::Level;
use crate::settings::{AccessKey, LOCAL};
use crate::text::date;

pub const LOCKOUT: Duration = Duration::from_secs(60);
const REMEMBER_CALLER: Duration = Duration::from_secs(86_400);
/// Anyone may register an OAuth client, and each one is a KV write.
const DAILY_REGISTRATIONS: u64 = 100;
const DAILY_REGISTRATIONS_A_NETWORK: u64 = 25;

pub enum Denial {
    /// There are no keys, and the caller is not on loopback.
    NotLocal,
    NoKey,
    WrongKey,
    TooManyAttempts,
    NoMoreRegistrations,
    Unavailable(Failure),
}

impl Denial {
    pub fn explain(&self) -> (StatusCode, String) {
        let (status, message) = match self {
            Self::NotLocal => (
                StatusCode::FORBIDDEN,
                "This server has no ACCESS_KEYS, so it serves only loopback callers. Set ACCESS_KEYS to share it.",
            ),
            Self::NoKey => {
                (StatusCode::UNAUTHORIZED, "Sign in, or send an access key as Authorization: Bearer <key>.")
            }
            Self::WrongKey => (
                StatusCode::UNAUTHORIZED,
                "That access key or token is not valid. Ask the server's owner for a key.",
            ),
            Self::TooManyAttempts => {
                (StatusCode::TOO_MANY_REQUESTS, "Too many attempts. Try again in a minute.")
            }
            Self::NoMoreRegistrations => (
                StatusCode::TOO_MANY_REQUESTS,
                "Too many clients have registered today. Try again after midnight UTC, or send a key as a bearer token.",
            ),
            Self::Unavailable(failure) => (StatusCode::SERVICE_UNAVAILABLE, failure.0.as_str()),
        };
        (status, message.to_owned())
    }
}

pub struct Gate<'a> {
    pub host: &'a Host,
    pub sign_in: &'a dyn SignIn,
    pub request: &'a Incoming,
    pub keys: &'a [AccessKey],
}

impl Gate<'_> {
    /// The owner's name.
    pub async fn caller(&self) -> Result<String, Denial> {
        if self.keys.is_empty() {
            return if self.request.is_local() { Ok(LOCAL.to_owned()) } else { Err(Denial::NotLocal) };
        }
        let token = self.request.bearer().ok_or(Denial::NoKey)?;
        // An expired token is no guess at a key, and its client needs the 401 in order to refresh.
        if Grant::is_token(token) && self.request.may_use_oauth() && self.find(token).is_none() {
            let grant = self.sign_in.validate(token).await.map_err(Denial::Unavailable)?;
            let holder = self.keys.iter().find(|key| grant.as_ref() == Some(&Grant::of(key)));
            return holder.map(|key| key.name.clone()).ok_or(Denial::WrongKey);
        }
        Ok(self.check_key(token).await?.name.clone())
    }

    /// While an address is locked out, a right guess is refused like a wrong one. Only a key that the
    /// address has used before still works, so that a neighbour's guessing locks nobody out.
    pub async fn check_key(&self, given: &str) -> Result<&AccessKey, Denial> {
        let (callers, now, network) =
            (&self.host.memory.callers, self.host.clock.now(), self.request.network());
        let lock = format!("locked {network}");
        let is_locked = callers.get::<()>(&lock, now).is_some();
        if let Some(key) = self.find(given) {
            let known = format!("known {network} {}", key.name);
            if !is_locked || callers.get::<()>(&known, now).is_some() {
                callers.put(&known, Rc::new(()), 0, now + REMEMBER_CALLER);
                return Ok(key);
            }
        } else if !is_locked {
            if self.sign_in.attempt(&format!("key {network}")).await {
                return Err(Denial::WrongKey);
            }
            self.host.log(Level::Warn, "locked_out", json!({ "network": network }));
            callers.put(&lock, Rc::new(()), 0, now + LOCKOUT);
        }
        Err(Denial::TooManyAttempts)
    }

    /// Compares digests, and with every key, so that the time taken tells nothing about any of them.
    fn find(&self, given: &str) -> Option<&AccessKey> {
        let given = Sha256::digest(given);
        self.keys.iter().fold(None, |found, key| {
            if Sha256::digest(&key.secret).as_slice().ct_eq(&given).into() { Some(key) } else { found }
        })
    }

    pub async fn may_register(&self) -> Result<(), Denial> {
        let (callers, now) = (&self.host.memory.callers, self.host.clock.now());
        let key = format!("register {}", self.request.network());
        if !self.sign_in.attempt(&key).await {
            return Err(Denial::TooManyAttempts);
        }
        let today = format!("{key} {}", date(now));
        let count = callers.get::<u64>(&today, now).map_or(1, |count| *count + 1);
        callers.put(&today, Rc::new(count), 0, now + REMEMBER_CALLER);
        let call = LedgerCall::Allow { kind: KvWrite::Registration, wanted: 1, limit: DAILY_REGISTRATIONS };
        let is_allowed = count <= DAILY_REGISTRATIONS_A_NETWORK
            && self.host.ask_account::<u64>(DEPLOYMENT, &call).await.map_err(Denial::Unavailable)? == 1;
        if is_allowed { Ok(()) } else { Err(Denial::NoMoreRegistrations) }
    }
}
