//! One piece of an envelope: an exponential that lies above a tilted density on an interval.

use crate::law::Kind;
use crate::term::{Pole, Term};

/// On the lattice a piece covers `low..=high`, and its distribution is the floor of the continuous
/// one on an interval one longer.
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
    Continuous,
    Lattice,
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
    /// The bound on `term`'s density times `exp(theta y)` over an interval without a knot: the
    /// chord where the log density is convex, and the best of three tangents where it is concave.
    pub fn new(term: &Term, theta: f64, low: f64, high: f64) -> Self {
        let height = |y: f64| term.ln_density(y) + theta * y;
        let shape = if term.lattice {
            Shape::Lattice
        } else {
            Shape::Continuous
        };
        // A line through (y, value), raised by its own rounding error: far out, where the log
        // density is -1e30, a line can otherwise pass for a good bound by luck.
        let line = |y: f64, value: f64, slope: f64| {
            let rise = slope * (if slope > 0.0 { high } else { low } - y);
            let error = 4.0 * f64::EPSILON * (value.abs() + rise + (theta * y).abs());
            Self::line(low, high, value + rise + error, slope, shape)
        };
        let chord = || {
            let (left, right) = (height(low), height(high));
            let slope = if low == high {
                0.0
            } else {
                (right - left) / (high - low)
            };
            if slope > 0.0 {
                line(high, right, slope)
            } else {
                line(low, left, slope)
            }
        };
        let middle = 0.5 * (low + high);
        let mut piece = match term.law.is_concave(term.x(middle)) {
            _ if low == high => chord(),
            Some(false) => chord(),
            Some(true) => {
                let tangent = |y: f64| {
                    let y = if term.lattice {
                        y.floor().min(high - 1.0)
                    } else {
                        y
                    };
                    line(y, height(y), term.slope(y) + theta)
                };
                let central = tangent(middle);
                // An end does better only if the mass is crowded against it.
                if central.slope.abs() * (high - low) < 2.0 {
                    central
                } else {
                    let ends = [low, high].map(tangent);
                    ends.into_iter().fold(central, |a, b| {
                        if b.ln_mass < a.ln_mass || a.ln_mass.is_nan() {
                            b
                        } else {
                            a
                        }
                    })
                }
            }
            None => Self::without_derivative(term, theta, low, high, shape),
        };
        if piece.ln_mass.is_nan() {
            piece = Self::line(low, high, f64::NEG_INFINITY, 0.0, shape);
        } else if low < high && !matches!(term.law.kind, Kind::Uniform) {
            // Two-point quadrature against the piece's own distribution.
            let (mean, variance) = piece.moments();
            let (left, right) = (mean - variance.sqrt(), mean + variance.sqrt());
            let points = if term.lattice {
                [left.floor(), right.ceil()]
            } else {
                [left, right]
            };
            let fits = points
                .map(|y| y.clamp(low, high))
                .map(|y| (height(y) - piece.at(y)).exp().min(1.0));
            piece.fit = 0.5 * (fits[0] + fits[1]);
        }
        piece
    }

    /// A concave function lies at most twice as far above its chord as it does at the middle, and
    /// a convex one lies below, so three values bound either.
    fn without_derivative(term: &Term, theta: f64, low: f64, high: f64, shape: Shape) -> Self {
        let on_lattice = |y: f64| if term.lattice { y.floor() } else { y };
        let height = |y: f64| term.ln_density(y) + theta * y;
        let width = high - low;
        let middle = on_lattice(low + 0.5 * width);
        let (left, centre, right) = (height(low), height(middle), height(high));
        let slope = (right - left) / width;
        let share = (middle - low) / width;
        let bulge = centre - (left * (1.0 - share) + right * share);
        let lift = if share > 0.0 {
            bulge.max(0.0) / share.min(1.0 - share)
        } else {
            0.0
        };
        let mut best = Self::line(low, high, left.max(right) + lift, slope, shape);
        if bulge > 1.0 || !slope.is_finite() {
            // Strongly concave: a short secant at the higher end is nearly a tangent.
            let inward = if left > right { 1.0 } else { -1.0 };
            let (end, value) = if left > right {
                (low, left)
            } else {
                (high, right)
            };
            let step = if term.lattice {
                1.0
            } else {
                (1e-6 * term.scale().max(1e-3 * end.abs())).min(1e-3 * width)
            };
            let secant = (height(end + inward * step) - value) / step;
            let top = value + (secant * width).max(0.0);
            let tangent = Self::line(low, high, top, inward * secant, shape);
            if tangent.ln_mass < best.ln_mass || !best.ln_mass.is_finite() {
                best = tangent;
            }
            if !best.ln_mass.is_finite() || best.at(middle) < centre {
                best = Self::line(low, high, left.max(centre).max(right) + 1.0, 0.0, shape);
            }
        }
        best
    }

    fn line(low: f64, high: f64, top: f64, slope: f64, shape: Shape) -> Self {
        let mut piece = Self {
            low,
            high,
            top,
            slope,
            fall: 0.0,
            ln_mass: 0.0,
            fit: 1.0,
            shape,
        };
        let (rate, width) = (slope.abs(), piece.width());
        let length = if rate * width < 1e-17 {
            piece.slope = 0.0;
            width
        } else {
            piece.fall = (-rate * width).exp_m1();
            -piece.fall
                / if shape == Shape::Lattice {
                    -(-rate).exp_m1()
                } else {
                    rate
                }
        };
        piece.ln_mass = top + length.ln();
        piece
    }

    /// The sliver between a pole and `edge`.
    pub fn pole(term: &Term, theta: f64, pole: Pole, edge: f64) -> Self {
        let ln_mass =
            term.ln_density(edge) + theta * edge + ((edge - pole.at).abs() / pole.power).ln();
        Self {
            low: pole.at.min(edge),
            high: pole.at.max(edge),
            top: f64::INFINITY,
            slope: (pole.at - edge).signum(),
            fall: 0.0,
            ln_mass,
            fit: 1.0,
            shape: Shape::Power(pole.power),
        }
    }

    pub fn is_pole(&self) -> bool {
        matches!(self.shape, Shape::Power(_))
    }

    #[inline]
    fn width(&self) -> f64 {
        self.high - self.low
            + if self.shape == Shape::Lattice {
                1.0
            } else {
                0.0
            }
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
    pub fn moments(&self) -> (f64, f64) {
        if self.is_pole() || self.low == self.high {
            return (self.peak(), 0.0);
        }
        let (rate, width) = (self.slope.abs(), self.width());
        let (mean, variance) = unit_moments(rate * width, self.fall);
        let (mut mean, mut variance) = (mean * width, variance * width * width);
        if self.shape == Shape::Lattice {
            let fraction = unit_moments(rate, (-rate).exp_m1());
            (mean, variance) = (
                (mean - fraction.0).max(0.0),
                (variance - fraction.1).max(0.0),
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
            _ => -(u * self.fall).ln_1p() / self.slope.abs(),
        };
        let distance = if self.shape == Shape::Lattice {
            distance.floor()
        } else {
            distance
        };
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

    /// Where to cut the piece in two, if it can be cut. Distances from 0 or a pole are halved on a
    /// log scale, so that a piece that spans 100 orders of magnitude takes few cuts.
    pub fn cut(&self, term: &Term) -> Option<f64> {
        let middle = 0.5 * (self.low + self.high);
        let poles = term.poles.iter().map(|pole| pole.at);
        let nearest = poles.fold(0.0, |a: f64, b| {
            if (b - middle).abs() < (a - middle).abs() {
                b
            } else {
                a
            }
        });
        let (a, b) = ((self.low - nearest).abs(), (self.high - nearest).abs());
        let (near, far) = (a.min(b), a.max(b));
        let distance = if near == 0.0 {
            far / 4.0
        } else {
            near.sqrt() * far.sqrt()
        };
        let outside = nearest <= self.low || nearest >= self.high;
        let mut cut = if far > 8.0 * near && outside {
            nearest + distance.copysign(middle - nearest)
        } else {
            middle
        };
        // A steep piece that fits fairly well has all its mass, and its misfit, near the peak.
        let reach = 1.5 / self.slope.abs();
        if self.fit > 0.6 && reach < (cut - self.peak()).abs() {
            cut = self.peak() - reach.copysign(self.slope);
        }
        if term.lattice {
            (self.low < self.high).then(|| cut.floor().clamp(self.low, self.high - 1.0))
        } else {
            [cut, middle]
                .into_iter()
                .find(|&cut| self.low < cut && cut < self.high)
        }
    }
}
