//! Steers exact stages to a Gaussian target: part 2 of the proof. The schedule and the pulls are those
//! of the trellis, but in doubles and without a tolerance.

mod path;
mod piece;

use super::book::{Place, bits_per_nat, section};
use super::code::{Code, Stage};
use super::rebuild::{DEVIATION, add, cut, finish};
use crate::gaussian::shuffle::shuffle;
use crate::gaussian::trellis::{Plan, Pulls};
use crate::gaussian::{Target, energy};
use crate::random::{Purpose, Stream};
use crate::stages::Share;
use crate::step::{Context, Effort};
use crate::{Error, cost, memory};
use path::Search;

/// A last stage of a lower |y|² is shorter without a codeword.
const FAINT: f64 = 1.25;

/// Draws a sample of `target`, which `plan` must suit.
pub(in crate::gaussian) fn encode(
    target: Target,
    plan: &Plan,
    context: Context,
    sample: &mut [f64],
) -> Result<Code, Error> {
    steer(
        target,
        &plan.schedule.shares(),
        path::viterbi,
        context,
        sample,
    )
}

/// The effort to plan with. A stage takes far longer than one of the trellis, so fewer are worth having.
pub(in crate::gaussian) fn planning(effort: Effort) -> Effort {
    Effort::new(effort.level().max(4) - 3).expect("the level is from 1 to 6")
}

/// About how many bits [`encode`] would need.
pub(in crate::gaussian) fn estimate(plan: &Plan, effort: Effort) -> f64 {
    cost::exact_bits(plan.bits, section(effort))
}

/// The |y|² of a piece. Its path has some 5 bits for each column of a section. Then the few bits that
/// a piece costs weigh as much as what the signs lose, which is best for a given width of the matrix.
fn piece_energy(share: Share, effort: Effort) -> f64 {
    // A closed piece costs more, and only one stage has them.
    let bits = if share.is_last() { 14.0 } else { 5.0 } * section(effort) as f64;
    2.0 * bits / bits_per_nat(effort)
}

fn steer(
    target: Target,
    shares: &[Share],
    search: Search,
    context: Context,
    sample: &mut [f64],
) -> Result<Code, Error> {
    let order = shuffle(context.key, sample.len())?;
    // Block 0 has the encoder's draws for the dithered elements.
    let (pulls, mut own) = (
        Pulls::new(shares),
        context.key.block(1).stream(Purpose::Encoder),
    );
    let element = |&i: &usize| Element::new(target.shift[i], target.scale[i], &pulls, &mut own);
    let elements = memory::collect(order.iter().map(element))?;

    let zeros = || memory::filled(0.0, sample.len());
    let (mut sums, mut remainders, mut means) = (zeros()?, zeros()?, zeros()?);
    let (mut stages, mut remaining) = (memory::with_capacity(shares.len())?, 1.0);
    for (stage, &share) in shares.iter().enumerate() {
        let root = share.variance.sqrt();
        for (i, element) in elements.iter().enumerate() {
            means[i] =
                root * element.drift(sums[i] + remainders[i], remaining) + remainders[i] / root;
        }
        let energy = energy(&means);
        let has_codeword = !share.is_last() || energy >= FAINT;
        let count = libm::ceil(energy / piece_energy(share, context.effort)) as usize;
        let count = count.clamp(1, means.len());
        let parts = cut(sample, count).zip(cut(&mut means, count)).enumerate();
        let pieces = context.runtime.try_map(parts, |(piece, (values, means))| {
            let place = Place::new(context.key, stage, piece, share.is_last());
            piece::send(
                place,
                has_codeword.then_some(search),
                context,
                means,
                values,
            )
        })?;
        stages.push(Stage { share, pieces });
        add(share, sample, &mut sums);
        for (remainder, miss) in remainders.iter_mut().zip(&means) {
            *remainder = root * miss;
        }
        remaining = share.rest;
    }
    finish(&order, &sums, sample);
    Ok(Code(stages))
}

/// Where one element is steered.
struct Element {
    /// μ: the shift, with the variance that the pull leaves unmet drawn into it.
    goal: f64,
    /// λ.
    pull: f64,
}

impl Element {
    fn new(shift: f64, scale: f64, pulls: &Pulls, own: &mut Stream) -> Self {
        let (shift, scale) = (shift / DEVIATION, scale / DEVIATION);
        // The pull is sought for a variance that is short by more than the solver's error.
        let pull = pulls.solve(scale * scale * (1.0 - 1e-6)).strength;
        let unmet = scale * scale - pulls.variance(pull);
        assert!(unmet >= 0.0, "the schedule does not reach a scale");
        Self {
            goal: shift + unmet.sqrt() * own.normal(),
            pull,
        }
    }

    /// μ - λ e / (1 + λ τ), where the true sum has strayed by e and the variance τ remains.
    fn drift(&self, sum: f64, remaining: f64) -> f64 {
        if remaining == 1.0 {
            return self.goal;
        }
        let stray = (sum - self.goal) + self.goal * remaining;
        self.goal - self.pull * stray / (1.0 + self.pull * remaining)
    }
}

#[cfg(test)]
mod tests;
