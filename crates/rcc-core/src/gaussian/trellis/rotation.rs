//! A shared random rotation: three rounds of random signs and a Walsh-Hadamard transform.
//!
//! The transforms are not normalised, so a rotation of n values multiplies their norm by n^(3/2).

use crate::random::Stream;
use crate::simd::{Tier, dispatch};

const ROUNDS: usize = 3;

/// The signs of a rotation, 32 to a word.
pub(super) struct Rotation {
    tier: Tier,
    signs: Vec<u32>,
}

impl Rotation {
    /// A rotation of `size` values. The size is a power of two, and at least 64.
    pub fn new(tier: Tier, shared: &mut Stream, size: usize) -> Self {
        let signs = (0..ROUNDS * size / 32).map(|_| shared.word()).collect();
        Self { tier, signs }
    }

    pub fn forward(&self, values: &mut [f32]) {
        for signs in self.signs.chunks(values.len() / 32) {
            self.flip(signs, values);
            self.transform(values);
        }
    }

    pub fn backward(&self, values: &mut [f32]) {
        for signs in self.signs.rchunks(values.len() / 32) {
            self.transform(values);
            self.flip(signs, values);
        }
    }

    fn flip(&self, signs: &[u32], values: &mut [f32]) {
        dispatch!(self.tier, flip(signs, values));
    }

    fn transform(&self, values: &mut [f32]) {
        dispatch!(self.tier, butterflies(values, 1), _simd => blocked(values));
    }
}

#[inline(always)]
fn flip(signs: &[u32], values: &mut [f32]) {
    for (values, signs) in values.as_chunks_mut::<32>().0.iter_mut().zip(signs) {
        for (i, value) in values.iter_mut().enumerate() {
            *value = f32::from_bits(value.to_bits() ^ u32::from(signs & 1 << i != 0) << 31);
        }
    }
}

/// The passes of the transform from `stride` up. From 1, this is the reference.
#[inline(always)]
fn butterflies(values: &mut [f32], mut stride: usize) {
    while stride < values.len() {
        for pair in values.chunks_exact_mut(2 * stride) {
            let (low, high) = pair.split_at_mut(stride);
            for (low, high) in low.iter_mut().zip(high) {
                (*low, *high) = (*low + *high, *low - *high);
            }
        }
        stride *= 2;
    }
}

/// The same sums as [`butterflies`], arranged for vectors and for the first-level cache.
#[inline(always)]
fn blocked(values: &mut [f32]) {
    const BLOCK: usize = 4096;
    for block in values.chunks_mut(BLOCK) {
        for row in block.as_chunks_mut().0 {
            *row = within::<8>(within::<4>(within::<2>(within::<1>(*row))));
        }
        double_butterflies(block, 16);
    }
    double_butterflies(values, BLOCK);
}

/// One pass whose pairs lie within a vector.
#[inline(always)]
fn within<const STRIDE: usize>(row: [f32; 16]) -> [f32; 16] {
    let mut out = row;
    for (i, out) in out.iter_mut().enumerate() {
        let sign = u32::from(i & STRIDE != 0) << 31;
        *out = row[i ^ STRIDE] + f32::from_bits(out.to_bits() ^ sign);
    }
    out
}

/// Two passes for each trip through memory.
#[inline(always)]
fn double_butterflies(values: &mut [f32], mut stride: usize) {
    while 4 * stride <= values.len() {
        for group in values.chunks_exact_mut(4 * stride) {
            let (low, high) = group.as_chunks_mut::<16>().0.split_at_mut(stride / 8);
            let (a, b) = low.split_at_mut(stride / 16);
            let (c, d) = high.split_at_mut(stride / 16);
            for ((a, b), (c, d)) in a.iter_mut().zip(b).zip(c.iter_mut().zip(d)) {
                let ((sum_ab, gap_ab), (sum_cd, gap_cd)) = (butterfly(*a, *b), butterfly(*c, *d));
                (*a, *c) = butterfly(sum_ab, sum_cd);
                (*b, *d) = butterfly(gap_ab, gap_cd);
            }
        }
        stride *= 4;
    }
    butterflies(values, stride);
}

#[inline(always)]
fn butterfly(mut a: [f32; 16], mut b: [f32; 16]) -> ([f32; 16], [f32; 16]) {
    for (a, b) in a.iter_mut().zip(&mut b) {
        (*a, *b) = (*a + *b, *a - *b);
    }
    (a, b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Key, Purpose};

    fn rotated(tier: Tier, size: usize) -> (Rotation, Vec<f32>, Vec<f32>) {
        let mut stream = Key::new(1).stream(Purpose::Rotation);
        let values: Vec<_> = (0..size).map(|_| stream.normal() as f32).collect();
        let rotation = Rotation::new(tier, &mut stream, size);
        let mut rotated = values.clone();
        rotation.forward(&mut rotated);
        (rotation, values, rotated)
    }

    #[test]
    fn every_tier_gives_the_bits_of_the_reference() {
        for size in (6..=15).map(|power| 1 << power) {
            let expected = rotated(Tier::Scalar, size).2;
            for tier in Tier::available() {
                assert!(rotated(tier, size).2 == expected, "{size} {}", tier.name());
            }
        }
    }

    #[test]
    fn backward_undoes_forward() {
        let (rotation, values, mut rotated) = rotated(Tier::best(), 512);
        rotation.backward(&mut rotated);
        for (value, back) in values.iter().zip(rotated) {
            assert!((back / 512f32.powi(3) - value).abs() < 1e-5);
        }
    }
}
