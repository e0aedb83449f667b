//! What a categorical step refuses.

use super::fault::Fault;
use super::select;
use crate::memory::OutOfMemory;
use crate::runtime::Cancelled;

/// Which distribution an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The target q.
    Target,
    /// The prior p.
    Prior,
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(["target", "prior"][*self as usize])
    }
}

/// Why a step was refused. Rows and symbols count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// No method has this name.
    #[error("unknown categorical method {0:?}; use auto, rs, greedy, mrc, pfr, orc or steered")]
    UnknownMethod(String),
    /// Rows have no symbols.
    #[error("a row needs at least one symbol")]
    NoSymbols,
    /// An array holds neither one row nor all of them.
    #[error("the {role} has {length} values; expected 1 or {rows} rows of {symbols}")]
    Length {
        role: Role,
        length: usize,
        rows: usize,
        symbols: usize,
    },
    /// A value is negative, NaN, or above 2^900.
    #[error("the {role} has probability {value:?} at row {row}, symbol {symbol}")]
    BadProbability {
        role: Role,
        row: usize,
        symbol: usize,
        value: f64,
    },
    /// No value of a row reaches 2^-900.
    #[error("row {row} of the {role} has no mass (no value reaches 2^-900)")]
    EmptyRow { role: Role, row: usize },
    /// A logit is NaN or +inf.
    #[error("the {role} has logit {value:?} at row {row}, symbol {symbol}")]
    BadLogit {
        role: Role,
        row: usize,
        symbol: usize,
        value: f64,
    },
    /// Every logit of a row is -inf.
    #[error("row {row} of the {role} has no mass (every logit is -inf)")]
    EmptyLogits { role: Role, row: usize },
    /// The tolerance is negative or NaN.
    #[error("tolerance is {0:?}, but must be at least 0")]
    BadTolerance(f64),
    /// More than the default tolerance is asked of a method that has none.
    #[error("tolerance is {0:?}, but only the method auto and the method steered have one")]
    NoTolerance(f64),
    /// The KL is infinite, which no search allows.
    #[error("the target has mass where the prior has none, at row {row}, symbol {symbol}")]
    OutsidePrior { row: usize, symbol: usize },
    /// A search ran out of candidates, or is bound to.
    #[error("row {row} needs more than {limit} candidates; allow more, or use the method auto")]
    Limit { row: usize, limit: u64 },
    /// A selector refused its arguments.
    #[error(transparent)]
    Search(#[from] select::Error),
    /// The system refused an allocation.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    /// The work was told to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Error {
    /// The error of a row that has a bad symbol and value, or else no mass.
    pub(crate) fn of_row(role: Role, logits: bool, row: usize, bad: Option<(usize, f64)>) -> Self {
        match (bad, logits) {
            (Some((symbol, value)), false) => Self::BadProbability {
                role,
                row,
                symbol,
                value,
            },
            (Some((symbol, value)), true) => Self::BadLogit {
                role,
                row,
                symbol,
                value,
            },
            (None, false) => Self::EmptyRow { role, row },
            (None, true) => Self::EmptyLogits { role, row },
        }
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        let (role, index, symbol, reason) = match *self {
            Self::BadProbability {
                role,
                row,
                symbol,
                value,
            } => (
                role,
                row,
                Some(symbol),
                format!("is {value:?}, but must be from 0 to 2^900"),
            ),
            Self::EmptyRow { role, row } => (
                role,
                row,
                None,
                "has no mass (no value reaches 2^-900)".into(),
            ),
            Self::BadLogit {
                role,
                row,
                symbol,
                value,
            } => {
                let reason = format!("is {value:?}, but a logit must be finite or -inf");
                (role, row, Some(symbol), reason)
            }
            Self::EmptyLogits { role, row } => {
                (role, row, None, "has no mass (every logit is -inf)".into())
            }
            Self::OutsidePrior { row, symbol } => (
                Role::Target,
                row,
                Some(symbol),
                "has mass where p has none; use the method auto".into(),
            ),
            Self::Limit { row, limit } => {
                let reason = format!(
                    "needs more than {limit} candidates; allow more, or use the method auto"
                );
                (Role::Target, row, None, reason)
            }
            _ => return None,
        };
        let array = if role == Role::Target { "q" } else { "p" };
        Some(Fault {
            array,
            index,
            symbol,
            reason,
        })
    }
}
