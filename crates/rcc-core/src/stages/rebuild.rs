//! From the integers of the stages to their sum.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::code::{Code, Codeword};
use super::codebook::Codebook;
use super::rotation::{Line, Rotation};
use super::schedule::Share;
use crate::random::{Draws, Purpose, Stream};
use crate::simd::dispatch;
use crate::step::Context;
use crate::{Error, memory};

/// Writes the sum of the stages.
pub(crate) fn rebuild(code: &Code, context: Context, sum: &mut [f64]) -> Result<(), Error> {
    let mut stages = Stages::new(context, sum.len());
    sum.fill(0.0);
    for (index, (share, stage)) in code.shares.iter().zip(&code.stages).enumerate() {
        context.runtime.progress.advance(0)?;
        match stage {
            Some(codeword) => {
                let rotation = stages.prepare(index, codeword.book)?;
                stages.spell(codeword, &rotation);
            }
            None => stages.draw(index)?,
        }
        stages.add_sample(*share, sum);
    }
    Ok(())
}

/// The buffers of a tile's stages.
pub(super) struct Stages<'a> {
    pub context: Context<'a>,
    pub elements: usize,
    mask_stream: Stream,
    pub masks: Vec<u16>,
    /// The last sample is `factor` times the start of this.
    pub word: Vec<Line>,
    pub factor: f64,
    pub scratch: Vec<u16>,
}

impl<'a> Stages<'a> {
    pub fn new(context: Context<'a>, elements: usize) -> Self {
        Self {
            context,
            elements,
            mask_stream: context.key.stream(Purpose::Masks),
            masks: Vec::new(),
            word: Vec::new(),
            factor: 0.0,
            scratch: Vec::new(),
        }
    }

    /// Makes the sample a shared draw from the prior.
    pub fn draw(&mut self, stage: usize) -> Result<(), Error> {
        let key = self.context.key.block(stage as u64);
        let (mut shared, mut normals) = (Draws::new(key, Purpose::Candidates), [0.0; 256]);
        let lines = self.elements.div_ceil(Line::SIZE);
        memory::resize(&mut self.word, lines, Line::zeroed())?;
        dispatch!(
            self.context.runtime.tier,
            for values in cast_slice_mut::<_, f32>(&mut self.word).chunks_mut(normals.len()) {
                shared.normals(&mut normals[..values.len()]);
                for (value, &normal) in values.iter_mut().zip(&normals) {
                    *value = normal as f32;
                }
            }
        );
        self.factor = 1.0;
        Ok(())
    }

    /// Sizes the buffers for a code, and draws the stage's rotation.
    pub fn prepare(&mut self, stage: usize, book: Codebook) -> Result<Rotation, Error> {
        let known = self.masks.len();
        memory::resize(&mut self.masks, known.max(book.size), 0)?;
        for pair in self.masks[known..].as_chunks_mut().0 {
            let word = self.mask_stream.word();
            *pair = [word as u16, (word >> 16) as u16];
        }
        memory::resize(&mut self.word, book.size / Line::SIZE, Line::zeroed())?;
        memory::resize(&mut self.scratch, book.size, 0)?;
        let (tier, key) = (
            self.context.runtime.tier,
            self.context.key.block(stage as u64),
        );
        Ok(Rotation::new(tier, key, book.size, book.rounds)?)
    }

    /// Makes the sample that of a codeword, whose code has been prepared.
    pub fn spell(&mut self, codeword: &Codeword, rotation: &Rotation) {
        let Codeword { book, path, .. } = codeword;
        dispatch!(
            self.context.runtime.tier,
            book.spell(
                path,
                &self.masks,
                &mut self.scratch,
                cast_slice_mut(&mut self.word)
            )
        );
        rotation.backward(&mut self.word);
        self.factor = codeword.radius / book.rotated(book.covered(path.length) as f64);
    }

    /// The last sample is `factor` times this.
    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        &cast_slice(&self.word)[..self.elements]
    }

    /// Adds the last sample to `sum`, with the variance of `share`.
    pub fn add_sample(&self, share: Share, sum: &mut [f64]) {
        let factor = share.variance.sqrt() * self.factor;
        dispatch!(self.context.runtime.tier, add(factor, self.values(), sum));
    }
}

#[inline(always)]
fn add(factor: f64, values: &[f32], sum: &mut [f64]) {
    for (sum, &value) in sum.iter_mut().zip(values) {
        *sum += factor * f64::from(value);
    }
}
