//! Integers to bytes, and back: a range coder and models for it.
//!
//! Everything is integer arithmetic, so every machine writes and reads the same bytes.
//! `docs/format/entropy.md` specifies them; a change to them is a breaking change.
//!
//! The decoder must use the encoder's models, in the same order and the same starting state.
//!
//! ```
//! use rcc_entropy::{Model, RangeDecoder, RangeEncoder, Uniform, Zipf};
//!
//! let mut zipf = Zipf::new(Zipf::ONE + Zipf::ONE / 8);
//! let mut encoder = RangeEncoder::new();
//! zipf.encode(&mut encoder, 40_000);
//! Uniform::new(6).encode(&mut encoder, 5);
//! let bytes = encoder.finish();
//!
//! let mut decoder = RangeDecoder::new(&bytes);
//! assert_eq!(zipf.decode(&mut decoder)?, 40_000);
//! assert_eq!(Uniform::new(6).decode(&mut decoder)?, 5);
//! assert_eq!(decoder.position(), bytes.len());
//! # Ok::<(), rcc_entropy::Error>(())
//! ```

mod adaptive;
mod bell;
mod elias;
mod fixed;
mod open;
mod range;
mod rare;
mod uniform;
mod weighted;
mod zipf;

pub use adaptive::{AdaptiveBit, AdaptiveChoice, AdaptiveInteger, AdaptiveSigned};
pub use bell::Bell;
pub use elias::{EliasDelta, EliasGamma};
pub use open::OpenChoice;
pub use range::{Bookmark, Mark, RangeDecoder, RangeEncoder, Spent};
pub use rare::Rare;
pub use uniform::Uniform;
pub use weighted::Weighted;
pub use zipf::Zipf;

/// Why bytes could not be decoded. What a decoder returns after an error has no meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The data ends before it settles the value.
    #[error("the message is cut short")]
    Truncated,
    /// No encoder writes these bytes with this model.
    #[error("the message is corrupt")]
    Corrupt,
}

/// A probability law that codes values. An adaptive model also learns from them.
pub trait Model {
    /// What the model codes.
    type Value;

    /// Appends `value` to the message.
    ///
    /// # Panics
    /// If `value` is outside the range that the model documents.
    fn encode(&mut self, encoder: &mut RangeEncoder, value: Self::Value);

    /// Reads the next value. No bytes make it panic.
    fn decode(&mut self, decoder: &mut RangeDecoder) -> Result<Self::Value, Error>;
}

/// The number of bits in `value` without its leading zeros: 0 for 0.
const fn bit_length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}
