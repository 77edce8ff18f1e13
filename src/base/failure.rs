//! The one error type that reaches a caller.

use serde::{Deserialize, Serialize};

/// What the caller must do about a [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FailureKind {
    /// Change the request.
    Invalid,
    /// Send less.
    TooLarge,
    /// Name another job.
    NotFound,
    /// Show a valid key.
    Unauthenticated,
    /// Ask for something else: a rule or a setting forbids this.
    Forbidden,
    /// Have the server's owner change a setting.
    Misconfigured,
    /// Wait for a quota or a rate limit to pass.
    OverLimit,
    /// Try again later: a service or a site is failing.
    Unavailable,
    /// Try another source.
    Unreadable,
    /// Repeat the work: storage failed, which is no fault of the request or of any service.
    Interrupted,
}

/// Something went wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    /// Names the cause and the next step, in words that suit every way of calling Ibid. It holds no secret.
    pub message: String,
}

impl Failure {
    /// The same failure, after words that say where it arose.
    pub(crate) fn after(self, words: &str) -> Self {
        Self { message: format!("{words} {self}"), ..self }
    }

    pub(crate) fn followed_by(self, words: &str) -> Self {
        Self { message: format!("{self} {words}"), ..self }
    }
}

/// Builds a [`Failure`] from its kind and the arguments of `format!`.
macro_rules! failure {
    ($kind:ident, $($words:tt)*) => {
        $crate::base::Failure { kind: $crate::base::FailureKind::$kind, message: format!($($words)*) }
    };
}

pub(crate) use failure;
