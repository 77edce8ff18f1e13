//! The Rust side of `traps.js`, which fails the open calls when this instance traps.

use wasm_bindgen::prelude::*;
use worker::js_sys::{Function, Uint8Array};
use worker::web_sys::WritableStreamDefaultWriter;

#[wasm_bindgen(js_namespace = ibidTraps)]
extern "C" {
    fn trapped();
    #[wasm_bindgen(js_name = guardStream)]
    fn guard_stream(writer: &WritableStreamDefaultWriter, last_words: &Uint8Array) -> Function;
}

/// Replaces the `worker` crate's handler, after which a timer of the old instance could call into the new one.
pub fn watch() {
    wasm_bindgen::handler::set_on_abort(trapped);
}

/// Until this is dropped, a trap ends the stream with its last words.
pub struct StreamGuard(Function);

impl StreamGuard {
    pub fn new(writer: &WritableStreamDefaultWriter, last_words: &str) -> Self {
        Self(guard_stream(writer, &last_words.as_bytes().into()))
    }
}

impl Drop for StreamGuard {
    fn drop(&mut self) {
        let _ = self.0.call0(&JsValue::UNDEFINED);
    }
}
