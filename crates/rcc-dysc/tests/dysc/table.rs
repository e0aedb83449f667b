//! Cases whose answers are known from closed forms or direct convolution.

use rcc_dysc::Method::{Auto, Dysc};

use crate::checks::*;

#[test]
fn five_poissons_with_a_small_total_keep_the_atom_at_zero() {
    for method in [Auto, Dysc] {
        let draws = draw(&vec![poisson(5.0); 5], 3.0, method, 40_000);
        (0..5).for_each(|column| assert_mean(&draws, |row| row[column], 0.6, 0.0));
        assert_evidence(&draws, -17.135, 5e-4);
        assert_eq!(draws.exact, method == Auto);
    }
}

#[test]
fn five_poissons_with_a_large_total() {
    for method in [Auto, Dysc] {
        let draws = draw(&vec![poisson(5.0); 5], 100.0, method, 40_000);
        assert_variance(&draws, 20.0, 16.0, 0.0);
        assert_evidence(&draws, -66.852, 5e-4);
    }
}

#[test]
fn ten_uniforms_keep_their_support() {
    for method in [Auto, Dysc] {
        let draws = draw(&vec![uniform(0.0, 1.0); 10], 2.0, method, 40_000);
        (0..10).for_each(|column| assert_mean(&draws, |row| row[column], 0.2, 0.0));
        assert_variance(&draws, 0.2, 0.0314, 5e-5);
        // Irwin and Hall: (2^9 - 10) / 9!.
        assert_evidence(&draws, (502.0f64 / 362_880.0).ln(), 0.0);
    }
}

#[test]
fn ten_uniforms_at_the_edge() {
    let total = 9.999_999_999_999;
    let (draws, slack) = (
        exact(&vec![uniform(0.0, 1.0); 10], total, 10_000),
        10.0 - total,
    );
    // The distances from 1 are uniform on a simplex.
    assert_mean(
        &draws,
        |row| ((1.0 - row[0]) / slack).powi(2),
        2.0 / 110.0,
        1e-5,
    );
    assert_evidence(&draws, 9.0 * slack.ln() - 362_880f64.ln(), 1e-9);
}

#[test]
fn three_unequal_uniforms() {
    let draws = exact(
        &[uniform(0.0, 0.5), uniform(0.0, 0.45), uniform(0.0, 0.7)],
        1.0,
        100_000,
    );
    for (column, mean) in [0.2875, 0.2563, 0.4562].into_iter().enumerate() {
        assert_mean(&draws, |row| row[column], mean, 5e-5);
    }
}

#[test]
fn uniforms_of_very_different_widths() {
    let draws = exact(
        &[1.0, 1.0, 0.25, 0.0001].map(|high| uniform(0.0, high)),
        1.0,
        40_000,
    );
    assert_mean(&draws, |row| row[2], 0.119, 5e-4);
}

#[test]
fn uniforms_with_a_lower_bound() {
    assert_variance(
        &exact(&vec![uniform(10.0, 100.0); 5], 300.0, 40_000),
        60.0,
        603.6,
        0.05,
    );
}

#[test]
fn five_normals() {
    let draws = exact(&vec![normal(7.0, 1.0); 5], 2.0, 40_000);
    assert_mean(&draws, |row| row[0], 0.4, 0.0);
    assert_variance(&draws, 0.4, 0.8, 0.0);
    assert_mean(&draws, |row| (row[0] - 0.4) * (row[4] - 0.4), -0.2, 0.0);
}

#[test]
fn two_dice() {
    let draws = exact(
        &vec![categorical(&[0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]); 2],
        4.0,
        40_000,
    );
    assert!(draws.values.iter().all(|face| (1.0..=3.0).contains(face)));
    for face in [1.0, 2.0, 3.0] {
        assert_mean(&draws, |row| f64::from(row[0] == face), 1.0 / 3.0, 0.0);
    }
    assert_evidence(&draws, (3.0f64 / 36.0).ln(), 1e-12);
}

#[test]
fn gammas_with_poles() {
    // A bound that the total implies anyway changes nothing but the route.
    for prior in [gamma(0.2, 1.0), gamma(0.2, 1.0).at_most(30.0)] {
        let draws = exact(&vec![prior; 100], 20.0, 4000);
        assert_variance(&draws, 0.2, 0.1886, 5e-5);
        assert_evidence(&draws, -2.421, 5e-4);
    }
}

#[test]
fn lognormals_with_a_small_total() {
    let draws = exact(&vec![lognormal(0.0, 1.0); 100], 100.0, 4000);
    assert_variance(&draws, 1.0, 0.839, 5e-4);
    assert_evidence(&draws, -11.637, 5e-4);
}

#[test]
fn lognormals_put_a_large_total_on_one_variable() {
    let draws = exact(&vec![lognormal(0.0, 1.0); 100], 500.0, 10_000);
    assert_mean(
        &draws,
        |row| f64::from(row.iter().any(|&x| x > 250.0)),
        0.985,
        5e-4,
    );
    assert_mean(
        &draws,
        |row| f64::from(row[..50].iter().any(|&x| x > 250.0)),
        0.985 / 2.0,
        5e-4,
    );
    assert_evidence(&draws, -18.937, 5e-4);
}
