//! Ordered random coding in blocks, with hybrid coding for outliers. The sample is approximate.
//!
//! The elements are shuffled and cut into blocks, each holding as much KL as its candidates can
//! serve, and each block sends the index of one candidate. An element that is too sharp, too wide
//! or too far out for that is an outlier: its block ignores it, and hybrid coding overwrites it.

mod code;
mod rebuild;
mod search;

pub(crate) use code::{Code, read, write};
pub(super) use rebuild::rebuild;
pub(super) use search::encode;
pub use search::kernel;

use crate::memory::{self, OutOfMemory};

/// Fails unless the working memory of a tile can be had. That is many small vectors, and at most
/// 8 MB, since these tiles never double.
fn reserve(elements: usize) -> Result<(), OutOfMemory> {
    memory::check(256 * elements)
}
