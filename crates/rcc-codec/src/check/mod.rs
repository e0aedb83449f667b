//! A few bits that vouch for what was decoded.
//!
//! A *tag* has an exact part, from a hash of every step's kind, sizes and discrete sample. Its other
//! 18 bits are a [`Fingerprint`] of the Gaussian samples, offset by the same hash.

mod fingerprint;

use rcc_core::random::{Purpose, Stream};
use rcc_core::step::{Context, Kind, Sample, Step};
use rcc_entropy::{Model, RangeDecoder, RangeEncoder, Uniform};

use crate::{Error, Key, derive_seed};
use fingerprint::Fingerprint;

/// The bits of a checkpoint's tag. With 24, one could lengthen a message by four bytes.
pub(crate) const CHECKPOINT_BITS: u32 = 23;
/// The most Gaussian steps in one fingerprint. Their drifts are forgiven together, so among many more
/// a wrong one would hide.
const MOST_STEPS: u64 = 64;

/// What both sides must agree on: the number of a step's kind, and then its sizes.
pub(crate) fn outline(step: &impl Step) -> impl Iterator<Item = u64> {
    std::iter::once(step.kind() as u64).chain(step.sizes())
}

/// What both sides keep of the steps so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Check {
    pub seed: u64,
    /// Whether a decoder takes a sample that is not the encoder's.
    any_prior: bool,
    steps: u64,
    hash: u64,
    /// Whether the hash rests on a prior.
    has_symbols: bool,
    /// Of the samples since the last tag.
    fingerprint: Fingerprint,
    /// How many Gaussian steps there were since then.
    gaussians: u64,
}

impl Check {
    pub fn new(seed: u64, any_prior: bool) -> Self {
        Self {
            seed,
            any_prior,
            steps: 0,
            hash: seed,
            has_symbols: false,
            fingerprint: Fingerprint::default(),
            gaussians: 0,
        }
    }

    /// The randomness of the step that comes next.
    pub fn key(&self) -> Key {
        Key::new(self.seed).step(self.steps)
    }

    /// The bits of the tag that comes before `step` in a message with a check, if one does.
    pub fn due_before(&self, step: &impl Step, version: u8) -> Option<u32> {
        let is_full = version > 2 && self.gaussians >= MOST_STEPS;
        (is_full && step.kind() == Kind::Gaussian).then_some(Fingerprint::BITS)
    }

    /// Counts a step as done.
    pub fn record(&mut self, step: &impl Step, context: Context) {
        self.hash = outline(step).fold(self.hash, derive_seed);
        match step.sample() {
            Sample::Reals { values, p_std } => self.fingerprint.add(values, p_std, context),
            Sample::Symbols(symbols) => self.record_symbols(symbols, u32::to_le_bytes),
            Sample::Bits(bits) => self.record_symbols(bits, |bit| [u8::from(bit)]),
            Sample::Index(index) => self.hash = derive_seed(self.hash, index),
        }
        self.steps += 1;
        self.gaussians += u64::from(step.kind() == Kind::Gaussian);
    }

    fn record_symbols<T: Copy, const N: usize>(
        &mut self,
        symbols: &[T],
        bytes: impl Fn(T) -> [u8; N],
    ) {
        let (mut hasher, mut buffer) = (crate::checksums::crc32(), Vec::new());
        for symbols in symbols.chunks(4096) {
            buffer.clear();
            buffer.extend(symbols.iter().map(|&symbol| bytes(symbol)));
            hasher.update(buffer.as_flattened());
        }
        self.hash = derive_seed(self.hash, hasher.finalize().into());
        self.has_symbols = true;
    }

    /// Writes a tag into the stream.
    pub fn write_tag(&mut self, range: &mut RangeEncoder, bits: u32) {
        Uniform::bits(bits).encode(range, self.tag(bits).into());
        self.record_tag();
    }

    /// Reads a tag from the stream, and verifies it.
    pub fn read_tag(&mut self, range: &mut RangeDecoder, bits: u32) -> Result<(), Error> {
        self.verify(Uniform::bits(bits).decode(range)? as u32, bits)?;
        self.record_tag();
        Ok(())
    }

    /// A tag takes no step's number, so it changes no sample.
    fn record_tag(&mut self) {
        self.hash = derive_seed(self.hash, 0);
        (self.fingerprint, self.gaussians) = (Fingerprint::default(), 0);
    }

    /// The exact part of a tag of `bits` bits, and the stream that offsets the rest.
    fn exact_part(&self, bits: u32) -> (u32, Stream) {
        let mut stream = Key::new(self.hash)
            .block(bits.into())
            .stream(Purpose::Check);
        let exact = stream.word().unbounded_shr(32 + Fingerprint::BITS - bits);
        (exact, stream)
    }

    /// The encoder's tag for the steps so far.
    pub fn tag(&self, bits: u32) -> u32 {
        let (exact, offsets) = self.exact_part(bits);
        exact << Fingerprint::BITS | self.fingerprint.cells(offsets)
    }

    /// Compares the encoder's tag with what the decoder has.
    pub fn verify(&self, tag: u32, bits: u32) -> Result<(), Error> {
        let (exact, offsets) = self.exact_part(bits);
        if exact != tag >> Fingerprint::BITS && !(self.any_prior && self.has_symbols) {
            return Err(Error::WrongSteps);
        }
        let fits = self.any_prior || self.fingerprint.is_near(tag, offsets);
        fits.then_some(()).ok_or(Error::WrongSample)
    }
}
