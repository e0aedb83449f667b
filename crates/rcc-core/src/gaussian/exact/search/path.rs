//! The search for a piece's path. Only the size rests on it.

use crate::gaussian::exact::book::{Book, Place};
use crate::gaussian::exact::rebuild::masks;
use crate::stages::codebook::Path;
use crate::stages::{Goal, SECTION_DEVIATION, round};
use crate::step::Context;
use crate::{Error, memory};

/// Gives a path of the book, from each column's component along the mean. That of an open piece must
/// fill the book.
pub(super) type Search = fn(Place, &Book, &[f32], Context) -> Result<Path, Error>;

/// For a closed piece, the first path that leaves little to the closing. Else, or if there is none, the
/// best of the longest.
pub(super) fn viterbi(
    place: Place,
    &Book {
        codebook, distance, ..
    }: &Book,
    components: &[f32],
    context: Context,
) -> Result<Path, Error> {
    let gain = SECTION_DEVIATION / (codebook.covered(1) as f64).sqrt();
    let mut values = memory::filled(0, components.len())?;
    // The search goes upwards, so for an aim below 0 it sees the components negated.
    round(components, gain.copysign(distance) as f32, &mut values);
    let masks = masks(place, components.len())?;
    let mut decisions = memory::filled(0, codebook.capacity << (codebook.state_bits - 5))?;
    let mut search = |correlations| {
        let goal = Goal {
            codebook,
            masks: &masks,
            values: &values,
            correlations,
            shortest: 0,
        };
        goal.search(context.runtime.tier, &mut decisions)
    };
    let reach = 0.8 * place.closing().sqrt();
    let near = gain * (distance.abs() - reach)..=gain * (distance.abs() + reach);
    let path = place.is_closed.then(|| search(Some(near))).flatten();
    Ok(path
        .or_else(|| search(None))
        .expect("some path is the best"))
}
