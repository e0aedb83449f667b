//! One vector of bits, in tiles.

use rcc_entropy::{AdaptiveChoice, Model, RangeDecoder, RangeEncoder};

use super::ties::ToleranceModel;
use super::{code, divergence, rebuild, search};
use crate::step::Context;
use crate::tiling::{self, Sizes, Tile, Tiling};
use crate::{Error, Values};

/// The overhead of a tile grows as the root of its KL.
const SIZES: Sizes = Sizes {
    usual: 1 << 17,
    most_doublings: 3,
    enough_bits: 1024.0,
};

/// The entropy models of vectors of bits.
#[derive(Clone, Debug)]
pub struct Models {
    doublings: AdaptiveChoice<{ SIZES.most_doublings + 1 }>,
    tolerance: ToleranceModel,
    tile: code::Models,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            doublings: AdaptiveChoice::new([1; _], 4),
            tolerance: ToleranceModel::default(),
            tile: code::Models::default(),
        }
    }
}

impl Models {
    /// States the most that a decoder's probabilities may differ in the vectors that follow.
    /// Without this call they have no tolerance.
    pub(crate) fn write_tolerance(&mut self, range: &mut RangeEncoder, change: f64) {
        self.tile.tolerance = self.tolerance.write(range, change);
    }

    pub(crate) fn read_tolerance(
        &mut self,
        range: &mut RangeDecoder,
        version: u8,
    ) -> Result<(), Error> {
        if version > 2 {
            self.tile.tolerance = self.tolerance.read(range)?;
        }
        Ok(())
    }
}

/// Tiles that have been read and found valid.
#[derive(Debug)]
pub struct Waiting(tiling::Waiting<code::Models, code::Code>);

/// One vector of bits. A step may send several, each with randomness of its own.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    number: u32,
    context: Context<'a>,
    may_steer: bool,
}

impl<'a> Pass<'a> {
    pub fn new(number: u32, context: Context<'a>) -> Self {
        Self {
            number,
            context,
            may_steer: true,
        }
    }

    /// Without steering the bits go one by one, which is exact.
    pub fn steering(self, may_steer: bool) -> Self {
        Self { may_steer, ..self }
    }

    fn tiling(self, elements: usize, doublings: usize) -> Tiling {
        Tiling {
            first: u64::from(self.number) << 32,
            ..Tiling::new(elements, SIZES.usual << doublings)
        }
    }

    /// The KL of a valid target and prior.
    pub fn kl_bits(self, pair: [Values; 2], elements: usize) -> Result<f64, Error> {
        divergence::kl_bits(pair, elements, self.context.runtime)
    }

    /// About how many bits [`Self::encode`] would need, with steering.
    pub fn estimate(self, pair: [Values; 2], kl_bits: f64, elements: usize) -> f64 {
        let size = SIZES.usual << SIZES.doublings(elements, kl_bits);
        let tile = |start| {
            search::Plan::bits(
                pair.map(|values| values.after(start)),
                size.min(elements - start),
                self.context,
            )
        };
        (0..elements).step_by(size).map(tile).sum()
    }

    /// Draws the `sample` of a valid target and prior, and writes its code.
    pub fn encode(
        self,
        pair: [Values; 2],
        kl_bits: f64,
        models: &mut Models,
        range: &mut RangeEncoder,
        sample: &mut [bool],
    ) -> Result<(), Error> {
        let doublings = SIZES.doublings(sample.len(), kl_bits);
        if sample.len() > SIZES.usual {
            models.doublings.encode(range, doublings);
        }
        let tolerance = models.tile.tolerance;
        self.tiling(sample.len(), doublings).encode(
            self.context,
            sample,
            |tile, sample| {
                let pair = pair.map(|values| values.after(tile.start));
                search::encode(pair, tolerance, self.may_steer, tile.context, sample)
            },
            |_, code| models.tile.write(range, &code),
        )
    }

    /// Reads the whole code, and refuses one that [`Self::rebuild`] could not take.
    pub fn read(
        self,
        elements: usize,
        models: &mut Models,
        range: &mut RangeDecoder,
    ) -> Result<Waiting, Error> {
        let doublings = (elements > SIZES.usual).then(|| models.doublings.decode(range));
        let tiling = self.tiling(elements, doublings.unwrap_or(Ok(0))?);
        (tiling.read(self.context, &mut models.tile, range, read)).map(Waiting)
    }

    pub fn rebuild(
        self,
        Waiting(tiles): Waiting,
        prior: Values,
        range: &RangeDecoder,
        sample: &mut [bool],
    ) -> Result<(), Error> {
        tiles.rebuild(self.context, range, sample, read, |code, tile, sample| {
            rebuild::rebuild(&code, prior.after(tile.start), tile.context, sample)
        })
    }
}

fn read(
    models: &mut code::Models,
    range: &mut RangeDecoder,
    tile: Tile,
) -> Result<code::Code, Error> {
    models.read(range, tile.elements, tile.context)
}
