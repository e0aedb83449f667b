//! A target, as its distribution function, and whether the digits can reach it.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::gaussian::Gaussian;
use crate::quantile::prior::with_normals;
use crate::quantile::{Function, MAX_LEVELS, Prior, call, refusal};
use crate::{Error, math, memory};

/// The name of a target's function in an error.
pub(super) const CDF: &str = "the target's distribution function";

/// What only the encoder knows of each element.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// A normal distribution.
    Normal(Gaussian<'a>),
    /// Any other, by its mass below a value. It is asked for any finite value.
    Cdf(Function<'a>),
}

impl Target<'_> {
    /// Writes the mass below each of the `values`. `finite` is room for as many.
    pub(super) fn masses(
        self,
        values: &[f64],
        finite: &mut [f64],
        masses: &mut [f64],
    ) -> Result<(), Error> {
        match self {
            Self::Normal(normal) => {
                with_normals(normal, masses, |i, _, mean, std| {
                    libm::erfc((mean - values[i]) / std * FRAC_1_SQRT_2) / 2.0
                });
            }
            Self::Cdf(cdf) => {
                for (finite, &value) in finite.iter_mut().zip(values) {
                    *finite = if value.is_finite() { value } else { 0.0 };
                }
                call(CDF, cdf, finite, masses)?;
                for (mass, &value) in masses.iter_mut().zip(values) {
                    *mass = if value.is_finite() {
                        *mass
                    } else {
                        f64::from(value > 0.0)
                    };
                }
            }
        }
        Ok(())
    }

    /// Why the target is refused, if over 2^-17 of it, in all elements together, lies beyond the
    /// farthest finite value of one of the prior's tails. Functions are seldom good far out, so they are
    /// asked no farther than it takes.
    pub(in crate::quantile) fn beyond_reach(
        self,
        prior: Prior,
        elements: usize,
    ) -> Result<Option<Error>, Error> {
        let room = || memory::filled(0.0, elements);
        let (mut places, mut values, mut masses, mut beyond) = (room()?, room()?, room()?, room()?);
        'tails: for (sign, end, side) in [(1.0, 0.0, "below"), (-1.0, 1.0, "above")] {
            beyond.fill(1.0);
            for depth in [40, 53, 128, MAX_LEVELS as i32] {
                places.fill(sign * math::pow2(-depth));
                prior.values(&mut places, &mut values)?;
                self.masses(&values, &mut places, &mut masses)?;
                for ((beyond, value), mass) in beyond.iter_mut().zip(&values).zip(&masses) {
                    *beyond = if value.is_finite() {
                        (mass - end).abs()
                    } else {
                        *beyond
                    };
                }
                if beyond.iter().sum::<f64>() <= math::pow2(-17) {
                    continue 'tails;
                }
            }
            let worst =
                (0..elements).max_by(|&i, &j| beyond[i].total_cmp(&beyond[j]).then(j.cmp(&i)));
            let fault = |i: usize| {
                let fault = format_args!(
                    "must rise from 0 to 1 within the prior's reach, but leaves a mass of {:.1e} {side} it; \
                     the prior needs a wider support or a heavier tail",
                    beyond[i]
                );
                refusal(CDF, i, fault)
            };
            return Ok(worst.map(fault));
        }
        Ok(None)
    }
}
