//! How many elements a block can take.

use crate::gaussian::orc::code::block_sizes;

/// The mean and variance of a log ratio under the target, in nats. The mean is the KL.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Load {
    mean: f64,
    variance: f64,
}

impl Load {
    /// At `z = m + s e`, the log ratio is `m^2 / 2 - ln s + m s e + (s^2 - 1) e^2 / 2`.
    pub fn new(shift: f64, scale: f64) -> Self {
        let (slope, excess) = (shift * scale, scale * scale - 1.0);
        Self {
            mean: (shift * shift + excess) / 2.0 - libm::log(scale),
            variance: slope * slope + excess * excess / 2.0,
        }
    }

    /// Whether a search finds most of the target. N candidates reach the points whose log ratio is
    /// below about ln N, so that must exceed the mean by a standard deviation and one nat.
    pub fn fits(self, log_candidates: f64) -> bool {
        self.mean + self.variance.sqrt() + 1.0 <= log_candidates
    }
}

/// The size code and the size of the longest block at the start of `loads`, each of which fits alone.
pub(super) fn first_block(loads: &[Load], log_candidates: f64) -> (u32, usize) {
    let mut total = Load::default();
    let (mut size_code, mut size) = (0, 0);
    for (next_size_code, next_size) in (0..).zip(block_sizes()) {
        let next_size = next_size.min(loads.len());
        for load in &loads[size..next_size] {
            total.mean += load.mean;
            total.variance += load.variance;
        }
        if next_size == size || !total.fits(log_candidates) {
            break;
        }
        (size_code, size) = (next_size_code, next_size);
    }
    (size_code, size)
}
