//! Many priors of one family, with their parameters in arrays.

use arrayvec::ArrayVec;
use rcc_core::runtime::Progress;

use crate::array::{Array, Axes, Stored, spelt};
use crate::covariance::Correlated;
use crate::error::{Error, Result};
use crate::group::{Distinct, Groups};
use crate::law::Law;
use crate::prior::{Family, MULTIVARIATE_NORMAL, Prior, SIGNATURES, Signature, no_family};

/// Priors of one family, for a [`Batch`](crate::Batch).
///
/// An array of shape `(k,)` stands for k variables, and one of shape `(P, k)` for k variables in
/// each of P problems. A categorical's one parameter has a further, last axis of probabilities.
/// So has the covariance of a `multivariate-normal`, whose k variables are the only ones that depend on
/// each other. They take no bounds.
#[derive(Clone, Debug)]
pub struct Priors {
    signature: &'static Signature,
    parameters: ArrayVec<Array, 2>,
    /// The least value allowed: at first -∞.
    pub low: Array,
    /// The greatest value allowed: at first ∞.
    pub high: Array,
    /// The factor in the sum: at first 1.
    pub weight: Array,
}

impl Priors {
    /// The [`Family::names`], and `multivariate-normal` with its `mean` and `covariance`.
    pub fn names() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        Family::names().chain([(MULTIVARIATE_NORMAL.0, MULTIVARIATE_NORMAL.1)])
    }

    /// The family with one of the [`names`](Self::names), and its parameters in order. Their values are
    /// validated with each problem.
    ///
    /// # Errors
    /// An unknown name, or a wrong number of parameters.
    pub fn new(name: &str, parameters: &[Array]) -> Result<Self> {
        let signature = SIGNATURES
            .iter()
            .chain([&MULTIVARIATE_NORMAL])
            .find(|known| known.0 == name && known.1.len() == parameters.len());
        Ok(Self {
            signature: signature.ok_or_else(|| no_family(name, parameters.len()))?,
            parameters: parameters.iter().cloned().collect(),
            low: f64::NEG_INFINITY.into(),
            high: f64::INFINITY.into(),
            weight: 1.0.into(),
        })
    }

    /// One prior, from the arguments of [`Family::new`].
    ///
    /// # Errors
    /// Those of [`Family::new`].
    pub fn one(name: &str, parameters: &[f64]) -> Result<Self> {
        if let Family::Categorical { probabilities } = Family::new(name, parameters)? {
            return Self::new(name, &[Array::new(probabilities, &[parameters.len()])?]);
        }
        let numbers: ArrayVec<Array, 2> = parameters.iter().map(|&number| number.into()).collect();
        Self::new(name, &numbers)
    }

    pub(crate) fn is_integer(&self) -> bool {
        self.signature.2
    }

    fn is_categorical(&self) -> bool {
        self.signature.1 == ["probabilities"]
    }

    pub(crate) fn is_correlated(&self) -> bool {
        std::ptr::eq(self.signature, &MULTIVARIATE_NORMAL)
    }

    /// The covariance of one problem, for so many variables from a first one on.
    pub(crate) fn correlated(
        &self,
        problem: usize,
        variables: (usize, usize),
        rounding: f64,
        progress: &Progress,
    ) -> Result<Correlated> {
        let row = |variable| self.parameters[1].at(problem, variable, true);
        Correlated::new(variables, row, rounding, progress)
    }

    /// The axes of all arrays together, of which there may be up to `most`.
    pub(crate) fn axes(&self, most: usize) -> Result<Axes> {
        let mut axes = Axes::default();
        for (name, array) in self.signature.1.iter().zip(&self.parameters) {
            axes.include(
                name,
                array,
                matches!(*name, "probabilities" | "covariance"),
                most,
            )?;
        }
        for (name, array) in [
            ("low", &self.low),
            ("high", &self.high),
            ("weight", &self.weight),
        ] {
            axes.include(name, array, false, most)?;
        }
        if self.is_correlated() {
            let (shape, count) = (self.parameters[1].shape(), axes.0[0].unwrap_or(1));
            if !shape.ends_with(&[count, count]) {
                return Err(Error::BadArgument(format!(
                    "covariance has shape {}, but must end in ({count}, {count})",
                    spelt(shape)
                )));
            }
        }
        Ok(axes)
    }

    /// Gives up its own probabilities for equal ones that are kept already.
    pub(crate) fn share(&mut self, kept: &mut Distinct<Stored>) -> Result<()> {
        if self.is_categorical() {
            self.parameters[0].share(kept)?;
        }
        Ok(())
    }

    /// The probability of one variable of one problem, if it is a plain Bernoulli of weight 1.
    #[inline]
    pub(crate) fn coin(&self, problem: usize, variable: usize) -> Option<f64> {
        let number = |array: &Array| array.number(problem, variable);
        (self.signature.0 == "bernoulli" && number(&self.weight) == 1.0).then_some(())?;
        let p = number(&self.parameters[0]);
        let prior = Prior::new(Family::Bernoulli { p }).at_least(number(&self.low));
        prior.at_most(number(&self.high)).coin()
    }

    /// The validated law of one variable of one problem. If it is correlated, its deviation is 1.
    pub(crate) fn law(&self, groups: &mut Groups, problem: usize, variable: usize) -> Result<Law> {
        let number = |array: &Array| array.number(problem, variable);
        let (low, high) = (number(&self.low), number(&self.high));
        let law = |parameters: &[f64]| {
            Law::new(
                &Prior::new(Family::new(self.signature.0, parameters)?)
                    .at_least(low)
                    .at_most(high),
            )
        };
        if self.is_correlated() {
            if (low, high) != (f64::NEG_INFINITY, f64::INFINITY) {
                let cause = "a multivariate normal takes no bounds";
                return Err(Error::BadArgument(cause.into()));
            }
            let mean = number(&self.parameters[0]);
            return Law::new(&Family::Normal { mean, std: 1.0 }.into());
        }
        if self.is_categorical() {
            let probabilities = self.parameters[0].at(problem, variable, true);
            return groups.law_at(probabilities.as_ptr().addr(), (low, high), || {
                law(probabilities)
            });
        }
        match &self.parameters[..] {
            [a, b] => law(&[number(a), number(b)]),
            one => law(&[number(&one[0])]),
        }
    }
}
