//! One best stage, whose path has a length that both sides know.

use rcc_entropy::{RangeDecoder, RangeEncoder};

use super::code::{Code, Codeword, Label, read_path, write_path};
use super::codebook::Codebook;
use super::radius::Radius;
use super::schedule::Share;
use super::search::Searcher;
use crate::step::{Context, Effort};
use crate::{Error, memory};

/// A stage that takes all the variance, and points as nearly along a direction as its length allows.
#[derive(Clone, Copy)]
pub(crate) struct Single(Codebook);

impl Single {
    /// There is none if no code has `length` bits. Its states double up to four times, and less for
    /// a long path.
    pub fn new(length: usize, elements: usize, effort: Effort) -> Option<Self> {
        let extra = (0..4).filter(|octave| length < 2048 << octave).count() as u32;
        Codebook::of_length(length, elements, Codebook::state_bits(effort, extra)).map(Self)
    }

    /// Finds the stage's `sample`, and writes its path.
    pub fn encode(
        self,
        direction: &[f64],
        context: Context,
        range: &mut RangeEncoder,
        sample: &mut [f64],
    ) -> Result<(), Error> {
        let mean = memory::collect(direction.iter().map(|&value| value as f32))?;
        let mut searcher = Searcher::new(context, mean.len(), 1);
        let (radius, norm) = (Radius::new(context, 0), searcher.norm(&mean));
        let codeword = searcher.best_of(self.0, (0, radius), &mean, norm, Label::Given)?;
        sample.fill(0.0);
        searcher.stages.add_sample(Share::WHOLE, sample);
        write_path(range, &codeword.path);
        Ok(())
    }

    pub fn read(self, range: &mut RangeDecoder, context: Context) -> Result<Code, Error> {
        let Self(book) = self;
        let codeword = Codeword {
            book,
            path: read_path(range, book.capacity)?,
            radius: Radius::new(context, 0).typical(book),
            label: Label::Given,
        };
        Ok(Code {
            shares: vec![Share::WHOLE],
            stages: vec![Some(codeword)],
        })
    }
}
