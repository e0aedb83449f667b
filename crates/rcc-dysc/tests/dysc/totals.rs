//! A total that is itself uncertain.

use rcc_dysc::Method::{Auto, Dysc};
use rcc_dysc::{Draws, Error, Method, Options, Prior, Sampler};
use statrs::distribution::{
    Binomial, Continuous, Discrete, Gamma, NegativeBinomial, Normal, Poisson,
};

use crate::checks::*;

fn reconciled(priors: &[Prior], total: &Prior, method: Method) -> Draws {
    let options = Options::default().with_method(method);
    let sampler = Sampler::with_uncertain_total(priors, total, &options).unwrap();
    let draws = sampler.draw(10_000, 1, 1).unwrap();
    assert_eq!(
        (draws.variables, draws.exact),
        (priors.len(), method == Auto)
    );
    draws
}

fn sum(row: &[f64]) -> f64 {
    row.iter().sum()
}

#[test]
fn counts_meet_a_forecast_of_their_sum() {
    let totals: [(Prior, &dyn Fn(u64) -> f64); 5] = [
        (poisson(30.0), &|n| Poisson::new(30.0).unwrap().ln_pmf(n)),
        (negative_binomial(0.5, 0.1), &|n| {
            NegativeBinomial::new(0.5, 0.1).unwrap().ln_pmf(n)
        }),
        (integer_uniform(20.0, 24.0), &|n| {
            (f64::from((20..=24).contains(&n)) / 5.0).ln()
        }),
        (normal(6.3, 1.5), &|n| {
            Normal::new(6.3, 1.5).unwrap().ln_pdf(n as f64)
        }),
        (normal(12.0, 0.0), &|n| f64::from(n == 12).ln()),
    ];
    let (poissons, binomials) = (Poisson::new(8.0).unwrap(), Binomial::new(0.5, 9).unwrap());
    for (total, ln_total) in totals {
        let pairs = (0..90).flat_map(|a| (0..=9).map(move |b| (a, b)));
        let joint = pairs.map(|(a, b)| {
            (
                a,
                b,
                poissons.ln_pmf(a) + binomials.ln_pmf(b) + ln_total(a + b),
            )
        });
        let (sums, lasts): (Vec<_>, Vec<_>) = joint
            .map(|(a, b, ln)| (((a + b) as f64, ln), (b as f64, ln)))
            .unzip();
        for method in [Auto, Dysc] {
            let draws = reconciled(
                &[poisson(3.0), poisson(5.0), binomial(9, 0.5)],
                &total,
                method,
            );
            assert!(draws.values.iter().all(|x| x.fract() == 0.0));
            assert_law(&draws, sum, &sums);
            assert_law(&draws, |row| row[2], &lasts);
        }
    }
}

#[test]
fn reals_meet_a_forecast_of_their_sum() {
    let ln_normal = |mean, std, x| Normal::new(mean, std).unwrap().ln_pdf(x);
    let ln_gamma = |x| Gamma::new(5.0, 1.0).unwrap().ln_pdf(x);
    let grid = |ln: &dyn Fn(f64) -> f64| -> Vec<_> {
        (1..3000)
            .map(|step| f64::from(step) / 100.0)
            .map(|x| (x, ln(x) - 100f64.ln()))
            .collect()
    };
    let (normals, gammas) = (
        [normal(2.0, 3.0), normal(4.0, 4.0)],
        [gamma(2.0, 1.0), gamma(3.0, 1.0)],
    );
    let law = grid(&|x| ln_normal(6.0, 5.0, x) + ln_normal(15.0, 1.0, x));
    assert_law(&reconciled(&normals, &normal(15.0, 1.0), Auto), sum, &law);
    let law = grid(&|x| ln_gamma(x) + ln_normal(15.0, 1.0, x));
    assert_law(&reconciled(&gammas, &normal(15.0, 1.0), Auto), sum, &law);
    let law: Vec<_> = (1..60)
        .map(|n| {
            (
                n as f64,
                ln_gamma(n as f64) + Poisson::new(9.0).unwrap().ln_pmf(n),
            )
        })
        .collect();
    assert_law(&reconciled(&gammas, &poisson(9.0), Auto), sum, &law);
}

#[test]
fn a_bad_total_is_named() {
    let refusal = |total| {
        Sampler::with_uncertain_total(&[binomial(3, 0.5)], &total, &Options::default()).unwrap_err()
    };
    assert!(
        refusal(poisson(-1.0))
            .to_string()
            .starts_with("total: mean is -1.0")
    );
    assert!(matches!(
        refusal(uniform(3.5, 9.0)),
        Error::ImpossibleTotal(_)
    ));
}
