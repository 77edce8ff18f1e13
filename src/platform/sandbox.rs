//! Parsing in a second instance of this module, where a panic or a failed allocation ends one page and nothing else.
//!
//! `parse` runs in the main instance. The `extern "C"` functions run in the sandbox, called by `sandbox.js`.

use std::cell::RefCell;

use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use worker::js_sys::{Array, Uint8Array};

use crate::extract::{self, Document, Source, Unreadable};
use crate::ports::Parsed;

// `entry.js` puts this object in the global scope, where Durable Objects find it too.
#[wasm_bindgen]
extern "C" {
    /// Returns views of the two outputs, which are valid until the next call; nothing after a trap.
    #[wasm_bindgen(js_namespace = ibidSandbox, js_name = run)]
    fn run_in_sandbox(label: &[u8], chunks: &Array) -> Option<Array>;

    #[wasm_bindgen(js_namespace = ibidSandbox, js_name = bytes)]
    fn sandbox_bytes() -> f64;
}

pub fn parse(url: &str, content_type: &str, chunks: &Array) -> Parsed {
    let crashed =
        || Unreadable::Damaged("its parser crashed, or ran past the memory limit of 80 MiB".to_owned());
    let outputs = run_in_sandbox(format!("{url}\n{content_type}").as_bytes(), chunks).ok_or_else(crashed)?;
    let output = |index| outputs.get(index).unchecked_into::<Uint8Array>().to_vec();
    let document = serde_json::from_slice::<Parsed>(&output(0)).map_err(|_| crashed())??;
    Ok(Document { text: String::from_utf8(output(1)).map_err(|_| crashed())?, ..document })
}

/// Bytes of memory in each instance.
pub fn memory() -> Value {
    json!({ "main": core::arch::wasm32::memory_size::<0>() << 16, "sandbox": sandbox_bytes() as u64 })
}

#[derive(Default)]
struct Exchange {
    input: Vec<u8>,
    /// The outcome as JSON, and beside it the text, which is too long to be worth escaping.
    outputs: [Vec<u8>; 2],
    /// The address and length of each output.
    directory: [usize; 4],
}

thread_local! {
    static EXCHANGE: RefCell<Exchange> = RefCell::default();
}

/// Makes room for the input: a label, then the body.
#[unsafe(no_mangle)]
extern "C" fn sandbox_input(length: usize) -> *mut u8 {
    EXCHANGE.with_borrow_mut(|exchange| {
        *exchange = Exchange::default();
        exchange.input = vec![0; length];
        exchange.input.as_mut_ptr()
    })
}

/// Parses the input, and returns the address of the directory.
#[unsafe(no_mangle)]
extern "C" fn sandbox_parse(label_length: usize) -> *const usize {
    EXCHANGE.with_borrow_mut(|exchange| {
        let input = std::mem::take(&mut exchange.input);
        let (label, bytes) = input.split_at_checked(label_length).unwrap_or_default();
        let (url, content_type) =
            str::from_utf8(label).ok().and_then(|label| label.split_once('\n')).unwrap_or_default();
        let mut parsed = extract::extract(Source { url, content_type, bytes });
        let text = parsed.as_mut().map(|document| std::mem::take(&mut document.text)).unwrap_or_default();
        exchange.outputs = [serde_json::to_vec(&parsed).unwrap_or_default(), text.into_bytes()];
        let [outcome, text] = &exchange.outputs;
        exchange.directory = [outcome.as_ptr().addr(), outcome.len(), text.as_ptr().addr(), text.len()];
        exchange.directory.as_ptr()
    })
}
