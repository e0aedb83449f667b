//! Draws the digits of a target, level by level.
//!
//! The total variation from the target is under 2^-13. Half of that is for the levels that are not
//! sent, a quarter for the [`cells`] that settle, and an eighth each for the mass out of
//! [reach](target) and for the [searches](pick) that end.

mod cells;
mod estimate;
mod pick;
mod target;

use rcc_entropy::RangeEncoder;

use super::Prior;
use super::code::{Models, Next};
use crate::bernoulli::Pass;
use crate::step::Context;
use crate::{Error, Values, math, memory};
use cells::Cells;
pub(super) use estimate::Estimate;
pub use target::Target;

/// Draws a sample of a target that is within reach, and writes its levels. Returns the sum of their
/// KLs, whose mean over seeds is the target's. Only a level that `may_steer` is not exact.
pub(super) fn encode(
    (target, prior): (Target, Prior),
    may_steer: bool,
    context: Context,
    models: &mut Models,
    range: &mut RangeEncoder,
    sample: &mut [f64],
) -> Result<f64, Error> {
    let mut cells = Cells::new(target, prior, sample.len())?;
    let mut bits = memory::filled(false, sample.len())?;
    let (mut last, mut last_square, mut kl_bits) = (Next::Vector, f64::INFINITY, 0.0);
    loop {
        context.runtime.progress.check()?;
        let split = cells.split()?;
        // Where q / p is smooth across each cell, a level has a quarter of the last one's KL. If the
        // later ones together have no more than this one, all leave 2^-27 nats, and so by Pinsker's
        // inequality a total variation of 2^-14. Large cells prove nothing: a narrower target of the
        // same centre splits evenly at first.
        let is_faint = split.square <= math::pow2(-27) && last_square <= math::pow2(-24);
        if cells.digits.levels > 0
            && (split.heaviest == 0.0 || is_faint && split.heaviest <= math::pow2(-12))
        {
            break;
        }
        let pass = Pass::new(cells.digits.levels, context).steering(may_steer);
        let pair = [Values::F64(&cells.ones), Values::Scalar(0.5)];
        let level_bits = pass.kl_bits(pair, bits.len())?;
        if let Some(index) = pick::pick(&cells.ones, level_bits, cells.digits.key(context), context)
        {
            models.write_candidate(range, &mut last, index);
            cells.digits.candidate(index, context, &mut bits);
        } else {
            models.write_next(range, &mut last, Next::Vector);
            pass.encode(pair, level_bits, &mut models.vector, range, &mut bits)?;
            // Each element counts once.
            context.runtime.progress.undo(bits.len());
        }
        cells.descend(&bits);
        (last_square, kl_bits) = (split.square, kl_bits + level_bits);
    }
    models.write_next(range, &mut last, Next::End);
    cells.into_digits().fill(prior, context, sample)?;
    Ok(kl_bits)
}
