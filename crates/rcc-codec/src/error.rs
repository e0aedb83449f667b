//! Everything that the codec refuses.

use rcc_core::runtime::Cancelled;

/// Why a call did nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One element of an array cannot be coded.
    #[error("{array}[{index}] is {value:?}, but {rule}")]
    Element {
        /// `q_mean`, `q_std`, `p_mean` or `p_std`.
        array: &'static str,
        /// The element's place in the flattened step.
        index: usize,
        /// Its value.
        value: f64,
        /// What it should have been, as "must be finite".
        rule: &'static str,
    },
    /// An array has the wrong length for its step.
    #[error("{array} has {length} elements, but the step needs {expected}")]
    Length {
        /// The array's name.
        array: &'static str,
        /// Its length.
        length: usize,
        /// The length that fits.
        expected: usize,
    },
    /// The rows of a categorical step cannot be coded, or not by this method.
    #[error(transparent)]
    Categorical(crate::CategoricalError),
    /// An option or another argument is not valid.
    #[error("{0}")]
    Argument(String),
    /// A stated limit is passed.
    #[error("{what} is {size}, over the limit of {limit}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        size: u64,
        /// How many are allowed.
        limit: u64,
    },
    /// The first byte names a format that this release does not read.
    #[error("not an rcc message, or one of a newer format (it claims version {0})")]
    UnknownVersion(u8),
    /// The decoder requires a check, and the message was written without one.
    #[error("the message carries no check; turn the check off to decode it")]
    Unchecked,
    /// The message does not match its check.
    #[error("the check fails: the seed is wrong, or the message is cut or corrupt")]
    CheckFailed,
    /// The message is intact, but was not read as it was written.
    #[error("the steps or their element counts are not those that were encoded")]
    WrongSteps,
    /// The message ends early, or holds what no encoder writes.
    #[error("{0}, or the seed, the steps or their element counts are not those that were encoded")]
    Corrupt(rcc_entropy::Error),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl Error {
    /// Refuses a `size` over `limit`.
    pub(crate) fn check_limit(what: &'static str, size: usize, limit: usize) -> Result<(), Self> {
        if size <= limit {
            return Ok(());
        }
        Err(Self::Limit {
            what,
            size: size as u64,
            limit: limit as u64,
        })
    }
}
