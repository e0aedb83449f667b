//! Gaussian vectors whose target, prior or both have a full covariance.
//!
//! The prior's Cholesky factor whitens each vector. The prior is then N(0, I), and the target is
//! diagonal in a basis that only the encoder knows. A stage can send any mean, so the encoder steers
//! in that basis, and the decoder reads an ordinary Gaussian step. `docs/correlated.md` has more.

mod root;

use rcc_entropy::{RangeDecoder, RangeEncoder};

use super::basis::Basis;
use super::basis::matrices::{Matrices, add, spread_out};
use super::code::{Form, Models};
use super::step::validated;
use super::tiles::{self, LARGEST_TILE, Source};
use super::{Gaussian, GaussianStep, MAX_ELEMENTS, Method};
use crate::runtime::Runtime;
use crate::stages::Finish;
use crate::step::{Context, Kind, Sample, Step};
use crate::{Error, Values};
use root::Root;

/// The most elements of one vector.
pub const MAX_SIZE: usize = 4096;

const STANDARD: Gaussian = Gaussian {
    mean: Values::Scalar(0.0),
    std: Values::Scalar(1.0),
};

/// The covariance of a prior.
#[derive(Clone, Copy, Debug)]
pub enum Spread<'a> {
    /// The deviations of independent elements.
    Std(Values<'a>),
    /// The lower triangular L of the covariance L Lᵀ, row by row.
    Root(Values<'a>),
}

/// A target. With L as in [`Spread::Root`], its covariance is L Uᵀ diag(`scale`)² U Lᵀ.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// The means.
    pub mean: Values<'a>,
    /// U, whose rows are orthonormal.
    pub basis: Values<'a>,
    /// The whitened target's deviation along each of those rows.
    pub scale: Values<'a>,
    /// How to send the tiles.
    pub method: Method,
}

/// A step that sends independent vectors of one size. Each array holds the values of every vector,
/// or of one for all, or one number.
#[derive(Debug)]
pub struct CorrelatedStep<'a> {
    size: usize,
    mean: Vec<f64>,
    root: Root<'a>,
    sample: &'a mut [f64],
}

impl<'a> CorrelatedStep<'a> {
    /// A step with this prior, and with vectors of `size` elements in its `sample`.
    pub fn new(
        mean: Values,
        spread: Spread<'a>,
        size: usize,
        sample: &'a mut [f64],
    ) -> Result<Self, Error> {
        let count = sample.len();
        Error::check_limit("the step's element count", count, MAX_ELEMENTS)?;
        Error::check_limit("the size of a vector", size, MAX_SIZE)?;
        if size == 0 || !count.is_multiple_of(size) {
            return Err(Error::Argument(format!(
                "{count} elements make no vectors of the size {size}"
            )));
        }
        Ok(Self {
            size,
            mean: spread_out(mean, "p_mean", size, count)?,
            root: Root::new(spread, size, count)?,
            sample,
        })
    }

    fn basis<'b>(&self, target: Target<'b>) -> Result<Basis<'b>, Error> {
        Matrices::new(target.basis, "q_basis", self.size, self.mean.len()).map(Basis)
    }

    /// Gives `work` the whitened target, as a diagonal one of the same KL: its shifts go by element,
    /// and its scales by the rows of the basis.
    fn whitened<R>(
        &self,
        target: Target,
        runtime: &Runtime,
        work: impl FnOnce(Gaussian) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let scale = spread_out(target.scale, "q_scale", self.size, self.mean.len())?;
        let mut shift = spread_out(target.mean, "q_mean", self.size, self.mean.len())?;
        add(-1.0, &self.mean, &mut shift);
        self.root.whiten(&mut shift, runtime)?;
        work(Gaussian::new(&shift, &scale))
    }

    fn colour(&mut self, runtime: &Runtime) -> Result<(), Error> {
        self.root.colour(self.sample, runtime)?;
        add(1.0, &self.mean, self.sample);
        Ok(())
    }
}

impl<'a> Step for CorrelatedStep<'a> {
    type Target = Target<'a>;
    type Code = tiles::Code;
    type Models = Models;

    /// A decoder whose prior is diagonal need not know that the target was not.
    fn kind(&self) -> Kind {
        Kind::Gaussian
    }

    fn sizes(&self) -> impl IntoIterator<Item = u64> {
        [self.sample.len() as u64]
    }

    fn sample(&self) -> Sample<'_> {
        Sample::Reals {
            values: self.sample,
            p_std: Values::F64(&self.root.diagonal),
        }
    }

    fn validate(&self, target: Option<Target>, runtime: &Runtime) -> Result<f64, Error> {
        let count = self.sample.len();
        validated(
            None,
            Gaussian::new(&self.mean, &self.root.diagonal),
            count,
            runtime,
        )?;
        let Some(target) = target else { return Ok(0.0) };
        if !self.size.is_power_of_two() {
            // No vector may lie in two tiles.
            Error::check_limit(
                "the element count of correlated vectors",
                count,
                LARGEST_TILE,
            )?;
        }
        self.basis(target)?.validate(runtime)?;
        let mut result = self.whitened(target, runtime, |white| {
            validated(Some(white), STANDARD, count, runtime)
        });
        if let Err(Error::Element {
            array: array @ "q_std",
            ..
        }) = &mut result
        {
            *array = "q_scale";
        }
        result
    }

    fn encode(
        &mut self,
        target: Target,
        kl_bits: f64,
        context: Context,
        models: &mut Models,
        range: &mut RangeEncoder,
    ) -> Result<(), Error> {
        let sample = std::mem::take(&mut self.sample);
        let sent = self.whitened(target, context.runtime, |white| {
            let mut source = Source::new(white, STANDARD, sample.len(), target.method, kl_bits);
            source.basis = Some(self.basis(target)?);
            models.write_form(range, Form::Tiles);
            source.encode(Finish::Faithful, context, &mut models.tiles, range, sample)
        });
        self.sample = sample;
        sent.and_then(|()| self.colour(context.runtime))
    }

    fn read(
        &self,
        context: Context,
        models: &mut Models,
        range: &mut RangeDecoder,
    ) -> Result<Self::Code, Error> {
        models.read(range, STANDARD, self.sample.len(), context)
    }

    fn rebuild(
        &mut self,
        code: Self::Code,
        context: Context,
        range: &RangeDecoder,
    ) -> Result<(), Error> {
        let (prior, sample) = (STANDARD, &mut *self.sample);
        GaussianStep { prior, sample }.rebuild(code, context, range)?;
        self.colour(context.runtime)
    }
}
