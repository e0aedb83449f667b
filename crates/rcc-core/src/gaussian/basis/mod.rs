//! The directions in which a whitened correlated target is diagonal,
//! and the drift that steers along them.

pub mod matrices;
mod search;

use crate::gaussian::trellis::Pulls;
use crate::gaussian::{Target, energy};
use crate::random::{Key, Purpose, Stream};
use crate::runtime::Runtime;
use crate::stages::{Drift, Share};
use crate::{Error, memory};
use matrices::{Matrices, add, dot};
pub(super) use search::encode;

/// Orthonormal rows. A target's scale i is its deviation along row i, counted over all vectors.
#[derive(Clone, Copy)]
pub(super) struct Basis<'a>(pub Matrices<'a>);

impl Basis<'_> {
    /// The elements of a vector.
    pub fn size(self) -> usize {
        self.0.size
    }

    /// Refuses rows that do not give a random vector back, to within what single precision keeps.
    pub fn validate(self, runtime: &Runtime) -> Result<(), Error> {
        let mut stream = Key::new(0).stream(Purpose::Encoder);
        let probe = Vec::from_iter((0..self.size()).map(|_| stream.normal()));
        let (mut room, mut error) = (probe.clone(), probe.clone());
        for vector in 0..self.0.count {
            runtime.progress.check()?;
            error.copy_from_slice(&probe);
            for at in 0..self.size() {
                let row = self.0.row(vector * self.size() + at, &mut room);
                add(-dot(row, &probe), row, &mut error);
            }
            if !(0.0..=1e-8 * energy(&probe)).contains(&energy(&error)) {
                return Err(Error::Argument(format!(
                    "the rows of q_basis are not orthonormal, for vector {vector}"
                )));
            }
        }
        Ok(())
    }

    /// Draws noise into the shifts of the tile at `start`, with one of the `variances` along each row.
    fn blur(
        self,
        start: usize,
        shifts: &mut [f64],
        variances: impl Iterator<Item = f64>,
        own: &mut Stream,
    ) {
        let (size, mut room) = (self.size(), vec![0.0; self.size()]);
        for (i, variance) in variances.enumerate().filter(|pair| pair.1 > 0.0) {
            let row = self.0.row(start + i, &mut room);
            add(
                variance.sqrt() * own.normal(),
                row,
                &mut shifts[i - i % size..],
            );
        }
    }
}

/// The trellis's pulls, each along a row of the basis and not along an element.
struct Pulled<'a> {
    basis: Basis<'a>,
    /// The tile's place in the step.
    start: usize,
    shares: &'a [Share],
    shifts: Vec<f64>,
    strengths: Vec<f64>,
}

impl<'a> Pulled<'a> {
    /// The variance that no pull can give a row is drawn into the shifts.
    pub fn new(
        target: Target,
        basis: Basis<'a>,
        start: usize,
        shares: &'a [Share],
        own: &mut Stream,
    ) -> Result<Self, Error> {
        let (mut pulls, mut shifts) = (Pulls::new(shares), memory::copied(target.shift)?);
        let pulls = memory::collect(
            target
                .scale
                .iter()
                .map(|scale| pulls.interpolate(scale * scale)),
        )?;
        basis.blur(
            start,
            &mut shifts,
            pulls.iter().map(|pull| pull.excess),
            own,
        );
        Ok(Self {
            basis,
            start,
            shares,
            shifts,
            strengths: memory::collect(pulls.iter().map(|pull| pull.strength))?,
        })
    }
}

impl Drift for Pulled<'_> {
    fn unit(&self) -> usize {
        self.basis.size()
    }

    /// y = √v (m - Σ u λ (u·e) / (1 + λ τ)) over the rows u, where e = x - m (1 - τ) is how far the sum
    /// has strayed. It is in double precision, or the wide rows of e would leak into the sharp ones.
    #[inline(always)]
    fn means(&self, stage: usize, first: usize, sums: &[f64], means: &mut [f32]) {
        let (size, root) = (self.basis.size(), self.shares[stage].variance.sqrt());
        let [mut room, mut stray, mut mean] = [(); 3].map(|()| vec![0.0; size]);
        for (first, (sums, means)) in (first..)
            .step_by(size)
            .zip(sums.chunks(size).zip(means.chunks_mut(size)))
        {
            mean.copy_from_slice(&self.shifts[first..][..size]);
            // Nothing has strayed before the first stage.
            if let Some(&Share { rest, .. }) = self.shares[..stage].last() {
                for ((stray, sum), shift) in stray.iter_mut().zip(sums).zip(&mean) {
                    *stray = (sum - shift) + shift * rest;
                }
                for (i, strength) in (first..).zip(&self.strengths[first..][..size]) {
                    let row = self.basis.0.row(self.start + i, &mut room);
                    add(
                        -strength * dot(row, &stray) / (1.0 + strength * rest),
                        row,
                        &mut mean,
                    );
                }
            }
            for (out, mean) in means.iter_mut().zip(&mean) {
                *out = (root * mean) as f32;
            }
        }
    }
}
