//! Distributions on the line: a standard family, moved and scaled.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use crate::math;
use crate::select::Prior;
use crate::select::continuous::{Continuous, Tail};

/// ln sqrt(2 pi).
pub(super) const LOG_ROOT_TAU: f64 = 0.9189385332046728;

/// A uniform, Gaussian, truncated Gaussian, Laplace or logistic distribution.
///
/// Locations must lie within 1e100 of 0, and scales between 1e-100 and 1e100.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Univariate {
    pub(super) family: Family,
    pub(super) location: f64,
    pub(super) scale: f64,
    pub(super) support: [f64; 2],
}

/// The law of `(x - location) / scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Family {
    /// On -1 to 1.
    Uniform,
    /// The normal's mass that is `cut` off at each tail, and the mass that is `kept`.
    Gaussian {
        cut: [f64; 2],
        kept: f64,
    },
    Laplace,
    Logistic,
}

/// Why a distribution does not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadParameters {
    /// The location is NaN or too large.
    #[error("a location must lie within 1e100 of 0")]
    Location,
    /// The scale or width is not positive, or is too small or too large.
    #[error("a scale or half-width must lie between 1e-100 and 1e100")]
    Scale,
    /// The bounds are reversed, too close together, or some 35 standard deviations out.
    #[error("the bounds keep too little of the Gaussian")]
    Bounds,
}

const LINE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

impl Univariate {
    /// Uniform from `low` to `high`.
    pub fn uniform(low: f64, high: f64) -> Result<Self, BadParameters> {
        Self::new(
            Family::Uniform,
            (low + high) / 2.0,
            (high - low) / 2.0,
            [low, high],
        )
    }

    /// N(`mean`, `std`^2).
    pub fn gaussian(mean: f64, std: f64) -> Result<Self, BadParameters> {
        Self::new(
            Family::Gaussian {
                cut: [0.0; 2],
                kept: 1.0,
            },
            mean,
            std,
            LINE,
        )
    }

    /// N(`mean`, `std`^2), given that it lies from `low` to `high`. Either may be infinite.
    pub fn truncated_gaussian(
        mean: f64,
        std: f64,
        low: f64,
        high: f64,
    ) -> Result<Self, BadParameters> {
        let whole = Self::gaussian(mean, std)?;
        let [a, b] = [low, high].map(|x| whole.standard(x));
        let cut = [a, -b].map(math::normal_cdf);
        let kept = normal_between(a, b, math::normal_cdf);
        // The difference of two CDF values must keep some digits, and its fractions stay normal.
        let least = (1e-6 * math::normal_cdf(b.min(-a).min(0.0))).max(1e-270);
        if !(low < high && kept >= least) {
            return Err(BadParameters::Bounds);
        }
        Self::new(Family::Gaussian { cut, kept }, mean, std, [low, high])
    }

    /// The density is `exp(-|x - location| / scale) / (2 scale)`.
    pub fn laplace(location: f64, scale: f64) -> Result<Self, BadParameters> {
        Self::new(Family::Laplace, location, scale, LINE)
    }

    /// The CDF is `1 / (1 + exp(-(x - location) / scale))`.
    pub fn logistic(location: f64, scale: f64) -> Result<Self, BadParameters> {
        Self::new(Family::Logistic, location, scale, LINE)
    }

    fn new(
        family: Family,
        location: f64,
        scale: f64,
        support: [f64; 2],
    ) -> Result<Self, BadParameters> {
        if !(-1e100..=1e100).contains(&location) {
            Err(BadParameters::Location)
        } else if !(1e-100..=1e100).contains(&scale) {
            Err(BadParameters::Scale)
        } else {
            Ok(Self {
                family,
                location,
                scale,
                support,
            })
        }
    }

    /// The lowest and the highest value.
    pub fn support(&self) -> [f64; 2] {
        self.support
    }

    pub(super) fn standard(&self, x: f64) -> f64 {
        (x - self.location) / self.scale
    }

    /// The log density's formula, whatever the support.
    pub(super) fn log_formula(&self, x: f64) -> f64 {
        let t = self.standard(x).abs();
        match self.family {
            Family::Uniform => -LN_2 - math::ln(self.scale),
            Family::Gaussian { kept, .. } => {
                -0.5 * t * t - LOG_ROOT_TAU - math::ln(kept) - math::ln(self.scale)
            }
            Family::Laplace => -t - LN_2 - math::ln(self.scale),
            Family::Logistic => -t - 2.0 * libm::log1p(libm::exp(-t)) - math::ln(self.scale),
        }
    }
}

/// Every family is symmetric before it is cut, so the upper tail is the lower one mirrored.
fn sign(tail: Tail) -> f64 {
    [1.0, -1.0][tail as usize]
}

/// The standard normal's mass from `a` to `b`, taken on the side where `cdf` is precise.
fn normal_between(a: f64, b: f64, cdf: impl Fn(f64) -> f64) -> f64 {
    if a > 0.0 {
        cdf(-a) - cdf(-b)
    } else {
        cdf(b) - cdf(a)
    }
}

impl Continuous for Univariate {
    fn mass(&self, tail: Tail, x: f64) -> f64 {
        let t = sign(tail) * self.standard(x);
        let mass = match self.family {
            Family::Uniform => (t + 1.0) / 2.0,
            Family::Gaussian { kept, .. } => {
                let end = sign(tail) * self.standard(self.support[tail as usize]);
                normal_between(end, t, |x| libm::erfc(-x * FRAC_1_SQRT_2) / 2.0) / kept
            }
            Family::Laplace if t < 0.0 => libm::exp(t) / 2.0,
            Family::Laplace => 1.0 - libm::exp(-t) / 2.0,
            Family::Logistic => 1.0 / (1.0 + libm::exp(-t)),
        };
        mass.clamp(0.0, 1.0)
    }

    fn quantile(&self, tail: Tail, mass: f64) -> f64 {
        let t = match self.family {
            Family::Uniform => 2.0 * mass - 1.0,
            Family::Gaussian { cut, kept } => {
                let near = cut[tail as usize] + mass * kept;
                let far = cut[1 - tail as usize] + (1.0 - mass) * kept;
                let t = math::normal_quantile(near.min(far).max(f64::MIN_POSITIVE));
                if near < far { t } else { -t }
            }
            Family::Laplace => math::ln(2.0 * mass.min(1.0 - mass)).copysign(mass - 0.5),
            Family::Logistic => math::ln(mass / (1.0 - mass)),
        };
        (self.location + sign(tail) * t * self.scale).clamp(self.support[0], self.support[1])
    }

    fn as_normal(&self) -> Option<[f64; 2]> {
        let is_normal = matches!(self.family, Family::Gaussian { .. }) && self.support == LINE;
        is_normal.then_some([self.location, self.scale])
    }
}

impl Prior for Univariate {
    type Sample = f64;

    fn uniforms(&self) -> usize {
        1
    }

    fn candidate(&self, uniforms: &[f64]) -> f64 {
        self.quantile(Tail::Lower, uniforms[0])
    }
}
