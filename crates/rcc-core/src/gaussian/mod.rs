//! Methods that send one tile of a diagonal Gaussian target against the prior N(0, I).

pub mod orc;

pub mod dither;
pub mod faithful;
pub mod frame;
mod plan;
mod quantiser;
pub mod trellis;

/// A whitened target: element i is N(shift\[i\], scale\[i\]^2).
///
/// The methods rely on the limits that `rcc-codec` checks: the slices are equally long and not
/// empty, every scale lies in 1e-100..=1e100, and no shift exceeds 2^45 scales.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// `(q_mean - p_mean) / p_std`.
    pub shift: &'a [f64],
    /// `q_std / p_std`.
    pub scale: &'a [f64],
}

impl Target<'_> {
    /// The shift and the scale of each element.
    fn elements(self) -> impl Iterator<Item = (f64, f64)> {
        self.shift.iter().copied().zip(self.scale.iter().copied())
    }

    /// The scale, if every element has the same, as in most diffusion models.
    fn common_scale(self) -> Option<f64> {
        let first = self.scale[0];
        self.scale
            .iter()
            .all(|&scale| scale == first)
            .then_some(first)
    }
}

/// The sum of squares, in eight running sums that a compiler can vectorise.
fn energy(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for chunk in chunks {
        for (sum, value) in sums.iter_mut().zip(chunk) {
            *sum += value * value;
        }
    }
    sums.into_iter()
        .chain(rest.iter().map(|value| value * value))
        .sum()
}

/// How hard an encoder searches, from 1 to 9.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort(u32);

impl Effort {
    /// The effort of this level, if there is one.
    pub fn new(level: u32) -> Option<Self> {
        (1..=9).contains(&level).then_some(Self(level))
    }

    /// The number from 1 to 9.
    pub fn level(self) -> u32 {
        self.0
    }
}

impl Default for Effort {
    fn default() -> Self {
        Self(5)
    }
}
