//! What surrounds the steps: the version and the effort before them, and the check after them.
//!
//! The header is the first four bits of the range-coded stream, so that a short message wastes none.
//! The check is three bytes that vouch for what was decoded, and a CRC-16 of the seed and all bytes
//! before it, which can be verified before any decoding.

use std::borrow::Cow;

use rcc_core::gaussian::Effort;
use rcc_entropy::{AdaptiveChoice, Model, RangeDecoder, RangeEncoder};

use crate::check::Check;
use crate::{Error, v1};

/// The version of the format that this release writes.
pub const FORMAT_VERSION: u8 = 3;

/// The bytes of the check.
pub(crate) const CHECK_BYTES: usize = 5;
/// The bits of the check that vouch for what was decoded.
const TAG_BITS: u32 = 24;

/// These settle any header. A range-coded one that lies near a border may need them all.
pub(crate) const HEADER_BYTES: usize = 8;

/// Efforts 1 to 9. The default costs half a bit.
const EFFORTS: AdaptiveChoice<9> = AdaptiveChoice::new([1, 1, 1, 1, 32, 1, 1, 1, 4], 0);

fn checksum(seed: u64, bytes: &[u8]) -> [u8; 2] {
    let mut digest = crate::checksums::crc16();
    digest.update(&seed.to_le_bytes());
    digest.update(bytes);
    digest.finalize().to_be_bytes()
}

/// A message without steps.
pub(crate) fn begin(effort: Effort, checked: bool) -> RangeEncoder {
    let mut range = RangeEncoder::after_nibble(FORMAT_VERSION << 1 | u8::from(checked));
    { EFFORTS }.encode(&mut range, effort.level() as usize - 1);
    range
}

/// The whole message.
pub(crate) fn seal(range: RangeEncoder, check: Option<&Check>) -> Vec<u8> {
    let mut message = range.finish();
    if let Some(check) = check {
        message.extend(&check.tag(TAG_BITS).to_be_bytes()[1..]);
        message.extend(checksum(check.seed, &message));
    }
    message
}

/// The envelope of a message that is being read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Envelope {
    pub version: u8,
    pub effort: Effort,
    pub checked: bool,
    pub v1: Option<v1::Envelope>,
}

impl Envelope {
    /// Reads the header, and gives the stream of steps.
    pub fn open(bytes: Cow<[u8]>, require_check: bool) -> Result<(Self, RangeDecoder), Error> {
        let header = *bytes.first().ok_or(rcc_entropy::Error::Truncated)?;
        let (version, checked) = (header >> 5, header & 0x10 != 0);
        let (v1, effort, range) = match version {
            1..=FORMAT_VERSION if require_check && !checked => return Err(Error::Unchecked),
            1 => {
                let (envelope, effort, range) = v1::Envelope::open(bytes, checked)?;
                (Some(envelope), effort, range)
            }
            2..=FORMAT_VERSION => {
                let mut range = RangeDecoder::after_nibble(bytes);
                let level = { EFFORTS }.decode(&mut range)? + 1;
                (None, Effort::new(level as u32)?, range)
            }
            _ => return Err(Error::UnknownVersion(version)),
        };
        Ok((
            Self {
                version,
                effort,
                checked,
                v1,
            },
            range,
        ))
    }

    /// The bytes that follow the stream.
    pub fn trailer(self) -> usize {
        if self.checked && self.v1.is_none() {
            CHECK_BYTES
        } else {
            0
        }
    }

    /// Verifies what can be verified of a stream and its trailer before decoding.
    pub fn verify_bytes(self, seed: u64, bytes: &[u8]) -> Result<(), Error> {
        match (self.v1, bytes.split_last_chunk()) {
            (Some(envelope), _) => envelope.verify(seed, bytes).map(drop),
            _ if !self.checked => Ok(()),
            (_, Some((rest, &crc))) if rest.len() > 3 && crc == checksum(seed, rest) => Ok(()),
            _ => Err(Error::CheckFailed),
        }
    }

    /// Verifies the rest, once every step has been read. Gives the length of the whole message.
    pub fn verify_steps(self, check: &Check, bytes: &[u8]) -> Result<usize, Error> {
        if let Some(envelope) = self.v1 {
            let fits = envelope.verify(check.seed, bytes)?;
            return fits
                .then_some(envelope.size() + bytes.len())
                .ok_or(Error::WrongSteps);
        }
        if let (true, &[.., a, b, c, _, _]) = (self.checked, bytes) {
            check.verify(u32::from_be_bytes([0, a, b, c]), TAG_BITS)?;
        }
        Ok(bytes.len())
    }
}
