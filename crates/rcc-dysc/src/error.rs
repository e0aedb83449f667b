//! Why a request was refused.

use std::fmt::Display;
use std::hint::black_box;
use std::sync::Arc;

use rcc_core::memory::OutOfMemory;
use rcc_core::runtime::Cancelled;

/// A refusal. The text names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter, bound, weight, total or option is invalid.
    #[error("{0}")]
    BadArgument(String),
    /// The variables cannot add up to the total.
    #[error("impossible total: {0}")]
    ImpossibleTotal(String),
    /// The request is valid, but needs more time, space or precision than the limits allow.
    #[error("limit exceeded: {0}")]
    LimitExceeded(String),
    /// The system refused an allocation.
    #[error("out of memory")]
    OutOfMemory,
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
}

pub(crate) const ON_POLE: &str =
    "integers can put a continuous prior on its pole, where no conditional law exists";

impl Error {
    pub(crate) fn no_values() -> Self {
        Self::ImpossibleTotal("no values of the variables add up to it".into())
    }

    /// The same error, in the terms of a sum whose total may have a prior.
    pub(crate) fn of_sum(self, is_uncertain: bool) -> Self {
        match is_uncertain {
            true => self.restated("the variables add up to no value that its prior allows"),
            false => self,
        }
    }

    /// The same error, but with this `cause` for a total out of reach.
    pub(crate) fn restated(self, cause: &str) -> Self {
        match self {
            Self::ImpossibleTotal(own) if own != ON_POLE => Self::ImpossibleTotal(cause.into()),
            error => error,
        }
    }

    /// The same error, with the place of its cause in front.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        if let Self::BadArgument(cause)
        | Self::ImpossibleTotal(cause)
        | Self::LimitExceeded(cause) = &mut self
        {
            *cause = format!("{place}: {cause}");
        }
        self
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<OutOfMemory> for Error {
    fn from(_: OutOfMemory) -> Self {
        Self::OutOfMemory
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// `Arc::new`, which has no fallible form. The allocator hands it the memory that was just freed.
pub(crate) fn shared<T>(value: T) -> Result<Arc<T>> {
    let mut room = Vec::<([usize; 2], T)>::new();
    room.try_reserve_exact(1).or(Err(OutOfMemory))?;
    drop(black_box(room));
    Ok(Arc::new(value))
}
