//! Counts work before it is done, because a Worker's clock stands still while it computes.
//!
//! Time is in nanoseconds of release wasm, memory in bytes. The prices were measured on the worst input of each kind.

use std::cell::Cell;
use std::ops::{Add, Mul};

const TIME: u64 = 700_000_000;
/// For the file itself and all that is made from it.
const MEMORY: u64 = 46 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub time: u64,
    /// Memory that is held until the range has been read.
    pub kept: u64,
    /// Memory that is held while one page is read.
    pub scratch: u64,
}

impl Cost {
    pub const fn new(time: u64, kept: u64, scratch: u64) -> Self {
        Self { time, kept, scratch }
    }

    pub const fn time(time: u64) -> Self {
        Self::new(time, 0, 0)
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.time + other.time, self.kept + other.kept, self.scratch + other.scratch)
    }
}

impl Mul<usize> for Cost {
    type Output = Self;

    fn mul(self, count: usize) -> Self {
        let count = count as u64;
        Self::new(self.time * count, self.kept * count, self.scratch * count)
    }
}

/// Once it has refused a cost it refuses every other, so a caller may check at the end of its job.
#[derive(Debug, Default)]
pub struct Allowance {
    used: Cell<Cost>,
    most_scratch: Cell<u64>,
    is_spent: Cell<bool>,
}

impl Allowance {
    pub fn for_file(length: usize) -> Self {
        Self { used: Cost::new(0, length as u64, 0).into(), ..Self::default() }
    }

    /// Returns whether the work may be done.
    pub fn spend(&self, cost: Cost) -> bool {
        let used = self.used.get() + cost;
        self.used.set(used);
        self.most_scratch.update(|most| most.max(used.scratch));
        self.require(used.time <= TIME && used.kept + self.most_scratch.get() <= MEMORY)
    }

    /// Ends the reading unless something is within a limit of its own.
    pub fn require(&self, is_within_limit: bool) -> bool {
        self.is_spent.update(|is_spent| is_spent || !is_within_limit);
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.is_spent.get()
    }

    /// The longest buffer that may be filled and dropped again. While it grows it takes three times its length.
    pub fn buffer_limit(&self) -> usize {
        (MEMORY.saturating_sub(self.used.get().kept) / 3) as usize
    }

    /// Runs `work`, and gives back the scratch memory that it spent.
    pub fn scoped<T>(&self, work: impl FnOnce() -> T) -> T {
        let scratch = self.used.get().scratch;
        let result = work();
        self.used.update(|used| Cost { scratch, ..used });
        result
    }
}
