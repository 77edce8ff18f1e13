//! What the weights are fitted on. It is built for the fitting tool and the tests alone.

use std::collections::BTreeSet;

use super::inputs::NOTED;
use super::lexicon::name_entries;
use super::{FeatureRow, Layout, Weights};
use crate::extract::html::parse::parse;

pub use super::wording::WORD_BUCKETS;
pub use crate::extract::html::names::NAME_BUCKETS;

/// For each block, the entries of the lexicon that bear on it.
pub fn entries(html: &str) -> Vec<Vec<usize>> {
    let page = parse(html);
    let layout = Layout::of(&page);
    let entries = page.blocks.iter().enumerate().map(|(index, block)| {
        let names = page.ancestors(block.node).flat_map(|(_, node)| name_entries(&layout, &node));
        layout.wordings.words(index).iter().map(|&word| word.into()).chain(names).collect()
    });
    entries.collect()
}

/// The features that the forests are fitted on. `weights.second` is not used.
pub fn rows(html: &str, weights: Weights) -> Vec<FeatureRow> {
    super::rows(&Layout::of(&parse(html)), weights).0
}

/// The text of `fitted/inputs.txt`: where a sample's words fall in the lexicon, then each slot's feature.
pub fn inputs() -> String {
    let sample = "<p class='story-lead mainText'>Rivers flooded the town<p id=footer>Реки вышли 河水泛滥";
    NOTED.set(Some(BTreeSet::new()));
    rows(sample, Weights::FITTED);
    let features: String = NOTED.take().into_iter().flatten().map(|(_, name)| name).collect();
    format!("lexicon of {WORD_BUCKETS} words and {NAME_BUCKETS} names: {:?}{features}\n", entries(sample))
}

#[test]
fn the_weights_were_fitted_on_these_inputs() {
    let (inputs, fitted) = (inputs(), include_str!("fitted/inputs.txt"));
    for (now, then) in inputs.split('\n').zip(fitted.split('\n')) {
        assert_eq!(now, then, "the extractor's inputs have changed: run scripts/refit");
        let names: Vec<_> = now.split(' ').skip_while(|word| !word.ends_with(':')).collect();
        assert_eq!(BTreeSet::from_iter(&names).len(), names.len(), "a name is used twice in {now}");
    }
}
