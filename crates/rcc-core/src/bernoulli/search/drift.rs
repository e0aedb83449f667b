//! The mean that a stage gives an element.
//!
//! Let the variance τ remain, and let a be the element's sum plus its prior's probit, over √τ. The
//! prior now gives a one the probability P = Φ(a). Weighting the paths that end in a one by e^λ
//! gives the next stage, of variance v, the mean
//!
//! ```text
//! y = √(v / τ) (e^λ - 1) φ(a) / (1 + (e^λ - 1) P)
//! ```
//!
//! Any smooth formula near this one costs about as little. The law comes out right because the
//! [table](super::table) follows the very formula that is used.

use std::f32::consts::{LN_2, LOG2_E};

use crate::memory::{self, OutOfMemory};
use crate::stages::{Drift, Share};

/// An element's *boost* λ, in the form that its stages use.
#[derive(Clone, Copy)]
pub(super) struct Boost {
    odds: f32,
    strength: f32,
}

impl Boost {
    /// A stage cannot narrow its noise, as the weighted paths would. Strong boosts push harder instead.
    #[inline(always)]
    pub fn new(boost: f32) -> Self {
        let odds = exp(boost);
        Self {
            odds,
            strength: (odds - 1.0) * (1.0 + boost * boost / 64.0),
        }
    }

    /// y / √(v / τ), with the logistic function of 1.6 a + 0.07 a³ for Φ(a).
    #[inline(always)]
    pub fn push(self, a: f32) -> f32 {
        let a = a.clamp(-7.0, 7.0);
        let against = exp(a * (-1.6 - 0.07 * (a * a)));
        let slope = 1.6 + 0.21 * (a * a);
        self.strength * slope * against / ((1.0 + against) * (self.odds + against))
    }
}

/// e^x for |x| < 80, to a relative 5e-6, and with the same bits on every tier.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let rounded = x * LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2;
    let terms = [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let series = terms
        .iter()
        .fold(1.0 / 120.0, |sum, term| sum * rest + term);
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// Steers each element of a tile by its boost.
pub(super) struct Boosted {
    shares: Vec<Share>,
    probits: Vec<f32>,
    odds: Vec<f32>,
    strengths: Vec<f32>,
}

impl Boosted {
    pub fn new(shares: Vec<Share>, elements: usize) -> Result<Self, OutOfMemory> {
        Ok(Self {
            shares,
            probits: memory::filled(0.0, elements)?,
            odds: memory::filled(1.0, elements)?,
            strengths: memory::filled(0.0, elements)?,
        })
    }

    /// Gives the elements from `start` on the probits of their priors, and their boosts.
    #[inline(always)]
    pub fn set(&mut self, start: usize, probits: &[f64], boosts: &[f32]) {
        let places = self.odds[start..]
            .iter_mut()
            .zip(&mut self.strengths[start..]);
        for ((odds, strength), &boost) in places.zip(boosts) {
            let boost = Boost::new(boost);
            (*odds, *strength) = (boost.odds, boost.strength);
        }
        for (place, &probit) in self.probits[start..].iter_mut().zip(probits) {
            *place = probit as f32;
        }
    }
}

impl Drift for Boosted {
    #[inline(always)]
    fn means(&self, stage: usize, start: usize, sums: &[f64], means: &mut [f32]) {
        let Share { variance, rest } = self.shares[stage];
        let scale = (variance + rest).sqrt().recip() as f32;
        let root = (variance / (variance + rest)).sqrt() as f32;
        let boosts = self.odds[start..].iter().zip(&self.strengths[start..]);
        let elements = sums.iter().zip(&self.probits[start..]).zip(boosts);
        for (mean, ((&sum, probit), (&odds, &strength))) in means.iter_mut().zip(elements) {
            *mean = root * Boost { odds, strength }.push((sum as f32 + probit) * scale);
        }
    }
}
