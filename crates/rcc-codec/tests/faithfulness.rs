//! Seeded statistical tests that samples follow their target, and bounds on what they cost.
//!
//! `RCC_TEST_SEEDS=100` multiplies the seeds, for a run that is ten times as sensitive.

mod support;

use std::f64::consts::SQRT_2;

use rcc_codec::{Method, Options};
use statrs::distribution::{ChiSquared, ContinuousCDF};
use support::{Case, using};

/// A faithful coder passes some thousand scores with probability 0.99.
const LIMIT: f64 = 4.5;

/// Scores that are each about standard normal if `values` are: their first four Hermite moments.
fn moments(values: &[f64]) -> [(&'static str, f64); 4] {
    let count = values.len() as f64;
    let score = |hermite: fn(f64) -> f64, variance: f64, least: f64| {
        let sum: f64 = values.iter().map(|&x| hermite(x)).sum();
        if count < least {
            0.0
        } else {
            sum / (variance * count).sqrt()
        }
    };
    let square = values.iter().map(|x| x * x).sum();
    [
        ("mean", score(|x| x, 1.0, 1.0)),
        ("variance", chi_square_score(square, count)),
        ("skew", score(|x| x * (x * x - 3.0), 6.0, 2e3)),
        (
            "kurtosis",
            score(|x| (x * x - 6.0) * x * x + 3.0, 24.0, 2e4),
        ),
    ]
}

fn chi_square_score(value: f64, freedom: f64) -> f64 {
    let probability = ChiSquared::new(freedom).unwrap().cdf(value);
    rcc_core::math::normal_quantile(probability.clamp(1e-15, 1.0 - 1e-15))
}

/// Pearson's test on 32 bins of equal probability.
fn shape(values: &[f64]) -> f64 {
    let mut counts = [0.0; 32];
    for x in values {
        counts[((16.0 * libm::erfc(x / SQRT_2)) as usize).min(31)] += 1.0;
    }
    let expected = values.len() as f64 / 32.0;
    let squares = counts.iter().map(|count| (count - expected).powi(2));
    chi_square_score(squares.sum::<f64>() / expected, 31.0)
}

/// How many of a row's first values are near ties: a lattice has too many, or too few.
fn ties(rows: &[Vec<f64>]) -> f64 {
    let size = rows[0].len().min(1024);
    let near = 0.05 / size as f64;
    let mut count = 0;
    for row in rows {
        let uniform = |x: &f64| libm::erfc(x / SQRT_2) / 2.0;
        let mut sorted: Vec<_> = row[..size].iter().map(uniform).collect();
        sorted.sort_by(f64::total_cmp);
        count += sorted.windows(2).filter(|w| w[1] - w[0] < near).count();
    }
    let chance = 1.0 - (1.0 - near).powi(size as i32);
    let expected = chance * (rows.len() * (size - 1)) as f64;
    (count as f64 - expected) / (expected * (1.0 - chance)).sqrt().max(1.0)
}

/// The test that `samples` fail worst, and its score.
fn worst(case: &Case, samples: &[Vec<f64>]) -> (String, f64) {
    let rows: Vec<_> = samples.iter().map(|z| case.residuals(z)).collect();
    let size = case.shift.len();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let each_row = |score: &dyn Fn(&[f64]) -> f64| rows.iter().map(|row| score(row)).collect();
    let mut views: Vec<(String, Vec<f64>)> = Vec::new();

    let score: Vec<_> = (0..size).map(|i| case.shift[i] / case.scale[i]).collect();
    for (name, direction) in [("shift", &case.shift), ("score", &score)] {
        let norm = dot(direction, direction).sqrt();
        if norm > 0.0 {
            let along = each_row(&|row| dot(row, direction) / norm);
            views.push((format!("along the {name}"), along));
        }
    }
    let radii = each_row(&|row| chi_square_score(dot(row, row), size as f64));
    views.push(("radius".into(), radii));
    let sum = |i: usize| rows.iter().map(|row| row[i]).sum::<f64>() / (rows.len() as f64).sqrt();
    views.push(("element means".into(), (0..size).map(sum).collect()));

    for (name, key) in [("scale", &case.scale), ("shift", &case.shift)] {
        let mut order: Vec<_> = (0..size).collect();
        order.sort_by(|&a, &b| key[a].abs().total_cmp(&key[b].abs()));
        let ends = [&order[..1], &order[size - 1..], &order];
        for (rank, group) in order.chunks(size.div_ceil(4)).chain(ends).enumerate() {
            let signed = |row: &[f64], i: usize| row[i] * case.shift[i].signum();
            let values = rows
                .iter()
                .flat_map(|row| group.iter().map(|&i| signed(row, i)));
            views.push((format!("{name} group {rank}"), values.collect()));
        }
    }

    let all = rows.concat();
    let neighbours = dot(&all, &all[1..]) / (all.len() as f64).sqrt();
    let mut scores = vec![
        ("neighbours".into(), neighbours),
        ("shape".into(), shape(&all)),
        ("ties".into(), ties(&rows)),
    ];
    for (view, values) in views {
        scores.extend(moments(&values).map(|(moment, z)| (format!("{view}: {moment}"), z)));
    }
    let by_size = |a: &(String, f64), b: &(String, f64)| a.1.abs().total_cmp(&b.1.abs());
    scores.into_iter().max_by(by_size).unwrap()
}

/// Asserts faithfulness over `seeds`, and returns the mean size in bits and the KL.
fn check(case: &Case, seeds: u64, options: Options) -> (f64, f64) {
    let factor = std::env::var("RCC_TEST_SEEDS").map_or(1, |factor| factor.parse().unwrap());
    let kl_bits = case.round_trip(0, options).kl_bits;
    let sent = (0..seeds * factor).map(|seed| case.encode(seed, options));
    let (sizes, samples): (Vec<_>, Vec<_>) = sent.map(|s| (s.message.len(), s.sample)).unzip();
    let bits = 8.0 * sizes.iter().sum::<usize>() as f64 / sizes.len() as f64;
    let (test, z) = worst(case, &samples);
    let (name, method) = (case.name, options.method);
    println!("{name}, {method}: KL {kl_bits:.1}, {bits:.1} bits, z = {z:+.1} ({test})");
    assert!(z.abs() < LIMIT, "{name}, {method}: z = {z:.1} ({test})");
    (bits, kl_bits)
}

/// One element that differs, among elements equal to the prior.
fn lone(name: &'static str, size: usize, element: (f64, f64)) -> Case {
    Case::new(
        name,
        size,
        |i, _| if i == size / 3 { element } else { (0.0, 1.0) },
    )
}

fn diffusion(size: usize, kl_bits: f64) -> Case {
    Case::shifted(size, (2.0 * kl_bits * std::f64::consts::LN_2).sqrt())
}

fn sharp(size: usize) -> Case {
    Case::new("all sharp", size, |_, stream| {
        (stream.normal(), 1e-4 * libm::exp(stream.normal()))
    })
}

fn small_cases() -> Vec<(Case, u64)> {
    vec![
        (lone("one element", 1, (0.7, 0.5)), 3000),
        (lone("one shifted element", 1, (1.2, 1.0)), 3000),
        (lone("one wide element", 1, (0.0, 2.0)), 3000),
        (lone("forty sigma", 1, (40.0, 1.0)), 1000),
        (diffusion(100, 1.0), 3000),
        (diffusion(100, 8.0), 3000),
        (
            Case::new("four elements", 4, |_, s| (s.normal(), 3e-8)),
            500,
        ),
    ]
}

fn large_cases() -> Vec<(Case, u64)> {
    let two_kinds = |i: usize, kind| {
        if i.is_multiple_of(2) {
            kind
        } else {
            (0.0, 1.0)
        }
    };
    vec![
        (lone("equal to the prior", 3000, (0.0, 1.0)), 50),
        (lone("a spike", 1000, (4.0, 1.0)), 1000),
        (lone("a far spike", 1000, (40.0, 1.0)), 200),
        (lone("a blunt needle", 1000, (0.5, 0.3)), 300),
        (lone("a needle", 1000, (0.5, 1e-9)), 200),
        (diffusion(1025, 60.0), 500),
        (diffusion(600, 900.0), 100),
        (diffusion(32769, 300.0), 20),
        (Case::new("a little wide", 1000, |_, _| (0.0, 1.1)), 100),
        (Case::new("barely wide", 100_000, |_, _| (0.0, 1.02)), 3),
        (Case::new("wide", 500, |_, s| (s.normal(), 3.0)), 50),
        (Case::new("very wide", 500, |_, _| (0.0, 1e6)), 20),
        (Case::new("all far", 500, |_, _| (40.0, 1.0)), 20),
        (Case::new("constant", 512, |_, _| (0.3, 0.7)), 100),
        (
            Case::new("near 1", 2000, |_, s| (0.0, 1.0 + 0.05 * s.normal())),
            100,
        ),
        (
            Case::new("half sharp", 400, |i, s| two_kinds(i, (s.normal(), 1e-3))),
            20,
        ),
        (
            Case::new("unevenly wide", 300, |_, s| {
                (0.2 * s.normal(), 1.0 + s.uniform())
            }),
            100,
        ),
        (Case::mixed(4097), 20),
        (sharp(1000), 40),
    ]
}

fn check_auto(cases: Vec<(Case, u64)>) {
    for (case, seeds) in cases {
        let (bits, kl_bits) = check(&case, seeds, Options::default());
        assert!(bits <= 1.5 * kl_bits + 96.0, "{}: {bits} bits", case.name);
    }
}

#[test]
fn auto_is_faithful_and_cheap_on_few_elements() {
    check_auto(small_cases());
}

#[test]
fn auto_is_faithful_and_cheap_on_many_elements() {
    check_auto(large_cases());
}

#[test]
fn every_method_is_faithful_on_a_few_mixed_scales() {
    for method in [Method::Auto, Method::Trellis, Method::Dither] {
        check(&Case::mixed(16), 500, using(method));
        check(&Case::mixed(129), 200, using(method));
    }
}

#[test]
fn trellis_is_faithful_where_auto_would_dither() {
    for (case, seeds) in small_cases() {
        check(&case, seeds / 4, using(Method::Trellis));
    }
}

#[test]
fn dither_is_faithful() {
    for (case, seeds) in small_cases().into_iter().chain(large_cases()) {
        check(&case, seeds / 2, using(Method::Dither));
    }
}

#[test]
fn exact_is_faithful() {
    for (case, seeds) in small_cases() {
        check(&case, seeds, using(Method::Exact));
    }
    // The lowest effort is the quickest, and has the poorest search.
    let mut options = using(Method::Exact);
    options.effort = 1;
    for (case, seeds) in large_cases() {
        check(&case, seeds.div_ceil(4), options);
    }
}

#[test]
fn every_effort_is_faithful_and_more_effort_is_shorter() {
    for case in [Case::mixed(1000), sharp(1000)] {
        let sizes = [(1, 40), (4, 20), (7, 10), (9, 3)].map(|(effort, seeds)| {
            let options = Options::default().with_effort(effort);
            check(&case, seeds, options).0
        });
        assert!(sizes[0] > sizes[1] && sizes[1] > sizes[3], "{sizes:?}");
    }
}

#[test]
fn the_tests_catch_slightly_wrong_samples() {
    let case = diffusion(1000, 400.0);
    let samples: Vec<_> = (0..400)
        .map(|seed| case.encode(seed, Options::default()).sample)
        .collect();
    let distorted = |shift_kept: f64, noise_kept: f64| {
        let element = |(z, m): (&f64, &f64)| shift_kept * m + noise_kept * (z - m);
        let row = |row: &Vec<f64>| row.iter().zip(&case.shift).map(element).collect();
        worst(&case, &samples.iter().map(row).collect::<Vec<_>>())
            .1
            .abs()
    };
    assert!(distorted(1.0, 1.0) < LIMIT);
    assert!(distorted(0.98, 1.0) > LIMIT);
    assert!(distorted(1.0, 0.99) > LIMIT);
}
