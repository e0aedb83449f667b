//! The levels of a step, and their bytes.

use rcc_entropy::{AdaptiveChoice, AdaptiveInteger, Model, RangeDecoder, RangeEncoder};

use super::MAX_LEVELS;
use crate::Error;
use crate::bernoulli::{self, Pass, Waiting};
use crate::step::Context;

/// What comes next in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Next {
    /// A level that is a vector of bits, as a Bernoulli step sends one.
    Vector,
    /// A level that is a shared candidate, other than the first.
    Picked,
    /// A level that is the first candidate.
    First,
    /// No more levels.
    End,
}

/// What gives the digits of one level back.
#[derive(Debug)]
pub enum Level {
    Vector(Box<Waiting>),
    Candidate(u32),
}

#[derive(Clone, Debug)]
pub(super) struct Models {
    /// One for each kind of the level before. The first level counts as if it followed a vector.
    next: [AdaptiveChoice<4>; 3],
    index: AdaptiveInteger,
    pub vector: bernoulli::Models,
}

impl Default for Models {
    fn default() -> Self {
        let weights = [[18, 3, 2, 1], [3, 8, 8, 1], [1, 2, 26, 3]];
        Self {
            next: weights.map(|weights| AdaptiveChoice::new(weights, 2)),
            index: AdaptiveInteger::default(),
            vector: bernoulli::Models::default(),
        }
    }
}

impl Models {
    /// Writes what follows the `last` level, and makes that the last.
    pub fn write_next(&mut self, range: &mut RangeEncoder, last: &mut Next, next: Next) {
        self.next[*last as usize].encode(range, next as usize);
        *last = next;
    }

    /// Writes a level that is the candidate `index`.
    pub fn write_candidate(&mut self, range: &mut RangeEncoder, last: &mut Next, index: u32) {
        self.write_next(
            range,
            last,
            if index > 0 { Next::Picked } else { Next::First },
        );
        if index > 0 {
            self.index.encode(range, u64::from(index - 1));
        }
    }

    /// Reads all levels.
    pub fn read(
        &mut self,
        range: &mut RangeDecoder,
        elements: usize,
        context: Context,
    ) -> Result<Vec<Level>, Error> {
        let (mut levels, mut last) = (Vec::new(), Next::Vector);
        loop {
            let number = levels.len() as u32;
            last = [Next::Vector, Next::Picked, Next::First, Next::End]
                [self.next[last as usize].decode(range)?];
            Error::unless(last == Next::End || number < MAX_LEVELS)?;
            levels.push(match last {
                Next::Vector => {
                    let pass = Pass::new(number, context);
                    Level::Vector(Box::new(pass.read(elements, &mut self.vector, range)?))
                }
                Next::Picked => {
                    let index = self.index.decode(range)?;
                    Error::unless(index < 1 << 16)?;
                    Level::Candidate(index as u32 + 1)
                }
                Next::First => Level::Candidate(0),
                Next::End => return Error::unless(number > 0).map(|()| levels),
            });
        }
    }
}
