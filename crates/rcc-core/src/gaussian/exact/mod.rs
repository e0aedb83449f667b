//! The method `exact`: stages whose law does not rest on the search.
//!
//! A stage's elements are cut into *pieces*. A piece's sample is Gc, for a shared matrix G of
//! standard normals and a unit codeword c. The encoder picks c from Gᵀu alone, where u is the
//! direction of the piece's mean. Across u the sample is therefore just standard normal.
//!
//! Along u it is to lie at the piece's *aim*, a normal draw. An *open* piece leaves what it misses
//! to the next stage. The pieces of the last stage are *closed*: a few more shared vectors, chosen by
//! rejection, make up for the miss. `docs/methods/exact-proof.md` has the proof.

mod book;
mod code;
mod matrix;
mod normal;
mod rebuild;
mod search;

pub(crate) use code::{Code, Models};
pub(super) use rebuild::rebuild;
pub(super) use search::{encode, estimate, planning};
