//! A part of the conditional law, with a bound on it that is easy to sample.
//!
//! Draw all variables but one from their tilted envelopes, and give the remainder to that one, the
//! *balancer*. The joint density is then at most the envelopes times the balancer's greatest tilted
//! height, times `exp(-θ total)`. The mass of that bound, over the evidence, is the number of tries
//! that a draw takes.
//!
//! One bound for the whole law is useless when every density has a pole, and when a heavy tail puts
//! the total on one variable. Then the law is cut into strata by its *level*: the greatest distance
//! of any such variable from its poles or its mode. Within a stratum the variable that sets
//! the level is the balancer, which keeps it off the poles, and all others stay below the level, which
//! makes their tails light enough to tilt.

use arrayvec::ArrayVec;
use rcc_core::categorical::Cumulative;
use rcc_core::memory;

use super::balancer::{Balancer, Fold, Spans};
use crate::envelope::{Envelope, Moments};
use crate::error::{Error, Result};
use crate::numeric::{chooser, ln_sum};
use crate::problem::{Problem, allowed};
use crate::term::{Span, Term};
use crate::tilt;

/// The points from which a term's distance is measured: none if it does not count for the level.
pub(super) type Anchors = ArrayVec<f64, 2>;

/// Beside continuous variables an integer has no anchors, since it cannot be the balancer.
pub(super) fn anchors(problem: &Problem) -> Result<Vec<Anchors>> {
    let lattice = problem.is_lattice();
    let anchors = problem.terms.iter().map(|term| {
        let spikes = term
            .law
            .spikes()
            .into_iter()
            .filter(|_| term.is_lattice() == lattice);
        let mut anchors: Anchors = spikes.map(|x| term.y(x)).collect();
        anchors.sort_unstable_by(f64::total_cmp);
        anchors
    });
    Ok(memory::collect(anchors)?)
}

/// The parts of a term's span whose distance from the nearest anchor lies in `levels`.
fn spans_within(term: &Term, anchors: &[f64], (least, most): Span) -> Spans {
    let mut spans = Spans::new();
    for (index, &anchor) in anchors.iter().enumerate() {
        let left = if index == 0 {
            f64::MIN
        } else {
            0.5 * (anchors[index - 1] + anchor)
        };
        let right = anchors
            .get(index + 1)
            .map_or(f64::MAX, |next| 0.5 * (anchor + next));
        for (low, high) in [
            (anchor - most, anchor - least),
            (anchor + least, anchor + most),
        ] {
            let (low, high) = (
                low.max(left).max(term.span.0),
                high.min(right).min(term.span.1),
            );
            match spans.last_mut() {
                _ if low > high || (low == high && !term.is_lattice()) => {}
                Some(last) if last.1 >= low => last.1 = high,
                _ => spans.push((low, high)),
            }
        }
    }
    spans
}

fn hull(spans: &[Span]) -> Span {
    (spans[0].0, spans[spans.len() - 1].1)
}

/// Where each term's variables may lie in a stratum, as one of the others and as the balancer.
struct Layout {
    others: Vec<Spans>,
    /// Empty for a term that cannot take the remainder.
    balancer: Vec<Spans>,
}

impl Layout {
    /// `None` if the stratum cannot reach the total.
    fn new(problem: &Problem, anchors: &[Anchors], levels: Span) -> Result<Option<Self>> {
        let terms = problem.terms.iter().zip(anchors);
        let others = terms.clone().map(|(term, anchors)| {
            if anchors.is_empty() {
                Spans::from_iter([term.span])
            } else {
                spans_within(term, anchors, (0.0, levels.1))
            }
        });
        let others = memory::collect(others)?;
        if others.iter().any(|spans| spans.is_empty()) {
            return Ok(None);
        }
        let hulls = others.iter().zip(&problem.terms);
        let allowed = allowed(
            hulls.map(|(spans, term)| (hull(spans), term.count)),
            problem.total,
        )?;
        let lattice = problem.is_lattice();
        let parts = terms.zip(others.iter().zip(allowed));
        let balancer = parts.map(|((term, anchors), (others, (low, high)))| {
            let mut spans = match levels.0 {
                _ if term.is_lattice() && !lattice => Spans::new(),
                0.0 => others.clone(),
                _ => spans_within(term, anchors, levels),
            };
            spans.retain(|span| {
                *span = (span.0.max(low), span.1.min(high));
                if term.is_lattice() {
                    term.ceil(span.0) <= span.1
                } else {
                    span.0 < span.1
                }
            });
            spans
        });
        let balancer = memory::collect(balancer)?;
        let has_balancer = balancer.iter().any(|spans| !spans.is_empty());
        Ok(has_balancer.then_some(Self { others, balancer }))
    }
}

pub(super) struct Stratum {
    /// In the lowest stratum, which starts at 0, the first variable of one term is the balancer.
    pub levels: Span,
    pub theta: f64,
    pub envelopes: Vec<Envelope>,
    pub balancers: Vec<Balancer>,
    pub chooser: Cumulative,
    /// The log of the bound's mass: infinite if every possible balancer has a pole.
    pub ln_mass: f64,
    /// If there is one, the balancers take only the fraction of the remainder.
    pub fold: Option<Fold>,
}

/// The log of the mass of the strata's bounds together.
pub(super) fn ln_mass(strata: &[Stratum]) -> f64 {
    ln_sum(strata.iter().map(|stratum| stratum.ln_mass))
}

impl Stratum {
    /// The stratum under the tilt that makes its bound least, or `None` if it is empty.
    pub fn new(
        problem: &Problem,
        anchors: &[Anchors],
        levels: Span,
        start: f64,
    ) -> Result<Option<Self>> {
        let Some(layout) = Layout::new(problem, anchors, levels)? else {
            return Ok(None);
        };
        let tilted =
            |theta, tolerance| Self::tilted(problem, &layout, levels, (theta, 0.0), tolerance);
        let theta = tilt::minimise(start, |theta| {
            Ok(tilted(theta, tilt::search_tolerance(problem))?.derivatives(problem))
        })?;
        let stratum = tilted(theta, tilt::rejection_tolerance(problem))?;
        let empty = stratum.balancers.is_empty()
            || stratum
                .envelopes
                .iter()
                .any(|envelope| envelope.ln_mass == f64::NEG_INFINITY);
        if !empty && stratum.ln_mass.is_nan() {
            return Err(Error::LimitExceeded(
                "the densities overflow 64-bit floats".into(),
            ));
        }
        Ok((!empty).then_some(stratum))
    }

    /// The same stratum, with a further tilt on the continuous variables that brings the mean of
    /// their sum towards `edge`, from below if `upper`. Also returns that tilt. `None` if they
    /// cannot get past the edge.
    pub fn tilted_further(
        &self,
        problem: &Problem,
        anchors: &[Anchors],
        edge: f64,
        upper: bool,
    ) -> Result<Option<(Self, f64)>> {
        let Some(layout) = Layout::new(problem, anchors, self.levels)? else {
            return Ok(None);
        };
        let continuous = problem
            .terms
            .iter()
            .zip(&layout.others)
            .filter(|(term, _)| !term.is_lattice());
        let sign = if upper { 1.0 } else { -1.0 };
        let furthest = continuous.clone().map(|(term, spans)| {
            let (low, high) = hull(spans);
            term.count as f64 * if upper { high } else { low }
        });
        if sign * (furthest.sum::<f64>() - edge) <= 4.0 * f64::EPSILON * problem.total.abs() {
            return Ok(None);
        }
        let further = tilt::minimise(0.0, |further| {
            let (mut excess, mut variance) = (-edge, 0.0);
            for (term, spans) in continuous.clone() {
                problem.progress.check()?;
                let own = Envelope::new(
                    term,
                    spans,
                    self.theta + further,
                    tilt::search_tolerance(problem),
                )?
                .moments();
                excess += term.count as f64 * own.mean;
                variance += term.count as f64 * own.variance;
            }
            Ok((excess, variance))
        })?;
        let further = sign * (sign * further).max(0.0);
        let tolerance = tilt::rejection_tolerance(problem);
        let mut stratum = Self::tilted(
            problem,
            &layout,
            self.levels,
            (self.theta, further),
            tolerance,
        )?;
        stratum.ln_mass -= further * edge;
        Ok(Some((stratum, further)))
    }

    /// `further` is a further tilt on the continuous variables.
    fn tilted(
        problem: &Problem,
        layout: &Layout,
        levels: Span,
        (theta, further): (f64, f64),
        tolerance: f64,
    ) -> Result<Self> {
        let (mut envelopes, mut balancers, mut stored) = (Vec::new(), Vec::new(), 0);
        let mut ln_mass = -theta * problem.total;
        for (index, term) in problem.terms.iter().enumerate() {
            problem.progress.check()?;
            let (others, spans) = (&layout.others[index], &layout.balancer[index]);
            let theta = if term.is_lattice() {
                theta
            } else {
                theta + further
            };
            let envelope = Envelope::new(term, others, theta, tolerance)?;
            super::count_pieces(&mut stored, envelope.pieces.len())?;
            ln_mass += term.count as f64 * envelope.ln_mass;
            let (peak, ln_top) = if spans == others {
                envelope.peak()
            } else {
                Envelope::new(term, spans, theta, 0.03)?.peak()
            };
            if ln_top > f64::NEG_INFINITY {
                let choices = if levels.0 == 0.0 {
                    1.0
                } else {
                    term.count as f64
                };
                let ln_weight = choices.ln() + ln_top - envelope.ln_mass;
                memory::push(
                    &mut balancers,
                    Balancer {
                        term: index,
                        spans: spans.clone(),
                        ln_top,
                        peak,
                        ln_weight,
                    },
                )?;
            }
            memory::push(&mut envelopes, envelope)?;
        }
        if levels.0 == 0.0 {
            balancers.sort_unstable_by(|a, b| a.ln_weight.total_cmp(&b.ln_weight));
            balancers = memory::collect(balancers.into_iter().take(1))?;
        }
        let (chooser, ln_weight) = chooser(balancers.iter().map(|balancer| balancer.ln_weight))?;
        Ok(Self {
            levels,
            theta,
            envelopes,
            balancers,
            chooser,
            ln_mass: ln_mass + ln_weight,
            fold: None,
        })
    }

    /// The moments of the sum of all variables under their envelopes' tilted densities.
    pub fn moments(&self, problem: &Problem) -> Moments {
        let mut sum = Moments::default();
        for (term, envelope) in problem.terms.iter().zip(&self.envelopes) {
            let (moments, count) = (envelope.moments(), term.count as f64);
            sum.mean += count * moments.mean;
            sum.variance += count * moments.variance;
            sum.fourth += count * moments.fourth;
        }
        sum
    }

    /// The first derivative of `ln_mass` by the tilt, and roughly the second.
    fn derivatives(&self, problem: &Problem) -> (f64, f64) {
        let sum = self.moments(problem);
        if self.ln_mass == f64::INFINITY {
            return (f64::NAN, sum.variance);
        }
        let mut slope = sum.mean - problem.total;
        let ln_weight = ln_sum(self.balancers.iter().map(|balancer| balancer.ln_weight));
        for balancer in &self.balancers {
            let share = (balancer.ln_weight - ln_weight).exp();
            slope += share * (balancer.peak - self.envelopes[balancer.term].moments().mean);
        }
        (slope, sum.variance)
    }
}
