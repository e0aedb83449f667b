//! Elements whose prior has no variance. Both sides know their value, so no method sees them.

use std::ops::Range;

use super::Gaussian;
use super::whiten::is_zero;
use crate::Values;
use crate::memory::{self, OutOfMemory};

/// Which elements of a tile are left to send.
pub(super) struct Live {
    pub count: usize,
    /// Their rising positions, unless they are all.
    positions: Option<Vec<usize>>,
}

impl Live {
    fn all(count: usize) -> Self {
        Self {
            count,
            positions: None,
        }
    }

    pub fn of(prior: Gaussian, part: Range<usize>) -> Result<Self, OutOfMemory> {
        match prior.std {
            Values::Scalar(std) if is_zero(std) => Ok(Self::all(0)),
            Values::Scalar(_) => Ok(Self::all(part.len())),
            Values::F32(stds) => Self::among(&stds[part], |std| std.to_bits() << 1 != 0),
            Values::F64(stds) => Self::among(&stds[part], |&std| !is_zero(std)),
        }
    }

    fn among<T>(stds: &[T], is_live: impl Fn(&T) -> bool) -> Result<Self, OutOfMemory> {
        let count = stds.iter().filter(|std| is_live(std)).count();
        let positions = (0..stds.len()).filter(|&position| is_live(&stds[position]));
        let positions = (count < stds.len())
            .then(|| memory::collect(positions))
            .transpose()?;
        Ok(Self { count, positions })
    }

    /// Drops the values of the other elements.
    pub fn squeeze(&self, values: &mut Vec<f64>) {
        for (place, &position) in self.positions.iter().flatten().enumerate() {
            values[place] = values[position];
        }
        values.truncate(self.count);
    }

    /// Moves the first values to the live elements' positions.
    pub fn spread(&self, values: &mut [f64]) {
        let positions = self.positions.as_deref().unwrap_or_default();
        for (place, &position) in positions.iter().enumerate().rev() {
            values[position] = values[place];
        }
    }
}
