//! The bytes of a Gaussian step. They are read into the codes of today, which give the same sample.

use rcc_entropy::{
    AdaptiveBit, AdaptiveInteger, AdaptiveSigned, Model, RangeDecoder, Rare, Uniform,
};

use super::Reader;
use crate::Error;
use crate::gaussian::tile::{self, Body, Code, Layers};
use crate::gaussian::{GaussianStep, dither, frame, orc, outliers, tiles};
use crate::random::Purpose;
use crate::stages::codebook::Codebook;
use crate::stages::{self, Codeword, Finish, Label, ScheduleModels, coordinates};
use crate::step::Context;
use crate::tiling::{Tile, Waiting};

/// The most stages of a tile that have no codeword, and so take next to no bits.
const MOST_FREE_STAGES: usize = 8;

#[derive(Clone, Debug)]
pub struct Models {
    doublings: AdaptiveInteger,
    /// Whether the step's tiles are all of the method `orc`, and the model of that.
    is_orc: (bool, AdaptiveBit),
    all_dithered: AdaptiveBit,
    has_frame: AdaptiveBit,
    frame: frame::Models,
    schedule: ScheduleModels,
    coded: AdaptiveBit,
    /// The root of the last length and the model of its change: of first stages, and of later ones.
    roots: [(u16, AdaptiveSigned); 2],
    slack: Rare<AdaptiveInteger>,
    correction: Rare<AdaptiveSigned>,
    negated: AdaptiveBit,
    outliers: outliers::Models,
    dither: dither::Models,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            doublings: AdaptiveInteger::default(),
            is_orc: (false, AdaptiveBit::new(15, 0)),
            all_dithered: AdaptiveBit::new(2, 0),
            has_frame: AdaptiveBit::new(7, 0),
            frame: frame::Models::default(),
            schedule: ScheduleModels::default(),
            coded: AdaptiveBit::default(),
            roots: [7, 7].map(|root| (root, AdaptiveSigned::default())),
            slack: Rare::default(),
            correction: Rare::default(),
            negated: AdaptiveBit::new(255, 0),
            outliers: outliers::Models::default(),
            dither: dither::Models::default(),
        }
    }
}

/// A step that has been read.
pub struct Tiles(Waiting<Models, Code>);

impl Reader for GaussianStep<'_> {
    type OldCode = Tiles;
    type OldModels = Models;

    fn read_old(
        &self,
        context: Context,
        models: &mut Models,
        range: &mut RangeDecoder,
    ) -> Result<Tiles, Error> {
        let is_orc = models.is_orc.1.decode(range)?;
        models.is_orc.0 = is_orc;
        let tiling = tiles::read_tiling(self.sample.len(), || match is_orc {
            true => Ok(0),
            false => models.doublings.decode(range),
        })?;
        tiling.read(context, models, range, Models::tile).map(Tiles)
    }

    /// Every element is sent, even where its prior has no variance.
    fn rebuild_old(
        &mut self,
        Tiles(codes): Tiles,
        context: Context,
        range: &RangeDecoder,
    ) -> Result<(), Error> {
        codes.rebuild(
            context,
            range,
            self.sample,
            Models::tile,
            |code, tile, sample| {
                tile::rebuild(&code, tile.context, sample)?;
                tiles::restore(self.prior, tile.start, context, sample);
                Ok(())
            },
        )
    }
}

/// Dithered elements have no fine base.
fn read_dither(
    models: &mut dither::Models,
    range: &mut RangeDecoder,
    count: usize,
    context: Context,
) -> Result<dither::Code, Error> {
    let base = dither::read_coarse_base(range)?;
    models.read_with(base, range, count, context)
}

impl Models {
    fn tile(&mut self, range: &mut RangeDecoder, tile: Tile) -> Result<Code, Error> {
        let Tile {
            elements, context, ..
        } = tile;
        if self.is_orc.0 {
            return orc::read(range, elements).map(Code::Orc);
        }
        if self.all_dithered.decode(range)? {
            return read_dither(&mut self.dither, range, elements, context).map(Code::Dither);
        }
        let grade = context.effort.level().saturating_sub(5).into();
        let has_frame = self.has_frame.decode(range)?;
        let frame = has_frame
            .then(|| self.frame.read_with(range, elements, |_| Ok(grade)))
            .transpose()?;
        let schedule = self.schedule.read(range)?;
        let stages = (0..=schedule.splits.len()).map(|index| {
            let coded = self.coded.decode(range)?;
            coded
                .then(|| self.codeword(range, index, elements, context))
                .transpose()
        });
        let stages: Vec<_> = stages.collect::<Result<_, _>>()?;
        Error::unless(stages.iter().filter(|stage| stage.is_none()).count() <= MOST_FREE_STAGES)?;
        let code = stages::Code {
            shares: schedule.shares(),
            stages,
        };
        Ok(Code::Layered(Layers {
            frame,
            body: Body::Trellis(schedule, Finish::Faithful, code),
            outliers: self.outliers.read(range, elements, |range, count| {
                read_dither(&mut self.dither, range, count, context)
            })?,
        }))
    }

    fn codeword(
        &mut self,
        range: &mut RangeDecoder,
        index: usize,
        elements: usize,
        context: Context,
    ) -> Result<Codeword, Error> {
        let (root, change) = &mut self.roots[index.min(1)];
        let next = change.decode(range)?.saturating_add((*root).into());
        *root = next.try_into().or(Err(Error::CORRUPT))?;
        let rest = Uniform::new(2 * u64::from(*root) + 1).decode(range)?;
        let length = usize::from(*root).pow(2) + rest as usize;
        let slack = self.slack.decode(range)?;
        let book = codebook(length, slack, elements, context).ok_or(Error::CORRUPT)?;
        let size = radius(context, index, book, length, self.correction.decode(range)?);
        Ok(Codeword {
            book,
            radius: if self.negated.decode(range)? {
                -size
            } else {
                size
            },
            path: stages::read_path(range, length)?,
            label: Label::Given,
        })
    }
}

/// The code `slack` levels above the lowest that holds a path. Capacities grow as the level's root.
fn codebook(length: usize, slack: u64, elements: usize, context: Context) -> Option<Codebook> {
    let spacing = 4 * coordinates(elements) as u64;
    let level = (length as u64).saturating_pow(2).div_ceil(spacing);
    let square = level.checked_add(slack)?.checked_mul(spacing)?;
    let state_bits = Codebook::state_bits(context.effort, 0);
    let book = Codebook::of_length(square.isqrt() as usize, elements, state_bits)?;
    (length >= book.lead).then_some(Codebook { rounds: 3, ..book })
}

/// The squared component along the mean is a cell of a dithered quantiser, as wide as the deviation of
/// χ²(n - 1). The shared rest leaves room for its error, so the sum has the first three cumulants.
fn radius(context: Context, stage: usize, book: Codebook, length: usize, correction: i64) -> f64 {
    let mut shared = context.key.block(stage as u64).stream(Purpose::Rotation);
    let (freedom, offset, normal) = (
        (book.size - 1) as f64,
        shared.uniform() - 0.5,
        shared.normal(),
    );
    let width = (2.0 * freedom).sqrt();
    let guess = (book.reach(length) / width - offset + 0.5).floor() as i64;
    let noise = (freedom * (11.0 / 6.0)).sqrt() * normal;
    let rest = freedom + noise + (normal * normal - 1.0) * (8.0 / 11.0);
    let square = (guess.saturating_add(correction) as f64 + offset) * width + rest;
    square.max(0.0).sqrt()
}
