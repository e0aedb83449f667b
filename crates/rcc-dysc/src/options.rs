//! What a caller can choose besides the priors and the total.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

/// How to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// Stops set-up or drawing from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Makes running and later calls return [`Error::Cancelled`], until [`reset`](Self::reset).
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Lets calls run again.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether the flag is set.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }
}

/// Options of [`Sampler::new`](crate::Sampler::new).
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How to draw.
    pub method: Method,
    /// Condition on `Σ weights[i] · X[i]`: one finite, non-zero weight a prior, and 1 for an
    /// integer prior. `None` is the plain sum.
    pub weights: Option<Vec<f64>>,
    /// The sampler keeps a clone, and watches it during set-up and in every draw.
    pub cancel: Cancel,
}
