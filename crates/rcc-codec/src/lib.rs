//! Reverse channel coding. The encoder knows a target q; both sides know a prior p and a seed; a
//! message of about KL(q||p) bits gives the decoder a sample of q, the same on every machine.
//!
//! ```
//! use rcc_codec::{Gaussian, Options, decode_gaussian, encode_gaussian};
//!
//! let means: Vec<f32> = (0..10_000).map(|i| (i as f32).sin()).collect();
//! let (target, prior) = (Gaussian::new(&means, 0.5), Gaussian::new(0.0, 1.0));
//!
//! let (mut sent, mut received) = (vec![0.0; 10_000], vec![0.0; 10_000]);
//! let encoded = encode_gaussian(target, prior, 7, Options::default(), &mut sent)?;
//! decode_gaussian(&encoded.message, prior, 7, Options::default(), &mut received)?;
//!
//! assert_eq!(sent, received);
//! assert!(8.0 * (encoded.message.len() as f64) < 1.2 * encoded.kl_bits);
//! # Ok::<(), rcc_codec::Error>(())
//! ```
//!
//! [`Encoder`] and [`Decoder`] put many steps in one message, and a [`Batch`] codes many messages at once.
//! A [`Step`] describes a step of any kind to all three.

mod arguments;
mod batch;
mod check;
mod checksums;
mod decoder;
mod encoder;
mod envelope;
mod kinds;
mod options;
mod sample;
mod step;
mod typed;
mod v1;

pub use arguments::{Argument, Function};
pub use batch::{Batch, Encoded};
pub use decoder::Decoder;
pub use encoder::Encoder;
pub use envelope::FORMAT_VERSION;
pub use kinds::Report;
pub use options::Options;
pub use rcc_core::categorical::{
    DEFAULT_TOLERANCE, Error as CategoricalError, Method as CategoricalMethod,
    Options as CategoricalOptions, Role as CategoricalRole,
};
pub use rcc_core::gaussian::{Gaussian, MAX_ELEMENTS, Method, kl_bits};
pub use rcc_core::random::{Key, derive_seed};
pub use rcc_core::runtime::Progress;
pub use rcc_core::{Error, ErrorKind, Fault, Values, distributions, math, memory, random, select};
pub use sample::{Output, Sample};
pub use step::Step;
pub use typed::{decode_gaussian, encode_gaussian, encode_gaussian_within, estimate_bits};

/// The result of [`Encoder::gaussian_within`].
pub type Delivery = Report;

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;
