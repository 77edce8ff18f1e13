//! Web search, page reading and cited deep research for AI agents.

pub mod evidence;
pub mod extract;
