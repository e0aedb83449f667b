//! The bytes of dithered elements: their classes, a spread for each class, then their cells.
//!
//! The points of a class are modelled as a centred normal. Its spread is chosen once the points are
//! known, which changes their size and not their values.

use std::collections::BTreeMap;

use rcc_core::gaussian::dither::{Classes, Code, Grid};
use rcc_core::math;
use rcc_core::random::Key;
use rcc_entropy::{
    AdaptiveInteger, AdaptiveSigned, Bell, Error, Model, RangeDecoder, RangeEncoder, Uniform,
};

/// A spread is a rung of [`math::ladder`], counted from the class's octave.
const SPREADS: std::ops::RangeInclusive<i64> = -32..=96;

#[derive(Clone, Debug, Default)]
pub(super) struct Models {
    /// The change of the highest octave from the last tile's.
    top: AdaptiveSigned,
    last_top: i16,
    /// How far an element's octave is below the highest.
    depth: AdaptiveInteger,
    /// The change of a spread from the one that [`expected_spread`] gives.
    spread: AdaptiveSigned,
}

/// A class whose points are as wide as the prior.
fn expected_spread(octave: i16) -> i64 {
    (-2 * i64::from(octave)).clamp(0, *SPREADS.end())
}

/// The model of a cell. Its point is (cell + offset) * width.
fn bell(grid: Grid, octave: i16, spread: i64) -> Bell {
    let spread = math::ladder(2 * i32::from(octave) + spread as i32);
    let spread = (spread / grid.width * 65536.0).min(math::pow2(62));
    Bell::new((-grid.offset * 65536.0) as i32, spread as u64)
}

impl Models {
    pub fn write(&mut self, range: &mut RangeEncoder, code: &Code, key: Key) {
        let Classes { base, octaves } = &code.classes;
        Uniform::new(Classes::BASES.into()).encode(range, (*base).into());
        let top = octaves.iter().copied().max().unwrap_or_default();
        self.top.encode(range, (top - self.last_top).into());
        self.last_top = top;
        for octave in octaves {
            self.depth.encode(range, (top - octave) as u64);
        }

        let grids: Vec<_> = code.classes.grids(key).collect();
        let elements = octaves.iter().zip(&grids).zip(&code.cells);
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for ((&octave, &grid), &cell) in elements.clone() {
            classes.entry(octave).or_default().push((grid, cell));
        }
        let mut spreads = BTreeMap::new();
        for (octave, points) in classes {
            let spread = fit(octave, &points);
            self.spread.encode(range, spread - expected_spread(octave));
            spreads.insert(octave, spread);
        }
        for ((&octave, &grid), &cell) in elements {
            bell(grid, octave, spreads[&octave]).encode(range, cell);
        }
    }

    pub fn read(
        &mut self,
        range: &mut RangeDecoder,
        count: usize,
        key: Key,
    ) -> Result<Code, Error> {
        let octave = |octave: i128| {
            let octave = i16::try_from(octave).ok();
            octave
                .filter(|octave| Classes::OCTAVES.contains(octave))
                .ok_or(Error::Corrupt)
        };
        let base = Uniform::new(Classes::BASES.into()).decode(range)? as u8;
        let top = octave(i128::from(self.last_top) + i128::from(self.top.decode(range)?))?;
        self.last_top = top;
        let octaves =
            (0..count).map(|_| octave(i128::from(top) - i128::from(self.depth.decode(range)?)));
        let octaves: Vec<_> = octaves.collect::<Result<_, _>>()?;

        let mut spreads = BTreeMap::new();
        spreads.extend(octaves.iter().map(|&octave| (octave, 0)));
        for (&octave, spread) in &mut spreads {
            *spread = self
                .spread
                .decode(range)?
                .saturating_add(expected_spread(octave));
            if !SPREADS.contains(spread) {
                return Err(Error::Corrupt);
            }
        }
        let classes = Classes { base, octaves };
        let elements = classes.octaves.iter().zip(classes.grids(key));
        let cells =
            elements.map(|(&octave, grid)| bell(grid, octave, spreads[&octave]).decode(range));
        Ok(Code {
            cells: cells.collect::<Result<_, _>>()?,
            classes,
        })
    }
}

/// The spread that suits the cells of a class.
///
/// A centre x lands in cell `round(x / w - u)`. That is not 0 with a probability of |x| / w if x is
/// small, and is about x / w if it is large. The mean of |cell| * w therefore estimates the mean of
/// |x|, which a few far points move less than they would a variance.
fn fit(octave: i16, points: &[(Grid, i64)]) -> i64 {
    let size = |(grid, cell): &(Grid, i64)| (*cell as f64).abs() * grid.width;
    let count = points.len() as f64;
    // Half a cell is added for the points that a longer run might have shown.
    let mean = (points.iter().map(size).sum::<f64>() / math::pow2(octave.into()) + 1.0) / count;
    let spread = libm::round(2.0 * libm::log2(1.25 * mean)) as i64;
    spread.clamp(*SPREADS.start(), *SPREADS.end())
}
