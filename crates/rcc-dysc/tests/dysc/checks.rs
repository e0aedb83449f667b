//! Short names for priors, and assertions about draws.

use rcc_dysc::{Draws, Family, Method, Options, Prior, Sampler};

pub fn normal(mean: f64, std: f64) -> Prior {
    Family::Normal { mean, std }.into()
}

pub fn gamma(shape: f64, scale: f64) -> Prior {
    Family::Gamma { shape, scale }.into()
}

pub fn lognormal(mu: f64, sigma: f64) -> Prior {
    Family::LogNormal { mu, sigma }.into()
}

pub fn uniform(low: f64, high: f64) -> Prior {
    Family::Uniform { low, high }.into()
}

pub fn poisson(mean: f64) -> Prior {
    Family::Poisson { mean }.into()
}

pub fn categorical(probabilities: &[f64]) -> Prior {
    Family::Categorical {
        probabilities: probabilities.to_vec(),
    }
    .into()
}

/// Draws, and checks what must hold of every result: the sum, the bounds and the weights.
#[track_caller]
pub fn draw_with(priors: &[Prior], total: f64, options: &Options, draws: usize) -> Draws {
    let sampler = Sampler::new(priors, total, options).unwrap();
    let result = sampler.draw(draws, 1, 1).unwrap();
    assert_eq!(result.values.len(), draws * priors.len());
    for row in result.rows() {
        let weight = |column: usize| {
            options
                .weights
                .as_ref()
                .map_or(1.0, |weights| weights[column])
        };
        let terms = row.iter().enumerate().map(|(column, x)| weight(column) * x);
        let size = terms.clone().map(f64::abs).sum::<f64>();
        let allowed = if sampler.is_integer() {
            0.0
        } else {
            (1e-12 * total.abs()).max(1e-15 * size)
        };
        assert!(
            (terms.sum::<f64>() - total).abs() <= allowed,
            "{row:?} does not add up to {total}"
        );
        for (x, prior) in row.iter().zip(priors) {
            let (low, high) = match prior.family {
                Family::Uniform { low, high } | Family::IntegerUniform { low, high } => (low, high),
                Family::Beta { .. } | Family::Bernoulli { .. } => (0.0, 1.0),
                Family::Normal { .. } | Family::Custom(_) => (f64::MIN, f64::MAX),
                _ => (0.0, f64::MAX),
            };
            assert!(
                (prior.low.unwrap_or(low)..=prior.high.unwrap_or(high)).contains(x),
                "{x} is outside {prior:?}"
            );
            assert!(!sampler.is_integer() || x.fract() == 0.0);
        }
    }
    if options.method == Method::Auto {
        assert!(result.log_weights.iter().all(|&ln| ln == 0.0));
        assert_eq!(result.ess, draws as f64);
    }
    result
}

#[track_caller]
pub fn draw(priors: &[Prior], total: f64, method: Method, draws: usize) -> Draws {
    draw_with(
        priors,
        total,
        &Options::default().with_method(method),
        draws,
    )
}

/// Draws under `auto`, which must say that they are exact.
#[track_caller]
pub fn exact(priors: &[Prior], total: f64, draws: usize) -> Draws {
    let result = draw(priors, total, Method::Auto, draws);
    assert!(result.exact);
    result
}

/// Asserts that the weighted mean of a statistic is within four standard errors of `expected`,
/// which is known to within `rounding`.
#[track_caller]
pub fn assert_mean(draws: &Draws, statistic: impl Fn(&[f64]) -> f64, expected: f64, rounding: f64) {
    assert!(
        draws.ess > 0.05 * draws.log_weights.len() as f64,
        "ESS {} is too low to tell",
        draws.ess
    );
    let top = draws.log_weights.iter().copied().fold(f64::MIN, f64::max);
    let pairs: Vec<_> = draws
        .log_weights
        .iter()
        .zip(draws.rows())
        .map(|(ln, row)| ((ln - top).exp(), statistic(row)))
        .collect();
    let total: f64 = pairs.iter().map(|pair| pair.0).sum();
    let mean = pairs
        .iter()
        .map(|(weight, value)| weight * value)
        .sum::<f64>()
        / total;
    let error = pairs
        .iter()
        .map(|(weight, value)| (weight * (value - mean)).powi(2))
        .sum::<f64>()
        .sqrt()
        / total;
    assert!(
        (mean - expected).abs() <= 4.0 * error + rounding,
        "{mean} ± {error}, not {expected}"
    );
}

/// The same for the variance of equal variables: of the first, of the last, and of all together.
#[track_caller]
pub fn assert_variance(draws: &Draws, mean: f64, expected: f64, rounding: f64) {
    let square = |x: &f64| (x - mean).powi(2);
    assert_mean(draws, |row| square(&row[0]), expected, rounding);
    assert_mean(draws, |row| square(&row[row.len() - 1]), expected, rounding);
    assert_mean(
        draws,
        |row| row.iter().map(square).sum::<f64>() / row.len() as f64,
        expected,
        rounding,
    );
}

#[track_caller]
pub fn assert_evidence(draws: &Draws, expected: f64, rounding: f64) {
    let (found, error) = (draws.log_evidence, draws.log_evidence_error);
    assert!(
        error < 0.2 && (found - expected).abs() <= 4.0 * error + rounding,
        "{found} ± {error}, not {expected}"
    );
}

pub fn beta(a: f64, b: f64) -> Prior {
    Family::Beta { a, b }.into()
}

pub fn binomial(n: u64, p: f64) -> Prior {
    Family::Binomial { n, p }.into()
}

pub fn negative_binomial(r: f64, p: f64) -> Prior {
    Family::NegativeBinomial { r, p }.into()
}

pub fn integer_uniform(low: f64, high: f64) -> Prior {
    Family::IntegerUniform { low, high }.into()
}

pub fn exponential(rate: f64) -> Prior {
    Family::Exponential { rate }.into()
}

pub fn weighted(weights: &[f64]) -> Options {
    Options::default().with_weights(weights.to_vec())
}

/// Asserts the evidence and the mean of a statistic, where the draws give each of its values the
/// probability or density whose log is paired with it.
#[track_caller]
pub fn assert_law(draws: &Draws, statistic: impl Fn(&[f64]) -> f64, law: &[(f64, f64)]) {
    let top = law.iter().map(|pair| pair.1).fold(f64::MIN, f64::max);
    let sum = |f: &dyn Fn(f64) -> f64| {
        law.iter()
            .map(|(value, ln)| f(*value) * (ln - top).exp())
            .sum::<f64>()
    };
    let mass = sum(&|_| 1.0);
    let mean = sum(&|value| value) / mass;
    // A value too rare for the draws to show leaves them without a standard error.
    let rare = 3.0 / draws.log_weights.len() as f64;
    assert_mean(draws, &statistic, mean, rare);
    assert_mean(
        draws,
        |row| (statistic(row) - mean).powi(2),
        sum(&|value| (value - mean).powi(2)) / mass,
        rare,
    );
    assert_evidence(draws, top + mass.ln(), 1e-6);
}

pub fn route(priors: &[Prior], total: f64) -> &'static str {
    Sampler::new(priors, total, &Options::default())
        .unwrap()
        .route()
}
