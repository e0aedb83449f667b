//! Priors that are calibrated to inclusion probabilities.

use rcc_dysc::{Options, calibrate};

/// The law of the sum of these Bernoullis.
fn law(priors: impl Iterator<Item = f64>) -> Vec<f64> {
    priors.fold(vec![1.0], |law, p| {
        let at = |sum: usize| law.get(sum).unwrap_or(&0.0);
        let next = |sum: usize| (1.0 - p) * at(sum) + p * at(sum.wrapping_sub(1));
        (0..=law.len()).map(next).collect()
    })
}

/// Checks about ten units against direct convolution.
#[track_caller]
fn assert_met(wanted: &[f64], options: &Options, tolerance: f64) {
    let priors = calibrate(wanted, options).unwrap();
    let drawn = wanted.iter().sum::<f64>().round() as usize;
    let all = law(priors.iter().copied())[drawn];
    for unit in (0..wanted.len()).step_by(wanted.len().div_ceil(10)) {
        let others = law(priors
            .iter()
            .enumerate()
            .map(|(at, &p)| p * f64::from(at != unit)));
        let found = priors[unit] * others.get(drawn.wrapping_sub(1)).unwrap_or(&0.0) / all;
        assert!(
            (found - wanted[unit]).abs() < tolerance,
            "{found}, not {}",
            wanted[unit]
        );
    }
}

#[test]
fn units_are_drawn_as_often_as_asked() {
    let small: [&[f64]; 9] = [
        &[0.1, 0.3, 0.7, 0.9],
        &[0.2, 0.8],
        &[0.0, 1.0, 0.25, 0.75, 1.0],
        &[0.0, 0.0],
        &[1.0, 1e-12],
        &[1e-7, 1.0 - 1e-7],
        &[1e-300, 0.5, 0.5, 1.0 - 1e-16],
        &[0.999_999, 0.999_999, 1e-6, 1e-6],
        &[0.98, 0.01, 0.005, 0.005],
    ];
    for wanted in small {
        assert_met(wanted, &Options::default(), 1e-9);
    }
    for (count, drawn, power) in [(7, 1.0, 9), (30, 3.0, 6), (2000, 1.0, 2), (2000, 900.0, 1)] {
        let sizes = (1..=count).map(|unit| f64::from(unit).powi(power));
        let sum: f64 = sizes.clone().sum();
        let wanted = Vec::from_iter(sizes.map(|size| drawn * size / sum));
        assert_met(&wanted, &Options::default(), 1e-9);
    }
}

#[test]
fn the_probabilities_add_up_to_a_whole_number() {
    let refusal = |wanted: &[f64]| {
        calibrate(wanted, &Options::default())
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&[0.5, 0.75]).contains("add up to 1.25"));
    assert!(refusal(&[0.5, 1.5]).contains("probability 1 is 1.5"));
    assert!(refusal(&[f64::NAN]).contains("probability 0 is NaN"));
    let narrow = [0.7f32, 0.2, 0.1].map(f64::from);
    assert!(refusal(&narrow).contains("whole number"));
    assert_met(
        &narrow,
        &Options::default().with_rounding(f32::EPSILON.into()),
        1e-8,
    );
}
