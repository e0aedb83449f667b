//! A step that takes at most a given number of bits, and gets as near to its target as they allow.
//!
//! Its sample is no draw from the target, so the encoder is free to try several codes and keep the
//! nearest. A target within reach goes in tiles, without the aimed last stage. Any other is
//! weakened until its tiles fit, or gets one code whose length is just the budget.

mod code;
mod homing;
mod search;
mod trials;

pub(super) use code::{Models, live, read_filled, read_picked};
pub(super) use search::encode;
