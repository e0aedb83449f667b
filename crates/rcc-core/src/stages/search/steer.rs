//! Runs the stages one after another, each with a mean that depends on the sum so far.
//!
//! All stages but the last are best ones. Each stands for a true draw, and leaves a remainder: the
//! difference between the two. The drift sees the sum of the true draws, and the next stage's mean
//! takes on the remainder. The last stage leaves none, so the sum that is sent is that of the true draws.

use super::stage::{Remainder, Searcher};
use crate::Error;
use crate::memory::Aligned;
use crate::simd::dispatch;
use crate::stages::code::{Code, Finish};
use crate::stages::schedule::Share;
use crate::step::Context;

/// Elements steered at a time: few enough for the first-level cache.
const CHUNK: usize = 512;

/// Where a sum of stages is steered.
pub(crate) trait Drift {
    /// How many neighbours depend on each other. [`Self::means`] always gets whole such units.
    fn unit(&self) -> usize {
        1
    }

    /// Writes the means y of one stage's unit normals, for the elements from `start` on. `sums` are
    /// theirs before the stage. It should be `#[inline(always)]`, to be compiled for the tier.
    fn means(&self, stage: usize, start: usize, sums: &[f64], means: &mut [f32]);
}

/// The mean of an only stage.
pub(crate) struct Straight<'a>(pub &'a [f64]);

impl Drift for Straight<'_> {
    #[inline(always)]
    fn means(&self, _: usize, start: usize, _: &[f64], means: &mut [f32]) {
        for (mean, &shift) in means.iter_mut().zip(&self.0[start..]) {
            *mean = shift as f32;
        }
    }
}

/// Draws the sum of √v z over the `shares`, with z ~ N(y, I) and y from `drift`. There is no code if
/// the last stage is out of reach.
pub(crate) fn steer(
    drift: &impl Drift,
    shares: Vec<Share>,
    finish: Finish,
    context: Context,
    sum: &mut [f64],
) -> Result<Option<Code>, Error> {
    let tier = context.runtime.tier;
    let mut searcher = Searcher::new(context, sum.len(), shares.len());
    let mut stages = Vec::with_capacity(shares.len());
    let mut mean = Aligned::zeros(sum.len())?;
    let chunk = CHUNK.next_multiple_of(drift.unit()).min(sum.len());
    let mut scratch = (Aligned::zeros(chunk)?, Aligned::zeros(chunk)?);
    sum.fill(0.0);
    dispatch!(tier, drift.means(0, 0, sum, &mut mean));
    for (index, pair) in shares.windows(2).enumerate() {
        context.runtime.progress.advance(0)?;
        let (codeword, remainder) = searcher.best(index, &mean, finish)?;
        stages.push(Some(codeword));
        let sent = Sent {
            index,
            factor: searcher.stages.factor,
            values: searcher.stages.values(),
            remainder,
        };
        dispatch!(
            tier,
            sent.advance(drift, [pair[0], pair[1]], sum, &mut mean, &mut scratch)
        );
    }

    let index = shares.len() - 1;
    let last = match finish {
        Finish::Faithful => searcher.aimed(index, &mean)?,
        // The shortest path would overshoot by more.
        Finish::Lossy if searcher.norm(&mean) < 1.0 => {
            searcher.stages.draw(index).map(|()| Some(None))?
        }
        Finish::Lossy => Some(Some(searcher.best(index, &mean, finish)?.0)),
    };
    Ok(last.map(|last| {
        stages.push(last);
        searcher.stages.add_sample(shares[index], sum);
        Code { shares, stages }
    }))
}

/// A best stage, whose sample is `factor` times `values`.
struct Sent<'a> {
    index: usize,
    factor: f64,
    values: &'a [f32],
    remainder: Remainder,
}

impl Sent<'_> {
    /// Adds the sample to `sums`, and replaces `means` with the next stage's, a chunk at a time.
    #[inline(always)]
    fn advance(
        &self,
        drift: &impl Drift,
        shares: [Share; 2],
        sums: &mut [f64],
        means: &mut [f32],
        (remainders, true_sums): &mut (Aligned<f32>, Aligned<f64>),
    ) {
        let [root, next_root] = shares.map(|share| share.variance.sqrt());
        let of_value = (root / next_root * self.remainder.sample * self.factor) as f32;
        let of_mean = (root / next_root * self.remainder.mean) as f32;
        let chunk = remainders.len();
        let chunks = sums.chunks_mut(chunk).zip(means.chunks_mut(chunk));
        for (start, (sums, means)) in (0..).step_by(chunk).zip(chunks) {
            let (count, values) = (sums.len(), &self.values[start..][..sums.len()]);
            let (remainders, true_sums) = (&mut remainders[..count], &mut true_sums[..count]);
            let means = &mut means[..count];
            for i in 0..count {
                sums[i] += root * self.factor * f64::from(values[i]);
                remainders[i] = of_value * values[i] + of_mean * means[i];
                true_sums[i] = sums[i] + next_root * f64::from(remainders[i]);
            }
            drift.means(self.index + 1, start, true_sums, means);
            for (mean, remainder) in means.iter_mut().zip(remainders) {
                *mean += *remainder;
            }
        }
    }
}
