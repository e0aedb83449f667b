//! The algorithms of reverse channel coding, one folder a method. Most users want `rcc-codec`.
//!
//! A method has three parts. Its *search* turns a target into a code; only encoders run it, and it
//! may be tuned freely. Its *code* is a few integers and their wire form. Its *rebuild* turns the
//! code into the sample. The format fixes the last two.
//! `docs/contributing/architecture.md` orders the modules.

// Without a vector tier, nothing calls the generic kernels.
#![cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    allow(dead_code)
)]

pub mod bernoulli;
pub mod categorical;
mod cost;
pub mod distributions;
mod error;
pub mod gaussian;
pub mod index;
mod lattice;
pub mod math;
pub mod memory;
pub mod quantile;
pub mod random;
pub mod runtime;
pub mod select;
pub mod simd;
mod stages;
pub mod step;
mod tiling;
pub mod v1;
mod values;

pub use error::{Error, ErrorKind, Fault};
pub use values::Values;
