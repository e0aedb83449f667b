//! Set-up, and drawing in parallel.

use std::fmt;
use std::sync::Arc;

use rcc_core::memory;
use rcc_core::runtime::{Progress, Runtime};

use crate::error::{Error, Result};
use crate::evidence::{Tally, effective_size};
use crate::group::Groups;
use crate::numeric::generator;
use crate::options::{Method, Options, check_rounding};
use crate::part::Part;
use crate::prior::Prior;
use crate::reach::Stated;
use crate::sums::{Sums, check_sums};
use crate::{MAX_VALUES, MAX_VARIABLES};

/// Draws come in chunks of about this many values, each with a generator of its own.
const CHUNK_VALUES: usize = 512;
/// A call's chunks form at most this many jobs: several for each thread, however many there are.
pub(crate) const JOBS: usize = 1024;
/// Each job keeps a tally for each part, and there are at most this many.
const TALLIES: usize = 1 << 18;

/// Everything that depends on the priors and the total alone. One sampler serves any number of
/// calls to [`draw`](Self::draw), from any number of threads.
pub struct Sampler {
    parts: Vec<Part>,
    /// The caller's variables. Each uncertain total has one more column in the parts.
    variables: usize,
    integer: bool,
    progress: Arc<Progress>,
}

/// The result of [`Sampler::draw`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Draws {
    /// One row of `variables` values for each draw. Integer variables hold whole numbers.
    pub values: Vec<f64>,
    /// The length of a row.
    pub variables: usize,
    /// Each draw's log weight: all 0 under `auto`. Otherwise the mean weight estimates the evidence.
    pub log_weights: Vec<f64>,
    /// The effective sample size, `(Σ w)² / Σ w²`.
    pub ess: f64,
    /// The log of the density of the sum at the total, or of its probability if every variable is
    /// an integer.
    pub log_evidence: f64,
    /// The estimated standard error of `log_evidence`: 0 where it is computed, not sampled.
    pub log_evidence_error: f64,
    /// Whether the rows are independent draws from the conditional law itself, up to rounding.
    pub exact: bool,
}

/// What is known of one problem's draws in a [`Batch`](crate::Batch). The fields are those of [`Draws`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The effective sample size.
    pub ess: f64,
    /// The log of the evidence and its standard error, if they were asked for or the draws are weighted.
    pub log_evidence: Option<(f64, f64)>,
    /// Whether the rows are independent draws from the conditional law itself, up to rounding.
    pub exact: bool,
    /// As [`Sampler::route`].
    pub route: &'static str,
}

pub(crate) fn check_variables(count: usize) -> Result<()> {
    match count {
        0 => Err(Error::BadArgument("there are no priors".into())),
        1..=MAX_VARIABLES => Ok(()),
        _ => Err(Error::LimitExceeded(format!(
            "{count} variables are more than {MAX_VARIABLES}"
        ))),
    }
}

pub(crate) fn check_draws(draws: usize, variables: usize) -> Result<()> {
    if draws == 0 {
        return Err(Error::BadArgument(
            "the number of draws must be at least 1".into(),
        ));
    }
    if draws > MAX_VALUES / variables {
        let cause = format!("{draws} draws of {variables} values each are more than {MAX_VALUES}");
        return Err(Error::LimitExceeded(cause));
    }
    Ok(())
}

/// Touching gigabytes for the first time takes seconds, so it can be cancelled too.
pub(crate) fn zeros(len: usize, progress: &Progress) -> Result<Vec<f64>> {
    let mut values = memory::with_capacity(len)?;
    while values.len() < len {
        progress.check()?;
        values.resize(len.min(values.len() + (1 << 18)), 0.0);
    }
    Ok(values)
}

fn check_weights(weights: Option<&[f64]>, count: usize) -> Result<()> {
    check_variables(count)?;
    if let Some(given) = weights.map(<[f64]>::len).filter(|&given| given != count) {
        let cause = format!("there are {given} weights for {count} priors");
        return Err(Error::BadArgument(cause));
    }
    Ok(())
}

fn groups(priors: &[Prior], options: &Options) -> Result<Groups> {
    let weights = options.weights.as_deref();
    check_weights(weights, priors.len())?;
    let mut groups = Groups::default();
    for (column, prior) in priors.iter().enumerate() {
        options.progress.check()?;
        let weight = weights.map_or(1.0, |weights| weights[column]);
        let added = groups.law(prior).and_then(|law| groups.add(law, weight, 1));
        added.map_err(|error| error.at(format_args!("prior {column}")))?;
    }
    Ok(groups)
}

impl Draws {
    /// The draws, one by one.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.values.chunks_exact(self.variables)
    }
}

impl Sampler {
    /// Prepares to draw one variable for each prior, given that they add up to `total`.
    ///
    /// # Errors
    /// An invalid prior or weight, an impossible total, a problem beyond the limits, or a cancel.
    pub fn new(priors: &[Prior], total: f64, options: &Options) -> Result<Self> {
        check_variables(priors.len())?;
        if options.method == Method::Auto
            && options.weights.is_none()
            && let Some(coins) =
                Self::coins(priors.iter().map(Prior::coin), total, &options.progress)?
        {
            return Ok(coins);
        }
        let total = Stated::known(total, check_rounding(options.rounding)?);
        Self::of(
            groups(priors, options)?,
            total,
            options.method,
            &options.progress,
        )
    }

    /// As [`new`](Self::new), given that the variables add up to an independent draw from the prior
    /// `total`: their joint density is multiplied by its density at their sum. The evidence is the
    /// density of the difference at 0. The rows hold the variables alone.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_uncertain_total(
        priors: &[Prior],
        total: &Prior,
        options: &Options,
    ) -> Result<Self> {
        let mut groups = groups(priors, options)?;
        let law = groups.law(total).map_err(|error| error.at("total"))?;
        let total = Stated::uncertain(law, 1.0, check_rounding(options.rounding)?);
        Self::of(groups, total, options.method, &options.progress)
    }

    /// As [`new`](Self::new), given several sums. Each has a weight for every variable, and a prior
    /// for its total: [`Prior::constant`] if that is known. The options' weights multiply those of
    /// every sum. The evidence is the joint density of the sums less their totals, at 0.
    ///
    /// ```
    /// use rcc_dysc::{Family, Prior, Sampler};
    ///
    /// let poisson = |mean| Prior::new(Family::Poisson { mean });
    /// let sums = [
    ///     (vec![1.0, 1.0, 1.0, 1.0], Prior::constant(20.0)),
    ///     (vec![1.0, 1.0, 0.0, 0.0], poisson(12.0)),
    /// ];
    /// let sampler = Sampler::with_sums(&[2.0, 3.0, 4.0, 5.0].map(poisson), &sums, &Default::default())?;
    /// assert!(sampler.draw(1000, 7, 1)?.exact);
    /// # Ok::<(), rcc_dysc::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`new`](Self::new). Sums that contradict each other are an impossible total.
    pub fn with_sums(
        priors: &[Prior],
        sums: &[(Vec<f64>, Prior)],
        options: &Options,
    ) -> Result<Self> {
        let (common, rounding) = (
            options.weights.as_deref(),
            check_rounding(options.rounding)?,
        );
        check_weights(common, priors.len())?;
        check_sums(sums.len())?;
        let mut groups = Groups::default();
        let laws = priors.iter().enumerate().map(|(column, prior)| {
            options.progress.check()?;
            let law = groups.law(prior);
            law.map_err(|error| error.at(format_args!("prior {column}")))
        });
        let mut all = Sums::new(
            memory::try_collect(laws)?,
            Vec::new(),
            options.progress.clone(),
        );
        for (index, (weights, total)) in sums.iter().enumerate() {
            let checked = check_weights(Some(weights), priors.len());
            checked.map_err(|error| error.at(format_args!("sum {index}")))?;
            let law = groups.law(total).map_err(|error| error.at("total"));
            let weight = |at: usize| weights[at] * common.map_or(1.0, |common| common[at]);
            all.add(weight, law.map(|law| Stated::uncertain(law, 1.0, rounding)))?;
        }
        Self::of_sums(all, options.method)
    }

    /// The sampler of plain Bernoullis, if each variable has the probability of one.
    pub(crate) fn coins(
        each: impl Iterator<Item = Option<f64>>,
        total: f64,
        progress: &Arc<Progress>,
    ) -> Result<Option<Self>> {
        Ok(Part::coins(each, total, progress)?.map(|part| Self {
            variables: part.columns(),
            parts: vec![part],
            integer: true,
            progress: progress.clone(),
        }))
    }

    pub(crate) fn of(
        mut groups: Groups,
        Stated { known, uncertain }: Stated,
        method: Method,
        progress: &Arc<Progress>,
    ) -> Result<Self> {
        let (variables, integer) = (groups.columns(), groups.is_integer());
        let is_uncertain = uncertain.is_some();
        if let Some((law, weight)) = uncertain {
            let added = groups.add(law, -weight, 1);
            added.map_err(|error| error.at("total"))?;
        }
        let part = Part::one(groups, known, method, progress.clone());
        Ok(Self {
            parts: memory::collect(
                [part.map_err(|error| error.of_sum(is_uncertain))?].into_iter(),
            )?,
            variables,
            integer,
            progress: progress.clone(),
        })
    }

    pub(crate) fn of_sums(mut sums: Sums, method: Method) -> Result<Self> {
        Ok(Self {
            parts: sums.parts(method)?,
            variables: sums.variables,
            integer: sums.laws[..sums.variables].iter().all(|law| law.integer),
            progress: sums.progress,
        })
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.variables
    }

    /// Whether every variable is an integer.
    pub fn is_integer(&self) -> bool {
        self.integer
    }

    /// The name of the algorithm that set-up chose, for reports. Sums that fall apart, and take
    /// different ones, have the name `several`.
    pub fn route(&self) -> &'static str {
        let names = self.parts.iter().map(|part| part.route.name());
        names.fold("point", |all, own| match all {
            _ if own == "point" || own == all => all,
            "point" => own,
            _ => "several",
        })
    }

    /// Makes `draws` draws on `threads` threads: 0 is one for each core, and 1 starts none. The
    /// result depends on the seed and not on the threads, and more draws extend the same rows.
    ///
    /// # Errors
    /// No draws, more than [`MAX_VALUES`] values, no memory, a weighted method whose weights are
    /// all zero, or a cancel.
    pub fn draw(&self, draws: usize, seed: u64, threads: usize) -> Result<Draws> {
        check_draws(draws, self.variables)?;
        let mut values = zeros(draws * self.variables, &self.progress)?;
        let mut log_weights = zeros(draws, &self.progress)?;
        let summary = self.fill(
            (&mut values, &mut log_weights),
            (seed, 0),
            &Runtime::new(threads),
            true,
        )?;
        let (log_evidence, log_evidence_error) = summary.log_evidence.unwrap_or_default();
        Ok(Draws {
            values,
            variables: self.variables,
            log_weights,
            ess: summary.ess,
            log_evidence,
            log_evidence_error,
            exact: summary.exact,
        })
    }

    /// Makes one draw for each log weight, which must be 0. Each `problem` of a batch has randomness of its own.
    pub(crate) fn fill(
        &self,
        (values, log_weights): (&mut [f64], &mut [f64]),
        (seed, problem): (u64, usize),
        runtime: &Runtime,
        evidence: bool,
    ) -> Result<Summary> {
        let (variables, draws) = (self.variables, log_weights.len());
        let rows = CHUNK_VALUES.div_ceil(variables);
        let chunks = draws.div_ceil(rows * (TALLIES / self.parts.len()).clamp(1, JOBS));
        let columns = self.parts.iter().map(Part::columns);
        let (longest, columns) = (columns.clone().max().unwrap_or(0), columns.sum());
        let jobs = values.chunks_mut(chunks * rows * variables);
        let jobs = jobs.zip(log_weights.chunks_mut(chunks * rows)).enumerate();
        let tallies = runtime.try_map(jobs, |(job, (values, log_weights))| {
            let mut scratch =
                memory::filled(0.0, longest + if columns > variables { columns } else { 0 })?;
            let (scratch, longer) = scratch.split_at_mut(longest);
            let mut tallies = memory::filled(Tally::default(), self.parts.len())?;
            let own = values
                .chunks_mut(rows * variables)
                .zip(log_weights.chunks_mut(rows));
            for (chunk, (values, log_weights)) in (job * chunks..).zip(own) {
                let mut rng = generator(seed, (problem as u64) << 32 | chunk as u64);
                for (row, ln) in values.chunks_mut(variables).zip(log_weights.iter_mut()) {
                    let whole = if longer.is_empty() {
                        &mut *row
                    } else {
                        &mut *longer
                    };
                    for (part, tally) in self.parts.iter().zip(&mut tallies) {
                        *ln += part.draw(&mut rng, (whole, scratch), tally)?;
                    }
                    if !longer.is_empty() {
                        row.copy_from_slice(&longer[..variables]);
                    }
                }
                self.progress.advance(log_weights.len())?;
            }
            Ok::<_, Error>(tallies)
        })?;
        let mut summary = Summary {
            ess: draws as f64,
            log_evidence: None,
            exact: self.parts.iter().all(Part::is_exact),
            route: self.route(),
        };
        // Weighted draws have one sum, and any other part has the evidence 1.
        let is_weighted = self.parts.iter().any(|part| part.route.is_weighted());
        if !evidence && !is_weighted {
            return Ok(summary);
        }
        let (mut ln_evidence, mut ln_scale, mut variance) = (0.0, 0.0, 0.0);
        for (index, part) in self.parts.iter().enumerate() {
            let (survey, own_scale) = part.survey()?;
            let own = tallies.iter().map(|tallies| tallies[index]);
            let (ln, error) =
                survey.evidence(own.fold(Tally::default(), Tally::plus), log_weights)?;
            // A density of 0 outweighs a pole.
            ln_evidence = (ln_evidence + ln).max(f64::NEG_INFINITY);
            (ln_scale, variance) = (ln_scale + own_scale, variance + error * error);
        }
        summary.log_evidence = Some((ln_evidence + ln_scale, f64::sqrt(variance)));
        if is_weighted {
            // A draw that ran into a dead end keeps its zero weight, but shows values that are possible.
            let alive = log_weights
                .iter()
                .position(|ln| ln.is_finite())
                .unwrap_or(0)
                * variables;
            for dead in (0..draws).filter(|&draw| !log_weights[draw].is_finite()) {
                values.copy_within(alive..alive + variables, dead * variables);
            }
            summary.ess = effective_size(log_weights);
            log_weights.iter_mut().for_each(|ln| *ln += ln_scale);
        }
        Ok(summary)
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler")
            .field("variables", &self.variables())
            .field("route", &self.route())
            .finish()
    }
}
