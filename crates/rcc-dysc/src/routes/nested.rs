//! Exact sampling of integers under sums that nest.
//!
//! Such sums are nodes of a [`Tree`]. The table of each is multiplied by the prior of its total, and
//! a draw goes from the roots down. A sum that cuts across the others stays out of the tree, and
//! tests the draw against the greatest height of its total's prior.

use std::sync::Arc;

use rcc_core::categorical::Cumulative;
use rcc_core::memory;

use super::tree::{Builder, Built, FLOOR, Stop, Tree};
use super::tries::Tries;
use super::{Survey, Tally};
use crate::MAX_INTEGER;
use crate::envelope::{Envelope, checked};
use crate::error::Result;
use crate::joint::{Row, Tilt, contradiction};
use crate::numeric::{Rng, greatest_divisor, uniform};
use crate::problem::Problem;
use crate::term::Term;

/// The sums that nest. Nodes are numbered as the variables are, and then as these sums.
struct Hierarchy {
    /// Each sum's row, and the nodes right below it.
    sums: Vec<(usize, Vec<usize>)>,
    /// The rows that cut across them.
    across: Vec<usize>,
    /// The weight of each variable in the tables: a multiple of its weight in each sum above it.
    factors: Vec<f64>,
}

impl Hierarchy {
    /// Takes each row that fits those before it, which are no longer.
    fn new(variables: usize, rows: &[Row]) -> Result<Self> {
        let (mut sums, mut across) = (Vec::new(), Vec::new());
        let mut factors = memory::filled(1.0, variables)?;
        let mut tops = memory::collect(0..variables)?;
        let mut sizes = memory::filled(1, variables)?;
        for (index, row) in rows.iter().enumerate() {
            let items = row.items().iter();
            let ratios = items.clone().map(|&(at, by)| (tops[at], by / factors[at]));
            let mut ratios = memory::collect(ratios)?;
            ratios.sort_unstable_by_key(|pair| pair.0);
            // Each node that it touches must lie in it whole, with weights in the same proportion.
            let runs = ratios.chunk_by(|a, b| a == b);
            if runs.clone().any(|run| run.len() < sizes[run[0].0]) {
                memory::push(&mut across, index)?;
                continue;
            }
            let divisor = (items.clone()).fold(0.0, |all, it| greatest_divisor(all, it.1.abs()));
            for &(variable, weight) in items {
                (tops[variable], factors[variable]) = (sizes.len(), weight / divisor);
            }
            memory::push(
                &mut sums,
                (index, memory::collect(runs.map(|run| run[0].0))?),
            )?;
            memory::push(&mut sizes, ratios.len())?;
        }
        Ok(Self {
            sums,
            across,
            factors,
        })
    }
}

/// A node of the tree that has no parent yet.
struct Top {
    node: usize,
    /// The sum of its variables' first values.
    first: f64,
    variables: Vec<u32>,
    /// The least share of a table's peak that the priors on the way up have kept.
    kept: f64,
}

pub(super) struct Nested {
    tree: Tree,
    roots: Vec<(Top, Cumulative)>,
    factors: Vec<f64>,
    rows: Arc<Vec<Row>>,
    thetas: Vec<f64>,
    /// Each row that cuts across the tree, with the log of the bound on its total's prior.
    tests: Vec<(usize, f64)>,
    pub ln_mass: f64,
    /// The time of a try, in draws of one value from an envelope.
    pub cost: f64,
}

/// The log of the tilted prior of a row's total, where its items add up to `sum`.
fn ln_prior(problem: &Problem, thetas: &[f64], row: &Row, sum: f64) -> f64 {
    let rest = row.known.total - sum;
    let &[(variable, weight)] = &row.weights[row.items().len()..] else {
        return f64::from(rest == 0.0).ln();
    };
    let term = &problem.terms[variable];
    match term.is_lattice() {
        true if rest % weight != 0.0 => f64::NEG_INFINITY,
        true => term.ln_tilted(rest / weight, thetas[variable]),
        false => term.ln_tilted(rest / weight, thetas[variable]) - weight.abs().ln(),
    }
}

/// The sum at which `ln_prior` is greatest, and a bound on it.
fn peak(problem: &Problem, thetas: &[f64], row: &Row) -> Result<(f64, f64)> {
    let &[(variable, weight)] = &row.weights[row.items().len()..] else {
        return Ok((row.known.total, 0.0));
    };
    let term = &problem.terms[variable];
    let envelope = Envelope::new(term, &[term.span], thetas[variable], 0.003)?;
    envelope.check_precision()?;
    let (at, ln_top) = envelope.peak();
    let ln_unit = if term.is_lattice() {
        0.0
    } else {
        weight.abs().ln()
    };
    Ok((row.known.total - weight * at, ln_top - ln_unit))
}

impl Nested {
    /// `None` unless all but the totals are integers, and if the tables would be too large. The rows
    /// go from short to long.
    pub fn new(problem: &Problem, rows: &Arc<Vec<Row>>, tilt: &Tilt) -> Result<Option<Self>> {
        let variables = problem.free - rows.iter().filter(|row| row.is_uncertain).count();
        if !problem.terms[..variables].iter().all(Term::is_lattice) {
            return Ok(None);
        }
        let hierarchy = Hierarchy::new(variables, rows)?;
        // What trimming or the floor changes must stay far below what the priors keep.
        for (trim, least) in [(true, 1e-14), (false, 1e25 * FLOOR)] {
            match Self::build(problem, rows, tilt, &hierarchy, trim) {
                Ok((Some(built), kept)) if kept > least => return Ok(Some(built)),
                Ok((None, _)) if !trim => return Err(contradiction()),
                Ok(_) => {}
                Err(Stop::TooLarge) => break,
                Err(Stop::Error(error)) => return Err(error),
            }
        }
        Ok(None)
    }

    /// Whether every try passes.
    pub fn is_direct(&self) -> bool {
        self.tests.is_empty()
    }

    /// The sampler, unless a table is empty, and the least `kept` of its roots.
    fn build(
        problem: &Problem,
        rows: &Arc<Vec<Row>>,
        Tilt { thetas, ln_scale }: &Tilt,
        hierarchy: &Hierarchy,
        trim: bool,
    ) -> Built<(Option<Self>, f64)> {
        let factors = &hierarchy.factors;
        let terms = problem.terms.iter().zip(factors).map(|(term, &factor)| {
            let (mut scaled, (a, b)) = (term.clone(), (factor * term.span.0, factor * term.span.1));
            scaled.place(0.0, factor);
            scaled.span = (a.min(b), a.max(b));
            scaled
        });
        let scaled = Problem::new(memory::collect(terms)?, 0.0, problem.progress.clone());
        let mut builder = Builder::new(&scaled, trim, hierarchy.across.is_empty());
        let mut tops = memory::with_capacity(factors.len() + hierarchy.sums.len())?;
        let (mut table, mut ln_mass, mut size) = (Vec::new(), *ln_scale, 0.0);
        for (node, term) in scaled.terms.iter().enumerate() {
            let theta = thetas[node] / term.factor;
            let (first, ln_own) = builder.tabulate(term, theta, &mut table)?;
            if ln_own == f64::NEG_INFINITY {
                return Ok((None, 0.0));
            }
            builder.leaf(first, &table, 1)?;
            (ln_mass, size) = (ln_mass + ln_own + theta * first, size + first.abs());
            tops.push(Some(Top {
                node,
                first,
                variables: memory::copied(&[node as u32])?,
                kept: 1.0,
            }));
        }
        if size > 4.0 * MAX_INTEGER {
            return Err(Stop::TooLarge);
        }
        for (row, below) in &hierarchy.sums {
            let row = &rows[*row];
            let (mut nodes, mut variables) = (memory::with_capacity(below.len())?, Vec::new());
            let (mut first, mut kept) = (0.0, 1f64);
            for top in below.iter().filter_map(|&node| tops[node].take()) {
                nodes.push(top.node);
                memory::reserve(&mut variables, top.variables.len())?;
                variables.extend(top.variables);
                (first, kept) = (first + top.first, kept.min(top.kept));
            }
            let ln_prior = |sum: f64| ln_prior(problem, thetas, row, sum);
            let (likeliest, (variable, weight)) = (peak(problem, thetas, row)?.0, row.weights[0]);
            let ln_top = ln_prior(likeliest.floor()).max(ln_prior(likeliest.ceil()));
            let joined = builder.join_all(nodes)?;
            let ln_factor = |sum| ln_prior((first + sum as f64) * weight / factors[variable]);
            let Some((node, ln_own, share)) = builder.weigh(joined, ln_factor, ln_top)? else {
                return Ok((None, 0.0));
            };
            ln_mass += ln_own;
            // The tilt lines the peaks up only roughly, and that little does not add up.
            kept *= (100.0 * share).min(1.0);
            tops.push(Some(Top {
                node,
                first,
                variables,
                kept,
            }));
        }
        let mut tests = memory::with_capacity(hierarchy.across.len())?;
        for &row in &hierarchy.across {
            let ln_top = peak(problem, thetas, &rows[row])?.1;
            ln_mass += ln_top;
            tests.push((row, ln_top));
        }
        if !ln_mass.is_finite() {
            return Err(Stop::TooLarge);
        }
        let (tree, mut roots, mut kept) = (builder.into_tree(), Vec::new(), 1f64);
        for top in tops.into_iter().flatten() {
            kept = kept.min(top.kept);
            let chooser = Cumulative::new(&tree.node(top.node).table)?;
            memory::push(&mut roots, (top, chooser))?;
        }
        let sampler = Self {
            cost: 3.0 * problem.free as f64 + tree.entries() as f64 / 50.0,
            tree,
            roots,
            factors: memory::copied(factors)?,
            rows: rows.clone(),
            thetas: memory::copied(thetas)?,
            tests,
            ln_mass,
        };
        Ok((Some(sampler), kept))
    }
}

impl Tries for Nested {
    fn name(&self) -> &'static str {
        "nested convolution"
    }

    fn survey(&self, problem: &Problem) -> Result<Survey> {
        if self.is_direct() {
            return Ok(Survey::Computed(self.ln_mass));
        }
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
        for (top, chooser) in &self.roots {
            let root = self.tree.node(top.node);
            let sum = root.first + chooser.symbol(uniform(rng)) as i64;
            self.tree.split(root, sum, rng, &top.variables, ys);
        }
        ys.iter_mut()
            .zip(&self.factors)
            .for_each(|(y, by)| *y /= by);
        let ln_chances = self.tests.iter().map(|&(row, ln_top)| {
            let row = &self.rows[row];
            let sum = row.items().iter().map(|&(at, by)| by * ys[at]).sum();
            ln_prior(problem, &self.thetas, row, sum) - ln_top
        });
        let chance = checked(ln_chances.sum::<f64>().exp())?;
        tally.remainder.add(chance);
        if uniform(rng) >= chance {
            return Ok(false);
        }
        tally.fit.add(1.0);
        Ok(true)
    }
}
