//! The bytes of a tile that the faithful methods coded.

use rcc_core::gaussian::faithful::{Code, Mixed};
use rcc_core::gaussian::{Effort, dither::Code as DitherCode};
use rcc_core::random::Key;
use rcc_entropy::{AdaptiveBit, AdaptiveInteger, Error, Model, RangeDecoder, RangeEncoder};

use super::rare::Rare;
use super::{dither, frame, trellis};

#[derive(Clone, Debug)]
pub(super) struct Models {
    all_dithered: AdaptiveBit,
    has_frame: AdaptiveBit,
    outliers: Rare<AdaptiveInteger>,
    gaps: AdaptiveInteger,
    frame: frame::Models,
    trellis: trellis::Models,
    dither: dither::Models,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            all_dithered: AdaptiveBit::new(2, 0),
            has_frame: AdaptiveBit::new(7, 0),
            outliers: Rare::default(),
            gaps: AdaptiveInteger::default(),
            frame: frame::Models::default(),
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
            Code::Trellis(mixed) => {
                self.has_frame.encode(range, mixed.frame.is_some());
                if let Some(frame) = &mixed.frame {
                    self.frame.write(range, frame);
                }
                self.trellis.write(range, &mixed.trellis);
                self.write_positions(range, &mixed.outliers);
                if !mixed.outliers.is_empty() {
                    self.dither.write(range, &mixed.dither, key);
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
        let mut frame = None;
        if self.has_frame.decode(range)? {
            frame = Some(self.frame.read(range, elements)?);
        }
        let trellis = self.trellis.read(range, elements, effort)?;
        let outliers = self.read_positions(range, elements)?;
        let mut dither = DitherCode::default();
        if !outliers.is_empty() {
            dither = self.dither.read(range, outliers.len(), key)?;
        }
        Ok(Code::Trellis(Mixed {
            frame,
            trellis,
            outliers,
            dither,
        }))
    }

    fn write_positions(&mut self, range: &mut RangeEncoder, positions: &[usize]) {
        self.outliers.encode(range, positions.len() as u64);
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
        for _ in 0..self.outliers.decode(range)? {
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
