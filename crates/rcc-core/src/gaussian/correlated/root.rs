//! The prior's Cholesky factor L, which takes whitened vectors to the caller's and back.

use super::Spread;
use crate::gaussian::basis::matrices::{Matrices, dot, spread_out};
use crate::gaussian::whiten::is_zero;
use crate::runtime::Runtime;
use crate::{Error, memory};

#[derive(Debug)]
pub(super) struct Root<'a> {
    /// Each element's deviation, given those before it in its vector.
    pub diagonal: Vec<f64>,
    /// There are none if the elements are independent.
    matrices: Option<Matrices<'a>>,
}

impl<'a> Root<'a> {
    /// Refuses a matrix that is no Cholesky factor.
    pub fn new(spread: Spread<'a>, size: usize, count: usize) -> Result<Self, Error> {
        let (diagonal, matrices) = match spread {
            Spread::Std(std) => (spread_out(std, "p_std", size, count)?, None),
            Spread::Root(root) => {
                let matrices = Matrices::new(root, "p_root", size, count)?;
                (diagonal(matrices, count)?, Some(matrices))
            }
        };
        match diagonal.iter().position(|&std| is_zero(std)) {
            None => Ok(Self { diagonal, matrices }),
            Some(index) => Err(Error::Element {
                array: "p_std",
                index,
                value: 0.0,
                rule: "must be positive under a correlated target",
            }),
        }
    }

    /// Replaces each vector x with L⁻¹x.
    pub fn whiten(&self, x: &mut [f64], runtime: &Runtime) -> Result<(), Error> {
        let mut room = vec![0.0; self.matrices.map_or(0, |all| all.size)];
        for (i, std) in self.diagonal.iter().enumerate() {
            if let Some(all) = &self.matrices {
                runtime.progress.check()?;
                let before = i % all.size;
                x[i] -= dot(&all.row(i, &mut room)[..before], &x[i - before..i]);
            }
            x[i] /= std;
        }
        Ok(())
    }

    /// Replaces each vector x with Lx. The format fixes the order of each sum. It starts at the
    /// diagonal, beside which a subnormal term is lost whether or not the host flushes it.
    pub fn colour(&self, x: &mut [f64], runtime: &Runtime) -> Result<(), Error> {
        let mut room = vec![0.0; self.matrices.map_or(0, |all| all.size)];
        for (i, std) in self.diagonal.iter().enumerate().rev() {
            x[i] *= std;
            if let Some(all) = &self.matrices {
                runtime.progress.check()?;
                let terms = x[i - i % all.size..i].iter().zip(all.row(i, &mut room));
                x[i] = terms.rfold(x[i], |sum, (x, entry)| sum + entry * x);
            }
        }
        Ok(())
    }
}

/// The diagonal entry of each of `count` elements.
fn diagonal(matrices: Matrices, count: usize) -> Result<Vec<f64>, Error> {
    let (size, mut room) = (matrices.size, vec![0.0; matrices.size]);
    let distinct = memory::try_collect((0..matrices.count * size).map(|element| {
        let (row, at) = (matrices.row(element, &mut room), element % size);
        let broken = |(column, &entry): (usize, &f64)| {
            let (holds, rule) = match column.cmp(&at) {
                std::cmp::Ordering::Less => (entry.abs() <= 1e150, "must be from -1e150 to 1e150"),
                std::cmp::Ordering::Equal => (
                    (1e-150..=1e150).contains(&entry),
                    "must be from 1e-150 to 1e150",
                ),
                std::cmp::Ordering::Greater => (is_zero(entry), "must be 0 above the diagonal"),
            };
            let vector = element / size;
            (!holds).then(|| {
                format!("p_root[{at}, {column}] of vector {vector} is {entry:?}, but {rule}")
            })
        };
        let text = row.iter().enumerate().find_map(broken);
        text.map_or(Ok(row[at]), |text| Err(Error::Argument(text)))
    }))?;
    Ok(memory::collect(distinct.into_iter().cycle().take(count))?)
}
