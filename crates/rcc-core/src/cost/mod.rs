//! The model of cost: how many bits the planners expect each way of sending to take.
//!
//! Only size and time rest on it, and never a sample's law or a decoder. `benches/calibrate` measures
//! each constant again.

#[cfg(test)]
pub mod fit;

use std::f64::consts::LOG2_E;

use crate::math;

/// The bits that some things take beyond what they carry.
#[derive(Clone, Copy)]
pub struct Overhead {
    pub fixed: f64,
    pub each: f64,
}

impl Overhead {
    const fn new(fixed: f64, each: f64) -> Self {
        Self { fixed, each }
    }

    /// None of them take nothing.
    pub fn of(self, count: f64) -> f64 {
        if count > 0.0 {
            self.fixed + self.each * count
        } else {
            0.0
        }
    }
}

/// A Gaussian's best stages: the schedule, and each one's split, distance and remainder.
pub const BEST_STAGES: Overhead = Overhead::new(12.0, 4.5);
/// The stages of bits, whose schedule is fixed.
pub const BIT_STAGES: Overhead = Overhead::new(14.0, 2.5);
/// Blocks: each one's size, and the octave of its index. The last has no size.
pub const BLOCKS: Overhead = Overhead::new(-1.8, 5.6);
/// Outliers: the first use of the models, and each one's class.
pub const OUTLIERS: Overhead = Overhead::new(16.0, 8.0);
/// Dithered classes: the base and the top, and each one's spread with the first use of its depth.
pub const CLASSES: Overhead = Overhead::new(8.0, 8.0);

/// The digits of a continuous step: the form and the faint levels, and what each vector adds to its plan.
pub const LEVELS: Overhead = Overhead::new(25.0, -3.0);
/// What a steered digit adds to its level's plan if it is all but certain.
pub const CERTAIN_DIGIT: f64 = 0.09;

/// A frame's deviation, and then the spread and the grade of its centres.
pub const FRAME: f64 = 15.0;
pub const CENTRES: f64 = 16.0;

/// With 2^K states, a code is longer than an ideal one by the part `LOSS / (K - LOSS_STATES)`, and by
/// the bits of its `ENDS`.
pub const LOSS: f64 = 0.66;
pub const LOSS_STATES: f64 = 1.4;
pub const ENDS: f64 = 2.0;

/// The rate of a Gaussian channel that moves a sample `along` deviations, among so many `coordinates`.
pub fn ideal_bits(along: f64, coordinates: usize) -> f64 {
    let size = coordinates as f64;
    size / 2.0 * LOG2_E * math::ln(1.0 + along * along / size)
}

/// The bits of a path whose best codeword usually lies `along` deviations out.
pub fn path_bits(along: f64, coordinates: usize, state_bits: u32) -> f64 {
    ideal_bits(along, coordinates) * (1.0 + LOSS / (f64::from(state_bits) - LOSS_STATES)) + ENDS
}

/// What an aimed stage states beside its path, and what its tile takes in any case.
pub const AIM: f64 = 6.0;
pub const TILE: f64 = 3.0;

/// The part of a small aimed stage's draws that need a codeword: the total variation of q from p.
pub fn coded_part(along: f64) -> f64 {
    (0.4 * along).min(1.0)
}

/// The bits of an aimed stage with such a `path`.
pub fn aimed_bits(along: f64, path: f64) -> f64 {
    coded_part(along) * (path + AIM + libm::log2(1.0 + along)) + TILE
}

/// The bits of exact stages whose plan would take the trellis so many. Each bit of their paths governs a
/// `section` of columns. `cargo test -p rcc-codec --test exact` compares this with messages.
pub fn exact_bits(trellis: f64, section: usize) -> f64 {
    trellis * (1.0 + 1.2 / section as f64) + 8.0
}

/// J stages can follow only the linear part of a bit's probability. They take the part
/// `BIT_LOSS / (J + 2)` more than the KL, and `RARE_LOSS[0] / J + RARE_LOSS[1] / J²` more for each unit of
/// the square of the prior's probit.
pub const BIT_LOSS: f64 = 1.57;
pub const RARE_LOSS: [f64; 2] = [0.3, 0.6];
/// A bit that must become certain counts as if that square were so much larger.
pub const CERTAIN_SQUARE: f64 = 5.0;

/// The weight of a narrow spread in [`cell_bits`].
pub const NARROW: f64 = 1.3;

/// The bits of a dithered cell whose centre has `spread` times the variance of its error. 2.06 is the
/// limit for wide spreads, 2πe / exp(E ln 4χ²(3)).
pub fn cell_bits(spread: f64) -> f64 {
    libm::log2(1.0 + NARROW * spread.sqrt() + 2.06 * spread) / 2.0
}

/// The m² + s² beyond which an element is cheaper as an outlier: twice the nats of its position and of
/// some 16 bits.
pub fn far_energy(elements: f64) -> f64 {
    2.0 * (libm::log(elements) + 11.0)
}
