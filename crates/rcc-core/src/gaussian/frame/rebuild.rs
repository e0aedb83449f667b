//! The centres of a frame: rounded values, trellis-coded from grade 1 up.
//!
//! Plain rounding costs a quarter of a bit more than the least possible for its error.
//! Trellis-coded quantisation wins most of that back: an odd state moves the points by half a cell,
//! and the parity of each cell moves the state.

use super::Frame;
use crate::math;

/// A width of cells, and a convolutional code of rate 1/2 in feedback form.
#[derive(Clone, Copy)]
pub(super) struct Quantiser {
    pub states: usize,
    /// What an odd state and an odd cell XOR into the state before it shifts.
    feedback: [usize; 2],
    pub width: f64,
}

impl Quantiser {
    /// The quantiser whose error has 0.9 of the variance `deviation²`. The polynomials are
    /// Ungerboeck's for amplitude modulation.
    pub fn new(grade: u64, deviation: f64) -> Self {
        let (states, feedback, width) = match grade {
            0 => (1, [0, 0], 3.25),
            1 => (4, [0o5, 0o2], 3.625),
            2 => (16, [0o23, 0o4], 3.75),
            3 => (64, [0o103, 0o24], 3.75),
            _ => (256, [0o515, 0o362], 3.875),
        };
        Self {
            states,
            feedback,
            width: width * deviation,
        }
    }

    pub fn next(self, state: usize, parity: usize) -> usize {
        (state ^ (self.feedback[0] * (state & 1)) ^ (self.feedback[1] * parity)) >> 1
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

impl Frame {
    pub(super) fn deviation(&self) -> f64 {
        (1.0 + f64::from(self.deviation_code & 127) / 128.0) * math::pow2(self.deviation_code >> 7)
    }

    pub(super) fn centres(&self) -> impl Iterator<Item = f64> {
        let centres = Quantiser::new(self.grade, self.deviation()).points(&self.cells);
        centres.chain(std::iter::repeat(0.0))
    }

    /// Takes a sample from this prior's coordinates to the tile's.
    pub fn leave(&self, sample: &mut [f64]) {
        let deviation = self.deviation();
        for (value, centre) in sample.iter_mut().zip(self.centres()) {
            *value = centre + deviation * *value;
        }
    }
}
