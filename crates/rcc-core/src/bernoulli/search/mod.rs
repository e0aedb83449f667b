//! Draws a tile's bits, by steering or one by one.

mod drift;
mod plan;
mod table;

use super::PIECE;
use super::code::{Code, shares};
use super::probit::into_probits;
use super::rebuild::{compare, draw, flip};
use super::ties::{self, Lookup, Tolerance};
use crate::random::Purpose;
use crate::simd::dispatch;
use crate::stages::{self, Finish};
use crate::step::Context;
use crate::{Error, Values, memory};
use drift::Boosted;
use plan::FlipCounts;
pub(super) use plan::Plan;
use table::{Table, normal_cdf};

/// Draws a sample of the first of `pair` under the second, and returns its code. The choice of
/// method rests on those two alone: keeping the shorter of two codes would bias the sample.
pub(super) fn encode(
    pair: [Values; 2],
    tolerance: Tolerance,
    may_steer: bool,
    context: Context,
    sample: &mut [bool],
) -> Result<Code, Error> {
    let ([target, prior], tier) = (pair, context.runtime.tier);
    let mut flips = memory::filled(false, sample.len())?;
    let steering = match Plan::new(pair, sample.len(), context).filter(|_| may_steer) {
        Some(plan) => dispatch!(tier, Steering::new(plan, pair, sample.len()))?,
        None => None,
    };
    let (mut stages, mut sums) = (None, Vec::new());
    if let Some(steering) = steering {
        sums = memory::filled(0.0, sample.len())?;
        stages = steering.send(prior, context, &mut sums, &mut flips)?;
        sample.copy_from_slice(&flips);
        steering.make_up(target, context, sample);
    }
    if stages.is_none() {
        draw(prior, context, &mut flips);
        draw(target, context, sample);
    }
    flip(sample, &mut flips);
    let mut ties = None;
    if !tolerance.is_zero() {
        let sums = stages.as_ref().map(|_| &sums[..]);
        let near = ties::near(sums, prior, sample.len(), tolerance.reach(), context)?;
        ties = Some((tolerance, Lookup::new(&near, sample, context.key)?));
    }
    Ok(Code {
        stages,
        flips,
        ties,
    })
}

/// An element that steering takes only part of the way.
struct Shortfall {
    index: u32,
    /// The bit that comes too seldom.
    bit: bool,
    /// The probability with which the other bit becomes it.
    chance: f64,
}

/// A plan, with the boost of each element.
struct Steering {
    plan: Plan,
    drift: Boosted,
    shortfalls: Vec<Shortfall>,
}

impl Steering {
    /// There is none if the flips that it leaves make it the longer method.
    #[inline(always)]
    fn new(plan: Plan, pair: [Values; 2], elements: usize) -> Result<Option<Self>, Error> {
        let table = Table::of(plan.stages);
        let mut drift = Boosted::new(shares(plan.stages), elements)?;
        let (mut shortfalls, mut counts) = (Vec::new(), FlipCounts::new(elements));
        let (mut probits, mut boosts) = ([[0.0; PIECE]; 2], [0.0; PIECE]);
        for start in (0..elements).step_by(PIECE) {
            let length = PIECE.min(elements - start);
            for (values, probits) in pair.iter().zip(&mut probits) {
                values.read(start, &mut probits[..length]);
                into_probits(&mut probits[..length]);
            }
            let [goals, probits] = &probits;
            for i in 0..length {
                // The mirror image of an element that falls is one that rises.
                let side = 1f64.copysign(goals[i] - probits[i]);
                let (from, to) = (side * probits[i], side * goals[i]);
                let (boost, most) = table.boost(from as f32, (to - from) as f32);
                boosts[i] = side as f32 * boost;
                if from + f64::from(most) < to {
                    let [zeros, wanted] = [from + f64::from(most), to].map(|x| normal_cdf(-x));
                    counts.add(start, zeros - wanted);
                    let shortfall = Shortfall {
                        index: (start + i) as u32,
                        bit: side > 0.0,
                        chance: 1.0 - wanted / zeros,
                    };
                    memory::push(&mut shortfalls, shortfall)?;
                }
            }
            drift.set(start, &probits[..length], &boosts);
        }
        Ok((counts.bits() < plan.saving).then_some(Self {
            plan,
            drift,
            shortfalls,
        }))
    }

    /// Writes the sums of the stages, and their bits. There is no code if the last one is out of reach, which
    /// takes a draw of probability far under 1e-12.
    fn send(
        &self,
        prior: Values,
        context: Context,
        sums: &mut [f64],
        bits: &mut [bool],
    ) -> Result<Option<stages::Code>, Error> {
        let shares = shares(self.plan.stages);
        let code = stages::steer(&self.drift, shares, Finish::Faithful, context, sums)?;
        dispatch!(context.runtime.tier, compare(sums, prior, bits));
        Ok(code)
    }

    /// Takes the bits the rest of the way to the target.
    fn make_up(&self, target: Values, context: Context, bits: &mut [bool]) {
        let mut own = context.key.stream(Purpose::Encoder);
        for shortfall in &self.shortfalls {
            if own.uniform() < shortfall.chance {
                bits[shortfall.index as usize] = shortfall.bit;
            }
        }
        // Probits end short of certainty.
        let mut values = [0.0; PIECE];
        for (start, bits) in (0..).step_by(PIECE).zip(bits.chunks_mut(PIECE)) {
            target.read(start, &mut values[..bits.len()]);
            for (bit, &q) in bits.iter_mut().zip(&values) {
                *bit = *bit & (q > 0.0) | (q == 1.0);
            }
        }
    }
}
