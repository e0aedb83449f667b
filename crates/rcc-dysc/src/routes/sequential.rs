//! Dynamic scaled sampling (Li, Ramsundar and Russell, 2013), and its unscaled baseline.
//!
//! The variables are drawn in turn. Each comes from a proposal whose mean is its share of what is
//! left, truncated to the values from which the rest can still reach the total, and the last takes
//! the remainder. The weight is the priors' density over the proposals'.
//!
//! The proposal is the prior under the tilt at which the means of the variables yet to come add up
//! to what is left. For Poisson, exponential and gamma priors that is the paper's rescaling. Unlike
//! rescaling, it keeps the support of a bounded prior, and it gives unequal priors fitting shares.
//! A heavy tail has no tilt that raises its mean; there the prior is stretched, as in the paper.

use rcc_core::memory;

use super::proposal::Proposal;
use super::{Route, Survey, Tally};
use crate::envelope::Envelope;
use crate::error::Result;
use crate::law::Kind;
use crate::numeric::Rng;
use crate::problem::Problem;
use crate::term::{Span, Term};
use crate::tilt;

/// Most of the weights' variance comes from the last choice, so it is made among several candidates.
const LAST_CANDIDATES: usize = 8;

/// One term, at its place in the order of drawing.
struct Turn {
    term: usize,
    /// The index of its first free value.
    start: usize,
    /// For each tilt: the envelope, its mean, and the sum of the later turns' means.
    tilts: Vec<(Envelope, f64, f64)>,
    /// The range of the sum of the later turns.
    later: Span,
    /// The sum of the later turns' `end_powers`.
    later_powers: Span,
}

pub(super) struct Sequential {
    turns: Vec<Turn>,
    scaled: bool,
    /// The index of the tilt that suits the whole total.
    centre: usize,
    /// Whether the tilts end at the untilted priors, which are stretched to go higher.
    stretched: bool,
}

/// Tilts around `centre`. With m variables to come, the tilt strays by about 1 / sqrt(m) standard
/// deviations, so they are spaced geometrically from the first variable's need to the last's.
/// Nearer than 0.15 deviations a tilt changes no weight much. At most 30 a side, and 60,000 envelopes in
/// all, bound the time of set-up.
fn tilts_around(problem: &Problem, centre: f64, spread: f64) -> Vec<f64> {
    let (least, most) = (0.15, 30.0 * (problem.free as f64).sqrt());
    let side = (30_000 / problem.terms.len()).clamp(2, 30) as i32;
    let step = |tilt: i32| {
        least * (most / least).powf(f64::from(tilt.abs() - 1) / f64::from(side - 1)) / spread
    };
    (-side..=side)
        .map(|tilt| {
            if tilt == 0 {
                centre
            } else {
                centre + step(tilt).copysign(f64::from(tilt))
            }
        })
        .collect()
}

/// Whether a term is a lognormal that rises from y = 0 without a bound.
fn stretches(term: &Term) -> bool {
    matches!(term.law.kind, Kind::LogNormal { .. })
        && term.law.high == f64::INFINITY
        && term.factor > 0.0
        && term.y(term.law.low) == 0.0
}

/// At each end of its span, a term's density is the distance to this power, less 1. In a sum the
/// powers add.
fn end_powers(term: &Term) -> Span {
    let power = |end: f64| {
        term.poles()
            .find(|pole| pole.at == end)
            .map_or(1.0, |pole| pole.power)
    };
    (power(term.span.0), power(term.span.1))
}

fn add(sum: Span, count: f64, each: Span) -> Span {
    (sum.0 + count * each.0, sum.1 + count * each.1)
}

impl Sequential {
    pub fn new(problem: &Problem, scaled: bool) -> Result<Self> {
        // Each misfit adds its square to the variance of the log weight. Few terms can afford less.
        let tolerance = (0.1 / (problem.free as f64).sqrt()).min(0.01)
            * if problem.terms.len() <= 100 { 0.1 } else { 1.0 };
        super::check_size(problem, tolerance, if scaled { 5 } else { 1 })?;
        let stretched = scaled && problem.terms.iter().all(stretches);
        let ceiling = if stretched { 0.0 } else { f64::INFINITY };
        let theta = if scaled {
            tilt::centre(problem)?.min(ceiling)
        } else {
            0.0
        };
        let moments = problem
            .terms
            .iter()
            .map(|term| tilt::moments(problem, term, theta));
        let moments = memory::try_collect(moments)?;
        let variance: f64 = problem
            .terms
            .iter()
            .zip(&moments)
            .map(|(term, own)| term.count as f64 * own.1)
            .sum();
        let mut thetas = if scaled && variance > 0.0 {
            tilts_around(problem, theta, variance.sqrt())
        } else {
            vec![theta]
        };
        thetas
            .iter_mut()
            .for_each(|theta| *theta = theta.min(ceiling));
        thetas.dedup();
        let centre = thetas.partition_point(|&other| other < theta);

        let mut start = 0;
        let turns = problem.terms.iter().enumerate().map(|(index, term)| {
            start += term.count;
            Turn {
                term: index,
                start: start - term.count,
                tilts: Vec::new(),
                later: (0.0, 0.0),
                later_powers: (0.0, 0.0),
            }
        });
        // The last variable has to take whatever is left: one with the least step, and the widest.
        let mut turns = memory::collect(turns)?;
        let rank = |turn: &Turn| (-problem.terms[turn.term].step, moments[turn.term].1);
        turns.sort_unstable_by(|a, b| {
            rank(a)
                .0
                .total_cmp(&rank(b).0)
                .then(rank(a).1.total_cmp(&rank(b).1))
        });

        let (mut later, mut later_means, mut stored) = ((0.0, 0.0), vec![0.0; thetas.len()], 0);
        let mut powers = if scaled { (0.0, 0.0) } else { (1.0, 1.0) };
        for turn in turns.iter_mut().rev() {
            problem.progress.check()?;
            let term = &problem.terms[turn.term];
            let count = term.count as f64;
            for (&theta, later_mean) in thetas.iter().zip(&mut later_means) {
                let envelope = Envelope::new(term, &[term.span], theta, tolerance)?;
                super::count_pieces(&mut stored, envelope.pieces.len())?;
                let mean = envelope.moments().mean;
                memory::push(&mut turn.tilts, (envelope, mean, *later_mean))?;
                *later_mean += count * mean;
            }
            turn.tilts[centre].0.check_precision()?;
            (turn.later, turn.later_powers) = (later, powers);
            (later, powers) = (
                add(later, count, term.span),
                add(powers, count, end_powers(term)),
            );
        }
        Ok(Self {
            turns,
            scaled,
            centre,
            stretched,
        })
    }
}

impl Route for Sequential {
    fn name(&self) -> &'static str {
        if self.scaled { "dysc" } else { "unscaled" }
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn is_weighted(&self) -> bool {
        true
    }

    fn draw(&self, problem: &Problem, rng: &mut Rng, ys: &mut [f64], _: &mut Tally) -> Result<f64> {
        let (mut rest, mut ln_weight, mut tilt, mut to_come) =
            (problem.total, 0.0, self.centre, problem.free);
        let last = &problem.terms[self.turns[self.turns.len() - 1].term];
        let candidates = if self.scaled { LAST_CANDIDATES } else { 1 };
        for turn in &self.turns {
            let term = &problem.terms[turn.term];
            let powers = end_powers(term);
            for (done, y) in ys[turn.start..][..term.count].iter_mut().enumerate() {
                let after = (term.count - done - 1) as f64;
                let excess =
                    |tilt: usize| (after + 1.0) * turn.tilts[tilt].1 + turn.tilts[tilt].2 - rest;
                while tilt > 0 && excess(tilt) + excess(tilt - 1) > 0.0 {
                    tilt -= 1;
                }
                while tilt + 1 < turn.tilts.len() && excess(tilt) + excess(tilt + 1) < 0.0 {
                    tilt += 1;
                }
                let beyond = self.stretched && tilt + 1 == turn.tilts.len();
                let stretch = if beyond {
                    (rest / (rest + excess(tilt))).max(1.0)
                } else {
                    1.0
                };
                to_come -= 1;
                if to_come == 0 {
                    *y = rest.clamp(term.span.0, term.span.1);
                    break;
                }
                let proposal = Proposal {
                    term,
                    envelope: &turn.tilts[tilt].0,
                    stretch,
                    rest,
                    others: add(turn.later, after, term.span),
                    powers: add(turn.later_powers, after, powers),
                };
                let step = if to_come == 1 {
                    proposal.draw_with_last(last, candidates, rng)
                } else {
                    proposal.draw(rng)
                };
                let Some(step) = step? else {
                    return Ok(f64::NEG_INFINITY);
                };
                (*y, rest) = (step.y, step.rest);
                ln_weight += step.ln_ratio;
            }
        }
        Ok(if ln_weight < f64::INFINITY {
            ln_weight
        } else {
            f64::NEG_INFINITY
        })
    }

    fn survey(&self, _: &Problem) -> Result<Survey> {
        Ok(Survey::Weights)
    }
}
