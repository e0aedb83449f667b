//! Which elements share a block.

use crate::random::{Key, Purpose};

/// The positions `0..count` in the order that blocks take them. Shuffling evens out the blocks'
/// KL, and so their sizes.
pub(super) fn shuffle(key: Key, count: usize) -> Vec<usize> {
    let mut stream = key.stream(Purpose::Shuffle);
    let mut order: Vec<_> = (0..count).collect();
    for i in 1..count {
        let j = (u64::from(stream.word()) * (i as u64 + 1)) >> 32;
        order.swap(i, j as usize);
    }
    order
}

/// The sizes that a block may have: 1, 2, 3, 4, 6, 9, 13, 19, ... A rung of this ladder costs
/// fewer bits than an exact size, by more than the looser packing loses.
pub fn ladder() -> impl Iterator<Item = usize> {
    std::iter::successors(Some(1usize), |size| size.checked_add((size / 2).max(1)))
}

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

/// The rung and the size of the longest block at the start of `loads`, each of which fits alone.
pub(super) fn first_block(loads: &[Load], log_candidates: f64) -> (u32, usize) {
    let mut total = Load::default();
    let (mut rung, mut size) = (0, 0);
    for (next_rung, next_size) in (0..).zip(ladder()) {
        let next_size = next_size.min(loads.len());
        for load in &loads[size..next_size] {
            total.mean += load.mean;
            total.variance += load.variance;
        }
        if next_size == size || !total.fits(log_candidates) {
            break;
        }
        (rung, size) = (next_rung, next_size);
    }
    (rung, size)
}
