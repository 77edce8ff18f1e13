//! Typed messages to durable objects, and typed rows inside them.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Failure, failure};
use crate::ports::{Store, StoreError};

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        failure!(Interrupted, "Ibid's storage failed ({error}). Try again in a moment.")
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        failure!(
            Unavailable,
            "Ibid could not decode its own data ({error}). If it was just redeployed, try again."
        )
    }
}

pub fn answer(outcome: Result<impl Serialize, Failure>) -> String {
    serde_json::to_string(&outcome).unwrap_or_default()
}

pub fn refuse(failure: Failure) -> String {
    answer(Err::<(), _>(failure))
}

pub fn load<T: DeserializeOwned>(store: &dyn Store, key: &str) -> Result<Option<T>, Failure> {
    Ok(store.get(key)?.map(|row| serde_json::from_str(&row)).transpose()?)
}

pub fn load_range<T: DeserializeOwned>(
    store: &dyn Store,
    prefix: &str,
    skip: usize,
    limit: usize,
) -> Result<Vec<T>, Failure> {
    store.list(prefix, skip, limit)?.iter().map(|row| Ok(serde_json::from_str(row)?)).collect()
}

pub fn save(store: &dyn Store, key: &str, value: &impl Serialize) -> Result<(), Failure> {
    Ok(store.put(key, &serde_json::to_string(value)?)?)
}
