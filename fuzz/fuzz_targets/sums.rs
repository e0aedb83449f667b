//! `rcc-dysc` refuses a problem for a good reason, or gives draws that keep their bounds and meet
//! every sum.
#![no_main]

use std::ops::RangeInclusive;

use rcc_dysc::{Error, Family, Method, Options, Prior, Sampler};
use rcc_fuzz::Input;

/// A prior, and the values that it allows.
fn prior(input: &mut Input) -> (Prior, RangeInclusive<f64>) {
    use Family::*;
    const INFINITY: f64 = f64::INFINITY;
    let (x, a, b) = (input.real(), input.magnitude(), input.magnitude());
    let (family, least, greatest) = match input.below(12) {
        0 => (Normal { mean: x, std: a }, -INFINITY, INFINITY),
        1 => (Exponential { rate: a }, 0.0, INFINITY),
        2 => (Gamma { shape: a, scale: b }, 0.0, INFINITY),
        3 => (LogNormal { mu: x, sigma: a }, 0.0, INFINITY),
        4 => (Beta { a, b }, 0.0, 1.0),
        5 => (
            Uniform {
                low: x,
                high: x + a,
            },
            x,
            x + a,
        ),
        6 => (Poisson { mean: a }, 0.0, INFINITY),
        7 => (Binomial { n: a as u64, p: b }, 0.0, a.max(0.0)),
        8 => (NegativeBinomial { r: a, p: b }, 0.0, INFINITY),
        9 => (Bernoulli { p: a }, 0.0, 1.0),
        10 => (
            IntegerUniform {
                low: x.round(),
                high: (x + a).round(),
            },
            x.round(),
            (x + a).round(),
        ),
        _ => (
            Categorical {
                probabilities: vec![a, b, 0.0, x],
            },
            0.0,
            3.0,
        ),
    };
    let [low, high] = [(); 2].map(|()| (input.below(3) == 2).then(|| input.real()));
    let (least, greatest) = (
        least.max(low.unwrap_or(least)),
        greatest.min(high.unwrap_or(greatest)),
    );
    (Prior { family, low, high }, least..=greatest)
}

/// Whether an error names a bad argument, or a limit. Any other is the library's own fault, such as a
/// density above its envelope.
fn is_explained(error: &Error) -> bool {
    let causes = [
        "prior ",
        "a prior has no",
        "total: ",
        "the total is ",
        "the method ",
    ];
    match error {
        Error::BadArgument(text) => {
            let text = match text.split_once(": ") {
                Some((place, rest)) if place.starts_with("sum ") => rest,
                _ => text,
            };
            causes.iter().any(|cause| text.starts_with(cause))
        }
        Error::ImpossibleTotal(_) | Error::LimitExceeded(_) => true,
        _ => false,
    }
}

/// A sum, and the sum of its terms' sizes.
fn dot(row: &[f64], weights: &[f64]) -> (f64, f64) {
    let terms = row.iter().zip(weights).map(|(x, weight)| x * weight);
    (terms.clone().sum(), terms.map(f64::abs).sum())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input::new(bytes);
    let count = input.pick(&[1, 2, 1, 3, 4]);
    let method = match count {
        1 => input.pick(&[Method::Auto, Method::Dysc, Method::Unscaled]),
        _ => Method::Auto,
    };
    let (mut priors, mut bounds, mut runs) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..=input.below(3) {
        let (copies, (prior, allowed)) = (input.pick(&[1, 2, 5]), prior(input));
        priors.extend(vec![prior; copies]);
        bounds.extend(vec![allowed; copies]);
        runs.push(copies);
    }
    // Totals at random would seldom agree, so most are those of a free draw.
    let free = Sampler::with_sums(&priors, &[], &Options::default());
    // Only sums of integers are free of rounding, and so surely possible.
    let mut is_possible = free.as_ref().is_ok_and(Sampler::is_integer);
    let free = free.and_then(|it| it.draw(1, 0, 1)).ok();
    let (mut sums, mut totals) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let mut weights = Vec::new();
        for &copies in &runs {
            match input.below(4) {
                0 => weights.extend(vec![1.0; copies]),
                1 => weights.extend(vec![input.real(); copies]),
                2 => weights.extend((0..copies).map(|_| input.pick(&[1.0, 0.0]))),
                _ => weights.extend((0..copies).map(|_| input.pick(&[1.0, 0.0, 2.0, -1.0]))),
            }
        }
        let (own, size) = free
            .as_ref()
            .map_or((0.0, f64::NAN), |it| dot(&it.values, &weights));
        let (kind, other) = (input.below(4), input.real());
        let known = |total: f64| (Prior::constant(total), total..=total);
        let (total, allowed) = match kind {
            0 => known(other),
            1 => prior(input),
            _ => known(own),
        };
        is_possible &= kind > 1 && size < 1e15;
        sums.push((weights, total));
        totals.push(allowed);
    }
    let options = Options::default().with_method(method);
    let problem = format!("{priors:?} {sums:?} {method}");
    let sampler = match &sums[..] {
        [(weights, total)] if input.any() => {
            let options = options.with_weights(weights.clone());
            match (&total.family, total.low.or(total.high)) {
                (&Family::Normal { mean, std: 0.0 }, None) => Sampler::new(&priors, mean, &options),
                _ => Sampler::with_uncertain_total(&priors, total, &options),
            }
        }
        _ => Sampler::with_sums(&priors, &sums, &options),
    };
    let (sampler, draws) = match sampler.and_then(|it| it.draw(4, 7, 1).map(|draws| (it, draws))) {
        Ok(pair) => pair,
        Err(error) => {
            let is_untrue = is_possible && matches!(error, Error::ImpossibleTotal(_));
            return assert!(is_explained(&error) && !is_untrue, "{problem} {error:?}");
        }
    };
    let problem = format!("{problem} {sampler:?} {draws:?}");
    assert!(
        !draws.log_evidence.is_nan() && !draws.ess.is_nan(),
        "{problem}"
    );
    for row in draws.rows() {
        let mut values = row.iter().zip(&bounds);
        assert!(
            values.all(|(x, bounds)| x.is_finite() && bounds.contains(x)),
            "{problem}"
        );
        // A sum that follows from the others has their rounding errors.
        let size: f64 = sums.iter().map(|sum| dot(row, &sum.0).1).sum();
        for ((weights, total), allowed) in sums.iter().zip(&totals) {
            let is_known = matches!(total.family, Family::Normal { std: 0.0, .. });
            let is_exact = sampler.is_integer() && is_known && size < 1e15;
            let slack = if is_exact { 0.0 } else { 1e-12 * size + 1e-300 };
            let sum = dot(row, weights).0;
            assert!(
                allowed.start() - slack <= sum && sum <= allowed.end() + slack,
                "{problem}"
            );
        }
    }
});
