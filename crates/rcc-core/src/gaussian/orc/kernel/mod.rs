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

use super::normal::QUARTICS;
use crate::random::{Key, Purpose, Stream};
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

/// The `size` elements of candidate `index`, which counts from 1.
pub fn candidate(key: Key, index: u64, size: usize) -> impl Iterator<Item = f32> {
    let (mut stream, quartics) = (stream_at(key, index, size), &*QUARTICS);
    (0..size).map(move |_| quartics.normal(stream.word()))
}

/// Fills `out` with the log ratios, up to a constant, of candidates `first`, `first + 1`, and so on.
pub fn score(tier: Tier, key: Key, terms: &[Term], first: u64, out: &mut [f64]) {
    match tier {
        Tier::Scalar => reference(key, terms, first, out),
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

fn stream_at(key: Key, index: u64, size: usize) -> Stream {
    let mut stream = key.stream(Purpose::Candidates);
    stream.skip(offset(index, size));
    stream
}

/// The words before candidate `index`.
fn offset(index: u64, size: usize) -> u64 {
    index.wrapping_sub(1).wrapping_mul(size as u64)
}

const MULTIPLIER: u64 = 6364136223846793005;

/// Some steps of PCG's generator, as one affine map of its state.
#[derive(Clone, Copy)]
struct Jump {
    multiplier: u64,
    increment: u64,
}

impl Jump {
    #[inline(always)]
    fn apply(self, state: u64) -> u64 {
        let product = state.wrapping_mul(self.multiplier);
        product.wrapping_add(self.increment)
    }

    /// This jump `count` times over, by repeated squaring.
    fn times(mut self, mut count: u64) -> Self {
        let compose = |first: Self, second: Self| Self {
            multiplier: first.multiplier.wrapping_mul(second.multiplier),
            increment: second.apply(first.increment),
        };
        let mut total = Self {
            multiplier: 1,
            increment: 0,
        };
        while count > 0 {
            if count % 2 == 1 {
                total = compose(total, self);
            }
            (self, count) = (compose(self, self), count / 2);
        }
        total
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
    let (seed, stream) = key.pcg_seed(Purpose::Candidates);
    let increment = stream << 1 | 1;
    let word = Jump {
        multiplier: MULTIPLIER,
        increment,
    };
    let start = word.apply(seed.wrapping_add(increment));
    let mut states = [word.times(offset(first, terms.len())).apply(start); LANES];
    let candidate = word.times(terms.len() as u64);
    for lane in 1..LANES {
        states[lane] = candidate.apply(states[lane - 1]);
    }
    let round = candidate.times(LANES as u64);
    for out in out.chunks_mut(LANES) {
        for (log_ratio, sum) in out.iter_mut().zip(sums(&states, increment)) {
            *log_ratio = sum.into();
        }
        states = states.map(|state| round.apply(state));
    }
}

#[cfg(test)]
mod tests;
