//! Priors as the caller states them. [`Sampler::new`](crate::Sampler::new) validates them.

use std::fmt::Debug;
use std::sync::Arc;

use rcc_core::memory;

use crate::error::{Error, Result};

/// A distribution and its parameters. One without spread, such as a normal whose `std` is 0, is a
/// constant.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant describes its fields")]
#[non_exhaustive]
pub enum Family {
    /// Normal with standard deviation `std`.
    Normal { mean: f64, std: f64 },
    /// Exponential with mean `1 / rate`.
    Exponential { rate: f64 },
    /// Gamma with mean `shape * scale`.
    Gamma { shape: f64, scale: f64 },
    /// `exp` of a normal with mean `mu` and standard deviation `sigma`.
    LogNormal { mu: f64, sigma: f64 },
    /// Beta on [0, 1], with mean `a / (a + b)`.
    Beta { a: f64, b: f64 },
    /// Continuous and uniform on [`low`, `high`].
    Uniform { low: f64, high: f64 },
    /// Each whole number from `low` to `high`, both included, is equally likely.
    IntegerUniform { low: f64, high: f64 },
    /// Poisson with this `mean`.
    Poisson { mean: f64 },
    /// Successes in `n` trials of probability `p`.
    Binomial { n: u64, p: f64 },
    /// Failures before success number `r`, in trials of probability `p`, as in SciPy.
    NegativeBinomial { r: f64, p: f64 },
    /// 1 with probability `p`, otherwise 0.
    Bernoulli { p: f64 },
    /// The integers 0, 1, … in proportion to `probabilities`.
    Categorical { probabilities: Vec<f64> },
    /// The caller's own distribution. Clones of one `Arc` share their set-up.
    Custom(Arc<dyn Density>),
}

/// A family's name, its parameters' names, and whether its values are integers.
pub(crate) type Signature = (&'static str, &'static [&'static str], bool);

pub(crate) static SIGNATURES: [Signature; 12] = [
    ("normal", &["mean", "std"], false),
    ("exponential", &["rate"], false),
    ("gamma", &["shape", "scale"], false),
    ("lognormal", &["mu", "sigma"], false),
    ("beta", &["a", "b"], false),
    ("uniform", &["low", "high"], false),
    ("integer-uniform", &["low", "high"], true),
    ("poisson", &["mean"], true),
    ("binomial", &["n", "p"], true),
    ("negative-binomial", &["r", "p"], true),
    ("bernoulli", &["p"], true),
    ("categorical", &["probabilities"], true),
];

pub(crate) static MULTIVARIATE_NORMAL: Signature =
    ("multivariate-normal", &["mean", "covariance"], false);

pub(crate) fn no_family(name: &str, count: usize) -> Error {
    Error::BadArgument(format!(
        "there is no family {name:?} with {count} parameters"
    ))
}

impl Family {
    /// The name of each family that [`new`](Self::new) knows, with those of its parameters.
    pub fn names() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        SIGNATURES
            .iter()
            .map(|&(name, parameters, _)| (name, parameters))
    }

    /// The family with this name, such as `negative-binomial`, and these parameters in order.
    ///
    /// # Errors
    /// An unknown name, a wrong number of parameters, or an `n` that is no count.
    pub fn new(name: &str, parameters: &[f64]) -> Result<Self> {
        Ok(match (name, parameters) {
            ("normal", &[mean, std]) => Self::Normal { mean, std },
            ("exponential", &[rate]) => Self::Exponential { rate },
            ("gamma", &[shape, scale]) => Self::Gamma { shape, scale },
            ("lognormal", &[mu, sigma]) => Self::LogNormal { mu, sigma },
            ("beta", &[a, b]) => Self::Beta { a, b },
            ("uniform", &[low, high]) => Self::Uniform { low, high },
            ("integer-uniform", &[low, high]) => Self::IntegerUniform { low, high },
            ("poisson", &[mean]) => Self::Poisson { mean },
            ("binomial", &[n, _]) if n < 0.0 || n.fract() != 0.0 => {
                let cause = format!("n is {n:?}, but must be a whole number, at least 0");
                return Err(Error::BadArgument(cause));
            }
            ("binomial", &[n, p]) => Self::Binomial { n: n as u64, p },
            ("negative-binomial", &[r, p]) => Self::NegativeBinomial { r, p },
            ("bernoulli", &[p]) => Self::Bernoulli { p },
            ("categorical", _) => Self::Categorical {
                probabilities: memory::copied(parameters)?,
            },
            _ => return Err(no_family(name, parameters.len())),
        })
    }
}

/// One variable's distribution, renormalised between two inclusive bounds.
#[derive(Clone, Debug)]
pub struct Prior {
    /// The distribution before it is bounded.
    pub family: Family,
    /// The least value allowed.
    pub low: Option<f64>,
    /// The greatest value allowed.
    pub high: Option<f64>,
}

impl Prior {
    /// A prior without bounds.
    pub fn new(family: Family) -> Self {
        Self {
            family,
            low: None,
            high: None,
        }
    }

    /// The prior that has this one value, such as a known total.
    pub fn constant(value: f64) -> Self {
        Self::new(Family::Normal {
            mean: value,
            std: 0.0,
        })
    }

    pub(crate) fn bounds(&self) -> (f64, f64) {
        (
            self.low.unwrap_or(f64::NEG_INFINITY),
            self.high.unwrap_or(f64::INFINITY),
        )
    }

    /// The probability of a Bernoulli that its bounds leave whole.
    #[inline]
    pub(crate) fn coin(&self) -> Option<f64> {
        match (&self.family, self.bounds()) {
            (&Family::Bernoulli { p }, (..=0.0, 1.0..)) => Some(p),
            _ => None,
        }
    }

    /// Sets the lower bound.
    #[must_use]
    pub fn at_least(self, low: f64) -> Self {
        Self {
            low: Some(low),
            ..self
        }
    }

    /// Sets the upper bound.
    #[must_use]
    pub fn at_most(self, high: f64) -> Self {
        Self {
            high: Some(high),
            ..self
        }
    }
}

impl From<Family> for Prior {
    fn from(family: Family) -> Self {
        Self::new(family)
    }
}

/// A distribution of the caller's own, for [`Family::Custom`].
///
/// ```
/// #[derive(Debug)]
/// struct Cauchy;
///
/// impl rcc_dysc::Density for Cauchy {
///     fn ln_density(&self, x: f64) -> f64 {
///         -(std::f64::consts::PI * (1.0 + x * x)).ln()
///     }
///     fn support(&self) -> (f64, f64) {
///         (f64::NEG_INFINITY, f64::INFINITY)
///     }
///     fn location_and_scale(&self) -> (f64, f64) {
///         (0.0, 1.0)
///     }
///     fn inflections(&self) -> Option<Vec<f64>> {
///         Some(vec![-1.0, 1.0])
///     }
/// }
/// ```
pub trait Density: Debug + Send + Sync {
    /// The log of the density, or of the probability for an integer variable. It is asked for only
    /// within the support, and may be `+∞` at an end of it, where the density follows a power law.
    /// A missing normalising constant shifts the log evidence and changes nothing else.
    fn ln_density(&self, x: f64) -> f64;

    /// The least and greatest values, which may be infinite.
    fn support(&self) -> (f64, f64);

    /// Roughly where the bulk lies, and how wide it is.
    fn location_and_scale(&self) -> (f64, f64);

    /// Whether the variable takes integer values only.
    fn is_integer(&self) -> bool {
        false
    }

    /// Points between which the log density is smooth, and either concave or convex: none for a
    /// log-concave density. With `None` they are searched for at fixed points, which can miss a narrow
    /// peak, so the draws are not reported as exact. An integer variable with at most 65,536
    /// values needs none.
    fn inflections(&self) -> Option<Vec<f64>> {
        None
    }
}
