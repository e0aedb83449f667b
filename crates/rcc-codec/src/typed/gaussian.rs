//! Diagonal Gaussians, and messages of one such step.

use crate::{
    Argument, Batch, Decoder, Encoded, Encoder, Error, Gaussian, Options, Report, Step, memory,
};

fn receiving(prior: Gaussian) -> Result<Step, Error> {
    Step::new("gaussian")?
        .with("p_mean", prior.mean)?
        .with("p_std", prior.std)
}

fn sending<'a>(
    target: Gaussian<'a>,
    prior: Gaussian<'a>,
    bits: Option<u64>,
) -> Result<Step<'a>, Error> {
    let step = receiving(prior)?
        .with("q_mean", target.mean)?
        .with("q_std", target.std)?;
    bits.map_or(Ok(step), |bits| step.with("bits", Argument::Integer(bits)))
}

impl Encoder {
    /// Adds a step of `sample.len()` elements. Fills `sample` with the draw from `target` that the
    /// decoder will get, and returns KL(target||prior) in bits.
    pub fn gaussian(
        &mut self,
        target: Gaussian,
        prior: Gaussian,
        sample: &mut [f64],
    ) -> Result<f64, Error> {
        Ok(self.gaussian_within(target, prior, None, sample)?.kl_bits)
    }

    /// [`Self::gaussian`] in at most `bits` bits. The sample is as near to the target as they allow,
    /// and is **not a draw from it**. If fewer bits reach the target, the step takes fewer. The
    /// decoder needs to know nothing of the budget. `None` is no budget.
    ///
    /// The budget counts this step alone, and not the message's header, check or checkpoints.
    ///
    /// A budget too small for any step is refused, with the least that would do, and `sample` may
    /// then have changed.
    ///
    /// ```
    /// use rcc_codec::{Encoder, Gaussian, Options};
    ///
    /// let (target, prior) = (Gaussian::new(0.5, 1.0), Gaussian::new(0.0, 1.0));
    /// let mut encoder = Encoder::new(7, Options::default())?;
    /// let before = encoder.bits();
    /// let report = encoder.gaussian_within(target, prior, 256, &mut [0.0; 4096])?;
    /// assert!(encoder.bits() - before <= 256);
    /// assert!(report.delivered_bits > 220.0 && report.kl_bits > 700.0);
    /// # Ok::<(), rcc_codec::Error>(())
    /// ```
    pub fn gaussian_within(
        &mut self,
        target: Gaussian,
        prior: Gaussian,
        bits: impl Into<Option<u64>>,
        sample: &mut [f64],
    ) -> Result<Report, Error> {
        self.step(&sending(target, prior, bits.into())?, sample)
    }
}

impl Decoder<'_> {
    /// Reads a step of `sample.len()` elements into `sample`.
    pub fn gaussian(&mut self, prior: Gaussian, sample: &mut [f64]) -> Result<(), Error> {
        self.step(&receiving(prior)?, sample)
    }
}

impl Batch {
    /// [`Self::encode_step`] of a Gaussian step.
    pub fn encode(
        &self,
        target: Gaussian,
        prior: Gaussian,
        items: usize,
        sample: &mut [f64],
    ) -> Result<Vec<Encoded>, Error> {
        self.encode_within(target, prior, None, items, sample)
    }

    /// [`Self::encode`] with a budget of `bits` for each item's step, whose sample is then **not a
    /// draw from the target**; see [`Encoder::gaussian_within`]. If the budget is refused, `sample`
    /// may have changed.
    pub fn encode_within(
        &self,
        target: Gaussian,
        prior: Gaussian,
        bits: impl Into<Option<u64>>,
        items: usize,
        sample: &mut [f64],
    ) -> Result<Vec<Encoded>, Error> {
        self.encode_step(&sending(target, prior, bits.into())?, items, sample)
    }

    /// [`Self::decode_step`] of a Gaussian step.
    pub fn decode(
        &self,
        messages: &[impl AsRef<[u8]> + Sync],
        prior: Gaussian,
        sample: &mut [f64],
    ) -> Result<(), Error> {
        self.decode_step(messages, &receiving(prior)?, sample)
    }
}

/// Writes a message of one step; see [`Encoder::gaussian`].
pub fn encode_gaussian(
    target: Gaussian,
    prior: Gaussian,
    seed: u64,
    options: Options,
    sample: &mut [f64],
) -> Result<Encoded, Error> {
    encode_gaussian_within(target, prior, None, seed, options, sample)
}

/// Writes a message of one step of at most `bits` bits, whose sample is **not a draw from the
/// target**; see [`Encoder::gaussian_within`].
pub fn encode_gaussian_within(
    target: Gaussian,
    prior: Gaussian,
    bits: impl Into<Option<u64>>,
    seed: u64,
    options: Options,
    sample: &mut [f64],
) -> Result<Encoded, Error> {
    let mut encoder = Encoder::new(seed, options)?;
    encoder.gaussian_within(target, prior, bits, sample)?;
    Ok(Encoded::of(encoder))
}

/// Reads a message of one step. `sample` is written only once the whole message has passed, so it
/// is held twice until then. A [`Decoder`] needs no such memory.
pub fn decode_gaussian(
    message: &[u8],
    prior: Gaussian,
    seed: u64,
    options: Options,
    sample: &mut [f64],
) -> Result<(), Error> {
    let mut decoder = Decoder::new(message, seed, options)?;
    let mut pending = memory::filled(0.0, sample.len())?;
    decoder.gaussian(prior, &mut pending)?;
    decoder.finish()?;
    sample.copy_from_slice(&pending);
    Ok(())
}

/// About how many bits [`encode_gaussian`] would give its message, without any search. The method
/// `Orc` has no estimate.
pub fn estimate_bits(
    target: Gaussian,
    prior: Gaussian,
    elements: usize,
    options: Options,
) -> Result<f64, Error> {
    sending(target, prior, None)?.estimate_bits(elements, options)
}
