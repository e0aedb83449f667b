//! Shared randomness: PCG32 streams that both sides find from a seed and a place in the message.
//!
//! PCG is not a cryptographic generator.

mod draws;
mod hashed;
pub(crate) mod pcg;

use rand_core::Rng;
use rand_pcg::Pcg32;
use sha2::{Digest, Sha256};

use crate::math;
pub(crate) use draws::Draws;
#[doc(hidden)]
pub use hashed::Hashed;

/// What a stream is for. The numbers are part of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// Candidates drawn from the prior.
    Candidates = 0,
    /// The arrival times that order candidates.
    Arrivals = 1,
    /// The uniform draws that accept or reject candidates.
    Acceptance = 2,
    /// Draws that only the encoder needs. They are no secret, as they too come from the seed.
    Encoder = 3,
    /// The order in which elements are packed into blocks.
    Shuffle = 4,
    /// The widths and offsets of dithered quantisation.
    Dither = 5,
    /// The masks that define a convolutional code.
    Masks = 6,
    /// The radius and the rotation of a trellis stage.
    Rotation = 7,
    /// The projections and offsets of the check.
    Check = 8,
    /// The noise of a trellis stage along its mean.
    Along = 9,
}

/// The seed of one `part` of a job, such as a round or a client.
///
/// Messages with the same seed have correlated samples, so each needs its own. Seeds derived for
/// different parts are independent of each other and of `seed`, and may be divided again.
///
/// ```
/// use rcc_core::random::derive_seed;
///
/// let seed = |round, client| derive_seed(derive_seed(7, round), client);
/// assert_ne!(seed(1, 2), seed(2, 1));
/// ```
pub fn derive_seed(seed: u64, part: u64) -> u64 {
    hash([seed, part])[0]
}

/// The first 16 bytes of a SHA-256, with every number little-endian.
fn hash<const N: usize>(fields: [u64; N]) -> [u64; 2] {
    let digest = Sha256::digest(fields.map(u64::to_le_bytes).as_flattened());
    [0, 1].map(|word| u64::from_le_bytes(digest.as_chunks().0[word]))
}

/// A place in a message. Each place has streams of its own, independent of all others.
///
/// ```
/// use rcc_core::random::{Key, Purpose};
///
/// let key = Key::new(7).step(2).block(5);
/// let mut far = key.stream(Purpose::Candidates);
/// far.skip(1 << 40);
/// assert_ne!(far.word(), key.stream(Purpose::Candidates).word());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    seed: u64,
    step: u64,
    tile: u64,
    block: u64,
}

impl Key {
    /// The first block of the first tile of the first step.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            step: 0,
            tile: 0,
            block: 0,
        }
    }

    /// The same place in another step of the message.
    pub fn step(self, step: u64) -> Self {
        Self { step, ..self }
    }

    /// The same place in another tile of the step.
    pub fn tile(self, tile: u64) -> Self {
        Self { tile, ..self }
    }

    /// Another block, row or stage of the tile.
    pub fn block(self, block: u64) -> Self {
        Self { block, ..self }
    }

    /// The seed, step, tile and block.
    pub fn place(self) -> [u64; 4] {
        [self.seed, self.step, self.tile, self.block]
    }

    /// The stream that serves `purpose` here, at its start.
    pub fn stream(self, purpose: Purpose) -> Stream {
        let (state, stream) = self.pcg_seed(purpose);
        Stream(Pcg32::new(state, stream))
    }

    /// The step of that stream's generator, and the state of its first word.
    pub(crate) fn generator(self, purpose: Purpose) -> (pcg::Jump, u64) {
        let (seed, stream) = self.pcg_seed(purpose);
        let word = pcg::Jump::word(stream << 1 | 1);
        (word, word.apply(seed.wrapping_add(word.increment)))
    }

    /// The arguments of `Pcg32::new`. They are hashed because PCG streams with related seeds are
    /// correlated.
    fn pcg_seed(self, purpose: Purpose) -> (u64, u64) {
        hash([self.seed, self.step, self.tile, self.block, purpose as u64]).into()
    }
}

/// A sequence of shared random words. Every draw takes a fixed number of words and is the same on
/// every machine.
#[derive(Clone, Debug)]
pub struct Stream(Pcg32);

impl Stream {
    /// Moves past `words` words in O(log words).
    pub fn skip(&mut self, words: u64) {
        self.0.advance(words);
    }

    /// The next word.
    #[inline]
    pub fn word(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// A uniform draw strictly between 0 and 1, from two words: an odd multiple of 2^-53.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        ((self.0.next_u64() >> 11) | 1) as f64 / (1u64 << 53) as f64
    }

    /// An Exp(1) draw, from two words.
    #[inline]
    pub fn exponential(&mut self) -> f64 {
        -math::ln(self.uniform())
    }

    /// A standard normal draw, from two words. Its tails reach 8.2.
    #[inline]
    pub fn normal(&mut self) -> f64 {
        math::normal_quantile(self.uniform())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn skipping_lands_where_drawing_does() {
        let mut drawn = Key::new(3).stream(Purpose::Candidates);
        let mut skipped = drawn.clone();
        for _ in 0..1000 {
            drawn.normal();
        }
        skipped.skip(2000);
        assert_eq!(drawn.word(), skipped.word());
    }

    #[test]
    fn a_derived_seed_is_that_of_the_specification() {
        assert_eq!(derive_seed(7, 3), 15690993917890518178);
    }

    #[test]
    fn every_field_of_a_key_changes_the_stream() {
        let key = Key::new(0);
        let keys = [key, Key::new(1), key.step(1), key.tile(1), key.block(1)];
        let draws: HashSet<_> = keys
            .iter()
            .flat_map(|key| [Purpose::Candidates, Purpose::Arrivals].map(|p| key.stream(p)))
            .map(|mut stream| stream.word())
            .collect();
        assert_eq!(draws.len(), 10);
    }
}
