//! The bytes of a tile that the faithful methods coded.

use rcc_core::gaussian::faithful::Code;
use rcc_core::gaussian::{Effort, dither::Code as DitherCode};
use rcc_core::random::Key;
use rcc_entropy::{AdaptiveBit, AdaptiveInteger, Error, Model, RangeDecoder, RangeEncoder};

use super::{dither, trellis};

#[derive(Debug)]
pub(super) struct Models {
    all_dithered: AdaptiveBit,
    has_outliers: AdaptiveBit,
    outliers: AdaptiveInteger,
    gaps: AdaptiveInteger,
    trellis: trellis::Models,
    dither: dither::Models,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            all_dithered: AdaptiveBit::new(2, 0),
            has_outliers: AdaptiveBit::new(2, 0),
            outliers: AdaptiveInteger::default(),
            gaps: AdaptiveInteger::default(),
            trellis: trellis::Models::default(),
            dither: dither::Models::default(),
        }
    }
}

impl Models {
    pub fn write(&mut self, range: &mut RangeEncoder, code: &Code, key: Key) {
        self.all_dithered
            .encode(range, matches!(code, Code::Dither(_)));
        match code {
            Code::Dither(dither) => self.dither.write(range, dither, key),
            Code::Trellis {
                trellis,
                outliers,
                dither,
            } => {
                self.trellis.write(range, trellis);
                self.has_outliers.encode(range, !outliers.is_empty());
                if !outliers.is_empty() {
                    self.write_positions(range, outliers);
                    self.dither.write(range, dither, key);
                }
            }
        }
    }

    pub fn read(
        &mut self,
        range: &mut RangeDecoder,
        elements: usize,
        effort: Effort,
        key: Key,
    ) -> Result<Code, Error> {
        if self.all_dithered.decode(range)? {
            return self.dither.read(range, elements, key).map(Code::Dither);
        }
        let trellis = self.trellis.read(range, elements, effort)?;
        let (mut outliers, mut dither) = (Vec::new(), DitherCode::default());
        if self.has_outliers.decode(range)? {
            outliers = self.read_positions(range, elements)?;
            dither = self.dither.read(range, outliers.len(), key)?;
        }
        Ok(Code::Trellis {
            trellis,
            outliers,
            dither,
        })
    }

    fn write_positions(&mut self, range: &mut RangeEncoder, positions: &[usize]) {
        self.outliers.encode(range, positions.len() as u64 - 1);
        let mut next = 0;
        for &position in positions {
            self.gaps.encode(range, (position - next) as u64);
            next = position + 1;
        }
    }

    fn read_positions(
        &mut self,
        range: &mut RangeDecoder,
        elements: usize,
    ) -> Result<Vec<usize>, Error> {
        let (mut positions, mut next) = (Vec::new(), 0);
        for _ in 0..=self.outliers.decode(range)? {
            let gap = self.gaps.decode(range)?;
            if gap >= (elements - next) as u64 {
                return Err(Error::Corrupt);
            }
            positions.push(next + gap as usize);
            next += gap as usize + 1;
        }
        Ok(positions)
    }
}
