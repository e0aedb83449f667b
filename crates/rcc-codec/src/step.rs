//! A step of any kind, as data: the kind's name, and its arguments by theirs.

use std::fmt;

use crate::arguments::Arguments;
use crate::kinds::{Job, KINDS, Kind};
use crate::{Argument, Decoder, Encoder, Error, MAX_ELEMENTS, Options, Output, Report, Sample};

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
    pub(crate) arguments: Arguments<'a>,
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
            arguments: Arguments::new(found.name, found.arguments),
        })
    }

    /// The step with one more argument. A name that its kind lacks is refused.
    pub fn with(mut self, name: &str, value: impl Into<Argument<'a>>) -> Result<Self, Error> {
        self.arguments.set(name, value.into()).map(|()| self)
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
            return Ok(encoder.bits() as f64 + 1.0 + estimate(&self.arguments, count, &encoder)?);
        }
        (self.output()).with_room(count, |sample| encoder.step(self, sample))?;
        Ok(encoder.bits() as f64)
    }

    pub(crate) fn run(&self, sample: Sample, job: Job) -> Result<Report, Error> {
        (self.kind.run)(&self.arguments, sample, job)
    }

    /// The step of one item of a batch.
    pub(crate) fn of_item(mut self, item: usize, items: usize) -> Self {
        self.arguments.item = Some((item, items));
        self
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
