//! Sampling given a sum.

use std::sync::{Arc, Mutex, MutexGuard};

use ::rcc_dysc::{Array, Batch, Method, Options, Priors, Progress, Total};
use libc::size_t;
use rcc_codec::memory::{copied, try_collect};
use rcc_codec::Error;

use crate::boundary::*;
use crate::choices::DYSC_METHODS;
use crate::{rcc_error, rcc_status};

/// Family, with the parameters {mean, std}.
pub const RCC_FAMILY_NORMAL: u32 = 0;
/// Family, with the parameter {rate}.
pub const RCC_FAMILY_EXPONENTIAL: u32 = 1;
/// Family, with the parameters {shape, scale}.
pub const RCC_FAMILY_GAMMA: u32 = 2;
/// Family, with the parameters {mu, sigma} of the logarithm.
pub const RCC_FAMILY_LOG_NORMAL: u32 = 3;
/// Family, with the parameters {a, b}.
pub const RCC_FAMILY_BETA: u32 = 4;
/// Family, continuous, with the parameters {low, high}.
pub const RCC_FAMILY_UNIFORM: u32 = 5;
/// Family, with the parameter {mean}.
pub const RCC_FAMILY_POISSON: u32 = 6;
/// Family, with the parameters {n, p}.
pub const RCC_FAMILY_BINOMIAL: u32 = 7;
/// Family, with the parameters {r, p}: the failures before success number r.
pub const RCC_FAMILY_NEGATIVE_BINOMIAL: u32 = 8;
/// Family, with the parameter {p}. Given a total, p is not the probability of 1: see rcc_dysc_calibrate.
pub const RCC_FAMILY_BERNOULLI: u32 = 9;
/// Family, whose parameters are the probabilities of 0, 1, 2 and so on. They need not sum to 1.
pub const RCC_FAMILY_CATEGORICAL: u32 = 10;
/// Family, on the whole numbers, with the parameters {low, high}. Both are included.
pub const RCC_FAMILY_INTEGER_UNIFORM: u32 = 11;
/// Family of k correlated variables, for rcc_dysc_add_arrays, with the parameters {mean, covariance}.
/// The covariance has the shape {k, k} or {P, k, k}. It takes no bounds.
pub const RCC_FAMILY_MULTIVARIATE_NORMAL: u32 = 12;

/// The most variables of one sum.
pub const RCC_DYSC_MAX_VARIABLES: size_t = 1 << 24;
/// The most sums of one problem.
pub const RCC_DYSC_MAX_SUMS: size_t = 1 << 14;
/// The most values, problems times draws times variables, of one call. It also limits each array.
pub const RCC_DYSC_MAX_VALUES: size_t = 1 << 30;

const _: () = assert!(RCC_DYSC_MAX_VARIABLES == ::rcc_dysc::MAX_VARIABLES);
const _: () = assert!(RCC_DYSC_MAX_SUMS == ::rcc_dysc::MAX_SUMS);
const _: () = assert!(RCC_DYSC_MAX_VALUES == ::rcc_dysc::MAX_VALUES);

/// Draws independent variables given their sum. Add the variables, set a total or add sums, then
/// draw. With arrays of parameters or totals it holds many problems, which are drawn independently.
#[derive(Debug)]
pub struct rcc_dysc {
    state: Mutex<State>,
    progress: Arc<Progress>,
}

#[derive(Debug)]
struct State {
    batch: Batch,
    evidence: bool,
}

/// Doubles in row-major order, which the call copies. Arrays broadcast against each other as in NumPy.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct rcc_dysc_array {
    /// As many as the product of the shape.
    pub values: *const f64,
    /// From 0, for one number, to 3.
    pub axes: size_t,
    /// The size of each axis.
    pub shape: [size_t; 3],
}

/// What is known of one problem's draws.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct rcc_dysc_summary {
    /// The effective sample size.
    pub ess: f64,
    /// The log of the sum's density at the total, or of its probability if all are integers.
    pub log_evidence: f64,
    /// The estimated standard error of log_evidence: 0 where it is computed, not sampled.
    pub log_evidence_error: f64,
    /// Whether the rows are independent draws from the conditional law itself, up to rounding.
    pub exact: bool,
    /// Whether every variable is an integer.
    pub integer: bool,
}

unsafe fn state<'a>(dysc: *const rcc_dysc) -> Result<MutexGuard<'a, State>> {
    claim(&handle(dysc, "dysc")?.state)
}

fn family_name(family: u32) -> Result<&'static str> {
    Ok(match family {
        RCC_FAMILY_NORMAL => "normal",
        RCC_FAMILY_EXPONENTIAL => "exponential",
        RCC_FAMILY_GAMMA => "gamma",
        RCC_FAMILY_LOG_NORMAL => "lognormal",
        RCC_FAMILY_BETA => "beta",
        RCC_FAMILY_UNIFORM => "uniform",
        RCC_FAMILY_POISSON => "poisson",
        RCC_FAMILY_BINOMIAL => "binomial",
        RCC_FAMILY_NEGATIVE_BINOMIAL => "negative-binomial",
        RCC_FAMILY_BERNOULLI => "bernoulli",
        RCC_FAMILY_CATEGORICAL => "categorical",
        RCC_FAMILY_INTEGER_UNIFORM => "integer-uniform",
        RCC_FAMILY_MULTIVARIATE_NORMAL => "multivariate-normal",
        _ => return Err(rcc_error::argument(format!("there is no family {family}"))),
    })
}

unsafe fn doubles<'a>(values: *const f64, count: usize, name: &str) -> Result<&'a [f64]> {
    Error::check_limit("the length of an array", count, RCC_DYSC_MAX_VALUES)?;
    items(values, count, name)
}

unsafe fn array(array: *const rcc_dysc_array, name: &str) -> Result<Array> {
    let array @ rcc_dysc_array { axes, .. } = handle(array, name)?;
    let too_many = || rcc_error::argument(format!("{name} has {axes} axes, but may have 3"));
    let shape = array.shape.get(..*axes).ok_or_else(too_many)?;
    let count = shape.iter().copied().fold(1, usize::saturating_mul);
    let values = copied(doubles(array.values, count, name)?)?;
    Ok(Array::new(values, shape)?)
}

unsafe fn priors(
    family: u32,
    parameters: &[rcc_dysc_array],
    low: *const rcc_dysc_array,
    high: *const rcc_dysc_array,
) -> Result<Priors> {
    let parameters = try_collect(parameters.iter().map(|it| array(it, "a parameter")))?;
    let mut priors = Priors::new(family_name(family)?, &parameters)?;
    if !low.is_null() {
        priors.low = array(low, "low")?;
    }
    if !high.is_null() {
        priors.high = array(high, "high")?;
    }
    Ok(priors)
}

/// Starts with no variables, no total, and RCC_DYSC_AUTO.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_new(
    dysc: *mut *mut rcc_dysc,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (batch, evidence) = (Batch::default(), true);
        output(dysc, "dysc")?.write(into_handle(rcc_dysc {
            progress: batch.progress().clone(),
            state: Mutex::new(State { batch, evidence }),
        }));
        Ok(())
    })
}

/// Adds `copies` variables with one prior: an RCC_FAMILY_ value and its `count` parameters,
/// renormalised between the inclusive bounds `low` and `high` (-INFINITY and INFINITY for none).
///
/// Each enters the sum multiplied by `weight`, which is 1 for a plain sum, and a whole number for
/// an integer variable. The values are validated when the problem is set up.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_add(
    dysc: *mut rcc_dysc,
    family: u32,
    parameters: *const f64,
    count: size_t,
    low: f64,
    high: f64,
    weight: f64,
    copies: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let mut state = state(dysc)?;
        let parameters = doubles(parameters, count, "parameters")?;
        let mut priors = Priors::one(family_name(family)?, parameters)?;
        (priors.low, priors.high, priors.weight) = (low.into(), high.into(), weight.into());
        Ok(state.batch.add(priors, copies)?)
    })
}

/// As rcc_dysc_add, with an array for each of the `count` parameters, and for each bound that is
/// not NULL. The shape {k} stands for k variables, and {P, k} for k variables in each of P problems.
/// RCC_FAMILY_CATEGORICAL has one parameter here, with a further, last axis of probabilities.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_add_arrays(
    dysc: *mut rcc_dysc,
    family: u32,
    parameters: *const rcc_dysc_array,
    count: size_t,
    low: *const rcc_dysc_array,
    high: *const rcc_dysc_array,
    copies: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let priors = priors(family, items(parameters, count, "parameters")?, low, high)?;
        Ok(state(dysc)?.batch.add(priors, copies)?)
    })
}

/// Multiplies each variable by a further factor in every sum. The shape is {k} or {P, k}, for all k
/// variables.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_set_weights(
    dysc: *mut rcc_dysc,
    weights: *const rcc_dysc_array,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        Ok(state(dysc)?.batch.set_weights(array(weights, "weights")?)?)
    })
}

/// Sets what the variables add up to: one number, or with the shape {P} one for each problem.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_set_total(
    dysc: *mut rcc_dysc,
    total: *const rcc_dysc_array,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let total = Total::Known(array(total, "total")?);
        Ok(state(dysc)?.batch.set_total(total)?)
    })
}

/// Makes the total uncertain: the variables' joint density is multiplied by that of this prior at
/// their sum. The arguments are those of rcc_dysc_add_arrays, but the shape {P} stands for P problems.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_set_total_prior(
    dysc: *mut rcc_dysc,
    family: u32,
    parameters: *const rcc_dysc_array,
    count: size_t,
    low: *const rcc_dysc_array,
    high: *const rcc_dysc_array,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let priors = priors(family, items(parameters, count, "parameters")?, low, high)?;
        Ok(state(dysc)?.batch.set_total(Total::Uncertain(priors))?)
    })
}

/// Adds m sums of all k variables that must hold too. `weights` has the shape {m, k} or {P, m, k},
/// and `total` has {m} or {P, m}. One sum may have {k}, and a total as for rcc_dysc_set_total.
/// With any such sums, that call is optional, and its sum is the last.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_add_sums(
    dysc: *mut rcc_dysc,
    weights: *const rcc_dysc_array,
    total: *const rcc_dysc_array,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (weights, total) = (array(weights, "weights")?, array(total, "total")?);
        Ok(state(dysc)?.batch.add_sums(weights, Total::Known(total))?)
    })
}

/// As rcc_dysc_add_sums, where each total is uncertain as in rcc_dysc_set_total_prior.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_add_sums_prior(
    dysc: *mut rcc_dysc,
    weights: *const rcc_dysc_array,
    family: u32,
    parameters: *const rcc_dysc_array,
    count: size_t,
    low: *const rcc_dysc_array,
    high: *const rcc_dysc_array,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let priors = priors(family, items(parameters, count, "parameters")?, low, high)?;
        let (weights, total) = (array(weights, "weights")?, Total::Uncertain(priors));
        Ok(state(dysc)?.batch.add_sums(weights, total)?)
    })
}

/// Sets the epsilon of the type that the bounds, weights and totals came in, such as FLT_EPSILON. A
/// total that they miss by such rounding alone is not refused. At first it is 0, which suits doubles.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_set_rounding(
    dysc: *mut rcc_dysc,
    rounding: f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || Ok(state(dysc)?.batch.set_rounding(rounding)?))
}

/// Replaces `count` inclusion probabilities by the parameters of the Bernoulli priors whose units,
/// given their total, are drawn that often. That total is the probabilities' sum, which must be a
/// whole number up to their `rounding`, as in rcc_dysc_set_rounding.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_calibrate(
    probabilities: *mut f64,
    count: size_t,
    rounding: f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        Error::check_limit("the number of units", count, RCC_DYSC_MAX_VARIABLES)?;
        let wanted = items(probabilities, count, "probabilities")?;
        let priors = ::rcc_dysc::calibrate(wanted, &Options::default().with_rounding(rounding))?;
        items_mut(probabilities, count, "probabilities")?.copy_from_slice(&priors);
        Ok(())
    })
}

/// Sets how to draw: RCC_DYSC_AUTO, RCC_DYSC_DYSC or RCC_DYSC_UNSCALED.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_set_method(
    dysc: *mut rcc_dysc,
    method: u32,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let method = DYSC_METHODS.get(method, "method")?;
        state(dysc)?.batch.set_method(method);
        Ok(())
    })
}

/// Sets whether summaries must have the evidence, as they do at first. It can take longer than a few
/// draws. Where it is left out, it and its error are NaN. It changes no draw.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_set_evidence(
    dysc: *mut rcc_dysc,
    evidence: bool,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        state(dysc)?.evidence = evidence;
        Ok(())
    })
}

/// Gives the numbers of problems and of variables, and whether any array has an axis of problems.
/// Without one there is 1 problem. Each output may be NULL.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_size(
    dysc: *const rcc_dysc,
    problems: *mut size_t,
    variables: *mut size_t,
    is_batch: *mut bool,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let batch = &state(dysc)?.batch;
        let (count, set_problems) = (batch.problems()?, optional(problems, "problems")?);
        let set_variables = optional(variables, "variables")?;
        optional(is_batch, "is_batch")?(count.is_some());
        set_problems(count.unwrap_or(1));
        set_variables(batch.variables());
        Ok(())
    })
}

/// Does all the work that depends on the priors and the totals alone, and keeps it until one of them
/// or the method changes. Without this, each rcc_dysc_draw does that work and keeps none of it.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_set_up(
    dysc: *mut rcc_dysc,
    threads: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || Ok(state(dysc)?.batch.set_up(threads)?))
}

/// Sets one `total` and the `method`, and sets up on the caller's thread.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_prepare(
    dysc: *mut rcc_dysc,
    total: f64,
    method: u32,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let batch = &mut state(dysc)?.batch;
        batch.set_total(Total::Known(total.into()))?;
        batch.set_method(DYSC_METHODS.get(method, "method")?);
        Ok(batch.set_up(1)?)
    })
}

/// Makes `draws` draws for each problem, on `threads` threads (1 starts none, and 0 is one for each
/// core). The result depends on the seed, and not on the threads.
///
/// `values` has room for `capacity` doubles and gets one row of all variables for each draw, problem
/// by problem; with less room the result is RCC_ERROR_BUFFER. `log_weights` gets a value for each
/// row, all 0 under RCC_DYSC_AUTO, and may be NULL for that method alone. `summaries` gets one for
/// each problem, and may be NULL.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_draw(
    dysc: *mut rcc_dysc,
    draws: size_t,
    seed: u64,
    threads: size_t,
    values: *mut f64,
    capacity: size_t,
    log_weights: *mut f64,
    summaries: *mut rcc_dysc_summary,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let State { batch, evidence } = &*state(dysc)?;
        let problems = batch.problems()?.unwrap_or(1);
        let rows = problems.saturating_mul(draws);
        let needed = rows.saturating_mul(batch.variables());
        Error::check_limit("the number of values", needed, RCC_DYSC_MAX_VALUES)?;
        if capacity < needed {
            let text = format!("values has room for {capacity}, but {needed} are needed");
            return Err(rcc_error::new(rcc_status::RCC_ERROR_BUFFER, text));
        }
        let values = items_mut(values, needed, "values")?;
        // Weighted draws are wrong without their weights.
        let log_weights = (!log_weights.is_null() || batch.method() != Method::Auto)
            .then(|| items_mut(log_weights, rows, "log_weights"))
            .transpose()?;
        let wanted = if summaries.is_null() { 0 } else { problems };
        let summaries = room(summaries, wanted, "summaries")?;

        let result = batch.draw(draws, seed, threads, *evidence && wanted > 0)?;
        values.copy_from_slice(&result.values);
        if let Some(log_weights) = log_weights {
            log_weights.copy_from_slice(&result.log_weights);
        }
        for (place, summary) in summaries.iter_mut().zip(result.summaries) {
            let (log_evidence, log_evidence_error) =
                summary.log_evidence.unwrap_or((f64::NAN, f64::NAN));
            place.write(rcc_dysc_summary {
                ess: summary.ess,
                log_evidence,
                log_evidence_error,
                exact: summary.exact,
                integer: batch.is_integer(),
            });
        }
        Ok(())
    })
}

/// Makes the running set-up or draw stop soon with RCC_ERROR_CANCELLED, and all
/// later ones. It is safe in a signal handler, and ignores NULL.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_cancel(dysc: *mut rcc_dysc) {
    if let Some(dysc) = dysc.as_ref() {
        dysc.progress.cancel();
    }
}

/// Frees a sampler.
#[no_mangle]
pub unsafe extern "C" fn rcc_dysc_free(dysc: *mut rcc_dysc) {
    free(dysc);
}
