//! Many problems in one call, each with its own parameters and total.

use std::sync::Arc;

use rcc_core::memory;
use rcc_core::runtime::{Progress, Runtime};

use crate::array::{Array, Axes, Stored, spelt};
use crate::error::{Error, Result};
use crate::group::{Distinct, Groups};
use crate::options::{Method, check_rounding};
use crate::priors::Priors;
use crate::sampler::{JOBS, Sampler, Summary, check_draws, check_variables, zeros};
use crate::sums::{Sums, check_sums};
use crate::total::{Matrix, Total, common};

/// Room for so many different priors is made at once.
const RESERVED: usize = 256;

/// Sums of equally many variables, whose parameters and totals are arrays. Without an axis of
/// problems in any of them, it is one problem.
///
/// ```
/// use rcc_dysc::{Array, Batch, Priors, Total};
///
/// let highs = Array::new(vec![0.5, 0.45, 0.7, 0.9, 0.2, 0.6], &[2, 3])?;
/// let mut batch = Batch::default();
/// batch.add(Priors::new("uniform", &[0.0.into(), highs])?, 1)?;
/// batch.set_total(Total::Known(Array::new(vec![1.0, 0.8], &[2])?))?;
/// let draws = batch.draw(10, 7, 0, false)?;
/// assert_eq!(draws.values.len(), 2 * 10 * 3);
/// # Ok::<(), rcc_dysc::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Batch {
    entries: Vec<Entry>,
    tables: Distinct<Stored>,
    variables: usize,
    /// The problems of the priors.
    problems: Option<usize>,
    has_continuous: bool,
    weights: Option<(Array, Axes)>,
    /// With its problems.
    total: Option<(Total, Option<usize>)>,
    matrices: Vec<Matrix>,
    /// The sums in those.
    sums: usize,
    rounding: f64,
    method: Method,
    progress: Arc<Progress>,
    /// One for each problem if they are set up, and otherwise none.
    samplers: Vec<Sampler>,
}

#[derive(Debug)]
struct Entry {
    priors: Priors,
    variables: usize,
    copies: usize,
}

/// The result of [`Batch::draw`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BatchDraws {
    /// For each problem and each of its draws, a row of all variables.
    pub values: Vec<f64>,
    /// For each problem and each of its draws, the log weight: 0 under `auto`.
    pub log_weights: Vec<f64>,
    /// One for each problem.
    pub summaries: Vec<Summary>,
}

impl Batch {
    /// Adds the priors' variables, `copies` times over. Equal priors are stored once.
    ///
    /// # Errors
    /// Shapes that disagree, or more than [`MAX_VARIABLES`](crate::MAX_VARIABLES) variables.
    pub fn add(&mut self, mut priors: Priors, copies: usize) -> Result<()> {
        let named = |error: Error| error.at(format_args!("prior {}", self.variables));
        let Axes([variables, own]) = priors.axes(2).map_err(named)?;
        let all = common("it", own, self.problems).map_err(named)?;
        let variables = variables.unwrap_or(1);
        let added = variables.saturating_mul(copies);
        if added > 0 {
            check_variables(self.variables.saturating_add(added))?;
            priors.share(&mut self.tables)?;
            let is_integer = priors.is_integer();
            memory::push(
                &mut self.entries,
                Entry {
                    priors,
                    variables,
                    copies,
                },
            )?;
            self.has_continuous |= !is_integer;
        }
        (self.variables, self.problems) = (self.variables + added, all);
        self.samplers.clear();
        Ok(())
    }

    /// Multiplies each variable by a further factor in every sum. The shape is `(k,)` or `(P, k)`, for
    /// all k variables.
    ///
    /// # Errors
    /// More axes than that.
    pub fn set_weights(&mut self, weights: Array) -> Result<()> {
        let mut axes = Axes::default();
        axes.include("weights", &weights, false, 2)?;
        self.weights = Some((weights, axes));
        self.samplers.clear();
        Ok(())
    }

    /// Sets what all the variables add up to.
    ///
    /// # Errors
    /// Shapes that disagree, or that have more axes than one for the problems.
    pub fn set_total(&mut self, total: Total) -> Result<()> {
        let problems = total.axes(1)?.0[0];
        self.total = Some((total, problems));
        self.samplers.clear();
        Ok(())
    }

    /// Adds sums that must hold too, as in [`Sampler::with_sums`]. With any,
    /// [`set_total`](Self::set_total) is optional, and its sum is the last.
    ///
    /// For m sums of all k variables, the `weights` have the shape `(m, k)` or `(P, m, k)`, and the
    /// `total` has `(m,)` or `(P, m)`. One sum may have `(k,)`, and a total as in `set_total`.
    ///
    /// # Errors
    /// Shapes that disagree, or more than [`MAX_SUMS`](crate::MAX_SUMS) sums.
    pub fn add_sums(&mut self, weights: Array, total: Total) -> Result<()> {
        let matrix = Matrix::new(weights, total);
        let matrix = matrix.map_err(|error| error.at(format_args!("sum {}", self.sums)))?;
        let sums = self.sums.saturating_add(matrix.sums);
        check_sums(sums)?;
        memory::push(&mut self.matrices, matrix)?;
        self.sums = sums;
        self.samplers.clear();
        Ok(())
    }

    /// Forgets the total and the sums.
    pub fn clear_sums(&mut self) {
        (self.total, self.sums) = (None, 0);
        self.matrices.clear();
        self.samplers.clear();
    }

    /// Sets [`Options::rounding`](crate::Options::rounding).
    ///
    /// # Errors
    /// A number outside 0 to 0.25.
    pub fn set_rounding(&mut self, rounding: f64) -> Result<()> {
        self.rounding = check_rounding(rounding)?;
        self.samplers.clear();
        Ok(())
    }

    /// Sets how to draw.
    pub fn set_method(&mut self, method: Method) {
        self.method = method;
        self.samplers.clear();
    }

    /// How it draws.
    pub fn method(&self) -> Method {
        self.method
    }

    /// Counts the draws made, and lets another thread cancel set-up and every later draw.
    pub fn progress(&self) -> &Arc<Progress> {
        &self.progress
    }

    /// The variables of each problem.
    pub fn variables(&self) -> usize {
        self.variables
    }

    /// Whether every variable is an integer.
    pub fn is_integer(&self) -> bool {
        !self.has_continuous
    }

    /// The number of problems, or `None` if no array has an axis for them.
    ///
    /// # Errors
    /// No priors, or priors, weights and totals whose shapes disagree.
    pub fn problems(&self) -> Result<Option<usize>> {
        check_variables(self.variables)?;
        let mut all = self.problems;
        if let Some((weights, Axes([variables, own]))) = &self.weights {
            if *variables != Some(self.variables) {
                let (shape, count) = (spelt(weights.shape()), self.variables);
                return Err(Error::BadArgument(format!(
                    "weights has shape {shape}, but there are {count} variables"
                )));
            }
            all = common("weights", *own, all)?;
        }
        for matrix in &self.matrices {
            let (given, count) = (matrix.weights.shape().last().unwrap_or(&0), self.variables);
            if *given != count {
                let cause = format!("a sum has {given} weights, but there are {count} variables");
                return Err(Error::BadArgument(cause));
            }
            all = common("a sum", matrix.problems, all)?;
        }
        common("total", self.total.as_ref().and_then(|total| total.1), all)
    }

    fn sampler(&self, problem: usize) -> Result<Sampler> {
        let is_correlated = self.entries.iter().any(|it| it.priors.is_correlated());
        match &self.total {
            None if self.sums == 0 => Err(Error::BadArgument("there is no total".into())),
            Some((total, _)) if self.sums == 0 && !is_correlated => self.one(total, problem),
            _ => self.several(problem),
        }
    }

    /// A variable's factor in every sum.
    fn weight(&self, priors: &Priors, problem: usize, (variable, column): (usize, usize)) -> f64 {
        let further = self.weights.as_ref().map(|it| it.0.number(problem, column));
        priors.weight.number(problem, variable) * further.unwrap_or(1.0)
    }

    fn several(&self, problem: usize) -> Result<Sampler> {
        let (mut groups, mut correlated) = (Groups::default(), Vec::new());
        let mut laws = memory::with_capacity(self.variables)?;
        let mut factors = memory::with_capacity(self.variables)?;
        let copies = self
            .entries
            .iter()
            .flat_map(|it| std::iter::repeat_n(it, it.copies));
        for Entry {
            priors, variables, ..
        } in copies
        {
            let first = laws.len();
            let named = |error: Error, column| error.at(format_args!("prior {column}"));
            for (variable, column) in (0..*variables).zip(first..) {
                self.progress.check()?;
                let law = priors.law(&mut groups, problem, variable);
                laws.push(law.map_err(|error| named(error, column))?);
                factors.push(self.weight(priors, problem, (variable, column)));
            }
            if priors.is_correlated() {
                let own =
                    priors.correlated(problem, (first, *variables), self.rounding, &self.progress);
                memory::push(&mut correlated, own.map_err(|error| named(error, first))?)?;
            }
        }
        let mut sums = Sums::new(laws, correlated, self.progress.clone());
        for matrix in &self.matrices {
            for sum in 0..matrix.sums {
                let (weights, place) = (
                    matrix.weights.at(problem, sum, true),
                    matrix.place(problem, sum),
                );
                let total = matrix.total.stated(&mut groups, place, self.rounding);
                sums.add(|column| weights[column] * factors[column], total)?;
            }
        }
        if let Some((total, _)) = &self.total {
            let total = total.stated(&mut groups, (0, problem), self.rounding);
            sums.add(|column| factors[column], total)?;
        }
        Sampler::of_sums(sums, self.method)
    }

    fn one(&self, total: &Total, problem: usize) -> Result<Sampler> {
        let coins = self.entries.iter().flat_map(|entry| {
            let variables = (0..entry.copies).flat_map(|_| 0..entry.variables);
            variables.map(|variable| entry.priors.coin(problem, variable))
        });
        if let (Total::Known(totals), None, Method::Auto) = (total, &self.weights, self.method)
            && let Some(coins) = Sampler::coins(coins, totals.number(0, problem), &self.progress)?
        {
            return Ok(coins);
        }
        let mut groups = Groups::with_capacity(self.variables.min(RESERVED))?;
        for Entry {
            priors,
            variables,
            copies,
        } in &self.entries
        {
            let is_run = *variables == 1 && self.weights.is_none();
            let (rounds, run) = if is_run { (1, *copies) } else { (*copies, 1) };
            for variable in (0..rounds).flat_map(|_| 0..*variables) {
                self.progress.check()?;
                let column = groups.columns();
                let weight = self.weight(priors, problem, (variable, column));
                let added = priors
                    .law(&mut groups, problem, variable)
                    .and_then(|law| groups.add(law, weight, run));
                added.map_err(|error| error.at(format_args!("prior {column}")))?;
            }
        }
        let total = total.stated(&mut groups, (0, problem), self.rounding)?;
        Sampler::of(groups, total, self.method, &self.progress)
    }

    /// Sets every problem up now and keeps that, which saves time if [`draw`](Self::draw) is called
    /// more than once. `threads` is as there.
    ///
    /// # Errors
    /// Those of [`Sampler::new`], for the first problem that has one.
    pub fn set_up(&mut self, threads: usize) -> Result<()> {
        self.samplers.clear();
        let problems = self.problems()?;
        let sampler = |problem| {
            self.sampler(problem)
                .map_err(|error| located(error, problem, problems))
        };
        self.samplers = Runtime::new(threads).try_map(0..problems.unwrap_or(1), sampler)?;
        Ok(())
    }

    /// Makes `draws` independent draws for each problem, on `threads` threads: 0 is one for each
    /// core, and 1 starts none. The `evidence` can take longer than a few draws, so it is optional.
    /// The values depend neither on it, nor on the threads, nor on [`set_up`](Self::set_up).
    ///
    /// # Errors
    /// Those of [`Sampler::new`] and [`Sampler::draw`], for the first problem that has one.
    pub fn draw(
        &self,
        draws: usize,
        seed: u64,
        threads: usize,
        evidence: bool,
    ) -> Result<BatchDraws> {
        let problems = self.problems()?;
        let count = problems.unwrap_or(1);
        check_draws(draws, self.variables.saturating_mul(count.max(1)))?;
        let each = draws * self.variables;
        let mut values = zeros(count * each, &self.progress)?;
        let mut log_weights = zeros(count * draws, &self.progress)?;
        let mut summaries = memory::filled(Summary::default(), count)?;
        let (runtime, size) = (Runtime::new(threads), count.div_ceil(JOBS).max(1));
        let jobs = values
            .chunks_mut(size * each)
            .zip(log_weights.chunks_mut(size * draws));
        runtime.try_map(
            jobs.zip(summaries.chunks_mut(size)).enumerate(),
            |(job, ((values, log_weights), summaries))| {
                let outputs = values
                    .chunks_mut(each)
                    .zip(log_weights.chunks_mut(draws))
                    .zip(summaries);
                for (problem, (outputs, summary)) in (job * size..).zip(outputs) {
                    let fill = |sampler: &Sampler| {
                        sampler.fill(outputs, (seed, problem), &runtime, evidence)
                    };
                    let filled = match self.samplers.get(problem) {
                        Some(sampler) => fill(sampler),
                        None => self.sampler(problem).and_then(|sampler| fill(&sampler)),
                    };
                    *summary = filled.map_err(|error| located(error, problem, problems))?;
                }
                Ok::<_, Error>(())
            },
        )?;
        Ok(BatchDraws {
            values,
            log_weights,
            summaries,
        })
    }
}

/// The error with its problem's row, if the problems have an axis.
fn located(error: Error, problem: usize, problems: Option<usize>) -> Error {
    match problems {
        Some(_) => error.at(format_args!("problem {problem}")),
        None => error,
    }
}
