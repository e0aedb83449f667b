//! The variables that balance a sum: they take what the others leave of the total.

use arrayvec::ArrayVec;
use rcc_core::categorical::Cumulative;

use crate::numeric::{Rng, uniform};
use crate::piece::Piece;
use crate::term::Span;

/// At most one span on each side of each anchor.
pub(super) type Spans = ArrayVec<Span, 4>;

/// A term whose variables may take the remainder.
pub(super) struct Balancer {
    pub term: usize,
    pub spans: Spans,
    /// The log of the greatest tilted height on the spans.
    pub ln_top: f64,
    pub peak: f64,
    /// The log of this term's part of the bound, over the product of all envelopes' masses.
    pub ln_weight: f64,
}

/// A bound on a balancer's tilted density at the points of any grid of spacing 1.
pub(super) struct Comb {
    /// The pieces of an envelope, each with its bound on the grid.
    pub teeth: Vec<(Piece, Piece)>,
    pub chooser: Cumulative,
}

impl Comb {
    /// A whole number to add to `rest`, and the log of the bound there. `None` fails the try.
    pub fn draw(&self, rest: f64, rng: &mut Rng) -> Option<(f64, f64)> {
        let (piece, bound) = &self.teeth[self.chooser.symbol(uniform(rng))];
        let from_peak = bound.sample(rng);
        let whole = if piece.rises() {
            (piece.high - rest).floor() - from_peak
        } else {
            (piece.low - rest).ceil() + from_peak
        };
        (piece.low..=piece.high)
            .contains(&(rest + whole))
            .then(|| (whole, bound.at(from_peak)))
    }
}

/// A second balancer, for a sum of integers and continuous variables.
pub(super) struct Fold {
    /// One for each of the stratum's balancers.
    pub combs: Vec<Comb>,
    /// Its first variable takes what the continuous variables leave.
    pub integer: Balancer,
    /// What the integers may add up to.
    pub sums: Span,
    /// The further tilt on the continuous variables, which is 0 unless `sums` has an end.
    pub further: f64,
}

impl Fold {
    /// The factor that takes the further tilt back, if the integers add up to `sum`.
    pub fn chance(&self, sum: f64) -> f64 {
        match self.further {
            _ if sum < self.sums.0 || sum > self.sums.1 => 0.0,
            0.0 => 1.0,
            further => (further
                * (sum
                    - if further > 0.0 {
                        self.sums.1
                    } else {
                        self.sums.0
                    }))
            .exp(),
        }
    }
}
