//! The draws of a [`Stream`](super::Stream), many at a time.

use super::pcg::{Jump, output};
use super::{Key, Purpose};
use crate::math;

const LANES: usize = 16;

/// One stream, of which lane `i` makes draws `i`, `i + LANES`, and so on.
///
/// Only the last call may ask for a count that 16 does not divide. The loops are inlined, for the
/// caller to compile them for its tier.
pub(crate) struct Draws {
    word: Jump,
    round: Jump,
    states: [u64; LANES],
}

impl Draws {
    pub fn new(key: Key, purpose: Purpose) -> Self {
        let (word, state) = key.generator(purpose);
        Self {
            word,
            round: word.times(2 * LANES as u64),
            states: word.times(2).lanes(state),
        }
    }

    /// Fills `out` with what `convert` makes of each two words, of which the first is the lower.
    #[inline(always)]
    pub fn fill<T: Copy + Default>(&mut self, out: &mut [T], convert: impl Fn(u64) -> T) {
        let (word, round, mut states) = (self.word, self.round, self.states);
        for draws in out.chunks_mut(LANES) {
            let mut all = [T::default(); LANES];
            for (draw, state) in all.iter_mut().zip(&mut states) {
                *draw = convert(output(*state) | output(word.apply(*state)) << 32);
                *state = round.apply(*state);
            }
            match draws.first_chunk_mut() {
                Some(whole) => *whole = all,
                None => draws.copy_from_slice(&all[..draws.len()]),
            }
        }
        self.states = states;
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn uniforms(&mut self, out: &mut [f64]) {
        // The same odd multiple of 2^-53, without a conversion that AVX2 lacks.
        self.fill(
            out,
            #[inline(always)]
            |bits| f64::from_bits(bits >> 12 | 1f64.to_bits()) - 1f64.next_down(),
        );
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn exponentials(&mut self, out: &mut [f64]) {
        self.uniforms(out);
        for draw in out {
            *draw = -math::ln(*draw);
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn normals(&mut self, out: &mut [f64]) {
        self.uniforms(out);
        math::normal_quantiles(out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Tier, dispatch};

    #[test]
    fn every_tier_draws_what_the_stream_draws() {
        for tier in Tier::available() {
            let key = Key::new(5).block(9);
            let mut stream = key.stream(Purpose::Arrivals);
            let mut draws = Draws::new(key, Purpose::Arrivals);
            let (mut exponentials, mut normals) = ([0.0; 4096], [0.0; 777]);
            dispatch!(tier, draws.exponentials(&mut exponentials));
            dispatch!(tier, draws.normals(&mut normals));
            assert_eq!(exponentials, [(); 4096].map(|()| stream.exponential()));
            assert_eq!(normals, [(); 777].map(|()| stream.normal()));
        }
    }
}
