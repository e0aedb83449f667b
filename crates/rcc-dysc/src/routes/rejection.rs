//! Exact rejection sampling from tilted envelopes, for any priors. See `stratum` for the bound.

use rcc_core::categorical::Cumulative;
use rcc_core::memory;

use super::balancer::Balancer;
use super::stratum::{Anchors, Stratum, anchors};
use super::tries::{FULL_BUDGET, QUICK_BUDGET, SET_UP_DRAWS, SURVEY_DRAWS, Tries};
use super::{Survey, Tally, fold, levels};
use crate::envelope::checked;
use crate::error::{Error, Result};
use crate::numeric::{Rng, chooser, uniform};
use crate::problem::Problem;
use crate::term::Term;
use crate::tilt;

const PATIENCE: f64 = 10.0;

pub(super) struct Rejection {
    strata: Vec<Stratum>,
    chooser: Cumulative,
    anchors: Vec<Anchors>,
    /// The index of each term's first free value.
    starts: Vec<usize>,
    /// The share of the free values that are continuous.
    continuous: f64,
    pub ln_mass: f64,
    /// Whether set-up soon found its draws. If not, it must be [`proven`](Self::proven).
    pub is_quick: bool,
    exact: bool,
    pilot: Tally,
}

fn distance(anchors: &[f64], y: f64) -> f64 {
    anchors
        .iter()
        .map(|anchor| (y - anchor).abs())
        .fold(f64::INFINITY, f64::min)
}

/// A normal sum takes √k tries. Ten times that suggests a pole or a heavy tail.
fn usual_tries(problem: &Problem) -> f64 {
    10.0 * (problem.free as f64).sqrt()
}

impl Rejection {
    pub fn new(problem: &Problem) -> Result<Self> {
        super::check_size(problem, tilt::rejection_tolerance(problem), 1)?;
        let anchors = anchors(problem)?;
        let strata = fold::strata(problem, &anchors, (0.0, f64::INFINITY), 0.0)?;
        if strata.is_empty() {
            return Err(Error::no_values());
        }
        let usual_tries = usual_tries(problem);
        let budget = (QUICK_BUDGET / problem.free as f64).max(usual_tries);
        let mut sampler = Self::with(problem, anchors, strata)?;
        if sampler.ln_mass.is_finite() {
            sampler.check_precision()?;
            if sampler.predicted_tries(problem) < usual_tries {
                return Ok(sampler);
            }
            sampler.pilot = sampler.try_out(problem, SET_UP_DRAWS, budget)?;
            let draws = sampler.pilot.fit.sum;
            if draws >= SET_UP_DRAWS && sampler.tries(sampler.pilot) < usual_tries * draws {
                return Ok(sampler);
            }
        }
        if sampler.anchors.iter().any(|anchors| !anchors.is_empty()) {
            let (strata, left_out) = levels::stratify(problem, &sampler.anchors, sampler.strata)?;
            sampler = Self::with(problem, sampler.anchors, strata)?;
            sampler.exact &= left_out < 1e-11;
        }
        if sampler.ln_mass.is_finite() {
            sampler.check_precision()?;
            sampler.pilot = sampler.try_out(problem, SET_UP_DRAWS, budget)?;
        }
        sampler.is_quick = sampler.pilot.fit.sum >= SET_UP_DRAWS;
        Ok(sampler)
    }

    /// The sampler, if it finds its draws within the full budget.
    pub fn proven(mut self, problem: &Problem) -> Result<Self> {
        if self.is_quick {
            return Ok(self);
        }
        if self.ln_mass.is_finite() {
            let enough = 4.0 * usual_tries(problem);
            let budget = (FULL_BUDGET / problem.free as f64).max(enough);
            self.pilot = self.try_out(problem, SET_UP_DRAWS, budget)?;
            // The tries of two balancers multiply, and the second may have had too few of its own.
            if (SET_UP_DRAWS..enough).contains(&self.pilot.remainder.count) {
                self.pilot = self.try_out(problem, SET_UP_DRAWS, PATIENCE * budget)?;
            }
        }
        if self.pilot.fit.sum < SET_UP_DRAWS {
            let tries = self.pilot.fraction.count;
            let tables = if problem.is_lattice() {
                "the integers range too widely to tabulate their sums, and "
            } else {
                ""
            };
            let cause = format!(
                "{tables}the variables hardly ever add up to the total, if they can at all ({tries} tries)"
            );
            return Err(Error::LimitExceeded(cause));
        }
        Ok(self)
    }

    fn with(problem: &Problem, anchors: Vec<Anchors>, strata: Vec<Stratum>) -> Result<Self> {
        let continuous = problem.each().filter(|term| !term.is_lattice()).count();
        let (chooser, ln_mass) = chooser(strata.iter().map(|stratum| stratum.ln_mass))?;
        let starts = problem.terms.iter().scan(0, |start, term| {
            Some(std::mem::replace(start, *start + term.count))
        });
        Ok(Self {
            chooser,
            strata,
            anchors,
            starts: memory::collect(starts)?,
            continuous: continuous as f64 / problem.free as f64,
            ln_mass,
            is_quick: true,
            exact: true,
            pilot: Tally::default(),
        })
    }

    /// The tries a draw of the one stratum takes, if the sum is close enough to normal to tell.
    fn predicted_tries(&self, problem: &Problem) -> f64 {
        let stratum = &self.strata[0];
        let (sum, balancer) = (stratum.moments(problem), &stratum.balancers[0]);
        // The fourth moments of k equal normals add up to 3 / k of the squared variance.
        let normal = sum.fourth < 0.2 * sum.variance * sum.variance
            && (sum.mean - problem.total).powi(2) < sum.variance;
        // A sum of integers can have gaps that no moment shows.
        if !normal || problem.terms.iter().any(|term| term.is_lattice()) {
            return f64::INFINITY;
        }
        (balancer.ln_top - stratum.envelopes[balancer.term].ln_mass).exp()
            * (std::f64::consts::TAU * sum.variance).sqrt()
    }

    fn check_precision(&self) -> Result<()> {
        // A stratum with under e^-40 of the mass is never picked.
        for stratum in self
            .strata
            .iter()
            .filter(|stratum| stratum.ln_mass > self.ln_mass - 40.0 || self.strata.len() == 1)
        {
            stratum
                .envelopes
                .iter()
                .try_for_each(|envelope| envelope.check_precision())?;
        }
        Ok(())
    }

    /// The time that a pilot took, in tries that draw every variable.
    fn tries(&self, pilot: Tally) -> f64 {
        pilot.remainder.count + self.continuous * (pilot.fraction.count - pilot.remainder.count)
    }

    fn try_out(&self, problem: &Problem, draws: f64, tries: f64) -> Result<Tally> {
        self.longer_pilot(problem, self.pilot, |pilot| {
            pilot.fit.sum < draws && self.tries(pilot) < tries
        })
    }

    /// Draws the `chosen` terms' variables, but for the one in `slot`. Returns what they leave of `rest`.
    #[inline]
    fn fill(
        &self,
        (problem, stratum): (&Problem, &Stratum),
        chosen: impl Fn(&Term) -> bool,
        (slot, mut rest): (usize, f64),
        rng: &mut Rng,
        ys: &mut [f64],
    ) -> f64 {
        let terms = problem
            .terms
            .iter()
            .zip(&stratum.envelopes)
            .zip(&self.starts);
        for ((term, envelope), &start) in terms.filter(|((term, _), _)| chosen(term)) {
            for index in (start..start + term.count).filter(|&index| index != slot) {
                ys[index] = envelope.sample(rng).0;
                rest -= ys[index];
            }
        }
        rest
    }

    /// Whether the balancer is the first variable at the greatest distance, and that is the stratum's.
    fn sets_the_level(
        &self,
        problem: &Problem,
        stratum: &Stratum,
        ys: &[f64],
        term: usize,
        slot: usize,
    ) -> bool {
        let level = distance(&self.anchors[term], ys[slot]);
        let mut terms = problem.terms.iter().zip(&self.anchors).zip(&self.starts);
        level > stratum.levels.0
            && terms.all(|((term, anchors), &start)| {
                anchors.is_empty()
                    || (start..start + term.count).all(|index| {
                        let own = distance(anchors, ys[index]);
                        own < level || (own == level && index >= slot)
                    })
            })
    }
}

impl Tries for Rejection {
    fn name(&self) -> &'static str {
        if self.strata.iter().any(|stratum| stratum.levels.0 > 0.0) {
            "stratified rejection"
        } else {
            "rejection"
        }
    }

    fn is_exact(&self) -> bool {
        self.exact
    }

    fn survey(&self, problem: &Problem) -> Result<Survey> {
        let pilot = self.try_out(problem, SURVEY_DRAWS, QUICK_BUDGET / problem.free as f64)?;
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
        let stratum = &self.strata[self.chooser.symbol(uniform(rng))];
        let choice = stratum.chooser.symbol(uniform(rng));
        let balancer = &stratum.balancers[choice];
        let leveled = stratum.levels.0 > 0.0;
        let slot = self.starts[balancer.term]
            + if leveled {
                (uniform(rng) * problem.terms[balancer.term].count as f64) as usize
            } else {
                0
            };
        // The balancers' tests come first: most tries fail them, and need no other density.
        let under = |balancer: &Balancer, y: f64, ln_bound: f64| {
            if !balancer.spans.iter().any(|span| span.0 <= y && y <= span.1) {
                return 0.0;
            }
            (problem.terms[balancer.term].ln_density(y)
                + stratum.envelopes[balancer.term].theta * y
                - ln_bound)
                .exp()
        };
        let takes = |ys: &[f64], ln_bound: f64| {
            let chance = under(balancer, ys[slot], ln_bound);
            let is_off_level = chance > 0.0
                && leveled
                && !self.sets_the_level(problem, stratum, ys, balancer.term, slot);
            if is_off_level { 0.0 } else { chance }
        };
        let (part, mut second) = ((problem, stratum), slot);
        let chance = if let Some(fold) = &stratum.fold {
            let mut left = problem.total.round();
            let rest = self.fill(
                part,
                |term| !term.is_lattice(),
                (slot, problem.total - left),
                rng,
                ys,
            );
            let chance = fold.combs[choice]
                .draw(rest, rng)
                .map_or(0.0, |(whole, ln_bound)| {
                    (ys[slot], left) = (rest + whole, left - whole);
                    takes(ys, ln_bound) * fold.chance(left)
                });
            tally.fraction.add(chance);
            if uniform(rng) >= checked(chance)? {
                return Ok(false);
            }
            second = self.starts[fold.integer.term];
            ys[second] = self.fill(part, Term::is_lattice, (second, left), rng, ys);
            under(&fold.integer, ys[second], fold.integer.ln_top)
        } else {
            tally.fraction.add(1.0);
            ys[slot] = self.fill(part, |_| true, (slot, problem.total), rng, ys);
            takes(ys, balancer.ln_top)
        };
        tally.remainder.add(chance);
        if uniform(rng) >= checked(chance)? {
            return Ok(false);
        }
        let mut ln_fit = 0.0;
        for ((term, envelope), &start) in problem
            .terms
            .iter()
            .zip(&stratum.envelopes)
            .zip(&self.starts)
        {
            for index in
                (start..start + term.count).filter(|&index| index != slot && index != second)
            {
                let piece = envelope.piece(ys[index]);
                ln_fit += piece.map_or(f64::NEG_INFINITY, |piece| {
                    envelope.ln_fit(term, piece, ys[index])
                });
            }
        }
        tally.fit.add(ln_fit.exp());
        Ok(uniform(rng) < checked(ln_fit.exp())?)
    }
}
