//! Exact rejection sampling under any m sums, for any priors.
//!
//! It is `rejection` with m balancers. All other variables come from their tilted envelopes, the sums
//! then fix the balancers, and each of those is tested against its greatest tilted height. The tries
//! grow as the product of the sums' deviations over the balancers' widths.

use std::sync::Arc;

use arrayvec::ArrayVec;
use rcc_core::memory;

use super::tries::Tries;
use super::{Survey, Tally};
use crate::envelope::{Envelope, checked};
use crate::error::{Error, Result};
use crate::joint::{Row, Tilt};
use crate::matrix::{check_size, dot};
use crate::numeric::{Rng, uniform};
use crate::problem::Problem;
use crate::tilt;

const MAX_SUMS: usize = 256;

/// The variable that one sum fixes.
struct Pivot {
    variable: usize,
    /// Its value is this times what the other variables leave of the totals.
    inverse: Vec<f64>,
    ln_top: f64,
    /// Rounding may put it this far from a value that it can take. `mend` then decides.
    margin: f64,
}

pub(super) struct Overlap {
    rows: Arc<Vec<Row>>,
    envelopes: Vec<Envelope>,
    others: Vec<usize>,
    balancers: Vec<Pivot>,
    pub ln_mass: f64,
    /// The time of a try, in draws of one value from an envelope.
    pub cost: f64,
}

/// Scales row `pivot` of a matrix to 1 in a `column`, and takes that column out of the other rows.
fn eliminate(matrix: &mut [Vec<f64>], pivot: usize, column: usize) {
    let mut own = std::mem::take(&mut matrix[pivot]);
    let entry = own[column];
    own.iter_mut().for_each(|value| *value /= entry);
    for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
        let factor = row[column];
        for (value, own) in row.iter_mut().zip(&own).filter(|_| factor != 0.0) {
            let left = *value - factor * own;
            *value = if left.abs() > 1e-12 * value.abs() {
                left
            } else {
                0.0
            };
        }
    }
    matrix[pivot] = own;
}

impl Overlap {
    /// No sum may follow from the others.
    pub fn new(problem: &Problem, rows: &Arc<Vec<Row>>, tilt: &Tilt) -> Result<Self> {
        let (sums, count) = (rows.len(), problem.free);
        if sums > MAX_SUMS {
            return Err(Error::LimitExceeded(format!(
                "{sums} sums that share variables are more than the {MAX_SUMS} that rejection takes"
            )));
        }
        check_size(sums, count)?;
        let (mut envelopes, mut stored) = (memory::with_capacity(count)?, 0);
        let tolerance = tilt::rejection_tolerance(problem);
        super::check_size(problem, tolerance, 1)?;
        for (term, &theta) in problem.terms.iter().zip(&tilt.thetas) {
            problem.progress.check()?;
            let envelope = Envelope::new(term, &[term.span], theta, tolerance)?;
            envelope.check_precision()?;
            super::count_pieces(&mut stored, envelope.pieces.len())?;
            envelopes.push(envelope);
        }
        let ln_widths = memory::collect(envelopes.iter().map(|it| it.ln_mass - it.peak().1))?;

        // The weights, and beside them what becomes the inverse of the balancers' weights.
        let mut matrix = memory::with_capacity(sums)?;
        for (sum, row) in rows.iter().enumerate() {
            let mut dense = memory::filled(0.0, count + sums)?;
            row.weights.iter().for_each(|it| dense[it.0] = it.1);
            dense[count + sum] = 1.0;
            matrix.push(dense);
        }
        let (mut chosen, mut ln_mass) = (memory::filled(0, sums)?, tilt.ln_scale);
        // Each sum takes the variable that is widest in it. Later rounds see the others' choices.
        for sum in (0..3).flat_map(|_| 0..sums) {
            problem.progress.check()?;
            // An integer cannot balance a continuous variable.
            let merit = |&variable: &usize| match problem.terms[variable].is_lattice() {
                true => (false, ln_widths[variable]),
                false => (true, ln_widths[variable] + matrix[sum][variable].abs().ln()),
            };
            let present = (0..count).filter(|&variable| matrix[sum][variable] != 0.0);
            let best = present.max_by(|a, b| {
                let (a, b) = (merit(a), merit(b));
                a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
            });
            let cause = "the sums nearly repeat each other, beyond what 64-bit floats resolve";
            let best = best.ok_or_else(|| Error::LimitExceeded(cause.into()))?;
            if !problem.terms[best].is_lattice() {
                ln_mass -= matrix[sum][best].abs().ln();
            }
            eliminate(&mut matrix, sum, best);
            chosen[sum] = best;
        }
        let others = memory::collect((0..count).filter(|variable| !chosen.contains(variable)))?;
        ln_mass += others.iter().map(|&it| envelopes[it].ln_mass).sum::<f64>();
        let mut balancers = memory::with_capacity(sums)?;
        for (variable, row) in chosen.into_iter().zip(matrix) {
            let ln_top = envelopes[variable].peak().1;
            if ln_top == f64::INFINITY {
                let cause = "sums that overlap each need a variable whose density has no pole";
                return Err(Error::LimitExceeded(cause.into()));
            }
            ln_mass += ln_top;
            let term = &problem.terms[variable];
            balancers.push(Pivot {
                variable,
                inverse: memory::copied(&row[count..])?,
                ln_top,
                margin: if term.is_lattice() {
                    0.01
                } else {
                    1e-4 * term.scale()
                },
            });
        }
        let weights: usize = rows.iter().map(|row| row.weights.len()).sum();
        Ok(Self {
            cost: (count + weights / 8) as f64,
            rows: rows.clone(),
            envelopes,
            others,
            balancers,
            ln_mass,
        })
    }

    /// Takes the rounding errors out of the sums. False if they do not hold even then, as when a
    /// balancer was only near a whole number or its bound.
    fn mend(&self, problem: &Problem, ys: &mut [f64]) -> bool {
        let is_real = |variable: usize| !problem.terms[variable].is_lattice();
        for _ in 0..3 {
            let (mut shortfalls, mut is_met) = (ArrayVec::<f64, MAX_SUMS>::new(), true);
            for row in self.rows.iter() {
                let (shortfall, size) = row.shortfall(ys);
                let has_real = || row.weights.iter().any(|it| is_real(it.0));
                is_met &= shortfall == 0.0 || shortfall.abs() <= 1e-13 * size && has_real();
                shortfalls.push(shortfall);
            }
            if is_met {
                return true;
            }
            for pivot in self.balancers.iter().filter(|it| is_real(it.variable)) {
                let (y, (low, high)) =
                    (&mut ys[pivot.variable], problem.terms[pivot.variable].span);
                *y = (*y + dot(&pivot.inverse, &shortfalls)).clamp(low, high);
            }
        }
        false
    }
}

impl Tries for Overlap {
    fn name(&self) -> &'static str {
        "joint rejection"
    }

    fn survey(&self, problem: &Problem) -> Result<Survey> {
        self.surveyed(problem, self.ln_mass, self.cost)
    }

    fn try_once(
        &self,
        problem: &Problem,
        rng: &mut Rng,
        ys: &mut [f64],
        tally: &mut Tally,
    ) -> Result<bool> {
        problem.progress.check()?;
        ys.fill(0.0);
        for &variable in &self.others {
            ys[variable] = self.envelopes[variable].sample(rng).0;
        }
        let rests = self.rows.iter().map(|row| {
            let terms = row.weights.iter().map(|&(at, weight)| weight * ys[at]);
            row.known.total - terms.sum::<f64>()
        });
        let rests: ArrayVec<f64, MAX_SUMS> = rests.collect();
        // One uniform serves all the tests, so the first that it fails ends the try.
        let mut ln_room = -uniform(rng).ln();
        for pivot in &self.balancers {
            let (term, rough) = (&problem.terms[pivot.variable], dot(&pivot.inverse, &rests));
            // Integers can put a real variable exactly on its bound, so that is a value to round to.
            let y = term.floor(rough + 0.5 * term.step);
            let y = y.clamp(term.span.0, term.span.1);
            let is_near = (y - rough).abs() <= pivot.margin;
            let y = if is_near { y } else { f64::NAN };
            let ln_chance = term.ln_tilted(y, self.envelopes[pivot.variable].theta) - pivot.ln_top;
            (ys[pivot.variable], ln_room) = (y, ln_room + ln_chance);
            if ln_room < 0.0 {
                tally.remainder.add(0.0);
                return Ok(false);
            }
            checked(ln_chance.exp())?;
        }
        tally.remainder.add(1.0);
        let ln_fits = self.others.iter().map(|&variable| {
            let (envelope, y) = (&self.envelopes[variable], ys[variable]);
            let ln_fit = |piece| envelope.ln_fit(&problem.terms[variable], piece, y);
            envelope.piece(y).map_or(f64::NEG_INFINITY, ln_fit)
        });
        let fit = checked(ln_fits.sum::<f64>().exp())? * f64::from(self.mend(problem, ys));
        tally.fit.add(fit);
        Ok(uniform(rng) < fit)
    }
}
