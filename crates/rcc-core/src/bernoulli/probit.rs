//! The normal quantile of a probability, kept finite.

use crate::math;

/// Probits end at ±8.2, the normal quantiles of this and of 1 less this.
const EDGE: f64 = f64::EPSILON / 2.0;

pub(super) fn probit(probability: f64) -> f64 {
    math::normal_quantile(probability.clamp(EDGE, 1.0 - EDGE))
}

/// Replaces each probability with its [`probit`].
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn into_probits(values: &mut [f64]) {
    for value in values.iter_mut() {
        *value = value.clamp(EDGE, 1.0 - EDGE);
    }
    math::normal_quantiles(values);
}
