use std::f64::consts::LOG2_E;

use super::*;
use crate::select::continuous::{Continuous, Tail};

fn examples() -> Vec<Univariate> {
    let examples = [
        Univariate::uniform(-0.5, 1.5),
        Univariate::uniform(-9.0, 12.0),
        Univariate::gaussian(0.0, 2.0),
        Univariate::gaussian(-1.0, 2.0),
        Univariate::gaussian(0.7, 0.4),
        Univariate::truncated_gaussian(0.2, 3.0, -0.4, 1.0),
        Univariate::truncated_gaussian(-10.0, 2.0, 1.0, f64::INFINITY),
        Univariate::laplace(0.3, 0.5),
        Univariate::laplace(-1.0, 0.5),
        Univariate::laplace(-1.0, 2.0),
        Univariate::logistic(0.5, 0.3),
        Univariate::logistic(0.0, 2.0),
    ];
    examples.map(Result::unwrap).into()
}

/// The mean of `f` under `q`, by the midpoint rule on its density.
fn integral(q: &Univariate, f: impl Fn(f64) -> f64) -> f64 {
    let [low, high] = [Tail::Lower, Tail::Upper].map(|tail| q.quantile(tail, 1e-13));
    let width = (high - low) / 20_000.0;
    let places = (0..20_000).map(|i| low + (f64::from(i) + 0.5) * width);
    places.map(|x| q.log_density(&x).exp() * f(x) * width).sum()
}

#[test]
fn density_mass_and_quantile_agree() {
    for q in examples() {
        assert!((integral(&q, |_| 1.0) - 1.0).abs() < 1e-5, "{q:?}");
        for mass in [1e-4, 0.1, 0.5, 0.77, 0.9999] {
            let x = q.quantile(Tail::Lower, mass);
            assert!((q.mass(Tail::Lower, x) / mass - 1.0).abs() < 1e-9, "{q:?}");
            assert!((q.mass(Tail::Upper, x) + mass - 1.0).abs() < 1e-9, "{q:?}");
            assert!(
                (q.quantile(Tail::Upper, 1.0 - mass) - x).abs() < 1e-9,
                "{q:?}"
            );
            let slope = (q.mass(Tail::Lower, x + 1e-6) - q.mass(Tail::Lower, x - 1e-6)) / 2e-6;
            assert!((slope.ln() - q.log_density(&x)).abs() < 1e-4, "{q:?}");
        }
        if q.support()[1].is_infinite() {
            let far = q.mass(Tail::Upper, q.quantile(Tail::Upper, 1e-200));
            assert!((far / 1e-200 - 1.0).abs() < 1e-9, "{q:?}");
        }
    }
}

#[test]
fn closed_forms_agree_with_numerical_ones() {
    let is_logistic = |side: &Univariate| side.family == univariate::Family::Logistic;
    for (q, p) in examples()
        .iter()
        .flat_map(|&q| examples().into_iter().map(move |p| (q, p)))
    {
        assert_eq!(q.kl_bits(&p).is_some(), q.is_inside(&p) && !is_logistic(&p));
        if let Some(kl) = q.kl_bits(&p) {
            let numerical = integral(&q, |x| q.log_ratio(&p, &x)) * LOG2_E;
            assert!(
                (kl - numerical).abs() < 1e-4,
                "{q:?} {p:?}: {kl} {numerical}"
            );
        }
        let near = (-8000..=8000).map(|i| f64::from(i) / 200.0);
        let ratios = near.chain([-1e4, 1e4]).map(|x| q.log_ratio(&p, &x));
        let highest = ratios.fold(f64::NEG_INFINITY, f64::max);
        let slack = 1e-3 + 0.25 * [q, p].into_iter().filter(is_logistic).count() as f64;
        match q.log_w_min(&p) {
            Some(bound) => assert!((-1e-9..slack).contains(&(-bound - highest)), "{q:?} {p:?}"),
            None => assert!(highest > 1000.0, "{q:?} {p:?}"),
        }
        if let Some(excess) = q.excess(&p) {
            for level in [0.0, 1.0, 2.5, 1e9] {
                let share = |x| (1.0 - level / q.log_ratio(&p, &x).exp()).max(0.0);
                assert!(
                    (excess(level) - integral(&q, share)).abs() < 1e-5,
                    "{q:?} {p:?}"
                );
            }
        }
    }
}

#[test]
fn products_add_and_check_their_length() {
    let [q, p] = [[0.0, 1.0, 3.0], [2.0, 1.0, 1.0]].map(|row| Categorical::new(&row).unwrap());
    let (target, prior) = ([q.clone(), q], [p.clone(), p]);
    assert!((target.kl_bits(&prior).unwrap() - 1.5 * 3f64.log2()).abs() < 1e-12);
    assert!((target.log_w_min(&prior).unwrap() + 9f64.ln()).abs() < 1e-12);
    assert_eq!(prior.candidate(&[0.6, 0.4]), [1, 0]);
    assert_eq!(target.kl_bits(&prior[..1]), None);
    for (q, p) in [(&prior[..], &target[..]), (&target[..], &prior[..1])] {
        assert_eq!(
            send(q, p, Selector::Minimal, 9, Key::new(0)),
            Err(Error::OutsidePrior)
        );
    }
}

#[test]
fn bad_parameters_are_refused() {
    assert_eq!(
        Univariate::laplace(f64::NAN, 1.0),
        Err(BadParameters::Location)
    );
    assert_eq!(Univariate::gaussian(0.0, 0.0), Err(BadParameters::Scale));
    assert_eq!(Univariate::uniform(1.0, 0.0), Err(BadParameters::Scale));
    for [low, high] in [
        [1.0, 0.0],
        [f64::NAN, 1.0],
        [40.0, 41.0],
        [1.0, 1.0 + 1e-12],
    ] {
        assert_eq!(
            Univariate::truncated_gaussian(0.0, 1.0, low, high),
            Err(BadParameters::Bounds)
        );
    }
}
