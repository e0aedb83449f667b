//! Steps that send a vector of independent bits, such as a mask.
//!
//! A bit is the sign of a normal value plus a threshold that its prior sets. The normal values go as
//! a sum of Gaussian stages, which the encoder steers so that each bit is one with the target's
//! probability. A list of flips makes up for what steering cannot reach. Where steering does not
//! pay, the bits are a shared draw from the prior, and the flips do all the work. A lookup
//! settles the bits that a slightly changed prior would turn.
//! `docs/methods/bits.md` has the derivation.

mod code;
mod divergence;
mod pass;
mod probit;
mod rebuild;
mod search;
mod step;
mod ties;

pub(crate) use pass::{Models, Pass, Waiting};
pub use step::BernoulliStep;

/// The most elements of one step.
pub const MAX_ELEMENTS: usize = 1 << 30;

/// The most that a decoder's probability of a one may differ from the encoder's, unless the encoder
/// says otherwise. It covers single precision on another machine.
pub const DEFAULT_TOLERANCE: f64 = 1e-6;

/// Elements worked on at a time: few enough for the first-level cache.
const PIECE: usize = 256;
