//! Reading pages: the address guard, fetching, the page cache, and many pages under one deadline.

mod batch;
mod fetch;
pub mod guard;
mod page;

pub use batch::{Batch, Patience};
pub use page::{Page, cached_pages, read_page};
