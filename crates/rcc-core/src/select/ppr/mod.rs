//! The Poisson private representation (Liu, Chen, Özgür & Li, 2024; arXiv 2405.20782).
//!
//! Candidate n has the arrival time `T_n` of a Poisson process and an Exp(1) weight `V_n`. The least
//! `T_n V_n^(1/alpha) p(z_n) / q(z_n)` wins, and follows q. Times and weights are secret, so even to one
//! who knows every candidate, index n has a chance proportional to `(q(z_n) / p(z_n) / T_n)^alpha`.
//! Changing q by a factor of at most `e^epsilon` thus changes that by at most `e^(2 alpha epsilon)`.
//!
//! The search ends by the paper's rule: when no unseen candidate could win, even at the ratio
//! `1 / w_min`. The paper keeps every arrival in a heap until then. Here only the *contenders* are
//! drawn, and the others between them are counted, which gives the same law in constant memory.

use rand::rngs::StdRng;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::{Exp1, Open01, Poisson};

use super::batches::{LARGEST, LogRatios};
use super::{Best, Bound, Choice, Error};

/// The highest index, whatever the caller allows. Doubles count no further.
pub const MAX_INDEX: u64 = 1 << 53;

/// Chooses a candidate that follows the target exactly, by draws that the receiver cannot repeat.
/// They come from a cryptographic generator, which the operating system keys for each call.
///
/// If the target is an epsilon-differentially private mechanism, and neither the prior nor the seed
/// depends on the data, the index is `2 * alpha * epsilon`-differentially private. `alpha` must exceed
/// 1; the paper's experiments take 2.
///
/// `log_ratios` and `log_w_min` are as in [`Search`](super::Search), but batches may leave gaps. Far
/// candidates cost no more than near ones, so let `candidates` be 0, which means [`MAX_INDEX`], if you can
/// draw any. It is an error if the search needs a higher index, and at once if it is likely to.
///
/// ```
/// use rcc_core::select::{Error, ppr};
///
/// let choice = ppr::select(2.0, ppr::MAX_INDEX, 0.0, |first, log_ratios| {
///     for (index, log_ratio) in (first..).zip(log_ratios) {
///         *log_ratio = if index % 10 == 7 { 0.0 } else { f64::NEG_INFINITY };
///     }
///     Ok::<_, Error>(())
/// })?;
/// assert_eq!(choice.index % 10, 7);
/// # Ok::<_, Error>(())
/// ```
pub fn select<E: From<Error>>(
    alpha: f64,
    candidates: u64,
    log_w_min: f64,
    log_ratios: impl FnMut(u64, &mut [f64]) -> Result<(), E>,
) -> Result<Choice, E> {
    let bound = Bound::new(Some(log_w_min))?;
    if !bound.is_known() {
        return Err(Error::MissingBound.into());
    }
    if !(alpha > 1.0 && alpha.is_finite()) {
        return Err(Error::BadAlpha(alpha).into());
    }
    let limit = if candidates == 0 {
        MAX_INDEX
    } else {
        candidates.min(MAX_INDEX)
    };
    let secret = StdRng::from_seed(secret_key().ok_or(Error::NoSecret)?);
    race(alpha, limit, bound, secret, log_ratios)
}

#[cfg(not(target_os = "unknown"))]
fn secret_key() -> Option<[u8; 32]> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).ok().map(|()| key)
}

/// Bare WebAssembly has no operating system to ask.
#[cfg(target_os = "unknown")]
fn secret_key() -> Option<[u8; 32]> {
    None
}

fn race<E: From<Error>>(
    alpha: f64,
    limit: u64,
    bound: Bound,
    mut secret: impl Rng,
    mut log_ratios: impl LogRatios<E>,
) -> Result<Choice, E> {
    let (mut best, mut last, mut iterations) = (Best::NONE, Contender::default(), 0);
    let (mut first, mut batch) = (1, Vec::new());
    if is_hopeless(alpha, limit, bound.0) {
        // That supposes a normalised target. The mean of the first ratios tells if it has more mass.
        batch.resize(limit.min(LARGEST) as usize, f64::NAN);
        weigh(first, &mut batch, bound, &mut log_ratios)?;
        let mass: f64 = batch.iter().map(|ratio| libm::exp(ratio + bound.0)).sum();
        if is_hopeless(alpha, limit, libm::log(mass / batch.len() as f64)) {
            return Err(Error::Limit(limit).into());
        }
    }
    while let Some(next) = last.next(alpha, -best.score, &mut secret) {
        if next.index > limit {
            return Err(Error::Limit(limit).into());
        }
        if next.index - first >= batch.len() as u64 {
            // Batches double for as long as contenders are dense.
            let is_dense = next.index - last.index <= 32;
            let count = if is_dense {
                next.index.clamp(16, LARGEST)
            } else {
                1
            };
            first = next.index;
            batch.resize(count.min(limit - first + 1) as usize, f64::NAN);
            weigh(first, &mut batch, bound, &mut log_ratios)?;
        }
        let log_ratio = batch[(next.index - first) as usize] + bound.0;
        let log_cost = libm::log(next.time) + libm::log(next.weight) / alpha;
        best.offer(next.index, log_ratio - log_cost);
        (last, iterations) = (next, iterations + 1);
    }
    Ok(Choice::exact(best.index, iterations))
}

/// Whether a search for a normalised target expects a contender past `limit`, and so fails about as
/// often as not, or more.
fn is_hopeless(alpha: f64, limit: u64, log_w_min: f64) -> bool {
    let log_limit = libm::log(limit as f64);
    alpha * (-log_w_min - log_limit) + log_limit > libm::log(alpha - 1.0)
}

fn weigh<E: From<Error>>(
    first: u64,
    batch: &mut [f64],
    bound: Bound,
    log_ratios: &mut impl LogRatios<E>,
) -> Result<(), E> {
    log_ratios(first, batch)?;
    Ok((first..)
        .zip(&*batch)
        .try_for_each(|(index, &ratio)| bound.check(index, ratio))?)
}

/// A candidate that may yet win.
#[derive(Clone, Copy, Default)]
struct Contender {
    index: u64,
    time: f64,
    weight: f64,
}

impl Contender {
    /// The next one, if there is any. To win it needs `ln T + ln V / alpha` under `log_bar`.
    ///
    /// Write V as `-ln(1 - U)`, so that the pairs (T, U) are a Poisson process of unit rate. As V
    /// exceeds U, only those with `U < (bar / T)^alpha` can win. Past the bar, that area is finite.
    fn next(self, alpha: f64, log_bar: f64, secret: &mut impl Rng) -> Option<Self> {
        let share = |time| libm::exp(alpha * (log_bar - libm::log(time)));
        let (area, height): (f64, _) = (secret.sample(Exp1), share(self.time));
        let (time, height, others) = if height >= 1.0 {
            (self.time + area, 1.0, 0.0)
        } else {
            let part = area / (height * self.time / (alpha - 1.0));
            if part >= 1.0 {
                return None;
            }
            let gap = self.time * libm::expm1(libm::log1p(-part) / (1.0 - alpha));
            // A mean that is capped still passes every limit, and one that is refused is 0.
            let others = Poisson::new((gap - area).min(2.0 * MAX_INDEX as f64));
            let time = self.time + gap;
            (
                time,
                share(time),
                others.map_or(0.0, |law| secret.sample(law)),
            )
        };
        Some(Self {
            index: self.index + others as u64 + 1,
            time,
            weight: -libm::log1p(-height * secret.sample::<f64, _>(Open01)),
        })
    }
}

#[cfg(test)]
mod tests;
