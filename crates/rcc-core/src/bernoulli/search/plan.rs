//! Chooses the number of stages of a tile. Only size and time depend on the estimates here.

use std::f64::consts::LN_2;

use super::table::{REACH, normal_cdf};
use crate::bernoulli::code::{SPAN, STAGES};
use crate::bernoulli::{PIECE, divergence};
use crate::simd::dispatch;
use crate::stages::path_bits;
use crate::step::Context;
use crate::{Values, math};

/// What a stage costs beyond its path.
const STAGE_BITS: f64 = 2.5;
/// What the exact last stage and the fields before the first add.
const END_BITS: f64 = 14.0;

/// How to steer a tile.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub stages: usize,
    /// The bits by which the stages are shorter than sending the tile one by one.
    pub saving: f64,
}

impl Plan {
    /// The cheapest plan. There is none if the stages alone outweigh the flips of a shared draw.
    pub fn new(pair: [Values; 2], elements: usize, context: Context) -> Option<Self> {
        let (load, flips) = dispatch!(context.runtime.tier, survey(pair, elements));
        let plan = |&stages: &usize| {
            let along = (2.0 * LN_2 * load.bits(stages as f64) / stages as f64).sqrt();
            let path = path_bits(along, stages, elements, context.effort);
            let bits = (path + STAGE_BITS) * stages as f64 + END_BITS;
            Self {
                stages,
                saving: flips - bits,
            }
        };
        // Time is in proportion to the stages: up to 16 at the least effort, and 64 at the most.
        let most = [7, 7, 7, 8, 8, 9, 9, 10, 11][context.effort.level() as usize - 1];
        let plans = STAGES[1..=most].iter().map(plan);
        // A stage must also earn its time, by saving a part in 1,000.
        let cost = |plan: &Self| (flips - plan.saving) * (1000 + plan.stages) as f64;
        let best = plans.min_by(|a, b| cost(a).total_cmp(&cost(b)));
        best.filter(|plan| plan.saving > 0.0)
    }
}

/// What the elements within reach of steering carry.
#[derive(Clone, Copy)]
struct Load {
    kl_bits: f64,
    /// The same sum, with each element weighted by the square of its prior's probit.
    rare_bits: f64,
}

impl Load {
    /// The KL of the stages. Each can follow only the linear part of a bit's probability, which is
    /// the smaller the rarer one of its values is. The second term is a fit.
    fn bits(self, stages: f64) -> f64 {
        self.kl_bits * (1.0 + 1.57 / (stages + 2.0))
            + self.rare_bits * (0.3 + 0.6 / stages) / stages
    }
}

/// The load of a tile, and the bits that it takes one by one.
#[inline(always)]
fn survey([target, prior]: [Values; 2], elements: usize) -> (Load, f64) {
    let (mut counts, rarest) = (FlipCounts::new(elements), normal_cdf(-f64::from(REACH)));
    let [mut q, mut p, mut kl_bits, mut rare_bits] = [[0.0; PIECE]; 4];
    for span in (0..elements).step_by(SPAN) {
        let mut flips = [0.0; PIECE];
        for start in (span..elements.min(span + SPAN)).step_by(PIECE) {
            let length = PIECE.min(elements - start);
            target.read(start, &mut q[..length]);
            prior.read(start, &mut p[..length]);
            for i in 0..length {
                // Pólya's approximation, with a logarithm that is linear within each octave.
                let (mantissa, exponent) = math::split(4.0 * p[i].abs() * (1.0 - p[i]));
                let square = 1.09 * (f64::from(1 - exponent) - mantissa);
                let is_within_reach = (p[i] - 0.5).abs() < 0.5 - rarest;
                let bits = if is_within_reach {
                    divergence::bits(q[i], p[i])
                } else {
                    0.0
                };
                kl_bits[i] += bits;
                rare_bits[i] += bits * square;
                flips[i] += (q[i] - p[i]).abs();
            }
        }
        counts.add(span, flips.iter().sum());
    }
    let load = Load {
        kl_bits: kl_bits.iter().sum(),
        rare_bits: rare_bits.iter().sum(),
    };
    (load, counts.bits())
}

/// The flips that each span of a tile is expected to have.
pub(super) struct FlipCounts {
    elements: usize,
    counts: Vec<f64>,
}

impl FlipCounts {
    pub fn new(elements: usize) -> Self {
        let counts = vec![0.0; elements.div_ceil(SPAN)];
        Self { elements, counts }
    }

    pub fn add(&mut self, element: usize, count: f64) {
        self.counts[element / SPAN] += count;
    }

    /// Their entropy, and 2 bits for each span that has any.
    pub fn bits(&self) -> f64 {
        let span_bits = |(span, &count): (usize, &f64)| {
            let length = SPAN.min(self.elements - span * SPAN) as f64;
            let entropy = 1.0 - divergence::bits((count / length).clamp(0.0, 1.0), 0.5);
            length * entropy + 2.0 * count.min(1.0)
        };
        self.counts.iter().enumerate().map(span_bits).sum()
    }
}
