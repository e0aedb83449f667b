//! One piece of an envelope: an exponential that lies above a tilted density on an interval.

mod fit;

use rand_distr::{Distribution, Exp1};

use crate::numeric::{Rng, uniform};
use crate::term::floor;

/// On the lattice a piece covers `low..=high`, and its distribution is the floor of the continuous
/// one on an interval one step longer.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub low: f64,
    pub high: f64,
    /// The log of the bound at the higher end.
    pub top: f64,
    /// The slope of the log of the bound.
    slope: f64,
    /// `expm1(-|slope| width)`.
    fall: f64,
    pub ln_mass: f64,
    /// An estimate of the share of the mass that lies under the density.
    pub fit: f64,
    shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// An exponential, on the multiples of this step unless it is 0.
    Line(f64),
    /// The density itself next to a pole, on an interval too short for anything else to vary.
    Power(f64),
}

/// The mean and variance of the density `exp(-z t)` on [0, 1].
fn unit_moments(z: f64, fall: f64) -> (f64, f64) {
    if z < 1e-2 {
        return (0.5 - z / 12.0, 1.0 / 12.0);
    }
    (
        1.0 / z + (1.0 + fall) / fall,
        1.0 / (z * z) - (1.0 + fall) / (fall * fall),
    )
}

impl Piece {
    /// The exponential whose log has this slope, and is `top` at its higher end.
    #[inline(always)]
    pub fn line(low: f64, high: f64, top: f64, slope: f64, step: f64) -> Self {
        let mut piece = Self {
            low,
            high,
            top,
            slope,
            fall: 0.0,
            ln_mass: 0.0,
            fit: 1.0,
            shape: Shape::Line(step),
        };
        let (rate, width) = (slope.abs(), piece.width());
        let length = if rate * width < 1e-17 {
            piece.slope = 0.0;
            if step > 0.0 { width / step } else { width }
        } else {
            piece.fall = (-rate * width).exp_m1();
            -piece.fall
                / if step > 0.0 {
                    -(-rate * step).exp_m1()
                } else {
                    rate
                }
        };
        piece.ln_mass = top + length.ln();
        piece
    }

    pub fn is_pole(&self) -> bool {
        matches!(self.shape, Shape::Power(_))
    }

    #[inline]
    fn step(&self) -> f64 {
        match self.shape {
            Shape::Line(step) => step,
            Shape::Power(_) => 0.0,
        }
    }

    #[inline]
    fn width(&self) -> f64 {
        self.high - self.low + self.step()
    }

    /// A bound on the piece at the points of any grid of spacing 1, by their number from the peak.
    pub fn on_any_grid(&self) -> Self {
        Self::line(0.0, self.width().floor(), self.top, -self.slope.abs(), 1.0)
    }

    /// The end at which the bound is highest.
    #[inline]
    pub fn peak(&self) -> f64 {
        if self.slope > 0.0 {
            self.high
        } else {
            self.low
        }
    }

    /// The log of the bound at y.
    #[inline]
    pub fn at(&self, y: f64) -> f64 {
        self.top + self.slope * (y - self.peak())
    }

    /// The part of the piece where the log of the bound is at least `height`, which is below `top`.
    pub fn above(&self, height: f64) -> (f64, f64) {
        let reach = (self.top - height) / self.slope.abs();
        (
            self.low.max(self.peak() - reach),
            self.high.min(self.peak() + reach),
        )
    }

    /// The mean and variance of the piece's distribution.
    #[inline(always)]
    pub fn moments(&self) -> (f64, f64) {
        if self.is_pole() || self.low == self.high {
            return (self.peak(), 0.0);
        }
        let (rate, width) = (self.slope.abs(), self.width());
        let (mean, variance) = unit_moments(rate * width, self.fall);
        let (mut mean, mut variance) = (mean * width, variance * width * width);
        let step = self.step();
        if step > 0.0 {
            let fraction = unit_moments(rate * step, (-rate * step).exp_m1());
            (mean, variance) = (
                (mean - fraction.0 * step).max(0.0),
                (variance - fraction.1 * step * step).max(0.0),
            );
        }
        (
            if self.slope > 0.0 {
                self.high - mean
            } else {
                self.low + mean
            },
            variance,
        )
    }

    /// The point that has the share `u` of the mass between itself and the peak.
    #[inline]
    pub fn quantile(&self, u: f64) -> f64 {
        let distance = match self.shape {
            Shape::Power(power) => self.width() * u.powf(1.0 / power),
            _ if self.slope == 0.0 => u * self.width(),
            _ if self.fall > -1e-3 => {
                // The series of the logarithm, to the last digit.
                let t = -u * self.fall;
                t * (1.0 + t * (0.5 + t * (1.0 / 3.0 + t * (0.25 + t * 0.2)))) / self.slope.abs()
            }
            _ => -(u * self.fall).ln_1p() / self.slope.abs(),
        };
        self.away_from_peak(distance)
    }

    #[inline]
    pub fn sample(&self, rng: &mut Rng) -> f64 {
        let (width, steepness) = (self.width(), self.slope.abs() * self.width());
        if steepness < 1e-3 || self.is_pole() {
            return self.quantile(uniform(rng));
        }
        // An exponential has no memory, so wrapping it around truncates it, and saves a logarithm.
        let turns = Distribution::<f64>::sample(&Exp1, rng) / steepness;
        self.away_from_peak(width * (turns - turns as i64 as f64))
    }

    #[inline]
    fn away_from_peak(&self, distance: f64) -> f64 {
        let distance = floor(distance, self.step());
        if self.slope > 0.0 {
            (self.high - distance).max(self.low)
        } else {
            (self.low + distance).min(self.high)
        }
    }

    /// Whether `quantile` runs from `high` down to `low`.
    pub fn rises(&self) -> bool {
        self.slope > 0.0
    }

    /// The share of the mass strictly below y.
    pub fn share_below(&self, y: f64) -> f64 {
        let width = self.width();
        let before = (y - self.low).clamp(0.0, width);
        let distance = if self.rises() {
            (self.high - y + (width - (self.high - self.low))).clamp(0.0, width)
        } else {
            before
        };
        let share = match self.shape {
            Shape::Power(power) => (distance / width).powf(power),
            _ if self.slope == 0.0 => distance / width,
            _ => (-self.slope.abs() * distance).exp_m1() / self.fall,
        };
        if self.rises() { 1.0 - share } else { share }
    }
}
