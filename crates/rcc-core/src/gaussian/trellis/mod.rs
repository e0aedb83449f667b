//! Steered trellis coding: any diagonal Gaussian, with no side information for each element.
//!
//! The sample is a sum of [stages](crate::stages). The encoder chooses each one's mean to carry the sum
//! towards the shift and to pull it back from where earlier noise has left it, just so hard that it
//! ends with the target's variance. `docs/methods/steering.md` has the derivation.

mod plan;
mod pull;

use crate::Error;
use crate::gaussian::Target;
use crate::memory::Aligned;
use crate::random::Purpose;
use crate::stages::{Code, Drift, Finish, Share, Straight, steer};
use crate::step::Context;
pub(crate) use plan::Plan;
pub(super) use pull::Pulls;

/// Draws a sample of `target`, whose variances must all exceed the last stage's. There is no code
/// if a stage is out of reach, which takes a draw of probability far under 1e-12.
pub(in crate::gaussian) fn encode(
    target: Target,
    plan: &Plan,
    finish: Finish,
    context: Context,
    sample: &mut [f64],
) -> Result<Option<Code>, Error> {
    let shares = plan.schedule.shares();
    if shares.len() == 1 && target.common_scale() == Some(1.0) {
        return steer(&Straight(target.shift), shares, finish, context, sample);
    }
    let drift = Pulled::new(target, &shares, context)?;
    steer(&drift, shares.clone(), finish, context, sample)
}

/// Carries each element along a straight path to its shift, and pulls it back when it strays.
struct Pulled<'a> {
    shares: &'a [Share],
    shifts: Aligned<f64>,
    strengths: Aligned<f32>,
}

impl<'a> Pulled<'a> {
    /// The variance that no pull can give an element is drawn into its shift.
    fn new(target: Target, shares: &'a [Share], context: Context) -> Result<Self, Error> {
        // Block 0 has the encoder's draws for the dithered elements.
        let mut own = context.key.block(1).stream(Purpose::Encoder);
        let (mut pulls, count) = (Pulls::new(shares), target.scale.len());
        let (mut shifts, mut strengths) = (Aligned::zeros(count)?, Aligned::zeros(count)?);
        shifts.copy_from_slice(target.shift);
        for ((scale, shift), strength) in target.scale.iter().zip(&mut *shifts).zip(&mut *strengths)
        {
            // A table of pulls pays from some 512 elements.
            let pull = if count < 512 {
                pulls.solve(scale * scale)
            } else {
                pulls.interpolate(scale * scale)
            };
            if pull.excess > 0.0 {
                *shift += pull.excess.sqrt() * own.normal();
            }
            *strength = pull.strength as f32;
        }
        Ok(Self {
            shares,
            strengths,
            shifts,
        })
    }
}

impl Drift for Pulled<'_> {
    /// y = √v (m - λ e / (1 + λ τ)), where τ is the variance that remains and e = x - m (1 - τ) is
    /// how far the sum has strayed.
    #[inline(always)]
    fn means(&self, stage: usize, start: usize, sums: &[f64], means: &mut [f32]) {
        let root = self.shares[stage].variance.sqrt() as f32;
        // Nothing has strayed before the first stage, where a pull of -1 would divide by 0.
        let (weight, rest) = match stage {
            0 => (0.0, 0.0),
            _ => (1.0, self.shares[stage - 1].rest),
        };
        let elements = self.shifts[start..].iter().zip(&self.strengths[start..]);
        for ((mean, sum), (&shift, strength)) in means.iter_mut().zip(sums).zip(elements) {
            let stray = weight * ((sum - shift) + shift * rest) as f32;
            *mean = root * (shift as f32 - strength * stray / (1.0 + strength * rest as f32));
        }
    }
}
