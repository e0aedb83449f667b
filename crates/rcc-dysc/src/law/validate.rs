//! From a prior as stated to a law, or to an error that names the faulty parameter.

use std::f64::consts::TAU;
use std::fmt::Display;

use rcc_core::memory;
use statrs::function::{beta::ln_beta, gamma::ln_gamma};

use super::{Custom, INFINITY, Kind, Law};
use crate::MAX_INTEGER;
use crate::error::{Error, Result, shared};
use crate::prior::{Family, Prior};

/// A custom integer prior with at most this many values becomes a table.
const TABULATED: f64 = 65_536.0;

fn require(holds: bool, name: impl Display, value: f64, rule: impl Display) -> Result<f64> {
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

fn not_negative(name: &str, value: f64, most: f64) -> Result<f64> {
    within(
        name,
        require(value >= 0.0, name, value, "at least 0")?,
        0.0,
        most,
    )
}

/// For a parameter whose 0 makes a constant, and has been dealt with.
fn positive_or_zero(name: &str, value: f64, most: f64) -> Result<f64> {
    positive(name, not_negative(name, value, INFINITY)?, most)
}

fn ordered(low: f64, high: f64) -> Result<f64> {
    require(
        low <= high,
        "low",
        low,
        format_args!("at most high, {high:?}"),
    )
}

fn whole(name: &str, value: f64) -> Result<f64> {
    require(value.fract() == 0.0, name, value, "a whole number")?;
    within(name, value, -MAX_INTEGER, MAX_INTEGER)
}

fn probability(p: f64) -> Result<f64> {
    require((0.0..=1.0).contains(&p), "p", p, "between 0 and 1")
}

impl Law {
    pub fn new(prior: &Prior) -> Result<Self> {
        let mut law = Self::unbounded(&prior.family)?;
        let (low, high) = prior.bounds();
        require(low < INFINITY, "low", low, "a number below infinity")?;
        require(high > -INFINITY, "high", high, "a number above -infinity")?;
        ordered(low, high)?;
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
        if law.low > law.high {
            let cause = format!("there is no probability between {low:?} and {high:?}");
            return Err(Error::BadArgument(cause));
        }
        let most = if law.integer { MAX_INTEGER } else { 1e100 };
        within("low", law.low.max(0.0), 0.0, most)?;
        within("high", law.high.min(0.0), -most, 0.0)?;
        if law.is_constant() {
            return Ok(law);
        }
        // Between bounds any closer, floats have too few digits to hold a density.
        if law.high - law.low < 1e-300 {
            let cause = format!(
                "the bounds {:e} and {:e} are under 1e-300 apart",
                law.low, law.high
            );
            return Err(Error::LimitExceeded(cause));
        }
        if let Kind::Custom(custom) = &law.kind {
            let (location, scale) = law.location_and_scale();
            for x in (-64..=64).map(|step| location + scale * (f64::from(step) / 8.0).sinh()) {
                let x = if law.integer { x.round() } else { x }.clamp(law.low, law.high);
                let ln_density = law.ln_density(x);
                require(
                    !ln_density.is_nan(),
                    format_args!("the log density at {x:?}"),
                    ln_density,
                    "a number",
                )?;
            }
            let custom = custom.examined(&law)?;
            for power in custom.poles.into_iter().flatten() {
                require(power > 0.0, "the power of a pole", power - 1.0, "above -1")?;
            }
            law.kind = Kind::Custom(shared(custom)?);
        }
        if let Kind::Uniform = law.kind {
            let width = law.high - law.low + f64::from(law.integer);
            (law.constant, law.truncated) = (-width.ln(), false);
        }
        Ok(law)
    }

    /// The whole numbers from `first` on, with these log probabilities.
    pub fn table(first: f64, ln_probabilities: Vec<f64>) -> Result<Self> {
        Ok(Self {
            low: first,
            high: first + ln_probabilities.len() as f64 - 1.0,
            kind: Kind::Table {
                first,
                ln_probabilities: shared(ln_probabilities)?,
            },
            integer: true,
            truncated: false,
            constant: 0.0,
        })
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
        let constant = |value| continuous(Kind::Uniform, value, value, 0.0);
        let gamma = |shape: f64, scale: f64| {
            let constant = -ln_gamma(shape) - scale.ln();
            continuous(Kind::Gamma { shape, scale }, 0.0, INFINITY, constant)
        };
        let binomial = |n: f64, p: f64| {
            let (low, high) = (
                if p == 1.0 { n } else { 0.0 },
                if p == 0.0 { 0.0 } else { n },
            );
            integer(Kind::Binomial { n, p, q: 1.0 - p }, low, high)
        };
        let count = |kind, mean| integer(kind, 0.0, if mean == 0.0 { 0.0 } else { INFINITY });
        Ok(match *family {
            Family::Normal { mean, std: 0.0 } => constant(real("mean", mean)?),
            Family::LogNormal { mu, sigma: 0.0 } => {
                constant(within("mu", mu, -200.0, 200.0)?.exp())
            }
            Family::Gamma { shape, scale } if shape == 0.0 || scale == 0.0 => {
                not_negative("shape", shape, 1e9)?;
                not_negative("scale", scale, 1e100)?;
                constant(0.0)
            }
            Family::NegativeBinomial { r: 0.0, p } => binomial(0.0, probability(p)?),
            Family::Normal { mean, std } => {
                let kind = Kind::Normal {
                    mean: real("mean", mean)?,
                    std: positive_or_zero("std", std, 1e100)?,
                };
                continuous(kind, -INFINITY, INFINITY, -(std * TAU.sqrt()).ln())
            }
            Family::Exponential { rate } => gamma(1.0, 1.0 / positive("rate", rate, 1e100)?),
            Family::Gamma { shape, scale } => gamma(
                positive_or_zero("shape", shape, 1e9)?,
                positive_or_zero("scale", scale, 1e100)?,
            ),
            Family::LogNormal { mu, sigma } => {
                let kind = Kind::LogNormal {
                    mu: within("mu", mu, -200.0, 200.0)?,
                    sigma: within("sigma", not_negative("sigma", sigma, 1e100)?, 1e-9, 15.0)?,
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
                ordered(real("low", low)?, real("high", high)?)?;
                continuous(Kind::Uniform, low, high, 0.0)
            }
            Family::IntegerUniform { low, high } => {
                ordered(whole("low", low)?, whole("high", high)?)?;
                integer(Kind::Uniform, low, high)
            }
            Family::Poisson { mean } => count(
                Kind::Poisson { mean },
                not_negative("mean", mean, MAX_INTEGER)?,
            ),
            Family::Binomial { n, p } => {
                binomial(within("n", n as f64, 0.0, MAX_INTEGER)?, probability(p)?)
            }
            Family::Bernoulli { p } => binomial(1.0, probability(p)?),
            Family::NegativeBinomial { r, p } => {
                let mean = positive_or_zero("r", r, MAX_INTEGER)? * (1.0 - probability(p)?)
                    / positive("p", p, 1.0)?;
                count(
                    Kind::NegativeBinomial { r, p, q: 1.0 - p },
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
                Self::table(
                    0.0,
                    memory::collect(probabilities.iter().map(|p| p.ln() - ln_sum))?,
                )?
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
                let kind = Kind::Custom(shared(Custom::new(density.clone()))?);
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
                    Self::table(low.ceil(), memory::try_collect(values)?)?
                } else {
                    integer(kind, low.ceil(), high.floor())
                }
            }
        })
    }
}
