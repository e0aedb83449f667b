//! Ordered random coding (Algorithm 4): the race of the Poisson functional representation, with
//! `S_n` weighted by `N / (N - n + 1)`. The times are then N sorted exponentials, so the sample has
//! the law of minimal random coding, while early candidates are favoured.

use super::batches::{Batches, LogRatios};
use super::{Bound, Choice, Error, poisson};
use crate::simd::{Tier, dispatch};

pub(super) fn select<E: From<Error>>(
    batches: Batches<impl LogRatios<E>>,
    bound: Bound,
) -> Result<Choice, E> {
    let candidates = batches.candidates;
    let choice = poisson::race(batches, bound, |batch| {
        let left = candidates - (batch.first - 1);
        dispatch!(
            Tier::best(),
            weigh(batch.draws, candidates as f64, left as f64)
        );
    })?;
    Ok(Choice {
        exact: false,
        ..choice
    })
}

#[inline(always)]
fn weigh(draws: &mut [f64], candidates: f64, left: f64) {
    for (i, draw) in draws.iter_mut().enumerate() {
        *draw *= candidates / (left - f64::from(i as i32));
    }
}
