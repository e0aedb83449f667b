//! The place for a step's sample, whatever the type of its elements.

use crate::{Error, memory};

macro_rules! samples {
    ($(#[doc = $doc:literal] $name:ident($element:ty),)*) => {
        /// The type of a sample's elements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Output {
            $(#[doc = $doc] $name,)*
        }

        /// The place for a sample. A slice, an array or a vector turns into it.
        #[derive(Debug)]
        #[non_exhaustive]
        pub enum Sample<'a> {
            $(#[doc = $doc] $name(&'a mut [$element]),)*
        }

        impl Output {
            /// Lends `work` a sample of `count` elements.
            pub(crate) fn with_room<R>(
                self,
                count: usize,
                work: impl FnOnce(Sample) -> Result<R, Error>,
            ) -> Result<R, Error> {
                match self {
                    $(Self::$name => work(Sample::$name(&mut memory::filled(Default::default(), count)?)),)*
                }
            }
        }

        impl Sample<'_> {
            pub(crate) fn count(&self) -> usize {
                match self {
                    $(Self::$name(all) => all.len(),)*
                }
            }

            /// Takes the first `count` elements off, if there are so many.
            pub(crate) fn take(&mut self, count: usize) -> Option<Self> {
                match self {
                    $(Self::$name(all) => all.split_off_mut(..count).map(Self::$name),)*
                }
            }

            pub(crate) fn lend(&mut self) -> Sample<'_> {
                match self {
                    $(Self::$name(all) => Sample::$name(all),)*
                }
            }
        }

        $(
            impl<'a> From<&'a mut [$element]> for Sample<'a> {
                fn from(all: &'a mut [$element]) -> Self {
                    Self::$name(all)
                }
            }

            impl<'a, const N: usize> From<&'a mut [$element; N]> for Sample<'a> {
                fn from(all: &'a mut [$element; N]) -> Self {
                    Self::$name(all)
                }
            }

            impl<'a> From<&'a mut Vec<$element>> for Sample<'a> {
                fn from(all: &'a mut Vec<$element>) -> Self {
                    Self::$name(all)
                }
            }

            impl<'a> TryFrom<Sample<'a>> for &'a mut [$element] {
                type Error = Error;

                fn try_from(sample: Sample<'a>) -> Result<Self, Error> {
                    let text = concat!("this step's sample must hold ", stringify!($element));
                    match sample {
                        Sample::$name(all) => Ok(all),
                        _ => Err(Error::Argument(text.into())),
                    }
                }
            }
        )*
    };
}

samples! {
    /// Real numbers, as `f64`.
    Reals(f64),
    /// Bits, as `bool`.
    Bits(bool),
    /// Symbols, as `u32`.
    Symbols(u32),
    /// Indices, as `u64`.
    Indices(u64),
}
