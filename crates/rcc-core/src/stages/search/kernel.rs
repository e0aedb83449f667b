//! The two inner loops of the Viterbi search, as a plain reference and on vectors.
//!
//! A state holds the last K bits. Its K - 1 newest are the *middle* of the next section's window.
//! A section correlates to `b[middle]` if the oldest and the incoming bit are equal, else to minus
//! that.

use std::mem::take;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use crate::simd::Lanes;
use crate::stages::hadamard;

/// The metrics of 32 states, aligned for any vector.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Row(pub [i16; 32]);

impl Row {
    #[inline(always)]
    pub fn values(rows: &[Self]) -> &[i16] {
        cast_slice(rows)
    }

    #[inline(always)]
    pub fn values_mut(rows: &mut [Self]) -> &mut [i16] {
        cast_slice_mut(rows)
    }
}

/// A section's branch metrics are the Walsh-Hadamard transform of its values, binned by their masks.
/// What lies in the bins between two calls is the kernel's own affair.
pub(super) trait Kernel: Copy {
    /// Adds values, which are the bits of 16-bit signed integers, to `bins` that start from zero.
    fn bin(self, masks: &[u16], values: &[u16], bins: &mut [Row]);

    /// Makes `bins[middle]` the sum of the values, each negated if its mask and `middle` share an odd
    /// number of bits.
    fn transform(self, bins: &mut [Row]);

    /// Transforms the `bins`, adds, compares and selects, and leaves the bins zero. Bit
    /// `incoming * 2^(K - 1) + middle` of `decisions` is the oldest bit of the survivor, and 0 on a tie.
    fn advance(self, bins: &mut [Row], metrics: &[Row], next: &mut [Row], decisions: &mut [u32]);
}

#[derive(Clone, Copy)]
pub(super) struct Reference;

impl Kernel for Reference {
    fn bin(self, masks: &[u16], values: &[u16], bins: &mut [Row]) {
        let bins = Row::values_mut(bins);
        for (&mask, &value) in masks.iter().zip(values) {
            let bin = usize::from(mask) & (bins.len() - 1);
            bins[bin] = bins[bin].wrapping_add(value as i16);
        }
    }

    fn transform(self, bins: &mut [Row]) {
        hadamard::fused(Row::values_mut(bins), 1, &|a, b| {
            (a.wrapping_add(b), a.wrapping_sub(b))
        });
    }

    fn advance(self, bins: &mut [Row], metrics: &[Row], next: &mut [Row], decisions: &mut [u32]) {
        self.transform(bins);
        let (metrics, next) = (Row::values(metrics), Row::values_mut(next));
        let half = metrics.len() / 2;
        decisions.fill(0);
        for (middle, branch) in Row::values_mut(bins).iter_mut().map(take).enumerate() {
            for (incoming, branch) in [(0, branch), (1, branch.wrapping_neg())] {
                let from_zero = metrics[middle].wrapping_add(branch);
                let from_one = metrics[half + middle].wrapping_sub(branch);
                next[2 * middle + incoming] = from_zero.max(from_one);
                let place = incoming * half + middle;
                decisions[place / 32] |= u32::from(from_one > from_zero) << (place % 32);
            }
        }
    }
}

/// Row i is the transform of a 1 in bin i, so the passes within a vector are never run.
static HADAMARD: [Row; 32] = {
    let (mut rows, mut entry) = ([Row([1; 32]); 32], 0usize);
    while entry < 32 * 32 {
        let (row, column) = (entry / 32, entry % 32);
        rows[row].0[column] = 1 - 2 * ((row & column).count_ones() % 2) as i16;
        entry += 1;
    }
    rows
};

impl<S: Lanes> Kernel for S {
    #[inline(always)]
    fn bin(self, masks: &[u16], values: &[u16], bins: &mut [Row]) {
        let bins: &mut [S::i16s] = cast_slice_mut(bins);
        let last = bins.len().checked_sub(1).expect("a code has states");
        for (&mask, &value) in masks.iter().zip(values) {
            let mask = usize::from(mask);
            let signs = cast_slice(std::slice::from_ref(&HADAMARD[mask % S::I16_LANES]))[0];
            let bin = &mut bins[(mask / S::I16_LANES) & last];
            *bin = self.add_i16s(*bin, self.mul_i16s(signs, self.splat_i16s(value as i16)));
        }
    }

    #[inline(always)]
    fn transform(self, bins: &mut [Row]) {
        hadamard::fused(cast_slice_mut(bins), 1, &|a, b| {
            (self.add_i16s(a, b), self.sub_i16s(a, b))
        });
    }

    #[inline(always)]
    fn advance(self, bins: &mut [Row], metrics: &[Row], next: &mut [Row], decisions: &mut [u32]) {
        let bins: &mut [S::i16s] = cast_slice_mut(bins);
        match bins.len() {
            16 if S::REGISTER_COUNT >= 32 => advance::<S, 16>(self, bins, metrics, next, decisions),
            8.. => advance::<S, 8>(self, bins, metrics, next, decisions),
            _ => advance::<S, 1>(self, bins, metrics, next, decisions),
        }
    }
}

/// The last passes of the transform run on `GROUP` vectors in registers, which go straight on to select.
#[inline(always)]
fn advance<S: Lanes, const GROUP: usize>(
    simd: S,
    bins: &mut [S::i16s],
    metrics: &[Row],
    next: &mut [Row],
    decisions: &mut [u32],
) {
    let butterfly = &|a, b| (simd.add_i16s(a, b), simd.sub_i16s(a, b));
    hadamard::fused(bins, GROUP, butterfly);
    let bins = bins.as_chunks_mut::<GROUP>().0;
    let (zeros, ones) = cast_slice(metrics)
        .as_chunks::<GROUP>()
        .0
        .split_at(bins.len());
    let next = cast_slice_mut(next)
        .as_chunks_mut::<2>()
        .0
        .as_chunks_mut::<GROUP>()
        .0;
    let masks = cast_slice_mut::<_, S::Mask>(decisions)
        .as_chunks_mut::<GROUP>()
        .0;
    let (evens, odds) = masks.split_at_mut(bins.len());
    let inputs = zeros.iter().zip(ones).zip(bins);
    let outputs = evens.iter_mut().zip(odds).zip(next);
    for (((zeros, ones), bins), ((evens, odds), next)) in inputs.zip(outputs) {
        let mut branches = *bins;
        hadamard::transform(&mut branches, butterfly);
        unrolled::<GROUP>(
            #[inline(always)]
            |i| {
                let (zero, one, branch) = (zeros[i], ones[i], branches[i]);
                let (zero_even, one_even) =
                    (simd.add_i16s(zero, branch), simd.sub_i16s(one, branch));
                let (zero_odd, one_odd) = (simd.sub_i16s(zero, branch), simd.add_i16s(one, branch));
                evens[i] = simd.greater(one_even, zero_even);
                odds[i] = simd.greater(one_odd, zero_odd);
                next[i] = simd.interleave(
                    simd.max_i16s(zero_even, one_even),
                    simd.max_i16s(zero_odd, one_odd),
                );
                bins[i] = Zeroable::zeroed();
            },
        );
    }
}

/// Calls `body` for each number below `N`, which is at most 16. A loop would keep its arrays in memory.
#[inline(always)]
fn unrolled<const N: usize>(mut body: impl FnMut(usize)) {
    macro_rules! each {
        ($($i:literal)*) => { $(if $i < N { body($i) })* };
    }
    each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}
