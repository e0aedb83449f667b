//! Steps that carry a bare index, for distributions of the user's own.

use rcc_entropy::{AdaptiveInteger, Model, RangeDecoder, RangeEncoder, Uniform};

use crate::Error;
use crate::runtime::Runtime;
use crate::step::{Context, Kind, Sample, Step};

/// An index of any size, or a uniform one.
#[derive(Debug)]
pub struct IndexStep<'a> {
    /// How many values a uniform index has.
    pub count: Option<u64>,
    /// The index.
    pub sample: &'a mut u64,
}

impl Step for IndexStep<'_> {
    type Target = u64;
    type Code = u64;
    type Models = AdaptiveInteger;

    fn kind(&self) -> Kind {
        self.count.map_or(Kind::Index, |_| Kind::Uniform)
    }

    fn sizes(&self) -> impl IntoIterator<Item = u64> {
        (self.count.into_iter()).flat_map(|count| [count & 0xffff_ffff, count >> 32])
    }

    fn sample(&self) -> Sample<'_> {
        Sample::Index(*self.sample)
    }

    fn validate(&self, index: Option<u64>, _: &Runtime) -> Result<f64, Error> {
        match (index, self.count) {
            (_, Some(0)) => Err(Error::Argument(
                "an index needs a count of at least 1".into(),
            )),
            (Some(index), Some(count)) if index >= count => Err(Error::Argument(format!(
                "index {index} is not below its count of {count}"
            ))),
            _ => Ok(0.0),
        }
    }

    fn encode(
        &mut self,
        index: u64,
        _: f64,
        context: Context,
        model: &mut AdaptiveInteger,
        range: &mut RangeEncoder,
    ) -> Result<(), Error> {
        match self.count {
            None => model.encode(range, index),
            Some(count) => Uniform::new(count).encode(range, index),
        }
        *self.sample = index;
        Ok(context.runtime.progress.advance(1)?)
    }

    fn read(
        &self,
        _: Context,
        model: &mut AdaptiveInteger,
        range: &mut RangeDecoder,
    ) -> Result<u64, Error> {
        Ok(match self.count {
            None => model.decode(range)?,
            Some(count) => Uniform::new(count).decode(range)?,
        })
    }

    fn rebuild(&mut self, index: u64, context: Context, _: &RangeDecoder) -> Result<(), Error> {
        *self.sample = index;
        Ok(context.runtime.progress.advance(1)?)
    }
}
