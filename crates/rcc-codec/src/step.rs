//! A step of any kind, as data: the kind's name, and its arguments by theirs.

use std::fmt;
use std::str::FromStr;

use crate::kinds::{Job, KINDS, Kind};
use crate::{Decoder, Encoder, Error, MAX_ELEMENTS, Options, Output, Sample, Values};

/// The most arguments that a kind may have.
const ARGUMENTS: usize = 16;

/// `function(first, x, out)` fills `out[i]` with the function of element `first + i` at `x[i]`. It
/// runs on the thread that called the step.
pub type Function<'a> = dyn Fn(usize, &[f64], &mut [f64]) -> Result<(), Error> + Sync + 'a;

/// The value of a step's argument.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// An array, or one number.
    Array(Values<'a>),
    /// A count, or a flag as 0 or 1. A whole number in an [`Array`](Self::Array) also serves.
    Integer(u64),
    /// The name of a choice, such as a method.
    Text(&'a str),
    /// A function of each element.
    Function(&'a Function<'a>),
}

impl<'a, T: Into<Values<'a>>> From<T> for Argument<'a> {
    fn from(values: T) -> Self {
        Self::Array(values.into())
    }
}

/// What an encoder says of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    /// KL(target||prior).
    pub kl_bits: f64,
    /// How much of that the sample shows, which is all unless the step has a budget: the KL of the
    /// weakened target p^(1 - b) q^b that fits it best. With equal deviations, a sample x of them
    /// towards the mean shows x² / 2 nats.
    pub delivered_bits: f64,
}

/// A step of any kind. The typed calls, such as [`Encoder::gaussian`], are the short way to the
/// common ones, and tell what their arguments mean. A decoder reads only the prior's.
///
/// | Kind | Target | Prior | Options | Sample |
/// | --- | --- | --- | --- | --- |
/// | `gaussian` | `q_mean`, `q_std` | `p_mean`, `p_std` | `bits`, `method` | `f64` |
/// | `bernoulli` | `q` | `p` | `tolerance` | `bool` |
/// | `categorical` | `q` | `p`, `symbols`, `logits` | `method`, `candidates`, `tolerance` | `u32` |
/// | `correlated` | `q_mean`, `q_basis`, `q_scale` | `p_mean`, `p_root` or `p_std`, `size` | `method` | `f64` |
/// | `continuous` | `q_cdf`, or `q_mean`, `q_std` | `p_quantile` and perhaps `p_upper_quantile`, or `p_mean`, `p_std` | `method` | `f64` |
/// | `index` | `index` | `count`, if it is uniform | | one `u64` |
///
/// ```
/// use rcc_codec::{Argument, Decoder, Encoder, Options, Step};
///
/// let prior = Step::new("categorical")?.with("p", 1.0)?.with("symbols", Argument::Integer(3))?;
/// let step = prior.with("q", &[0.2, 0.5, 0.3])?.with("method", Argument::Text("steered"))?;
///
/// let (mut sent, mut received) = ([0_u32; 1000], [0_u32; 1000]);
/// let mut encoder = Encoder::new(7, Options::default())?;
/// assert!(encoder.step(&step, &mut sent)?.kl_bits < 100.0);
///
/// let mut decoder = Decoder::new(encoder.finish(), 7, Options::default())?;
/// decoder.step(&prior, &mut received)?;
/// decoder.finish()?;
/// assert_eq!(sent, received);
/// # Ok::<(), rcc_codec::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Step<'a> {
    kind: &'static Kind,
    /// In the order of the kind's names.
    arguments: [Option<Argument<'a>>; ARGUMENTS],
    /// Within a batch, the item that is meant, and the number of items.
    item: Option<(usize, usize)>,
}

impl<'a> Step<'a> {
    /// A step of this kind, with no arguments yet.
    pub fn new(kind: &str) -> Result<Self, Error> {
        let found = KINDS.iter().find(|it| it.name == kind).ok_or_else(|| {
            let names = Vec::from_iter(KINDS.iter().map(|it| it.name)).join(", ");
            Error::Argument(format!("unknown step {kind:?}; choose from {names}"))
        })?;
        Ok(Self {
            kind: found,
            arguments: [None; ARGUMENTS],
            item: None,
        })
    }

    /// The step with one more argument. A name that its kind lacks is refused.
    pub fn with(mut self, name: &str, value: impl Into<Argument<'a>>) -> Result<Self, Error> {
        self.arguments[self.place(name)?] = Some(value.into());
        Ok(self)
    }

    /// The type of the sample's elements.
    pub fn output(&self) -> Output {
        self.kind.output
    }

    /// About how many bits a message of this step alone would take, with a sample of `count`
    /// elements. A Gaussian step is not searched for that; any other is encoded once.
    pub fn estimate_bits(&self, count: usize, options: Options) -> Result<f64, Error> {
        Error::check_limit("the step's element count", count, MAX_ELEMENTS)?;
        let mut encoder = Encoder::new(0, options)?;
        if let Some(estimate) = self.kind.estimate {
            // An empty message has three bits to spare, and the last byte of another wastes about four.
            return Ok(encoder.bits() as f64 + 1.0 + estimate(self, count, &encoder)?);
        }
        (self.output()).with_room(count, |sample| encoder.step(self, sample))?;
        Ok(encoder.bits() as f64)
    }

    pub(crate) fn run(&self, sample: Sample, job: Job) -> Result<Report, Error> {
        (self.kind.run)(self, sample, job)
    }

    /// The step of one item of a batch.
    pub(crate) fn of_item(mut self, item: usize, items: usize) -> Self {
        self.item = Some((item, items));
        self
    }

    pub(crate) fn has_functions(&self) -> bool {
        (self.arguments.iter()).any(|it| matches!(it, Some(Argument::Function(_))))
    }

    fn place(&self, name: &str) -> Result<usize, Error> {
        let (kind, names) = (self.kind.name, self.kind.arguments);
        names.iter().position(|&it| it == name).ok_or_else(|| {
            let names = names.join(", ");
            Error::Argument(format!("the step {kind} has no {name:?}, only {names}"))
        })
    }

    /// An argument, if it is given, as `read` takes it. If that fails, it is not `what` it must be.
    fn get<T>(
        &self,
        name: &str,
        what: &str,
        read: impl FnOnce(Argument<'a>) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let refusal = || Error::Argument(format!("{name} must be {what}"));
        let argument = self.arguments[self.place(name)?];
        argument.map(|it| read(it).ok_or_else(refusal)).transpose()
    }

    /// An argument that the step cannot do without, as `read` gives it.
    pub(crate) fn required<T>(
        &self,
        name: &'static str,
        read: impl FnOnce(&Self, &'static str) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        let refusal = || Error::Argument(format!("the step {} needs {name}", self.kind.name));
        read(self, name)?.ok_or_else(refusal)
    }

    /// An array as it was given, for all items of a batch.
    pub(crate) fn values(&self, name: &str) -> Result<Option<Values<'a>>, Error> {
        self.get(name, "an array or a number", |argument| match argument {
            Argument::Array(values) => Some(values),
            Argument::Integer(number) => Some(Values::Scalar(number as f64)),
            _ => None,
        })
    }

    /// A required array, of which each item of a batch has `length` values.
    pub(crate) fn array(&self, name: &'static str, length: usize) -> Result<Values<'a>, Error> {
        let values = self.required(name, Self::values)?;
        (self.item).map_or(Ok(values), |(item, items)| {
            values.of_item(name, item, [items, length])
        })
    }

    /// [`Self::array`], which may also hold a single row of `width` values for all.
    pub(crate) fn rows(
        &self,
        name: &'static str,
        width: usize,
        length: usize,
    ) -> Result<Values<'a>, Error> {
        match self.required(name, Self::values)? {
            row if row.length() == Some(width) => Ok(row),
            _ => self.array(name, length),
        }
    }

    pub(crate) fn number(&self, name: &str) -> Result<Option<f64>, Error> {
        self.get(name, "one number", |argument| match argument {
            Argument::Array(Values::Scalar(number)) => Some(number),
            Argument::Integer(number) => Some(number as f64),
            _ => None,
        })
    }

    pub(crate) fn integer(&self, name: &str) -> Result<Option<u64>, Error> {
        self.get(name, "an integer, at least 0", |argument| match argument {
            Argument::Array(Values::Scalar(x)) => Some(x as u64).filter(|&n| n as f64 == x),
            Argument::Integer(number) => Some(number),
            _ => None,
        })
    }

    /// An integer that counts something in memory.
    pub(crate) fn size(&self, name: &str) -> Result<Option<usize>, Error> {
        Ok((self.integer(name)?).map(|size| size.try_into().unwrap_or(usize::MAX)))
    }

    /// The choice that a text names.
    pub(crate) fn choice<T: FromStr<Err: Into<Error>>>(
        &self,
        name: &str,
    ) -> Result<Option<T>, Error> {
        let text = self.get(name, "a name", |argument| match argument {
            Argument::Text(text) => Some(text),
            _ => None,
        })?;
        text.map(str::parse).transpose().map_err(Into::into)
    }

    /// A function of a step of `count` elements, which are numbered from 0 even within a batch.
    pub(crate) fn function(
        &self,
        name: &str,
        count: usize,
    ) -> Result<Option<Box<Function<'a>>>, Error> {
        let before = self.item.map_or(0, |(item, _)| item * count);
        self.get(name, "a function", |argument| match argument {
            Argument::Function(function) => {
                Some(Box::new(move |first: usize, x: &[f64], out: &mut [f64]| {
                    function(before + first, x, out)
                }) as Box<Function>)
            }
            _ => None,
        })
    }
}

impl fmt::Debug for Step<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Step({})", self.kind.name)
    }
}

impl Encoder {
    /// Adds a step of any kind, and fills `sample` with what the decoder will get.
    pub fn step<'s>(
        &mut self,
        step: &Step,
        sample: impl Into<Sample<'s>>,
    ) -> Result<Report, Error> {
        let before = self.delivered_bits;
        let report = step.run(sample.into(), Job::Send(self))?;
        self.delivered_bits = before + report.delivered_bits;
        Ok(report)
    }
}

impl Decoder<'_> {
    /// Reads a step of any kind into `sample`.
    pub fn step<'s>(&mut self, step: &Step, sample: impl Into<Sample<'s>>) -> Result<(), Error> {
        step.run(sample.into(), Job::Receive(self)).map(drop)
    }
}
