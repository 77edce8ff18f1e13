//! `Cache` on Workers KV.

use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use wasm_bindgen::prelude::*;
use worker::js_sys::{Array, JsString, Map, Promise, Uint8Array};
use worker::wasm_bindgen_futures::JsFuture;

use super::{message, object, sandbox};
use crate::ports::{KeyValue, StoreError};
use crate::runtime::LARGEST_VALUE;

// The `worker` crate's wrapper copies each value more than once, and unwraps.
#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Namespace;
    #[wasm_bindgen(method, catch)]
    fn get(this: &Namespace, keys: &JsValue) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn put(this: &Namespace, key: &str, value: &Uint8Array, options: &JsValue) -> Result<Promise, JsValue>;
}

pub struct Kv(pub Namespace);

async fn settled(call: Result<Promise, JsValue>) -> Result<JsValue, StoreError> {
    async { JsFuture::from(call?).await }.await.map_err(|error| StoreError(message(&error)))
}

/// Ibid writes no longer row, and one that something else wrote must not fill the instance's memory.
fn row(value: JsValue) -> Option<String> {
    value.dyn_ref::<JsString>().filter(|text| text.length() as usize <= 2 * LARGEST_VALUE).map(String::from)
}

#[async_trait(?Send)]
impl KeyValue for Kv {
    async fn get(&self, keys: &[&str]) -> Result<Vec<Option<String>>, StoreError> {
        if let [key] = keys {
            return Ok(vec![row(settled(self.0.get(&(*key).into())).await?)]);
        }
        let found = settled(self.0.get(&keys.iter().copied().map(JsValue::from).collect::<Array>())).await?;
        let found: Map = found.dyn_into().map_err(|_| StoreError("a reply of the wrong shape".to_owned()))?;
        Ok(keys.iter().map(|key| row(found.get(&(*key).into()))).collect())
    }

    fn put(&self, key: &str, value: &str, ttl: Duration) -> LocalBoxFuture<'static, Result<(), StoreError>> {
        let (namespace, key, value) = (self.0.clone(), key.to_owned(), Uint8Array::from(value.as_bytes()));
        let options = object(&[("expirationTtl", ttl.as_secs_f64().floor().into())]);
        let write = async move {
            let outcome = settled(namespace.put(&key, &value, &options)).await;
            sandbox::release(&value);
            outcome.map(drop)
        };
        write.boxed_local()
    }
}
