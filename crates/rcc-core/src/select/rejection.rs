//! Rejection sampling: accept candidate n with probability `w_min q(z_n) / p(z_n)`.

use super::batches::{Batches, LogRatios};
use super::{Best, Bound, Choice, Error};

/// At the limit, the candidate of the highest ratio stands in.
pub(super) fn select<E: From<Error>>(
    mut batches: Batches<impl LogRatios<E>>,
    bound: Bound,
) -> Result<Choice, E> {
    if !bound.is_known() {
        return Err(Error::MissingBound.into());
    }
    let mut best = Best::NONE;
    while let Some(batch) = batches.next()? {
        for (index, log_ratio, draw) in batch.iter() {
            bound.check(index, log_ratio)?;
            // Minus an exponential draw is the logarithm of a uniform one.
            if -draw < bound.0 + log_ratio {
                return Ok(Choice::exact(index, index));
            }
            best.offer(index, log_ratio);
        }
    }
    Ok(best.at_limit(batches.candidates)?)
}
