//! Tests of the public interface.

mod paging;
mod ranking;
