//! A Gaussian step in tiles, each of which is whitened and then sent by a method of its own.

use std::ops::Range;

use rcc_entropy::{AdaptiveInteger, Model, RangeDecoder, RangeEncoder};

use super::basis::{self, Basis};
use super::padding::Live;
use super::weaken::Weakening;
use super::whiten::{colour, whiten};
use super::{Gaussian, Method, Target, tile};
use crate::Error;
use crate::simd::dispatch;
use crate::stages::Finish;
use crate::step::Context;
use crate::tiling::{Sizes, Tile, Tiling, Waiting};

/// The buffers of a usual tile fit the second-level cache. A tile has some 15 bits of overhead.
pub(super) const SIZES: Sizes = Sizes {
    usual: 1 << 15,
    most_doublings: 5,
    enough_bits: 256.0,
};
pub(super) const LARGEST_TILE: usize = SIZES.usual << SIZES.most_doublings;

#[derive(Clone, Debug, Default)]
pub(super) struct Models {
    doublings: AdaptiveInteger,
    tile: tile::Models,
}

impl Models {
    /// There is no code for a tile without live elements.
    fn read(
        &mut self,
        range: &mut RangeDecoder,
        prior: Gaussian,
        tile: Tile,
    ) -> Result<Option<tile::Code>, Error> {
        let live = Live::of(prior, tile.part())?.count;
        let read = || self.tile.read(range, live, tile.context);
        (live > 0).then(read).transpose()
    }
}

/// A step that has been read.
pub struct Code(Waiting<Models, Option<tile::Code>>);

impl Code {
    /// A step of one tile.
    pub(super) fn whole(elements: usize, code: tile::Code) -> Self {
        Self(Waiting::whole(elements, Some(code)))
    }
}

/// A valid target, to be sent tile by tile.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub target: Gaussian<'a>,
    pub prior: Gaussian<'a>,
    pub elements: usize,
    pub method: Method,
    /// What the target's deviations lie along, if not the elements.
    pub basis: Option<Basis<'a>>,
    /// What is sent in the target's place. Only a budget weakens it.
    pub weakening: Weakening,
    /// The KL of that.
    pub kl_bits: f64,
}

impl<'a> Source<'a> {
    pub fn new(
        target: Gaussian<'a>,
        prior: Gaussian<'a>,
        elements: usize,
        method: Method,
        kl_bits: f64,
    ) -> Self {
        Self {
            target,
            prior,
            elements,
            method,
            basis: None,
            weakening: Weakening::NONE,
            kl_bits,
        }
    }

    /// The live elements of a part, and their shifts and scales.
    pub fn whitened(
        self,
        part: Range<usize>,
        context: Context,
    ) -> Result<(Live, [Vec<f64>; 2]), Error> {
        let live = Live::of(self.prior, part.clone())?;
        let mut arrays = dispatch!(context.runtime.tier, whiten(self.target, self.prior, part))?;
        arrays.iter_mut().for_each(|values| live.squeeze(values));
        if self.weakening.weight < 1.0 {
            self.weakening.apply(&mut arrays);
        }
        Ok((live, arrays))
    }

    fn doublings(self) -> usize {
        match self.method {
            // No vector may lie in two tiles.
            _ if self.basis.is_some_and(|it| !it.size().is_power_of_two()) => {
                SIZES.doublings(self.elements, 0.0)
            }
            Method::Orc => 0,
            _ => SIZES.doublings(self.elements, self.kl_bits),
        }
    }

    fn tiling(self) -> Tiling {
        Tiling::new(self.elements, SIZES.usual << self.doublings())
    }

    pub fn encode(
        self,
        finish: Finish,
        context: Context,
        models: &mut Models,
        range: &mut RangeEncoder,
        sample: &mut [f64],
    ) -> Result<(), Error> {
        if self.elements > SIZES.usual {
            models.doublings.encode(range, self.doublings() as u64);
        }
        let search = |tile: Tile, sample: &mut [f64]| {
            let (live, arrays) = self.whitened(tile.part(), context)?;
            let (target, values) = (Target::of(&arrays), &mut sample[..live.count]);
            let encode = || match self.basis {
                Some(basis) => basis::encode(target, basis, self.method, tile, values),
                None => tile::encode(target, self.method, finish, tile.context, values),
            };
            let code = (live.count > 0).then(encode).transpose()?;
            complete(&live, self.prior, tile.start, context, sample);
            if self.method == Method::Orc {
                // The slow method has counted its elements as it went.
                context.runtime.progress.undo(live.count);
            }
            Ok(code.map(|code| (code, live.count)))
        };
        self.tiling().encode(context, sample, search, |tile, code| {
            if let Some((code, live)) = code {
                models.tile.write(range, &code, live, tile.context);
            }
        })
    }

    /// About how many bits [`Self::encode`] would need.
    pub fn estimate(self, context: Context) -> Result<f64, Error> {
        let sizes = context
            .runtime
            .try_map(self.tiling().tiles(context), |tile| {
                let (live, arrays) = self.whitened(tile.part(), context)?;
                let estimate = || tile::estimate(Target::of(&arrays), self.method, tile.context);
                (live.count > 0).then(estimate).unwrap_or(Ok(0.0))
            })?;
        Ok(sizes.iter().fold(0.0, |sum, bits| sum + bits))
    }
}

/// The tiles of a step. Only a large one has its `doublings` read.
pub(crate) fn read_tiling(
    elements: usize,
    doublings: impl FnOnce() -> Result<u64, rcc_entropy::Error>,
) -> Result<Tiling, Error> {
    let doublings = if elements > SIZES.usual {
        doublings()?
    } else {
        0
    };
    Error::unless(doublings <= SIZES.most_doublings as u64)?;
    Ok(Tiling::new(elements, SIZES.usual << doublings))
}

pub(super) fn read(
    prior: Gaussian,
    elements: usize,
    context: Context,
    models: &mut Models,
    range: &mut RangeDecoder,
) -> Result<Code, Error> {
    let tiling = read_tiling(elements, || models.doublings.decode(range))?;
    let tiles = tiling.read(context, models, range, |models, range, tile| {
        models.read(range, prior, tile)
    });
    tiles.map(Code)
}

pub(super) fn rebuild(
    Code(tiles): Code,
    prior: Gaussian,
    context: Context,
    range: &RangeDecoder,
    sample: &mut [f64],
) -> Result<(), Error> {
    let read =
        |models: &mut Models, range: &mut RangeDecoder, tile: Tile| models.read(range, prior, tile);
    tiles.rebuild(context, range, sample, read, |code, tile, sample| {
        let live = Live::of(prior, tile.part())?;
        if let Some(code) = code {
            tile::rebuild(&code, tile.context, &mut sample[..live.count])?;
        }
        complete(&live, prior, tile.start, context, sample);
        Ok(())
    })
}

/// Turns the whitened sample of a tile's live elements into the caller's.
pub(super) fn complete(
    live: &Live,
    prior: Gaussian,
    start: usize,
    context: Context,
    sample: &mut [f64],
) {
    live.spread(sample);
    restore(prior, start, context, sample);
}

/// Takes the whitened sample of all elements from `start` on to the caller's coordinates.
pub(crate) fn restore(prior: Gaussian, start: usize, context: Context, sample: &mut [f64]) {
    dispatch!(context.runtime.tier, colour(prior, start, sample));
}
