//! The long audit of `auto` and `exact`, on the targets where stages are weakest: few elements, and
//! faint shifts. It takes minutes, so it runs only when asked for:
//!
//!     cargo test -p rcc-codec --test audit -- --ignored --nocapture
//!
//! `RCC_TEST_SEEDS=4` multiplies the seeds, for a run that is twice as sensitive.

mod support;

use std::f64::consts::SQRT_2;

use rcc_codec::Method;
use rcc_core::math::normal_quantile;
use rcc_core::random::{Key, Purpose};
use statrs::distribution::{ChiSquared, ContinuousCDF};
use support::{Case, using};

/// True samples pass 500 scores with probability 0.9997.
const LIMIT: f64 = 5.0;
const BINS: usize = 64;

/// The first four Hermite polynomials, whose means are 0 under N(0, 1).
fn hermite(x: f64) -> [f64; 4] {
    let square = x * x;
    [
        x,
        square - 1.0,
        x * (square - 3.0),
        (square - 6.0) * square + 3.0,
    ]
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Named numbers whose means are 0 if `residuals` are N(0, I). The number after a name tells its order or lag.
fn statistics(residuals: &[f64], along: f64, mut note: impl FnMut(&'static str, usize, f64)) {
    let mut pooled = [0.0; 4];
    for terms in residuals.iter().map(|&x| hermite(x)) {
        pooled = std::array::from_fn(|order| pooled[order] + terms[order]);
    }
    let (size, across) = (residuals.len(), pooled[1] - hermite(along)[1]);
    for (order, pooled) in pooled.into_iter().enumerate() {
        note("moment of all", order + 1, pooled);
        note(
            "moment of the first",
            order + 1,
            hermite(residuals[0])[order],
        );
        note("moment along the shift", order + 1, hermite(along)[order]);
        if size > 1 {
            note(
                "radius with the moment along",
                order + 1,
                across * hermite(along)[order],
            );
        }
    }
    note(
        "moment of the radius",
        2,
        pooled[1] * pooled[1] - 2.0 * size as f64,
    );
    // A weak rotation shows in the squares of elements a power of two apart, or any multiple of that.
    let squares = Vec::from_iter(residuals.iter().map(|x| x * x - 1.0));
    for lag in (0..size.ilog2()).map(|power| 1 << power) {
        note("values at the lag", lag, dot(residuals, &residuals[lag..]));
        note("squares at the lag", lag, dot(&squares, &squares[lag..]));
        let sums = (0..lag).map(|first| squares[first..].iter().step_by(lag).sum::<f64>());
        let products = sums.map(|sum| sum * sum).sum::<f64>() - dot(&squares, &squares);
        note("squares at multiples of", lag, products);
    }
}

/// The number of scores, and the worst with its name. Memory does not grow with the samples.
fn audit(case: &Case, samples: impl Iterator<Item = Vec<f64>>) -> (usize, String, f64) {
    let norm = dot(&case.shift, &case.shift).sqrt();
    let (mut sums, mut bins) = (Vec::new(), [0.0; BINS]);
    for residuals in samples.map(|sample| case.residuals(&sample)) {
        let (along, mut place) = (dot(&residuals, &case.shift) / norm, 0);
        bins[(libm::erfc(along / SQRT_2) / 2.0 * BINS as f64) as usize % BINS] += 1.0;
        statistics(&residuals, along, |name, number, value| {
            if place == sums.len() {
                sums.push((name, number, 0.0, 0.0));
            }
            sums[place].2 += value;
            sums[place].3 += value * value;
            place += 1;
        });
    }
    let expected = bins.iter().sum::<f64>() / BINS as f64;
    let pearson = bins
        .iter()
        .map(|count| (count - expected).powi(2) / expected);
    let beyond = ChiSquared::new(BINS as f64 - 1.0)
        .unwrap()
        .sf(pearson.sum());
    let shape = -normal_quantile(beyond.clamp(1e-300, 0.5));
    let scores = sums.iter().map(|(name, number, sum, squares)| {
        (format!("{name} {number}"), sum / f64::sqrt(*squares))
    });
    let scores = scores.chain([("shape along the shift".into(), shape)]);
    let (name, z) = scores
        .max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
        .unwrap();
    (sums.len() + 1, name, z)
}

fn assert_passes(method: Method) {
    let factor = std::env::var("RCC_TEST_SEEDS").map_or(1, |factor| factor.parse().unwrap());
    let narrow = Case::new("narrow", 24, |i, stream| {
        (0.3 * stream.normal(), [0.6, 0.9, 1.1][i % 3])
    });
    let cases = [
        (Case::shifted(1, 1.2), 400_000),
        (Case::shifted(16, 2.0), 400_000),
        (Case::shifted(100, 0.5), 400_000),
        (Case::shifted(512, 3.0), 400_000),
        (Case::shifted(300, 7.0), 100_000),
        (narrow, 100_000),
    ];
    let mut worst = 0f64;
    for (number, (case, seeds)) in (1..).zip(cases) {
        let (first, seeds) = (number << 40, seeds * factor);
        let samples = (first..first + seeds).map(|seed| case.encode(seed, using(method)).sample);
        let (scores, test, z) = audit(&case, samples);
        let (name, size, norm) = (
            case.name,
            case.shift.len(),
            dot(&case.shift, &case.shift).sqrt(),
        );
        println!(
            "{method}, {size} {name}, |shift| {norm:.1}: {seeds} seeds, {scores} scores, worst {z:+.1} ({test})"
        );
        worst = worst.max(z.abs());
    }
    assert!(worst < LIMIT);
}

#[test]
#[ignore = "takes minutes"]
fn auto_passes_the_long_audit() {
    assert_passes(Method::Auto);
}

#[test]
#[ignore = "takes minutes"]
fn exact_passes_the_long_audit() {
    assert_passes(Method::Exact);
}

/// Each fault is 8 standard errors. Those that the manual lists are 6.3, which is caught nine times in ten.
#[test]
fn the_audit_passes_true_draws_and_catches_small_faults() {
    const SEEDS: usize = 10_000;
    let case = Case::new("one shifted", 16, |i, _| (f64::from(i == 5), 1.0));
    let score = |fault: &dyn Fn(&mut [f64])| {
        let mut stream = Key::new(1).stream(Purpose::Encoder);
        let draw = |_| {
            let mut noise = [(); 16].map(|()| stream.normal());
            fault(&mut noise);
            Vec::from_iter(noise.iter().zip(&case.shift).map(|(x, m)| x + m))
        };
        audit(&case, (0..SEEDS).map(draw)).2.abs()
    };
    let fault = 8.0 / (SEEDS as f64).sqrt();
    assert!(score(&|_| ()) < LIMIT);
    assert!(score(&|noise| noise[5] += fault) > LIMIT);
    assert!(score(&|noise| noise[5] *= (1.0 + fault * SQRT_2).sqrt()) > LIMIT);
    assert!(
        score(&|noise| noise
            .iter_mut()
            .for_each(|x| *x *= (1.0 + fault / 8f64.sqrt()).sqrt()))
            > LIMIT
    );
}
