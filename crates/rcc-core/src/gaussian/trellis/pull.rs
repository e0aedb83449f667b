//! The pull λ that steers an element to its variance.
//!
//! An element ends with variance `F(λ) = Σ v_j / (1 + λ τ_j)²`, which falls towards the last
//! stage's v as λ grows. The pull solves F(λ) = s².

use super::schedule::Share;

/// How much of a variance may go unmet. Scales that differ by single-precision rounding can then
/// share one stage, and no tensor within the limits has elements enough to show it.
pub(in crate::gaussian) const TOLERANCE: f64 = 1e-6;

/// A solution of F(λ) = s², with λ at least -1.
#[derive(Clone, Copy, Debug)]
pub(in crate::gaussian) struct Pull {
    /// λ.
    pub strength: f64,
    /// The variance beyond F(-1), which the encoder adds by a draw of its own.
    pub excess: f64,
}

/// Inverts F for one schedule.
pub(in crate::gaussian) struct Pulls<'a> {
    /// Every stage but the last. They add up to G(λ) = F(λ) - `last`.
    steered: &'a [Share],
    last: f64,
    /// G(-1).
    ceiling: f64,
    /// λ and its derivative at each value of G that has four bits of mantissa, from `first_node`
    /// up, filled on demand.
    nodes: Vec<Option<(f64, f64)>>,
    first_node: u64,
}

impl<'a> Pulls<'a> {
    const NODE_SHIFT: u32 = 48;

    pub fn new(shares: &'a [Share]) -> Self {
        let (steered, last) = shares.split_at(shares.len() - 1);
        let last = last[0].variance;
        Self {
            steered,
            last,
            ceiling: sums(steered, -1.0).0,
            nodes: Vec::new(),
            first_node: (last / 4.0).to_bits() >> Self::NODE_SHIFT,
        }
    }

    /// The pull for `variance`, which must exceed the last stage's unless there is only one stage.
    pub fn solve(&self, variance: f64) -> Pull {
        let wanted = variance - self.last;
        if wanted < self.ceiling && !self.steered.is_empty() {
            return Pull {
                strength: self.root(wanted).0,
                excess: 0.0,
            };
        }
        let excess = wanted - self.ceiling;
        Pull {
            strength: -1.0,
            excess: if excess > TOLERANCE { excess } else { 0.0 },
        }
    }

    /// [`Self::solve`] by cubic Hermite interpolation.
    #[inline]
    pub fn interpolate(&mut self, variance: f64) -> Pull {
        let wanted = variance - self.last;
        let node = wanted.to_bits() >> Self::NODE_SHIFT;
        if wanted < self.last / 4.0 || wanted >= 0.9 * self.ceiling {
            return self.solve(variance);
        }
        let [left, right] = [node, node + 1].map(|node| f64::from_bits(node << Self::NODE_SHIFT));
        let ((a, a_slope), (b, b_slope)) = (self.node(node), self.node(node + 1));
        let width = right - left;
        let t = (wanted - left) / width;
        let bend = (1.0 - t) * (a_slope * width - (b - a)) - t * (b_slope * width - (b - a));
        Pull {
            strength: a + t * ((b - a) + (1.0 - t) * bend),
            excess: 0.0,
        }
    }

    #[inline]
    fn node(&mut self, node: u64) -> (f64, f64) {
        let index = (node - self.first_node) as usize;
        if let Some(&Some(known)) = self.nodes.get(index) {
            return known;
        }
        self.nodes.resize(self.nodes.len().max(index + 1), None);
        let root = self.root(f64::from_bits(node << Self::NODE_SHIFT));
        *self.nodes[index].insert(root)
    }

    /// The λ at which G is `wanted`, and dλ/dG there. G^(-1/2) is concave and nearly linear, so
    /// Newton's method on it converges from anywhere, and in a few rounds.
    fn root(&self, wanted: f64) -> (f64, f64) {
        let mut strength = 1.0 / (wanted + self.last) - 1.0;
        loop {
            let (value, fall) = sums(self.steered, strength);
            let error = (value / wanted).sqrt() - 1.0;
            strength = (strength + 2.0 * value / fall * error).max(-1.0);
            if error.abs() < 1e-7 {
                return (strength, -1.0 / fall);
            }
        }
    }
}

/// G(λ) and -G'(λ).
fn sums(steered: &[Share], strength: f64) -> (f64, f64) {
    steered.iter().fold((0.0, 0.0), |(value, fall), share| {
        let damping = 1.0 / (1.0 + strength * share.rest);
        let term = share.variance * damping * damping;
        (value + term, fall + 2.0 * term * damping * share.rest)
    })
}

#[cfg(test)]
mod tests {
    use super::super::Schedule;
    use super::*;

    #[test]
    fn solved_and_interpolated_pulls_give_the_variance() {
        for splits in [vec![0], vec![-16, 8, -3], vec![-5; 200], vec![8; 16]] {
            let shares = Schedule { splits }.shares();
            let mut pulls = Pulls::new(&shares);
            let mut variance = pulls.last * 1.1;
            while variance < 100.0 {
                for pull in [pulls.solve(variance), pulls.interpolate(variance)] {
                    let reached = sums(&shares, pull.strength).0 + pull.excess;
                    assert!(
                        (reached / variance - 1.0).abs() < 3.0 * TOLERANCE,
                        "{variance}"
                    );
                }
                variance *= 1.037;
            }
        }
    }
}
