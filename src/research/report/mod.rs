//! A record as a report.

mod evidence;
mod json;
mod labels;
mod text;

pub use json::summary_json;
pub use labels::Labels;
pub use text::{Layout, MOST_GAPS, Report, cited_in};
