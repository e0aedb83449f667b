//! Arithmetic and randomness that every route needs.

use std::f64::consts::TAU;

use arrayvec::ArrayVec;
use rand_core::Rng as _;
use rcc_core::categorical::Cumulative;
use rcc_core::memory;
use statrs::function::gamma::ln_gamma;

use crate::error::Result;

pub(crate) type Rng = rand_pcg::Pcg64Mcg;

/// The generator of one chunk of draws. SplitMix64's finaliser, a bijection, decorrelates
/// neighbouring seeds and chunks.
pub(crate) fn generator(seed: u64, chunk: u64) -> Rng {
    fn mix(z: u64) -> u64 {
        let z = z.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }
    let high = mix(mix(seed) ^ chunk);
    Rng::new(u128::from(high) << 64 | u128::from(mix(high ^ seed)))
}

/// Uniform on the open interval (0, 1).
#[inline]
pub(crate) fn uniform(rng: &mut Rng) -> f64 {
    ((rng.next_u64() >> 12) as i64 as f64 + 0.5) * f64::EPSILON
}

/// A sum of finite terms that keeps its rounding errors, and so about 32 digits.
#[derive(Clone, Copy, Default)]
pub(crate) struct ExactSum {
    rounded: f64,
    error: f64,
}

impl ExactSum {
    #[inline]
    pub fn add(&mut self, term: f64) {
        let sum = self.rounded + term;
        let taken = sum - self.rounded;
        self.error += (self.rounded - (sum - taken)) + (term - taken);
        self.rounded = sum;
    }

    #[inline]
    pub fn add_product(&mut self, a: f64, b: f64) {
        self.add(a * b);
        if a.abs() != 1.0 {
            self.error += a.mul_add(b, -(a * b));
        }
    }

    /// Adds `a * b` so many times.
    #[inline]
    pub fn add_products(&mut self, count: usize, a: f64, b: f64) {
        (0..count).for_each(|_| self.add_product(a, b));
    }

    pub fn value(self) -> f64 {
        self.rounded + self.error
    }
}

/// `ln Σ exp(term)`.
pub(crate) fn ln_sum(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    if top.is_infinite() {
        return top;
    }
    top + terms.map(|term| (term - top).exp()).sum::<f64>().ln()
}

/// The integral of `f`, by Gauss's three-point rule on halves of halves until they agree.
pub(crate) fn integrate(f: &impl Fn(f64) -> f64, (low, high): (f64, f64), tolerance: f64) -> f64 {
    let rule = |low: f64, high: f64| {
        let (middle, reach) = (0.5 * (low + high), 0.5 * 0.6f64.sqrt() * (high - low));
        (high - low) * (5.0 * (f(middle - reach) + f(middle + reach)) + 8.0 * f(middle)) / 18.0
    };
    let (mut pending, mut sum, mut cuts) = (ArrayVec::<_, 256>::new(), 0.0, 0);
    pending.push((low, high, rule(low, high)));
    while let Some((low, high, whole)) = pending.pop() {
        let middle = 0.5 * (low + high);
        let (left, right) = (rule(low, middle), rule(middle, high));
        cuts += 1;
        // A density with rounding noise never agrees with itself.
        if (left + right - whole).abs() > tolerance && cuts < 200 {
            pending.extend([(low, middle, left), (middle, high, right)]);
        } else {
            sum += left + right;
        }
    }
    sum
}

/// The greatest common divisor of two whole numbers.
pub(crate) fn greatest_divisor(a: f64, b: f64) -> f64 {
    if a == b || b == 0.0 {
        a
    } else {
        greatest_divisor(b, a % b)
    }
}

/// `a ln x`, with `0 ln 0 = 0`.
pub(crate) fn times_ln(a: f64, x: f64) -> f64 {
    if a == 0.0 { 0.0 } else { a * x.ln() }
}

/// `ln(mean^x e^-mean / x!)`. For large x the terms nearly cancel, so Stirling's series is
/// subtracted by hand.
pub(crate) fn ln_poisson(x: f64, mean: f64) -> f64 {
    if x < 100.0 || mean < 1e-100 {
        return times_ln(x, mean) - mean - ln_gamma(x + 1.0);
    }
    let ln_ratio = if x < 0.5 * mean {
        (x / mean).ln()
    } else {
        ((x - mean) / mean).ln_1p()
    };
    let series = (1.0 / 12.0 - (1.0 / 360.0 - 1.0 / (1260.0 * x * x)) / (x * x)) / x;
    (x - mean) - x * ln_ratio - 0.5 * (TAU * x).ln() - series
}

/// The log probability of so many successes and failures, as two Poissons given their sum.
/// `q` is `1 - p`, which the caller may know to more digits.
pub(crate) fn ln_binomial(successes: f64, failures: f64, p: f64, q: f64) -> f64 {
    let n = successes + failures;
    ln_poisson(successes, n * p) + ln_poisson(failures, n * q) - ln_poisson(n, n)
}

/// Picks indices in proportion to the weights with these logs. Also returns the log of their sum.
/// Where that is not finite, the picks mean nothing.
pub(crate) fn chooser(ln_weights: impl Iterator<Item = f64> + Clone) -> Result<(Cumulative, f64)> {
    let top = ln_weights.clone().fold(f64::NEG_INFINITY, f64::max);
    let weights = memory::collect(ln_weights.map(|ln| (ln - top).exp()))?;
    let sum: f64 = weights.iter().sum();
    Ok(if sum >= 1.0 {
        (Cumulative::new(&weights)?, top + sum.ln())
    } else {
        (
            Cumulative::new(&[1.0])?,
            if top.is_finite() { sum } else { top },
        )
    })
}
