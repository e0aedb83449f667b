//! Reading a Gaussian step. All its integers are read before any of its sample is written.

use rcc_core::gaussian as methods;
use rcc_core::random::Key;
use rcc_core::runtime::Cancelled;
use rcc_entropy::Model;

use super::{Gaussian, MOST_DOUBLINGS, TILE, Tile, may_double, orc, ranges, whiten};
use crate::steps::Kind;
use crate::{Decoder, Error, Options};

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

/// The integers of one step.
struct Step {
    key: Key,
    tile_size: usize,
    tiles: Vec<Tile>,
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
            let tile_size = TILE << doublings;
            let tiles = (0..).zip(ranges(elements, tile_size)).map(|(index, tile)| {
                if is_orc {
                    return orc::read(range, tile.len()).map(Tile::Orc);
                }
                let code = models
                    .faithful
                    .read(range, tile.len(), effort, key.tile(index));
                code.map(Tile::Faithful)
            });
            Ok(Step {
                key,
                tile_size,
                tiles: tiles.collect::<Result<_, _>>()?,
            })
        })?;
        self.steps.record(Kind::Gaussian, &[elements]);
        Ok(step)
    }

    fn rebuild(&self, step: Step, prior: Gaussian, sample: &mut [f64]) -> Result<(), Cancelled> {
        let (effort, runtime) = (self.envelope.effort, &self.runtime);
        let parts = step.tiles.iter().zip(sample.chunks_mut(step.tile_size));
        let results = runtime.map(parts.enumerate().collect(), |(index, (tile, sample))| {
            runtime.progress.advance(0)?;
            let key = step.key.tile(index as u64);
            match tile {
                Tile::Faithful(code) => {
                    methods::faithful::decode(code, key, effort, runtime, sample)?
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
