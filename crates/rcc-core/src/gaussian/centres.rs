//! Coarse centres, for a tile whose elements are all sharp.
//!
//! The trellis loses some 8% of every bit, while rounding a shift to a grid loses a quarter of a bit
//! however fine the grid. So the leading bits of each shift are sent by rounding, and the trellis
//! then works against a narrow prior around the rounded value. The centres are a function of the
//! target, and the trellis is faithful for any prior, so they cannot bias the sample.
//!
//! Above effort 5 the rounding is trellis-coded (Marcellin & Fischer, 1990), which wins back most of
//! the quarter bit: a state shifts the grid by half a cell, and the parity of each cell moves the
//! state.

use std::ops::RangeInclusive;

use super::{Effort, Target};
use crate::math;

/// The integers that give the centres back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    /// The narrow prior's deviation is [`math::ladder`] of this, which lies within [`RUNGS`].
    pub rung: i32,
    /// The cell of each element.
    pub cells: Vec<i32>,
}

/// From below the least scale up to 1/8, above which the centres would carry too few bits to pay.
pub const RUNGS: RangeInclusive<i32> = -680..=-6;

/// A convolutional code of rate 1/2 in feedback form.
#[derive(Clone, Copy)]
struct Machine {
    states: usize,
    /// What an odd state and an odd cell XOR into the state before it shifts.
    feedback: [usize; 2],
    /// The width of a cell in deviations, at which the rounding error has 0.9 of the variance.
    width: f64,
}

impl Machine {
    /// The polynomials are Ungerboeck's for amplitude modulation.
    fn new(effort: Effort) -> Self {
        let (states, feedback, width) = match effort.level() {
            ..=5 => (1, [0, 0], 3.25),
            6 => (4, [0o5, 0o2], 3.625),
            7 => (16, [0o23, 0o4], 3.75),
            8 => (64, [0o103, 0o24], 3.75),
            _ => (256, [0o515, 0o362], 3.875),
        };
        Self {
            states,
            feedback,
            width,
        }
    }

    fn next(self, state: usize, parity: usize) -> usize {
        (state ^ (self.feedback[0] * (state & 1)) ^ (self.feedback[1] * parity)) >> 1
    }

    /// The cells of least squared error, by Viterbi's algorithm. `points` are in cells.
    fn quantise(self, points: &[f64]) -> Vec<i32> {
        // The nearest cell of each parity, on the grid of an even or an odd state.
        let nearest = |point: f64, state: usize, parity: usize| {
            let pairs = (point - (state & 1) as f64 / 2.0 - parity as f64) / 2.0;
            let pair = libm::round(pairs);
            (
                2 * pair as i32 + parity as i32,
                (pairs - pair) * (pairs - pair),
            )
        };
        let mut errors = vec![f64::INFINITY; self.states];
        errors[0] = 0.0;
        let mut next_errors = errors.clone();
        let mut origins = vec![0u16; points.len() * self.states];
        for (&point, origins) in points.iter().zip(origins.chunks_mut(self.states)) {
            let costs = [0, 1].map(|state| [0, 1].map(|parity| nearest(point, state, parity).1));
            next_errors.fill(f64::INFINITY);
            for origin in 0..2 * self.states {
                let (state, parity) = (origin / 2, origin % 2);
                let (next, error) = (
                    self.next(state, parity),
                    errors[state] + costs[state & 1][parity],
                );
                if error < next_errors[next] {
                    (next_errors[next], origins[next]) = (error, origin as u16);
                }
            }
            std::mem::swap(&mut errors, &mut next_errors);
        }
        let by_error = |a: &usize, b: &usize| errors[*a].total_cmp(&errors[*b]);
        let mut state = (0..self.states).min_by(by_error).unwrap_or_default();
        let mut cells = vec![0; points.len()];
        for (i, cell) in cells.iter_mut().enumerate().rev() {
            let origin = usize::from(origins[i * self.states + state]);
            state = origin / 2;
            *cell = nearest(points[i], state, origin % 2).0;
        }
        cells
    }
}

impl Code {
    /// Centres for `target`, if it is sharp enough to have any.
    pub(super) fn new(target: Target, effort: Effort) -> Option<Self> {
        let variance = target.scale.iter().map(|scale| scale * scale).sum::<f64>();
        let variance = variance / target.scale.len() as f64;
        let rung = libm::round(libm::log2(10.0 * variance)) as i32;
        if !RUNGS.contains(&rung) {
            return None;
        }
        let machine = Machine::new(effort);
        let width = machine.width * math::ladder(rung);
        let points: Vec<_> = target.shift.iter().map(|shift| shift / width).collect();
        let fits = points.iter().all(|point| point.abs() < 2e9);
        fits.then(|| Self {
            rung,
            cells: machine.quantise(&points),
        })
    }

    /// The root mean square of the cells.
    pub fn spread(&self) -> f64 {
        let squares = self
            .cells
            .iter()
            .map(|&cell| f64::from(cell) * f64::from(cell));
        (squares.sum::<f64>() / self.cells.len() as f64).sqrt()
    }

    /// About how many bits the code takes, with a normal model of its cells.
    pub(super) fn bits(&self) -> f64 {
        20.0 + self.cells.len() as f64 * libm::log2(1.0 + 4.13 * self.spread())
    }

    fn centres(&self, effort: Effort) -> impl Iterator<Item = f64> {
        let machine = Machine::new(effort);
        let (width, mut state) = (machine.width * math::ladder(self.rung), 0);
        self.cells.iter().map(move |&cell| {
            let centre = (f64::from(cell) + (state & 1) as f64 / 2.0) * width;
            state = machine.next(state, (cell & 1) as usize);
            centre
        })
    }

    /// The shifts and scales of `target`, whitened by the narrow prior.
    pub(super) fn narrow(&self, target: Target, effort: Effort) -> (Vec<f64>, Vec<f64>) {
        let deviation = math::ladder(self.rung);
        let elements = target.elements().zip(self.centres(effort));
        let whiten = |((shift, scale), centre)| ((shift - centre) / deviation, scale / deviation);
        elements.map(whiten).unzip()
    }

    /// Takes a sample of the narrowed target back to one of the target.
    pub(super) fn widen(&self, effort: Effort, sample: &mut [f64]) {
        let deviation = math::ladder(self.rung);
        for (value, centre) in sample.iter_mut().zip(self.centres(effort)) {
            *value = centre + deviation * *value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Key, Purpose};

    #[test]
    fn rounding_errors_fill_the_narrow_prior_at_every_effort() {
        let mut stream = Key::new(4).stream(Purpose::Private);
        let shift = &[(); 4000].map(|()| stream.normal());
        let target = Target {
            shift,
            scale: &[1e-4; 4000],
        };
        for effort in (5..=9).filter_map(Effort::new) {
            let (errors, _) = Code::new(target, effort).unwrap().narrow(target, effort);
            let variance = errors.iter().map(|error| error * error).sum::<f64>() / 4000.0;
            assert!((variance - 0.9).abs() < 0.05, "{effort:?}: {variance}");
        }
    }
}
