//! Every family and route against references that share no code with them: direct convolution of
//! `statrs`'s probabilities, and brute-force rejection of `rand_distr`'s draws.

use rand_distr::Distribution;
use rand_pcg::Pcg64;
use rcc_dysc::Method::{Auto, Dysc, Unscaled};
use rcc_dysc::{Family, Options, Prior, Sampler};
use statrs::distribution::{self as stats, ContinuousCDF, DiscreteCDF};

use crate::checks::*;

/// P(X ≤ x) without the bounds.
fn plain_cdf(family: &Family, x: f64) -> f64 {
    let count = |cdf: &dyn Fn(u64) -> f64| if x < 0.0 { 0.0 } else { cdf(x as u64) };
    match *family {
        Family::Normal { mean, std } => stats::Normal::new(mean, std).unwrap().cdf(x),
        Family::Exponential { rate } => stats::Exp::new(rate).unwrap().cdf(x),
        Family::Gamma { shape, scale } => stats::Gamma::new(shape, 1.0 / scale).unwrap().cdf(x),
        Family::LogNormal { mu, sigma } => stats::LogNormal::new(mu, sigma).unwrap().cdf(x),
        Family::Beta { a, b } => stats::Beta::new(a, b).unwrap().cdf(x),
        Family::Uniform { low, high } => stats::Uniform::new(low, high).unwrap().cdf(x),
        Family::IntegerUniform { low, high } => {
            ((x.floor() - low + 1.0) / (high - low + 1.0)).clamp(0.0, 1.0)
        }
        Family::Poisson { mean } => count(&|n| stats::Poisson::new(mean).unwrap().cdf(n)),
        Family::Binomial { n, p } => count(&|x| stats::Binomial::new(p, n).unwrap().cdf(x)),
        Family::NegativeBinomial { r, p } => {
            count(&|n| stats::NegativeBinomial::new(r, p).unwrap().cdf(n))
        }
        Family::Bernoulli { p } => count(&|n| if n == 0 { 1.0 - p } else { 1.0 }),
        Family::Categorical { ref probabilities } => {
            count(&|n| probabilities.iter().take(n as usize + 1).sum())
        }
        _ => unreachable!(),
    }
}

/// Compares the evidence, and three quantiles of each variable, with the priors rounded to
/// multiples of `step` within `range` and convolved.
#[track_caller]
fn compare(priors: &[Prior], weights: &[f64], total: f64, range: (f64, f64), step: f64) {
    let (first, cells) = (
        (range.0 / step).round(),
        ((range.1 - range.0) / step) as usize + 1,
    );
    let edge = |cell: usize| (first + cell as f64 - 0.5) * step;
    let tables = priors.iter().zip(weights).map(|(prior, weight)| {
        let (low, high) = (
            prior.low.map_or(-1e9, |low| low - 1e-12),
            prior.high.unwrap_or(1e9),
        );
        let cdf = |x: f64| plain_cdf(&prior.family, x.clamp(low, high));
        let mass = cdf(high) - cdf(low);
        (0..cells)
            .map(|cell| (cdf(edge(cell + 1) / weight) - cdf(edge(cell) / weight)).abs() / mass)
            .collect()
    });
    let tables: Vec<Vec<f64>> = tables.collect();
    let results = [Auto, Dysc].map(|method| {
        draw_with(
            priors,
            total,
            &Options::default()
                .with_method(method)
                .with_weights(weights.to_vec()),
            10_000,
        )
    });
    assert!(results[0].exact);
    let (target, rounding) = (
        ((total / step).round() - first * priors.len() as f64) as usize,
        if step == 1.0 { 1e-8 } else { 3e-3 },
    );
    for (column, own) in tables.iter().enumerate() {
        let mut others = vec![1.0];
        for (_, table) in tables
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != column)
        {
            let mut sums = vec![0.0; others.len() + cells - 1];
            for (shift, factor) in table.iter().enumerate() {
                sums[shift..]
                    .iter_mut()
                    .zip(&others)
                    .for_each(|(sum, other)| *sum += factor * other);
            }
            others = sums;
        }
        let joint = (0..cells.min(target + 1))
            .map(|cell| own[cell] * others.get(target - cell).unwrap_or(&0.0));
        let below: Vec<f64> = joint
            .scan(0.0, |sum, p| {
                *sum += p;
                Some(*sum)
            })
            .collect();
        let evidence = below[below.len() - 1];
        for draws in &results {
            assert_evidence(draws, (evidence / step).ln(), rounding);
            for share in [0.2, 0.5, 0.8] {
                let cell = below.partition_point(|&sum| sum < share * evidence);
                assert_mean(
                    draws,
                    |row| f64::from(weights[column] * row[column] < edge(cell + 1)),
                    below[cell] / evidence,
                    rounding,
                );
            }
        }
    }
}

#[test]
fn every_integer_family() {
    let priors = [
        poisson(3.0).at_least(1.0),
        binomial(12, 0.34).at_least(2.5).at_most(9.0),
        negative_binomial(0.4, 0.2),
        negative_binomial(3.0, 0.6).at_most(6.0),
        Family::Bernoulli { p: 0.2 }.into(),
        categorical(&[0.1, 0.0, 0.0, 0.6, 0.3]),
    ];
    for total in [6.0, 17.0, 60.0] {
        compare(&priors, &[1.0; 6], total, (0.0, 60.0), 1.0);
    }
}

#[test]
fn integers_with_weights_of_either_sign() {
    let priors = [
        poisson(3.0).at_least(1.0),
        binomial(12, 0.34).at_most(9.0),
        negative_binomial(3.0, 0.6),
        integer_uniform(-3.0, 4.0),
        categorical(&[0.1, 0.0, 0.0, 0.6, 0.3]),
    ];
    for total in [-30.0, 1.0, 12.0] {
        compare(
            &priors,
            &[1.0, -3.0, -1.0, 2.0, -5.0],
            total,
            (-100.0, 100.0),
            1.0,
        );
    }
    compare(
        &priors,
        &[-2.0, 4.0, 2.0, -6.0, 8.0],
        40.0,
        (-200.0, 200.0),
        1.0,
    );
    compare(
        &vec![poisson(4.0); 3],
        &[1.0, 2.0, 3.0],
        30.0,
        (0.0, 30.0),
        1.0,
    );
    compare(&vec![poisson(4.0); 3], &[-2.0; 3], -30.0, (-30.0, 0.0), 1.0);
}

#[test]
fn wide_integers_with_weights() {
    let priors = [
        negative_binomial(1.0, 0.002),
        negative_binomial(1.5, 0.003),
        negative_binomial(0.6, 0.004),
        negative_binomial(2.0, 0.008),
        negative_binomial(0.3, 0.002),
        integer_uniform(-900.0, 500.0),
    ];
    let weights = [1.0, 1.0, 3.0, 2.0, 1.0, -2.0];
    let sampler = Sampler::new(&priors, 4001.0, &weighted(&weights)).unwrap();
    assert!(sampler.route().ends_with("rejection"));
    compare(&priors, &weights, 4001.0, (-1000.0, 5001.0), 1.0);
}

#[test]
fn weighted_integers_with_continuous_variables() {
    let priors = [
        poisson(2.0),
        binomial(5, 0.5),
        gamma(2.0, 0.3),
        uniform(0.0, 0.4),
    ];
    compare(&priors, &[2.0, -2.0, 1.0, -1.0], 2.3, (-10.0, 13.0), 0.01);
    compare(&priors[..3], &[2.0, -4.0, -3.0], -4.7, (-20.0, 16.0), 0.01);
}

#[test]
fn unequal_poissons() {
    compare(
        &[poisson(0.5), poisson(9.0), poisson(3.0)],
        &[1.0; 3],
        25.0,
        (0.0, 25.0),
        1.0,
    );
}

#[test]
fn wide_integers_beyond_the_tables() {
    let priors = [
        negative_binomial(0.3, 0.002),
        negative_binomial(0.6, 0.001),
        negative_binomial(2.0, 0.004),
    ];
    let wide: Vec<_> = priors.iter().cycle().take(4).cloned().collect();
    assert!(route(&wide, 4500.0).ends_with("rejection"));
    compare(&wide, &[1.0; 4], 4500.0, (0.0, 4500.0), 1.0);
}

#[test]
fn every_continuous_family() {
    let priors = [
        normal(0.5, 0.7).at_least(-1.0),
        Family::Exponential { rate: 2.0 }.into(),
        gamma(2.5, 0.4).at_most(2.0),
        lognormal(-0.5, 0.6).at_least(0.3).at_most(3.0),
        beta(0.7, 3.0),
        uniform(-1.0, 0.5),
    ];
    for total in [-0.5, 3.0, 8.0] {
        compare(&priors, &[1.0; 6], total, (-1.0, 7.0), 0.01);
    }
}

#[test]
fn weighted_sums_and_negative_totals() {
    compare(
        &[gamma(2.0, 1.0), beta(3.0, 0.6), normal(-1.0, 0.5)],
        &[-0.5, 2.0, 1.5],
        -3.0,
        (-9.0, 3.0),
        0.01,
    );
    compare(
        &[normal(1.0, 1.0), normal(-1.0, 0.5), normal(0.0, 0.2)],
        &[-1.0, 2.0, 3.0],
        -6.0,
        (-8.0, 4.0),
        0.01,
    );
    compare(
        &[gamma(2.0, 1.0), gamma(1.5, 0.5), gamma(1.0, 2.0)],
        &[-1.0, -2.0, -0.5],
        -4.0,
        (-4.0, 0.0),
        0.004,
    );
}

#[test]
fn uniforms_from_loose_bounds_to_tight() {
    let priors = [1.0, 0.9, 0.8, 0.6, 0.3, 0.05].map(|high| uniform(0.0, high));
    for total in [0.4, 1.1, 1.825, 2.9] {
        compare(&priors, &[1.0; 6], total, (0.0, 1.0), 0.0025);
    }
}

#[test]
fn poles_everywhere() {
    let gammas = [gamma(0.4, 1.0), gamma(0.5, 0.3), gamma(0.6, 4.0)];
    assert_eq!(route(&gammas, 2.0), "stratified rejection");
    compare(&gammas, &[1.0; 3], 2.0, (0.0, 2.0), 0.001);
    compare(
        &[beta(0.5, 0.5), beta(0.4, 0.7), beta(0.6, 0.5)],
        &[1.0; 3],
        1.4,
        (0.0, 1.0),
        0.0005,
    );
}

#[test]
fn integers_with_continuous_variables() {
    compare(
        &[
            poisson(2.0),
            binomial(5, 0.5),
            gamma(2.0, 0.3),
            uniform(0.0, 0.4),
        ],
        &[1.0; 4],
        7.3,
        (0.0, 7.3),
        0.005,
    );
}

#[test]
fn a_lone_continuous_variable_joins_the_lattice() {
    // Each way to leave a remainder is 50 standard deviations out, and they are equally far.
    let draws = exact(
        &[poisson(5.0), poisson(5.0), normal(0.0, 0.01)],
        9.5,
        10_000,
    );
    assert!(draws.rows().all(|row| row[2].abs() == 0.5));
    // A Poisson(10) is as likely to be 9 as 10.
    assert_mean(&draws, |row| row[2], 0.0, 0.0);
    assert_mean(&draws, |row| row[0], 4.75, 0.0);
}

#[test]
fn heavy_tails_against_brute_force() {
    let sigmas = [0.5, 1.2, 1.2, 1.3];
    let laws = sigmas.map(|sigma| rand_distr::LogNormal::new(0.0, sigma).unwrap());
    let (mut rng, tries) = (Pcg64::new(1, 1), 4_000_000);
    let rows = (0..tries).map(|_| laws.map(|law| law.sample(&mut rng)));
    let kept: Vec<[f64; 4]> = rows
        .filter(|row| (row.iter().sum::<f64>() - 40.0).abs() < 1.0)
        .collect();
    let priors = sigmas.map(|sigma| lognormal(0.0, sigma));

    let (draws, count) = (exact(&priors, 40.0, 40_000), kept.len() as f64);
    assert_evidence(
        &draws,
        (count / f64::from(tries) / 2.0).ln(),
        4.0 / count.sqrt(),
    );
    for (column, cut) in [(0, 1.0), (1, 2.0), (2, 20.0), (3, 30.0)] {
        let share = kept.iter().filter(|row| row[column] > cut).count() as f64 / count;
        assert_mean(
            &draws,
            |row| f64::from(row[column] > cut),
            share,
            4.0 * (share * (1.0 - share) / count).sqrt(),
        );
    }
}

#[test]
fn unscaled_is_unbiased_but_collapses_where_dysc_does_not() {
    let priors = vec![poisson(5.0); 5];
    let near = draw(&priors, 25.0, Unscaled, 40_000);
    assert_variance(&near, 5.0, 4.0, 0.0);
    assert_evidence(&near, exact(&priors, 25.0, 1).log_evidence, 0.0);
    assert!(draw(&priors, 100.0, Unscaled, 10_000).ess < 10.0);
    assert!(draw(&priors, 100.0, Dysc, 10_000).ess > 7000.0);
}

#[test]
fn dysc_suits_unequal_gammas() {
    let priors: Vec<_> = (0..20)
        .map(|i| gamma(0.5 + f64::from(i) / 4.0, 0.5 + f64::from(i * 7 % 20) / 8.0))
        .collect();
    for total in [20.0, 100.0, 300.0] {
        assert!(draw(&priors, total, Dysc, 4000).ess > 0.7 * 4000.0);
    }
}

#[test]
fn dysc_bounds_its_weights_at_poles() {
    let draws = draw(&vec![gamma(0.2, 1.0); 100], 20.0, Dysc, 4000);
    assert_variance(&draws, 0.2, 0.1886, 5e-5);
    assert_evidence(&draws, -2.421, 5e-4);
    let pair = [beta(2.0, 0.1), beta(3.0, 0.1)];
    assert_evidence(
        &draw(&pair, 1.5, Dysc, 40_000),
        exact(&pair, 1.5, 40_000).log_evidence,
        0.01,
    );
}
