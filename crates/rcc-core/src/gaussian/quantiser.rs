//! Rounding to a grid, trellis-coded above effort 5.
//!
//! Plain rounding costs a quarter of a bit more than the least possible for its error.
//! Trellis-coded quantisation wins most of that back: an odd state moves the grid by half a cell,
//! and the parity of each cell moves the state.

use super::Effort;

/// A grid, and a convolutional code of rate 1/2 in feedback form.
#[derive(Clone, Copy)]
pub(super) struct Quantiser {
    states: usize,
    /// What an odd state and an odd cell XOR into the state before it shifts.
    feedback: [usize; 2],
    width: f64,
}

impl Quantiser {
    /// The quantiser whose error has 0.9 of the variance `deviation²`. The polynomials are
    /// Ungerboeck's for amplitude modulation.
    pub fn new(effort: Effort, deviation: f64) -> Self {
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
            width: width * deviation,
        }
    }

    fn next(self, state: usize, parity: usize) -> usize {
        (state ^ (self.feedback[0] * (state & 1)) ^ (self.feedback[1] * parity)) >> 1
    }

    /// The cell of one parity that is nearest to `value` on the grid of `state`, and a multiple of
    /// its squared error.
    fn nearest(self, value: f64, state: usize, parity: usize) -> (i32, f64) {
        let pairs = (value / self.width - (state & 1) as f64 / 2.0 - parity as f64) / 2.0;
        let pair = (pairs + 0.5f64.copysign(pairs)) as i32;
        let error = pairs - f64::from(pair);
        (2 * pair + parity as i32, error * error)
    }

    /// The cells of least squared error, by Viterbi's algorithm, unless they overflow.
    pub fn cells(self, values: &[f64]) -> Option<Vec<i32>> {
        if values.iter().any(|value| value.abs() > 2e9 * self.width) {
            return None;
        }
        let mut errors = vec![f64::INFINITY; self.states];
        errors[0] = 0.0;
        let mut next_errors = errors.clone();
        let mut origins = vec![0u16; values.len() * self.states];
        for (&value, origins) in values.iter().zip(origins.chunks_mut(self.states)) {
            let costs = [0, 1, 2, 3].map(|origin| self.nearest(value, origin / 2, origin % 2).1);
            next_errors.fill(f64::INFINITY);
            for origin in 0..2 * self.states {
                let next = self.next(origin / 2, origin % 2);
                let error = errors[origin / 2] + costs[origin % 4];
                if error < next_errors[next] {
                    (next_errors[next], origins[next]) = (error, origin as u16);
                }
            }
            std::mem::swap(&mut errors, &mut next_errors);
        }
        let mut state = (0..self.states).min_by(|&a, &b| errors[a].total_cmp(&errors[b]))?;
        let mut cells = vec![0; values.len()];
        for (i, cell) in cells.iter_mut().enumerate().rev() {
            let origin = usize::from(origins[i * self.states + state]);
            state = origin / 2;
            *cell = self.nearest(values[i], state, origin % 2).0;
        }
        Some(cells)
    }

    /// The rounded values.
    pub fn points(self, cells: &[i32]) -> impl Iterator<Item = f64> {
        let mut state = 0;
        cells.iter().map(move |&cell| {
            let point = (f64::from(cell) + (state & 1) as f64 / 2.0) * self.width;
            state = self.next(state, (cell & 1) as usize);
            point
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Key, Purpose};

    #[test]
    fn the_error_has_its_stated_variance_at_every_effort() {
        let mut stream = Key::new(4).stream(Purpose::Private);
        let values = [(); 4000].map(|()| 1e3 * stream.normal());
        for effort in (5..=9).filter_map(Effort::new) {
            let quantiser = Quantiser::new(effort, 1.0);
            let cells = quantiser.cells(&values).unwrap();
            let errors = quantiser.points(&cells).zip(values).map(|(a, b)| a - b);
            let variance = errors.map(|error| error * error).sum::<f64>() / 4000.0;
            assert!((variance - 0.9).abs() < 0.05, "{effort:?}: {variance}");
        }
    }
}
