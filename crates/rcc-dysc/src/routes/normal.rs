//! Normals under any sums, in closed form.
//!
//! The variables are x = μ + L z, for standard normals z. A sum a·x fixes z along Lᵀa. Let q be the
//! part of that across the earlier sums. A free draw meets each sum in turn by moving z along q,
//! which leaves the earlier sums, and the law of z in all other directions, as they are.

use std::f64::consts::TAU;

use rand_distr::{Distribution, StandardNormal};
use rcc_core::memory;

use super::{Route, Survey, Tally};
use crate::covariance::Correlated;
use crate::error::{Error, Result};
use crate::joint::{Row, contradiction};
use crate::law::Kind;
use crate::matrix::{add_multiple, check_size, dot};
use crate::numeric::Rng;
use crate::problem::Problem;

/// A correction leaves 1e-16 of its size, so this many span the range of the deviations.
const MOST_PASSES: usize = 16;

pub(super) struct Normal {
    means: Vec<f64>,
    /// Each variable's row of L, from the first z that it has.
    factor: Vec<(usize, Vec<f64>)>,
    /// Each sum, with the move of x that raises it by 1.
    sums: Vec<(Row, Vec<f64>)>,
    ln_evidence: f64,
}

fn too_wide() -> Error {
    Error::LimitExceeded("the deviations or weights differ too widely for 64-bit floats".into())
}

impl Normal {
    /// Whether all variables are normals without bounds.
    pub fn applies(problem: &Problem) -> bool {
        let mut laws = problem.terms.iter().map(|term| &term.law);
        laws.all(|law| matches!(law.kind, Kind::Normal { .. }) && !law.truncated)
    }

    pub fn new(problem: &Problem, rows: Vec<Row>, correlated: Vec<Correlated>) -> Result<Self> {
        let count = problem.free;
        check_size(rows.len(), count)?;
        let (mut means, mut factor) =
            (memory::with_capacity(count)?, memory::with_capacity(count)?);
        for (index, term) in problem.terms.iter().enumerate() {
            let (mean, std) = term.law.location_and_scale();
            means.push(mean);
            factor.push((index, memory::copied(&[std])?));
        }
        let mut noises = memory::filled(0.0, count)?;
        let is_singular = correlated.iter().any(|it| it.noise > 0.0);
        for Correlated { first, rows, noise } in correlated {
            for (index, row) in (first..).zip(rows) {
                noises[index] = noise * dot(&row, &row).sqrt();
                factor[index] = (first, row);
            }
        }
        let (mut sums, mut units) = (Vec::new(), Vec::<Vec<f64>>::new());
        // The mean, given the sums so far.
        let (mut given, mut ln_evidence) = (memory::copied(&means)?, 0.0);
        for row in rows {
            problem.progress.check()?;
            let (mut q, mut noise) = (memory::filled(0.0, count)?, 0.0);
            for &(variable, weight) in &row.weights {
                let (first, own) = &factor[variable];
                add_multiple(&mut q[*first..], weight, own);
                noise += weight.abs() * noises[variable];
            }
            let mut std = dot(&q, &q).sqrt();
            noise += if is_singular { 1e-12 * std } else { 0.0 };
            for _ in 0..MOST_PASSES {
                for unit in &units {
                    let along = dot(&q, unit);
                    add_multiple(&mut q, -along, unit);
                }
                let before = std::mem::replace(&mut std, dot(&q, &q).sqrt());
                if std > 0.5 * before {
                    break;
                }
            }
            let (shortfall, size) = row.shortfall(&given);
            // The covariance and the earlier sums leave this one no choice.
            if is_singular && std <= noise {
                if shortfall.abs() > noise + 1e-13 * size + row.known.slack(size) {
                    return Err(contradiction());
                }
                continue;
            }
            if !(1e-150..1e150).contains(&std) {
                return Err(too_wide());
            }
            q.iter_mut().for_each(|entry| *entry /= std);
            let moves = factor
                .iter()
                .map(|(first, own)| dot(own, &q[*first..]) / std);
            let moves = memory::collect(moves)?;
            add_multiple(&mut given, shortfall, &moves);
            ln_evidence -= 0.5 * (shortfall / std).powi(2) + (std * TAU.sqrt()).ln();
            memory::push(&mut units, q)?;
            memory::push(&mut sums, (row, moves))?;
        }
        Ok(Self {
            means,
            factor,
            sums,
            ln_evidence,
        })
    }
}

impl Route for Normal {
    fn name(&self) -> &'static str {
        "normal"
    }

    fn draw(&self, problem: &Problem, rng: &mut Rng, ys: &mut [f64], _: &mut Tally) -> Result<f64> {
        let zs: Vec<f64> = memory::collect(ys.iter().map(|_| StandardNormal.sample(rng)))?;
        for ((y, mean), (first, own)) in ys.iter_mut().zip(&self.means).zip(&self.factor) {
            *y = mean + dot(own, &zs[*first..]);
        }
        // Further passes take out the rounding errors of the first.
        for pass in 0..MOST_PASSES {
            problem.progress.check()?;
            let mut is_met = true;
            for (row, moves) in &self.sums {
                let (shortfall, size) = row.shortfall(ys);
                // Variables that the sums force to 0 only come ever nearer to it.
                let is_noise = |variable: usize| {
                    let own = &self.factor[variable].1;
                    ys[variable].abs() < 1e-40 * dot(own, own).sqrt()
                };
                if pass > 2 && row.known.total == 0.0 && row.weights.iter().all(|it| is_noise(it.0))
                {
                    row.weights.iter().for_each(|it| ys[it.0] = 0.0);
                } else if shortfall.is_nan() || shortfall.abs() > 1e-13 * size {
                    add_multiple(ys, shortfall, moves);
                    is_met = false;
                }
            }
            if is_met {
                return Ok(0.0);
            }
        }
        Err(too_wide())
    }

    fn survey(&self, _: &Problem) -> Result<Survey> {
        Ok(Survey::Computed(self.ln_evidence))
    }
}
