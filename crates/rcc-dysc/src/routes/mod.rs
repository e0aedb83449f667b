//! The algorithms, and the choice among them.

mod balancer;
mod closed;
mod coins;
mod convolution;
mod fold;
mod grid;
mod levels;
mod nested;
mod normal;
mod normal_part;
mod overlap;
mod proposal;
mod rejection;
mod sequential;
mod simplex;
mod stratum;
mod tree;
mod tries;

use std::sync::Arc;

pub(crate) use self::coins::{Coins, circle, coin_moments};
use self::tries::{FULL_BUDGET, QUICK_BUDGET, SET_UP_DRAWS, Tries};
use crate::covariance::Correlated;
use crate::envelope::{Envelope, MAX_STORED};
use crate::error::{Error, Result, shared};
use crate::evidence::{Survey, Tally};
use crate::joint::{self, Row, Tilt};
use crate::numeric::Rng;
use crate::options::Method;
use crate::problem::Problem;
use crate::tilt;

/// An algorithm, set up for one problem.
pub(crate) trait Route: Send + Sync {
    fn name(&self) -> &'static str;

    /// Whether the draws are exact, provided that the priors' shapes are known.
    fn is_exact(&self) -> bool {
        true
    }

    fn is_weighted(&self) -> bool {
        false
    }

    /// Fills `ys` with one draw of the free values, and returns its log weight.
    fn draw(
        &self,
        problem: &Problem,
        rng: &mut Rng,
        ys: &mut [f64],
        tally: &mut Tally,
    ) -> Result<f64>;

    /// What can be known of the evidence before any draw. It is asked for only if the caller wants it.
    fn survey(&self, problem: &Problem) -> Result<Survey>;
}

/// The route for a problem, which it may restate. Then the log of the old evidence over the new.
pub(crate) fn choose(
    problem: &mut Problem,
    is_point: bool,
    method: Method,
) -> Result<(Box<dyn Route>, f64)> {
    if is_point {
        return Ok((Box::new(closed::Closed::point(problem)?), 0.0));
    }
    if method == Method::Unscaled {
        return Ok((Box::new(sequential::Sequential::new(problem, false)?), 0.0));
    }
    if method == Method::Auto {
        if let Some(closed) = closed::Closed::new(problem)? {
            return Ok((Box::new(closed), 0.0));
        }
        if let Some(uniforms) = simplex::Simplex::new(problem)? {
            return Ok((Box::new(uniforms), 0.0));
        }
    }
    let ln_scale = tilt::absorb(problem)?;
    let route: Box<dyn Route> = if method == Method::Dysc {
        Box::new(sequential::Sequential::new(problem, true)?)
    } else if let Some(tree) = convolution::Convolution::new(problem)? {
        Box::new(tree)
    } else if let Some(many) = normal_part::NormalPart::new(problem)? {
        Box::new(many)
    } else {
        let plain = rejection::Rejection::new(problem)?;
        if !plain.is_quick
            && let Some(grid) = grid::Grid::new(problem, plain.ln_mass)?
        {
            Box::new(grid)
        } else {
            Box::new(plain.proven(problem)?)
        }
    };
    Ok((route, ln_scale))
}

/// The route for variables under several sums, which go from short to long, or with a covariance.
pub(crate) fn choose_joint(
    problem: &mut Problem,
    rows: Vec<Row>,
    correlated: Vec<Correlated>,
) -> Result<Box<dyn Route>> {
    if normal::Normal::applies(problem) {
        return Ok(Box::new(normal::Normal::new(problem, rows, correlated)?));
    }
    if !correlated.is_empty() {
        let cause = "a multivariate normal may share a sum only with normals that have no bounds";
        return Err(Error::BadArgument(cause.into()));
    }
    joint::narrow(problem, &rows)?;
    joint::widen_reals(problem);
    let rows = shared(rows)?;
    let route = tilted_joint(problem, &rows);
    if let Err(Error::LimitExceeded(_)) = route {
        joint::refute(problem, &rows)?;
    }
    route
}

fn tilted_joint(problem: &Problem, rows: &Arc<Vec<Row>>) -> Result<Box<dyn Route>> {
    let tilt = Tilt::centre(problem, rows)?;
    let nested = match nested::Nested::new(problem, rows, &tilt)? {
        Some(nested) if nested.is_direct() => return Ok(Box::new(nested)),
        nested => nested,
    };
    // The tries go as the mass of each one's bound.
    let ln_time = |ln_mass: f64, cost: f64| ln_mass + cost.ln();
    match (overlap::Overlap::new(problem, rows, &tilt), nested) {
        (Ok(it), Some(tree)) if ln_time(tree.ln_mass, tree.cost) < ln_time(it.ln_mass, it.cost) => {
            proven(problem, rows, tree.cost, tree)
        }
        (Ok(it), _) => proven(problem, rows, it.cost, it),
        (Err(Error::LimitExceeded(_)), Some(tree)) => proven(problem, rows, tree.cost, tree),
        (Err(error), _) => Err(error),
    }
}

/// The sampler of several sums, if it finds its draws in time. A try has the `cost` of so many values.
fn proven(
    problem: &Problem,
    rows: &[Row],
    cost: f64,
    sampler: impl Tries + 'static,
) -> Result<Box<dyn Route>> {
    let within = |budget: f64| {
        move |pilot: Tally| pilot.fit.sum < SET_UP_DRAWS && pilot.remainder.count * cost < budget
    };
    let pilot = sampler.longer_pilot(problem, Tally::default(), within(QUICK_BUDGET))?;
    // A proof spares the long wait.
    if pilot.fit.sum == 0.0 {
        joint::refute(problem, rows)?;
    }
    let pilot = sampler.longer_pilot(problem, pilot, within(3.0 * FULL_BUDGET))?;
    if pilot.fit.sum >= SET_UP_DRAWS {
        return Ok(Box::new(sampler));
    }
    Err(Error::LimitExceeded(format!(
        "the variables hardly ever meet all the sums at once, if they can at all ({} tries). Each \
         further sum multiplies the tries, unless the sums nest and their totals are known or their \
         variables are integers",
        pilot.remainder.count
    )))
}

/// Refuses before the work if a few terms show that `copies` envelopes of each would not fit.
fn check_size(problem: &Problem, tolerance: f64, copies: usize) -> Result<()> {
    let stride = problem.terms.len() / 16;
    if stride < 16 {
        return Ok(());
    }
    let mut stored = 0;
    for term in problem.terms.iter().step_by(stride).take(16) {
        let pieces = Envelope::new(term, &[term.span], 0.0, tolerance)?
            .pieces
            .len();
        count_pieces(&mut stored, pieces.saturating_mul(stride * copies))?;
    }
    Ok(())
}

/// Adds to a count of envelope pieces held in memory.
fn count_pieces(stored: &mut usize, more: usize) -> Result<()> {
    *stored += more;
    if *stored <= MAX_STORED {
        return Ok(());
    }
    Err(Error::LimitExceeded(format!(
        "so many different priors need more than {MAX_STORED} envelope pieces"
    )))
}
