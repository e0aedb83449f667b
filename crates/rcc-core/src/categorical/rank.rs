//! The Poisson functional representation of a categorical, without a search.
//!
//! In the race of candidates, symbol i first arrives at `E_i / p_i` for independent Exp(1) draws
//! `E_i`, and only its first arrival can win. So the winner is the argmax of `q_i / E_i`, which
//! follows q, and its place among the first arrivals names it. That rank never exceeds the index
//! that the search would send.

use std::cmp::Reverse;
use std::ops::Range;

use super::rows::check_support;
use super::{Error, Rows, in_runs};
use crate::exponentials::Exponentials;
use crate::random::{Key, Purpose};
use crate::runtime::Runtime;
use crate::simd::dispatch;

/// Short rows share a stream, since finding one costs a hash. This is part of the format.
fn rows_per_tile(symbols: usize) -> usize {
    (16384 / symbols).max(1)
}

pub(super) fn encode(
    target: Rows,
    prior: Rows,
    key: Key,
    runtime: &Runtime,
) -> Result<Vec<(u64, u32)>, Error> {
    in_tiles(prior, key, runtime, |rows, draws| {
        dispatch!(runtime.tier, encode_tile(target, prior, rows, draws))
    })
}

#[inline(always)]
fn encode_tile(
    target: Rows,
    prior: Rows,
    rows: Range<usize>,
    draws: &[f64],
) -> Result<Vec<(u64, u32)>, Error> {
    let (mut q, mut p) = (target.reader(), prior.reader());
    let mut scores = vec![0.0; prior.symbols];
    let mut chosen = Vec::with_capacity(rows.len());
    for (row, draws) in rows.zip(draws.chunks(prior.symbols)) {
        if q.seek(row) | p.seek(row) {
            check_support(row, &q.weights, &p.weights)?;
        }
        score(&q.weights, draws, &mut scores);
        let sample = first_highest(&scores);
        score(&p.weights, draws, &mut scores);
        let mut rank = 1;
        for (symbol, &score) in scores.iter().enumerate() {
            let ahead = (score > scores[sample]) | (score == scores[sample]) & (symbol < sample);
            rank += u64::from(ahead);
        }
        chosen.push((rank, sample as u32));
    }
    Ok(chosen)
}

pub(super) fn decode(
    prior: Rows,
    ranks: &[u64],
    key: Key,
    runtime: &Runtime,
) -> Result<Vec<u32>, Error> {
    in_tiles(prior, key, runtime, |rows, draws| {
        Ok(dispatch!(
            runtime.tier,
            decode_tile(prior, ranks, rows, draws)
        ))
    })
}

#[inline(always)]
fn decode_tile(prior: Rows, ranks: &[u64], rows: Range<usize>, draws: &[f64]) -> Vec<u32> {
    let mut p = prior.reader();
    let mut scores = vec![0.0; prior.symbols];
    let mut order = Vec::new();
    let mut samples = Vec::with_capacity(rows.len());
    for (row, draws) in rows.zip(draws.chunks(prior.symbols)) {
        p.seek(row);
        score(&p.weights, draws, &mut scores);
        samples.push(if ranks[row] == 1 {
            first_highest(&scores) as u32
        } else {
            order.clear();
            order.extend(scores.iter().map(|score| Reverse(score.to_bits())).zip(0..));
            order.select_nth_unstable(ranks[row] as usize - 1).1.1
        });
    }
    samples
}

/// Gives `work` the rows of each tile, and a draw for each of their symbols.
fn in_tiles<T: Send>(
    prior: Rows,
    key: Key,
    runtime: &Runtime,
    work: impl Fn(Range<usize>, &[f64]) -> Result<Vec<T>, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let length = rows_per_tile(prior.symbols);
    in_runs(prior.count, length, runtime, |rows| {
        let key = key.tile((rows.start / length) as u64);
        let mut draws = Exponentials::new(runtime.tier, key, Purpose::Arrivals);
        let results = work(rows.clone(), draws.draw(rows.len() * prior.symbols))?;
        runtime.progress.advance(rows.len())?;
        Ok(results)
    })
}

#[inline(always)]
fn score(weights: &[f64], draws: &[f64], scores: &mut [f64]) {
    for ((score, weight), draw) in scores.iter_mut().zip(weights).zip(draws) {
        *score = weight / draw;
    }
}

/// Scores are not negative, so their bits order them. Both passes are vectorised.
#[inline(always)]
fn first_highest(scores: &[f64]) -> usize {
    let mut highest = 0;
    for score in scores {
        highest = (score.to_bits() as i64).max(highest);
    }
    let mut first = usize::MAX;
    for (symbol, score) in scores.iter().enumerate() {
        first = first.min(if score.to_bits() as i64 == highest {
            symbol
        } else {
            usize::MAX
        });
    }
    first
}
