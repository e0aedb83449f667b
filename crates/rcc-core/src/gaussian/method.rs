//! The caller's choice of method.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// How Gaussian steps are sent. The decoder reads it from the message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// `Trellis`, `Dither` or, for few elements, blocks: whichever is expected to be shortest for each
    /// tile. Faithful.
    #[default]
    Auto,
    /// Steered trellis coding, with a few outliers dithered. Faithful, and near KL.
    Trellis,
    /// Layered dithered quantisation. Exact, at up to a few bits more for each element.
    Dither,
    /// Ordered random coding in blocks, with hybrid coding for sharp elements. Biased and slow.
    Orc,
    /// Steered stages with a proof, or `Dither` where that is expected to be shorter. Exact and near KL,
    /// but far slower than either.
    Exact,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 5] = [
        Self::Auto,
        Self::Trellis,
        Self::Dither,
        Self::Orc,
        Self::Exact,
    ];

    /// The name that [`FromStr`] takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Trellis => "trellis",
            Self::Dither => "dither",
            Self::Orc => "orc",
            Self::Exact => "exact",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let method = Self::ALL.into_iter().find(|method| method.name() == name);
        method.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::Argument(format!("unknown method {name:?}; choose from {names}"))
        })
    }
}
