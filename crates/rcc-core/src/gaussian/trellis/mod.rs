//! Steered trellis coding: any diagonal Gaussian, with no side information for each element.
//!
//! The sample is a sum of stages, x = Σ √v_j z_j, whose variances v_j add up to the prior's. Each
//! z_j is sent as N(y_j, I). The encoder chooses y_j to carry x towards the shift and to pull it
//! back from where earlier noise has left it, just so hard that x ends with the target's variance.
//! `docs/methods.md` has the derivation.

mod codebook;
mod hadamard;
mod kernel;
mod lanes;
mod pull;
mod radius;
mod rotation;
mod schedule;
mod stage;
mod viterbi;

use std::borrow::Cow;

pub use codebook::Path;
pub use schedule::Schedule;
pub use stage::Codeword;
pub(super) use {
    codebook::Codebook,
    pull::{Pulls, TOLERANCE},
    schedule::Share,
};

use super::{Effort, Target};
use crate::random::{Key, Purpose, Stream};
use crate::runtime::{Cancelled, Runtime};
use crate::simd::dispatch;
use stage::Stages;

/// The integers that give a sample back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    /// The variances of the stages.
    pub schedule: Schedule,
    /// One more than the schedule has splits. A stage without a codeword is a shared draw from the
    /// prior.
    pub stages: Vec<Option<Codeword>>,
}

impl Code {
    /// The most stages without a codeword. Such a stage takes next to no bits, so without a limit a
    /// few bytes could ask a decoder for a thousand passes over a tile.
    pub const MOST_FREE_STAGES: usize = 8;
}

/// Draws a sample of `target`, whose variances must all exceed the last stage's. There is no code
/// if a stage is out of reach.
pub(super) fn encode(
    target: Target,
    schedule: Schedule,
    key: Key,
    effort: Effort,
    runtime: &Runtime,
    sample: &mut [f64],
) -> Result<Option<Code>, Cancelled> {
    let shares = schedule.shares();
    // Block 0 has the private draws of the dithered elements.
    let mut private = key.block(1).stream(Purpose::Private);
    let (shifts, strengths) = aim(target, &shares, &mut private);

    let mut coder = Stages::new(key, sample.len(), effort, runtime.tier);
    let mut stages = Vec::with_capacity(shares.len());
    let root = shares[0].variance.sqrt();
    let mut mean: Vec<_> = shifts.iter().map(|shift| (root * shift) as f32).collect();
    sample.fill(0.0);
    for (index, share) in shares.iter().enumerate() {
        runtime.progress.advance(0)?;
        let Ok(stage) = coder.encode(index, &mean, &mut private) else {
            return Ok(None);
        };
        stages.push(stage);
        coder.add_sample(share.variance.sqrt(), sample);
        if let Some(next) = shares.get(index + 1) {
            let (root, rest) = (next.variance.sqrt(), share.rest);
            dispatch!(
                runtime.tier,
                steer(&shifts, &strengths, sample, root, rest, &mut mean)
            );
        }
    }
    Ok(Some(Code { schedule, stages }))
}

/// Each element's shift, with its excess variance drawn into it, and the strength of its pull.
fn aim<'a>(
    target: Target<'a>,
    shares: &[Share],
    private: &mut Stream,
) -> (Cow<'a, [f64]>, Vec<f64>) {
    let mut shifts = Cow::from(target.shift);
    if shares.len() == 1 && target.common_scale() == Some(1.0) {
        return (shifts, Vec::new());
    }
    let mut pulls = Pulls::new(shares);
    let strengths = target.scale.iter().enumerate().map(|(i, scale)| {
        let pull = if target.scale.len() < 512 {
            pulls.solve(scale * scale)
        } else {
            pulls.interpolate(scale * scale)
        };
        if pull.excess > 0.0 {
            shifts.to_mut()[i] += pull.excess.sqrt() * private.normal();
        }
        pull.strength
    });
    let strengths = strengths.collect();
    (shifts, strengths)
}

/// The next stage's mean, y = √v (m - λ e / (1 + λ τ)), where τ is the variance that remains and
/// e = x - m (1 - τ) is how far the sum has strayed from its straight path.
#[inline(always)]
fn steer(shifts: &[f64], strengths: &[f64], sums: &[f64], root: f64, rest: f64, mean: &mut [f32]) {
    for (((mean, shift), strength), sum) in mean.iter_mut().zip(shifts).zip(strengths).zip(sums) {
        let stray = (sum - shift) + shift * rest;
        *mean = (root * (shift - strength * stray / (1.0 + strength * rest))) as f32;
    }
}

/// Writes the sample that was encoded.
pub(super) fn decode(
    code: &Code,
    key: Key,
    effort: Effort,
    runtime: &Runtime,
    sample: &mut [f64],
) -> Result<(), Cancelled> {
    let mut coder = Stages::new(key, sample.len(), effort, runtime.tier);
    sample.fill(0.0);
    for (index, (share, stage)) in code.schedule.shares().iter().zip(&code.stages).enumerate() {
        runtime.progress.advance(0)?;
        coder.decode(index, stage.as_ref());
        coder.add_sample(share.variance.sqrt(), sample);
    }
    Ok(())
}
