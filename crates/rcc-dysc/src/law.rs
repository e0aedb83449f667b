//! A validated prior: its support, its log density and the shape of that log density.

use std::f64::consts::TAU;
use std::sync::Arc;

use statrs::function::{beta::ln_beta, gamma::ln_gamma};

use crate::MAX_INTEGER;
use crate::error::{Error, Result};
use crate::numeric::{ln_binomial, ln_poisson, times_ln};
use crate::prior::{Density, Family, Prior};

const INFINITY: f64 = f64::INFINITY;
/// A custom integer prior with at most this many values becomes a table.
const TABULATED: f64 = 65_536.0;

/// The families that remain once special cases are written as general ones.
#[derive(Clone)]
pub(crate) enum Kind {
    Normal {
        mean: f64,
        std: f64,
    },
    Gamma {
        shape: f64,
        scale: f64,
    },
    LogNormal {
        mu: f64,
        sigma: f64,
    },
    Beta {
        a: f64,
        b: f64,
    },
    Uniform,
    Poisson {
        mean: f64,
    },
    Binomial {
        n: f64,
        p: f64,
    },
    NegativeBinomial {
        r: f64,
        p: f64,
    },
    Table {
        first: f64,
        ln_probabilities: Arc<[f64]>,
    },
    Custom(Arc<dyn Density>),
}

#[derive(Clone)]
pub(crate) struct Law {
    pub kind: Kind,
    pub low: f64,
    pub high: f64,
    pub integer: bool,
    /// Whether the bounds cut off any probability.
    pub truncated: bool,
    /// The part of the log density that does not depend on x.
    pub constant: f64,
}

fn require(holds: bool, name: &str, value: f64, rule: &str) -> Result<f64> {
    if holds {
        return Ok(value);
    }
    Err(Error::BadArgument(format!(
        "{name} is {value:?}, but must be {rule}"
    )))
}

fn within(name: &str, value: f64, least: f64, most: f64) -> Result<f64> {
    require(value.is_finite(), name, value, "finite")?;
    if (least..=most).contains(&value) {
        return Ok(value);
    }
    Err(Error::LimitExceeded(format!(
        "{name} is {value:e}, outside {least:e} to {most:e}"
    )))
}

fn real(name: &str, value: f64) -> Result<f64> {
    within(name, value, -1e100, 1e100)
}

fn positive(name: &str, value: f64, most: f64) -> Result<f64> {
    within(
        name,
        require(value > 0.0, name, value, "positive")?,
        1e-100,
        most,
    )
}

fn probability(p: f64) -> Result<f64> {
    require((0.0..=1.0).contains(&p), "p", p, "between 0 and 1")
}

impl Law {
    pub fn new(prior: &Prior) -> Result<Self> {
        let mut law = Self::unbounded(&prior.family)?;
        let (low, high) = (
            prior.low.unwrap_or(-INFINITY),
            prior.high.unwrap_or(INFINITY),
        );
        require(low < INFINITY, "low", low, "a number below infinity")?;
        require(high > -INFINITY, "high", high, "a number above -infinity")?;
        require(low <= high, "low", low, &format!("at most high, {high:?}"))?;
        let support = (law.low, law.high);
        (law.low, law.high) = (law.low.max(low), law.high.min(high));
        if law.integer {
            (law.low, law.high) = (law.low.ceil(), law.high.floor());
        }
        law.truncated = (law.low, law.high) != support;
        if let Kind::Table { .. } = law.kind {
            while law.low <= law.high && law.ln_density(law.low) == -INFINITY {
                law.low += 1.0;
            }
            while law.low <= law.high && law.ln_density(law.high) == -INFINITY {
                law.high -= 1.0;
            }
        }
        if law.low > law.high || (law.low == law.high && !law.integer) {
            let cause = format!("there is no probability between {low:?} and {high:?}");
            return Err(Error::BadArgument(cause));
        }
        let most = if law.integer { MAX_INTEGER } else { 1e100 };
        within("low", law.low.max(0.0), 0.0, most)?;
        within("high", law.high.min(0.0), -most, 0.0)?;
        if let Kind::Uniform = law.kind {
            (law.constant, law.truncated) = (-(law.high - law.low).ln(), false);
        }
        Ok(law)
    }

    fn unbounded(family: &Family) -> Result<Self> {
        let continuous = |kind, low, high, constant| Self {
            kind,
            low,
            high,
            integer: false,
            truncated: false,
            constant,
        };
        let integer = |kind, low, high| Self {
            integer: true,
            ..continuous(kind, low, high, 0.0)
        };
        let gamma = |shape: f64, scale: f64| {
            let constant = -ln_gamma(shape) - scale.ln();
            continuous(Kind::Gamma { shape, scale }, 0.0, INFINITY, constant)
        };
        let binomial = |n: f64, p: f64| {
            let (low, high) = (
                if p == 1.0 { n } else { 0.0 },
                if p == 0.0 { 0.0 } else { n },
            );
            integer(Kind::Binomial { n, p }, low, high)
        };
        let count = |kind, mean| integer(kind, 0.0, if mean == 0.0 { 0.0 } else { INFINITY });
        let table = |first: f64, ln_probabilities: Arc<[f64]>| {
            let last = first + ln_probabilities.len() as f64 - 1.0;
            integer(
                Kind::Table {
                    first,
                    ln_probabilities,
                },
                first,
                last,
            )
        };
        Ok(match *family {
            Family::Normal { mean, std } => {
                let kind = Kind::Normal {
                    mean: real("mean", mean)?,
                    std: positive("std", std, 1e100)?,
                };
                continuous(kind, -INFINITY, INFINITY, -(std * TAU.sqrt()).ln())
            }
            Family::Exponential { rate } => gamma(1.0, 1.0 / positive("rate", rate, 1e100)?),
            Family::Gamma { shape, scale } => gamma(
                positive("shape", shape, 1e9)?,
                positive("scale", scale, 1e100)?,
            ),
            Family::LogNormal { mu, sigma } => {
                let kind = Kind::LogNormal {
                    mu: within("mu", mu, -200.0, 200.0)?,
                    sigma: positive("sigma", sigma, 15.0)?,
                };
                continuous(kind, 0.0, INFINITY, -(sigma * TAU.sqrt()).ln())
            }
            Family::Beta { a, b } => {
                let kind = Kind::Beta {
                    a: positive("a", a, 1e9)?,
                    b: positive("b", b, 1e9)?,
                };
                continuous(kind, 0.0, 1.0, -ln_beta(a, b))
            }
            Family::Uniform { low, high } => {
                require(
                    real("low", low)? < real("high", high)?,
                    "low",
                    low,
                    &format!("below high, {high:?}"),
                )?;
                continuous(Kind::Uniform, low, high, 0.0)
            }
            Family::Poisson { mean } => {
                require(mean >= 0.0, "mean", mean, "at least 0")?;
                count(
                    Kind::Poisson { mean },
                    within("mean", mean, 0.0, MAX_INTEGER)?,
                )
            }
            Family::Binomial { n, p } => {
                binomial(within("n", n as f64, 0.0, MAX_INTEGER)?, probability(p)?)
            }
            Family::Bernoulli { p } => binomial(1.0, probability(p)?),
            Family::NegativeBinomial { r, p } => {
                let mean = positive("r", r, MAX_INTEGER)? * (1.0 - probability(p)?)
                    / positive("p", p, 1.0)?;
                count(
                    Kind::NegativeBinomial { r, p },
                    within("the mean", mean, 0.0, MAX_INTEGER)?,
                )
            }
            Family::Categorical { ref probabilities } => {
                for &p in probabilities {
                    require(
                        p >= 0.0 && p.is_finite(),
                        "a probability",
                        p,
                        "finite and at least 0",
                    )?;
                }
                let sum = probabilities.iter().fold(0.0, |sum, p| sum + p);
                let ln_sum = positive("the sum of the probabilities", sum, 1e100)?.ln();
                table(0.0, probabilities.iter().map(|p| p.ln() - ln_sum).collect())
            }
            Family::Custom(ref density) => {
                let ((low, high), (location, scale)) =
                    (density.support(), density.location_and_scale());
                require(
                    low <= high,
                    "the support's lower end",
                    low,
                    "at most its upper end",
                )?;
                real("location", location)?;
                positive("scale", scale, 1e100)?;
                let kind = Kind::Custom(density.clone());
                if !density.is_integer() {
                    continuous(kind, low, high, 0.0)
                } else if high - low < TABULATED {
                    let values = (0..=(high.floor() - low.ceil()) as i32).map(|step| {
                        let ln_p = density.ln_density(low.ceil() + f64::from(step));
                        require(
                            ln_p < INFINITY,
                            "a log probability",
                            ln_p,
                            "a number below infinity",
                        )
                    });
                    table(low.ceil(), values.collect::<Result<_>>()?)
                } else {
                    integer(kind, low.ceil(), high.floor())
                }
            }
        })
    }

    pub fn ln_density(&self, x: f64) -> f64 {
        self.ln_density_at(x, 1.0 - x)
    }

    /// The log density at x. `complement` is `1 - x`, which the caller may know to more digits.
    pub fn ln_density_at(&self, x: f64, complement: f64) -> f64 {
        let variable = match self.kind {
            Kind::Normal { mean, std } => -0.5 * ((x - mean) / std).powi(2),
            Kind::Gamma { shape, scale } => times_ln(shape - 1.0, x / scale) - x / scale,
            Kind::LogNormal { .. } if x <= 0.0 => -INFINITY,
            Kind::LogNormal { mu, sigma } => -x.ln() - 0.5 * ((x.ln() - mu) / sigma).powi(2),
            Kind::Beta { a, b } => times_ln(a - 1.0, x) + times_ln(b - 1.0, complement),
            Kind::Uniform => 0.0,
            Kind::Poisson { mean } => ln_poisson(x, mean),
            Kind::Binomial { n, p } => ln_binomial(x, n - x, p),
            Kind::NegativeBinomial { r, p } => (r / (r + x)).ln() + ln_binomial(r, x, p),
            Kind::Table {
                first,
                ref ln_probabilities,
            } => ln_probabilities[(x - first) as usize],
            Kind::Custom(ref density) => density.ln_density(x),
        };
        variable + self.constant
    }

    /// The derivative of the log density, or its step from x to x + 1 for an integer law.
    pub fn slope(&self, x: f64, complement: f64) -> f64 {
        let over = |a: f64, x: f64| if a == 0.0 { 0.0 } else { a / x };
        match self.kind {
            Kind::Normal { mean, std } => (mean - x) / std / std,
            Kind::Gamma { shape, scale } => over(shape - 1.0, x) - 1.0 / scale,
            Kind::LogNormal { mu, sigma } => -(1.0 + (x.ln() - mu) / (sigma * sigma)) / x,
            Kind::Beta { a, b } => over(a - 1.0, x) - over(b - 1.0, complement),
            Kind::Uniform => 0.0,
            Kind::Poisson { mean } => (mean / (x + 1.0)).ln(),
            Kind::Binomial { n, p } => ((n - x) / (x + 1.0) * (p / (1.0 - p))).ln(),
            Kind::NegativeBinomial { r, p } => ((x + r) / (x + 1.0)).ln() + (-p).ln_1p(),
            Kind::Table { .. } | Kind::Custom(_) => f64::NAN,
        }
    }

    /// Whether the log density is concave at x, where that is known.
    pub fn is_concave(&self, x: f64) -> Option<bool> {
        Some(match self.kind {
            Kind::Gamma { shape: a, .. } | Kind::NegativeBinomial { r: a, .. } => a >= 1.0,
            Kind::LogNormal { mu, sigma } => x.ln() < mu + 1.0 - sigma * sigma,
            Kind::Beta { a, b } if (a - 1.0) * (b - 1.0) >= 0.0 => a + b >= 2.0,
            Kind::Beta { a, b } => (a - 1.0) * (1.0 - x).powi(2) + (b - 1.0) * x * x >= 0.0,
            Kind::Table { .. } | Kind::Custom(_) => return None,
            _ => true,
        })
    }

    /// Where the log density turns from concave to convex or back, where that is known.
    pub fn inflections(&self) -> Option<Vec<f64>> {
        Some(match self.kind {
            Kind::LogNormal { mu, sigma } => vec![(mu + 1.0 - sigma * sigma).exp()],
            Kind::Beta { a, b } if (a - 1.0) * (b - 1.0) < 0.0 => {
                vec![1.0 / (1.0 + ((1.0 - b) / (a - 1.0)).sqrt())]
            }
            Kind::Custom(ref density) => return density.inflections(),
            _ => Vec::new(),
        })
    }

    /// Roughly where the bulk lies and how wide it is. Only speed depends on these.
    pub fn location_and_scale(&self) -> (f64, f64) {
        let (location, scale) = match self.kind {
            Kind::Normal { mean, std } => (mean, std),
            Kind::Gamma { shape, scale } => (shape * scale, shape.max(1.0).sqrt() * scale),
            Kind::LogNormal { mu, sigma } => (mu.exp(), mu.exp() * sigma.min(1.0)),
            Kind::Beta { a, b } => (a / (a + b), (a * b / (a + b + 1.0)).sqrt() / (a + b)),
            Kind::Uniform | Kind::Table { .. } => (self.low, self.high - self.low),
            Kind::Poisson { mean } => (mean, mean.sqrt()),
            Kind::Binomial { n, p } => (n * p, (n * p * (1.0 - p)).sqrt()),
            Kind::NegativeBinomial { r, p } => (r * (1.0 - p) / p, (r * (1.0 - p)).sqrt() / p),
            Kind::Custom(ref density) => density.location_and_scale(),
        };
        (
            location.clamp(self.low, self.high),
            scale.min(self.high - self.low),
        )
    }

    /// The α for which the density is `distance^(α - 1)` next to an end, if it is infinite there.
    pub fn pole(&self, end: f64) -> Option<f64> {
        if self.integer || end.is_infinite() || self.ln_density(end) != INFINITY {
            return None;
        }
        Some(match self.kind {
            Kind::Gamma { shape, .. } => shape,
            Kind::Beta { a, b } => {
                if end == 0.0 {
                    a
                } else {
                    b
                }
            }
            _ => {
                let step = (1e-60 * self.location_and_scale().1).max(1e-12 * end.abs());
                let near = if end == self.low {
                    end + step
                } else {
                    end - step
                };
                let far = end + 2.0 * (near - end);
                1.0 + (self.ln_density(far) - self.ln_density(near)) / 2f64.ln()
            }
        })
    }
}
