//! Steps that carry a bare index, for distributions of the user's own.

use rcc_core::random::Key;
use rcc_entropy::{Model, Uniform};

use crate::steps::Kind;
use crate::{Decoder, Encoder, Error};

impl Encoder {
    /// The shared randomness of the step that comes next, for a search of the caller's own.
    pub fn key(&self) -> Key {
        self.steps.key()
    }

    /// Adds a step that carries any `index`. Small ones cost least at first, and the code adapts to
    /// those of earlier index steps.
    ///
    /// ```
    /// use rcc_codec::distributions::{Univariate, send};
    /// use rcc_codec::select::{Candidates, Selector};
    /// use rcc_codec::{Decoder, Encoder, Options};
    ///
    /// let (target, prior) = (Univariate::laplace(2.0, 0.1)?, Univariate::laplace(0.0, 1.0)?);
    /// let mut encoder = Encoder::new(7, Options::default())?;
    /// let (choice, sample) = send(&target, &prior, Selector::Poisson, 1 << 20, encoder.key())?;
    /// assert!(choice.exact);
    /// encoder.index(choice.index)?;
    ///
    /// let mut decoder = Decoder::new(encoder.finish(), 7, Options::default())?;
    /// let candidates = Candidates::new(&prior, decoder.key());
    /// assert_eq!(candidates.get(decoder.index()?), sample);
    /// decoder.finish()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn index(&mut self, index: u64) -> Result<(), Error> {
        self.runtime.progress.advance(1)?;
        self.models.index.encode(&mut self.range, index);
        self.steps.record(Kind::Index, &[]);
        Ok(())
    }

    /// Adds a step that carries an `index` below `count` in log2(`count`) bits. It suits the cells
    /// of hybrid coding, and the index of minimal random coding less 1.
    pub fn uniform_index(&mut self, index: u64, count: u64) -> Result<(), Error> {
        if index >= count {
            return Err(Error::Argument(format!(
                "index {index} is not below its count of {count}"
            )));
        }
        self.runtime.progress.advance(1)?;
        Uniform::new(count).encode(&mut self.range, index);
        self.steps.record(Kind::UniformIndex, &halves(count));
        Ok(())
    }
}

impl Decoder<'_> {
    /// What [`Encoder::key`] gave before the step that comes next.
    pub fn key(&self) -> Key {
        self.steps.key()
    }

    /// Reads a step of [`Encoder::index`].
    pub fn index(&mut self) -> Result<u64, Error> {
        self.runtime.progress.advance(1)?;
        let index = self.read(|range, models| models.index.decode(range))?;
        self.steps.record(Kind::Index, &[]);
        Ok(index)
    }

    /// Reads a step of [`Encoder::uniform_index`], which must have had the same `count`.
    pub fn uniform_index(&mut self, count: u64) -> Result<u64, Error> {
        if count == 0 {
            return Err(Error::Argument(
                "an index needs a count of at least 1".into(),
            ));
        }
        self.runtime.progress.advance(1)?;
        let index = self.read(|range, _| Uniform::new(count).decode(range))?;
        self.steps.record(Kind::UniformIndex, &halves(count));
        Ok(index)
    }
}

/// A count as sizes that fit a 32-bit `usize`, lowest first.
fn halves(count: u64) -> [usize; 2] {
    [count as u32 as usize, (count >> 32) as usize]
}
