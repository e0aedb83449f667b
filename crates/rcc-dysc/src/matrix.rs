//! The little linear algebra that several sums need.

use rcc_core::memory;
use rcc_core::runtime::Progress;

use crate::error::{Error, Result};

/// The most entries of one matrix: 270 MB.
const MAX_ENTRIES: usize = 1 << 25;

/// Refuses a matrix of this size for sums that are tied to each other.
pub(crate) fn check_size(sums: usize, columns: usize) -> Result<()> {
    if sums.saturating_mul(columns) <= MAX_ENTRIES {
        return Ok(());
    }
    Err(Error::LimitExceeded(format!(
        "{sums} sums that share variables need a matrix of more than {MAX_ENTRIES} entries"
    )))
}

/// The dot product, over the length of the shorter.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<8>(), b[..length].as_chunks::<8>());
    // Sums of their own let the compiler use vectors.
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum()
}

/// `sum += factor * row`, over the length of the shorter.
#[inline]
pub(crate) fn add_multiple(sum: &mut [f64], factor: f64, row: &[f64]) {
    if factor != 0.0 {
        sum.iter_mut().zip(row).for_each(|(a, b)| *a += factor * b);
    }
}

/// Solves `matrix x = right` in place, for a positive semidefinite matrix given by its upper
/// triangle. Zeros are skipped, so a hierarchy whose small sums come first takes little time.
pub(crate) fn solve(matrix: &mut [f64], right: &mut [f64], progress: &Progress) -> Result<()> {
    let size = right.len();
    let diagonal = memory::collect(matrix.iter().step_by(size + 1).copied())?;
    for pivot in 0..size {
        progress.check()?;
        let (row, below) = matrix[pivot * size..].split_at_mut(size);
        // An unknown that the others leave undetermined comes out as 0.
        if row[pivot] <= 1e-12 * diagonal[pivot] {
            row[pivot] = f64::INFINITY;
        }
        for (index, other) in (pivot + 1..).zip(below.chunks_mut(size)) {
            let factor = -row[index] / row[pivot];
            add_multiple(&mut other[index..], factor, &row[index..]);
            right[index] += factor * right[pivot];
        }
    }
    for (pivot, row) in matrix.chunks(size).enumerate().rev() {
        right[pivot] = (right[pivot] - dot(&row[pivot + 1..], &right[pivot + 1..])) / row[pivot];
    }
    Ok(())
}
