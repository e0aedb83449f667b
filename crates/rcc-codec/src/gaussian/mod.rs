//! Steps that send a diagonal Gaussian: validate, whiten, code each tile, write the integers.

mod dither;
mod faithful;
mod orc;
mod trellis;
mod whiten;

use std::ops::Range;

use rcc_core::gaussian::faithful::Dithering;
use rcc_core::gaussian::{self as methods, Target};
use rcc_core::random::Key;
use rcc_core::runtime::Cancelled;
use rcc_entropy::{AdaptiveBit, AdaptiveInteger, Model};

use crate::steps::Kind;
use crate::{Decoder, Encoder, Error, Method, Options, Values};

/// The usual elements of a tile. Its buffers fit the second-level cache.
const TILE: usize = 1 << 15;
/// How many times a tile may double.
const MOST_DOUBLINGS: u64 = 5;
/// A tile has some 15 bits of overhead, so it doubles while its KL is lower than this.
const LEAST_TILE_BITS: f64 = 256.0;

/// A diagonal Gaussian.
#[derive(Clone, Copy, Debug)]
pub struct Gaussian<'a> {
    /// The means.
    pub mean: Values<'a>,
    /// The standard deviations, not the variances.
    pub std: Values<'a>,
}

impl<'a> Gaussian<'a> {
    /// From slices, arrays or vectors of `f32` or `f64`, or single numbers.
    pub fn new(mean: impl Into<Values<'a>>, std: impl Into<Values<'a>>) -> Self {
        Self {
            mean: mean.into(),
            std: std.into(),
        }
    }
}

/// The result of [`encode_gaussian`].
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    /// What to send.
    pub message: Vec<u8>,
    /// KL(target||prior).
    pub kl_bits: f64,
}

/// Writes a message of one step; see [`Encoder::gaussian`].
pub fn encode_gaussian(
    target: Gaussian,
    prior: Gaussian,
    seed: u64,
    options: Options,
    sample: &mut [f64],
) -> Result<Encoded, Error> {
    let mut encoder = Encoder::new(seed, options)?;
    let kl_bits = encoder.gaussian(target, prior, sample)?;
    let message = encoder.finish();
    Ok(Encoded { message, kl_bits })
}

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

/// The entropy models of Gaussian steps.
#[derive(Debug)]
pub(crate) struct Models {
    is_orc: AdaptiveBit,
    doublings: AdaptiveInteger,
    faithful: faithful::Models,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            is_orc: AdaptiveBit::new(15, 0),
            doublings: AdaptiveInteger::default(),
            faithful: faithful::Models::default(),
        }
    }
}

/// The integers of one tile.
enum Tile {
    Faithful(methods::faithful::Code),
    Orc(methods::orc::Code),
}

/// The integers of one step.
struct Step {
    key: Key,
    tile_size: usize,
    tiles: Vec<Tile>,
}

/// The elements of each tile.
fn ranges(elements: usize, tile_size: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = (0..elements).step_by(tile_size);
    starts.map(move |start| start..elements.min(start + tile_size))
}

/// Whether a step tells how often its tiles double.
fn may_double(elements: usize, is_orc: bool) -> bool {
    elements > TILE && !is_orc
}

impl Encoder {
    /// Adds a step of `sample.len()` elements. Fills `sample` with the draw from `target` that the
    /// decoder will get, and returns KL(target||prior) in bits.
    ///
    /// After an error `sample` is untouched, unless the step was cancelled.
    pub fn gaussian(
        &mut self,
        target: Gaussian,
        prior: Gaussian,
        sample: &mut [f64],
    ) -> Result<f64, Error> {
        let elements = sample.len();
        whiten::check_lengths(Some(target), prior, elements)?;
        let measure = |range| whiten::measure(target, prior, range);
        let parts = self.runtime.map(ranges(elements, TILE).collect(), measure);
        let kl_bits = parts
            .into_iter()
            .try_fold(0.0, |sum, part| part.map(|bits| sum + bits))?;

        let is_orc = self.options.method == Method::Orc;
        let mut doublings = 0;
        while may_double(elements >> doublings, is_orc)
            && doublings < MOST_DOUBLINGS
            && kl_bits * ((TILE << doublings) as f64) < LEAST_TILE_BITS * elements as f64
        {
            doublings += 1;
        }
        let (key, tile_size) = (self.steps.key(), TILE << doublings);
        let parts = sample.chunks_mut(tile_size).enumerate().collect();
        let tiles = self
            .runtime
            .map(parts, |(tile, sample): (usize, &mut [f64])| {
                self.runtime.progress.advance(0)?;
                let start = tile * tile_size;
                let (shift, scale) = &whiten::whiten(target, prior, start..start + sample.len());
                let code =
                    self.encode_tile(Target { shift, scale }, key.tile(tile as u64), sample)?;
                whiten::colour(prior, start, sample);
                Ok(code)
            });
        let tiles = tiles.into_iter().collect::<Result<Vec<_>, Cancelled>>()?;

        let (range, models) = (&mut self.range, &mut self.models.gaussian);
        models.is_orc.encode(range, is_orc);
        if may_double(elements, is_orc) {
            models.doublings.encode(range, doublings);
        }
        for (index, tile) in (0..).zip(&tiles) {
            match tile {
                Tile::Faithful(code) => models.faithful.write(range, code, key.tile(index)),
                Tile::Orc(code) => orc::write(range, code),
            }
        }
        self.steps.record(Kind::Gaussian, &[elements]);
        Ok(kl_bits)
    }

    fn encode_tile(&self, target: Target, key: Key, sample: &mut [f64]) -> Result<Tile, Cancelled> {
        let (effort, runtime) = (self.effort, &self.runtime);
        let dithering = match self.options.method {
            Method::Orc => {
                return methods::orc::encode(target, key, effort, runtime, sample).map(Tile::Orc);
            }
            Method::Auto => Dithering::Cheaper,
            Method::Trellis => Dithering::Outliers,
            Method::Dither => Dithering::All,
        };
        methods::faithful::encode(target, dithering, key, effort, runtime, sample)
            .map(Tile::Faithful)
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
        let check = |range| whiten::check_prior(prior, range);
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
            whiten::colour(prior, index * step.tile_size, sample);
            Ok(())
        });
        results.into_iter().collect()
    }
}
