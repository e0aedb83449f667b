//! Ordered random coding in blocks, with hybrid coding for outliers. The sample is approximate.
//!
//! The elements are shuffled and cut into blocks, each holding as much KL as its candidates can
//! serve, and each block sends the index of one candidate. An element that is too sharp, too wide
//! or too far out for that is an outlier: its block ignores it, and hybrid coding overwrites it.
//!
//! ```
//! use rcc_core::gaussian::{Effort, Target, orc};
//! use rcc_core::{random::Key, runtime::Runtime};
//!
//! let target = Target { shift: &[0.5, -1.0, 40.0], scale: &[0.9, 0.3, 1e-7] };
//! let (mut sent, mut received) = ([0.0; 3], [0.0; 3]);
//! let code = orc::encode(target, Key::new(7), Effort::default(), &Runtime::new(1), &mut sent)?;
//! orc::decode(&code, Key::new(7), &mut received);
//! assert_eq!(sent, received);
//! # Ok::<_, rcc_core::runtime::Cancelled>(())
//! ```

// Public for the benchmarks alone.
#[doc(hidden)]
pub mod kernel;
mod layout;
mod normal;
mod outliers;

use std::f64::consts::LN_2;

use super::{Effort, Target};
use crate::random::Key;
use crate::runtime::{Cancelled, Runtime};
use crate::select::{self, Search, Selector};
use kernel::Term;
use layout::Load;
pub use layout::ladder;

/// No index exceeds 2 to this power, the candidates of the highest effort.
pub const MAX_INDEX_BITS: u32 = 20;

/// How many outliers share an index.
pub const GROUP: usize = 4;

/// Candidates from the prior miss the tails of a target with a larger scale.
const WIDEST: f64 = 2.0;

/// All that the decoder needs of a tile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// The blocks, which together cover the shuffled elements.
    pub blocks: Vec<Block>,
    /// The outliers, by rising position.
    pub outliers: Vec<Outlier>,
    /// The chosen candidate, from 1, of each [`GROUP`] of outliers. The last group may be short.
    pub group_indices: Vec<u64>,
}

/// A run of shuffled elements that share a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// The place of its size on the [`ladder`], from 0. The last block ends with the tile.
    pub rung: u32,
    /// The chosen candidate, from 1.
    pub index: u64,
}

/// An element sent by hybrid coding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outlier {
    /// Its place in the tile.
    pub position: usize,
    /// Its cells are 2^exponent wide. The limits of [`Target`] keep this within -328..=336.
    pub exponent: i32,
    /// The cell that holds the sample; cell 0 starts at 0. Its size is under 2^42.
    pub cell: i64,
}

/// Codes one tile with up to 2^(11 + effort) candidates a block, and writes what [`decode`] will.
/// No element of the sample is more than 10 scales from its shift.
///
/// # Panics
///
/// If `sample` and the target differ in length.
pub fn encode(
    target: Target,
    key: Key,
    effort: Effort,
    runtime: &Runtime,
    sample: &mut [f64],
) -> Result<Code, Cancelled> {
    assert_eq!(sample.len(), target.shift.len());
    let bits = 11 + effort.level();
    let (candidates, log_candidates) = (1u64 << bits, f64::from(bits) * LN_2);
    // Below this scale a cell costs no more than a share of a block, and needs far less search.
    let sharpest = 1.0 / (candidates as f64).sqrt();

    let order = layout::shuffle(key, sample.len());
    let mut is_outlier = vec![false; sample.len()];
    let (mut loads, mut terms) = (Vec::new(), Vec::new());
    for &position in &order {
        let (mut shift, mut scale) = (target.shift[position], target.scale[position]);
        if !(sharpest..=WIDEST).contains(&scale) || !Load::new(shift, scale).fits(log_candidates) {
            is_outlier[position] = true;
            (shift, scale) = (0.0, 1.0);
        }
        loads.push(Load::new(shift, scale));
        terms.push(Term::new(shift, scale));
    }

    let (mut jobs, mut start) = (Vec::new(), 0);
    while start < order.len() {
        let (rung, size) = layout::first_block(&loads[start..], log_candidates);
        jobs.push((key.block(jobs.len() as u64), rung, start..start + size));
        start += size;
    }
    let blocks = runtime.map(jobs, |(key, rung, range)| {
        let index = search(&terms[range.clone()], key, candidates, runtime)?;
        let finished = order[range].iter().filter(|&&i| !is_outlier[i]);
        runtime.progress.advance(finished.count())?;
        Ok(Block { rung, index })
    });
    let blocks: Vec<_> = blocks.into_iter().collect::<Result<_, _>>()?;
    decode_blocks(&blocks, &order, key, sample);

    let (outliers, group_indices) = outliers::encode(target, &is_outlier, key, runtime, sample)?;
    Ok(Code {
        blocks,
        outliers,
        group_indices,
    })
}

/// Rebuilds the sample of [`encode`], bit for bit, in time linear in its length.
///
/// # Panics
///
/// It may, if an outlier's position or exponent is out of range.
pub fn decode(code: &Code, key: Key, sample: &mut [f64]) {
    let order = layout::shuffle(key, sample.len());
    decode_blocks(&code.blocks, &order, key, sample);
    outliers::decode(&code.outliers, &code.group_indices, key, sample);
}

fn decode_blocks(blocks: &[Block], mut order: &[usize], key: Key, sample: &mut [f64]) {
    for (number, block) in (0..).zip(blocks) {
        let size = ladder().nth(block.rung as usize).unwrap_or(usize::MAX);
        let (positions, rest) = order.split_at(size.min(order.len()));
        let candidate = kernel::candidate(key.block(number), block.index, positions.len());
        for (&position, z) in positions.iter().zip(candidate) {
            sample[position] = z.into();
        }
        order = rest;
    }
}

/// The index of the candidate that ordered random coding chooses for one block.
fn search(terms: &[Term], key: Key, candidates: u64, runtime: &Runtime) -> Result<u64, Cancelled> {
    let ceiling: f64 = terms.iter().map(|term| term.ceiling()).sum();
    let search = Search {
        selector: Selector::Ordered,
        candidates,
        log_w_min: Some(-ceiling),
    };
    let choice = search.run(key, |first, out| {
        runtime.progress.advance(0)?;
        kernel::score(runtime.tier, key, terms, first, out);
        // Rounding in single precision may pass the ceiling.
        out.iter_mut().for_each(|x| *x = x.min(ceiling));
        Ok(())
    });
    match choice {
        Ok(choice) => Ok(choice.index),
        Err(select::Error::Cancelled(cancelled)) => Err(cancelled),
        Err(error) => unreachable!("the log ratios are finite and bounded, yet {error}"),
    }
}

#[cfg(test)]
mod tests;
