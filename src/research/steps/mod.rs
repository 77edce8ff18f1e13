//! A job's steps, and what they share.

pub mod confidence;
pub mod gather;
mod listing;
pub mod notes;
pub mod outline;
pub mod plan;
mod questions;
pub mod review;
mod shortlist;
pub mod write;

pub use outline::target_words;
pub use plan::holds_password;
