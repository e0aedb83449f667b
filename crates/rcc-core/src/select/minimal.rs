//! Minimal random coding (Havasi et al., 2019): the argmin over n <= N of `S_n p(z_n) / q(z_n)`,
//! which picks a candidate in proportion to its ratio.

use super::batches::{Batches, LogRatios};
use super::{Best, Bound, Choice, Error};
use crate::math;

pub(super) fn select<E: From<Error>>(
    mut batches: Batches<impl LogRatios<E>>,
    bound: Bound,
) -> Result<Choice, E> {
    let mut best = Best::NONE;
    while let Some(batch) = batches.next()? {
        for (index, log_ratio, draw) in batch.iter() {
            bound.check(index, log_ratio)?;
            // -ln S < 1 / S, which rules out most candidates without a logarithm.
            if log_ratio + draw.recip() >= best.score {
                best.offer(index, log_ratio - math::ln(draw));
            }
        }
    }
    Ok(best.at_limit(batches.candidates)?)
}
