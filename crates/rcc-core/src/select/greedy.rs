//! Greedy rejection sampling, RS* (Harsha et al., 2007; Algorithm 3).
//!
//! The part of the target that earlier candidates have served is always `min(q, level * p)`, so one
//! number stands for the pseudocode's vector q'. The rest, the *excess* over that level, is the
//! chance of getting this far, and the next candidate raises the level by as much.

use super::batches::Batches;
use super::{Best, Bound, Choice, Error};
use crate::memory::{self, OutOfMemory};
use crate::random::{Key, Purpose};

/// Chooses a candidate, exactly unless it hits the limit of `candidates`, which is 0 for none. At the
/// limit, the candidate of the highest ratio stands in.
///
/// `excess(level)` is the integral of `max(q - level * p, 0)`; it is asked for rising levels.
/// `log_ratios` is as in [`Search::run`](super::Search::run), but the target must be normalised.
pub fn select<E: From<Error>>(
    key: Key,
    candidates: u64,
    mut excess: impl FnMut(f64) -> f64,
    log_ratios: impl FnMut(u64, &mut [f64]) -> Result<(), E>,
) -> Result<Choice, E> {
    let mut batches = Batches::new(key, Purpose::Acceptance, candidates, true, log_ratios);
    let unbounded = Bound::new(None)?;
    let mut best = Best::NONE;
    let mut level = 0.0;
    // The logarithm of an earlier level. Only candidates above it cost an exponential.
    let mut bar = f64::NEG_INFINITY;
    while let Some(batch) = batches.next()? {
        for (index, log_ratio, draw) in batch.iter() {
            unbounded.check(index, log_ratio)?;
            let slice = excess(level);
            if !(0.0..=1.0 + Bound::SLACK).contains(&slice) {
                return Err(Error::BadExcess { level, slice }.into());
            }
            if log_ratio > bar {
                if level + libm::exp(-draw) * slice < libm::exp(log_ratio) {
                    return Ok(Choice::exact(index, index));
                }
                bar = libm::log(level + slice);
            }
            best.offer(index, log_ratio);
            level += slice;
        }
    }
    Ok(best.at_limit(candidates)?)
}

/// The excess of a target on finitely many symbols.
#[derive(Clone, Debug, Default)]
pub struct Excess {
    /// By falling ratio: a symbol's ratio, and the target's and the prior's mass up to it.
    above: Vec<[f64; 3]>,
}

impl Excess {
    /// Both rows must sum to 1, and the prior must be positive wherever the target is.
    pub fn new(target: &[f64], prior: &[f64]) -> Self {
        Self::try_new(target, prior).expect("memory for three numbers a symbol")
    }

    pub(crate) fn try_new(target: &[f64], prior: &[f64]) -> Result<Self, OutOfMemory> {
        let pairs = target.iter().zip(prior).filter(|&(&q, _)| q > 0.0);
        let mut above = memory::collect(pairs.map(|(&q, &p)| [q / p, q, p]))?;
        above.sort_unstable_by(|a, b| b[0].total_cmp(&a[0]).then(b[1].total_cmp(&a[1])));
        for i in 1..above.len() {
            above[i][1] += above[i - 1][1];
            above[i][2] += above[i - 1][2];
        }
        Ok(Self { above })
    }

    /// The `excess` argument of one [`select`].
    pub fn rising(&self) -> impl FnMut(f64) -> f64 {
        let mut above = &self.above[..];
        move |level| {
            if above.last().is_some_and(|last| last[0] <= level) {
                above = &above[..above.partition_point(|symbol| symbol[0] > level)];
            }
            above
                .last()
                .map_or(0.0, |[_, q, p]| (q - level * p).max(0.0))
        }
    }
}
