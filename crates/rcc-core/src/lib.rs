//! The algorithms of reverse channel coding: distributions and a seed go in, integers come out,
//! and the same integers and seed give the sample back. This crate knows nothing of bytes; most
//! users want `rcc-codec`.

pub mod categorical;

pub mod distributions;

mod exponentials;

pub mod gaussian;

pub mod math;

pub mod random;

pub mod runtime;

pub mod select;

pub mod simd;
