//! Layered dithered quantisation: exact, and linear in time.
//!
//! Rounding x to a shared [lattice](crate::lattice) gives a draw from N(x, σ²). The decoder does not
//! know an element's scale s, so it is told a class with σ ≤ s, and the encoder draws x from
//! N(shift, s² - σ²) on its own.

mod classes;
mod code;
mod search;

pub(crate) use code::{Code, Models, read_coarse_base};
pub(super) use search::{encode, estimate};
