//! Steps that send a diagonal Gaussian. Each method sends one tile against the prior N(0, I).

mod basis;
mod blocks;
mod budget;
#[cfg(test)]
mod calibrate;
mod code;
pub mod correlated;
pub(crate) mod dither;
mod divergence;
mod exact;
pub(crate) mod frame;
mod group;
mod method;
pub(crate) mod orc;
pub(crate) mod outliers;
mod padding;
mod shuffle;
mod step;
pub(crate) mod tile;
pub(crate) mod tiles;
mod trellis;
mod validate;
mod weaken;
mod whiten;

use crate::Values;
pub use crate::step::Effort;
pub use divergence::kl_bits;
pub use method::Method;
#[doc(hidden)] // For the benchmarks alone.
pub use orc::kernel as orc_kernel;
pub use step::{GaussianStep, Request, estimate_bits};
pub use weaken::delivered_bits;

/// The most elements of one step.
pub const MAX_ELEMENTS: usize = 1 << 30;

/// A diagonal Gaussian.
#[derive(Clone, Copy, Debug)]
pub struct Gaussian<'a> {
    /// The means.
    pub mean: Values<'a>,
    /// The standard deviations, not the variances.
    pub std: Values<'a>,
}

impl<'a> Gaussian<'a> {
    /// From slices, arrays or vectors of `f32` or `f64`, or single numbers.
    pub fn new(mean: impl Into<Values<'a>>, std: impl Into<Values<'a>>) -> Self {
        Self {
            mean: mean.into(),
            std: std.into(),
        }
    }
}

/// A whitened target: element i is N(shift\[i\], scale\[i\]^2).
///
/// The methods rely on the limits that `validate` checks: the slices are equally long and not
/// empty, every scale lies in 1e-100..=1e100, and no shift exceeds 2^45 scales.
#[derive(Clone, Copy, Debug)]
struct Target<'a> {
    /// `(q_mean - p_mean) / p_std`.
    shift: &'a [f64],
    /// `q_std / p_std`.
    scale: &'a [f64],
}

impl<'a> Target<'a> {
    fn of([shift, scale]: &'a [Vec<f64>; 2]) -> Self {
        Self { shift, scale }
    }

    /// The shift and the scale of each element.
    fn elements(self) -> impl Iterator<Item = (f64, f64)> {
        self.shift.iter().copied().zip(self.scale.iter().copied())
    }

    /// The scale, if every element has the same, as in most diffusion models.
    fn common_scale(self) -> Option<f64> {
        let first = self.scale[0];
        self.scale
            .iter()
            .all(|&scale| scale == first)
            .then_some(first)
    }
}

/// The sum of squares, in eight running sums that a compiler can vectorise.
fn energy(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for chunk in chunks {
        for (sum, value) in sums.iter_mut().zip(chunk) {
            *sum += value * value;
        }
    }
    sums.into_iter()
        .chain(rest.iter().map(|value| value * value))
        .sum()
}
