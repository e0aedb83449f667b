//! About what the levels of a target carry and take, from a draw that is no part of any sample.

use super::{Cells, Target, pick};
use crate::bernoulli::Pass;
use crate::quantile::Prior;
use crate::random::{Key, Purpose};
use crate::step::Context;
use crate::{Error, Values, cost, memory};

/// A target that takes more levels to resolve may be too sharp for doubles.
const MOST_LEVELS: u32 = 36;

#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub kl_bits: f64,
    /// What the plans of the levels come to.
    planned: f64,
    /// How many levels are vectors, and how many of the digits that they steer are all but certain.
    vectors: f64,
    certain: f64,
}

impl Estimate {
    /// Follows the first levels. There is none for a target that is out of reach, or very sharp.
    pub fn new(
        target: Target,
        prior: Prior,
        elements: usize,
        context: Context,
    ) -> Result<Option<Self>, Error> {
        if target.beyond_reach(prior, elements)?.is_some() {
            return Ok(None);
        }
        let (mut cells, mut total) = (Cells::new(target, prior, elements)?, Self::default());
        let mut bits = memory::filled(false, elements)?;
        let mut own = Key::new(0).tile(u64::MAX).stream(Purpose::Encoder);
        while cells.digits.levels < MOST_LEVELS {
            context.runtime.progress.check()?;
            let heaviest = cells.split()?.heaviest;
            let kl_bits = total.add(&cells.ones, Pass::new(0, context))?;
            if heaviest <= 1.0 / 16.0 && kl_bits <= 0.01 * total.kl_bits + 0.01 {
                // Each later level has a quarter of the last one's KL.
                total.kl_bits += kl_bits / 3.0;
                total.planned += kl_bits / 3.0;
                return Ok(Some(total));
            }
            for (bit, &one) in bits.iter_mut().zip(&cells.ones) {
                *bit = own.uniform() < one;
            }
            cells.descend(&bits);
        }
        Ok(None)
    }

    /// Counts a level, and gives its KL.
    fn add(&mut self, ones: &[f64], pass: Pass) -> Result<f64, Error> {
        let pair = [Values::F64(ones), Values::Scalar(0.5)];
        let kl_bits = pass.kl_bits(pair, ones.len())?;
        self.kl_bits += kl_bits;
        if pick::affordable(ones, kl_bits).is_some() {
            self.planned += kl_bits;
            return Ok(kl_bits);
        }
        let planned = pass.estimate(pair, kl_bits, ones.len());
        self.planned += planned;
        self.vectors += 1.0;
        // Flips take up to a bit each, and no more for one that is certain.
        if planned < 0.9 * ones.len() as f64 {
            self.certain += ones.iter().filter(|&one| (one - 0.5).abs() > 0.497).count() as f64;
        }
        Ok(kl_bits)
    }

    pub fn bits(self) -> f64 {
        self.planned
            + cost::LEVELS.fixed
            + cost::LEVELS.each * self.vectors
            + cost::CERTAIN_DIGIT * self.certain
    }
}

#[cfg(test)]
mod calibrate {
    use super::*;
    use crate::cost::fit::{Point, context, report, size};
    use crate::gaussian::Gaussian;
    use crate::runtime::Runtime;

    /// Logistic or uniform targets under a normal prior.
    fn send(seed: u64, runtime: &Runtime) -> Point<3> {
        let (context, count) = (context(seed, 5, runtime), 16 << (2 * (seed % 5)));
        let (shift, scale) = [(0.2, 0.5), (0.8, 0.3), (1.0, 0.05)][seed as usize % 3];
        let mut stream = Key::new(!seed).stream(Purpose::Encoder);
        let means = Vec::from_iter((0..count).map(|_| shift * stream.normal()));
        let cdf = |values: &[f64], masses: &mut [f64]| {
            for ((mass, value), mean) in masses.iter_mut().zip(values).zip(&means) {
                let x = (value - mean) / scale;
                *mass = [1.0 / (1.0 + libm::exp(-x)), (0.5 + x / 6.0).clamp(0.0, 1.0)]
                    [seed as usize % 2];
            }
            Ok(())
        };
        let pair = (Target::Cdf(&cdf), Prior::Normal(Gaussian::new(0.0, 1.0)));
        let estimate = Estimate::new(pair.0, pair.1, count, context)
            .unwrap()
            .unwrap();
        let (models, sample) = (&mut Default::default(), &mut vec![0.0; count]);
        Point {
            bits: size(|range| {
                _ = super::super::encode(pair, true, context, models, range, sample).unwrap()
            }),
            estimate: estimate.bits(),
            slopes: [1.0, estimate.vectors, estimate.certain],
        }
    }

    #[test]
    #[ignore = "run by benches/calibrate"]
    fn levels() {
        let runtime = Runtime::new(1);
        let constants = [
            ("LEVELS.fixed", cost::LEVELS.fixed),
            ("LEVELS.each", cost::LEVELS.each),
            ("CERTAIN_DIGIT", cost::CERTAIN_DIGIT),
        ];
        report(constants, (0..240).map(|seed| send(seed, &runtime)));
    }
}
