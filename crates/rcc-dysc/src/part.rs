//! Variables that are drawn together, and independently of all others. One sum is one part.

use std::sync::{Arc, OnceLock};

use rcc_core::memory;
use rcc_core::runtime::Progress;

use crate::covariance::Correlated;
use crate::error::Result;
use crate::evidence::{Survey, Tally};
use crate::group::Groups;
use crate::joint::{self, Row};
use crate::law::Law;
use crate::mapping::Mapping;
use crate::numeric::Rng;
use crate::options::Method;
use crate::prior::Family;
use crate::problem::Problem;
use crate::reach::Known;
use crate::routes::{self, Coins, Route};

pub(crate) struct Part {
    pub route: Box<dyn Route>,
    mapping: Mapping,
    problem: Problem,
    /// The log of the mapping's evidence over the route's.
    ln_scale: f64,
    /// The route's survey, and the log of the caller's evidence over the route's.
    survey: OnceLock<(Survey, f64)>,
}

impl Part {
    fn new(mapping: Mapping, problem: Problem, route: Box<dyn Route>, ln_scale: f64) -> Self {
        Self {
            route,
            mapping,
            problem,
            ln_scale,
            survey: OnceLock::new(),
        }
    }

    /// Variables under one sum.
    pub fn one(
        groups: Groups,
        known: Known,
        method: Method,
        progress: Arc<Progress>,
    ) -> Result<Self> {
        let (mapping, mut problem) = Mapping::new(groups, known, progress)?;
        let (route, ln_scale) = routes::choose(&mut problem, mapping.is_point, method)?;
        Ok(Self::new(mapping, problem, route, ln_scale))
    }

    /// Plain Bernoullis under one sum, if each variable has the probability of one.
    pub fn coins(
        each: impl Iterator<Item = Option<f64>>,
        total: f64,
        progress: &Arc<Progress>,
    ) -> Result<Option<Self>> {
        let Some(coins) = Coins::new(each, total, progress)? else {
            return Ok(None);
        };
        // The mapping needs only their support, which fair coins have too.
        let (mut groups, fair) = (Groups::default(), Family::Bernoulli { p: 0.5 });
        groups.add(Law::new(&fair.into())?, 1.0, coins.probabilities.len())?;
        let (mapping, problem) = Mapping::new(groups, Known::new(total, 0.0), progress.clone())?;
        Ok(Some(Self::new(mapping, problem, Box::new(coins), 0.0)))
    }

    /// Variables under sums that go from short to long, and of which none follows from the others.
    pub fn several(
        laws: &[&Law],
        rows: Vec<Row>,
        correlated: Vec<Correlated>,
        progress: Arc<Progress>,
    ) -> Result<Self> {
        let terms = memory::collect(laws.iter().map(|law| joint::term(law)))?;
        let mut problem = Problem::new(terms, 0.0, progress);
        let route = routes::choose_joint(&mut problem, rows, correlated)?;
        Ok(Self::new(Mapping::plain(&problem)?, problem, route, 0.0))
    }

    /// Makes each of its variables write to its place among the `columns`.
    pub fn move_to(&mut self, columns: &[u32]) {
        let own = self.mapping.columns.iter_mut();
        own.for_each(|column| *column = columns[*column as usize]);
    }

    /// The number of its variables, with uncertain totals.
    pub fn columns(&self) -> usize {
        self.mapping.columns.len()
    }

    pub fn is_exact(&self) -> bool {
        self.route.is_exact() && self.mapping.is_certain
    }

    /// Writes one draw into its columns of `row`, and returns its log weight. The `scratch` is at
    /// least as long as they are many.
    #[inline]
    pub fn draw(
        &self,
        rng: &mut Rng,
        (row, scratch): (&mut [f64], &mut [f64]),
        tally: &mut Tally,
    ) -> Result<f64> {
        let ys = &mut scratch[..self.problem.free];
        let ln_weight = self.route.draw(&self.problem, rng, ys, tally)?;
        self.mapping.write(&self.problem, ys, rng, row)?;
        Ok(ln_weight)
    }

    /// The part of set-up that only the evidence needs. It is done once, when first asked for.
    pub fn survey(&self) -> Result<(Survey, f64)> {
        if let Some(&known) = self.survey.get() {
            return Ok(known);
        }
        let ln_scale = self.ln_scale + self.mapping.ln_scale(&self.problem)?;
        let survey = self.route.survey(&self.problem)?;
        Ok(*self.survey.get_or_init(|| (survey, ln_scale)))
    }
}
