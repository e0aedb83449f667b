//! Chooses how to send a tile of vectors.
//!
//! Steering along the basis is near KL. The other way serves every method: the encoder draws all but
//! the least of a vector's variances into its shift, which leaves a diagonal target. A choice may rest
//! on what has been drawn into the shift, since the sample then follows the target given that draw.

use super::{Basis, Pulled};
use crate::gaussian::frame::Frame;
use crate::gaussian::outliers::Outliers;
use crate::gaussian::tile::{self, Body, Code, Layers};
use crate::gaussian::trellis::Plan;
use crate::gaussian::{Method, Target, energy};
use crate::random::{Purpose, Stream};
use crate::stages::{Finish, steer};
use crate::step::Effort;
use crate::tiling::Tile;
use crate::{Error, math, memory};

/// Variance beyond this scale is drawn before planning, so that no stage is left with a surprise.
const WIDEST: f64 = 4.0;

/// Draws a sample of a whitened `target` whose scales lie along `basis`, and returns its code.
pub(in crate::gaussian) fn encode(
    target: Target,
    basis: Basis,
    method: Method,
    Tile { start, context, .. }: Tile,
    sample: &mut [f64],
) -> Result<Code, Error> {
    // No method has so many blocks, so this stream is apart from theirs.
    let mut own = context.key.block(u64::MAX).stream(Purpose::Encoder);
    let narrowed = narrow(target, basis, start, &mut own, |_| WIDEST)?;
    let target = Target::of(&narrowed);
    let least = |scales: &[f64]| scales.iter().copied().fold(f64::INFINITY, f64::min);

    let steers = matches!(method, Method::Auto | Method::Trellis);
    if steers && let Some(steering) = Steering::cheapest(target, context.effort)? {
        // The estimate has a draw of its own. With the one that is sent, it would bias the sample.
        let trial = narrow(target, basis, start, &mut own, least)?;
        if steering.bits < tile::estimate(Target::of(&trial), method, context)? {
            let Steering {
                frame,
                within,
                plan,
                ..
            } = steering;
            let shares = plan.schedule.shares();
            let drift = Pulled::new(Target::of(&within), basis, start, &shares, &mut own)?;
            if let Some(code) = steer(&drift, shares.clone(), Finish::Faithful, context, sample)? {
                frame.iter().for_each(|frame| frame.leave(sample));
                return Ok(Code::Layered(Layers {
                    frame,
                    body: Body::Trellis(plan.schedule, Finish::Faithful, code),
                    outliers: Outliers::default(),
                }));
            }
        }
    }
    let diagonal = narrow(target, basis, start, &mut own, least)?;
    tile::encode(
        Target::of(&diagonal),
        method,
        Finish::Faithful,
        context,
        sample,
    )
}

/// The target that is left once each vector's variances beyond a scale are drawn into its shift.
/// `limit` gives that scale from the vector's.
fn narrow(
    target: Target,
    basis: Basis,
    start: usize,
    own: &mut Stream,
    limit: impl Fn(&[f64]) -> f64,
) -> Result<[Vec<f64>; 2], Error> {
    let (mut shifts, mut scales) = (memory::copied(target.shift)?, memory::copied(target.scale)?);
    for (shifts, scales) in shifts
        .chunks(basis.size())
        .zip(scales.chunks_mut(basis.size()))
    {
        // Every row touches every element, so a double must resolve each scale at the largest shift
        // that the draws can leave. They end short of 9 deviations.
        let largest = shifts.iter().fold(0.0, |most, shift| shift.abs().max(most));
        let least = (math::pow2(-44) * (largest + 9.0 * energy(scales).sqrt())).min(1e100);
        let limit = limit(scales);
        scales
            .iter_mut()
            .for_each(|scale| *scale = scale.min(limit).max(least));
    }
    let variances =
        (target.scale.iter().zip(&scales)).map(|(all, left)| (all - left) * (all + left));
    basis.blur(start, &mut shifts, variances, own);
    Ok([shifts, scales])
}

/// A plan without outliers, which go by element. A frame is the same in every direction, and so serves.
struct Steering {
    frame: Option<Frame>,
    /// The shifts and scales within the frame.
    within: [Vec<f64>; 2],
    plan: Plan,
    bits: f64,
}

impl Steering {
    fn cheapest(target: Target, effort: Effort) -> Result<Option<Self>, Error> {
        let mut all = Vec::new();
        for frame in Frame::candidates(target, effort)?.map(Some).chain([None]) {
            let (within, other_bits) = match &frame {
                Some(frame) => (frame.enter(target)?, frame.bits()),
                None => (
                    [memory::copied(target.shift)?, memory::copied(target.scale)?],
                    0.0,
                ),
            };
            // Only the length of the shift matters to a stage, so no element of it is far alone.
            let count = within[0].len();
            let even = memory::filled((energy(&within[0]) / count as f64).sqrt(), count)?;
            let even = Target {
                shift: &even,
                scale: &within[1],
            };
            let plan = Plan::cutting(even, other_bits, effort, 0.0)
                .filter(|plan| plan.outliers(even).next().is_none());
            all.extend(plan.map(|plan| Self {
                frame,
                within,
                bits: plan.bits + other_bits,
                plan,
            }));
        }
        Ok(all.into_iter().min_by(|a, b| a.bits.total_cmp(&b.bits)))
    }
}
