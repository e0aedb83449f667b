//! A Bernoulli step, as the codec runs it.

use rcc_entropy::{RangeDecoder, RangeEncoder};

use super::{MAX_ELEMENTS, Models, PIECE, Pass, Waiting, divergence};
use crate::runtime::Runtime;
use crate::simd::dispatch;
use crate::step::{Context, Kind, Sample, Step};
use crate::{Error, Values};

/// A step that sends one bit an element.
#[derive(Debug)]
pub struct BernoulliStep<'a> {
    /// The prior's probability of a one.
    pub prior: Values<'a>,
    /// One bit for each element.
    pub sample: &'a mut [bool],
}

impl<'a> Step for BernoulliStep<'a> {
    /// The target's probability of a one, and the most that a decoder's prior may differ.
    type Target = (Values<'a>, f64);
    type Code = Waiting;
    type Models = Models;

    fn kind(&self) -> Kind {
        Kind::Bernoulli
    }

    fn sizes(&self) -> impl IntoIterator<Item = u64> {
        [self.sample.len() as u64]
    }

    fn sample(&self) -> Sample<'_> {
        Sample::Bits(self.sample)
    }

    fn validate(&self, target: Option<Self::Target>, runtime: &Runtime) -> Result<f64, Error> {
        let (target, tolerance) = target.unzip();
        if let Some(bad) = tolerance.filter(|tolerance| tolerance.is_nan() || *tolerance < 0.0) {
            return Err(Error::Argument(format!(
                "tolerance is {bad:?}, but must be at least 0"
            )));
        }
        let elements = self.sample.len();
        Error::check_limit("the step's element count", elements, MAX_ELEMENTS)?;
        let target_array = target.map(|target| ("q", target));
        for (array, values) in target_array.into_iter().chain([("p", self.prior)]) {
            values.check_length(array, elements)?;
            dispatch!(runtime.tier, check(array, values, elements))?;
        }
        target.map_or(Ok(0.0), |target| {
            divergence::kl_bits([target, self.prior], elements, runtime)
        })
    }

    fn encode(
        &mut self,
        (target, tolerance): Self::Target,
        kl_bits: f64,
        context: Context,
        models: &mut Models,
        range: &mut RangeEncoder,
    ) -> Result<(), Error> {
        let pair = [target, self.prior];
        models.write_tolerance(range, tolerance);
        Pass::new(0, context).encode(pair, kl_bits, models, range, self.sample)
    }

    fn read(
        &self,
        context: Context,
        models: &mut Models,
        range: &mut RangeDecoder,
    ) -> Result<Waiting, Error> {
        models.read_tolerance(range, context.version)?;
        Pass::new(0, context).read(self.sample.len(), models, range)
    }

    fn rebuild(
        &mut self,
        code: Waiting,
        context: Context,
        range: &RangeDecoder,
    ) -> Result<(), Error> {
        Pass::new(0, context).rebuild(code, self.prior, range, self.sample)
    }
}

/// Refuses the first value that is no probability.
#[inline(always)]
fn check(array: &'static str, values: Values, elements: usize) -> Result<(), Error> {
    // As integers, the bits of negative numbers and NaN lie above those of 1.
    let is_valid = |x: &f64| (x.to_bits() <= 1f64.to_bits()) | (x.to_bits() << 1 == 0);
    let mut buffer = [0.0; PIECE];
    for start in (0..elements).step_by(PIECE) {
        let piece = &mut buffer[..PIECE.min(elements - start)];
        values.read(start, piece);
        if !piece.iter().fold(true, |all, x| all & is_valid(x)) {
            let at = piece.iter().take_while(|x| is_valid(x)).count();
            return Err(Error::Element {
                array,
                index: start + at,
                value: piece[at],
                rule: "must be from 0 to 1",
            });
        }
    }
    Ok(())
}
