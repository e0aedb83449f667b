//! Hybrid coding (sections G and H) on the integer lattice.
//!
//! Coordinates are scaled so that the target fits in a unit cube around a centre c, which only the
//! encoder knows. With shared `U_n` uniform on the unit cube, candidate n is `K_n + U_n` with
//! `K_n = round(c - U_n)`: it is uniform on the cube around c. The encoder sends n and the cells
//! `K_n`, so the search pays only for the target's KL from that cube.

use super::{Choice, Error, Search};
use crate::random::{Key, Purpose, Stream};

/// What the decoder needs, and how it was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hybrid {
    /// The chosen candidate.
    pub choice: Choice,
    /// Its cell along each coordinate.
    pub cells: Vec<i64>,
}

/// Chooses a point of the unit cube around `centre`, which must be finite.
///
/// `log_ratios(points, out)` fills `out` with the target's log density, up to a constant, at each
/// point; `points` holds `centre.len()` coordinates for each. `search.log_w_min` bounds minus that
/// log density from below.
pub fn encode<E: From<Error>>(
    search: Search,
    key: Key,
    centre: &[f64],
    mut log_ratios: impl FnMut(&[f64], &mut [f64]) -> Result<(), E>,
) -> Result<Hybrid, E> {
    let mut stream = dithers(key, 1, centre.len());
    let mut points = Vec::new();
    let choice = search.run(key, |_, out| {
        points.clear();
        for _ in 0..out.len() {
            points.extend(centre.iter().map(|&centre| {
                let dither = stream.uniform();
                cell(centre, dither) as f64 + dither
            }));
        }
        log_ratios(&points, out)
    })?;
    let mut stream = dithers(key, choice.index, centre.len());
    let cells = centre.iter().map(|&centre| cell(centre, stream.uniform()));
    Ok(Hybrid {
        choice,
        cells: cells.collect(),
    })
}

/// The point that [`encode`] chose, bit for bit. Any index and cells give some point.
pub fn decode(key: Key, index: u64, cells: &[i64]) -> Vec<f64> {
    let mut stream = dithers(key, index, cells.len());
    cells
        .iter()
        .map(|&cell| cell as f64 + stream.uniform())
        .collect()
}

#[inline]
fn cell(centre: f64, dither: f64) -> i64 {
    (centre - dither).round() as i64
}

/// The `Candidates` stream at candidate `index`. Each coordinate takes one uniform draw.
fn dithers(key: Key, index: u64, dimensions: usize) -> Stream {
    let mut stream = key.stream(Purpose::Candidates);
    stream.skip(index.wrapping_sub(1).wrapping_mul(2 * dimensions as u64));
    stream
}
