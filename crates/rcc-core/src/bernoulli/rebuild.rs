//! From a tile's code and its prior to its bits.

use super::code::Code;
use super::probit::into_probits;
use super::{PIECE, ties};
use crate::random::{Draws, Purpose};
use crate::simd::dispatch;
use crate::stages;
use crate::step::Context;
use crate::{Error, Values, memory};

/// Writes the bits of a tile. `prior` is that tile's alone.
pub(super) fn rebuild(
    code: &Code,
    prior: Values,
    context: Context,
    sample: &mut [bool],
) -> Result<(), Error> {
    let mut sums = None;
    if let Some(stages) = &code.stages {
        let sums = sums.insert(memory::filled(0.0, sample.len())?);
        stages::rebuild(stages, context, sums)?;
        dispatch!(context.runtime.tier, compare(sums, prior, sample));
    } else {
        draw(prior, context, sample);
    }
    flip(&code.flips, sample);
    if let Some((tolerance, lookup)) = &code.ties {
        let doubted = ties::near(
            sums.as_deref(),
            prior,
            sample.len(),
            tolerance.value(),
            context,
        )?;
        lookup.apply(&doubted, sample, context.key);
    }
    Ok(())
}

pub(super) fn flip(flips: &[bool], bits: &mut [bool]) {
    for (bit, flip) in bits.iter_mut().zip(flips) {
        *bit ^= flip;
    }
}

/// Draws the bits from shared uniform numbers. Two draws then differ as seldom as their laws allow.
pub(super) fn draw(probabilities: Values, context: Context, bits: &mut [bool]) {
    let mut shared = Draws::new(context.key, Purpose::Candidates);
    let [mut uniforms, mut values] = [[0.0; PIECE]; 2];
    dispatch!(
        context.runtime.tier,
        for (start, bits) in (0..).step_by(PIECE).zip(bits.chunks_mut(PIECE)) {
            shared.uniforms(&mut uniforms[..bits.len()]);
            probabilities.read(start, &mut values[..bits.len()]);
            for (bit, (uniform, value)) in bits.iter_mut().zip(uniforms.iter().zip(&values)) {
                *bit = uniform < value;
            }
        }
    );
}

/// Makes each bit tell whether its sum of stages lies above minus the probit of its prior.
#[inline(always)]
pub(super) fn compare(sums: &[f64], prior: Values, bits: &mut [bool]) {
    let mut values = [0.0; PIECE];
    for (start, bits) in (0..).step_by(PIECE).zip(bits.chunks_mut(PIECE)) {
        let values = &mut values[..bits.len()];
        prior.read(start, values);
        into_probits(values);
        for (bit, (sum, probit)) in bits.iter_mut().zip(sums[start..].iter().zip(values)) {
            *bit = *sum > -*probit;
        }
    }
}
