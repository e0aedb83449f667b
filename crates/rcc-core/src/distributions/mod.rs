//! Ready-made targets and priors. Their candidates are the same on every machine.
//!
//! A slice of distributions is their product.
//!
//! ```
//! use rcc_core::distributions::{Distribution, Univariate, send};
//! use rcc_core::random::Key;
//! use rcc_core::select::{Candidates, Selector};
//!
//! let target = [Univariate::gaussian(1.0, 0.2)?, Univariate::uniform(-1.0, 0.0)?];
//! let prior = [Univariate::laplace(0.0, 1.0)?, Univariate::logistic(0.0, 1.0)?];
//! let key = Key::new(7);
//! let (choice, sample) = send(&target[..], &prior[..], Selector::Poisson, 1 << 20, key)?;
//! assert!(choice.exact);
//! assert_eq!(Candidates::new(&prior[..], key).get(choice.index), sample);
//! # Ok::<_, Box<dyn std::error::Error>>(())
//! ```

mod categorical;
mod divergence;
mod product;
mod univariate;

use crate::random::Key;
use crate::select::{Candidates, Choice, Error, Prior, Search, Selector};
pub use categorical::Categorical;
pub use univariate::{BadParameters, Univariate};

/// A distribution that can also serve as a target.
pub trait Distribution: Prior {
    /// The logarithm of the density, or of the probability.
    fn log_density(&self, sample: &Self::Sample) -> f64;

    /// Whether `prior` has mass wherever this target has.
    fn is_inside(&self, prior: &Self) -> bool;

    /// This target's KL from `prior` in bits, if it is finite and has a closed form.
    fn kl_bits(&self, prior: &Self) -> Option<f64>;

    /// A lower bound on ln p/q, if there is one.
    fn log_w_min(&self, prior: &Self) -> Option<f64>;

    /// ln q/p at a candidate.
    fn log_ratio(&self, prior: &Self, candidate: &Self::Sample) -> f64 {
        match self.log_density(candidate) {
            f64::NEG_INFINITY => f64::NEG_INFINITY,
            log_density => log_density - prior.log_density(candidate),
        }
    }
}

/// Chooses a sample of `target` among at most `candidates` candidates, or 0 as in [`Search`]. The
/// decoder finds it with [`Candidates::get`].
pub fn send<D: Distribution + ?Sized>(
    target: &D,
    prior: &D,
    selector: Selector,
    candidates: u64,
    key: Key,
) -> Result<(Choice, D::Sample), Error> {
    if !target.is_inside(prior) {
        return Err(Error::OutsidePrior);
    }
    let log_w_min = target.log_w_min(prior);
    let search = Search {
        selector,
        candidates,
        log_w_min,
    };
    let candidates = Candidates::new(prior, key);
    let log_ratios = candidates.scored(|batch, out| {
        for (candidate, out) in batch.iter().zip(out) {
            *out = target.log_ratio(prior, candidate);
        }
        Ok::<_, Error>(())
    });
    let choice = search.run(key, log_ratios)?;
    Ok((choice, candidates.get(choice.index)))
}

#[cfg(test)]
mod tests;
