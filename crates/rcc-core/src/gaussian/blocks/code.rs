//! The bytes of blocks: the size of each, and then its index.

use rcc_entropy::{Model, RangeDecoder, RangeEncoder, Uniform, Weighted};

use crate::step::Effort;
use crate::{Error, math, memory};

/// What gives a tile's sample back.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    /// Which shuffle orders the elements. Only a budget takes any but the first.
    pub shuffle: u64,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    /// How many elements it has.
    pub size: usize,
    /// Its candidate, from 0 and below 2^31.
    pub index: u32,
}

/// Enough size codes for the largest tile, and octaves for every index.
const SIZES: usize = 41;
const OCTAVES: usize = 31;

/// The sizes that a block but the last may have: 1, 2, 3, 4, 6, 8, 12, ... Its code costs fewer bits
/// than an exact size, by more than the looser packing loses.
pub(super) fn sizes() -> impl Iterator<Item = usize> {
    (0..SIZES as i32).map(|size_code| math::half_octaves(size_code + 1) as usize)
}

/// Odds that learn from each value about its neighbours too, since a short message has few values.
#[derive(Clone, Debug)]
struct Smooth<const N: usize>([u32; N]);

impl<const N: usize> Smooth<N> {
    fn learn(&mut self, value: usize, increments: [u32; 3]) {
        for (place, weight) in self.0.iter_mut().enumerate() {
            *weight += increments.get(place.abs_diff(value)).unwrap_or(&0);
        }
        if self.0.iter().sum::<u32>() > 1 << 16 {
            self.0 = self.0.map(|weight| weight.div_ceil(2));
        }
    }

    /// The odds of the values below `count`, and then of all the others together.
    fn up_to(&self, count: usize) -> [u32; N] {
        let mut weights = self.0;
        weights[count] = self.0[count..].iter().sum();
        weights
    }
}

/// A weight that is `top` at the middle, half that `width` away, and has long tails.
fn bump(top: u32, width: u32, distance: usize) -> u32 {
    let (square, distance) = (12 * width * width / 5, distance as u32);
    let spread = square + distance * distance;
    (top * square / spread * square / spread).max(1)
}

#[derive(Clone, Debug)]
pub(crate) struct Models {
    size_codes: Smooth<SIZES>,
    /// Of the blocks that are full, and of a tile's last. They start from the message's effort.
    octaves: Option<[Smooth<OCTAVES>; 2]>,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            size_codes: Smooth(std::array::from_fn(|size_code| {
                2 + bump(96, 2, size_code.abs_diff(5))
            })),
            octaves: None,
        }
    }
}

impl Models {
    pub fn write(&mut self, range: &mut RangeEncoder, code: &Code, effort: Effort) {
        let mut left: usize = code.blocks.iter().map(|block| block.size).sum();
        for block in &code.blocks {
            let (count, size_code) = (sizes_below(left), sizes_below(block.size));
            Weighted(&self.size_codes.up_to(count)[..=count]).encode(range, size_code);
            self.learn_size(size_code, count);
            left -= block.size;

            let (number, octaves) = (u64::from(block.index) + 1, self.octaves(effort, left));
            let octave = number.ilog2();
            Weighted(&octaves.0).encode(range, octave as usize);
            octaves.learn(octave as usize, OCTAVE_INCREMENTS);
            Uniform::bits(octave).encode(range, number - (1 << octave));
        }
    }

    pub fn read(
        &mut self,
        range: &mut RangeDecoder,
        elements: usize,
        effort: Effort,
    ) -> Result<Code, Error> {
        let (mut blocks, mut left) = (Vec::new(), elements);
        while left > 0 {
            let count = sizes_below(left);
            let size_code = Weighted(&self.size_codes.up_to(count)[..=count]).decode(range)?;
            self.learn_size(size_code, count);
            let size = sizes().nth(size_code).map_or(left, |size| size.min(left));
            left -= size;

            let octaves = self.octaves(effort, left);
            let octave = Weighted(&octaves.0).decode(range)?;
            octaves.learn(octave, OCTAVE_INCREMENTS);
            let index = (1 << octave) + Uniform::bits(octave as u32).decode(range)? as u32 - 1;
            memory::push(&mut blocks, Block { size, index })?;
        }
        Ok(Code { shuffle: 0, blocks })
    }

    /// A tile's last block might have been larger, so it counts for the likeliest size that holds it.
    fn learn_size(&mut self, size_code: usize, count: usize) {
        let larger = (count..SIZES)
            .rev()
            .max_by_key(|&size_code| self.size_codes.0[size_code]);
        self.size_codes.learn(
            larger.filter(|_| size_code == count).unwrap_or(size_code),
            SIZE_INCREMENTS,
        );
    }

    fn octaves(&mut self, effort: Effort, left: usize) -> &mut Smooth<OCTAVES> {
        let usual = effort.level() as usize + 5;
        let full = |octave: usize| bump(256, 4, octave.abs_diff(usual));
        let last = |octave: usize| {
            bump(128, 4, octave.saturating_sub(usual - 2)) << u32::from(octave == 0)
        };
        let start = || {
            [
                Smooth(std::array::from_fn(full)),
                Smooth(std::array::from_fn(last)),
            ]
        };
        &mut self.octaves.get_or_insert_with(start)[usize::from(left == 0)]
    }
}

const SIZE_INCREMENTS: [u32; 3] = [48, 24, 4];
const OCTAVE_INCREMENTS: [u32; 3] = [64, 24, 12];

fn sizes_below(size: usize) -> usize {
    sizes().take_while(|&allowed| allowed < size).count()
}
