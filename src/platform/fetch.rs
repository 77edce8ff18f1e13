//! `Http` on the runtime's `fetch`.

use async_trait::async_trait;
use http::header::{HeaderMap, HeaderValue, SET_COOKIE};
use wasm_bindgen::prelude::*;
use worker::js_sys::{self, Array, Promise, Uint8Array};
use worker::wasm_bindgen_futures::JsFuture;
use worker::web_sys::{self, AbortController, ReadableStream};

use super::{headers, message, object, sandbox};
use crate::ports::{Body, Http, HttpError, LARGEST_CHUNK, Request, Response};

/// A few events of a streamed reply, so that its reader can tell a slow stream from a silent one.
const LEAST_CHUNK: u32 = 2 << 10;
/// For a service's reply, for which nobody reserves room.
const SMALL_CHUNK: u32 = 16 << 10;
const READ_HEADERS: [&str; 9] = [
    "cache-control",
    "content-disposition",
    "content-length",
    "content-type",
    "link",
    "location",
    "retry-after",
    "x-ratelimit-remaining",
    "x-ratelimit-reset",
];
const MOST_COOKIES: usize = 50;

#[wasm_bindgen]
extern "C" {
    /// The global scope or a service binding.
    type Fetcher;
    #[wasm_bindgen(method, catch)]
    fn fetch(this: &Fetcher, url: &str, init: &JsValue) -> Result<Promise, JsValue>;

    type ReplyHeaders;
    #[wasm_bindgen(method, js_name = getSetCookie)]
    fn cookies(this: &ReplyHeaders) -> Array;

    type ByteStream;
    #[wasm_bindgen(method, catch, js_name = getReader)]
    fn reader(this: &ByteStream, options: &JsValue) -> Result<ByteReader, JsValue>;

    type ByteReader;
    #[wasm_bindgen(method, catch, js_name = readAtLeast)]
    fn read_at_least(this: &ByteReader, bytes: u32, into: &Uint8Array) -> Result<Promise, JsValue>;

    type Read;
    #[wasm_bindgen(method, getter)]
    fn value(this: &Read) -> Option<Uint8Array>;
}

pub struct Fetch {
    /// Local runtimes bind a network that refuses private addresses. Cloudflare's own does that anyway.
    pub public_network: Option<JsValue>,
}

/// Abandons its request when dropped.
pub struct Abort {
    controller: AbortController,
    /// Aborting builds an exception, which is not worth its cost once the body has been read.
    is_over: bool,
}

impl Drop for Abort {
    fn drop(&mut self) {
        if !self.is_over {
            self.controller.abort();
        }
    }
}

fn broken(error: JsValue) -> HttpError {
    match message(&error) {
        said if said.contains("connecting to") && said.ends_with("is not allowed") => HttpError::Private,
        // All that the runtime says of a name that does not resolve.
        said if said.starts_with("internal error") => HttpError::UnknownHost,
        said => HttpError::Connection(said.trim_end_matches('.').to_owned()),
    }
}

/// Cookies are read one by one, since the commas that would join them also stand in their dates.
fn reply_headers(all: &web_sys::Headers) -> HeaderMap {
    let mut read = headers(all, &READ_HEADERS);
    let cookies = all.unchecked_ref::<ReplyHeaders>().cookies();
    for cookie in cookies.iter().take(MOST_COOKIES) {
        if let Some(Ok(cookie)) = cookie.as_string().map(HeaderValue::try_from) {
            read.append(SET_COOKIE, cookie);
        }
    }
    read
}

#[async_trait(?Send)]
impl Http for Fetch {
    async fn send(&self, request: Request) -> Result<Response, HttpError> {
        let abort = Abort { controller: AbortController::new().map_err(broken)?, is_over: false };
        let sent: Vec<_> = request.headers.iter().map(|(name, value)| (*name, value.into())).collect();
        let init = object(&[
            ("method", request.method.as_str().into()),
            ("headers", object(&sent)),
            ("body", request.body.into()),
            ("redirect", "manual".into()),
            ("signal", abort.controller.signal().into()),
        ]);
        let public_network = self.public_network.clone().filter(|_| request.public_only);
        let network: Fetcher = public_network.unwrap_or_else(|| js_sys::global().into()).unchecked_into();
        let pending = network.fetch(request.url.as_str(), &init).map_err(broken)?;
        let response: web_sys::Response = JsFuture::from(pending).await.map_err(broken)?.unchecked_into();
        Ok(Response {
            status: response.status(),
            headers: reply_headers(&response.headers()),
            body: Box::new(Stream::new(response.body(), Some(abort))),
        })
    }
}

pub struct Stream {
    unread: Option<ReadableStream>,
    reader: Option<ByteReader>,
    /// Every read goes into the same memory, which the reader hands back each time.
    spare: Option<Uint8Array>,
    abort: Option<Abort>,
}

impl Stream {
    pub fn new(stream: Option<ReadableStream>, abort: Option<Abort>) -> Self {
        Self { unread: stream, reader: None, spare: None, abort }
    }

    /// Waits for `least` bytes, and gives `most` at most.
    async fn read(&mut self, least: u32, most: u32) -> Result<Option<Vec<u8>>, HttpError> {
        if let Some(stream) = self.unread.take() {
            let options = object(&[("mode", "byob".into())]);
            self.reader = Some(stream.unchecked_ref::<ByteStream>().reader(&options).map_err(broken)?);
        }
        let Some(reader) = &self.reader else { return Ok(None) };
        let spare = self.spare.take().filter(|spare| spare.length() == most);
        let pending =
            reader.read_at_least(least, &spare.unwrap_or_else(|| Uint8Array::new_with_length(most)));
        let read: Read = JsFuture::from(pending.map_err(broken)?).await.map_err(broken)?.unchecked_into();
        let bytes = read.value();
        self.spare = bytes.as_ref().map(|bytes| Uint8Array::new(&bytes.buffer()));
        let bytes = bytes.map(|bytes| bytes.to_vec()).filter(|bytes| !bytes.is_empty());
        if let Some(abort) = &mut self.abort {
            abort.is_over = bytes.is_none();
        }
        Ok(bytes)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.spare.iter().for_each(sandbox::release);
    }
}

#[async_trait(?Send)]
impl Body for Stream {
    async fn chunk(&mut self) -> Result<Option<Vec<u8>>, HttpError> {
        self.read(LEAST_CHUNK, SMALL_CHUNK).await
    }

    async fn large_chunk(&mut self) -> Result<Option<Vec<u8>>, HttpError> {
        self.read(LARGEST_CHUNK as u32, LARGEST_CHUNK as u32).await
    }
}
