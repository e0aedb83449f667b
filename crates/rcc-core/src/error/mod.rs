//! Everything that the codec refuses.

pub(crate) mod categorical;
mod fault;
pub(crate) mod select;

use crate::memory::OutOfMemory;
use crate::runtime::Cancelled;
pub use fault::Fault;

/// Why a call did nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One element of an array cannot be coded.
    #[error("{array}[{index}] is {value:?}, but {rule}")]
    Element {
        /// `q_mean`, `q_std`, `p_mean`, `p_std`, `q` or `p`.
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
    Categorical(categorical::Error),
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
    #[error(
        "the message carries no check, or is damaged; if it was written without one, turn the check off"
    )]
    Unchecked,
    /// The message does not match its check.
    #[error("the check fails: the seed is wrong, or the message is cut or corrupt")]
    CheckFailed,
    /// The message is intact, but was not read as it was written.
    #[error(
        "the steps are not those that were encoded: more or fewer steps or checkpoints were read \
         than were written, or their sizes differ (or a prior of symbols or bits is off by more than the \
         encoder's tolerance)"
    )]
    WrongSteps,
    /// The message is intact, but gave another sample than the encoder's.
    #[error(
        "what was decoded is not what was encoded: the prior is not the encoder's, or more or other \
         steps were read than were written"
    )]
    WrongSample,
    /// A step names a method that this release does not have.
    #[error(
        "the message needs a newer release for one of its methods, or more or other steps were read \
         than were written"
    )]
    UnknownMethod,
    /// A message that may be cut has no more to give, unless it is fed.
    #[error("the message ends here: bytes are missing, or more steps were read than were written")]
    Ended,
    /// The message ends early, or holds what no encoder writes.
    #[error(
        "{0}, or more steps were read than were written, or the seed, the steps or their element counts \
         are not those that were encoded"
    )]
    Corrupt(#[from] rcc_entropy::Error),
    /// One item of a batch was refused.
    #[error("item {item}: {cause}")]
    Item {
        /// Its place in the batch.
        item: usize,
        /// Why. An [`Element`](Self::Element) has its place in the whole batch.
        cause: Box<Error>,
    },
    /// The system refused an allocation.
    #[error("out of memory")]
    OutOfMemory,
    /// [`Progress::cancel`](crate::runtime::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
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

impl From<categorical::Error> for Error {
    fn from(error: categorical::Error) -> Self {
        match error {
            categorical::Error::Cancelled(_) => Self::Cancelled,
            categorical::Error::OutOfMemory(_) => Self::OutOfMemory,
            error => Self::Categorical(error),
        }
    }
}

/// The classes of errors that a caller may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A length, option or value is not valid.
    Argument,
    /// The message is cut or damaged, or the seed is wrong.
    Corrupt,
    /// The bytes are no message, or one of a newer format.
    Version,
    /// A limit on size, time or memory is passed.
    Limit,
    /// The message is intact, but was not read as it was written.
    Steps,
    /// The message has no check, and the decoder requires one.
    Unchecked,
    /// A message that may be cut has no more to give.
    Ended,
    /// The work was told to stop.
    Cancelled,
}

impl Error {
    pub(crate) const CORRUPT: Self = Self::Corrupt(rcc_entropy::Error::Corrupt);

    /// The error's class.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Limit { .. }
            | Self::OutOfMemory
            | Self::Categorical(categorical::Error::Limit { .. }) => ErrorKind::Limit,
            Self::Element { .. }
            | Self::Length { .. }
            | Self::Categorical(_)
            | Self::Argument(_) => ErrorKind::Argument,
            Self::UnknownVersion(_) => ErrorKind::Version,
            Self::Unchecked => ErrorKind::Unchecked,
            Self::CheckFailed | Self::Corrupt(_) => ErrorKind::Corrupt,
            Self::WrongSteps | Self::WrongSample | Self::UnknownMethod => ErrorKind::Steps,
            Self::Ended => ErrorKind::Ended,
            Self::Cancelled => ErrorKind::Cancelled,
            Self::Item { cause, .. } => cause.kind(),
        }
    }

    /// The item that was refused, if the error is about one of a batch.
    pub fn item(&self) -> Option<usize> {
        match *self {
            Self::Item { item, .. } => Some(item),
            _ => None,
        }
    }

    /// The element or row that was refused, if the error is about one.
    pub fn fault(&self) -> Option<Fault> {
        match *self {
            Self::Element {
                array,
                index,
                value,
                rule,
            } => Some(Fault {
                array,
                index,
                symbol: None,
                reason: format!("is {value:?}, but {rule}"),
            }),
            Self::Categorical(ref error) => error.fault(),
            Self::Item { ref cause, .. } => cause.fault(),
            _ => None,
        }
    }

    /// Refuses a message whose fields break `rule`.
    pub(crate) fn unless(rule: bool) -> Result<(), Self> {
        rule.then_some(()).ok_or(Self::CORRUPT)
    }

    /// Refuses a `size` over `limit`.
    pub fn check_limit(what: &'static str, size: usize, limit: usize) -> Result<(), Self> {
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
