//! Stand-ins for the ports, on virtual time.

mod objects;
mod web;

use std::time::Duration;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use tokio::time::Instant;

use crate::ports::Clock;
use crate::search::provider_settings;
use crate::settings::Settings;

pub use objects::World;

pub fn settings(values: &[(&str, &str)]) -> Settings {
    let value_of = |name: &str| values.iter().find(|(set, _)| *set == name).map(|it| it.1.to_owned());
    Settings::read(&value_of, &provider_settings())
}

/// Needs a test with `start_paused`.
pub struct VirtualClock(Instant);

impl Default for VirtualClock {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Clock for VirtualClock {
    fn now(&self) -> Duration {
        Duration::from_secs(1_800_000_000) + self.0.elapsed()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        tokio::time::sleep(duration).boxed_local()
    }
}
