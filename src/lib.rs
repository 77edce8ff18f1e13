//! Web search, page reading and cited deep research for AI agents.

pub mod extract;
