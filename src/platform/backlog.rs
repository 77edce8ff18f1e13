//! Bounds the bytes of pages that this isolate is downloading, since all its requests share 128 MB.

use std::cell::Cell;
use std::time::Duration;

use worker::Delay;

const MOST_BYTES: usize = 24 << 20;
/// An ordinary page never waits.
const SMALL_BODY: usize = 1 << 20;
/// Requests cannot wake each other in a Worker, so a waiting one looks again.
const LOOK_AGAIN: Duration = Duration::from_millis(25);
/// A request that the runtime kills never gives its share back, and must not stop the others for good.
const MOST_LOOKS: u32 = 400;

thread_local! {
    static TOTAL: Cell<usize> = const { Cell::new(0) };
    /// One download goes on regardless, or all could wait for each other.
    static HAS_LEADER: Cell<bool> = const { Cell::new(false) };
}

/// One download's bytes, which count until it is dropped.
#[derive(Default)]
pub struct Share {
    pub bytes: usize,
    leads: bool,
    looks: u32,
}

impl Share {
    /// Counts `bytes`, and waits until there is room for more.
    pub async fn grow(&mut self, bytes: usize) {
        self.bytes += bytes;
        TOTAL.set(TOTAL.get() + bytes);
        while self.bytes > SMALL_BODY && TOTAL.get() > MOST_BYTES && !self.leads && self.looks < MOST_LOOKS {
            self.leads = !HAS_LEADER.replace(true);
            self.looks += 1;
            Delay::from(LOOK_AGAIN).await;
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        TOTAL.set(TOTAL.get() - self.bytes);
        HAS_LEADER.set(HAS_LEADER.get() && !self.leads);
    }
}
