//! One symbol from each of many rows.

use crate::Argument::{Integer, Text};
use crate::{CategoricalMethod, CategoricalOptions, Decoder, Encoder, Error, Step, Values};

fn receiving(prior: Values, symbols: usize, logits: bool) -> Result<Step, Error> {
    let step = Step::new("categorical")?.with("p", prior)?;
    step.with("symbols", Integer(symbols as u64))?
        .with("logits", Integer(logits.into()))
}

impl Encoder {
    /// Adds a step of `samples.len()` rows, and fills `samples` with the symbols, from 0, that the
    /// decoder will get.
    ///
    /// `target` and `prior` each hold a row of `symbols` probabilities for every sample, or one row
    /// for all, or one number for a uniform row. Rows need not sum to 1.
    ///
    /// For `Rejection`, `Greedy` and `Poisson`, `candidates` limits a row's search (to 2^26 if
    /// `None`), and reaching it is an error. For `Minimal` and `Ordered` it is N; `None` takes
    /// enough to keep the total variation under 2^-8. `Auto` and `Steered` do not search.
    ///
    /// ```
    /// use rcc_codec::{CategoricalMethod, Decoder, Encoder, Options};
    ///
    /// let (target, prior) = ([0.15, 0.69, 0.15], [0.3, 0.4, 0.3]);
    /// let (mut sent, mut received) = ([0; 100], [0; 100]);
    /// let mut encoder = Encoder::new(7, Options::default())?;
    /// encoder.categorical(&target, &prior, 3, CategoricalMethod::Auto, None, &mut sent)?;
    ///
    /// let mut decoder = Decoder::new(encoder.finish(), 7, Options::default())?;
    /// decoder.categorical(&prior, 3, &mut received)?;
    /// decoder.finish()?;
    /// assert_eq!(sent, received);
    /// # Ok::<(), rcc_codec::Error>(())
    /// ```
    pub fn categorical<'a>(
        &mut self,
        target: impl Into<Values<'a>>,
        prior: impl Into<Values<'a>>,
        symbols: usize,
        method: CategoricalMethod,
        candidates: Option<u64>,
        samples: &mut [u32],
    ) -> Result<(), Error> {
        let options = CategoricalOptions::default()
            .with_method(method)
            .with_candidates(candidates)
            .with_tolerance(method.default_tolerance());
        self.categorical_with(target, prior, symbols, options, samples)
    }

    /// [`Self::categorical`] with all of its options: logits, and the tolerance.
    ///
    /// ```
    /// use rcc_codec::{CategoricalOptions, Decoder, Encoder, Options};
    ///
    /// let options = CategoricalOptions::default().with_logits(true).with_tolerance(0.1);
    /// let (target, prior) = ([2.0, -1.0, 1.5], [0.0, 0.5, f64::NEG_INFINITY]);
    /// let (mut sent, mut received) = ([0; 100], [0; 100]);
    /// let mut encoder = Encoder::new(7, Options::default())?;
    /// encoder.categorical_with(&target, &prior, 3, options, &mut sent)?;
    ///
    /// let mut decoder = Decoder::new(encoder.finish(), 7, Options::default())?;
    /// decoder.categorical_with(&[0.04, 0.46, f64::NEG_INFINITY], 3, true, &mut received)?;
    /// decoder.finish()?;
    /// assert_eq!(sent, received);
    /// # Ok::<(), rcc_codec::Error>(())
    /// ```
    pub fn categorical_with<'a>(
        &mut self,
        target: impl Into<Values<'a>>,
        prior: impl Into<Values<'a>>,
        symbols: usize,
        options: CategoricalOptions,
        samples: &mut [u32],
    ) -> Result<(), Error> {
        let mut step = receiving(prior.into(), symbols, options.logits)?
            .with("q", target.into())?
            .with("method", Text(options.method.name()))?
            .with("tolerance", options.tolerance)?;
        if let Some(candidates) = options.candidates {
            step = step.with("candidates", Integer(candidates))?;
        }
        self.step(&step, samples).map(drop)
    }
}

impl Decoder<'_> {
    /// Reads a step of `samples.len()` rows; see [`Encoder::categorical`]. The time is O(`symbols`)
    /// a row, whatever the message.
    pub fn categorical<'a>(
        &mut self,
        prior: impl Into<Values<'a>>,
        symbols: usize,
        samples: &mut [u32],
    ) -> Result<(), Error> {
        self.categorical_with(prior, symbols, false, samples)
    }

    /// [`Self::categorical`], where the prior holds logits if `logits` is true.
    pub fn categorical_with<'a>(
        &mut self,
        prior: impl Into<Values<'a>>,
        symbols: usize,
        logits: bool,
        samples: &mut [u32],
    ) -> Result<(), Error> {
        self.step(&receiving(prior.into(), symbols, logits)?, samples)
    }
}
