//! Finds the candidates of a block whose ln r exceeds a floor, while scoring few of the others.

use std::f64::consts::SQRT_2;

use super::reach::Load;
use super::sieve::{SPARE, Sieve};
use crate::gaussian::blocks::rebuild::uniform;
use crate::math;
use crate::memory::{self, OutOfMemory};
use crate::random::Hashed;
use crate::simd::{Tier, dispatch};

/// The most candidates of one call, whose list fits the first-level cache.
pub(super) const BATCH: usize = 4096;

/// An element that differs from the prior.
#[derive(Clone, Copy)]
struct Element {
    words: Hashed,
    shift: f64,
    scale: f64,
}

impl Element {
    /// The words at which a peaked element's ln r is within `slack` of its peak.
    fn sieve(self, slack: f64) -> Sieve {
        let gap = 1.0 - self.scale * self.scale;
        let (centre, half) = (self.shift / gap, self.scale * (2.0 * slack / gap).sqrt());
        let word = |z: f64| libm::erfc(-z / SQRT_2) * math::pow2(31);
        // The casts saturate, and one word more on each side covers the rounding.
        let (low, high) = (
            (word(centre - half) - 1.0) as u32,
            (word(centre + half) + 1.0) as u32,
        );
        Sieve {
            words: self.words,
            low,
            width: high - low,
        }
    }

    /// Adds its ln r, less a constant, to each candidate's score.
    #[inline(always)]
    fn score(self, indices: &[u32], values: &mut [f64], scores: &mut [f64]) {
        for (value, &index) in values.iter_mut().zip(indices) {
            *value = uniform(self.words, index);
        }
        math::normal_quantiles(values);
        let precision = 1.0 / self.scale;
        for (score, z) in scores.iter_mut().zip(values) {
            let noise = (*z - self.shift) * precision;
            *score += (*z * *z - noise * noise) / 2.0;
        }
    }
}

pub(super) struct Scorer {
    tier: Tier,
    pub load: Load,
    peaked: Vec<Element>,
    soft: Vec<Element>,
    /// -Σ ln s, of the peaked elements and of the soft ones.
    constants: [f64; 2],
    /// The sum of the peaks.
    peaks: f64,
    /// The tightest first. They were made for `sieve_floor`, and hold for any higher one.
    sieves: Vec<Sieve>,
    sieve_floor: f64,
    indices: Vec<u32>,
    scores: Vec<f64>,
    values: Vec<f64>,
}

impl Scorer {
    /// For elements given as their candidates, shift and scale.
    pub fn new(
        tier: Tier,
        elements: impl Iterator<Item = (Hashed, (f64, f64))>,
    ) -> Result<Self, OutOfMemory> {
        let mut scorer = Self {
            tier,
            load: Load::default(),
            peaked: Vec::new(),
            soft: Vec::new(),
            constants: [0.0; 2],
            peaks: 0.0,
            sieves: Vec::new(),
            sieve_floor: f64::NEG_INFINITY,
            indices: Vec::new(),
            scores: Vec::new(),
            values: Vec::new(),
        };
        for (words, (shift, scale)) in elements.filter(|element| element.1 != (0.0, 1.0)) {
            let peak = scorer.load.add(shift, scale);
            scorer.peaks += peak.unwrap_or(0.0);
            scorer.constants[usize::from(peak.is_none())] -= math::ln(scale);
            let kind = if peak.is_some() {
                &mut scorer.peaked
            } else {
                &mut scorer.soft
            };
            memory::push(
                kind,
                Element {
                    words,
                    shift,
                    scale,
                },
            )?;
        }
        Ok(scorer)
    }

    /// The index and ln r of those of `count` candidates from `first` on whose ln r exceeds `floor`,
    /// in order. One whose soft elements exceed their bound may be missed. 16 must divide `count`,
    /// and the floor must not fall from call to call.
    pub fn above(
        &mut self,
        floor: f64,
        first: u32,
        count: usize,
    ) -> impl Iterator<Item = (u32, f64)> {
        let peaked_floor = floor - self.load.soft.bound();
        let mut count = self.sieved(peaked_floor, first, count);
        self.scores.clear();
        self.scores.resize(count, self.constants[0]);
        self.values.resize(count, 0.0);
        dispatch!(self.tier, {
            for element in &self.peaked {
                element.score(&self.indices, &mut self.values, &mut self.scores);
            }
            let sieved = std::mem::take(&mut count);
            for place in 0..sieved {
                let score = self.scores[place];
                (self.indices[count], self.scores[count]) =
                    (self.indices[place], score + self.constants[1]);
                count += usize::from(score >= peaked_floor);
            }
            for element in &self.soft {
                element.score(&self.indices, &mut self.values[..count], &mut self.scores);
            }
        });
        let scored = self
            .indices
            .iter()
            .copied()
            .zip(self.scores[..count].iter().copied());
        scored.filter(move |&(_, score)| score > floor)
    }

    /// Lists the candidates in which no one peaked element rules out `floor`, and counts them.
    fn sieved(&mut self, floor: f64, first: u32, count: usize) -> usize {
        if floor > self.sieve_floor + 0.25 {
            let slack = (self.peaks - floor).max(0.0);
            self.sieves = self
                .peaked
                .iter()
                .map(|element| element.sieve(slack))
                .collect();
            self.sieves.retain(|sieve| sieve.width < 7 << 29);
            self.sieves.sort_unstable_by_key(|sieve| sieve.width);
            self.sieve_floor = floor;
        }
        self.indices
            .resize(self.indices.len().max(count + SPARE), 0);
        let Some((tightest, others)) = self.sieves.split_first() else {
            self.indices
                .iter_mut()
                .zip(first..)
                .for_each(|(place, index)| *place = index);
            return count;
        };
        let count = tightest.list(self.tier, first, count, &mut self.indices);
        others.iter().fold(count, |count, sieve| {
            sieve.thin(self.tier, count, &mut self.indices)
        })
    }
}
