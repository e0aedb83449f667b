//! Reading a Gaussian step. All its integers are read before any of its sample is written.

use rcc_core::gaussian::{self as methods, Effort};
use rcc_core::random::Key;
use rcc_core::runtime::Cancelled;
use rcc_entropy::{Bookmark, Model, RangeDecoder};

use super::{Gaussian, MOST_DOUBLINGS, TILE, Tile, faithful, may_double, orc, ranges, whiten};
use crate::steps::Kind;
use crate::{Decoder, Error, Options};

/// The integers of this many elements wait in memory. Later tiles are read twice, to keep it flat.
const HELD: usize = 1 << 20;

/// Reads a message of one step. `sample` is written only once the whole message has passed.
pub fn decode_gaussian(
    message: &[u8],
    prior: Gaussian,
    seed: u64,
    options: Options,
    sample: &mut [f64],
) -> Result<(), Error> {
    let mut decoder = Decoder::new(message, seed, options)?;
    let step = decoder.read_gaussian(prior, sample.len())?;
    decoder.finish()?;
    Ok(decoder.rebuild(step, prior, sample)?)
}

/// A step that has been read.
struct Step {
    key: Key,
    effort: Effort,
    is_orc: bool,
    tile_size: usize,
    tiles: Vec<Waiting>,
}

/// A tile's integers, or what it takes to read them again.
enum Waiting {
    Held(Tile),
    At(Bookmark, Box<faithful::Models>),
}

impl Step {
    fn read_tile(
        &self,
        range: &mut RangeDecoder,
        models: &mut faithful::Models,
        index: usize,
        elements: usize,
    ) -> Result<Tile, rcc_entropy::Error> {
        if self.is_orc {
            return orc::read(range, elements).map(Tile::Orc);
        }
        let code = models.read(range, elements, self.effort, self.key.tile(index as u64));
        code.map(Tile::Faithful)
    }
}

impl Decoder<'_> {
    /// Reads a step of `sample.len()` elements into `sample`.
    ///
    /// After an error `sample` is untouched, unless the step was cancelled.
    pub fn gaussian(&mut self, prior: Gaussian, sample: &mut [f64]) -> Result<(), Error> {
        let step = self.read_gaussian(prior, sample.len())?;
        let result = self.rebuild(step, prior, sample);
        self.fail_on(result.map_err(Error::from))
    }

    fn read_gaussian(&mut self, prior: Gaussian, elements: usize) -> Result<Step, Error> {
        whiten::check_lengths(None, prior, elements)?;
        let check = |range| {
            self.runtime.vectorised(
                #[inline(always)]
                || whiten::check_prior(prior, range),
            )
        };
        let verdicts = self.runtime.map(ranges(elements, TILE).collect(), check);
        verdicts.into_iter().collect::<Result<(), _>>()?;

        let (key, effort) = (self.steps.key(), self.envelope.effort);
        let step = self.read(|range, models| {
            let models = &mut models.gaussian;
            let is_orc = models.is_orc.decode(range)?;
            let mut doublings = 0;
            if may_double(elements, is_orc) {
                doublings = models.doublings.decode(range)?;
            }
            if doublings > MOST_DOUBLINGS {
                return Err(rcc_entropy::Error::Corrupt);
            }
            let mut step = Step {
                key,
                effort,
                is_orc,
                tile_size: TILE << doublings,
                tiles: Vec::new(),
            };
            let models = &mut models.faithful;
            for (index, part) in ranges(elements, step.tile_size).enumerate() {
                let place = (part.start >= HELD)
                    .then(|| Waiting::At(range.bookmark(), Box::new(models.clone())));
                let tile = step.read_tile(range, models, index, part.len())?;
                step.tiles.push(place.unwrap_or(Waiting::Held(tile)));
            }
            Ok(step)
        })?;
        self.steps.record(Kind::Gaussian, &[elements]);
        Ok(step)
    }

    fn rebuild(
        &self,
        mut step: Step,
        prior: Gaussian,
        sample: &mut [f64],
    ) -> Result<(), Cancelled> {
        let (tiles, runtime) = (std::mem::take(&mut step.tiles), &self.runtime);
        let parts = tiles.into_iter().zip(sample.chunks_mut(step.tile_size));
        let results = runtime.map(parts.enumerate().collect(), |(index, (tile, sample))| {
            runtime.progress.advance(0)?;
            let tile = match tile {
                Waiting::Held(tile) => tile,
                Waiting::At(bookmark, mut models) => {
                    let range = &mut self.range.reread(bookmark);
                    let tile = step.read_tile(range, &mut models, index, sample.len());
                    tile.expect("the same bytes were read before")
                }
            };
            let key = step.key.tile(index as u64);
            match &tile {
                Tile::Faithful(code) => {
                    methods::faithful::decode(code, key, step.effort, runtime, sample)?
                }
                Tile::Orc(code) => {
                    methods::orc::decode(code, key, sample);
                    runtime.progress.advance(sample.len())?
                }
            }
            runtime.vectorised(
                #[inline(always)]
                || whiten::colour(prior, index * step.tile_size, sample),
            );
            Ok(())
        });
        results.into_iter().collect()
    }
}
