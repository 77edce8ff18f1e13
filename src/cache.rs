//! The cache of searches and pages: memory first, then KV. A failure here is only ever a miss.

use std::rc::Rc;
use std::time::Duration;

use futures::future::{LocalBoxFuture, join_all};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::context::Context;
use crate::ledger::{DEPLOYMENT, KvWrite, LedgerCall};
use crate::ports::{Level, StoreError};
use crate::text;

/// KV's shortest lifetime, and how far it may lag; so also how long memory may answer for it.
const KV_MINUTE: Duration = Duration::from_secs(60);
const READ_DEADLINE: Duration = Duration::from_millis(1500);
const WRITE_DEADLINE: Duration = Duration::from_secs(4);
const RECHECK_ALLOWANCE: Duration = Duration::from_secs(600);

pub type Write = LocalBoxFuture<'static, Result<(), StoreError>>;

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    /// KV cannot expire an entry in under a minute, and the setting may have been lowered since.
    stored: Duration,
    ttl: Duration,
    value: T,
}

/// A key for whatever `identity` describes. It is hashed, so it holds no query or secret.
pub fn key(kind: &str, identity: &impl Serialize) -> String {
    let identity = serde_json::to_string(identity).unwrap_or_default();
    format!("{kind}:{}:{}", env!("CARGO_PKG_VERSION"), text::digest(&identity))
}

pub async fn get<T: DeserializeOwned + 'static>(cx: &Context, key: &str) -> Option<Rc<T>> {
    get_many(cx, &[key.to_owned()]).await.pop().flatten()
}

pub async fn get_many<T: DeserializeOwned + 'static>(cx: &Context, keys: &[String]) -> Vec<Option<Rc<T>>> {
    if cx.settings.cache_ttl.is_zero() {
        return vec![None; keys.len()];
    }
    let mut found: Vec<_> = keys.iter().map(|key| cx.memory.cached.get(key, cx.clock.now())).collect();
    let missing: Vec<_> =
        keys.iter().zip(&found).filter(|(_, value)| value.is_none()).map(|(key, _)| key.clone()).collect();
    let Some(cache) = cx.cache.as_ref().filter(|_| !missing.is_empty()) else { return found };
    let rows = match cx
        .within(READ_DEADLINE, cache.get(&missing))
        .await
        .unwrap_or_else(|| Err(StoreError::no_answer()))
    {
        Ok(rows) => rows,
        Err(error) => {
            cx.log(Level::Warn, "cache_read_failed", json!({ "service": "KV", "error": error.0 }));
            return found;
        }
    };
    for ((slot, key), row) in found.iter_mut().filter(|slot| slot.is_none()).zip(&missing).zip(rows) {
        *slot = row.and_then(|row| revive(cx, key, &row));
    }
    found
}

fn revive<T: DeserializeOwned + 'static>(cx: &Context, key: &str, row: &str) -> Option<Rc<T>> {
    let entry: Entry<Rc<T>> = serde_json::from_str(row).ok()?;
    let left = cx.until(entry.stored.saturating_add(entry.ttl.min(cx.settings.cache_ttl)));
    (!left.is_zero()).then(|| {
        cx.memory.cached.put(key, entry.value.clone(), row.len(), cx.clock.now() + left.min(KV_MINUTE));
        entry.value
    })
}

/// Remembers `value` now, and leaves the KV write for [`flush`]. `bytes` is roughly its size.
pub fn put<T: Serialize + 'static>(cx: &Context, key: &str, value: &Rc<T>, bytes: usize, ttl: Duration) {
    let (stored, ttl) = (cx.clock.now(), ttl.min(cx.settings.cache_ttl));
    if ttl.is_zero() {
        return;
    }
    cx.memory.cached.put(key, value.clone(), bytes, stored + ttl.min(KV_MINUTE));
    let Some(cache) = cx.cache.as_ref().filter(|_| stored >= cx.memory.cache_full_until.get()) else {
        return;
    };
    // Sized up front, because growing by doubling would hold a long page three times over.
    let mut row = Vec::with_capacity(bytes + bytes / 16 + 1024);
    if serde_json::to_writer(&mut row, &Entry { stored, ttl, value }).is_ok()
        && let Ok(row) = str::from_utf8(&row)
    {
        cx.unwritten.borrow_mut().push(cache.put(key, row, ttl.max(KV_MINUTE)));
    }
}

/// Makes the KV writes that are waiting, as far as the day's allowance goes.
pub async fn flush(cx: &Context) {
    let mut writes = cx.unwritten.take();
    if writes.is_empty() {
        return;
    }
    let outcomes = cx.within(WRITE_DEADLINE, async {
        writes.truncate(allowance(cx, writes.len()).await);
        join_all(writes).await
    });
    let outcomes = outcomes.await.unwrap_or_else(|| vec![Err(StoreError::no_answer())]);
    if let Some(error) = outcomes.into_iter().find_map(Result::err) {
        cx.log(Level::Warn, "cache_write_failed", json!({ "service": "KV", "error": error.0 }));
    }
}

/// Sign-in keeps its tokens in KV too, and the free plan has 1,000 writes a day for both.
async fn allowance(cx: &Context, wanted: usize) -> usize {
    if !cx.settings.is_shared() {
        return wanted;
    }
    let call = LedgerCall::Allow {
        kind: KvWrite::Cache,
        wanted: wanted as u64,
        limit: cx.settings.daily_cache_writes,
    };
    let Ok(allowed) = cx.ask_account::<usize>(DEPLOYMENT, &call).await else { return 0 };
    if allowed < wanted {
        cx.memory.cache_full_until.set(cx.clock.now() + RECHECK_ALLOWANCE);
        cx.log(Level::Warn, "cache_allowance_used", json!({ "setting": "DAILY_CACHE_WRITES" }));
    }
    allowed
}
