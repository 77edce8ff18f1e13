//! Boosted decision trees, evaluated straight from the bytes that `scripts/refit` writes.

use std::array::from_mut;
use std::slice::IterMut;

use crate::extract::html::page::at;

const DEPTH: usize = 6;
/// A complete tree: 64 (feature, threshold) pairs in heap order, the first unused, then 64 leaves as
/// little-endian `i16`.
const TREE_BYTES: usize = 4 << DEPTH;
/// A leaf of this value adds one to the log-odds.
const LEAF_UNIT: f32 = 2048.0;
/// Rows that descend a tree together, so that the processor can overlap their loads.
const LANES: usize = 4;
const ROUND_TREES: usize = 8;
/// Log-odds below which a block is given up.
const HOPELESS: f32 = -2.7;

/// A block's features. Any byte is a valid index, which spares the inner loop its bounds checks.
pub type Row = [u8; 256];

#[derive(Clone, Copy, Debug)]
pub struct Forest<'a>(pub &'a [u8]);

impl Forest<'_> {
    /// For each row, the probability that its block is main content.
    ///
    /// Most blocks are plainly menus, so a row leaves as soon as the trees so far all but rule it out.
    pub fn predict(self, rows: &[Row]) -> Vec<f32> {
        let mut sums = vec![0; rows.len()];
        let mut open: Vec<(&Row, &mut i32)> = rows.iter().zip(&mut sums).collect();
        for round in self.0.as_chunks::<TREE_BYTES>().0.chunks(ROUND_TREES) {
            let (groups, rest) = open.as_chunks_mut::<LANES>();
            groups.iter_mut().for_each(|group| add_leaves(round, group));
            rest.iter_mut().for_each(|row| add_leaves(round, from_mut(row)));

            open.retain(|(_, sum)| **sum as f32 > HOPELESS * LEAF_UNIT);
        }
        sums.into_iter().map(|sum| 1.0 / (1.0 + (-(sum as f32) / LEAF_UNIT).exp())).collect()
    }
}

fn add_leaves<const N: usize>(trees: &[[u8; TREE_BYTES]], rows: &mut [(&Row, &mut i32); N]) {
    for tree in trees {
        let mut positions = [1; N];
        for _ in 0..DEPTH {
            for (position, (row, _)) in positions.iter_mut().zip(&*rows) {
                let (feature, threshold) = (at(tree, *position * 2), at(tree, *position * 2 + 1));
                *position = *position * 2 + usize::from(at(*row, feature.into()) > threshold);
            }
        }
        for ((_, sum), position) in rows.iter_mut().zip(positions) {
            **sum += i32::from(i16::from_le_bytes([at(tree, position * 2), at(tree, position * 2 + 1)]));
        }
    }
}

/// Fills a row, squeezing each feature into a byte.
pub struct Features<'a>(IterMut<'a, u8>);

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

    pub fn signed(&mut self, value: i32) {
        self.byte((value + 128).clamp(0, 255) as u8);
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
