//! Correlated normals, as a matrix times independent ones.

use rcc_core::memory;
use rcc_core::runtime::Progress;

use crate::error::{Error, Result};
use crate::matrix::dot;

/// Neighbouring variables that are their means plus `rows` times standard normals.
pub(crate) struct Correlated {
    /// The index of the first variable.
    pub first: usize,
    /// Each without the zeros at its end.
    pub rows: Vec<Vec<f64>>,
    /// For a singular covariance, the share of a deviation that may be mere rounding. Otherwise 0.
    pub noise: f64,
}

impl Correlated {
    /// Cholesky's factor of the covariance with these rows. It takes the variable with the greatest
    /// share of its variance left, which makes it stable for a singular matrix too.
    pub fn new<'a>(
        (first, count): (usize, usize),
        covariance: impl Fn(usize) -> &'a [f64],
        rounding: f64,
        progress: &Progress,
    ) -> Result<Self> {
        let negligible = (4.0 * rounding).clamp(4.0 * (count as f64 + 8.0) * f64::EPSILON, 1e-6);
        let tolerance = (100.0 * negligible).max(1e-6);
        let stds = memory::collect((0..count).map(|i| covariance(i)[i].sqrt()))?;
        let refusal = |i: usize, j: usize, rule: &str| {
            let value = covariance(i)[j];
            let cause = format!("covariance[{i}, {j}] is {value:?}, but {rule}");
            Err(Error::BadArgument(cause))
        };
        for (i, &std) in stds.iter().enumerate() {
            progress.check()?;
            if !(std == 0.0 || (1e-100..=1e100).contains(&std)) {
                return refusal(i, i, "must be 0, or between 1e-200 and 1e200");
            }
            for (j, value) in covariance(i)[..i].iter().enumerate() {
                let gap = (value - covariance(j)[i]).abs();
                if gap.is_nan() || gap > tolerance * std * stds[j] {
                    return refusal(i, j, "the matrix must be finite and symmetric");
                }
            }
        }
        let mut rows = memory::filled(Vec::new(), count)?;
        // The variables that are not yet taken, each with the share of its variance that is left.
        let left = stds.iter().map(|&std| f64::from(std > 0.0));
        let mut left = memory::collect(left.enumerate())?;
        while let Some(best) = (0..left.len()).max_by(|&a, &b| left[a].1.total_cmp(&left[b].1))
            && left[best].1 > negligible
        {
            progress.check()?;
            let (pivot, share) = left.swap_remove(best);
            let own = stds[pivot] * share.sqrt();
            for (i, share) in left.iter_mut().filter(|pair| stds[pair.0] > 0.0) {
                let entry = (covariance(pivot)[*i] - dot(&rows[*i], &rows[pivot])) / own;
                memory::push(&mut rows[*i], entry)?;
                *share -= (entry / stds[*i]).powi(2);
            }
            memory::push(&mut rows[pivot], own)?;
        }
        for &(i, _) in &left {
            progress.check()?;
            for j in 0..count {
                let gap = (covariance(i)[j] - dot(&rows[i], &rows[j])).abs();
                if gap.is_nan() || gap > tolerance * stds[i] * stds[j] {
                    let cause = "covariance is not positive semidefinite";
                    return Err(Error::BadArgument(cause.into()));
                }
            }
        }
        let noise = if left.is_empty() {
            0.0
        } else {
            negligible.sqrt()
        };
        Ok(Self { first, rows, noise })
    }
}
