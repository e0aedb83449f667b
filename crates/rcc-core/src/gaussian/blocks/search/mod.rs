//! Chooses each block's candidate.

mod arrivals;
mod plan;
mod reach;
mod scorer;
mod sieve;

use super::code::{Block, Code};
use super::rebuild::{candidates, order};
use crate::gaussian::Target;
use crate::random::Purpose;
use crate::runtime::Progress;
use crate::step::Context;
use crate::{Error, memory};
use arrivals::Arrivals;
pub(crate) use plan::Plan;
pub(in crate::gaussian) use plan::sharp_count;
use reach::Reach;
use scorer::{BATCH, Scorer};

/// The code of a draw from `target`, in which the plan's outliers must look like the prior.
pub(in crate::gaussian) fn encode(
    target: Target,
    plan: &Plan,
    context: Context,
) -> Result<Code, Error> {
    let blocks = search(
        target,
        &plan.order,
        &plan.sizes,
        context,
        |number, scorer| {
            let arrivals =
                Arrivals::new(context.key.block(number as u64).stream(Purpose::Arrivals));
            race(scorer, arrivals, &context.runtime.progress)
        },
    )?;
    Ok(Code { shuffle: 0, blocks })
}

/// The code of the candidates with the highest r, which is no draw from `target`. Block `j` has
/// `sizes[j]` elements and `counts[j]` candidates. Of the first `shuffles`, it takes the one that
/// divides the KL most evenly.
pub(in crate::gaussian) fn pick(
    target: Target,
    shuffles: u64,
    sizes: &[usize],
    counts: &[u32],
    context: Context,
) -> Result<Code, Error> {
    let nats = memory::collect(
        target
            .elements()
            .map(|(shift, scale)| Reach::of(shift, scale).nats),
    )?;
    let mut best = (f64::INFINITY, 0, Vec::new());
    for shuffle in 0..shuffles {
        let order = order(context.key, shuffle, nats.len())?;
        let mut shuffled = order.iter().map(|&position| nats[position]);
        let loads = sizes
            .iter()
            .map(|&size| shuffled.by_ref().take(size).sum::<f64>());
        let squares = loads.map(|load| load * load).sum();
        if shuffle == 0 || squares < best.0 {
            best = (squares, shuffle, order);
        }
    }
    let (_, shuffle, order) = best;
    let blocks = search(target, &order, sizes, context, |number, scorer| {
        let (mut best, end) = ((0, f64::NEG_INFINITY), counts[number]);
        for (first, count) in batches().take_while(|batch| batch.0 < end) {
            context.runtime.progress.check()?;
            let above = scorer
                .above(best.1, first, count)
                .filter(|found| found.0 < end);
            best = above.fold(
                best,
                |best, found| if found.1 > best.1 { found } else { best },
            );
        }
        Ok(best.0)
    })?;
    Ok(Code { shuffle, blocks })
}

/// Has `choose` give the index of each block, from its number and its elements.
fn search(
    target: Target,
    order: &[usize],
    sizes: &[usize],
    context: Context,
    choose: impl Fn(usize, &mut Scorer) -> Result<u32, Error>,
) -> Result<Vec<Block>, Error> {
    let elements = order
        .iter()
        .map(|&position| (target.shift[position], target.scale[position]));
    let mut elements = candidates(context.key).zip(elements);
    memory::try_collect(sizes.iter().enumerate().map(|(number, &size)| {
        let mut scorer = Scorer::new(context.runtime.tier, elements.by_ref().take(size))?;
        choose(number, &mut scorer).map(|index| Block { size, index })
    }))
}

/// The first candidate and the count of each batch. Early ones are short, as the floor rises fast.
fn batches() -> impl Iterator<Item = (u32, usize)> {
    let batch = |first: u32| (first, (first as usize / 32 * 16).clamp(16, BATCH));
    std::iter::successors(Some(batch(0)), move |&(first, count)| {
        Some(batch(first + count as u32))
    })
}

/// The candidate with the least ln t - ln r, as far as the bound on ln r can tell.
fn race(scorer: &mut Scorer, mut arrivals: Arrivals, progress: &Progress) -> Result<u32, Error> {
    let (bound, mut floor) = (scorer.load.all.bound(), f64::NEG_INFINITY);
    let (mut winner, mut least) = (0, f64::INFINITY);
    for (first, count) in batches() {
        progress.check()?;
        for (index, log_ratio) in scorer.above(floor, first, count) {
            let score = arrivals.log_time(index) - log_ratio;
            if score < least {
                (winner, least) = (index, score);
            }
        }
        // No later candidate wins unless its ln r exceeds this.
        floor = arrivals.log_time(first + count as u32 - 1) - least;
        // The plan keeps the bound so low that the second test has odds under e^-100.
        if floor > bound || first >= 1 << 30 {
            break;
        }
    }
    Ok(winner)
}
