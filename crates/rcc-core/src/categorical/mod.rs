//! Steps that send one symbol from each of many categorical targets.

mod code;
mod cumulative;
mod divergence;
mod leaders;
mod math;
mod rebuild;
mod rows;
mod search;
mod steered;
mod step;

use std::ops::Range;

pub use crate::error::categorical::{Error, Role};
use crate::runtime::Runtime;
use crate::{memory, select};
pub use cumulative::Cumulative;
pub(crate) use leaders::Leaders;
pub(crate) use rebuild::{candidates, in_tiles};
pub(crate) use rows::{Rows, normalised};
pub use step::CategoricalStep;

/// The most rows in a step, and the most symbols in a row.
pub const MAX_LENGTH: usize = 1 << 28;

/// The most candidates that a row's search looks at, unless the caller sets a number.
pub const DEFAULT_LIMIT: u64 = 1 << 26;

/// The default [`Options::tolerance`]. It covers a network that computes in single precision.
pub const DEFAULT_TOLERANCE: f64 = 1e-3;

/// The settings of a categorical step, as in `default().with_logits(true)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Whether the rows hold logits, and not probabilities. A logit of -inf rules its symbol out.
    pub logits: bool,
    /// Under [`Method::Auto`] and [`Method::Steered`], a decoder gets the same symbol if its log
    /// probabilities differ from the encoder's by amounts that span at most so many nats. It changes
    /// the size of the message, and never the sample. The other methods have none, and refuse more
    /// than the default. For `Steered`, set it to that method's [own](Method::default_tolerance).
    pub tolerance: f64,
    /// How a row's sample is chosen.
    pub method: Method,
    /// The limit of an exact search, or the candidates of an approximate one.
    pub candidates: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            logits: false,
            tolerance: DEFAULT_TOLERANCE,
            method: Method::Auto,
            candidates: None,
        }
    }
}

impl Options {
    crate::setters! {
        with_logits(logits: bool),
        with_tolerance(tolerance: f64),
        with_method(method: Method),
        with_candidates(candidates: Option<u64>),
    }

    fn check(self) -> Result<(), Error> {
        if self.candidates == Some(0) {
            return Err(select::Error::NoCandidates.into());
        }
        if !matches!(self.method, Method::Auto | Method::Steered)
            && self.tolerance > DEFAULT_TOLERANCE
        {
            return Err(Error::NoTolerance(self.tolerance));
        }
        (self.tolerance >= 0.0)
            .then_some(())
            .ok_or(Error::BadTolerance(self.tolerance))
    }
}

/// How a row's sample is chosen. The numbers are part of the format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The Poisson functional representation without a search: exact, and O(V) a row.
    #[default]
    Auto = 0,
    /// Rejection sampling: exact.
    Rejection = 1,
    /// Greedy rejection sampling: exact.
    Greedy = 2,
    /// Minimal random coding: approximate.
    Minimal = 3,
    /// The Poisson functional representation: exact.
    Poisson = 4,
    /// Ordered random coding: approximate.
    Ordered = 5,
    /// Each binary digit of the symbols as a Bernoulli step: faithful. For many rows of a few symbols
    /// that lie near their prior, it is far shorter than the others.
    Steered = 6,
}

impl Method {
    /// Every method, by its number.
    pub const ALL: [Self; 7] = [
        Self::Auto,
        Self::Rejection,
        Self::Greedy,
        Self::Minimal,
        Self::Poisson,
        Self::Ordered,
        Self::Steered,
    ];

    /// The name that [`str::parse`] takes.
    pub fn name(self) -> &'static str {
        ["auto", "rs", "greedy", "mrc", "pfr", "orc", "steered"][self as usize]
    }

    /// The tolerance of a step that is given none. `Steered` pays for it in every row, so its own
    /// covers only the rounding of single precision.
    pub fn default_tolerance(self) -> f64 {
        match self {
            Self::Steered => 4.0 * crate::bernoulli::DEFAULT_TOLERANCE,
            _ => DEFAULT_TOLERANCE,
        }
    }

    /// Whether the sample follows the target exactly.
    pub fn is_exact(self) -> bool {
        !matches!(self, Self::Minimal | Self::Ordered | Self::Steered)
    }
}

impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let method = Self::ALL.into_iter().find(|method| method.name() == name);
        method.ok_or_else(|| Error::UnknownMethod(name.into()))
    }
}

/// One result for each row, which `work` fills in runs of `length` rows.
fn in_runs<T: Clone + Default + Send>(
    rows: usize,
    length: usize,
    runtime: &Runtime,
    work: impl Fn(Range<usize>, &mut [T]) -> Result<(), Error> + Sync,
) -> Result<Vec<T>, Error> {
    let mut results = memory::filled(T::default(), rows)?;
    runtime.try_map(results.chunks_mut(length).enumerate(), |(run, results)| {
        runtime.progress.advance(0)?;
        work(run * length..run * length + results.len(), results)
    })?;
    Ok(results)
}

#[cfg(test)]
mod tests;
