//! Blocks: the Poisson functional representation on a few elements at a time, for small steps.
//!
//! The elements are shuffled and cut into blocks. Each block has shared candidates from the prior,
//! with the arrival times t of a Poisson process, and sends the index of the one with the least
//! t / r, where r = q / p. That one is a draw from q. `docs/methods/blocks.md` bounds what is
//! lost by ending the search.

mod code;
mod rebuild;
mod search;

pub(super) use code::{Block, Code, Models};
pub(super) use rebuild::rebuild;
pub(super) use search::{Plan, encode, pick, sharp_count};
