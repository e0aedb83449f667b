//! What every kind of step has in common. `rcc-codec` runs them all through [`Step`].

use std::any::Any;
use std::fmt::Debug;

use rcc_entropy::{RangeDecoder, RangeEncoder};

use crate::random::Key;
use crate::runtime::Runtime;
use crate::{Error, Values};

/// How hard an encoder searches, from 1 to 9.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort(u32);

impl Effort {
    /// The effort of this level.
    pub fn new(level: u32) -> Result<Self, Error> {
        let refusal = || Error::Argument(format!("effort is {level}, but must be 1 to 9"));
        (1..=9)
            .contains(&level)
            .then_some(Self(level))
            .ok_or_else(refusal)
    }

    /// The number from 1 to 9.
    pub fn level(self) -> u32 {
        self.0
    }
}

impl Default for Effort {
    fn default() -> Self {
        Self(5)
    }
}

/// What a step knows of its message.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The step's randomness.
    pub key: Key,
    /// The version of the message's format.
    pub version: u8,
    /// The message's effort.
    pub effort: Effort,
    /// Where the work runs.
    pub runtime: &'a Runtime,
}

/// What the entropy models have learnt from the steps so far. Both sides keep the same. It holds one
/// value of each type of [`Step::Models`] that the message has used.
#[derive(Debug, Default)]
pub struct Models(Vec<Box<dyn Learnt>>);

trait Learnt: Any + Debug + Send + Sync {
    fn copy(&self) -> Box<dyn Learnt>;
}

impl<T: Any + Clone + Debug + Send + Sync> Learnt for T {
    fn copy(&self) -> Box<dyn Learnt> {
        Box::new(self.clone())
    }
}

impl Models {
    /// The models of one type, which start from their default.
    pub fn of<T: Any + Clone + Debug + Default + Send + Sync>(&mut self) -> &mut T {
        if !self
            .0
            .iter()
            .any(|models| (&**models as &dyn Any).is::<T>())
        {
            self.0.push(Box::<T>::default());
        }
        let mut all = self
            .0
            .iter_mut()
            .map(|models| &mut **models as &mut dyn Any);
        all.find_map(|models| models.downcast_mut())
            .expect("they were added")
    }
}

impl Clone for Models {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|models| (**models).copy()).collect())
    }
}

/// The kinds of step, with their numbers in the format.
/// `docs/format/message.md` has the rule for adding one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Real numbers.
    Gaussian = 1,
    /// A symbol for each row.
    Categorical = 2,
    /// An index of any size.
    Index = 3,
    /// An index below a count.
    Uniform = 4,
    /// Bits.
    Bernoulli = 5,
}

impl Kind {
    /// The first version of the format that has it in today's form.
    pub fn since(self) -> u8 {
        match self {
            Self::Index | Self::Uniform => 1,
            Self::Gaussian | Self::Categorical | Self::Bernoulli => 2,
        }
    }
}

/// A step's sample, as the check sees it.
#[derive(Clone, Copy, Debug)]
pub enum Sample<'a> {
    /// Values that drift with the prior.
    Reals {
        /// The sample.
        values: &'a [f64],
        /// The prior's deviations, which are valid.
        p_std: Values<'a>,
    },
    /// Symbols, which a changed prior may change.
    Symbols(&'a [u32]),
    /// Likewise.
    Bits(&'a [bool]),
    /// A number that rests on no prior.
    Index(u64),
}

/// One step as both sides see it: its prior, and the place for its sample.
pub trait Step {
    /// What only the encoder knows.
    type Target: Copy;
    /// The integers that give the sample back.
    type Code;
    /// The models that this kind of step uses. Kinds that name the same type share them.
    type Models: Any + Clone + Debug + Default + Send + Sync;

    /// Picks those models.
    fn models(all: &mut Models) -> &mut Self::Models {
        all.of()
    }

    /// Its kind, on which both sides must agree.
    fn kind(&self) -> Kind;

    /// The first version of the format that it reads.
    fn since(&self) -> u8 {
        self.kind().since()
    }

    /// Its sizes, on which both sides must agree too.
    fn sizes(&self) -> impl IntoIterator<Item = u64>;

    /// The sample, once it has been drawn or rebuilt.
    fn sample(&self) -> Sample<'_>;

    /// Refuses a bad prior or target, and gives the target's KL in bits.
    fn validate(&self, target: Option<Self::Target>, runtime: &Runtime) -> Result<f64, Error>;

    /// Draws the sample of a target that has passed with `kl_bits`, and writes its code.
    fn encode(
        &mut self,
        target: Self::Target,
        kl_bits: f64,
        context: Context,
        models: &mut Self::Models,
        range: &mut RangeEncoder,
    ) -> Result<(), Error>;

    /// The KL in bits, if encoding has told it better than `validate` could.
    fn found_kl_bits(&self) -> Option<f64> {
        None
    }

    /// Reads the whole code, and refuses one that `rebuild` could not take.
    fn read(
        &self,
        context: Context,
        models: &mut Self::Models,
        range: &mut RangeDecoder,
    ) -> Result<Self::Code, Error>;

    /// Writes the sample. A code too large to hold is read again from `range`.
    fn rebuild(
        &mut self,
        code: Self::Code,
        context: Context,
        range: &RangeDecoder,
    ) -> Result<(), Error>;
}
