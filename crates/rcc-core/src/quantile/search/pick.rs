//! A level that carries next to nothing, as the best of a few shared candidates.
//!
//! This is the Poisson functional representation. Candidates arrive at the times t of a Poisson
//! process, and the one with the least t / r wins, where r is its probability under the target over that
//! under fair coins. The fainter the level, the more surely that is the first, which costs a part of a bit.

use crate::quantile::rebuild::WORD;
use crate::random::{Key, Purpose, Stream};
use crate::simd::dispatch;
use crate::step::Context;

/// The index of a candidate that is a draw with the probabilities `ones`. There is none if the search
/// would be long, which rests on those alone.
pub(super) fn pick(ones: &[f64], kl_bits: f64, key: Key, context: Context) -> Option<u32> {
    let most = affordable(ones, kl_bits)?;
    let (mut shared, mut arrivals) = (
        key.stream(Purpose::Candidates),
        key.stream(Purpose::Arrivals),
    );
    let (mut time, mut least, mut winner) = (0.0, f64::INFINITY, 0);
    for index in 0..=1 << 16 {
        time += arrivals.exponential();
        if time / most >= least {
            break;
        }
        let score = time / dispatch!(context.runtime.tier, ratio(ones, &mut shared)).min(most);
        if score < least {
            (least, winner) = (score, index);
        }
    }
    Some(winner)
}

/// The [`bound`] on r, if the search is short: that is also its mean number of candidates.
pub(super) fn affordable(ones: &[f64], kl_bits: f64) -> Option<f64> {
    let limit = 64.0 + f64::from(1 << 18) / (ones.len() + 64) as f64;
    (kl_bits < 12.0)
        .then(|| bound(ones))
        .filter(|&most| most <= limit)
}

/// What r passes with a probability under 2^-26, which is 2^-16 for all levels of a step.
///
/// An element's factor is 1 ± δ, with δ = 2 q - 1, and so at most e^±δ. That exponent has the mean δ²,
/// and Hoeffding's inequality bounds the sum of the small ones. The large ones count in full.
fn bound(ones: &[f64]) -> f64 {
    let (mut large, mut sum, mut square) = (1.0, 0.0, 0.0);
    for one in ones {
        let delta = (2.0 * one - 1.0).abs();
        if delta > 0.25 {
            large *= 1.0 + delta;
        } else {
            (sum, square) = (sum + delta, square + delta * delta);
        }
    }
    large * libm::exp(f64::min(sum, square + 6.01 * square.sqrt()))
}

/// The r of the next candidate. Its products have the same order on every tier.
#[inline(always)]
fn ratio(ones: &[f64], shared: &mut Stream) -> f64 {
    let mut products = [1.0; WORD];
    for ones in ones.chunks(WORD) {
        let word = u64::from(shared.word());
        for (i, (product, &one)) in products.iter_mut().zip(ones).enumerate() {
            *product *= 2.0 * if word >> i & 1 == 1 { one } else { 1.0 - one };
        }
    }
    products.iter().product()
}
