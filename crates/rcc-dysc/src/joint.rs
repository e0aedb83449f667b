//! Sums that share variables, and the tilt that makes all their totals typical at once.
//!
//! Each variable is a term of its own here, with y = x. An uncertain total is one more variable, on
//! the other side of its sum. With a multiplier λ for each sum, tilting each variable by the sum of
//! its weights times their λ changes the joint density by a constant, wherever all sums hold.

use rcc_core::memory;

use crate::MAX_INTEGER;
use crate::envelope::check_digits;
use crate::error::{Error, Result};
use crate::law::Law;
use crate::matrix::{check_size, solve};
use crate::numeric::ExactSum;
use crate::problem::{Problem, allowed};
use crate::reach::Known;
use crate::term::Term;
use crate::tilt;

/// Newton's method takes about five rounds. Any tilt is right, so it may stop early.
const MOST_ROUNDS: usize = 30;
/// The search for a contradiction looks at so many weights, in about 20 ms.
const SEARCH_BUDGET: usize = 500_000;

/// One sum: the variables times their weights add up to a known total.
pub(crate) struct Row {
    /// The variables whose weight is not 0, in rising order, each with it.
    pub weights: Vec<(usize, f64)>,
    pub known: Known,
    /// Whether the last variable is the sum's uncertain total, which no other sum has.
    pub is_uncertain: bool,
    /// Its place among the caller's sums.
    pub index: usize,
}

impl Row {
    /// The weights without that of an uncertain total.
    pub fn items(&self) -> &[(usize, f64)] {
        &self.weights[..self.weights.len() - usize::from(self.is_uncertain)]
    }

    /// What the values lack of the total, and the sum of their sizes.
    pub fn shortfall(&self, values: &[f64]) -> (f64, f64) {
        let (mut rest, mut size) = (ExactSum::default(), 0.0);
        rest.add(self.known.total);
        for &(variable, weight) in &self.weights {
            rest.add_product(-weight, values[variable]);
            size += (weight * values[variable]).abs();
        }
        (rest.value(), size)
    }
}

pub(crate) fn contradiction() -> Error {
    Error::ImpossibleTotal("no values of the variables meet all the sums".into())
}

/// The term of one variable. Its span ends where `Problem::narrow` would end it.
pub(crate) fn term(law: &Law) -> Term {
    let (location, scale) = law.location_and_scale();
    let reach = match law.integer {
        true => 4.0 * MAX_INTEGER,
        false => 1e30 * (scale + location.abs()),
    };
    let mut term = Term::new(law.clone(), 1.0);
    term.place(0.0, 1.0);
    (term.count, term.span) = (1, (law.low.max(-reach), law.high.min(reach)));
    term
}

/// Cuts each span to the values from which the other variables can reach each total.
pub(crate) fn narrow(problem: &mut Problem, rows: &[Row]) -> Result<()> {
    // Up a hierarchy and down again.
    for row in rows.iter().chain(rows.iter().rev()) {
        problem.progress.check()?;
        let ordered = |weight: f64, a: f64, b: f64| if weight > 0.0 { (a, b) } else { (b, a) };
        let spans = row.weights.iter().map(|&(variable, weight)| {
            let (low, high) = problem.terms[variable].span;
            (ordered(weight, weight * low, weight * high), 1)
        });
        let (allowed, slack) = (allowed(spans, row.known.total)?, row.known.slack(0.0));
        for (&(variable, weight), (low, high)) in row.weights.iter().zip(allowed) {
            let term = &mut problem.terms[variable];
            let (low, high) = ordered(weight, (low - slack) / weight, (high + slack) / weight);
            let (low, high) = (low.max(term.span.0), high.min(term.span.1));
            term.span = (term.ceil(low), term.floor(high));
            if term.span.0 > term.span.1 {
                return Err(contradiction());
            }
        }
    }
    Ok(())
}

/// Integers can put a real variable on the very end of its narrowed span, or leave it one value. So
/// each gets room again, up to half the way to its prior's end, which may be a pole.
pub(crate) fn widen_reals(problem: &mut Problem) {
    if problem.terms.iter().any(Term::is_lattice) {
        for Term { law, span, .. } in problem.terms.iter_mut().filter(|it| !it.is_lattice()) {
            let room = |gap: f64| (0.5 * gap).min(law.location_and_scale().1);
            *span = (
                span.0 - room(span.0 - law.low),
                span.1 + room(law.high - span.1),
            );
        }
    }
}

/// Refuses sums that integers cannot meet, if a short search shows that. It halves their spans until
/// each half is out of reach, or one choice is left that may be possible.
pub(crate) fn refute(problem: &Problem, rows: &[Row]) -> Result<()> {
    let terms = memory::collect(problem.terms.iter().cloned())?;
    let problem = &mut Problem::new(terms, 0.0, problem.progress.clone());
    let spans = |problem: &Problem| memory::collect(problem.terms.iter().map(|term| term.span));
    let weights: usize = rows.iter().map(|row| row.weights.len()).sum();
    let mut open = Vec::new();
    memory::push(&mut open, spans(problem)?)?;
    for _ in 0..SEARCH_BUDGET / (weights + problem.free) {
        let own = open.pop().ok_or_else(contradiction)?;
        problem
            .terms
            .iter_mut()
            .zip(own)
            .for_each(|(term, span)| term.span = span);
        match narrow(problem, rows) {
            Err(Error::ImpossibleTotal(_)) => continue,
            result => result?,
        }
        let mut integers = problem
            .terms
            .iter()
            .enumerate()
            .filter(|it| it.1.is_lattice());
        let is_gap =
            |it: &Term| it.span.0 == it.span.1 && it.ln_density(it.span.0) == f64::NEG_INFINITY;
        if integers.clone().any(|it| is_gap(it.1)) {
            continue;
        }
        let Some((at, term)) = integers.find(|it| it.1.span.0 < it.1.span.1) else {
            // The last sums that were narrowed may have spoilt the first.
            match narrow(problem, rows) {
                Err(Error::ImpossibleTotal(_)) => continue,
                result => return result,
            }
        };
        let ((low, high), middle) = (term.span, (0.5 * (term.span.0 + term.span.1)).floor());
        for half in [(middle + 1.0, high), (low, middle)] {
            let mut own = spans(problem)?;
            own[at] = half;
            memory::push(&mut open, own)?;
        }
    }
    Ok(())
}

/// The joint density is the product of the tilted ones, times `exp(ln_scale)`.
pub(crate) struct Tilt {
    /// One for each variable.
    pub thetas: Vec<f64>,
    pub ln_scale: f64,
}

impl Tilt {
    /// The tilt under which the mean of each sum is its total.
    pub fn centre(problem: &Problem, rows: &[Row]) -> Result<Self> {
        let (sums, variables) = (rows.len(), problem.free);
        check_size(sums, sums)?;
        let mut columns = memory::filled(Vec::new(), variables)?;
        for (sum, row) in rows.iter().enumerate() {
            for &(variable, weight) in &row.weights {
                memory::push(&mut columns[variable], (sum, weight))?;
            }
        }
        let mut lambdas = memory::filled(0.0, sums)?;
        let (mut means, mut variances) = (
            memory::filled(0.0, variables)?,
            memory::filled(0.0, variables)?,
        );
        let measure = |tilt: &Self, means: &mut [f64], variances: &mut [f64]| {
            for (index, term) in problem.terms.iter().enumerate() {
                (means[index], variances[index]) =
                    tilt::moments(problem, term, tilt.thetas[index])?;
            }
            tilt.check_reach(problem, rows)
        };
        let mut tilt = Self::of(&lambdas, rows, variables)?;
        measure(&tilt, &mut means, &mut variances)?;
        for _ in 0..MOST_ROUNDS {
            let mut step = memory::collect(rows.iter().map(|row| row.shortfall(&means).0))?;
            let mut covariance = memory::filled(0.0, sums * sums)?;
            for ((column, term), variance) in columns.iter().zip(&problem.terms).zip(&variances) {
                problem.progress.check()?;
                // An integer that sits on one value may still be moved.
                let variance = variance.max(1e-6 * term.step);
                for (place, &(a, weight)) in column.iter().enumerate() {
                    for &(b, other) in &column[place..] {
                        covariance[a * sums + b] += variance * weight * other;
                    }
                }
            }
            solve(&mut covariance, &mut step, &problem.progress)?;
            let direction = Self::of(&step, rows, variables)?;
            // No tilt puts the mean of a real variable on its bound, where integers may force it. So
            // a sum with an integer in it may fall a thousandth short.
            let has_integer = |row: &Row| {
                row.weights
                    .iter()
                    .any(|it| problem.terms[it.0].is_lattice())
            };
            let lenient = rows.iter().zip(&step).filter(|it| has_integer(it.0));
            let enough: f64 = lenient.map(|it| 1e-3 * it.1.abs()).sum();
            let derivatives = |means: &[f64], variances: &[f64]| {
                let moves = direction.thetas.iter().zip(means.iter().zip(variances));
                let (slope, curvature) = moves
                    .fold((direction.ln_scale, 0.0), |sum, (by, (mean, variance))| {
                        (sum.0 + by * mean, sum.1 + by * by * variance)
                    });
                (if slope.abs() < enough { 0.0 } else { slope }, curvature)
            };
            let slope = derivatives(&means, &variances).0;
            if !slope.is_finite() || slope > -0.02 {
                break;
            }
            let (start, mut at) = (memory::copied(&lambdas)?, 0.0);
            let mut go = |length: f64| {
                if std::mem::replace(&mut at, length) != length {
                    for ((lambda, start), step) in lambdas.iter_mut().zip(&start).zip(&step) {
                        *lambda = start + length * step;
                    }
                    tilt = Self::of(&lambdas, rows, variables)?;
                    measure(&tilt, &mut means, &mut variances)?;
                }
                Ok(derivatives(&means, &variances))
            };
            let length = tilt::minimise(0.0, &mut go)?;
            go(length)?;
            // Once floats have too few digits for a tilted density, more rounds only take time.
            let sizes = tilt.thetas.iter().zip(&means).map(|it| (it.0 * it.1).abs());
            if -slope * length < 0.1 || check_digits(sizes.fold(0.0, f64::max)).is_err() {
                break;
            }
        }
        Ok(tilt)
    }

    fn of(lambdas: &[f64], rows: &[Row], variables: usize) -> Result<Self> {
        let (mut thetas, mut ln_scale) = (memory::filled(0.0, variables)?, 0.0);
        for (row, lambda) in rows.iter().zip(lambdas) {
            ln_scale -= lambda * row.known.total;
            for &(variable, weight) in &row.weights {
                thetas[variable] += lambda * weight;
            }
        }
        Ok(Self { thetas, ln_scale })
    }

    /// The sums times their λ add up to one more sum, whose total the variables must reach too. Where
    /// the bounds contradict the sums, the search heads for one that they do not.
    fn check_reach(&self, problem: &Problem, rows: &[Row]) -> Result<()> {
        let (mut most, mut size) = (self.ln_scale, self.ln_scale.abs());
        for (Term { span, .. }, theta) in problem.terms.iter().zip(&self.thetas) {
            let own = (theta * span.0).max(theta * span.1);
            (most, size) = (most + own, size + own.abs());
        }
        if most < -1e-9 * size - rows[0].known.slack(size) - 1.0 {
            return Err(contradiction());
        }
        Ok(())
    }
}
