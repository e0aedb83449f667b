//! The caller's arrays for a step of vectors, and the little linear algebra that they need.

use crate::{Error, Values, memory};

/// A square matrix for each vector of a step, or one for all, row by row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrices<'a> {
    values: Values<'a>,
    /// The elements of a vector.
    pub size: usize,
    /// How many matrices there are.
    pub count: usize,
}

impl<'a> Matrices<'a> {
    /// Those of the array `name`, for a step of so many `elements`.
    pub fn new(
        values: Values<'a>,
        name: &'static str,
        size: usize,
        elements: usize,
    ) -> Result<Self, Error> {
        let is_shared = values.length().is_none_or(|length| length == size * size);
        if !is_shared {
            values.check_length(name, elements.saturating_mul(size))?;
        }
        let count = if is_shared { 1 } else { elements / size };
        Ok(Self {
            values,
            size,
            count,
        })
    }

    /// The row that belongs to one element of the step. It may be put in `room`.
    #[inline(always)]
    pub fn row<'b>(&'b self, element: usize, room: &'b mut [f64]) -> &'b [f64] {
        let start = element % (self.count * self.size) * self.size;
        if let Values::F64(all) = self.values {
            return &all[start..][..self.size];
        }
        self.values.read(start, room);
        room
    }
}

/// A value for each of `count` elements, from an array that may hold one vector's for all.
pub(crate) fn spread_out(
    values: Values,
    name: &'static str,
    size: usize,
    count: usize,
) -> Result<Vec<f64>, Error> {
    let mut all = memory::filled(0.0, count)?;
    for (vector, part) in all.chunks_mut(size).enumerate() {
        values
            .of_item(name, vector, [count / size, size])?
            .read(0, part);
    }
    Ok(all)
}

/// Adds `factor` times `terms` to `sums`.
#[inline(always)]
pub(crate) fn add(factor: f64, terms: &[f64], sums: &mut [f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

/// The inner product, in running sums that every tier adds up alike.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum()
}
