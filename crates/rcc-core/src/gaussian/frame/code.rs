//! The bytes of a frame: its deviation and, if it has centres, their quantiser and their cells.

use std::ops::RangeInclusive;

use rcc_entropy::{AdaptiveBit, AdaptiveSigned, Bell, Model, RangeDecoder, RangeEncoder, Uniform};

use crate::{Error, math, memory};

/// From below the least scale up to 64, where dithering takes over.
pub(super) const DEVIATION_CODES: RangeInclusive<i32> = -340 * 128..=6 * 128;

/// The prior N(centres, deviation²).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    /// The deviation is `(1 + deviation_code % 128 / 128) * 2^(deviation_code / 128)`, with division rounding down.
    pub(super) deviation_code: i32,
    /// The quantiser of the centres, from 0 to 4. Each has four times the states of the last.
    pub(super) grade: u64,
    /// The cell of each element's centre, or none if every centre is 0.
    pub(super) cells: Vec<i32>,
}

pub(super) const GRADES: u64 = 5;
/// Eight spreads to an octave, from 1/32 cell to 2^31.
const SPREADS: u64 = 8 * 36;

fn bell(spread: u64) -> Bell {
    Bell::new(0, (8 + spread % 8) << (spread / 8 + 8))
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Models {
    deviation_code: AdaptiveSigned,
    centred: AdaptiveBit,
}

impl Models {
    pub fn write(&mut self, range: &mut RangeEncoder, frame: &Frame) {
        self.deviation_code
            .encode(range, frame.deviation_code.into());
        self.centred.encode(range, !frame.cells.is_empty());
        if frame.cells.is_empty() {
            return;
        }
        Uniform::new(GRADES).encode(range, frame.grade);
        let (mantissa, exponent) = math::split((32.0 * frame.spread()).max(1.0));
        let spread = (8.0 * (f64::from(exponent) + mantissa - 1.0) + 0.5) as u64;
        let spread = spread.min(SPREADS - 1);
        Uniform::new(SPREADS).encode(range, spread);
        let mut bell = bell(spread);
        for &cell in &frame.cells {
            bell.encode(range, cell.into());
        }
    }

    pub fn read(&mut self, range: &mut RangeDecoder, elements: usize) -> Result<Frame, Error> {
        self.read_with(range, elements, |range| Uniform::new(GRADES).decode(range))
    }

    pub fn read_with(
        &mut self,
        range: &mut RangeDecoder,
        elements: usize,
        read_grade: impl FnOnce(&mut RangeDecoder) -> Result<u64, rcc_entropy::Error>,
    ) -> Result<Frame, Error> {
        let narrow = |value: i64| i32::try_from(value).or(Err(Error::CORRUPT));
        let deviation_code = narrow(self.deviation_code.decode(range)?)?;
        Error::unless(DEVIATION_CODES.contains(&deviation_code))?;
        let (mut grade, mut cells) = (0, Vec::new());
        if self.centred.decode(range)? {
            grade = read_grade(range)?;
            let mut bell = bell(Uniform::new(SPREADS).decode(range)?);
            let values = (0..elements).map(|_| narrow(bell.decode(range)?));
            cells = memory::try_collect(values)?;
        }
        Ok(Frame {
            deviation_code,
            grade,
            cells,
        })
    }
}
