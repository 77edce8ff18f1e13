//! MCP over stateless Streamable HTTP, in both eras: with `initialize`, and from 2026-07-28 without.

mod envelope;
mod methods;
mod resources;
mod tasks;
mod transport;

pub use transport::{Session, serve};
