//! The variables that share one law and weight, in the coordinates that the routes work in.

use rcc_core::memory;

use crate::error::Result;
use crate::law::{Kind, Law};

/// A closed interval.
pub(crate) type Span = (f64, f64);

/// An end of the support next to which the density is `distance^(power - 1)`.
#[derive(Clone, Copy)]
pub(crate) struct Pole {
    pub at: f64,
    pub power: f64,
}

/// Rounds down to a multiple of `step`, unless that is 0.
#[inline]
pub(crate) fn floor(y: f64, step: f64) -> f64 {
    match step {
        0.0 => y,
        1.0 => y.floor(),
        _ => (y / step).floor() * step,
    }
}

/// `count` variables `y = factor (x - origin)`, whose plain sum is constrained.
///
/// The origin lies where the conditional law does, so that y keeps all its digits even when the
/// total is within 1e-12 of the edge of the support.
#[derive(Clone)]
pub(crate) struct Term {
    pub law: Law,
    pub count: usize,
    /// The caller's weight, of which `factor` is a multiple.
    pub weight: f64,
    pub origin: f64,
    pub factor: f64,
    /// The whole number of which y is a multiple, or 0 if y is continuous.
    pub step: f64,
    /// The values of y that the support and the total allow.
    pub span: Span,
    /// A tilt that counts as part of the density.
    pub own_tilt: f64,
    /// `ln |dx / dy|`, or 0 for an integer.
    ln_jacobian: f64,
}

impl Term {
    /// A term without variables, whose span is that of `weight * x` until it is placed.
    pub fn new(law: Law, weight: f64) -> Self {
        let (a, b) = (weight * law.low, weight * law.high);
        Self {
            count: 0,
            weight,
            origin: 0.0,
            factor: weight,
            step: 0.0,
            own_tilt: 0.0,
            span: (a.min(b), a.max(b)),
            ln_jacobian: 0.0,
            law,
        }
    }

    /// Sets the coordinates, and the span to the whole support.
    pub fn place(&mut self, origin: f64, factor: f64) {
        (self.origin, self.factor) = (origin, factor);
        let (a, b) = (self.y(self.law.low), self.y(self.law.high));
        self.span = (a.min(b), a.max(b));
        if self.law.integer {
            self.step = factor.abs();
        } else {
            self.ln_jacobian = -factor.abs().ln();
        }
    }

    #[inline]
    pub fn is_lattice(&self) -> bool {
        self.step > 0.0
    }

    /// The nearest value on the lattice that is not above y. A continuous y stays as it is.
    pub fn floor(&self, y: f64) -> f64 {
        floor(y, self.step)
    }

    pub fn ceil(&self, y: f64) -> f64 {
        0.0 - floor(-y, self.step)
    }

    /// In increasing order, points between which the log density is concave or convex.
    pub fn knots(&self) -> Result<Vec<f64>> {
        let (location, scale) = self.law.location_and_scale();
        let bulk =
            (!self.law.is_linear()).then_some([self.origin, location - scale, location + scale]);
        let knots = self.law.inflections().chain(bulk.into_iter().flatten());
        let mut knots = memory::collect(knots.map(|x| self.y(x)))?;
        knots.sort_unstable_by(f64::total_cmp);
        Ok(knots)
    }

    pub fn poles(&self) -> impl Iterator<Item = Pole> {
        let ends = [self.law.low, self.law.high]
            .into_iter()
            .zip(self.law.poles());
        ends.filter_map(|(end, power)| {
            let power = power.filter(|_| !self.is_lattice())?;
            Some(Pole {
                at: self.y(end),
                power,
            })
        })
    }

    #[inline]
    pub fn x(&self, y: f64) -> f64 {
        (self.origin + y / self.factor).clamp(self.law.low, self.law.high)
    }

    pub fn y(&self, x: f64) -> f64 {
        self.factor * (x - self.origin)
    }

    /// `pivot - x`, to full precision where x is near the law's pivot.
    fn offset(&self, y: f64) -> f64 {
        (self.y(self.law.pivot()) - y) / self.factor
    }

    /// The log density of y, which must lie within the span.
    pub fn ln_density(&self, y: f64) -> f64 {
        if self.step > 1.0 && y % self.step != 0.0 {
            return f64::NEG_INFINITY;
        }
        self.law.ln_density_at(self.x(y), self.offset(y)) + self.ln_jacobian + self.own_tilt * y
    }

    /// The log of the density times `exp(theta y)`, for any y.
    #[inline]
    pub fn ln_tilted(&self, y: f64, theta: f64) -> f64 {
        if (self.span.0..=self.span.1).contains(&y) {
            self.ln_density(y) + theta * y
        } else {
            f64::NEG_INFINITY
        }
    }

    /// The derivative of the log density. For an integer, the slope from y to its next value.
    pub fn slope(&self, y: f64) -> f64 {
        let y = if self.law.integer && self.factor < 0.0 {
            y + self.step
        } else {
            y
        };
        self.law.slope(self.x(y), self.offset(y)) / self.factor + self.own_tilt
    }

    /// The least distance from a pole that floats resolve well, both in y and in x.
    pub fn sliver(&self, pole: Pole) -> f64 {
        // A custom density sees x alone, without its distance from a pivot.
        let x = if matches!(self.law.kind, Kind::Custom(_)) {
            self.x(pole.at)
        } else {
            0.0
        };
        // 1e-13 is 450 rounding errors. Within 1e-60 of the scale, the power law alone is exact.
        let resolved = (1e-13 * x.abs()).max(1e-305) * self.factor.abs();
        resolved
            .max(1e-13 * pole.at.abs())
            .max(1e-60 * self.scale())
    }

    pub fn scale(&self) -> f64 {
        let scale = self.law.location_and_scale().1 * self.factor.abs();
        scale.min(self.span.1 - self.span.0)
    }
}
