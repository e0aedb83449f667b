//! A better prior for the trellis than N(0, I), where the target shows one.
//!
//! A frame is a function of the target, and the trellis is faithful against any prior, so a frame
//! cannot bias the sample. It helps in two cases:
//!
//! - The elements are together much wider or narrower than the prior. One deviation then saves what
//!   steering each of them would cost.
//! - The elements are all sharp. The trellis loses some 8% of every bit, while rounding a shift loses
//!   a quarter of a bit however fine the grid. So the leading bits go by rounding, and the frame is
//!   a narrow prior around the rounded shifts.

use std::ops::RangeInclusive;

use super::quantiser::Quantiser;
use super::{Effort, Target, energy};
use crate::math;

/// The prior N(centres, deviation²).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The deviation is `(1 + rung % 128 / 128) * 2^(rung / 128)`, with division rounding down.
    /// Within [`Frame::RUNGS`].
    pub rung: i32,
    /// The cell of each element's centre, or none if every centre is 0.
    pub cells: Vec<i32>,
}

impl Frame {
    /// From below the least scale up to 64, where dithering takes over.
    pub const RUNGS: RangeInclusive<i32> = -340 * 128..=6 * 128;

    /// The frames that may pay for `target`.
    pub(super) fn candidates(target: Target, effort: Effort) -> impl Iterator<Item = Self> {
        let count = target.scale.len() as f64;
        let (shifts, scales) = (energy(target.shift), energy(target.scale));

        let variance = (shifts + scales) / count;
        let saved_nats = count * (variance - 1.0 - libm::log(variance)) / 2.0;
        let rescaled = Self::uncentred(variance).filter(|_| saved_nats > 10.0);

        // The scales take a tenth of the variance. Under three bits, rounding has nothing to win.
        let narrow = Self::uncentred(10.0 * scales / count).filter(|frame| frame.rung < -3 * 128);
        // A centre may lie a few deviations from its shift, and a double must resolve the scale there.
        let resolves = |frame: &Self| {
            let least = frame.deviation() * math::pow2(-40);
            target.scale.iter().all(|&scale| scale >= least)
        };
        let centred = narrow.filter(resolves).and_then(|frame| {
            let deviation = frame.deviation();
            let cells = Quantiser::new(effort, deviation).cells(target.shift)?;
            Some(Self { cells, ..frame })
        });
        rescaled.into_iter().chain(centred)
    }

    fn uncentred(variance: f64) -> Option<Self> {
        let (mantissa, exponent) = math::split(variance.sqrt());
        let rung = 128 * exponent + (128.0 * (mantissa - 1.0) + 0.5) as i32;
        Self::RUNGS.contains(&rung).then_some(Self {
            rung,
            cells: Vec::new(),
        })
    }

    fn deviation(&self) -> f64 {
        (1.0 + f64::from(self.rung & 127) / 128.0) * math::pow2(self.rung >> 7)
    }

    fn centres(&self, effort: Effort) -> impl Iterator<Item = f64> {
        let centres = Quantiser::new(effort, self.deviation()).points(&self.cells);
        centres.chain(std::iter::repeat(0.0))
    }

    /// The root mean square of the cells, or 0 if there are none.
    pub fn spread(&self) -> f64 {
        let squares = self
            .cells
            .iter()
            .map(|&cell| f64::from(cell) * f64::from(cell));
        (squares.sum::<f64>() / self.cells.len().max(1) as f64).sqrt()
    }

    /// About how many bits the frame takes, with a normal model of its cells.
    pub(super) fn bits(&self) -> f64 {
        let header = if self.cells.is_empty() { 15.0 } else { 31.0 };
        header + self.cells.len() as f64 * libm::log2(1.0 + 4.13 * self.spread())
    }

    /// The shifts and scales of `target`, whitened by this prior.
    pub(super) fn enter(&self, target: Target, effort: Effort) -> (Vec<f64>, Vec<f64>) {
        let deviation = self.deviation();
        let elements = target.elements().zip(self.centres(effort));
        let whiten = |((shift, scale), centre)| ((shift - centre) / deviation, scale / deviation);
        elements.map(whiten).unzip()
    }

    /// Undoes [`Self::enter`] for a sample.
    pub(super) fn leave(&self, effort: Effort, sample: &mut [f64]) {
        let deviation = self.deviation();
        for (value, centre) in sample.iter_mut().zip(self.centres(effort)) {
            *value = centre + deviation * *value;
        }
    }
}
