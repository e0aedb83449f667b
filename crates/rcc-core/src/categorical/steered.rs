//! The method `steered`: the binary digits of the symbols, from the highest, each as a vector of bits.
//!
//! A digit's target and prior are those given the digits before it, so the KLs of the digits add up
//! to that of the rows.

use rcc_entropy::{RangeDecoder, RangeEncoder};

use super::{Rows, in_runs};
use crate::bernoulli::{Models, Pass, Waiting};
use crate::step::Context;
use crate::{Error, Values, memory};

/// Draws the `samples`, and writes their code.
pub(super) fn encode(
    [target, prior]: [Rows; 2],
    tolerance: f64,
    context: Context,
    models: &mut Models,
    range: &mut RangeEncoder,
    samples: &mut [u32],
) -> Result<(), Error> {
    // A digit's logit moves by at most the tolerance, and its probability by a quarter of that.
    models.write_tolerance(range, tolerance / 4.0);
    by_digits(prior.symbols, context, samples, |digit, samples, bits| {
        let [q, p] = [target, prior].map(|rows| ones(rows, digit, samples, context));
        let (q, p, pass) = (q?, p?, Pass::new(digit, context));
        let pair = [Values::F64(&q), Values::F64(&p)];
        pass.encode(pair, pass.kl_bits(pair, bits.len())?, models, range, bits)
    })
}

/// Only the sizes of `prior` are read.
pub(super) fn read(
    prior: Rows,
    context: Context,
    models: &mut Models,
    range: &mut RangeDecoder,
) -> Result<Vec<Waiting>, Error> {
    models.read_tolerance(range, context.version)?;
    let read = |digit| Pass::new(digit, context).read(prior.count, models, range);
    digits(prior.symbols).map(read).collect()
}

pub(super) fn rebuild(
    codes: Vec<Waiting>,
    prior: Rows,
    context: Context,
    range: &RangeDecoder,
    samples: &mut [u32],
) -> Result<(), Error> {
    let mut codes = codes.into_iter();
    by_digits(prior.symbols, context, samples, |digit, samples, bits| {
        let code = codes.next().expect("every digit has been read");
        let p = ones(prior, digit, samples, context)?;
        Pass::new(digit, context).rebuild(code, Values::F64(&p), range, bits)
    })
}

fn digits(symbols: usize) -> impl Iterator<Item = u32> {
    (0..symbols.next_power_of_two().ilog2()).rev()
}

/// Builds the `samples` from the bits that `work` gives for each digit, knowing the higher ones.
fn by_digits(
    symbols: usize,
    context: Context,
    samples: &mut [u32],
    mut work: impl FnMut(u32, &[u32], &mut [bool]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut bits = memory::filled(false, samples.len())?;
    samples.fill(0);
    for digit in digits(symbols) {
        work(digit, samples, &mut bits)?;
        // Each row counts once.
        context.runtime.progress.undo(samples.len());
        for (sample, &bit) in samples.iter_mut().zip(&bits) {
            // No message can name a symbol past the last.
            let raised = *sample | 1 << digit;
            *sample |= u32::from(bit & (raised < symbols as u32)) << digit;
        }
    }
    Ok(context.runtime.progress.advance(samples.len())?)
}

/// Each row's probability that `digit` is one, given the higher digits of its sample.
fn ones(rows: Rows, digit: u32, samples: &[u32], context: Context) -> Result<Vec<f64>, Error> {
    let length = (1usize << 16).div_ceil(rows.symbols);
    let ones = in_runs(rows.count, length, context.runtime, |run, ones| {
        let mut weights = Vec::new();
        for (row, one) in run.zip(ones) {
            if weights.is_empty() || !rows.shared {
                weights = rows.weights(row)?;
            }
            let mut halves = weights[samples[row] as usize..].chunks(1 << digit);
            let [low, high] = [(); 2].map(|()| halves.next().map_or(0.0, |half| half.iter().sum()));
            *one = if high > 0.0 { high / (low + high) } else { 0.0 };
        }
        Ok(())
    });
    Ok(ones?)
}
