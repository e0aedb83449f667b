//! The settings of an encoder or a decoder.

use rcc_core::gaussian::Effort;

use crate::{Error, Method};

/// Settings, as in `Options::default().with_effort(3).with_threads(0)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// How Gaussian steps are sent.
    pub method: Method,
    /// From 1 to 9, and 5 by default. Each level doubles the search, for a shorter message.
    pub effort: u32,
    /// 1 by default, which starts no thread; 0 for one on each core. No result depends on it.
    pub threads: usize,
    /// Whether the encoder adds a check of five bytes, and whether the decoder requires one. On by
    /// default. Without it, a wrong seed, a wrong prior or damage may give a wrong sample silently.
    pub check: bool,
    /// Whether a decoder takes whatever sample its priors give, though it is not the encoder's.
    pub any_prior: bool,
    /// Whether a decoder takes a message that may be cut. Only its checkpoints then vouch for it,
    /// and reading past its end gives [`Error::Ended`].
    pub partial: bool,
}

impl Options {
    rcc_core::setters! {
        with_method(method: Method),
        with_effort(effort: u32),
        with_threads(threads: usize),
        with_check(check: bool),
        with_any_prior(any_prior: bool),
        with_partial(partial: bool),
    }

    /// Refuses settings that no encoder takes.
    pub fn validate(self) -> Result<(), Error> {
        Effort::new(self.effort).map(drop)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            effort: 5,
            threads: 1,
            check: true,
            any_prior: false,
            partial: false,
        }
    }
}
