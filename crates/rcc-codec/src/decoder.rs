//! The receiver's state between steps.

use std::borrow::Cow;
use std::sync::Arc;

use rcc_core::runtime::{Progress, Runtime};
use rcc_core::step::{Context, Models, Step};
use rcc_entropy::Error::{Corrupt, Truncated};
use rcc_entropy::{Bookmark, RangeDecoder};

use crate::check::{CHECKPOINT_BITS, Check, outline};
use crate::envelope::{Envelope, HEADER_BYTES};
use crate::{Error, Key, Options, memory};

/// Reads the steps of an [`Encoder`](crate::Encoder)'s message, in their order and with their sizes.
///
/// Call [`finish`](Self::finish) or [`checkpoint`](Self::checkpoint) before trusting the samples: only
/// they can tell that the steps and priors were the encoder's. A call that is refused for its
/// arguments, or with [`Error::Ended`], can be tried again. After any other error, every call gives
/// that error. An error leaves the sample untouched, unless the step was cancelled or ran out of memory.
#[derive(Debug)]
pub struct Decoder<'a> {
    /// Or what every call gives: [`Error::Ended`] until the header has come, or a final error.
    envelope: Result<Envelope, Error>,
    requires_check: bool,
    pub(crate) runtime: Runtime,
    check: Check,
    range: RangeDecoder<'a>,
    models: Box<Models>,
    extent: Extent,
    /// The length of the message, if it ends with the last checkpoint that was read.
    possible_end: usize,
    /// The outline of the step that lacked bytes, and how long it said that the data must be.
    awaited: Option<(Vec<u64>, u64)>,
}

/// How the bytes relate to the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Extent {
    /// They are the message.
    Whole,
    /// Other bytes may follow it.
    Prefix,
    /// It may be cut, or still on its way.
    Partial,
}

impl<'a> Decoder<'a> {
    /// Opens a message, borrowed or owned. With the check on, a wrong seed or damage is refused here
    /// but for 1 time in 2^16, and by [`finish`](Self::finish) but for 1 in 2^32. A message that may
    /// be [cut](Options::partial) is checked only at its checkpoints and at its end.
    pub fn new(
        message: impl Into<Cow<'a, [u8]>>,
        seed: u64,
        options: Options,
    ) -> Result<Self, Error> {
        let mut decoder = Self::from_prefix(message, seed, options)?;
        if decoder.extent == Extent::Prefix {
            (decoder.envelope.clone()?).verify_bytes(seed, decoder.range.data())?;
            decoder.extent = Extent::Whole;
        }
        Ok(decoder)
    }

    /// Opens the message at the start of `bytes`, which other bytes may follow. The whole check then
    /// waits for [`finish`](Self::finish), which also tells where the message ends.
    pub fn from_prefix(
        bytes: impl Into<Cow<'a, [u8]>>,
        seed: u64,
        options: Options,
    ) -> Result<Self, Error> {
        let mut decoder = Self {
            envelope: Err(Error::Ended),
            requires_check: options.check,
            runtime: Runtime::new(options.threads),
            check: Check::new(seed, options.any_prior),
            range: RangeDecoder::new(Vec::new()),
            models: Box::default(),
            extent: match options.partial {
                true => Extent::Partial,
                false => Extent::Prefix,
            },
            possible_end: 0,
            awaited: None,
        };
        decoder.open(bytes.into()).map(|()| decoder)
    }

    /// Reads the header, or keeps the start of it until more bytes come.
    fn open(&mut self, bytes: Cow<'a, [u8]>) -> Result<(), Error> {
        let start = (bytes.len() < HEADER_BYTES).then(|| bytes.to_vec());
        match (Envelope::open(bytes, self.requires_check), start) {
            (Ok((envelope, range)), _) => (self.envelope, self.range) = (Ok(envelope), range),
            (Err(Error::Corrupt(Truncated)), Some(start)) if self.extent == Extent::Partial => {
                self.range = RangeDecoder::new(start);
            }
            (Err(error), _) => return Err(self.fail(error)),
        }
        Ok(())
    }

    /// Adds the next `bytes` of a [partial](Options::partial) message, however many. A call that gave
    /// [`Error::Ended`] can then be made again. See [`Encoder::flush`](crate::Encoder::flush).
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if self.extent != Extent::Partial {
            let rule = "only a decoder with the option partial can be fed";
            return Err(Error::Argument(rule.into()));
        }
        if let Err(Error::Ended) = self.envelope {
            let mut data = self.range.data().to_vec();
            memory::reserve(&mut data, bytes.len())?;
            data.extend_from_slice(bytes);
            return self.open(data.into());
        }
        self.envelope.clone()?;
        self.range.feed(bytes).ok_or(Error::OutOfMemory)
    }

    /// An independent decoder at the same place in the message.
    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self {
            envelope: self.envelope.clone(),
            runtime: self.runtime.fork(),
            range: self.range.try_clone().ok_or(Error::OutOfMemory)?,
            models: self.models.clone(),
            awaited: None,
            ..*self
        })
    }

    /// A handle with which another thread can watch or cancel the steps.
    pub fn progress(&self) -> Arc<Progress> {
        Arc::clone(&self.runtime.progress)
    }

    /// Checks that the message ends here, and gave what the encoder had. Returns its length in bytes.
    pub fn finish(&self) -> Result<usize, Error> {
        let (envelope, data) = (self.envelope.clone()?, self.range.data());
        let length = self.range.position() + envelope.trailer();
        let bytes = data.get(..length);
        let bytes = bytes.ok_or_else(|| self.explain(Truncated.into()))?;
        (self.range.finish()).map_err(|error| self.explain(error.into()))?;
        if self.extent != Extent::Whole {
            envelope.verify_bytes(self.check.seed, bytes)?;
        } else if length < data.len() {
            return Err(self.explain(Corrupt.into()));
        }
        envelope.verify_steps(&self.check, bytes)
    }

    /// Reads an [`Encoder::checkpoint`](crate::Encoder::checkpoint). It fails unless every step before
    /// it gave what the encoder had.
    pub fn checkpoint(&mut self) -> Result<(), Error> {
        let (envelope, start) = (self.envelope.clone()?, self.range.bookmark());
        let verdict = match self.is_v1() {
            true => Err(Corrupt.into()),
            false => self.check.read_tag(&mut self.range, CHECKPOINT_BITS),
        };
        verdict.map_err(|error| self.give_up(error, start))?;
        if let Ok(length) = self.range.finish() {
            self.possible_end = length + envelope.trailer();
        }
        Ok(())
    }

    /// Moves on to the next packet, where the encoder called [`flush`](crate::Encoder::flush).
    pub fn flush(&mut self) -> Result<(), Error> {
        self.envelope.clone()?;
        let start = self.range.bookmark();
        (self.range.flush()).map_err(|error| self.give_up(error.into(), start))
    }

    /// What [`Encoder::key`](crate::Encoder::key) gave before the step that comes next.
    pub fn key(&self) -> Key {
        self.check.key()
    }

    pub(crate) fn is_v1(&self) -> bool {
        matches!(self.envelope, Ok(envelope) if envelope.v1.is_some())
    }

    /// Runs a step of any kind.
    pub(crate) fn receive<S: Step>(&mut self, mut step: S) -> Result<(), Error> {
        if self.awaits(&step) {
            return Err(Error::Ended);
        }
        memory::check(0)?;
        step.validate(None, &self.runtime)?;
        let (envelope, start) = (self.envelope.clone()?, self.range.bookmark());
        self.runtime.progress.advance(0)?;
        let may_wait = self.extent == Extent::Partial;
        let models = may_wait.then(|| S::models(&mut self.models).clone());
        self.awaited = None;
        self.read(&mut step, envelope).map_err(|error| {
            let needed = self.range.needed();
            let error = self.give_up(error, start);
            if let (Error::Ended, Some(models)) = (&error, models) {
                *S::models(&mut self.models) = models;
                self.awaited = Some((outline(&step).collect(), needed));
            }
            error
        })
    }

    /// Whether `step` is known to lack bytes, so that there is no need to read it again.
    fn awaits(&self, step: &impl Step) -> bool {
        let (length, is_sound) = (self.range.data().len() as u64, self.envelope.is_ok());
        (self.awaited.as_ref()).is_some_and(|(awaited, needed)| {
            is_sound && length < *needed && outline(step).eq(awaited.iter().copied())
        })
    }

    /// After an error, only the place in the data and the step's models have changed.
    fn read<S: Step>(&mut self, step: &mut S, mut envelope: Envelope) -> Result<(), Error> {
        let (version, mut check) = (envelope.version, self.check);
        let context = Context {
            key: self.key(),
            version,
            effort: envelope.effort,
            runtime: &self.runtime,
        };
        if version < step.since() {
            return Err(Corrupt.into());
        }
        if let (true, Some(bits)) = (envelope.checked, check.due_before(step, version)) {
            check.read_tag(&mut self.range, bits)?;
        }
        if version > 2 {
            self.range.open_span();
        }
        let code = step.read(context, S::models(&mut self.models), &mut self.range)?;
        self.range.close_span()?;
        step.rebuild(code, context, &self.range)?;
        check.record(step, context);
        if let Some(envelope) = &mut envelope.v1 {
            envelope.record(outline(step));
        }
        (self.check, self.envelope) = (check, Ok(envelope));
        Ok(())
    }

    /// Goes back to `start` if more bytes may mend the error, and else makes it final.
    fn give_up(&mut self, error: Error, start: Bookmark) -> Error {
        self.range.rewind(start);
        match self.explain(error) {
            Error::Ended => Error::Ended,
            error => self.fail(error),
        }
    }

    fn fail(&mut self, error: Error) -> Error {
        self.envelope = Err(error.clone());
        error
    }

    /// The likeliest cause of a failure to read.
    fn explain(&self, error: Error) -> Error {
        use Error::{Ended, UnknownMethod, WrongSample, WrongSteps};
        let is_checked = matches!(self.envelope, Ok(envelope) if envelope.checked);
        let may_be_over = self.range.data().len() <= self.possible_end;
        match (self.extent, error) {
            // Bytes that passed their check do parse, so the caller has asked for other steps.
            (Extent::Whole, Error::Corrupt(_)) if is_checked => WrongSteps,
            (Extent::Partial, Error::Corrupt(Truncated)) => Ended,
            // What was taken for a step may have been the check.
            (Extent::Partial, Error::Corrupt(_) | UnknownMethod | WrongSteps | WrongSample)
                if may_be_over =>
            {
                Ended
            }
            (_, error) => error,
        }
    }
}
