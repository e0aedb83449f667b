//! From the digits to the sample.

use rcc_entropy::RangeDecoder;

use super::code::Level;
use super::prior::QUANTILE;
use super::{Prior, refusal};
use crate::bernoulli::Pass;
use crate::random::{Draws, Key, Purpose};
use crate::simd::dispatch;
use crate::step::Context;
use crate::{Error, math, memory};

/// The elements that one word of a candidate serves.
pub(super) const WORD: usize = 32;

/// The digits so far. They put each element in a *cell*, which has 2^-levels of the prior's mass.
pub(super) struct Digits {
    /// The [place](super::prior) of each cell's outer end.
    pub places: Vec<f64>,
    pub levels: u32,
}

impl Digits {
    pub fn new(elements: usize) -> Result<Self, Error> {
        Ok(Self {
            places: memory::filled(0.0, elements)?,
            levels: 0,
        })
    }

    /// The prior's mass in half a cell.
    pub fn half(&self) -> f64 {
        math::pow2(-1 - self.levels as i32)
    }

    /// The randomness of the level that comes next.
    pub fn key(&self, context: Context) -> Key {
        context.key.tile(u64::from(self.levels) << 32)
    }

    /// Adds a level. A one picks the upper tail in the first, and the cell's inner half in the others.
    pub fn push(&mut self, bits: &[bool]) {
        let half = self.half();
        for (place, &bit) in self.places.iter_mut().zip(bits) {
            *place = match self.levels {
                0 => [0.0, -0.0][usize::from(bit)],
                _ => (place.abs() + f64::from(bit) * half).copysign(*place),
            };
        }
        self.levels += 1;
    }

    /// Writes the digits that a candidate has for the next level.
    pub fn candidate(&self, index: u32, context: Context, bits: &mut [bool]) {
        let mut shared = self.key(context).stream(Purpose::Candidates);
        shared.skip(u64::from(index) * bits.len().div_ceil(WORD) as u64);
        for bits in bits.chunks_mut(WORD) {
            let word = shared.word();
            for (i, bit) in bits.iter_mut().enumerate() {
                *bit = word >> i & 1 == 1;
            }
        }
    }

    /// Writes a shared draw from the prior within each cell.
    pub fn fill(mut self, prior: Prior, context: Context, sample: &mut [f64]) -> Result<(), Error> {
        let (mut values, width) = (memory::filled(0.0, sample.len())?, 2.0 * self.half());
        let mut shared = Draws::new(self.key(context), Purpose::Candidates);
        dispatch!(context.runtime.tier, shared.uniforms(&mut values));
        for (place, uniform) in self.places.iter_mut().zip(&values) {
            *place = (place.abs() + uniform * width).copysign(*place);
        }
        prior.values(&mut self.places, &mut values)?;
        if let Some(i) = values.iter().position(|value| value.is_infinite()) {
            return Err(refusal(QUANTILE, i, "gives an infinite sample"));
        }
        sample.copy_from_slice(&values);
        Ok(context.runtime.progress.advance(sample.len())?)
    }
}

/// Writes the sample of some levels.
pub(super) fn rebuild(
    levels: Vec<Level>,
    prior: Prior,
    context: Context,
    range: &RangeDecoder,
    sample: &mut [f64],
) -> Result<(), Error> {
    let (mut digits, mut bits) = (
        Digits::new(sample.len())?,
        memory::filled(false, sample.len())?,
    );
    for level in levels {
        context.runtime.progress.check()?;
        match level {
            Level::Vector(code) => {
                Pass::new(digits.levels, context).rebuild(*code, 0.5.into(), range, &mut bits)?;
                // Each element counts once.
                context.runtime.progress.undo(bits.len());
            }
            Level::Candidate(index) => digits.candidate(index, context, &mut bits),
        }
        digits.push(&bits);
    }
    digits.fill(prior, context, sample)
}
