//! Errors, seeds, threads and cancelling.

use rcc_dysc::Method::{Auto, Dysc, Unscaled};
use rcc_dysc::{Error, Family, MAX_VALUES, Method, Options, Prior, Sampler};

use crate::checks::*;

#[track_caller]
fn refusal(priors: &[Prior], total: f64) -> Error {
    Sampler::new(priors, total, &Options::default()).unwrap_err()
}

#[test]
fn invalid_priors_are_named() {
    let cases = [
        (normal(f64::NAN, 1.0), "mean"),
        (normal(0.0, -1.0), "std"),
        (Family::Exponential { rate: -1.0 }.into(), "rate"),
        (gamma(-1.0, 1.0), "shape"),
        (gamma(0.0, -1.0), "scale"),
        (gamma(1.0, f64::INFINITY), "scale"),
        (lognormal(0.0, -1.0), "sigma"),
        (beta(1.0, 0.0), "b is"),
        (uniform(1.0, 0.5), "low"),
        (integer_uniform(0.0, 2.5), "high"),
        (normal(0.0, 0.0).at_least(1.0), "no probability"),
        (poisson(-1.0), "mean"),
        (binomial(3, 1.5), "p is"),
        (negative_binomial(2.0, 0.0), "p is"),
        (categorical(&[]), "sum"),
        (categorical(&[0.5, -0.1]), "probability"),
        (
            categorical(&[1.0, 0.0, 1.0]).at_least(1.0).at_most(1.0),
            "no probability",
        ),
        (poisson(1.0).at_least(0.2).at_most(0.8), "no probability"),
        (beta(1.0, 1.0).at_least(2.0), "no probability"),
        (normal(0.0, 1.0).at_least(2.0).at_most(1.0), "low"),
        (normal(0.0, 1.0).at_most(f64::NAN), "high"),
    ];
    for (prior, word) in cases {
        let error = refusal(&[normal(0.0, 1.0), prior], 1.0);
        assert!(
            matches!(&error, Error::BadArgument(text) if text.starts_with("prior 1") && text.contains(word)),
            "{error}"
        );
    }
}

#[test]
fn invalid_requests() {
    let priors = [poisson(1.0), normal(0.0, 1.0)];
    assert!(matches!(refusal(&[], 0.0), Error::BadArgument(_)));
    assert!(matches!(refusal(&priors, f64::NAN), Error::BadArgument(_)));
    for weights in [vec![1.0], vec![1.0, f64::NAN], vec![2.5, 1.0]] {
        let options = Options::default().with_weights(weights);
        assert!(matches!(
            Sampler::new(&priors, 1.0, &options),
            Err(Error::BadArgument(_))
        ));
    }
    let sampler = Sampler::new(&priors, 1.0, &Options::default()).unwrap();
    assert!(matches!(sampler.draw(0, 0, 1), Err(Error::BadArgument(_))));
    for draws in [MAX_VALUES / 2 + 1, usize::MAX] {
        assert!(matches!(
            sampler.draw(draws, 0, 1),
            Err(Error::LimitExceeded(_))
        ));
    }
    assert!(matches!(
        "exact".parse::<Method>(),
        Err(Error::BadArgument(_))
    ));
    assert_eq!(
        ["auto", "dysc", "unscaled"].map(|name| name.parse::<Method>().unwrap()),
        [Auto, Dysc, Unscaled]
    );
}

#[test]
fn impossible_totals() {
    let cases = [
        (vec![uniform(0.0, 1.0); 3], 3.000_000_1),
        (vec![gamma(2.0, 1.0); 3], -1e-300),
        (vec![lognormal(0.0, 1.0); 3], 0.0),
        (vec![poisson(1.0); 3], 2.5),
        (
            vec![poisson(1.0), uniform(0.0, 0.5), uniform(0.0, 0.5)],
            2.0,
        ),
        (vec![categorical(&[1.0, 0.0, 1.0]); 1001], 1001.0),
        (vec![categorical(&[1.0, 0.0, 1.0])], 1.0),
        (
            vec![poisson(1.0), uniform(0.0, 0.1), uniform(0.0, 0.1)],
            2.5,
        ),
    ];
    for (priors, total) in cases {
        assert!(
            matches!(refusal(&priors, total), Error::ImpossibleTotal(_)),
            "{total}"
        );
    }
}

#[test]
fn problems_beyond_the_limits() {
    let cases = [
        (vec![poisson(1.0); 2], 1e16),
        (vec![normal(0.0, 1.0).at_least(0.0); 2], 1e13),
        (vec![integer_uniform(-1e15, 1e15); 100], 0.0),
        (vec![gamma(2.0, 1.0).at_least(1e13); 2], 2e13 + 1.0),
        (vec![beta(0.5, 0.5); 2], 1.0),
        (
            vec![beta(0.5, 2.0).at_most(1.5e-323), normal(1.0, 1.0)],
            1.0,
        ),
        (vec![gamma(2.0, 2.0).at_most(1e-310), normal(1.0, 1.0)], 1.0),
    ];
    for (priors, total) in cases {
        assert!(
            matches!(refusal(&priors, total), Error::LimitExceeded(_)),
            "{total}"
        );
    }
}

#[test]
fn draws_depend_on_the_seed_and_not_on_the_threads() {
    for priors in [
        vec![lognormal(0.0, 1.0); 7],
        vec![binomial(20, 0.3); 7],
        vec![gamma(0.5, 1.0); 7],
    ] {
        for method in [Auto, Dysc, Unscaled] {
            let sampler =
                Sampler::new(&priors, 40.0, &Options::default().with_method(method)).unwrap();
            let draws = sampler.draw(1000, 5, 1).unwrap();
            for threads in [0, 3, usize::MAX] {
                assert_eq!(sampler.draw(1000, 5, threads).unwrap(), draws);
            }
            assert_eq!(sampler.draw(100, 5, 1).unwrap().values, draws.values[..700]);
            assert_ne!(sampler.draw(1000, 6, 1).unwrap().values, draws.values);
        }
    }
}

#[test]
fn a_draw_of_weight_zero_still_adds_up() {
    let draws = draw(
        &vec![categorical(&[1.0, 0.0, 0.0, 1.0, 0.0, 1.0]); 4],
        11.0,
        Dysc,
        1000,
    );
    assert!(draws.log_weights.contains(&f64::NEG_INFINITY));
    assert!(draws.values.iter().all(|x| [0.0, 3.0, 5.0].contains(x)));
}

#[test]
fn another_thread_can_cancel() {
    let (priors, options) = (vec![lognormal(0.0, 1.0); 300], Options::default());
    let sampler = Sampler::new(&priors, 300.0, &options).unwrap();
    std::thread::scope(|scope| {
        let drawing = scope.spawn(|| sampler.draw(20_000, 0, 2));
        std::thread::sleep(std::time::Duration::from_millis(50));
        options.progress.cancel();
        assert_eq!(drawing.join().unwrap().err(), Some(Error::Cancelled));
    });
    assert_eq!(
        Sampler::new(&priors, 300.0, &options).err(),
        Some(Error::Cancelled)
    );
}

#[test]
fn the_rounding_of_narrow_inputs_is_allowed_for() {
    let narrow = |x: f32| f64::from(x);
    let options = Options::default().with_rounding(f32::EPSILON.into());
    let cases = [
        (
            [0.7, 0.2, 0.1]
                .map(|high| uniform(0.0, narrow(high)))
                .to_vec(),
            1.0,
        ),
        (
            [0.1, 0.6, 0.3]
                .map(|low| uniform(narrow(low), 1.0))
                .to_vec(),
            1.0,
        ),
        (vec![uniform(0.0, 0.1), uniform(0.0, 0.2)], narrow(0.3)),
        (vec![poisson(3.0), normal(narrow(0.7), 0.0)], 2.7),
        (vec![poisson(3.0), uniform(0.5, narrow(0.7))], 2.7),
    ];
    for (priors, total) in cases {
        assert!(matches!(refusal(&priors, total), Error::ImpossibleTotal(_)));
        let draws = Sampler::new(&priors, total, &options)
            .unwrap()
            .draw(1, 0, 1);
        assert!((draws.unwrap().values.iter().sum::<f64>() - total).abs() < 1e-7);
        let is_refused = |total| Sampler::new(&priors, total, &options).is_err();
        assert!(is_refused(total + 1e-5) || is_refused(total - 1e-5));
    }
}
