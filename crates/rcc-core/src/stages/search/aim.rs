//! Draws how far an aimed stage's sample lies along its mean: x ~ N(|y|, 1).
//!
//! Three independent parts add up to the noise: the error of rounding to a shared lattice, which
//! has nearly all the variance; the codeword's place in a narrow window; and a draw for the rest.

use std::ops::RangeInclusive;

use crate::random::Stream;
use crate::stages::along::{self, DEVIATION};
use crate::stages::code::Point;
use crate::step::Context;

/// Beyond this |y|, a draw from the prior serves too seldom to be worth making.
pub(super) const FREE_REACH: f64 = 3.0;

pub(super) struct Aim {
    pub point: Point,
    /// The sizes of x to accept. The first codeword among them lies at the point on average.
    pub window: RangeInclusive<f64>,
}

impl Aim {
    /// Below [`FREE_REACH`], x has the law that is left once the draw from the prior is refused.
    pub fn draw(norm: f64, context: Context, stage: usize, own: &mut Stream) -> Self {
        // That law has a corner, which a wider window would blur.
        let is_coupled = norm < FREE_REACH;
        let tolerance = (1.0 / norm).min(if is_coupled { 1.0 / 16.0 } else { 1.0 / 8.0 });
        let rest = (1.0 - DEVIATION * DEVIATION - tolerance * tolerance / 3.0).sqrt();
        let mut points = (0..).map(|skipped| {
            let lattice = along::lattice(context, stage, skipped);
            let point = Point {
                skipped,
                lattice,
                cell: lattice.cell(norm + rest * own.normal()) as i64,
            };
            (point, own.exponential())
        });
        // The probability 1 - p / q turns q into what it has beyond p.
        let accepted = |(point, luck): &(Point, f64)| {
            !is_coupled || *luck < norm * (point.along() - norm / 2.0)
        };
        let (point, _) = points.find(accepted).expect("the lattices never end");

        // Codewords thin out as exp(-x² / 2), so one within the window is low on average.
        let size = point.along().abs();
        let middle = size * (1.0 + tolerance * tolerance / 3.0);
        Self {
            point,
            window: middle - tolerance..=middle + tolerance,
        }
    }
}
