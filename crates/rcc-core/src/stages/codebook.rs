//! The codebook of a stage: a binary convolutional code laid over the rotated coordinates.
//!
//! A path's first `lead` bits are its start state. Each further bit enters the state and governs
//! one section of coordinates. The end state governs an ending, as wide as `lead` sections, so that
//! the last bits count as much as the others. A path may stop after any bit, and the codeword is
//! zero beyond its sections: one search therefore tries every length.

use std::f64::consts::LN_2;
use std::ops::Range;

use crate::step::Effort;

/// The bits of a path, oldest first, from the low end of each word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    /// How many bits there are.
    pub length: usize,
    /// `length.div_ceil(32)` words, zero beyond the last bit.
    pub words: Vec<u32>,
}

impl Path {
    fn bit(&self, at: usize) -> u32 {
        self.words[at / 32] >> (at % 32) & 1
    }
}

/// The fewest coordinates of a code. Fewer would leave the rotation visibly uneven.
pub fn coordinates(elements: usize) -> usize {
    elements.next_power_of_two().max(512)
}

/// The shape of one code.
#[derive(Clone, Copy, Debug)]
pub struct Codebook {
    /// K: the code has 2^K states.
    pub state_bits: u32,
    /// The most bits of a path.
    pub capacity: usize,
    /// The coordinates, padding included: a power of two.
    pub size: usize,
    /// The bits of a start state, and the fewest of a path.
    pub lead: usize,
    /// The rounds of its rotation.
    pub rounds: usize,
    /// The coordinates of a section, in units of 2^-16.
    pub width: u64,
}

impl Codebook {
    /// K, for an effort whose states are doubled `extra` times. A window must fit 16 bits.
    pub fn state_bits(effort: Effort, extra: u32) -> u32 {
        (5 + effort.level() + extra).min(15)
    }

    /// The most bits of a path.
    pub fn longest(elements: usize) -> usize {
        coordinates(elements).max(8192)
    }

    /// The code that a path of `length` bits fills, unless that is beyond any need.
    pub fn of_length(length: usize, elements: usize, state_bits: u32) -> Option<Self> {
        (1..=Self::longest(elements)).contains(&length).then(|| {
            // Two signs cannot follow a normal law at much over a third of a bit a coordinate.
            let size = coordinates(elements).max((length * 5 / 2).next_power_of_two());
            Self {
                state_bits,
                capacity: length,
                size,
                lead: length.min(state_bits as usize / 2),
                rounds: Self::rounds(size, length < 64),
                width: ((size as u64) << 16) / length as u64,
            }
        })
    }

    /// A codeword with few sections, or with zeros at its end, has a pattern that three rounds of
    /// rotation leave visible in the sample's squares. A round hides the less, the smaller the code.
    pub fn rounds(size: usize, has_pattern: bool) -> usize {
        3 + usize::from(has_pattern) + if size <= 1024 { 2 } else { 0 }
    }

    /// The square of the deviations that a path of `length` bits usually moves a sample.
    pub fn reach(self, length: usize) -> f64 {
        let linear = 2.0 * LN_2 * length as f64 / (1.0 + 0.8 / f64::from(self.state_bits));
        linear * (1.0 + linear / (2 * self.size) as f64)
    }

    /// The coordinates that a path of `length` bits covers.
    #[inline(always)]
    pub fn covered(self, length: usize) -> usize {
        ((length as u64 * self.width) >> 16) as usize
    }

    /// The norm, after the rotation, of a vector whose squares add up to `energy`.
    pub fn rotated(self, energy: f64) -> f64 {
        let size = self.size as f64;
        size * ((4..=self.rounds).fold(size, |power, _| power * size) * energy).sqrt()
    }

    /// The coordinates that the end state governs.
    pub fn ending(self) -> Range<usize> {
        0..self.covered(self.lead)
    }

    /// Writes the codeword of `path` into `word`. `windows` is scratch space.
    ///
    /// A coordinate is negative if the newest bit, the oldest, and those between them under the
    /// coordinate's mask have odd parity. In the ending, the newest bit is 0.
    ///
    /// The mask also sets the magnitude, within 1/128 of 1. Hadamard transforms of bare signs would
    /// leave the sample on a lattice some 0.003 wide, with ties and exact zeros.
    #[inline(always)]
    pub fn spell(self, path: &Path, masks: &[u16], windows: &mut [u16], word: &mut [f32]) {
        let mut window = (0..self.lead).fold(0u16, |sum, at| sum << 1 | path.bit(at) as u16);
        let mut start = self.ending().end;
        for at in self.lead..path.length {
            let end = self.covered(at + 1);
            window = window << 1 | path.bit(at) as u16;
            // Runs of one length are quicker, and the next section overwrites what is too much.
            for start in (start..end).step_by(32) {
                match windows[start..].first_chunk_mut() {
                    Some(run) => *run = [window; 32],
                    None => windows[start..].fill(window),
                }
            }
            start = end;
        }
        windows[self.ending()].fill(window << 1);
        let oldest = 1 << self.state_bits;
        let (used, unused) = word.split_at_mut(start);
        for ((value, window), &mask) in used.iter_mut().zip(windows).zip(masks) {
            let mut parity = *window & (oldest | mask << 1 & (oldest - 1) | 1);
            for shift in [8, 4, 2, 1] {
                parity ^= parity >> shift;
            }
            let magnitude = f32::from_bits(1f32.to_bits() | u32::from(mask) << 1) - 1.0 / 128.0;
            *value = f32::from_bits(magnitude.to_bits() | u32::from(parity) << 31);
        }
        unused.fill(0.0);
    }
}
