//! A bare index, for a search of the caller's own.

use crate::Argument::Integer;
use crate::{Decoder, Encoder, Error, Step};

fn uniform(count: u64) -> Result<Step<'static>, Error> {
    Step::new("index")?.with("count", Integer(count))
}

impl Encoder {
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
        let step = Step::new("index")?.with("index", Integer(index))?;
        self.step(&step, &mut [0_u64]).map(drop)
    }

    /// Adds a step that carries an `index` below `count` in log2(`count`) bits. It suits the cells
    /// of hybrid coding, and the index of minimal random coding less 1.
    pub fn uniform_index(&mut self, index: u64, count: u64) -> Result<(), Error> {
        let step = uniform(count)?.with("index", Integer(index))?;
        self.step(&step, &mut [0_u64]).map(drop)
    }
}

impl Decoder<'_> {
    /// Reads a step of [`Encoder::index`].
    pub fn index(&mut self) -> Result<u64, Error> {
        let mut index = [0];
        self.step(&Step::new("index")?, &mut index)
            .map(|()| index[0])
    }

    /// Reads a step of [`Encoder::uniform_index`], which must have had the same `count`.
    pub fn uniform_index(&mut self, count: u64) -> Result<u64, Error> {
        let mut index = [0];
        self.step(&uniform(count)?, &mut index).map(|()| index[0])
    }
}
