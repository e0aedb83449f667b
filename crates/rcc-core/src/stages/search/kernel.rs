//! The two inner loops of the Viterbi search, as a plain reference and on vectors.
//!
//! A state holds the last K bits. Its K - 1 newest are the *middle* of the next section's window.
//! A section correlates to `b[middle]` if the oldest and the incoming bit are equal, else to minus
//! that.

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

pub(super) trait Kernel: Copy {
    /// Sets `branches[middle]` to the sum of the values, each negated if its mask and `middle`
    /// share an odd number of bits: the Walsh-Hadamard transform of the values binned by mask.
    fn correlate(self, masks: &[u16], values: &[u16], branches: &mut [Row]);

    /// Adds, compares and selects. Bit `incoming * 2^(K - 1) + middle` of `decisions` is the oldest
    /// bit of the survivor, and 0 on a tie.
    fn advance(self, metrics: &[Row], branches: &[Row], next: &mut [Row], decisions: &mut [u32]);
}

#[derive(Clone, Copy)]
pub(super) struct Reference;

impl Kernel for Reference {
    fn correlate(self, masks: &[u16], values: &[u16], branches: &mut [Row]) {
        let bins = Row::values_mut(branches);
        bins.fill(0);
        for (&mask, &value) in masks.iter().zip(values) {
            let bin = usize::from(mask) & (bins.len() - 1);
            bins[bin] = bins[bin].wrapping_add(value as i16);
        }
        hadamard::transform(bins, &|a, b| (a.wrapping_add(b), a.wrapping_sub(b)));
    }

    fn advance(self, metrics: &[Row], branches: &[Row], next: &mut [Row], decisions: &mut [u32]) {
        let (metrics, next) = (Row::values(metrics), Row::values_mut(next));
        let half = metrics.len() / 2;
        decisions.fill(0);
        for (middle, &branch) in Row::values(branches).iter().enumerate() {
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
    fn correlate(self, masks: &[u16], values: &[u16], branches: &mut [Row]) {
        let lanes = S::I16_LANES;
        let bins: &mut [S::i16s] = cast_slice_mut(branches);
        bins.fill(Zeroable::zeroed());
        let last = bins.len().checked_sub(1).expect("a code has states");
        for (&mask, &value) in masks.iter().zip(values) {
            let mask = usize::from(mask);
            let signs = cast_slice(std::slice::from_ref(&HADAMARD[mask % lanes]))[0];
            let bin = &mut bins[(mask / lanes) & last];
            *bin = self.add_i16s(*bin, self.mul_i16s(signs, self.splat_i16s(value as i16)));
        }
        hadamard::fused(bins, 1, &|a, b| (self.add_i16s(a, b), self.sub_i16s(a, b)));
    }

    #[inline(always)]
    fn advance(self, metrics: &[Row], branches: &[Row], next: &mut [Row], decisions: &mut [u32]) {
        let branches: &[S::i16s] = cast_slice(branches);
        let half = branches.len();
        let (zeros, ones) = cast_slice::<_, S::i16s>(metrics).split_at(half);
        let next = cast_slice_mut::<_, S::i16s>(next).as_chunks_mut().0;
        let (evens, odds) = cast_slice_mut::<_, S::Mask>(decisions).split_at_mut(half);
        let inputs = zeros.iter().zip(ones).zip(branches);
        let outputs = evens.iter_mut().zip(odds).zip(next);
        for (((&zero, &one), &branch), ((even, odd), next)) in inputs.zip(outputs) {
            let (zero_even, one_even) = (self.add_i16s(zero, branch), self.sub_i16s(one, branch));
            let (zero_odd, one_odd) = (self.sub_i16s(zero, branch), self.add_i16s(one, branch));
            *even = self.greater(one_even, zero_even);
            *odd = self.greater(one_odd, zero_odd);
            *next = self.interleave(
                self.max_i16s(zero_even, one_even),
                self.max_i16s(zero_odd, one_odd),
            );
        }
    }
}
