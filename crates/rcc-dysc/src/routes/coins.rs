//! Exact sampling of Bernoullis, straight from their probabilities: no term is made for each.
//!
//! With probability `2 min(p, 1 - p)` a Bernoulli is a fair coin, and otherwise it is its likelier
//! value. First choose which it is for each tilted variable. The fair coins hold at least half of the
//! variance and their sum is binomial, so they can take the remainder together. Many variables
//! need about 1.4 tries, and no problem over about 20.

use std::f64::consts::TAU;

use rcc_core::memory;
use rcc_core::runtime::Progress;

use super::normal_part::RARITY;
use super::tries::Tries;
use super::{Survey, Tally};
use crate::error::Result;
use crate::numeric::{Rng, ln_binomial, uniform};
use crate::problem::Problem;
use crate::tilt;

/// Marks a fair coin until it is tossed.
const FAIR: f64 = 0.5;

pub(crate) struct Coins {
    pub probabilities: Vec<f64>,
    theta: f64,
    variance: f64,
    /// Tries with fewer fair coins are rejected. They have a probability below `exp(-RARITY)`.
    least_fair: f64,
}

/// For each variable, its tilted probabilities of 1 and of 0, but for a factor of its own.
fn tilted(probabilities: &[f64], theta: f64) -> impl Iterator<Item = (f64, f64)> + Clone {
    let [one, zero] = [theta, -theta].map(|ln| ln.clamp(-700.0, 0.0).exp());
    let pair = move |p: &f64| (p * one, (1.0 - p) * zero);
    probabilities.iter().map(pair)
}

/// The tilted mean and variance of the sum, and the mean number of fair coins.
pub(crate) fn coin_moments(probabilities: &[f64], theta: f64) -> (f64, f64, f64) {
    tilted(probabilities, theta).fold((0.0, 0.0, 0.0), |sums, (one, zero)| {
        let (p, q) = (one / (one + zero), zero / (one + zero));
        (sums.0 + p, sums.1 + p * q, sums.2 + 2.0 * p.min(q))
    })
}

/// The probability that Bernoullis add up to a typical `total`. It inverts the characteristic function
/// of their sum less the total, on so many points of the circle that, by Bernstein's inequality, the
/// sums that they confuse with the total have under e^-60 of the mass.
///
/// `visit` gets each point above the real axis that matters, and the function's value there.
pub(crate) fn circle(
    probabilities: impl Iterator<Item = f64> + Clone,
    variance: f64,
    total: f64,
    mut visit: impl FnMut((f64, f64), (f64, f64)) -> Result<()>,
) -> Result<f64> {
    let (half, mut sum) = ((6.0 * variance.sqrt()) as u32 + 21, 1.0);
    let points = f64::from(2 * half + 1);
    for point in (1..=half).map(f64::from) {
        let (sin, cos) = (TAU * point / points).sin_cos();
        let start = (-TAU * (point * total % points) / points).sin_cos();
        let (im, re) = probabilities.clone().fold(start, |(im, re), p| {
            let (a, b) = (1.0 - p + p * cos, p * sin);
            (im * a + re * b, re * a - im * b)
        });
        visit((cos, sin), (re, im))?;
        sum += 2.0 * re;
        // Its size only falls from here on.
        if re.hypot(im) < 1e-20 {
            break;
        }
    }
    Ok(sum / points)
}

impl Coins {
    /// `None` unless every variable has a probability, and the total leaves them a choice.
    pub fn new(
        each: impl Iterator<Item = Option<f64>>,
        total: f64,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let (mut probabilities, mut least, mut most) = (Vec::new(), 0.0, 0.0);
        for p in each {
            // No tilt that floats hold would lift a smaller one.
            let Some(p @ (0.0 | 1e-280..=1.0)) = p else {
                return Ok(None);
            };
            memory::push(&mut probabilities, p)?;
            (least, most) = (least + f64::from(p == 1.0), most + f64::from(p > 0.0));
        }
        if !(least < total && total < most && total.fract() == 0.0) {
            return Ok(None);
        }
        let theta = tilt::minimise(0.0, |theta| {
            progress.check()?;
            let (mean, variance, _) = coin_moments(&probabilities, theta);
            Ok((mean - total, variance))
        })?;
        let (_, variance, fair) = coin_moments(&probabilities, theta);
        Ok(Some(Self {
            probabilities,
            theta: theta.clamp(-700.0, 700.0),
            variance,
            least_fair: (fair - (2.0 * RARITY * fair).sqrt()).max(0.0).floor(),
        }))
    }
}

impl Tries for Coins {
    fn name(&self) -> &'static str {
        "coins"
    }

    fn survey(&self, problem: &Problem) -> Result<Survey> {
        let (pairs, total) = (|| tilted(&self.probabilities, self.theta), problem.total);
        let each = pairs().map(|(one, zero)| one / (one + zero));
        let chance = circle(each, self.variance, total, |_, _| {
            Ok(problem.progress.check()?)
        })?;
        let ln_factors: f64 = pairs().map(|(one, zero)| (one + zero).ln()).sum();
        let ln_tilt = self.theta * total - self.theta.max(0.0) * problem.free as f64;
        Ok(Survey::Computed(chance.ln() + ln_factors - ln_tilt))
    }

    fn try_once(
        &self,
        problem: &Problem,
        rng: &mut Rng,
        ys: &mut [f64],
        _: &mut Tally,
    ) -> Result<bool> {
        problem.progress.check()?;
        let (mut fair, mut rest) = (0.0, problem.total);
        for (y, (one, zero)) in ys.iter_mut().zip(tilted(&self.probabilities, self.theta)) {
            let is_fair = uniform(rng) * (one + zero) < 2.0 * one.min(zero);
            let (own, value) = (f64::from(is_fair), f64::from(!is_fair & (one > zero)));
            (*y, fair, rest) = (value + FAIR * own, fair + own, rest - value);
        }
        // The more fair coins, the less likely their likeliest sum.
        let ln_heads = |heads: f64, coins: f64| ln_binomial(heads, coins - heads, 0.5, 0.5);
        let ln_top = ln_heads((0.5 * self.least_fair).floor(), self.least_fair);
        let is_possible = fair >= self.least_fair && (0.0..=fair).contains(&rest);
        if !is_possible || uniform(rng).ln() >= ln_heads(rest, fair) - ln_top {
            return Ok(false);
        }
        for y in ys.iter_mut().filter(|y| **y == FAIR) {
            *y = f64::from(uniform(rng) < rest / fair);
            (fair, rest) = (fair - 1.0, rest - *y);
        }
        Ok(true)
    }
}
