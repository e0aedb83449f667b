//! Priors of the caller's own.

use std::f64::consts::PI;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rcc_dysc::Method::{Auto, Dysc};
use rcc_dysc::{Density, Error, Family, Options, Prior, Sampler};

use crate::checks::*;

const LINE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

#[derive(Clone, Debug)]
struct Own {
    ln_density: fn(f64) -> f64,
    support: (f64, f64),
    inflections: Option<Vec<f64>>,
    integer: bool,
}

impl Density for Own {
    fn ln_density(&self, x: f64) -> f64 {
        assert!(self.support.0 <= x && x <= self.support.1);
        (self.ln_density)(x)
    }
    fn support(&self) -> (f64, f64) {
        self.support
    }
    fn location_and_scale(&self) -> (f64, f64) {
        (0.0, 1.0)
    }
    fn is_integer(&self) -> bool {
        self.integer
    }
    fn inflections(&self) -> Option<Vec<f64>> {
        self.inflections.clone()
    }
}

fn own(
    ln_density: fn(f64) -> f64,
    support: (f64, f64),
    inflections: Option<&[f64]>,
    integer: bool,
) -> Prior {
    Family::Custom(Arc::new(Own {
        ln_density,
        support,
        inflections: inflections.map(Vec::from),
        integer,
    }))
    .into()
}

fn cauchy(x: f64) -> f64 {
    -(PI * (1.0 + x * x)).ln()
}

#[test]
fn cauchy_sums_are_cauchy() {
    for inflections in [Some(&[-1.0, 1.0][..]), None] {
        for total in [0.0, -1e4] {
            let draws = draw(
                &vec![own(cauchy, LINE, inflections, false); 5],
                total,
                Auto,
                10_000,
            );
            assert_eq!(draws.exact, inflections.is_some());
            assert_evidence(&draws, cauchy(total / 5.0) - 5f64.ln(), 0.0);
            if total != 0.0 {
                assert_mean(&draws, |row| f64::from(row[0] < 0.5 * total), 0.2, 1e-3);
            }
        }
    }
}

#[test]
fn poles_zeros_and_bounds() {
    // Gammas of shapes 1/2 and 3: given their sum, the first is a Beta(1/2, 3) share of it.
    let half = own(
        |x| -0.5 * (PI * x).ln() - x,
        (0.0, f64::INFINITY),
        Some(&[]),
        false,
    );
    let three = own(
        |x| 2.0 * x.ln() - x - 2f64.ln(),
        (0.0, f64::INFINITY),
        Some(&[]),
        false,
    );
    for method in [Auto, Dysc] {
        let draws = draw(
            &[half.clone(), three.clone().at_most(60.0)],
            7.0,
            method,
            20_000,
        );
        assert_mean(&draws, |row| row[0], 1.0, 0.0);
        assert_evidence(&draws, exact(&[gamma(3.5, 1.0)], 7.0, 1).log_evidence, 1e-5);
    }
    assert_variance(&exact(&vec![half; 2], 1.0, 20_000), 0.5, 0.125, 0.0);
}

#[test]
fn two_peaks_are_found_without_help() {
    let peaks = own(
        |x| -0.5 * (x.abs() - 4.0).powi(2) - (8.0 * PI).sqrt().ln(),
        LINE,
        None,
        false,
    );
    let draws = draw(&vec![peaks; 3], 4.0, Auto, 20_000);
    assert_mean(&draws, |row| f64::from(row[0] < 0.0), 1.0 / 3.0, 1e-3);
    assert_evidence(&draws, (0.375 / (6.0 * PI).sqrt()).ln(), 1e-3);
}

#[test]
fn integers_with_negative_values() {
    let step = own(
        |x| {
            if x == 0.0 {
                f64::NEG_INFINITY
            } else {
                0.5f64.ln()
            }
        },
        (-1.0, 1.0),
        None,
        true,
    );
    let draws = exact(&vec![step; 10], -4.0, 10_000);
    assert_mean(&draws, |row| row[0], -0.4, 0.0);
    assert_evidence(&draws, (120.0f64 / 1024.0).ln(), 1e-12);
    // Two geometric variables are uniform given their sum.
    let geometric = own(
        |x| (x + 1.0) * 0.5f64.ln(),
        (0.0, f64::INFINITY),
        Some(&[]),
        true,
    );
    assert_variance(&exact(&vec![geometric; 2], 10.0, 10_000), 5.0, 10.0, 0.0);
}

#[test]
fn a_false_claim_or_a_nan_is_an_error() {
    let wavy = own(|x| 2.0 * (40.0 * x).sin(), (0.0, PI), Some(&[]), false);
    for prior in [wavy, own(|x| x.ln(), (-1.0, 5.0), None, false)] {
        let result = Sampler::new(&vec![prior; 3], 4.0, &Options::default())
            .and_then(|sampler| sampler.draw(1000, 0, 1));
        assert!(
            matches!(result, Err(Error::BadArgument(_))),
            "{:?}",
            result.map(|draws| draws.exact)
        );
    }
}

/// A normal that counts the calls of its density.
#[derive(Debug)]
struct Counted(f64, Arc<AtomicUsize>);

impl Density for Counted {
    fn ln_density(&self, x: f64) -> f64 {
        self.1.fetch_add(1, Ordering::Relaxed);
        -0.5 * (x - self.0).powi(2)
    }
    fn support(&self) -> (f64, f64) {
        (-1.0, f64::INFINITY)
    }
    fn location_and_scale(&self) -> (f64, f64) {
        (self.0, 1.0)
    }
    fn inflections(&self) -> Option<Vec<f64>> {
        Some(Vec::new())
    }
}

#[test]
fn set_up_does_the_same_work_for_each_of_many_variables() {
    let [few, many] = [1000, 16_000].map(|count| {
        let calls = Arc::new(AtomicUsize::new(0));
        let own = |at| Arc::new(Counted(f64::from(at % 100) / 100.0, calls.clone()));
        let priors = Vec::from_iter((0..count).map(|at| Family::Custom(own(at)).into()));
        assert_eq!(route(&priors, 0.8 * f64::from(count)), "normal part");
        calls.load(Ordering::Relaxed) as f64 / f64::from(count)
    });
    assert!(many < 1.2 * few, "{few} and {many} calls a variable");
}
