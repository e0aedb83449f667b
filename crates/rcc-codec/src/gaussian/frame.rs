//! The bytes of a frame: its rung and, if it has centres, the spread of their cells and the cells.

use rcc_core::gaussian::frame::Frame;
use rcc_core::math;
use rcc_entropy::{
    AdaptiveBit, AdaptiveSigned, Bell, Error, Model, RangeDecoder, RangeEncoder, Uniform,
};

/// Eight spreads to an octave, from 1/32 cell to 2^31.
const SPREADS: u64 = 8 * 36;

fn bell(spread: u64) -> Bell {
    Bell::new(0, (8 + spread % 8) << (spread / 8 + 8))
}

#[derive(Clone, Debug, Default)]
pub(super) struct Models {
    rung: AdaptiveSigned,
    centred: AdaptiveBit,
}

impl Models {
    pub fn write(&mut self, range: &mut RangeEncoder, frame: &Frame) {
        self.rung.encode(range, frame.rung.into());
        self.centred.encode(range, !frame.cells.is_empty());
        if frame.cells.is_empty() {
            return;
        }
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
        let narrow = |value: i64| i32::try_from(value).or(Err(Error::Corrupt));
        let rung = narrow(self.rung.decode(range)?)?;
        if !Frame::RUNGS.contains(&rung) {
            return Err(Error::Corrupt);
        }
        let mut cells = Vec::new();
        if self.centred.decode(range)? {
            let mut bell = bell(Uniform::new(SPREADS).decode(range)?);
            let values = (0..elements).map(|_| narrow(bell.decode(range)?));
            cells = values.collect::<Result<_, _>>()?;
        }
        Ok(Frame { rung, cells })
    }
}
