//! Exact rejection sampling in linear time, for many continuous variables.
//!
//! A single balancer accepts about one try in sqrt(k). But a bell curve g fits under most of any tilted
//! density p, and `max(p, g) = g + (p - g)⁺` is a mixture. First choose each variable's component.
//! A fixed share of them falls in the bell curves; their sum is normal, so they can take the
//! remainder together, and it is about as wide as the whole sum. The tries no longer grow with k.

use std::f64::consts::TAU;

use rand_distr::{Distribution, StandardNormal};
use rcc_core::memory;

use super::tries::Tries;
use super::{Survey, Tally};
use crate::envelope::{Envelope, Moments, checked};
use crate::error::Result;
use crate::numeric::{Rng, uniform};
use crate::problem::Problem;
use crate::term::Term;
use crate::tilt;

/// With fewer variables, too few of them fall in the bell curves.
pub(super) const MIN_VARIABLES: usize = 500;
/// A bell curve stays under its density for this many standard deviations. What sticks out further,
/// 1e-10 of it, is rejected and so cannot bias the draws. The evidence neglects it.
const REACH: f64 = 6.5;
/// Tries whose bell curves have less than `least_variance` are rejected. They have a probability
/// below `exp(-RARITY)`, which a 53-bit uniform could not show.
pub(super) const RARITY: f64 = 45.0;

#[derive(Clone, Copy)]
struct Bell {
    mean: f64,
    std: f64,
    ln_top: f64,
}

impl Bell {
    /// Among a few bell curves under the tilted density, the one that adds most variance.
    fn under(term: &Term, theta: f64, moments: Moments) -> Self {
        let spread = moments.variance.sqrt();
        let mut best = Self {
            mean: 0.0,
            std: 1.0,
            ln_top: f64::NEG_INFINITY,
        };
        // The mean, and both flanks for skewed laws. Only speed depends on the choice.
        for offset in [0.0, -1.5, -0.7, 0.7, 1.5] {
            let mean = moments.mean + offset * spread;
            let widest =
                (0.99 * (mean - term.span.0).min(term.span.1 - mean) / REACH).min(0.95 * spread);
            for std in [widest, 0.7 * widest]
                .into_iter()
                .filter(|&std| std > 0.0 && !term.is_lattice())
            {
                let room = (-13..=13).map(|step| {
                    let z = REACH * f64::from(step) / 13.0;
                    term.ln_density(mean + z * std) + theta * (mean + z * std) + 0.5 * z * z
                });
                // The margin covers what lies between the points.
                let ln_top = room.fold(f64::MAX, f64::min) - 0.1;
                if ln_top + 3.0 * std.ln() > best.ln_top + 3.0 * best.std.ln() {
                    best = Self { mean, std, ln_top };
                }
            }
        }
        best
    }

    /// Its mass, over the mass whose log is given.
    fn share(&self, ln_mass: f64) -> f64 {
        (self.ln_top - ln_mass).exp() * self.std * TAU.sqrt()
    }

    #[inline]
    fn ln_height(&self, y: f64) -> f64 {
        self.ln_top - 0.5 * ((y - self.mean) / self.std).powi(2)
    }
}

/// One term's mixture.
struct Part {
    envelope: Envelope,
    bell: Bell,
    /// The bell's share of its own and the envelope's mass together.
    chance: f64,
}

impl Part {
    /// A draw of `(p - g)⁺`, or `None` for the bell, each in proportion to its mass.
    #[inline]
    fn draw(&self, term: &Term, rng: &mut Rng) -> Result<Option<f64>> {
        loop {
            let u = uniform(rng);
            if u < self.chance {
                return Ok(None);
            }
            let (y, piece) = self.envelope.sample(rng);
            let fit = checked(self.envelope.ln_fit(term, piece, y).exp())?;
            if u - self.chance
                < (1.0 - self.chance) * (fit - (self.bell.ln_height(y) - piece.at(y)).exp())
            {
                return Ok(Some(y));
            }
        }
    }
}

pub(super) struct NormalPart {
    parts: Vec<Part>,
    least_variance: f64,
    theta: f64,
    pilot: Tally,
}

impl NormalPart {
    /// `None` where a single balancer would do better.
    pub fn new(problem: &Problem) -> Result<Option<Self>> {
        if problem.free < MIN_VARIABLES || problem.is_lattice() {
            return Ok(None);
        }
        let theta = tilt::centre(problem)?;
        // A heavy tail leaves a far spike, which counts in the moments but in hardly any try.
        let least_share = 0.01 / problem.free as f64;
        let (mut parts, mut stored) = (memory::with_capacity(problem.terms.len())?, 0);
        let (mut excess, mut variance, mut bells, mut squares) = (-problem.total, 0.0, 0.0, 0.0);
        for term in &problem.terms {
            problem.progress.check()?;
            let close = tilt::loose_envelope(term, theta)?;
            close.check_precision()?;
            let moments = close.bulk_moments(least_share);
            let bell = Bell::under(term, theta, moments);
            let count = term.count as f64;
            excess += count * close.close_mean(term, least_share);
            variance += count * moments.variance;
            // The envelope has more mass than the density, so this share errs on the safe side.
            let share = bell.share(close.ln_mass);
            bells += count * share * bell.std.powi(2);
            squares += count * share * bell.std.powi(4);
            // Each variable is rejected on its own, so a loose envelope will do where memory counts.
            let envelope = if term.count > 100 {
                close
            } else {
                Envelope::new(term, &[term.span], theta, 0.1)?
            };
            super::count_pieces(&mut stored, envelope.pieces.len())?;
            let odds = bell.share(envelope.ln_mass);
            parts.push(Part {
                envelope,
                bell,
                chance: odds / (1.0 + odds),
            });
        }
        // A sum of independent non-negative terms falls t short of its mean with probability at
        // most exp(-t² / (2 Σ E[term²])).
        let least_variance = (bells - (2.0 * RARITY * squares).sqrt()).max(0.0);
        let tries = (variance / least_variance).sqrt() * (0.5 * excess * excess / variance).exp();
        // A single balancer needs about this many.
        if tries.is_nan() || tries > 2.0 * (problem.free as f64).sqrt() {
            return Ok(None);
        }
        let sampler = Self {
            parts,
            least_variance,
            theta,
            pilot: Tally::default(),
        };
        let pilot = sampler.longer_pilot(problem, Tally::default(), |pilot| {
            pilot.fit.count == 0.0 && pilot.remainder.count < 30.0 * tries
        })?;
        // The first try to pass shows that the sum has no gap there, and that the bells do fit.
        Ok((pilot.fit.sum == 1.0).then_some(Self { pilot, ..sampler }))
    }
}

impl Tries for NormalPart {
    fn name(&self) -> &'static str {
        "normal part"
    }

    fn survey(&self, problem: &Problem) -> Result<Survey> {
        let mut ln_mass = -self.theta * problem.total - 0.5 * (TAU * self.least_variance).ln();
        for (term, part) in problem.terms.iter().zip(&self.parts) {
            problem.progress.check()?;
            ln_mass += term.count as f64 * part.envelope.ln_integral(term, problem.free)?;
        }
        Ok(Survey::Tries {
            ln_mass,
            pilot: self.pilot,
        })
    }

    fn try_once(
        &self,
        problem: &Problem,
        rng: &mut Rng,
        ys: &mut [f64],
        tally: &mut Tally,
    ) -> Result<bool> {
        problem.progress.check()?;
        // NaN marks a variable of a bell curve until it is drawn.
        let (mut rest, mut variance, mut slots) = (problem.total, 0.0, ys.iter_mut());
        for (term, part) in problem.terms.iter().zip(&self.parts) {
            for slot in slots.by_ref().take(term.count) {
                let y = part.draw(term, rng)?;
                *slot = y.unwrap_or(f64::NAN);
                rest -= y.unwrap_or(part.bell.mean);
                variance += if y.is_none() {
                    part.bell.std * part.bell.std
                } else {
                    0.0
                };
            }
        }
        let enough = variance >= self.least_variance;
        let chance = if enough {
            (self.least_variance / variance).sqrt() * (-0.5 * rest * rest / variance).exp()
        } else {
            0.0
        };
        tally.remainder.add(chance);
        if uniform(rng) >= chance {
            return Ok(false);
        }

        // Normals given their sum: draw them freely, then share out the shortfall by variance.
        let parts = || {
            problem
                .terms
                .iter()
                .zip(&self.parts)
                .flat_map(|pair| std::iter::repeat_n(pair, pair.0.count))
        };
        let marked = ys.iter_mut().zip(parts()).filter(|(y, _)| y.is_nan());
        let mut marked = memory::collect(marked)?;
        for (y, (_, part)) in &mut marked {
            **y = part.bell.std * Distribution::<f64>::sample(&StandardNormal, rng);
            rest -= **y;
        }
        let mut ln_fit = 0.0;
        for (y, (term, Part { bell, .. })) in marked {
            *y += bell.mean + rest / variance * bell.std * bell.std;
            ln_fit += (term.ln_tilted(*y, self.theta) - bell.ln_height(*y)).min(0.0);
        }
        tally.fit.add(ln_fit.exp());
        Ok(uniform(rng) < ln_fit.exp())
    }
}
