//! Checks the caller's probabilities or logits, and turns them into weights and scores.
//!
//! A weight is 0 or lies in 2^-1000..=2^900, so that dividing it by a draw neither overflows nor
//! gives a subnormal. Probabilities are read by their bits, since a host may flush subnormals.

use super::math::exp;
use super::{Error, Role};
use crate::Values;
use crate::math::pow2;
use crate::memory::{self, OutOfMemory};
use crate::simd::{Tier, dispatch};

/// The smallest positive weight. Raising smaller values to it adds under 2^-72 of a row's mass.
pub(super) const FLOOR: f64 = f64::from_bits((1023 - 1000) << 52);

/// How many values are read at once. Fresh memory for whole rows would cost more than the race.
pub(super) const PIECE: usize = 256;

/// The targets or priors of a step. Rows need not be normalised.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rows<'a> {
    values: Values<'a>,
    pub logits: bool,
    /// Whether one row serves all.
    pub shared: bool,
    pub count: usize,
    pub symbols: usize,
}

impl<'a> Rows<'a> {
    /// Nothing may be read before [`Self::check`] has passed.
    pub fn new(values: Values<'a>, logits: bool, count: usize, symbols: usize) -> Self {
        Self {
            values,
            logits,
            shared: values.length().is_none_or(|length| length == symbols),
            count,
            symbols,
        }
    }

    pub fn check(self, role: Role) -> Result<(), Error> {
        let (rows, symbols) = (self.count, self.symbols);
        let length = self.values.length().unwrap_or(symbols);
        if symbols == 0 {
            return Err(Error::NoSymbols);
        }
        if !self.shared && rows.checked_mul(symbols) != Some(length) {
            return Err(Error::Length {
                role,
                length,
                rows,
                symbols,
            });
        }
        let flaw = if self.logits {
            let judge = |x: f64| (x < f64::INFINITY, x > f64::NEG_INFINITY);
            dispatch!(Tier::best(), self.flaw(length / symbols, judge))
        } else {
            // As integers, the bits of negative numbers and NaN lie above those of valid weights.
            let judge = |x: f64| {
                let valid = (x.to_bits() <= pow2(900).to_bits()) | (x.to_bits() << 1 == 0);
                (valid, x >= pow2(-900))
            };
            dispatch!(Tier::best(), self.flaw(length / symbols, judge))
        };
        flaw.map_or(Ok(()), |(row, place)| {
            Err(Error::of_row(role, self.logits, row, place))
        })
    }

    /// The first bad row, with its bad symbol and value unless it merely has no mass. `judge` tells
    /// whether a value is valid, and whether it gives its row mass.
    #[inline(always)]
    fn flaw(
        self,
        rows: usize,
        judge: impl Fn(f64) -> (bool, bool),
    ) -> Option<(usize, Option<(usize, f64)>)> {
        let mut buffer = [0.0; PIECE];
        for row in 0..rows {
            let mut has_mass = false;
            for start in (0..self.symbols).step_by(PIECE) {
                let (first, length) = (row * self.symbols + start, PIECE.min(self.symbols - start));
                let values = match self.values {
                    Values::F64(values) => &values[first..][..length],
                    values => {
                        values.read(first, &mut buffer[..length]);
                        &buffer[..length]
                    }
                };
                if any(values, |x| !judge(x).0) {
                    let at = values.iter().take_while(|&&x| judge(x).0).count();
                    return Some((row, Some((start + at, values[at]))));
                }
                has_mass = has_mass || values.iter().any(|&x| judge(x).1);
            }
            if !has_mass {
                return Some((row, None));
            }
        }
        None
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn row(self, row: usize) -> Row<'a> {
        let first = if self.shared { 0 } else { row * self.symbols };
        let top = match self.values {
            _ if !self.logits => None,
            Values::Scalar(value) => Some(value),
            Values::F32(values) => Some(highest(&values[first..][..self.symbols]).into()),
            Values::F64(values) => Some(highest(&values[first..][..self.symbols])),
        };
        Row {
            values: self.values,
            first,
            top,
        }
    }

    /// The weights of one row.
    pub fn weights(self, row: usize) -> Result<Vec<f64>, OutOfMemory> {
        let mut weights = memory::filled(0.0, self.symbols)?;
        self.row(row).read(0, &mut weights);
        if self.logits {
            for x in &mut weights {
                *x = if x.is_finite() {
                    exp(*x).max(FLOOR)
                } else {
                    0.0
                };
            }
        }
        Ok(weights)
    }
}

/// One row of [`Rows`].
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    values: Values<'a>,
    first: usize,
    /// The highest logit, if they are logits. It is taken off, or a large one would swamp the draws.
    top: Option<f64>,
}

impl Row<'_> {
    /// Fills `out`, from symbol `start` on, with the weights or with the logits less their highest.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn read(self, start: usize, out: &mut [f64]) {
        self.merge(start, out, |weight, _| weight, |log, _| log);
    }

    /// Turns the `noise` of those symbols into their scores. A symbol of weight w and Exp(1) draw E
    /// scores w / E, or under logits the logarithm of that, so that no value needs converting.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn score(self, start: usize, noise: &mut [f64]) {
        self.merge(
            start,
            noise,
            |weight, e| weight / e,
            |log, gumbel| log + gumbel,
        );
    }

    /// Merges each weight or logit with its place in `out`, in one pass.
    #[inline(always)]
    fn merge(
        self,
        start: usize,
        out: &mut [f64],
        weight: impl Fn(f64, f64) -> f64,
        log: impl Fn(f64, f64) -> f64,
    ) {
        #[inline(always)]
        fn zip<T: Copy>(values: &[T], out: &mut [f64], merge: impl Fn(T, f64) -> f64) {
            for (out, &value) in out.iter_mut().zip(values) {
                *out = merge(value, *out);
            }
        }
        let first = self.first + start;
        match (self.values, self.top) {
            (Values::F64(all), Some(top)) => zip(&all[first..], out, |x, y| log(x - top, y)),
            (Values::F32(all), Some(top)) => {
                zip(&all[first..], out, |x, y| log(f64::from(x) - top, y));
            }
            (Values::F64(all), None) => zip(&all[first..], out, |x, y| weight(floored(x), y)),
            (Values::F32(all), None) => zip(&all[first..], out, |x, y| weight(widened(x), y)),
            (Values::Scalar(_), Some(_)) => out.iter_mut().for_each(|y| *y = log(0.0, *y)),
            (Values::Scalar(x), None) => out.iter_mut().for_each(|y| *y = weight(x, *y)),
        }
    }
}

/// The weight of a double.
#[inline(always)]
fn floored(x: f64) -> f64 {
    let least = if x.to_bits() << 1 == 0 { 0.0 } else { FLOOR };
    if x > least { x } else { least }
}

/// The weight of a single. A subnormal one is a multiple of 2^-149.
#[inline(always)]
fn widened(x: f32) -> f64 {
    let bits = x.to_bits() as i32 & i32::MAX;
    if bits < 1 << 23 {
        f64::from(bits) * pow2(-149)
    } else {
        x.into()
    }
}

/// Puts a buffer at the start of a cache line, so that no vector straddles two.
#[repr(align(64))]
pub(super) struct Aligned<T>(pub T);

/// [`Iterator::any`] without an early exit, so that it is vectorised.
#[inline(always)]
pub(super) fn any(values: &[f64], test: impl Fn(f64) -> bool) -> bool {
    values
        .iter()
        .fold(0, |found, &x| found | u64::from(test(x)))
        != 0
}

/// The maximum of values that are not NaN, in lanes that are vectorised.
#[inline(always)]
fn highest<T: Copy + PartialOrd>(values: &[T]) -> T {
    let higher = |a: T, b: T| if a > b { a } else { b };
    let (chunks, rest) = values.as_chunks::<32>();
    let top = rest.iter().copied().fold(values[0], higher);
    let Some(&(mut lanes)) = chunks.first() else {
        return top;
    };
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = higher(*lane, value);
        }
    }
    lanes.into_iter().fold(top, higher)
}

/// The probabilities of a row. Positive ones stay at [`FLOOR`] or above, so that ratios are normal.
pub(crate) fn normalised(weights: &[f64]) -> Result<Vec<f64>, OutOfMemory> {
    let total: f64 = weights.iter().sum();
    let share = |&weight: &f64| {
        if weight > 0.0 {
            (weight / total).max(FLOOR)
        } else {
            0.0
        }
    };
    memory::collect(weights.iter().map(share))
}
