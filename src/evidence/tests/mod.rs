//! Tests of the public interface.

mod citations;
mod figures;
mod paging;
mod properties;
mod ranking;
mod tokens;
