//! What only format version 1 reads: a decoder, and no encoder. Its index steps are those of today.

mod categorical;
mod gaussian;

use std::convert::Infallible;
use std::fmt::Debug;

use rcc_entropy::{RangeDecoder, RangeEncoder};

use crate::Error;
use crate::runtime::Runtime;
use crate::step::{Context, Kind, Sample, Step};

/// A step as version 1 wrote it.
#[derive(Debug)]
pub struct Old<S>(pub S);

/// How version 1 reads a kind of step. The items are those of [`Step`].
#[allow(missing_docs)]
pub trait Reader: Step {
    type OldCode;
    type OldModels: Clone + Debug + Default + Send + Sync + 'static;

    fn read_old(
        &self,
        context: Context,
        models: &mut Self::OldModels,
        range: &mut RangeDecoder,
    ) -> Result<Self::OldCode, Error>;

    fn rebuild_old(
        &mut self,
        code: Self::OldCode,
        context: Context,
        range: &RangeDecoder,
    ) -> Result<(), Error>;
}

impl<S: Reader> Step for Old<S> {
    type Target = Infallible;
    type Code = S::OldCode;
    type Models = S::OldModels;

    fn kind(&self) -> Kind {
        self.0.kind()
    }

    fn since(&self) -> u8 {
        1
    }

    fn sizes(&self) -> impl IntoIterator<Item = u64> {
        self.0.sizes()
    }

    fn sample(&self) -> Sample<'_> {
        self.0.sample()
    }

    fn validate(&self, _: Option<Infallible>, runtime: &Runtime) -> Result<f64, Error> {
        self.0.validate(None, runtime)
    }

    fn encode(
        &mut self,
        target: Infallible,
        _: f64,
        _: Context,
        _: &mut S::OldModels,
        _: &mut RangeEncoder,
    ) -> Result<(), Error> {
        match target {}
    }

    fn read(
        &self,
        context: Context,
        models: &mut S::OldModels,
        range: &mut RangeDecoder,
    ) -> Result<S::OldCode, Error> {
        self.0.read_old(context, models, range)
    }

    fn rebuild(
        &mut self,
        code: S::OldCode,
        context: Context,
        range: &RangeDecoder,
    ) -> Result<(), Error> {
        self.0.rebuild_old(code, context, range)
    }
}
