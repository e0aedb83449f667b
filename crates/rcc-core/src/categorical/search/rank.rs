//! The Poisson functional representation of a categorical, without a search.
//!
//! In the race of candidates, symbol i first arrives at `E_i / p_i` for independent Exp(1) draws
//! `E_i`, and only its first arrival can win. So the winner is the argmax of `q_i / E_i`, which
//! follows q, and its rank by the score `p_i / E_i` names it.
//!
//! A rank is fragile: at rank r the neighbours score about 1 / r away. So it is taken within the
//! widest class that holds no *rival*, no other symbol that scores within the tolerance. A change
//! of ln p whose spread is within the tolerance then takes no member of the class past the sample.
//! Where that is no shorter, or the prior rules the sample out, its number is sent.

use std::ops::Range;

use crate::categorical::code::{Class, Name, Tags};
use crate::categorical::math::LN_ERROR;
use crate::categorical::rebuild::{into_noise, rows_per_tile};
use crate::categorical::rows::{Aligned, PIECE, Row, Rows, any};
use crate::math;
use crate::random::{Key, Purpose};

/// How far quick logarithms can move the gap between two scores, in nats. Each takes up to two.
const SLACK: f64 = 5.0 * LN_ERROR;

/// Turns the uniform `draws` of some rows into the name and the symbol of each.
#[inline(always)]
pub(super) fn race(
    [target, prior]: [Rows; 2],
    tolerance: f64,
    key: Key,
    rows: Range<usize>,
    draws: &mut [f64],
    chosen: &mut [(Name, u32)],
) {
    into_noise(draws, prior.logits);
    let [tie, reach] = [SLACK, tolerance + SLACK].map(|nats| Margin::new(nats, prior.logits));
    let buffer = &mut Aligned([0.0; PIECE]);
    for ((row, noise), chosen) in rows.zip(draws.chunks_mut(prior.symbols)).zip(chosen) {
        let sample = clear_winner(target.row(row), noise, tie, &mut buffer.0);
        let sample = sample.unwrap_or_else(|| winner(target, row, key));
        prior.row(row).score(0, noise);
        *chosen = (name(noise, sample, reach), sample as u32);
    }
}

/// A distance between scores: a difference under logits, and else a factor.
#[derive(Clone, Copy)]
enum Margin {
    Nats(f64),
    Factor(f64),
}

impl Margin {
    fn new(nats: f64, logits: bool) -> Self {
        match logits {
            true => Self::Nats(nats),
            false => Self::Factor(libm::exp(nats)),
        }
    }

    /// The ends of the scores within the margin, unless it is infinite or `score` is ruled out.
    #[inline(always)]
    fn around(self, score: f64) -> Option<(f64, f64)> {
        match self {
            Self::Nats(nats) => {
                // Rounding grows with the scores.
                let nats = nats + 1e-14 * (score.abs() + nats);
                nats.is_finite().then_some((score - nats, score + nats))
            }
            Self::Factor(factor) => {
                (score > 0.0 && factor.is_finite()).then_some((score / factor, score * factor))
            }
        }
    }
}

/// The sample of a row, from exact logarithms.
#[cold]
pub(in crate::categorical) fn winner(target: Rows, row: usize, key: Key) -> usize {
    let length = rows_per_tile(target.symbols);
    let mut stream = key.tile((row / length) as u64).stream(Purpose::Arrivals);
    stream.skip((2 * (row % length) * target.symbols) as u64);
    let (row, mut best) = (target.row(row), (f64::NEG_INFINITY, 0));
    for symbol in 0..target.symbols {
        let draw = stream.exponential();
        let mut score = [if target.logits { -math::ln(draw) } else { draw }];
        row.score(symbol, &mut score);
        if score[0] > best.0 {
            best = (score[0], symbol);
        }
    }
    best.1
}

/// [`winner`] from quick logarithms, unless the race is too close for them.
#[inline(always)]
fn clear_winner(
    target: Row,
    noise: &[f64],
    tie: Margin,
    buffer: &mut [f64; PIECE],
) -> Option<usize> {
    let (mut sample, mut first, mut second) = (0, f64::NEG_INFINITY, f64::NEG_INFINITY);
    for (start, noise) in (0..).step_by(PIECE).zip(noise.chunks(PIECE)) {
        let scores = &mut buffer[..noise.len()];
        scores.copy_from_slice(noise);
        target.score(start, scores);
        if any(scores, |score| score > second) {
            for (symbol, &score) in (start..).zip(&*scores) {
                if score > first {
                    (sample, first, second) = (symbol, score, first);
                } else if score > second {
                    second = score;
                }
            }
        }
    }
    (second < tie.around(first)?.0).then_some(sample)
}

/// Names `sample`, given the `scores` under the prior.
#[inline(always)]
fn name(scores: &[f64], sample: usize, reach: Margin) -> Name {
    let (own, tags) = (scores[sample], Tags::new(scores.len()));
    let Some((low, high)) = reach.around(own) else {
        return Name::Symbol(sample as u32);
    };
    // The least XOR of tags has the longest run of equal bits. Taking 1 off puts the sample last.
    let (mut nearest, mut ahead) = (u32::MAX, 0);
    for (symbol, &score) in scores.iter().enumerate() {
        let distance = (tags.of(symbol) ^ tags.of(sample)).wrapping_sub(1);
        let is_rival = (low < score) & (score < high);
        nearest = nearest.min(if is_rival { distance } else { u32::MAX });
        ahead += u32::from(score >= high);
    }
    let Some(xor) = nearest.checked_add(1) else {
        return Name::Rank(Class::default(), ahead);
    };
    // A prefix and a rank take about `length` bits, and three more to say how long they are.
    let depth = xor.leading_zeros() + 1;
    let length = depth.max(u32::BITS - ahead.leading_zeros());
    if length + 3 > tags.bits {
        return Name::Symbol(sample as u32);
    }
    let (class, mut rank) = (tags.class(sample, depth), 0);
    for (symbol, &score) in scores.iter().enumerate() {
        rank += u32::from((score >= high) & tags.is_in(symbol, class));
    }
    Name::Rank(class, rank)
}
