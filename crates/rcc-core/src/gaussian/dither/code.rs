//! The bytes of dithered elements: their classes, a spread for each class, then their cells.
//!
//! The points of a class are modelled as a centred normal.

use std::ops::RangeInclusive;

use rcc_entropy::{
    AdaptiveBit, AdaptiveInteger, AdaptiveSigned, Bell, Model, RangeDecoder, RangeEncoder, Uniform,
};

use super::classes::{BASES, Classes, FINE_BITS};
use crate::lattice::Lattice;
use crate::step::Context;
use crate::{Error, math, memory};

/// A spread counts [half octaves](math::half_octaves) from the class's octave.
pub(super) const SPREADS: RangeInclusive<i64> = -32..=96;
/// The octaves that cover every valid scale.
const OCTAVES: RangeInclusive<i64> = -340..=340;

/// What gives the values back.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Code {
    pub(super) classes: Classes,
    /// The spread of each depth that has elements.
    pub(super) spreads: Vec<Option<i64>>,
    pub(super) lattices: Vec<Lattice>,
    /// The cell k of each element.
    pub(super) cells: Vec<i64>,
}

impl Code {
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.lattices
            .iter()
            .zip(&self.cells)
            .map(|(lattice, &cell)| lattice.point(cell))
    }
}

impl Classes {
    /// The spread of a class whose points are as wide as the prior.
    fn expected_spread(&self, depth: usize) -> i64 {
        (2 * (depth as i64 - i64::from(self.top))).clamp(0, *SPREADS.end())
    }

    /// The model of each element's cell.
    fn bells(&self, spreads: &[Option<i64>], lattices: &[Lattice]) -> impl Iterator<Item = Bell> {
        self.octaves.iter().zip(lattices).map(|(&octave, lattice)| {
            let spread = spreads[self.depth(octave)].unwrap_or_default();
            let spread = math::half_octaves(2 * i32::from(octave) + spread as i32);
            let spread = (spread / lattice.width * 65536.0).min(math::pow2(62));
            Bell::new((-lattice.offset * 65536.0) as i32, spread as i64 as u64)
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Models {
    is_fine: AdaptiveBit,
    /// The change of the highest octave from the last tile's.
    top: AdaptiveSigned,
    last_top: i16,
    depth: AdaptiveInteger,
    /// The change of a spread from the expected one.
    spread: AdaptiveSigned,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            is_fine: AdaptiveBit::new(7, 0),
            top: AdaptiveSigned::default(),
            last_top: 0,
            depth: AdaptiveInteger::default(),
            spread: AdaptiveSigned::default(),
        }
    }
}

pub(crate) fn read_coarse_base(range: &mut RangeDecoder) -> Result<u64, Error> {
    Ok(Uniform::new(BASES).decode(range)? << FINE_BITS)
}

impl Models {
    pub fn write(&mut self, range: &mut RangeEncoder, code: &Code) {
        let classes = &code.classes;
        let fine = classes.base % (1 << FINE_BITS);
        Uniform::new(BASES).encode(range, classes.base >> FINE_BITS);
        self.is_fine.encode(range, fine != 0);
        if fine != 0 {
            Uniform::bits(FINE_BITS).encode(range, fine);
        }
        self.top.encode(range, (classes.top - self.last_top).into());
        self.last_top = classes.top;
        for &octave in &classes.octaves {
            self.depth.encode(range, classes.depth(octave) as u64);
        }
        for (depth, spread) in code.spreads.iter().enumerate().rev() {
            if let Some(spread) = spread {
                self.spread
                    .encode(range, spread - classes.expected_spread(depth));
            }
        }
        // Models that are made ahead of the coder overlap their divisions.
        let mut bells = classes.bells(&code.spreads, &code.lattices);
        let mut ahead = [Bell::new(0, 0); 64];
        for cells in code.cells.chunks(ahead.len()) {
            for (place, bell) in ahead.iter_mut().zip(&mut bells) {
                *place = bell;
            }
            for (bell, &cell) in ahead.iter_mut().zip(cells) {
                bell.encode(range, cell);
            }
        }
    }

    pub fn read(
        &mut self,
        range: &mut RangeDecoder,
        count: usize,
        context: Context,
    ) -> Result<Code, Error> {
        let mut base = read_coarse_base(range)?;
        if self.is_fine.decode(range)? {
            base += Uniform::bits(FINE_BITS).decode(range)?;
        }
        self.read_with(base, range, count, context)
    }

    /// Reads all that follows the base.
    pub fn read_with(
        &mut self,
        base: u64,
        range: &mut RangeDecoder,
        count: usize,
        context: Context,
    ) -> Result<Code, Error> {
        let octave = |octave: i64| Error::unless(OCTAVES.contains(&octave)).map(|()| octave as i16);
        let top = octave(self.top.decode(range)?.saturating_add(self.last_top.into()))?;
        self.last_top = top;
        let octaves = (0..count)
            .map(|_| octave(i64::from(top).saturating_sub_unsigned(self.depth.decode(range)?)));
        let classes = Classes {
            base,
            top,
            octaves: memory::try_collect(octaves)?,
        };

        let mut spreads = vec![None; classes.depths()];
        for &octave in &classes.octaves {
            spreads[classes.depth(octave)] = Some(0);
        }
        for (depth, spread) in spreads.iter_mut().enumerate().rev() {
            if let Some(spread) = spread {
                *spread = self
                    .spread
                    .decode(range)?
                    .saturating_add(classes.expected_spread(depth));
                Error::unless(SPREADS.contains(spread))?;
            }
        }
        let lattices = classes.lattices(context)?;
        let cells = classes
            .bells(&spreads, &lattices)
            .map(|mut bell| Ok::<_, Error>(bell.decode(range)?));
        let cells = memory::try_collect(cells)?;
        Ok(Code {
            classes,
            spreads,
            lattices,
            cells,
        })
    }
}
