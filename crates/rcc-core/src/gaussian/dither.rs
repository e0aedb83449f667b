//! Layered dithered quantisation: exact, and linear in time.
//!
//! N(0, σ²) is a mixture of centred uniform laws of width w = 2σ·χ(3). With w and an offset u
//! shared, the cell k = round(x / w - u) gives (k + u) w ~ N(x, σ²). The decoder does not know an
//! element's scale s, so it is told a class with σ ≤ s, and the encoder draws x from
//! N(shift, s² - σ²) on its own.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Target;
use crate::math;
use crate::random::{Key, Purpose};

/// The integers that give a sample back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// The deviations of the elements.
    pub classes: Classes,
    /// The cell k of each element.
    pub cells: Vec<i64>,
}

/// Element i is quantised with σ = `(1 + base / 16) * 2^octaves[i]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Classes {
    /// Below [`Classes::BASES`].
    pub base: u8,
    /// Each within [`Classes::OCTAVES`].
    pub octaves: Vec<i16>,
}

/// The points (k + offset) * width, for all integers k.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// w.
    pub width: f64,
    /// u, between -1/2 and 1/2.
    pub offset: f64,
}

impl Grid {
    /// The point of a cell.
    pub fn point(self, cell: i64) -> f64 {
        (cell as f64 + self.offset) * self.width
    }
}

impl Classes {
    /// How many bases there are.
    pub const BASES: u8 = 16;
    /// The octaves that cover every valid scale.
    pub const OCTAVES: RangeInclusive<i16> = -340..=340;

    /// Rounds each scale down, with the base that loses least over all of them.
    fn below(scales: &[f64]) -> Self {
        let base_of = |scale: f64| (scale.to_bits() >> 48) as u8 % Self::BASES;
        let mut counts = [0.0; Self::BASES as usize];
        for &scale in scales {
            counts[usize::from(base_of(scale))] += 1.0;
        }
        let loss = |base: u8| {
            let demoted: f64 = counts[..usize::from(base)].iter().sum();
            demoted - scales.len() as f64 * libm::log2(Self::deviation(base, 0))
        };
        let losses = (0..Self::BASES).map(|base| (loss(base), base));
        let base = losses.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |a| a.1);
        let octave = |&scale| math::split(scale).1 as i16 - i16::from(base_of(scale) < base);
        Self {
            base,
            octaves: scales.iter().map(octave).collect(),
        }
    }

    fn deviation(base: u8, octave: i16) -> f64 {
        (1.0 + f64::from(base) / 16.0) * math::pow2(octave.into())
    }

    fn deviations(&self) -> impl Iterator<Item = f64> {
        let octaves = self.octaves.iter();
        octaves.map(|&octave| Self::deviation(self.base, octave))
    }

    /// The shared grid of each element.
    pub fn grids(&self, key: Key) -> impl Iterator<Item = Grid> {
        let mut shared = key.stream(Purpose::Dither);
        self.deviations().map(move |deviation| {
            let normal = shared.normal();
            let chi_square = normal * normal + 2.0 * shared.exponential();
            Grid {
                width: 2.0 * deviation * chi_square.sqrt(),
                offset: shared.uniform() - 0.5,
            }
        })
    }
}

/// Draws a sample of `target`, and returns its code.
pub fn encode(target: Target, key: Key, sample: &mut [f64]) -> Code {
    let classes = Classes::below(target.scale);
    let mut private = key.stream(Purpose::Private);
    let layers = classes.deviations().zip(classes.grids(key));
    let elements = target.elements().zip(layers).zip(sample);
    let cells = elements.map(|(((shift, scale), (deviation, grid)), sample)| {
        let excess = (scale - deviation) * (scale + deviation);
        let centre = shift + excess.sqrt() * private.normal();
        let cell = libm::round(centre / grid.width - grid.offset) as i64;
        *sample = grid.point(cell);
        cell
    });
    Code {
        cells: cells.collect(),
        classes,
    }
}

/// The sample that [`encode`] drew.
pub fn decode(code: &Code, key: Key) -> impl Iterator<Item = f64> {
    let grids = code.classes.grids(key).zip(&code.cells);
    grids.map(|(grid, &cell)| grid.point(cell))
}

/// About how many bits [`encode`] would need, if each class has a normal model of its cells.
pub(super) fn estimate(target: Target) -> f64 {
    const HEADER_BITS: f64 = 8.0;
    const CLASS_BITS: f64 = 8.0;
    let classes = Classes::below(target.scale);
    let mut sums = BTreeMap::new();
    for ((shift, scale), &octave) in target.elements().zip(&classes.octaves) {
        let (count, energy) = sums.entry(octave).or_insert((0.0, 0.0));
        *count += 1.0;
        *energy += shift * shift + scale * scale;
    }
    let class_bits = |(octave, (count, energy)): (i16, (f64, f64))| {
        let deviation = Classes::deviation(classes.base, octave);
        let spread = (energy / count / (deviation * deviation) - 1.0).max(0.0);
        let cell = libm::log2(1.0 + 1.3 * spread.sqrt() + 2.06 * spread) / 2.0;
        let class = libm::log2(target.scale.len() as f64 / count);
        count * (cell + class) + CLASS_BITS
    };
    HEADER_BITS + sums.into_iter().map(class_bits).sum::<f64>()
}
