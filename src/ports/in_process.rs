//! Ports for a caller's own process, which has no sandbox and no database.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::{Buffer, Parser, Store, StoreError, task};

/// A [`Parser`] in the caller's own process, with no sandbox.
pub struct Unguarded;

#[derive(Default)]
struct Bytes {
    held: Vec<u8>,
    written: Vec<Vec<u8>>,
}

impl Parser for Unguarded {
    fn buffer(&self) -> Box<dyn Buffer> {
        Box::<Bytes>::default()
    }
}

impl Buffer for Bytes {
    fn push(&mut self, bytes: &[u8]) {
        self.held.extend(bytes);
    }

    fn read(&self, range: Range<usize>) -> Vec<u8> {
        self.held.get(range).unwrap_or_default().to_vec()
    }

    fn discard(&mut self, count: usize) {
        self.held.drain(..count.min(self.held.len()));
    }

    fn run(&mut self, task: &[u8], input: usize) -> Option<(Vec<u8>, usize)> {
        let answer;
        (answer, self.written) = task::perform(task, self.held.get(..input)?)?;
        Some((answer, self.written.iter().map(Vec::len).sum()))
    }

    fn push_written(&mut self) {
        self.written.drain(..).for_each(|piece| self.held.extend(piece));
    }
}

/// A [`Store`] for a job that need not outlive the process.
#[derive(Debug, Default)]
pub struct MemoryStore(RefCell<BTreeMap<String, String>>);

impl Store for MemoryStore {
    fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        Ok(self.0.borrow().get(key).cloned())
    }

    fn put(&self, key: &str, value: &str) -> Result<(), StoreError> {
        self.0.borrow_mut().insert(key.to_owned(), value.to_owned());
        Ok(())
    }

    fn list(&self, prefix: &str, skip: usize, limit: usize) -> Result<Vec<String>, StoreError> {
        let rows = self.0.borrow();
        let matching = rows.range(prefix.to_owned()..).take_while(|(key, _)| key.starts_with(prefix));
        Ok(matching.skip(skip).take(limit).map(|(_, value)| value.clone()).collect())
    }

    fn remove(&self, prefix: &str) -> Result<(), StoreError> {
        self.0.borrow_mut().retain(|key, _| !key.starts_with(prefix));
        Ok(())
    }
}
