//! Whether the variables can reach the total.

use crate::MAX_INTEGER;
use crate::error::{Error, ON_POLE, Result};
use crate::law::Law;
use crate::numeric::ExactSum;
use crate::problem::Problem;

/// A known total, and how far rounding may have put it out of reach.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub total: f64,
    /// As [`Options::rounding`](crate::Options::rounding).
    pub rounding: f64,
    /// The sum of the sizes of the real numbers that were taken off the caller's total.
    pub taken: f64,
}

impl Known {
    pub fn new(total: f64, rounding: f64) -> Self {
        Self {
            total,
            rounding,
            taken: 0.0,
        }
    }

    /// The most by which the total may miss a sum of numbers whose sizes add up to `size`.
    pub fn slack(&self, size: f64) -> f64 {
        (4.0 * f64::EPSILON + 2.0 * self.rounding) * (size + self.taken)
    }
}

/// A total as the caller states it: a known part, plus an uncertain variable times its weight.
pub(crate) struct Stated {
    pub known: Known,
    pub uncertain: Option<(Law, f64)>,
}

impl Stated {
    pub fn known(total: f64, rounding: f64) -> Self {
        Self {
            known: Known::new(total, rounding),
            uncertain: None,
        }
    }

    pub fn uncertain(law: Law, weight: f64, rounding: f64) -> Self {
        match weight {
            0.0 => Self::known(0.0, rounding),
            _ if law.is_constant() => Self::known(weight * law.low, rounding),
            _ => Self {
                uncertain: Some((law, weight)),
                ..Self::known(0.0, rounding)
            },
        }
    }
}

fn impossible<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::ImpossibleTotal(cause.into()))
}

/// Refuses a total out of reach. Says if it lies on the upper (`true`) or lower edge of the support.
/// Each of the `terms` is a law, a weight and a number of variables.
pub(crate) fn check_total<'a>(
    terms: impl Iterator<Item = (&'a Law, f64, usize)> + Clone,
    known: Known,
) -> Result<Option<bool>> {
    let total = known.total;
    if !total.is_finite() {
        let cause = format!("the total is {total}, but must be finite");
        return Err(Error::BadArgument(cause));
    }
    let integer = terms.clone().all(|term| term.0.integer);
    if integer && terms.clone().next().is_some() && total.fract() != 0.0 {
        return impossible(format!("integer variables cannot add up to {total:?}"));
    }
    let mut edge = None;
    for (upper, sign, word) in [(false, -1.0, "least"), (true, 1.0, "most")] {
        let (mut beyond, mut size) = (ExactSum::default(), 0.0);
        beyond.add(total);
        for (law, weight, count) in terms.clone() {
            let end = law.end(upper == (weight > 0.0));
            beyond.add_products(count, -weight, end);
            size += count as f64 * (weight * end).abs();
        }
        // Bounds of 0.1 and 0.2 are meant to allow a total of 0.3. An infinite end gives NaN.
        let slack = if integer { 0.0 } else { known.slack(size) };
        let beyond = beyond.value();
        if sign * beyond > slack {
            let end = total - beyond;
            return impossible(format!(
                "the sum is at {word} {end:?}, so it cannot be {total:?}"
            ));
        }
        if sign * beyond >= 0.0 {
            edge = Some(upper);
        }
    }
    let any_integer = terms
        .clone()
        .any(|(law, ..)| law.integer && !law.is_constant());
    let most = if integer || any_integer {
        MAX_INTEGER
    } else {
        1e100
    };
    if total.abs() > most {
        let cause = format!("the total {total:e} is beyond {most:e}");
        return Err(Error::LimitExceeded(cause));
    }
    Ok(edge)
}

/// Integers leave the continuous variables only remainders that are whole steps apart. Checks that
/// one is within their reach, give or take the `rounding` of doubles, or else the inputs' own `slack`.
/// A lone continuous variable then is on the lattice too.
pub(crate) fn fit_to_integers(problem: &mut Problem, rounding: f64, slack: f64) -> Result<()> {
    let continuous = problem.each().filter(|term| !term.is_lattice());
    let (low, high, count) = continuous.fold((0.0, 0.0, 0), |sum, term| {
        (sum.0 + term.span.0, sum.1 + term.span.1, sum.2 + 1)
    });
    let fraction = problem.total - problem.total.round();
    if count == 0 {
        problem.total -= fraction;
        return if fraction.abs() > slack {
            Err(Error::no_values())
        } else {
            Ok(())
        };
    }
    // Two or more continuous variables have no density at the very ends of their sum's range.
    let wholes = |by: f64| ((low - fraction - by).ceil(), (high - fraction + by).floor());
    let (mut low, mut high) = wholes(if count > 1 { -rounding } else { rounding });
    if count == 1 && low > high {
        (low, high) = wholes(slack.min(0.25));
    }
    if count == 1
        && let Some(term) = problem.terms.iter_mut().find(|term| !term.is_lattice())
    {
        term.place(term.origin + fraction / term.factor, term.factor);
        for (end, inward) in [(&mut low, 1.0), (&mut high, -1.0)] {
            // The end of the support itself may have no density, or an infinite one.
            match end.is_finite().then(|| term.ln_density(*end)) {
                Some(f64::NEG_INFINITY) => *end += inward,
                Some(f64::INFINITY) => return impossible(ON_POLE),
                _ => {}
            }
        }
        (term.step, term.span) = (1.0, (low, high));
        problem.total -= fraction;
    }
    if low > high {
        return impossible(
            "what the integers leave is not inside the range of the continuous variables",
        );
    }
    Ok(())
}
