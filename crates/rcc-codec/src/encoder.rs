//! The sender's state between steps.

use std::sync::Arc;

use rcc_core::gaussian::Effort;
use rcc_core::runtime::{Progress, Runtime};
use rcc_core::step::{Context, Models, Step};
use rcc_entropy::RangeEncoder;

use crate::check::{CHECKPOINT_BITS, Check};
use crate::envelope::{self, CHECK_BYTES, FORMAT_VERSION};
use crate::{Error, Key, Options, memory};

/// Writes a sequence of steps into one message. Every step gets fresh randomness, and its prior may
/// depend on the samples before it. A refused step leaves the encoder as it was. It also leaves
/// the sample untouched, unless it was cancelled or ran out of memory.
///
/// ```
/// use rcc_codec::{Decoder, Encoder, Gaussian, Options};
///
/// let mut encoder = Encoder::new(7, Options::default())?;
/// let (mut first, mut second) = ([0.0; 2], [0.0; 2]);
/// encoder.gaussian(Gaussian::new(&[1.0, -2.0], 0.5), Gaussian::new(0.0, 1.0), &mut first)?;
/// encoder.gaussian(Gaussian::new(&[1.0, -2.0], 0.1), Gaussian::new(&first, 0.5), &mut second)?;
/// let message = encoder.finish();
///
/// let mut decoder = Decoder::new(&message, 7, Options::default())?;
/// let (mut coarse, mut fine) = ([0.0; 2], [0.0; 2]);
/// decoder.gaussian(Gaussian::new(0.0, 1.0), &mut coarse)?;
/// decoder.gaussian(Gaussian::new(&coarse, 0.5), &mut fine)?;
/// decoder.finish()?;
/// assert_eq!(fine, second);
/// # Ok::<(), rcc_codec::Error>(())
/// ```
#[derive(Debug)]
pub struct Encoder {
    pub(crate) options: Options,
    effort: Effort,
    pub(crate) runtime: Runtime,
    check: Check,
    range: RangeEncoder,
    /// The bytes that packets have given.
    flushed: usize,
    models: Box<Models>,
    kl_bits: f64,
    pub(crate) delivered_bits: f64,
}

impl Encoder {
    /// Starts a message. Use a different seed for each message whose sample should be independent.
    pub fn new(seed: u64, options: Options) -> Result<Self, Error> {
        let effort = Effort::new(options.effort)?;
        Ok(Self {
            options,
            effort,
            runtime: Runtime::new(options.threads),
            check: Check::new(seed, false),
            range: envelope::begin(effort, options.check),
            flushed: 0,
            models: Box::default(),
            kl_bits: 0.0,
            delivered_bits: 0.0,
        })
    }

    /// An independent encoder with the same steps so far, to try a step and perhaps discard it.
    ///
    /// Keeping the shorter of two tries of one target biases its sample.
    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self {
            runtime: self.runtime.fork(),
            range: self.range.try_clone().ok_or(Error::OutOfMemory)?,
            models: self.models.clone(),
            ..*self
        })
    }

    /// The sum of KL(target||prior) over the steps so far. Index steps add nothing.
    pub fn kl_bits(&self) -> f64 {
        self.kl_bits
    }

    /// How much of [`Self::kl_bits`] the samples show. Only a step with a budget gives less than its
    /// KL; see [`Delivery`](crate::Delivery).
    pub fn delivered_bits(&self) -> f64 {
        self.delivered_bits
    }

    /// The shared randomness of the step that comes next, for a search of the caller's own.
    pub fn key(&self) -> Key {
        self.check.key()
    }

    /// What the step that comes next knows of its message.
    pub(crate) fn context(&self) -> Context<'_> {
        Self::context_of(self.key(), self.effort, &self.runtime)
    }

    fn context_of(key: Key, effort: Effort, runtime: &Runtime) -> Context<'_> {
        Context {
            key,
            version: FORMAT_VERSION,
            effort,
            runtime,
        }
    }

    /// Runs a step of any kind, and gives its KL in bits.
    pub(crate) fn send<S: Step>(&mut self, mut step: S, target: S::Target) -> Result<f64, Error> {
        memory::check(0)?;
        let kl_bits = step.validate(Some(target), &self.runtime)?;
        self.runtime.progress.advance(0)?;
        let context = Self::context_of(self.key(), self.effort, &self.runtime);
        let (start, mut check) = (self.range.mark(), self.check);
        let mut models = S::models(&mut self.models).clone();
        if let (true, Some(bits)) = (self.options.check, check.due_before(&step, FORMAT_VERSION)) {
            check.write_tag(&mut self.range, bits);
        }
        self.range.open_span();
        let mut result = step.encode(target, kl_bits, context, &mut models, &mut self.range);
        if self.range.is_exhausted() {
            result = Err(Error::OutOfMemory);
        }
        result.inspect_err(|_| self.range.rewind(start))?;
        self.range.close_span();
        check.record(&step, context);
        (self.check, *S::models(&mut self.models)) = (check, models);
        let kl_bits = step.found_kl_bits().unwrap_or(kl_bits);
        self.kl_bits += kl_bits;
        self.delivered_bits += kl_bits;
        Ok(kl_bits)
    }

    /// Adds at most three bytes that vouch for the steps so far. A decoder with
    /// [`partial`](Options::partial) can then trust those steps in a message that is cut later on.
    /// It changes no sample.
    pub fn checkpoint(&mut self) -> Result<(), Error> {
        self.runtime.progress.advance(0)?;
        let (start, mut check) = (self.range.mark(), self.check);
        check.write_tag(&mut self.range, CHECKPOINT_BITS);
        if self.range.is_exhausted() {
            self.range.rewind(start);
            return Err(Error::OutOfMemory);
        }
        self.check = check;
        Ok(())
    }

    /// Gives a packet: the bytes since the last flush, with which a decoder can read every step so
    /// far. The packets, joined, are the start of the message. A flush rounds the message up to a
    /// whole byte, and changes no sample. The decoder must [flush](crate::Decoder::flush) here too.
    ///
    /// ```
    /// use rcc_codec::{Decoder, Encoder, Options};
    ///
    /// let mut options = Options::default();
    /// options.partial = true;
    /// let mut encoder = Encoder::new(7, options)?;
    /// let mut decoder = Decoder::new(Vec::new(), 7, options)?;
    /// let mut sent = 0;
    /// for index in [3, 1, 4] {
    ///     encoder.index(index)?;
    ///     let packet = encoder.flush()?;
    ///     sent += packet.len();
    ///
    ///     decoder.feed(packet)?;
    ///     assert_eq!(decoder.index()?, index);
    ///     decoder.flush()?;
    /// }
    /// decoder.feed(&encoder.finish()[sent..])?;
    /// decoder.finish()?;
    /// # Ok::<(), rcc_codec::Error>(())
    /// ```
    pub fn flush(&mut self) -> Result<&[u8], Error> {
        let bytes = self.range.flush().ok_or(Error::OutOfMemory)?;
        Ok(&bytes[std::mem::replace(&mut self.flushed, bytes.len())..])
    }

    /// The bytes that [`Self::flush`] would give.
    pub fn packet_length(&self) -> usize {
        self.range.length() - self.flushed
    }

    /// The length of [`Self::message`] in bits, at no cost.
    pub fn bits(&self) -> u64 {
        8 * (self.range.length() + usize::from(self.options.check) * CHECK_BYTES) as u64
    }

    /// For tests that compare the instruction sets within one process.
    #[doc(hidden)]
    pub fn on_tier(mut self, tier: rcc_core::simd::Tier) -> Self {
        self.runtime.tier = tier;
        self
    }

    /// A handle with which another thread can watch or cancel the steps.
    pub fn progress(&self) -> Arc<Progress> {
        Arc::clone(&self.runtime.progress)
    }

    /// The message, as it stands after the steps so far. More steps may follow.
    pub fn message(&self) -> Vec<u8> {
        envelope::seal(
            self.range.clone(),
            self.options.check.then_some(&self.check),
        )
    }

    /// [`Self::message`], with an error where that would abort for want of memory.
    pub fn try_message(&self) -> Result<Vec<u8>, Error> {
        self.try_clone().map(Self::finish)
    }

    /// Ends the message.
    pub fn finish(self) -> Vec<u8> {
        envelope::seal(self.range, self.options.check.then_some(&self.check))
    }
}
