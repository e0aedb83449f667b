//! One stage: sends z ~ N(y, I), for about |y|² / 2 nats.
//!
//! After a shared random rotation, the law of z is fixed by its radius and by its component x along
//! y. An aimed stage draws both, and then looks for a codeword at just the angle to y that they
//! imply. A best stage takes the best codeword of a length that is cheap to send.

use std::ops::RangeInclusive;

use bytemuck::{cast_slice, cast_slice_mut};

use super::aim::{Aim, FREE_REACH};
use super::viterbi::{Goal, SECTION_DEVIATION};
use crate::random::Purpose;
use crate::simd::dispatch;
use crate::stages::books::Books;
use crate::stages::code::{Codeword, Finish, Label};
use crate::stages::codebook::{Codebook, Path};
use crate::stages::radius::Radius;
use crate::stages::rebuild::Stages;
use crate::stages::rotation::Rotation;
use crate::step::Context;
use crate::{Error, memory};

/// A mean of a smaller norm counts as 0.
const NEGLIGIBLE: f64 = 1e-7;
/// How far outside its window a decoded sample may lie, in deviations.
const LEEWAY: f64 = 1.0 / 32.0;

/// What a best stage's sample z falls short of a true draw: `sample` z + `mean` y.
#[derive(Clone, Copy, Default)]
pub(crate) struct Remainder {
    pub sample: f64,
    pub mean: f64,
}

/// Finds the codewords of a tile's stages, and leaves each one's sample in `stages`.
pub(crate) struct Searcher<'a> {
    pub(in crate::stages) stages: Stages<'a>,
    books: Books,
    decisions: Vec<u32>,
}

impl<'a> Searcher<'a> {
    pub fn new(context: Context<'a>, elements: usize, stages: usize) -> Self {
        Self {
            stages: Stages::new(context, elements),
            books: Books::new(elements, stages, context.effort),
            decisions: Vec::new(),
        }
    }

    /// Draws z ~ N(`mean`, I). There is no codeword if z is the shared draw from the prior, and
    /// nothing at all if z is out of reach.
    pub fn aimed(&mut self, stage: usize, mean: &[f32]) -> Result<Option<Option<Codeword>>, Error> {
        let (context, norm) = (self.stages.context, self.norm(mean));
        let mut own = context.key.block(stage as u64).stream(Purpose::Acceptance);
        if norm < FREE_REACH {
            // The maximal coupling of p and q keeps a draw from p with the probability q / p.
            self.stages.draw(stage)?;
            if norm < NEGLIGIBLE || own.exponential() >= norm * norm / 2.0 - self.overlap(mean) {
                return Ok(Some(None));
            }
        }
        let Aim { point, window } = Aim::draw(norm, context, stage, &mut own);
        let along = point.along();
        let (books, shared) = (self.books, Radius::new(context, stage));
        let books = (0..).map_while(|slack| Some(slack).zip(books.aimed(along, &shared, slack)));
        for (slack, (book, length)) in books {
            let radius = shared.aimed(book, along);
            let rotation = self.stages.prepare(stage, book)?;
            let cosines = window.start() / radius.abs()..=window.end() / radius.abs();
            let mut shortest = 0;
            while let Some(path) =
                self.search(book, &rotation, mean, norm, Some(&cosines), shortest)?
            {
                shortest = path.length + 1;
                let codeword = Codeword {
                    book,
                    path,
                    radius,
                    label: Label::Aimed {
                        point,
                        slack,
                        length,
                    },
                };
                self.stages.spell(&codeword, &rotation);
                // The search sees rounded values, which are coarse where a short path covers a large
                // tile. So its result is checked as decoded, and a miss goes on to longer paths.
                let size = self.overlap(mean) / norm.copysign(along);
                if (window.start() - LEEWAY..=window.end() + LEEWAY).contains(&size) {
                    return Ok(Some(Some(codeword)));
                }
            }
        }
        Ok(None)
    }

    /// Sends a z near a draw of N(`mean`, I), at the length of the nearest distance.
    ///
    /// Across the mean, z has a uniform direction. The true draw that it stands for has the same,
    /// with the shared draws for its two lengths.
    pub fn best(
        &mut self,
        stage: usize,
        mean: &[f32],
        finish: Finish,
    ) -> Result<(Codeword, Remainder), Error> {
        let (context, norm) = (self.stages.context, self.norm(mean));
        let draw = finish.draw(context, stage);
        // Stages of one norm then grow one by one, and their sizes together have finer steps.
        let stagger = match finish {
            Finish::Faithful => 0.0,
            Finish::Lossy => [0.0, 0.5, -0.5][stage % 3],
        };
        let mut distances = (0..=self.books.distance(norm + draw + stagger, draw)).rev();
        let books = distances
            .find_map(|distance| Some(distance).zip(self.books.of_distance(distance, draw)));
        let (distance, book) = books.expect("the lowest distance has a code");
        let radius = Radius::new(context, stage);
        let codeword = self.best_of(book, (stage, radius), mean, norm, Label::Best(distance))?;
        let remainder = match finish {
            Finish::Lossy => Remainder::default(),
            Finish::Faithful if norm < NEGLIGIBLE => Remainder {
                sample: (radius.across(book.size) + draw * draw).sqrt() / codeword.radius - 1.0,
                mean: 0.0,
            },
            Finish::Faithful => {
                let along = self.overlap(mean) / norm;
                let stretch =
                    (radius.across(book.size) / (codeword.radius.powi(2) - along * along)).sqrt();
                Remainder {
                    sample: stretch - 1.0,
                    mean: (norm + draw - stretch * along) / norm,
                }
            }
        };
        Ok((codeword, remainder))
    }

    /// The codeword of `book` that points most nearly along `mean`.
    pub fn best_of(
        &mut self,
        book: Codebook,
        (stage, radius): (usize, Radius),
        mean: &[f32],
        norm: f64,
        label: Label,
    ) -> Result<Codeword, Error> {
        let rotation = self.stages.prepare(stage, book)?;
        let path = self.search(book, &rotation, mean, norm, None, 0)?;
        let codeword = Codeword {
            book,
            path: path.expect("some codeword is the best"),
            radius: radius.typical(book),
            label,
        };
        self.stages.spell(&codeword, &rotation);
        Ok(codeword)
    }

    pub fn norm(&self, mean: &[f32]) -> f64 {
        dispatch!(self.stages.context.runtime.tier, dot(mean, mean)).sqrt()
    }

    /// Looks in one code for the first codeword whose cosine with `mean` is among `cosines`, or
    /// else for the highest. Its path has `shortest` bits or more.
    fn search(
        &mut self,
        codebook: Codebook,
        rotation: &Rotation,
        mean: &[f32],
        norm: f64,
        cosines: Option<&RangeInclusive<f64>>,
        shortest: usize,
    ) -> Result<Option<Path>, Error> {
        let (values, padding) = cast_slice_mut(&mut self.stages.word).split_at_mut(mean.len());
        values.copy_from_slice(mean);
        padding.fill(0.0);
        rotation.forward(&mut self.stages.word);

        // `gain` is the deviation of the rounded values.
        let (tier, size) = (self.stages.context.runtime.tier, codebook.size as f64);
        let gain = SECTION_DEVIATION * (codebook.capacity as f64 / size).sqrt();
        let factor = gain * size.sqrt() / (codebook.rotated(1.0) * norm.max(NEGLIGIBLE));
        let Stages { word, scratch, .. } = &mut self.stages;
        dispatch!(tier, round(cast_slice(word), factor as f32, scratch));

        // Rounding adds a variance of 1/12, with which the search correlates too.
        let unit = (gain + 1.0 / (12.0 * gain)) * size.sqrt();
        let goal = Goal {
            codebook,
            masks: &self.stages.masks,
            values: &self.stages.scratch,
            correlations: cosines.map(|range| range.start() * unit..=range.end() * unit),
            shortest,
        };
        let words = self
            .decisions
            .len()
            .max(codebook.capacity << (codebook.state_bits - 5));
        memory::resize(&mut self.decisions, words, 0)?;
        Ok(goal.search(tier, &mut self.decisions))
    }

    fn overlap(&self, mean: &[f32]) -> f64 {
        let stages = &self.stages;
        stages.factor * dispatch!(stages.context.runtime.tier, dot(mean, stages.values()))
    }
}

/// A dot product, summed in the same order on every tier.
#[inline(always)]
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let mut total = 0.0;
    // Short runs keep the rounding of singles to a part in a million.
    for (a, b) in a.chunks(4096).zip(b.chunks(4096)) {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<64>(), b.as_chunks::<64>());
        let mut sums = [0.0; 64];
        for (a, b) in a.iter().zip(b) {
            for (sum, (a, b)) in sums.iter_mut().zip(a.iter().zip(b)) {
                *sum += a * b;
            }
        }
        let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
        total += sums.into_iter().chain(rest).map(f64::from).sum::<f64>();
    }
    total
}

/// Rounds `factor * values` to 16-bit integers. Adding 1.5 * 2^23 leaves one in the low bits.
#[inline(always)]
pub(crate) fn round(values: &[f32], factor: f32, rounded: &mut [u16]) {
    for (rounded, value) in rounded.iter_mut().zip(values) {
        *rounded = (value * factor + 12_582_912.0).to_bits() as u16;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Key;
    use crate::runtime::Runtime;
    use crate::step::Effort;

    #[test]
    fn a_short_path_over_the_largest_tile_lands_in_its_window() {
        let (runtime, mean) = (Runtime::new(1), vec![4.0 / 1024.0; 1 << 20]);
        for seed in 0..12 {
            let context = Context {
                key: Key::new(seed),
                version: 2,
                effort: Effort::default(),
                runtime: &runtime,
            };
            let mut searcher = Searcher::new(context, mean.len(), 1);
            let codeword = searcher.aimed(0, &mean).unwrap().unwrap().unwrap();
            let Label::Aimed { point, .. } = codeword.label else {
                panic!("the stage is aimed");
            };
            let error = searcher.overlap(&mean) / 4.0 - point.along();
            assert!(error.abs() < 0.2, "seed {seed}: {error}");
        }
    }
}
