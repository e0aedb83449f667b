//! What a caller can choose besides the priors and the total.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rcc_core::runtime::Progress;

use crate::error::{Error, Result};

/// How to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Independent, unweighted draws from the conditional law.
    #[default]
    Auto,
    /// Dynamic scaled sampling: weighted draws, each in time linear in the number of variables.
    Dysc,
    /// Importance sampling from the priors as they are: the baseline that `Dysc` improves on.
    Unscaled,
}

impl Method {
    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Dysc => "dysc",
            Self::Unscaled => "unscaled",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let methods = [Self::Auto, Self::Dysc, Self::Unscaled];
        methods
            .into_iter()
            .find(|method| method.name() == name)
            .ok_or_else(|| {
                Error::BadArgument(format!(
                    "unknown method {name:?}: use auto, dysc or unscaled"
                ))
            })
    }
}

/// Options of [`Sampler::new`](crate::Sampler::new).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How to draw.
    pub method: Method,
    /// Condition on `Σ weights[i] · X[i]`: one weight a prior, which is a whole number for an
    /// integer prior. `None` is the plain sum.
    pub weights: Option<Vec<f64>>,
    /// The epsilon of the type that the bounds, weights and totals came in, if it is coarser than
    /// `f64`: `f32::EPSILON`, say. A total that they miss by such rounding alone is not refused.
    pub rounding: f64,
    /// Counts the draws made, and lets another thread cancel set-up and every later draw.
    pub progress: Arc<Progress>,
}

impl Options {
    /// Sets [`method`](Self::method).
    #[must_use]
    pub fn with_method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets [`weights`](Self::weights).
    #[must_use]
    pub fn with_weights(self, weights: Vec<f64>) -> Self {
        let weights = Some(weights);
        Self { weights, ..self }
    }

    /// Sets [`rounding`](Self::rounding).
    #[must_use]
    pub fn with_rounding(self, rounding: f64) -> Self {
        Self { rounding, ..self }
    }

    /// Sets [`progress`](Self::progress).
    #[must_use]
    pub fn with_progress(self, progress: Arc<Progress>) -> Self {
        Self { progress, ..self }
    }
}

/// Refuses a rounding that no type of float has.
pub(crate) fn check_rounding(rounding: f64) -> Result<f64> {
    if (0.0..=0.25).contains(&rounding) {
        return Ok(rounding);
    }
    let cause = format!("rounding is {rounding:?}, but must be between 0 and 0.25");
    Err(Error::BadArgument(cause))
}
