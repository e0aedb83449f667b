//! Generates a block's candidates and scores them, without storing them.
//!
//! Candidate n of a block of d elements is made of words `(n - 1) d .. n d` of one stream. Each
//! vector lane follows a candidate of its own through those words, so it sums the same terms in the
//! same order as the reference does, and every tier gives the same bits.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(any(test, target_arch = "aarch64"))]
mod plain;

use super::rebuild::normal::QUARTICS;
use super::rebuild::{offset, stream_at};
use crate::random::{Key, Purpose};
use crate::simd::Tier;

/// No element of a candidate is larger than this.
const REACH: f64 = 6.24;

/// One element's part of the log ratio.
///
/// With `d = z - m`, `ln q(z) / p(z) = (a d + m) d + m^2 / 2 - ln s`, where `a = (1 - 1 / s^2) / 2`.
/// Unlike a polynomial in z, this form loses no digits when s is small or near 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    shift: f32,
    curvature: f32,
}

impl Term {
    /// The term of the target N(shift, scale^2). The default is that of the prior, zero.
    pub fn new(shift: f64, scale: f64) -> Self {
        // Without the negligible values no product is subnormal, so flushing changes nothing.
        let single = |x: f64| if x.abs() < 1e-7 { 0.0 } else { x as f32 };
        Self {
            shift: single(shift),
            curvature: single((1.0 - 1.0 / (scale * scale)) / 2.0),
        }
    }

    #[inline(always)]
    fn at(self, z: f32) -> f32 {
        let offset = z - self.shift;
        (self.curvature * offset + self.shift) * offset
    }

    /// The largest value that any candidate can give: at the vertex, or at an end of their range.
    pub(super) fn ceiling(self) -> f64 {
        let (shift, curvature) = (f64::from(self.shift), f64::from(self.curvature));
        let (low, high) = (-REACH - shift, REACH - shift);
        let at = |offset: f64| (curvature * offset + shift) * offset;
        if curvature < 0.0 {
            at((shift / (-2.0 * curvature)).clamp(low, high))
        } else {
            at(low).max(at(high))
        }
    }
}

/// Fills `out` with the log ratios, up to a constant, of candidates `first`, `first + 1`, and so on.
pub fn score(tier: Tier, key: Key, terms: &[Term], first: u64, out: &mut [f64]) {
    match tier {
        Tier::Scalar => reference(key, terms, first, out),
        #[cfg(target_feature = "simd128")]
        Tier::Simd128(_) => reference(key, terms, first, out),
        #[cfg(target_arch = "x86_64")]
        Tier::Avx2(simd) => in_lanes(key, terms, first, out, |states, increment| {
            avx2::sums(simd, &QUARTICS, terms, states, increment)
        }),
        #[cfg(target_arch = "x86_64")]
        Tier::Avx512(simd) => in_lanes(key, terms, first, out, |states, increment| {
            avx512::sums(simd, &QUARTICS, terms, states, increment)
        }),
        #[cfg(target_arch = "aarch64")]
        Tier::Neon(_) => in_lanes(key, terms, first, out, |states, increment| {
            plain::sums(&QUARTICS, terms, states, increment)
        }),
    }
}

fn reference(key: Key, terms: &[Term], first: u64, out: &mut [f64]) {
    let (mut stream, quartics) = (stream_at(key, first, terms.len()), &*QUARTICS);
    for log_ratio in out {
        let mut sum = 0.0;
        for term in terms {
            sum += term.at(quartics.normal(stream.word()));
        }
        *log_ratio = sum.into();
    }
}

/// Scores `LANES` candidates at a time. `sums` takes the generator's state at the first word of
/// each, and its increment.
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    allow(dead_code)
)]
fn in_lanes<const LANES: usize>(
    key: Key,
    terms: &[Term],
    first: u64,
    out: &mut [f64],
    sums: impl Fn(&[u64; LANES], u64) -> [f32; LANES],
) {
    let (word, start) = key.generator(Purpose::Candidates);
    let candidate = word.times(terms.len() as u64);
    let mut states = candidate.lanes(word.times(offset(first, terms.len())).apply(start));
    let round = candidate.times(LANES as u64);
    for out in out.chunks_mut(LANES) {
        for (log_ratio, sum) in out.iter_mut().zip(sums(&states, word.increment)) {
            *log_ratio = sum.into();
        }
        states = states.map(|state| round.apply(state));
    }
}

#[cfg(test)]
mod tests;
