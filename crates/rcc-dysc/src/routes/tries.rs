//! What the rejection samplers share: a draw is the first try that passes.

use rcc_core::memory;

use super::{Route, Survey, Tally};
use crate::error::Result;
use crate::numeric::{Rng, generator};
use crate::problem::Problem;

/// A pilot ends once it has its draws, or has used its budget of values. 4 draws show that the
/// sampler works, and 32 give the evidence to 0.2. The budgets take about 10 ms and half a second.
pub(super) const SET_UP_DRAWS: f64 = 4.0;
pub(super) const SURVEY_DRAWS: f64 = 32.0;
pub(super) const QUICK_BUDGET: f64 = 2e5;
pub(super) const FULL_BUDGET: f64 = 1e7;

/// A rejection sampler. Each is a [`Route`].
pub(super) trait Tries: Send + Sync {
    fn name(&self) -> &'static str;

    fn is_exact(&self) -> bool {
        true
    }

    fn survey(&self, problem: &Problem) -> Result<Survey>;

    /// Fills `ys` with a proposal, and tells whether it passed its tests.
    fn try_once(
        &self,
        problem: &Problem,
        rng: &mut Rng,
        ys: &mut [f64],
        tally: &mut Tally,
    ) -> Result<bool>;

    /// The `pilot`, after further tries with fresh randomness for as long as `wants_more`.
    fn longer_pilot(
        &self,
        problem: &Problem,
        mut pilot: Tally,
        wants_more: impl Fn(Tally) -> bool,
    ) -> Result<Tally> {
        let mut ys = memory::filled(0.0, problem.free)?;
        let mut rng = generator(
            pilot.remainder.count.max(pilot.fraction.count) as u64,
            u64::MAX,
        );
        while wants_more(pilot) {
            self.try_once(problem, &mut rng, &mut ys, &mut pilot)?;
        }
        Ok(pilot)
    }

    /// The survey of a bound with this mass, where a try has the `cost` of so many values.
    fn surveyed(&self, problem: &Problem, ln_mass: f64, cost: f64) -> Result<Survey> {
        let pilot = self.longer_pilot(problem, Tally::default(), |pilot| {
            let is_early = pilot.remainder.count * cost < QUICK_BUDGET;
            pilot.fit.sum < if is_early { SURVEY_DRAWS } else { 0.5 }
        })?;
        Ok(Survey::Tries { ln_mass, pilot })
    }
}

impl<T: Tries> Route for T {
    fn name(&self) -> &'static str {
        Tries::name(self)
    }

    fn is_exact(&self) -> bool {
        Tries::is_exact(self)
    }

    fn draw(
        &self,
        problem: &Problem,
        rng: &mut Rng,
        ys: &mut [f64],
        tally: &mut Tally,
    ) -> Result<f64> {
        while !self.try_once(problem, rng, ys, tally)? {}
        Ok(0.0)
    }

    fn survey(&self, problem: &Problem) -> Result<Survey> {
        Tries::survey(self, problem)
    }
}
