//! Packs the elements into blocks, and chooses a candidate for each.

pub mod kernel;
mod load;
mod outliers;

use std::f64::consts::LN_2;

use super::code::{Block, Code};
use super::rebuild;
use crate::Error;
use crate::gaussian::Target;
use crate::gaussian::shuffle::shuffle;
use crate::random::Key;
use crate::runtime::{Cancelled, Runtime};
use crate::select::{self, Search, Selector};
use crate::step::Context;
use kernel::Term;
use load::Load;

/// Candidates from the prior miss the tails of a target with a larger scale.
const WIDEST: f64 = 2.0;

/// Codes one tile with up to 2^(11 + effort) candidates a block.
/// No element of the sample is more than 10 scales from its shift.
pub(in crate::gaussian) fn encode(
    target: Target,
    context: Context,
    sample: &mut [f64],
) -> Result<Code, Error> {
    let Context {
        key,
        effort,
        runtime,
        ..
    } = context;
    super::reserve(sample.len())?;
    let bits = 11 + effort.level();
    let (candidates, log_candidates) = (1u64 << bits, f64::from(bits) * LN_2);
    // Below this scale a cell costs no more than a share of a block, and needs far less search.
    let sharpest = 1.0 / (candidates as f64).sqrt();

    let order = shuffle(key, sample.len())?;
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
        let (size_code, size) = load::first_block(&loads[start..], log_candidates);
        jobs.push((key.block(jobs.len() as u64), size_code, start..start + size));
        start += size;
    }
    let blocks = runtime.map(jobs, |(key, size_code, range)| {
        let index = search(&terms[range.clone()], key, candidates, runtime)?;
        let finished = order[range].iter().filter(|&&i| !is_outlier[i]);
        runtime.progress.advance(finished.count())?;
        Ok(Block { size_code, index })
    });
    let blocks: Vec<_> = blocks.into_iter().collect::<Result<_, Cancelled>>()?;
    rebuild::blocks(&blocks, &order, key, sample);

    let (outliers, group_indices) = outliers::encode(target, &is_outlier, key, runtime, sample)?;
    Ok(Code {
        blocks,
        outliers,
        group_indices,
    })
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
