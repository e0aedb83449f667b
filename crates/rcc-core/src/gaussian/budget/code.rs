//! The bytes of a step that fills its budget: the budget, and then a code of all the bits left.

use rcc_entropy::{AdaptiveBit, Model, RangeDecoder, RangeEncoder, Spent, Uniform, Weighted};

use crate::Error;
use crate::gaussian::Gaussian;
use crate::gaussian::blocks::{self, Block};
use crate::gaussian::padding::Live;
use crate::gaussian::tile::Body;
use crate::gaussian::tiles::LARGEST_TILE;
use crate::stages::{Finish, Schedule, Single};
use crate::step::{Context, Effort};

/// The odds of a budget's octave.
const OCTAVES: Weighted = Weighted(&[1, 1, 2, 8, 24, 16, 16, 12, 12, 8, 6, 4, 2, 1, 1]);
pub(super) const MOST_BITS: u64 = (1 << OCTAVES.0.len()) - 1;

#[derive(Clone, Debug, Default)]
pub(crate) struct Models {
    last: Option<u64>,
    is_same: AdaptiveBit,
    is_power: AdaptiveBit,
}

impl Models {
    /// Writes a budget from 1 to [`MOST_BITS`], and gives what is left of it since `start`, if any.
    pub fn write(&mut self, range: &mut RangeEncoder, bits: u64, start: Spent) -> Option<usize> {
        if let Some(last) = self.last {
            self.is_same.encode(range, last == bits);
        }
        if self.last.replace(bits) != Some(bits) {
            let octave = bits.ilog2();
            { OCTAVES }.encode(range, octave as usize);
            self.is_power.encode(range, bits.is_power_of_two());
            if !bits.is_power_of_two() {
                Uniform::bits(octave).encode(range, bits - (1 << octave));
            }
        }
        left(bits, start, range.spent())
    }

    pub fn read(&mut self, range: &mut RangeDecoder, start: Spent) -> Result<usize, Error> {
        let bits = match self.last {
            Some(last) if self.is_same.decode(range)? => last,
            _ => {
                let octave = { OCTAVES }.decode(range)? as u32;
                let rest = if self.is_power.decode(range)? {
                    0
                } else {
                    octave
                };
                (1 << octave) + Uniform::bits(rest).decode(range)?
            }
        };
        self.last = Some(bits);
        left(bits, start, range.spent()).ok_or(Error::CORRUPT)
    }
}

fn left(bits: u64, start: Spent, now: Spent) -> Option<usize> {
    let left = bits.saturating_sub(now.bits_since(start));
    (left > 0).then_some(left as usize)
}

/// How a picked step divides its bits and its elements.
pub(super) struct Division {
    /// The bits that tell which shuffle orders the elements.
    pub shuffle_bits: u32,
    pub sizes: Vec<usize>,
    pub widths: Vec<u32>,
}

impl Division {
    /// As few blocks as keep each index to the effort's width, all as equal as can be.
    pub fn new(length: usize, elements: usize, effort: Effort) -> Option<Self> {
        let widest = 12 + effort.level() as usize;
        let shuffle_bits = if length > widest + 4 { 4 } else { 0 };
        let length = length - shuffle_bits;
        let count = length.div_ceil(widest);
        let parts = |whole: usize| (0..count).map(move |block| (whole + block) / count);
        (count <= elements).then(|| Self {
            shuffle_bits: shuffle_bits as u32,
            sizes: parts(elements).collect(),
            widths: parts(length).map(|width| width as u32).collect(),
        })
    }

    pub fn write(&self, range: &mut RangeEncoder, code: &blocks::Code) {
        Uniform::bits(self.shuffle_bits).encode(range, code.shuffle);
        for (block, &width) in code.blocks.iter().zip(&self.widths) {
            Uniform::bits(width).encode(range, block.index.into());
        }
    }

    fn read(&self, range: &mut RangeDecoder) -> Result<blocks::Code, Error> {
        let shuffle = Uniform::bits(self.shuffle_bits).decode(range)?;
        let blocks = self.sizes.iter().zip(&self.widths).map(|(&size, &width)| {
            let index = Uniform::bits(width).decode(range)? as u32;
            Ok(Block { size, index })
        });
        let blocks = blocks.collect::<Result<_, Error>>()?;
        Ok(blocks::Code { shuffle, blocks })
    }
}

/// How many elements a filled or picked step sends.
pub(in crate::gaussian) fn live(prior: Gaussian, elements: usize) -> Result<usize, Error> {
    Error::unless(elements <= LARGEST_TILE)?;
    let live = Live::of(prior, 0..elements)?.count;
    Error::unless(live > 0).map(|()| live)
}

pub(in crate::gaussian) fn read_filled(
    range: &mut RangeDecoder,
    length: usize,
    elements: usize,
    context: Context,
) -> Result<Body, Error> {
    let stage = Single::new(length, elements, context.effort).ok_or(Error::CORRUPT)?;
    let code = stage.read(range, context)?;
    Ok(Body::Trellis(Schedule::default(), Finish::Lossy, code))
}

pub(in crate::gaussian) fn read_picked(
    range: &mut RangeDecoder,
    length: usize,
    elements: usize,
    context: Context,
) -> Result<Body, Error> {
    let division = Division::new(length, elements, context.effort).ok_or(Error::CORRUPT)?;
    division.read(range).map(Body::Blocks)
}
