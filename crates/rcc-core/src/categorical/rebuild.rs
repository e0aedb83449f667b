//! From a row's name or index to its symbol, in O(V) whatever the message.

use std::ops::Range;

use super::code::{Code, Name, Tags};
use super::math::quick_ln;
use super::rows::{PIECE, any};
use super::{Cumulative, Error, Leaders, Rows, in_runs};
use crate::memory::Aligned;
use crate::random::{Draws, Key, Purpose};
use crate::runtime::Runtime;
use crate::simd::dispatch;

/// The symbols of a valid code.
pub(super) fn symbols(
    prior: Rows,
    code: &Code,
    key: Key,
    runtime: &Runtime,
) -> Result<Vec<u32>, Error> {
    match code {
        Code::Names(names) => in_tiles(prior, key, runtime, |rows, draws, samples| {
            dispatch!(runtime.tier, named(prior, names, rows, draws, samples))
        }),
        Code::Indices(indices) => candidates(prior, indices, key, runtime),
    }
}

pub(crate) fn candidates(
    prior: Rows,
    indices: &[u64],
    key: Key,
    runtime: &Runtime,
) -> Result<Vec<u32>, Error> {
    let length = rows_per_run(prior);
    in_runs(prior.count, length, runtime, |rows, samples| {
        let mut cumulative = Cumulative::default();
        for (row, sample) in rows.clone().zip(samples) {
            if row == rows.start || !prior.shared {
                cumulative = Cumulative::new(&prior.weights(row)?)?;
            }
            runtime.progress.advance(1)?;
            *sample = candidate(&cumulative, key.block(row as u64), indices[row]);
        }
        Ok(())
    })
}

/// Long enough to spread the cost of preparing a shared row. No result depends on it.
pub(super) fn rows_per_run(prior: Rows) -> usize {
    prior.count.div_ceil(Runtime::MAX_THREADS).max(16)
}

pub(super) fn candidate(prior: &Cumulative, key: Key, index: u64) -> u32 {
    let mut stream = key.stream(Purpose::Candidates);
    stream.skip((index - 1).wrapping_mul(2));
    prior.symbol(stream.uniform()) as u32
}

#[inline(always)]
fn named(
    prior: Rows,
    names: &[Name],
    rows: Range<usize>,
    draws: &mut [f64],
    samples: &mut [u32],
) -> Result<(), Error> {
    into_noise(draws, prior.logits);
    let (tags, mut leaders) = (Tags::new(prior.symbols), Leaders::default());
    for ((row, noise), sample) in rows.zip(draws.chunks_mut(prior.symbols)).zip(samples) {
        let (class, rank) = match names[row] {
            Name::Rank(class, rank) => (class, rank),
            Name::Symbol(symbol) => {
                *sample = symbol;
                continue;
            }
        };
        leaders.restart(rank as usize, prior.symbols)?;
        let row = prior.row(row);
        for (start, scores) in (0..).step_by(PIECE).zip(noise.chunks_mut(PIECE)) {
            row.score(start, scores);
            if any(scores, |score| leaders.admits(score)) {
                for (symbol, &score) in (start..).zip(&*scores) {
                    if leaders.admits(score) & tags.is_in(symbol, class) {
                        leaders.add(score, symbol);
                    }
                }
            }
        }
        *sample = leaders.last();
    }
    Ok(())
}

/// Turns uniform draws into Exp(1) draws, or for `logits` into Gumbel draws, roughly. Those are moved
/// to above 0.3, where they absorb any logit so small that flushing subnormals could have changed it.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn into_noise(draws: &mut [f64], logits: bool) {
    // Two short loops overlap better than one long one.
    for draws in draws.chunks_mut(PIECE) {
        for draw in draws.iter_mut() {
            *draw = -quick_ln(*draw);
        }
        if logits {
            for draw in draws {
                *draw = 4.0 - quick_ln(*draw);
            }
        }
    }
}

/// Short rows share a stream, since finding one costs a hash.
pub(super) fn rows_per_tile(symbols: usize) -> usize {
    (16384 / symbols).max(1)
}

/// Gives `work` the rows of each tile, a uniform draw for each of their symbols, and their results.
pub(crate) fn in_tiles<T: Clone + Default + Send>(
    prior: Rows,
    key: Key,
    runtime: &Runtime,
    work: impl Fn(Range<usize>, &mut [f64], &mut [T]) -> Result<(), Error> + Sync,
) -> Result<Vec<T>, Error> {
    let length = rows_per_tile(prior.symbols);
    in_runs(prior.count, length, runtime, |rows, results| {
        let mut stream = Draws::new(key.tile((rows.start / length) as u64), Purpose::Arrivals);
        let draws = &mut *Aligned::zeros(rows.len() * prior.symbols)?;
        dispatch!(runtime.tier, stream.uniforms(draws));
        work(rows.clone(), draws, results)?;
        Ok(runtime.progress.advance(rows.len())?)
    })
}
