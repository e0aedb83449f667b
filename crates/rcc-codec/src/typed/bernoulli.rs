//! Independent bits.

use crate::{Decoder, Encoder, Error, Step, Values};

fn receiving(prior: Values) -> Result<Step, Error> {
    Step::new("bernoulli")?.with("p", prior)
}

impl Encoder {
    /// Adds a step of `sample.len()` independent bits. `target` and `prior` hold each bit's
    /// probability of a one, from 0 to 1. Fills `sample` with the draw from `target` that the decoder
    /// will get, and returns KL(target||prior) in bits. That is infinite if the prior rules out what
    /// the target may draw, which is allowed.
    ///
    /// A decoder gets the same bits if its probabilities differ from `prior` by at most 1e-6. A
    /// [`Step`] takes another `tolerance`, for about 4 × tolerance bits an element.
    ///
    /// ```
    /// use rcc_codec::{Decoder, Encoder, Options};
    ///
    /// let target: Vec<f32> = (0..50_000).map(|i| 0.5 + 0.1 * (i as f32).sin()).collect();
    /// let (mut sent, mut received) = (vec![false; 50_000], vec![false; 50_000]);
    /// let mut encoder = Encoder::new(7, Options::default())?;
    /// let kl_bits = encoder.bernoulli(&target, 0.5, &mut sent)?;
    /// assert!((encoder.bits() as f64) < 1.5 * kl_bits);
    ///
    /// let mut decoder = Decoder::new(encoder.finish(), 7, Options::default())?;
    /// decoder.bernoulli(0.5, &mut received)?;
    /// decoder.finish()?;
    /// assert_eq!(sent, received);
    /// # Ok::<(), rcc_codec::Error>(())
    /// ```
    pub fn bernoulli<'a>(
        &mut self,
        target: impl Into<Values<'a>>,
        prior: impl Into<Values<'a>>,
        sample: &mut [bool],
    ) -> Result<f64, Error> {
        let step = receiving(prior.into())?.with("q", target.into())?;
        Ok(self.step(&step, sample)?.kl_bits)
    }
}

impl Decoder<'_> {
    /// Reads a step of `sample.len()` bits; see [`Encoder::bernoulli`].
    pub fn bernoulli<'a>(
        &mut self,
        prior: impl Into<Values<'a>>,
        sample: &mut [bool],
    ) -> Result<(), Error> {
        self.step(&receiving(prior.into())?, sample)
    }
}
