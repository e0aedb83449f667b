//! A choice that can gain values without a change to the code of those it has.

use crate::{AdaptiveChoice, AdaptiveInteger, Error, Model, RangeDecoder, RangeEncoder, Rare};

/// Any `u64`. The last of the N values of an [`AdaptiveChoice`] is an escape: a [`Rare`] integer
/// follows, and is added to it. The values before it cost just what they do in that choice.
#[derive(Clone, Debug)]
pub struct OpenChoice<const N: usize> {
    choice: AdaptiveChoice<N>,
    beyond: Rare<AdaptiveInteger>,
}

impl<const N: usize> OpenChoice<N> {
    const LAST: u64 = N as u64 - 1;

    /// See [`AdaptiveChoice::new`].
    pub fn new(weights: [u32; N], increment: u32) -> Self {
        Self {
            choice: AdaptiveChoice::new(weights, increment),
            beyond: Rare::default(),
        }
    }

    /// Reads a value of the bare choice, which has no escape.
    pub fn decode_closed(&mut self, range: &mut RangeDecoder) -> Result<u64, Error> {
        Ok(self.choice.decode(range)? as u64)
    }
}

impl<const N: usize> Model for OpenChoice<N> {
    type Value = u64;

    fn encode(&mut self, range: &mut RangeEncoder, value: u64) {
        self.choice.encode(range, value.min(Self::LAST) as usize);
        if let Some(beyond) = value.checked_sub(Self::LAST) {
            self.beyond.encode(range, beyond);
        }
    }

    fn decode(&mut self, range: &mut RangeDecoder) -> Result<u64, Error> {
        let value = self.decode_closed(range)?;
        if value < Self::LAST {
            return Ok(value);
        }
        (value.checked_add(self.beyond.decode(range)?)).ok_or(Error::Corrupt)
    }
}
