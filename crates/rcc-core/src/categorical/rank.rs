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

/// How many weights are read at once. Fresh memory for whole rows would cost more than the race.
const PIECE: usize = 1024;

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
    draws: &mut [f64],
) -> Result<Vec<(u64, u32)>, Error> {
    let mut buffer = vec![0.0; 2 * PIECE.min(prior.symbols)];
    let mut chosen = Vec::with_capacity(rows.len());
    for (row, scores) in rows.zip(draws.chunks_mut(prior.symbols)) {
        let (mut sample, mut highest) = (0, 0);
        for (start, draws) in (0..).step_by(PIECE).zip(scores.chunks_mut(PIECE)) {
            let (q, p) = buffer[..2 * draws.len()].split_at_mut(draws.len());
            target.read(row, start, q);
            prior.read(row, start, p);
            check_support(row, start, q, p)?;
            // Scores are not negative, so their bits order them, and a maximum of bits is vectorised.
            let mut top = 0;
            for ((q, p), draw) in q.iter_mut().zip(p).zip(draws) {
                *q /= *draw;
                *draw = *p / *draw;
                top = (q.to_bits() as i64).max(top);
            }
            if top > highest {
                highest = top;
                sample = start + q.iter().take_while(|q| (q.to_bits() as i64) < top).count();
            }
        }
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
fn decode_tile(prior: Rows, ranks: &[u64], rows: Range<usize>, draws: &mut [f64]) -> Vec<u32> {
    let mut buffer = vec![0.0; PIECE.min(prior.symbols)];
    let mut leaders = Vec::new();
    let mut samples = Vec::with_capacity(rows.len());
    for (row, scores) in rows.zip(draws.chunks_mut(prior.symbols)) {
        for (start, draws) in (0..).step_by(PIECE).zip(scores.chunks_mut(PIECE)) {
            prior.read(row, start, &mut buffer[..draws.len()]);
            for (draw, p) in draws.iter_mut().zip(&buffer) {
                *draw = p / *draw;
            }
        }
        samples.push(symbol_of_rank(scores, ranks[row] as usize, &mut leaders));
    }
    samples
}

/// Keeps the symbols that may still be among the first `rank`, and halves them whenever they have
/// doubled. That takes O(V) time and O(`rank`) memory.
fn symbol_of_rank(scores: &[f64], rank: usize, leaders: &mut Vec<(Reverse<u64>, u32)>) -> u32 {
    leaders.clear();
    let mut bar = -1.0;
    for (&score, symbol) in scores.iter().zip(0..) {
        if score > bar {
            leaders.push((Reverse(score.to_bits()), symbol));
            if leaders.len() == 2 * rank {
                let (_, &mut (Reverse(last), _), _) = leaders.select_nth_unstable(rank - 1);
                bar = f64::from_bits(last);
                leaders.truncate(rank);
            }
        }
    }
    leaders.select_nth_unstable(rank - 1).1.1
}

/// Gives `work` the rows of each tile, and a draw for each of their symbols.
fn in_tiles<T: Send>(
    prior: Rows,
    key: Key,
    runtime: &Runtime,
    work: impl Fn(Range<usize>, &mut [f64]) -> Result<Vec<T>, Error> + Sync,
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
