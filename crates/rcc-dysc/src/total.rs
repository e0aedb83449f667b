//! The totals and sums of a [`Batch`](crate::Batch), in arrays.

use crate::array::{Array, Axes, broadcast};
use crate::error::{Error, Result};
use crate::group::Groups;
use crate::priors::Priors;
use crate::reach::Stated;

/// What the variables add up to. For one sum, an array of shape `(P,)` makes P problems.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Total {
    /// A number for each problem.
    Known(Array),
    /// A prior for each problem, as in [`Sampler::with_uncertain_total`](crate::Sampler::with_uncertain_total).
    Uncertain(Priors),
}

impl Total {
    /// The axes of its arrays, of which there may be up to `most`.
    pub(crate) fn axes(&self, most: usize) -> Result<Axes> {
        let mut axes = Axes::default();
        match self {
            Self::Known(totals) => axes.include("total", totals, false, most)?,
            Self::Uncertain(priors) if priors.is_correlated() => {
                let cause = "total: each has a prior of its own, which cannot be multivariate";
                return Err(Error::BadArgument(cause.into()));
            }
            Self::Uncertain(priors) => axes = priors.axes(most).map_err(|it| it.at("total"))?,
        }
        Ok(axes)
    }

    /// The one at this place along the last two axes.
    pub(crate) fn stated(
        &self,
        groups: &mut Groups,
        (outer, last): (usize, usize),
        rounding: f64,
    ) -> Result<Stated> {
        Ok(match self {
            Self::Known(totals) => Stated::known(totals.number(outer, last), rounding),
            Self::Uncertain(priors) => {
                let law = priors.law(groups, outer, last);
                let law = law.map_err(|error| error.at("total"))?;
                Stated::uncertain(law, priors.weight.number(outer, last), rounding)
            }
        })
    }
}

/// Some sums, with a row of weights and a total each.
#[derive(Debug)]
pub(crate) struct Matrix {
    pub weights: Array,
    pub total: Total,
    pub sums: usize,
    pub problems: Option<usize>,
    /// Whether the total's one axis is that of the problems, and not that of the sums.
    is_by_problem: bool,
}

impl Matrix {
    pub fn new(weights: Array, total: Total) -> Result<Self> {
        let mut axes = Axes::default();
        axes.include("sums", &weights, true, 2)?;
        let (Axes([sums, problems]), Axes([last, outer])) = (axes, total.axes(2)?);
        let is_by_problem = outer.is_none() && (sums.is_none() || sums == Some(1) && last != sums);
        let (totals, own) = if is_by_problem {
            (None, last)
        } else {
            (last, outer)
        };
        let sums = sums.unwrap_or(1);
        if let Some(totals) = totals.filter(|&totals| totals != sums && totals != 1) {
            let cause = format!("there are {totals} totals for {sums} sums");
            return Err(Error::BadArgument(cause));
        }
        Ok(Self {
            weights,
            total,
            sums,
            problems: common("total", own, problems)?,
            is_by_problem,
        })
    }

    /// The place of a problem's sum in the total's arrays.
    pub fn place(&self, problem: usize, sum: usize) -> (usize, usize) {
        if self.is_by_problem {
            (0, problem)
        } else {
            (problem, sum)
        }
    }
}

/// The problems that an array has in common with the others.
pub(crate) fn common(
    name: &str,
    own: Option<usize>,
    others: Option<usize>,
) -> Result<Option<usize>> {
    broadcast(own, others).map_err(|(own, others)| {
        Error::BadArgument(format!(
            "{name} is for {own} problems, but another array is for {others}"
        ))
    })
}
