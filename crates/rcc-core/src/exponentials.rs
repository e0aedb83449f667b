//! The draws of [`Stream::exponential`](crate::random::Stream::exponential), many at a time.

use crate::math;
use crate::random::{Key, Purpose};
use crate::simd::{Tier, dispatch};

/// How many draws are made side by side.
pub(crate) const LANES: usize = 16;

const MULTIPLIER: u64 = 6364136223846793005;

/// `2 * LANES` steps of PCG take `state` to `LEAP.0 * state + LEAP.1 * increment`.
const LEAP: (u64, u64) = {
    let (mut leap, mut steps) = ((MULTIPLIER, 1u64), 1);
    while steps < 2 * LANES {
        leap = (leap.0.wrapping_mul(leap.0), leap.1.wrapping_mul(leap.0 + 1));
        steps *= 2;
    }
    leap
};

/// One stream, of which lane `i` makes draws `i`, `i + LANES`, and so on.
pub(crate) struct Exponentials {
    tier: Tier,
    states: [u64; LANES],
    increment: u64,
    draws: Vec<[f64; LANES]>,
}

impl Exponentials {
    pub(crate) fn new(tier: Tier, key: Key, purpose: Purpose) -> Self {
        let (seed, stream) = key.pcg_seed(purpose);
        let increment = stream << 1 | 1;
        let mut state = seed.wrapping_add(increment);
        let states = std::array::from_fn(|_| {
            let first = step(state, increment);
            state = step(first, increment);
            first
        });
        Self {
            tier,
            states,
            increment,
            draws: Vec::new(),
        }
    }

    /// The next `count` draws. Only the last call may ask for a count that `LANES` does not divide.
    pub(crate) fn draw(&mut self, count: usize) -> &mut [f64] {
        self.draws.resize(count.div_ceil(LANES), [0.0; LANES]);
        dispatch!(self.tier, self.fill());
        &mut self.draws.as_flattened_mut()[..count]
    }

    #[inline(always)]
    fn fill(&mut self) {
        let (mut states, increment) = (self.states, self.increment);
        for draws in &mut self.draws {
            for (draw, state) in draws.iter_mut().zip(&mut states) {
                let bits = output(*state) | output(step(*state, increment)) << 32;
                // The same odd multiple of 2^-53, without a conversion that AVX2 lacks.
                *draw = f64::from_bits(bits >> 12 | 1f64.to_bits()) - 1f64.next_down();
                *state = state
                    .wrapping_mul(LEAP.0)
                    .wrapping_add(increment.wrapping_mul(LEAP.1));
            }
        }
        self.states = states;
        for draw in self.draws.as_flattened_mut() {
            *draw = -math::ln(*draw);
        }
    }
}

#[inline(always)]
fn step(state: u64, increment: u64) -> u64 {
    state.wrapping_mul(MULTIPLIER).wrapping_add(increment)
}

/// PCG's XSH RR output. Shifting a doubled word rotates it without leaving 64-bit lanes.
#[inline(always)]
fn output(state: u64) -> u64 {
    let word = ((state >> 18 ^ state) >> 27) & 0xffff_ffff;
    ((word << 32 | word) >> (state >> 59)) & 0xffff_ffff
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tier_draws_what_the_stream_draws() {
        for tier in Tier::available() {
            let key = Key::new(5).block(9);
            let mut stream = key.stream(Purpose::Arrivals);
            let mut exponentials = Exponentials::new(tier, key, Purpose::Arrivals);
            for count in [LANES, 4096, 2 * LANES, 77] {
                let expected: Vec<_> = (0..count).map(|_| stream.exponential()).collect();
                assert_eq!(exponentials.draw(count), expected, "{}", tier.name());
            }
        }
    }
}
