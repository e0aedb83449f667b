//! Totals that lie between the peaks of their sum's density.

use statrs::distribution::{Continuous, ContinuousCDF, LogNormal};

use crate::checks::*;

#[test]
fn bounded_heavy_tails_reach_every_total() {
    for (count, sigma) in [(3, 0.1), (20, 0.25), (20, 0.15), (60, 0.25)] {
        let priors = vec![lognormal(0.0, sigma).at_most(30.0); count];
        for step in 0..4 {
            exact(&priors, 9.0 * count as f64 + 7.0 * f64::from(step), 2);
        }
    }
    exact(&vec![lognormal(0.0, 0.1).at_most(30.0); 100], 910.0, 1);
    let unequal = (0..12).map(|at| lognormal(0.01 * f64::from(at), 0.2).at_most(30.0));
    exact(&Vec::from_iter(unequal), 110.0, 2);
}

/// The reference convolves the tilted density on a grid, with Gregory's weights at its bound.
#[test]
fn twenty_lognormals_have_the_law_of_their_convolution() {
    const STEP: f64 = 0.02;
    let priors = vec![lognormal(0.0, 0.25).at_most(30.0); 20];
    assert_eq!(route(&priors, 180.0), "grid");
    let (law, theta) = (LogNormal::new(0.0, 0.25).unwrap(), 3.3);
    let one = Vec::from_iter((0..=1500).map(|cell| {
        let (x, weight) = (f64::from(cell) * STEP, [3.0 / 8.0, 7.0 / 6.0, 23.0 / 24.0]);
        let weight = weight.get(1500 - cell as usize).unwrap_or(&1.0);
        weight * STEP * (law.ln_pdf(x.max(1e-9)) + theta * x).exp() / law.cdf(30.0)
    }));
    let mut others = vec![0.0; 9001];
    others[0] = 1.0;
    for _ in 1..20 {
        let terms = |sum: usize| others[..=sum].iter().rev().zip(&one).map(|(a, b)| a * b);
        others = (0..=9000).map(|sum| terms(sum).sum()).collect();
    }
    let first = one.iter().zip(others.iter().rev()).enumerate();
    let first =
        first.map(|(cell, (a, b))| (cell as f64 * STEP, (a * b / STEP).ln() - theta * 180.0));
    let first = Vec::from_iter(first);
    let draws = exact(&priors, 180.0, 3000);
    assert_law(&draws, |row| row[0], &first);
    // The mean over all variables shows the valley between the peaks far more closely.
    let valley = |x: f64| x.min(30.0 - x).powi(2);
    let mass: f64 = first.iter().map(|it| it.1.exp()).sum();
    let expected = first
        .iter()
        .map(|it| valley(it.0) * it.1.exp())
        .sum::<f64>()
        / mass;
    assert_mean(
        &draws,
        |row| row.iter().copied().map(valley).sum::<f64>() / 20.0,
        expected,
        1e-3,
    );
}

#[test]
fn a_count_beside_them_has_its_share() {
    let mut priors = vec![lognormal(0.0, 0.25).at_most(30.0); 20];
    let law = [0.0, 1.0, 2.0].map(|count| {
        let ln_reals = exact(&priors, 180.0 - count, 4000).log_evidence;
        (
            count,
            ln_reals + f64::ln([0.81, 0.18, 0.01][count as usize]),
        )
    });
    priors.push(binomial(2, 0.1));
    assert_eq!(route(&priors, 180.0), "grid");
    let mass: f64 = law.iter().map(|it| it.1.exp()).sum();
    let mean = law.iter().map(|it| it.0 * it.1.exp()).sum::<f64>() / mass;
    let draws = exact(&priors, 180.0, 2000);
    assert_mean(&draws, |row| row[20], mean, 0.02);
    assert_evidence(&draws, mass.ln(), 0.03);
}
