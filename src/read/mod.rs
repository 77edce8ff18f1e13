//! Reading pages: the address guard, fetching, the page cache, and many pages under one deadline.

mod batch;
mod browser;
mod cookies;
mod fetch;
pub mod guard;
mod page;
mod parse;
mod sites;
pub mod stored;
mod visit;

pub use batch::{Batch, Patience};
pub use fetch::read_page;
pub use page::Page;
