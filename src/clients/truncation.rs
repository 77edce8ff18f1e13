//! Tells from a server's count of a prompt whether it dropped part of it, as Ollama does without a word.
//!
//! A low count proves nothing, since tokenizers differ and some servers leave out what they had cached.
//! So a low count is tested with a shorter prompt: only a server that cut the first counts a larger share of it.

/// No server's context is smaller.
const SMALLEST_WINDOW: u64 = 1000;
const SMALLEST_DEFAULT_WINDOW: u64 = 2048;
/// Below this share of the estimate, a count is worth testing.
const LOW: f64 = 0.7;
/// How much larger a share of the shorter prompt proves a cut; less is needed after a telltale count.
const PROOF: f64 = 1.25;
const PROOF_AFTER_TELLTALE: f64 = 1.05;

/// The tokens of one prompt.
#[derive(Clone, Copy)]
pub struct Count {
    pub estimated: u64,
    /// The part of the estimate that is English whatever the data's language.
    pub instructions: u64,
    pub reported: u64,
}

/// How much of a prompt a server reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Window {
    pub estimated: u64,
    pub reported: u64,
}

impl Count {
    pub fn is_suspect(self, undercounts: bool) -> bool {
        let is_low = self.reported >= SMALLEST_WINDOW && (self.reported as f64) < LOW * self.estimated as f64;
        self.is_telltale() || is_low && !undercounts
    }

    /// Ollama cuts a prompt to its context or to half of it, give or take a few tokens.
    fn is_telltale(self) -> bool {
        let near = self.reported.saturating_sub(3)..=self.reported.saturating_add(1);
        near.into_iter().any(|size| size >= SMALLEST_DEFAULT_WINDOW && size.is_power_of_two())
    }

    fn share_of_data(self) -> f64 {
        self.reported.saturating_sub(self.instructions) as f64
            / self.estimated.saturating_sub(self.instructions).max(1) as f64
    }

    /// The server's window, if the count of a `shorter` prompt shows that this one was cut.
    pub fn window(self, shorter: Self) -> Option<Window> {
        let proof = if self.is_telltale() { PROOF_AFTER_TELLTALE } else { PROOF };
        let estimated =
            self.reported.saturating_mul(shorter.estimated) / shorter.reported.max(shorter.estimated).max(1);
        (shorter.share_of_data() > proof * self.share_of_data())
            .then_some(Window { estimated, reported: self.reported })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The window that is found when `server` counts a prompt of `estimated` tokens.
    fn found(estimated: u64, server: impl Fn(u64) -> u64) -> Option<u64> {
        let count = |estimated| Count { estimated, instructions: 350, reported: server(estimated) };
        let first = Some(count(estimated)).filter(|first| first.is_suspect(false))?;
        Some(first.window(count(first.reported.min(estimated) * 3 / 4))?.estimated)
    }

    #[test]
    fn a_cut_is_found_whatever_the_tokenizer() {
        assert_eq!(found(8900, |tokens| tokens.min(4096)), Some(4096));
        assert_eq!(found(4500, |tokens| tokens.min(4095)), Some(4095));
        assert_eq!(found(8900, |tokens| tokens.min(3000)), Some(3000));
        assert_eq!(found(4200, |tokens| if tokens > 4096 { 2050 } else { tokens }), Some(2050));
        assert_eq!(found(3600, |tokens| (tokens * 5 / 4).min(4096)), Some(3276));
    }

    #[test]
    fn other_tokenizers_and_caches_raise_no_alarm() {
        for estimated in 400..12_000 {
            for percent in [40, 60, 75, 100, 140] {
                assert_eq!(found(estimated, |tokens| tokens * percent.min(100) / 100), None);
                assert_eq!(found(estimated, |tokens| 350 + (tokens - 350) * percent / 100), None);
            }
            for cached in [350, 1024, 5000] {
                assert_eq!(found(estimated, |tokens| tokens.saturating_sub(cached)), None);
            }
        }
    }
}
