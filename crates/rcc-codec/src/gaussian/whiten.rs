//! Validation, and the change to coordinates in which the prior is N(0, I).
//!
//! The loops are inlined so that `Runtime::vectorised` can compile them for the CPU at hand.

use std::f64::consts::LN_2;
use std::ops::Range;

use rcc_core::math;

use super::Gaussian;
use crate::{Error, MAX_ELEMENTS};

/// Elements converted at a time: few enough for the first-level cache.
const CHUNK: usize = 256;

/// The least `q_std` for a mean of 1. A 64-bit sample then still has 2^8 values to a deviation.
const RESOLUTION: f64 = 1.0 / (1u64 << 44) as f64;

const FINITE: &str = "must be finite";
const POSITIVE: &str = "must be positive and finite";

/// Each rule holds whether or not subnormals are flushed to zero, and fails for NaN.
fn is_mean(mean: f64) -> bool {
    mean.abs() <= f64::MAX
}

fn is_deviation(std: f64) -> bool {
    (1e-150..=1e150).contains(&std)
}

fn is_comparable(q_std: f64, p_std: f64) -> bool {
    (q_std >= 1e-100 * p_std) & (q_std <= 1e100 * p_std)
}

fn is_resolved(q_std: f64, q_mean: f64, p_mean: f64) -> bool {
    (q_std >= RESOLUTION * q_mean.abs()) & (q_std >= RESOLUTION * p_mean.abs())
}

/// Up to [`CHUNK`] elements of a Gaussian, in double precision.
struct Chunk {
    start: usize,
    length: usize,
    means: [f64; CHUNK],
    stds: [f64; CHUNK],
}

impl Chunk {
    const EMPTY: Self = Self {
        start: 0,
        length: 0,
        means: [0.0; CHUNK],
        stds: [0.0; CHUNK],
    };

    #[inline(always)]
    fn load(&mut self, gaussian: Gaussian, start: usize, end: usize) -> &Self {
        (self.start, self.length) = (start, CHUNK.min(end - start));
        gaussian.mean.read(start, &mut self.means[..self.length]);
        gaussian.std.read(start, &mut self.stds[..self.length]);
        self
    }

    #[inline(always)]
    fn elements(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        let means = self.means[..self.length].iter().copied();
        means.zip(self.stds[..self.length].iter().copied())
    }

    /// Refuses the first element of `values` for which `verdicts` is false.
    #[inline(always)]
    fn require(
        &self,
        array: &'static str,
        values: &[f64; CHUNK],
        mut verdicts: impl Iterator<Item = bool> + Clone,
        rule: &'static str,
    ) -> Result<(), Error> {
        // The pass without an early exit is the one that vectorises.
        let mut failures = 0u64;
        for verdict in verdicts.clone() {
            failures |= u64::from(!verdict);
        }
        if failures == 0 {
            return Ok(());
        }
        let at = verdicts.position(|verdict| !verdict).unwrap_or_default();
        Err(Error::Element {
            array,
            index: self.start + at,
            value: values[at],
            rule,
        })
    }

    #[inline(always)]
    fn validate(&self, [mean, std]: [&'static str; 2]) -> Result<(), Error> {
        let verdicts = self.elements().map(|(mean, _)| is_mean(mean));
        self.require(mean, &self.means, verdicts, FINITE)?;
        let verdicts = self.elements().map(|(_, std)| is_deviation(std));
        let refusal = self.require(std, &self.stds, verdicts, "must be from 1e-150 to 1e150");
        refusal.or_else(|out_of_range| {
            let verdicts = self.elements().map(|(_, std)| (std > 0.0) & is_mean(std));
            self.require(std, &self.stds, verdicts, POSITIVE)?;
            Err(out_of_range)
        })
    }
}

const TARGET: [&str; 2] = ["q_mean", "q_std"];
const PRIOR: [&str; 2] = ["p_mean", "p_std"];

/// Refuses a step that is too large, or arrays that do not have its length.
pub(super) fn check_lengths(
    target: Option<Gaussian>,
    prior: Gaussian,
    elements: usize,
) -> Result<(), Error> {
    Error::check_limit("the step's element count", elements, MAX_ELEMENTS)?;
    for (gaussian, [mean, std]) in target
        .map(|q| (q, TARGET))
        .into_iter()
        .chain([(prior, PRIOR)])
    {
        gaussian.mean.check_length(mean, elements)?;
        gaussian.std.check_length(std, elements)?;
    }
    Ok(())
}

/// Validates a prior.
#[inline(always)]
pub(super) fn check_prior(prior: Gaussian, range: Range<usize>) -> Result<(), Error> {
    let mut chunk = Chunk::EMPTY;
    for start in range.clone().step_by(CHUNK) {
        chunk.load(prior, start, range.end).validate(PRIOR)?;
    }
    Ok(())
}

/// Validates a target and its prior, and gives their KL in bits.
#[inline(always)]
pub(super) fn measure(q: Gaussian, p: Gaussian, range: Range<usize>) -> Result<f64, Error> {
    let (mut q_chunk, mut p_chunk) = (Chunk::EMPTY, Chunk::EMPTY);
    let (mut shifts, mut scales) = ([0.0; CHUNK], [0.0; CHUNK]);
    let mut nats = 0.0;
    for start in range.clone().step_by(CHUNK) {
        let (q, p) = (
            q_chunk.load(q, start, range.end),
            p_chunk.load(p, start, range.end),
        );
        q.validate(TARGET)?;
        p.validate(PRIOR)?;
        let pairs = q.elements().zip(p.elements());
        let verdicts = pairs.clone().map(|(q, p)| is_comparable(q.1, p.1));
        q.require(
            "q_std",
            &q.stds,
            verdicts,
            "must be within a factor of 1e100 of p_std",
        )?;
        let verdicts = pairs.map(|(q, p)| is_resolved(q.1, q.0, p.0));
        let rule =
            "must be at least 2^-44 times |q_mean| and |p_mean| for a float64 to hold the sample";
        q.require("q_std", &q.stds, verdicts, rule)?;

        whiten_chunk(q, p, &mut shifts, &mut scales);
        nats += divergence(&mut shifts[..q.length], &mut scales[..q.length]);
    }
    Ok((nats / LN_2).max(0.0))
}

/// The KL of whitened elements in nats. It overwrites them.
#[inline(always)]
fn divergence(shifts: &mut [f64], scales: &mut [f64]) -> f64 {
    // One logarithm serves the chunk: Σ ln s = ln Π mantissa + ln 2 Σ exponent.
    for (shift, scale) in shifts.iter_mut().zip(&mut *scales) {
        let (mantissa, exponent) = math::split(*scale);
        *shift = (*shift * *shift + (*scale * *scale - 1.0)) / 2.0 - f64::from(exponent) * LN_2;
        *scale = mantissa;
    }
    reduce(shifts, |a, b| a + b) - math::ln(reduce(scales, |a, b| a * b))
}

/// Folds by halves, which vectorises and has the same order everywhere.
#[inline(always)]
fn reduce(mut values: &mut [f64], combine: impl Fn(f64, f64) -> f64) -> f64 {
    while values.len() > 1 {
        let (kept, folded) = values.split_at_mut(values.len().div_ceil(2));
        for (kept, folded) in kept.iter_mut().zip(folded) {
            *kept = combine(*kept, *folded);
        }
        values = kept;
    }
    values[0]
}

#[inline(always)]
fn whiten_chunk(q: &Chunk, p: &Chunk, shifts: &mut [f64], scales: &mut [f64]) {
    let pairs = q.elements().zip(p.elements());
    for ((shift, scale), (q, p)) in shifts.iter_mut().zip(scales).zip(pairs) {
        (*shift, *scale) = ((q.0 - p.0) / p.1, q.1 / p.1);
    }
}

/// The shifts and the scales of a range that [`measure`] has passed.
#[inline(always)]
pub(super) fn whiten(q: Gaussian, p: Gaussian, range: Range<usize>) -> (Vec<f64>, Vec<f64>) {
    let (mut shifts, mut scales) = (vec![0.0; range.len()], vec![0.0; range.len()]);
    let (mut q_chunk, mut p_chunk) = (Chunk::EMPTY, Chunk::EMPTY);
    let outputs = shifts.chunks_mut(CHUNK).zip(scales.chunks_mut(CHUNK));
    for (start, (shifts, scales)) in range.clone().step_by(CHUNK).zip(outputs) {
        let (q, p) = (
            q_chunk.load(q, start, range.end),
            p_chunk.load(p, start, range.end),
        );
        whiten_chunk(q, p, shifts, scales);
    }
    (shifts, scales)
}

/// Takes a whitened sample of the elements from `start` on back to the caller's coordinates.
#[inline(always)]
pub(super) fn colour(prior: Gaussian, start: usize, sample: &mut [f64]) {
    let (mut chunk, end) = (Chunk::EMPTY, start + sample.len());
    for (start, sample) in (start..).step_by(CHUNK).zip(sample.chunks_mut(CHUNK)) {
        for (value, (mean, std)) in sample
            .iter_mut()
            .zip(chunk.load(prior, start, end).elements())
        {
            *value = mean + std * *value;
        }
    }
}
