//! An integer near a forecast, which now and then is far off.

use std::ops::Range;

use rcc_entropy::{Model, RangeDecoder, RangeEncoder, Weighted};

/// Student's t with four degrees of freedom, rounded to the integers of a range. Its distribution
/// function takes only a square root, and it costs 0.05 bit more than a normal that is right.
pub(crate) struct Near {
    pub centre: f64,
    pub spread: f64,
    pub values: Range<i64>,
}

impl Near {
    const TOTAL: u32 = 1 << 24;

    /// Four times the mass below `value`, less 2.
    fn below(&self, value: i64) -> f64 {
        let t = (value as f64 - 0.5 - self.centre) / self.spread;
        let s = t / (4.0 + t * t).sqrt();
        s * (3.0 - s * s)
    }

    /// Halves the range until one value is left. `is_upper` is given the odds of the two halves, and
    /// the first value of the upper.
    fn bisect<E>(
        &self,
        mut is_upper: impl FnMut(Weighted, i64) -> Result<bool, E>,
    ) -> Result<i64, E> {
        let mut ends = [self.values.start, self.values.end].map(|end| (end, self.below(end)));
        while ends[1].0 - ends[0].0 > 1 {
            let middle = (ends[0].0 + ends[1].0) >> 1;
            let cut = self.below(middle);
            // Far out, the masses are lost in rounding, and the halves become equally likely.
            let [lower, upper] = [cut - ends[0].1, ends[1].1 - cut].map(|mass| mass.max(1e-13));
            let weight = 1 + (lower / (lower + upper) * f64::from(Self::TOTAL - 2)) as u32;
            let is_upper = is_upper(Weighted(&[weight, Self::TOTAL - weight]), middle)?;
            ends[usize::from(!is_upper)] = (middle, cut);
        }
        Ok(ends[0].0)
    }
}

impl Model for Near {
    type Value = i64;

    fn encode(&mut self, range: &mut RangeEncoder, value: i64) {
        let Ok::<_, std::convert::Infallible>(written) = self.bisect(|mut halves, middle| {
            halves.encode(range, usize::from(value >= middle));
            Ok(value >= middle)
        });
        assert_eq!(written, value, "the value is outside the model's range");
    }

    fn decode(&mut self, range: &mut RangeDecoder) -> Result<i64, rcc_entropy::Error> {
        self.bisect(|mut halves, _| Ok(halves.decode(range)? == 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_comes_back_and_far_ones_cost_little() {
        let mut near = Near {
            centre: 7.3,
            spread: 2.0,
            values: -(1 << 20)..1 << 20,
        };
        for (value, most_bits) in [(7, 3), (12, 6), (100, 28), (-(1 << 20), 66), (999_999, 66)] {
            let mut encoder = RangeEncoder::default();
            let start = encoder.spent();
            near.encode(&mut encoder, value);
            assert!(encoder.spent().bits_since(start) <= most_bits, "{value}");
            let bytes = encoder.finish();
            assert_eq!(near.decode(&mut RangeDecoder::new(&bytes)), Ok(value));
        }
    }
}
