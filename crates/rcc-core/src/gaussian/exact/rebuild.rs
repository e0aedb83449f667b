//! From the integers of exact stages to their sum.

use super::book::Place;
use super::code::{Code, Codeword, Piece};
use super::matrix::{Matrix, RUN};
use crate::gaussian::shuffle::shuffle;
use crate::random::{Purpose, Stream};
use crate::stages::Share;
use crate::step::Context;
use crate::{Error, memory};

/// The deviation of the sum of the stages. No stage can be narrower than its share, so with 1 a scale
/// that rounding has left just under 1 would need a second stage. This costs a nat in 500,000 elements.
pub(super) const DEVIATION: f64 = 1.0 - 1.0 / (1 << 20) as f64;

/// Writes the sum of the stages.
pub(in crate::gaussian) fn rebuild(
    code: &Code,
    context: Context,
    sample: &mut [f64],
) -> Result<(), Error> {
    let mut sums = memory::filled(0.0, sample.len())?;
    for stage in &code.0 {
        let pieces = stage.pieces.iter().zip(cut(sample, stage.pieces.len()));
        context.runtime.try_map(pieces, |(piece, values)| {
            if let Some(codeword) = &piece.codeword {
                let matrix = Matrix::new(piece.place.key, values.len(), context.runtime)?;
                spell(codeword, piece.place, &matrix, values)?;
            }
            close(piece, context, values)
        })?;
        add(stage.share, sample, &mut sums);
    }
    finish(&shuffle(context.key, sample.len())?, &sums, sample);
    Ok(())
}

/// Cuts `values` into pieces that are as equal as can be.
pub(super) fn cut(mut values: &mut [f64], count: usize) -> impl Iterator<Item = &mut [f64]> {
    let total = values.len();
    (0..count).map(move |piece| {
        let size = (total + piece) / count;
        values
            .split_off_mut(..size)
            .expect("the sizes add up to the total")
    })
}

/// The mask of each column of a piece's code.
pub(super) fn masks(place: Place, columns: usize) -> Result<Vec<u16>, Error> {
    let mut stream = place.key.stream(Purpose::Masks);
    Ok(memory::collect((0..columns).map(|_| stream.word() as u16))?)
}

/// Writes Gb, for the unit vector b of the codeword's signs.
pub(super) fn spell(
    Codeword { book, path, .. }: &Codeword,
    place: Place,
    matrix: &Matrix,
    values: &mut [f64],
) -> Result<(), Error> {
    let columns = book.codebook.covered(path.length);
    let mut runs = memory::filled([0.0; RUN], columns.div_ceil(RUN))?;
    let (signs, mut windows) = (runs.as_flattened_mut(), memory::filled(0, columns)?);
    (book.codebook).spell(path, &masks(place, columns)?, &mut windows, signs);
    for sign in &mut signs[..columns] {
        *sign = sign.signum();
    }
    matrix.combine(&runs, values)?;
    let norm = (columns as f64).sqrt();
    values.iter_mut().for_each(|value| *value /= norm);
    Ok(())
}

/// The ε of a closed piece.
pub(super) fn closing(place: Place, has_codeword: bool) -> f64 {
    if has_codeword { place.closing() } else { 1.0 }
}

/// The candidates of a closing, one after another.
pub(super) fn candidates(place: Place) -> Stream {
    place.key.stream(Purpose::Candidates)
}

/// Turns Gb into the sample of a closed piece, by adding the candidates that it keeps.
pub(super) fn close(piece: &Piece, context: Context, values: &mut [f64]) -> Result<(), Error> {
    if !piece.place.is_closed {
        return Ok(());
    }
    let closing = closing(piece.place, piece.codeword.is_some());
    match piece.codeword {
        Some(_) => values
            .iter_mut()
            .for_each(|value| *value *= (1.0 - closing).sqrt()),
        None => values.fill(0.0),
    }
    let count = piece.kept.iter().filter(|&&is_kept| is_kept).count();
    let (weight, mut stream) = ((closing / count as f64).sqrt(), candidates(piece.place));
    for &is_kept in &piece.kept {
        context.runtime.progress.check()?;
        match is_kept {
            true => values
                .iter_mut()
                .for_each(|value| *value += weight * stream.normal()),
            false => stream.skip(2 * values.len() as u64),
        }
    }
    Ok(())
}

/// Adds a stage's sample to the sum.
pub(super) fn add(share: Share, values: &[f64], sums: &mut [f64]) {
    let root = share.variance.sqrt();
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += root * value;
    }
}

/// Puts the sum of the stages back in the elements' order.
pub(super) fn finish(order: &[usize], sums: &[f64], sample: &mut [f64]) {
    for (&position, sum) in order.iter().zip(sums) {
        sample[position] = DEVIATION * sum;
    }
}
