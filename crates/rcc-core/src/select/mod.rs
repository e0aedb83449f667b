//! The selectors of Theis & Yosri (2022), "Algorithms for the Communication of Samples".
//!
//! Both sides can draw candidates z_1, z_2, ... from the prior p. A selector sees only their log
//! ratios ln q(z_n) / p(z_n), and chooses an index whose candidate follows the target q.
//! [`Search`] runs four of the selectors and [`greedy`] the fifth. [`Candidates`] draws from any
//! [`Prior`]. [`hybrid`] and [`continuous`] narrow the candidates to where the target lies.
//! [`ppr`] is a later selector, and the only one that is private against the receiver.
//!
//! ```
//! use rcc_core::random::Key;
//! use rcc_core::select::{Error, Search, Selector};
//!
//! let search = Search { selector: Selector::Ordered, candidates: 1024, log_w_min: None };
//! let choice = search.run(Key::new(7), |first, log_ratios| {
//!     for (index, log_ratio) in (first..).zip(log_ratios) {
//!         *log_ratio = if index == 700 { 0.0 } else { f64::NEG_INFINITY };
//!     }
//!     Ok::<_, Error>(())
//! })?;
//! assert_eq!(choice.index, 700);
//! # Ok::<_, Error>(())
//! ```

mod batches;
pub mod continuous;
pub mod greedy;
pub mod hybrid;
mod minimal;
mod ordered;
mod poisson;
pub mod ppr;
mod prior;
mod rejection;

pub use crate::error::select::Error;
use crate::random::{Key, Purpose};
use batches::Batches;
pub use prior::{Candidates, Prior};

/// A rule that chooses one candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selector {
    /// Rejection sampling. It needs `log_w_min`, and is exact unless it hits the limit.
    Rejection,
    /// Minimal random coding. It is approximate, and its index is uniform.
    Minimal,
    /// The Poisson functional representation. It is exact if `log_w_min` stops it within the limit.
    Poisson,
    /// Ordered random coding. Its sample has the law of `Minimal`, and its index is smaller.
    Ordered,
}

impl std::str::FromStr for Selector {
    type Err = crate::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "rs" => Ok(Self::Rejection),
            "mrc" => Ok(Self::Minimal),
            "pfr" => Ok(Self::Poisson),
            "orc" => Ok(Self::Ordered),
            "ppr" => Err(crate::Error::Argument(
                "the selector ppr has a function of its own".into(),
            )),
            _ => Err(crate::Error::Argument(format!(
                "unknown selector {name:?}; choose from rs, mrc, pfr, orc, ppr"
            ))),
        }
    }
}

/// A selector and its limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Search {
    /// The rule.
    pub selector: Selector,
    /// The most candidates to look at, N. With 0, an exact selector runs until `log_w_min` stops it,
    /// and any other search is refused.
    pub candidates: u64,
    /// A lower bound on ln p/q, if one is known. An unnormalised target needs a bound for that same
    /// unnormalised q.
    pub log_w_min: Option<f64>,
}

/// What a search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The chosen candidate, from 1.
    pub index: u64,
    /// How many candidates the selector looked at.
    pub iterations: u64,
    /// Whether an exact selector stopped by its own rule, so that no limit changed the choice.
    pub exact: bool,
    /// Whether the search ended because it ran out of candidates.
    pub hit_limit: bool,
}

impl Search {
    /// Chooses a candidate. The choice is the same on every machine.
    ///
    /// `log_ratios(first, out)` fills `out` with ln q/p, up to a constant, for candidates `first`,
    /// `first + 1`, and so on. Batches come in order from 1, and hold at most 4,096 candidates; a
    /// search that may stop early starts with 16. An error of the callback ends the search.
    ///
    /// The search draws from the `Arrivals` or `Acceptance` stream of `key`.
    pub fn run<E: From<Error>>(
        self,
        key: Key,
        log_ratios: impl FnMut(u64, &mut [f64]) -> Result<(), E>,
    ) -> Result<Choice, E> {
        let bound = Bound::new(self.log_w_min)?;
        let is_exact = matches!(self.selector, Selector::Rejection | Selector::Poisson);
        if self.candidates == 0 && !(is_exact && bound.is_known()) {
            return Err(if is_exact {
                Error::MissingBound
            } else {
                Error::Endless
            }
            .into());
        }
        let purpose = match self.selector {
            Selector::Rejection => Purpose::Acceptance,
            _ => Purpose::Arrivals,
        };
        let may_stop = bound.is_known() && self.selector != Selector::Minimal;
        let batches = Batches::new(key, purpose, self.candidates, may_stop, log_ratios);
        match self.selector {
            Selector::Rejection => rejection::select(batches, bound),
            Selector::Minimal => minimal::select(batches, bound),
            Selector::Poisson => poisson::select(batches, bound),
            Selector::Ordered => ordered::select(batches, bound),
        }
    }
}

/// `log_w_min`, which is -inf where none is known.
#[derive(Clone, Copy)]
struct Bound(f64);

impl Bound {
    /// How far a log ratio may pass the bound by rounding, in single precision too.
    const SLACK: f64 = 1e-5;

    fn new(log_w_min: Option<f64>) -> Result<Self, Error> {
        match log_w_min.unwrap_or(f64::NEG_INFINITY) {
            bound if bound < f64::INFINITY => Ok(Self(bound)),
            bound => Err(Error::BadBound(bound)),
        }
    }

    fn is_known(self) -> bool {
        self.0.is_finite()
    }

    /// The largest log ratio that passes [`Self::check`].
    fn ceiling(self) -> f64 {
        (Self::SLACK - self.0).min(f64::MAX)
    }

    #[inline]
    fn check(self, index: u64, log_ratio: f64) -> Result<(), Error> {
        if log_ratio <= self.ceiling() {
            Ok(())
        } else if log_ratio.is_finite() {
            Err(Error::DisprovedBound {
                index,
                log_ratio,
                log_w_min: self.0,
            })
        } else {
            Err(Error::BadLogRatio { index, log_ratio })
        }
    }
}

/// The first candidate of the highest score so far.
struct Best {
    index: u64,
    score: f64,
}

impl Best {
    const NONE: Self = Self {
        index: 0,
        score: f64::NEG_INFINITY,
    };

    /// Tells whether the candidate took the lead.
    #[inline]
    fn offer(&mut self, index: u64, score: f64) -> bool {
        let leads = score > self.score;
        if leads {
            *self = Self { index, score };
        }
        leads
    }

    /// The choice of a search that ran out of candidates.
    fn at_limit(self, candidates: u64) -> Result<Choice, Error> {
        match self.index {
            0 => Err(Error::NoMass(candidates)),
            index => Ok(Choice {
                index,
                iterations: candidates,
                exact: false,
                hit_limit: true,
            }),
        }
    }
}

impl Choice {
    /// The choice of an exact selector that stopped by its own rule.
    fn exact(index: u64, iterations: u64) -> Self {
        Self {
            index,
            iterations,
            exact: true,
            hit_limit: false,
        }
    }
}

#[cfg(test)]
mod tests;
