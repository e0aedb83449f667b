//! The boost that takes a bit from its prior's probability to its target's.
//!
//! Let D(a) be how much more often than Φ(a) the stages to come give a one. A stage of mean y that
//! spends the part c² of the remaining variance makes that
//!
//! ```text
//! D(a) = Φ(a + c y) - Φ(a) + E[D'((a + c y + c ξ) / √(1 - c²))]
//! ```
//!
//! with ξ standard normal, and D' that of the later stages. The terms are smooth and vanish at both
//! ends, so the trapezoid rule is exact to many digits. The table holds the inverse of the result.

use std::array::from_fn;
use std::f64::consts::{SQRT_2, TAU};
use std::sync::OnceLock;

use super::drift::Boost;
use crate::bernoulli::code::{STAGES, shares};
use crate::math;
use crate::stages::Share;

/// No element is steered whose prior has a probit beyond this, or odds beyond a million to one.
pub(super) const REACH: f32 = 4.75;

/// The grid of a has this many points to the unit, out to ±8.
const FINENESS: usize = 12;
const POINTS: usize = 16 * FINENESS + 1;
/// The points that interpolation needs on either side of the middle one.
const SIDE: usize = (REACH * FINENESS as f32) as usize + 2;
/// The boosts that are followed. Beyond the last, near 6, a flip costs about as little as steering.
const BOOSTS: usize = 26;
/// The cells between no gain and the most. They are even in its root, as small gains bend most.
const CELLS: usize = 128;

/// An element's *gain* is the probit of its target less that of its prior.
pub(super) struct Table {
    /// One for each point within [`SIDE`] of the middle.
    rows: Vec<Row>,
}

struct Row {
    /// The gain of the strongest boost.
    most: f32,
    /// The boost for each unit of gain, where the gain is ((i - 1) / [`CELLS`])² of the most.
    rates: [f32; CELLS + 3],
}

impl Table {
    /// The table of one of the [`STAGES`]. It takes milliseconds to make, so it is kept.
    pub fn of(stages: usize) -> &'static Self {
        static TABLES: [OnceLock<Table>; STAGES.len()] = [const { OnceLock::new() }; _];
        TABLES[STAGES.partition_point(|&count| count < stages)].get_or_init(|| Self::new(stages))
    }

    fn new(stages: usize) -> Self {
        // None is 0, where the rate would be 0 / 0.
        let boosts: [f64; BOOSTS] = from_fn(|i| (i as f64 - 0.5) * 0.25);
        let shares = shares(stages);
        // As an array they would grow the stack, which cannot fail with an error.
        let excesses = boosts
            .iter()
            .map(|&boost| excess(&shares, Boost::new(boost as f32)));
        let excesses = Vec::from_iter(excesses);
        let row = |index: usize| {
            let gains: [f64; BOOSTS] = from_fn(|i| gain(point(index), excesses[i][index]));
            let rates: [f64; BOOSTS] = from_fn(|i| boosts[i] / gains[i]);
            let most = gains[BOOSTS - 1];
            let gain =
                |cell| most * (cell as f64 - 1.0) * (cell as f64 - 1.0) / (CELLS * CELLS) as f64;
            Row {
                most: most as f32,
                rates: from_fn(|cell| interpolate(&gains, &rates, gain(cell)) as f32),
            }
        };
        let rows = (POINTS / 2 - SIDE..=POINTS / 2 + SIDE).map(row).collect();
        Self { rows }
    }

    /// The boost for a `gain` of at least 0 from the prior's `probit`, and the most that a boost can
    /// gain there. A larger gain gets the strongest boost.
    #[inline(always)]
    pub fn boost(&self, probit: f32, gain: f32) -> (f32, f32) {
        if probit.abs() >= REACH {
            return (0.0, 0.0);
        }
        let (first, weights) = cubic(probit * FINENESS as f32 + (SIDE - 1) as f32, 2 * SIDE - 3);
        let rows: &[Row; 4] = self.rows[first..].first_chunk().expect("within reach");
        let most = dot(weights, rows.each_ref().map(|row| row.most));
        let gain = gain.min(most);
        let (first, cell_weights) = cubic((gain / most).sqrt() * CELLS as f32, CELLS - 1);
        let mut rates = [0.0; 4];
        for (row, weight) in rows.iter().zip(weights) {
            for (sum, rate) in rates.iter_mut().zip(&row.rates[first..first + 4]) {
                *sum += weight * rate;
            }
        }
        (gain * dot(cell_weights, rates), most)
    }
}

/// The cell of `x`, up to `last`, and the weights of the four nodes around it. Node i is at i - 1.
#[inline(always)]
fn cubic(x: f32, last: usize) -> (usize, [f32; 4]) {
    let cell = (x as i32).min(last as i32);
    let x = x - cell as f32;
    // Each weight has a root at each of the other nodes.
    let roots = [
        [0.0, -1.0, -1.0, -1.0],
        [1.0, 1.0, 0.0, 0.0],
        [2.0, 2.0, 2.0, 1.0],
    ];
    let mut weights = [-1.0 / 6.0, 0.5, -0.5, 1.0 / 6.0];
    for roots in roots {
        for (weight, root) in weights.iter_mut().zip(roots) {
            *weight *= x - root;
        }
    }
    (cell as usize, weights)
}

#[inline(always)]
fn dot(a: [f32; 4], b: [f32; 4]) -> f32 {
    (a[0] * b[0] + a[2] * b[2]) + (a[1] * b[1] + a[3] * b[3])
}

/// Lagrange's polynomial through the six nodes around `x`. The `xs` rise.
fn interpolate(xs: &[f64], ys: &[f64], x: f64) -> f64 {
    let first = xs.partition_point(|&node| node < x).clamp(3, xs.len() - 3) - 3;
    let term = |i: usize| {
        let others = (first..first + 6).filter(|&j| j != i);
        others.fold(ys[i], |term, j| term * (x - xs[j]) / (xs[i] - xs[j]))
    };
    (first..first + 6).map(term).sum()
}

fn point(index: usize) -> f64 {
    (index as f64 - (POINTS / 2) as f64) / FINENESS as f64
}

/// Φ, to a few units in the last place of its lower tail.
pub(super) fn normal_cdf(x: f64) -> f64 {
    libm::erfc(-x / SQRT_2) / 2.0
}

/// How far an `excess` of probability moves a `probit`. The nearer tail keeps its digits.
fn gain(probit: f64, excess: f64) -> f64 {
    let side = 1f64.copysign(-probit);
    side * math::normal_quantile(normal_cdf(side * probit) + side * excess) - probit
}

/// D before the first stage, at each point.
fn excess(shares: &[Share], boost: Boost) -> [f64; POINTS] {
    let pushes: [f64; POINTS] = from_fn(|index| boost.push(point(index) as f32).into());
    let tails: [f64; POINTS] = from_fn(|index| normal_cdf(-point(index).abs()));
    shares.iter().rev().fold([0.0; POINTS], |later, share| {
        let part = share.variance / (share.variance + share.rest);
        from_fn(|index| {
            let (a, moved) = (point(index), point(index) + part * pushes[index]);
            let side = 1f64.copysign(-a);
            let now = side * (normal_cdf(side * moved) - tails[index]);
            if share.is_last() {
                return now;
            }
            now + average(&later, moved / (1.0 - part).sqrt(), part / (1.0 - part))
        })
    })
}

/// The average of `values` under a normal law. From the peak outwards, each weight is the last one
/// times a factor that itself shrinks by a constant factor.
fn average(values: &[f64; POINTS], mean: f64, variance: f64) -> f64 {
    let variance = variance * (FINENESS * FINENESS) as f64;
    let mean = mean * FINENESS as f64 + (POINTS / 2) as f64;
    let peak = (mean as usize).min(POINTS - 1);
    let offset = peak as f64 - mean;
    let shrink = libm::exp(-1.0 / variance);
    let flank = |values: &mut dyn Iterator<Item = &f64>, offset: f64| {
        let (mut sum, mut weight) = (0.0, 1.0);
        let mut factor = libm::exp(-(offset + 0.5) / variance);
        for value in values {
            weight *= factor;
            if weight < 1e-16 {
                break;
            }
            (sum, factor) = (sum + weight * value, factor * shrink);
        }
        sum
    };
    let above = flank(&mut values[peak + 1..].iter(), offset);
    let below = flank(&mut values[..peak].iter().rev(), -offset);
    let height = libm::exp(-offset * offset / (2.0 * variance)) / (TAU * variance).sqrt();
    height * (below + values[peak] + above)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bernoulli::search::drift::Boosted;
    use crate::random::{Key, Purpose};
    use crate::stages::Drift;

    /// The probability of a zero, by carrying the density of the sum forwards on a grid of its own.
    fn zeros(stages: usize, probit: f64, boost: f32) -> f64 {
        const NODES: usize = 161;
        let shares = shares(stages);
        let mut drift = Boosted::new(shares.clone(), NODES).unwrap();
        drift.set(0, &[probit; NODES], &[boost; NODES]);
        let (mut sums, mut masses, mut zeros) = (vec![0.0], vec![1.0], 0.0);
        for (stage, share) in shares.iter().enumerate() {
            let (root, mut means) = (share.variance.sqrt(), [0.0; NODES]);
            drift.means(stage, 0, &sums, &mut means);
            let centres = sums.iter().zip(means).map(|(x, y)| x + root * f64::from(y));
            let parts: Vec<_> = centres.zip(masses).collect();
            // What lands below the grid ends as a zero.
            let step = share.rest.sqrt() / 9.0;
            let below = |edge: f64| {
                parts
                    .iter()
                    .map(move |(x, mass)| mass * normal_cdf((edge - x) / root))
            };
            if share.is_last() {
                return zeros + below(-probit).sum::<f64>();
            }
            sums = (0..NODES)
                .map(|i| (i as f64 - 80.0) * step - probit)
                .collect();
            let mass_at = |at: f64| {
                let density =
                    |(x, mass): &(f64, f64)| mass * libm::exp(-((at - x) / root).powi(2) / 2.0);
                parts.iter().map(density).sum::<f64>() * step / (root * TAU.sqrt())
            };
            masses = sums.iter().map(|&at| mass_at(at)).collect();
            let outside = (1..).map(|i| mass_at(sums[0] - f64::from(i) * step));
            zeros += outside.take_while(|&mass| mass > 1e-18).sum::<f64>();
        }
        unreachable!()
    }

    #[test]
    fn a_boost_gains_what_was_asked() {
        let mut stream = Key::new(1).stream(Purpose::Encoder);
        for &stages in &STAGES[1..] {
            for trial in 0..240 / stages {
                let (table, probit) = (Table::of(stages), (2.0 * stream.uniform() - 1.0) * 4.749);
                let most = f64::from(table.boost(probit as f32, 0.0).1);
                let gain = most * [1.0, stream.uniform(), 0.01][trial % 3];
                let boost = table.boost(probit as f32, gain as f32).0;
                let reached = -math::normal_quantile(zeros(stages, probit, boost)) - probit;
                let tolerance = if gain < 1.0 { 1e-4 } else { 1e-3 };
                assert!(
                    (reached / gain - 1.0).abs() < tolerance,
                    "{stages} {probit} {gain} {reached}"
                );
            }
        }
    }
}
