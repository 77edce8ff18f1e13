//! Boosted decision trees, evaluated straight from the bytes that `scripts/refit` writes.

use crate::extract::html::page::at;

const DEPTH: usize = 6;
/// A complete tree: 64 (feature, threshold) pairs in heap order, the first unused, then 64 leaves as
/// little-endian `i16`.
const TREE_BYTES: usize = 4 << DEPTH;
/// A leaf of this value adds one to the log-odds.
const LEAF_UNIT: f32 = 2048.0;
/// Rows that descend a tree together, so that the processor can overlap their loads.
const LANES: usize = 4;

/// A block's features. Any byte is a valid index, which spares the inner loop its bounds checks.
pub type Row = [u8; 256];

/// Two forests. The second sees what the first made of the blocks around each block.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    pub first: Forest<'a>,
    pub second: Forest<'a>,
}

impl Model<'static> {
    pub const FITTED: Self = Self {
        first: Forest(include_bytes!("first.forest")),
        second: Forest(include_bytes!("second.forest")),
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Forest<'a>(pub &'a [u8]);

impl Forest<'_> {
    /// For each row, the probability that its block is main content.
    pub fn predict(self, rows: &[Row]) -> Vec<f32> {
        let (groups, rest) = rows.as_chunks::<LANES>();
        let grouped = groups.iter().flat_map(|group| self.sum_leaves(group));
        let single = rest.iter().flat_map(|row| self.sum_leaves(std::array::from_ref(row)));
        grouped.chain(single).map(|sum| 1.0 / (1.0 + (-(sum as f32) / LEAF_UNIT).exp())).collect()
    }

    fn sum_leaves<const N: usize>(self, rows: &[Row; N]) -> [i32; N] {
        let mut sums = [0; N];
        for tree in self.0.as_chunks::<TREE_BYTES>().0 {
            let mut positions = [1; N];
            for _ in 0..DEPTH {
                for (position, row) in positions.iter_mut().zip(rows) {
                    let (feature, threshold) = (at(tree, *position * 2), at(tree, *position * 2 + 1));
                    *position = *position * 2 + usize::from(at(row, feature.into()) > threshold);
                }
            }
            for (sum, position) in sums.iter_mut().zip(positions) {
                *sum += i32::from(i16::from_le_bytes([at(tree, position * 2), at(tree, position * 2 + 1)]));
            }
        }
        sums
    }
}

/// Fills a row, squeezing each feature into a byte.
pub struct Features<'a>(std::slice::IterMut<'a, u8>);

impl<'a> Features<'a> {
    pub fn new(slots: &'a mut [u8]) -> Self {
        Self(slots.iter_mut())
    }

    pub fn byte(&mut self, value: u8) {
        debug_assert!(self.0.len() > 0, "more features than slots");
        if let Some(slot) = self.0.next() {
            *slot = value;
        }
    }

    pub fn flag(&mut self, value: bool) {
        self.byte(value.into());
    }

    pub fn count(&mut self, value: u32) {
        self.byte(logarithm(value));
    }

    /// How far `index` lies before (below 128) or after (above 128) `origin`.
    pub fn offset(&mut self, index: u32, origin: u32) {
        let distance = logarithm(index.abs_diff(origin)) / 2;
        self.byte(if index < origin { 128 - distance } else { 128u8.saturating_add(distance) });
    }

    pub fn share(&mut self, part: u32, whole: u32) {
        self.byte(share(part, whole));
    }

    pub fn fraction(&mut self, value: f32) {
        self.byte((value * 255.0) as u8);
    }
}

pub fn share(part: u32, whole: u32) -> u8 {
    (part as f32 * 255.0 / whole.max(1) as f32) as u8
}

/// Eight steps to each doubling, read off the bits of a float.
fn logarithm(value: u32) -> u8 {
    (((value as f32 + 1.0).to_bits() >> 20) - (127 << 3)).min(255) as u8
}
