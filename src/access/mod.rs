//! Who may call: keys, OAuth grants, browser sessions and origins; and the object that holds each key's account.

mod account;
mod gate;
mod incoming;
pub mod session;
mod sign_in;

pub use account::Account;
pub use gate::{Denial, Gate, LOCKOUT};
pub use incoming::Incoming;
pub use sign_in::{Consent, Grant, SignIn};
