//! Targets and round trips that the Gaussian tests share.
#![allow(dead_code, reason = "each file of tests uses a part")]

use rcc_codec::{Gaussian, Method, Options, decode_gaussian, encode_gaussian};
use rcc_core::random::{Key, Purpose, Stream};

/// A target against the prior N(0, I).
pub struct Case {
    pub name: &'static str,
    pub shift: Vec<f64>,
    pub scale: Vec<f64>,
}

pub struct Sent {
    pub message: Vec<u8>,
    pub kl_bits: f64,
    pub sample: Vec<f64>,
}

pub fn prior() -> Gaussian<'static> {
    Gaussian::new(0.0, 1.0)
}

pub fn using(method: Method) -> Options {
    Options::default().with_method(method)
}

pub fn unchecked() -> Options {
    Options::default().with_check(false)
}

pub fn bits(sample: &[f64]) -> Vec<u64> {
    sample.iter().map(|value| value.to_bits()).collect()
}

impl Case {
    /// `element` gives the shift and the scale at an index, and may draw from the stream.
    pub fn new(
        name: &'static str,
        size: usize,
        element: impl Fn(usize, &mut Stream) -> (f64, f64),
    ) -> Self {
        let mut stream = Key::new(size as u64).step(99).stream(Purpose::Encoder);
        let (shift, scale) = (0..size).map(|i| element(i, &mut stream)).unzip();
        Self { name, shift, scale }
    }

    /// What a trained autoencoder gives: scales from 0.01 to 1.2, with shifts that fill the prior.
    pub fn mixed(size: usize) -> Self {
        Self::new("mixed scales", size, |_, stream| {
            let scale = 1.2 * libm::exp(-4.8 * stream.uniform().powi(3));
            ((1.0 - scale * scale).abs().sqrt() * stream.normal(), scale)
        })
    }

    /// What a diffusion model gives: scales of 1, and a shift of this norm in a random direction.
    pub fn shifted(size: usize, norm: f64) -> Self {
        let mut case = Self::new("shifted", size, |_, stream| (stream.normal(), 1.0));
        let factor = norm / case.shift.iter().map(|m| m * m).sum::<f64>().sqrt();
        case.shift.iter_mut().for_each(|shift| *shift *= factor);
        case
    }

    pub fn encode(&self, seed: u64, options: Options) -> Sent {
        let target = Gaussian::new(&self.shift, &self.scale);
        let mut sample = vec![0.0; self.shift.len()];
        let encoded = encode_gaussian(target, prior(), seed, options, &mut sample).unwrap();
        Sent {
            message: encoded.message,
            kl_bits: encoded.kl_bits,
            sample,
        }
    }

    /// Encodes, and checks that the decoder gets the same bits.
    pub fn round_trip(&self, seed: u64, options: Options) -> Sent {
        let sent = self.encode(seed, options);
        let mut decoded = vec![0.0; self.shift.len()];
        decode_gaussian(&sent.message, prior(), seed, options, &mut decoded).unwrap();
        assert!(bits(&decoded) == bits(&sent.sample), "{}", self.name);
        sent
    }

    /// A sample as deviations from the target's mean.
    pub fn residuals(&self, sample: &[f64]) -> Vec<f64> {
        let elements = sample.iter().zip(&self.shift).zip(&self.scale);
        elements.map(|((z, m), s)| (z - m) / s).collect()
    }
}

/// Rounds to single precision.
pub fn single(x: f64) -> f64 {
    (x as f32).into()
}

/// Rounds to half precision, within its range.
pub fn half(x: f64) -> f64 {
    let unit = libm::exp2(libm::log2(x.abs()).floor().max(-14.0) - 10.0);
    (x / unit).round_ties_even() * unit
}
