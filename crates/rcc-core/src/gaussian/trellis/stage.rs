//! One stage: sends z ~ N(y, I), for about |y|² / 2 nats.
//!
//! After a shared random rotation, the law of z is fixed by its radius and by its component x along
//! y. The encoder draws both, and then looks for a codeword at just the angle to y that they imply.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::Code;
use super::codebook::{Codebook, Path};
use super::radius::Radius;
use super::rotation::{Line, Rotation};
use super::viterbi::{Goal, SECTION_DEVIATION};
use crate::gaussian::Effort;
use crate::random::{Key, Purpose, Stream};
use crate::simd::{Tier, dispatch};

/// The integers that give a stage's sample back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Codeword {
    /// The path through the trellis.
    pub path: Path,
    /// How far the code's level is above the lowest that holds the path.
    pub slack: u64,
    /// How far the radius's cell is from the one that the path's length suggests.
    pub radius: i64,
    /// Whether the sample points away from the codeword.
    pub negated: bool,
}

impl Codeword {
    /// Whether some code holds such a path. Decoding needs that.
    pub fn is_valid(length: usize, slack: u64, elements: usize, effort: Effort) -> bool {
        codebook_of(length, slack, elements, effort).is_some()
    }
}

fn codebook_of(length: usize, slack: u64, elements: usize, effort: Effort) -> Option<Codebook> {
    let level = Codebook::level_for(elements, length).checked_add(slack)?;
    Codebook::new(elements, effort, level).filter(|book| length >= book.lead())
}

/// No code holds the angle. It takes a draw of probability far under 1e-12.
pub(super) struct OutOfReach;

/// Runs the stages of a tile, and keeps their buffers.
pub(super) struct Stages {
    key: Key,
    elements: usize,
    effort: Effort,
    tier: Tier,
    mask_stream: Stream,
    masks: Vec<u16>,
    /// The last sample is `factor` times the start of this.
    word: Vec<Line>,
    factor: f64,
    scratch: Vec<u16>,
    decisions: Vec<u32>,
    free_stages: usize,
}

impl Stages {
    /// Beyond this |y|, a draw from the prior serves too seldom to be worth making.
    const FREE_REACH: f64 = 3.0;

    pub fn new(key: Key, elements: usize, effort: Effort, tier: Tier) -> Self {
        Self {
            key,
            elements,
            effort,
            tier,
            mask_stream: key.stream(Purpose::Masks),
            masks: Vec::new(),
            word: Vec::new(),
            factor: 0.0,
            scratch: Vec::new(),
            decisions: Vec::new(),
            free_stages: 0,
        }
    }

    /// Draws z ~ N(`mean`, I). There is no codeword if z is the shared draw from the prior.
    pub fn encode(
        &mut self,
        stage: usize,
        mean: &[f32],
        private: &mut Stream,
    ) -> Result<Option<Codeword>, OutOfReach> {
        let norm = dispatch!(self.tier, dot(mean, mean)).sqrt();
        let along = if norm < Self::FREE_REACH && self.free_stages < Code::MOST_FREE_STAGES {
            // The maximal coupling of N(0, 1) and N(|y|, 1): keep the draw, or else reflect it.
            self.decode(stage, None);
            let overlap = self.overlap(mean);
            if private.exponential() >= norm * norm / 2.0 - overlap {
                self.free_stages += 1;
                return Ok(None);
            }
            norm - overlap / norm
        } else {
            norm + private.normal()
        };

        let mut level = self.first_level(along.abs());
        for attempt in 0.. {
            let Some(book) = Codebook::new(self.elements, self.effort, level) else {
                break;
            };
            if let Some(mut codeword) = self.search(stage, book, mean, norm, along.abs()) {
                codeword.slack = level - Codebook::level_for(self.elements, codeword.path.length);
                codeword.negated = along < 0.0;
                self.decode(stage, Some(&codeword));
                // The search sees rounded values in 16 bits, so its result is checked as decoded.
                if (self.overlap(mean) / norm - along).abs() < 0.25 {
                    return Ok(Some(codeword));
                }
            }
            level += 1 + level * attempt / 16;
        }
        Err(OutOfReach)
    }

    /// The level that most likely reaches `along` with little to spare. Only size and time depend
    /// on this fit.
    fn first_level(&self, along: f64) -> u64 {
        let size = Codebook::least_size(self.elements) as f64;
        let ideal = size / 2.0 * libm::log2(1.0 + along * along / size);
        let state_bits = f64::from(5 + self.effort.level());
        let loss = 1.0 + 0.8 / state_bits + 0.1 * ideal / size;
        Codebook::level_for(self.elements, (ideal * loss + 0.4 * along + 8.0) as usize)
    }

    /// Looks in one code for a sample whose component along `mean` is `along`.
    fn search(
        &mut self,
        stage: usize,
        codebook: Codebook,
        mean: &[f32],
        norm: f64,
        along: f64,
    ) -> Option<Codeword> {
        let (radius, rotation) = self.prepare(stage, codebook);
        let (values, padding) = cast_slice_mut(&mut self.word).split_at_mut(mean.len());
        values.copy_from_slice(mean);
        padding.fill(0.0);
        rotation.forward(&mut self.word);

        // `gain` is the deviation of the rounded values.
        let size = codebook.size as f64;
        let gain = SECTION_DEVIATION * (codebook.capacity as f64 / size).sqrt();
        let factor = (gain / (norm * size)) as f32;
        dispatch!(
            self.tier,
            round(cast_slice(&self.word), factor, &mut self.scratch)
        );

        // Codewords thin out as exp(-x² / 2), so one within the tolerance is low on average. And
        // rounding adds a variance of 1/12, with which the search correlates too.
        let tolerance = (0.35 / along).min(1.0 / 16.0);
        let aim = along * (1.0 + tolerance * tolerance / 3.0);
        let cell = radius.cell(along * along);
        let unit = (gain + 1.0 / (12.0 * gain)) * size.sqrt() / radius.of(cell);
        let goal = Goal {
            codebook,
            masks: &self.masks,
            values: &self.scratch,
            correlations: (aim - tolerance) * unit..=(aim + tolerance) * unit,
        };
        let path = goal.search(self.tier, &mut self.decisions)?;
        Some(Codeword {
            radius: cell - radius.guess(path.length),
            path,
            slack: 0,
            negated: false,
        })
    }

    /// Rebuilds the sample of a stage.
    ///
    /// # Panics
    /// If the codeword is not valid.
    pub fn decode(&mut self, stage: usize, codeword: Option<&Codeword>) {
        let Some(codeword) = codeword else {
            let mut shared = self.key.block(stage as u64).stream(Purpose::Candidates);
            self.word
                .resize(self.elements.div_ceil(Line::SIZE), Line::zeroed());
            cast_slice_mut(&mut self.word).fill_with(|| shared.normal() as f32);
            self.factor = 1.0;
            return;
        };
        let path = &codeword.path;
        let book = codebook_of(path.length, codeword.slack, self.elements, self.effort)
            .expect("a valid codeword");
        let (radius, rotation) = self.prepare(stage, book);
        dispatch!(
            self.tier,
            book.spell(
                path,
                &self.masks,
                &mut self.scratch,
                cast_slice_mut(&mut self.word)
            )
        );
        rotation.backward(&mut self.word);

        let size = book.size as f64;
        let norm = size * (size * book.covered(path.length) as f64).sqrt();
        let radius = radius.of(radius.guess(path.length).saturating_add(codeword.radius));
        self.factor = if codeword.negated { -radius } else { radius } / norm;
    }

    /// Adds `weight` times the last sample to `sum`.
    pub fn add_sample(&self, weight: f64, sum: &mut [f64]) {
        let factor = weight * self.factor;
        dispatch!(
            self.tier,
            for (sum, &value) in sum.iter_mut().zip(cast_slice::<_, f32>(&self.word)) {
                *sum += factor * f64::from(value);
            }
        );
    }

    fn overlap(&self, mean: &[f32]) -> f64 {
        self.factor * dispatch!(self.tier, dot(mean, &cast_slice(&self.word)[..mean.len()]))
    }

    /// Sizes the buffers for a code, and makes the stage's shared draws.
    fn prepare(&mut self, stage: usize, codebook: Codebook) -> (Radius, Rotation) {
        let known = self.masks.len();
        self.masks.resize(known.max(codebook.size), 0);
        for pair in self.masks[known..].as_chunks_mut().0 {
            let word = self.mask_stream.word();
            *pair = [word as u16, (word >> 16) as u16];
        }
        self.word.resize(codebook.size / Line::SIZE, Line::zeroed());
        self.scratch.resize(codebook.size, 0);
        let mut shared = self.key.block(stage as u64).stream(Purpose::Rotation);
        let radius = Radius::new(&mut shared, codebook);
        (radius, Rotation::new(self.tier, &mut shared, codebook.size))
    }
}

/// A dot product, summed in the same order on every tier.
#[inline(always)]
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let product = |(&a, &b): (&f32, &f32)| f64::from(a) * f64::from(b);
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<32>(), b.as_chunks::<32>());
    let mut sums = [0.0; 32];
    for (a, b) in a.iter().zip(b) {
        for (sum, pair) in sums.iter_mut().zip(a.iter().zip(b)) {
            *sum += product(pair);
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(product);
    sums.into_iter().chain(rest).sum()
}

/// Rounds `factor * values` to 16-bit integers. Adding 1.5 * 2^23 leaves one in the low bits.
#[inline(always)]
fn round(values: &[f32], factor: f32, rounded: &mut [u16]) {
    for (rounded, value) in rounded.iter_mut().zip(values) {
        *rounded = (value * factor + 12_582_912.0).to_bits() as u16;
    }
}
