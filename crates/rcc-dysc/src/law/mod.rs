//! A validated prior: its support, its log density and the shape of that log density.

mod custom;
mod tilted;
mod validate;

use std::sync::Arc;

use arrayvec::ArrayVec;

use self::custom::Custom;
use crate::numeric::{ln_binomial, ln_poisson, times_ln};

const INFINITY: f64 = f64::INFINITY;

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
    /// `q` is `1 - p`, with all its digits.
    Binomial {
        n: f64,
        p: f64,
        q: f64,
    },
    NegativeBinomial {
        r: f64,
        p: f64,
        q: f64,
    },
    Table {
        first: f64,
        ln_probabilities: Arc<Vec<f64>>,
    },
    Custom(Arc<Custom>),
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

impl Law {
    pub fn is_constant(&self) -> bool {
        self.low == self.high
    }

    /// The greatest value, or the least.
    pub fn end(&self, upper: bool) -> f64 {
        if upper { self.high } else { self.low }
    }

    /// The probability of a Bernoulli that has both its values.
    pub fn coin(&self) -> Option<f64> {
        match self.kind {
            Kind::Binomial { n: 1.0, p, .. } if !self.is_constant() => Some(p),
            _ => None,
        }
    }

    pub fn ln_density(&self, x: f64) -> f64 {
        self.ln_density_at(x, self.pivot() - x)
    }

    /// The point from which the density needs its distance to more digits than x has.
    pub fn pivot(&self) -> f64 {
        if let Kind::Normal { mean, .. } = self.kind {
            mean
        } else {
            1.0
        }
    }

    /// The log density at x. `offset` is `pivot - x`, which the caller may know to more digits.
    pub fn ln_density_at(&self, x: f64, offset: f64) -> f64 {
        let variable = match self.kind {
            Kind::Normal { std, .. } => -0.5 * (offset / std).powi(2),
            Kind::Gamma { shape, scale } => times_ln(shape - 1.0, x / scale) - x / scale,
            Kind::LogNormal { .. } if x <= 0.0 => -INFINITY,
            Kind::LogNormal { mu, sigma } => -x.ln() - 0.5 * ((x.ln() - mu) / sigma).powi(2),
            Kind::Beta { a, b } => times_ln(a - 1.0, x) + times_ln(b - 1.0, offset.max(0.0)),
            Kind::Uniform => 0.0,
            Kind::Poisson { mean } => ln_poisson(x, mean),
            Kind::Binomial { n: 1.0, p, q } => (if x == 0.0 { q } else { p }).ln(),
            Kind::Binomial { n, p, q } => ln_binomial(x, n - x, p, q),
            Kind::NegativeBinomial { r, p, q } => (r / (r + x)).ln() + ln_binomial(r, x, p, q),
            Kind::Table {
                first,
                ref ln_probabilities,
            } => ln_probabilities[(x - first) as usize],
            Kind::Custom(ref custom) => custom.density.ln_density(x),
        };
        variable + self.constant
    }

    /// The derivative of the log density, or its step from x to x + 1 for an integer law.
    pub fn slope(&self, x: f64, offset: f64) -> f64 {
        let over = |a: f64, x: f64| if a == 0.0 { 0.0 } else { a / x };
        match self.kind {
            Kind::Normal { std, .. } => offset / std / std,
            Kind::Gamma { shape, scale } => over(shape - 1.0, x) - 1.0 / scale,
            Kind::LogNormal { mu, sigma } => -(1.0 + (x.ln() - mu) / (sigma * sigma)) / x,
            Kind::Beta { a, b } => over(a - 1.0, x) - over(b - 1.0, offset.max(0.0)),
            Kind::Uniform => 0.0,
            Kind::Poisson { mean } => (mean / (x + 1.0)).ln(),
            Kind::Binomial { n, p, q } => ((n - x) / (x + 1.0) * (p / q)).ln(),
            Kind::NegativeBinomial { r, p, q } => {
                ((x + r) / (x + 1.0)).ln() + if p < 0.5 { (-p).ln_1p() } else { q.ln() }
            }
            Kind::Table { .. } | Kind::Custom(_) => f64::NAN,
        }
    }

    /// Whether the log density is a straight line.
    pub fn is_linear(&self) -> bool {
        matches!(self.kind, Kind::Uniform | Kind::Gamma { shape: 1.0, .. })
    }

    /// The points around which the density is far taller than it is wide, so that a variable there is
    /// ill suited to take a remainder: poles, what bounds leave of them, and the mode of a heavy tail.
    pub fn spikes(&self) -> ArrayVec<f64, 2> {
        let ends = |at_low: bool, at_high: bool| {
            [(at_low, self.low), (at_high, self.high)]
                .into_iter()
                .filter_map(|(is, end)| is.then_some(end))
                .collect()
        };
        match self.kind {
            Kind::Gamma { shape: a, .. } | Kind::NegativeBinomial { r: a, .. } => {
                ends(a < 1.0, false)
            }
            Kind::Beta { a, b } => ends(a < 1.0, b < 1.0),
            Kind::LogNormal { mu, sigma } => {
                ArrayVec::from_iter([(mu - sigma * sigma).exp().clamp(self.low, self.high)])
            }
            Kind::Custom(ref custom) => match custom.poles {
                [None, None] => ArrayVec::from_iter([self.location_and_scale().0]),
                [low, high] => ends(low.is_some(), high.is_some()),
            },
            _ => ArrayVec::new(),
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

    /// Where the log density turns from concave to convex or back.
    pub fn inflections(&self) -> impl Iterator<Item = f64> {
        let (one, many): (_, &[f64]) = match self.kind {
            Kind::LogNormal { mu, sigma } => (Some((mu + 1.0 - sigma * sigma).exp()), &[]),
            Kind::Beta { a, b } if (a - 1.0) * (b - 1.0) < 0.0 => {
                (Some(1.0 / (1.0 + ((1.0 - b) / (a - 1.0)).sqrt())), &[])
            }
            Kind::Custom(ref custom) => (None, &custom.inflections),
            _ => (None, &[]),
        };
        one.into_iter().chain(many.iter().copied())
    }

    /// Whether the inflections are known to be complete.
    pub fn is_certain(&self) -> bool {
        !matches!(&self.kind, Kind::Custom(custom) if !custom.is_listed)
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
            Kind::Binomial { n, p, q } => (n * p, (n * p * q).sqrt()),
            Kind::NegativeBinomial { r, p, q } => (r * q / p, (r * q).sqrt() / p),
            Kind::Custom(ref custom) => custom.density.location_and_scale(),
        };
        (
            location.clamp(self.low, self.high),
            scale.min(self.high - self.low),
        )
    }

    /// At each end where the density is infinite, the α for which it is `distance^(α - 1)`.
    pub fn poles(&self) -> [Option<f64>; 2] {
        let pole = |power: f64, distance: f64| (power < 1.0 && distance == 0.0).then_some(power);
        match self.kind {
            Kind::Gamma { shape, scale } => [pole(shape, self.low / scale), None],
            Kind::Beta { a, b } => [pole(a, self.low), pole(b, 1.0 - self.high)],
            Kind::Custom(ref custom) => custom.poles,
            _ => [None; 2],
        }
    }
}
