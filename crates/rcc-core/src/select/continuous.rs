//! Hybrid coding (section H) for any product of continuous priors.
//!
//! Each coordinate's CDF makes its prior uniform, and a [`Grid`] cuts that into M cells, each at
//! least as wide as the target's support. [`hybrid`] then draws candidates around the target alone.
//! Their density is `prod(M)` times the prior's, so the search is shorter by that factor. A search
//! ignores constant factors, so the log ratios and `log_w_min` remain those against the prior.
//!
//! ```
//! use rcc_core::distributions::{Distribution, Univariate};
//! use rcc_core::random::Key;
//! use rcc_core::select::continuous::{self, Grid};
//! use rcc_core::select::{Error, Search, Selector};
//!
//! // A KL of 113 bits.
//! let prior = Univariate::gaussian(0.0, 1.0)?;
//! let target = Univariate::truncated_gaussian(12.0, 0.001, 11.995, 12.005)?;
//! let grid = Grid::fitting(&prior, target.support())?;
//! let log_w_min = target.log_w_min(&prior);
//! let search = Search { selector: Selector::Poisson, candidates: 1000, log_w_min };
//! let (key, axes) = (Key::new(7), [(&prior, grid)]);
//! let sent = continuous::encode(search, key, &axes, &[target.support()], |batch, log_ratios| {
//!     batch.iter().zip(log_ratios).for_each(|(z, out)| *out = target.log_ratio(&prior, z));
//!     Ok::<_, Error>(())
//! })?;
//! assert!(sent.choice.exact);
//!
//! // The decoder needs the grid's code, the index and the cell.
//! let axes = [(&prior, Grid::from_code(grid.code()).unwrap())];
//! let sample = continuous::decode(key, &axes, sent.choice.index, &sent.cells)?;
//! assert!((sample[0] - 12.0).abs() <= 0.005);
//! # Ok::<_, Box<dyn std::error::Error>>(())
//! ```

use super::hybrid::{self, Hybrid};
use super::{Error, Search};
use crate::math::pow2;
use crate::random::Key;

/// The end of the line from which mass is counted. A CDF near 1 has no precision left, so far
/// targets are placed from their own end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    /// From -inf.
    Lower = 0,
    /// From +inf.
    Upper = 1,
}

/// A distribution on the line, with a CDF and its inverse.
pub trait Continuous {
    /// The mass between the tail's end and `x`: the CDF, or 1 minus it. Only encoders call this.
    fn mass(&self, tail: Tail, x: f64) -> f64;

    /// The inverse of [`Self::mass`], for a mass strictly between 0 and 1. Messages are portable if
    /// this is.
    fn quantile(&self, tail: Tail, mass: f64) -> f64;

    /// The mean and the deviation, if it is a normal distribution. A step may then be shorter.
    fn as_normal(&self) -> Option<[f64; 2]> {
        None
    }
}

/// Cuts a prior into M cells of equal mass, which are numbered from 0 at one tail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    cells: f64,
    tail: Tail,
}

impl Grid {
    /// A code keeps the exponent of M and two bits of its mantissa.
    const DROPPED_BITS: u32 = 50;
    const LARGEST_EXPONENT: i32 = 960;

    /// The paper's grid: both sides know M beforehand. It suits targets of one width, near the
    /// prior's centre. An M of 0 is taken as 1.
    pub fn shared(cells: u32) -> Self {
        let cells = cells.max(1).into();
        Self {
            cells,
            tail: Tail::Lower,
        }
    }

    /// The finest grid with a [`Self::code`] whose cells can hold `support`. It must be sent.
    pub fn fitting(prior: &(impl Continuous + ?Sized), support: [f64; 2]) -> Result<Self, Error> {
        let is_low = prior.mass(Tail::Lower, support[0]) <= prior.mass(Tail::Upper, support[1]);
        let tail = if is_low { Tail::Lower } else { Tail::Upper };
        let [near, far] = masses(prior, tail, support)?;
        let cells = (far - near).recip().max(1.0).to_bits();
        let cells = f64::from_bits(cells >> Self::DROPPED_BITS << Self::DROPPED_BITS);
        Ok(Self { cells, tail })
    }

    /// A number under 7,688 that names a [`Self::fitting`] grid.
    pub fn code(self) -> u64 {
        (self.cells.to_bits() - 1f64.to_bits()) >> Self::DROPPED_BITS << 1 | self.tail as u64
    }

    /// The grid of a code, if there is one.
    pub fn from_code(code: u64) -> Option<Self> {
        (code >> 3 <= Self::LARGEST_EXPONENT as u64).then(|| Self {
            cells: f64::from_bits((code >> 1 << Self::DROPPED_BITS) + 1f64.to_bits()),
            tail: if code & 1 == 0 {
                Tail::Lower
            } else {
                Tail::Upper
            },
        })
    }

    /// M. Every cell that is sent lies below it.
    pub fn cells(self) -> f64 {
        self.cells
    }

    /// The centre of a unit interval that holds `support` and lies inside the grid.
    fn centre(self, prior: &(impl Continuous + ?Sized), support: [f64; 2]) -> Result<f64, Error> {
        let [near, far] = masses(prior, self.tail, support)?.map(|mass| mass * self.cells);
        if far - near > 1.0 + 4.0 * f64::EPSILON * far {
            return Err(Error::WideSupport(support));
        }
        Ok(near.midpoint(far).clamp(0.5, self.cells - 0.5))
    }

    fn sample(self, prior: &(impl Continuous + ?Sized), point: f64) -> f64 {
        let mass = (point / self.cells).clamp(f64::MIN_POSITIVE, 1f64.next_down());
        prior.quantile(self.tail, mass)
    }
}

/// The masses up to the near and the far end of `support`.
fn masses(
    prior: &(impl Continuous + ?Sized),
    tail: Tail,
    support: [f64; 2],
) -> Result<[f64; 2], Error> {
    let [near, far] = [tail as usize, 1 - tail as usize].map(|end| prior.mass(tail, support[end]));
    // At least 2^16 doubles must lie between the two.
    let least = (far * pow2(-36)).max(pow2(-Grid::LARGEST_EXPONENT));
    if far - near >= least {
        Ok([near, far])
    } else {
        Err(Error::NarrowSupport(support))
    }
}

/// Chooses a sample of the target, cut to `supports`. [`decode`] gives that sample.
///
/// `axes` holds the prior and the grid of each coordinate, and `supports` its lowest and highest
/// value. `log_ratios(candidates, out)` fills `out` with ln q/p, up to a constant; `candidates`
/// holds `axes.len()` coordinates for each.
pub fn encode<P: Continuous + ?Sized, E: From<Error>>(
    search: Search,
    key: Key,
    axes: &[(&P, Grid)],
    supports: &[[f64; 2]],
    mut log_ratios: impl FnMut(&[f64], &mut [f64]) -> Result<(), E>,
) -> Result<Hybrid, E> {
    if axes.is_empty() || axes.len() != supports.len() {
        return Err(Error::Dimensions.into());
    }
    let centre = axes.iter().zip(supports);
    let centre = centre.map(|(&(prior, grid), &support)| grid.centre(prior, support));
    let centre = centre.collect::<Result<Vec<_>, _>>()?;
    hybrid::encode(search, key, &centre, |points, out| {
        let candidates = samples(axes, points);
        log_ratios(&candidates, out)?;
        for (candidate, out) in candidates.chunks(axes.len()).zip(out) {
            let mut coordinates = candidate.iter().zip(supports);
            if !coordinates.all(|(z, &[low, high])| (low..=high).contains(z)) {
                *out = f64::NEG_INFINITY;
            }
        }
        Ok(())
    })
}

/// The candidate that [`encode`] chose, bit for bit. Any index and cells give some sample.
pub fn decode<P: Continuous + ?Sized>(
    key: Key,
    axes: &[(&P, Grid)],
    index: u64,
    cells: &[i64],
) -> Result<Vec<f64>, Error> {
    if axes.len() != cells.len() {
        return Err(Error::Dimensions);
    }
    Ok(samples(axes, &hybrid::decode(key, index, cells)))
}

fn samples<P: Continuous + ?Sized>(axes: &[(&P, Grid)], points: &[f64]) -> Vec<f64> {
    let coordinates = points.iter().zip(axes.iter().cycle());
    coordinates
        .map(|(&point, &(prior, grid))| grid.sample(prior, point))
        .collect()
}
