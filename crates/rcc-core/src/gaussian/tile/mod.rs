//! One tile, and the choice among the methods for it.

mod code;
mod search;

pub(crate) use code::{Body, Code, Layers, Models};
pub(super) use search::{encode, estimate};

use super::{blocks, exact, orc};
use crate::step::Context;
use crate::{Error, stages};

/// Writes the sample that [`encode`] drew.
pub(crate) fn rebuild(code: &Code, context: Context, sample: &mut [f64]) -> Result<(), Error> {
    match code {
        Code::Dither(code) => sample
            .iter_mut()
            .zip(code.values())
            .for_each(|(z, value)| *z = value),
        Code::Layered(layers) => {
            match &layers.body {
                Body::Blocks(code) => blocks::rebuild(code, context, sample)?,
                Body::Exact(_, code) => exact::rebuild(code, context, sample)?,
                Body::Trellis(_, _, code) => stages::rebuild(code, context, sample)?,
            }
            layers.complete(sample);
        }
        Code::Orc(code) => orc::rebuild(code, context.key, sample)?,
    }
    Ok(())
}

impl Layers {
    /// Turns the sample of the body into that of the tile.
    fn complete(&self, sample: &mut [f64]) {
        self.outliers.place(sample);
        if let Some(frame) = &self.frame {
            frame.leave(sample);
        }
    }
}
