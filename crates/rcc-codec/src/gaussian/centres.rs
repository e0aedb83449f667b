//! The bytes of coarse centres: their rung, the spread of their cells, then the cells.

use rcc_core::gaussian::centres::{Code, RUNGS};
use rcc_core::math;
use rcc_entropy::{AdaptiveInteger, Bell, Error, Model, RangeDecoder, RangeEncoder, Uniform};

/// Spread i is `(8 + i % 8) * 2^(i / 8 + 8)` in units of 2^-16 cell: from 1/32 cell to 2^31.
const SPREADS: u64 = 8 * 36;

fn bell(spread: u64) -> Bell {
    Bell::new(0, (8 + spread % 8) << (spread / 8 + 8))
}

#[derive(Debug, Default)]
pub(super) struct Models {
    /// How far a rung is below the highest.
    depth: AdaptiveInteger,
}

impl Models {
    pub fn write(&mut self, range: &mut RangeEncoder, code: &Code) {
        self.depth.encode(range, (RUNGS.end() - code.rung) as u64);
        let (mantissa, exponent) = math::split((32.0 * code.spread()).max(1.0));
        let spread = (8.0 * (f64::from(exponent) + mantissa - 1.0) + 0.5) as u64;
        let spread = spread.min(SPREADS - 1);
        Uniform::new(SPREADS).encode(range, spread);
        let mut bell = bell(spread);
        for &cell in &code.cells {
            bell.encode(range, cell.into());
        }
    }

    pub fn read(&mut self, range: &mut RangeDecoder, elements: usize) -> Result<Code, Error> {
        let depth = self.depth.decode(range)?;
        if depth > (RUNGS.end() - RUNGS.start()) as u64 {
            return Err(Error::Corrupt);
        }
        let mut bell = bell(Uniform::new(SPREADS).decode(range)?);
        let cells = (0..elements).map(|_| bell.decode(range)?.try_into().or(Err(Error::Corrupt)));
        Ok(Code {
            rung: RUNGS.end() - depth as i32,
            cells: cells.collect::<Result<_, _>>()?,
        })
    }
}
