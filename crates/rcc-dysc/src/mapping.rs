//! From the caller's variables and total to a [`Problem`], and from its values back to rows.

use std::sync::Arc;

use rcc_core::memory;
use rcc_core::runtime::Progress;

use crate::alone::Alone;
use crate::error::{Error, Result};
use crate::group::Groups;
use crate::law::{Kind, Law};
use crate::numeric::{ExactSum, Rng, greatest_divisor};
use crate::problem::{Problem, allowed};
use crate::reach::{Known, check_total, fit_to_integers};
use crate::term::{Span, Term};

pub(crate) struct Mapping {
    /// Whether rounding errors are to be taken out of the sum.
    mends: bool,
    /// Whether the total leaves no choice. Each free value then equals the problem's total.
    pub is_point: bool,
    /// Turns the log density of the problem's total into that of the caller's.
    ln_jacobian: f64,
    /// The laws that bounds cut, and the variables of each. Routes do not renormalise them.
    truncated: Vec<(Law, usize)>,
    constants: Vec<Term>,
    /// The variables of weight 0, and how many there are of each.
    loose: Vec<(Alone, usize)>,
    /// The caller's column of each free value, then of each constant, then of each loose variable.
    pub columns: Vec<u32>,
    total: f64,
    /// Whether the shapes of all priors are known.
    pub is_certain: bool,
}

/// What a term is to the sum, in the order of `Mapping::columns`.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Free,
    Constant,
    Loose,
}

fn role(term: &Term) -> Role {
    match term.weight {
        _ if term.law.is_constant() => Role::Constant,
        0.0 => Role::Loose,
        _ => Role::Free,
    }
}

impl Mapping {
    pub fn new(groups: Groups, known: Known, progress: Arc<Progress>) -> Result<(Self, Problem)> {
        let ((mut terms, owners), total) = (groups.finish(), known.total);
        let is_certain = terms
            .iter()
            .all(|term| term.law.is_constant() || term.law.is_certain());
        let columns = columns(&terms, &owners)?;
        let loose = terms
            .extract_if(.., |term| role(term) == Role::Loose)
            .map(|term| {
                progress.check()?;
                Ok::<_, Error>((Alone::sampler(&term.law)?, term.count))
            });
        let loose = memory::try_collect(loose)?;
        let integer = terms.iter().all(|term| term.law.integer);
        let edge = check_total(terms.iter().map(|it| (&it.law, it.weight, it.count)), known)?;
        let constants = memory::collect(terms.extract_if(.., |term| term.law.is_constant()))?;
        let (mut rest, mut size) = (ExactSum::default(), total.abs());
        rest.add(total);
        for term in &constants {
            rest.add_products(term.count, -term.weight, term.law.low);
            size += term.count as f64 * (term.weight * term.law.low).abs();
        }

        let spans = terms.iter().map(|term| (term.span, term.count));
        let allowed = allowed(spans, rest.value())?;
        let (mut scale, mut divisor, mut truncated) = (0f64, 0.0, Vec::new());
        for (term, allowed) in terms.iter_mut().zip(allowed) {
            term.origin = match edge {
                Some(upper) => term.law.end(upper == (term.weight > 0.0)),
                None => origin(term, allowed),
            };
            rest.add_products(term.count, -term.weight, term.origin);
            if term.law.integer {
                divisor = greatest_divisor(divisor, term.weight.abs());
            } else {
                scale = scale.max(term.scale().min(allowed.1 - allowed.0));
            }
            if term.law.truncated {
                memory::push(&mut truncated, (term.law.clone(), term.count))?;
            }
        }
        let unit = match edge {
            Some(_) => 1.0,
            None if divisor > 0.0 => divisor,
            // A power of two brings the widest variable near 1, so that no square overflows.
            None => scale.max(1e-200).log2().round().exp2(),
        };
        for term in &mut terms {
            term.place(term.origin, term.weight / unit);
        }
        let has_density = !terms.iter().all(|term| term.law.integer);
        let rest = edge.map_or(rest.value(), |_| 0.0);
        // Unlike a quotient, a remainder is exact.
        if integer && rest % unit != 0.0 {
            return Err(Error::no_values());
        }
        let mut problem = Problem::new(terms, rest / unit, progress);
        if divisor > 0.0 && edge.is_none() {
            let rounding = 4.0 * f64::EPSILON * size / unit;
            fit_to_integers(&mut problem, rounding, known.slack(size) / unit)?;
        }
        problem.narrow()?;
        let mapping = Self {
            mends: !integer,
            is_point: edge.is_some() || problem.free <= 1,
            ln_jacobian: if has_density { -unit.ln() } else { 0.0 },
            truncated,
            constants,
            loose,
            columns,
            total,
            is_certain,
        };
        Ok((mapping, problem))
    }

    /// For terms of one variable each, whose route keeps their sums itself.
    pub fn plain(problem: &Problem) -> Result<Self> {
        let laws = problem.terms.iter().map(|term| &term.law);
        let truncated = laws.clone().filter(|law| law.truncated);
        Ok(Self {
            mends: false,
            is_point: false,
            ln_jacobian: 0.0,
            truncated: memory::collect(truncated.map(|law| (law.clone(), 1)))?,
            constants: Vec::new(),
            loose: Vec::new(),
            columns: memory::collect(0..problem.free as u32)?,
            total: 0.0,
            is_certain: laws.into_iter().all(Law::is_certain),
        })
    }

    /// The log of the caller's evidence over the problem's.
    pub fn ln_scale(&self, problem: &Problem) -> Result<f64> {
        let mut ln_scale = self.ln_jacobian;
        for (law, count) in &self.truncated {
            problem.progress.check()?;
            ln_scale -= *count as f64 * Alone::ln_within_bounds(law, problem.free)?;
        }
        Ok(ln_scale)
    }

    /// The term and column of each variable in the sum, with the free ones first.
    fn each<'a>(&'a self, problem: &'a Problem) -> impl Iterator<Item = (&'a Term, usize)> + Clone {
        let terms = problem.terms.iter().chain(&self.constants);
        let terms = terms.flat_map(|term| std::iter::repeat_n(term, term.count));
        terms.zip(self.columns.iter().map(|&column| column as usize))
    }

    /// Writes the caller's row for the free values `ys`.
    pub fn write(
        &self,
        problem: &Problem,
        ys: &[f64],
        rng: &mut Rng,
        row: &mut [f64],
    ) -> Result<()> {
        for (index, (term, column)) in self.each(problem).enumerate() {
            row[column] = ys.get(index).map_or(term.law.low, |&y| term.x(y));
        }
        let loose = self
            .loose
            .iter()
            .rev()
            .flat_map(|(alone, count)| std::iter::repeat_n(alone, *count));
        for (alone, &column) in loose.zip(self.columns.iter().rev()) {
            row[column as usize] = alone.draw(rng)?;
        }
        if self.mends {
            self.mend(problem, row);
        }
        Ok(())
    }

    /// Takes the rounding error out of the row's sum.
    fn mend(&self, problem: &Problem, row: &mut [f64]) {
        let error = self.shortfall(problem, row);
        // A hundredth of the error that the docs allow.
        if error.abs() <= 1e-14 * self.total.abs() {
            return;
        }
        // The smallest value that hardly notices the rounding error can take it up most exactly.
        let free = self.each(problem).take(problem.free);
        let continuous = free.filter(|(term, _)| !term.law.integer);
        let balancers = continuous.clone().filter_map(|(term, column)| {
            let x = row[column];
            let (moved, size) = (x + error / term.weight, (term.weight * x).abs());
            let fits = size > 1e6 * error.abs() && term.law.low < moved && moved < term.law.high;
            fits.then_some((size, column, moved))
        });
        let distance = |term: &Term| (term.factor * term.origin).abs();
        if let Some((_, column, moved)) = balancers.min_by(|a, b| a.0.total_cmp(&b.0)) {
            row[column] = moved;
        } else if let Some((term, column)) =
            continuous.max_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))
        {
            // All are tiny, and one lost its digits to a far origin. It is what the others leave.
            row[column] = 0.0;
            let x = self.shortfall(problem, row) / term.weight;
            row[column] = x.clamp(term.law.low, term.law.high);
        }
    }

    /// What `row` lacks of the caller's total.
    fn shortfall(&self, problem: &Problem, row: &[f64]) -> f64 {
        let mut rest = ExactSum::default();
        rest.add(self.total);
        for (term, column) in self.each(problem) {
            rest.add_product(-term.weight, row[column]);
        }
        rest.value()
    }
}

/// The columns in the order of their terms' roles, and then of their terms.
fn columns(terms: &[Term], owners: &[u32]) -> Result<Vec<u32>> {
    let mut counts = [0; 3];
    for term in terms {
        counts[role(term) as usize] += term.count;
    }
    let mut ends = [0, counts[0], counts[0] + counts[1]];
    let mut places = memory::collect(terms.iter().map(|term| {
        let end = &mut ends[role(term) as usize];
        std::mem::replace(end, *end + term.count)
    }))?;
    let mut columns = memory::filled(0, owners.len())?;
    for (column, &owner) in (0..).zip(owners) {
        columns[places[owner as usize]] = column;
        places[owner as usize] += 1;
    }
    Ok(columns)
}

/// A value of x near the conditional law, given the range that the total allows for `weight * x`.
fn origin(term: &Term, allowed: Span) -> f64 {
    let law = &term.law;
    let natural = match law.kind {
        Kind::Normal { mean, .. } => mean,
        Kind::Custom(_) if law.poles()[0].is_none() => law.location_and_scale().0,
        _ => 0.0,
    };
    let natural = natural.clamp(law.low, law.high);
    let (a, b) = (allowed.0 / term.weight, allowed.1 / term.weight);
    let nearest = natural.max(a.min(b)).min(a.max(b));
    // An end of the support is better still: floats are dense around it, should it be a pole.
    let end = if nearest > natural { law.high } else { law.low };
    let origin = if (end - nearest).abs() < (nearest - natural).abs() {
        end
    } else {
        nearest
    };
    if law.integer { origin.round() } else { origin }
}
