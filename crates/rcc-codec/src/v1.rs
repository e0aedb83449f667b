//! The envelope of version 1: one byte of header, and four of check.
//!
//! The check is a CRC-32 of the seed, the header and the payload, with a digest of the steps XORed
//! into its low half. The high half can thus be verified before any decoding.

use std::borrow::Cow;

use rcc_core::gaussian::Effort;
use rcc_entropy::RangeDecoder;

use crate::Error;

/// The start of a message, and the digest of the steps that have been read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Envelope {
    header: u8,
    check: Option<u32>,
    digest: u32,
}

impl Envelope {
    pub fn open(
        mut bytes: Cow<[u8]>,
        checked: bool,
    ) -> Result<(Self, Effort, RangeDecoder), Error> {
        let effort = Effort::new((bytes[0] & 0x0f).into()).or(Err(rcc_entropy::Error::Corrupt))?;
        let check = checked.then(|| {
            bytes[1..]
                .first_chunk()
                .ok_or(rcc_entropy::Error::Truncated)
        });
        let check = check.transpose()?.copied().map(u32::from_le_bytes);
        let envelope = Self {
            header: bytes[0],
            check,
            digest: 0,
        };
        match &mut bytes {
            Cow::Borrowed(bytes) => *bytes = &bytes[envelope.size()..],
            Cow::Owned(bytes) => drop(bytes.drain(..envelope.size())),
        }
        Ok((envelope, effort, RangeDecoder::new(bytes)))
    }

    /// Its bytes.
    pub fn size(self) -> usize {
        if self.check.is_some() { 5 } else { 1 }
    }

    pub fn record(&mut self, outline: impl IntoIterator<Item = u64>) {
        for value in outline {
            self.digest = ((u64::from(self.digest) * 40_503 + value) % 65_521) as u32;
        }
    }

    /// Verifies the high half of the check, and tells whether the low half fits the steps so far.
    pub fn verify(self, seed: u64, payload: &[u8]) -> Result<bool, Error> {
        let Some(check) = self.check else {
            return Ok(true);
        };
        let mut hasher = crate::checksums::crc32();
        hasher.update(&seed.to_le_bytes());
        hasher.update(&[self.header]);
        hasher.update(payload);
        let digest = u16::try_from(check ^ hasher.finalize()).or(Err(Error::CheckFailed))?;
        Ok(u32::from(digest) == self.digest)
    }
}
