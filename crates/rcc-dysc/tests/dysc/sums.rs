//! Several sums, against enumeration and closed forms.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use rand_core::Rng;
use rand_pcg::Pcg64;
use rcc_dysc::{Draws, Error, Family, Method, Options, Prior, Sampler};
use statrs::distribution::{self as stats, Continuous, Discrete};
use statrs::function::gamma::ln_gamma;

use crate::checks::*;

type Sum = (Vec<f64>, Prior);

fn known(weights: &[f64], total: f64) -> Sum {
    (weights.to_vec(), Prior::constant(total))
}

/// The plain sum of a range of so many variables.
fn ones(range: std::ops::Range<usize>, count: usize) -> Vec<f64> {
    (0..count)
        .map(|at| f64::from(range.contains(&at)))
        .collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn sampler(priors: &[Prior], sums: &[Sum]) -> Result<Sampler, Error> {
    Sampler::with_sums(priors, sums, &Options::default())
}

/// Draws by this route, and checks every known sum.
#[track_caller]
fn drawn(priors: &[Prior], sums: &[Sum], route: &str, draws: usize) -> Draws {
    let sampler = sampler(priors, sums).unwrap();
    assert_eq!(sampler.route(), route);
    let draws = sampler.draw(draws, 1, 1).unwrap();
    assert!(draws.exact);
    for (weights, total) in sums {
        if let Family::Normal { mean, std: 0.0 } = total.family {
            for row in draws.rows() {
                let size: f64 = row.iter().zip(weights).map(|(x, w)| (x * w).abs()).sum();
                assert!((dot(row, weights) - mean).abs() <= 1e-12 * size, "{row:?}");
            }
        }
    }
    draws
}

fn ln_density(prior: &Prior, x: f64) -> f64 {
    let is_count = x >= 0.0 && x.fract() == 0.0;
    match prior.family {
        Family::Normal { mean, std: 0.0 } => f64::from(x == mean).ln(),
        Family::Normal { mean, std } => stats::Normal::new(mean, std).unwrap().ln_pdf(x),
        Family::Uniform { low, high } => (f64::from(low <= x && x <= high) / (high - low)).ln(),
        _ if !is_count => f64::NEG_INFINITY,
        Family::Poisson { mean } => stats::Poisson::new(mean).unwrap().ln_pmf(x as u64),
        Family::Binomial { n, p } => stats::Binomial::new(p, n).unwrap().ln_pmf(x as u64),
        Family::Categorical { ref probabilities } => {
            let own = probabilities.get(x as usize).unwrap_or(&0.0);
            (own / probabilities.iter().sum::<f64>()).ln()
        }
        _ => unreachable!(),
    }
}

/// Every possible row of values below `end`, with the log of its joint density.
fn enumerated(priors: &[Prior], sums: &[Sum], end: usize) -> Vec<(Vec<f64>, f64)> {
    let count = priors.len() as u32;
    let rows = (0..end.pow(count)).map(|index| {
        let row = Vec::from_iter((0..count).map(|at| (index / end.pow(at) % end) as f64));
        let own = priors.iter().zip(&row).map(|(it, &x)| ln_density(it, x));
        let totals = sums.iter().map(|it| ln_density(&it.1, dot(&it.0, &row)));
        let ln = own.chain(totals).sum::<f64>();
        (row, ln)
    });
    rows.filter(|pair| pair.1.is_finite()).collect()
}

#[track_caller]
fn assert_enumerated(draws: &Draws, law: &[(Vec<f64>, f64)], statistic: impl Fn(&[f64]) -> f64) {
    let law = Vec::from_iter(law.iter().map(|(row, ln)| (statistic(row), *ln)));
    assert_law(draws, statistic, &law);
}

#[test]
fn any_small_problem_of_integers_has_its_enumerated_law() {
    let mut rng = Pcg64::new(1, 1);
    let mut below = |end: usize| (rng.next_u64() % end as u64) as usize;
    let (mut routes, mut impossible) = (BTreeSet::new(), 0);
    for case in 0..300 {
        let priors = Vec::from_iter((0..5).map(|_| match below(5) {
            0 => categorical(&[1.0, 0.0, 2.0, 0.5]),
            1 => binomial(below(2) as u64, 0.5),
            _ => binomial(3, 0.2 + 0.1 * below(6) as f64),
        }));
        let typical = [1.0, 2.0, 0.0, 1.0, 2.0];
        let sums = Vec::from_iter((0..2 + below(3)).map(|_| {
            let (start, factor) = (below(4), [1.0, 1.0, 2.0][below(3)]);
            let mut weights = ones(start..start + 2 + below(4), 5);
            weights.iter_mut().for_each(|weight| *weight *= factor);
            if below(3) == 0 {
                weights[below(5)] = [-1.0, 2.0, 3.0][below(3)];
            }
            let near = dot(&weights, &typical);
            let total = match below(4) {
                0 => poisson(near.abs() + 1.0),
                1 => normal(near + 0.3, 1.5),
                _ => Prior::constant(near),
            };
            (weights, total)
        }));
        let law = enumerated(&priors, &sums, 4);
        match sampler(&priors, &sums) {
            Err(Error::ImpossibleTotal(_)) if law.is_empty() => impossible += 1,
            Err(error) => panic!("case {case}: {error}: {priors:?} {sums:?}"),
            Ok(sampler) => {
                routes.insert(sampler.route());
                let draws = sampler.draw(3000, case, 1).unwrap();
                assert!(draws.rows().all(|row| law.iter().any(|it| it.0 == row)));
                assert_enumerated(&draws, &law, |row| dot(row, &[1.0, -2.0, 3.0, 0.5, -1.0]));
            }
        }
    }
    assert!(impossible > 20, "{impossible}");
    for route in ["nested convolution", "joint rejection", "convolution"] {
        assert!(routes.contains(route), "{routes:?}");
    }
}

/// The balancers' inverse has thirds and fifths, whose rounding must not lose a total on its bound.
#[test]
fn integers_reach_both_ends_of_a_uniform_total() {
    let cases = [
        ([[3, 1, 0, 3], [1, 2, 1, 1], [2, 3, 2, 0]], [32, 30, 50, 51]),
        ([[1, 5, 3, 3], [3, 1, 5, 3], [0, 0, 1, 2]], [81, 85, 21, 23]),
        (
            [[3, 3, 5, 5], [1, 2, 3, 7], [7, 7, 1, 3]],
            [88, 76, 102, 103],
        ),
    ];
    let priors = vec![binomial(12, 0.5); 4];
    for (rows, totals) in cases {
        let [a, b, c] = rows.map(|row| row.map(f64::from));
        let [first, second, low, high] = totals.map(f64::from);
        let sums = [
            known(&a, first),
            known(&b, second),
            (c.to_vec(), uniform(low, high)),
        ];
        let draws = drawn(&priors, &sums, "joint rejection", 2000);
        assert_enumerated(&draws, &enumerated(&priors, &sums, 13), |row| dot(row, &c));
    }
}

#[test]
fn integers_may_leave_a_real_one_value() {
    // Only 0 fits the first forecast, within its bounds or on one.
    let priors = vec![binomial(3, 0.4); 3];
    for forecast in [uniform(-1.3, 0.3), uniform(0.0, 1.0)] {
        let sums = [
            (vec![3.0, 0.0, 0.0], forecast),
            (vec![1.0; 3], normal(2.0, 0.7)),
        ];
        let draws = drawn(&priors, &sums, "nested convolution", 2000);
        assert_enumerated(&draws, &enumerated(&priors, &sums, 4), |row| row[1]);
    }

    // The first two sums fix the counts, and the third puts the real on its bound.
    let priors = [vec![binomial(7, 0.5); 3], vec![uniform(0.0, 2.0)]].concat();
    let sums = [
        known(&[7.0, 0.0, 1.0, 0.0], 18.0),
        known(&[2.0, 1.0, 0.0, 0.0], 6.0),
        known(&[3.0, 0.0, 1.0, 0.1], 10.0),
    ];
    let draws = drawn(&priors, &sums, "joint rejection", 5000);
    assert!(draws.rows().all(|row| row == [2.0, 2.0, 4.0, 0.0]));
    assert_evidence(
        &draws,
        f64::ln(21.0 * 21.0 * 35.0 / 128f64.powi(3) * 5.0),
        1e-3,
    );
}

#[test]
fn a_repeated_sum_leaves_the_evidence_as_it_is() {
    let sums = [known(&[1.0; 2], 0.5), known(&[2.0; 2], 1.0)];
    let draws = drawn(&vec![uniform(0.0, 1.0); 2], &sums, "simplex", 10);
    assert_evidence(&draws, 0.5f64.ln(), 1e-9);
}

#[test]
fn a_total_whose_pole_is_within_reach_is_named() {
    let (priors, total) = (vec![poisson(2.0); 2], gamma(0.5, 2.0));
    let one = Sampler::with_uncertain_total(&priors, &total, &Options::default());
    for refusal in [one, sampler(&priors, &[(vec![1.0; 2], total)])] {
        assert!(refusal.unwrap_err().to_string().contains("on its pole"));
    }
}

#[test]
fn a_hierarchy_meets_forecasts_far_from_its_own() {
    let priors = [2.0, 3.0, 4.0, 0.01].map(poisson);
    for top in [
        Prior::constant(20.0),
        binomial(20, 0.99),
        normal(14.3, 0.05),
    ] {
        let sums = [
            (ones(0..4, 4), top),
            (ones(0..2, 4), poisson(12.0)),
            (ones(0..2, 4), poisson(9.0)),
            (ones(3..4, 4), binomial(8, 0.999)),
        ];
        let draws = drawn(&priors, &sums, "nested convolution", 20_000);
        assert_eq!(draws.log_evidence_error, 0.0);
        let law = enumerated(&priors, &sums, 21);
        (0..4).for_each(|at| assert_enumerated(&draws, &law, |row| row[at]));
    }
}

/// Each partial sum of a chain has a forecast, so a forward pass gives the evidence.
#[test]
fn a_hierarchy_may_be_deep() {
    const DEPTH: usize = 300;
    let forecast = |count: usize| normal(0.8 * count as f64, 3.0);
    let sums = Vec::from_iter((2..=DEPTH).map(|count| (ones(0..count, DEPTH), forecast(count))));
    let draws = drawn(
        &vec![binomial(1, 0.3); DEPTH],
        &sums,
        "nested convolution",
        2000,
    );
    let (mut table, mut ln_scale) = (vec![0.7, 0.3], 0.0);
    for count in 2..=DEPTH {
        table = Vec::from_iter((0..=count).map(|sum| {
            let at = |sum: usize| table.get(sum).unwrap_or(&0.0);
            (0.7 * at(sum) + 0.3 * at(sum.wrapping_sub(1)))
                * ln_density(&forecast(count), sum as f64).exp()
        }));
        let mass: f64 = table.iter().sum();
        table.iter_mut().for_each(|entry| *entry /= mass);
        ln_scale += mass.ln();
    }
    let law = table
        .iter()
        .enumerate()
        .map(|(sum, p)| (sum as f64, p.ln() + ln_scale));
    assert_law(&draws, |row| row.iter().sum(), &Vec::from_iter(law));
}

#[test]
fn nested_known_totals_take_any_priors() {
    let mut priors = vec![
        gamma(0.5, 1.0),
        gamma(2.0, 1.0),
        uniform(0.0, 1.0),
        uniform(0.0, 2.0),
    ];
    priors.extend([poisson(1.0), poisson(3.0), normal(5.0, 1.0)]);
    let sums = [
        known(&[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0], 11.9),
        known(&[3.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0], 9.9),
        known(&ones(0..4, 7), 3.9),
    ];
    let draws = drawn(&priors, &sums, "several", 20_000);
    for (at, mean) in [0.66, 2.64, 0.3, 0.3, 2.0, 6.0, 5.0]
        .into_iter()
        .enumerate()
    {
        assert_mean(&draws, |row| row[at], mean, 0.0);
    }
    let ln_gammas = 1.5 * 3.3f64.ln() - 3.3 - ln_gamma(2.5) - 3f64.ln();
    let ln_counts = ln_density(&poisson(4.0), 8.0);
    assert_evidence(&draws, ln_gammas + 0.3f64.ln() + ln_counts, 1e-9);
}

/// With three variables, two sums leave a line to integrate along.
#[test]
fn sums_that_overlap_leave_the_law_on_their_line() {
    let priors = [gamma(2.0, 1.0), uniform(0.0, 3.0), gamma(0.5, 2.0)];
    let sums = [known(&[1.0, 2.0, 0.0], 7.0), known(&[0.0, 1.0, 4.0], 6.0)];
    let law = Vec::from_iter((0..30_000).map(|step| {
        let y = (f64::from(step) + 0.5) / 1e4;
        let ln_pdf = |shape, rate, x| stats::Gamma::new(shape, rate).unwrap().ln_pdf(x);
        let ln = ln_pdf(2.0, 1.0, 7.0 - 2.0 * y) + ln_pdf(0.5, 0.5, (6.0 - y) / 4.0);
        (y, ln - (3.0 * 4.0 * 1e4f64).ln())
    }));
    assert_law(
        &drawn(&priors, &sums, "joint rejection", 20_000),
        |row| row[1],
        &law,
    );

    // The same with a count between two reals.
    let priors = [gamma(2.0, 1.0), poisson(2.0), normal(0.0, 1.0)];
    let law = Vec::from_iter([0.0, 1.0, 2.0, 3.0].map(|n| {
        let ln = f64::ln(7.0 - 2.0 * n) - (7.0 - 2.0 * n) + ln_density(&priors[1], n);
        (n, ln + ln_density(&priors[2], (6.0 - n) / 4.0) - 4f64.ln())
    }));
    assert_law(
        &drawn(&priors, &sums, "joint rejection", 20_000),
        |row| row[1],
        &law,
    );
}

/// Three classes of equal tasks have three sums, which fix each class's own. Its mean follows.
#[test]
fn three_resources_bound_up_to_fifty_tasks() {
    for (each, share) in [(4, 0.5), (17, 0.1), (17, 0.8)] {
        let uses = [[1.0, 1.0, 1.0], [0.5, 1.0, 2.0], [3.0, 0.2, 1.0]];
        let means = [share, 0.9 * share, 1.1 * share];
        let sums = uses.map(|own| {
            let weights = Vec::from_iter((0..3 * each).map(|task| own[task % 3]));
            known(&weights, each as f64 * dot(&own, &means))
        });
        let draws = drawn(
            &vec![uniform(0.0, 1.0); 3 * each],
            &sums,
            "joint rejection",
            500,
        );
        let alone = exact(&vec![uniform(0.0, 1.0); each], each as f64 * share, 200_000);
        let squares = alone.values.iter().map(|x| x * x).sum::<f64>() / alone.values.len() as f64;
        for task in 0..3 * each {
            assert_mean(&draws, |row| row[task], means[task % 3], 0.01);
        }
        assert_mean(&draws, |row| row[0] * row[0], squares, 1e-3);
    }
}

/// Given the pairs' sums and how the second, third and fifth split, all forecasts are fixed. So each
/// half of the year is a short enumeration, and the middle third and the year join the two.
#[test]
fn twelve_months_meet_forecasts_of_every_period() {
    let months = Vec::from_iter((0..12).map(|month| binomial(3, 0.2 + 0.04 * f64::from(month))));
    let forecast = |length: usize| poisson(2.0 * length as f64);
    let periods = |lengths: &[usize], count: usize| {
        let starts = |&length: &usize| (0..count).step_by(length).map(move |at| (at, length));
        let all = lengths.iter().flat_map(starts);
        Vec::from_iter(all.map(|(at, length)| (ones(at..at + length, count), forecast(length))))
    };
    let draws = drawn(
        &months,
        &periods(&[2, 3, 4, 6, 12], 12),
        "nested convolution",
        20_000,
    );
    // For each half: the sums of its outer four months and of its inner two, its weight and a month.
    let half = |months: &[Prior], outer: std::ops::Range<usize>| {
        let mut sums = periods(&[2, 3, 6], 6);
        sums.push((ones(outer.clone(), 6), forecast(4)));
        let mut table = [[[0.0; 4]; 7]; 13];
        for (row, ln) in enumerated(months, &sums, 4) {
            let four = dot(&row, &ones(outer.clone(), 6));
            table[four as usize][(row.iter().sum::<f64>() - four) as usize][row[2] as usize] +=
                ln.exp();
        }
        let cells = (0..13 * 7 * 4).map(move |at| (at / 28, at / 4 % 7, at % 4));
        Vec::from_iter(cells.map(|(a, b, c)| (a as f64, b as f64, c as f64, table[a][b][c])))
    };
    let (early, late) = (half(&months[..6], 0..4), half(&months[6..], 2..6));
    let (mut marches, mut years) = (Vec::new(), Vec::new());
    for (a, b) in early.iter().flat_map(|a| late.iter().map(move |b| (a, b))) {
        let year = a.0 + a.1 + b.0 + b.1;
        let ln = (a.3 * b.3).ln()
            + ln_density(&forecast(4), a.1 + b.1)
            + ln_density(&forecast(12), year);
        marches.push((a.2, ln));
        years.push((year, ln));
    }
    assert_law(&draws, |row| row[2], &marches);
    assert_law(&draws, |row| row.iter().sum(), &years);
}

/// The margins of a table of independent Poissons: one of them repeats the others.
#[test]
fn sums_may_repeat_each_other() {
    let margins = |last: f64| {
        let line =
            |own: &dyn Fn(usize) -> bool| Vec::from_iter((0..9).map(|at| f64::from(own(at))));
        let rows = [10.0, 20.0, 30.0].into_iter().enumerate();
        let rows = rows.map(|(row, total)| known(&line(&|at| at / 3 == row), total));
        let columns = [15.0, 5.0, last].into_iter().enumerate();
        let columns = columns.map(|(column, total)| known(&line(&|at| at % 3 == column), total));
        Vec::from_iter(rows.chain(columns))
    };
    let priors = vec![poisson(1.0); 9];
    let draws = drawn(&priors, &margins(40.0), "joint rejection", 5000);
    assert_mean(&draws, |row| row[0], 10.0 * 15.0 / 60.0, 0.0);
    let variance = 10.0 * 15.0 * 50.0 * 45.0 / (3600.0 * 59.0);
    assert_mean(&draws, |row| (row[0] - 2.5).powi(2), variance, 0.0);
    let error = sampler(&priors, &margins(41.0)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "impossible total: sum 5 contradicts the sums before it"
    );

    let twice = [known(&[0.1, 0.2], 0.15), known(&[0.3, 0.6], 0.45)];
    drawn(&vec![uniform(0.0, 1.0); 2], &twice, "simplex", 10);
}

#[test]
fn sums_that_contradict_each_other_are_impossible() {
    let cases = [
        vec![known(&[1.0; 4], 2.0), known(&[2.0; 4], 4.1)],
        vec![known(&[1.0; 4], 1.0), known(&ones(0..2, 4), 1.5)],
        vec![known(&[1.0; 4], 2.0), known(&[0.0; 4], 1.0)],
        // Each is within reach alone, and leaves every variable a choice.
        vec![known(&[1.0; 4], 2.0), known(&[1.0, 1.1, 1.2, 1.3], 2.55)],
    ];
    for sums in cases {
        let error = sampler(&vec![uniform(0.0, 1.0); 4], &sums).unwrap_err();
        assert!(matches!(error, Error::ImpossibleTotal(_)), "{error}");
    }
}

#[test]
fn integers_cannot_meet_sums_that_need_halves() {
    let pairs = [[1.0, 1.0, 0.0], [0.0, 1.0, 1.0], [1.0, 0.0, 1.0]];
    let refusal = sampler(&vec![poisson(5.0); 3], &pairs.map(|it| known(&it, 1001.0)));
    assert!(matches!(refusal, Err(Error::ImpossibleTotal(_))));
}

#[test]
fn a_total_at_its_edge_fixes_its_variables() {
    let sums = [
        known(&[1.0, 2.0, 0.0, 0.0], 3.0),
        known(&[0.0, 1.0, 1.0, 1.0], 1.5),
    ];
    let draws = drawn(&vec![uniform(0.0, 1.0); 4], &sums, "simplex", 1000);
    assert!(draws.rows().all(|row| row[..2] == [1.0, 1.0]));
    assert_mean(&draws, |row| row[2], 0.25, 0.0);
}

#[test]
fn too_many_tries_and_bad_arguments_are_refused() {
    let priors = vec![uniform(0.0, 1.0); 400];
    let sums = Vec::from_iter((0..12).map(|wave| {
        let weights = Vec::from_iter((0..400).map(|at| f64::from(wave * at).cos()));
        known(&weights, 0.5 * weights.iter().sum::<f64>())
    }));
    let refusal = |sums: &[Sum]| sampler(&priors, sums).unwrap_err().to_string();
    assert!(refusal(&sums).contains("hardly ever meet all the sums"));
    assert_eq!(
        refusal(&[known(&[1.0], 1.0)]),
        "sum 0: there are 1 weights for 400 priors"
    );
    let nan = known(&[f64::NAN; 400], 1.0);
    assert!(refusal(&[sums[0].clone(), nan]).starts_with("sum 1: prior 0: the weight is NaN"));
    let weighted = Options::default().with_method(Method::Dysc);
    let error = Sampler::with_sums(&priors, &sums, &weighted).unwrap_err();
    assert!(error.to_string().contains("takes one sum"));
    assert!(
        !Sampler::with_sums(&priors, &sums[..1], &weighted)
            .unwrap()
            .draw(9, 0, 1)
            .unwrap()
            .exact
    );
}

#[test]
fn normals_under_any_sums_have_a_closed_form() {
    // Given x + y = 3 and y + z = 0 ± 1, y has the precision 1/4 + 1 + 1/2.
    let priors = [normal(1.0, 1.0), normal(0.0, 2.0), normal(-1.0, 1.0)];
    let sums = [
        known(&[1.0, 1.0, 0.0], 3.0),
        (vec![0.0, 1.0, 1.0], normal(0.0, 1.0)),
    ];
    let draws = drawn(&priors, &sums, "normal", 20_000);
    assert_mean(&draws, |row| row[1], 2.5 / 1.75, 0.0);
    assert_mean(&draws, |row| (row[1] - 2.5 / 1.75).powi(2), 1.0 / 1.75, 0.0);
    // The sums have the covariance [[5, 4], [4, 6]], and lie 2 and 1 from their means.
    assert_evidence(
        &draws,
        -0.5 * 13.0 / 14.0 - TAU.ln() - 0.5 * 14f64.ln(),
        1e-12,
    );

    let wide = [normal(0.0, 1e30), normal(0.0, 1.0), normal(0.0, 1.0)];
    let sums = [known(&[1.0, 1.0, 0.0], 3.0), known(&[1.0, 0.0, 1.0], 1.0)];
    let draws = drawn(&wide, &sums, "normal", 5000);
    assert_mean(&draws, |row| (row[0] - 2.0).powi(2), 0.5, 0.0);
}
