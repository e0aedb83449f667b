//! What a selector refuses.

use crate::runtime::Cancelled;

/// Why a search chose nothing.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The limit on candidates is zero.
    #[error("candidates must be at least 1")]
    NoCandidates,
    /// No limit was given to a search that only a limit can end.
    #[error(
        "this search needs a number of candidates, and its sample is then only near the target; \
         for an exact one, use pfr with a finite log_w_min"
    )]
    Endless,
    /// Rejection sampling or `ppr` was given no finite bound.
    #[error("this selector needs a finite log_w_min")]
    MissingBound,
    /// `ppr` was given an `alpha` that it cannot take.
    #[error("alpha is {0}, but must be finite and above 1")]
    BadAlpha(f64),
    /// `ppr` cannot tell the winner without a candidate past the limit.
    #[error("the search needs more than {0} candidates; allow more, or raise alpha or log_w_min")]
    Limit(u64),
    /// `ppr` got no key for its secret draws.
    #[error("the operating system gives no random bytes")]
    NoSecret,
    /// The bound is NaN or +inf.
    #[error("log_w_min is {0}")]
    BadBound(f64),
    /// A log ratio is NaN or +inf.
    #[error("the log ratio of candidate {index} is {log_ratio}")]
    BadLogRatio {
        /// The candidate.
        index: u64,
        /// Its log ratio.
        log_ratio: f64,
    },
    /// A log ratio exceeds `-log_w_min`.
    #[error("candidate {index} disproves log_w_min = {log_w_min}: its log ratio is {log_ratio}")]
    DisprovedBound {
        /// The candidate.
        index: u64,
        /// Its log ratio.
        log_ratio: f64,
        /// The bound that was claimed.
        log_w_min: f64,
    },
    /// The excess given to greedy rejection sampling is no probability.
    #[error("the excess over level {level} is {slice}, outside 0 to 1")]
    BadExcess {
        /// The level.
        level: f64,
        /// Its excess.
        slice: f64,
    },
    /// The KL is infinite, or the dimensions differ.
    #[error("the target has mass where the prior has none")]
    OutsidePrior,
    /// Hybrid coding was given unequal numbers of priors, grids, supports or cells.
    #[error("every coordinate needs one prior, one grid, and one support or cell")]
    Dimensions,
    /// A support is wider than one cell of its grid.
    #[error("the support {0:?} does not fit in one cell of its grid")]
    WideSupport([f64; 2]),
    /// A support is empty, or holds too little of the prior for double precision to resolve it.
    #[error("the support {0:?} holds too little of the prior")]
    NarrowSupport([f64; 2]),
    /// Every log ratio is -inf.
    #[error("the target has no mass at any of the {0} candidates")]
    NoMass(u64),
    /// The callback was told to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Error {
    /// Whether the search ran short of something, though its arguments may be valid.
    pub fn is_limit(self) -> bool {
        matches!(self, Self::Limit(_) | Self::NoSecret)
    }
}
