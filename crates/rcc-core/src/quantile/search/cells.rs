//! The target's mass in each element's cell, and in its halves.

use super::Target;
use super::target::CDF;
use crate::quantile::prior::QUANTILE;
use crate::quantile::rebuild::Digits;
use crate::quantile::{MAX_LEVELS, Prior, refusal};
use crate::{Error, math, memory};

/// How far the caller's functions may fall by rounding: as a mass, or as a part of a value.
const SLACK: f64 = 1e-9;
/// The most of the target that may lie between two values that the prior's function cannot tell apart.
const COARSEST: f64 = 1.0 / 8192.0;

/// The two ends of a cell, the lower first.
#[derive(Clone, Copy)]
struct Cell {
    values: [f64; 2],
    /// The target's mass below each. They are equal once the cell has *settled*: its later digits are
    /// fair coins.
    masses: [f64; 2],
}

impl Cell {
    fn mass(self) -> f64 {
        self.masses[1] - self.masses[0]
    }

    fn settle(&mut self) {
        self.masses[1] = self.masses[0];
    }

    /// Whether the ends differ by no more than rounding.
    fn is_point(self) -> bool {
        let [low, high] = self.values;
        high - low <= 4.0 * f64::EPSILON * low.abs().min(high.abs()) + f64::MIN_POSITIVE
    }
}

/// The cells of a draw that is under way.
pub(super) struct Cells<'a> {
    target: Target<'a>,
    prior: Prior<'a>,
    pub digits: Digits,
    cells: Vec<Cell>,
    /// The value in the middle of each cell, and the target's mass below it.
    values: Vec<f64>,
    masses: Vec<f64>,
    /// The probability that each element's next digit is a one.
    pub ones: Vec<f64>,
}

/// What the next level is like.
pub(super) struct Split {
    /// The sum of (2 q - 1)² over its probabilities q. For a faint level, that is twice its KL in nats.
    pub square: f64,
    /// The target's largest mass in a cell that has not settled.
    pub heaviest: f64,
}

impl<'a> Cells<'a> {
    pub fn new(target: Target<'a>, prior: Prior<'a>, elements: usize) -> Result<Self, Error> {
        let line = Cell {
            values: [f64::NEG_INFINITY, f64::INFINITY],
            masses: [0.0, 1.0],
        };
        Ok(Self {
            target,
            prior,
            digits: Digits::new(elements)?,
            cells: memory::filled(line, elements)?,
            values: memory::filled(0.0, elements)?,
            masses: memory::filled(0.0, elements)?,
            ones: memory::filled(0.0, elements)?,
        })
    }

    /// Finds the probabilities of the next level.
    pub fn split(&mut self) -> Result<Split, Error> {
        self.find_middles()?;
        self.target
            .masses(&self.values, &mut self.ones, &mut self.masses)?;
        let (mut square, mut heaviest) = (0.0, 0.0);
        for (i, (cell, place)) in self.cells.iter().zip(&self.digits.places).enumerate() {
            let ([low, high], middle) = (cell.masses, self.masses[i]);
            self.ones[i] = 0.5;
            if low == high {
                continue;
            }
            if middle < low - SLACK || middle > high + SLACK {
                let (value, ends) = (self.values[i], cell.values);
                let fault = format_args!(
                    "must rise from 0 to 1, but is {middle:?} at {value:?}, and {:?} at {ends:?}",
                    cell.masses
                );
                return Err(refusal(CDF, i, fault));
            }
            self.masses[i] = middle.clamp(low, high);
            let halves = [high - self.masses[i], self.masses[i] - low];
            let one = halves[usize::from(place.is_sign_negative())] / cell.mass();
            self.ones[i] = one;
            square += (2.0 * one - 1.0) * (2.0 * one - 1.0);
            heaviest = cell.mass().max(heaviest);
        }
        Ok(Split { square, heaviest })
    }

    /// Finds the value in the middle of each cell, and settles the cells that need no more digits or
    /// can have none.
    fn find_middles(&mut self) -> Result<(), Error> {
        let (half, places) = (self.digits.half(), &self.digits.places);
        for ((middle, place), cell) in self.ones.iter_mut().zip(places).zip(&self.cells) {
            *middle = if cell.mass() > 0.0 {
                (place.abs() + half).copysign(*place)
            } else {
                0.5
            };
        }
        self.prior.values(&mut self.ones, &mut self.values)?;
        // Across a cell where ln(q / p) varies by v, the prior is within v / 4 of the target. If these
        // parts, each cut to 1, add up to at most 32 over an element's cells, settling costs 2^-15.
        let lightest = math::pow2(-20) / places.len() as f64;
        let is_last = self.digits.levels == MAX_LEVELS;
        for (i, (cell, value)) in self.cells.iter_mut().zip(&mut self.values).enumerate() {
            let ([low, high], mass) = (cell.values, cell.mass());
            if mass <= lightest {
                cell.settle();
            } else if *value <= low || *value >= high || is_last {
                let inside = value.clamp(low, high);
                if mass > COARSEST && (*value - inside).abs() > SLACK * inside.abs() {
                    let fault =
                        format_args!("must rise, but gives {value:?} between {low:?} and {high:?}");
                    return Err(refusal(QUANTILE, i, fault));
                }
                *value = inside;
                if mass <= COARSEST || cell.is_point() {
                    cell.settle();
                } else if is_last || places[i].abs() + half - places[i].abs() != half {
                    let fault = format_args!(
                        "has a mass of {mass:.1e} from {low:?} to {high:?}, where the prior has next to none; \
                         it is too sharp, or lies in a gap of the prior"
                    );
                    return Err(refusal("the target", i, fault));
                }
            }
        }
        Ok(())
    }

    /// Moves into the halves that the digits of the last split's level pick.
    pub fn descend(&mut self, bits: &[bool]) {
        let middles = self.values.iter().zip(&self.masses);
        let sides = bits.iter().zip(&self.digits.places);
        for ((cell, (&value, &mass)), (&bit, place)) in
            self.cells.iter_mut().zip(middles).zip(sides)
        {
            if cell.mass() > 0.0 {
                let end = usize::from(bit == place.is_sign_negative());
                (cell.values[end], cell.masses[end]) = (value, mass);
            }
        }
        self.digits.push(bits);
    }

    pub fn into_digits(self) -> Digits {
        self.digits
    }
}
