//! The rules that the arrays of a Gaussian step must keep, and its KL from the same pass.
//!
//! Each rule fails for NaN, and holds whether or not subnormals are flushed to zero.

use std::f64::consts::LN_2;
use std::ops::Range;

use super::Gaussian;
use super::whiten::{CHUNK, Chunk, Element, is_zero};
use crate::{Error, math};

/// Whether a rule holds, and the array, its value and the words for when it does not.
type Verdict = (bool, &'static str, f64, &'static str);

const FINITE: &str = "must be finite";
const RANGE: &str = "must be from 1e-150 to 1e150";

#[inline(always)]
fn is_positive(std: f64) -> bool {
    (std.to_bits() as i64 > 0) & std.is_finite()
}

#[inline(always)]
fn is_in_range(std: f64) -> bool {
    (1e-150..=1e150).contains(&std)
}

#[inline(always)]
fn prior_rules((mean, std): (f64, f64)) -> [Verdict; 3] {
    [
        (mean.is_finite(), "p_mean", mean, FINITE),
        (
            is_positive(std) | is_zero(std),
            "p_std",
            std,
            "must be positive and finite, or 0",
        ),
        (is_in_range(std) | is_zero(std), "p_std", std, RANGE),
    ]
}

#[inline(always)]
fn target_rules(element: Element) -> [Verdict; 7] {
    let Element {
        q_mean,
        q_std,
        p_mean,
        p_std,
    } = element;
    let (fixed, std) = (is_zero(p_std), element.deviation());
    let equal = (q_mean.to_bits() == p_mean.to_bits()) | is_zero(q_mean) & is_zero(p_mean);
    let comparable = (std >= 1e-100 * p_std) & (std <= 1e100 * p_std);
    [
        (q_mean.is_finite(), "q_mean", q_mean, FINITE),
        (
            !fixed | is_zero(q_std),
            "p_std",
            p_std,
            "must be positive unless q_std is 0",
        ),
        (
            !fixed | equal,
            "q_mean",
            q_mean,
            "must equal p_mean where p_std is 0",
        ),
        (
            fixed | is_positive(q_std),
            "q_std",
            q_std,
            "must be positive and finite",
        ),
        (
            (std <= q_std) | fixed | (std <= 1e150) & (std <= 1e100 * p_std),
            "q_mean",
            q_mean,
            "is too far from p_mean",
        ),
        (fixed | is_in_range(std), "q_std", q_std, RANGE),
        (
            fixed | comparable,
            "q_std",
            q_std,
            "must be within a factor of 1e100 of p_std",
        ),
    ]
}

/// Refuses the first element that breaks a rule.
#[inline(always)]
fn require<const N: usize>(
    start: usize,
    verdicts: impl Iterator<Item = [Verdict; N]> + Clone,
) -> Result<(), Error> {
    // The pass without an early exit is the one that vectorises.
    let mut failures = 0u64;
    for verdicts in verdicts.clone() {
        failures |= u64::from(!verdicts.iter().fold(true, |all, verdict| all & verdict.0));
    }
    for (index, verdicts) in (start..).zip(verdicts).take_while(|_| failures != 0) {
        if let Some(&(_, array, value, rule)) = verdicts.iter().find(|verdict| !verdict.0) {
            return Err(Error::Element {
                array,
                index,
                value,
                rule,
            });
        }
    }
    Ok(())
}

/// Refuses arrays that do not have the step's length.
pub(super) fn lengths(
    target: Option<Gaussian>,
    prior: Gaussian,
    elements: usize,
) -> Result<(), Error> {
    if let Some(target) = target {
        target.mean.check_length("q_mean", elements)?;
        target.std.check_length("q_std", elements)?;
    }
    prior.mean.check_length("p_mean", elements)?;
    prior.std.check_length("p_std", elements)
}

/// Refuses a bad element in `range`, and gives the range's KL in bits.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn elements(
    q: Option<Gaussian>,
    p: Gaussian,
    range: Range<usize>,
) -> Result<f64, Error> {
    let (mut target, mut prior) = (Chunk::EMPTY, Chunk::EMPTY);
    let (mut shifts, mut scales, mut nats) = ([0.0; CHUNK], [0.0; CHUNK], 0.0);
    for start in range.clone().step_by(CHUNK) {
        let prior = prior.load(p, start, range.end);
        require(start, prior.pairs().map(prior_rules))?;
        let Some(q) = q else { continue };
        let (target, length) = (
            target.load(q, start, range.end),
            CHUNK.min(range.end - start),
        );
        require(start, target.against(prior).map(target_rules))?;
        target.whiten(prior, &mut shifts, &mut scales);
        nats += kl_nats(&mut shifts[..length], &mut scales[..length]);
    }
    Ok((nats / LN_2).max(0.0))
}

/// The KL of up to 1,000 elements. It overwrites them.
#[inline(always)]
fn kl_nats(shifts: &mut [f64], scales: &mut [f64]) -> f64 {
    // One logarithm serves the chunk: Σ ln s = ln Π mantissa + ln 2 Σ exponent.
    for (shift, scale) in shifts.iter_mut().zip(&mut *scales) {
        let (mantissa, exponent) = math::split(*scale);
        *shift = (*shift * *shift + (*scale * *scale - 1.0)) / 2.0 - f64::from(exponent) * LN_2;
        *scale = mantissa;
    }
    reduce(shifts, |a, b| a + b) - math::ln(reduce(scales, |a, b| a * b))
}

/// Folds by halves, which vectorises and has the same order everywhere.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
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
