//! Writing a Gaussian step.

use rcc_core::gaussian::faithful::Dithering;
use rcc_core::gaussian::{self as methods, Target};
use rcc_core::random::Key;
use rcc_core::runtime::Cancelled;
use rcc_entropy::Model;

use super::{Gaussian, MOST_DOUBLINGS, TILE, Tile, may_double, orc, ranges, whiten};
use crate::steps::Kind;
use crate::{Encoder, Error, Method, Options};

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
        let (elements, runtime) = (sample.len(), &self.runtime);
        whiten::check_lengths(Some(target), prior, elements)?;
        let measure = |range| {
            runtime.vectorised(
                #[inline(always)]
                || whiten::measure(target, prior, range),
            )
        };
        let parts = runtime.map(ranges(elements, TILE).collect(), measure);
        let kl_bits = parts
            .into_iter()
            .try_fold(0.0, |sum, part| part.map(|bits| sum + bits))?;

        let is_orc = self.options.method == Method::Orc;
        let doublings = if is_orc {
            0
        } else {
            doublings(elements, kl_bits)
        };
        let (key, tile_size) = (self.steps.key(), TILE << doublings);
        let parts = sample.chunks_mut(tile_size).enumerate().collect();
        let tiles = runtime.map(parts, |(tile, sample): (usize, &mut [f64])| {
            runtime.progress.advance(0)?;
            let start = tile * tile_size;
            let (shift, scale) = &runtime.vectorised(
                #[inline(always)]
                || whiten::whiten(target, prior, start..start + sample.len()),
            );
            let code = self.encode_tile(Target { shift, scale }, key.tile(tile as u64), sample)?;
            runtime.vectorised(
                #[inline(always)]
                || whiten::colour(prior, start, sample),
            );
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

/// A tile has some 15 bits of overhead, so tiles double until their mean KL dwarfs that.
fn doublings(elements: usize, kl_bits: f64) -> u64 {
    let suffices = |tile_size: usize| {
        tile_size >= elements || kl_bits * tile_size as f64 >= 256.0 * elements as f64
    };
    let mut choices = 0..MOST_DOUBLINGS;
    choices
        .find(|doublings| suffices(TILE << doublings))
        .unwrap_or(MOST_DOUBLINGS)
}
