//! A block's shared matrix of standard normals, with a row for each element.
//!
//! It is never stored. Each product draws it again, a short run of one row at a time.

use super::normal::{direction, radius};
use crate::random::{Hashed, Key, Purpose};
use crate::runtime::Runtime;
use crate::simd::dispatch;
use crate::{Error, memory};

/// The columns that are drawn together. Each of the first half makes a pair with one of the second.
pub(super) const RUN: usize = 128;
/// About the entries that a thread takes at a time.
const TASK: usize = 1 << 19;

/// Values for a run of columns.
pub(super) type Run = [f32; RUN];

pub(super) struct Matrix<'a> {
    rows: Vec<Hashed>,
    runtime: &'a Runtime,
}

impl<'a> Matrix<'a> {
    pub fn new(key: Key, rows: usize, runtime: &'a Runtime) -> Result<Self, Error> {
        let mut stream = key.stream(Purpose::Rotation);
        let rows = memory::collect((0..rows).map(|_| Hashed::new(&mut stream)))?;
        Ok(Self { rows, runtime })
    }

    /// Gᵀu: the component of each column along `unit`.
    pub fn project(&self, unit: &[f64], columns: usize) -> Result<Vec<Run>, Error> {
        let mut sums = memory::filled([0.0; RUN], columns.div_ceil(RUN))?;
        let runs = TASK.div_ceil(RUN * self.rows.len());
        let tasks = sums.chunks_mut(runs).zip((0..).step_by(runs));
        self.runtime.try_map(tasks, |(sums, first)| {
            dispatch!(self.runtime.tier, project(&self.rows, unit, first, sums));
            Ok::<_, Error>(self.runtime.progress.check()?)
        })?;
        Ok(sums)
    }

    /// Gc: the sum of the columns, each times its weight.
    pub fn combine(&self, weights: &[Run], sample: &mut [f64]) -> Result<(), Error> {
        let rows = TASK.div_ceil(RUN * weights.len());
        let tasks = sample.chunks_mut(rows).zip(self.rows.chunks(rows));
        self.runtime.try_map(tasks, |(sample, rows)| {
            dispatch!(self.runtime.tier, combine(rows, weights, sample));
            Ok::<_, Error>(self.runtime.progress.check()?)
        })?;
        Ok(())
    }
}

/// Run `number` of a row. Three short loops keep more of a CPU busy than one long one.
#[inline(always)]
fn draw(row: Hashed, number: usize, run: &mut Run) {
    let first = number.wrapping_mul(RUN) as u32;
    for (column, value) in run.iter_mut().enumerate() {
        *value = f32::from_bits(row.word(first.wrapping_add(column as u32)));
    }
    let (left, right) = run.split_at_mut(RUN / 2);
    for value in left.iter_mut() {
        *value = radius(value.to_bits());
    }
    for (left, right) in left.iter_mut().zip(right) {
        let [x, y] = direction(right.to_bits());
        (*left, *right) = (*left * x, *left * y);
    }
}

#[inline(always)]
fn project(rows: &[Hashed], unit: &[f64], first: usize, sums: &mut [Run]) {
    let mut run = [0.0; RUN];
    for (number, sums) in (first..).zip(sums) {
        for (&row, &weight) in rows.iter().zip(unit) {
            draw(row, number, &mut run);
            for (sum, entry) in sums.iter_mut().zip(&run) {
                *sum += weight as f32 * entry;
            }
        }
    }
}

#[inline(always)]
fn combine(rows: &[Hashed], weights: &[Run], sample: &mut [f64]) {
    let mut run = [0.0; RUN];
    for (&row, value) in rows.iter().zip(sample) {
        let mut sums = [0.0; RUN];
        for (number, weights) in weights.iter().enumerate() {
            draw(row, number, &mut run);
            for (sum, (weight, entry)) in sums.iter_mut().zip(weights.iter().zip(&run)) {
                *sum += weight * entry;
            }
        }
        *value = total(&mut sums).into();
    }
}

/// Adds the upper half to the lower, until one value is left.
#[inline(always)]
fn total(sums: &mut Run) -> f32 {
    for half in [64, 32, 16, 8, 4, 2, 1] {
        for i in 0..half {
            sums[i] += sums[i + half];
        }
    }
    sums[0]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Tier;

    const ROWS: usize = 1500;
    const COLUMNS: usize = 4 * RUN;

    /// The reference: one entry at a time.
    fn entry(row: Hashed, column: usize) -> f32 {
        let (left, side) = ((column & !(RUN / 2)) as u32, column % RUN / (RUN / 2));
        radius(row.word(left)) * direction(row.word(left + RUN as u32 / 2))[side]
    }

    #[test]
    fn every_tier_and_any_threads_give_the_bits_of_the_reference() {
        let key = Key::new(3);
        let mut stream = key.stream(Purpose::Encoder);
        let unit = [(); ROWS].map(|()| stream.normal());
        let weights = [(); COLUMNS].map(|()| stream.normal() as f32);
        let rows = Matrix::new(key, ROWS, &Runtime::new(1)).unwrap().rows;
        let column = |column| {
            let terms = rows.iter().zip(unit);
            terms.fold(0.0, |sum, (&row, u)| sum + u as f32 * entry(row, column))
        };
        let row = |&row: &Hashed| {
            let mut sums = [0.0; RUN];
            (0..COLUMNS).for_each(|c| sums[c % RUN] += weights[c] * entry(row, c));
            f64::from(total(&mut sums))
        };
        let projected = Vec::from_iter((0..COLUMNS).map(column));
        let combined = Vec::from_iter(rows.iter().map(row));
        for (tier, threads) in Tier::available()
            .into_iter()
            .zip([2, 1].into_iter().cycle())
        {
            println!("tier {}", tier.name());
            let mut runtime = Runtime::new(threads);
            runtime.tier = tier;
            let (matrix, mut sample) = (Matrix::new(key, ROWS, &runtime).unwrap(), [0.0; ROWS]);
            assert!(matrix.project(&unit, COLUMNS).unwrap().as_flattened() == projected);
            matrix.combine(weights.as_chunks().0, &mut sample).unwrap();
            assert!(sample[..] == combined);
        }
    }
}
