//! The change to coordinates in which the prior is N(0, I), and back.
//!
//! The loops are inlined, for the caller to compile them for its tier.

use std::ops::Range;

use super::Gaussian;
use crate::memory::{self, OutOfMemory};

/// Elements converted at a time: few enough for the first-level cache.
pub(super) const CHUNK: usize = 256;

/// The least `q_std` for a mean of 1. A double then still has 2^8 values to a deviation.
const RESOLUTION: f64 = 1.0 / (1u64 << 44) as f64;

/// One element of a target and its prior.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub q_mean: f64,
    pub q_std: f64,
    pub p_mean: f64,
    pub p_std: f64,
}

/// By its bits, since a host may have the CPU read subnormals as zero.
#[inline(always)]
pub(super) fn is_zero(value: f64) -> bool {
    value.to_bits() << 1 == 0
}

impl Element {
    /// `q_std`, raised to what a double resolves at the means. Under a prior that is narrower
    /// still, it rises only as far as a double resolves the shift.
    #[inline(always)]
    pub fn deviation(self) -> f64 {
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let limit = RESOLUTION * larger(self.q_mean.abs(), self.p_mean.abs());
        let limit = if limit < self.p_std {
            limit
        } else {
            self.p_std
        };
        let least = RESOLUTION / 2.0 * (self.q_mean - self.p_mean).abs();
        larger(self.q_std, larger(limit, least))
    }

    /// The shift and the scale. An element without variance looks like the prior.
    #[inline(always)]
    pub fn whitened(self) -> (f64, f64) {
        if is_zero(self.p_std) {
            return (0.0, 1.0);
        }
        (
            (self.q_mean - self.p_mean) / self.p_std,
            self.deviation() / self.p_std,
        )
    }
}

/// Up to [`CHUNK`] elements of a Gaussian, in double precision.
pub(super) struct Chunk {
    length: usize,
    means: [f64; CHUNK],
    stds: [f64; CHUNK],
}

impl Chunk {
    pub const EMPTY: Self = Self {
        length: 0,
        means: [0.0; CHUNK],
        stds: [0.0; CHUNK],
    };

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn load(&mut self, gaussian: Gaussian, start: usize, end: usize) -> &Self {
        self.length = CHUNK.min(end - start);
        gaussian.mean.read(start, &mut self.means[..self.length]);
        gaussian.std.read(start, &mut self.stds[..self.length]);
        self
    }

    /// The mean and the deviation of each element.
    #[inline(always)]
    pub fn pairs(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        let means = self.means[..self.length].iter().copied();
        means.zip(self.stds[..self.length].iter().copied())
    }

    #[inline(always)]
    pub fn against(&self, prior: &Self) -> impl Iterator<Item = Element> + Clone {
        let pairs = self.pairs().zip(prior.pairs());
        pairs.map(|((q_mean, q_std), (p_mean, p_std))| Element {
            q_mean,
            q_std,
            p_mean,
            p_std,
        })
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn whiten(&self, prior: &Self, shifts: &mut [f64], scales: &mut [f64]) {
        for ((shift, scale), element) in shifts.iter_mut().zip(scales).zip(self.against(prior)) {
            (*shift, *scale) = element.whitened();
        }
    }
}

/// The shifts and the scales of a valid range.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn whiten(
    q: Gaussian,
    p: Gaussian,
    range: Range<usize>,
) -> Result<[Vec<f64>; 2], OutOfMemory> {
    let (mut shifts, mut scales) = (
        memory::filled(0.0, range.len())?,
        memory::filled(0.0, range.len())?,
    );
    let (mut target, mut prior) = (Chunk::EMPTY, Chunk::EMPTY);
    let outputs = shifts.chunks_mut(CHUNK).zip(scales.chunks_mut(CHUNK));
    for (start, (shifts, scales)) in range.clone().step_by(CHUNK).zip(outputs) {
        let prior = prior.load(p, start, range.end);
        target
            .load(q, start, range.end)
            .whiten(prior, shifts, scales);
    }
    Ok([shifts, scales])
}

/// Takes a whitened sample of the elements from `start` on back to the caller's coordinates.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn colour(prior: Gaussian, start: usize, sample: &mut [f64]) {
    let (mut chunk, end) = (Chunk::EMPTY, start + sample.len());
    for (start, sample) in (start..).step_by(CHUNK).zip(sample.chunks_mut(CHUNK)) {
        for (value, (mean, std)) in sample.iter_mut().zip(chunk.load(prior, start, end).pairs()) {
            *value = if is_zero(std) {
                mean
            } else {
                mean + std * *value
            };
        }
    }
}
