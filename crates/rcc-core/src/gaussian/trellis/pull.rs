//! The pull λ that steers an element to its variance.
//!
//! An element ends with variance `F(λ) = Σ v_j / (1 + λ τ_j)²`, which falls towards the last
//! stage's v as λ grows. The pull solves F(λ) = s².

use crate::math::polynomial;
use crate::stages::Share;

/// How much of a variance may go unmet. Scales that differ by single-precision rounding can then
/// share one stage, and no tensor within the limits has elements enough to show it.
pub(super) const TOLERANCE: f64 = 1e-6;

/// A solution of F(λ) = s², with λ at least -1.
#[derive(Clone, Copy, Debug)]
pub(in crate::gaussian) struct Pull {
    /// λ.
    pub strength: f64,
    /// The variance beyond F(-1), which the encoder adds by a draw of its own.
    pub excess: f64,
}

/// Inverts F for one schedule.
pub(in crate::gaussian) struct Pulls<'a> {
    /// Every stage but the last. They add up to G(λ) = F(λ) - `last`.
    steered: &'a [Share],
    last: f64,
    /// G(-1).
    ceiling: f64,
    /// λ between each two values of G that have four bits of mantissa, from `first_piece` up.
    pieces: Vec<Piece>,
    first_piece: u64,
}

#[derive(Clone, Copy)]
enum Piece {
    Unknown,
    /// In the distance from the piece's start, highest power first.
    Cubic([f64; 4]),
    /// No cubic is within the tolerance, as happens near a pull of -1.
    Bent,
}

impl<'a> Pulls<'a> {
    const PIECE_SHIFT: u32 = 48;

    pub fn new(shares: &'a [Share]) -> Self {
        let (steered, last) = shares.split_at(shares.len() - 1);
        let last = last[0].variance;
        Self {
            steered,
            last,
            ceiling: sums(steered, -1.0).0,
            pieces: Vec::new(),
            first_piece: (last / 4.0).to_bits() >> Self::PIECE_SHIFT,
        }
    }

    /// F(λ).
    pub fn variance(&self, strength: f64) -> f64 {
        sums(self.steered, strength).0 + self.last
    }

    /// The pull for `variance`, which must exceed the last stage's unless there is only one stage.
    pub fn solve(&self, variance: f64) -> Pull {
        let wanted = variance - self.last;
        if wanted < self.ceiling && !self.steered.is_empty() {
            return Pull {
                strength: self.root(wanted, None).0,
                excess: 0.0,
            };
        }
        let excess = wanted - self.ceiling;
        Pull {
            strength: -1.0,
            excess: if excess > TOLERANCE { excess } else { 0.0 },
        }
    }

    /// [`Self::solve`] by cubic Hermite interpolation, which pays for many elements.
    #[inline]
    pub fn interpolate(&mut self, variance: f64) -> Pull {
        let wanted = variance - self.last;
        if wanted < self.last / 4.0 {
            return self.solve(variance);
        }
        let piece = wanted.to_bits() >> Self::PIECE_SHIFT;
        let bound = |piece: u64| f64::from_bits(piece << Self::PIECE_SHIFT);
        let index = (piece - self.first_piece) as usize;
        if matches!(self.pieces.get(index), None | Some(Piece::Unknown)) {
            self.pieces
                .resize(self.pieces.len().max(index + 1), Piece::Unknown);
            self.pieces[index] = self.fit(bound(piece), bound(piece + 1));
        }
        match &self.pieces[index] {
            Piece::Cubic(cubic) => Pull {
                strength: polynomial(cubic, wanted - bound(piece)),
                excess: 0.0,
            },
            _ => self.solve(variance),
        }
    }

    /// The cubic with the values and slopes of λ at two values of G, if it holds between them.
    fn fit(&self, start: f64, end: f64) -> Piece {
        if end >= self.ceiling {
            return Piece::Bent;
        }
        let ((a, a_slope), width) = (self.root(start, None), end - start);
        // λ is nearly linear in 1 / G.
        let (b, b_slope) = self.root(end, Some(a + a_slope * width * start / end));
        let chord = (b - a) / width;
        let cubic = [
            (a_slope + b_slope - 2.0 * chord) / (width * width),
            (3.0 * chord - 2.0 * a_slope - b_slope) / width,
            a_slope,
            a,
        ];
        let middle = start + width / 2.0;
        let reached = sums(self.steered, polynomial(&cubic, width / 2.0)).0;
        if (reached - middle).abs() <= TOLERANCE * (middle + self.last) {
            Piece::Cubic(cubic)
        } else {
            Piece::Bent
        }
    }

    /// The λ at which G is `wanted`, and dλ/dG there. G^(-1/2) is concave and nearly linear, so
    /// Newton's method on it converges from anywhere, and in a few rounds.
    fn root(&self, wanted: f64, guess: Option<f64>) -> (f64, f64) {
        let mut strength = guess.unwrap_or(1.0 / (wanted + self.last) - 1.0).max(-1.0);
        loop {
            let (value, fall) = sums(self.steered, strength);
            let error = (value / wanted).sqrt() - 1.0;
            strength = (strength + 2.0 * value / fall * error).max(-1.0);
            if error.abs() < 1e-7 {
                return (strength, -1.0 / fall);
            }
        }
    }
}

/// G(λ) and -G'(λ).
fn sums(steered: &[Share], strength: f64) -> (f64, f64) {
    // A compiler can run two sums in one vector.
    let (mut values, mut falls) = ([0.0; 2], [0.0; 2]);
    let mut add = |pair: &[Share; 2]| {
        for (lane, share) in pair.iter().enumerate() {
            let damping = 1.0 / (1.0 + strength * share.rest);
            let term = share.variance * damping * damping;
            values[lane] += term;
            falls[lane] += term * damping * share.rest;
        }
    };
    let (pairs, odd) = steered.as_chunks();
    pairs.iter().for_each(&mut add);
    odd.iter()
        .for_each(|&share| add(&[share, Share::default()]));
    (values[0] + values[1], 2.0 * (falls[0] + falls[1]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stages::Schedule;

    #[test]
    fn solved_and_interpolated_pulls_give_the_variance() {
        for splits in [vec![0], vec![-16, 8, -3], vec![-5; 200], vec![8; 16]] {
            let shares = Schedule { splits }.shares();
            let mut pulls = Pulls::new(&shares);
            let mut variance = pulls.last * 1.1;
            while variance < 100.0 {
                for pull in [pulls.solve(variance), pulls.interpolate(variance)] {
                    let reached = sums(&shares, pull.strength).0 + pull.excess;
                    assert!(
                        (reached / variance - 1.0).abs() < 3.0 * TOLERANCE,
                        "{variance}"
                    );
                }
                variance *= 1.037;
            }
        }
    }
}
