//! Shapes, and NumPy's rules for broadcasting them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use rcc_codec::MAX_ELEMENTS;

/// As in NumPy.
const MAX_AXES: usize = 64;

/// The lengths of an array's axes, within the codec's limit. The default is a scalar's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape(Vec<usize>);

impl Shape {
    /// Refuses a shape that is too large, so that no product of its lengths overflows.
    pub fn new(lengths: Vec<usize>) -> Result<Self> {
        ensure!(
            lengths.len() <= MAX_AXES,
            "a shape has at most {MAX_AXES} axes"
        );
        let span = lengths
            .iter()
            .fold(1usize, |span, &n| span.saturating_mul(n.max(1)));
        let shape = Self(lengths);
        ensure!(
            span <= MAX_ELEMENTS,
            "shape {shape} is past the limit of {MAX_ELEMENTS} elements"
        );
        Ok(shape)
    }

    pub fn lengths(&self) -> &[usize] {
        &self.0
    }

    pub fn count(&self) -> usize {
        self.0.iter().product()
    }

    /// The lengths from the last axis back, and then ones without end.
    fn trailing(&self) -> impl Iterator<Item = usize> {
        self.0.iter().rev().copied().chain(std::iter::repeat(1))
    }

    pub fn broadcasts_with(&self, other: &Self) -> bool {
        let mut pairs = self.0.iter().rev().zip(other.0.iter().rev());
        pairs.all(|(&a, &b)| a == b || a == 1 || b == 1)
    }

    /// The shape that two shapes take if they [broadcast](Self::broadcasts_with).
    pub fn broadcast(&self, other: &Self) -> Result<Self> {
        let pairs = self
            .trailing()
            .zip(other.trailing())
            .take(self.0.len().max(other.0.len()));
        let mut lengths: Vec<_> = pairs.map(|(a, b)| if a == 1 { b } else { a }).collect();
        lengths.reverse();
        Self::new(lengths)
    }

    /// The subscript, such as `[2, 0]`, of the element that broadcasting to `whole` puts at
    /// `index` in C order. A scalar has none.
    pub fn subscript(&self, whole: &Self, mut index: usize) -> String {
        let mut coordinates = vec![0; self.0.len()];
        for (axis, length) in (0..self.0.len()).rev().zip(whole.trailing()) {
            coordinates[axis] = index % self.0[axis];
            index /= length;
        }
        if coordinates.is_empty() {
            String::new()
        } else {
            format!("{coordinates:?}")
        }
    }
}

/// As a Python tuple.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lengths: Vec<_> = self.0.iter().map(usize::to_string).collect();
        let comma = if lengths.len() == 1 { "," } else { "" };
        write!(f, "({}{comma})", lengths.join(", "))
    }
}

/// From `3,4`, `3x4`, or a Python tuple or list.
impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let inner = text
            .trim()
            .trim_start_matches(['(', '['])
            .trim_end_matches([')', ']']);
        let lengths = inner
            .trim()
            .split_terminator([',', 'x'])
            .map(|length| length.trim().parse());
        Self::new(
            lengths
                .collect::<Result<_, _>>()
                .context("a shape is lengths such as 3,32,32")?,
        )
    }
}
