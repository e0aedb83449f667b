//! Near ties: the elements whose bit a slightly changed prior would turn.
//!
//! A decoder doubts those that are within the tolerance t of a tie under its own prior. If that prior
//! is within t of the encoder's, they are all within 2t under the encoder's. The encoder sends a
//! [`Lookup`] of those elements' bits, which need not say which elements they are.

mod lookup;

use rcc_entropy::{AdaptiveBit, Model, RangeDecoder, RangeEncoder, Uniform};

use super::PIECE;
use super::probit::{into_probits, probit};
use crate::random::{Draws, Purpose};
use crate::simd::dispatch;
use crate::step::Context;
use crate::{Error, Values, math, memory};
pub(super) use lookup::Lookup;

/// Room for the rounding of probabilities and their quantiles.
const SAFETY: f64 = 1.001;

/// A tolerance as a message states it: 0, or one of eight values in each octave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tolerance(u8);

impl Tolerance {
    /// The least that covers a change of a probability by `change`.
    fn covering(change: f64) -> Self {
        let levels: [u8; 255] = std::array::from_fn(|level| level as u8);
        Self(levels.partition_point(|&level| Self(level).value() < change * SAFETY) as u8)
    }

    pub fn is_zero(self) -> bool {
        self.0 == 0
    }

    pub fn value(self) -> f64 {
        match self.0 {
            0 => 0.0,
            level => f64::from(8 + level % 8) * math::pow2(i32::from(level / 8) - 34),
        }
    }

    /// About how many of `elements` are within [reach](Self::reach) of a tie.
    pub fn ties(self, elements: usize) -> f64 {
        (4.0 * self.value()).min(1.0) * elements as f64
    }

    /// How near to a tie an element must be for the encoder to put it in the lookup.
    pub fn reach(self) -> f64 {
        2.0 * SAFETY * self.value()
    }
}

/// The model of each step's tolerance: it is mostly that of the step before.
#[derive(Clone, Debug)]
pub(super) struct ToleranceModel {
    last: Tolerance,
    is_new: AdaptiveBit,
}

impl Default for ToleranceModel {
    fn default() -> Self {
        Self {
            last: Tolerance(89),
            is_new: AdaptiveBit::new(3, 0),
        }
    }
}

impl ToleranceModel {
    pub fn write(&mut self, range: &mut RangeEncoder, change: f64) -> Tolerance {
        let tolerance = Tolerance::covering(change);
        self.is_new.encode(range, tolerance != self.last);
        if std::mem::replace(&mut self.last, tolerance) != tolerance {
            Uniform::bits(8).encode(range, tolerance.0.into());
        }
        tolerance
    }

    pub fn read(&mut self, range: &mut RangeDecoder) -> Result<Tolerance, Error> {
        if self.is_new.decode(range)? {
            self.last = Tolerance(Uniform::bits(8).decode(range)? as u8);
        }
        Ok(self.last)
    }
}

/// The elements of a tile whose bit differs between the priors `prior` ± `reach`. `sums` are those of
/// the tile's stages, if it has any.
pub(super) fn near(
    sums: Option<&[f64]>,
    prior: Values,
    elements: usize,
    reach: f64,
    context: Context,
) -> Result<Vec<u32>, Error> {
    let mut found = Vec::new();
    let mut shared = Draws::new(context.key, Purpose::Candidates);
    let [mut chances, mut values, mut margins] = [[0.0; PIECE]; 3];
    for start in (0..elements).step_by(PIECE) {
        let length = PIECE.min(elements - start);
        let (chances, values) = (&mut chances[..length], &mut values[..length]);
        let sums = sums.map(|sums| &sums[start..][..length]);
        let has_any = dispatch!(context.runtime.tier, {
            prior.read(start, chances);
            if let Some(sums) = sums {
                values.copy_from_slice(chances);
                into_probits(values);
                for (margin, (&sum, &probit)) in margins.iter_mut().zip(sums.iter().zip(&*values)) {
                    *margin = least_margin(sum, probit);
                }
            } else {
                shared.uniforms(values);
                for (margin, (uniform, p)) in margins.iter_mut().zip(values.iter().zip(&*chances)) {
                    *margin = (uniform - p).abs() / SAFETY;
                }
            }
            (margins[..length].iter()).fold(false, |any, &margin| any | (margin <= reach))
        });
        let bit = |i: usize, p: f64| sums.map_or(values[i] < p, |sums| sums[i] > -probit(p));
        for i in (0..length).take_while(|_| has_any) {
            if margins[i] <= reach && bit(i, chances[i] - reach) != bit(i, chances[i] + reach) {
                memory::push(&mut found, (start + i) as u32)?;
            }
        }
    }
    Ok(found)
}

/// A lower bound of |Φ(-sum) - Φ(probit)|, from the normal density on the way between them.
#[inline(always)]
fn least_margin(sum: f64, probit: f64) -> f64 {
    let way = (sum + probit).abs().min(0.5);
    let farthest = sum.abs() + way;
    // (1 - y / 16)^16 is below exp(-y).
    let root = (1.0 - farthest * farthest / 32.0).max(0.0);
    0.39 * way * (0..4).fold(root, |power, _| power * power)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bernoulli::DEFAULT_TOLERANCE;

    #[test]
    fn the_default_is_what_a_message_starts_with() {
        let first = ToleranceModel::default().last;
        assert_eq!(Tolerance::covering(DEFAULT_TOLERANCE), first);
    }

    #[test]
    fn the_bound_hides_no_tie() {
        let grid = || (-820..=820).map(|i| f64::from(i) / 100.0);
        for (sum, probit) in grid().flat_map(|sum| grid().map(move |probit| (sum, probit))) {
            let margin = (libm::erfc(sum / 2f64.sqrt()) - libm::erfc(-probit / 2f64.sqrt())) / 2.0;
            assert!(least_margin(sum, probit) <= 0.99 * margin.abs() + 1e-15);
        }
    }
}
