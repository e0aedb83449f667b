//! One variable and very many, far tails, edges and awkward scales.

use rcc_dysc::Method::{Auto, Dysc, Unscaled};
use rcc_dysc::{Options, Prior};

use crate::checks::*;

#[test]
fn one_variable_is_the_total() {
    for method in [Auto, Dysc, Unscaled] {
        let draws = draw(&[normal(0.0, 1.0).at_least(0.0)], 1.0, method, 3);
        assert!(draws.exact && draws.values == [1.0; 3]);
        assert_evidence(&draws, (2.0 * 0.241_970_724_519_143f64).ln(), 1e-5);
    }
    let halved = draw_with(
        &[uniform(0.0, 4.0)],
        3.0,
        &Options::default().with_weights(vec![2.0]),
        1,
    );
    assert_eq!(halved.values, [1.5]);
    assert_evidence(&halved, -(8f64.ln()), 1e-12);
}

#[test]
fn a_total_on_the_edge_leaves_one_point() {
    assert_eq!(
        exact(&[uniform(0.1, 1.0), uniform(0.2, 1.0)], 0.3, 1).values,
        [0.1, 0.2]
    );
    assert_eq!(
        exact(&vec![uniform(0.0, 1.0); 3], 3.0, 1).log_evidence,
        f64::NEG_INFINITY
    );
    assert_evidence(&exact(&vec![gamma(0.5, 2.0); 2], 0.0, 1), 0.5f64.ln(), 1e-9);
    let draws = exact(&[binomial(3, 0.5), poisson(0.0), binomial(2, 1.0)], 5.0, 1);
    assert_eq!(draws.values, [3.0, 0.0, 2.0]);
    assert_evidence(&draws, -(8f64.ln()), 1e-12);
}

/// Bounds that the total implies anyway lead off the closed forms, and must change nothing.
#[test]
fn general_routes_agree_with_closed_forms() {
    let many_gammas: Vec<_> = (0..1500)
        .map(|i| gamma(4.0 + f64::from(i % 3), 1.0))
        .collect();
    let cases = [
        (
            vec![normal(0.0, 1.0), normal(5.0, 3.0), normal(0.0, 0.1)],
            -3000.0,
            "rejection",
        ),
        (
            vec![normal(1e15, 1.0), normal(0.0, 1.0)],
            1e15 + 2.0,
            "rejection",
        ),
        (vec![gamma(0.01, 1.0); 6], 5.0, "stratified rejection"),
        (
            vec![gamma(3.0, 1e-40), gamma(0.5, 1e-40)],
            1e-36,
            "rejection",
        ),
        (vec![gamma(2.0, 1.0); 4], 1e-150, "rejection"),
        (
            vec![poisson(1e-3), poisson(2.0), poisson(5.0)],
            3000.0,
            "convolution",
        ),
        (vec![poisson(1e12), poisson(3e11)], 1.3001e12, "rejection"),
        (many_gammas, 5000.0, "normal part"),
        (
            (0..600)
                .map(|i| normal(0.0, 1.0 + f64::from(i) / 600.0))
                .collect(),
            900.0,
            "normal part",
        ),
    ];
    for (priors, total, name) in cases {
        let bounded: Vec<Prior> = priors
            .iter()
            .map(|prior| prior.clone().at_most(2e15))
            .collect();
        assert_eq!(route(&bounded, total), name);
        let count = if priors.len() > 100 { 200 } else { 10_000 };
        let (closed, general) = (
            exact(&priors, total, 4 * count),
            exact(&bounded, total, count),
        );
        assert_evidence(&general, closed.log_evidence, 1e-3);
        // A third of the columns, so that a long row says more than one value would.
        let columns = || (0..priors.len()).step_by(3);
        let mut firsts: Vec<f64> = closed
            .rows()
            .flat_map(|row| columns().map(|column| row[column]))
            .collect();
        firsts.sort_by(f64::total_cmp);
        for share in [0.1, 0.5, 0.9] {
            let cut = firsts[(share * firsts.len() as f64) as usize];
            let expected = firsts.partition_point(|&x| x <= cut) as f64 / firsts.len() as f64;
            let below = |row: &[f64]| {
                columns().filter(|&column| row[column] <= cut).count() as f64
                    / columns().len() as f64
            };
            assert_mean(
                &general,
                below,
                expected,
                1.5 / (firsts.len() as f64).sqrt(),
            );
        }
    }
}

#[test]
fn very_many_uniforms_are_tilted_exponentials() {
    // The density exp(-2 x) on [0, 1] has this mean and variance.
    let (mean, variance) = (0.5 - 1.0 / 2f64.exp_m1(), 0.25 - 0.25 / 1f64.sinh().powi(2));
    for (k, count, name) in [(2000, 200, "simplex"), (100_000, 5, "normal part")] {
        let (priors, total) = (vec![uniform(0.0, 1.0); k], k as f64 * mean);
        assert_eq!(route(&priors, total), name);
        let spread = |row: &[f64]| row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / k as f64;
        assert_mean(
            &exact(&priors, total, count),
            spread,
            variance,
            0.1 / k as f64,
        );
    }
}

#[test]
fn very_many_dice() {
    let draws = exact(&vec![categorical(&[1.0; 6]); 50_000], 125_000.0, 20);
    assert_mean(
        &draws,
        |row| row.iter().filter(|&&face| face == 0.0).count() as f64 / 50_000.0,
        1.0 / 6.0,
        1e-5,
    );
    assert_evidence(
        &draws,
        -0.5 * (std::f64::consts::TAU * 50_000.0 * 35.0 / 12.0).ln(),
        1e-4,
    );
}

/// The probabilities of each sum of variables with these tables.
fn convolved<'a>(tables: impl Iterator<Item = &'a Vec<f64>>) -> Vec<f64> {
    tables.fold(vec![1.0], |sums, table| {
        let mut longer = vec![0.0; sums.len() + table.len() - 1];
        for (shift, p) in table.iter().enumerate() {
            longer[shift..]
                .iter_mut()
                .zip(&sums)
                .for_each(|(sum, other)| *sum += p * other);
        }
        longer
    })
}

#[test]
fn thousands_of_different_integers() {
    let p = |index: u32| 0.02 + 0.9 * f64::from(index * 37 % 1500) / 1500.0;
    let coins: Vec<_> = (0..1500)
        .map(|index| vec![1.0 - p(index), p(index)])
        .collect();
    // Only the last variable is ever odd, and that too rarely for a part of the tree to find.
    let mut gaps: Vec<_> = (0..1100)
        .map(|index| vec![1.0 - p(index), 0.0, p(index)])
        .collect();
    gaps.push(vec![1.0 - 1e-9, 1e-9]);
    for (tables, total) in [
        (&coins, 700),
        (&coins, 400),
        (&coins, 1000),
        (&gaps, 1000),
        (&gaps, 1001),
    ] {
        let priors: Vec<_> = tables.iter().map(|table| categorical(table)).collect();
        assert_eq!(route(&priors, total as f64), "convolution");
        let draws = exact(&priors, total as f64, 2000);
        assert_eq!(draws.log_evidence_error, 0.0);
        // The first variable is always in the tree, and the second never.
        for part in [0..1, 1..2, 2..40, 300..900] {
            let own = convolved(tables[part.clone()].iter());
            let others = convolved(tables[..part.start].iter().chain(&tables[part.end..]));
            let law = (0..own.len().min(total + 1)).map(|sum| {
                (
                    sum as f64,
                    own[sum].ln() + others.get(total - sum).unwrap_or(&0.0).ln(),
                )
            });
            assert_law(
                &draws,
                |row| row[part.clone()].iter().sum(),
                &law.collect::<Vec<_>>(),
            );
        }
    }
}

#[test]
fn a_huge_total_goes_to_one_lognormal() {
    let draws = exact(&vec![lognormal(0.0, 1.0); 10], 1e8, 10_000);
    assert!(draws.rows().all(|row| row.iter().any(|&x| x > 0.999e8)));
    assert_mean(&draws, |row| f64::from(row[3] < 1.0), 0.45, 0.0);
    let ln = 1e8f64.ln();
    assert_evidence(
        &draws,
        (10.0 / std::f64::consts::TAU.sqrt()).ln() - ln - 0.5 * ln * ln,
        1e-4,
    );
}

#[test]
fn bounds_deep_in_a_tail() {
    // Beyond 1,000 standard deviations a normal is an exponential of rate 1,000.
    let draws = exact(
        &vec![normal(0.0, 1.0).at_least(1000.0); 2],
        2000.003,
        10_000,
    );
    assert_variance(&draws, 1000.0015, 0.003 * 0.003 / 12.0, 0.0);
    assert_evidence(&draws, 3000f64.ln() - 3.0, 1e-4);
}

#[test]
fn a_total_that_needs_a_very_rare_value() {
    let draws = exact(&vec![categorical(&[0.5, 1e-60, 0.5]); 11], 11.0, 1000);
    assert!(
        draws
            .rows()
            .all(|row| row.iter().filter(|&&x| x == 1.0).count() == 1)
    );
    assert_evidence(&draws, (11.0 * 1e-60 * 252.0 / 1024f64).ln(), 1e-9);
}

#[test]
fn near_poles_do_not_defeat_the_sampler() {
    for prior in [
        lognormal(0.0, 10.0),
        gamma(0.1, 1.0).at_least(1e-30),
        beta(0.1, 0.1).at_least(1e-9).at_most(1.0 - 1e-9),
    ] {
        assert_mean(&exact(&vec![prior; 5], 2.3, 4000), |row| row[0], 0.46, 0.0);
    }
}

#[test]
fn a_total_on_a_corner_of_poles_is_exact_only_if_floats_resolve_it() {
    assert!(draw(&vec![beta(0.5, 0.5); 6], 3.0, Auto, 10).exact);
    assert!(!draw(&vec![beta(0.5, 0.5); 3], 1.0, Auto, 10).exact);
    // Two equal Gamma(0.7) variables: their density is squared, which makes it a Gamma(0.4, 1/2).
    let difference = Options::default().with_weights(vec![1.0, -1.0]);
    let draws = draw_with(&vec![gamma(0.7, 1.0); 2], 0.0, &difference, 20_000);
    assert!(draws.exact);
    assert_mean(&draws, |row| row[0], 0.2, 0.0);
}

#[test]
fn a_variable_far_from_its_mean_keeps_the_digits_of_a_tiny_total() {
    for other in [poisson(1e-9), normal(0.0, 1e-90)] {
        for method in [Auto, Dysc] {
            draw(&[other.clone(), normal(0.3, 1.0)], -4e-90, method, 10);
        }
    }
}
