//! Web search, page reading and cited deep research for AI agents.
//!
//! Built for wasm32, this crate is a Cloudflare Worker that serves MCP. Anywhere else it is a library:
//! implement [`Http`] and [`Clock`], and call [`Ibid`]. `examples/native.rs` does so with `reqwest`.

// Only the Worker reaches the serving half of the crate. The wasm32 lint run still finds dead code there.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, unused_imports))]

mod access;
mod cache;
mod context;
mod crawl;
mod domain;
mod evidence;
mod extract;
mod failure;
mod fence;
mod host;
mod json;
mod ledger;
mod library;
mod mcp;
mod memory;
mod meter;
mod objects;
mod outgoing;
#[cfg(target_arch = "wasm32")]
mod platform;
mod ports;
mod prompts;
mod research;
mod room;
mod seal;
mod search;
mod server;
mod services;
mod settings;
mod spend;
mod spool;
mod task;
#[cfg(test)]
mod testing;
mod text;
mod tools;
mod web;

#[cfg(feature = "refit")]
pub use extract::refit;
pub use extract::{Document, PageRange, Source, Unreadable, Wall};
pub use failure::Failure;
pub use library::{Ibid, MemoryStore, Research};
pub use meter::Usage;
pub use ports::{Body, Clock, Http, HttpError, Request, Response, Store, StoreError};
pub use research::Status;
pub use search::{Finding, Findings, Mode, Provider, Unread};
