//! `rcc.Dysc`: sampling given a sum.

use jni::objects::{JDoubleArray, JIntArray, JObject, JObjectArray, JString};
use jni::strings::JNIStr;
use jni::{Env, JValue, jni_sig, jni_str};
use rcc_dysc::{Array, Batch, Error, MAX_VARIABLES, Options, Priors, Total};

use crate::convert::{construct, field, input, named, size, to_java, unsigned};
use crate::failure::{ARGUMENT, CANCELLED, Failure, LIMIT, Result};
use crate::handle::Handle;

const STATE: &JNIStr = jni_str!("rcc/StateException");

struct State {
    batch: Batch,
    is_prepared: bool,
    evidence: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let class = match error {
            Error::ImpossibleTotal(_) => jni_str!("rcc/ImpossibleTotalException"),
            Error::LimitExceeded(_) | Error::OutOfMemory => LIMIT,
            Error::Cancelled => CANCELLED,
            _ => ARGUMENT,
        };
        Self::new(class, error)
    }
}

/// A copy of an `rcc.Numbers`.
fn array(env: &mut Env, numbers: &JObject) -> Result<Array> {
    let values = field!(env, numbers, "values", double[]).l()?;
    let values = env.cast_local::<JDoubleArray>(values)?;
    let shape = field!(env, numbers, "shape", int[]).l()?;
    let shape = env.cast_local::<JIntArray>(shape)?;
    let sizes = Vec::from_iter(input(env, &shape)?.into_iter().map(|size| size as usize));
    Ok(Array::new(input(env, &values)?, &sizes)?)
}

/// A copy of an `rcc.Prior`.
fn priors(env: &mut Env, prior: &JObject) -> Result<Priors> {
    let family = field!(env, prior, "family", JString).l()?;
    let family = env.cast_local::<JString>(family)?.try_to_string(env)?;
    let arguments = field!(env, prior, "arguments", rcc.Numbers[]).l()?;
    let arguments = env.cast_local::<JObjectArray>(arguments)?;
    let mut arrays = Vec::new();
    for index in 0..arguments.len(env)? {
        let numbers = arguments.get_element(env, index)?;
        arrays.push(array(env, &numbers)?);
    }
    let (parameters, bounds) = arrays.split_at(arrays.len() - 2);
    let mut priors = Priors::new(&family, parameters)?;
    (priors.low, priors.high) = (bounds[0].clone(), bounds[1].clone());
    Ok(priors)
}

natives! {
    "rcc.Dysc", env:

    fn create(variables: i32, weights: JDoubleArray) -> Handle {
        size(variables, MAX_VARIABLES, "the number of priors")?;
        let mut batch = Batch::default();
        if !weights.is_null() {
            batch.set_weights(Array::new(input(env, &weights)?, &[weights.len(env)?])?)?;
        }
        Handle::new(batch.progress().clone(), State { batch, is_prepared: false, evidence: true })
    }

    fn add(handle: Handle, prior: JObject, copies: i32) {
        handle.lock::<State>()?.batch.add(priors(env, &prior)?, unsigned(copies, "copies")?)?;
    }

    fn clear(handle: Handle) {
        let state = &mut *handle.lock::<State>()?;
        state.is_prepared = false;
        state.batch.clear_sums();
    }

    fn add_total(handle: Handle, weights: JObject, total: f64, prior: JObject) {
        let batch = &mut handle.lock::<State>()?.batch;
        let total = match prior.is_null() {
            true => Total::Known(total.into()),
            false => Total::Uncertain(priors(env, &prior)?),
        };
        match weights.is_null() {
            true => batch.set_total(total)?,
            false => batch.add_sums(array(env, &weights)?, total)?,
        }
    }

    fn set_up(handle: Handle, method: JObject) {
        let state = &mut *handle.lock::<State>()?;
        state.batch.set_method(named(env, &method)?);
        state.batch.set_up(1)?;
        state.is_prepared = true;
    }

    fn calibrate(probabilities: JDoubleArray) -> JDoubleArray<'a> {
        let priors = rcc_dysc::calibrate(&input(env, &probabilities)?, &Options::default())?;
        to_java(env, &priors)?
    }

    fn evidence(handle: Handle, wanted: bool) {
        handle.lock::<State>()?.evidence = wanted;
    }

    fn draw_into(handle: Handle, count: i32, seed: u64, threads: i32, is_batch: bool, all: JObject) {
        let State { batch, is_prepared: true, evidence } = &*handle.lock::<State>()? else {
            return Err(Failure::new(STATE, "the sampler has no total; call prepare first"));
        };
        if !is_batch && batch.problems()?.is_some_and(|problems| problems != 1) {
            return Err(Failure::new(STATE, "the sampler holds many problems; call drawBatch"));
        }
        let count = unsigned(count, "draws")?;
        let draws = batch.draw(count, seed, unsigned(threads, "threads")?, *evidence)?;
        let mut values = draws.values.chunks(batch.variables());
        for (summary, log_weights) in draws.summaries.iter().zip(draws.log_weights.chunks(count)) {
            env.with_local_frame(8, |env| {
                let rows = JObjectArray::<JDoubleArray>::new(env, count, JDoubleArray::null())?;
                for (index, row) in values.by_ref().take(count).enumerate() {
                    let row = to_java(env, row)?;
                    rows.set_element(env, index, &row)?;
                    env.delete_local_ref(row);
                }
                let log_weights = to_java(env, log_weights)?;
                let (log_evidence, error) = summary.log_evidence.unwrap_or((f64::NAN, f64::NAN));
                let fields = [
                    JValue::Object(&rows), JValue::Object(&log_weights), summary.ess.into(),
                    log_evidence.into(), error.into(), summary.exact.into(), (seed as i64).into(),
                ];
                let signature = jni_sig!((double[][], double[], double, double, double, boolean, long));
                let own = construct(env, jni_str!("rcc/Draws"), signature, &fields)?;
                let add = jni_sig!((JObject) -> boolean);
                env.call_method(&all, jni_str!("add"), add, &[JValue::Object(&own)])?;
                Ok::<_, Failure>(())
            })?;
        }
    }
}
