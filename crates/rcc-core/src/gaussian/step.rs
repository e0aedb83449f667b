//! A Gaussian step: in tiles, or as one code that fills a budget.

use rcc_entropy::{RangeDecoder, RangeEncoder};

use super::code::{Form, Models};
use super::tiles::{self, SIZES, Source};
use super::{Gaussian, MAX_ELEMENTS, Method, budget, validate};
use crate::Error;
use crate::runtime::Runtime;
use crate::simd::dispatch;
use crate::stages::Finish;
use crate::step::{Context, Kind, Sample, Step};

/// A step that sends a diagonal Gaussian.
#[derive(Debug)]
pub struct GaussianStep<'a> {
    /// The prior.
    pub prior: Gaussian<'a>,
    /// One value for each element.
    pub sample: &'a mut [f64],
}

/// What an encoder is asked to send.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The target.
    pub target: Gaussian<'a>,
    /// How to send its tiles.
    pub method: Method,
    /// The most bits that the step may take. With a budget the sample is no draw from the target.
    pub bits: Option<u64>,
}

impl<'a> Step for GaussianStep<'a> {
    type Target = Request<'a>;
    type Code = tiles::Code;
    type Models = Models;

    fn kind(&self) -> Kind {
        Kind::Gaussian
    }

    fn sizes(&self) -> impl IntoIterator<Item = u64> {
        [self.sample.len() as u64]
    }

    fn sample(&self) -> Sample<'_> {
        Sample::Reals {
            values: self.sample,
            p_std: self.prior.std,
        }
    }

    fn validate(&self, request: Option<Request>, runtime: &Runtime) -> Result<f64, Error> {
        let target = request.map(|request| request.target);
        validated(target, self.prior, self.sample.len(), runtime)
    }

    fn encode(
        &mut self,
        request: Request,
        kl_bits: f64,
        context: Context,
        models: &mut Models,
        range: &mut RangeEncoder,
    ) -> Result<(), Error> {
        let source = Source::new(
            request.target,
            self.prior,
            self.sample.len(),
            request.method,
            kl_bits,
        );
        if let Some(bits) = request.bits {
            return budget::encode(source, bits, context, models, range, self.sample);
        }
        models.write_form(range, Form::Tiles);
        source.encode(
            Finish::Faithful,
            context,
            &mut models.tiles,
            range,
            self.sample,
        )
    }

    fn read(
        &self,
        context: Context,
        models: &mut Models,
        range: &mut RangeDecoder,
    ) -> Result<Self::Code, Error> {
        models.read(range, self.prior, self.sample.len(), context)
    }

    fn rebuild(
        &mut self,
        code: Self::Code,
        context: Context,
        range: &RangeDecoder,
    ) -> Result<(), Error> {
        tiles::rebuild(code, self.prior, context, range, self.sample)
    }
}

/// Refuses a bad prior or target, and gives the target's KL in bits.
pub(super) fn validated(
    target: Option<Gaussian>,
    prior: Gaussian,
    elements: usize,
    runtime: &Runtime,
) -> Result<f64, Error> {
    Error::check_limit("the step's element count", elements, MAX_ELEMENTS)?;
    validate::lengths(target, prior, elements)?;
    let parts = runtime.try_map((0..elements).step_by(SIZES.usual), |start| {
        let part = start..elements.min(start + SIZES.usual);
        dispatch!(runtime.tier, validate::elements(target, prior, part))
    })?;
    Ok(parts.iter().fold(0.0, |sum, bits| sum + bits))
}

/// About how many bits a step without a budget takes, from its plans and without any search.
pub fn estimate_bits(
    target: Gaussian,
    prior: Gaussian,
    elements: usize,
    method: Method,
    context: Context,
) -> Result<f64, Error> {
    let kl_bits = validated(Some(target), prior, elements, context.runtime)?;
    Source::new(target, prior, elements, method, kl_bits).estimate(context)
}
