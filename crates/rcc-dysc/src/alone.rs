//! A prior on its own, outside any sum.

use crate::MAX_INTEGER;
use crate::envelope::{Envelope, check_digits, checked};
use crate::error::{Error, Result};
use crate::law::{Kind, Law};
use crate::numeric::{Rng, uniform};
use crate::term::Term;

pub(crate) struct Alone {
    term: Term,
    envelope: Envelope,
}

impl Alone {
    fn new(law: &Law) -> Result<Self> {
        let (location, scale) = law.location_and_scale();
        // The heaviest lognormal has 1e-34 of its mass beyond 1e80 times its scale.
        let reach = if law.integer {
            8.0 * MAX_INTEGER - 1.0
        } else {
            1e80 * scale + location.abs()
        };
        let is_normal = matches!(law.kind, Kind::Normal { .. });
        let origin = if is_normal { location } else { 0.0 };
        let mut term = Term::new(law.clone(), 1.0);
        term.place(origin.clamp(law.low, law.high), 1.0);
        let span = (term.span.0.max(-reach), term.span.1.min(reach));
        let envelope = Envelope::new(&term, &[span], 0.0, 0.02)?;
        if envelope.ln_mass == f64::NEG_INFINITY {
            let cause = "a prior has no probability within its bounds";
            return Err(Error::BadArgument(cause.into()));
        }
        Ok(Self { term, envelope })
    }

    /// The log of the probability that a law's bounds leave it, closely enough for a sum of `variables`.
    pub fn ln_within_bounds(law: &Law, variables: usize) -> Result<f64> {
        let Self { term, envelope } = Self::new(law)?;
        // Only the evidence needs this, and it can do with two digits fewer than the draws.
        check_digits(0.01 * envelope.ln_mass.abs())?;
        envelope.ln_integral(&term, variables)
    }

    /// Prepares to draw a variable of weight 0, about which the total says nothing.
    pub fn sampler(law: &Law) -> Result<Self> {
        let alone = Self::new(law)?;
        alone.envelope.check_precision()?;
        let (low, high) = alone.envelope.above(alone.envelope.peak().1 - 40.0);
        if law.integer && high.max(-low) > 4.0 * MAX_INTEGER {
            let cause = "a variable of weight 0 ranges beyond the integers that floats hold";
            return Err(Error::LimitExceeded(cause.into()));
        }
        Ok(alone)
    }

    pub fn draw(&self, rng: &mut Rng) -> Result<f64> {
        loop {
            let (y, piece) = self.envelope.sample(rng);
            if uniform(rng) < checked(self.envelope.ln_fit(&self.term, piece, y).exp())? {
                return Ok(self.term.x(y));
            }
        }
    }
}
