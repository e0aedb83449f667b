//! Families whose conditional law has a closed form.

use std::f64::consts::TAU;

use rand_distr::{Binomial, Distribution, Gamma, StandardNormal};
use statrs::function::gamma::ln_gamma;

use super::{Evidence, Route, Tally};
use crate::error::{Error, Result};
use crate::law::Kind;
use crate::numeric::{Rng, Sum, ln_poisson, uniform};
use crate::problem::Problem;
use crate::term::Term;

pub(super) struct Closed {
    form: Form,
    /// The total, measured from the sum of the variables' means (normals) or from zero.
    total: f64,
    ln_evidence: f64,
}

/// What each free variable needs.
enum Form {
    /// The total leaves no choice.
    Point(Vec<f64>),
    /// Standard deviations, and the sum's variance.
    Normal(Vec<f64>, f64),
    /// Gammas of one scale: each shape, and a sampler for it, or for `shape + 1` if it is below 1.
    Dirichlet(Vec<(f64, Gamma<f64>)>),
    /// Poissons: each mean's share of itself and those after it.
    Multinomial(Vec<f64>),
}

/// One parameter of every free variable, if each has it and none is bounded.
fn all<T>(problem: &Problem, parameter: impl Fn(&Term) -> Option<T>) -> Option<Vec<T>> {
    problem
        .each()
        .map(|term| parameter(term).filter(|_| !term.law.truncated))
        .collect()
}

/// The total of the variables measured from x = `zero(term)`.
fn total_from(problem: &Problem, zero: impl Fn(&Term) -> f64) -> f64 {
    let mut total = Sum::default();
    total.add(problem.total);
    problem
        .each()
        .for_each(|term| total.add(-term.y(zero(term))));
    total.value()
}

fn normal_mean(term: &Term) -> f64 {
    term.law.location_and_scale().0
}

impl Closed {
    pub fn point(problem: &Problem, point: &[f64]) -> Result<Self> {
        let mut heights = problem
            .each()
            .zip(point)
            .map(|(term, &y)| term.ln_density(y));
        if heights.any(|height| height == f64::NEG_INFINITY || height.is_nan()) {
            return Err(Error::ImpossibleTotal(
                "it forces a variable to a value where its density is zero".into(),
            ));
        }
        // At a small distance d from the corner, the sum's density is d^(Σ α - 1) times a constant,
        // where α is 1 for a continuous variable, or the power of its pole.
        let (mut power, mut ln_constant) = (0.0, 0.0);
        for (term, &y) in problem.each().zip(point) {
            if let Some(&pole) = term.poles.iter().find(|pole| pole.at == y) {
                let (sliver, middle) = (term.sliver(pole), term.y(term.law.location_and_scale().0));
                let height = term.ln_density(y + sliver.copysign(middle - y));
                ln_constant += height + (1.0 - pole.power) * sliver.ln() + ln_gamma(pole.power);
                power += pole.power;
            } else {
                ln_constant += term.ln_density(y);
                power += if term.lattice { 0.0 } else { 1.0 };
            }
        }
        let ln_evidence = if power == 0.0 || power == 1.0 {
            ln_constant
        } else {
            f64::INFINITY.copysign(1.0 - power)
        };
        Ok(Self {
            form: Form::Point(point.to_vec()),
            total: 0.0,
            ln_evidence,
        })
    }

    pub fn new(problem: &Problem) -> Option<Self> {
        Self::normal(problem)
            .or_else(|| Self::dirichlet(problem))
            .or_else(|| Self::multinomial(problem))
    }

    fn normal(problem: &Problem) -> Option<Self> {
        let stds = all(problem, |term| match term.law.kind {
            Kind::Normal { std, .. } => Some(std * term.factor.abs()),
            _ => None,
        })?;
        let variance: f64 = stds.iter().map(|std| std * std).sum();
        let total = total_from(problem, normal_mean);
        let ln_evidence = -0.5 * (total * total / variance + (TAU * variance).ln());
        Some(Self {
            form: Form::Normal(stds, variance),
            total,
            ln_evidence,
        })
    }

    fn dirichlet(problem: &Problem) -> Option<Self> {
        let first = &problem.terms[0];
        let Kind::Gamma { scale, .. } = first.law.kind else {
            return None;
        };
        let common = scale * first.factor;
        let shapes = all(problem, |term| match term.law.kind {
            Kind::Gamma { shape, scale } if scale * term.factor == common => Some((
                shape,
                Gamma::new(if shape < 1.0 { shape + 1.0 } else { shape }, 1.0).ok()?,
            )),
            _ => None,
        })?;
        let (shape, total) = (
            shapes.iter().map(|pair| pair.0).sum::<f64>(),
            total_from(problem, |_| 0.0),
        );
        let x = total / common;
        let ln_density = if shape > 2.0 {
            ln_poisson(shape - 1.0, x)
        } else {
            (shape - 1.0) * x.ln() - x - ln_gamma(shape)
        };
        Some(Self {
            form: Form::Dirichlet(shapes),
            total,
            ln_evidence: ln_density - common.abs().ln(),
        })
    }

    fn multinomial(problem: &Problem) -> Option<Self> {
        let mut shares = all(problem, |term| match term.law.kind {
            Kind::Poisson { mean } => Some(mean),
            _ => None,
        })?;
        let mut mean = 0.0;
        for share in shares.iter_mut().rev() {
            mean += *share;
            *share /= mean;
        }
        let total = total_from(problem, |_| 0.0);
        Some(Self {
            form: Form::Multinomial(shares),
            total,
            ln_evidence: ln_poisson(total, mean),
        })
    }
}

impl Route for Closed {
    fn name(&self) -> &'static str {
        match self.form {
            Form::Point(_) => "point",
            Form::Normal(..) => "normal",
            Form::Dirichlet(_) => "dirichlet",
            Form::Multinomial(_) => "multinomial",
        }
    }

    fn draw(&self, problem: &Problem, rng: &mut Rng, ys: &mut [f64], _: &mut Tally) -> Result<f64> {
        match &self.form {
            Form::Point(point) => ys.copy_from_slice(point),
            Form::Normal(stds, variance) => {
                for (y, std) in ys.iter_mut().zip(stds) {
                    *y = std * Distribution::<f64>::sample(&StandardNormal, rng);
                }
                let shortfall = (self.total - ys.iter().sum::<f64>()) / variance;
                for ((y, std), term) in ys.iter_mut().zip(stds).zip(problem.each()) {
                    *y += shortfall * std * std + term.y(normal_mean(term));
                }
            }
            Form::Dirichlet(shapes) => {
                // In logs, since with tiny shapes every gamma can underflow.
                for (y, (shape, gamma)) in ys.iter_mut().zip(shapes) {
                    *y = gamma.sample(rng).ln()
                        + if *shape < 1.0 {
                            uniform(rng).ln() / shape
                        } else {
                            0.0
                        };
                }
                let top = ys.iter().copied().fold(f64::MIN, f64::max);
                ys.iter_mut().for_each(|y| *y = (*y - top).exp());
                let scale = self.total / ys.iter().sum::<f64>();
                for (y, term) in ys.iter_mut().zip(problem.each()) {
                    *y = *y * scale + term.y(0.0);
                }
            }
            Form::Multinomial(shares) => {
                let mut left = self.total as u64;
                for ((y, &share), term) in ys.iter_mut().zip(shares).zip(problem.each()) {
                    let taken = Binomial::new(left, share)
                        .expect("a share is in [0, 1]")
                        .sample(rng);
                    left -= taken;
                    *y = term.y(taken as f64);
                }
            }
        }
        Ok(0.0)
    }

    fn evidence(&self, _: &Tally, _: &[f64]) -> Result<Evidence> {
        Ok(Evidence {
            ln: self.ln_evidence,
            error: 0.0,
        })
    }
}
