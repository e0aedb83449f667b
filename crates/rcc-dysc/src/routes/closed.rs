//! Families whose conditional law has a closed form.

use std::f64::consts::TAU;

use rand_distr::{Binomial, Distribution, Exp1, Gamma, StandardNormal};
use rcc_core::memory;
use statrs::function::gamma::ln_gamma;

use super::{Route, Survey, Tally};
use crate::error::{Error, Result};
use crate::law::Kind;
use crate::numeric::{ExactSum, Rng, ln_binomial, ln_poisson, uniform};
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
    Point,
    /// Standard deviations, the sum's variance, and the index of the widest variable.
    Normal(Vec<f64>, f64, usize),
    /// Gammas of one scale: each shape, and a sampler for it, or for `shape + 1` if it is below 1.
    Dirichlet(Vec<(f64, Gamma<f64>)>),
    /// Poissons: each mean, and the sum of those after it.
    Multinomial(Vec<(f64, f64)>),
}

/// One parameter of every free variable, if each has it and none is bounded.
fn all<T>(problem: &Problem, parameter: impl Fn(&Term) -> Option<T>) -> Result<Option<Vec<T>>> {
    let fits = |term: &Term| !term.law.truncated && parameter(term).is_some();
    let all = || memory::collect(problem.each().filter_map(&parameter));
    Ok(problem.terms.iter().all(fits).then(all).transpose()?)
}

/// The total of the variables measured from x = `zero(term)`.
fn total_from(problem: &Problem, zero: impl Fn(&Term) -> f64) -> f64 {
    let mut total = ExactSum::default();
    total.add(problem.total);
    problem
        .each()
        .for_each(|term| total.add(-term.y(zero(term))));
    total.value()
}

fn normal_mean(term: &Term) -> f64 {
    term.law.location_and_scale().0
}

/// The successes in `n` trials of probability `p`, which is at most 1/2.
fn binomial(n: f64, p: f64, rng: &mut Rng) -> f64 {
    // `rand_distr` rounds `1 - p`, which puts an error of n ε on its probabilities.
    if n * f64::EPSILON < 1e-9 {
        let law = Binomial::new(n as u64, p).expect("p is a probability");
        return law.sample(rng) as f64;
    }
    // Devroye's rejection for log-concave laws on the integers: at a distance d from the mode, the
    // probability is at most `top min(1, exp(1 - top d))`. It takes 4 or 5 tries.
    let mode = ((n + 1.0) * p).floor();
    let ln_top = ln_binomial(mode, n - mode, p, 1.0 - p);
    let top = ln_top.exp();
    let flat = 1.0 + 0.5 * top;
    loop {
        let within = uniform(rng) * (flat + 1.0);
        let fall: f64 = if within < flat { 0.0 } else { Exp1.sample(rng) };
        let distance = ((within.min(flat) + fall) / top).round();
        let x = mode + distance.copysign(uniform(rng) - 0.5);
        if (0.0..=n).contains(&x)
            && uniform(rng).ln() < ln_binomial(x, n - x, p, 1.0 - p) - ln_top + fall
        {
            return x;
        }
    }
}

impl Closed {
    pub fn point(problem: &Problem) -> Result<Self> {
        let y = problem.total;
        let mut heights = problem.terms.iter().map(|term| term.ln_density(y));
        if heights.any(|height| height == f64::NEG_INFINITY || height.is_nan()) {
            return Err(Error::ImpossibleTotal(
                "it forces a variable to a value where its density is zero".into(),
            ));
        }
        // At a small distance d from the corner, the sum's density is d^(Σ α - 1) times a constant,
        // where α is 1 for a continuous variable, or the power of its pole.
        let (mut power, mut ln_constant) = (0.0, 0.0);
        for term in problem.each() {
            if let Some(pole) = term.poles().find(|pole| pole.at == y) {
                let (sliver, middle) = (term.sliver(pole), term.y(term.law.location_and_scale().0));
                let height = term.ln_density(y + sliver.copysign(middle - y));
                ln_constant += height + (1.0 - pole.power) * sliver.ln() + ln_gamma(pole.power);
                power += pole.power;
            } else {
                ln_constant += term.ln_density(y);
                power += if term.is_lattice() { 0.0 } else { 1.0 };
            }
        }
        let ln_evidence = if power == 0.0 || power == 1.0 {
            ln_constant
        } else {
            f64::INFINITY.copysign(1.0 - power)
        };
        Ok(Self {
            form: Form::Point,
            total: 0.0,
            ln_evidence,
        })
    }

    pub fn new(problem: &Problem) -> Result<Option<Self>> {
        let std = |term: &Term| match term.law.kind {
            Kind::Normal { std, .. } => Some(std * term.factor.abs()),
            _ => None,
        };
        let mean = |term: &Term| match term.law.kind {
            Kind::Poisson { mean } if term.factor == 1.0 => Some((mean, 0.0)),
            _ => None,
        };
        if let Some(stds) = all(problem, std)? {
            return Ok(Self::normal(problem, stds));
        }
        match all(problem, mean)? {
            Some(means) => Ok(Some(Self::multinomial(problem, means))),
            None => Self::dirichlet(problem),
        }
    }

    fn normal(problem: &Problem, stds: Vec<f64>) -> Option<Self> {
        let variance: f64 = stds.iter().map(|std| std * std).sum();
        let total = total_from(problem, normal_mean);
        let ln_evidence = -0.5 * (total * total / variance + (TAU * variance).ln());
        let widest = (0..stds.len()).max_by(|&a, &b| stds[a].total_cmp(&stds[b]))?;
        Some(Self {
            form: Form::Normal(stds, variance, widest),
            total,
            ln_evidence,
        })
    }

    fn dirichlet(problem: &Problem) -> Result<Option<Self>> {
        let first = &problem.terms[0];
        let Kind::Gamma { scale, .. } = first.law.kind else {
            return Ok(None);
        };
        let common = scale * first.factor;
        let shapes = all(problem, |term| match term.law.kind {
            Kind::Gamma { shape, scale } if scale * term.factor == common => Some((
                shape,
                Gamma::new(if shape < 1.0 { shape + 1.0 } else { shape }, 1.0).ok()?,
            )),
            _ => None,
        })?;
        let Some(shapes) = shapes else {
            return Ok(None);
        };
        let (shape, total) = (
            shapes.iter().map(|pair| pair.0).sum::<f64>(),
            total_from(problem, |_| 0.0),
        );
        let x = total / common;
        let ln_density = if shape > 2.0 && x > 1e-100 {
            ln_poisson(shape - 1.0, x)
        } else {
            (shape - 1.0) * (total.abs().ln() - common.abs().ln()) - x - ln_gamma(shape)
        };
        Ok(Some(Self {
            form: Form::Dirichlet(shapes),
            total,
            ln_evidence: ln_density - common.abs().ln(),
        }))
    }

    fn multinomial(problem: &Problem, mut means: Vec<(f64, f64)>) -> Self {
        let mut mean = 0.0;
        for (own, later) in means.iter_mut().rev() {
            (*later, mean) = (mean, mean + *own);
        }
        let total = total_from(problem, |_| 0.0);
        Self {
            form: Form::Multinomial(means),
            total,
            ln_evidence: ln_poisson(total, mean),
        }
    }
}

impl Route for Closed {
    fn name(&self) -> &'static str {
        match self.form {
            Form::Point => "point",
            Form::Normal(..) => "normal",
            Form::Dirichlet(_) => "dirichlet",
            Form::Multinomial(_) => "multinomial",
        }
    }

    fn draw(&self, problem: &Problem, rng: &mut Rng, ys: &mut [f64], _: &mut Tally) -> Result<f64> {
        match &self.form {
            Form::Point => ys.fill(problem.total),
            &Form::Normal(ref stds, variance, widest) => {
                for (y, std) in ys.iter_mut().zip(stds) {
                    *y = std * Distribution::<f64>::sample(&StandardNormal, rng);
                }
                let shortfall = (self.total - ys.iter().sum::<f64>()) / variance;
                for ((y, std), term) in ys.iter_mut().zip(stds).zip(problem.each()) {
                    *y += shortfall * std * std + term.y(normal_mean(term));
                }
                // Its draw and its correction can cancel, and leave an error that dwarfs the others.
                ys[widest] = 0.0;
                ys[widest] = problem.total - ys.iter().sum::<f64>();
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
            Form::Multinomial(means) => {
                let mut left = self.total;
                for ((y, &(own, later)), term) in ys.iter_mut().zip(means).zip(problem.each()) {
                    // A share near 1 has lost the digits of what it leaves.
                    let lesser = binomial(left, own.min(later) / (own + later), rng);
                    let taken = if own < later { lesser } else { left - lesser };
                    left -= taken;
                    *y = term.y(taken);
                }
            }
        }
        Ok(0.0)
    }

    fn survey(&self, _: &Problem) -> Result<Survey> {
        Ok(Survey::Computed(self.ln_evidence))
    }
}
