//! The model of cost: how many bits the planners expect each way of sending to take.
//!
//! Only size and time rest on it, and never a sample's law or a decoder.

use std::f64::consts::LOG2_E;

use crate::math;

/// The bits of a path whose best codeword usually lies `along` deviations out, among so many
/// `coordinates`. It is the rate of a Gaussian channel, with a loss that falls as the states grow.
pub fn path_bits(along: f64, coordinates: usize, state_bits: u32) -> f64 {
    let size = coordinates as f64;
    let ideal = size / 2.0 * LOG2_E * math::ln(1.0 + along * along / size);
    ideal * (1.0 + 0.66 / (f64::from(state_bits) - 1.4)) + 2.0
}
