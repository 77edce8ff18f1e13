//! A key's open browser sessions, as its account lists them.

use serde::{Deserialize, Serialize};

use super::objects::{load, save};
use crate::base::Failure;
use crate::ports::Store;

const ROW: &str = "sessions";
/// For one key. The oldest ends first.
const MOST_SESSIONS: usize = 100;

/// Each answers with whether the session was open.
#[derive(Serialize, Deserialize)]
pub enum SessionCall {
    BeginSession(String),
    FindSession(String),
    SignOut(String),
}

impl SessionCall {
    pub fn apply(self, store: &dyn Store) -> Result<bool, Failure> {
        let mut open: Vec<String> = load(store, ROW)?.unwrap_or_default();
        let (Self::BeginSession(id) | Self::FindSession(id) | Self::SignOut(id)) = &self;
        let was_open = open.contains(id);
        match self {
            Self::FindSession(_) => return Ok(was_open),
            Self::BeginSession(id) => open.insert(0, id),
            Self::SignOut(id) => open.retain(|other| *other != id),
        }
        open.truncate(MOST_SESSIONS);
        save(store, ROW, &open)?;
        Ok(was_open)
    }
}
