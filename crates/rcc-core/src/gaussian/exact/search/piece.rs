//! One piece: part 1 of the proof. Of the shared vectors it looks only at their components along the mean.

use super::path::Search;
use crate::gaussian::energy;
use crate::gaussian::exact::book::{Book, Place};
use crate::gaussian::exact::code::{Codeword, Piece};
use crate::gaussian::exact::matrix::Matrix;
use crate::gaussian::exact::rebuild::{candidates, close, closing, spell};
use crate::random::{Purpose, Stream};
use crate::step::Context;
use crate::{Error, memory};

/// Writes a sample to `values`, and replaces `means` with what that falls short of a draw from
/// N(`means`, I). That is nothing for a closed piece, which may also do without a `search`.
pub(super) fn send(
    place: Place,
    search: Option<Search>,
    context: Context,
    means: &mut [f64],
    values: &mut [f64],
) -> Result<Piece, Error> {
    let norm = normalise(means);
    let (unit, mut own) = (&*means, place.key.stream(Purpose::Acceptance));
    let closing = closing(place, search.is_some());
    let (codeword, miss) = match search {
        None => (None, norm + (1.0 - closing / 2.0).sqrt() * own.normal()),
        Some(search) => {
            let lattice = place.lattice();
            let cell = lattice.cell(norm) as i64;
            let book = Book::new(place, lattice.point(cell), context.effort);
            let matrix = Matrix::new(place.key, unit.len(), context.runtime)?;
            let components = matrix.project(unit, book.codebook.size)?;
            let path = search(place, &book, components.as_flattened(), context)?;
            let codeword = Codeword {
                lattice,
                cell,
                book,
                path,
            };
            spell(&codeword, place, &matrix, values)?;
            let along: f64 = unit.iter().zip(&*values).map(|(u, value)| u * value).sum();
            (
                Some(codeword),
                lattice.point(cell) - (1.0 - closing).sqrt() * along,
            )
        }
    };
    let (kept, miss) = match place.is_closed {
        true => (keep(place, unit, miss / closing.sqrt(), own, context)?, 0.0),
        false => (Vec::new(), miss),
    };
    means.iter_mut().for_each(|mean| *mean *= miss);
    let piece = Piece {
        place,
        codeword,
        kept,
    };
    close(&piece, context, values).map(|()| piece)
}

/// Scales `vector` to a length of 1, and gives the length that it had.
fn normalise(vector: &mut [f64]) -> f64 {
    let norm = energy(vector).sqrt();
    if norm < 1e-100 {
        // The squares may have underflowed, and any direction will do.
        vector[0] = 1.0;
    } else {
        vector.iter_mut().for_each(|value| *value /= norm);
    }
    norm
}

/// Keeps K candidates whose sum over √K is N(`distance`, 1/2) along `unit`.
///
/// One candidate would take exp(d²) trials. With K ≥ d² each takes under 4, so however far a search
/// misses, there is never a reason to give up.
fn keep(
    place: Place,
    unit: &[f64],
    distance: f64,
    mut own: Stream,
    context: Context,
) -> Result<Vec<bool>, Error> {
    let count = libm::ceil(distance * distance).max(1.0);
    let peak = 2.0 * distance / count.sqrt();
    let (mut stream, mut kept, mut wanted) = (candidates(place), Vec::new(), count as u64);
    while wanted > 0 {
        context.runtime.progress.check()?;
        let along: f64 = unit.iter().map(|u| u * stream.normal()).sum();
        let is_kept = own.exponential() > (along - peak) * (along - peak) / 2.0;
        memory::push(&mut kept, is_kept)?;
        wanted -= u64::from(is_kept);
    }
    Ok(kept)
}
