//! A tile sent by the faithful methods: by dithering, or by a trellis with its outliers dithered.

use std::borrow::Cow;

use super::frame::Frame;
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
    /// A trellis sends most elements.
    Trellis(Mixed),
}

/// A trellis sends every element, and dithered values then replace the outliers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mixed {
    /// The prior of all that follows, if it is not N(0, I).
    pub frame: Option<Frame>,
    /// The code of the trellis.
    pub trellis: trellis::Code,
    /// Rising positions in the tile.
    pub outliers: Vec<usize>,
    /// The code of the elements there.
    pub dither: dither::Code,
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
    // Under 1/16 bit an element, dithering has too little to win to be worth a pass.
    let wins = |route: &Route| {
        route.bits() < sample.len() as f64 / 16.0 || route.bits() < dither::estimate(target)
    };
    let route = match dithering {
        Dithering::All => None,
        Dithering::Outliers => Route::cheapest(target, effort),
        Dithering::Cheaper => Route::cheapest(target, effort).filter(wins),
    };
    let mixed = route.map(|route| route.encode(key, effort, runtime, sample));
    let code = match mixed.transpose()?.flatten() {
        Some(mixed) => Code::Trellis(mixed),
        None => Code::Dither(dither::encode(target, key, sample)),
    };
    runtime.progress.advance(sample.len())?;
    Ok(code)
}

/// A plan, and the target as the trellis will see it.
struct Route<'a> {
    frame: Option<Frame>,
    shift: Cow<'a, [f64]>,
    scale: Cow<'a, [f64]>,
    plan: Plan,
}

impl<'a> Route<'a> {
    fn cheapest(target: Target<'a>, effort: Effort) -> Option<Self> {
        let direct = Self::new(None, target.shift.into(), target.scale.into(), effort);
        let framed = Frame::candidates(target, effort).filter_map(|frame| {
            let (shift, scale) = frame.enter(target, effort);
            Self::new(Some(frame), shift.into(), scale.into(), effort)
        });
        let routes = direct.into_iter().chain(framed);
        routes.min_by(|a, b| a.bits().total_cmp(&b.bits()))
    }

    fn new(
        frame: Option<Frame>,
        shift: Cow<'a, [f64]>,
        scale: Cow<'a, [f64]>,
        effort: Effort,
    ) -> Option<Self> {
        let target = Target {
            shift: &shift,
            scale: &scale,
        };
        let plan = Plan::new(target, effort)?;
        Some(Self {
            frame,
            shift,
            scale,
            plan,
        })
    }

    fn bits(&self) -> f64 {
        self.plan.bits + self.frame.as_ref().map_or(0.0, Frame::bits)
    }

    /// There is no code if a stage of the trellis is out of reach.
    fn encode(
        mut self,
        key: Key,
        effort: Effort,
        runtime: &Runtime,
        sample: &mut [f64],
    ) -> Result<Option<Mixed>, Cancelled> {
        let outliers = self.plan.outliers(&self.shift, &self.scale);
        // To the trellis an outlier looks like the prior, which costs nothing.
        let take = |values: &mut Cow<[f64]>, idle| -> Vec<f64> {
            let replace = |&i: &usize| std::mem::replace(&mut values.to_mut()[i], idle);
            outliers.iter().map(replace).collect()
        };
        let (shift, scale) = (&take(&mut self.shift, 0.0), &take(&mut self.scale, 1.0));
        let mut values = vec![0.0; outliers.len()];
        let dither = dither::encode(Target { shift, scale }, key, &mut values);

        let (shift, scale) = (&*self.shift, &*self.scale);
        let schedule = self.plan.schedule;
        let trellis = trellis::encode(
            Target { shift, scale },
            schedule,
            key,
            effort,
            runtime,
            sample,
        )?;
        let mixed = trellis.map(|trellis| Mixed {
            frame: self.frame,
            trellis,
            outliers,
            dither,
        });
        Ok(mixed.inspect(|mixed| mixed.complete(values, effort, sample)))
    }
}

impl Mixed {
    /// Turns the sample of the trellis into that of the tile.
    fn complete(&self, values: impl IntoIterator<Item = f64>, effort: Effort, sample: &mut [f64]) {
        for (value, &position) in values.into_iter().zip(&self.outliers) {
            sample[position] = value;
        }
        if let Some(frame) = &self.frame {
            frame.leave(effort, sample);
        }
    }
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
        Code::Trellis(mixed) => {
            trellis::decode(&mixed.trellis, key, effort, runtime, sample)?;
            mixed.complete(dither::decode(&mixed.dither, key), effort, sample);
        }
    }
    runtime.progress.advance(sample.len())
}
