//! A tile's integers and their bytes: the number of stages, their codewords, the flips, and a lookup.

use rcc_entropy::{AdaptiveBit, AdaptiveChoice, Model, RangeDecoder, RangeEncoder};

use super::ties::{Lookup, Tolerance};
use crate::stages::{self, Finish, Share};
use crate::step::Context;
use crate::{Error, memory};

/// The numbers of stages that a tile may have.
pub(super) const STAGES: [usize; 12] = [0, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];

/// The elements that share a flag for whether any of them flips.
pub(super) const STRETCH: usize = 8192;

/// What gives a tile's bits back.
#[derive(Debug)]
pub(super) struct Code {
    /// Without stages, the bits before the flips are a shared draw from the prior.
    pub stages: Option<stages::Code>,
    /// Whether each bit is to be inverted.
    pub flips: Vec<bool>,
    /// The bits of the elements that are this near to a tie, unless the tolerance is 0.
    pub ties: Option<(Tolerance, Lookup)>,
}

/// The variances of `stages` stages. With k of them to go, a part 3 / (k + 2) of what remains is
/// spent, so the late ones, which settle the bits, are small.
pub(super) fn shares(stages: usize) -> Vec<Share> {
    let remaining = |k: usize| k * (k + 1) * (k + 2);
    let part = |units: usize| units as f64 / remaining(stages) as f64;
    let share = |k| Share {
        variance: part(remaining(k) - remaining(k - 1)),
        rest: part(remaining(k - 1)),
    };
    (1..=stages).rev().map(share).collect()
}

#[derive(Clone, Debug)]
pub(super) struct Models {
    stages: AdaptiveChoice<{ STAGES.len() }>,
    codewords: stages::Models,
    /// Of tiles without stages, and of the others.
    flips: [Flips; 2],
    /// That of the present step.
    pub tolerance: Tolerance,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            stages: AdaptiveChoice::new([8, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1], 8),
            codewords: stages::Models::default(),
            flips: [0, 7].map(|clean| Flips {
                any: AdaptiveBit::new(clean, 0),
                flip: AdaptiveBit::default(),
            }),
            tolerance: Tolerance::default(),
        }
    }
}

impl Models {
    pub fn write(&mut self, range: &mut RangeEncoder, code: &Code) {
        let count = code.stages.as_ref().map_or(0, |code| code.shares.len());
        let choice = STAGES.partition_point(|&stages| stages < count);
        self.stages.encode(range, choice);
        if let Some(code) = &code.stages {
            self.codewords.write(range, code);
        }
        self.flips[usize::from(count > 0)].write(range, &code.flips);
        if let Some((tolerance, lookup)) = &code.ties {
            lookup.write(range, tolerance.ties(code.flips.len()));
        }
    }

    pub fn read(
        &mut self,
        range: &mut RangeDecoder,
        elements: usize,
        context: Context,
    ) -> Result<Code, Error> {
        let count = STAGES[self.stages.decode(range)?];
        let read =
            || (self.codewords).read(range, shares(count), Finish::Faithful, elements, context);
        let stages = (count > 0).then(read).transpose()?;
        let flips = self.flips[usize::from(count > 0)].read(range, elements)?;
        let lookup =
            (!self.tolerance.is_zero()).then(|| Lookup::read(range, self.tolerance.ties(elements)));
        let ties = lookup.transpose()?.map(|lookup| (self.tolerance, lookup));
        Ok(Code {
            stages,
            flips,
            ties,
        })
    }
}

#[derive(Clone, Debug)]
struct Flips {
    any: AdaptiveBit,
    flip: AdaptiveBit,
}

impl Flips {
    fn write(&mut self, range: &mut RangeEncoder, flips: &[bool]) {
        for stretch in flips.chunks(STRETCH) {
            let any = stretch.iter().fold(false, |any, flip| any | flip);
            self.any.encode(range, any);
            if any {
                for &flip in stretch {
                    self.flip.encode(range, flip);
                }
            }
        }
    }

    fn read(&mut self, range: &mut RangeDecoder, elements: usize) -> Result<Vec<bool>, Error> {
        let mut flips = memory::filled(false, elements)?;
        for stretch in flips.chunks_mut(STRETCH) {
            if self.any.decode(range)? {
                for flip in stretch {
                    *flip = self.flip.decode(range)?;
                }
            }
        }
        Ok(flips)
    }
}
