//! Feeds a selector with log ratios and one Exp(1) draw for each candidate.

use crate::random::{Draws, Key, Purpose};
use crate::simd::{Tier, dispatch};

pub(super) const LARGEST: u64 = 4096;

/// The caller's source of log ratios.
pub(super) trait LogRatios<E>: FnMut(u64, &mut [f64]) -> Result<(), E> {}
impl<E, F: FnMut(u64, &mut [f64]) -> Result<(), E>> LogRatios<E> for F {}

/// Consecutive candidates.
pub(super) struct Batch<'a> {
    pub first: u64,
    pub log_ratios: &'a [f64],
    pub draws: &'a mut [f64],
}

impl Batch<'_> {
    /// The index, log ratio and draw of each candidate.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u64, f64, f64)> {
        let pairs = self.log_ratios.iter().zip(&*self.draws).enumerate();
        pairs.map(|(i, (&log_ratio, &draw))| (self.first + i as u64, log_ratio, draw))
    }
}

pub(super) struct Batches<F> {
    pub candidates: u64,
    done: u64,
    smallest: u64,
    source: F,
    log_ratios: Vec<f64>,
    stream: Draws,
    draws: Vec<f64>,
}

impl<F> Batches<F> {
    /// No `candidates` means no limit. If the search `may_stop` early, batches double, so at most half
    /// of the work is wasted.
    pub fn new(key: Key, purpose: Purpose, candidates: u64, may_stop: bool, source: F) -> Self {
        Self {
            candidates: if candidates == 0 {
                u64::MAX
            } else {
                candidates
            },
            done: 0,
            smallest: if may_stop { 16 } else { LARGEST },
            source,
            log_ratios: Vec::new(),
            stream: Draws::new(key, purpose),
            draws: Vec::new(),
        }
    }

    pub fn next<E>(&mut self) -> Result<Option<Batch<'_>>, E>
    where
        F: LogRatios<E>,
    {
        let count = self
            .done
            .clamp(self.smallest, LARGEST)
            .min(self.candidates - self.done);
        if count == 0 {
            return Ok(None);
        }
        let first = self.done + 1;
        self.done += count;
        self.log_ratios.resize(count as usize, f64::NAN);
        (self.source)(first, &mut self.log_ratios)?;
        self.draws.resize(count as usize, 0.0);
        dispatch!(Tier::best(), self.stream.exponentials(&mut self.draws));
        Ok(Some(Batch {
            first,
            log_ratios: &self.log_ratios,
            draws: &mut self.draws,
        }))
    }
}
