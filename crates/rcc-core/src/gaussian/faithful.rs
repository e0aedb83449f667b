//! A tile sent by the faithful methods: some elements dithered, and the others by a trellis.

use super::plan::Plan;
use super::{Effort, Target, dither, trellis};
use crate::random::Key;
use crate::runtime::{Cancelled, Runtime};

/// Which elements go by dithering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dithering {
    /// Every one.
    All,
    /// Those so sharp or so far out that they would burden the trellis.
    Outliers,
    /// Whichever of those two is expected to be shorter.
    Cheaper,
}

/// The integers that give a tile's sample back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    /// Every element is dithered.
    Dither(dither::Code),
    /// A trellis sends every element, and dithered values then replace those at `outliers`.
    Trellis {
        /// The code of the trellis.
        trellis: trellis::Code,
        /// Rising positions in the tile.
        outliers: Vec<usize>,
        /// The code of the elements there.
        dither: dither::Code,
    },
}

/// Draws a sample of `target`, and returns its code.
pub fn encode(
    target: Target,
    dithering: Dithering,
    key: Key,
    effort: Effort,
    runtime: &Runtime,
    sample: &mut [f64],
) -> Result<Code, Cancelled> {
    // Dithering cannot get under 1/16 bit an element, unless the trellis is next to free as well.
    let wins = |plan: &Plan| {
        plan.bits < sample.len() as f64 / 16.0 || plan.bits < dither::estimate(target)
    };
    let plan = match dithering {
        Dithering::All => None,
        Dithering::Outliers => Plan::new(target),
        Dithering::Cheaper => Plan::new(target).filter(wins),
    };
    let code = match plan {
        Some(plan) => mix(target, plan, key, effort, runtime, sample)?,
        None => None,
    };
    let code = code.unwrap_or_else(|| Code::Dither(dither::encode(target, key, sample)));
    runtime.progress.advance(sample.len())?;
    Ok(code)
}

fn mix(
    target: Target,
    plan: Plan,
    key: Key,
    effort: Effort,
    runtime: &Runtime,
    sample: &mut [f64],
) -> Result<Option<Code>, Cancelled> {
    let outliers: Vec<_> = (0..sample.len())
        .filter(|&i| plan.dithers(target.shift[i], target.scale[i]))
        .collect();

    // To the trellis an outlier looks like the prior, which costs nothing.
    let calm = |values, idle| {
        let mut values = std::borrow::Cow::<[f64]>::Borrowed(values);
        outliers.iter().for_each(|&i| values.to_mut()[i] = idle);
        values
    };
    let calmed = Target {
        shift: &calm(target.shift, 0.0),
        scale: &calm(target.scale, 1.0),
    };
    let Some(trellis) = trellis::encode(calmed, plan.schedule, key, effort, runtime, sample)?
    else {
        return Ok(None);
    };

    let gather = |values: &[f64]| outliers.iter().map(|&i| values[i]).collect::<Vec<_>>();
    let gathered = Target {
        shift: &gather(target.shift),
        scale: &gather(target.scale),
    };
    let mut values = vec![0.0; outliers.len()];
    let dither = dither::encode(gathered, key, &mut values);
    scatter(values, &outliers, sample);
    Ok(Some(Code::Trellis {
        trellis,
        outliers,
        dither,
    }))
}

/// Writes the sample that [`encode`] drew.
///
/// # Panics
/// If the code breaks the limits that its fields state.
pub fn decode(
    code: &Code,
    key: Key,
    effort: Effort,
    runtime: &Runtime,
    sample: &mut [f64],
) -> Result<(), Cancelled> {
    match code {
        Code::Dither(code) => {
            for (sample, value) in sample.iter_mut().zip(dither::decode(code, key)) {
                *sample = value;
            }
        }
        Code::Trellis {
            trellis,
            outliers,
            dither,
        } => {
            trellis::decode(trellis, key, effort, runtime, sample)?;
            scatter(dither::decode(dither, key), outliers, sample);
        }
    }
    runtime.progress.advance(sample.len())
}

fn scatter(values: impl IntoIterator<Item = f64>, positions: &[usize], sample: &mut [f64]) {
    for (value, &position) in values.into_iter().zip(positions) {
        sample[position] = value;
    }
}
