//! Each owner's cache of searches and pages: memory first, then KV. A failure here is only ever a miss.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use futures::{StreamExt, stream};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use sha2::{Digest, Sha512};

use super::host::Host;
use super::ledger::{DEPLOYMENT, LedgerCall};
use super::room::Lease;
use super::seal::{self, Secret};
use crate::ports::{Level, StoreError};

/// Anything longer is stored in parts, or not at all.
pub const LARGEST_VALUE: usize = 512 << 10;
/// KV's shortest lifetime, and how far it may lag; so also how long memory may answer for it.
const KV_MINUTE: Duration = Duration::from_secs(60);
const READ_DEADLINE: Duration = Duration::from_millis(1500);
const WRITE_DEADLINE: Duration = Duration::from_secs(4);
const RECHECK_ALLOWANCE: Duration = Duration::from_secs(600);
/// As many as the platform sends at once.
const WRITES_AT_ONCE: usize = 6;

pub type Value = Rc<Vec<u8>>;

/// Where a value is, and what opens it. Neither tells anything of what was asked for.
#[derive(Clone)]
pub struct Key {
    name: String,
    secret: Secret,
}

/// A value on its way to KV.
pub struct Row {
    pub key: Key,
    pub value: Value,
    pub ttl: Duration,
}

impl Row {
    pub fn json(key: Key, value: &impl Serialize, ttl: Duration) -> Self {
        Self { key, value: Rc::new(serde_json::to_vec(value).unwrap_or_default()), ttl }
    }
}

/// The cache as one invocation uses it.
pub struct Cache {
    host: Rc<Host>,
    owner: Rc<str>,
    unwritten: RefCell<Vec<(Row, Lease)>>,
}

impl Cache {
    pub fn new(host: &Rc<Host>, owner: &str) -> Self {
        Self { host: Rc::clone(host), owner: owner.into(), unwritten: RefCell::default() }
    }

    /// The caller's own key for whatever `identity` describes.
    pub fn key(&self, kind: &str, identity: &impl Serialize) -> Key {
        let digest = Sha512::digest(serde_json::to_vec(&(&self.owner, kind, identity)).unwrap_or_default());
        let (secret, name) = digest.split_first_chunk().unwrap_or((&[0; 32], &[]));
        Key { name: format!("{kind}:{}:{}", env!("CARGO_PKG_VERSION"), hex::encode(name)), secret: *secret }
    }

    pub async fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        serde_json::from_slice(&self.get_many(std::slice::from_ref(key)).await.pop()??).ok()
    }

    pub async fn get_many(&self, keys: &[Key]) -> Vec<Option<Value>> {
        if self.host.settings.cache_ttl.is_zero() {
            return vec![None; keys.len()];
        }
        let mut found: Vec<_> =
            keys.iter().map(|key| self.host.memory.cached.get(&key.name, self.host.clock.now())).collect();
        let missing: Vec<_> = keys.iter().zip(&mut found).filter(|(_, value)| value.is_none()).collect();
        let Some(cache) = self.host.kv.as_ref().filter(|_| !missing.is_empty()) else { return found };
        let names: Vec<_> = missing.iter().map(|(key, _)| key.name.as_str()).collect();
        let read = self.host.within(READ_DEADLINE, cache.get(&names)).await;
        match read.unwrap_or_else(|| Err(StoreError::no_answer())) {
            Ok(rows) => {
                for ((key, slot), row) in missing.into_iter().zip(rows) {
                    *slot = row.and_then(|row| self.revive(key, &row));
                }
            }
            Err(error) => {
                self.host.log(Level::Warn, "cache_read_failed", json!({ "service": "KV", "error": error.0 }))
            }
        }
        found
    }

    /// A row ends in when it was stored and for how long: KV cannot expire one in under a minute, and the
    /// setting may have been lowered since.
    fn revive(&self, key: &Key, row: &str) -> Option<Value> {
        let mut value = seal::open(&key.secret, row)?;
        let mut last_time = || {
            let millis = u64::from_le_bytes(*value.last_chunk()?);
            value.truncate(value.len() - size_of::<u64>());
            Some(Duration::from_millis(millis))
        };
        let (ttl, stored) = (last_time()?, last_time()?);
        let left = self.host.until(stored.saturating_add(ttl.min(self.host.settings.cache_ttl)));
        let row = Row { key: key.clone(), value: Rc::new(value), ttl: left };
        self.remember(&row).then_some(row.value)
    }

    /// Keeps a row in this instance's memory only. False if it has no time to live.
    pub fn remember(&self, Row { key, value, ttl }: &Row) -> bool {
        let ttl = self.host.settings.cache_ttl.min(*ttl).min(KV_MINUTE);
        let is_kept = !ttl.is_zero() && value.len() <= LARGEST_VALUE;
        if is_kept {
            let expires = self.host.clock.now() + ttl;
            self.host.memory.cached.put(&key.name, value.clone(), value.capacity(), expires);
        }
        is_kept
    }

    /// Remembers a row now. Unless its site forbids that, or there is no room to wait, [`Self::flush`] writes it to KV.
    pub fn put(&self, row: Row, is_no_store: bool) {
        if self.remember(&row) && !is_no_store && self.may_write() {
            let lease = Lease::new(&self.host.memory.room, &self.host.clock, &self.owner, None);
            // While it is written it is there twice.
            if lease.try_resize(row.value.len() * 2) {
                self.unwritten.borrow_mut().push((row, lease));
            }
        }
    }

    fn may_write(&self) -> bool {
        self.host.kv.is_some()
            && !self.host.settings.cache_ttl.is_zero()
            && self.host.clock.now() >= self.host.memory.cache_full_until.get()
    }

    /// Makes the KV writes that are waiting.
    pub async fn flush(&self) {
        let (rows, _leases): (Vec<Row>, Vec<Lease>) = self.unwritten.take().into_iter().unzip();
        self.write(rows.into_iter().map(Some)).await;
    }

    /// Writes rows as far as the day's allowance goes. Each is asked for only when its turn has come.
    pub async fn write(&self, rows: impl ExactSizeIterator<Item = Option<Row>>) {
        let Some(cache) = self.host.kv.as_ref().filter(|_| rows.len() > 0 && self.may_write()) else {
            return;
        };
        let put = |Row { key, value, ttl }| {
            let ttl = ttl.min(self.host.settings.cache_ttl);
            let [stored, lifetime] =
                [self.host.clock.now(), ttl].map(|time| (time.as_millis() as u64).to_le_bytes());
            let sealed = seal::seal(&key.secret, &[&value, &stored, &lifetime])?;
            Some(cache.put(&key.name, &sealed, ttl.max(KV_MINUTE)))
        };
        let Some(allowed) = self.host.within(WRITE_DEADLINE, self.allowance(rows.len())).await else {
            return;
        };
        let mut writes =
            stream::iter(rows.take(allowed).flatten().filter_map(put)).buffer_unordered(WRITES_AT_ONCE);
        let mut failure = None;
        while let Some(outcome) = self.host.within(WRITE_DEADLINE, writes.next()).await.unwrap_or_else(|| {
            failure = Some(StoreError::no_answer());
            None
        }) {
            failure = failure.or(outcome.err());
        }
        if let Some(error) = failure {
            self.host.log(Level::Warn, "cache_write_failed", json!({ "service": "KV", "error": error.0 }));
        }
    }

    /// Sign-in keeps its tokens in KV too, and the free plan has 1,000 writes a day for both.
    async fn allowance(&self, wanted: usize) -> usize {
        if !self.host.settings.is_shared() {
            return wanted;
        }
        let call = LedgerCall::Allow { wanted: wanted as u64, limit: self.host.settings.daily_cache_writes };
        let Ok(allowed) = self.host.ask_account::<usize>(DEPLOYMENT, &call).await else { return 0 };
        if allowed < wanted {
            self.host.memory.cache_full_until.set(self.host.clock.now() + RECHECK_ALLOWANCE);
            self.host.log(Level::Warn, "cache_allowance_used", json!({ "setting": "DAILY_CACHE_WRITES" }));
        }
        allowed
    }
}
