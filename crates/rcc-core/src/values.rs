//! The caller's arrays and options.

use crate::Error;

/// A borrowed array of either precision, or one value for every element.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Values<'a> {
    /// The same value everywhere.
    Scalar(f64),
    /// Single precision.
    F32(&'a [f32]),
    /// Double precision.
    F64(&'a [f64]),
}

impl Values<'_> {
    /// The number of elements, which a scalar does not have.
    pub fn length(self) -> Option<usize> {
        match self {
            Self::Scalar(_) => None,
            Self::F32(values) => Some(values.len()),
            Self::F64(values) => Some(values.len()),
        }
    }

    /// Refuses an array that does not have `expected` elements.
    pub(crate) fn check_length(self, array: &'static str, expected: usize) -> Result<(), Error> {
        match self.length() {
            Some(length) if length != expected => Err(Error::Length {
                array,
                length,
                expected,
            }),
            _ => Ok(()),
        }
    }

    /// One item's part of an array that serves `items` items of `count` elements. The array may
    /// also hold a single part for all.
    #[doc(hidden)]
    pub fn of_item(
        self,
        array: &'static str,
        item: usize,
        [items, count]: [usize; 2],
    ) -> Result<Self, Error> {
        if self.length() == Some(count) {
            return Ok(self);
        }
        self.check_length(array, items.saturating_mul(count))?;
        Ok(match self {
            Self::Scalar(_) => self,
            Self::F32(values) => Self::F32(&values[item * count..][..count]),
            Self::F64(values) => Self::F64(&values[item * count..][..count]),
        })
    }

    /// The elements from `start` on.
    pub(crate) fn after(self, start: usize) -> Self {
        match self {
            Self::Scalar(_) => self,
            Self::F32(values) => Self::F32(&values[start..]),
            Self::F64(values) => Self::F64(&values[start..]),
        }
    }

    /// Fills `out` with the elements from `start` on.
    #[doc(hidden)]
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn read(self, start: usize, out: &mut [f64]) {
        match self {
            Self::Scalar(value) => out.fill(value),
            Self::F64(values) => out.copy_from_slice(&values[start..][..out.len()]),
            Self::F32(values) => widen(&values[start..][..out.len()], out),
        }
    }
}

/// `f64::from`, but right for subnormals even in a host that has the CPU flush them to zero.
#[inline(always)]
fn widen(values: &[f32], out: &mut [f64]) {
    const UNIT: f64 = f32::MIN_POSITIVE as f64 / (1 << 23) as f64;
    // A subnormal's magnitude is under 2^23. Taking 1 from it puts zero out of the way.
    let rank = |value: f32| (value.to_bits() & 0x7fff_ffff).wrapping_sub(1);
    let mut least = u32::MAX;
    for (out, &value) in out.iter_mut().zip(values) {
        *out = value.into();
        least = least.min(rank(value));
    }
    if least < 1 << 23 {
        for (out, &value) in out.iter_mut().zip(values) {
            if rank(value) < 1 << 23 {
                *out = (f64::from(rank(value) + 1) * UNIT).copysign(*out);
            }
        }
    }
}

impl From<f64> for Values<'_> {
    fn from(value: f64) -> Self {
        Self::Scalar(value)
    }
}

/// Defines methods that each give `self` with one field changed, for options that may gain fields.
#[doc(hidden)]
#[macro_export]
macro_rules! setters {
    ($($name:ident($field:ident: $type:ty),)*) => {$(
        #[doc = concat!("These options with another [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $name(self, $field: $type) -> Self {
            Self { $field, ..self }
        }
    )*};
}

macro_rules! from_arrays {
    ($float:ty, $variant:ident) => {
        impl<'a> From<&'a [$float]> for Values<'a> {
            fn from(values: &'a [$float]) -> Self {
                Self::$variant(values)
            }
        }

        impl<'a, const N: usize> From<&'a [$float; N]> for Values<'a> {
            fn from(values: &'a [$float; N]) -> Self {
                Self::$variant(values)
            }
        }

        impl<'a> From<&'a Vec<$float>> for Values<'a> {
            fn from(values: &'a Vec<$float>) -> Self {
                Self::$variant(values)
            }
        }
    };
}

from_arrays!(f32, F32);
from_arrays!(f64, F64);

#[cfg(test)]
mod tests {
    #[test]
    fn widening_is_exact() {
        for value in [
            0.0,
            -0.0,
            1e-45,
            -3e-41,
            f32::MIN_POSITIVE,
            0.1,
            f32::INFINITY,
        ] {
            let mut wide = [9.0];
            super::widen(&[value], &mut wide);
            assert_eq!(wide[0].to_bits(), f64::from(value).to_bits());
        }
    }
}
