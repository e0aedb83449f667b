//! Exact rejection sampling for uniform priors, in which many variables take the remainder.
//!
//! Tilted, a uniform is an exponential cut off at its width. The m widest hardly notice the cut, so
//! they share the remainder R as a uniform point of a simplex, whose tilted volume is
//! `R^(m-1) exp(-|θ| R) / (m-1)!`. A try must pass a test against the peak of that, and leave each
//! of them within its width. With loose bounds m is k, and the first try passes. With tight ones m
//! is 1, as for any other priors.

use std::f64::consts::TAU;

use rand_distr::{Distribution, Exp1};
use rcc_core::memory;

use super::tries::Tries;
use super::{Survey, Tally, normal_part};
use crate::error::Result;
use crate::law::Kind;
use crate::numeric::{ExactSum, Rng, times_ln, uniform};
use crate::piece::Piece;
use crate::problem::Problem;
use crate::tilt;

/// Beyond this many tries a draw, the normal part is quicker.
const MOST_TRIES: f64 = 100.0;
/// The pilot makes draws of this many values.
const PILOT_VALUES: usize = 1000;

pub(super) struct Simplex {
    /// Each free value's index and tilted density, widest first.
    variables: Vec<(usize, Piece)>,
    balancers: usize,
    theta: f64,
    /// What the variables' distances from the ends that the tilt favours add up to.
    distance: f64,
    ln_top: f64,
    ln_mass: f64,
}

impl Simplex {
    /// `None` for other priors, and where the normal part would do better.
    pub fn new(problem: &Problem) -> Result<Option<Self>> {
        if !problem
            .terms
            .iter()
            .all(|term| matches!(term.law.kind, Kind::Uniform) && !term.is_lattice())
        {
            return Ok(None);
        }
        let theta = tilt::centre_uniforms(problem)?;
        let mut variables = memory::with_capacity(problem.free)?;
        let pieces = problem.each().map(|term| {
            let (low, high) = term.span;
            let top = term.ln_density(low) + (theta * low).max(theta * high);
            Piece::line(low, high, top, theta, 0.0)
        });
        variables.extend(pieces.enumerate());
        variables.sort_unstable_by(|(_, a), (_, b)| (b.high - b.low).total_cmp(&(a.high - a.low)));
        let mut sampler = Self {
            variables,
            balancers: 0,
            theta,
            distance: 0.0,
            ln_top: 0.0,
            ln_mass: 0.0,
        };
        let (mut distance, mut ln_masses, mut variance) =
            (ExactSum::default(), -theta * problem.total, 0.0);
        distance.add(problem.total);
        for (_, piece) in &sampler.variables {
            distance.add(-sampler.end(piece));
            ln_masses += piece.ln_mass;
            variance += piece.moments().1;
        }
        sampler.distance = distance.value().abs();

        // The number of balancers that makes the bound least.
        let (mut ln_tops, mut ln_least) = (0.0, f64::INFINITY);
        for (others, (_, piece)) in sampler.variables.iter().enumerate() {
            let (balancers, power) = (others + 1, others as f64);
            let peak = if balancers == problem.free {
                sampler.distance
            } else {
                (power / theta.abs()).min(sampler.distance)
            };
            let ln_top = times_ln(power, peak) - theta.abs() * peak;
            // With a factor of the factorial.
            ln_tops += piece.top - piece.ln_mass - power.max(1.0).ln();
            let ln_bound = ln_tops + ln_top;
            if ln_bound < ln_least {
                (ln_least, sampler.balancers, sampler.ln_top) = (ln_bound, balancers, ln_top);
            }
        }
        sampler.ln_mass = ln_masses + ln_least;
        if problem.free >= normal_part::MIN_VARIABLES
            && ln_least.exp() * (TAU * variance).sqrt() > MOST_TRIES
        {
            return Ok(None);
        }
        Ok(Some(sampler))
    }

    /// The end of a variable's span that the tilt favours.
    #[inline]
    fn end(&self, piece: &Piece) -> f64 {
        if self.theta > 0.0 {
            piece.high
        } else {
            piece.low
        }
    }
}

impl Tries for Simplex {
    fn name(&self) -> &'static str {
        "simplex"
    }

    fn survey(&self, problem: &Problem) -> Result<Survey> {
        let draws = (PILOT_VALUES / problem.free).max(1) as f64;
        let pilot = self.longer_pilot(problem, Tally::default(), |pilot| pilot.fit.sum < draws)?;
        Ok(Survey::Tries {
            ln_mass: self.ln_mass,
            pilot,
        })
    }

    fn try_once(
        &self,
        problem: &Problem,
        rng: &mut Rng,
        ys: &mut [f64],
        tally: &mut Tally,
    ) -> Result<bool> {
        problem.progress.check()?;
        let (balancers, others) = self.variables.split_at(self.balancers);
        let mut rest = self.distance;
        for (index, piece) in others {
            ys[*index] = piece.sample(rng);
            rest -= (ys[*index] - self.end(piece)).abs();
        }
        let ln_volume = times_ln((self.balancers - 1) as f64, rest) - self.theta.abs() * rest;
        let chance = if rest > 0.0 {
            (ln_volume - self.ln_top).exp()
        } else {
            0.0
        };
        tally.remainder.add(chance);
        if uniform(rng) >= chance {
            return Ok(false);
        }
        let mut sum = 0.0;
        for (index, _) in balancers {
            ys[*index] = Exp1.sample(rng);
            sum += ys[*index];
        }
        let scale = if self.theta > 0.0 { -rest } else { rest } / sum;
        let inside = balancers.iter().all(|(index, piece)| {
            ys[*index] = self.end(piece) + scale * ys[*index];
            (piece.low..=piece.high).contains(&ys[*index])
        });
        tally.fit.add(f64::from(inside));
        Ok(inside)
    }
}
