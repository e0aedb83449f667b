//! Normals with a covariance.

use std::f64::consts::TAU;

use rcc_dysc::{Array, Batch, BatchDraws, Error, Priors, Total};

fn batch(mean: &[f64], covariance: &[f64]) -> Result<Batch, Error> {
    let count = mean.len();
    let arrays = [
        Array::new(mean.to_vec(), &[count])?,
        Array::new(covariance.to_vec(), &[covariance.len() / count, count])?,
    ];
    let mut batch = Batch::default();
    batch.add(Priors::new("multivariate-normal", &arrays)?, 1)?;
    Ok(batch)
}

fn drawn(mut batch: Batch, sums: &[(&[f64], f64)]) -> Result<BatchDraws, Error> {
    for &(weights, total) in sums {
        let weights = Array::new(weights.to_vec(), &[weights.len()])?;
        batch.add_sums(weights, Total::Known(total.into()))?;
    }
    batch.draw(40_000, 1, 1, true)
}

#[track_caller]
fn assert_moments(draws: &BatchDraws, column: usize, mean: f64, variance: f64) {
    let count = draws.log_weights.len();
    let values = draws.values[column..]
        .iter()
        .step_by(draws.values.len() / count);
    let average =
        |power| values.clone().map(|x| (x - mean).powi(power)).sum::<f64>() / count as f64;
    assert!(
        average(1).abs() <= 0.02 * variance.sqrt() + 1e-12,
        "{}",
        average(1)
    );
    assert!(
        (average(2) - variance).abs() <= 0.03 * variance + 1e-12,
        "{}",
        average(2)
    );
}

#[test]
fn a_total_moves_each_by_its_covariance_with_the_sum() {
    let mut pair = batch(&[0.0, 0.0], &[1.0, 1.6, 1.6, 4.0]).unwrap();
    pair.set_total(Total::Known(5.0.into())).unwrap();
    let draws = drawn(pair, &[]).unwrap();
    assert_moments(&draws, 0, 5.0 * 2.6 / 8.2, 1.0 - 2.6 * 2.6 / 8.2);
    assert!(
        draws
            .values
            .chunks(2)
            .all(|it| (it[0] + it[1] - 5.0).abs() < 1e-12)
    );
    let (ln, error) = draws.summaries[0].log_evidence.unwrap();
    assert!((ln + 0.5 * (25.0 / 8.2 + (TAU * 8.2).ln())).abs() < 1e-12 && error == 0.0);
}

#[test]
fn a_sum_moves_those_outside_it_too() {
    let mut all = batch(&[1.0, 2.0], &[1.0, 1.6, 1.6, 4.0]).unwrap();
    all.add(Priors::one("normal", &[0.0, 1.0]).unwrap(), 1)
        .unwrap();
    all.add(Priors::one("poisson", &[3.0]).unwrap(), 1).unwrap();
    let draws = drawn(all, &[(&[1.0, 0.0, 1.0, 0.0], 3.0)]).unwrap();
    assert_moments(&draws, 1, 2.0 + 1.6, 4.0 - 1.6 * 1.6 / 2.0);
    assert_moments(&draws, 3, 3.0, 3.0);
}

#[test]
fn a_covariance_may_be_singular() {
    // The third is the sum of the others.
    let covariance = [0.1, 0.0, 0.1, 0.0, 0.7, 0.7, 0.1, 0.7, 0.8];
    let coherent = || batch(&[1.0, 2.0, 3.0], &covariance).unwrap();
    let (repeat, third): (&[f64], &[f64]) = (&[1.0, 1.0, -1.0], &[0.0, 0.0, 1.0]);
    assert_moments(&drawn(coherent(), &[(repeat, 0.0)]).unwrap(), 2, 3.0, 0.8);
    let draws = drawn(coherent(), &[(repeat, 0.0), (third, 11.0)]).unwrap();
    assert_moments(&draws, 0, 2.0, 0.0875);
    let contradiction = drawn(coherent(), &[(repeat, 0.001)]);
    assert!(matches!(contradiction, Err(Error::ImpossibleTotal(_))));
}

#[test]
fn a_bad_covariance_is_named() {
    let cases: [(&[f64], &str); 6] = [
        (&[1.0, 2.0, 2.0, 1.0], "not positive semidefinite"),
        (&[0.0, 0.1, 0.1, 1.0], "not positive semidefinite"),
        (&[1.0, 0.5, 0.4, 1.0], "covariance[1, 0] is 0.4"),
        (&[1.0, f64::NAN, 0.0, 1.0], "finite and symmetric"),
        (&[1.0, 0.0, 0.0, -1.0], "covariance[1, 1] is -1.0"),
        (&[1.0, 1.0], "shape (1, 2), but must end in (2, 2)"),
    ];
    for (covariance, words) in cases {
        let result = batch(&[0.0; 2], covariance).and_then(|it| drawn(it, &[(&[1.0; 2], 1.0)]));
        let error = result.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let mut mixed = batch(&[0.0], &[1.0]).unwrap();
    mixed
        .add(Priors::one("poisson", &[3.0]).unwrap(), 1)
        .unwrap();
    let error = drawn(mixed, &[(&[1.0; 2], 1.0)]).unwrap_err();
    assert!(error.to_string().contains("only with normals"));
}
