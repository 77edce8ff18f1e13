//! One step's view of its job. Any step may be cut off and run again: each one looks at the record
//! for what is left to do, and saves every search, page and model reply as it arrives.

use std::rc::Rc;

use super::record::Record;
use crate::base::Failure;
use crate::jobs::Runner;
use crate::runtime::Context;

pub struct Step {
    pub cx: Rc<Context>,
    pub runner: Rc<Runner<Record>>,
}

impl Drop for Step {
    fn drop(&mut self) {
        self.cx.abandon();
    }
}

impl Step {
    pub fn read<T>(&self, look: impl FnOnce(&Record) -> T) -> Result<T, Failure> {
        self.runner.read(look)
    }

    /// Saves progress.
    pub fn save<T>(&self, change: impl FnOnce(&mut Record) -> T) -> Result<T, Failure> {
        self.runner.update(|record| {
            record.state.attempts = 0;
            change(record)
        })
    }
}
