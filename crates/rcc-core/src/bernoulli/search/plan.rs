//! Chooses the number of stages of a tile. Only size and time depend on the estimates here.

use std::f64::consts::LN_2;

use super::table::{REACH, normal_cdf};
use crate::bernoulli::code::{STAGES, STRETCH};
use crate::bernoulli::{PIECE, divergence};
use crate::simd::dispatch;
use crate::stages::path_bits;
use crate::step::Context;
use crate::{Values, cost, math};

/// How to steer a tile.
#[derive(Clone, Copy)]
pub(in crate::bernoulli) struct Plan {
    pub stages: usize,
    /// The bits by which the stages are shorter than sending the tile one by one.
    pub saving: f64,
}

impl Plan {
    /// The cheapest plan. There is none if the stages alone outweigh the flips of a shared draw.
    pub fn new(pair: [Values; 2], elements: usize, context: Context) -> Option<Self> {
        let (load, flips) = dispatch!(context.runtime.tier, survey(pair, elements));
        Self::of(load, flips, elements, context)
    }

    /// About how many bits a tile takes, by the cheapest plan or without one.
    pub fn bits(pair: [Values; 2], elements: usize, context: Context) -> f64 {
        let (load, flips) = dispatch!(context.runtime.tier, survey(pair, elements));
        flips - Self::of(load, flips, elements, context).map_or(0.0, |plan| plan.saving)
    }

    fn of(load: Load, flips: f64, elements: usize, context: Context) -> Option<Self> {
        let plan = |&stages: &usize| {
            let along = (2.0 * LN_2 * load.bits(stages as f64) / stages as f64).sqrt();
            let path = path_bits(along, stages, elements, context.effort);
            let bits = path * stages as f64 + cost::BIT_STAGES.of(stages as f64);
            Self {
                stages,
                saving: flips - bits,
            }
        };
        // Time is in proportion to the stages: up to 16 at the least effort, and 64 at the most.
        let most = [7, 7, 7, 8, 8, 9, 9, 10, 11][context.effort.level() as usize - 1];
        let plans = STAGES[1..=most].iter().map(plan);
        // A stage must also earn its time, by saving a part in 1,000.
        let price = |plan: &Self| (flips - plan.saving) * (1000 + plan.stages) as f64;
        let best = plans.min_by(|a, b| price(a).total_cmp(&price(b)));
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
    /// The KL of the stages.
    fn bits(self, stages: f64) -> f64 {
        self.kl_bits * (1.0 + cost::BIT_LOSS / (stages + 2.0))
            + self.rare_bits * (cost::RARE_LOSS[0] + cost::RARE_LOSS[1] / stages) / stages
    }
}

/// The load of a tile, and the bits that it takes one by one.
#[inline(always)]
fn survey([target, prior]: [Values; 2], elements: usize) -> (Load, f64) {
    let (mut counts, rarest) = (FlipCounts::new(elements), normal_cdf(-f64::from(REACH)));
    let [mut q, mut p, mut kl_bits, mut rare_bits] = [[0.0; PIECE]; 4];
    for stretch in (0..elements).step_by(STRETCH) {
        let mut flips = [0.0; PIECE];
        for start in (stretch..elements.min(stretch + STRETCH)).step_by(PIECE) {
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
                rare_bits[i] += bits * (square + cost::CERTAIN_SQUARE * bits.min(1.0));
                flips[i] += (q[i] - p[i]).abs();
            }
        }
        counts.add(stretch, flips.iter().sum());
    }
    let load = Load {
        kl_bits: kl_bits.iter().sum(),
        rare_bits: rare_bits.iter().sum(),
    };
    (load, counts.bits())
}

/// The flips that each stretch of a tile is expected to have.
pub(super) struct FlipCounts {
    elements: usize,
    counts: Vec<f64>,
}

impl FlipCounts {
    pub fn new(elements: usize) -> Self {
        let counts = vec![0.0; elements.div_ceil(STRETCH)];
        Self { elements, counts }
    }

    pub fn add(&mut self, element: usize, count: f64) {
        self.counts[element / STRETCH] += count;
    }

    /// Their entropy, and 2 bits for each stretch that has any.
    pub fn bits(&self) -> f64 {
        let stretch_bits = |(stretch, &count): (usize, &f64)| {
            let length = STRETCH.min(self.elements - stretch * STRETCH) as f64;
            let entropy = 1.0 - divergence::bits((count / length).clamp(0.0, 1.0), 0.5);
            length * entropy + 2.0 * count.min(1.0)
        };
        self.counts.iter().enumerate().map(stretch_bits).sum()
    }
}

#[cfg(test)]
mod calibrate {
    use super::*;
    use crate::bernoulli::code::Models;
    use crate::cost::fit::{Point, context, report, size};
    use crate::random::{Key, Purpose};
    use crate::runtime::Runtime;

    fn send(seed: u64, runtime: &Runtime) -> Option<Point<5>> {
        let (context, count) = (context(seed, 5, runtime), 1 << (11 + seed % 5));
        let (centre, change) = (-((seed % 4) as f64), [0.1, 0.3, 1.0][seed as usize % 3]);
        let mut stream = Key::new(!seed).stream(Purpose::Encoder);
        let element = |_| {
            let logit = centre + stream.normal();
            [logit + change * stream.normal(), logit]
                .map(|x| 1.0 / (1.0 + libm::exp(-x)))
                .into()
        };
        let (q, p): (Vec<_>, Vec<_>) = (0..count).map(element).unzip::<f64, f64, _, _>();
        let pair = [Values::F64(&q), Values::F64(&p)];
        let (plan, (load, flips)) = (Plan::new(pair, count, context)?, survey(pair, count));
        let code = super::super::encode(
            pair,
            Default::default(),
            true,
            context,
            &mut vec![false; count],
        )
        .unwrap();
        let (stages, rare) = (plan.stages as f64, load.rare_bits / plan.stages as f64);
        Some(Point {
            bits: size(|range| Models::default().write(range, &code)),
            estimate: flips - plan.saving,
            slopes: [
                1.0,
                stages,
                load.kl_bits / (stages + 2.0),
                rare,
                rare / stages,
            ],
        })
    }

    #[test]
    #[ignore = "run by benches/calibrate"]
    fn steered_bits() {
        let runtime = Runtime::new(1);
        let constants = [
            ("BIT_STAGES.fixed", cost::BIT_STAGES.fixed),
            ("BIT_STAGES.each", cost::BIT_STAGES.each),
            ("BIT_LOSS", cost::BIT_LOSS),
            ("RARE_LOSS[0]", cost::RARE_LOSS[0]),
            ("RARE_LOSS[1]", cost::RARE_LOSS[1]),
        ];
        report(constants, (0..1200).filter_map(|seed| send(seed, &runtime)));
    }
}
