//! A piece's lattice, and the codebook that follows from its aim.

use std::f64::consts::LOG2_E;

use super::matrix::RUN;
use crate::lattice::Lattice;
use crate::random::{Key, Purpose};
use crate::stages::codebook::Codebook;
use crate::step::Effort;

/// ε, the part of a closed piece's variance that is left to its closing, if it has a codeword.
pub(super) const CLOSING: f64 = 1.0 / 64.0;
/// The most bits that a path is expected to have, however far its aim.
const LONGEST: f64 = 8192.0;

/// Which piece of a tile this is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub key: Key,
    pub is_closed: bool,
}

impl Place {
    pub fn new(tile: Key, stage: usize, piece: usize, is_closed: bool) -> Self {
        let key = tile.block((stage as u64) << 32 | piece as u64);
        Self { key, is_closed }
    }

    /// The ε of a piece that has a codeword.
    pub fn closing(self) -> f64 {
        if self.is_closed { CLOSING } else { 0.0 }
    }

    /// Rounding to it adds all the variance along the mean but the closing's, which is ε / 2.
    pub fn lattice(self) -> Lattice {
        let mut stream = self.key.stream(Purpose::Along);
        let deviation = (1.0 - self.closing() / 2.0).sqrt();
        Lattice::new(
            deviation,
            stream.normal(),
            [(); 2].map(|()| stream.uniform()),
        )
    }
}

/// The columns that each bit of a path governs. Signs follow a normal law the better, the more
/// there are.
pub(super) fn section(effort: Effort) -> usize {
    4 + 2 * effort.level() as usize
}

/// The bits of a path for each nat that it delivers.
pub(super) fn bits_per_nat(effort: Effort) -> f64 {
    let (states, section) = (f64::from(state_bits(effort)), section(effort) as f64);
    LOG2_E * (1.0 + 0.75 / section) * (1.0 + 0.66 / (states - 1.4))
}

fn state_bits(effort: Effort) -> u32 {
    Codebook::state_bits(effort, 2)
}

/// The code of one piece.
#[derive(Clone, Copy, Debug)]
pub(super) struct Book {
    pub codebook: Codebook,
    /// How far along the mean its codeword should lie.
    pub distance: f64,
    /// The length at which a path usually gets there, and how much that varies.
    pub length: f64,
    pub spread: f64,
}

impl Book {
    /// An open piece's path fills its code. That of a closed one ends where it meets the aim.
    pub fn new(place: Place, aim: f64, effort: Effort) -> Self {
        let (section, state_bits) = (section(effort), state_bits(effort));
        let distance = aim / (1.0 - place.closing()).sqrt();
        let length = (distance * distance / 2.0 * bits_per_nat(effort) + 2.0).min(LONGEST);
        let spread = 1.0 + (length / section as f64).sqrt();
        let room = if place.is_closed {
            4.0 + 3.0 * spread
        } else {
            0.0
        };
        let capacity = (length + room) as usize;
        let codebook = Codebook {
            state_bits,
            capacity,
            size: (capacity * section).next_multiple_of(RUN),
            lead: (length as usize).min(state_bits as usize / 2),
            rounds: 0,
            width: (section as u64) << 16,
        };
        Self {
            codebook,
            distance,
            length,
            spread,
        }
    }
}
