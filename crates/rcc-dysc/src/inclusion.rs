//! Bernoulli priors under which units are drawn with given probabilities.
//!
//! Given that n are drawn, a unit's odds are its prior's, times the odds that the others add up to
//! n - 1 and not to n. Each round moves the priors' logits by what the units' logits still lack.

use rcc_core::memory;

use crate::error::{Error, Result};
use crate::numeric::ExactSum;
use crate::options::{Options, check_rounding};
use crate::routes::{circle, coin_moments};
use crate::sampler::check_variables;
use crate::tilt;

/// Every round takes off two thirds of the error or more. With many units, three rounds suffice.
const MOST_ROUNDS: usize = 200;
/// A hundredth of the error that the docs allow.
const TOLERANCE: f64 = 1e-11;

/// The probabilities of Bernoulli priors whose units, given their total, are drawn with the
/// `inclusion` probabilities, to within 1e-9. That total is the sum of those, which must be a whole
/// number up to the options' rounding. Of all ways to draw so, this one has the greatest entropy.
///
/// ```
/// let priors = rcc_dysc::calibrate(&[0.2, 0.8], &Default::default())?;
/// // The first is drawn alone with the odds 1 : 4.
/// let odds = priors[0] * (1.0 - priors[1]) / (priors[1] * (1.0 - priors[0]));
/// assert!((odds - 0.25).abs() < 1e-9);
/// # Ok::<(), rcc_dysc::Error>(())
/// ```
///
/// # Errors
/// A probability outside 0 to 1, a sum that is no whole number, no memory, or a cancel.
pub fn calibrate(inclusion: &[f64], options: &Options) -> Result<Vec<f64>> {
    check_variables(inclusion.len())?;
    let mut sum = ExactSum::default();
    for (unit, &p) in inclusion.iter().enumerate() {
        if !(0.0..=1.0).contains(&p) {
            let cause = format!("probability {unit} is {p:?}, but must be between 0 and 1");
            return Err(Error::BadArgument(cause));
        }
        sum.add(p);
    }
    let (sum, rounding) = (sum.value(), check_rounding(options.rounding)?);
    let (drawn, excess) = (sum.round(), sum - sum.round());
    if excess.abs() > 1e-9 + (16.0 * f64::EPSILON + 2.0 * rounding) * sum {
        return Err(Error::BadArgument(format!(
            "the probabilities add up to {sum:?}, but must add up to a whole number"
        )));
    }
    let is_open = |p: &f64| 0.0 < *p && *p < 1.0;
    let mut wanted = memory::collect(inclusion.iter().copied().filter(is_open))?;
    let total = drawn - inclusion.iter().filter(|&&p| p == 1.0).count() as f64;
    if total <= 0.0 || total >= wanted.len() as f64 {
        wanted.fill(f64::from(total > 0.0));
    } else {
        // The units share the excess by their variances.
        let variance: f64 = wanted.iter().map(|p| p * (1.0 - p)).sum();
        let share = (excess / variance).clamp(-0.999, 0.999);
        wanted
            .iter_mut()
            .for_each(|p| *p -= share * *p * (1.0 - *p));
        wanted = priors(&wanted, total, options)?;
    }
    let mut priors = memory::copied(inclusion)?;
    let open = priors.iter_mut().filter(|p| is_open(p));
    open.zip(wanted).for_each(|(p, prior)| *p = prior);
    Ok(priors)
}

/// The priors for probabilities that leave a choice.
fn priors(wanted: &[f64], total: f64, Options { progress, .. }: &Options) -> Result<Vec<f64>> {
    // The step that best suits the range of the eigenvalues: 2/3 for two units, and 1 for many.
    let variances = wanted.iter().map(|p| p * (1.0 - p));
    let step = 1.0 / (1.0 + variances.clone().fold(0.0, f64::max) / variances.sum::<f64>());
    let logit = |p: f64| (p / (1.0 - p)).ln().clamp(-600.0, 36.0);
    let moved = |p: f64, by: f64| 1.0 / (1.0 + (-(logit(p) + by).clamp(-600.0, 36.0)).exp());
    let mut priors = memory::collect(wanted.iter().map(|&p| moved(p, 0.0)))?;
    // For each unit, the probabilities that the others add up to n - 1 and to n, but for a factor.
    let mut others = memory::filled((0.0, 0.0), wanted.len())?;
    for _ in 0..MOST_ROUNDS {
        others.fill((1.0, 1.0));
        let variance = priors.iter().map(|p| p * (1.0 - p)).sum();
        circle(
            priors.iter().copied(),
            variance,
            total,
            |(cos, sin), (re, im)| {
                for (p, (fewer, same)) in priors.iter().zip(&mut others) {
                    // Dividing by its own factor leaves the others'.
                    let (a, b) = (1.0 - p + p * cos, p * sin);
                    let scale = 2.0 / (a * a + b * b);
                    let (re, im) = (scale * (re * a + im * b), scale * (im * a - re * b));
                    (*fewer, *same) = (*fewer + re * cos - im * sin, *same + re);
                }
                Ok(progress.check()?)
            },
        )?;
        let mut worst = 0f64;
        for ((&p, &wanted), (fewer, same)) in priors.iter().zip(wanted).zip(&mut others) {
            // Below this, they are rounding errors.
            let (one, zero) = (p * fewer.max(1e-14), (1.0 - p) * same.max(1e-14));
            worst = worst.max((one / (one + zero) - wanted).abs());
            *fewer = step * (logit(wanted) - (one / zero).ln());
        }
        if worst < TOLERANCE {
            return Ok(priors);
        }
        priors
            .iter_mut()
            .zip(&others)
            .for_each(|(p, by)| *p = moved(*p, by.0));
        // A tilt changes no unit's probability, and keeps the total typical.
        let theta = tilt::minimise(0.0, |theta| {
            let (mean, variance, _) = coin_moments(&priors, theta);
            Ok((
                if (mean - total).abs() < 0.01 {
                    0.0
                } else {
                    mean - total
                },
                variance,
            ))
        })?;
        if theta != 0.0 {
            priors.iter_mut().for_each(|p| *p = moved(*p, theta));
        }
    }
    let cause = "the probabilities lie too near 0 and 1 for 64-bit floats";
    Err(Error::LimitExceeded(cause.into()))
}
