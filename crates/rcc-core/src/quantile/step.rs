//! A continuous step, as the codec runs it. In the format it is a Gaussian step, so that a decoder with
//! a normal prior need not know the target's family.

use rcc_entropy::{RangeDecoder, RangeEncoder};

use super::code::{self, Level};
use super::search::{self, Estimate};
use super::{Prior, Target, prior, rebuild};
use crate::gaussian::{self, Gaussian, GaussianStep, MAX_ELEMENTS, Method};
use crate::runtime::Runtime;
use crate::step::{Context, Kind, Models, Sample, Step};
use crate::{Error, Values};

/// A step that sends any continuous distribution.
pub struct QuantileStep<'a> {
    prior: Prior<'a>,
    /// The step against the prior's stand-in, which holds the sample.
    gaussian: GaussianStep<'a>,
    kl_bits: Option<f64>,
}

/// What an encoder is asked to send.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The target.
    pub target: Target<'a>,
    /// The method of a Gaussian step. Unless that is a faithful one, no digit is steered.
    pub method: Method,
}

/// The two ways of a step.
pub enum Code {
    /// Against the stand-in.
    Gaussian(<GaussianStep<'static> as Step>::Code),
    /// By digits.
    Levels(Vec<Level>),
}

impl<'a> QuantileStep<'a> {
    /// Fits the prior's stand-in, which `room` then holds.
    pub fn new(
        prior: Prior<'a>,
        room: &'a mut [Vec<f64>; 2],
        sample: &'a mut [f64],
    ) -> Result<Self, Error> {
        Error::check_limit("the step's element count", sample.len(), MAX_ELEMENTS)?;
        let stand_in = match prior {
            Prior::Normal(normal) => normal,
            Prior::Quantiles { lower, .. } => {
                *room = prior::stand_in(lower, sample.len())?;
                Gaussian::new(Values::F64(&room[0]), Values::F64(&room[1]))
            }
        };
        Ok(Self {
            prior,
            gaussian: GaussianStep {
                prior: stand_in,
                sample,
            },
            kl_bits: None,
        })
    }

    /// About how many bits the step would take, if that can be told without encoding it.
    pub fn estimate_bits(
        &self,
        request: Request<'a>,
        context: Context,
    ) -> Result<Option<f64>, Error> {
        self.validate(Some(request), context.runtime)?;
        let digits = self
            .digits(request.target, context)?
            .filter(|_| request.may_steer());
        let gaussian = request
            .gaussian()
            .map(|request| self.gaussian_bits(request, context));
        let bits = digits
            .map(|digits| digits.bits())
            .into_iter()
            .chain(gaussian.transpose()?);
        Ok(bits.reduce(f64::min))
    }

    /// The estimate of the digits. Two normals need none.
    fn digits(&self, target: Target, context: Context) -> Result<Option<Estimate>, Error> {
        match (target, self.prior) {
            (Target::Normal(_), Prior::Normal(_)) => Ok(None),
            _ => Estimate::new(target, self.prior, self.gaussian.sample.len(), context),
        }
    }

    fn gaussian_bits(&self, request: gaussian::Request, context: Context) -> Result<f64, Error> {
        let GaussianStep { prior, ref sample } = self.gaussian;
        gaussian::estimate_bits(request.target, prior, sample.len(), request.method, context)
    }
}

impl<'a> Request<'a> {
    fn may_steer(self) -> bool {
        matches!(self.method, Method::Auto | Method::Trellis)
    }

    fn gaussian(self) -> Option<gaussian::Request<'a>> {
        let (Target::Normal(target), method) = (self.target, self.method) else {
            return None;
        };
        Some(gaussian::Request {
            target,
            method,
            bits: None,
        })
    }
}

impl<'a> Step for QuantileStep<'a> {
    type Target = Request<'a>;
    type Code = Code;
    /// Its own, and those of Gaussian steps.
    type Models = Models;

    fn models(all: &mut Models) -> &mut Models {
        all
    }

    fn kind(&self) -> Kind {
        self.gaussian.kind()
    }

    fn sizes(&self) -> impl IntoIterator<Item = u64> {
        self.gaussian.sizes()
    }

    fn sample(&self) -> Sample<'_> {
        self.gaussian.sample()
    }

    fn found_kl_bits(&self) -> Option<f64> {
        self.kl_bits
    }

    /// The KL is that from the stand-in, or 0.
    fn validate(&self, request: Option<Request<'a>>, runtime: &Runtime) -> Result<f64, Error> {
        let kl_bits = self
            .gaussian
            .validate(request.and_then(Request::gaussian), runtime)?;
        match request.map(|request| request.target) {
            Some(target @ Target::Cdf(_)) => {
                (target.beyond_reach(self.prior, self.gaussian.sample.len())?).map_or(Ok(0.0), Err)
            }
            _ => Ok(kl_bits),
        }
    }

    fn encode(
        &mut self,
        request: Request<'a>,
        kl_bits: f64,
        context: Context,
        models: &mut Models,
        range: &mut RangeEncoder,
    ) -> Result<(), Error> {
        if let Some(gaussian) = request.gaussian() {
            let digits = self.digits(request.target, context)?;
            self.kl_bits = digits.map(|digits| digits.kl_bits);
            let digits_are_shorter = match digits.filter(|_| request.may_steer()) {
                Some(digits) => digits.bits() < self.gaussian_bits(gaussian, context)?,
                None => false,
            };
            if !digits_are_shorter {
                return self
                    .gaussian
                    .encode(gaussian, kl_bits, context, models.of(), range);
            }
        }
        GaussianStep::models(models).write_digits(range);
        let (pair, sample) = ((request.target, self.prior), &mut *self.gaussian.sample);
        self.kl_bits = Some(search::encode(
            pair,
            request.may_steer(),
            context,
            models.of(),
            range,
            sample,
        )?);
        Ok(())
    }

    fn read(
        &self,
        context: Context,
        models: &mut Models,
        range: &mut RangeDecoder,
    ) -> Result<Code, Error> {
        if GaussianStep::models(models).read_digits(range, context.version)? {
            let elements = self.gaussian.sample.len();
            return models
                .of::<code::Models>()
                .read(range, elements, context)
                .map(Code::Levels);
        }
        self.gaussian
            .read(context, models.of(), range)
            .map(Code::Gaussian)
    }

    fn rebuild(&mut self, code: Code, context: Context, range: &RangeDecoder) -> Result<(), Error> {
        match code {
            Code::Gaussian(code) => self.gaussian.rebuild(code, context, range),
            Code::Levels(levels) => {
                rebuild::rebuild(levels, self.prior, context, range, self.gaussian.sample)
            }
        }
    }
}
