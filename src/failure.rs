//! The one error type that reaches a caller.

use serde::{Deserialize, Serialize};

/// Something went wrong. The text names the cause and the next step, and holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct Failure(pub String);

/// Builds a [`Failure`] the way `format!` builds a string.
macro_rules! failure {
    ($($words:tt)*) => { $crate::failure::Failure(format!($($words)*)) };
}
pub(crate) use failure;
