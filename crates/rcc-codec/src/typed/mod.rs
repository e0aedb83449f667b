//! The typed calls, which are the short way to the common kinds of [`Step`](crate::Step).

mod bernoulli;
mod categorical;
mod continuous;
mod gaussian;
mod index;

pub use gaussian::{decode_gaussian, encode_gaussian, encode_gaussian_within, estimate_bits};
