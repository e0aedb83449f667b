//! The power law that the selectors' indices follow.
//!
//! An index is coded as its band, which is half an octave, then as up to five choices between the
//! halves of what is left, then uniformly. By then `n^-s` is within `s / 128` of flat, and the
//! index costs `6 s` bits or more, so the uniform part is off by under 0.3%.

use crate::fixed::{exp_negative, ln};
use crate::{Error, Model, RangeDecoder, RangeEncoder, Uniform};

const BANDS: usize = 127;
const HALVINGS: usize = 5;

/// Indices from 1, with `P(n)` in proportion to `n^-exponent`.
#[derive(Clone, Debug)]
pub struct Zipf {
    exponent: u32,
    limit: u64,
    bands: Weights<BANDS>,
}

impl Zipf {
    /// An exponent of 1. Exponents have 16 bits after the point.
    pub const ONE: u32 = 1 << 16;

    /// The law of `exponent / Zipf::ONE` on `1..=u64::MAX`.
    pub fn new(exponent: u32) -> Self {
        Self::with_limit(exponent, u64::MAX)
    }

    /// The law of `exponent / Zipf::ONE` on `1..=limit`. With a limit of 0, decoding is an error.
    pub fn with_limit(exponent: u32, limit: u64) -> Self {
        let spans = (0..bands_up_to(limit)).map(|band| Span::band(band, limit));
        Self {
            exponent,
            limit,
            bands: Weights::of(spans, exponent),
        }
    }

    fn weigh(&self, halves: [Span; 2]) -> Weights<2> {
        Weights::of(halves.into_iter(), self.exponent)
    }
}

impl Model for Zipf {
    type Value = u64;

    fn encode(&mut self, encoder: &mut RangeEncoder, index: u64) {
        assert!(
            (1..=self.limit).contains(&index),
            "a Zipf index is from 1 to the limit"
        );
        let band = bands_up_to(index) - 1;
        if self.limit > 1 {
            self.bands.encode(encoder, band);
        }
        let mut span = Span::band(band, self.limit);
        for _ in 0..HALVINGS {
            let Some(halves) = span.halves() else { break };
            let half = usize::from(index >= halves[1].first);
            self.weigh(halves).encode(encoder, half);
            span = halves[half];
        }
        Uniform::new(span.count).encode(encoder, index - span.first);
    }

    fn decode(&mut self, decoder: &mut RangeDecoder) -> Result<u64, Error> {
        let band = match self.limit {
            0 => return Err(Error::Corrupt),
            1 => 0,
            _ => self.bands.decode(decoder)?,
        };
        let mut span = Span::band(band, self.limit);
        for _ in 0..HALVINGS {
            let Some(halves) = span.halves() else { break };
            span = halves[self.weigh(halves).decode(decoder)?];
        }
        Ok(span.first + Uniform::new(span.count).decode(decoder)?)
    }
}

/// How many bands start at or below `index`. They start at 1, 2, 3, 4, 6, 8, 12, 16, 24, ...
fn bands_up_to(index: u64) -> usize {
    let shift = (index >> 1).checked_ilog2().unwrap_or(0);
    2 * shift as usize + (index >> shift) as usize
}

/// Consecutive indices.
#[derive(Clone, Copy)]
struct Span {
    first: u64,
    count: u64,
}

impl Span {
    fn band(band: usize, limit: u64) -> Self {
        let shift = band.saturating_sub(1) / 2;
        let first = ((band + 1 - 2 * shift) as u64) << shift;
        Self {
            first,
            count: (limit - first + 1).min(1 << shift),
        }
    }

    fn halves(self) -> Option<[Self; 2]> {
        let lower = Self {
            count: self.count / 2,
            ..self
        };
        let upper = Self {
            first: self.first + lower.count,
            count: self.count - lower.count,
        };
        (self.count > 1).then_some([lower, upper])
    }

    /// The logs of two terms whose sum is, up to a common factor, that of `n^-s` over the span.
    ///
    /// This is Gauss's two-point rule: `count * x^-s` at `count / sqrt(12)` either side of the
    /// middle. One or two indices are their own points, and are exact.
    fn log_terms(self, exponent: u32) -> [i64; 2] {
        // In 128ths, where 1 / sqrt(12) is 37.
        let (first, count) = (u128::from(self.first), u128::from(self.count));
        let middle = 128 * first + 64 * (count - 1);
        let reach = (37 * count).min(64 * (count - 1));
        let log_count = ln(count) as i64;
        [middle - reach, middle + reach]
            .map(|x| log_count - ((u128::from(exponent) * u128::from(ln(x))) >> 16) as i64)
    }
}

/// The law of a choice among at most `N <= 128` spans.
#[derive(Clone, Debug)]
struct Weights<const N: usize> {
    each: [u32; N],
    total: u64,
}

impl<const N: usize> Weights<N> {
    fn of(spans: impl ExactSizeIterator<Item = Span>, exponent: u32) -> Self {
        let mut terms = [[0; 2]; N];
        let terms = &mut terms[..spans.len()];
        for (pair, span) in terms.iter_mut().zip(spans) {
            *pair = span.log_terms(exponent);
        }
        let largest = terms.iter().flatten().copied().max().unwrap_or(0);
        let mut each = [0; N];
        for (weight, pair) in each.iter_mut().zip(terms) {
            let [a, b] = pair.map(|term| exp_negative(largest.abs_diff(term)));
            // At most 2^25, so that 128 of them fit the coder.
            *weight = ((a + b).div_ceil(256) as u32).max(1);
        }
        Self {
            each,
            total: each.iter().copied().map(u64::from).sum(),
        }
    }

    fn encode(&self, encoder: &mut RangeEncoder, choice: usize) {
        encoder.put_weighted(choice, &self.each, self.total);
    }

    fn decode(&self, decoder: &mut RangeDecoder) -> Result<usize, Error> {
        decoder.take_weighted(&self.each, self.total)
    }
}
