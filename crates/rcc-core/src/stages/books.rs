//! Which codebook a stage has. It follows from how far the stage moves the sample along its mean.

use std::f64::consts::LOG2_E;

use super::codebook::{Codebook, coordinates};
use super::radius::Radius;
use crate::step::Effort;
use crate::{cost, math};

/// A best stage states its distance along the mean in units of so many deviations. That rounding
/// costs a sixth of a nat.
pub(super) const SPACING: f64 = 2.0;
/// A path that moves a sample x deviations has about this many bits for each unit of x².
const BITS_PER_SQUARE: f64 = 0.75;

/// The codebooks of one tile's stages.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Books {
    elements: usize,
    /// The bits of a path whose search, at the states of the effort, takes about as long as the
    /// rotations around it.
    quick: usize,
    effort: Effort,
}

/// The law of the length at which a path first reaches its aim.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Length {
    pub mean: f64,
    pub spread: f64,
}

/// The bits that a planner should expect of a path that moves one of `stages` stages by `along`.
pub(crate) fn path_bits(along: f64, stages: usize, elements: usize, effort: Effort) -> f64 {
    Books::new(elements, stages, effort).expected_bits(along)
}

impl Books {
    pub fn new(elements: usize, stages: usize, effort: Effort) -> Self {
        Self {
            elements,
            quick: 512 / stages + coordinates(elements) / 24,
            effort,
        }
    }

    /// K. A shorter path gets up to 32 times the states of its effort.
    fn state_bits(self, along: f64) -> u32 {
        let bits = (BITS_PER_SQUARE * along * along) as usize;
        let extra = (1..=5).filter(|extra| bits <= self.quick >> extra).count();
        Codebook::state_bits(self.effort, extra as u32)
    }

    /// The format's forecast of a path's bits, if the sample's square is `across` in all other
    /// directions. It is [`cost::path_bits`], with the constants that version 2 froze.
    fn bits_against(self, along: f64, across: f64) -> f64 {
        let size = coordinates(self.elements) as f64;
        let ideal = size / 2.0 * LOG2_E * math::ln(1.0 + along * along / across);
        ideal * (1.0 + 0.66 / (f64::from(self.state_bits(along)) - 1.4)) + 2.0
    }

    fn expected_bits(self, along: f64) -> f64 {
        cost::path_bits(along, coordinates(self.elements), self.state_bits(along))
    }

    /// The distance whose length best suits a stage that is to move by `along`.
    pub fn distance(self, along: f64, draw: f64) -> usize {
        let along = (self.expected_bits(along.max(0.0)) / BITS_PER_SQUARE).sqrt();
        ((along - draw) / SPACING).round() as usize
    }

    /// The code of a best stage. Its path has two bits or more, so that a decoder's work is in
    /// proportion to the bits that it reads.
    pub fn of_distance(self, distance: usize, draw: f64) -> Option<Codebook> {
        let along = (SPACING * distance as f64 + draw).max(0.0);
        let length = (BITS_PER_SQUARE * along * along).max(2.0) as usize;
        Codebook::of_length(length, self.elements, self.state_bits(along))
    }

    /// The code of an aimed stage, and the length that its path is likely to have. Each unit of
    /// `slack` doubles the room for a longer one.
    pub fn aimed(self, along: f64, radius: &Radius, slack: u64) -> Option<(Codebook, Length)> {
        let across = radius.across(coordinates(self.elements));
        let length = Length {
            mean: self.bits_against(along, across) - 0.5,
            spread: 1.25 + along.abs() / 10.0 + along * along / 1536.0,
        };
        let room = (6.0 + 3.0 * length.spread) * math::pow2(slack.min(64) as i32);
        let capacity = (length.mean + room).min(1e9) as usize;
        let book = Codebook::of_length(capacity, self.elements, self.state_bits(along))?;
        let rounds = Codebook::rounds(book.size, true);
        Some((Codebook { rounds, ..book }, length))
    }
}
