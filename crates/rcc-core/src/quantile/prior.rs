//! A prior, as the values at its quantiles.
//!
//! Doubles resolve u poorly near 1, so a *place* is counted from the nearer end: it is the prior's mass
//! below a value, or minus the mass above it. Even a zero has that sign.

use super::{Function, call, refusal};
use crate::gaussian::Gaussian;
use crate::{Error, math, memory};

/// The name of a prior's function in an error.
pub(super) const QUANTILE: &str = "the prior's quantile function";

/// What both sides know of each element.
#[derive(Clone, Copy)]
pub enum Prior<'a> {
    /// A normal distribution. The sample is the same on every machine.
    Normal(Gaussian<'a>),
    /// Any other. The sample is as portable as these functions are.
    Quantiles {
        /// The value that has a given mass below it.
        lower: Function<'a>,
        /// The value that has a given mass above it. Without it, `lower` is asked at 1 less the
        /// mass, which may round to 1.
        upper: Option<Function<'a>>,
    },
}

impl Prior<'_> {
    /// Writes the value at each of the `places`, which it overwrites. A value may be infinite.
    pub(super) fn values(self, places: &mut [f64], values: &mut [f64]) -> Result<(), Error> {
        match self {
            Self::Normal(normal) => {
                normal_values(normal, places, values);
                Ok(())
            }
            Self::Quantiles { lower, upper } => match upper {
                Some(upper) if places.iter().any(|&place| rounds(place)) => {
                    both_tails([lower, upper], places, values)
                }
                _ => {
                    places.iter_mut().for_each(|place| *place = below(*place));
                    call(QUANTILE, lower, places, values)
                }
            },
        }
    }
}

/// The mass below a place that is not 0.
fn below(place: f64) -> f64 {
    place + f64::from(place < 0.0)
}

/// Whether [`below`] loses digits. Until it does, one function serves both tails.
fn rounds(place: f64) -> bool {
    (place < 0.0) & ((1.0 + place) - 1.0 != place)
}

fn both_tails(
    [lower, upper]: [Function; 2],
    places: &[f64],
    values: &mut [f64],
) -> Result<(), Error> {
    let masses = |mass: fn(f64) -> f64| memory::collect(places.iter().copied().map(mass));
    let mut above = memory::filled(0.0, places.len())?;
    call(
        QUANTILE,
        lower,
        &masses(|place| if rounds(place) { 0.5 } else { below(place) })?,
        values,
    )?;
    call(
        QUANTILE,
        upper,
        &masses(|place| if rounds(place) { -place } else { 0.5 })?,
        &mut above,
    )?;
    for ((value, above), &place) in values.iter_mut().zip(above).zip(places) {
        *value = if rounds(place) { above } else { *value };
    }
    Ok(())
}

fn normal_values(normal: Gaussian, places: &[f64], values: &mut [f64]) {
    for (value, place) in values.iter_mut().zip(places) {
        *value = place.abs();
    }
    math::normal_quantiles(values);
    with_normals(normal, values, |i, x, mean, std| {
        mean + std * (x * places[i].signum())
    });
}

/// Replaces each value x with `work(its index, x, its mean, its deviation)`.
pub(super) fn with_normals(
    normal: Gaussian,
    values: &mut [f64],
    work: impl Fn(usize, f64, f64, f64) -> f64,
) {
    const PIECE: usize = 256;
    let [mut means, mut stds] = [[0.0; PIECE]; 2];
    for (start, values) in (0..).step_by(PIECE).zip(values.chunks_mut(PIECE)) {
        normal.mean.read(start, &mut means[..values.len()]);
        normal.std.read(start, &mut stds[..values.len()]);
        for (i, value) in values.iter_mut().enumerate() {
            *value = work(start + i, *value, means[i], stds[i]);
        }
    }
}

/// A normal's mass beyond 1.645 deviations. So a normal prior is its own stand-in, however it is given.
/// A round mass could be the weight of a mixture's first bump, where rounding decides the quantile.
const TAIL: f64 = 0.049984905539121376;

/// The means and deviations of the normals that have the prior's quantiles near 5% and 95%. For most
/// priors of one bump, these are near its own.
pub(super) fn stand_in(lower: Function, elements: usize) -> Result<[Vec<f64>; 2], Error> {
    let quantiles = |mass: f64| {
        let mut values = memory::filled(0.0, elements)?;
        call(
            QUANTILE,
            lower,
            &memory::filled(mass, elements)?,
            &mut values,
        )
        .map(|()| values)
    };
    let (mut means, mut stds) = (quantiles(TAIL)?, quantiles(1.0 - TAIL)?);
    for (i, (mean, std)) in means.iter_mut().zip(&mut stds).enumerate() {
        let (low, high) = (*mean, *std);
        if low > high {
            let fault = format_args!("must rise, but is {low:?} at 5% and {high:?} at 95%");
            return Err(refusal(QUANTILE, i, fault));
        }
        (*mean, *std) = (low / 2.0 + high / 2.0, (high - low) / 3.29);
        if !(1e-100..=1e100).contains(std) {
            (*mean, *std) = (0.0, 1.0);
        }
    }
    Ok([means, stds])
}
