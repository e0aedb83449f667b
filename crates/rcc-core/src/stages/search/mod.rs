//! Finds the codewords of stages. Only encoders run it.

mod aim;
mod kernel;
mod stage;
mod steer;
mod viterbi;

pub(super) use stage::Searcher;
pub(crate) use stage::round;
pub(crate) use steer::{Drift, Straight, steer};
pub(crate) use viterbi::{Goal, SECTION_DEVIATION};
