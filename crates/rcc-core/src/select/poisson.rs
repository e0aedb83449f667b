//! The Poisson functional representation (Li & El Gamal, 2018): the argmin of
//! `T_n p(z_n) / q(z_n)`, where `T_n = S_1 + ... + S_n`.

use super::batches::{Batch, Batches, LogRatios};
use super::{Best, Bound, Choice, Error};
use crate::math;

pub(super) fn select<E: From<Error>>(
    batches: Batches<impl LogRatios<E>>,
    bound: Bound,
) -> Result<Choice, E> {
    race(batches, bound, |_| ())
}

/// Finds the highest score `ln q/p - ln T_n`, where `stretch` turns draws into gaps between times.
pub(super) fn race<E: From<Error>>(
    mut batches: Batches<impl LogRatios<E>>,
    bound: Bound,
    stretch: impl Fn(&mut Batch),
) -> Result<Choice, E> {
    let mut best = Best::NONE;
    let mut time = 0.0;
    // Time only grows, so a log ratio up to `best.score + ln(an earlier time)` cannot lead. Few
    // candidates clear this bar, and only they cost a logarithm.
    let mut bar = f64::NEG_INFINITY;
    // From this time on, not even the ratio 1 / w_min can lead.
    let mut deadline = f64::INFINITY;
    while let Some(mut batch) = batches.next()? {
        stretch(&mut batch);
        for (index, log_ratio, gap) in batch.iter() {
            time += gap;
            if log_ratio > bar || log_ratio.is_nan() {
                bound.check(index, log_ratio)?;
                let log_time = math::ln(time);
                if best.offer(index, log_ratio - log_time) {
                    deadline = time * libm::exp(-bound.0 - log_ratio);
                }
                bar = (best.score + log_time).min(bound.ceiling());
            }
            if time >= deadline {
                return Ok(Choice::exact(best.index, index));
            }
        }
    }
    Ok(best.at_limit(batches.candidates)?)
}
