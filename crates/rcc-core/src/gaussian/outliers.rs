//! The few elements of a tile that go by dithering, whatever sends the others.

use rcc_entropy::{AdaptiveInteger, Model, RangeDecoder, RangeEncoder, Rare};

use super::{Target, dither};
use crate::step::Context;
use crate::{Error, cost, memory};

/// Values that replace some of a tile's.
#[derive(Default)]
pub(crate) struct Outliers {
    /// Rising positions in the tile.
    positions: Vec<usize>,
    dither: dither::Code,
}

impl Outliers {
    /// Draws the elements at `positions`, and has `rest` send the others. To it an outlier looks like
    /// the prior, which costs nothing.
    pub(super) fn encode<T>(
        target: Target,
        positions: Vec<usize>,
        context: Context,
        rest: impl FnOnce(Target) -> Result<T, Error>,
    ) -> Result<(Self, T), Error> {
        if positions.is_empty() {
            return Ok((Self::default(), rest(target)?));
        }
        let (mut shift, mut scale) = (memory::copied(target.shift)?, memory::copied(target.scale)?);
        let take = |values: &mut [f64], idle| {
            memory::collect(
                positions
                    .iter()
                    .map(|&i| std::mem::replace(&mut values[i], idle)),
            )
        };
        let taken = [take(&mut shift, 0.0)?, take(&mut scale, 1.0)?];
        let dither = dither::encode(Target::of(&taken), context)?;
        Ok((
            Self { positions, dither },
            rest(Target::of(&[shift, scale]))?,
        ))
    }

    pub(super) fn place(&self, sample: &mut [f64]) {
        for (value, &position) in self.dither.values().zip(&self.positions) {
            sample[position] = value;
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Models {
    count: Rare<AdaptiveInteger>,
    gaps: AdaptiveInteger,
}

impl Models {
    pub fn write(
        &mut self,
        range: &mut RangeEncoder,
        dither: &mut dither::Models,
        outliers: &Outliers,
    ) {
        self.count.encode(range, outliers.positions.len() as u64);
        let mut next = 0;
        for &position in &outliers.positions {
            self.gaps.encode(range, (position - next) as u64);
            next = position + 1;
        }
        if !outliers.positions.is_empty() {
            dither.write(range, &outliers.dither);
        }
    }

    pub fn read(
        &mut self,
        range: &mut RangeDecoder,
        elements: usize,
        read_dither: impl FnOnce(&mut RangeDecoder, usize) -> Result<dither::Code, Error>,
    ) -> Result<Outliers, Error> {
        let (mut outliers, mut next) = (Outliers::default(), 0);
        for _ in 0..self.count.decode(range)? {
            let gap = self.gaps.decode(range)?;
            Error::unless(gap < (elements - next) as u64)?;
            memory::push(&mut outliers.positions, next + gap as usize)?;
            next += gap as usize + 1;
        }
        if !outliers.positions.is_empty() {
            outliers.dither = read_dither(range, outliers.positions.len())?;
        }
        Ok(outliers)
    }
}

/// What a plan's outliers are expected to cost.
#[derive(Default)]
pub(super) struct Tally {
    pub count: f64,
    cell_bits: f64,
}

impl Tally {
    pub fn add(&mut self, count: f64, shift_square: f64, variance: f64) {
        self.count += count;
        self.cell_bits += count * libm::log2(1.0 + shift_square / variance) / 2.0;
    }

    /// Each takes its position too.
    pub fn bits(&self, elements: f64) -> f64 {
        let positions = self.count * libm::log2(elements / self.count.max(1.0));
        self.cell_bits + positions + cost::OUTLIERS.of(self.count)
    }
}
