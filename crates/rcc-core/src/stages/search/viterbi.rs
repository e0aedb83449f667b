//! The search for a path by its codeword's correlation with a vector.
//!
//! Metrics are 16-bit integers, so that every tier finds the same path.

use std::ops::{Range, RangeInclusive};

use super::kernel::{Kernel, Reference, Row};
use crate::simd::{Tier, dispatch};
use crate::stages::codebook::{Codebook, Path};

/// The standard deviation that a section's correlation should be scaled to. Metrics then spread
/// over a few thousand, far from overflow.
pub(crate) const SECTION_DEVIATION: f64 = 256.0;

/// The metric of a state that no start state has reached yet.
const UNREACHED: i16 = -16384;

/// What to search for.
pub(crate) struct Goal<'a> {
    pub codebook: Codebook,
    /// The mask of each coordinate.
    pub masks: &'a [u16],
    /// The vector, as the bits of 16-bit signed integers.
    pub values: &'a [u16],
    /// The correlations to accept, for a codeword scaled to unit norm. Without any, the goal is
    /// the highest among the paths that fill the code.
    pub correlations: Option<RangeInclusive<f64>>,
    /// The fewest bits of a path to accept.
    pub shortest: usize,
}

impl Goal<'_> {
    /// The first path to meet the goal, if the code has one. `decisions` has a bit for each state
    /// and bit of the capacity.
    pub fn search(&self, tier: Tier, decisions: &mut [u32]) -> Option<Path> {
        dispatch!(tier, self.run(Reference, decisions), simd => self.run(simd, decisions))
    }

    #[inline(always)]
    fn run(&self, kernel: impl Kernel, decisions: &mut [u32]) -> Option<Path> {
        // The states of the default effort get a loop in which every length is a constant.
        match 1 << (self.codebook.state_bits - 5) {
            32 => self.run_rows(kernel, 32, decisions),
            rows => self.run_rows(kernel, rows, decisions),
        }
    }

    #[inline(always)]
    fn run_rows(&self, kernel: impl Kernel, rows: usize, decisions: &mut [u32]) -> Option<Path> {
        let (book, lead) = (self.codebook, self.codebook.lead);
        let mut buffer = vec![Row([0; 32]); 4 * rows];
        let (mut metrics, rest) = buffer.split_at_mut(rows);
        let (mut next, rest) = rest.split_at_mut(rows);
        let (ending, rest) = rest.split_at_mut(rows);
        let (mut bins, mut next_bins) = rest[..rows].split_at_mut(rows / 2);
        Row::values_mut(metrics)[1 << lead..].fill(UNREACHED);

        let (low, high) = ending.split_at_mut(rows / 2);
        self.bin(kernel, book.ending(), low);
        kernel.transform(low);
        for (high, low) in Row::values_mut(high).iter_mut().zip(Row::values(low)) {
            *high = low.wrapping_neg();
        }

        // Binning is a chain of loads and stores, so it runs a section ahead, beside the other work.
        let covered = |length: usize| book.covered(length.min(book.capacity));
        self.bin(kernel, covered(lead)..covered(lead + 1), bins);
        let (mut length, mut offset) = (lead, 0);
        loop {
            let totals = Row::values(metrics).iter().zip(Row::values(ending));
            let mut totals = totals.map(|(metric, ending)| metric.wrapping_add(*ending));
            let best = totals.clone().fold(i16::MIN, i16::max);
            let (least, most) = match &self.correlations {
                Some(range) => {
                    let norm = (covered(length) as f64).sqrt();
                    let (start, end) = (range.start() * norm, range.end() * norm);
                    (
                        libm::ceil(start) as i64 - offset,
                        libm::floor(end) as i64 - offset,
                    )
                }
                None if length == book.capacity => (best.into(), best.into()),
                None => (i32::MAX.into(), 0),
            };
            let gap = least - i64::from(best);
            if gap <= 0
                && length >= self.shortest
                && let Some(state) = totals.position(|sum| (least..=most).contains(&sum.into()))
            {
                return Some(self.trace(decisions, length, state));
            }
            if length == book.capacity {
                return None;
            }
            for metric in Row::values_mut(metrics) {
                *metric = metric.wrapping_sub(best);
            }
            offset += i64::from(best);

            // A section seldom closes the gap by more than two deviations.
            let sections = (gap / (2 * SECTION_DEVIATION as i64)).clamp(1, 16) as usize;
            for _ in 0..sections.min(book.capacity - length) {
                self.bin(kernel, covered(length + 1)..covered(length + 2), next_bins);
                kernel.advance(bins, metrics, next, &mut decisions[length * rows..][..rows]);
                (metrics, next, bins, next_bins) = (next, metrics, next_bins, bins);
                length += 1;
            }
        }
    }

    #[inline(always)]
    fn bin(&self, kernel: impl Kernel, section: Range<usize>, bins: &mut [Row]) {
        kernel.bin(&self.masks[section.clone()], &self.values[section], bins);
    }

    /// Follows the decisions back from an end state.
    fn trace(&self, decisions: &[u32], length: usize, mut state: usize) -> Path {
        let states = 1 << self.codebook.state_bits;
        let mut words = vec![0; length.div_ceil(32)];
        for at in (0..length).rev() {
            let (middle, newest) = (state >> 1, state & 1);
            words[at / 32] |= (newest as u32) << (at % 32);
            let place = newest * states / 2 + middle;
            let oldest = decisions[at * (states / 32) + place / 32] >> (place % 32) & 1;
            // Decisions before the first section are stale, and never reach the bits of the lead.
            state = oldest as usize * states / 2 + middle;
        }
        Path { length, words }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Key, Purpose};

    #[test]
    fn every_tier_finds_the_same_path_and_its_codeword_meets_the_goal() {
        let mut stream = Key::new(2).stream(Purpose::Masks);
        for (state_bits, bits, aim) in [(6, 64, 0.5), (7, 110, 7.0), (10, 286, 16.0), (15, 90, 9.0)]
        {
            let codebook = Codebook::of_length(bits, 1024, state_bits).unwrap();
            let masks: Vec<_> = (0..1024).map(|_| stream.word() as u16).collect();
            let values = [(); 1024].map(|()| (64.0 * stream.normal()) as i16 as u16);
            let goal = Goal {
                codebook,
                masks: &masks,
                values: &values,
                correlations: Some(64.0 * aim..=64.0 * (aim + 0.1)),
                shortest: 0,
            };
            let search = |tier, fill| goal.search(tier, &mut vec![fill; codebook.capacity << 10]);
            let path = search(Tier::Scalar, 0).unwrap();
            for tier in Tier::available() {
                assert_eq!(search(tier, !0).unwrap(), path);
            }

            let mut word = [9.0; 1024];
            codebook.spell(&path, &masks, &mut [0; 1024], &mut word);
            let word = word.map(f32::round);
            let pairs = word.iter().zip(values);
            let sum: f32 = pairs
                .map(|(sign, bits)| sign * f32::from(bits as i16))
                .sum();
            let norm = word.iter().map(|sign| sign * sign).sum::<f32>().sqrt();
            assert!(goal.correlations.unwrap().contains(&f64::from(sum / norm)));
        }
    }
}
