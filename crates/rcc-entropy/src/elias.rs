//! Elias's universal codes: a value's length, then its bits after the leading one.

use crate::{Error, Model, RangeDecoder, RangeEncoder, Uniform};

/// Integers from 1, in `2 floor(log2 n) + 1` bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct EliasGamma;

/// Integers from 1, in about `log2 n + 2 log2 log2 n` bits: shorter than [`EliasGamma`] from 32 on.
#[derive(Clone, Copy, Debug, Default)]
pub struct EliasDelta;

impl Model for EliasGamma {
    type Value = u64;

    fn encode(&mut self, encoder: &mut RangeEncoder, value: u64) {
        let octave = octave_of(value);
        for i in 0..=octave {
            Uniform::bits(1).encode(encoder, u64::from(i == octave));
        }
        Uniform::bits(octave).encode(encoder, value - (1 << octave));
    }

    fn decode(&mut self, decoder: &mut RangeDecoder) -> Result<u64, Error> {
        for octave in 0..u64::BITS {
            if Uniform::bits(1).decode(decoder)? == 1 {
                return decode_within(decoder, octave);
            }
        }
        Err(Error::Corrupt)
    }
}

impl Model for EliasDelta {
    type Value = u64;

    fn encode(&mut self, encoder: &mut RangeEncoder, value: u64) {
        let octave = octave_of(value);
        EliasGamma.encode(encoder, u64::from(octave) + 1);
        Uniform::bits(octave).encode(encoder, value - (1 << octave));
    }

    fn decode(&mut self, decoder: &mut RangeDecoder) -> Result<u64, Error> {
        match EliasGamma.decode(decoder)? {
            length @ 1..=64 => decode_within(decoder, length as u32 - 1),
            _ => Err(Error::Corrupt),
        }
    }
}

fn octave_of(value: u64) -> u32 {
    value.checked_ilog2().expect("Elias codes start at 1")
}

fn decode_within(decoder: &mut RangeDecoder, octave: u32) -> Result<u64, Error> {
    Ok((1 << octave) + Uniform::bits(octave).decode(decoder)?)
}
