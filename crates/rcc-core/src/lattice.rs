//! A random lattice, to which rounding adds just a normal error.
//!
//! N(0, σ²) is a mixture of centred uniform laws of width w = 2σ·χ(3). With a uniform offset, the
//! error of rounding is uniform on the width, whatever is rounded.

use crate::math;

/// The points (k + offset) * width, for all integers k.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Lattice {
    /// w.
    pub width: f64,
    /// u, between -1/2 and 1/2.
    pub offset: f64,
}

impl Lattice {
    /// The lattice whose error has the given `deviation`, from three shared draws: a normal and a
    /// uniform for its χ²(3), and a uniform for its offset.
    #[inline(always)]
    pub fn new(deviation: f64, normal: f64, [for_width, for_offset]: [f64; 2]) -> Self {
        Self {
            width: 2.0 * deviation * (normal * normal - 2.0 * math::ln(for_width)).sqrt(),
            offset: for_offset - 0.5,
        }
    }

    #[inline(always)]
    pub fn point(self, cell: i64) -> f64 {
        (cell as f64 + self.offset) * self.width
    }

    /// The cell whose point is nearest to `value`.
    #[inline(always)]
    pub fn cell(self, value: f64) -> f64 {
        (value / self.width - self.offset).round()
    }
}
