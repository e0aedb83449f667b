//! A hash of Gaussian samples that forgives a small drift.
//!
//! A step is taken as a point: its sample's direction and the logarithm of its size, once the
//! sample's mean is taken out; that mean; and the logarithm of the prior's deviations. A drift by a
//! part ε moves the point by ε, and a random projection of it by about ε times a standard normal.
//! Six projections are sent dithered, rounded and mod 8.

use std::f64::consts::LN_2;

use rcc_core::random::{Hashed, Purpose, Stream};
use rcc_core::step::Context;
use rcc_core::{Values, math};

const PROJECTIONS: usize = 6;
const CELLS: f64 = 8.0;
/// The width of a cell, and the most squared distance from the encoder's cells, in widths. By
/// simulation a drift of 2% then fails 3 times in a million, and one of 30% passes 3 times in 1,000.
const WIDTH: f64 = 0.11;
const SLACK: f64 = 0.7;
/// The deviation of a weight, which is uniform on -15.5, -14.5, ... 15.5.
const WEIGHT_DEVIATION: f64 = 9.233;
/// The part of its mean that a sample loses. With the rest, means that are rounded to half
/// precision are off by at most 1.6% of its size.
const CENTRING: f64 = 31.0 / 32.0;
/// A few values may lie so close together by chance that any drift is large beside their spread.
const LEAST_CENTRED: usize = 8;
const CHUNK: usize = 128;

/// The projections of some samples, added up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fingerprint {
    sums: [f64; PROJECTIONS],
    samples: u64,
}

impl Fingerprint {
    pub const BITS: u32 = 3 * PROJECTIONS as u32;

    /// `p_std` holds the deviations of the sample's prior.
    pub fn add(&mut self, sample: &[f64], p_std: Values, context: Context) {
        let (tier, count) = (context.runtime.tier, sample.len());
        let hashed = Hashed::new(&mut context.key.stream(Purpose::Check));
        let centres = context.version > 2 && count >= LEAST_CENTRED;
        let Some(projected) = tier.run(
            #[inline(always)]
            || project(sample, centres, hashed),
        ) else {
            return;
        };
        let size = projected.square.sqrt();
        let log_size = math::ln(projected.square) / 2.0 + f64::from(projected.exponent) * LN_2;
        let offset = asinh(projected.mean * (count as f64).sqrt() / size);
        let log_std = match context.version {
            ..=2 => 0.0,
            _ => tier.run(
                #[inline(always)]
                || mean_log(p_std, count),
            ),
        };
        let words = [0, 1, 2].map(|more| hashed.word(count as u32 + more));
        for (k, (total, sum)) in self.sums.iter_mut().zip(projected.sums).enumerate() {
            let [a, b, c] = words.map(|word| f64::from(weight(word, k)));
            // At half weight, a drift of both the sample and the deviations is little more than one.
            *total += sum / size + a * log_size + b * offset + c * (log_std / 2.0);
        }
        self.samples += 1;
    }

    /// Each projection in widths, with its offset. Drifts add up as the root of their number.
    fn points(&self, mut offsets: Stream) -> [f64; PROJECTIONS] {
        let unit = WEIGHT_DEVIATION * WIDTH * (self.samples.max(1) as f64).sqrt();
        self.sums.map(|sum| sum / unit + CELLS * offsets.uniform())
    }

    /// The cell of each projection, with the first in the lowest bits.
    pub fn cells(&self, offsets: Stream) -> u32 {
        let points = self.points(offsets).into_iter().rev();
        points.fold(0, |cells, point| {
            cells << 3 | (point.floor() as i64 & 7) as u32
        })
    }

    /// Whether the low bits of `cells` may be those of a sample like this one.
    pub fn is_near(&self, cells: u32, offsets: Stream) -> bool {
        let distance = |(k, point): (usize, f64)| {
            let difference = (point - f64::from(cells >> (3 * k) & 7) - 0.5).rem_euclid(CELLS);
            (difference.min(CELLS - difference) - 0.5).max(0.0)
        };
        let distances = self.points(offsets).into_iter().enumerate().map(distance);
        let slack = if self.samples == 0 { 0.0 } else { SLACK };
        distances.map(|distance| distance * distance).sum::<f64>() <= slack
    }
}

#[inline(always)]
fn weight(word: u32, projection: usize) -> f32 {
    (word >> (5 * projection) & 31) as f32 - 15.5
}

fn asinh(x: f64) -> f64 {
    math::ln(x.abs() + (x * x + 1.0).sqrt()).copysign(x)
}

/// The mean logarithm of the deviations that are not 0, to within 0.006, and with an arbitrary zero.
#[inline(always)]
fn mean_log(p_std: Values, count: usize) -> f64 {
    let count = match p_std {
        Values::Scalar(_) => 1,
        _ => count,
    };
    let (mut total, mut live, mut values) = (0, 0, [0.0; CHUNK]);
    for start in (0..count).step_by(CHUNK) {
        let values = &mut values[..CHUNK.min(count - start)];
        p_std.read(start, values);
        let (mut sum, mut terms) = (0, 0);
        for value in values {
            // The high bits of a double are its logarithm in 4096ths of an octave, but for a sag.
            let high = (value.to_bits() << 1 >> 41) as u32;
            sum += high + (((high & 4095) * (4096 - (high & 4095)) * 355) >> 22);
            terms += u32::from(high > 0);
        }
        (total, live) = (total + u64::from(sum), live + terms);
    }
    total as f64 / f64::from(live.max(1)) * (LN_2 / 4096.0)
}

/// A sample, divided by 2^`exponent`.
struct Projected {
    exponent: i32,
    /// Its mean, or 0 if it is not centred. The other fields are of what is left.
    mean: f64,
    square: f64,
    sums: [f64; PROJECTIONS],
}

/// A sample that is all but zero has no projections. Sums have the same order on every tier.
#[inline(always)]
fn project(sample: &[f64], centres: bool, hashed: Hashed) -> Option<Projected> {
    let biased = |value: &f64| (value.to_bits() >> 52) as u32 & 0x7ff;
    let exponent = (sample.iter().map(biased).fold(0, u32::max) as i32 - 1023).min(1000);
    if exponent < -900 {
        return None;
    }
    let (mut totals, factor) = ([0.0; PROJECTIONS + 1], math::pow2(-exponent));
    let mean = if centres { mean(sample, factor) } else { 0.0 };
    // Single precision is ample for 256 terms at a time.
    for (first, run) in (0u32..)
        .step_by(256 * CHUNK)
        .zip(sample.chunks(256 * CHUNK))
    {
        let mut sums = [[0f32; CHUNK]; PROJECTIONS + 1];
        for (first, values) in (first..).step_by(CHUNK).zip(run.chunks(CHUNK)) {
            for (i, value) in values.iter().enumerate().take(CHUNK) {
                let value = (value * factor - CENTRING * mean) as f32;
                let word = hashed.word(first + i as u32);
                for (k, sums) in sums[..PROJECTIONS].iter_mut().enumerate() {
                    sums[i] += value * weight(word, k);
                }
                sums[PROJECTIONS][i] += value * value;
            }
        }
        for (total, sums) in totals.iter_mut().zip(&sums) {
            *total += sums[..CHUNK.min(run.len())]
                .iter()
                .copied()
                .map(f64::from)
                .sum::<f64>();
        }
    }
    let [sums @ .., square] = totals;
    Some(Projected {
        exponent,
        mean,
        square,
        sums,
    })
}

/// The mean of `values` times `factor`.
#[inline(always)]
fn mean(values: &[f64], factor: f64) -> f64 {
    let mut lanes = [0.0; 32];
    for values in values.chunks(lanes.len()) {
        for (lane, value) in lanes.iter_mut().zip(values) {
            *lane += value * factor;
        }
    }
    lanes.iter().sum::<f64>() / values.len() as f64
}
