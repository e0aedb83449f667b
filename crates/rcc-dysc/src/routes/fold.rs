//! Two balancers, for a sum of integers and continuous variables.
//!
//! Only a continuous variable can take the remainder's fraction, but a narrow one seldom fits the
//! rest. So it takes the fraction plus a random whole number, and an integer takes what is then left.
//! The first test needs no integer, so a try that fails it is cheap.
//!
//! The continuous variables add up to the total's fraction plus a whole number. If their sum is so
//! narrow that it seldom comes near such a point, the stratum is cut in two at the sum's mean, and
//! each side tilts them towards its nearest point.

use rcc_core::memory;

use super::balancer::{Balancer, Comb, Fold};
use super::stratum::{Anchors, Stratum, ln_mass};
use crate::envelope::Envelope;
use crate::error::Result;
use crate::numeric::{chooser, ln_sum};
use crate::problem::Problem;
use crate::term::Span;

/// A normal sum with more variance than this has much the same density at every fraction.
const NARROW: f64 = 0.1;

/// The strata that cover these levels: none if they are empty. The search for the tilt has a `start`.
pub(super) fn strata(
    problem: &Problem,
    anchors: &[Anchors],
    levels: Span,
    start: f64,
) -> Result<Vec<Stratum>> {
    let Some(mut stratum) = Stratum::new(problem, anchors, levels, start)? else {
        return Ok(Vec::new());
    };
    let integers = problem.each().filter(|term| term.is_lattice()).count();
    if integers == 0 || integers == problem.free || !stratum.ln_mass.is_finite() {
        return Ok(vec![stratum]);
    }
    let (mut mean, mut variance) = (0.0, 0.0);
    for (term, envelope) in problem
        .terms
        .iter()
        .zip(&stratum.envelopes)
        .filter(|(term, _)| !term.is_lattice())
    {
        let own = envelope.bulk_moments(1e-6);
        mean += term.count as f64 * own.mean;
        variance += term.count as f64 * own.variance;
    }
    let (whole, fraction) = (problem.total.round(), problem.total - problem.total.round());
    let above = (mean - fraction).ceil();
    let mut sides = Vec::new();
    if variance < NARROW {
        for (upper, nearest) in [(true, above), (false, above - 1.0)] {
            if let Some((mut side, further)) =
                stratum.tilted_further(problem, anchors, fraction + nearest, upper)?
            {
                let end = whole - nearest;
                let sums = if upper {
                    (f64::MIN, end)
                } else {
                    (end, f64::MAX)
                };
                fold(problem, &mut side, sums, further, None)?;
                sides.push(side);
            }
        }
    }
    let share = integers as f64 / problem.free as f64;
    fold(
        problem,
        &mut stratum,
        (f64::MIN, f64::MAX),
        0.0,
        Some(share),
    )?;
    let lighter = !sides.is_empty() && ln_mass(&sides) < stratum.ln_mass;
    Ok(if lighter { sides } else { vec![stratum] })
}

/// Gives the stratum a second balancer. With the integers' `share` of the variables, only if that saves time.
fn fold(
    problem: &Problem,
    stratum: &mut Stratum,
    sums: Span,
    further: f64,
    share: Option<f64>,
) -> Result<()> {
    let terms = problem.terms.iter().zip(&stratum.envelopes).enumerate();
    let integers =
        terms
            .filter(|(_, (term, _))| term.is_lattice())
            .map(|(index, (term, envelope))| {
                let (peak, ln_top) = envelope.peak();
                let (spans, ln_weight) = (
                    FromIterator::from_iter([term.span]),
                    ln_top - envelope.ln_mass,
                );
                Balancer {
                    term: index,
                    spans,
                    ln_top,
                    peak,
                    ln_weight,
                }
            });
    let Some(integer) = integers.min_by(|a, b| a.ln_weight.total_cmp(&b.ln_weight)) else {
        return Ok(());
    };
    // For each balancer, the weight of all its tries, and of those that pass the first test.
    let (mut combs, mut ln_weights) = (Vec::new(), Vec::new());
    for balancer in &stratum.balancers {
        problem.progress.check()?;
        // Every piece adds a tooth, however narrow it is, so a loose envelope is best.
        let envelope = Envelope::new(
            &problem.terms[balancer.term],
            &balancer.spans,
            stratum.envelopes[balancer.term].theta,
            0.3,
        )?;
        let teeth = memory::collect(
            envelope
                .pieces
                .iter()
                .map(|piece| (*piece, piece.on_any_grid())),
        )?;
        let (chooser, ln_mass) = chooser(teeth.iter().map(|(_, bound)| bound.ln_mass))?;
        let ln_others = balancer.ln_weight - balancer.ln_top + integer.ln_weight;
        memory::push(&mut combs, Comb { teeth, chooser })?;
        memory::push(
            &mut ln_weights,
            (ln_others + ln_mass, ln_others + envelope.ln_mass),
        )?;
    }
    let ln_old = ln_sum(stratum.balancers.iter().map(|balancer| balancer.ln_weight));
    let (chooser, ln_new) = chooser(ln_weights.iter().map(|weights| weights.0))?;
    let ln_passing = ln_sum(ln_weights.iter().map(|weights| weights.1));
    let time =
        |share: f64| (1.0 - share) * (ln_new - ln_old).exp() + share * (ln_passing - ln_old).exp();
    if share.is_none_or(|share| time(share) < 1.0) {
        stratum.ln_mass += ln_new - ln_old;
        (stratum.chooser, stratum.fold) = (
            chooser,
            Some(Fold {
                combs,
                integer,
                sums,
                further,
            }),
        );
    }
    Ok(())
}
