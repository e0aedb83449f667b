//! A categorical step, as the codec runs it.

use rcc_entropy::{RangeDecoder, RangeEncoder};

use super::code::{Code, Models};
use super::{MAX_LENGTH, Method, Options, Role, Rows, divergence, rebuild, search, steered};
use crate::bernoulli::Waiting;
use crate::runtime::Runtime;
use crate::step::{Context, Kind, Sample, Step};
use crate::{Error, Values};

/// A step that sends one symbol a row.
#[derive(Debug)]
pub struct CategoricalStep<'a> {
    /// The prior: a row for each sample, one row for all, or one number.
    pub prior: Values<'a>,
    /// Whether the prior and the target hold logits, and not probabilities.
    pub logits: bool,
    /// The length of a row.
    pub symbols: usize,
    /// The symbol of each row.
    pub samples: &'a mut [u32],
}

/// A step that has been read.
#[derive(Debug)]
pub enum Read {
    /// A name or an index for each row.
    Rows(Code),
    /// A vector of bits for each digit.
    Digits(Vec<Waiting>),
}

impl<'a> CategoricalStep<'a> {
    pub(crate) fn rows(&self, values: Values<'a>) -> Rows<'a> {
        Rows::new(values, self.logits, self.samples.len(), self.symbols)
    }
}

impl<'a> Step for CategoricalStep<'a> {
    /// The target is laid out as the prior may be.
    type Target = (Values<'a>, Options);
    type Code = Read;
    type Models = Models;

    fn kind(&self) -> Kind {
        Kind::Categorical
    }

    fn sizes(&self) -> impl IntoIterator<Item = u64> {
        [self.samples.len() as u64, self.symbols as u64]
    }

    fn sample(&self) -> Sample<'_> {
        Sample::Symbols(self.samples)
    }

    fn validate(&self, target: Option<Self::Target>, runtime: &Runtime) -> Result<f64, Error> {
        Error::check_limit("the number of rows", self.samples.len(), MAX_LENGTH)?;
        Error::check_limit("the number of symbols", self.symbols, MAX_LENGTH)?;
        let prior = self.rows(self.prior);
        let Some((target, options)) = target else {
            return Ok(prior.check(Role::Prior).map(|()| 0.0)?);
        };
        let target = self.rows(target);
        options.check()?;
        target.check(Role::Target)?;
        prior.check(Role::Prior)?;
        Ok(divergence::kl_bits(target, prior, runtime)?)
    }

    fn encode(
        &mut self,
        (target, options): Self::Target,
        _: f64,
        context: Context,
        models: &mut Models,
        range: &mut RangeEncoder,
    ) -> Result<(), Error> {
        let pair = [target, self.prior].map(|values| self.rows(values));
        models.write_method(options.method, range);
        if options.method == Method::Steered {
            return steered::encode(
                pair,
                options.tolerance,
                context,
                &mut models.digits,
                range,
                self.samples,
            );
        }
        let code = search::encode(pair, options, context.key, context.runtime, self.samples)?;
        models.write(&code, self.symbols, range);
        Ok(())
    }

    fn read(
        &self,
        context: Context,
        models: &mut Models,
        range: &mut RangeDecoder,
    ) -> Result<Read, Error> {
        let prior = self.rows(self.prior);
        match models.read_method(range)? {
            Method::Steered => {
                steered::read(prior, context, &mut models.digits, range).map(Read::Digits)
            }
            method => models.read(method, prior, context, range).map(Read::Rows),
        }
    }

    fn rebuild(&mut self, code: Read, context: Context, range: &RangeDecoder) -> Result<(), Error> {
        let prior = self.rows(self.prior);
        match code {
            Read::Digits(codes) => steered::rebuild(codes, prior, context, range, self.samples)?,
            Read::Rows(code) => {
                let symbols = rebuild::symbols(prior, &code, context.key, context.runtime)?;
                self.samples.copy_from_slice(&symbols);
            }
        }
        Ok(())
    }
}
